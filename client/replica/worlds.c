/* Running the shown world on to the present, and confirming the sealed ticks behind it. */
#include "client/replica/state.h"

enum {
    DEEP_ROLLBACK = DC_TICK_RATE, /* ticks. While a backlog drains, each batch would otherwise cost one this deep */
    DEEP_ROLLBACK_PERIOD = 250000,
    BACKLOG = 12, /* ticks */
    KEPT_PENDING = 1024
};

static void drop_used_entries(dc_replica *replica) {
    uint32_t used = DC_MIN(dc_base(replica)->next, replica->confirmed_next);
    used = replica->exact.is_needed ? DC_MIN(used, replica->exact.runner.next) : used;
    if (used == 0 || used < replica->pending_count / 2) {
        return;
    }
    dc_pending_drop(replica, used);
    if (replica->pending_count == 0 && replica->pending_capacity > KEPT_PENDING) {
        dc_release(&replica->def.allocator, replica->pending);
        replica->pending = NULL;
        replica->pending_capacity = 0;
    }
}

dc_status dc_run_shown(dc_replica *replica, uint32_t tick, dc_error *error) {
    dc_mark_stale(replica, tick);
    dc_count_shown_ticks(&replica->saved, tick - DC_MIN(tick, dc_tick_of(replica->shown.world)));
    if (replica->shown_stale) {
        DC_TRY(dc_roll_back(replica, tick, error));
    }
    for (uint32_t left = replica->def.catch_up_ticks; dc_tick_of(replica->shown.world) < tick && left > 0; left--) {
        dc_save_if_due(replica, tick);
        DC_TRY(dc_show_tick(replica, &replica->shown, error));
    }
    return DC_OK;
}

/* Lets the shown world run on as it is, while what it should be is out of reach. */
static void coast(dc_replica *replica, uint32_t tick) {
    uint32_t at = dc_tick_of(replica->shown.world);
    replica->shown_stale = true;
    for (; at < tick && tick - at <= DEEP_ROLLBACK; at++) {
        dc_world_step(replica->shown.world);
        dc_world_clear_notices(replica->shown.world);
    }
}

static dc_status confirm(dc_replica *replica, dc_error *error) {
    uint32_t tick = dc_tick_of(replica->confirmed);
    DC_TRY(dc_confirm_tick(replica, error));
    dc_advance_base(replica, tick + 1);
    if (replica->def.on_tick && tick >= replica->exact_from) {
        const dc_world *exact = NULL;
        DC_TRY(dc_exact_world(replica, &exact, error));
        replica->def.on_tick(replica->def.user, tick, exact);
    }
    return dc_tend_exact(replica, error);
}

/* A tick is confirmed once its particles have been run. While the shown world is stale, the base does that itself. Each
 * turn uses up one of `left`. */
static dc_status run_sealed_ticks(dc_replica *replica, uint32_t goal, uint32_t *left, dc_error *error) {
    dc_advance_base(replica, DC_MIN(goal, dc_tick_of(replica->confirmed)));
    DC_TRY(dc_return_to_exact(replica, error));
    for (; *left > 0; --*left) {
        uint32_t tick = dc_tick_of(replica->confirmed);
        uint32_t base = dc_tick_of(dc_base(replica)->world);
        bool base_runs = replica->shown_stale && replica->saved.count == 1 && base < goal;
        if (base_runs) {
            DC_TRY(dc_show_tick(replica, dc_base(replica), error));
        }
        if (tick < DC_MIN(goal, replica->landings.known_until) && (!base_runs || base == tick)) {
            DC_TRY(confirm(replica, error));
        } else if (!base_runs) {
            break;
        }
    }
    return DC_OK;
}

static dc_status show(dc_replica *replica, uint32_t goal, uint32_t present, dc_error *error) {
    uint32_t newest = dc_tick_of(dc_newest_saved(replica)->world);
    bool far_behind = replica->saved.count == 1 && newest < goal;
    bool too_soon = present - DC_MIN(present, newest) > DEEP_ROLLBACK &&
                    replica->now < replica->rolled_back_at + DEEP_ROLLBACK_PERIOD;
    if ((replica->shown_stale && (far_behind || too_soon)) || present >= replica->held_at) {
        coast(replica, present + 1);
        return DC_OK;
    }
    return dc_run_shown(replica, present + 1, error);
}

dc_status dc_run_worlds(dc_replica *replica, dc_error *error) {
    dc_take_late(replica);
    uint32_t back_to = 0;
    if (dc_clock_goes_back(&replica->clock, replica->def.render_delay, &back_to)) {
        DC_TRY(dc_go_back(replica, back_to, error));
    }
    uint32_t earliest = DC_MAX(dc_tick_of(dc_base(replica)->world), replica->exact_from);
    dc_clock_show(&replica->clock, replica->def.render_delay, earliest, replica->sealed);
    /* The tick that is under way has been run, so that its commands show at once. It is never confirmed yet, which
     * leaves a prediction a tick to go into. */
    uint32_t present = (uint32_t)replica->clock.shown;
    uint32_t earliest_prediction = dc_retire_predictions(replica);
    uint32_t goal = DC_MIN(DC_MIN(replica->sealed, present), DC_MIN(earliest_prediction, replica->held_at));
    /* A backlog is run out of sight, and so is a tick whose landings could not be held. */
    uint32_t known = replica->landings.known_until;
    uint32_t at = dc_tick_of(replica->shown.world);
    if (goal > known && (known < at || goal - at > BACKLOG)) {
        dc_mark_stale(replica, known);
        replica->shown_stale = true;
    }
    uint32_t left = replica->def.catch_up_ticks;
    DC_TRY(run_sealed_ticks(replica, goal, &left, error));
    DC_TRY(show(replica, goal, present, error));
    DC_TRY(run_sealed_ticks(replica, goal, &left, error));
    drop_used_entries(replica);
    return DC_OK;
}
