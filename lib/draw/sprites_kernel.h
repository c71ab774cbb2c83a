/* The one source of every dc_sprite_kernel. Whoever includes it first defines KERNEL, LANES, INLINE, the types
 * `floats`, `words` and `mask`, and these for a vector of LANES:
 *
 *     spread, less, has_any, choose, larger, smaller, root, to_floats, to_words, low_halves, lane_bits,
 *     load_shifts, store_records
 *
 * store_records writes each lane's `count` fields, a multiple of 4, one lane after another.
 * low_halves joins the low 16 bits of two words, with the first's lowest. */
#include "lib/sim/kernel/look_back.h"
#include "lib/sim/maths/maths.h"

typedef struct sprite {
    floats at[3], axis[3];
    floats velocity[3], speed; /* of a streak */
    floats width, height, angle, tile, depth;
    words red_green, blue_alpha, key;
} sprite;

INLINE floats load(const void *column, size_t index) {
    floats value;
    memcpy(&value, (const char *)column + 4 * index, sizeof value);
    return value;
}

INLINE words as_words(floats value) {
    words bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE floats as_floats(words bits) {
    return load(&bits, 0);
}

INLINE words load_words(const void *column, size_t index) {
    words value;
    memcpy(&value, (const char *)column + 4 * index, sizeof value);
    return value;
}

INLINE floats magnitude(floats value) {
    return as_floats(as_words(value) & 0x7FFFFFFFU);
}

INLINE floats nearest_whole(floats value) {
    return (value + DC_ROUNDER) - DC_ROUNDER;
}

INLINE floats whole_below(floats value) {
    floats whole = nearest_whole(value);
    return choose(less(value, whole), whole - 1.0F, whole);
}

INLINE floats along(const floats vector[3], const float axis[3]) {
    return vector[0] * axis[0] + vector[1] * axis[1] + vector[2] * axis[2];
}

INLINE floats length_of(const floats vector[3]) {
    return root(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

/* Within 1e-4, which is far less than a pixel. */
INLINE floats sine(floats turns) {
    floats x = turns - nearest_whole(turns);
    floats folded = 0.25F - magnitude(magnitude(x) - 0.25F);
    floats square = folded * folded;
    floats value = folded * (6.2812808F + square * (-41.095269F + square * 73.585515F));
    return as_floats(as_words(value) ^ (as_words(x) & 0x80000000U));
}

INLINE floats share_of(words bits) {
    return to_floats(bits >> 8) * (1.0F / 16777216.0F);
}

/* As dc_draw. */
INLINE floats draw(words key, uint32_t slot) {
    words luck = key + slot * DC_GOLDEN;
    luck = (luck ^ (luck >> 16)) * 0x7FEB352DU;
    luck = (luck ^ (luck >> 15)) * 0x846CA68BU;
    return share_of(luck ^ (luck >> 16));
}

/* Its height becomes its length. */
INLINE void measure_streak(const dc_sprite_run *run, sprite *s) {
    s->speed = length_of(s->velocity);
    s->height = s->speed * run->stretch_time + s->height * run->stretch_size;
}

#include "lib/draw/sprites_past.h"

INLINE void read_moment(const dc_sprite_run *run, size_t index, sprite *s, bool streak) {
    const dc_sprite_columns *columns = &run->columns;
    s->width = load(columns->size, index);
    s->height = columns->height != NULL ? load(columns->height, index) : s->width;
    s->red_green = load_words(columns->red_green, index);
    s->blue_alpha = load_words(columns->blue_alpha, index);
    if (streak) {
        DC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            s->velocity[axis] = load(columns->velocity[axis], index);
        }
        measure_streak(run, s);
        s->height = smaller(load(columns->longest, index), s->height);
    }
}

INLINE floats choose_tile(const dc_sprite_run *run, size_t index, words key) {
    floats tile = run->first_tile[0] + (run->first_tile[1] - run->first_tile[0]) * draw(key, DC_DRAW_FRAME);
    if (run->columns.frame != NULL) {
        tile += load(run->columns.frame, index);
    }
    float tiles = run->tiles_across * run->tiles_down;
    tile = whole_below(tile);
    return tile - tiles * whole_below((tile + 0.5F) / tiles);
}

INLINE void aim_streak(sprite *s) {
    mask moving = less(spread(1.0e-6F), s->speed);
    floats scale = -s->height / choose(moving, s->speed, spread(1.0F));
    s->axis[0] = choose(moving, s->velocity[0] * scale, spread(0.0F));
    s->axis[1] = choose(moving, s->velocity[1] * scale, scale);
    s->axis[2] = choose(moving, s->velocity[2] * scale, spread(0.0F));
}

INLINE mask in_view(const dc_frustum *frustum, const sprite *s, bool streak) {
    floats longest = larger(s->width, s->height);
    floats radius = streak ? magnitude(s->height) + 0.5F * s->width : 0.7072F * longest;
    floats side = s->depth * frustum->slope[0] + radius * frustum->secant[0];
    floats top = s->depth * frustum->slope[1] + radius * frustum->secant[1];
    return less(magnitude(along(s->at, frustum->right)), side) & less(magnitude(along(s->at, frustum->up)), top) &
           less(s->depth, radius + frustum->range);
}

INLINE void widen(float pixel, sprite *s, bool streak) {
    floats least = larger(s->depth * pixel, spread(1.0e-6F));
    floats width = larger(s->width, least);
    floats share = larger(s->width, spread(0.0F)) / width;
    s->width = width;
    if (!streak) {
        floats height = larger(s->height, least);
        share *= larger(s->height, spread(0.0F)) / height;
        s->height = height;
    }
    s->blue_alpha = (s->blue_alpha & 0xFFFFU) | to_words(to_floats(s->blue_alpha >> 16) * share + 0.5F) << 16;
}

/* Returns a bit for each lane that shows. */
INLINE uint32_t read_sprites(const dc_sprite_run *run, size_t index, uint32_t lanes, sprite *s, bool streak,
                             const timing *past, const way_back *usual) {
    const dc_sprite_columns *columns = &run->columns;
    floats shift[4];
    if (DC_USUALLY(lanes == LANES)) {
        load_shifts(run->shifts, columns->slot + index, shift);
    } else {
        uint32_t slots[LANES]; /* what lies past the column's end is no slot */
        for (uint32_t lane = 0; lane < LANES; lane++) {
            slots[lane] = columns->slot[index + (lane < lanes ? lane : 0)];
        }
        load_shifts(run->shifts, slots, shift);
    }
    s->at[0] = load(columns->at[0], index);
    s->at[1] = load(columns->at[1], index);
    s->at[2] = load(columns->at[2], index);
    s->key = load_words(columns->key, index);
    s->angle = columns->angle != NULL ? load(columns->angle, index) : spread(0.0F);
    if (past != NULL) {
        look_back(run, index, *past, usual, s, streak);
    } else {
        read_moment(run, index, s, streak);
    }
    s->at[0] += shift[0];
    s->at[1] += shift[1];
    s->at[2] += shift[2];
    s->tile = run->tiled ? choose_tile(run, index, s->key) : spread(0.0F);
    if (streak) {
        aim_streak(s);
    }
    mask shows = less(spread(0.0F), s->width * shift[3]) & has_any(s->blue_alpha, 0xFFFF0000U);
    if (run->frustum.culls || run->widens) {
        s->depth = along(s->at, run->frustum.forward);
        if (run->frustum.culls) {
            shows &= in_view(&run->frustum, s, streak);
        }
        if (run->widens) {
            widen(run->frustum.pixel, s, streak);
        }
    }
    return lane_bits(shows) & ((1U << lanes) - 1);
}

/* A word of two channels, turned so that the first lies first in memory. */
INLINE words channel_pair(words pair) {
    const uint16_t one = 1;
    return *(const uint8_t *)&one == 1 ? pair : pair << 16 | pair >> 16;
}

INLINE void write_instances(const sprite *s, uint8_t *out, bool streak) {
    const floats zero = {0};
    const words fields[12] = {as_words(s->at[0]),
                              as_words(s->at[1]),
                              as_words(s->at[2]),
                              as_words(s->width),
                              as_words(streak ? s->axis[0] : zero),
                              as_words(streak ? s->axis[1] : s->height),
                              as_words(streak ? s->axis[2] : zero),
                              as_words(streak ? zero : s->angle),
                              channel_pair(s->red_green),
                              channel_pair(s->blue_alpha),
                              as_words(s->tile),
                              as_words(share_of(s->key))};
    store_records(out, fields, 12);
}

/* From the middle of the quad to the middle of its right side and of its top. */
INLINE void billboard_arms(const dc_sprite_run *run, const sprite *s, floats right[3], floats up[3]) {
    floats cosine = spread(0.5F);
    floats turn = spread(0.0F);
    if (run->columns.angle != NULL) {
        cosine = 0.5F * sine(s->angle + 0.25F);
        turn = 0.5F * sine(s->angle);
    }
    DC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        right[axis] = (cosine * run->right[axis] + turn * run->up[axis]) * s->width;
        up[axis] = (cosine * run->up[axis] - turn * run->right[axis]) * s->height;
    }
}

INLINE void streak_arms(const dc_sprite_run *run, sprite *s, floats right[3], floats up[3]) {
    const floats side[3] = {s->axis[1] * s->at[2] - s->axis[2] * s->at[1],
                            s->axis[2] * s->at[0] - s->axis[0] * s->at[2],
                            s->axis[0] * s->at[1] - s->axis[1] * s->at[0]};
    floats scale = s->width * (0.5F * run->frustum.handedness) / (length_of(side) + 1.0e-12F);
    DC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        right[axis] = side[axis] * scale;
        up[axis] = s->axis[axis] * -0.5F;
        s->at[axis] -= up[axis];
    }
}

