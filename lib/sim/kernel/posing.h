/* The pass that follows the birth or the tick of particles with a rig: it moves, turns, sizes and paints them. */

#define FURTHEST_HELD 1.0e6F

/* One vector of a batch. Only `count` lanes are its own, so nothing is stored beyond them. */
typedef struct posing {
    const dc_plan *plan;
    uint32_t *common, *pose; /* in the first column of each */
    size_t stride;
    uint32_t count;
    moment now;
} posing;

INLINE posing begin_posing(const dc_plan *plan, const dc_batch *batch, uint32_t index) {
    posing p = {.plan = plan,
                .common = dc_words(batch, 0) + index,
                .pose = dc_words(batch, plan->pose) + index,
                .stride = batch->stride,
                .count = batch->count - index < WIDTH ? batch->count - index : WIDTH};
    vu clock = load_words(p.common + DC_COLUMN_CLOCK * p.stride);
    p.now = (moment){load_words(p.common + DC_COLUMN_KEY * p.stride),
                     to_float(clock >> DC_CLOCK_AGE_SHIFT & DC_CLOCK_LIFE), to_float(clock & DC_CLOCK_LIFE)};
    vu phase = load_words(p.common + DC_COLUMN_BIRTH_SIZE * p.stride) & plan->phase_mask;
    p.now.age = p.now.age + to_float(phase) * (1.0F / DC_PHASES);
    return p;
}

/* The other lanes hold stale words, which as floats could be slow. */
INLINE vf get(const posing *p, const uint32_t *first, size_t column) {
    return only(first_lanes(p->count), load(first + column * p->stride));
}

INLINE v3 get3(const posing *p, const uint32_t *first, size_t column) {
    return (v3){get(p, first, column), get(p, first, column + 1), get(p, first, column + 2)};
}

INLINE void set(const posing *p, uint32_t *first, size_t column, vf value) {
    store_some(first + column * p->stride, bits_of(value), p->count);
}

INLINE void set3(const posing *p, uint32_t *first, size_t column, v3 value) {
    set(p, first, column, value.x);
    set(p, first, column + 1, value.y);
    set(p, first, column + 2, value.z);
}

INLINE axes frame_of(const posing *p) {
    axes turn = {get3(p, p->pose, DC_POSE_FRAME), get3(p, p->pose, DC_POSE_FRAME + 3),
                 get3(p, p->pose, DC_POSE_FRAME + 6)};
    return stretched(turn, get3(p, p->pose, DC_POSE_FRAME_SCALE));
}

INLINE quaternion start_turn_of(const posing *p) {
    return (quaternion){get3(p, p->pose, DC_POSE_START_TURN), get(p, p->pose, DC_POSE_START_TURN + 3)};
}

/* From its base, in the world. */
DC_NOINLINE static void find_offset(const posing *p, const moment *when, v3 *offset) {
    v3 path = tween3(p->plan, DC_TWEEN_PATH, when, 0.0F);
    if (p->plan->rig->flags & DC_RIG_TURNS) {
        path = along(axes_of(start_turn_of(p)), path);
    }
    *offset = clamp3(along(frame_of(p), add3(get3(p, p->pose, DC_POSE_START), path)), FURTHEST_HELD);
}

INLINE quaternion own_turn(const posing *p) {
    const dc_rig *rig = p->plan->rig;
    v3 angles = tween3(p->plan, DC_TWEEN_TURN, &p->now, 0.0F);
    if (rig->flags & DC_RIG_TURN_AXIS) {
        return about(direction_or(draw_between3(rig->turn_axis, p->now.key, DC_DRAW_TURN_AXIS), 1), angles.x);
    }
    return from_angles(angles);
}

