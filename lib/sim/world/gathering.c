#include "lib/sim/world/gathering.h"

#include "lib/base/support.h"
#include "lib/sim/world/site.h"
#include "lib/sim/world/world_state.h"

static void empty(dc_gathering *run) {
    run->count = 0;
    run->lanes->rows_used = DC_SITE_WORDS;
    run->lanes->has_far = false;
}

dc_gathering dc_gathering_begin(dc_world *world, uint32_t emitter) {
    dc_gathering run = {world, &world->pack->plans[emitter], &world->queue.known[emitter % DC_KNOWN_SPAWNS],
                        &world->queue.gathered};
    empty(&run);
    return run;
}

void dc_gathering_deliver(dc_gathering *run) {
    if (run->count > 0) {
        dc_spawn *spawn = &run->latest->spawn;
        spawn->count = run->count;
        spawn->scene = &run->world->scene;
        spawn->ids = run->lanes->ids;
        spawn->gathered = run->lanes;
        dc_world_add_particles(run->world, spawn);
        empty(run);
    }
}

static uint64_t bits_of_direction(dc_direction direction) {
    return (uint64_t)(uint8_t)direction.u << 8 | (uint8_t)direction.v;
}

/* 0 if the spawn cannot be repeated. */
static uint64_t kind_of(const dc_plan *plan, const dc_live *live) {
    bool repeatable = plan->births.is_repeatable && live->moved == DC_NONE && !live->path;
    return repeatable ? (uint32_t)live->scale << 9 | (uint32_t)live->variant << 1 | 1U : 0;
}

static uint64_t aim_of(const dc_live *live) {
    return bits_of_direction(live->normal) << 48 | bits_of_direction(live->pose.direction) << 32 |
           (uint32_t)live->pose.aim << 24 | (live->fields & (DC_HAS_NORMAL | DC_HAS_DIRECTION));
}

static void note_inputs(dc_known_spawn *known, const dc_plan *plan, const dc_live *live) {
    known->kind = kind_of(plan, live);
    known->aim = aim_of(live);
    memcpy(known->orientation, live->pose.orientation, sizeof known->orientation);
    memcpy(known->values, live->values, sizeof known->values);
}

DC_INLINE bool has_same_inputs(const dc_known_spawn *known, const dc_plan *plan, const dc_live *live) {
    if (known->spawn.plan != plan || known->kind == 0 || known->kind != kind_of(plan, live)) {
        return false;
    }
    const void *bits = live->values;
    if (plan->births.reads_values && memcmp(known->values, bits, sizeof known->values) != 0) {
        return false;
    }
    return !plan->births.reads_aim || (known->aim == aim_of(live) && memcmp(known->orientation, live->pose.orientation,
                                                                            sizeof known->orientation) == 0);
}

dc_spawn *dc_known_child_spawn(dc_world *world, const dc_births *births) {
    const dc_plan *plan = &world->pack->plans[births->emitter];
    const dc_live *live = &world->ledger->lives[births->slot];
    dc_known_spawn *known = &world->queue.known[births->emitter % DC_KNOWN_SPAWNS];
    if (plan->rig || plan->births.fixed_life == 0) {
        return NULL;
    }
    if (has_same_inputs(known, plan, live)) {
        dc_spawn_fill_site(&known->spawn, world->ledger, births);
    } else {
        note_inputs(known, plan, live);
        dc_spawn_prepare(&known->spawn, world->ledger, births);
    }
    return &known->spawn;
}

static bool have_same_words(const dc_spawn *a, const dc_spawn *b, uint32_t first, uint32_t count) {
    return memcmp(a->words + first, b->words + first, count * sizeof *a->words) == 0;
}

/* Whether they agree in all that the kernel does not read by lane. */
static bool can_share_vectors(const dc_spawn *a, const dc_spawn *b) {
    uint32_t shape = a->plan->emitter->shape.kind;
    return a->has_velocity == b->has_velocity && dc_bits(a->angle) == dc_bits(b->angle) && a->scatter == b->scatter &&
           !a->turns && !b->turns && !a->swings && !b->swings &&
           ((shape != DC_SHAPE_GRID && shape != DC_SHAPE_MESH) || have_same_words(a, b, DC_SPAWN_WORD(size), 3));
}

/* From here on each lane has its own figures. Those so far all have the latest. */
static void use_all_rows(const dc_gathering *run) {
    run->lanes->rows_used = DC_SPAWN_WORDS;
    for (uint32_t row = DC_SITE_WORDS; row < DC_SPAWN_WORDS; row++) {
        uint32_t word = run->latest->spawn.words[row];
        for (uint32_t lane = 0; lane < DC_MOST_GATHERED; lane++) {
            run->lanes->rows[row][lane] = word;
        }
    }
}

DC_NOINLINE static void work_out_spawn(dc_gathering *run, const dc_births *births) {
    const dc_ledger *ledger = run->world->ledger;
    dc_spawn *latest = &run->latest->spawn;
    note_inputs(run->latest, run->plan, &ledger->lives[births->slot]);
    if (run->count == 0) {
        dc_spawn_prepare_due(latest, ledger, births);
        return;
    }
    dc_spawn next;
    dc_spawn_prepare_due(&next, ledger, births);
    if (!can_share_vectors(latest, &next)) {
        dc_gathering_deliver(run);
    } else if (run->lanes->rows_used == DC_SITE_WORDS &&
               !have_same_words(latest, &next, DC_SITE_WORDS, DC_SPAWN_WORDS - DC_SITE_WORDS)) {
        use_all_rows(run);
    }
    *latest = next;
}

void dc_gathering_add(dc_gathering *run, const dc_births *births, dc_thinning *thin) {
    const dc_ledger *ledger = run->world->ledger;
    dc_spawn *spawn = &run->latest->spawn;
    dc_gathered *lanes = run->lanes;
    uint32_t count = thin->shown;
    if (run->count + count > DC_MOST_GATHERED || spawn->aged != (births->rest > 0.0F)) {
        dc_gathering_deliver(run);
    }
    if (has_same_inputs(run->latest, run->plan, &ledger->lives[births->slot])) {
        dc_spawn_change_site(spawn, ledger, births);
    } else {
        work_out_spawn(run, births);
    }
    uint32_t first = run->count;
    uint32_t next_id = births->first + thin->place;
    run->count += count;
    lanes->has_far |= spawn->clock >= DC_CLOCK_FAR;
    for (uint32_t lane = first; lane < first + count; lane++) {
        lanes->ids[lane] = next_id++;
        for (uint32_t row = 0; row < DC_SITE_WORDS; row++) {
            lanes->rows[row][lane] = spawn->words[row];
        }
        for (uint32_t row = DC_SITE_WORDS; lanes->rows_used == DC_SPAWN_WORDS && row < DC_SPAWN_WORDS; row++) {
            lanes->rows[row][lane] = spawn->words[row];
        }
    }
    if (!dc_thinning_is_consecutive(thin)) {
        dc_thinning_take(thin, births, count, lanes->ids + first);
    }
}
