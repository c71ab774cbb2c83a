/* Puts the particles that are due, and that this view shows, into the pools. */
#include "lib/base/prefetch.h"
#include "lib/base/support.h"
#include "lib/sim/world/world_state.h"

void dc_world_add_particles(dc_world *world, const dc_spawn *spawn) {
    const dc_plan *plan = spawn->plan;
    uint32_t emitter = (uint32_t)(plan - world->pack->plans);
    dc_batch *batch = dc_store_room(&world->store, emitter, spawn->count);
    if (!batch) {
        world->tally.births_refused += spawn->count;
        return;
    }
    world->kernel->spawn(spawn, batch);
    dc_spawn_confine(spawn, world->ledger, batch);
    batch->added += spawn->count;
    world->tally.born += spawn->count;
    world->store.arenas[plan->pool].count += spawn->count;
    world->store.arenas[plan->pool].has_far |=
        spawn->gathered ? spawn->gathered->has_far : spawn->clock >= DC_CLOCK_FAR;
    if (plan->births.breeds_at_birth) {
        dc_world_breed(world, &(dc_parentage){emitter, batch, batch->count - spawn->count, spawn->count, true});
    }
    dc_store_evict(&world->store, plan->pool, DC_CHUNK);
}

void dc_world_spawn(dc_world *world, const dc_spawn *spawn) {
    if (spawn->count > world->budget) {
        world->tally.births_refused += spawn->count;
        return;
    }
    world->budget -= spawn->count;
    dc_world_add_particles(world, spawn);
}

void dc_take_chunk(dc_spawn *spawn, const dc_births *births, dc_thinning *thin, uint32_t *ids) {
    spawn->count = DC_MIN(thin->shown, DC_CHUNK);
    spawn->next_id = births->first + thin->place;
    if (spawn->ids) {
        dc_thinning_take(thin, births, spawn->count, ids);
    } else {
        thin->place += spawn->count;
        thin->shown -= spawn->count;
    }
}

void dc_world_bear_chunks(dc_world *world, const dc_births *births, dc_thinning *thin, bool budgeted) {
    dc_spawn spawn;
    dc_spawn_prepare_due(&spawn, world->ledger, births);
    spawn.scene = &world->scene;
    spawn.ids = dc_thinning_is_consecutive(thin) ? NULL : world->ids;
    while (thin->shown > 0) {
        dc_take_chunk(&spawn, births, thin, world->ids);
        if (births->early) {
            dc_world_spawn_early(world, &spawn, births->early);
        } else {
            (budgeted ? dc_world_add_particles : dc_world_spawn)(world, &spawn);
        }
    }
}

static void note_crowding(dc_world *world, uint32_t emitter) {
    for (uint32_t i = world->crowded_count; i-- > 0;) {
        if (world->crowded[i] == emitter) {
            return;
        }
    }
    world->crowded[world->crowded_count++] = emitter;
}

/* Children use up the tick's budget, which is spent in the order of play. A rig numbers its particles as they come. */
static bool can_wait(const dc_plan *plan) {
    return !plan->births.breeds_at_birth && !dc_has_rig_pass(plan);
}

/* Leaves out the first parents of a large burst, as far as the later ones fill their pool and their children's. */
static void pass_over_doomed_families(dc_world *world, const dc_births *births, dc_thinning *thin) {
    const dc_plan *plans = world->pack->plans;
    const dc_plan *plan = &plans[births->emitter];
    dc_arena *arenas = world->store.arenas;
    uint32_t litters[DC_MOST_ARENAS] = {0};
    uint32_t needed = arenas[plan->pool].capacity;
    uint64_t family = 1;
    for (uint32_t child = plan->first_child; child != DC_NONE; child = plans[child].next_sibling) {
        uint32_t litter = dc_litter_at_birth(world, births, child);
        if (litter == DC_NONE || (litter > 0 && !can_wait(&plans[child]))) {
            return;
        }
        needed = DC_MAX(needed, litter ? arenas[plans[child].pool].capacity / litter + 1 : 0);
        litters[plans[child].pool] += litter;
        family += litter;
    }
    if (thin->shown <= needed || thin->shown * family + DC_CHUNK > world->budget) {
        return;
    }
    uint32_t doomed = thin->shown - needed;
    dc_thinning_pass(thin, births, doomed);
    world->budget -= (uint32_t)(doomed * family);
    world->tally.born += doomed * family;
    for (uint32_t pool = 0; pool < world->store.arena_count; pool++) {
        arenas[pool].evicted += (uint64_t)doomed * (litters[pool] + (pool == plan->pool));
    }
}

