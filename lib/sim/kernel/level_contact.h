/* The vector side of collision: it finds the few lanes that need a ray. See walls.h. */

INLINE void spill3(float parts[3][DC_WIDEST], v3 value) {
    store(parts[0], value.x);
    store(parts[1], value.y);
    store(parts[2], value.z);
}

INLINE v3 refill3(float parts[3][DC_WIDEST]) {
    return (v3){load(parts[0]), load(parts[1]), load(parts[2])};
}

INLINE void spill_moves(dc_moves *moves, const stepping *step, const lanes *p, v3 before, uint32_t *from) {
    spill3(moves->from, before);
    spill3(moves->to, p->at);
    spill3(moves->velocity, p->velocity);
    store(moves->size, p->size);
    store_words(moves->clock, p->clock);
    moves->words = from;
    moves->stride = step->stride;
}

INLINE void refill_moves(dc_moves *moves, lanes *p) {
    p->at = refill3(moves->to);
    p->velocity = refill3(moves->velocity);
    p->clock = load_words(moves->clock);
}

INLINE void meet_solids(const stepping *step, lanes *p, v3 before, uint32_t *from, vm valid) {
    if (!step->scene->has_solid_room || (step->plan->features & DC_DOES_CARRY)) {
        return;
    }
    /* One that the ground has just stopped may have passed a wall on its way. */
    v3 move = subtract3(p->at, before);
    vm has_moved = valid & less(splat(0.0F), dot3(move, move));
    uint32_t moving = lanes_of(but_not(valid, has_bit(p->clock, DC_CLOCK_RESTING)) | has_moved);
    if (moving) {
        dc_moves moves;
        spill_moves(&moves, step, p, before, from);
        dc_moves_meet_solid_rooms(step->scene, step->plan, &moves, moving);
        refill_moves(&moves, p);
    }
}

/* ---- The level has the final word on every move, in a pass of its own after the step. That pass marks the
 * particles in doubt, and they are then settled together. ---- */

#if defined(USE_AVX2) || defined(USE_AVX512)
#define SURVEY dc_survey_avx2
#else
#define SURVEY dc_survey_plain
#endif

/* A stretch's points that no column has. */
typedef struct stretch_points {
    uint32_t wanted[3][DC_STRETCH], tip[3][DC_STRETCH];
} stretch_points;

/* Where a stretch's columns are. Each job has a short loop of its own, so that the CPU can overlap its vectors. */
typedef struct level_stretch {
    uint32_t *words, *before, *box;
    size_t stride;
    uint32_t first, end; /* its particles */
} level_stretch;

INLINE vm within_reach(vu word, vf away) {
    return less(magnitude(away) + DC_BOX_REACH_BASE, from_bits((word & DC_BOX_REACH) | dc_bits(DC_BOX_REACH_BASE)));
}

/* As dc_box_holds. */
INLINE vm box_holds(const uint32_t *box, size_t stride, v3 at) {
    vu x = load_words(box);
    vu y = load_words(box + stride);
    vu z = load_words(box + 2 * stride);
    vu first = load_words(box + 3 * stride);
    vu second = load_words(box + 4 * stride);
    v3 away =
        subtract3(at, (v3){from_bits(x & ~DC_BOX_REACH), from_bits(y & ~DC_BOX_REACH), from_bits(z & ~DC_BOX_REACH)});
    v3 normal = {to_float(first << 16), to_float(first), to_float(second << 16)};
    return within_reach(x, away.x) & within_reach(y, away.y) & within_reach(z, away.z) &
           less(to_float(second) * DC_BOX_HEIGHT_ONE, dot3(away, normal));
}

/* The length is right to 4%: halving a float's exponent gives about its root. */
INLINE v3 beyond(v3 at, v3 move, vf length) {
    return add3(at, scale3(move, length * from_bits(0x5F3759DFU - (bits_of(dot3(move, move) + 1.0e-12F) >> 1))));
}

/* The slower a particle goes, the longer its last look ahead holds good. Its first look is always early. */
INLINE vm is_time_to_feel(vu clock, v3 move) {
    vu age = clock >> DC_CLOCK_AGE_SHIFT & DC_CLOCK_LIFE;
    const float slow = DC_FEEL_STRIDE / (2 * DC_FEEL_TICKS);
    vf pace = dot3(move, move);
    vu between = pick_words(less(pace, splat(slow * slow / 16.0F)), splat_word(8 * DC_FEEL_TICKS - 1),
                            splat_word(4 * DC_FEEL_TICKS - 1));
    between = pick_words(less(pace, splat(slow * slow / 4.0F)), between, splat_word(2 * DC_FEEL_TICKS - 1));
    between = pick_words(less(pace, splat(slow * slow)), between, splat_word(DC_FEEL_TICKS - 1));
    return words_equal(age & between, splat_word(0)) | words_equal(age, splat_word(DC_FEEL_TICKS));
}

