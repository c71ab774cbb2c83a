/* Gives birth. */

#define FURTHEST_BIRTH 1.0e6F

INLINE v3 scattered(const newborn *n, v3 toward) {
    vf turns = draw(n->key, DC_DRAW_SCATTER);
    v3 random = n->planar ? on_circle(n, turns) : on_sphere(turns, 1.0F - 2.0F * draw(n->key, DC_DRAW_SCATTER + 1));
    return unit3(add3(toward, scale3(subtract3(random, toward), splat(n->spawn->scatter))));
}

INLINE v3 from_parents(const float parts[3][DC_CHUNK + DC_WIDEST], uint32_t index) {
    return (v3){load(parts[0] + index), load(parts[1] + index), load(parts[2] + index)};
}

INLINE void set_going(const newborn *n, vf rest, lanes *p) {
    const dc_spawn *spawn = n->spawn;
    ray start = from_shape(n);
    if (spawn->scatter > 0.0F) {
        start.toward = scattered(n, start.toward);
    }
    vf speed = OWN_DRAW(n, speed, DC_DRAW_SPEED);
    v3 velocity = scale3(start.toward, speed);
    if (spawn->has_velocity) {
        velocity = add3(velocity,
                        (v3){OWN_DRAW(n, velocity[0], DC_DRAW_VELOCITY), OWN_DRAW(n, velocity[1], DC_DRAW_VELOCITY + 1),
                             OWN_DRAW(n, velocity[2], DC_DRAW_VELOCITY + 2)});
    }
    velocity = add3(along(OWN_AXES(n, launch), velocity), scale3(OWN_VECTOR(n, lean), speed));
    v3 at = add3(along(OWN_AXES(n, place), start.from), OWN_VECTOR(n, at));
    if (spawn->parents) {
        at = add3(at, from_parents(spawn->parents->at, n->index));
        velocity = add3(velocity, scale3(from_parents(spawn->parents->velocity, n->index),
                                         splat(spawn->plan->emitter->birth.inherit)));
    } else {
        if (spawn->swings) {
            at = add3(at, scale3(splat3(spawn->line_back), start.from.y * rest));
        }
        if (spawn->turns) {
            at = add3(turned_back(spawn, subtract3(at, splat3(spawn->pivot)), rest), splat3(spawn->pivot));
            velocity = turned_back(spawn, velocity, rest);
        }
        at =
            add3(at, scale3(OWN_VECTOR(n, trail_back), spawn->plan->timed ? rest : (1.0F - OWN(n, per_id)) - n->share));
        velocity = add3(velocity, OWN_VECTOR(n, inherited));
    }
    if (n->planar) {
        at.z = velocity.z = splat(0.0F);
    }
    if (spawn->plan->features & DC_DOES_GROUND) {
        at.y = most(at.y, spawn->parents ? splat(-FURTHEST_BIRTH) : OWN(n, floor));
    }
    p->at = clamp3(at, FURTHEST_BIRTH);
    p->velocity = clamp3(velocity, DC_MAX_MAGNITUDE);
}

INLINE void store_point(uint32_t *to, size_t stride, v3 at, uint32_t count) {
    store_some(to, bits_of(at.x), count);
    store_some(to + stride, bits_of(at.y), count);
    store_some(to + 2 * stride, bits_of(at.z), count);
}

INLINE void store_optional(const newborn *n, v3 birthplace, vf angle, uint32_t *to, size_t stride, uint32_t count) {
    const dc_plan *plan = n->spawn->plan;
    if (plan->angle) {
        store_some(to + plan->angle * stride, bits_of(angle), count);
    }
    if (plan->turn) {
        store_some(to + plan->turn * stride, bits_of(steady_turn(&plan->emitter->motion, n->key)), count);
    }
    if (plan->origin) {
#pragma GCC unroll 3
        for (uint32_t i = 0; i < 3; i++) {
            store_some(to + (plan->origin + i) * stride, own_word(n, DC_SPAWN_WORD(origin) + i), count);
        }
    }
    if (plan->features & DC_DOES_GROUND) {
        store_some(to + (plan->origin + 3) * stride, OWN_WORD(n, floor), count);
    }
    if (plan->tint) {
        store_some(to + plan->tint * stride, OWN_WORD(n, tint), count);
    }
    if (plan->early) {
        store_some(to + plan->early * stride, splat_word(0), count);
    }
    for (uint32_t i = 0; plan->trail && i < DC_TRAIL_POINTS; i++) {
        store_point(to + (plan->trail + 3 * i) * stride, stride, birthplace, count);
    }
    if (plan->scale) {
        store_some(to + plan->scale * stride, OWN_WORD(n, scale), count);
    }
    if (plan->last_place) {
        store_point(to + plan->last_place * stride, stride, birthplace, count);
    }
    if (plan->flown) {
        store_some(to + plan->flown * stride, splat_word(0), count);
    }
    if (plan->before) {
        store_point(to + plan->before * stride, stride, birthplace, count);
    }
    if (plan->odometer) {
        store_some(to + plan->odometer * stride, splat_word(0), count);
    }
}

