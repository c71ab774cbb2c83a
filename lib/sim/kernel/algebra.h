/* maths.h, curves and 3D vectors, lane by lane. */

typedef struct v3 {
    vf x, y, z;
} v3;

typedef struct rgba {
    vf r, g, b, a;
} rgba;

/* A dc_frame for each lane. */
typedef struct axes {
    v3 x, y, z;
} axes;

INLINE vf clamp(vf value, float low, float high) {
    return least(most(value, splat(low)), splat(high));
}

INLINE vf magnitude(vf value) {
    return from_bits(bits_of(value) & 0x7FFFFFFFU);
}

INLINE vf blend(vf a, vf b, vf share) {
    return a + (b - a) * share;
}

/* For values that are not negative. */
INLINE vf whole_part(vf value) {
    return to_float(to_whole(value));
}

INLINE vf nearest_whole(vf value) {
    return (value + DC_ROUNDER) - DC_ROUNDER;
}

INLINE vf sine(vf turns) {
    vf x = clamp(turns - nearest_whole(turns), -0.5F, 0.5F);
    x = most(least(x, 0.5F - x), -0.5F - x);
    vf q = x * x;
    return x * (DC_SIN1 + q * (DC_SIN3 + q * (DC_SIN5 + q * (DC_SIN7 + q * DC_SIN9))));
}

INLINE vf cosine(vf turns) {
    return sine(turns + 0.25F);
}

/* Two parabolas that pass for a sine, where only the look matters. */
INLINE vf wave(vf turns) {
    vf x = turns - nearest_whole(turns);
    return x * most(8.0F - 16.0F * magnitude(x), splat(0.0F));
}

/* Of a value in 0..1: a guess from a third of the exponent, then Newton's method. */
INLINE vf cube_root(vf value) {
    vf held = most(value, splat(1.0e-12F));
    vf guess = from_bits(to_whole(to_float(bits_of(held)) * (1.0F / 3.0F)) + 0x2A510680U);
    for (int i = 0; i < 3; i++) {
        guess = (guess + guess + held / (guess * guess)) * (1.0F / 3.0F);
    }
    return least(guess, splat(1.0F));
}

INLINE vu scramble(vu x) {
    x = (x ^ (x >> 16)) * load_words(dc_mix_factors[0]);
    x = (x ^ (x >> 15)) * load_words(dc_mix_factors[1]);
    return x ^ (x >> 16);
}

INLINE vf share_of_bits(vu bits) {
    return to_float(bits >> 8) * (1.0F / 16777216.0F);
}

INLINE vf draw(vu key, uint32_t slot) {
    return share_of_bits(scramble(key + slot * DC_GOLDEN));
}

INLINE vf draw_from(dc_spread spread, vu key, uint32_t slot) {
    return spread.width == 0.0F ? splat(spread.low) : spread.low + spread.width * draw(key, slot);
}

INLINE v3 splat3(const float value[3]) {
    return (v3){splat(value[0]), splat(value[1]), splat(value[2])};
}

INLINE v3 zero3(void) {
    return (v3){splat(0.0F), splat(0.0F), splat(0.0F)};
}

INLINE v3 add3(v3 a, v3 b) {
    return (v3){a.x + b.x, a.y + b.y, a.z + b.z};
}

