/* What changes a particle's velocity, and what carries it besides. See dc_motion. */

/* Each lane's emitter: where it is, and its axes. */
typedef struct emitter_place {
    v3 at;
    axes frame;
} emitter_place;

/* What one batch's step works with. */
typedef struct stepping {
    const dc_plan *plan;
    const dc_motion *motion;
    const dc_scene *scene;
    size_t stride;
    uint32_t placed_slot; /* whose place is in `placed_parts`, or DC_NONE */
    float placed_parts[12];
} stepping;

INLINE stepping begin_step(const dc_plan *plan, const dc_scene *scene, const dc_batch *batch) {
    stepping step;
    step.plan = plan;
    step.motion = &plan->emitter->motion;
    step.scene = scene;
    step.stride = batch->stride;
    step.placed_slot = DC_NONE;
    return step;
}

DC_NOINLINE static emitter_place find_emitter_place(stepping *step, const uint32_t *slots, uint32_t valid) {
    float parts[12][WIDTH] = {{0}};
    for (; valid; valid &= valid - 1) {
        uint32_t i = dc_lowest_bit(valid);
        if (slots[i] != step->placed_slot) {
            dc_frame frame;
            step->placed_slot = slots[i];
            dc_emitter_place(step->scene->ledger, slots[i], step->plan, step->placed_parts, &frame);
            memcpy(step->placed_parts + 3, frame.axis, sizeof frame.axis);
        }
        for (int k = 0; k < 12; k++) {
            parts[k][i] = step->placed_parts[k];
        }
    }
#define PART(k) \
    { load(parts[k]), load(parts[(k) + 1]), load(parts[(k) + 2]) }
    return (emitter_place){PART(0), {PART(3), PART(6), PART(9)}};
#undef PART
}

/* In the middle of the tick. Format 1 reads it at the end. */
INLINE vf seconds_old(const stepping *step, const lanes *p) {
    vf ticks = to_float(p->clock >> DC_CLOCK_AGE_SHIFT & DC_CLOCK_LIFE) - (step->plan->timed ? 0.5F : 0.0F);
    return most(ticks, splat(0.0F)) * DC_DT;
}

INLINE vf over_life(const stepping *step, const lanes *p, const dc_curve *curve) {
    return curve_at(step->plan->tables, curve, p->life_share, p->key, DC_DRAW_MOTION);
}

INLINE v3 vector_over_life(const stepping *step, const lanes *p, const float size[3], const dc_curve curves[3]) {
    return (v3){size[0] * over_life(step, p, &curves[0]), size[1] * over_life(step, p, &curves[1]),
                size[2] * over_life(step, p, &curves[2])};
}

/* No part depends on its own axis, so the field has no sinks for particles to clump in. */
INLINE v3 swirl(const stepping *step, const lanes *p) {
    const dc_motion *motion = step->motion;
    v3 q = scale3(p->at, motion->turbulence_frequency / p->scale);
    vf time = seconds_old(step, p) * motion->turbulence_speed;
    v3 field = {wave(q.y + time + 0.13F) + wave(q.z * 1.31F - time + 0.41F),
                wave(q.z + time + 0.67F) + wave(q.x * 1.31F - time + 0.29F),
                wave(q.x + time + 0.83F) + wave(q.y * 1.31F - time + 0.59F)};
    return scale3(field, p->scale * (motion->turbulence * (0.5F * step->plan->kick)));
}

INLINE v3 attraction(const stepping *step, const lanes *p, const emitter_place *home) {
    const dc_motion *motion = step->motion;
    v3 gap = subtract3(add3(home->at, along(home->frame, scale3(splat3(motion->attractor), p->scale))), p->at);
    vf squared = dot3(gap, gap);
    vf pull = p->scale * (motion->attraction * step->plan->kick) / root(most(squared, splat(1.0e-6F)));
    if (motion->attraction_falloff != 0.0F) {
        vf reach = p->scale * p->scale * dc_maxf(motion->attraction_falloff * motion->attraction_falloff, 1.0e-4F);
        pull = pull * (reach / (reach + squared));
    }
    return scale3(gap, pull);
}

