/* Where particles start and which way they fly, in the emitter's own space. See dc_shape_kind. */

typedef struct ray {
    v3 from, toward;
} ray;

/* One vector of particles that are being born. */
typedef struct newborn {
    const dc_spawn *spawn;
    const dc_shape *shape;
    bool planar;
    bool sites_differ, figures_differ; /* between its lanes */
    uint32_t index, count;             /* among the spawn's particles */
    vu id, key;
    vf share; /* its place among those that are due with it */
} newborn;

/* One of the spawn's `words`, for each lane. */
INLINE vu own_word(const newborn *n, uint32_t word) {
    bool differs = word < DC_SITE_WORDS ? n->sites_differ : n->figures_differ;
    return differs ? load_words(n->spawn->gathered->rows[word] + n->index) : splat_word(n->spawn->words[word]);
}

INLINE vf own_float(const newborn *n, uint32_t word) {
    return from_bits(own_word(n, word));
}

INLINE v3 own_vector(const newborn *n, uint32_t word) {
    return (v3){own_float(n, word), own_float(n, word + 1), own_float(n, word + 2)};
}

INLINE axes own_axes(const newborn *n, uint32_t word) {
    return (axes){own_vector(n, word), own_vector(n, word + 3), own_vector(n, word + 6)};
}

INLINE vm is_zero(vf value) {
    return words_equal(bits_of(magnitude(value)), splat_word(0));
}

/* From a dc_spread. */
INLINE vf own_draw(const newborn *n, uint32_t word, uint32_t slot) {
    vf low = own_float(n, word);
    if (!n->figures_differ && dc_from_bits(n->spawn->words[word + 1]) == 0.0F) {
        return low;
    }
    vf width = own_float(n, word + 1);
    vf drawn = low + width * draw(n->key, slot);
    return n->figures_differ ? pick(is_zero(width), low, drawn) : drawn;
}

#define OWN_WORD(n, field) own_word(n, DC_SPAWN_WORD(field))
#define OWN(n, field) own_float(n, DC_SPAWN_WORD(field))
#define OWN_VECTOR(n, field) own_vector(n, DC_SPAWN_WORD(field))
#define OWN_AXES(n, field) own_axes(n, DC_SPAWN_WORD(field))
#define OWN_DRAW(n, field, slot) own_draw(n, DC_SPAWN_WORD(field), slot)

INLINE vf chance(const newborn *n, uint32_t index) {
    return draw(n->key, DC_DRAW_SHAPE + index);
}

/* Turns round the y axis. */
INLINE vf bearing(const newborn *n) {
    const dc_shape *shape = n->shape;
    vf place = n->share;
    if (shape->arc_mode == DC_ARC_RANDOM) {
        place = chance(n, 0);
    } else if (shape->arc_mode == DC_ARC_SPREAD) {
        /* An open arc has a particle at both of its ends. */
        place = shape->arc < 1.0F ? least(place / most(1.0F - OWN(n, per_id), splat(0.5F)), splat(1.0F)) : place;
    } else {
        place = OWN(n, arc_phase) + OWN(n, arc_sweep) * place;
        vf half = place * 0.5F;
        place =
            shape->arc_mode == DC_ARC_LOOP ? place - whole_part(place) : 2.0F * magnitude(half - nearest_whole(half));
    }
    if (shape->arc_step > 0.0F) {
        place = whole_part(place / shape->arc_step + 0.0001F) * shape->arc_step;
    }
    return place * shape->arc;
}

INLINE v3 on_sphere(vf turns, vf height) {
    vf ring = root(most(1.0F - height * height, splat(0.0F)));
    return (v3){ring * cosine(turns), height, ring * sine(turns)};
}

INLINE v3 on_circle(const newborn *n, vf turns) {
    vf zero = splat(0.0F);
    return n->planar ? (v3){cosine(turns), sine(turns), zero} : (v3){cosine(turns), zero, sine(turns)};
}

/* Evenly within the shape's angle of y. */
INLINE v3 jet(const newborn *n, bool on_arc) {
    if (n->planar) {
        vf turns = (2.0F * chance(n, 4) - 1.0F) * n->spawn->angle;
        return (v3){sine(turns), cosine(turns), splat(0.0F)};
    }
    float drop = n->spawn->angle == 0.0F ? 0.0F : 1.0F - dc_cos(n->spawn->angle);
    return on_sphere(on_arc ? bearing(n) : chance(n, 5), 1.0F - chance(n, 4) * drop);
}

/* A share of the radius that fills a shell of the shape's thickness evenly, in 1, 2 or 3 dimensions. */
INLINE vf depth(const newborn *n, int dimensions) {
    float inner = 1.0F - n->shape->thickness;
    if (inner == 1.0F) {
        return splat(1.0F);
    }
    float hollow = dimensions == 1 ? inner : inner * inner * (dimensions == 3 ? inner : 1.0F);
    vf measure = hollow + (1.0F - hollow) * chance(n, 1);
    if (dimensions == 1) {
        return measure;
    }
    return dimensions == 3 ? cube_root(measure) : root(measure);
}

INLINE ray from_sphere(const newborn *n) {
    bool half = n->shape->kind == DC_SHAPE_HEMISPHERE;
    v3 toward;
    if (n->planar) {
        toward = on_circle(n, bearing(n) * (half ? 0.5F : 1.0F));
    } else {
        toward = on_sphere(bearing(n), 1.0F - chance(n, 2) * (half ? 1.0F : 2.0F));
    }
    return (ray){scale3(toward, depth(n, n->planar ? 2 : 3) * OWN(n, size[0])), toward};
}

