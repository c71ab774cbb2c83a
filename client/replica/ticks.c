/* One tick of each kind of world, with its commands and its notices. */
#include "client/replica/state.h"
#include "lib/sim/world/apart.h"

/* How a world takes commands. */
typedef struct manner {
    bool predicts;    /* it plays predictions, in place of the daemon's copies */
    bool ledger_only; /* its particles are left alone */
} manner;

typedef enum hearing { HEAR_NOTHING, HEAR_ALL, HEAR_START, HEAR_ALL_BUT_START } hearing;

static void add_notice(dc_replica *replica, const dc_notice *notice, uint32_t extra_room) {
    if (replica->notice_count < replica->def.notice_capacity + extra_room) {
        replica->notices[replica->notice_count++] = *notice;
    } else {
        replica->stats.notices_dropped++;
    }
}

void dc_announce(dc_replica *replica, const dc_notice *notice) {
    add_notice(replica, notice, 0);
}

static void take_notices(dc_replica *replica, dc_world *world, hearing hear) {
    uint32_t count = 0;
    const dc_notice *notices = dc_world_notices(world, &count);
    for (uint32_t i = 0; i < count && hear != HEAR_NOTHING; i++) {
        if (hear != (notices[i].kind == DC_NOTICE_STARTED ? HEAR_ALL_BUT_START : HEAR_START)) {
            add_notice(replica, &notices[i], hear == HEAR_START ? DC_MAX_PREDICTIONS : 0);
        }
    }
    dc_world_clear_notices(world);
}

void dc_set_view_of(dc_world *world, uint32_t handle, int band, int hidden) {
    dc_live_effect effect;
    if (dc_ledger_find(dc_world_ledger(world), handle, &effect)) {
        const dc_command view = {.op = DC_OP_VIEW,
                                 .handle = handle,
                                 .band = band < 0 ? effect.band : (uint8_t)band,
                                 .hidden = hidden < 0 ? effect.hidden : (uint8_t)hidden};
        (void)dc_world_apply(world, &view, NULL); /* a view of a live effect cannot fail */
    }
}

static void apply_camera(dc_world *world, const dc_command *camera) {
    if (camera->fields & DC_HAS_AT) {
        dc_world_reband(world, camera->at);
        return;
    }
    dc_live_effect effect;
    for (uint32_t cursor = 0; dc_ledger_next_effect(dc_world_ledger(world), &cursor, &effect);) {
        dc_set_view_of(world, effect.handle, 0, -1);
    }
}

static dc_status apply(dc_world *world, const dc_command *command, manner how, dc_error *error) {
    return how.ledger_only ? dc_ledger_apply(dc_world_bare_ledger(world), command, error)
                           : dc_world_apply(world, command, error);
}

/* Whichever world meets a command first gives its notices. An early play's come from its prediction. */
void dc_hear_command(dc_replica *replica, dc_world *world, const dc_pending *entry) {
    uint64_t place = (uint64_t)entry->tick << 32 | entry->number;
    hearing hear = entry->predicted ? HEAR_ALL_BUT_START : HEAR_ALL;
    take_notices(replica, world, place > replica->announced_command && !entry->early ? hear : HEAR_NOTHING);
    replica->announced_command = DC_MAX(replica->announced_command, place);
}

void dc_hear_prediction(dc_replica *replica, dc_world *world, dc_prediction *prediction) {
    bool real = prediction->real_tick != DC_NONE;
    if (!prediction->announced) {
        const dc_notice *notices = dc_world_notices(world, &prediction->kept_count);
        prediction->kept = dc_allocate_raw(&replica->def.allocator, prediction->kept_count + 1, sizeof *notices);
        for (uint32_t i = 0; prediction->kept && i < prediction->kept_count; i++) {
            prediction->kept[i] = notices[i];
        }
    }
    take_notices(replica, world,
                 !prediction->announced                ? HEAR_START
                 : real && !prediction->real_announced ? HEAR_ALL_BUT_START
                                                       : HEAR_NOTHING);
    prediction->announced = true;
    prediction->real_announced = real;
}

