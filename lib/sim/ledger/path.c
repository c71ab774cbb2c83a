/* Effects that travel: their records, their flights, and their step. */
#include "lib/sim/ledger/path.h"

#include "lib/base/support.h"

enum {
    CORRECTION_TICKS = 8, /* in which a flight makes up a small correction */
    LONE_MOVE_TICKS = 6,  /* what a move after a pause counts as having taken, when judging whether it is a jump */
    POSE_FIELDS = DC_HAS_AT | DC_HAS_DIRECTION | DC_HAS_ORIENTATION | DC_HAS_TO
};

bool dc_path_reserve(dc_ledger *ledger) {
    return dc_reserve(&ledger->allocator, &ledger->paths, &ledger->path_capacity, ledger->head.path_count + 1U,
                      sizeof(dc_path));
}

dc_path *dc_path_open(dc_ledger *ledger, uint32_t slot) {
    dc_live *live = &ledger->lives[slot];
    if (!live->path) {
        DC_ASSERT(ledger->head.path_count < ledger->path_capacity);
        ledger->paths[ledger->head.path_count] = (dc_path){.slot = slot, .told = live->pose, .heard = live->start};
        live->path = ++ledger->head.path_count;
    }
    return dc_live_path(ledger, live);
}

void dc_path_close(dc_ledger *ledger, dc_live *live) {
    if (live->path) {
        const dc_path *last = &ledger->paths[--ledger->head.path_count];
        ledger->lives[last->slot].path = live->path;
        *dc_live_path(ledger, live) = *last;
        live->path = 0;
    }
}

/* ---- Flights. Each tick is worked out from the last command, so errors do not add up. ---- */

static double seconds_flown(const dc_path *path, uint32_t tick) {
    return (double)(tick - path->heard) / DC_TICK_RATE;
}

static dc_pose flown(const dc_path *path, uint32_t tick) {
    const dc_flight *flight = &path->flight;
    double time = seconds_flown(path, tick);
    double unmade = 1.0 - DC_MIN((double)(tick - path->heard + 1) / CORRECTION_TICKS, 1.0);
    double way[3];
    for (int i = 0; i < 3; i++) {
        way[i] = (flight->velocity[i] + flight->acceleration[i] * time / 2) * time / 1000 + flight->error[i] * unmade;
    }
    dc_pose pose = path->told;
    dc_pose_shift(&pose, way);
    return pose;
}

static int32_t flight_speed(const dc_path *path, uint32_t tick, int axis) {
    double speed =
        floor(path->flight.velocity[axis] + path->flight.acceleration[axis] * seconds_flown(path, tick) + 0.5);
    return (int32_t)DC_MAX(-DC_MAX_SPEED, DC_MIN(speed, DC_MAX_SPEED));
}

static void find_flight_velocity(dc_path *path, uint32_t tick) {
    for (int i = 0; i < 3; i++) {
        path->velocity[i] = (float)flight_speed(path, tick, i) / 1000.0F;
    }
}

static bool is_jump(const dc_ledger *ledger, const dc_live *live, const float step[3], uint32_t ticks) {
    /* The one tick more is what a move's tick can be off by. */
    float furthest = ledger->pack->tables.effects[live->effect].jump_speed * (float)(ticks + 1) * DC_DT;
    return dc_dot(step, step) > furthest * furthest;
}