INLINE v3 subtract3(v3 a, v3 b) {
    return (v3){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE v3 scale3(v3 a, vf factor) {
    return (v3){a.x * factor, a.y * factor, a.z * factor};
}

INLINE v3 pick3(vm mask, v3 yes, v3 no) {
    return (v3){pick(mask, yes.x, no.x), pick(mask, yes.y, no.y), pick(mask, yes.z, no.z)};
}

INLINE v3 only3(vm mask, v3 a) {
    return (v3){only(mask, a.x), only(mask, a.y), only(mask, a.z)};
}

INLINE v3 clamp3(v3 a, float size) {
    return (v3){clamp(a.x, -size, size), clamp(a.y, -size, size), clamp(a.z, -size, size)};
}

INLINE vf dot3(v3 a, v3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE v3 cross3(v3 a, v3 b) {
    return (v3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

INLINE v3 unit3(v3 a) {
    return scale3(a, 1.0F / root(most(dot3(a, a), splat(1.0e-20F))));
}

INLINE axes splat_axes(const dc_frame *frame) {
    return (axes){splat3(frame->axis[0]), splat3(frame->axis[1]), splat3(frame->axis[2])};
}

INLINE v3 along(axes frame, v3 a) {
    return add3(add3(scale3(frame.x, a.x), scale3(frame.y, a.y)), scale3(frame.z, a.z));
}

INLINE v3 across(axes frame, v3 a) {
    return (v3){dot3(frame.x, a), dot3(frame.y, a), dot3(frame.z, a)};
}

INLINE v3 load3(const uint32_t *from, size_t stride) {
    return (v3){load(from), load(from + stride), load(from + 2 * stride)};
}

INLINE void store3(uint32_t *to, size_t stride, v3 a) {
    store(to, a.x);
    store(to + stride, a.y);
    store(to + 2 * stride, a.z);
}

/* There is at least one key. */
INLINE vf keys_at(const dc_key *keys, uint32_t count, vf x) {
    vf base = splat(keys[0].base);
    vf slope = splat(keys[0].slope);
    for (uint32_t i = 1; i < count; i++) {
        vm before = less(x, splat(keys[i].from));
        base = pick(before, base, splat(keys[i].base));
        slope = pick(before, slope, splat(keys[i].slope));
    }
    return base + slope * x;
}

INLINE vf slice_at(const dc_tables *tables, dc_slice slice, vf x) {
    return slice.count ? keys_at(tables->keys + slice.first, slice.count, x) : splat(1.0F);
}

INLINE vf curve_at(const dc_tables *tables, const dc_curve *curve, vf x, vu key, uint32_t slot) {
    vf value = slice_at(tables, curve->keys, x);
    return curve->other.count ? blend(value, slice_at(tables, curve->other, x), draw(key, slot)) : value;
}

INLINE rgba splat4(const float value[4]) {
    return (rgba){splat(value[0]), splat(value[1]), splat(value[2]), splat(value[3])};
}

INLINE rgba pick4(vm mask, rgba yes, rgba no) {
    return (rgba){pick(mask, yes.r, no.r), pick(mask, yes.g, no.g), pick(mask, yes.b, no.b), pick(mask, yes.a, no.a)};
}

INLINE rgba multiply4(rgba a, rgba b) {
    return (rgba){a.r * b.r, a.g * b.g, a.b * b.b, a.a * b.a};
}

INLINE rgba color_keys_at(const dc_color_key *keys, uint32_t count, vf x) {
    rgba base = splat4(keys[0].base);
    rgba slope = splat4(keys[0].slope);
    for (uint32_t i = 1; i < count; i++) {
        vm before = less(x, splat(keys[i].from));
        base = pick4(before, base, splat4(keys[i].base));
        slope = pick4(before, slope, splat4(keys[i].slope));
    }
    return (rgba){base.r + slope.r * x, base.g + slope.g * x, base.b + slope.b * x, base.a + slope.a * x};
}

INLINE rgba color_slice_at(const dc_tables *tables, dc_slice slice, vf x) {
    static const float white[4] = {1, 1, 1, 1};
    return slice.count ? color_keys_at(tables->color_keys + slice.first, slice.count, x) : splat4(white);
}

INLINE rgba toward_other(const dc_tables *tables, const dc_gradient *gradient, rgba color, vf x, vu key) {
    if (gradient->other.count == 0) {
        return color;
    }
    rgba other = color_slice_at(tables, gradient->other, x);
    vf share = draw(key, DC_DRAW_COLOR);
    return (rgba){blend(color.r, other.r, share), blend(color.g, other.g, share), blend(color.b, other.b, share),
                  blend(color.a, other.a, share)};
}

INLINE rgba gradient_at(const dc_tables *tables, const dc_gradient *gradient, vf x, vu key) {
    return toward_other(tables, gradient, color_slice_at(tables, gradient->keys, x), x, key);
}

INLINE vf speed_share(const dc_speed_curve *curve, v3 velocity) {
    vf speed = root(dot3(velocity, velocity));
    return clamp((speed - curve->slow) / dc_maxf(curve->fast - curve->slow, 1.0e-6F), 0.0F, 1.0F);
}

INLINE vf times_by_speed(vf value, const dc_tables *tables, const dc_speed_curve *curve, v3 velocity, vu key,
                         uint32_t slot) {
    if (curve->curve.keys.count == 0) {
        return value;
    }
    return value * curve_at(tables, &curve->curve, speed_share(curve, velocity), key, slot);
}
