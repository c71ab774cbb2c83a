/* Format 2's short step, for the usual particle: one under constant forces, drag and wind, which may also sway, spin
 * and meet the ground.
 *
 * The rarer of those are loops of their own over the columns where they lie. One loop for all would run out of
 * registers, and be too long for the CPU to work on two vectors at once. The dead are swept afterwards. */

INLINE vm is_moving(vu clock) {
    return words_equal(clock & DC_CLOCK_RESTING, splat_word(0));
}

/* Drawing between ticks starts from the place before the move, and a streak from how far it had flown by then. */
INLINE void measure_flight(const dc_plan *plan, const dc_batch *batch) {
    const size_t stride = batch->stride;
    const size_t last = plan->last_place * stride;
    const size_t flown = plan->flown * stride;
    for (row run = begin_row(batch); run.from < run.end; next_in_row(&run)) {
        vm valid = valid_in_row(&run);
        v3 moved = subtract3(only3(valid, load3(run.from, stride)), only3(valid, load3(run.from + last, stride)));
        store(run.from + flown, only(valid, load(run.from + flown)) + root(dot3(moved, moved)));
    }
}

/* What the main loop does besides. The usual sets have a copy each. */
enum {
    MAY_REST = 1,
    RISES = 2,   /* by a force of its own */
    SLIDES = 4,  /* likewise */
    TURNS = 8,   /* by its column */
    STREAKS = 16 /* as measure_flight */
};

/* Returns how many of the batch's oldest hold all that have died. They end with a vector, or with the batch. */
INLINE uint32_t coast_all(const dc_plan *plan, const dc_scene *scene, uint32_t does, const dc_batch *batch) {
    const size_t stride = batch->stride;
    const coasting figures = coasting_of(plan, scene, DC_DOES_WIND);
    const size_t last = plan->last_place * stride;
    const size_t scales = plan->scale * stride;
    const size_t angles = plan->angle * stride;
    const size_t turns = plan->turn * stride;
    const size_t flown = plan->flown * stride;
    const uint32_t *last_dead = NULL;
    for (row run = begin_row(batch); run.from < run.end; next_in_row(&run)) {
        uint32_t *from = run.from;
        vm valid = valid_in_row(&run);
        vu clock = load_words(from + DC_COLUMN_CLOCK * stride) + (1U << DC_CLOCK_AGE_SHIFT);
        if (does & MAY_REST) {
            clock = unperched(clock) & ~DC_CLOCK_LANDING;
        }
        store_words(from + DC_COLUMN_CLOCK * stride, clock);
        vm dead = but_not(valid, words_less(clock >> DC_CLOCK_AGE_SHIFT & DC_CLOCK_LIFE, clock & DC_CLOCK_LIFE));
        last_dead = lanes_of(dead) ? from : last_dead;
        if (does & TURNS) {
            store(from + angles, only(valid, load(from + angles)) + only(valid, load(from + turns)));
        }
        vf scale = does & (RISES | SLIDES) ? only(valid, load(from + scales)) : splat(1.0F);
        vm moving = is_moving(clock);
        vf squared = splat(0.0F);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++, from += stride) {
            const vf before = only(valid, load(from));
            vf at = before;
            vf velocity = only(valid, load(from + DC_COLUMN_VX * stride));
            bool own_force = (does & (axis == 1 ? RISES : SLIDES)) != 0;
            coast_along(&figures, DC_DOES_SETTLE | (own_force ? DC_DOES_SCALE : 0), axis, scale, &at, &velocity);
            if (does & STREAKS) {
                vf moved = before - only(valid, load(from + last));
                squared = axis == 0 ? moved * moved : squared + moved * moved;
            }
            store(from + last, before); /* with no last place this is the place itself, which is stored next */
            store(from, does & MAY_REST ? pick(moving, at, before) : at);
            store(from + DC_COLUMN_VX * stride, does & MAY_REST ? only(moving, velocity) : velocity);
        }
        if (does & STREAKS) {
            store(run.from + flown, only(valid, load(run.from + flown)) + root(squared));
        }
    }
    uint32_t mortal = last_dead ? (uint32_t)(last_dead + WIDTH - dc_words(batch, 0)) : 0;
    return mortal < batch->count ? mortal : batch->count;
}

#define COASTING_COPY(name, does) \
    DC_NOINLINE static uint32_t name(const dc_plan *plan, const dc_scene *scene, const dc_batch *batch) { \
        return coast_all(plan, scene, does, batch); \
    }