DC_INLINE bool has_full_detail(const dc_world *world, const dc_live *live) {
    return world->ledger->head.rules.band_scale[live->band] == DC_SCALE_ONE && !(live->fields & DC_IS_CAPPED) &&
           !world->view.reduced && !world->view.layers_off;
}

DC_INLINE bool queue_has_room(const dc_birth_queue *queue, uint32_t emitter) {
    uint8_t last = queue->lasts[emitter % DC_QUEUE_BUCKETS];
    return queue->count < DC_MOST_WAITING && (!last || queue->waiting[last].births.emitter == emitter);
}

/* Takes them from the tick's budget. The queue has room. Returns where their thinning goes. */
DC_INLINE dc_thinning *queue_births(dc_world *world, const dc_plan *plan, const dc_births *births, uint32_t shown) {
    dc_birth_queue *queue = &world->queue;
    uint8_t *last = &queue->lasts[births->emitter % DC_QUEUE_BUCKETS];
    const uint8_t previous = *last;
    const uint8_t index = (uint8_t)++queue->count;
    if (previous == 0) {
        queue->firsts[queue->emitter_count++] = index;
        dc_prefetch(&queue->known[births->emitter % DC_KNOWN_SPAWNS], sizeof *queue->known);
        dc_prefetch(&plan->emitter->shape, sizeof plan->emitter->shape);
    }
    world->budget -= shown;
    queue->shown[plan->pool] += shown;
    dc_waiting_births *own = &queue->waiting[index];
    memcpy(&own->births, births, sizeof *births);
    own->next = 0;
    queue->waiting[previous].next = *last = index;
    return &own->thin;
}

DC_NOINLINE static void bear_any(dc_world *world, const dc_births *births) {
    const dc_plan *plan = &world->pack->plans[births->emitter];
    if (world->sight_only && plan->pool != DC_POOL_SIGHT) {
        return;
    }
    if (births->count == 0) {
        dc_world_empty_nursery(world, plan);
        return;
    }
    dc_thinning thin = dc_thinning_of_all(births->count);
    if (!plan->births.is_shown_whole || !has_full_detail(world, &world->ledger->lives[births->slot])) {
        uint32_t most = plan->emitter->emission.max_particles;
        if (most && births->first + births->count > most) {
            note_crowding(world, births->emitter);
        }
        thin = dc_thinning_begin(world, plan, births);
        world->tally.thinned += births->count - thin.shown;
    }
    if (thin.shown == 0) {
        return;
    }
    if (can_wait(plan) && !births->early && thin.shown <= world->budget) {
        if (!queue_has_room(&world->queue, births->emitter)) {
            dc_world_flush_births(world);
        }
        *queue_births(world, plan, births, thin.shown) = thin;
        return;
    }
    /* A batch stays in the order of play, and is moved before it is added to. */
    if (can_wait(plan) || world->workers.put_off_end > 0) {
        dc_world_flush_births(world);
    }
    if (!can_wait(plan) && thin.shown > DC_CHUNK && !births->early && !dc_has_rig_pass(plan)) {
        pass_over_doomed_families(world, births, &thin);
    }
    dc_world_bear_chunks(world, births, &thin, false);
}

/* Inside `bear`, gcc would take this for a rare case and make it small and slow. */
DC_NOINLINE static void queue_all(dc_world *world, const dc_plan *plan, const dc_births *births) {
    *queue_births(world, plan, births, births->count) = dc_thinning_of_all(births->count);
}

/* Most calls are for a flame or two, which are all shown and can wait. */
static void bear(void *user, const dc_births *births) {
    dc_world *world = user;
    const dc_plan *plan = &world->pack->plans[births->emitter];
    if (births->count > 0 && births->count <= world->budget && !births->early && !world->sight_only &&
        plan->births.is_shown_whole && can_wait(plan) && has_full_detail(world, &world->ledger->lives[births->slot]) &&
        queue_has_room(&world->queue, births->emitter)) {
        queue_all(world, plan, births);
    } else {
        bear_any(world, births);
    }
}

void dc_world_run_births(dc_world *world) {
    dc_ledger_run_emitters(world->ledger, bear, world);
    dc_world_flush_births(world);
}
