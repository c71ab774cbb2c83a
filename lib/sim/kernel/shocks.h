/* Shocks and pushes, in a pass of their own before the step. */

enum {
    YOUNG_SMOKE = 4 * DC_TICK_RATE,
    LOW_SMOKE = 4 * DC_UNITS_PER_METRE /* above or below a shock */
};

#define SHOCK_LIFT 0.15F
#define FURTHEST_PUFF 1.0e6F /* metres from its origin */

/* One vector of particles, in units. */
typedef struct puffs {
    v3 at, home;
    v3 moved; /* since it last met the rings, with the wind */
    vu slot;
    vm valid, ripe;
    const uint32_t *words;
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
    vf inner = pick(words_equal(p->slot, splat_word(front->slot)), splat(front->own_inner_squared),
                    splat(front->inner_squared));
    return but_not(p->ripe & within & less(magnitude(away.y), splat((float)LOW_SMOKE)),
                   less(was.x * was.x + was.z * was.z, inner));
}

INLINE v3 struck(const stepping *step, const dc_front *front, const puffs *p, vm hit, v3 velocity) {
    v3 away = from_front(front, p);
    if (step->scene->ledger->layout.level) {
        hit = unsheltered(step, front, p->words, p->home, hit);
    }
    vf distance = root(most(squared_reach(front, away), splat(1.0F)));
    vf gain = front->speed - front->fade * distance;
    away = scale3(away, gain / distance);
    away.y = front->push ? away.y : gain * SHOCK_LIFT;
    return pick3(hit, add3(velocity, away), velocity);
}

/* The lanes that meet rings in this tick, in which they have yet to age. */
INLINE vm ripe_for_rings(vu clock, uint32_t ticks) {
    vu age = clock >> DC_CLOCK_AGE_SHIFT & DC_CLOCK_LIFE;
    return words_less(age, splat_word(YOUNG_SMOKE - 1)) & has_bit(age, ticks - 1);
}

/* The ticks' worth of its present velocity that a puff has gone since then. Drag has slowed it on the way. */
INLINE float ticks_flown(const dc_plan *plan) {
    float undamping = 1.0F / dc_maxf(plan->damping, 0.8F);
    float sum = 0.0F;
    for (int i = 0; i < DC_RING_TICKS; i++) {
        sum = (sum + 1.0F) * undamping;
    }
    return plan->timed ? sum * plan->stride * (float)DC_TICK_RATE : 1.0F;
}

/* The bits of the map's cells under the lanes. */
INLINE uint64_t fronts_near(const dc_scene *scene, const uint32_t *from, const uint32_t *origin, size_t stride,
                            vm valid) {
    vu cell[2];
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; i++) {
        vf units =
            clamp(only(valid, load(from + 2 * i * stride)), -FURTHEST_PUFF, FURTHEST_PUFF) * (float)DC_UNITS_PER_METRE;
        cell[i] = (to_whole(units) + load_words(origin + 2 * i * stride)) >> DC_MAP_SHIFT & (DC_MAP_SIDE - 1U);
    }
    uint32_t cells[WIDTH];
    store_words(cells,
                pick_words(valid, cell[1] * (uint32_t)DC_MAP_SIDE + cell[0], splat_word(DC_MAP_SIDE * DC_MAP_SIDE)));
    uint64_t bits = 0;
#pragma GCC unroll 16
    for (int lane = 0; lane < WIDTH; lane++) {
        bits |= scene->front_map[cells[lane]];
    }
    return bits;
}

INLINE void shove_vector(const stepping *step, uint32_t *from, vm valid, uint64_t bits, float flown) {
    const dc_scene *scene = step->scene;
    const size_t stride = step->stride;
    const uint32_t *origin = from + step->plan->origin * stride;
    const uint32_t ticks = step->plan->timed ? DC_RING_TICKS : 1;
    v3 velocity = only3(valid, load3(from + DC_COLUMN_VX * stride, stride));
    v3 wind = scale3(splat3(scene->wind), splat(step->motion->wind * (float)ticks));
    const puffs p = {
        .at = scale3(clamp3(only3(valid, load3(from, stride)), FURTHEST_PUFF), splat((float)DC_UNITS_PER_METRE)),
        .home = {to_float(load_words(origin)), to_float(load_words(origin + stride)),
                 to_float(load_words(origin + 2 * stride))},
        .moved = scale3(add3(scale3(velocity, splat(flown)), wind), splat(DC_DT * DC_UNITS_PER_METRE)),
        .slot = load_words(from + DC_COLUMN_SLOT * stride),
        .valid = valid,
        .ripe = valid & ripe_for_rings(load_words(from + DC_COLUMN_CLOCK * stride), ticks),
        .words = from};
    for (uint32_t first = 0; first < scene->front_count; first += 32) {
        uint32_t left = (uint32_t)(bits >> first % DC_MAP_BITS);
        for (; left && first + dc_lowest_bit(left) < scene->front_count; left &= left - 1) {
            const dc_front *front = &scene->fronts[first + dc_lowest_bit(left)];
            vm hit = struck_by(front, &p);
            if (lanes_of(hit)) {
                velocity = struck(step, front, &p, hit, velocity);
                store3(from + DC_COLUMN_VX * stride, stride, velocity);
            }
        }
    }
}

/* Which vectors are ripe, and which of those are near a front, is too irregular to branch on. So both are marked. */
DC_NOINLINE static void shove(const dc_plan *restrict plan, const dc_scene *restrict scene, dc_batch *batch) {
    const stepping step = begin_step(plan, scene, batch);
    const uint32_t ticks = plan->timed ? DC_RING_TICKS : 1;
    const uint32_t pushed = scene->has_push ? ALL_LANES : 0;
    const float flown = ticks_flown(plan);
    const size_t clocks = DC_COLUMN_CLOCK * step.stride;
    for (row run = begin_row(batch); run.from < run.end;) {
        uint32_t *const first = run.from;
        uint32_t ripe = 0;
        for (uint32_t i = 0; run.from < run.end && i < MARKED_TOGETHER; next_in_row(&run), i++) {
            uint32_t found = lanes_of(valid_in_row(&run) & ripe_for_rings(load_words(run.from + clocks), ticks));
            ripe |= (uint32_t)((found | pushed) != 0) << i;
        }
        uint64_t bits[MARKED_TOGETHER];
        uint32_t near = 0;
        for (; ripe; ripe &= ripe - 1) {
            uint32_t i = dc_lowest_bit(ripe);
            const uint32_t *from = first + (size_t)i * WIDTH;
            vm valid = valid_at(batch, from);
            valid = pushed ? valid : valid & ripe_for_rings(load_words(from + clocks), ticks);
            bits[i] = fronts_near(scene, from, from + plan->origin * step.stride, step.stride, valid);
            near |= (uint32_t)(bits[i] != 0) << i;
        }
        for (; near; near &= near - 1) {
            uint32_t *from = first + (size_t)dc_lowest_bit(near) * WIDTH;
            shove_vector(&step, from, valid_at(batch, from), bits[dc_lowest_bit(near)], flown);
        }
    }
}
