#include "lib/sim/world/birth_queue.h"

#include "lib/base/support.h"
#include "lib/sim/world/world_state.h"

enum { FEW = 8 }; /* more births of one effect than this fill vectors by themselves */

static bool is_far(const dc_world *world, const dc_births *births) {
    return dc_births_are_far(&world->ledger->lives[births->slot], &world->pack->plans[births->emitter]);
}

/* Among the newborn of one class, near or far, a pool drops the lower emitter's first, and then the earlier. So a
 * particle cannot stay if a whole pool's worth of its class come after it. */
static void pass_over_doomed(dc_world *world, uint32_t first) {
    dc_birth_queue *queue = &world->queue;
    uint32_t emitter = queue->waiting[first].births.emitter;
    uint32_t pool = world->pack->plans[emitter].pool;
    dc_arena *arena = &world->store.arenas[pool];
    uint32_t later[2] = {0, 0};
    for (const dc_waiting_births *other = queue->waiting + 1; other <= queue->waiting + queue->count; other++) {
        if (other->births.emitter >= emitter && world->pack->plans[other->births.emitter].pool == pool) {
            later[is_far(world, &other->births)] += other->thin.shown;
        }
    }
    for (uint32_t index = first; index != 0; index = queue->waiting[index].next) {
        dc_waiting_births *own = &queue->waiting[index];
        uint32_t *left = &later[is_far(world, &own->births)];
        uint32_t doomed = DC_MIN(own->thin.shown, *left - DC_MIN(*left, arena->capacity));
        *left -= own->thin.shown;
        dc_thinning_pass(&own->thin, &own->births, doomed);
        world->tally.born += doomed;
        arena->evicted += doomed;
    }
}

static void bear_emitter(dc_world *world, uint32_t first) {
    dc_birth_queue *queue = &world->queue;
    dc_gathering run = dc_gathering_begin(world, queue->waiting[first].births.emitter);
    for (uint32_t index = first; index != 0; index = queue->waiting[index].next) {
        dc_waiting_births *own = &queue->waiting[index];
        if (own->thin.shown > FEW) {
            dc_gathering_deliver(&run);
            dc_world_bear_chunks(world, &own->births, &own->thin, true);
        } else if (own->thin.shown > 0) {
            dc_gathering_add(&run, &own->births, &own->thin);
        }
    }
    dc_gathering_deliver(&run);
}

void dc_world_flush_births(dc_world *world) {
    dc_birth_queue *queue = &world->queue;
    if (queue->count == 0 && world->workers.put_off_end == 0) {
        return;
    }
    for (uint32_t i = 0; i < queue->emitter_count; i++) {
        uint32_t emitter = queue->waiting[queue->firsts[i]].births.emitter;
        uint32_t pool = world->pack->plans[emitter].pool;
        if (queue->shown[pool] > world->store.arenas[pool].capacity) {
            pass_over_doomed(world, queue->firsts[i]);
        }
        queue->lasts[emitter % DC_QUEUE_BUCKETS] = 0;
    }
    if (world->workers.put_off_end > 0) {
        dc_workers_catch_up(world);
    }
    for (uint32_t i = 0; i < queue->emitter_count; i++) {
        bear_emitter(world, queue->firsts[i]);
    }
    queue->count = queue->emitter_count = 0;
    memset(queue->shown, 0, sizeof queue->shown);
}