static void steer_flight(const dc_ledger *ledger, const dc_live *live, dc_path *path, const dc_command *command) {
    uint32_t tick = ledger->head.tick;
    dc_flight *flight = &path->flight;
    const dc_pose expected = path->flies ? flown(path, tick) : path->told;
    for (int i = 0; i < 3; i++) {
        flight->velocity[i] = flight_speed(path, tick, i);
    }
    path->told = expected;
    path->heard = tick;
    path->waypoint_count = 0;
    dc_pose_take(&path->told, command, command->fields);
    find_flight_velocity(path, tick);
    /* A place that is off by less than two ticks' flight is only the move's timing, and must not kink the trail. */
    dc_pose_apart(&path->told, &expected, flight->error);
    path->jumps |= is_jump(ledger, live, flight->error, LONE_MOVE_TICKS);
    float near = 2.0F * DC_DT;
    if (path->jumps || dc_dot(flight->error, flight->error) > near * near * dc_dot(path->velocity, path->velocity)) {
        memset(flight->error, 0, sizeof flight->error);
    }
    int32_t parts[DC_MAX_FIELD_PARTS];
    if (dc_command_get(command, DC_HAS_VELOCITY, parts)) {
        memcpy(flight->velocity, parts, sizeof flight->velocity);
    }
    if (dc_command_get(command, DC_HAS_ACCELERATION, parts)) {
        memcpy(flight->acceleration, parts, sizeof flight->acceleration);
    }
    path->flies = true;
    find_flight_velocity(path, tick);
}

static void end_flight(dc_path *path, const dc_pose *pose) {
    path->flies = false;
    path->told = *pose;
    path->flight = (dc_flight){0};
    memset(path->velocity, 0, sizeof path->velocity);
}

static bool is_still(const dc_flight *flight) {
    bool still = true;
    for (int i = 0; i < 3; i++) {
        still &= flight->velocity[i] == 0 && flight->acceleration[i] == 0 && flight->error[i] == 0.0F;
    }
    return still;
}

/* ---- Commands ---- */

void dc_path_steer(dc_ledger *ledger, uint32_t slot, const dc_command *command) {
    dc_path *path = dc_path_open(ledger, slot);
    path->jumps |= (command->fields & DC_IS_TELEPORT) != 0;
    if (path->flies || (command->fields & (DC_HAS_VELOCITY | DC_HAS_ACCELERATION))) {
        steer_flight(ledger, &ledger->lives[slot], path, command);
    } else {
        dc_pose_take(&path->told, command, command->fields);
        path->pending += (command->fields & POSE_FIELDS) && path->pending < DC_MOST_MOVES;
    }
}

static void put_at(dc_ledger *ledger, dc_live *live, const dc_path *path, dc_pose pose, bool jumped) {
    if (live->moved != ledger->head.tick) {
        live->was = live->pose;
        live->jumped = false;
    }
    live->moved = ledger->head.moved = ledger->head.tick;
    live->move_gap = 1;
    live->jumped |= jumped;
    /* An effect that aims itself keeps its aim until there is a new one. */
    if (dc_live_aims_itself(live)) {
        pose.aim = live->pose.aim;
        pose.direction = live->pose.direction;
        memcpy(pose.orientation, live->pose.orientation, sizeof pose.orientation);
    }
    live->pose = pose;
    dc_live_aim_itself(ledger->pack, live, path->velocity);
    if (dc_live_find_floor(ledger, live)) {
        ledger->head.sunk_until = DC_MAX(ledger->head.sunk_until, ledger->head.tick + 1);
    }
    /* Expressions can read the height, the aim and the distance. */
    dc_live_schedule(ledger->pack, live, ledger->counters + live->counters);
}

static void jump(dc_ledger *ledger, dc_live *live, dc_path *path) {
    path->waypoint_count = 0;
    path->pending = 0;
    path->jumps = false;
    path->rhythm.skew = 0.0F;
    memset(path->velocity, 0, sizeof path->velocity);
    put_at(ledger, live, path, path->told, true);
}

void dc_path_arrive(dc_ledger *ledger, dc_live *live) {
    dc_path *path = dc_live_path(ledger, live);
    if (!path) {
        return;
    }
    path->stopping = false;
    if (path->flies) {
        put_at(ledger, live, path, flown(path, ledger->head.tick), true);
    } else if (path->pending || path->waypoint_count > 0) {
        path->heard = ledger->head.tick;
        jump(ledger, live, path);
    }
}

