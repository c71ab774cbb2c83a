/* The ground: terrain, and crater dents in sparse tiles of 1/3 m cells. Format 1 resamples its terrain to tiles of
 * heights a metre apart, and format 2 keeps it as sheets.
 * Dents are whole numbers that add up, so craters can come and go in any order. */
#ifndef DC_SIM_LEDGER_GROUND_H
#define DC_SIM_LEDGER_GROUND_H

#include "lib/sim/ledger/sheets.h"

enum {
    DC_TILE_SIDE = 16,
    DC_FINE_PER_UNIT = 16, /* heights come out in 1/1024 m */
    DC_FINE_PER_METRE = 1024,
    DC_MOST_CUT_BACK_TILES = 70000, /* 4.2 km square: clients of format 1 get no more of a later format's terrain */
    DC_GROUND_EXTENT = 1 << 23      /* units; nothing is looked up further out */
};

enum { DC_DEEPEST_DENT = -3 * DC_FINE_PER_METRE, DC_HIGHEST_DENT = DC_FINE_PER_METRE };

/* In format 2 a crater reaches particles, and a shock reaches those of other effects, only after this many ticks. So an
 * effect that a client hears of within that time has changed no other's particles yet. See world/late.c. */
enum { DC_LAG_TICKS = 4 };

enum { DC_MOST_DIGS = 64 };

#define DC_MAX_CRATER_RADIUS 48.0F

typedef struct dc_tile {
    int32_t cells[DC_TILE_SIDE * DC_TILE_SIDE];
    uint64_t key;
    uint32_t digest; /* of the craters that touch it */
    uint32_t users;  /* craters that touch it; when it is free, the next free tile */
} dc_tile;

typedef struct dc_grid {
    dc_map map;
    dc_tile *tiles;
    uint32_t capacity, made, used;
    uint32_t free; /* one more than the first free tile, or 0 */
    int32_t top;   /* no cell is higher */
    uint64_t digest;
} dc_grid;

typedef struct dc_dent {
    int32_t x, z;
    float radius, depth;
    uint32_t seed;
} dc_dent;

/* In units along x and z. All zero is empty. */
typedef struct dc_ground_box {
    bool any;
    int32_t low[2], high[2];
} dc_ground_box;

typedef struct dc_dig {
    dc_dent dent;
    uint8_t age; /* ticks that have ended since */
    bool fills;
} dc_dig;

/* Those of the last 2 x DC_LAG_TICKS, oldest first. One that there is no room for any more is felt at once. */
typedef struct dc_digs {
    uint32_t count;
    dc_dig of[DC_MOST_DIGS];
} dc_digs;

/* Start from all zero. */
typedef struct dc_ground {
    dc_grid terrain, dents;
    dc_sheets sheets;
    bool keeps_sheets, lags;
    dc_ground_box changed; /* since the last tick ended, but for `digs` */
    dc_digs digs;
} dc_ground;

static inline bool dc_ground_has_terrain(const dc_ground *ground) {
    return ground->terrain.used > 0 || ground->sheets.count > 0;
}

static inline bool dc_ground_is_flat(const dc_ground *ground) {
    return !dc_ground_has_terrain(ground) && ground->dents.used == 0;
}

static inline void dc_ground_box_join(dc_ground_box *box, dc_ground_box other) {
    for (int i = 0; i < 2; i++) {
        box->low[i] = box->any && box->low[i] < other.low[i] ? box->low[i] : other.low[i];
        box->high[i] = box->any && box->high[i] > other.high[i] ? box->high[i] : other.high[i];
    }
    box->any = true;
}

static inline uint64_t dc_tile_key(uint32_t cell_x, uint32_t cell_z) {
    return (uint64_t)(cell_z / DC_TILE_SIDE) << 32 | cell_x / DC_TILE_SIDE;
}

static inline uint32_t dc_place_in_tile(uint32_t cell_x, uint32_t cell_z) {
    return cell_z % DC_TILE_SIDE * DC_TILE_SIDE + cell_x % DC_TILE_SIDE;
}

static inline int32_t dc_grid_cell(const dc_grid *grid, uint32_t cell_x, uint32_t cell_z) {
    uint32_t tile = dc_map_get(&grid->map, dc_tile_key(cell_x, cell_z));
    return tile == DC_NONE ? 0 : grid->tiles[tile].cells[dc_place_in_tile(cell_x, cell_z)];
}

/* What counts of a cell's sum. */
static inline int32_t dc_held_dent(int32_t sum) {
    return sum < DC_DEEPEST_DENT ? DC_DEEPEST_DENT : sum > DC_HIGHEST_DENT ? DC_HIGHEST_DENT : sum;
}

/* The most tiles that a crater of this radius can touch. */
uint32_t dc_dent_tiles(float radius);

/* Makes sure of `tiles` free ones for dents. */
bool dc_ground_reserve(dc_ground *ground, const dc_allocator *allocator, size_t tiles);

/* `sign` is 1 to dig the crater, for which tiles must be reserved, or -1 to take it away again. */
void dc_ground_dent(dc_ground *ground, const dc_dent *dent, int sign);
void dc_ground_clear_dents(dc_ground *ground);

/* dc_ground_dent as a part of the match, which particles come to feel. */
void dc_ground_dig(dc_ground *ground, const dc_dent *dent, int sign);
void dc_ground_end_tick(dc_ground *ground);

/* False if the allocator refuses, with nothing changed. */
bool dc_ground_shape(dc_ground *ground, const dc_allocator *allocator, const dc_terrain *terrain);
bool dc_ground_copy_terrain(dc_ground *to, const dc_allocator *allocator, const dc_ground *from);

/* The terrain tile at `index`, below terrain.made, as a command's payload. */
dc_terrain dc_ground_terrain_tile(const dc_ground *ground, uint32_t index);

/* Positions are in units and within DC_GROUND_EXTENT; heights are in 1/1024 m. */
int32_t dc_terrain_height(const dc_ground *ground, int32_t x, int32_t z);
int32_t dc_ground_height(const dc_ground *ground, int32_t x, int32_t z);

/* In metres, and blended between cells. For drawing. */
double dc_ground_smooth_height(const dc_ground *ground, double x, double z);

/* The same for many points, which lie `x[i]` and `z[i]` metres from a middle and no further than `reach` along either.
 * The heights are from `level`. It looks each tile up once, and rounds the points to a millimetre. */
typedef struct dc_ground_area {
    double x, z, level;
    float reach;
} dc_ground_area;
void dc_ground_smooth_heights(const dc_ground *ground, const dc_ground_area *area, const float *x, const float *z,
                              uint32_t count, float *heights);

/* It changes whenever a height in the area does, and seldom when a crater is dug elsewhere. */
uint64_t dc_ground_area_digest(const dc_ground *ground, const dc_ground_area *area);

size_t dc_ground_bytes(const dc_ground *ground);
void dc_ground_free(dc_ground *ground, const dc_allocator *allocator);

#endif
