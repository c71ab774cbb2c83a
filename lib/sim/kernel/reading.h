/* Size and colour for a reader, where the step has not stored them. They follow from the clock and the key. */
#include "lib/sim/kernel/straight.h"

INLINE vu on_line(const color_line *line, int i, vf share) {
    return bits_of(line->base[i] + line->slope[i] * share);
}

INLINE void read_look(const dc_plan *plan, uint32_t features, const color_line *line, lanes *p, vu tint) {
    find_size(plan, features, p);
    if (line->channels == 0) {
        find_color(plan, features, p, tint);
        return;
    }
    vf share = p->life_share;
    vu alpha = on_line(line, 3, share);
    if (line->channels == 3 && !(features & COLOR_FITS)) {
        vf curve = curve_at(plan->tables, &plan->emitter->look.alpha, share, p->key, DC_DRAW_COLOR);
        alpha = channel((plan->color_keys->base[3] + plan->color_keys->slope[3] * share) * curve, 1.0F);
    }
    p->red_green = low_halves(on_line(line, 0, share), on_line(line, 1, share));
    p->blue_alpha = low_halves(on_line(line, 2, share), alpha);
}

/* A copy of a plan that is_straight, and so has COLOR_FITS.
 * No store can reach it, so its figures stay in registers. */
typedef struct straight_plan {
    dc_plan plan;
    dc_key size;
    dc_color_key color;
} straight_plan;

INLINE void straighten(straight_plan *own, const dc_plan *plan) {
    own->plan = *plan;
    own->size = *plan->size_keys;
    own->color = *plan->color_keys;
    own->plan.size_keys = &own->size;
    own->plan.color_keys = &own->color;
    own->plan.size_key_count = own->plan.color_key_count = 1;
}

typedef struct look_columns {
    uint32_t *size, *red_green, *blue_alpha;
} look_columns;

INLINE look_columns look_columns_at(uint32_t *first, size_t stride) {
    return (look_columns){first + DC_COLUMN_SIZE * stride, first + DC_COLUMN_RED_GREEN * stride,
                          first + DC_COLUMN_BLUE_ALPHA * stride};
}

INLINE void store_look(look_columns to, size_t index, const lanes *p) {
    store(to.size + index, p->size);
    store_words(to.red_green + index, p->red_green);
    store_words(to.blue_alpha + index, p->blue_alpha);
}

INLINE void read_looks_with(uint32_t features, const dc_plan *plan, color_line line, const uint32_t *first,
                            size_t stride, size_t count, look_columns to) {
    for (size_t i = 0; i < count; i += WIDTH) {
        const uint32_t *from = first + i;
        lanes p = {.clock = load_words(from + DC_COLUMN_CLOCK * stride),
                   .key = load_words(from + DC_COLUMN_KEY * stride),
                   .birth_size = load(from + DC_COLUMN_BIRTH_SIZE * stride)};
        p.life_share = life_share(plan, features, &p);
        read_look(plan, features, &line, &p, load_words(from + plan->tint * stride));
        store_look(to, i, &p);
    }
}

/* Format 2's look for a plan that is_straight, as read_look gives it. Its slopes are for DC_PHASES times the share of
 * life, which is the quicker to find. */
typedef struct straight_look {
    vf size[2];
    vf color[2][4];
    vu phase_mask;
} straight_look;

INLINE straight_look straight_look_of(const dc_plan *plan) {
    const color_line line = color_line_of(plan);
    straight_look look = {{splat(plan->size_keys->base), splat(plan->size_keys->slope * (1.0F / DC_PHASES))}};
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        look.color[0][i] = splat(line.base[i]);
        look.color[1][i] = splat(line.slope[i] * (1.0F / DC_PHASES));
    }
    look.phase_mask = splat_word(plan->phase_mask);
    return look;
}

INLINE vf phases_a_tick(const straight_look *look, vu clock, const uint32_t *birth_size) {
    vu age = (clock >> (DC_CLOCK_AGE_SHIFT - DC_PHASE_BITS) & DC_CLOCK_LIFE << DC_PHASE_BITS) |
             (load_words(birth_size) & look->phase_mask);
    return to_float(age) / to_float(clock & DC_CLOCK_LIFE);
}

INLINE vu channels_on_line(const straight_look *look, int first, vf phases) {
    return low_halves(bits_of(look->color[0][first] + look->color[1][first] * phases),
                      bits_of(look->color[0][first + 1] + look->color[1][first + 1] * phases));
}