INLINE void set_corner(const dc_sprite_run *run, const sprite *s, words fields[8], const floats middle[3],
                       const floats arm[3], float side, floats u, floats v) {
    fields[0] = as_words(middle[0] + side * arm[0]);
    fields[1] = as_words(middle[1] + side * arm[1]);
    fields[2] = as_words(middle[2] + side * arm[2]);
    fields[3] = as_words(s->width * run->softness);
    fields[4] = as_words(u);
    fields[5] = as_words(v);
    fields[6] = channel_pair(s->red_green);
    fields[7] = channel_pair(s->blue_alpha);
}

INLINE void write_quads(const dc_sprite_run *run, sprite *s, uint8_t *out, bool streak) {
    floats right[3];
    floats up[3];
    if (streak) {
        streak_arms(run, s, right, up);
    } else {
        billboard_arms(run, s, right, up);
    }
    float wide = 1.0F / run->tiles_across;
    float tall = 1.0F / run->tiles_down;
    floats row = whole_below((s->tile + 0.5F) * wide);
    floats u = (s->tile - row * run->tiles_across) * wide;
    floats v = row * tall;
    const floats bottom[3] = {s->at[0] - up[0], s->at[1] - up[1], s->at[2] - up[2]};
    const floats top[3] = {s->at[0] + up[0], s->at[1] + up[1], s->at[2] + up[2]};
    words fields[32];
    set_corner(run, s, fields, bottom, right, -1.0F, u, v + tall);
    set_corner(run, s, fields + 8, bottom, right, 1.0F, u + wide, v + tall);
    set_corner(run, s, fields + 16, top, right, 1.0F, u + wide, v);
    set_corner(run, s, fields + 24, top, right, -1.0F, u, v);
    store_records(out, fields, 32);
}