INLINE void orient(const posing *p) {
    const dc_rig *rig = p->plan->rig;
    v3 scale = get3(p, p->pose, DC_POSE_FRAME_SCALE);
    axes own = frame_of(p);
    if (rig->heading) {
        own = stretched(headed(rig->heading, get3(p, p->common, DC_COLUMN_VX)), scale);
    } else if (rig->tweens[DC_TWEEN_TURN] || (rig->flags & DC_RIG_TURNS)) {
        own = within(own, axes_of(after(start_turn_of(p), own_turn(p))));
    }
    v3 stretch = tween3(p->plan, DC_TWEEN_STRETCH, &p->now, 1.0F);
    set3(p, p->pose, DC_POSE_AXES, own.x);
    set3(p, p->pose, DC_POSE_AXES + 3, own.y);
    set3(p, p->pose, DC_POSE_AXES + 6, own.z);
    set3(p, p->pose, DC_POSE_STRETCH, stretch);
    if (!p->plan->emitter->rig) {
        return;
    }
    own = stretched(own, stretch);
    vf factor = root(most(most(dot3(own.x, own.x), dot3(own.y, own.y)), dot3(own.z, own.z)));
    if (dc_rig_bond(rig, DC_SCALE) == DC_BOND_NEVER) {
        /* Its size at birth has the emitter's scale in it already. */
        factor = factor / most(most(most(scale.x, scale.y), scale.z), splat(1.0e-12F));
    }
    vf size = get(p, p->common, DC_COLUMN_SIZE) * factor * get(p, p->pose, DC_POSE_PARENT_SIZE);
    set(p, p->common, DC_COLUMN_SIZE, least(size, splat(DC_MAX_MAGNITUDE)));
}

INLINE rgba unpack_color(const posing *p, const uint32_t *first, size_t column) {
    const float unit = 1.0F / DC_COLOR_ONE;
    vu low = load_words(first + column * p->stride);
    vu high = load_words(first + (column + 1) * p->stride);
    return (rgba){to_float(low & 0xFFFFU) * unit, to_float(low >> 16) * unit, to_float(high & 0xFFFFU) * unit,
                  to_float(high >> 16) * unit};
}

INLINE vf faded(const dc_fade *fade, vf ticks) {
    return clamp(ticks / dc_maxf(fade->seconds * (float)DC_TICK_RATE, 0.001F), 0.0F, 1.0F);
}

INLINE void repaint(const posing *p) {
    const dc_rig *rig = p->plan->rig;
    rgba color = multiply4(unpack_color(p, p->common, DC_COLUMN_RED_GREEN), paint_at(p->plan, DC_TWEEN_PAINT, &p->now));
    if (rig->fade_in.seconds > 0.0F) {
        color.a = color.a * clamp(cubic(rig->fade_in.slopes, faded(&rig->fade_in, p->now.age)), 0.0F, 1.0F);
    }
    if (rig->fade_out.seconds > 0.0F) {
        vf gone = 1.0F - faded(&rig->fade_out, p->now.life - 1.0F - p->now.age);
        color.a = color.a * clamp(1.0F - cubic(rig->fade_out.slopes, gone), 0.0F, 1.0F);
    }
    if (dc_rig_bond(rig, DC_COLOR) != DC_BOND_NEVER) {
        color = multiply4(color, unpack_color(p, p->pose, DC_POSE_PARENT_COLOR));
    }
    const float brightest = 65535.0F / DC_COLOR_ONE;
    store_some(p->common + DC_COLUMN_RED_GREEN * p->stride,
               (channel(color.r, brightest) & 0xFFFFU) | channel(color.g, brightest) << 16, p->count);
    store_some(p->common + DC_COLUMN_BLUE_ALPHA * p->stride,
               (channel(color.b, brightest) & 0xFFFFU) | channel(color.a, 1.0F) << 16, p->count);
}

DC_NOINLINE static void finish_posing(const posing *p) {
    if (p->plan->pose) {
        orient(p);
    }
    if (p->plan->painted) {
        repaint(p);
    }
}

/* `shift` is how far the held point goes in a tick. */
INLINE void add_held_velocity(const posing *p, v3 own, v3 shift) {
    set3(p, p->pose, DC_POSE_OWN_VELOCITY, own);
    set3(p, p->common, DC_COLUMN_VX, clamp3(add3(own, scale3(shift, splat((float)DC_TICK_RATE))), DC_MAX_MAGNITUDE));
}

/* ---- Birth ---- */

INLINE vf step_of(const posing *p, const dc_place *place) {
    uint32_t steps[WIDTH] = {0};
    const uint32_t *numbers = p->pose + DC_POSE_NUMBER * p->stride;
    const uint32_t *keys = p->common + DC_COLUMN_KEY * p->stride;
    for (uint32_t i = 0; i < p->count && place->steps > 1; i++) {
        uint32_t luck = dc_mix32(keys[i] + (DC_DRAW_PLACE + 11U) * DC_GOLDEN);
        steps[i] = (place->order == DC_STEPS_RANDOM ? luck : numbers[i]) % place->steps;
        steps[i] = place->order == DC_STEPS_BACKWARD ? place->steps - 1 - steps[i] : steps[i];
    }
    return to_float(load_words(steps));
}

