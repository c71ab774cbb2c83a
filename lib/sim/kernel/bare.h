/* Bare particles have a constant acceleration and drag, and no optional column. They are moved and packed in one pass.
 * The step is so short that the tests between vectors would count, so the vectors before the first death, and those
 * after it, have a loop each.
 *
 * A vast batch waits for memory, and chiefly for what it reads. So it asks for its lines ahead, and writes any looks
 * in the same pass, without reading the lines that they replace. */

/* With no `figures`, it is format 1's step. */
INLINE void advance_bare_vector(const stepping *step, const coasting *figures, uint32_t features, pass *run,
                                bool whole) {
    vm valid = whole ? first_lanes(WIDTH) : valid_lanes(run);
    lanes p = load_lanes(run->from, step->stride, whole, valid);
    p.clock = p.clock + (1U << DC_CLOCK_AGE_SHIFT);
    p.scale = splat(1.0F);
    if (figures) {
        coast(figures, features, &p);
    } else {
        p.life_share = splat(0.0F);
        fly(step, features, &p, NULL);
    }
    uint32_t present = whole ? ALL_LANES : lanes_of(valid);
    put_back(step->plan, true, run, step->stride, &p, present, lanes_of(is_alive(step->plan, 0, p.clock)) & present);
}

/* No store can reach the copy of the plan, so its figures stay in registers. */
INLINE void advance_bare_format1(const dc_plan *plan, dc_batch *batch, bool down) {
    const uint32_t features = plan->features & DC_DOES_SETTLE;
    const dc_plan own = *plan;
    const stepping step = begin_step(&own, NULL, batch);
    pass run = begin_pass(batch, down);
    for (; run.left > 0; next_vector(&run)) {
        if (is_in_the_middle(&run)) {
            for (; run.left > 1 && !run.to; next_in_the_middle(&run)) {
                advance_bare_vector(&step, NULL, features, &run, true);
            }
            for (; run.left > 1 && run.to; next_in_the_middle(&run)) {
                advance_bare_vector(&step, NULL, features, &run, true);
            }
        }
        advance_bare_vector(&step, NULL, features, &run, false);
    }
    end_pass(&run);
}

DC_NOINLINE static void advance_bare_untimed(const dc_plan *plan, dc_batch *batch, bool down) {
    if (down) {
        advance_bare_format1(plan, batch, true);
    } else {
        advance_bare_format1(plan, batch, false);
    }
}

/* ---- Format 2 ---- */

/* A pointer to each column and one index take fewer instructions than a stride does. */
typedef struct bare_columns {
    uint32_t *of[DC_COMMON_COLUMNS];
} bare_columns;

INLINE bare_columns bare_columns_of(const dc_batch *batch) {
    bare_columns columns;
#pragma GCC unroll 16
    for (size_t column = 0; column < DC_COMMON_COLUMNS; column++) {
        columns.of[column] = batch->words + column * batch->stride;
#ifdef DC_HAVE_X86
        __asm__("" : "+r"(columns.of[column])); /* or gcc goes back to the stride */
#endif
    }
    return columns;
}

enum { BARE_AHEAD = 64, BARE_BLOCK = 1024 }; /* particles */

INLINE void fetch_columns(const bare_columns *columns, size_t first, size_t end, ptrdiff_t index, bool down) {
#if WIDTH > 1
    if (index % DC_WIDEST == 0) {
#pragma GCC unroll 16
        for (size_t column = first; column < end; column++) {
            __builtin_prefetch(columns->of[column] + index + (down ? -BARE_AHEAD : BARE_AHEAD));
        }
    }
#else
    (void)columns, (void)first, (void)end, (void)index, (void)down;
#endif
}

INLINE vu next_clock(const bare_columns *columns, ptrdiff_t index) {
    return load_words(columns->of[DC_COLUMN_CLOCK] + index) + (1U << DC_CLOCK_AGE_SHIFT);
}

/* Moves whole vectors where they lie, up to the first that has a death or the batch's last. With `looks`, the plan
 * is_straight, and each line that is finished gets its looks. */
