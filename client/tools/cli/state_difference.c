/* Finding a wrong state. A client's recording holds its own checkpoints and check digests, so where they are not what
 * its commands give, they are compared field by field with the other recording's ledger of that tick. */
#include "client/replay/state.h"
#include "client/tools/cli/difference.h"
#include "lib/json/print.h"
#include "lib/sim/ledger/fields.h"
#include "lib/sim/ledger/ledger_state.h"
#include "lib/sim/ledger/state_parts.h"

#include <inttypes.h>
#include <stdio.h>

static void put_numbers(dc_writer *out, const char *name, const int32_t *numbers, size_t count, double unit) {
    cli_put_key(out, name);
    for (size_t i = 0; i < count; i++) {
        dc_put_format(out, "%s%.10g", i == 0 ? "[" : ",", numbers[i] * unit);
    }
    dc_put_text(out, "]");
}

static void put_number(dc_writer *out, const char *name, uint32_t number) {
    cli_put_key(out, name);
    dc_put_json_integer(out, number == DC_NONE ? -1 : (int64_t)number);
}

static void put_turn(dc_writer *out, const char *name, const int16_t turn[4]) {
    put_numbers(out, name, (const int32_t[]){turn[0], turn[1], turn[2], turn[3]}, 4, 1.0 / DC_ROTATION_ONE);
}

/* clang-format off */
#define LIVE_NUMBERS(X) \
    X(seed) \
    X(variant) X(scale) X(fields) X(tag) X(key) X(attach) X(start) X(stop) X(emit) X(moved) X(craters) X(on_ground) \
    X(serial) X(busy_until) X(shows_until) X(horizon) X(child_life)
/* clang-format on */

static void put_effect(dc_writer *out, const dc_ledger *ledger, const dc_live *live) {
    const dc_tables *tables = &ledger->pack->tables;
    const dc_effect *effect = &tables->effects[live->effect];
    dc_put_format(out, "{\"handle\":%" PRIu32 ",\"effect\":", live->handle);
    dc_put_json_string(out, tables->strings + effect->name);
    put_numbers(out, "at", live->pose.at, 3, DC_UNIT);
    put_numbers(out, "origin", live->origin, 3, DC_UNIT);
    put_numbers(out, "floor", &live->floor, 1, DC_UNIT);
    put_numbers(out, "direction", (const int32_t[]){live->pose.direction.u, live->pose.direction.v}, 2, 1);
    put_numbers(out, "normal", (const int32_t[]){live->normal.u, live->normal.v}, 2, 1);
    put_turn(out, "orientation", live->pose.orientation);
    uint32_t left = live->fields & DC_FORMAT_2_FIELDS;
    for (const dc_field_row *row; (row = dc_next_field(&left)) != NULL;) {
        if (dc_kind_forms[row->kind].parts > 0) {
            put_numbers(out, row->name, dc_packed_get(&live->packed, row).of, dc_kind_forms[row->kind].parts, 1);
        }
    }
    char name[160];
    for (uint32_t i = 0; i < effect->values.count; i++) {
        (void)snprintf(name, sizeof name, "values.%s", tables->strings + tables->values[effect->values.first + i].name);
        dc_put_text(out, ",");
        dc_put_json_string(out, name);
        dc_put_text(out, ":");
        dc_put_json_float(out, live->values[i]);
    }
#define X(member) put_number(out, #member, live->member);
    LIVE_NUMBERS(X)
#undef X
    for (uint32_t i = 0; i < effect->emitters.count; i++) {
        const dc_counter *counter = &ledger->counters[live->counters + i];
        (void)snprintf(name, sizeof name, "born.%s",
                       tables->strings + tables->emitters[effect->emitters.first + i].name);
        dc_put_text(out, ",");
        dc_put_json_string(out, name);
        dc_put_format(out, ":%.17g", counter->born + (double)counter->carry / DC_CARRY_ONE);
    }
    dc_put_text(out, "}");
}

/* Each of these writes one thing of a ledger as an object, or gives false if there is no such thing. */
typedef bool thing_writer(dc_writer *out, const dc_ledger *ledger, uint32_t index);

static bool put_wind(dc_writer *out, const dc_ledger *ledger, uint32_t index) {
    if (index == 0) {
        dc_put_text(out, "{\"wind\":");
        dc_put_json_vec3(out, dc_ledger_wind(ledger));
        dc_put_text(out, "}");
    }
    return index == 0;
}

static bool put_shock(dc_writer *out, const dc_ledger *ledger, uint32_t index) {
    if (index >= ledger->head.shock_count) {
        return false;
    }
    const dc_shock *shock = &ledger->shocks[index];
    dc_put_format(out, "{\"shock_radius\":%.9g,\"shock_speed\":%.9g", shock->radius, shock->speed);
    put_numbers(out, "shock_at", shock->at, 3, DC_UNIT);
    put_number(out, "shock_start", shock->start);
    put_number(out, "shock_ticks", shock->ticks);
    put_number(out, "shock_is_push", shock->push);
    put_number(out, "shock_handle", ledger->ground.lags ? shock->handle : 0);
    dc_put_text(out, "}");
    return true;
}