INLINE vu clocks_at(const level_stretch *s, uint32_t index) {
    return load_words(s->words + DC_COLUMN_CLOCK * s->stride + index);
}

INLINE vm valid_in_stretch(const level_stretch *s, uint32_t index) {
    return but_not(first_lanes(s->end - index), first_lanes(s->first - index));
}

INLINE vf size_from(const dc_plan *plan, vu clock, vu key, vf birth_size) {
    lanes p = {.clock = clock, .key = key, .birth_size = birth_size};
    p.life_share = life_share(plan, plan->features, &p);
    find_size(plan, plan->features, &p);
    return p.size;
}

/* For dc_doubts. */
static float size_of_one(const dc_plan *plan, const uint32_t *words, size_t stride) {
    if (plan->stores_size) {
        return dc_from_bits(words[DC_COLUMN_SIZE * stride]);
    }
    float sizes[WIDTH];
    store(sizes, size_from(plan, splat_word(words[DC_COLUMN_CLOCK * stride]), splat_word(words[DC_COLUMN_KEY * stride]),
                           from_bits(splat_word(words[DC_COLUMN_BIRTH_SIZE * stride]))));
    return sizes[0];
}

/* Takes the blocked part out of each move. Returns the particles that may be due to feel their way. */
INLINE uint64_t slide_on(const level_stretch *s, stretch_points *points) {
    uint64_t due = 0;
    for (uint32_t index = 0; index < s->end; index += WIDTH) {
        vm valid = valid_in_stretch(s, index);
        vu blocked = load_words(s->box + DC_BLOCKED_COLUMN * s->stride + index);
        const float unit = 1.0F / (DC_BLOCKED_ONE * 4194304.0F);
        v3 way = {to_float(blocked & DC_BLOCKED_PART), to_float(blocked << 10 & DC_BLOCKED_PART),
                  to_float(blocked << 20)};
        v3 at = load3(s->words + index, s->stride);
        store3(points->wanted[0] + index, DC_STRETCH, at);
        v3 move = only3(valid, subtract3(at, load3(s->before + index, s->stride)));
        at = subtract3(at, scale3(way, most(dot3(move, way), splat(0.0F)) * (unit * unit)));
        store3(s->words + index, s->stride, at);
        store3(points->tip[0] + index, DC_STRETCH, at);
        vu phase = clocks_at(s, index) & (DC_FEEL_TICKS - 1U) << DC_CLOCK_AGE_SHIFT;
        due |= (uint64_t)lanes_of(valid & words_equal(phase, splat_word(0))) << index;
    }
    return due;
}

/* Those of a vector whose time has come are no longer blocked, and their rays reach ahead. */
INLINE void feel_ahead(const dc_plan *plan, const level_stretch *s, uint32_t index, stretch_points *points) {
    const uint32_t *from = s->words + index;
    vu clock = clocks_at(s, index);
    vm valid = valid_in_stretch(s, index);
    v3 before = load3(s->before + index, s->stride);
    v3 at = load3(from, s->stride);
    vm feels = valid & is_time_to_feel(clock, only3(valid, subtract3(at, before)));
    uint32_t *blocked = s->box + DC_BLOCKED_COLUMN * s->stride + index;
    store_words(blocked, pick_words(feels, splat_word(0), load_words(blocked)));
    at = pick3(feels, load3(points->wanted[0] + index, DC_STRETCH), at);
    store3(s->words + index, s->stride, at);
    vf size = plan->stores_size ? only(valid, load(from + DC_COLUMN_SIZE * s->stride))
                                : size_from(plan, pick_words(valid, clock, splat_word(1)),
                                            load_words(from + DC_COLUMN_KEY * s->stride),
                                            only(valid, load(from + DC_COLUMN_BIRTH_SIZE * s->stride)));
    vf feel = clamp(size * DC_FEEL_SHARE, DC_LEAST_FEEL, DC_MOST_FEEL);
    store3(points->tip[0] + index, DC_STRETCH, beyond(at, only3(feels, subtract3(at, before)), feel));
}

/* A ray reaches ahead by the most clearance that its particle can have. */
INLINE void reach_ahead(const dc_plan *plan, const level_stretch *s, stretch_points *points) {
    const uint32_t *sizes = s->words + (plan->stores_size ? DC_COLUMN_SIZE : DC_COLUMN_BIRTH_SIZE) * s->stride;
    const float clearance = plan->stores_size ? plan->emitter->motion.clearance : plan->step.clearance;
    for (uint32_t index = 0; index < s->end; index += WIDTH) {
        vm valid = valid_in_stretch(s, index);
        v3 at = load3(s->words + index, s->stride);
        v3 move = only3(valid, subtract3(at, load3(s->before + index, s->stride)));
        vf ahead = least(only(valid, load(sizes + index)) * clearance, splat(DC_MAX_MAGNITUDE));
        store3(points->tip[0] + index, DC_STRETCH, beyond(at, move, ahead));
    }
}

