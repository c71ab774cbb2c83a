/* What particles meet: enclosures and the ground. `origin` points at the vector's first origin column. */

#define LAST_BOUNCE 0.5F /* m/s upwards; a weaker one is none */
#define CREEP 0.2F       /* m/s sideways; anything slower on the ground has come to rest */

/* A world coordinate in units, within DC_GROUND_EXTENT. */
INLINE vu in_units(vf metres, const uint32_t *origin) {
    return load_words(origin) + to_whole(clamp(metres, -65000.0F, 65000.0F) * (float)DC_UNITS_PER_METRE);
}

/* The scalar side of enclosures: from, to, velocity and size in `parts`. */
DC_NOINLINE static void hold_lanes(const stepping *step, const dc_room *room, uint32_t chosen, const uint32_t *origin,
                                   const uint32_t luck[WIDTH], float parts[10][WIDTH]) {
    for (; chosen; chosen &= chosen - 1) {
        uint32_t i = dc_lowest_bit(chosen);
        dc_passage passage = {.size = parts[9][i], .luck = luck[i]};
        for (size_t k = 0; k < 3; k++) {
            passage.origin[k] = (int32_t)origin[k * step->stride + i];
            passage.from[k] = parts[k][i];
            passage.to[k] = parts[3 + k][i];
            passage.velocity[k] = parts[6 + k][i];
        }
        if (dc_room_hold(room, &passage)) {
            for (int k = 0; k < 3; k++) {
                parts[3 + k][i] = passage.to[k];
                parts[6 + k][i] = passage.velocity[k];
            }
        }
    }
}

INLINE vf from_center(vf metres, const uint32_t *origin, int32_t center) {
    return metres + to_float(load_words(origin) - (uint32_t)center) * DC_UNIT;
}

/* Lanes that could have touched one of the room's walls. */
INLINE vm near_walls(const stepping *step, const dc_room *room, v3 at, vf reach, const uint32_t *origin, vm valid) {
    v3 q = {from_center(at.x, origin, room->box.center[0]), splat(0.0F),
            from_center(at.z, origin + 2 * step->stride, room->box.center[2])};
    vm close = valid & less(magnitude(q.x), reach + room->extent[0]) & less(magnitude(q.z), reach + room->extent[2]);
    if (!lanes_of(close) || room->moved) {
        return close;
    }
    q.y = from_center(at.y, origin + step->stride, room->box.center[1]);
    q = across(splat_axes(&room->box.frame), q);
    const float *half = room->box.half;
    vf outside = most(most(magnitude(q.x) - half[0], magnitude(q.y) - half[1]), magnitude(q.z) - half[2]);
    return close & less(magnitude(outside), reach);
}

INLINE void meet_walls(const stepping *step, lanes *p, v3 from, const uint32_t *origin, vm valid) {
    const dc_ledger *ledger = step->scene->ledger;
    v3 moved = subtract3(p->at, from);
    vf reach = magnitude(moved.x) + magnitude(moved.y) + magnitude(moved.z) + p->size * 0.34F + 0.05F;
    for (const dc_room *room = ledger->rooms; room < ledger->rooms + ledger->head.room_count; room++) {
        uint32_t chosen = lanes_of(near_walls(step, room, p->at, reach, origin, valid));
        if (chosen) {
            const vf all[10] = {from.x,  from.y,        from.z,        p->at.x,       p->at.y,
                                p->at.z, p->velocity.x, p->velocity.y, p->velocity.z, p->size};
            float parts[10][WIDTH];
            uint32_t luck[WIDTH];
            memcpy(parts, all, sizeof parts);
            store_words(luck, scramble(~p->key + (p->clock >> DC_CLOCK_AGE_SHIFT & DC_CLOCK_LIFE) * DC_GOLDEN));
            hold_lanes(step, room, chosen, origin, luck, parts);
            p->at = (v3){load(parts[3]), load(parts[4]), load(parts[5])};
            p->velocity = (v3){load(parts[6]), load(parts[7]), load(parts[8])};
        }
    }
}

