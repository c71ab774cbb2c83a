#include "lib/sim/ledger/ground.h"

#include "lib/base/float_mode.h"
#include "lib/base/support.h"
#include "lib/sim/ledger/bowl.h"

enum { METRE_BIAS = DC_GROUND_BIAS / DC_UNITS_PER_METRE };

static bool grid_reserve(dc_grid *grid, const dc_allocator *allocator, size_t more) {
    return dc_reserve(allocator, &grid->tiles, &grid->capacity, grid->used + more, sizeof *grid->tiles) &&
           dc_map_reserve(&grid->map, allocator, grid->used + more);
}

static dc_tile *grid_tile(dc_grid *grid, uint64_t key) {
    uint32_t index = dc_map_get(&grid->map, key);
    if (index == DC_NONE) {
        if (grid->free) {
            index = grid->free - 1;
            grid->free = grid->tiles[index].users;
        } else {
            index = grid->made++;
        }
        grid->tiles[index] = (dc_tile){.key = key};
        grid->used++;
        dc_map_put(&grid->map, key, index);
    }
    return &grid->tiles[index];
}

static void grid_drop(dc_grid *grid, dc_tile *tile) {
    dc_map_remove(&grid->map, tile->key);
    tile->users = grid->free;
    grid->free = (uint32_t)(tile - grid->tiles) + 1;
    grid->used--;
}

static void grid_clear(dc_grid *grid) {
    dc_map_clear(&grid->map);
    *grid = (dc_grid){.map = grid->map, .tiles = grid->tiles, .capacity = grid->capacity};
}

uint32_t dc_dent_tiles(float radius) {
    uint32_t side = (uint32_t)dc_dent_extent(radius) * 6U / DC_UNITS_PER_METRE / DC_TILE_SIDE + 2;
    return side * side;
}

bool dc_ground_reserve(dc_ground *ground, const dc_allocator *allocator, size_t tiles) {
    return grid_reserve(&ground->dents, allocator, tiles);
}

/* Adds the bowl to cells x0..x1 of one row of a tile. Returns what goes into the digest. */
static uint64_t dent_row(dc_grid *grid, dc_tile *tile, const dc_bowl *shape, const uint32_t x[2], uint32_t z,
                         int sign) {
    enum { AT_ONCE = 4 };
    int32_t heights[DC_TILE_SIDE + AT_ONCE];
    uint32_t noises[DC_TILE_SIDE + AT_ONCE];
    const uint32_t count = x[1] - x[0] + 1;
    for (size_t first = 0; first < count; first += AT_ONCE) {
        for (size_t i = 0; i < AT_ONCE; i++) {
            uint32_t cell = x[0] + (uint32_t)first + (uint32_t)i;
            heights[first + i] = dc_bowl_height(shape, cell, z);
            noises[first + i] = dc_bowl_noise(shape, cell, z);
        }
    }
    int32_t *sums = &tile->cells[dc_place_in_tile(x[0], z)];
    uint64_t digest = 0;
    int32_t top = grid->top;
    for (uint32_t i = 0; i < count; i++) {
        int32_t height = heights[i] * sign;
        sums[i] += height;
        top = DC_MAX(top, sums[i]);
        digest += (uint64_t)(int64_t)height * noises[i];
    }
    grid->top = top;
    return digest;
}