INLINE ray from_circle(const newborn *n) {
    v3 outward = on_circle(n, bearing(n));
    ray start = {scale3(outward, depth(n, 2) * OWN(n, size[0])), outward};
    if (!n->planar && n->spawn->angle != 0.0F) {
        start.toward = scale3(outward, splat(dc_cos(n->spawn->angle)));
        start.toward.y = splat(dc_sin(n->spawn->angle));
    }
    return start;
}

INLINE ray from_donut(const newborn *n) {
    v3 outward = on_circle(n, bearing(n));
    vf radius = depth(n, 2) * OWN(n, size[1]);
    vf turns = chance(n, 2);
    vf side = cosine(turns);
    /* There is more of a ring on its outside, so some of the inner points cross over. */
    side = pick(less(chance(n, 3) * OWN(n, size[0]), -side * radius), -side, side);
    v3 toward = scale3(outward, side);
    toward.y = n->planar ? toward.y : sine(turns);
    return (ray){add3(scale3(outward, OWN(n, size[0])), scale3(toward, radius)), toward};
}

INLINE ray from_cone(const newborn *n) {
    v3 base;
    if (n->planar) {
        vf share = depth(n, 1);
        base = (v3){pick(less(chance(n, 0), splat(0.5F)), -share, share), splat(0.0F), splat(0.0F)};
    } else {
        base = scale3(on_circle(n, bearing(n)), depth(n, 2));
    }
    v3 toward = scale3(base, splat(dc_sin(n->spawn->angle)));
    toward.y = splat(dc_cos(n->spawn->angle));
    ray start = {scale3(base, OWN(n, size[0])), unit3(toward)};
    if (n->shape->kind == DC_SHAPE_CONE_VOLUME) {
        start.from = add3(start.from, scale3(start.toward, chance(n, 2) * OWN(n, size[1])));
    }
    return start;
}

/* The line is the y axis, and is one long. */
INLINE ray from_line(const newborn *n) {
    vf along_it = bearing(n);
    vf turns = pick(is_zero(OWN(n, size[1])), chance(n, 2), along_it * OWN(n, size[1]));
    v3 outward = {cosine(turns), splat(0.0F), sine(turns)};
    ray start = {scale3(outward, depth(n, 2) * OWN(n, size[0])), outward};
    start.from.y = along_it;
    return start;
}

/* A box, or with `flat` a rectangle. A shell is the surface at a random depth: its sides then hold equal volumes,
 * while those of a bare surface go by their area. */
INLINE v3 in_box(const newborn *n, bool flat) {
    const v3 size = OWN_VECTOR(n, size);
    const vf one = splat(1.0F);
    v3 at = {chance(n, 0) - 0.5F, flat ? splat(0.0F) : chance(n, 2) - 0.5F, chance(n, 3) - 0.5F};
    if (n->shape->thickness < 1.0F) {
        vf height = flat ? one : magnitude(size.y);
        bool bare = n->shape->thickness == 0.0F;
        vf x_side = bare ? height * magnitude(size.z) : one;
        vf z_side = bare ? height * magnitude(size.x) : one;
        vf y_side = bare ? magnitude(size.x * size.z) : one;
        vf side = chance(n, 6) * (x_side + z_side + (flat ? splat(0.0F) : y_side));
        vf wall = pick(less(chance(n, 7), splat(0.5F)), splat(-0.5F), splat(0.5F));
        vm on_x = less(side, x_side);
        vm upright = less(side, flat ? splat(FLT_MAX) : x_side + z_side);
        at = (v3){pick(on_x, wall, at.x), pick(upright, at.y, wall), pick(but_not(upright, on_x), wall, at.z)};
        at = scale3(at, depth(n, flat ? 2 : 3));
    }
    at = (v3){at.x * size.x, at.y * size.y, at.z * size.z};
    return flat && n->planar ? (v3){at.x, at.z, splat(0.0F)} : at;
}

static ray from_table(const newborn *n) {
    uint32_t ids[WIDTH];
    uint32_t keys[WIDTH];
    float parts[6][WIDTH] = {{0}};
    store_words(ids, n->id);
    store_words(keys, n->key);
    for (uint32_t i = 0; i < n->count; i++) {
        float sample[6];
        dc_spawn_sample(n->spawn, ids[i], keys[i], sample, sample + 3);
        for (int k = 0; k < 6; k++) {
            parts[k][i] = sample[k];
        }
    }
    return (ray){{load(parts[0]), load(parts[1]), load(parts[2])}, {load(parts[3]), load(parts[4]), load(parts[5])}};
}

INLINE ray from_shape(const newborn *n) {
    uint32_t kind = n->shape->kind;
    ray start = {zero3(), zero3()};
    switch (kind) {
    case DC_SHAPE_SPHERE:
    case DC_SHAPE_HEMISPHERE:
        return from_sphere(n);
    case DC_SHAPE_CIRCLE:
        return from_circle(n);
    case DC_SHAPE_LINE:
        return from_line(n);
    case DC_SHAPE_DONUT:
        return from_donut(n);
    case DC_SHAPE_CONE:
    case DC_SHAPE_CONE_VOLUME:
        return from_cone(n);
    case DC_SHAPE_BOX:
    case DC_SHAPE_RECTANGLE:
        start.from = in_box(n, kind == DC_SHAPE_RECTANGLE);
        break;
    case DC_SHAPE_GRID:
    case DC_SHAPE_MESH:
        start = from_table(n);
        break;
    default:
        break;
    }
    if (kind != DC_SHAPE_POINT && (n->spawn->plan->emitter->flags & DC_EMITTER_OUTWARD)) {
        start.toward = unit3(start.from);
    } else if (kind != DC_SHAPE_MESH) {
        start.toward = jet(n, kind == DC_SHAPE_POINT);
    }
    return start;
}
