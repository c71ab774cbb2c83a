#include "lib/sim/world/store.h"

#include "lib/base/support.h"

enum { SIGHT_CAPACITY = 4096, MOST_PARTICLES = 1 << 24, SMALL_POOL = 2048, FIRST_UNLIMITED = 512, ALIGNMENT = 64 };

static uint32_t whole_vectors(uint32_t count) {
    return (count + DC_WIDEST - 1) / DC_WIDEST * DC_WIDEST;
}

/* Enough for `particles` and two more chunks, however they are spread over the emitters, and some slack. With more
 * slack batches move less often, but small pools are for machines that are short of memory, and every
 * profile has the pool of smoke that blocks sight. */
static uint64_t arena_words(const dc_arena *arena, uint32_t pool, uint32_t particles) {
    bool is_small = particles <= SMALL_POOL || pool == DC_POOL_SIGHT;
    uint64_t slack = DC_MIN(particles / 2, is_small ? 512 : SMALL_POOL) + particles / 8;
    /* Each batch that has a place is rounded up to whole vectors. Far less of that is used than could be, so it serves
     * as the slack too. */
    uint64_t rounding = DC_MIN(arena->columns, (uint64_t)(particles + DC_CHUNK + 1) * arena->widest) * (DC_WIDEST - 1);
    return (uint64_t)(particles + 2 * DC_CHUNK) * arena->widest + DC_MAX(slack * arena->widest, rounding);
}

/* Keeps the batches. The memory is not cleared: no word counts before a particle has been written there. */
static bool size_arena(dc_store *store, dc_arena *arena, uint64_t size) {
    void *memory =
        size > SIZE_MAX / 8 ? NULL : dc_allocate_raw(store->allocator, (size_t)size + DC_WIDEST + ALIGNMENT / 4, 4);
    if (!memory) {
        return false;
    }
    uint32_t *words = (uint32_t *)memory + (ALIGNMENT - (uintptr_t)memory % ALIGNMENT) / 4;
    for (uint32_t i = 0; i < arena->placed_count; i++) {
        dc_batch *batch = &store->batches[arena->placed[i]];
        batch->words = words + (batch->words - arena->words);
    }
    if (arena->top > 0) {
        memcpy(words, arena->words, arena->top * sizeof *words);
    }
    dc_release(store->allocator, arena->memory);
    arena->memory = memory;
    arena->words = words;
    arena->size = (size_t)size;
    return true;
}

bool dc_store_init(dc_store *store, const dc_allocator *allocator, const dc_pack *pack, const dc_profile *profile) {
    uint32_t emitters = pack->tables.emitters_count;
    store->allocator = allocator;
    store->pack = pack;
    store->arena_count = DC_POOL_COUNT;
    store->batches = dc_allocate(allocator, emitters, sizeof *store->batches);
    store->lists = dc_allocate(allocator, (size_t)3 * emitters, sizeof *store->lists);
    store->looks = dc_allocate(allocator, emitters, sizeof *store->looks);
    if (!store->batches || !store->lists || !store->looks) {
        return false;
    }
    for (uint32_t i = 0; i < emitters; i++) {
        const dc_plan *plan = &pack->plans[i];
        store->has_families |= plan->in_family;
        store->generations = DC_MAX(store->generations, plan->generation);
        if (plan->pool != DC_POOL_WEATHER) {
            store->arena_count = DC_MAX(store->arena_count, plan->pool + 1U);
            store->arenas[plan->pool].emitters++;
            store->arenas[plan->pool].columns += plan->columns;
            store->arenas[plan->pool].widest = DC_MAX(store->arenas[plan->pool].widest, plan->columns);
        }
    }
    store->parents = dc_allocate(allocator, store->generations, sizeof *store->parents);
    if (!store->parents) {
        return false;
    }
    store->ranks = store->lists + emitters;
    store->nexts = store->ranks + emitters;
    uint32_t *list = store->lists;
    for (uint32_t pool = 0; pool < store->arena_count; pool++) {
        dc_arena *arena = &store->arenas[pool];
        uint32_t capacity = pool == DC_POOL_SIGHT ? SIGHT_CAPACITY : profile->capacity[dc_arena_pool(pool)];
        arena->grows = capacity == DC_UNLIMITED;
        arena->capacity = DC_MIN(capacity, MOST_PARTICLES);
        arena->placed = list;
        list += arena->emitters;
        uint64_t size =
            arena->grows ? (uint64_t)FIRST_UNLIMITED * arena->widest : arena_words(arena, pool, arena->capacity);
        if (!size_arena(store, arena, size)) {
            return false;
        }
    }
    return true;
}

