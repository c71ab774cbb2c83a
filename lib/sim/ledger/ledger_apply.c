/* What each command does to a ledger. */
#include "lib/base/float_mode.h"
#include "lib/base/prefetch.h"
#include "lib/base/support.h"
#include "lib/sim/ledger/optional.h"
#include "lib/sim/ledger/path.h"
#include "lib/sim/ledger/surroundings.h"
#include "lib/sim/maths/maths.h"

enum {
    GROUND_SLACK = 128, /* 1/1024 m: an effect this little below the ground still counts as on it */
    SLOWEST_MOVES = 30  /* ticks between moves */
};

bool dc_live_find_floor(const dc_ledger *ledger, dc_live *live) {
    const int32_t *at = live->pose.at;
    int32_t floor = live->given_floor;
    bool sunk = false;
    live->on_ground = false;
    if (!(live->fields & DC_HAS_FLOOR)) {
        int32_t terrain = dc_terrain_height(&ledger->ground, at[0], at[2]);
        int32_t height = at[1] * DC_FINE_PER_UNIT + GROUND_SLACK;
        floor = terrain / DC_FINE_PER_UNIT;
        sunk = height < terrain;
        live->on_ground = !sunk || height >= dc_ground_height(&ledger->ground, at[0], at[2]);
    }
    live->floor = DC_MIN(floor, at[1]);
    if (ledger->layout.level) {
        dc_live_settle(ledger, live);
    }
    return sunk;
}

static void put(const dc_ledger *ledger, dc_live *live, const dc_command *command, uint32_t fields) {
    dc_pose_take(&live->pose, command, fields);
    if (fields & DC_HAS_AT) {
        dc_live_find_floor(ledger, live);
    }
}

/* What play and move have in common, besides the pose. */
static void take_fields(const dc_ledger *ledger, dc_live *live, const dc_command *command, uint32_t fields) {
    const dc_tables *tables = &ledger->pack->tables;
    dc_slice values = tables->effects[live->effect].values;
    if (fields & DC_HAS_AT) {
        live->band = command->band;
    }
    if (fields & (DC_HAS_DIRECTION | DC_HAS_ORIENTATION)) {
        const uint32_t aiming = DC_HAS_DIRECTION | DC_HAS_ORIENTATION;
        live->fields = (live->fields & ~aiming) | (fields & aiming);
    }
    live->fields |= dc_packed_take(&live->packed, command);
    for (uint32_t i = 0; i < values.count; i++) {
        const dc_value *value = &tables->values[values.first + i];
        if (command->value_mask >> i & 1U) {
            live->values[i] = dc_clampf(command->values[i], value->least, value->most);
        }
    }
}

/* Craters may come in a later step, which cannot allocate, so their tiles are set aside now. */
static bool reserve_craters(dc_ledger *ledger, const dc_live *live, uint32_t *craters, float *radius) {
    const dc_tables *tables = &ledger->pack->tables;
    dc_slice cues = tables->effects[live->effect].cues;
    *craters = 0;
    *radius = 0.0F;
    for (uint32_t i = 0; i < cues.count; i++) {
        const dc_cue *cue = &tables->cues[cues.first + i];
        if (cue->kind == DC_CUE_CRATER) {
            dc_scope scope = dc_live_scope(ledger->pack, live, cue->at);
            *radius = dc_clampf(dc_evaluate(&scope, cue->figure[0]), *radius, DC_MAX_CRATER_RADIUS);
            ++*craters;
        }
    }
    uint64_t tiles = ledger->head.promised_tiles + (uint64_t)*craters * dc_dent_tiles(*radius);
    return *craters == 0 ||
           (tiles < UINT32_MAX && dc_ground_reserve(&ledger->ground, &ledger->allocator, (size_t)tiles));
}

static void schedule(dc_ledger *ledger, uint32_t slot) {
    const dc_live *live = &ledger->lives[slot];
    uint32_t last = dc_live_schedule(ledger->pack, live, ledger->counters + live->counters);
    dc_ledger_keep_busy(ledger, slot, last == DC_NONE ? DC_NONE : DC_MAX(live->start + last, ledger->head.tick));
}

