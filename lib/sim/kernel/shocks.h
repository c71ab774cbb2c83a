/* Shocks and pushes, in a pass of their own before the step.
 *
 * Which fronts are near a vector, and which of those strike it, is too irregular to branch on. So each of these is a
 * loop that makes a list for the next. */

enum {
    YOUNG_SMOKE = 4 * DC_TICK_RATE,
    LOW_SMOKE = 4 * DC_UNITS_PER_METRE /* above or below a shock */
};

#define SHOCK_LIFT 0.15F
#define FURTHEST_PUFF 1.0e6F /* metres from its origin */

/* One vector of particles, in units. */
typedef struct puffs {
    v3 at, home;
    vf since; /* ticks since it last met the rings */
    v3 moved; /* in that time, with the wind */
    vu slot;
    vm valid, ripe;
    uint32_t *words;
} puffs;

/* From a front's centre. Origins and centres are within DC_MAX_UNITS, so their differences are exact. */
INLINE v3 from_front(const dc_front *front, const puffs *p) {
    return add3(p->at, subtract3(p->home, splat3(front->at)));
}

INLINE vf squared_reach(const dc_front *front, v3 away) {
    vf squared = away.x * away.x + away.z * away.z;
    return front->push ? squared + away.y * away.y : squared;
}

/* A ring strikes what it overtakes: what was ahead of it when they last met, and is behind it now. Asking only where a
 * puff is now would strike one that flies outwards again and again, and let one that flies inwards slip through. */
INLINE vm struck_by(const dc_front *front, const puffs *p) {
    v3 away = from_front(front, p);
    vm within = less(squared_reach(front, away), splat(front->outer_squared));
    if (front->push) {
        return p->valid & within;
    }
    v3 was = subtract3(away, p->moved);
    vf met = most(front->now - p->since, splat(0.0F));
    vf inner = front->pace * met;
    vm has_met = less(splat(front->lag), met) | words_equal(p->slot, splat_word(front->slot));
    inner = pick(has_met, inner * inner, splat(front->unmet));
    return but_not(p->ripe & within & less(magnitude(away.y), splat((float)LOW_SMOKE)),
                   less(was.x * was.x + was.z * was.z, inner));
}

typedef struct strike {
    vm hit;
    const dc_front *front;
    const puffs *on;
} strike;

DC_NOINLINE static void shelter_from(const stepping *step, strike *strikes, uint32_t count) {
    for (strike *one = strikes; one < strikes + count; one++) {
        one->hit = unsheltered(step, one->front, one->on->words, one->on->home, one->hit);
    }
}

/* To whole 4,096ths of a m/s. Sums of those are exact, so the order of two fronts cannot matter: a client's predictions
 * and late plays may come in another than the daemon's. */
INLINE v3 in_even_steps(v3 velocity) {
    const v3 rounder = {splat(3072.0F), splat(3072.0F), splat(3072.0F)};
    return subtract3(add3(velocity, rounder), rounder);
}

INLINE void deal_strikes(const stepping *step, strike *strikes, uint32_t count) {
    const size_t stride = step->stride;
    if (step->scene->ledger->layout.level) {
        shelter_from(step, strikes, count);
    }
    for (const strike *one = strikes; one < strikes + count; one++) {
        const dc_front *front = one->front;
        v3 away = from_front(front, one->on);
        vf distance = root(most(squared_reach(front, away), splat(1.0F)));
        vf gain = front->speed - front->fade * distance;
        away = scale3(away, gain / distance);
        away.y = front->push ? away.y : gain * SHOCK_LIFT;
        uint32_t *velocities = one->on->words + DC_COLUMN_VX * stride;
        v3 velocity = load3(velocities, stride);
        v3 before = only3(one->hit, velocity);
        v3 after = step->plan->timed ? add3(in_even_steps(before), in_even_steps(away)) : add3(before, away);
        store3(velocities, stride, pick3(one->hit, after, velocity));
    }
}