static dc_status apply_pending(dc_replica *replica, dc_world *world, dc_pending *entry, manner how, dc_error *error) {
    dc_command *command = &entry->command;
    if (command->op == DC_OP_CAMERA) {
        apply_camera(world, command);
        return DC_OK;
    }
    if (entry->from_join && replica->join_camera.set) {
        command->band = dc_ledger_band(dc_world_ledger(world), command, replica->join_camera.at);
    }
    if (!entry->early || !how.predicts) {
        DC_TRY(apply(world, command, how, error));
    }
    dc_hear_command(replica, world, entry);
    return DC_OK;
}

static dc_status begin_tick(dc_replica *replica, dc_runner *runner, manner how, dc_error *error) {
    uint32_t tick = dc_tick_of(runner->world);
    for (; runner->next < replica->pending_count && replica->pending[runner->next].tick <= tick; runner->next++) {
        DC_TRY(apply_pending(replica, runner->world, &replica->pending[runner->next], how, error));
    }
    for (uint32_t i = 0; how.predicts && i < replica->prediction_count; i++) {
        if (replica->predictions[i].tick == tick) {
            DC_TRY(dc_world_apply(runner->world, &replica->predictions[i].command, error));
            dc_hear_prediction(replica, runner->world, &replica->predictions[i]);
        }
    }
    return DC_OK;
}

dc_status dc_run_exact_tick(dc_replica *replica, dc_runner *runner, dc_error *error) {
    DC_TRY(begin_tick(replica, runner, (manner){0}, error));
    dc_world_step(runner->world);
    dc_world_clear_notices(runner->world);
    return DC_OK;
}

dc_status dc_show_tick(dc_replica *replica, dc_runner *runner, dc_error *error) {
    uint32_t tick = dc_tick_of(runner->world);
    DC_TRY(begin_tick(replica, runner, (manner){.predicts = true}, error));
    uint32_t dropped = dc_world_step_for_landings(runner->world);
    dc_hold_landings(replica, tick, runner->world, dropped);
    dc_world_clear_notices(runner->world);
    return DC_OK;
}

static dc_status confirm_commands(dc_replica *replica, uint32_t tick, dc_error *error) {
    uint32_t *trail = &replica->trail[tick % DC_TRAIL_TICKS];
    for (*trail = 0; replica->confirmed_next < replica->pending_count; replica->confirmed_next++) {
        dc_pending *entry = &replica->pending[replica->confirmed_next];
        const dc_command *command = &entry->command;
        if (entry->tick > tick) {
            break;
        }
        DC_TRY(apply_pending(replica, replica->confirmed, entry, (manner){.ledger_only = true}, error));
        if (command->op == DC_OP_CAMERA) {
            dc_recent_add_camera(&replica->recent, tick, dc_eye_at(command->fields & DC_HAS_AT ? command->at : NULL));
        } else {
            dc_recent_add_command(&replica->recent, tick, command);
            *trail += dc_trail_hash(tick, command);
        }
    }
    return DC_OK;
}

static void take_check(dc_replica *replica, uint32_t ticks) {
    dc_report *report = &replica->receiver.report;
    report->check_tick = ticks;
    report->check = dc_world_check(replica->confirmed);
    report->parts = dc_ledger_part_digests(dc_world_ledger(replica->confirmed));
    replica->receiver.report_now = true;
    dc_recent_add_check(&replica->recent, ticks, report->check);
    dc_keep_checked_state(replica);
}

dc_status dc_confirm_tick(dc_replica *replica, dc_error *error) {
    dc_world *world = replica->confirmed;
    uint32_t tick = dc_tick_of(world);
    dc_recent_begin_tick(&replica->recent, dc_world_ledger(world));
    DC_TRY(confirm_commands(replica, tick, error));
    dc_ledger_step(dc_world_bare_ledger(world));
    dc_announce_landings(replica, tick);
    take_notices(replica, world, tick >= replica->announced_ticks ? HEAR_ALL : HEAR_NOTHING);
    replica->announced_ticks = DC_MAX(replica->announced_ticks, tick + 1);
    if (tick >= replica->exact_from && (tick + 1) % DC_CHECK_PERIOD == 0) {
        take_check(replica, tick + 1);
    }
    return DC_OK;
}
