/* Format 2's short step, for the usual particle: one under constant forces, drag and wind, which may also sway, spin
 * and meet the ground.
 *
 * Each of those is a loop of its own over the columns where they lie. One loop for all would run out of registers, and
 * be too long for the CPU to work on two vectors at once. The dead are swept afterwards. */

/* `fly` multiplied out: the new place and the new velocity are each a product and a sum away from the old velocity. */
typedef struct coasting {
    float damping, stride;
    float gain[3], lead[3];         /* of velocity and of place, whatever its effect's scale... */
    float own_gain[3], own_lead[3]; /* ...and for each unit of that */
} coasting;

INLINE coasting coasting_of(const dc_plan *plan, const dc_scene *scene, uint32_t features) {
    float kept = (1.0F - plan->old_share) * plan->damping * DC_DT;
    coasting figures;
    figures.damping = plan->damping;
    figures.stride = plan->stride;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        float own = features & DC_DOES_SCALE ? plan->own_pull[i] : 0.0F;
        float blown = features & DC_DOES_WIND ? scene->wind[i] * (plan->emitter->motion.wind * DC_DT) : 0.0F;
        figures.gain[i] = (plan->pull[i] - own) * plan->damping;
        figures.lead[i] = (plan->pull[i] - own) * kept + blown;
        figures.own_gain[i] = own * plan->damping;
        figures.own_lead[i] = own * kept;
    }
    return figures;
}

INLINE void coast_along(const coasting *figures, uint32_t features, int axis, vf scale, vf *at, vf *velocity) {
    vf gain = splat(figures->gain[axis]);
    vf lead = splat(figures->lead[axis]);
    if (features & DC_DOES_SCALE) {
        gain = gain + figures->own_gain[axis] * scale;
        lead = lead + figures->own_lead[axis] * scale;
    }
    *at = *at + (*velocity * figures->stride + lead);
    *velocity = *velocity * figures->damping + gain;
    *velocity = features & DC_DOES_SETTLE ? settled(*velocity) : *velocity;
}

INLINE void coast(const coasting *figures, uint32_t features, lanes *p) {
    coast_along(figures, features, 0, p->scale, &p->at.x, &p->velocity.x);
    coast_along(figures, features, 1, p->scale, &p->at.y, &p->velocity.y);
    coast_along(figures, features, 2, p->scale, &p->at.z, &p->velocity.z);
}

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

/* Returns whether any has died. With `rests`, some may be lying still. */
INLINE bool coast_all(const stepping *step, uint32_t features, bool rests, const dc_batch *batch) {
    const dc_plan *plan = step->plan;
    const size_t stride = step->stride;
    const coasting figures = coasting_of(plan, step->scene, features);
    const size_t last = plan->last_place * stride;
    const size_t scales = plan->scale * stride;
    const bool wakes = rests && (features & DC_DOES_GROUND) && step->scene->ground.changed.any;
    uint32_t dead = 0;
    for (row run = begin_row(batch); run.from < run.end; next_in_row(&run)) {
        uint32_t *from = run.from;
        vm valid = valid_in_row(&run);
        vu clock = load_words(from + DC_COLUMN_CLOCK * stride) + (1U << DC_CLOCK_AGE_SHIFT);
        if (rests) {
            clock = unperched(clock) & ~DC_CLOCK_LANDING;
        }
        if (wakes) {
            lanes p = {.at = only3(valid, load3(from, stride)), .clock = clock};
            clock = woken(step, &p, from + plan->origin * stride);
        }
        store_words(from + DC_COLUMN_CLOCK * stride, clock);
        dead |=
            lanes_of(but_not(valid, words_less(clock >> DC_CLOCK_AGE_SHIFT & DC_CLOCK_LIFE, clock & DC_CLOCK_LIFE)));
        vf scale = features & DC_DOES_SCALE ? only(valid, load(from + scales)) : splat(1.0F);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++, from += stride) {
            const vf before = only(valid, load(from));
            vf at = before;
            vf velocity = only(valid, load(from + DC_COLUMN_VX * stride));
            coast_along(&figures, features, axis, scale, &at, &velocity);
            store(from + last, before); /* with no last place this is the place itself, which is stored next */
            store(from, rests ? pick(is_moving(clock), at, before) : at);
            store(from + DC_COLUMN_VX * stride, rests ? only(is_moving(clock), velocity) : velocity);
        }
    }
    return dead != 0;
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