INLINE vf rein_in(vf value, vf limit, float dampen) {
    return value - (value - least(most(value, -limit), limit)) * dampen;
}

INLINE v3 limited(const stepping *step, const lanes *p, const emitter_place *home, v3 velocity) {
    const dc_motion *motion = step->motion;
    uint32_t flags = step->plan->emitter->flags;
    vf factor = most(over_life(step, p, &motion->limit_curve), splat(0.0F)) * p->scale;
    if (!(flags & DC_EMITTER_LIMIT_AXES)) {
        vf speed = root(most(dot3(velocity, velocity), splat(1.0e-20F)));
        return scale3(velocity, rein_in(speed, motion->limit * factor, motion->limit_dampen) / speed);
    }
    v3 own = flags & DC_EMITTER_LOCAL_LIMIT ? across(home->frame, velocity) : velocity;
    own = (v3){rein_in(own.x, motion->limit_axes[0] * factor, motion->limit_dampen),
               rein_in(own.y, motion->limit_axes[1] * factor, motion->limit_dampen),
               rein_in(own.z, motion->limit_axes[2] * factor, motion->limit_dampen)};
    return flags & DC_EMITTER_LOCAL_LIMIT ? along(home->frame, own) : own;
}

INLINE vf settled(vf value) {
    return (value + DC_SETTLING) - DC_SETTLING;
}

INLINE v3 accelerated(const stepping *step, uint32_t features, const lanes *p, const emitter_place *home) {
    const dc_motion *motion = step->motion;
    v3 velocity = add3(p->velocity, splat3(step->plan->pull));
    if (features & DC_DOES_SCALE) {
        velocity = add3(velocity, scale3(splat3(step->plan->own_pull), p->scale - 1.0F));
    }
    if (features & DC_DOES_BUOYANCY) {
        velocity.y =
            velocity.y + p->scale * (motion->buoyancy * step->plan->kick) * over_life(step, p, &motion->buoyancy_curve);
    }
    if (features & DC_DOES_FORCE) {
        v3 force = scale3(vector_over_life(step, p, motion->force, motion->force_curve), p->scale * step->plan->kick);
        bool local = (step->plan->emitter->flags & DC_EMITTER_LOCAL_FORCE) != 0;
        velocity = add3(velocity, local ? along(home->frame, force) : force);
    }
    if (features & DC_DOES_TURBULENCE) {
        velocity = add3(velocity, swirl(step, p));
    }
    if (features & DC_DOES_ATTRACTION) {
        velocity = add3(velocity, attraction(step, p, home));
    }
    velocity = scale3(velocity, splat(step->plan->damping));
    if (features & DC_DOES_LIMIT) {
        velocity = limited(step, p, home, velocity);
    }
    if (features & DC_DOES_SETTLE) {
        velocity = (v3){settled(velocity.x), settled(velocity.y), settled(velocity.z)};
    }
    return velocity;
}

/* Three numbers in -1..1 from one word. */
INLINE v3 spread_bits(vu bits) {
    const float unit = 2.0F / 1023.0F;
    return (v3){to_float(bits & 1023U) * unit - 1.0F, to_float(bits >> 10 & 1023U) * unit - 1.0F,
                to_float(bits >> 20 & 1023U) * unit - 1.0F};
}

INLINE v3 wandering(const stepping *step, const lanes *p) {
    const dc_motion *motion = step->motion;
    vf time = seconds_old(step, p) * motion->noise_frequency + share_of_bits(p->key);
    vu knot = to_whole(time);
    vf x = time - to_float(knot);
    vu seed = p->key + (knot + (uint32_t)DC_DRAW_NOISE) * DC_GOLDEN;
    v3 from = spread_bits(scramble(seed));
    v3 to = spread_bits(scramble(seed + DC_GOLDEN));
    return scale3(add3(from, scale3(subtract3(to, from), x * x * (3.0F - 2.0F * x))), p->scale * motion->noise);
}