static void begin(dc_ledger *ledger, uint32_t slot, uint32_t craters, float crater_radius) {
    dc_live *live = &ledger->lives[slot];
    live->start = live->shows_until = ledger->head.tick;
    live->stop = DC_NONE;
    live->horizon = live->emit = 0;
    live->child_life = dc_live_child_life(ledger->pack, live);
    dc_ledger_promise_craters(ledger, live, 0);
    live->crater_radius = crater_radius;
    dc_ledger_promise_craters(ledger, live, craters);
    schedule(ledger, slot);
    dc_live_announce(ledger, live, DC_NOTICE_STARTED);
    dc_live_run_cues(ledger, live);
}

static dc_status play(dc_ledger *ledger, const dc_command *command, dc_error *error) {
    dc_prefetch(&ledger->slots.entries[dc_map_home(&ledger->slots, command->handle + 4ULL)], 0); /* they count up */
    if (dc_map_get(&ledger->slots, command->handle) != DC_NONE) {
        return DC_FAIL(error, DC_INVALID, "handle %u is already playing", (unsigned)command->handle);
    }
    if (ledger->head.live_count >= DC_MAX_LIVE) {
        return DC_FAIL(error, DC_LIMIT, "%d effects are live, which is the limit", DC_MAX_LIVE);
    }
    uint32_t fields = command->fields | DC_HAS_AT;
    dc_live live = {.handle = command->handle,
                    .seed = dc_command_seed(command, ledger->head.rules.seed),
                    .fields = fields,
                    .tag = fields & DC_HAS_TAG ? command->tag : 0,
                    .key = fields & DC_HAS_KEY ? command->key : 0,
                    .attach = fields & DC_HAS_ATTACH ? command->attach : 0,
                    .serial = ledger->head.serial,
                    .moved = DC_NONE,
                    .effect = command->effect,
                    .scale = fields & DC_HAS_SCALE ? command->scale : DC_SCALE_ONE,
                    .queue = DC_QUEUE_BUSY,
                    .variant = command->variant,
                    .hidden = command->hidden,
                    .normal = fields & DC_HAS_NORMAL ? command->normal : (dc_direction){0, 0},
                    .given_floor = fields & DC_HAS_FLOOR ? command->floor : 0,
                    .origin = {command->at[0], command->at[1], command->at[2]}};
    dc_slice values = ledger->pack->tables.effects[live.effect].values;
    for (uint32_t i = 0; i < values.count; i++) {
        live.values[i] = ledger->pack->tables.values[values.first + i].standard;
    }
    take_fields(ledger, &live, command, fields);
    put(ledger, &live, command, fields);
    if (fields & (DC_HAS_TO | DC_HAS_VELOCITY)) {
        dc_parts velocity = dc_packed_field(&live.packed, DC_HAS_VELOCITY);
        dc_live_aim_itself(ledger->pack, &live,
                           (const float[3]){(float)velocity.of[0], (float)velocity.of[1], (float)velocity.of[2]});
    }
    bool flies = (fields & (DC_HAS_VELOCITY | DC_HAS_ACCELERATION)) != 0;
    uint32_t craters = 0;
    float radius = 0;
    if (!dc_ledger_reserve(ledger, 1, DC_MAX_EMITTERS) || !reserve_craters(ledger, &live, &craters, &radius) ||
        (flies && !dc_path_reserve(ledger)) || ((fields & DC_OPTIONAL_FIELDS) && !dc_ledger_reserve_optional(ledger))) {
        return DC_FAIL_MEMORY(error);
    }
    ledger->head.serial++;
    uint32_t slot = dc_ledger_add(ledger, &live);
    begin(ledger, slot, craters, radius);
    if (flies) {
        dc_path_steer(ledger, slot, command);
    }
    return DC_OK;
}

static dc_status restart(dc_ledger *ledger, uint32_t slot, dc_error *error) {
    dc_live *live = &ledger->lives[slot];
    dc_path_arrive(ledger, live);
    uint32_t craters = 0;
    float radius = 0;
    if (!reserve_craters(ledger, live, &craters, &radius)) {
        return DC_FAIL_MEMORY(error);
    }
    uint32_t emitters = ledger->pack->tables.effects[live->effect].emitters.count;
    memset(ledger->counters + live->counters, 0, emitters * sizeof(dc_counter));
    begin(ledger, slot, craters, radius);
    return DC_OK;
}

