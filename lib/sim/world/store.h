/* The pools: room for every emitter's batch, and the dropping of the oldest when a pool is full.
 *
 * A pool's batches lie one after another in its arena, with some room to grow. One that outgrows its place moves to the
 * end or to a gap, and when neither has room all of them are packed together again. Where a batch lies never affects a
 * result. */
#ifndef DC_SIM_WORLD_STORE_H
#define DC_SIM_WORLD_STORE_H

#include "lib/sim/kernel/kernel.h"

typedef struct dc_arena {
    void *memory;
    uint32_t *words;  /* `memory`, aligned */
    size_t size, top; /* in words */
    uint32_t *placed; /* emitters whose batches have a place, by address. Some may be empty */
    uint32_t placed_count;
    uint32_t capacity, count;
    uint32_t emitters, widest; /* of the pack's emitters in this pool: how many, and their most columns */
    uint32_t columns;          /* of all of them together */
    uint64_t evicted;
    bool grows;
    bool has_far; /* false if it surely has no far particle */
} dc_arena;

/* Of an emitter's columns of size and colour. A reader fills them, and a change to its particles makes them stale. */
typedef enum dc_looks_state { DC_LOOKS_STALE, DC_LOOKS_BEING_FILLED, DC_LOOKS_FILLED } dc_looks_state;

typedef struct dc_store {
    const dc_allocator *allocator;
    const dc_pack *pack;
    dc_batch *batches;       /* by emitter; with no place, `words` is NULL */
    uint32_t *lists;         /* behind the arenas' `placed` */
    uint32_t *ranks, *nexts; /* scratch for dc_store_evict */
    uint32_t *looks;         /* by emitter, a dc_looks_state */
    dc_parents *parents;     /* scratch for each generation, since a birth can cause the next */
    dc_arena arenas[DC_MOST_ARENAS];
    uint32_t arena_count, generations;
    bool has_families;
    uint32_t repacks;
} dc_store;

/* The pool whose capacity an arena has, and that it is counted in. */
static inline dc_pool dc_arena_pool(uint32_t arena) {
    return (dc_pool)(arena < DC_POOL_COUNT ? arena : DC_POOL_OFFSPRING3);
}

/* The store must be all zero. After a failure, it must still be freed. */
bool dc_store_init(dc_store *store, const dc_allocator *allocator, const dc_pack *pack, const dc_profile *profile);

/* Makes sure of room for the columns of `pack`, which is the store's own or its twin. False if the allocator refuses.
 */
bool dc_store_widen(dc_store *store, const dc_pack *pack);

void dc_store_free(dc_store *store);
void dc_store_clear(dc_store *store);
bool dc_store_copy(dc_store *to, const dc_store *from);
size_t dc_store_bytes(const dc_store *store);

/* The emitter's batch, with room at its end for `count` more, at most DC_CHUNK. It may move the pool's other batches.
 * NULL only if an unlimited pool cannot grow. The caller adds what it appends to the arena's count. */
dc_batch *dc_store_room(dc_store *store, uint32_t emitter, uint32_t count);

/* Whether it is a large and steady stream that will reach the end of its columns within a few ticks. */
static inline bool dc_batch_is_short_of_room(const dc_batch *batch) {
    return batch->count >= 2048 && batch->added < batch->count / 16 &&
           batch->stride - batch->head - batch->count < 2 * batch->added + batch->added / 4 + DC_WIDEST;
}

/* Tries to give such a batch room without moving a particle. Each column takes over the words that the dead have left
 * at the start of the next, so only the last needs free ones. When those run out, the batch is moved back. */
void dc_store_slide(dc_store *store, uint32_t emitter);

/* Drops the oldest far particles, and then the oldest of the rest, until the pool is within its capacity. Among equals,
 * the lower emitter's go first. What is left does not depend on how often this is done, so it waits until the pool is
 * `leeway` over, at most DC_CHUNK. */
void dc_store_drop_excess(dc_store *store, uint32_t pool);
static inline void dc_store_evict(dc_store *store, uint32_t pool, uint32_t leeway) {
    if (store->arenas[pool].count > store->arenas[pool].capacity + leeway) {
        dc_store_drop_excess(store, pool);
    }
}

/* Ticks since the particle came into the world, which is less than its age if it was prewarmed. */
uint32_t dc_seniority(const dc_plan *plan, const dc_batch *batch, uint32_t index);

/* Appends all of `from` to `to`, which has room. */
void dc_batch_append(dc_batch *to, const dc_batch *from, uint32_t columns);

#endif
