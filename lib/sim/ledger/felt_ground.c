#include "lib/sim/ledger/felt_ground.h"

#include "lib/base/support.h"

static dc_unfelt_dent unfelt_of(const dc_dig *dig) {
    dc_ground_box box = dc_dent_box(&dig->dent);
    dc_unfelt_dent unfelt = {.sign = dig->fills ? -1 : 1, .bowl = dc_bowl_of(&dig->dent)};
    for (int i = 0; i < 2; i++) {
        unfelt.first[i] = dc_dent_cell(box.low[i]);
        unfelt.more[i] = dc_dent_cell(box.high[i]) - unfelt.first[i];
    }
    return unfelt;
}

void dc_feel_ground(dc_felt_ground *felt, const dc_ground *ground, uint32_t ago) {
    felt->ground = ground;
    felt->changed = ground->changed;
    felt->unfelt_count = 0;
    for (uint32_t i = 0; i < ground->digs.count; i++) {
        const dc_dig *dig = &ground->digs.of[i];
        if (dig->age < DC_LAG_TICKS + ago) {
            felt->unfelt[felt->unfelt_count++] = unfelt_of(dig);
        } else if (dig->age == DC_LAG_TICKS + ago) {
            dc_ground_box_join(&felt->changed, dc_dent_box(&dig->dent));
        }
    }
    felt->is_flat = dc_ground_is_flat(ground) && felt->unfelt_count == 0;
    int32_t dents = felt->unfelt_count > 0 ? DC_HIGHEST_DENT : DC_MIN(ground->dents.top, DC_HIGHEST_DENT);
    felt->top = felt->is_flat ? 0 : DC_MAX(ground->terrain.top, ground->sheets.top) * DC_FINE_PER_UNIT + dents;
}

void dc_felt_heights(const dc_felt_ground *felt, const int32_t *x, const int32_t *z, uint32_t lanes, int32_t *heights) {
    const bool has_terrain = dc_ground_has_terrain(felt->ground);
    /* The cells come first, so that all are waited for at once. */
    for (uint32_t left = lanes; left; left &= left - 1) {
        uint32_t i = dc_lowest_bit(left);
        heights[i] = dc_grid_cell(&felt->ground->dents, dc_dent_cell(x[i]), dc_dent_cell(z[i]));
    }
    for (; lanes; lanes &= lanes - 1) {
        uint32_t i = dc_lowest_bit(lanes);
        uint32_t cell_x = dc_dent_cell(x[i]);
        uint32_t cell_z = dc_dent_cell(z[i]);
        int32_t sum = heights[i];
        for (const dc_unfelt_dent *dent = felt->unfelt; dent < felt->unfelt + felt->unfelt_count; dent++) {
            if ((cell_x - dent->first[0] <= dent->more[0]) & (cell_z - dent->first[1] <= dent->more[1])) {
                sum -= dc_bowl_height(&dent->bowl, cell_x, cell_z) * dent->sign;
            }
        }
        heights[i] = dc_held_dent(sum) + (has_terrain ? dc_terrain_height(felt->ground, x[i], z[i]) : 0);
    }
}