static void stop(dc_ledger *ledger, uint32_t slot) {
    dc_live *live = &ledger->lives[slot];
    uint32_t tick = ledger->head.tick;
    if (live->queue == DC_QUEUE_KEPT) {
        dc_ledger_remove(ledger, slot);
    } else if (live->stop == DC_NONE) {
        /* One that glides behind its moves stops when it gets to the last. */
        tick += dc_path_stop(ledger, live);
        /* An effect always has its first tick, since its side requests have gone out. */
        live->stop = DC_MAX(tick, live->start + 1);
        if (live->queue == DC_QUEUE_BUSY) {
            live->shows_until = DC_MAX(
                live->shows_until, tick + (ledger->pack->effect_plans[live->effect].has_lights ? DC_LIGHT_FADE : 0));
            dc_ledger_keep_busy(ledger, slot, tick);
        }
    }
}

static void end_now(dc_ledger *ledger, uint32_t slot) {
    if (slot != DC_NONE) {
        if (ledger->lives[slot].queue != DC_QUEUE_KEPT) {
            dc_live_announce(ledger, &ledger->lives[slot], DC_NOTICE_FINISHED);
        }
        dc_ledger_remove(ledger, slot);
    }
}

/* In format 1 a move puts the effect there at once. */
static void move_at_once(dc_ledger *ledger, dc_live *live, const dc_command *command) {
    uint32_t tick = ledger->head.tick;
    if ((command->fields & (DC_HAS_AT | DC_HAS_DIRECTION | DC_HAS_ORIENTATION)) && live->moved != tick) {
        uint32_t gap = tick - (live->moved == DC_NONE ? live->start : live->moved);
        live->move_gap = DC_MAX(1, DC_MIN(gap, SLOWEST_MOVES));
        live->was = live->pose;
        live->moved = ledger->head.moved = tick;
    }
    put(ledger, live, command, command->fields);
}

static dc_status move(dc_ledger *ledger, uint32_t slot, const dc_command *command, dc_error *error) {
    dc_live *live = &ledger->lives[slot];
    if (ledger->pack->tables.format == 1) {
        move_at_once(ledger, live, command);
    } else if (command->fields != 0) {
        if (!live->path && !dc_path_reserve(ledger)) {
            return DC_FAIL_MEMORY(error);
        }
        dc_path_steer(ledger, slot, command);
    }
    take_fields(ledger, live, command, command->fields);
    if (command->value_mask && live->stop == DC_NONE && live->queue != DC_QUEUE_KEPT) {
        schedule(ledger, slot);
    } else {
        /* Expressions can read the height and the aim too, though these never make an effect last longer. */
        dc_live_schedule(ledger->pack, live, ledger->counters + live->counters);
    }
    return DC_OK;
}

static void emit(dc_ledger *ledger, uint32_t slot, uint32_t count) {
    dc_live *live = &ledger->lives[slot];
    if (live->stop == DC_NONE && live->queue != DC_QUEUE_KEPT) {
        live->emit = DC_MIN(live->emit + count, DC_MAX_EMIT);
        dc_ledger_keep_busy(ledger, slot, DC_MAX(live->busy_until, ledger->head.tick));
    }
}

void dc_ledger_add_shock(dc_ledger *ledger, const dc_shock *shock) {
    dc_ledger_head *head = &ledger->head;
    if (shock->radius < DC_UNIT || shock->speed == 0.0F) {
        return;
    }
    if (head->shock_count == DC_MAX_SHOCKS) {
        memmove(ledger->shocks, ledger->shocks + 1, --head->shock_count * sizeof *shock);
        head->shocks_dropped++;
    }
    ledger->shocks[head->shock_count++] = *shock;
}

static void push(dc_ledger *ledger, const dc_command *command) {
    dc_shock shock = {.at = {command->at[0], command->at[1], command->at[2]},
                      .radius = (float)command->radius * DC_UNIT,
                      .speed = (float)command->speed / 1000.0F,
                      .start = ledger->head.tick,
                      .ticks = 1,
                      .push = true};
    dc_ledger_add_shock(ledger, &shock);
}