INLINE v3 find_place(const posing *p, quaternion *turn) {
    const dc_place *place = &p->plan->rig->place;
    vu key = p->now.key;
    vf step = step_of(p, place);
    v3 at = draw_between3(place->at, key, DC_DRAW_PLACE);
    vf swept = blend(draw_between(place->from, key, DC_DRAW_PLACE + 6), draw_between(place->to, key, DC_DRAW_PLACE + 7),
                     step / (float)place->steps);
    const dc_frame world = DC_FRAME_IDENTITY;
    *turn = from_angles(
        add3(draw_between3(place->turn, key, DC_DRAW_PLACE + 3), scale3(splat3(world.axis[place->axis]), swept)));
    if (p->plan->rig->flags & DC_RIG_LINE) {
        v3 way = subtract3(draw_between3(place->line_to, key, DC_DRAW_PLACE + 8), at);
        return add3(at, scale3(way, step / dc_maxf((float)place->steps - 1.0F, 1.0F)));
    }
    return along(axes_of(*turn), at);
}

INLINE void find_start(const posing *p, const dc_spawn *spawn, uint32_t index) {
    const dc_rig *rig = p->plan->rig;
    quaternion turn = no_turn();
    v3 start = rig->place.steps ? find_place(p, &turn) : zero3();
    bool aimed = (rig->flags & DC_RIG_AIMED_BY_SHAPE) != 0;
    if (aimed || dc_takes_frame(p->plan)) {
        newborn n = begin_births(spawn);
        next_births(&n, index);
        ray shaped = from_shape(&n);
        start = dc_takes_frame(p->plan) ? add3(start, shaped.from) : start;
        turn = aimed ? after(turn, from_y_to(shaped.toward)) : turn;
    }
    turn = rig->flags & DC_RIG_TURNS ? turn : no_turn();
    set3(p, p->pose, DC_POSE_START, start);
    set3(p, p->pose, DC_POSE_START_TURN, turn.axis);
    set(p, p->pose, DC_POSE_START_TURN + 3, turn.real);
}

INLINE void pose_newborn(const posing *p, const dc_spawn *spawn, uint32_t index) {
    find_start(p, spawn, index);
    v3 offset;
    v3 next;
    find_offset(p, &p->now, &offset);
    find_offset(p, &(moment){p->now.key, p->now.age + 1.0F, p->now.life}, &next);
    v3 at = add3(get3(p, p->common, DC_COLUMN_X), offset);
    set3(p, p->common, DC_COLUMN_X, at);
    set3(p, p->common, p->plan->last_place, at);
    set3(p, p->pose, DC_POSE_HELD, add3(get3(p, p->pose, DC_POSE_BASE), offset));
    for (size_t point = 0; p->plan->trail && point < DC_TRAIL_POINTS; point++) {
        set3(p, p->common, p->plan->trail + 3 * point, at);
    }
    if (p->plan->before) {
        v3 first;
        find_offset(p, &(moment){p->now.key, splat(0.0F), p->now.life}, &first);
        set3(p, p->common, p->plan->before, add3(get3(p, p->common, p->plan->before), first));
    }
    v3 own = get3(p, p->common, DC_COLUMN_VX);
    if (spawn->parents && dc_takes_frame(p->plan)) {
        v3 inherited = scale3(from_parents(spawn->parents->velocity, index), splat(p->plan->emitter->birth.inherit));
        own = clamp3(add3(along(frame_of(p), subtract3(own, inherited)), inherited), DC_MAX_MAGNITUDE);
    }
    add_held_velocity(p, own, subtract3(next, offset));
}

DC_NOINLINE static void spawn_with_rig(const dc_spawn *spawn, dc_batch *batch) {
    const dc_plan *plan = spawn->plan;
    dc_spawn plain = *spawn;
    if (dc_takes_frame(plan)) {
        /* Each child has a frame of its own, so its shape and its velocity are put along that afterwards. */
        plain.place = (dc_frame){{{0}}};
        plain.launch = DC_FRAME_IDENTITY;
    }
    kernel_spawn(&plain, batch);
    if (plan->pose) {
        dc_pose_adopt(spawn, batch);
    }
    for (uint32_t i = 0; i < spawn->count; i += WIDTH) {
        posing p = begin_posing(plan, batch, batch->count - spawn->count + i);
        if (plan->pose) {
            pose_newborn(&p, spawn, i);
        }
        finish_posing(&p);
    }
}

