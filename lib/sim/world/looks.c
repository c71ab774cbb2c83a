/* The columns of size and colour. For most emitters a step leaves them stale, since drawing works out its own for the
 * moment that it shows. The first reader of a tick fills them, unless it was expected: see looks.h. Only a reader
 * writes to a const world. Other readers wait for it, and drawers on other threads never read what it writes.
 *
 * An event's `color` multiplies the result, so a match with no coloured effect pays nothing for it. */
#include "lib/base/shared_word.h"
#include "lib/base/support.h"
#include "lib/sim/world/world_state.h"

static uint32_t times(uint32_t pair, const uint16_t tint[2]) {
    return (pair & 0xFFFFU) * tint[0] / DC_COLOR_ONE | (pair >> 16) * tint[1] / DC_COLOR_ONE << 16;
}

void dc_tint_colors(const dc_ledger *ledger, const dc_plan *plan, const uint32_t *slots, uint32_t *red_green,
                    uint32_t *blue_alpha, uint32_t count) {
    for (uint32_t i = 0; i < count && !plan->emitter->look.keeps_color; i++) {
        const uint16_t *tint = ledger->lives[slots[i]].tint;
        red_green[i] = times(red_green[i], tint);
        blue_alpha[i] = times(blue_alpha[i], tint + 2);
    }
}

void dc_world_tint(dc_world *world) {
    const dc_ledger *ledger = world->ledger;
    if (ledger->head.colored_count == 0) {
        return;
    }
    bool colored[DC_MAX_EFFECTS];
    memset(colored, 0, world->pack->tables.effects_count);
    for (uint32_t slot = ledger->head.order.first; slot != DC_NONE; slot = ledger->lives[slot].order.next) {
        colored[ledger->lives[slot].effect] |= (ledger->lives[slot].fields & DC_HAS_COLOR) != 0;
    }
    for (uint32_t span = 0; span < world->span_count; span++) {
        const dc_plan *plan = &world->pack->plans[world->spans[span]];
        if (colored[plan->effect] && plan->stores_look) {
            const dc_batch *batch = &world->store.batches[world->spans[span]];
            dc_tint_colors(ledger, plan, dc_words(batch, DC_COLUMN_SLOT), dc_words(batch, DC_COLUMN_RED_GREEN),
                           dc_words(batch, DC_COLUMN_BLUE_ALPHA), batch->count);
        }
    }
}

static void store_tinted_looks(const dc_world *world, const dc_plan *plan, const dc_batch *batch) {
    dc_between looks;
    for (uint32_t first = 0; first < batch->count; first += DC_BETWEEN_COUNT) {
        uint32_t count = DC_MIN(batch->count - first, DC_BETWEEN_COUNT);
        dc_world_look_back(world, (dc_look_back){plan, batch, first, count, .only_looks = true}, &looks);
        memcpy(dc_words(batch, DC_COLUMN_SIZE) + first, looks.size, count * sizeof(float));
        memcpy(dc_words(batch, DC_COLUMN_RED_GREEN) + first, looks.red_green, count * sizeof(uint32_t));
        memcpy(dc_words(batch, DC_COLUMN_BLUE_ALPHA) + first, looks.blue_alpha, count * sizeof(uint32_t));
    }
}

void dc_world_store_looks(const dc_world *world, uint32_t emitter, const dc_batch *batch) {
    if (world->ledger->head.colored_count > 0) {
        store_tinted_looks(world, &world->pack->plans[emitter], batch);
    } else {
        world->kernel->store_looks(&world->pack->plans[emitter], batch);
    }
}

void dc_world_need_looks(const dc_world *world, uint32_t emitter) {
    if (world->workers.awake || world->store.batches[emitter].count >= DC_VAST) {
        uint32_t tick = world->ledger->head.tick;
        dc_shared_write(&world->workers.readers.notes[emitter].read_at[tick % 2], tick);
        dc_shared_write(&((dc_world *)world)->workers.readers.any, 1);
    }
    uint32_t *state = &world->store.looks[emitter];
    while (!world->pack->plans[emitter].stores_look && dc_shared_read(state) != DC_LOOKS_FILLED) {
        if (dc_shared_change(state, DC_LOOKS_STALE, DC_LOOKS_BEING_FILLED)) {
            dc_float_mode mode = dc_float_enter();
            dc_world_store_looks(world, emitter, &world->store.batches[emitter]);
            dc_float_leave(mode);
            dc_shared_write(state, DC_LOOKS_FILLED);
        }
    }
}

/* ---- For a reader who is expected ---- */

bool dc_readers_prepare(dc_world *world) {
    dc_readers *readers = &world->workers.readers;
    bool large = dc_tasks_are_lent(&world->workers.tasks);
    for (uint32_t pool = 0; pool < world->store.arena_count; pool++) {
        large |= world->store.arenas[pool].capacity >= DC_VAST;
    }
    if (large && !readers->notes) {
        readers->notes =
            dc_allocate(&world->allocator, world->pack->tables.emitters_count + 1U, sizeof *readers->notes);
        readers->round = 1;
    }
    return !large || readers->notes;
}

/* `tick` is the one before the step. */
static bool is_expected(const dc_world *world, uint32_t emitter, uint32_t tick) {
    const uint32_t *read_at = world->workers.readers.notes[emitter].read_at;
    return read_at[tick % 2] == tick && read_at[1 - tick % 2] == tick - 1 && !world->pack->plans[emitter].stores_look;
}

static uint32_t born_on_this_thread(const dc_world *world) {
    return (uint32_t)world->tally.born - world->workers.born;
}

/* Looks would not survive a later sweep, which leaves their columns where they are. */
bool dc_move_stores_looks(const dc_world *world, uint32_t emitter) {
    if (!is_expected(world, emitter, world->ledger->head.tick) || world->ledger->head.colored_count > 0 ||
        world->pack->plans[emitter].emitter->emission.max_particles) {
        return false;
    }
    dc_look_note *note = &world->workers.readers.notes[emitter];
    note->round = world->workers.readers.round;
    note->born = born_on_this_thread(world);
    return true;
}

static void store_newborn_looks(const dc_world *world, uint32_t emitter) {
    dc_batch newborn = world->store.batches[emitter];
    uint32_t older = 0;
    for (uint32_t high = newborn.count; older < high;) {
        uint32_t middle = older + (high - older) / 2;
        if (dc_seniority(&world->pack->plans[emitter], &newborn, middle) > 0) {
            older = middle + 1;
        } else {
            high = middle;
        }
    }
    newborn.head += older;
    newborn.count -= older;
    dc_world_store_looks(world, emitter, &newborn);
}

void dc_world_finish_looks(dc_world *world) {
    dc_workers *workers = &world->workers;
    uint32_t unstored = 0;
    /* In the order of the step, so that a batch is likely to go to the worker whose cache holds it. */
    for (uint32_t span = world->span_count; span-- > 0;) {
        uint32_t emitter = world->spans[span];
        const dc_look_note *note = &workers->readers.notes[emitter];
        if (note->round == workers->readers.round) {
            if (note->born != born_on_this_thread(world)) {
                store_newborn_looks(world, emitter);
            }
            world->store.looks[emitter] = DC_LOOKS_FILLED;
        } else if (workers->awake && is_expected(world, emitter, world->ledger->head.tick - 1)) {
            workers->moves[unstored++] = (dc_move){.emitter = emitter, .packing = DC_PACK_AT_START};
        }
    }
    if (unstored > 0) {
        dc_workers_store_looks(world, unstored);
    }
    workers->readers.round++;
    workers->readers.any = 0;
}