static void change_wind(dc_ledger_head *head, const int32_t wind[3]) {
    dc_wind_past *past = &head->wind_past;
    for (int i = 0; i < 3; i++) {
        past->way[i] += (uint64_t)((int64_t)head->wind[i] * (head->tick - past->changed));
        past->before[i] = past->changed == head->tick ? past->before[i] : head->wind[i];
        /* No drop is older than the match. */
        past->before[i] = head->tick == 0 ? wind[i] : past->before[i];
        head->wind[i] = wind[i];
    }
    past->changed = head->tick;
}

static dc_status enclose(dc_ledger *ledger, const dc_command *command, dc_error *error) {
    uint32_t number = command->handle;
    const dc_enclosure *shape = command->enclosure;
    dc_ledger_head *head = &ledger->head;
    uint32_t at = 0;
    while (at < head->room_count && ledger->rooms[at].number < number) {
        at++;
    }
    bool exists = at < head->room_count && ledger->rooms[at].number == number;
    if (!shape) {
        if (exists) {
            memmove(ledger->rooms + at, ledger->rooms + at + 1, (--head->room_count - at) * sizeof(dc_room));
        }
        return DC_OK;
    }
    if (!exists) {
        if (!dc_reserve(&ledger->allocator, &ledger->rooms, &ledger->room_capacity, head->room_count + 1U,
                        sizeof(dc_room))) {
            return DC_FAIL_MEMORY(error);
        }
        memmove(ledger->rooms + at + 1, ledger->rooms + at, (head->room_count++ - at) * sizeof(dc_room));
        ledger->rooms[at].number = number;
    }
    dc_room_place(&ledger->rooms[at], shape, exists);
    ledger->rooms[at].solid = (command->fields & DC_IS_SOLID) != 0;
    head->rooms_moved |= exists;
    return DC_OK;
}

static dc_status steer(dc_ledger *ledger, const dc_command *command, dc_error *error) {
    uint32_t slot = dc_map_get(&ledger->slots, command->handle);
    if (command->op == DC_OP_STOP && (command->fields & DC_IS_NOW)) {
        dc_ledger_remove_marks(ledger, command->handle);
        end_now(ledger, slot);
        return DC_OK;
    }
    if (slot == DC_NONE) {
        return DC_OK;
    }
    switch (command->op) {
    case DC_OP_LEAVE:
        end_now(ledger, slot);
        break;
    case DC_OP_RESTART:
        return restart(ledger, slot, error);
    case DC_OP_STOP:
        stop(ledger, slot);
        break;
    case DC_OP_MOVE:
        return move(ledger, slot, command, error);
    case DC_OP_EMIT:
        emit(ledger, slot, command->count);
        break;
    default:
        ledger->lives[slot].band = command->band;
        ledger->lives[slot].hidden = command->hidden;
    }
    return DC_OK;
}

DC_NOINLINE static dc_status take(dc_ledger *ledger, const dc_command *command, dc_error *error) {
    DC_TRY(dc_command_check(command, ledger->pack, error));
    switch (command->op) {
    case DC_OP_PLAY:
        return play(ledger, command, error);
    case DC_OP_PUSH:
        push(ledger, command);
        return DC_OK;
    case DC_OP_WIND:
        change_wind(&ledger->head, command->at);
        return DC_OK;
    case DC_OP_ENCLOSE:
        return enclose(ledger, command, error);
    case DC_OP_TERRAIN:
        return dc_ground_shape(&ledger->ground, &ledger->allocator, command->terrain) ? DC_OK : DC_FAIL_MEMORY(error);
    case DC_OP_LEVEL:
        return dc_ledger_change_level(ledger, command, error);
    case DC_OP_PART:
        return dc_ledger_place_part(ledger, command, error);
    case DC_OP_ARRIVE:
        return dc_ledger_admit(ledger, command, error);
    case DC_OP_CLEAR:
        dc_ledger_clear(ledger);
        return DC_OK;
    default:
        return steer(ledger, command, error);
    }
}

dc_status dc_ledger_apply(dc_ledger *ledger, const dc_command *command, dc_error *error) {
    dc_float_mode mode = dc_float_enter();
    dc_status status = take(ledger, command, error);
    dc_float_leave(mode);
    return status;
}