void dc_ground_dent(dc_ground *ground, const dc_dent *dent, int sign) {
    dc_grid *grid = &ground->dents;
    const dc_ground_box box = dc_dent_box(dent);
    const dc_bowl shape = dc_bowl_of(dent);
    uint64_t hash = dc_mix64(dent->seed, (uint64_t)(uint32_t)dent->x << 32 | (uint32_t)dent->z);
    hash = dc_mix64(hash, (uint64_t)dc_bits(dent->radius) << 32 | dc_bits(dent->depth));
    uint32_t last_x = dc_dent_cell(box.high[0]);
    uint32_t last_z = dc_dent_cell(box.high[1]);
    for (uint32_t z = dc_dent_cell(box.low[1]); z <= last_z; z = (z | (DC_TILE_SIDE - 1)) + 1) {
        for (uint32_t x = dc_dent_cell(box.low[0]); x <= last_x; x = (x | (DC_TILE_SIDE - 1)) + 1) {
            dc_tile *tile = grid_tile(grid, dc_tile_key(x, z));
            const uint32_t columns[2] = {x, DC_MIN(x | (DC_TILE_SIDE - 1), last_x)};
            for (uint32_t row = z; row <= DC_MIN(z | (DC_TILE_SIDE - 1), last_z); row++) {
                grid->digest += dent_row(grid, tile, &shape, columns, row, sign);
            }
            tile->digest += (uint32_t)sign * (uint32_t)hash;
            tile->users += (uint32_t)sign;
            if (tile->users == 0) {
                grid_drop(grid, tile);
            }
        }
    }
}

void dc_ground_clear_dents(dc_ground *ground) {
    grid_clear(&ground->dents);
    ground->digs.count = 0;
}

static void forget_digs(dc_digs *digs, uint32_t count) {
    digs->count -= count;
    memmove(digs->of, digs->of + count, digs->count * sizeof *digs->of);
}

void dc_ground_dig(dc_ground *ground, const dc_dent *dent, int sign) {
    dc_digs *digs = &ground->digs;
    dc_ground_dent(ground, dent, sign);
    if (!ground->lags) {
        dc_ground_box_join(&ground->changed, dc_dent_box(dent));
        return;
    }
    if (digs->count == DC_MOST_DIGS) {
        dc_ground_box_join(&ground->changed, dc_dent_box(&digs->of[0].dent));
        forget_digs(digs, 1);
    }
    digs->of[digs->count++] = (dc_dig){*dent, .fills = sign < 0};
}

void dc_ground_end_tick(dc_ground *ground) {
    uint32_t old = 0;
    for (uint32_t i = 0; i < ground->digs.count; i++) {
        old += ++ground->digs.of[i].age > 2 * DC_LAG_TICKS;
    }
    if (old > 0) {
        forget_digs(&ground->digs, old);
    }
    ground->changed.any = false;
}

static uint64_t sample_hash(uint32_t x, uint32_t z, int32_t height) {
    return height == 0 ? 0 : dc_mix64((uint64_t)z << 32 | x, dc_mix64(0, (uint32_t)height));
}

static bool resample(dc_ground *ground, const dc_allocator *allocator, const dc_terrain *terrain) {
    dc_grid *grid = &ground->terrain;
    uint32_t width = dc_terrain_width(terrain);
    uint32_t depth = dc_terrain_depth(terrain);
    if (!grid_reserve(grid, allocator, (size_t)(width / DC_TILE_SIDE + 2) * (depth / DC_TILE_SIDE + 2))) {
        return false;
    }
    for (uint32_t j = 0; j <= depth; j++) {
        for (uint32_t i = 0; i <= width; i++) {
            uint32_t x = (uint32_t)(terrain->x + METRE_BIAS) + i;
            uint32_t z = (uint32_t)(terrain->z + METRE_BIAS) + j;
            int32_t *cell = &grid_tile(grid, dc_tile_key(x, z))->cells[dc_place_in_tile(x, z)];
            int32_t height = (int32_t)dc_terrain_blend(terrain, i, j, 1, 1);
            grid->digest += sample_hash(x, z, height) - sample_hash(x, z, *cell);
            grid->top = DC_MAX(grid->top, height);
            *cell = height;
        }
    }
    return true;
}

bool dc_ground_shape(dc_ground *ground, const dc_allocator *allocator, const dc_terrain *terrain) {
    if (ground->keeps_sheets
            ? !dc_sheets_add(&ground->sheets, allocator, terrain, dc_sheets_next_serial(&ground->sheets))
            : !resample(ground, allocator, terrain)) {
        return false;
    }
    const int32_t low[2] = {(terrain->x - 1) * DC_UNITS_PER_METRE, (terrain->z - 1) * DC_UNITS_PER_METRE};
    const int32_t high[2] = {low[0] + (int32_t)(dc_terrain_width(terrain) + 2) * DC_UNITS_PER_METRE,
                             low[1] + (int32_t)(dc_terrain_depth(terrain) + 2) * DC_UNITS_PER_METRE};
    dc_ground_box_join(&ground->changed, (dc_ground_box){true, {low[0], low[1]}, {high[0], high[1]}});
    return true;
}

