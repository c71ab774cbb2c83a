/* A full pool drops its far particles first, and among those of one class the oldest. */
#include "lib/base/support.h"
#include "lib/sim/world/store.h"

uint32_t dc_seniority(const dc_plan *plan, const dc_batch *batch, uint32_t index) {
    uint32_t age = dc_clock_age(dc_words(batch, DC_COLUMN_CLOCK)[index]);
    return plan->early ? age - dc_words(batch, plan->early)[index] : age;
}

/* One batch's place in an eviction: every particle of the class before `next` goes. */
static uint32_t find_next(const dc_batch *batch, uint32_t next, uint32_t far_bit) {
    while (next < batch->count && (dc_words(batch, DC_COLUMN_CLOCK)[next] & DC_CLOCK_FAR) != far_bit) {
        next++;
    }
    return next;
}

/* Larger for the batch whose next particle goes sooner; 0 if it has none. */
DC_INLINE uint32_t rank_of(const dc_store *store, uint32_t emitter, uint32_t next) {
    const dc_batch *batch = &store->batches[emitter];
    return next < batch->count ? dc_seniority(&store->pack->plans[emitter], batch, next) << 16 | (UINT16_MAX - emitter)
                               : 0;
}

/* Drops the far particles before `end`. The near ones among them close up towards it. */
static void drop_far(dc_batch *batch, uint32_t columns, uint32_t end) {
    const uint32_t *clocks = dc_words(batch, DC_COLUMN_CLOCK);
    uint32_t gone = 0;
    while (end > 0) {
        for (; end > 0 && (clocks[end - 1] & DC_CLOCK_FAR); end--) {
            gone++;
        }
        uint32_t start = end;
        while (start > 0 && !(clocks[start - 1] & DC_CLOCK_FAR)) {
            start--;
        }
        for (uint32_t column = 0; column < columns && gone > 0 && start < end; column++) {
            uint32_t *words = dc_words(batch, column) + start;
            memmove(words + gone, words, (end - start) * sizeof *words);
        }
        end = start;
    }
    batch->head += gone;
    batch->count -= gone;
}

enum { MOST_SHORTLISTED = 32 };

/* Lists, by their place in the arena, the first batches whose next particles are the oldest. Returns how many. */
static uint32_t shortlist(const uint32_t *ranks, uint32_t placed, uint32_t list[MOST_SHORTLISTED + 1]) {
    uint32_t best = 0;
    for (uint32_t i = 0; i < placed; i++) {
        best = DC_MAX(best, ranks[i]);
    }
    uint32_t oldest = DC_MAX(best & ~(uint32_t)UINT16_MAX, 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < placed; i++) {
        if (ranks[i] >= oldest) {
            uint32_t at = count;
            for (; at > 0 && ranks[list[at - 1]] < ranks[i]; at--) {
                list[at] = list[at - 1];
            }
            list[at] = i;
            count += count < MOST_SHORTLISTED;
        }
    }
    return count;
}

/* Passes over at most `most` of the batch's next particles that are of one age. Returns how many. */
DC_INLINE uint32_t pass_equals(dc_store *store, uint32_t emitter, uint32_t *next, uint32_t far_bit, uint32_t most) {
    const dc_batch *batch = &store->batches[emitter];
    const dc_plan *plan = &store->pack->plans[emitter];
    uint32_t at = *next;
    if (!far_bit && !plan->early) {
        const uint32_t *clocks = dc_words(batch, DC_COLUMN_CLOCK) + at;
        uint32_t equals = 1;
        most = DC_MIN(most, batch->count - at);
        while (equals < most && dc_clock_age(clocks[equals] ^ clocks[0]) == 0) {
            equals++;
        }
        *next += equals;
        return equals;
    }
    uint32_t seniority = dc_seniority(plan, batch, at);
    uint32_t passed = 0;
    for (; passed < most && at < batch->count && dc_seniority(plan, batch, at) == seniority; passed++) {
        at = far_bit ? find_next(batch, at + 1, far_bit) : at + 1;
    }
    *next = at;
    return passed;
}

/* `far_bit` is DC_CLOCK_FAR, or 0 once there is no far particle left. */
DC_INLINE void evict_class(dc_store *store, dc_arena *arena, uint32_t far_bit) {
    uint32_t *ranks = store->ranks;
    uint32_t *nexts = store->nexts;
    const uint32_t *placed = arena->placed;
    for (uint32_t i = 0, end = arena->placed_count; i < end; i++) {
        uint32_t next = far_bit ? find_next(&store->batches[placed[i]], 0, far_bit) : 0;
        ranks[i] = rank_of(store, placed[i], next);
        nexts[i] = next;
    }
    uint32_t count = arena->count;
    while (count > arena->capacity) {
        uint32_t list[MOST_SHORTLISTED + 1];
        uint32_t listed = shortlist(ranks, arena->placed_count, list);
        if (listed == 0) {
            arena->has_far = false;
            break;
        }
        for (const uint32_t *at = list; at < list + listed && count > arena->capacity; at++) {
            count -= pass_equals(store, arena->placed[*at], &nexts[*at], far_bit, count - arena->capacity);
            ranks[*at] = rank_of(store, arena->placed[*at], nexts[*at]);
        }
    }
    for (uint32_t i = 0; i < arena->placed_count; i++) {
        if (nexts[i] == 0) {
            continue;
        }
        dc_batch *batch = &store->batches[arena->placed[i]];
        if (far_bit == DC_CLOCK_FAR) {
            drop_far(batch, store->pack->plans[arena->placed[i]].columns, nexts[i]);
        } else {
            batch->head += nexts[i];
            batch->count -= nexts[i];
        }
    }
    arena->evicted += arena->count - count;
    arena->count = count;
}

void dc_store_drop_excess(dc_store *store, uint32_t pool) {
    dc_arena *arena = &store->arenas[pool];
    if (arena->has_far) {
        evict_class(store, arena, DC_CLOCK_FAR);
    }
    if (arena->count > arena->capacity) {
        evict_class(store, arena, 0);
    }
}