INLINE v3 fluttering(const stepping *step, const lanes *p, vf size) {
    vf turns = seconds_old(step, p) * step->motion->flutter_frequency;
    return (v3){size * wave(turns + share_of_bits(p->key)), splat(0.0F),
                size * wave(turns * 0.8F + share_of_bits(p->key << 16))};
}

INLINE v3 rolling(const stepping *step, const lanes *p) {
    const dc_motion *motion = step->motion;
    vf turns = seconds_old(step, p) * motion->roll_frequency + share_of_bits(p->key);
    vf speed = p->birth_size * dc_clampf(motion->roll * motion->roll_frequency * DC_TAU, -100.0F, 100.0F);
    vf outward = speed * wave(turns) / root(p->at.x * p->at.x + p->at.z * p->at.z + 0.01F);
    return (v3){p->at.x * outward, speed * wave(turns + 0.25F), p->at.z * outward};
}

/* The velocity that it moves with in this tick. */
INLINE v3 travel(const stepping *step, uint32_t features, const lanes *p, const emitter_place *home) {
    const dc_motion *motion = step->motion;
    v3 total = features & DC_DOES_PACE ? scale3(p->velocity, over_life(step, p, &motion->pace)) : p->velocity;
    if (features & DC_DOES_DRIFT) {
        v3 drift = scale3(vector_over_life(step, p, motion->drift, motion->drift_curve), p->scale);
        bool local = (step->plan->emitter->flags & DC_EMITTER_LOCAL_DRIFT) != 0;
        total = add3(total, local ? along(home->frame, drift) : drift);
    }
    if (features & DC_DOES_WIND) {
        total = add3(total, scale3(splat3(step->scene->wind), splat(motion->wind)));
    }
    if (features & DC_DOES_FLUTTER) {
        v3 sway = fluttering(step, p, p->scale * motion->flutter);
        total.x = total.x + sway.x;
        total.z = total.z + sway.z;
    }
    if (features & DC_DOES_NOISE) {
        total = add3(total, wandering(step, p));
    }
    if (features & DC_DOES_ROLL) {
        total = add3(total, rolling(step, p));
    }
    return total;
}

/* The sine and cosine come from a ratio, whose squares add up to 1 whatever the polynomials' errors: an orbit must not
 * creep outwards. */
INLINE v3 orbited(const stepping *step, const lanes *p, const emitter_place *home, v3 at) {
    vf half_turns = (step->motion->orbit * (0.5F * DC_DT)) * over_life(step, p, &step->motion->orbit_curve);
    vf s = sine(half_turns);
    vf c = cosine(half_turns);
    vf twice = 2.0F / (s * s + c * c + 1.0e-20F);
    v3 axis = unit3(along(home->frame, splat3(step->motion->orbit_axis)));
    v3 side = cross3(axis, subtract3(at, home->at));
    return add3(at, add3(scale3(side, twice * s * c), scale3(cross3(axis, side), twice * s * s)));
}

/* In one tick, for a spin that no curve changes. */
INLINE vf steady_turn(const dc_motion *motion, vu key) {
    return motion->spin[0] * DC_DT + (motion->spin[1] - motion->spin[0]) * DC_DT * draw(key, DC_DRAW_SPIN);
}

INLINE vf spun(const stepping *step, const lanes *p, vf angle) {
    const dc_motion *motion = step->motion;
    vf rate = draw_from((dc_spread){motion->spin[0], motion->spin[1] - motion->spin[0]}, p->key, DC_DRAW_SPIN);
    rate = rate * over_life(step, p, &motion->spin_curve);
    rate = times_by_speed(rate, step->plan->tables, &motion->spin_by_speed, p->velocity, p->key, DC_DRAW_MOTION);
    return pick(has_bit(p->clock, DC_CLOCK_RESTING), angle, angle + rate * DC_DT);
}
