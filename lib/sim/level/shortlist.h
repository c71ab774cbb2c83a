/* Short cuts into a level's tree. A cell of space gets a list of the branches that come near it, so a short ray or a
 * free box there starts at the faces, or just above them, and not at the root. A list never changes a result. */
#ifndef DC_SIM_LEVEL_SHORTLIST_H
#define DC_SIM_LEVEL_SHORTLIST_H

#include "lib/base/float_mode.h"
#include "lib/sim/level/layout.h"

#include <string.h>

enum {
    DC_CELL_BITS = 12,
    DC_CELL = 1 << DC_CELL_BITS,        /* steps */
    DC_SHORTLIST_REACH = DC_LEVEL_GRID, /* a list covers this much more on every side of its cell */
    DC_SHORTLIST_LENGTH = 32,
    DC_SHORTLISTS = 1024
};

/* A free box is drawn in where that leaves its particle the most time. Anything may move at the least pace, in steps a
 * tick, in any direction, and has this slowness in 16 bits when it does. */
#define DC_LEAST_PACE 16.0F
#define DC_SLOWEST 32000.0F

/* The six directions are down x, y and z, then up them. `starts[d][i]` is where entry i begins along direction d, in
 * steps from the far rim of what the list covers, so it is never above 0. An unused entry has 0 throughout. In 16 bits,
 * eight or sixteen entries are tried at once. */
typedef struct dc_shortlist {
    int16_t starts[6][DC_SHORTLIST_LENGTH];
    uint32_t children[DC_SHORTLIST_LENGTH]; /* as in a dc_node */
} dc_shortlist;

/* Only `level` need be 0 at the start, so memory that is never used is never touched. A list is made when it is first
 * needed, and may take the place of another cell's. */
typedef struct dc_shortlists {
    uint64_t level;                        /* its hash */
    uint64_t cells[DC_SHORTLISTS];         /* whose list is in each place, or 0 */
    dc_shortlist lists[DC_SHORTLISTS + 1]; /* one more, so that they can start on a cache line */
} dc_shortlists;

/* What the list of the cell that holds a point covers, but for its very rim. */
static inline dc_bounds dc_shortlist_rim(const int32_t at[3]) {
    dc_bounds rim;
    for (int i = 0; i < 3; i++) {
        rim.low[i] = (at[i] & -DC_CELL) - DC_SHORTLIST_REACH;
        rim.high[i] = (at[i] & -DC_CELL) + DC_CELL + DC_SHORTLIST_REACH;
    }
    return rim;
}

/* ---- shortlist.c ---- */

/* `cell` is from dc_shortlist_cell. */
void dc_shortlist_make(const dc_level *level, uint64_t cell, dc_shortlist *list);

/* Empties the cache if it was another level's. */
DC_INLINE void dc_shortlists_use(dc_shortlists *cache, const dc_level *level) {
    if (cache->level != level->hash) {
        memset(cache->cells, 0, sizeof cache->cells);
        cache->level = level->hash;
    }
}

DC_INLINE dc_shortlist *dc_shortlist_in(dc_shortlists *cache, uint32_t place) {
    return (dc_shortlist *)(void *)((char *)cache->lists + (0 - (uintptr_t)cache->lists) % 64) + place;
}

/* No two cells share a place in a block that is 13 wide and deep and 6 high. */
DC_INLINE uint32_t dc_shortlist_place(const int32_t at[3]) {
    return (((uint32_t)at[0] >> DC_CELL_BITS) + 13U * ((uint32_t)at[2] >> DC_CELL_BITS) +
            13U * 13U * ((uint32_t)at[1] >> DC_CELL_BITS)) %
           DC_SHORTLISTS;
}

/* The name of the cell that holds a point: 21 bits for each axis, and never 0. */
DC_INLINE uint64_t dc_shortlist_cell(const int32_t at[3]) {
    return (uint64_t)1 << 63 | (uint64_t)((uint32_t)at[0] >> DC_CELL_BITS) << 42 |
           (uint64_t)((uint32_t)at[1] >> DC_CELL_BITS) << 21 | (uint32_t)at[2] >> DC_CELL_BITS;
}

/* A cell's list. It is good until the next is asked for. */
DC_INLINE const dc_shortlist *dc_shortlist_of(dc_shortlists *cache, const dc_level *level, uint64_t cell,
                                              uint32_t place) {
    if (cache->cells[place] != cell) {
        cache->cells[place] = cell;
        dc_shortlist_make(level, cell, dc_shortlist_in(cache, place));
    }
    return dc_shortlist_in(cache, place);
}

/* The same for the cell that holds a point, whichever level the cache was last used in. */
DC_INLINE const dc_shortlist *dc_shortlist_at(dc_shortlists *cache, const dc_level *level, const int32_t at[3]) {
    dc_shortlists_use(cache, level);
    return dc_shortlist_of(cache, level, dc_shortlist_cell(at), dc_shortlist_place(at));
}

/* Bit i is set if entry i meets a box, which ends along each direction where `ends` says, as `starts` counts. */
uint32_t dc_shortlist_mask(const dc_shortlist *list, const int16_t ends[6]);

/* ---- cast.c ---- */

/* dc_layout_cast, and quicker for a short ray where others have been. `cache` may be NULL. */
bool dc_layout_cast_near(const dc_layout *layout, dc_shortlists *cache, const dc_point *from, const dc_point *to,
                         double skin, dc_contact *contact);

/* ---- free_box.c ---- */

/* A face counts as lying in a plane, or behind it, if it stands out by no more than so many steps, and the cosine
 * between the two is at least so much. */
#define DC_ROUGHNESS 2.0F
#define DC_PARALLEL 0.99F

/* A box round a point. Every face that meets it lies in the plane, or behind it. */
typedef struct dc_clearing {
    dc_bounds box;
    float normal[3]; /* towards the point; all 0 if there is no plane */
    float height;    /* of the point over the plane */
} dc_clearing;

/* It reaches furthest along `move`, which is metres in a tick. False if there is none. */
bool dc_layout_free_box(const dc_layout *layout, dc_shortlists *cache, const int32_t at[3], const float move[3],
                        dc_clearing *clearing);

#endif