INLINE void store_newborn(const newborn *n, const lanes *p, v3 birthplace, vf angle, uint32_t *to, size_t stride,
                          uint32_t count) {
#define PUT(column, value) store_some(to + (column)*stride, value, count);
    MOVING_COLUMNS(PUT, *p)
    PUT(DC_COLUMN_KEY, p->key)
    PUT(DC_COLUMN_SLOT, OWN_WORD(n, slot))
    PUT(DC_COLUMN_BIRTH_SIZE, bits_of(p->birth_size))
#undef PUT
    store_optional(n, birthplace, angle, to, stride, count);
}

INLINE newborn begin_births(const dc_spawn *spawn) {
    const dc_plan *plan = spawn->plan;
    newborn n;
    n.spawn = spawn;
    n.shape = &plan->emitter->shape;
    n.planar = (plan->features & DC_DOES_PLANAR) != 0;
    n.sites_differ = spawn->gathered != NULL;
    n.figures_differ = spawn->gathered && spawn->gathered->rows_used == DC_SPAWN_WORDS;
    return n;
}

/* Takes up the vector that starts at the spawn's i-th particle. */
INLINE void next_births(newborn *n, uint32_t i) {
    const dc_spawn *spawn = n->spawn;
    n->index = i;
    n->count = spawn->count - i < WIDTH ? spawn->count - i : WIDTH;
    n->id = spawn->ids ? load_words(spawn->ids + i) : lane_numbers() + (spawn->next_id + i);
    n->key = scramble(OWN_WORD(n, key_base) + n->id * DC_GOLDEN);
    n->share =
        spawn->parents ? load(spawn->parents->share + i) : to_float(n->id - OWN_WORD(n, first_id)) * OWN(n, per_id);
    n->share = only(first_lanes(n->count), n->share);
}

static void kernel_spawn(const dc_spawn *spawn, dc_batch *batch) {
    const dc_plan *plan = spawn->plan;
    const size_t stride = batch->stride;
    newborn n = begin_births(spawn);
    stepping step = begin_step(plan, spawn->scene, batch);
    /* Walls hold the newborn back by their size. */
    bool sized = plan->stores_size || !spawn->scene || spawn->scene->has_walls || spawn->scene->ledger->head.room_count;
    for (uint32_t i = 0; i < spawn->count; i += WIDTH) {
        next_births(&n, i);

        lanes p;
        p.key = n.key;
        p.life_share = p.size = splat(0.0F);
        p.red_green = p.blue_alpha = splat_word(0);
        p.scale = OWN(&n, scale);
        vf rest = spawn->aged ? rest_of_tick(&n) : splat(0.0F);
        set_going(&n, rest, &p);
        p.birth_size = clamp(OWN_DRAW(&n, diameter, DC_DRAW_SIZE), 0.0F, DC_MAX_MAGNITUDE);
        p.birth_size = from_bits(bits_of(p.birth_size) & ~plan->phase_mask);
        vf life = OWN_DRAW(&n, life, DC_DRAW_LIFE) * (float)DC_TICK_RATE + 0.5F;
        p.clock = to_whole(least(most(life, splat(1.0F)), OWN(&n, longest_life))) | OWN_WORD(&n, clock);
        v3 birthplace = p.at;
        vf angle = plan->angle ? OWN_DRAW(&n, turn, DC_DRAW_ANGLE) : splat(0.0F);
        if (spawn->aged) {
            age_newborn(&n, &step, &p, rest);
            if (plan->step.spin_varies) {
                angle = blend(angle, spun(&step, &p, angle), rest);
            } else if (plan->features & DC_DOES_SPIN) {
                angle = angle + steady_turn(step.motion, p.key) * rest;
            }
            p.at.y = plan->features & DC_DOES_GROUND ? most(p.at.y, least(birthplace.y, OWN(&n, floor))) : p.at.y;
        }

        /* What lies behind the newborn in a column is free, and a whole vector is much the quicker to store. */
        uint32_t *to = dc_words(batch, 0) + batch->count + i;
        uint32_t stored = batch->head + batch->count + i + WIDTH <= stride ? WIDTH : n.count;
        if (sized) {
            find_size(plan, plan->features, &p);
            store_some(to + DC_COLUMN_SIZE * stride, bits_of(p.size), stored);
        }
        if (plan->stores_look) {
            find_color(plan, plan->features, &p, OWN_WORD(&n, tint));
            store_some(to + DC_COLUMN_RED_GREEN * stride, p.red_green, stored);
            store_some(to + DC_COLUMN_BLUE_ALPHA * stride, p.blue_alpha, stored);
        }
        if (stored == WIDTH) {
            store_newborn(&n, &p, birthplace, angle, to, stride, WIDTH);
        } else {
            store_newborn(&n, &p, birthplace, angle, to, stride, n.count);
        }
    }
    batch->count += spawn->count;
}