static bool put_dig(dc_writer *out, const dc_ledger *ledger, uint32_t index) {
    if (index >= ledger->ground.digs.count) {
        return false;
    }
    const dc_dig *dig = &ledger->ground.digs.of[index];
    dc_put_format(out, "{\"dig_radius\":%.9g,\"dig_depth\":%.9g", dig->dent.radius, dig->dent.depth);
    put_numbers(out, "dig_at", (const int32_t[]){dig->dent.x, dig->dent.z}, 2, DC_UNIT);
    put_number(out, "dig_seed", dig->dent.seed);
    put_number(out, "dig_age", dig->age);
    put_number(out, "dig_fills", dig->fills);
    dc_put_text(out, "}");
    return true;
}

static bool put_enclosure(dc_writer *out, const dc_ledger *ledger, uint32_t index) {
    if (index >= ledger->head.room_count) {
        return false;
    }
    const dc_room *room = &ledger->rooms[index];
    dc_put_format(out, "{\"enclosure\":%" PRIu32, room->number);
    put_numbers(out, "center", room->shape.center, 3, DC_UNIT);
    put_numbers(out, "half_size", room->shape.half_size, 3, DC_UNIT);
    put_turn(out, "orientation", room->shape.orientation);
    put_number(out, "leak", room->shape.leak);
    put_number(out, "solid", room->solid);
    dc_put_text(out, ",\"openings\":[");
    for (uint32_t i = 0; i < room->shape.opening_count; i++) {
        const dc_opening *opening = &room->shape.openings[i];
        dc_put_format(out, "%s{\"face\":%" PRIu32, i > 0 ? "," : "", opening->face);
        put_numbers(out, "center", opening->center, 2, DC_UNIT);
        put_numbers(out, "half_size", opening->half_size, 2, DC_UNIT);
        put_number(out, "rate", opening->rate);
        dc_put_text(out, "}");
    }
    dc_put_text(out, "]}");
    return true;
}

static bool put_tile(dc_writer *out, const dc_ledger *ledger, uint32_t index) {
    const dc_ground *ground = &ledger->ground;
    if (index >= (ground->keeps_sheets ? ground->sheets.count : ground->terrain.made)) {
        return false;
    }
    dc_terrain tile = ground->keeps_sheets ? ground->sheets.all[index]->terrain : dc_ground_terrain_tile(ground, index);
    dc_put_format(out, "{\"terrain_tile\":[%" PRId32 ",%" PRId32 "]", tile.x, tile.z);
    put_number(out, "terrain_step", tile.step);
    for (uint32_t i = 0; i < tile.columns * tile.rows; i++) {
        dc_put_format(out, ",\"heights[%" PRIu32 "][%" PRIu32 "]\":%.10g", i / tile.columns, i % tile.columns,
                      tile.heights[i] * (double)DC_UNIT);
    }
    dc_put_text(out, "}");
    return true;
}

static bool put_level(dc_writer *out, const dc_ledger *ledger, uint32_t index) {
    const dc_layout *layout = &ledger->layout;
    if (!layout->level || index > layout->placed_count) {
        return false;
    }
    dc_put_format(out, "{\"level\":\"%016" PRIx64 "\"", dc_level_hash(layout->level));
    if (index > 0) {
        const dc_placed_part *placed = &layout->placed[index - 1];
        put_number(out, "part", placed->part);
        put_number(out, "part_present", placed->present);
        put_numbers(out, "part_at", placed->pose.at, 3, DC_UNIT);
        put_turn(out, "part_orientation", placed->pose.orientation);
    }
    dc_put_text(out, "}");
    return true;
}

static void compare_things(const dc_ledger *const ledgers[2], thing_writer *put, const char *thing, dc_writer texts[2],
                           cli_difference *difference) {
    bool more = true;
    for (uint32_t index = 0; more && !difference->found; index++) {
        more = put(&texts[0], ledgers[0], index);
        more |= put(&texts[1], ledgers[1], index);
        cli_compare_objects(texts, thing, difference);
    }
}

static void compare_effects(const dc_ledger *const ledgers[2], dc_writer texts[2], cli_difference *difference) {
    for (int side = 0; side < 2; side++) {
        const dc_ledger *ledger = ledgers[side];
        const dc_ledger *other = ledgers[1 - side];
        for (uint32_t slot = ledger->head.order.first; slot != DC_NONE && !difference->found;
             slot = ledger->lives[slot].order.next) {
            uint32_t twin = dc_map_get(&other->slots, ledger->lives[slot].handle);
            put_effect(&texts[side], ledger, &ledger->lives[slot]);
            if (twin != DC_NONE) {
                put_effect(&texts[1 - side], other, &other->lives[twin]);
            }
            cli_compare_objects(texts, "effect", difference);
        }
    }
}