INLINE void coast_the_living(uint32_t features, const dc_plan *plan, pass *run, bool down, bool vast, bool looks) {
    const coasting figures = coasting_of(plan, NULL, features);
    const bare_columns columns = bare_columns_of(run->batch);
    const straight_look look = straight_look_of(plan);
    const look_columns shown = {columns.of[DC_COLUMN_SIZE], columns.of[DC_COLUMN_RED_GREEN],
                                columns.of[DC_COLUMN_BLUE_ALPHA]};
    const ptrdiff_t way = down ? -WIDTH : WIDTH;
    const ptrdiff_t first = run->from - run->batch->words;
    const ptrdiff_t end = first + way * (ptrdiff_t)(run->left - 1);
    ptrdiff_t i = first;
    for (; i != end; i += way) {
        vu clock = next_clock(&columns, i);
        if (lanes_of(is_alive(plan, 0, clock)) != ALL_LANES) {
            break;
        }
        if (vast) {
            fetch_columns(&columns, 0, DC_COLUMN_SIZE, i, down);
        }
        store_words(columns.of[DC_COLUMN_CLOCK] + i, clock);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            vf at = load(columns.of[DC_COLUMN_X + axis] + i);
            vf velocity = load(columns.of[DC_COLUMN_VX + axis] + i);
            coast_along(&figures, features, axis, splat(1.0F), &at, &velocity);
            store(columns.of[DC_COLUMN_X + axis] + i, at);
            store(columns.of[DC_COLUMN_VX + axis] + i, velocity);
        }
        if (looks) {
            fetch_columns(&columns, DC_COLUMN_BIRTH_SIZE, DC_COMMON_COLUMNS, i, down);
        }
        if (looks && i % DC_WIDEST == (down ? 0 : DC_WIDEST - WIDTH)) {
            read_straight_line(&look, columns.of[DC_COLUMN_CLOCK], columns.of[DC_COLUMN_BIRTH_SIZE],
                               (size_t)i / DC_WIDEST * DC_WIDEST, shown);
        }
    }
    run->left -= (uint32_t)((i - first) / way);
    run->from += i - first;
}

/* Moves that many whole vectors, and closes their survivors up to the others. */
INLINE void coast_and_sift(uint32_t features, const dc_plan *plan, pass *run, uint32_t vectors, bool down, bool vast) {
    const coasting figures = coasting_of(plan, NULL, features);
    const bare_columns columns = bare_columns_of(run->batch);
    uint32_t *words = run->batch->words;
    const ptrdiff_t way = down ? -WIDTH : WIDTH;
    const ptrdiff_t end = run->from - words + way * (ptrdiff_t)vectors;
    ptrdiff_t to = run->to - words - (down ? WIDTH : 0);
    for (ptrdiff_t i = run->from - words; i != end; i += way) {
        if (vast) {
            fetch_columns(&columns, 0, DC_COLUMN_SIZE, i, down);
            fetch_columns(&columns, DC_COLUMN_KEY, DC_COMMON_COLUMNS, i, down);
        }
        vu clock = next_clock(&columns, i);
        const sieve chosen = sieve_of(lanes_of(is_alive(plan, 0, clock)), down);
        sift(columns.of[DC_COLUMN_CLOCK] + to, &chosen, clock);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            vf at = load(columns.of[DC_COLUMN_X + axis] + i);
            vf velocity = load(columns.of[DC_COLUMN_VX + axis] + i);
            coast_along(&figures, features, axis, splat(1.0F), &at, &velocity);
            sift(columns.of[DC_COLUMN_X + axis] + to, &chosen, bits_of(at));
            sift(columns.of[DC_COLUMN_VX + axis] + to, &chosen, bits_of(velocity));
        }
#pragma GCC unroll 3
        for (size_t column = DC_COLUMN_KEY; column < DC_COMMON_COLUMNS; column++) {
            sift(columns.of[column] + to, &chosen, load_words(columns.of[column] + i));
        }
        to += down ? -(ptrdiff_t)chosen.count : (ptrdiff_t)chosen.count;
    }
    run->left -= vectors;
    run->from = words + end;
    run->to = words + to + (down ? WIDTH : 0);
}

INLINE void advance_bare_with(uint32_t features, const dc_plan *plan, dc_batch *batch, bool down) {
    const stepping step = begin_step(plan, NULL, batch);
    const coasting figures = coasting_of(plan, NULL, features);
    pass run = begin_pass(batch, down);
    for (; run.left > 0; next_vector(&run)) {
        if (is_in_the_middle(&run) && run.to) {
            coast_and_sift(features, plan, &run, run.left - 1, down, false);
        } else if (is_in_the_middle(&run)) {
            coast_the_living(features, plan, &run, down, false, false);
        }
        advance_bare_vector(&step, &figures, features, &run, false);
    }
    end_pass(&run);
}

/* ---- Vast batches ---- */

/* Stores the looks of the lines from `edge` to `next`, if that lies ahead, and returns the new edge. */
INLINE uint32_t *look_as_far_as(const dc_plan *plan, size_t stride, uint32_t *edge, uint32_t *next, bool down) {
    uint32_t *low = down ? next : edge;
    ptrdiff_t count = down ? edge - next : next - edge;
    if (count <= 0) {
        return edge;
    }
    read_straight_lines(plan, low, stride, (size_t)count, look_columns_at(low, stride));
    return next;
}