bool dc_store_widen(dc_store *store, const dc_pack *pack) {
    for (uint32_t pool = 0; pack != store->pack && pool < store->arena_count; pool++) {
        dc_arena *arena = &store->arenas[pool];
        dc_arena wanted = {.widest = arena->widest};
        for (uint32_t i = 0; arena->emitters > 0 && i < pack->tables.emitters_count; i++) {
            if (pack->plans[i].pool == pool) {
                wanted.widest = DC_MAX(wanted.widest, pack->plans[i].columns);
                wanted.columns += pack->plans[i].columns;
            }
        }
        uint64_t size = arena->grows ? 0 : arena_words(&wanted, pool, arena->capacity);
        if (size > arena->size && !size_arena(store, arena, size)) {
            return false;
        }
        arena->widest = wanted.widest;
    }
    return true;
}

void dc_store_free(dc_store *store) {
    for (uint32_t pool = 0; pool < store->arena_count; pool++) {
        dc_release(store->allocator, store->arenas[pool].memory);
    }
    dc_release(store->allocator, store->batches);
    dc_release(store->allocator, store->lists);
    dc_release(store->allocator, store->looks);
    dc_release(store->allocator, store->parents);
}

size_t dc_store_bytes(const dc_store *store) {
    size_t bytes = store->pack->tables.emitters_count *
                       (sizeof *store->batches + 3 * sizeof *store->lists + sizeof *store->looks) +
                   store->generations * sizeof *store->parents;
    for (uint32_t pool = 0; pool < store->arena_count; pool++) {
        bytes += (store->arenas[pool].size + DC_WIDEST) * 4 + ALIGNMENT;
    }
    return bytes;
}

void dc_store_clear(dc_store *store) {
    for (dc_arena *arena = store->arenas; arena < store->arenas + store->arena_count; arena++) {
        for (uint32_t i = 0; i < arena->placed_count; i++) {
            store->batches[arena->placed[i]] = (dc_batch){0};
        }
        arena->placed_count = arena->count = 0;
        arena->top = 0;
    }
}

void dc_batch_append(dc_batch *to, const dc_batch *from, uint32_t columns) {
    for (uint32_t column = 0; column < columns; column++) {
        memcpy(dc_words(to, column) + to->count, dc_words(from, column), from->count * sizeof(uint32_t));
    }
    to->count += from->count;
}

/* To the start of a column that is elsewhere, or lower. Most columns are so short that a call would cost more than the
 * copy, and a column always has room for whole vectors. */
static inline void copy_column(uint32_t *to, const uint32_t *from, uint32_t count) {
    if (count > DC_CHUNK) {
        memmove(to, from, count * sizeof *to);
        return;
    }
    for (uint32_t i = 0; i < count; i += DC_WIDEST) {
        uint32_t words[DC_WIDEST];
        memcpy(words, from + i, sizeof words);
        memcpy(to + i, words, sizeof words);
    }
}

