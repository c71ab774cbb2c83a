/* Time within a tick. A particle is born at its own moment, and `rest` is the share of the tick that is left then. */

enum { PLAIN_FEATURES = DC_DOES_SETTLE | DC_DOES_ALPHA | DC_DOES_MEAN };

INLINE vf life_share(const dc_plan *plan, uint32_t features, const lanes *p) {
    vu age = (p->clock >> (DC_CLOCK_AGE_SHIFT - DC_PHASE_BITS) & DC_CLOCK_LIFE << DC_PHASE_BITS) |
             (bits_of(p->birth_size) & plan->phase_mask);
    vf share = to_float(age) / to_float((p->clock & DC_CLOCK_LIFE) << DC_PHASE_BITS);
    if (features & DC_DOES_RING) {
        return plan->emitter->flags & DC_EMITTER_RING_LOOP ? share - whole_part(share) : least(share, splat(1.0F));
    }
    return share;
}

/* One tick of a particle that touches nothing. */
INLINE void fly(const stepping *step, uint32_t features, lanes *p, const emitter_place *home) {
    if ((features & DC_DOES_MEAN) && !(features & ~(PLAIN_FEATURES | COLOR_FITS))) {
        p->at = add3(add3(p->at, splat3(step->plan->lead)), scale3(p->velocity, splat(step->plan->stride)));
        p->velocity = accelerated(step, features, p, home);
        return;
    }
    lanes midway = *p;
    if (features & DC_DOES_MIDWAY) {
        midway.at = add3(p->at, scale3(p->velocity, splat(0.5F * DC_DT)));
        vf half_tick = 0.5F / most(to_float(p->clock & DC_CLOCK_LIFE), splat(1.0F));
        midway.life_share = most(p->life_share - half_tick, splat(0.0F));
    }
    v3 velocity = accelerated(step, features, &midway, home);
    midway.velocity = velocity;
    if (features & DC_DOES_MEAN) {
        midway.velocity = add3(velocity, scale3(subtract3(p->velocity, velocity), splat(step->plan->old_share)));
    }
    v3 at = add3(p->at, scale3(travel(step, features, &midway, home), splat(DC_DT)));
    if (features & DC_DOES_ORBIT) {
        at = orbited(step, &midway, home, at);
    }
    if (features & DC_DOES_PLANAR) {
        at.z = p->at.z;
        velocity.z = splat(0.0F);
    }
    p->at = at;
    p->velocity = velocity;
}

/* Format 2's short step: a dc_step_plan in this tick's wind. */
typedef struct coasting {
    float damping, stride, settling;
    float gain[3], lead[3], own_gain[3], own_lead[3];
} coasting;

INLINE coasting coasting_of(const dc_plan *plan, const dc_scene *scene, uint32_t features) {
    const dc_step_plan *step = &plan->step;
    coasting figures;
    figures.damping = plan->damping;
    figures.stride = plan->stride;
    figures.settling = step->settling;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        figures.gain[i] = step->gain[i];
        figures.lead[i] = features & DC_DOES_WIND ? step->lead[i] + scene->wind[i] * step->blown : step->lead[i];
        figures.own_gain[i] = step->own_gain[i];
        figures.own_lead[i] = step->own_lead[i];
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
    *velocity = features & DC_DOES_SETTLE ? *velocity - figures->settling : *velocity;
}

INLINE void coast(const coasting *figures, uint32_t features, lanes *p) {
    coast_along(figures, features, 0, p->scale, &p->at.x, &p->velocity.x);
    coast_along(figures, features, 1, p->scale, &p->at.y, &p->velocity.y);
    coast_along(figures, features, 2, p->scale, &p->at.z, &p->velocity.z);
}

INLINE vf rest_of_tick(const newborn *n) {
    const dc_spawn *spawn = n->spawn;
    vf rest = spawn->parents ? load(spawn->parents->rest + n->index)
                             : OWN(n, rest) - to_float(n->id - OWN_WORD(n, first_id)) * OWN(n, rest_step);
    return clamp(only(first_lanes(n->count), rest), 0.0F, 1.0F);
}

/* Undoes that share of the turn that the emitter has made in this tick. */
INLINE v3 turned_back(const dc_spawn *spawn, v3 vector, vf rest) {
    v3 axis = scale3(splat3(spawn->turn_back), rest);
    vf real = 1.0F + (spawn->turn_back[3] - 1.0F) * rest;
    v3 side = cross3(axis, vector);
    vf twice = 2.0F / (dot3(axis, axis) + real * real);
    return add3(vector, scale3(add3(scale3(side, real), cross3(axis, side)), twice));
}

INLINE void go_towards(lanes *p, const lanes *later, vf rest) {
    p->at = add3(p->at, scale3(subtract3(later->at, p->at), rest));
    p->velocity = add3(p->velocity, scale3(subtract3(later->velocity, p->velocity), rest));
}

/* With only these, `coast` is all of a particle's flight. */
enum {
    FLIGHT_FEATURES = DC_DOES_SETTLE | DC_DOES_MEAN | DC_DOES_SCALE | DC_DOES_WIND | DC_DOES_SPIN | DC_DOES_GROUND |
                      DC_DOES_CARRY | LOOK_FEATURES
};

DC_NOINLINE static void age_with_any_features(stepping *step, const uint32_t *slots, uint32_t count, lanes *p,
                                              const vf *rest) {
    emitter_place home = {zero3(), {zero3(), zero3(), zero3()}};
    if (step->plan->features & DC_DOES_EMITTER_PLACE) {
        home = find_emitter_place(step, slots, (1U << count) - 1);
    }
    lanes later = *p;
    fly(step, step->plan->features, &later, &home);
    go_towards(p, &later, *rest);
}

/* Runs the rest of the tick, and keeps its length in the low bits of the size. */
INLINE void age_newborn(const newborn *n, stepping *step, lanes *p, vf rest) {
    const dc_plan *plan = step->plan;
    if (plan->features & ~(uint32_t)FLIGHT_FEATURES) {
        uint32_t slots[WIDTH];
        store_words(slots, OWN_WORD(n, slot));
        lanes copy = *p; /* so that `p` can stay in registers */
        const vf share = rest;
        age_with_any_features(step, slots, n->count, &copy, &share);
        p->at = copy.at;
        p->velocity = copy.velocity;
    } else {
        const coasting figures = coasting_of(plan, step->scene, plan->features);
        lanes later = *p;
        coast(&figures, DC_DOES_SETTLE | DC_DOES_SCALE, &later);
        go_towards(p, &later, rest);
    }
    vu phase = to_whole(least(rest * (float)DC_PHASES + 0.5F, splat((float)(DC_PHASES - 1))));
    /* A size of 0 would become a denormal. */
    p->birth_size =
        from_bits(bits_of(p->birth_size) | bits_of(only(less(splat(1.0e-20F), p->birth_size), from_bits(phase))));
    p->life_share = life_share(plan, plan->features, p);
}
