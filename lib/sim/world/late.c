/* An effect touches others in three ways. Its shocks and craters reach them only after DC_LAG_TICKS, so until then it
 * can be run alone, in a scratch world that borrows the ledger. Its particles then join the others, which is where the
 * third way comes in: they may crowd a pool. */
#include "lib/base/support.h"
#include "lib/sim/ledger/late_effect.h"
#include "lib/sim/world/world_state.h"

/* ---- The past ---- */

void dc_world_note_tick(dc_world *world) {
    const dc_ledger *ledger = world->ledger;
    dc_past_ticks *past = &world->past;
    uint32_t tick = ledger->head.tick;
    uint32_t fronts = world->scene.front_count;
    /* A late effect would need more of such a tick than is kept here. */
    bool is_lost =
        ledger->layout.changed || ledger->head.rooms_moved || ledger->ground.changed.any || fronts > DC_PAST_FRONTS;
    past->first = is_lost ? tick + 1 : past->end == tick ? past->first : tick;
    past->end = tick + 1;
    dc_past_tick *noted = &past->of[tick % DC_LAG_TICKS];
    for (uint32_t pool = 0; pool < world->store.arena_count; pool++) {
        noted->particles[pool] = world->store.arenas[pool].count;
    }
    noted->births = DC_TICK_BUDGET - world->budget;
    noted->shocks = ledger->head.shock_count;
    noted->digs = ledger->ground.digs.count;
    noted->front_count = is_lost ? 0 : fronts;
    for (uint32_t i = 0; i < noted->front_count; i++) {
        noted->fronts[i] = world->scene.fronts[i];
        noted->fronts[i].slot = DC_NONE;
    }
}

void dc_world_forget_past(dc_world *world) {
    world->past.first = world->past.end = 0;
}

void dc_world_copy_past(dc_world *to, const dc_world *from) {
    to->past.first = from->past.first;
    to->past.end = from->past.end;
    for (const dc_past_tick *tick = from->past.of; tick < from->past.of + DC_LAG_TICKS; tick++) {
        memcpy(&to->past.of[tick - from->past.of], tick,
               offsetof(dc_past_tick, fronts) + tick->front_count * sizeof(dc_front));
    }
}

/* ---- Running alone ---- */

/* A rig numbers its particles as they come, whichever effect they are of. */
static bool can_run_alone(const dc_pack *pack, uint32_t effect) {
    dc_slice emitters = pack->tables.effects[effect].emitters;
    for (const dc_plan *plan = pack->plans + emitters.first; plan < pack->plans + emitters.first + emitters.count;
         plan++) {
        if (dc_has_rig_pass(plan)) {
            return false;
        }
    }
    return true;
}

/* The others' fronts of that tick, and then its own. */
static void set_scene(dc_scene *scene, const dc_past_tick *past, const dc_late_effect *late) {
    const dc_ledger *ledger = late->ledger;
    dc_scene_begin(scene, ledger, late->now - ledger->head.tick);
    for (uint32_t i = 0; i < past->front_count; i++) {
        dc_scene_add_front(scene, &past->fronts[i]);
    }
    for (uint32_t i = late->shocks; i < ledger->head.shock_count && scene->front_count < DC_MAX_SHOCKS; i++) {
        const dc_front front = dc_shock_front(ledger, &ledger->shocks[i]);
        dc_scene_add_front(scene, &front);
    }
}

/* False if a birth or a landing was lost for want of room. */
static bool run_alone(const dc_world *world, dc_world *scratch, const dc_late_effect *late) {
    dc_ledger *ledger = late->ledger;
    dc_listener *listener = ledger->listener;
    ledger->listener = NULL;
    while (ledger->head.tick < late->now) {
        dc_late_effect_begin_tick(late);
        set_scene(&scratch->scene, &world->past.of[ledger->head.tick % DC_LAG_TICKS], late);
        dc_world_run_particles(scratch);
        dc_late_effect_end_tick(late);
        dc_world_finish_tick(scratch);
    }
    ledger->listener = listener;
    return scratch->tally.births_refused == 0 && scratch->tally.notices_dropped == 0;
}

/* ---- Joining the others ---- */

_Static_assert(DC_MOST_ARENAS <= 32, "a word has a bit for each pool");