/* Moves a batch so that every column goes the same way: all down, or with `upwards` all up. */
static void shift(dc_batch *batch, uint32_t columns, uint32_t *words, uint32_t stride, bool upwards) {
    dc_batch moved = {words, stride, 0, batch->count};
    if (words != batch->words || stride != batch->stride || batch->head != 0) {
        for (uint32_t i = 0; i < columns; i++) {
            if (upwards) {
                uint32_t column = columns - 1 - i;
                memmove(dc_words(&moved, column), dc_words(batch, column), batch->count * sizeof(uint32_t));
            } else {
                copy_column(dc_words(&moved, i), dc_words(batch, i), batch->count);
            }
        }
    }
    *batch = moved;
}

static uint32_t columns_of(const dc_store *store, uint32_t emitter) {
    return store->pack->plans[emitter].columns;
}

enum { TIGHTLY = 1, LOOSELY = 4 };

static uint32_t squeezed_stride(const dc_batch *batch, uint32_t looseness) {
    return DC_MIN(batch->stride, whole_vectors(batch->count * looseness));
}

/* Packs the batches at the bottom. Each keeps room for at most `looseness` times its particles, and empty ones lose
 * their place. */
static void squeeze(dc_store *store, dc_arena *arena, uint32_t looseness) {
    store->repacks++;
    uint32_t kept = 0;
    arena->top = 0;
    for (uint32_t i = 0; i < arena->placed_count; i++) {
        uint32_t emitter = arena->placed[i];
        dc_batch *batch = &store->batches[emitter];
        if (batch->count == 0) {
            *batch = (dc_batch){0};
            continue;
        }
        shift(batch, columns_of(store, emitter), arena->words + arena->top, squeezed_stride(batch, looseness), false);
        arena->top += (size_t)batch->stride * columns_of(store, emitter);
        arena->placed[kept++] = emitter;
    }
    arena->placed_count = kept;
}

/* Columns a multiple of 4 KB apart would all compete for the same few cache lines. */
static uint32_t odd_vectors(uint32_t stride, uint32_t least) {
    return stride >= 256 && stride / DC_WIDEST % 2 == 0 && stride - DC_WIDEST >= least ? stride - DC_WIDEST : stride;
}

static uint32_t roomy_stride(uint32_t least, uint64_t spare, uint64_t needed) {
    uint32_t extra = (uint32_t)DC_MIN(least * spare / needed, least);
    return odd_vectors(least + extra / DC_WIDEST * DC_WIDEST, least);
}

/* After a squeeze: gives `needy` a stride of at least `wanted`, and shares much of what is left among all. */
static bool spread(dc_store *store, dc_arena *arena, uint32_t needy, uint32_t wanted, bool streams) {
    dc_batch *batch = &store->batches[needy];
    uint64_t needed = arena->top + (uint64_t)(wanted - batch->stride) * columns_of(store, needy);
    bool cramped = arena->grows && needed > arena->size - arena->size / 4;
    if (cramped && !size_arena(store, arena, needed + needed / 2 + (size_t)DC_CHUNK * arena->widest) &&
        needed > arena->size) {
        return false;
    }
    if (!batch->words) {
        batch->words = arena->words + arena->top;
        arena->placed[arena->placed_count++] = needy;
    }
    /* One that is most of the pool can never move elsewhere, so little need be kept for that. Bursts
     * need more of it than streams do. */
    bool is_most = (uint64_t)wanted * columns_of(store, needy) > needed / 2;
    uint64_t spare = (arena->size - needed) / 8 * (is_most ? 7 : streams ? 4 : 2);
    arena->top = 0;
    for (uint32_t i = 0; i < arena->placed_count; i++) {
        uint32_t emitter = arena->placed[i];
        uint32_t least = emitter == needy ? wanted : store->batches[emitter].stride;
        arena->top += (size_t)roomy_stride(least, spare, needed) * columns_of(store, emitter);
    }
    size_t at = arena->top;
    for (uint32_t i = arena->placed_count; i-- > 0;) {
        uint32_t emitter = arena->placed[i];
        uint32_t stride = roomy_stride(emitter == needy ? wanted : store->batches[emitter].stride, spare, needed);
        at -= (size_t)stride * columns_of(store, emitter);
        shift(&store->batches[emitter], columns_of(store, emitter), arena->words + at, stride, true);
    }
    return true;
}

