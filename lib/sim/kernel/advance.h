/* One tick of a batch. The long step here can do anything, in one pass: age, move, and close up behind the dead. Most
 * emitters of format 2 take the short one of coasting.h, and the simplest that of bare.h. */

INLINE vm is_alive(const dc_plan *plan, uint32_t features, vu clock) {
    vu age = clock >> DC_CLOCK_AGE_SHIFT & DC_CLOCK_LIFE;
    vu life = clock & DC_CLOCK_LIFE;
    if (features & DC_DOES_RING) {
        return but_not(words_less(age, splat_word(plan->emitter->linger)), words_equal(life, splat_word(0)));
    }
    return words_less(age, life);
}

enum { FINDS_SIZE = 1 << 24 }; /* beside the dc_feature bits: something needs the size in this tick */

INLINE void lay_trail(const stepping *step, const lanes *p, uint32_t *trail) {
    vf laps =
        to_float(p->clock >> DC_CLOCK_AGE_SHIFT & DC_CLOCK_LIFE) / (float)step->plan->emitter->drawing.trail_interval;
    vm due = words_equal(bits_of(laps), bits_of(whole_part(laps)));
    if (!lanes_of(due)) {
        return;
    }
    const vf now[3] = {p->at.x, p->at.y, p->at.z};
    for (size_t column = 3 * DC_TRAIL_POINTS; column-- > 0;) {
        uint32_t *words = trail + column * step->stride;
        vf newer = column < 3 ? now[column] : load(words - 3 * step->stride);
        store(words, pick(due, newer, load(words)));
    }
}

/* Optional columns are changed where they lie, at `from`. */
INLINE void move_lanes(stepping *step, uint32_t features, lanes *p, uint32_t *from, vm valid) {
    const dc_plan *plan = step->plan;
    const uint32_t *origin = from + plan->origin * step->stride;
    emitter_place home = {zero3(), {zero3(), zero3(), zero3()}};
    if (features & DC_DOES_EMITTER_PLACE) {
        home = find_emitter_place(step, from + DC_COLUMN_SLOT * step->stride, lanes_of(valid));
    }
    if (features & (DC_DOES_GROUND | DC_DOES_WALLS | DC_DOES_SPIN)) {
        p->clock = unperched(p->clock);
    }
    if (features & DC_DOES_GROUND) {
        p->clock = (step->scene->ground.changed.any ? woken(step, p, origin) : p->clock) & ~DC_CLOCK_LANDING;
    }
    if (features & DC_DOES_WALLS) {
        p->clock = p->clock & ~DC_CLOCK_LANDING;
    }
    v3 before = p->at;
    p->scale =
        features & DC_DOES_SCALE ? pick(valid, load(from + plan->scale * step->stride), splat(1.0F)) : splat(1.0F);
    fly(step, features & ~(uint32_t)FINDS_SIZE, p, &home);
    if (features & (DC_DOES_GROUND | DC_DOES_WALLS)) {
        vm moving = is_moving(p->clock);
        p->at = pick3(moving, p->at, before);
        p->velocity = only3(moving, p->velocity);
    }
    p->size = splat(0.0F);
    if (features & FINDS_SIZE) {
        find_size(plan, features, p);
        store(from + DC_COLUMN_SIZE * step->stride, p->size);
    }
    if (plan->stores_look) {
        find_color(plan, features, p, load_words(from + plan->tint * step->stride));
        store_words(from + DC_COLUMN_RED_GREEN * step->stride, p->red_green);
        store_words(from + DC_COLUMN_BLUE_ALPHA * step->stride, p->blue_alpha);
    }
    if ((features & DC_DOES_GROUND) && step->scene->has_plain) {
        meet_ground(step, p, origin, valid);
    }
    if ((features & DC_DOES_CARRY) && step->scene->ledger->head.room_count) {
        meet_walls(step, p, before, origin, valid);
    }
    if ((features & DC_DOES_WALLS) && step->scene->has_solid_room) {
        meet_solids(step, p, before, from, valid);
    }
    if (features & DC_DOES_SPIN) {
        uint32_t *angle = from + plan->angle * step->stride;
        store(angle, spun(step, p, only(valid, load(angle))));
    }
    if (features & DC_DOES_TRAIL) {
        lay_trail(step, p, from + plan->trail * step->stride);
    }
}

