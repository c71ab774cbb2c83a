/* Taking the shown world back into confirmed ticks, for a raised render delay. */
#include "client/replica/state.h"

static dc_status load_segment(dc_replica *replica, const dc_segment *segment, dc_error *error) {
    dc_ledger *ledger = NULL;
    DC_TRY(
        dc_make_ledger(replica, replica->pack, dc_ledger_rules(dc_world_ledger(replica->confirmed)), &ledger, error));
    dc_status status = dc_ledger_load(ledger, segment->checkpoint.data, segment->checkpoint.size, error);
    if (status == DC_OK) {
        status = dc_world_load(dc_base(replica)->world, ledger, error);
    }
    dc_ledger_destroy(ledger);
    return status;
}

static dc_status pend_segments(dc_replica *replica, uint32_t first, dc_error *error) {
    for (uint32_t index = first; index < replica->recent.count; index++) {
        dc_recent_reader reader = dc_recent_read(&replica->recent.segments[index], &replica->item);
        while (dc_recent_next(&reader)) {
            if (reader.kind == DC_RECENT_COMMAND) {
                DC_TRY(dc_pend(replica, (dc_pending){replica->item.tick, .command = replica->item.command}, error));
            } else if (reader.kind == DC_RECENT_CAMERA) {
                DC_TRY(dc_pend_camera(replica, replica->item.tick, reader.camera, error));
            }
        }
    }
    return DC_OK;
}

static void reverse(dc_pending *entries, uint32_t count) {
    for (uint32_t low = 0; low < count / 2; low++) {
        dc_pending swapped = entries[low];
        entries[low] = entries[count - 1 - low];
        entries[count - 1 - low] = swapped;
    }
}

dc_status dc_go_back(dc_replica *replica, uint32_t tick, dc_error *error) {
    if (replica->recent.count == 0) {
        return DC_OK;
    }
    uint32_t first = dc_recent_find(&replica->recent, &tick);
    if (tick >= dc_tick_of(dc_base(replica)->world)) {
        return DC_OK;
    }
    /* The entries that the exact world has yet to run are about to go. */
    DC_TRY(dc_run_exact(replica, error));
    DC_TRY(dc_depart_from_exact(replica, 0, error));
    dc_forget_early_predictions(replica);
    dc_mark_stale(replica, 0);
    DC_TRY(load_segment(replica, &replica->recent.segments[first], error));
    dc_pending_drop(replica, replica->confirmed_next);
    uint32_t unconfirmed = replica->pending_count;
    DC_TRY(pend_segments(replica, first, error));
    /* Three reversals bring the past in front of what is not yet confirmed. */
    replica->confirmed_next = replica->pending_count - unconfirmed;
    reverse(replica->pending, replica->pending_count);
    reverse(replica->pending, replica->confirmed_next);
    reverse(replica->pending + replica->confirmed_next, unconfirmed);
    replica->exact.runner.next = replica->confirmed_next;
    dc_base(replica)->next = 0;
    replica->late_next = replica->pending_count;
    return DC_OK;
}