bool dc_ground_copy_terrain(dc_ground *to, const dc_allocator *allocator, const dc_ground *from) {
    if (from->keeps_sheets) {
        return dc_sheets_copy(&to->sheets, allocator, &from->sheets);
    }
    dc_grid *grid = &to->terrain;
    if (grid->digest == from->terrain.digest && grid->made == from->terrain.made) {
        return true;
    }
    grid_clear(grid);
    if (!grid_reserve(grid, allocator, from->terrain.made)) {
        return false;
    }
    for (uint32_t i = 0; i < from->terrain.made; i++) {
        *grid_tile(grid, from->terrain.tiles[i].key) = from->terrain.tiles[i];
    }
    grid->digest = from->terrain.digest;
    grid->top = from->terrain.top;
    return true;
}

dc_terrain dc_ground_terrain_tile(const dc_ground *ground, uint32_t index) {
    const dc_tile *tile = &ground->terrain.tiles[index];
    return (dc_terrain){.x = (int32_t)(tile->key & UINT32_MAX) * DC_TILE_SIDE - METRE_BIAS,
                        .z = (int32_t)(tile->key >> 32) * DC_TILE_SIDE - METRE_BIAS,
                        .step = 1,
                        .columns = DC_TILE_SIDE,
                        .rows = DC_TILE_SIDE,
                        .heights = tile->cells};
}

/* At a whole metre, counted with the bias. */
static int32_t sample_at(const dc_ground *ground, uint32_t i, uint32_t j) {
    if (!ground->keeps_sheets) {
        return dc_grid_cell(&ground->terrain, i, j);
    }
    int32_t x = (int32_t)i - METRE_BIAS;
    int32_t z = (int32_t)j - METRE_BIAS;
    const dc_terrain *sheet = dc_sheets_find(&ground->sheets, x, z, 0);
    return sheet ? (int32_t)dc_terrain_blend(sheet, (uint32_t)(x - sheet->x), (uint32_t)(z - sheet->z), 1, 1) : 0;
}

int32_t dc_terrain_height(const dc_ground *ground, int32_t x, int32_t z) {
    if (!dc_ground_has_terrain(ground)) {
        return 0;
    }
    const int64_t whole = DC_UNITS_PER_METRE;
    uint32_t i = (uint32_t)(x + DC_GROUND_BIAS) / DC_UNITS_PER_METRE;
    uint32_t j = (uint32_t)(z + DC_GROUND_BIAS) / DC_UNITS_PER_METRE;
    const dc_terrain *sheet = dc_sheets_find(&ground->sheets, (int32_t)i - METRE_BIAS, (int32_t)j - METRE_BIAS, 1);
    if (sheet) {
        uint32_t in_x = (uint32_t)(x - sheet->x * DC_UNITS_PER_METRE);
        uint32_t in_z = (uint32_t)(z - sheet->z * DC_UNITS_PER_METRE);
        if (in_x < dc_terrain_width(sheet) * DC_UNITS_PER_METRE &&
            in_z < dc_terrain_depth(sheet) * DC_UNITS_PER_METRE) {
            return (int32_t)dc_terrain_blend(sheet, in_x, in_z, DC_UNITS_PER_METRE, DC_FINE_PER_UNIT);
        }
    }
    /* Over the metre beyond a sheet's edge, the ground slopes to whatever lies next to it. */
    int64_t across = (x + DC_GROUND_BIAS) % DC_UNITS_PER_METRE;
    int64_t along = (z + DC_GROUND_BIAS) % DC_UNITS_PER_METRE;
    int64_t near = sample_at(ground, i, j) * (whole - across) + sample_at(ground, i + 1, j) * across;
    int64_t far = sample_at(ground, i, j + 1) * (whole - across) + sample_at(ground, i + 1, j + 1) * across;
    return (int32_t)((near * (whole - along) + far * along) / (whole * whole / DC_FINE_PER_UNIT));
}

