/* The sprite kernel in the compiler's own vectors of four: SSE2, NEON or simd128, whichever the target has. */
#include "lib/sim/draw/sprites.h"

#ifdef DC_SPRITES_X4
#include <math.h>
#include <string.h>

#define KERNEL uint32_t dc_sprites_x4
#define LANES 4U
#define INLINE static inline __attribute__((always_inline))

typedef float floats __attribute__((vector_size(16)));
typedef uint32_t words __attribute__((vector_size(16)));
typedef int32_t mask __attribute__((vector_size(16)));

#ifdef __clang__
#define shuffle __builtin_shufflevector
#else
#define shuffle(a, b, ...) __builtin_shuffle(a, b, (mask){__VA_ARGS__})
#endif
#define to_floats(value) __builtin_convertvector((mask)(value), floats)
#define to_words(value) ((words) __builtin_convertvector(value, mask))

INLINE floats spread(float value) {
    return (floats){value, value, value, value};
}

INLINE floats choose(mask condition, floats yes, floats no) {
    return (floats)((condition & (mask)yes) | (~condition & (mask)no));
}

INLINE floats root(floats value) {
    return (floats){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
}

INLINE uint32_t lane_bits(mask condition) {
    mask bits = condition & (mask){1, 2, 4, 8};
    bits |= shuffle(bits, bits, 2, 3, 0, 1);
    return (uint32_t)(bits[0] | bits[1]);
}

INLINE void store_rows(uint8_t *out, size_t stride, words a, words b, words c, words d) {
    const words pairs[4] = {shuffle(a, b, 0, 4, 1, 5), shuffle(c, d, 0, 4, 1, 5), shuffle(a, b, 2, 6, 3, 7),
                            shuffle(c, d, 2, 6, 3, 7)};
    const words rows[4] = {shuffle(pairs[0], pairs[1], 0, 1, 4, 5), shuffle(pairs[0], pairs[1], 2, 3, 6, 7),
                           shuffle(pairs[2], pairs[3], 0, 1, 4, 5), shuffle(pairs[2], pairs[3], 2, 3, 6, 7)};
    memcpy(out, &rows[0], sizeof *rows);
    memcpy(out + stride, &rows[1], sizeof *rows);
    memcpy(out + 2 * stride, &rows[2], sizeof *rows);
    memcpy(out + 3 * stride, &rows[3], sizeof *rows);
}

INLINE words shift_of(const dc_shift *shifts, const uint32_t *slots, uint32_t lanes, uint32_t lane) {
    words row;
    memcpy(&row, &shifts[slots[lane < lanes ? lane : 0]], sizeof row);
    return row;
}

INLINE void load_shifts(const dc_shift *shifts, const uint32_t *slots, uint32_t lanes, floats shift[4]) {
    store_rows((uint8_t *)shift, sizeof *shift, shift_of(shifts, slots, lanes, 0), shift_of(shifts, slots, lanes, 1),
               shift_of(shifts, slots, lanes, 2), shift_of(shifts, slots, lanes, 3));
}

#include "lib/sim/draw/sprites_kernel.h"
#endif
