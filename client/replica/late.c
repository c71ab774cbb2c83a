/* Takes what has come for ticks that the shown world has already run. Most of it is plays, and one that is only a few
 * ticks late is run alone and added to the worlds. Anything else makes them stale. */
#include "lib/sim/world/late.h"
#include "client/replica/state.h"
#include "lib/sim/ledger/late_effect.h"
#include "lib/sim/world/apart.h"

/* The particles that must be rolled back in a mean tick to keep full pools exact, from which that is given up. It is
 * ten late plays a second into a world of 6,000. */
#define TOO_COSTLY 1000.0F

/* Whether a world may be kept after a late play. If that leaves it inexact, the exact world is set apart first. */
static bool can_stand(dc_replica *replica, dc_late_outcome outcome) {
    if (outcome != DC_LATE_CROWDED) {
        return outcome == DC_LATE_EXACT;
    }
    return replica->saved.crowded >= TOO_COSTLY && !replica->def.on_tick && dc_depart_in_pools(replica, NULL) == DC_OK;
}

/* The confirmed world has no particles, so it lends its pools. */
static bool play_in_shown(dc_replica *replica, const dc_command *play, uint32_t tick) {
    dc_late_outcome outcome = dc_world_play_late(replica->shown.world, play, tick, replica->confirmed);
    if (outcome == DC_LATE_CROWDED) {
        dc_world_stats stats;
        dc_world_get_stats(replica->shown.world, &stats);
        dc_count_crowded_play(&replica->saved, stats.particles);
    }
    bool stands = can_stand(replica, outcome);
    if (stands) {
        dc_hold_late_landings(replica, replica->confirmed);
    } else {
        dc_world_clear_notices(replica->shown.world);
    }
    dc_world_clear_notices(replica->confirmed);
    return stands;
}

/* A saved world that cannot take the play is dropped, with the newer ones. */
static void play_in_saved(dc_replica *replica, const dc_command *play, uint32_t tick) {
    dc_saved *saved = &replica->saved;
    for (uint32_t i = 1; i < saved->count; i++) {
        dc_world *world = saved->worlds[i].world;
        if (dc_tick_of(world) > tick) {
            saved->count =
                can_stand(replica, dc_world_play_late(world, play, tick, replica->confirmed)) ? saved->count : i;
            dc_world_clear_notices(world);
            dc_world_clear_notices(replica->confirmed);
        }
    }
}

bool dc_play_late(dc_replica *replica, const dc_command *play, uint32_t tick) {
    if (replica->shown_stale || !play_in_shown(replica, play, tick)) {
        dc_mark_stale(replica, tick);
        return false;
    }
    play_in_saved(replica, play, tick);
    return true;
}

/* The worlds have an early play already, as its prediction. They must still move past it: the exact world starts from
 * the base, and would play it in the wrong tick. */
static void take_entry(dc_replica *replica, uint32_t index) {
    const dc_pending *entry = &replica->pending[index];
    if (!entry->early && !dc_play_late(replica, &entry->command, entry->tick)) {
        return;
    }
    /* A stale world has yet to give the notices of earlier entries. */
    if (!replica->shown_stale && dc_tick_of(replica->shown.world) > entry->tick) {
        dc_hear_command(replica, replica->shown.world, entry);
        replica->shown.next = index + 1;
    }
    for (dc_runner *saved = dc_base(replica); saved <= dc_newest_saved(replica); saved++) {
        saved->next = dc_tick_of(saved->world) > entry->tick ? index + 1 : saved->next;
    }
}

static bool rename_in(dc_world *world, const dc_prediction *prediction) {
    return dc_tick_of(world) <= prediction->tick ||
           dc_ledger_rename(dc_world_bare_ledger(world), prediction->old_handle, &prediction->command,
                            prediction->tick);
}

/* For a prediction that the daemon has played unchanged. Its start was announced when it was made, and the rest of its
 * play's notices have waited for this handle. */
static void take_rename(dc_replica *replica, dc_prediction *prediction) {
    bool renamed = rename_in(replica->shown.world, prediction);
    for (dc_runner *saved = dc_base(replica); saved <= dc_newest_saved(replica); saved++) {
        renamed &= rename_in(saved->world, prediction);
    }
    if (!renamed) {
        dc_mark_stale(replica, prediction->tick);
    }
    for (uint32_t i = 0; i < prediction->kept_count; i++) {
        dc_notice notice = prediction->kept[i];
        notice.handle = prediction->command.handle;
        notice.fields |= prediction->command.fields;
        if (notice.kind != DC_NOTICE_STARTED) {
            dc_announce(replica, &notice);
        }
    }
    prediction->real_announced = true;
    prediction->old_handle = 0;
}

void dc_take_late(dc_replica *replica) {
    for (uint32_t i = 0; i < replica->prediction_count; i++) {
        if (replica->predictions[i].old_handle) {
            take_rename(replica, &replica->predictions[i]);
        }
    }
    for (; replica->late_next < replica->pending_count; replica->late_next++) {
        take_entry(replica, replica->late_next);
    }
}