/* ---- A tick ---- */

INLINE void move_with_held_point(const posing *p, const dc_scene *scene) {
    const dc_plan *plan = p->plan;
    v3 held;
    find_offset(p, &p->now, &held);
    held = add3(get3(p, p->pose, DC_POSE_BASE), held);
    vm resting = has_bit(load_words(p->common + DC_COLUMN_CLOCK * p->stride), DC_CLOCK_RESTING);
    v3 shift = pick3(resting, zero3(), subtract3(held, get3(p, p->pose, DC_POSE_HELD)));
    if (plan->free_box) {
        float parts[3][DC_WIDEST];
        spill3(parts, shift);
        dc_shifts_meet_level(scene, p->common, p->stride, p->count, parts);
        shift = refill3(parts);
    }
    v3 at = add3(get3(p, p->common, DC_COLUMN_X), shift);
    set3(p, p->pose, DC_POSE_HELD, held);
    set3(p, p->common, DC_COLUMN_X, at);
    add_held_velocity(p, get3(p, p->common, DC_COLUMN_VX), shift);
    if (plan->trail) {
        vf laps = whole_part(p->now.age) / (float)plan->emitter->drawing.trail_interval;
        vm laid = words_equal(bits_of(laps), bits_of(whole_part(laps)));
        set3(p, p->common, plan->trail, pick3(laid, at, get3(p, p->common, plan->trail)));
    }
}

DC_NOINLINE static void advance_and_collide(const dc_plan *plan, const dc_scene *scene, dc_batch *batch,
                                            dc_packing packing) {
    kernel_advance(plan, scene, batch, packing);
    if (plan->free_box) {
        meet_level(plan, scene, batch);
    }
}

DC_NOINLINE static void advance_with_rig(const dc_plan *plan, const dc_scene *scene, dc_batch *batch,
                                         dc_packing packing) {
    for (uint32_t axis = 0; plan->pose && batch->count > 0 && axis < 3; axis++) {
        memcpy(dc_words(batch, DC_COLUMN_VX + axis), dc_words(batch, plan->pose + DC_POSE_OWN_VELOCITY + axis),
               batch->count * sizeof(uint32_t));
    }
    advance_and_collide(plan, scene, batch, packing);
    for (uint32_t i = 0; i < batch->count; i += WIDTH) {
        posing p = begin_posing(plan, batch, i);
        if (plan->pose) {
            move_with_held_point(&p, scene);
        }
        finish_posing(&p);
    }
}

/* ---- What the world calls ---- */

static void spawn_any(const dc_spawn *spawn, dc_batch *batch) {
    (spawn->plan->pose || spawn->plan->painted ? spawn_with_rig : kernel_spawn)(spawn, batch);
}

DC_NOINLINE static void advance_with_extras(const dc_plan *plan, const dc_scene *scene, dc_batch *batch,
                                            dc_packing packing) {
    if (plan->last_look) {
        keep_for_drawing(plan, batch);
    }
    (dc_has_rig_pass(plan) ? advance_with_rig : advance_and_collide)(plan, scene, batch, packing);
}

static void advance_any(const dc_plan *plan, const dc_scene *scene, dc_batch *batch, dc_packing packing) {
    bool has_extras = plan->pose | plan->painted | plan->free_box;
    (has_extras ? advance_with_extras : kernel_advance)(plan, scene, batch, packing);
}

static uint64_t digest_any(const dc_plan *plan, const dc_batch *batch) {
    vu sum = splat_word(0);
    for (uint32_t i = 0; plan->pose && i < batch->count; i += WIDTH) {
        vu hash = load_words(dc_words(batch, DC_COLUMN_KEY) + i);
        for (uint32_t column = DC_POSE_AXES; column < DC_POSE_STRETCH + 3; column++) {
            hash = stir(hash, dc_words(batch, plan->pose + column) + i);
        }
        sum = sum + pick_words(first_lanes(batch->count - i), hash ^ hash >> 15, splat_word(0));
    }
    uint32_t sums[WIDTH];
    store_words(sums, sum);
    for (int i = 1; i < WIDTH; i++) {
        sums[0] += sums[i];
    }
    return kernel_digest(plan, batch) + sums[0];
}