/* Moves the columns that a step has not in hand. With `bare` they are only those that every particle has. */
INLINE void sift_the_rest(const dc_plan *plan, bool bare, uint32_t *to, const uint32_t *from, size_t stride,
                          const sieve *chosen) {
    sift(to + DC_COLUMN_KEY * stride, chosen, load_words(from + DC_COLUMN_KEY * stride));
    sift(to + DC_COLUMN_SLOT * stride, chosen, load_words(from + DC_COLUMN_SLOT * stride));
    sift(to + DC_COLUMN_BIRTH_SIZE * stride, chosen, load_words(from + DC_COLUMN_BIRTH_SIZE * stride));
    if (bare) {
        return;
    }
    if (plan->stores_size) {
        sift_columns(to, from, stride, DC_COLUMN_SIZE, DC_COLUMN_SIZE + (plan->stores_look ? DC_LOOK_COLUMNS : 1),
                     chosen);
    }
    sift_columns(to, from, stride, DC_COMMON_COLUMNS, plan->columns, chosen);
}

/* Leaves the vector's survivors in their place, or moves them up to the others. */
INLINE void put_back(const dc_plan *plan, bool bare, pass *run, size_t stride, const lanes *p, uint32_t present,
                     uint32_t alive) {
    if (stays_put(run, present, alive)) {
#define PUT(column, value) store_words(run->from + (column)*stride, value);
        MOVING_COLUMNS(PUT, *p)
#undef PUT
    } else {
        sieve chosen = sieve_of(alive, run->down);
        uint32_t *to = claim_room(run, &chosen);
#define PUT(column, value) sift(to + (column)*stride, &chosen, value);
        MOVING_COLUMNS(PUT, *p)
#undef PUT
        sift_the_rest(plan, bare, to, run->from, stride, &chosen);
    }
}

INLINE void advance_with(uint32_t features, const dc_plan *plan, const dc_scene *scene, dc_batch *batch,
                         dc_packing packing) {
    stepping step = begin_step(plan, scene, batch);
    const size_t stride = step.stride;
    pass run = begin_pass(batch, packing != DC_PACK_AT_START);
    for (; run.left > 0; next_vector(&run)) {
        fetch_ahead(&run, stride);
        vm valid = valid_lanes(&run);
        lanes p = load_lanes(run.from, stride, false, valid);
        if (plan->last_place) {
            store3(run.from + plan->last_place * stride, stride, p.at);
        }
        p.clock = p.clock + (1U << DC_CLOCK_AGE_SHIFT);
        p.life_share = life_share(plan, features, &p);
        move_lanes(&step, features, &p, run.from, valid);
        vm alive = packing == DC_KEEP_THE_DEAD ? valid : valid & is_alive(plan, features, p.clock);
        put_back(plan, false, &run, stride, &p, lanes_of(valid), lanes_of(alive));
    }
    end_pass(&run);
}

/* A second copy, so that most emitters pay for fewer tests and spilled registers. */
enum {
    RARE_FEATURES = DC_DOES_FORCE | DC_DOES_ATTRACTION | DC_DOES_LIMIT | DC_DOES_DRIFT | DC_DOES_ORBIT |
                    DC_DOES_EMITTER_PLACE | DC_DOES_PLANAR | DC_DOES_RING | DC_DOES_TRAIL
};

DC_NOINLINE static void advance_usual(uint32_t features, const dc_plan *restrict plan, const dc_scene *restrict scene,
                                      dc_batch *batch, dc_packing packing) {
    advance_with(features & ~(uint32_t)RARE_FEATURES, plan, scene, batch, packing);
}

DC_NOINLINE static void advance_rare(uint32_t features, const dc_plan *restrict plan, const dc_scene *restrict scene,
                                     dc_batch *batch, dc_packing packing) {
    advance_with(features, plan, scene, batch, packing);
}

DC_NOINLINE static void kernel_sweep(const dc_plan *restrict plan, dc_batch *batch, dc_packing packing) {
    const size_t stride = batch->stride;
    pass run = begin_pass(batch, packing != DC_PACK_AT_START);
    for (; run.left > 0; next_vector(&run)) {
        const uint32_t *from = run.from;
        uint32_t present = lanes_of(valid_lanes(&run));
        uint32_t alive =
            lanes_of(is_alive(plan, plan->features, load_words(from + DC_COLUMN_CLOCK * stride))) & present;
        if (!stays_put(&run, present, alive)) {
            sieve chosen = sieve_of(alive, run.down);
            uint32_t *to = claim_room(&run, &chosen);
#pragma GCC unroll 8
            for (size_t column = 0; column < DC_COLUMN_SIZE; column++) {
                sift(to + column * stride, &chosen, load_words(from + column * stride));
            }
            sift_the_rest(plan, false, to, from, stride, &chosen);
        }
    }
    end_pass(&run);
}

