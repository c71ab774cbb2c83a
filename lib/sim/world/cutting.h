/* Cuts a tick's batches into items of about equal work, for the game's threads. */
#ifndef DC_SIM_WORLD_CUTTING_H
#define DC_SIM_WORLD_CUTTING_H

#include "lib/sim/world/world_state.h"

enum { DC_MOST_WEIGHT = 16 }; /* of one particle, in plain ones */

/* A rough cost of moving the emitter's batch, in plain particles. */
static inline uint64_t dc_work_of(const dc_world *world, uint32_t emitter) {
    const dc_plan *plan = &world->pack->plans[emitter];
    uint32_t weight = plan->features & ~(uint32_t)DC_DOES_MEAN ? 2 : 1;
    weight += (plan->free_box ? 4 : 0) + (dc_has_rig_pass(plan) ? DC_MOST_WEIGHT - 6 : 0);
    return (uint64_t)world->store.batches[emitter].count * weight;
}

/* A batch's old and young may each have a piece for each item's worth of its work, and rounding adds a few. */
static inline size_t dc_piece_room(const dc_world *world) {
    return world->pack->tables.emitters_count + 1U + (size_t)4 * DC_ITEMS_A_WORKER * world->workers.tasks.workers;
}

/* Fills the workers' `pieces` and `items`, from the moves that have been put off or else from the others. */
void dc_cut_into_items(dc_world *world, const dc_move *moves, uint32_t count, bool put_off);

#endif