COASTING_COPY(coast_flames, RISES)
COASTING_COPY(coast_smoke, RISES | TURNS)
COASTING_COPY(coast_sparks, STREAKS)
COASTING_COPY(coast_shrapnel, MAY_REST | STREAKS)
COASTING_COPY(coast_debris, MAY_REST)

DC_NOINLINE static uint32_t coast_any(const dc_plan *plan, const dc_scene *scene, uint32_t does,
                                      const dc_batch *batch) {
    return coast_all(plan, scene, does, batch);
}

INLINE uint32_t coast_main(const dc_plan *plan, const dc_scene *scene, uint32_t does, const dc_batch *batch) {
    switch (does) {
    case RISES:
        return coast_flames(plan, scene, batch);
    case RISES | TURNS:
        return coast_smoke(plan, scene, batch);
    case STREAKS:
        return coast_sparks(plan, scene, batch);
    case MAY_REST | STREAKS:
        return coast_shrapnel(plan, scene, batch);
    case MAY_REST:
        return coast_debris(plan, scene, batch);
    default:
        return coast_any(plan, scene, does, batch);
    }
}

DC_NOINLINE static void wake_all(const dc_plan *restrict plan, const dc_scene *restrict scene,
                                 const dc_batch *restrict batch) {
    const stepping step = begin_step(plan, scene, batch);
    for (row run = begin_row(batch); run.from < run.end; next_in_row(&run)) {
        vm valid = valid_in_row(&run);
        uint32_t *clocks = run.from + DC_COLUMN_CLOCK * step.stride;
        if (lanes_of(but_not(valid, is_moving(load_words(clocks))))) {
            lanes p = {.at = only3(valid, load3(run.from, step.stride)), .clock = load_words(clocks)};
            store_words(clocks, woken(&step, &p, run.from + plan->origin * step.stride));
        }
    }
}

INLINE void sway_all(const stepping *step, uint32_t features, const dc_batch *batch) {
    const size_t stride = step->stride;
    for (row run = begin_row(batch); run.from < run.end; next_in_row(&run)) {
        vm valid = valid_in_row(&run);
        lanes p = load_lanes(run.from, stride, false, valid);
        vm moving = valid & is_moving(p.clock);
        if (features & DC_DOES_ROLL) {
            store3(run.from, stride, add3(p.at, scale3(rolling(step, &p), only(moving, splat(DC_DT)))));
        } else {
            vf scale = only(moving, load(run.from + step->plan->scale * stride));
            v3 sway = fluttering(step, &p, scale * (step->motion->flutter * DC_DT));
            store(run.from + DC_COLUMN_X * stride, p.at.x + sway.x);
            store(run.from + DC_COLUMN_Z * stride, p.at.z + sway.z);
        }
    }
}

INLINE void size_all(const dc_plan *plan, uint32_t features, const dc_batch *batch) {
    const size_t stride = batch->stride;
    for (row run = begin_row(batch); run.from < run.end; next_in_row(&run)) {
        lanes p = load_lanes(run.from, stride, false, valid_in_row(&run));
        p.life_share = life_share(plan, features, &p);
        find_size(plan, features, &p);
        store(run.from + DC_COLUMN_SIZE * stride, p.size);
    }
}

INLINE void ground_vector(const stepping *step, uint32_t *from, vm valid) {
    const dc_plan *plan = step->plan;
    const size_t stride = step->stride;
    lanes p = load_lanes(from, stride, false, valid);
    p.size = splat(0.0F);
    if (step->motion->clearance != 0.0F) {
        p.life_share = life_share(plan, 0, &p);
        find_size(plan, plan->features & LOOK_FEATURES, &p);
    }
    if (meet_ground(step, &p, from + plan->origin * stride, valid)) {
        store(from + DC_COLUMN_Y * stride, p.at.y);
        store3(from + DC_COLUMN_VX * stride, stride, p.velocity);
        store_words(from + DC_COLUMN_CLOCK * stride, p.clock);
    }
}