/* Every lane has been written; this closes the gaps of those that do not show. */
INLINE uint32_t keep(uint8_t *out, size_t stride, uint32_t shown) {
    if (DC_USUALLY(shown == (1U << LANES) - 1)) {
        return LANES;
    }
    uint32_t kept = 0;
    for (uint32_t lane = 0; shown >> lane != 0; lane++) {
        if ((shown >> lane & 1U) != 0) {
            if (kept != lane) {
                memcpy(out + kept * stride, out + lane * stride, stride);
            }
            kept++;
        }
    }
    return kept;
}

INLINE uint32_t fill(const dc_sprite_run *run, uint32_t first, uint32_t count, uint8_t *out, bool streak, bool quads,
                     bool past) {
    const size_t stride = quads ? 4 * sizeof(dc_quad_vertex) : sizeof(dc_instance);
    uint32_t written = 0;
    const way_back usual = way_back_at(&run->past, spread(1.0F));
    timing next = past ? timing_at(&run->past, first) : (timing){0};
    for (uint32_t done = 0; done < count; done += LANES) {
        sprite s;
        timing when = next;
        if (past && done + LANES < count) {
            next = timing_at(&run->past, (size_t)first + done + LANES); /* so that nothing waits for its division */
        }
        uint32_t shown = read_sprites(run, (size_t)first + done, count - done < LANES ? count - done : LANES, &s,
                                      streak, past ? &when : NULL, &usual);
        if (shown == 0) {
            continue;
        }
        if (quads) {
            write_quads(run, &s, out + written * stride, streak);
        } else {
            write_instances(&s, out + written * stride, streak);
        }
        for (uint32_t lane = 0, at = written; run->owners != NULL && shown >> lane != 0; lane++) {
            run->owners[at] = run->columns.owner[first + done + lane];
            at += shown >> lane & 1U;
        }
        written += keep(out + written * stride, stride, shown);
    }
    return written;
}