/* Acts on the last of this tick's moves. */
static void take_move(dc_ledger *ledger, dc_live *live, dc_path *path) {
    uint32_t gap = DC_MAX(ledger->head.tick - path->heard, 1);
    const dc_pose *last = path->waypoint_count ? &path->waypoints[path->waypoint_count - 1].pose : &live->pose;
    uint32_t moves = path->pending;
    float step[3];
    dc_pose_apart(last, &path->told, step);
    path->heard = ledger->head.tick;
    path->pending = 0;
    if (dc_live_aims_itself(live)) {
        path->told.aim = DC_AIM_NONE;
        path->told.direction = (dc_direction){0, 0};
    }
    path->jumps |= is_jump(ledger, live, step, gap <= DC_LONGEST_GAP ? gap : LONE_MOVE_TICKS);
    if (!path->jumps) {
        dc_glide_add(path, gap, moves,
                     dc_pose_change(last, &path->told, ledger->pack->tables.effects[live->effect].axis));
    }
}

uint32_t dc_path_stop(dc_ledger *ledger, dc_live *live) {
    dc_path *path = dc_live_path(ledger, live);
    if (!path) {
        return 0;
    }
    if (path->flies) {
        /* A move in the tick of the stop says where the flight really ended, and the effect goes there. */
        bool moved = path->heard == ledger->head.tick;
        end_flight(path, moved ? &path->told : &live->pose);
        path->waypoints[0] = (dc_waypoint){path->told, 1.0F};
        path->waypoint_count = moved;
        path->pending = 0;
    } else if (path->pending) {
        take_move(ledger, live, path);
    }
    path->stopping = true;
    return path->jumps ? 0 : (uint32_t)dc_floor(dc_glide_ticks_left(path) + 0.95F);
}

/* ---- The tick ---- */

static void fly(dc_ledger *ledger, dc_live *live, dc_path *path) {
    find_flight_velocity(path, ledger->head.tick);
    put_at(ledger, live, path, flown(path, ledger->head.tick), path->jumps);
    path->pending = 0;
    path->jumps = false;
    if (live->queue == DC_QUEUE_KEPT || is_still(&path->flight)) {
        end_flight(path, &live->pose);
    }
}

static void glide(dc_ledger *ledger, dc_live *live, dc_path *path) {
    uint32_t gap = path->pending ? ledger->head.tick - path->heard : 0;
    if (path->pending) {
        take_move(ledger, live, path);
    }
    if (path->jumps) {
        jump(ledger, live, path);
        return;
    }
    bool moves = path->waypoint_count > 0;
    dc_pose pose = live->pose;
    dc_glide_step(path, ledger->head.tick - path->heard, ledger->pack->tables.effects[live->effect].axis, &pose);
    /* A lone move is made in one tick, but took all the time since the one before. */
    for (int i = 0; i < 3 && gap > DC_LONGEST_GAP && path->rhythm.gap == 0; i++) {
        path->velocity[i] /= (float)DC_MIN(gap, DC_TICK_RATE / 2);
    }
    if (moves) {
        put_at(ledger, live, path, pose, false);
    }
}

bool dc_ledger_run_paths(dc_ledger *ledger) {
    return dc_ledger_run_paths_from(ledger, 0);
}

bool dc_ledger_run_paths_from(dc_ledger *ledger, uint32_t first) {
    bool any = false;
    for (uint32_t i = first; i < ledger->head.path_count; i++) {
        dc_path *path = &ledger->paths[i];
        if (path->flies) {
            fly(ledger, &ledger->lives[path->slot], path);
        } else if (path->pending || path->jumps || path->waypoint_count > 0 ||
                   dc_dot(path->velocity, path->velocity) > 0.0F) {
            glide(ledger, &ledger->lives[path->slot], path);
        } else {
            continue;
        }
        any = true;
    }
    return any;
}