/* A bit for each moving particle whose box does not hold its point. */
INLINE uint64_t outside_boxes(const level_stretch *s, dc_points points) {
    uint64_t outside = 0;
    for (uint32_t index = 0; index < s->end; index += WIDTH) {
        vm safe = box_holds(s->box + index, s->stride, load3(points.words + index, points.stride)) |
                  has_bit(clocks_at(s, index), DC_CLOCK_RESTING);
        outside |= (uint64_t)(lanes_of(safe) ^ ALL_LANES) << index;
    }
    return outside & UINT64_MAX >> (DC_STRETCH - s->end) & UINT64_MAX << s->first;
}

/* A bit for each particle that the ground or an enclosure has just stopped, perhaps beyond a face. */
DC_NOINLINE static uint64_t just_stopped(const level_stretch *s) {
    uint64_t stopped = 0;
    for (uint32_t index = 0; index < s->end; index += WIDTH) {
        vm rests = valid_in_stretch(s, index) & has_bit(clocks_at(s, index), DC_CLOCK_RESTING);
        v3 move = subtract3(only3(rests, load3(s->words + index, s->stride)),
                            only3(rests, load3(s->before + index, s->stride)));
        stopped |= (uint64_t)lanes_of(less(splat(0.0F), dot3(move, move))) << index;
    }
    return stopped;
}

INLINE void settle_stretch(const dc_plan *plan, const dc_scene *scene, const level_stretch *s) {
    stretch_points points;
    const dc_points at = {s->words, s->stride};
    dc_points wanted = at;
    dc_points tip = {points.tip[0], DC_STRETCH};
    if (plan->walls == DC_WALLS_SLIDE) {
        wanted = (dc_points){points.wanted[0], DC_STRETCH};
        for (uint64_t due = slide_on(s, &points); due != 0;) {
            uint32_t index = dc_lowest_in_stretch(due) / WIDTH * WIDTH;
            due &= ~((uint64_t)ALL_LANES << index);
            feel_ahead(plan, s, index, &points);
        }
    } else if (plan->step.clearance > 0.0F) {
        reach_ahead(plan, s, &points);
    } else {
        tip = at;
    }
    uint64_t doubtful = outside_boxes(s, tip);
    if (dc_leaves_boxes(plan)) {
        doubtful |= outside_boxes(s, (dc_points){s->before, s->stride});
    }
    if ((scene->has_plain && (plan->features & DC_DOES_GROUND)) ||
        (scene->has_solid_room && plan->walls == DC_WALLS_STOP)) {
        doubtful |= just_stopped(s);
    }
    if (doubtful) {
        SURVEY.settle(&(dc_doubts){wanted, tip, size_of_one, scene, plan, s->words, s->stride}, doubtful);
    }
}

/* A trail's newest point was laid where the step put the particle. */
static void mend_trails(const dc_plan *plan, const dc_batch *batch) {
    const uint32_t *clocks = dc_words(batch, DC_COLUMN_CLOCK);
    for (uint32_t i = 0; i < batch->count; i++) {
        for (uint32_t axis = 0; axis < 3 && dc_clock_age(clocks[i]) % plan->emitter->drawing.trail_interval == 0;
             axis++) {
            dc_words(batch, plan->trail + axis)[i] = dc_words(batch, DC_COLUMN_X + axis)[i];
        }
    }
}

DC_NOINLINE static void meet_level(const dc_plan *plan, const dc_scene *scene, const dc_batch *batch) {
    const size_t stride = batch->stride;
    const uint32_t head = batch->head;
    const uint32_t end = head + batch->count;
    for (uint32_t start = head / WIDTH * WIDTH, first = head - start; start < end; start += DC_STRETCH, first = 0) {
        uint32_t *words = batch->words + start;
        const level_stretch s = {words,
                                 words + plan->last_place * stride,
                                 words + plan->free_box * stride,
                                 stride,
                                 first,
                                 end - start < DC_STRETCH ? end - start : DC_STRETCH};
        settle_stretch(plan, scene, &s);
    }
    if (plan->trail) {
        mend_trails(plan, batch);
    }
}

/* Those of `hit` that a front reaches. `home` is their origins, in units. */
INLINE vm unsheltered(const stepping *step, const dc_front *front, const uint32_t *from, v3 home, vm hit) {
    uint32_t clear = 0;
    if (step->plan->free_box) {
        const uint32_t *box = from + step->plan->free_box * step->stride;
        v3 centre = scale3(subtract3(splat3(front->at), home), splat(DC_UNIT));
        clear =
            lanes_of(box_holds(box, step->stride, centre) & box_holds(box, step->stride, load3(from, step->stride)));
    }
    clear |= dc_front_reaches(&SURVEY, step->scene, front, (dc_points){from, step->stride}, lanes_of(hit) & ~clear);
    return hit & has_bit(splat_word(clear) >> lane_numbers(), 1);
}