/* How a batch meets rings in this tick, in which it has yet to age. */
typedef struct turn_at_rings {
    uint32_t young; /* the least age that meets none, in its place in a clock */
    float longest;  /* ticks between two turns */
    float flown[2]; /* as in dc_step_plan */
} turn_at_rings;

INLINE turn_at_rings turn_of(const dc_plan *plan, const dc_scene *scene) {
    const uint32_t young = dc_rings_are_met(scene->ledger) ? (YOUNG_SMOKE - 1U) << DC_CLOCK_AGE_SHIFT : 0;
    if (!plan->timed) {
        return (turn_at_rings){young, 1.0F, {1.0F, 0.0F}};
    }
    return (turn_at_rings){young, DC_RING_TICKS, {plan->step.flown[0], plan->step.flown[1]}};
}

INLINE vm ripe_for_rings(const turn_at_rings *turn, vu clock) {
    return words_less(clock & DC_CLOCK_LIFE << DC_CLOCK_AGE_SHIFT, splat_word(turn->young));
}

/* Or since its birth. */
INLINE vf ticks_since_turn(const turn_at_rings *turn, vu clock) {
    return least(to_float(clock >> DC_CLOCK_AGE_SHIFT & DC_CLOCK_LIFE) + 1.0F, splat(turn->longest));
}

/* The batch without most of those that are too old. It is in the order of age, unless some were prewarmed. */
INLINE dc_batch youngest_of(const dc_batch *batch, uint32_t young) {
    const uint32_t *clocks = dc_words(batch, DC_COLUMN_CLOCK);
    uint32_t old = batch->count;
    while (old > 0 && (clocks[old - 1] & DC_CLOCK_LIFE << DC_CLOCK_AGE_SHIFT) < young) {
        old -= old < WIDTH ? old : WIDTH;
    }
    return (dc_batch){batch->words, batch->stride, batch->head + old, batch->count - old};
}

/* Of 32 fronts in a row, those that may have reached a vector. */
typedef struct meeting {
    uint32_t fronts;
    uint16_t first_front, vector;
} meeting;

/* The bits of the map's cells under the `chosen` lanes. */
INLINE uint64_t fronts_near(const stepping *step, const uint32_t *from, vm chosen) {
    const size_t stride = step->stride;
    const uint32_t *origin = from + step->plan->origin * stride;
    vu cell[2];
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; i++) {
        vf units =
            clamp(only(chosen, load(from + 2 * i * stride)), -FURTHEST_PUFF, FURTHEST_PUFF) * (float)DC_UNITS_PER_METRE;
        cell[i] = (to_whole(units) + load_words(origin + 2 * i * stride)) >> DC_MAP_SHIFT & (DC_MAP_SIDE - 1U);
    }
    uint32_t cells[WIDTH];
    store_words(cells, pick_words(chosen, cell[1] * (uint32_t)DC_MAP_SIDE + cell[0], splat_word(DC_MAP_CELLS)));
    uint64_t bits = 0;
#pragma GCC unroll 16
    for (int lane = 0; lane < WIDTH; lane++) {
        bits |= step->scene->front_map[cells[lane]];
    }
    return bits;
}

/* Returns the new end of the list. */
INLINE meeting *list_meetings(meeting *end, uint32_t vector, uint64_t bits, uint32_t front_count) {
    *end = (meeting){(uint32_t)bits, 0, (uint16_t)vector};
    end += (uint32_t)bits != 0;
    for (uint32_t first = 32; first < front_count; first += 32) {
        uint32_t present = front_count - first < 32 ? (1U << (front_count - first)) - 1 : UINT32_MAX;
        *end = (meeting){(uint32_t)(bits >> first % DC_MAP_BITS) & present, (uint16_t)first, (uint16_t)vector};
        end += end->fronts != 0;
    }
    return end;
}