/* Adds the effect's births, shocks and digs to the past. False if one of its ticks might then have passed a limit, and
 * so have lost some of another effect's. Births can be refused before the budget is quite used up. */
static bool stays_within_limits(dc_world *world, const dc_world *scratch, const dc_late_effect *late) {
    const dc_ledger *ledger = late->ledger;
    bool within = true;
    for (uint32_t tick = late->start; tick < late->now; tick++) {
        dc_past_tick *past = &world->past.of[tick % DC_LAG_TICKS];
        past->births += scratch->past.of[tick % DC_LAG_TICKS].births;
        past->shocks += ledger->head.shock_count - late->shocks;
        past->digs += ledger->ground.digs.count - late->digs;
        within &= past->births <= DC_TICK_BUDGET / 2 && past->shocks <= DC_MAX_SHOCKS && past->digs <= DC_MOST_DIGS;
    }
    return within;
}

/* What a pool keeps does not depend on how often it drops its oldest within one tick. But if it would have dropped some
 * in an earlier tick, there may be room for them by now. Adds the effect's particles to the past, and returns a bit for
 * each pool where that is so. */
static uint32_t count_in(dc_world *world, const dc_world *scratch, uint32_t start) {
    uint32_t now = world->ledger->head.tick;
    uint32_t crowded = 0;
    for (uint32_t tick = start; tick < now; tick++) {
        uint32_t *others = world->past.of[tick % DC_LAG_TICKS].particles;
        const uint32_t *own = scratch->past.of[tick % DC_LAG_TICKS].particles;
        for (uint32_t pool = 0; pool < world->store.arena_count; pool++) {
            const dc_arena *arena = &world->store.arenas[pool];
            uint64_t both = (uint64_t)others[pool] + own[pool];
            bool is_last =
                tick + 1 == now && others[pool] == arena->count && own[pool] == scratch->store.arenas[pool].count;
            crowded |= (uint32_t)(both > arena->capacity && !is_last) << pool;
            others[pool] = (uint32_t)DC_MIN(both, arena->capacity);
        }
    }
    return crowded;
}

static void insert_rows(dc_batch *to, uint32_t at, const dc_batch *rows, uint32_t columns) {
    for (uint32_t column = 0; at < to->count && column < columns; column++) {
        uint32_t *words = dc_words(to, column) + at;
        memmove(words + rows->count, words, (to->count - at) * sizeof *words);
    }
    dc_batch older = *to;
    older.count = at;
    dc_batch_append(&older, rows, columns);
    to->count += rows->count;
    to->added += rows->count;
}

/* Each age goes behind the others of that age, which is the order of play. Children are in their parents' order,
 * though, and that decides which of them a full pool drops first. */
static dc_late_outcome merge_batch(dc_world *world, uint32_t emitter, dc_batch rows) {
    const dc_plan *plan = &world->pack->plans[emitter];
    dc_late_outcome outcome = DC_LATE_EXACT;
    for (uint32_t left = rows.count; left > 0; left -= rows.count, rows.head += rows.count) {
        uint32_t seniority = dc_seniority(plan, &rows, 0);
        bool are_one_age = dc_seniority(plan, &rows, DC_MIN(left, DC_CHUNK) - 1) == seniority;
        rows.count = are_one_age ? DC_MIN(left, DC_CHUNK) : 1;
        while (!are_one_age && dc_seniority(plan, &rows, rows.count) == seniority) {
            rows.count++;
        }
        dc_batch *batch = dc_store_room(&world->store, emitter, rows.count);
        if (!batch) {
            return DC_LATE_FAILED;
        }
        uint32_t at = batch->count;
        while (at > 0 && dc_seniority(plan, batch, at - 1) < seniority) {
            at--;
        }
        if (plan->generation > 0 && at > 0 && dc_seniority(plan, batch, at - 1) == seniority &&
            dc_words(batch, DC_COLUMN_SLOT)[at - 1] != dc_words(&rows, DC_COLUMN_SLOT)[0]) {
            outcome = DC_LATE_CROWDED;
        }
        insert_rows(batch, at, &rows, plan->columns);
        world->store.arenas[plan->pool].count += rows.count;
        dc_store_evict(&world->store, plan->pool, DC_CHUNK);
    }
    return outcome;
}

