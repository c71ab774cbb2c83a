/* The exact world: the confirmed ledger with its particles. It runs only for a caller that asks for it.
 *
 * Mostly it starts from the base. But the saved worlds depart from it while a predicted effect runs ahead of the
 * daemon's copy, while late plays keep going into full pools, and after a raised render delay has gone back. It then
 * waits where they left it, and the commands since are kept. Particles have a finite past, so it can skip ahead from
 * time to time, and the two come to agree again. */
#include "client/replica/state.h"
#include "lib/sim/kernel/look_back.h"
#include "lib/sim/world/apart.h"

enum {
    REVIEW_TICKS = DC_TICK_RATE / 4,
    MOST_WAITING = 1 << 15 /* commands that are kept for it; with more, it runs unasked */
};

static dc_status run_to_confirmed(dc_replica *replica, dc_runner *runner, dc_error *error) {
    while (dc_tick_of(runner->world) < dc_tick_of(replica->confirmed)) {
        DC_TRY(dc_run_exact_tick(replica, runner, error));
    }
    return DC_OK;
}

static dc_status start(dc_replica *replica, dc_error *error) {
    dc_exact *exact = &replica->exact;
    if (exact->is_needed ||
        (exact->is_started && dc_tick_of(exact->runner.world) >= dc_tick_of(dc_base(replica)->world))) {
        return DC_OK;
    }
    exact->is_started = false;
    if (!exact->runner.world) {
        DC_TRY(dc_make_world(replica, &exact->runner.world, error));
    }
    DC_TRY(dc_copy_runner(&exact->runner, dc_base(replica), error));
    exact->is_started = true;
    return DC_OK;
}

/* A command that was refused for want of memory is tried again by the next call. */
dc_status dc_run_exact(dc_replica *replica, dc_error *error) {
    DC_TRY(start(replica, error));
    return run_to_confirmed(replica, &replica->exact.runner, error);
}

dc_status dc_exact_world(dc_replica *replica, const dc_world **world, dc_error *error) {
    *world = dc_base(replica)->world;
    if (replica->exact.is_needed || dc_tick_of(*world) != dc_tick_of(replica->confirmed)) {
        DC_TRY(dc_run_exact(replica, error));
        *world = replica->exact.runner.world;
    }
    return DC_OK;
}

dc_status dc_depart_from_exact(dc_replica *replica, uint32_t until, dc_error *error) {
    dc_exact *exact = &replica->exact;
    DC_TRY(start(replica, error));
    exact->is_needed = exact->ledgers_differ = true;
    exact->differ_until = DC_MAX(exact->differ_until, until);
    return DC_OK;
}

dc_status dc_depart_in_pools(dc_replica *replica, dc_error *error) {
    dc_exact *exact = &replica->exact;
    DC_TRY(start(replica, error));
    exact->is_needed = true;
    exact->differed_at = DC_MAX(exact->differed_at, dc_tick_of(replica->shown.world));
    exact->differ_until = DC_MAX(exact->differ_until, exact->differed_at);
    return DC_OK;
}

void dc_forget_exact(dc_replica *replica) {
    dc_ledger_destroy(replica->exact.shortcut);
    replica->exact = (dc_exact){{replica->exact.runner.world}};
}

dc_status dc_settle_base(dc_replica *replica, dc_error *error) {
    dc_mark_stale(replica, 0);
    if (replica->exact.is_needed) {
        dc_runner departed = *dc_base(replica);
        *dc_base(replica) = replica->exact.runner;
        replica->exact.runner = departed;
        dc_forget_exact(replica);
    }
    return run_to_confirmed(replica, dc_base(replica), error);
}

/* ---- While it is needed ---- */

/* The shortcut is an earlier confirmed ledger. Once no particle from before it matters, the exact world can start from
 * there. With no memory for one, it only has further to run. */
static dc_status skip_ahead(dc_replica *replica, dc_error *error) {
    dc_exact *exact = &replica->exact;
    const dc_ledger *now = dc_world_ledger(replica->confirmed);
    if (exact->shortcut && dc_ledger_tick(exact->shortcut) > dc_tick_of(exact->runner.world)) {
        if (dc_ledger_reach(now) < dc_ledger_tick(exact->shortcut)) {
            return DC_OK;
        }
        exact->runner.next = exact->shortcut_next;
        DC_TRY(dc_world_load(exact->runner.world, exact->shortcut, error));
    }
    exact->shortcut_next = replica->confirmed_next;
    if ((!exact->shortcut &&
         dc_make_ledger(replica, replica->pack, dc_ledger_rules(now), &exact->shortcut, NULL) != DC_OK) ||
        dc_ledger_copy(exact->shortcut, now, NULL) != DC_OK) {
        dc_ledger_destroy(exact->shortcut);
        exact->shortcut = NULL;
    }
    return DC_OK;
}

static bool has_early_effect(dc_replica *replica) {
    dc_live_effect ours;
    dc_live_effect real;
    for (uint32_t cursor = 0; dc_ledger_next_effect(dc_world_ledger(dc_base(replica)->world), &cursor, &ours);) {
        if ((ours.fields & DC_HAS_KEY) && !ours.finished &&
            (!dc_ledger_find(dc_world_ledger(replica->confirmed), ours.handle, &real) || real.start != ours.start)) {
            return true;
        }
    }
    return false;
}

dc_status dc_return_to_exact(dc_replica *replica, dc_error *error) {
    dc_exact *exact = &replica->exact;
    uint32_t tick = dc_tick_of(replica->confirmed);
    bool can_replace = exact->is_needed && !exact->ledgers_differ && dc_tick_of(exact->runner.world) == tick;
    if (!exact->is_needed || tick < exact->differ_until ||
        (dc_tick_of(dc_base(replica)->world) != tick && !can_replace)) {
        return DC_OK;
    }
    if (exact->ledgers_differ) {
        /* The daemon's copy of an early effect outlives it by its lead, and its glimpses longer. Neither may be shown
         * again. */
        bool early = has_early_effect(replica);
        if (early || exact->had_early_effect) {
            exact->differ_until = tick + (early ? REVIEW_TICKS : exact->longest_lead + DC_GLIMPSE_TICKS);
            exact->had_early_effect = early;
            return DC_OK;
        }
        dc_mark_stale(replica, tick);
        DC_TRY(dc_world_adopt_ledger(dc_base(replica)->world, dc_world_ledger(replica->confirmed), error));
        exact->ledgers_differ = false;
        exact->differed_at = tick;
        exact->longest_lead = 0;
    }
    if (dc_tick_of(exact->runner.world) == tick) {
        dc_mark_stale(replica, tick);
        DC_TRY(dc_copy_runner(dc_base(replica), &exact->runner, error));
    } else if (dc_ledger_reach(dc_world_ledger(replica->confirmed)) < exact->differed_at) {
        exact->differ_until = tick + REVIEW_TICKS;
        return DC_OK;
    }
    dc_forget_exact(replica);
    return DC_OK;
}

dc_status dc_tend_exact(dc_replica *replica, dc_error *error) {
    dc_exact *exact = &replica->exact;
    uint32_t tick = dc_tick_of(replica->confirmed);
    DC_TRY(dc_return_to_exact(replica, error));
    if (!exact->is_needed) {
        return DC_OK;
    }
    while (replica->confirmed_next - exact->runner.next > MOST_WAITING) {
        DC_TRY(dc_run_exact_tick(replica, &exact->runner, error));
    }
    return tick % DC_TICK_RATE == 0 ? skip_ahead(replica, error) : DC_OK;
}