INLINE vm between(vu value, int32_t low, int32_t high) {
    return words_less(splat_word((uint32_t)low - 32U), value) & words_less(value, splat_word((uint32_t)high + 32U));
}

INLINE vu unperched(vu clock) {
    vu perched = clock & DC_CLOCK_PERCHED;
    return clock & ~(perched | perched << 1);
}

/* The clock, with those that lie where the ground has changed no longer at rest. */
INLINE vu woken(const stepping *step, const lanes *p, const uint32_t *origin) {
    const dc_ground_box *ground = &step->scene->ground.changed;
    vm shaken = between(in_units(p->at.x, origin), ground->low[0], ground->high[0]) &
                between(in_units(p->at.z, origin + 2 * step->stride), ground->low[1], ground->high[1]);
    return pick_words(shaken, p->clock & ~DC_CLOCK_RESTING, p->clock);
}

/* The ground's height under each lane, from its origin. It may be too high where `bottom` is above it anyway. */
INLINE vf ground_level(const stepping *step, const lanes *p, vf bottom, const uint32_t *origin, vm moving) {
    vf floor = load(origin + 3 * step->stride);
    if (step->plan->emitter->flags & DC_EMITTER_FLAT_GROUND) {
        return floor;
    }
    const float unit = 1.0F / DC_FINE_PER_METRE;
    vu base = load_words(origin + step->stride) * (uint32_t)DC_FINE_PER_UNIT;
    vu height = splat_word((uint32_t)step->scene->ground.top);
    vm follows = has_bit(p->clock, DC_CLOCK_ON_GROUND);
    uint32_t low = lanes_of(moving & follows & less(bottom, to_float(height - base) * unit));
    if (low && !step->scene->ground.is_flat) {
        int32_t x[WIDTH];
        int32_t z[WIDTH];
        int32_t heights[WIDTH];
        store_words(x, in_units(p->at.x, origin));
        store_words(z, in_units(p->at.z, origin + 2 * step->stride));
        store_words(heights, height);
        dc_felt_heights(&step->scene->ground, x, z, low, heights);
        height = load_words(heights);
    }
    return pick(follows, to_float(height - base) * unit, floor);
}

/* Returns whether any lane has met it. */
INLINE bool meet_ground(const stepping *step, lanes *p, const uint32_t *origin, vm valid) {
    const dc_motion *motion = step->motion;
    vm moving = but_not(valid, has_bit(p->clock, DC_CLOCK_RESTING));
    vf clearance = p->size * motion->clearance;
    vf bottom = p->at.y - clearance;
    vf level = ground_level(step, p, bottom, origin, moving);
    vm hit = moving & less(bottom, level);
    if (!lanes_of(hit)) {
        return false;
    }
    p->at.y = pick(hit, level + clearance, p->at.y);
    vu clock = p->clock | DC_CLOCK_TOUCHED | (~p->clock & DC_CLOCK_TOUCHED) << 1;
    if (motion->ground == DC_GROUND_LAND) {
        p->clock = pick_words(hit, clock & ~DC_CLOCK_LIFE, p->clock);
        return true;
    }
    v3 after = scale3(p->velocity, splat(1.0F - motion->friction));
    after.y = most(p->velocity.y, p->velocity.y * -motion->bounce);
    vm spent = less(after.y, splat(LAST_BOUNCE));
    after.y = pick(spent & less(p->velocity.y, splat(0.0F)), splat(0.0F), after.y);
    /* What the air still moves never rests. */
    bool can_rest = step->plan->pull[1] < 0.0F && !(step->plan->features & DC_DOES_CARRY);
    vm rests = spent & less(after.x * after.x + after.z * after.z, splat(can_rest ? CREEP * CREEP : 0.0F));
    rests = motion->ground == DC_GROUND_STOP ? hit : rests;
    p->velocity = pick3(hit, pick3(rests, zero3(), after), p->velocity);
    p->clock = pick_words(hit, pick_words(rests, clock | DC_CLOCK_RESTING, clock), p->clock);
    return true;
}
