/* Goes through a batch in aligned vectors, and closes up behind the dead. Going up the columns it packs the survivors
 * at their start. Going down, it packs them against the youngest, who then need not move. Either way a store never
 * passes the vector that was just loaded, so the batch is rewritten in place. */

typedef struct pass {
    dc_batch *batch;
    uint32_t *from;        /* the vector in hand, in the first column */
    uint32_t *to;          /* the edge that its survivors will join; NULL while nothing has had to move */
    const uint32_t *end;   /* of the particles, once they are packed going down */
    const uint32_t *start; /* of the particles before the pass, and their number */
    uint32_t count;
    uint32_t left, middle; /* vectors: with the one in hand, and in all between the first and the last */
    bool down;
} pass;

INLINE pass begin_pass(dc_batch *batch, bool down) {
    uint32_t end = batch->head + batch->count;
    uint32_t low = batch->head / WIDTH;
    uint32_t vectors = batch->count ? (end + WIDTH - 1) / WIDTH - low : 0;
    return (pass){.batch = batch,
                  .from = batch->words + (size_t)WIDTH * (down && vectors ? low + vectors - 1 : low),
                  .to = down || batch->head == 0 ? NULL : batch->words,
                  .end = batch->words + end,
                  .start = dc_words(batch, 0),
                  .count = batch->count,
                  .left = vectors,
                  .middle = vectors > 2 ? vectors - 2 : 0,
                  .down = down};
}

INLINE void next_vector(pass *run) {
    if (--run->left > 0) {
        run->from += run->down ? -WIDTH : WIDTH;
    }
}

INLINE void next_in_the_middle(pass *run) {
    run->left--;
    run->from += run->down ? -WIDTH : WIDTH;
}

INLINE bool is_in_the_middle(const pass *run) {
    return run->left - 2 < run->middle;
}

/* One signed comparison, which the top bits turn into an unsigned one. */
INLINE vm lanes_among(ptrdiff_t index, uint32_t count) {
    const uint32_t top = 0x80000000U;
    return words_less(lane_numbers() + ((uint32_t)index ^ top), splat_word(count ^ top));
}

INLINE vm valid_lanes(const pass *run) {
    return lanes_among(run->from - run->start, run->count);
}

/* The lanes beyond either end of a batch hold stale words, which as floats could be anything. */
INLINE lanes load_lanes(const uint32_t *from, size_t stride, bool whole, vm valid) {
    lanes p;
    p.at = load3(from + DC_COLUMN_X * stride, stride);
    p.velocity = load3(from + DC_COLUMN_VX * stride, stride);
    p.clock = load_words(from + DC_COLUMN_CLOCK * stride);
    p.key = load_words(from + DC_COLUMN_KEY * stride);
    p.birth_size = load(from + DC_COLUMN_BIRTH_SIZE * stride);
    if (!whole) {
        p.at = only3(valid, p.at);
        p.velocity = only3(valid, p.velocity);
        p.clock = pick_words(valid, p.clock, splat_word(1));
        p.birth_size = only(valid, p.birth_size);
    }
    return p;
}

INLINE bool stays_put(const pass *run, uint32_t present, uint32_t alive) {
    return !run->to && alive == present;
}

/* Where in the first column to sift the chosen lanes to. */
INLINE uint32_t *claim_room(pass *run, const sieve *chosen) {
    if (!run->to) {
        run->to = run->from + (run->down ? WIDTH : 0);
        run->end = run->to > run->end ? run->to : run->end;
    }
    uint32_t *room = run->to - (run->down ? WIDTH : 0);
    run->to = run->down ? run->to - chosen->count : run->to + chosen->count;
    return room;
}

INLINE void end_pass(const pass *run) {
    dc_batch *batch = run->batch;
    if (run->to) {
        batch->count = (uint32_t)(run->down ? run->end - run->to : run->to - batch->words);
        batch->head = run->down && batch->count > 0 ? (uint32_t)(run->to - batch->words) : 0;
    }
}

INLINE void sift_columns(uint32_t *to, const uint32_t *from, size_t stride, size_t first, size_t end,
                         const sieve *chosen) {
    for (size_t column = first; column < end; column++) {
        sift(to + column * stride, chosen, load_words(from + column * stride));
    }
}

enum { PAST_THE_CACHE = 8192, AHEAD = 128 }; /* particles */

/* There are more columns than a CPU follows by itself. The last three are left out until particles have to move. */
INLINE void fetch_ahead(const pass *run, size_t stride) {
#if WIDTH > 1
    if (run->left <= PAST_THE_CACHE / WIDTH || run->left % (DC_WIDEST / WIDTH) != 0) {
        return;
    }
    const uint32_t *from = run->from + (run->down ? -AHEAD : AHEAD);
#pragma GCC unroll 16
    for (size_t column = 0; column < DC_COLUMN_SIZE; column++) {
        __builtin_prefetch(from + column * stride);
    }
    if (run->to) {
        __builtin_prefetch(from + DC_COLUMN_KEY * stride);
        __builtin_prefetch(from + DC_COLUMN_SLOT * stride);
        __builtin_prefetch(from + DC_COLUMN_BIRTH_SIZE * stride);
    }
#else
    (void)run, (void)stride;
#endif
}

/* The same aligned vectors, for a loop that leaves every particle where it is. */
typedef struct row {
    uint32_t *from;
    const uint32_t *end;
    vu index, count; /* with their top bits flipped, as in lanes_among */
} row;

INLINE row begin_row(const dc_batch *batch) {
    const uint32_t top = 0x80000000U;
    uint32_t before = batch->head % WIDTH;
    uint32_t *start = dc_words(batch, 0);
    return (row){start - before, batch->count ? start + batch->count : start - before, lane_numbers() + (top - before),
                 splat_word(batch->count ^ top)};
}

INLINE void next_in_row(row *run) {
    run->from += WIDTH;
    run->index = run->index + (uint32_t)WIDTH;
}

/* A loop whose vectors seldom need more work, and too irregularly to branch on, first marks those among so many. */
enum { MARKED_TOGETHER = 32 };

INLINE vm valid_at(const dc_batch *batch, const uint32_t *from) {
    return lanes_among(from - dc_words(batch, 0), batch->count);
}

INLINE vm valid_in_row(const row *run) {
    return words_less(run->index, run->count);
}