INLINE void load_puffs(puffs *p, const stepping *step, const turn_at_rings *turn, uint32_t *from, vm valid) {
    const size_t stride = step->stride;
    const uint32_t *origin = from + step->plan->origin * stride;
    const vu clock = load_words(from + DC_COLUMN_CLOCK * stride);
    const vf since = ticks_since_turn(turn, clock);
    v3 flown = scale3(only3(valid, load3(from + DC_COLUMN_VX * stride, stride)),
                      since * (turn->flown[0] + since * turn->flown[1]));
    v3 blown = scale3(splat3(step->scene->wind), step->motion->wind * since);
    p->at = scale3(clamp3(only3(valid, load3(from, stride)), FURTHEST_PUFF), splat((float)DC_UNITS_PER_METRE));
    p->home = (v3){to_float(load_words(origin)), to_float(load_words(origin + stride)),
                   to_float(load_words(origin + 2 * stride))};
    p->since = since;
    p->moved = scale3(add3(flown, blown), splat(DC_DT * DC_UNITS_PER_METRE));
    p->slot = load_words(from + DC_COLUMN_SLOT * stride);
    p->valid = valid;
    p->ripe = valid & ripe_for_rings(turn, clock);
    p->words = from;
}

enum { STRIKES_TOGETHER = 32 };

/* The meeting at `end` has been written too. A vector is struck by its fronts in their order. */
INLINE void test_meetings(const stepping *step, const puffs *vectors, const meeting *next, const meeting *end) {
    strike strikes[STRIKES_TOGETHER];
    for (uint32_t left = next->fronts; next < end;) {
        strike *last = strikes;
        while (next < end && last < strikes + STRIKES_TOGETHER) {
            const dc_front *front = &step->scene->fronts[next->first_front + dc_lowest_bit(left)];
            const puffs *p = &vectors[next->vector];
            vm hit = struck_by(front, p);
            *last = (strike){hit, front, p};
            last += lanes_of(hit) != 0;
            left &= left - 1;
            uint32_t is_done = left == 0;
            next += is_done;
            left |= next->fronts & (0U - is_done);
        }
        deal_strikes(step, strikes, (uint32_t)(last - strikes));
    }
}

/* `count` of the batch's vectors from `first`, at most MARKED_TOGETHER. */
DC_NOINLINE static void shove_vectors(const stepping *restrict step, const turn_at_rings *restrict turn,
                                      const dc_batch *restrict batch, uint32_t *first, uint32_t count) {
    meeting meetings[MARKED_TOGETHER * (DC_MAX_SHOCKS / 32) + 1];
    meeting *end = meetings;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *from = first + (size_t)i * WIDTH;
        vm chosen = valid_at(batch, from);
        if (!step->scene->has_push) {
            chosen = chosen & ripe_for_rings(turn, load_words(from + DC_COLUMN_CLOCK * step->stride));
        }
        end = list_meetings(end, i, fronts_near(step, from, chosen), step->scene->front_count);
    }
    end->fronts = 0;
    puffs vectors[MARKED_TOGETHER];
    for (const meeting *each = meetings; each < end; each++) {
        uint32_t *from = first + (size_t)each->vector * WIDTH;
        load_puffs(&vectors[each->vector], step, turn, from, valid_at(batch, from));
    }
    test_meetings(step, vectors, meetings, end);
}

DC_NOINLINE static void shove(const dc_plan *restrict plan, const dc_scene *restrict scene, const dc_batch *batch) {
    const turn_at_rings turn = turn_of(plan, scene);
    const dc_batch part = plan->early || scene->has_push ? *batch : youngest_of(batch, turn.young);
    const stepping step = begin_step(plan, scene, batch);
    const row all = begin_row(&part);
    const uint32_t vectors = (uint32_t)(all.end - all.from + WIDTH - 1) / WIDTH;
    for (uint32_t i = 0; i < vectors; i += MARKED_TOGETHER) {
        uint32_t count = vectors - i < MARKED_TOGETHER ? vectors - i : MARKED_TOGETHER;
        shove_vectors(&step, &turn, &part, all.from + (size_t)i * WIDTH, count);
    }
}