INLINE uint32_t *whole_line(const dc_batch *batch, const uint32_t *words, bool up) {
    return batch->words + (size_t)(words - batch->words + (up ? DC_WIDEST - 1 : 0)) / DC_WIDEST * DC_WIDEST;
}

/* The looks of those that close up follow a block behind, where their vectors are aligned again. */
INLINE void advance_vast_with(uint32_t features, const dc_plan *plan, dc_batch *batch, bool down, bool looks) {
    const stepping step = begin_step(plan, NULL, batch);
    const coasting figures = coasting_of(plan, NULL, features);
    const size_t behind = down ? WIDTH : 0;
    pass run = begin_pass(batch, down);
    uint32_t *looked = run.to ? run.to : whole_line(batch, run.from + behind, down);
    for (; run.left > 0; next_vector(&run)) {
        if (is_in_the_middle(&run) && !run.to && looks) {
            look_as_far_as(plan, step.stride, looked, whole_line(batch, run.from + behind, down), down);
            coast_the_living(features, plan, &run, down, true, true);
            looked = whole_line(batch, run.from + behind, down);
        } else if (is_in_the_middle(&run) && !run.to) {
            coast_the_living(features, plan, &run, down, true, false);
        }
        while (is_in_the_middle(&run) && run.to) {
            coast_and_sift(features, plan, &run, run.left > BARE_BLOCK / WIDTH ? BARE_BLOCK / WIDTH : run.left - 1,
                           down, true);
            looked = looks ? look_as_far_as(plan, step.stride, looked, whole_line(batch, run.to, down), down) : looked;
        }
        advance_bare_vector(&step, &figures, features, &run, false);
    }
    end_pass(&run);
    if (looks && batch->count > 0) {
        look_as_far_as(plan, step.stride, looked,
                       whole_line(batch, dc_words(batch, 0) + (down ? 0 : batch->count), !down), down);
    }
}

/* A plan that need not settle takes 0 from its velocities. */
DC_NOINLINE static void advance_vast_part(const dc_plan *restrict plan, dc_batch *batch, bool down, bool looks) {
    if (down) {
        advance_vast_with(DC_DOES_SETTLE, plan, batch, true, looks);
    } else {
        advance_vast_with(DC_DOES_SETTLE, plan, batch, false, looks);
    }
}

/* In every other tick the young are moved last and upwards, so that each tick starts with what the last has left in
 * the cache. The two parts pack towards each other. */
static void advance_vast(const dc_plan *plan, const dc_scene *scene, dc_batch *batch, bool down, bool looks) {
    uint32_t mortal = down && scene->ledger->head.tick % 2 ? dc_mortal_count(batch) : batch->count;
    if (mortal < batch->count / 2) {
        uint32_t split = (batch->head + mortal) / DC_WIDEST * DC_WIDEST + DC_WIDEST;
        dc_batch old = {batch->words, batch->stride, batch->head, split - batch->head};
        dc_batch young = {batch->words + split, batch->stride, 0, batch->count - old.count};
        advance_vast_part(plan, &old, true, looks);
        advance_vast_part(plan, &young, false, looks);
        batch->head = split - old.count;
        batch->count = old.count + young.count;
    } else {
        advance_vast_part(plan, batch, down, looks);
    }
    end_stores_past_the_cache();
}

DC_NOINLINE static void advance_bare_timed(const dc_plan *restrict plan, dc_batch *batch, bool down) {
    const bool settles = (plan->features & DC_DOES_SETTLE) != 0;
    if (down && settles) {
        advance_bare_with(DC_DOES_SETTLE, plan, batch, true);
    } else if (down) {
        advance_bare_with(0, plan, batch, true);
    } else if (settles) {
        advance_bare_with(DC_DOES_SETTLE, plan, batch, false);
    } else {
        advance_bare_with(0, plan, batch, false);
    }
}

static void advance_bare(const dc_plan *plan, const dc_scene *scene, dc_batch *batch, bool down) {
    if (plan->timed && batch->count >= DC_VAST) {
        advance_vast(plan, scene, batch, down, false);
    } else if (plan->timed) {
        advance_bare_timed(plan, batch, down);
    } else {
        advance_bare_untimed(plan, batch, down);
    }
}

static bool kernel_advance_with_looks(const dc_plan *plan, const dc_scene *scene, dc_batch *batch, dc_packing packing) {
    if (batch->count < DC_VAST || !plan->timed || !is_bare(plan, features_in(plan, scene), packing) ||
        !is_straight(plan)) {
        return false;
    }
    advance_vast(plan, scene, batch, packing == DC_PACK_AT_END, true);
    return true;
}