static uint32_t *end_of(const dc_store *store, uint32_t emitter) {
    return store->batches[emitter].words + (size_t)store->batches[emitter].stride * columns_of(store, emitter);
}

/* The entry of `placed` that the batch at that address has, or would go before. */
static uint32_t *find_place(const dc_store *store, const dc_arena *arena, const uint32_t *words) {
    uint32_t low = 0;
    for (uint32_t high = arena->placed_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        bool later = store->batches[arena->placed[middle]].words < words;
        low = later ? middle + 1 : low;
        high = later ? high : middle;
    }
    return arena->placed + low;
}

void dc_store_slide(dc_store *store, uint32_t emitter) {
    dc_batch *batch = &store->batches[emitter];
    dc_arena *arena = &store->arenas[store->pack->plans[emitter].pool];
    const uint32_t *place = find_place(store, arena, batch->words);
    uint32_t *low = place > arena->placed ? end_of(store, place[-1]) : arena->words;
    const uint32_t *high =
        place + 1 < arena->placed + arena->placed_count ? store->batches[place[1]].words : arena->words + arena->size;
    uint32_t slid = (uint32_t)DC_MIN(batch->head, (size_t)(high - end_of(store, emitter))) / DC_WIDEST * DC_WIDEST;
    batch->words += slid;
    batch->head -= slid;
    arena->top = DC_MAX(arena->top, (size_t)(end_of(store, emitter) - arena->words));
    if (!dc_batch_is_short_of_room(batch)) {
        return;
    }
    /* Back to the start. A third of the spare words are left in the columns, for growth. */
    const uint32_t columns = columns_of(store, emitter);
    const size_t size = (size_t)(high - low);
    uint32_t least = whole_vectors(batch->count + 3 * batch->added + 2 * DC_WIDEST);
    uint32_t roomy = (uint32_t)DC_MIN(batch->count + (size / columns - batch->count) / 3, batch->stride);
    uint32_t stride = odd_vectors(DC_MAX(whole_vectors(roomy), least + DC_WIDEST), least);
    if (stride <= batch->stride && size - (size_t)stride * columns >= (size_t)4 * (stride - batch->count)) {
        uint32_t added = batch->added;
        shift(batch, columns, low, stride, false);
        batch->added = added;
    }
}

/* The start of the smallest gap that has so many words, or NULL. Empty batches lose their place. */
static uint32_t *find_gap(dc_store *store, dc_arena *arena, uint64_t size) {
    uint32_t *best = NULL;
    size_t least = SIZE_MAX;
    uint32_t *start = arena->words;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < arena->placed_count; i++) {
        uint32_t emitter = arena->placed[i];
        dc_batch *batch = &store->batches[emitter];
        if (batch->count == 0) {
            *batch = (dc_batch){0};
            continue;
        }
        size_t gap = (size_t)(batch->words - start);
        if (gap >= size && gap < least) {
            least = gap;
            best = start;
        }
        start = end_of(store, emitter);
        arena->placed[kept++] = emitter;
    }
    arena->placed_count = kept;
    arena->top = (size_t)(start - arena->words);
    return best || size > arena->size - arena->top ? best : start;
}

/* False if no gap has room, nor the end. */
static bool move_elsewhere(dc_store *store, dc_arena *arena, uint32_t emitter, uint32_t stride) {
    uint64_t size = (uint64_t)stride * columns_of(store, emitter);
    uint32_t *gap = find_gap(store, arena, size);
    if (!gap) {
        return false;
    }
    dc_batch *batch = &store->batches[emitter];
    if (batch->words) {
        uint32_t *old = find_place(store, arena, batch->words);
        memmove(old, old + 1, (size_t)(arena->placed + --arena->placed_count - old) * sizeof *old);
        shift(batch, columns_of(store, emitter), gap, stride, false);
    } else {
        *batch = (dc_batch){gap, stride};
    }
    uint32_t *place = find_place(store, arena, gap);
    memmove(place + 1, place, (size_t)(arena->placed + arena->placed_count++ - place) * sizeof *place);
    *place = emitter;
    arena->top = DC_MAX(arena->top, (size_t)(end_of(store, emitter) - arena->words));
    return true;
}

