/* The newest marks of one kind. Those that dent the ground do so for as long as they are here. */
#ifndef DC_SIM_LEDGER_MARKS_H
#define DC_SIM_LEDGER_MARKS_H

#include "lib/sim/ledger/ground.h"

/* What a mark keeps of its effect, which may end long before it. All zero in format 1. */
typedef struct dc_mark_owner {
    uint32_t key, attach;
    uint16_t tint[4];
    int16_t orientation[4],
        offset[3];   /* of one that rides: how its effect was turned, and the units from there to it */
    uint16_t fields; /* of DC_HAS_KEY, DC_HAS_COLOR and DC_HAS_ATTACH */
} dc_mark_owner;

typedef struct dc_mark_record {
    dc_mark_owner owner;
    int32_t at[3];
    float radius, depth;
    uint32_t cue, handle, tick, seed;
    uint32_t part; /* 1 more than the level's part that it lies on, as that was baked; or 0 */
    dc_direction normal;
    bool dents;
    bool in_step; /* it came after its tick's commands. No part of a checkpoint */
} dc_mark_record;

/* Mark number n, counted from the first that was ever added, is at records[n % limit]. */
typedef struct dc_marks {
    dc_mark_record *records;
    uint32_t limit, count;
    uint64_t added;
    uint64_t digest;
} dc_marks;

static inline const dc_mark_record *dc_marks_at(const dc_marks *marks, uint32_t index) {
    return &marks->records[(marks->added - marks->count + index) % marks->limit];
}

/* The tiles for a dent must have been reserved. */
void dc_marks_add(dc_marks *marks, dc_ground *ground, const dc_mark_record *mark);

/* Removes those for which `goes` holds, and fills their dents. The rest keep their order, and are numbered anew. */
void dc_marks_remove(dc_marks *marks, dc_ground *ground, bool (*goes)(void *user, const dc_mark_record *mark),
                     void *user);

/* Among those that were made in `tick` or later. */
void dc_marks_rename(dc_marks *marks, uint32_t tick, uint32_t handle, uint32_t new_handle);

/* The caller clears the dents. */
void dc_marks_clear(dc_marks *marks);

/* Digs and fills only the craters in which the two differ. They have the same limit. */
bool dc_marks_copy(dc_marks *to, dc_ground *ground, const dc_allocator *allocator, const dc_marks *from);

#endif