/* They stay in the order of their deaths. */
static void merge_glimpses(dc_glimpses *to, const dc_glimpses *from) {
    for (uint32_t number = from->made - from->count; number != from->made; number++) {
        const dc_glimpse *glimpse = &from->ring[number % DC_MOST_GLIMPSES];
        uint32_t at = to->made++;
        to->count = DC_MIN(to->count + 1, DC_MOST_GLIMPSES);
        for (; to->made - at < to->count && to->ring[(at - 1) % DC_MOST_GLIMPSES].died > glimpse->died; at--) {
            to->ring[at % DC_MOST_GLIMPSES] = to->ring[(at - 1) % DC_MOST_GLIMPSES];
        }
        to->ring[at % DC_MOST_GLIMPSES] = *glimpse;
    }
}

static dc_late_outcome merge(dc_world *world, const dc_world *scratch, uint32_t start) {
    uint32_t crowded = count_in(world, scratch, start);
    bool failed = crowded >> DC_POOL_SIGHT & 1U; /* that smoke is the same for everyone */
    for (uint32_t pool = 0; pool < world->store.arena_count; pool++) {
        world->store.arenas[pool].has_far |= scratch->store.arenas[pool].has_far;
        world->store.arenas[pool].evicted += scratch->store.arenas[pool].evicted;
    }
    for (uint32_t span = 0; span < scratch->span_count && !failed; span++) {
        uint32_t emitter = scratch->spans[span];
        dc_late_outcome outcome = merge_batch(world, emitter, scratch->store.batches[emitter]);
        failed = outcome == DC_LATE_FAILED;
        /* Those born with their parents come last anyway. */
        crowded |= outcome == DC_LATE_CROWDED && start + 1 < world->ledger->head.tick;
    }
    for (uint32_t pool = 0; pool < world->store.arena_count; pool++) {
        dc_store_evict(&world->store, pool, 0);
    }
    dc_world_list_spans(world);
    merge_glimpses(&world->glimpses, &scratch->glimpses);
    world->tally.born += scratch->tally.born;
    world->tally.thinned += scratch->tally.thinned;
    return failed ? DC_LATE_FAILED : crowded ? DC_LATE_CROWDED : DC_LATE_EXACT;
}

static void empty(dc_world *scratch) {
    dc_store_clear(&scratch->store);
    for (uint32_t pool = 0; pool < scratch->store.arena_count; pool++) {
        scratch->store.arenas[pool].evicted = 0;
        scratch->store.arenas[pool].has_far = false;
    }
    scratch->span_count = scratch->glimpses.count = 0;
}

DC_NOINLINE static dc_late_outcome play_late(dc_world *world, const dc_command *play, uint32_t tick,
                                             dc_world *scratch) {
    dc_late_effect late;
    if (dc_world_prepare_for(scratch, world->ledger->layout.level != NULL, NULL) != DC_OK ||
        !dc_late_effect_begin(&late, world->ledger, play, tick)) {
        return DC_LATE_FAILED;
    }
    scratch->pack = scratch->store.pack = world->pack;
    bool sound = run_alone(world, scratch, &late);
    sound &= dc_late_effect_end(&late) && stays_within_limits(world, scratch, &late);
    dc_late_outcome outcome = sound ? merge(world, scratch, tick) : DC_LATE_FAILED;
    empty(scratch);
    return outcome;
}

dc_late_outcome dc_world_play_late(dc_world *world, const dc_command *play, uint32_t tick, dc_world *scratch) {
    uint32_t now = world->ledger->head.tick;
    if (play->op != DC_OP_PLAY || world->past.end != now || tick < world->past.first || tick >= now ||
        now - tick > DC_LAG_TICKS || dc_command_check(play, world->pack, NULL) != DC_OK ||
        !can_run_alone(world->pack, play->effect)) {
        return DC_LATE_FAILED;
    }
    dc_ledger *own_ledger = scratch->ledger;
    dc_box_cache *own_boxes = scratch->scene.boxes;
    const dc_tally own_tally = scratch->tally;
    scratch->tally = (dc_tally){0};
    scratch->ledger = world->ledger;
    scratch->scene.boxes = world->scene.boxes;
    dc_float_mode mode = dc_float_enter();
    dc_late_outcome outcome = play_late(world, play, tick, scratch);
    dc_float_leave(mode);
    scratch->tally = own_tally;
    scratch->ledger = own_ledger;
    scratch->scene.boxes = own_boxes;
    return outcome;
}