/* Bursts come again, so their batches should keep the room that they have needed before. */
static bool can_squeeze_loosely(const dc_store *store, const dc_arena *arena, uint64_t needed) {
    for (uint32_t i = 0; i < arena->placed_count; i++) {
        uint32_t emitter = arena->placed[i];
        needed += (uint64_t)squeezed_stride(&store->batches[emitter], LOOSELY) * columns_of(store, emitter);
    }
    return needed <= arena->size - arena->size / 64;
}

DC_NOINLINE static bool make_room(dc_store *store, uint32_t emitter, uint32_t count) {
    dc_arena *arena = &store->arenas[store->pack->plans[emitter].pool];
    dc_batch *batch = &store->batches[emitter];
    uint32_t least = whole_vectors(batch->count + count);
    if (least <= batch->stride) {
        shift(batch, columns_of(store, emitter), batch->words, batch->stride, false);
        return true;
    }
    /* A stream goes on growing, while a burst is a peak. */
    bool streams = count < batch->count / 8;
    uint32_t roomy = odd_vectors(whole_vectors(least + batch->count / (streams ? 2 : 32)), least);
    if (move_elsewhere(store, arena, emitter, roomy)) {
        return true;
    }
    if (can_squeeze_loosely(store, arena, (uint64_t)roomy * columns_of(store, emitter))) {
        squeeze(store, arena, LOOSELY);
        return move_elsewhere(store, arena, emitter, roomy);
    }
    squeeze(store, arena, TIGHTLY);
    return spread(store, arena, emitter, least, streams);
}

dc_batch *dc_store_room(dc_store *store, uint32_t emitter, uint32_t count) {
    dc_batch *batch = &store->batches[emitter];
    return batch->head + batch->count + count <= batch->stride || make_room(store, emitter, count) ? batch : NULL;
}

/* A look that is not stored is left for the copy's reader to work out. */
static dc_batch copy_of(const dc_plan *plan, dc_batch batch, uint32_t *words) {
    const dc_batch copy = {words, batch.stride, 0, batch.count};
    const uint32_t stored = plan->stores_look ? DC_LOOK_COLUMNS : plan->stores_size;
    for (uint32_t column = 0, columns = plan->columns; column < columns; column++) {
        if (column < DC_COLUMN_SIZE + stored || column >= DC_COLUMN_SIZE + DC_LOOK_COLUMNS) {
            copy_column(dc_words(&copy, column), dc_words(&batch, column), batch.count);
        }
    }
    return copy;
}

/* The copy gets the same layout, which is known to fit. */
bool dc_store_copy(dc_store *to, const dc_store *from) {
    dc_store_clear(to);
    for (uint32_t pool = 0; pool < from->arena_count; pool++) {
        dc_arena *arena = &to->arenas[pool];
        const dc_arena *source = &from->arenas[pool];
        if (arena->size < source->top && !size_arena(to, arena, source->size)) {
            return false;
        }
        for (uint32_t i = 0; i < source->placed_count; i++) {
            uint32_t emitter = source->placed[i];
            const dc_batch *batch = &from->batches[emitter];
            if (batch->count > 0) {
                to->batches[emitter] =
                    copy_of(&to->pack->plans[emitter], *batch, arena->words + (batch->words - source->words));
                arena->placed[arena->placed_count++] = emitter;
            }
        }
        arena->top = source->top;
        arena->count = source->count;
        arena->evicted = source->evicted;
        arena->has_far = source->has_far;
    }
    return true;
}
