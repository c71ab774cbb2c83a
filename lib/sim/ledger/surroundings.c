/* The ledger's side of levels: which one the match is in, where its parts are, and where an effect stands in it. */
#include "lib/sim/ledger/surroundings.h"

#include "lib/base/float_mode.h"
#include "lib/base/support.h"
#include "lib/sim/maths/maths.h"
#include "lib/sim/space/metres.h"

enum { BOTTOMLESS = 1024 * DC_UNITS_PER_METRE }; /* how far down the floor is said to be where there is none */

void dc_ledger_use_levels(dc_ledger *ledger, const dc_levels *levels) {
    ledger->levels = levels;
}

const dc_level *dc_ledger_level(const dc_ledger *ledger) {
    return ledger->layout.level;
}

uint64_t dc_command_level(const dc_command *command) {
    int32_t parts[DC_MAX_FIELD_PARTS];
    dc_command_get(command, DC_HAS_LEVEL, parts);
    return (uint64_t)(uint32_t)parts[1] << 32 | (uint32_t)parts[0];
}

dc_command dc_level_command(uint64_t hash) {
    dc_command command = {.op = DC_OP_LEVEL};
    const int32_t parts[DC_MAX_FIELD_PARTS] = {(int32_t)(uint32_t)hash, (int32_t)(uint32_t)(hash >> 32)};
    if (hash != 0) {
        dc_command_set(&command, DC_HAS_LEVEL, parts);
    }
    return command;
}

dc_status dc_ledger_look_up_level(const dc_ledger *ledger, uint64_t hash, const dc_level **level, dc_error *error) {
    const dc_level *now = ledger->layout.level;
    *level = now && now->hash == hash ? now : dc_levels_find_hash(ledger->levels, hash);
    if (hash != 0 && !*level) {
        return DC_FAIL_AS(error, DC_NOT_FOUND, "unknown_level",
                          "the match is in the level with the hash %08lx%08lx, which is not among the levels given",
                          (unsigned long)(hash >> 32), (unsigned long)(hash & UINT32_MAX));
    }
    return DC_OK;
}

dc_status dc_ledger_change_level(dc_ledger *ledger, const dc_command *command, dc_error *error) {
    const dc_level *level = NULL;
    DC_TRY(dc_ledger_look_up_level(ledger, dc_command_level(command), &level, error));
    dc_ledger_clear(ledger);
    dc_ground_free(&ledger->ground, &ledger->allocator);
    ledger->head.room_count = 0;
    ledger->layout = (dc_layout){level, ledger->layout.placed, 0, ledger->layout.placed_capacity};
    dc_ledger_choose_plans(ledger);
    return DC_OK;
}

static int32_t nearest_unit(double steps) {
    int32_t units = dc_whole_steps(floor(steps / DC_STEPS_PER_UNIT + 0.5));
    return DC_MAX(-DC_MAX_UNITS, DC_MIN(units, DC_MAX_UNITS));
}

void dc_point_units(const dc_point *point, int32_t units[3]) {
    for (int i = 0; i < 3; i++) {
        units[i] = nearest_unit(point->v[i]);
    }
}

static bool lies_on(void *part, const dc_mark_record *mark) {
    return mark->part == *(const uint32_t *)part + 1;
}