/* All the dead are among the first `count`, which end with a vector or with the batch. */
INLINE void sweep_oldest(const dc_plan *plan, dc_batch *batch, uint32_t count) {
    uint32_t younger = batch->count - count;
    uint32_t end = batch->head + count;
    batch->count = count;
    kernel_sweep(plan, batch, DC_PACK_AT_END);
    batch->head = younger > 0 ? end - batch->count : batch->head;
    batch->count += younger;
}

/* The short step rounds differently from the long one, so only the plan and the ledger may have a say in this. */
INLINE bool can_coast(const dc_plan *plan, const dc_scene *scene, uint32_t features) {
    bool enclosed = ((features & DC_DOES_WALLS) && scene->has_solid_room) ||
                    ((features & DC_DOES_CARRY) && scene->ledger->head.room_count);
    return plan->timed && !(features & ~(uint32_t)COASTING_FEATURES) && !plan->stores_look && !plan->step.spin_varies &&
           !enclosed;
}

INLINE uint32_t features_in(const dc_plan *plan, const dc_scene *scene) {
    return plan->features | (scene->has_walls && plan->walls != DC_WALLS_PASS ? DC_DOES_WALLS : 0U);
}

enum { BARE_FEATURES = DC_DOES_SETTLE | DC_DOES_MEAN | LOOK_FEATURES };

INLINE bool is_bare(const dc_plan *plan, uint32_t features, dc_packing packing) {
    return !(features & ~(uint32_t)BARE_FEATURES) && plan->columns == DC_COMMON_COLUMNS && !plan->stores_size &&
           packing != DC_KEEP_THE_DEAD;
}

/* bare.h */
static void advance_bare(const dc_plan *plan, const dc_scene *scene, dc_batch *batch, bool down);

static void kernel_advance(const dc_plan *plan, const dc_scene *scene, dc_batch *batch, dc_packing packing) {
    uint32_t features = features_in(plan, scene);
    if (scene->has_map && plan->is_shoved && scene->front_count) {
        shove(plan, scene, batch);
    }
    if (is_bare(plan, features, packing)) {
        advance_bare(plan, scene, batch, packing == DC_PACK_AT_END);
        return;
    }
    if (can_coast(plan, scene, features)) {
        uint32_t mortal = coast_batch(features, plan, scene, batch);
        if (packing == DC_PACK_AT_END && mortal > 0) {
            sweep_oldest(plan, batch, mortal);
        } else if (packing == DC_PACK_AT_START && (mortal > 0 || batch->head > 0)) {
            kernel_sweep(plan, batch, packing);
        }
        return;
    }
    if (plan->flown) {
        measure_flight(plan, batch);
    }
    bool sized = plan->stores_size || ((features & DC_DOES_GROUND) && plan->emitter->motion.clearance != 0.0F) ||
                 ((features & (DC_DOES_WALLS | DC_DOES_CARRY)) && scene->ledger->head.room_count);
    (features & RARE_FEATURES ? advance_rare : advance_usual)(features | (sized ? FINDS_SIZE : 0U), plan, scene, batch,
                                                              packing);
}

INLINE vu stir(vu hash, const uint32_t *words) {
    return ((hash << 13 | hash >> 19) ^ load_words(words)) * 0x85EBCA6BU;
}

static uint64_t kernel_digest(const dc_plan *plan, const dc_batch *batch) {
    const size_t stride = batch->stride;
    vu low = splat_word(0);
    vu high = splat_word(0);
    for (uint32_t i = 0; i < batch->count; i += WIDTH) {
        const uint32_t *from = dc_words(batch, 0) + i;
        vu a = load_words(from + DC_COLUMN_KEY * stride);
        vu b = plan->angle ? stir(a, from + plan->angle * stride) : ~a;
        for (size_t column = 0; column < DC_COLUMN_KEY / 2; column++) {
            a = stir(a, from + column * stride);
            b = stir(b, from + (column + DC_COLUMN_KEY / 2) * stride);
        }
        vm valid = first_lanes(batch->count - i);
        low = low + pick_words(valid, a ^ a >> 15, splat_word(0));
        high = high + pick_words(valid, b ^ b >> 15, splat_word(0));
    }
    uint32_t sums[2][WIDTH];
    store_words(sums[0], low);
    store_words(sums[1], high);
    for (int i = 1; i < WIDTH; i++) {
        sums[0][0] += sums[0][i];
        sums[1][0] += sums[1][i];
    }
    return (uint64_t)sums[1][0] << 32 | sums[0][0];
}
