/* What a spawn needs to know of its effect's travel in this tick: where the emitter was, and how fast it goes. */
#include "lib/sim/kernel/kernel.h"

/* Format 1 knows only the straight way from the last move to this one, and spreads a tick's stream evenly along it. */
static void prepare_last_move(dc_spawn *spawn, const dc_ledger *ledger, const dc_births *births) {
    const dc_live *live = &ledger->lives[births->slot];
    bool local = spawn->plan->is_local;
    for (int i = 0; i < 3 && live->moved == ledger->head.tick && !births->burst && !local; i++) {
        spawn->trail_back[i] = (float)(live->was.at[i] - live->pose.at[i]) * DC_UNIT;
    }
}

/* An `offset` that follows the time, or the distance to an end point that `sweeps`, moves the emitter as well. */
static void prepare_own_move(dc_spawn *spawn, const dc_live *live, const dc_scope *scope, bool sweeps) {
    const dc_emitter *emitter = spawn->plan->emitter;
    dc_scope before = *scope;
    before.time = dc_maxf(scope->time - DC_DT, 0.0F);
    if (sweeps) {
        float line[3];
        dc_live_line(spawn->pack, live, &live->was, line);
        before.distance = sqrtf(dc_dot(line, line));
    }
    dc_timing timing = dc_emitter_timing(&emitter->emission, scope);
    before.progress = dc_maxf(scope->progress - 1.0F / (float)timing.duration, 0.0F);
    float then[3];
    dc_frame frame;
    dc_live_place(spawn->pack, live, &before, emitter->placement.align, emitter->anchor, emitter->placement.offset,
                  then, &frame);
    float now[3];
    dc_live_place(spawn->pack, live, scope, emitter->placement.align, emitter->anchor, emitter->placement.offset, now,
                  &frame);
    for (int i = 0; i < 3; i++) {
        spawn->trail_back[i] = then[i] - now[i];
    }
}

static void prepare_effect_move(dc_spawn *spawn, const dc_live *live) {
    uint32_t align = spawn->plan->emitter->placement.align;
    float was[3];
    dc_pose_offset(live, &live->was, was);
    dc_pose_offset(live, &live->pose, spawn->pivot);
    for (int i = 0; i < 3; i++) {
        spawn->trail_back[i] += i == 1 && align == DC_ALIGN_FLOOR ? 0.0F : was[i] - spawn->pivot[i];
    }
    if (spawn->plan->emitter->shape.kind == DC_SHAPE_LINE) {
        float line[3];
        dc_live_line(spawn->pack, live, &live->pose, line);
        dc_live_line(spawn->pack, live, &live->was, spawn->line_back);
        for (int i = 0; i < 3; i++) {
            spawn->line_back[i] -= line[i];
        }
        spawn->swings = true;
        return;
    }
    dc_frame from = dc_live_frame(spawn->pack, live, &live->pose, align);
    dc_frame to = dc_live_frame(spawn->pack, live, &live->was, align);
    dc_frame turn = dc_frame_between(&from, &to);
    dc_frame_to_quaternion(&turn, spawn->turn_back);
    spawn->turns = dc_dot(spawn->turn_back, spawn->turn_back) > 1.0e-10F;
}

void dc_spawn_prepare_line(dc_spawn *spawn, const dc_live *live, float line[3], dc_frame *turn) {
    if (spawn->plan->generation == 0) {
        dc_emitter_line(spawn->pack, live, spawn->at, line);
    } else {
        dc_live_line(spawn->pack, live, &live->pose, line);
    }
    float length = sqrtf(dc_dot(line, line));
    spawn->size[1] = dc_clampf(spawn->size[1] * length, -DC_MAX_MAGNITUDE, DC_MAX_MAGNITUDE);
    if (length > 1.0e-4F) {
        *turn = dc_frame_aim_along(1, (const float[3]){line[0] / length, line[1] / length, line[2] / length});
    }
}

void dc_spawn_prepare_travel(dc_spawn *spawn, const dc_ledger *ledger, const dc_births *births) {
    const dc_live *live = &ledger->lives[births->slot];
    const dc_plan *plan = spawn->plan;
    if (births->early) {
        return;
    }
    if (live->moved != DC_NONE) {
        dc_live_velocity(ledger, live, spawn->inherited);
        for (int i = 0; i < 3; i++) {
            spawn->inherited[i] *= plan->emitter->birth.inherit;
        }
    }
    if (!plan->timed) {
        prepare_last_move(spawn, ledger, births);
        return;
    }
    bool travels = live->moved == ledger->head.tick && !live->jumped && !plan->is_local;
    bool sweeps = travels && live->pose.has_to && live->was.has_to;
    if (spawn->aged && (plan->place_varies || sweeps)) {
        prepare_own_move(spawn, live, births->scope, sweeps);
    }
    if (spawn->aged && travels) {
        prepare_effect_move(spawn, live);
    }
}