static void put_check(cli_difference *difference, int side, uint64_t check) {
    (void)snprintf(side == 0 ? difference->a : difference->b, sizeof difference->a, "\"%016" PRIx64 "\"", check);
}

static void compare_ledgers(const dc_ledger *const ledgers[2], cli_difference *difference) {
    dc_part_digests digests[2] = {dc_ledger_part_digests(ledgers[0]), dc_ledger_part_digests(ledgers[1])};
    *difference =
        (cli_difference){.tick = dc_ledger_tick(ledgers[0]), .parts = dc_parts_that_differ(&digests[0], &digests[1])};
    dc_writer texts[2] = {{0}};
    compare_things(ledgers, put_level, "level", texts, difference);
    compare_things(ledgers, put_wind, "wind", texts, difference);
    compare_things(ledgers, put_enclosure, "enclosure", texts, difference);
    compare_things(ledgers, put_tile, "terrain_tile", texts, difference);
    compare_effects(ledgers, texts, difference);
    compare_things(ledgers, put_shock, "shock", texts, difference);
    cli_compare_marks(ledgers, texts, difference);
    compare_things(ledgers, put_dig, "dig", texts, difference);
    for (int side = 0; side < 2; side++) {
        dc_writer_free(&texts[side]);
        if (!difference->found) {
            put_check(difference, side, dc_ledger_check(ledgers[side]));
            (void)snprintf(difference->field, sizeof difference->field, "check");
        }
    }
    difference->found = true;
}

typedef struct search {
    dc_player players[2];
    dc_ledger *stored;
    int side; /* whose own records are in doubt */
    uint32_t from, to;
} search;

/* The other recording's ledger at the start of that tick. */
static dc_status run_other(search *self, uint32_t tick, const dc_ledger **ledger, dc_error *error) {
    dc_player *other = &self->players[1 - self->side];
    DC_TRY(dc_player_rewind(other, tick, error));
    *ledger = other->ledger;
    return dc_player_run(other, tick, error);
}

/* A wrong check digest is the probes' doing, unless a checkpoint after it shows more. */
static dc_status judge(search *self, const dc_record *record, cli_difference *difference, dc_error *error) {
    bool checkpoint = record->kind == DC_RECORD_CHECKPOINT;
    if (checkpoint) {
        DC_TRY(dc_ledger_load(self->stored, record->bytes, record->size, error));
    }
    uint64_t stored = checkpoint ? dc_ledger_check(self->stored) : record->digest;
    if (stored == dc_ledger_check(self->players[self->side].ledger) || (!checkpoint && difference->found)) {
        return DC_OK;
    }
    const dc_ledger *ledgers[2] = {self->stored, self->stored};
    DC_TRY(run_other(self, record->tick, &ledgers[1 - self->side], error));
    if (checkpoint) {
        compare_ledgers(ledgers, difference);
        return DC_END;
    }
    *difference = (cli_difference){true, record->tick, .parts = 1U << DC_STATE_PROBES, .field = "check"};
    put_check(difference, self->side, stored);
    put_check(difference, 1 - self->side, dc_ledger_check(ledgers[1 - self->side]));
    return DC_OK;
}

static dc_status run_search(search *self, cli_difference *difference, dc_error *error) {
    dc_player *player = &self->players[self->side];
    DC_TRY(dc_player_rewind(player, self->from, error));
    dc_record record;
    for (;;) {
        DC_TRY(dc_cursor_next_before(player->cursor, self->to + 1, &record, error));
        DC_TRY(dc_player_take(player, &record, error));
        if (record.tick > self->from && (record.kind == DC_RECORD_CHECK || record.kind == DC_RECORD_CHECKPOINT)) {
            DC_TRY(judge(self, &record, difference, error));
        }
    }
}

dc_status cli_compare_states(const dc_replay *a, const dc_replay *b, uint32_t from, uint32_t to,
                             cli_difference *difference, dc_error *error) {
    *difference = (cli_difference){0};
    const dc_recording *const recordings[2] = {&a->recording, &b->recording};
    dc_status status = DC_OK;
    for (int side = 0; side < 2 && !difference->found && status != DC_NO_MEMORY; side++) {
        search self = {.side = side, .from = from, .to = to};
        dc_player spare = {0};
        if (recordings[side]->clip && (status = dc_player_open(&self.players[0], recordings[0], error)) == DC_OK &&
            (status = dc_player_open(&self.players[1], recordings[1], error)) == DC_OK &&
            (status = dc_player_open(&spare, recordings[side], error)) == DC_OK) {
            self.stored = spare.ledger;
            status = run_search(&self, difference, error);
        }
        dc_player_close(&spare);
        dc_player_close(&self.players[0]);
        dc_player_close(&self.players[1]);
    }
    return status == DC_NO_MEMORY ? status : DC_OK;
}