dc_status dc_ledger_place_part(dc_ledger *ledger, const dc_command *command, dc_error *error) {
    dc_layout *layout = &ledger->layout;
    if (!layout->level || command->handle >= layout->level->part_count) {
        return DC_FAIL(error, DC_INVALID, "the level has no part number %u", (unsigned)command->handle);
    }
    dc_placed_part part = dc_layout_part(layout, command->handle);
    for (int i = 0; i < 3 && (command->fields & DC_HAS_AT); i++) {
        /* Commands are coarser than the level, and a door that is sent home must shut tight. */
        int32_t pivot = layout->level->parts[part.part].pivot[i];
        part.pose.at[i] = command->at[i] == nearest_unit(pivot) ? pivot : command->at[i] * DC_STEPS_PER_UNIT;
    }
    if (command->fields & DC_HAS_ORIENTATION) {
        memcpy(part.pose.orientation, command->orientation, sizeof part.pose.orientation);
    }
    int32_t present[DC_MAX_FIELD_PARTS];
    if (dc_command_get(command, DC_HAS_PRESENT, present)) {
        part.present = present[0] != 0;
    }
    if (!dc_layout_place(layout, &ledger->allocator, &part)) {
        return DC_FAIL_MEMORY(error);
    }
    for (int ring = 0; ring < DC_MARK_RINGS && !part.present; ring++) {
        dc_marks_remove(&ledger->marks[ring], &ledger->ground, lies_on, &part.part);
    }
    return DC_OK;
}

bool dc_ledger_part_metres(const dc_ledger *ledger, uint32_t part, dc_part_state *state) {
    if (!ledger->layout.level || part >= ledger->layout.level->part_count) {
        return false;
    }
    dc_placed_part placed = dc_layout_part(&ledger->layout, part);
    const int16_t *turn = placed.pose.orientation;
    double length = sqrt((double)turn[0] * turn[0] + (double)turn[1] * turn[1] + (double)turn[2] * turn[2] +
                         (double)turn[3] * turn[3]);
    *state = (dc_part_state){.at = dc_steps_metres(placed.pose.at), .orientation.w = 1, .present = placed.present};
    if (length > 0) {
        state->orientation = (dc_quat){turn[0] / length, turn[1] / length, turn[2] / length, turn[3] / length};
    }
    return true;
}

bool dc_ledger_cast_metres(const dc_ledger *ledger, dc_vec3 from, dc_vec3 to, dc_hit *hit) {
    return dc_layout_hit(&ledger->layout, from, to, hit);
}

dc_point dc_live_source(const dc_live *live) {
    dc_point source;
    for (int i = 0; i < 3; i++) {
        source.v[i] = (double)live->pose.at[i] * DC_STEPS_PER_UNIT + live->lift[i];
    }
    return source;
}

int32_t dc_live_plain(const dc_ledger *ledger, const dc_live *live) {
    if (!ledger->layout.level) {
        return live->floor;
    }
    int32_t terrain = dc_terrain_height(&ledger->ground, live->pose.at[0], live->pose.at[2]) / DC_FINE_PER_UNIT;
    return live->on_ground ? DC_MIN(terrain, live->pose.at[1]) : -4 * DC_MAX_UNITS;
}

void dc_live_settle(const dc_ledger *ledger, dc_live *live) {
    const dc_layout *layout = &ledger->layout;
    memset(live->lift, 0, sizeof live->lift);
    dc_point at = dc_live_source(live);
    float normal[3];
    dc_direction_unit(live->normal, normal);
    bool at_origin = memcmp(live->pose.at, live->origin, sizeof live->origin) == 0;
    dc_point source = dc_layout_open_side(layout, &at, (live->fields & DC_HAS_NORMAL) && at_origin ? normal : NULL);
    for (int i = 0; i < 3; i++) {
        live->lift[i] = (int16_t)dc_whole_steps(floor(source.v[i] - at.v[i] + 0.5));
    }
    live->on_ground = live->on_ground && dc_ledger_has_plain(ledger);
    if (live->fields & DC_HAS_FLOOR) {
        return;
    }
    int32_t lowest = DC_MAX(live->pose.at[1] - BOTTOMLESS, -DC_MAX_UNITS);
    live->floor = live->on_ground ? live->floor : lowest;
    dc_surface floor;
    source = dc_live_source(live);
    if (dc_layout_floor(layout, &source, &floor)) {
        live->floor = DC_MAX(live->floor, DC_MIN(nearest_unit(floor.at.v[1]), live->pose.at[1]));
    }
}