static int32_t dent_at(const dc_ground *ground, uint32_t cell_x, uint32_t cell_z) {
    return dc_held_dent(dc_grid_cell(&ground->dents, cell_x, cell_z));
}

int32_t dc_ground_height(const dc_ground *ground, int32_t x, int32_t z) {
    return dc_terrain_height(ground, x, z) + dent_at(ground, dc_dent_cell(x), dc_dent_cell(z));
}

double dc_ground_smooth_height(const dc_ground *ground, double x, double z) {
    const double reach = (double)DC_GROUND_EXTENT / DC_UNITS_PER_METRE;
    if (!(x > -reach && x < reach && z > -reach && z < reach)) {
        return 0;
    }
    double cell_x = (x + METRE_BIAS) * 3 - 0.5;
    double cell_z = (z + METRE_BIAS) * 3 - 0.5;
    uint32_t i = (uint32_t)cell_x;
    uint32_t j = (uint32_t)cell_z;
    double across = cell_x - i;
    double along = cell_z - j;
    double near = dent_at(ground, i, j) * (1 - across) + dent_at(ground, i + 1, j) * across;
    double far = dent_at(ground, i, j + 1) * (1 - across) + dent_at(ground, i + 1, j + 1) * across;
    int32_t terrain = dc_terrain_height(ground, (int32_t)(x * DC_UNITS_PER_METRE), (int32_t)(z * DC_UNITS_PER_METRE));
    return (terrain + near * (1 - along) + far * along) / DC_FINE_PER_METRE;
}

enum { WINDOW_TILES = 8, CELL_PARTS = 512 }; /* a point is rounded to a part, which is 0.65 mm */

/* The dents' tiles under an area. Cells are counted from the first tile's corner. */
typedef struct window {
    const int32_t *tiles[WINDOW_TILES][WINDOW_TILES];
    float x, z; /* the area's middle, in parts and a half more */
    uint64_t digest;
} window;

/* False if the area is too large, or too far out. */
static bool open_window(window *view, const dc_ground *ground, const dc_ground_area *area, bool *dented) {
    static const int32_t flat[DC_TILE_SIDE * DC_TILE_SIDE] = {0};
    const double edge = (double)DC_GROUND_EXTENT / DC_UNITS_PER_METRE - WINDOW_TILES * DC_TILE_SIDE;
    double reach = 3.0 * area->reach + 0.01;
    if (!(fabs(area->x) < edge && fabs(area->z) < edge && 2 * reach < (WINDOW_TILES - 1) * DC_TILE_SIDE - 2)) {
        return false;
    }
    double x = (area->x + METRE_BIAS) * 3 - 0.5;
    double z = (area->z + METRE_BIAS) * 3 - 0.5;
    uint32_t first_x = (uint32_t)(x - reach) / DC_TILE_SIDE * DC_TILE_SIDE;
    uint32_t first_z = (uint32_t)(z - reach) / DC_TILE_SIDE * DC_TILE_SIDE;
    view->x = (float)((x - first_x) * CELL_PARTS + 0.5);
    view->z = (float)((z - first_z) * CELL_PARTS + 0.5);
    uint32_t columns = ((uint32_t)(x + reach) + 1 - first_x) / DC_TILE_SIDE + 1;
    uint32_t rows = ((uint32_t)(z + reach) + 1 - first_z) / DC_TILE_SIDE + 1;
    view->digest = 0;
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            uint32_t tile = dc_map_get(&ground->dents.map,
                                       dc_tile_key(first_x + column * DC_TILE_SIDE, first_z + row * DC_TILE_SIDE));
            view->tiles[row][column] = tile == DC_NONE ? flat : ground->dents.tiles[tile].cells;
            *dented |= tile != DC_NONE;
            view->digest += tile == DC_NONE ? 0 : ground->dents.tiles[tile].digest;
        }
    }
    return true;
}