/* Most vectors are high in the air or at rest. */
DC_NOINLINE static void ground_all(const dc_plan *restrict plan, const dc_scene *restrict scene,
                                   const dc_batch *restrict batch) {
    const stepping step = begin_step(plan, scene, batch);
    const size_t stride = step.stride;
    const size_t origin = plan->origin * stride;
    const uint32_t follows = plan->step.ground_is_flat ? 0 : DC_CLOCK_ON_GROUND;
    const uint32_t top = (uint32_t)scene->ground.top;
    const float clearance = plan->step.clearance;
    for (row run = begin_row(batch); run.from < run.end;) {
        uint32_t *const first = run.from;
        uint32_t low = 0;
        for (uint32_t i = 0; run.from < run.end && i < MARKED_TOGETHER; next_in_row(&run), i++) {
            const uint32_t *from = run.from;
            vu clock = load_words(from + DC_COLUMN_CLOCK * stride);
            vm moving = valid_in_row(&run) & is_moving(clock);
            vf highest = to_float(top - load_words(from + origin + stride) * (uint32_t)DC_FINE_PER_UNIT) *
                         (1.0F / DC_FINE_PER_METRE);
            highest = pick(words_equal(clock & follows, splat_word(0)), load(from + origin + 3 * stride), highest);
            vf lowest = only(moving, load(from + DC_COLUMN_Y * stride));
            if (clearance > 0.0F) {
                lowest = lowest - only(moving, load(from + DC_COLUMN_BIRTH_SIZE * stride)) * clearance;
            }
            low |= (uint32_t)(lanes_of(moving & less(lowest, highest)) != 0) << i;
        }
        for (; low; low &= low - 1) {
            uint32_t *from = first + (size_t)dc_lowest_bit(low) * WIDTH;
            ground_vector(&step, from, valid_at(batch, from));
        }
    }
}

INLINE void spin_all(const stepping *step, const dc_batch *batch) {
    const size_t stride = step->stride;
    const size_t angles = step->plan->angle * stride;
    for (row run = begin_row(batch); run.from < run.end; next_in_row(&run)) {
        vf turn = steady_turn(step->motion, load_words(run.from + DC_COLUMN_KEY * stride));
        vm moving = is_moving(load_words(run.from + DC_COLUMN_CLOCK * stride));
        store(run.from + angles, only(valid_in_row(&run), load(run.from + angles)) + only(moving, turn));
    }
}

enum { COASTING_FEATURES = FLIGHT_FEATURES | DC_DOES_FLUTTER | DC_DOES_ROLL | DC_DOES_WALLS };

/* `features` has DC_DOES_SPIN only if the main loop has left that. */
DC_NOINLINE static void coast_further(uint32_t features, const dc_plan *restrict plan, const dc_scene *restrict scene,
                                      const dc_batch *restrict batch) {
    const stepping step = begin_step(plan, scene, batch);
    if (features & DC_DOES_FLUTTER) {
        sway_all(&step, DC_DOES_FLUTTER, batch);
    }
    if (features & DC_DOES_ROLL) {
        sway_all(&step, DC_DOES_ROLL, batch);
    }
    if (plan->stores_size) {
        size_all(plan, features & COASTING_FEATURES, batch);
    }
    if ((features & DC_DOES_GROUND) && scene->has_plain) {
        ground_all(plan, scene, batch);
    }
    if (features & DC_DOES_SPIN) {
        spin_all(&step, batch);
    }
}

/* Returns what coast_all does. */
INLINE uint32_t coast_batch(uint32_t features, const dc_plan *plan, const dc_scene *scene, const dc_batch *batch) {
    if ((features & DC_DOES_GROUND) && scene->ground.changed.any) {
        wake_all(plan, scene, batch);
    }
    /* What slides along walls never rests, and has a landing to forget only if it is watched. */
    bool rests =
        (features & DC_DOES_GROUND) || ((features & DC_DOES_WALLS) && (plan->walls != DC_WALLS_SLIDE || plan->watched));
    uint32_t does = (rests        ? MAY_REST
                     : plan->turn ? TURNS
                                  : 0U) |
                    (plan->flown ? STREAKS : 0U) | (plan->scale ? RISES : 0U) | (plan->step.only_rises ? 0U : SLIDES);
    uint32_t mortal = coast_main(plan, scene, does, batch);
    features &= rests ? ~0U : ~(uint32_t)DC_DOES_SPIN;
    if ((features & (DC_DOES_FLUTTER | DC_DOES_ROLL | DC_DOES_GROUND | DC_DOES_SPIN)) || plan->stores_size) {
        coast_further(features, plan, scene, batch);
    }
    return mortal;
}