INLINE void ground_all(const stepping *step, const dc_batch *batch) {
    const size_t stride = step->stride;
    for (row run = begin_row(batch); run.from < run.end; next_in_row(&run)) {
        vm valid = valid_in_row(&run);
        lanes p = load_lanes(run.from, stride, false, valid);
        p.size = step->motion->clearance != 0.0F ? only(valid, load(run.from + DC_COLUMN_SIZE * stride)) : splat(0.0F);
        if (meet_ground(step, &p, run.from + step->plan->origin * stride, valid)) {
            store(run.from + DC_COLUMN_Y * stride, p.at.y);
            store3(run.from + DC_COLUMN_VX * stride, stride, p.velocity);
            store_words(run.from + DC_COLUMN_CLOCK * stride, p.clock);
        }
    }
}

/* For a spin that no curve changes. */
INLINE void spin_all(const stepping *step, const dc_batch *batch) {
    const size_t stride = step->stride;
    const float *spin = step->motion->spin;
    const dc_spread turns = {spin[0] * DC_DT, (spin[1] - spin[0]) * DC_DT};
    const size_t angles = step->plan->angle * stride;
    for (row run = begin_row(batch); run.from < run.end; next_in_row(&run)) {
        vf turn = turns.low + turns.width * draw(load_words(run.from + DC_COLUMN_KEY * stride), DC_DRAW_SPIN);
        vm moving = is_moving(load_words(run.from + DC_COLUMN_CLOCK * stride));
        store(run.from + angles, only(valid_in_row(&run), load(run.from + angles)) + only(moving, turn));
    }
}

enum {
    COASTING_FEATURES = DC_DOES_SETTLE | DC_DOES_MEAN | DC_DOES_SCALE | DC_DOES_WIND | DC_DOES_FLUTTER | DC_DOES_ROLL |
                        DC_DOES_SPIN | DC_DOES_GROUND | DC_DOES_CARRY | DC_DOES_WALLS | LOOK_FEATURES
};

/* Returns whether any has died. */
DC_NOINLINE static bool coast_batch(uint32_t features, const dc_plan *restrict plan, const dc_scene *restrict scene,
                                    const dc_batch *restrict batch) {
    const stepping step = begin_step(plan, scene, batch);
    features &= COASTING_FEATURES;
    if (plan->flown) {
        measure_flight(plan, batch);
    }
    bool died = false;
    if (features & (DC_DOES_GROUND | DC_DOES_WALLS)) {
        died = coast_all(&step, features, true, batch);
    } else if (features & DC_DOES_SCALE) {
        died = coast_all(&step, features | DC_DOES_SCALE, false, batch);
    } else {
        died = coast_all(&step, features & ~(uint32_t)DC_DOES_SCALE, false, batch);
    }
    if (features & DC_DOES_FLUTTER) {
        sway_all(&step, DC_DOES_FLUTTER, batch);
    }
    if (features & DC_DOES_ROLL) {
        sway_all(&step, DC_DOES_ROLL, batch);
    }
    bool grounded = (features & DC_DOES_GROUND) && scene->has_plain;
    if (plan->stores_size || (grounded && step.motion->clearance != 0.0F)) {
        size_all(plan, features, batch);
    }
    if (grounded) {
        ground_all(&step, batch);
    }
    if (features & DC_DOES_SPIN) {
        spin_all(&step, batch);
    }
    return died;
}
