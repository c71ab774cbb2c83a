/* Plays that are waiting for their tick: soonest first, and by handle within a tick. Start from all zero. */
#ifndef DC_AUTHORITY_DELAYS_H
#define DC_AUTHORITY_DELAYS_H

#include "lib/authority/order.h"
#include "lib/authority/table.h"

typedef struct dc_delayed {
    dc_order order;        /* with its handle; its audience points into the next field */
    dc_audience *audience; /* owned; NULL for everyone */
    uint32_t due;
} dc_delayed;

typedef struct dc_delays {
    dc_delayed *heap;
    uint32_t count, capacity;
    dc_table places; /* from a handle to its index in the heap */
} dc_delays;

/* Copies the order. False if the allocator refuses, with nothing changed. */
bool dc_delays_add(dc_delays *delays, const dc_allocator *allocator, const dc_order *order, uint32_t due);

/* These give NULL if there is none. The pointer lasts until the next add or remove. */
dc_delayed *dc_delays_first(const dc_delays *delays);
dc_delayed *dc_delays_find(const dc_delays *delays, uint32_t handle);

void dc_delays_remove(dc_delays *delays, const dc_allocator *allocator, dc_delayed *delayed);

/* Leaves it empty and usable. */
void dc_delays_free(dc_delays *delays, const dc_allocator *allocator);

#endif