DC_INLINE const int32_t *window_cell(const window *view, uint32_t i, uint32_t j) {
    return view->tiles[j / DC_TILE_SIDE][i / DC_TILE_SIDE] + dc_place_in_tile(i, j);
}

DC_INLINE int32_t blend_parts(int32_t first, int32_t second, uint32_t parts) {
    return first * CELL_PARTS + (second - first) * (int32_t)(parts % CELL_PARTS);
}

/* All in metres. */
DC_INLINE float window_height(const window *view, float x, float z) {
    uint32_t across = (uint32_t)(int32_t)(view->x + x * (3 * CELL_PARTS));
    uint32_t along = (uint32_t)(int32_t)(view->z + z * (3 * CELL_PARTS));
    uint32_t i = across / CELL_PARTS;
    uint32_t j = along / CELL_PARTS;
    const int32_t *near = window_cell(view, i, j);
    const int32_t *far = window_cell(view, i, j + 1);
    bool inside = i % DC_TILE_SIDE != DC_TILE_SIDE - 1;
    int32_t first =
        blend_parts(dc_held_dent(*near), dc_held_dent(inside ? near[1] : *window_cell(view, i + 1, j)), across);
    int32_t second =
        blend_parts(dc_held_dent(*far), dc_held_dent(inside ? far[1] : *window_cell(view, i + 1, j + 1)), across);
    return (float)blend_parts(first, second, along) * (1.0F / (DC_FINE_PER_METRE * CELL_PARTS * CELL_PARTS));
}

void dc_ground_smooth_heights(const dc_ground *ground, const dc_ground_area *area, const float *x, const float *z,
                              uint32_t count, float *heights) {
    window view;
    bool dented = false;
    if (!open_window(&view, ground, area, &dented)) {
        for (uint32_t i = 0; i < count; i++) {
            heights[i] = (float)(dc_ground_smooth_height(ground, area->x + x[i], area->z + z[i]) - area->level);
        }
        return;
    }
    const float plain = (float)-area->level;
    const bool has_terrain = dc_ground_has_terrain(ground);
    for (uint32_t i = 0; i < count; i++) {
        DC_ASSERT(dc_maxf(dc_absf(x[i]), dc_absf(z[i])) <= area->reach + 0.001F);
        float height = plain;
        if (has_terrain) {
            int32_t fine = dc_terrain_height(ground, (int32_t)((area->x + x[i]) * DC_UNITS_PER_METRE),
                                             (int32_t)((area->z + z[i]) * DC_UNITS_PER_METRE));
            height = (float)((double)fine / DC_FINE_PER_METRE - area->level);
        }
        if (dented) {
            height += window_height(&view, x[i], z[i]);
        }
        heights[i] = height;
    }
}

uint64_t dc_ground_area_digest(const dc_ground *ground, const dc_ground_area *area) {
    window view;
    bool dented = false;
    uint64_t dents = open_window(&view, ground, area, &dented) ? view.digest : ground->dents.digest;
    return dc_mix64(ground->terrain.digest + ground->sheets.digest, dents);
}

size_t dc_ground_bytes(const dc_ground *ground) {
    return dc_sheets_bytes(&ground->sheets) +
           ((size_t)ground->terrain.capacity + ground->dents.capacity) * sizeof(dc_tile) +
           ((size_t)ground->terrain.map.capacity + ground->dents.map.capacity) * sizeof(dc_map_entry);
}

void dc_ground_free(dc_ground *ground, const dc_allocator *allocator) {
    dc_grid *grids[] = {&ground->terrain, &ground->dents};
    for (size_t i = 0; i < DC_COUNT(grids); i++) {
        dc_map_free(&grids[i]->map, allocator);
        dc_release(allocator, grids[i]->tiles);
    }
    dc_sheets_free(&ground->sheets, allocator);
    *ground = (dc_ground){.keeps_sheets = ground->keeps_sheets, .lags = ground->lags};
}