INLINE uint32_t bits_in(uint32_t lanes) {
    lanes -= lanes >> 1 & 0x5555U;
    lanes = (lanes & 0x3333U) + (lanes >> 2 & 0x3333U);
    lanes = (lanes + (lanes >> 4)) & 0x0F0FU;
    return (lanes + (lanes >> 8)) & 0x1FU;
}

/* The compiler drops all that is only needed for writing. */
INLINE uint32_t count_shown(const dc_sprite_run *run, uint32_t first, uint32_t count, bool streak, bool past) {
    const way_back usual = way_back_at(&run->past, spread(1.0F));
    timing next = past ? timing_at(&run->past, first) : (timing){0};
    uint32_t shown = 0;
    for (uint32_t done = 0; done < count; done += LANES) {
        sprite s;
        timing when = next;
        if (past && done + LANES < count) {
            next = timing_at(&run->past, (size_t)first + done + LANES);
        }
        uint32_t lanes = count - done < LANES ? count - done : LANES;
        shown += bits_in(read_sprites(run, (size_t)first + done, lanes, &s, streak, past ? &when : NULL, &usual));
    }
    return shown;
}

INLINE uint32_t fill_any(const dc_sprite_run *run, uint32_t first, uint32_t count, void *out, bool past) {
    if (out == NULL) {
        return run->streak ? count_shown(run, first, count, true, past) : count_shown(run, first, count, false, past);
    }
    if (run->quads) {
        return run->streak ? fill(run, first, count, out, true, true, past)
                           : fill(run, first, count, out, false, true, past);
    }
    return run->streak ? fill(run, first, count, out, true, false, past)
                       : fill(run, first, count, out, false, false, past);
}

KERNEL(const dc_sprite_run *run, uint32_t first, uint32_t count, void *out) {
    const dc_sprite_run own = *run; /* which no store to `out` can change, so it can stay in registers */
    return own.past.clock != NULL ? fill_any(&own, first, count, out, true) : fill_any(&own, first, count, out, false);
}