INLINE lanes straight_look_at(const straight_look *look, vf phases, const uint32_t *birth_size) {
    return (lanes){.size = least((look->size[0] + look->size[1] * phases) * load(birth_size), splat(DC_MAX_MAGNITUDE)),
                   .red_green = channels_on_line(look, 0, phases),
                   .blue_alpha = channels_on_line(look, 2, phases)};
}

/* Each division is started a vector early, so that nothing waits for it. `count` is not 0. */
INLINE void read_straight_looks(const dc_plan *plan, const uint32_t *first, size_t stride, size_t count,
                                look_columns to) {
    const straight_look look = straight_look_of(plan);
    const uint32_t *clocks = first + DC_COLUMN_CLOCK * stride;
    const uint32_t *sizes = first + DC_COLUMN_BIRTH_SIZE * stride;
    vf phases = phases_a_tick(&look, load_words(clocks), sizes);
    size_t i = 0;
    for (; i + WIDTH < count; i += WIDTH) {
        vf next = phases_a_tick(&look, load_words(clocks + i + WIDTH), sizes + i + WIDTH);
        const lanes p = straight_look_at(&look, phases, sizes + i);
        store_look(to, i, &p);
        phases = next;
    }
    const lanes last = straight_look_at(&look, phases, sizes + i);
    store_look(to, i, &last);
}

enum { LINE_VECTORS = DC_WIDEST / WIDTH };

/* The cache line at `index`. One that is written past the cache all at once leaves the CPU soonest. */
INLINE void read_straight_line(const straight_look *look, const uint32_t *clocks, const uint32_t *sizes, size_t index,
                               look_columns to) {
    vu words[DC_LOOK_COLUMNS][LINE_VECTORS];
#pragma GCC unroll 4
    for (size_t i = 0; i < LINE_VECTORS; i++) {
        const size_t at = index + i * WIDTH;
        const lanes p = straight_look_at(look, phases_a_tick(look, load_words(clocks + at), sizes + at), sizes + at);
        words[0][i] = bits_of(p.size);
        words[1][i] = p.red_green;
        words[2][i] = p.blue_alpha;
    }
    uint32_t *const columns[DC_LOOK_COLUMNS] = {to.size, to.red_green, to.blue_alpha};
#pragma GCC unroll 3
    for (size_t column = 0; column < DC_LOOK_COLUMNS; column++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < LINE_VECTORS; i++) {
            store_past_the_cache(columns[column] + index + i * WIDTH, words[column][i]);
        }
    }
}

/* Whole lines, from the start of one. */
DC_NOINLINE static void read_straight_lines(const dc_plan *plan, const uint32_t *first, size_t stride, size_t count,
                                            look_columns to) {
    const straight_look look = straight_look_of(plan);
    for (size_t i = 0; i < count; i += DC_WIDEST) {
        read_straight_line(&look, first + DC_COLUMN_CLOCK * stride, first + DC_COLUMN_BIRTH_SIZE * stride, i, to);
    }
}

DC_NOINLINE static void read_straight_format1(const dc_plan *restrict plan, const uint32_t *first, size_t stride,
                                              size_t count, look_columns to) {
    straight_plan own;
    straighten(&own, plan);
    read_looks_with(COLOR_FITS, &own.plan, (color_line){0}, first, stride, count, to);
}

/* It writes whole vectors. */
DC_NOINLINE static void read_looks(const dc_plan *restrict plan, const uint32_t *first, size_t stride, size_t count,
                                   look_columns to) {
    if (count == 0) {
        return;
    }
    if (!is_straight(plan)) {
        read_looks_with(plan->features & ~COLOR_FITS, plan, color_line_of(plan), first, stride, count, to);
    } else if (!plan->timed) {
        read_straight_format1(plan, first, stride, count, to);
    } else {
        read_straight_looks(plan, first, stride, count, to);
    }
}

static void kernel_store_looks(const dc_plan *plan, const dc_batch *batch) {
    const size_t stride = batch->stride;
    const bool vast = batch->count >= DC_VAST && plan->timed && is_straight(plan);
    uint32_t before = batch->head % (vast ? DC_WIDEST : WIDTH);
    uint32_t *first = dc_words(batch, 0) - before;
    if (vast) {
        read_straight_lines(plan, first, stride, before + batch->count, look_columns_at(first, stride));
        end_stores_past_the_cache();
    } else {
        read_looks(plan, first, stride, batch->count ? before + batch->count : 0, look_columns_at(first, stride));
    }
}
