#include "lib/sim/world/apart.h"

#include "lib/base/support.h"
#include "lib/sim/world/world_state.h"

dc_ledger *dc_world_bare_ledger(dc_world *world) {
    return world->ledger;
}

uint32_t dc_world_step_for_landings(dc_world *world) {
    dc_listener *listener = world->ledger->listener;
    uint64_t dropped = world->tally.notices_dropped;
    world->ledger->listener = NULL;
    dc_world_step(world);
    world->ledger->listener = listener;
    return (uint32_t)(world->tally.notices_dropped - dropped);
}

/* No particle may outlive its effect, whose slot would then go to another. */
static bool can_keep_particles(const dc_live *ours, const dc_ledger *ledger) {
    uint32_t slot = dc_map_get(&ledger->slots, ours->handle);
    if (slot == DC_NONE) {
        return false;
    }
    const dc_live *theirs = &ledger->lives[slot];
    return theirs->effect == ours->effect && theirs->start == ours->start && theirs->shows_until >= ours->shows_until;
}

dc_status dc_world_adopt_ledger(dc_world *world, const dc_ledger *ledger, dc_error *error) {
    const dc_ledger *old = world->ledger;
    if (old->layout.level != ledger->layout.level) {
        return dc_world_load(world, ledger, error);
    }
    for (uint32_t slot = old->head.order.first; slot != DC_NONE; slot = old->lives[slot].order.next) {
        if (!can_keep_particles(&old->lives[slot], ledger)) {
            dc_world_remove_particles(world, slot);
        }
    }
    for (uint32_t span = 0; span < world->span_count; span++) {
        const dc_batch *batch = &world->store.batches[world->spans[span]];
        uint32_t *slots = dc_words(batch, DC_COLUMN_SLOT);
        for (uint32_t i = 0; i < batch->count; i++) {
            slots[i] = dc_map_get(&ledger->slots, old->lives[slots[i]].handle);
        }
    }
    dc_world_forget_past(world);
    dc_status status = dc_ledger_copy(world->ledger, ledger, error);
    if (status != DC_OK) {
        dc_store_clear(&world->store);
        dc_world_list_spans(world);
    }
    return status;
}
