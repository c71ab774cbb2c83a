/* The sprite kernel in plain C. */
#include "lib/sim/draw/sprites.h"

#include <math.h>
#include <string.h>

#define KERNEL uint32_t dc_sprites_scalar
#define LANES 1U
#define INLINE static inline

typedef float floats;
typedef uint32_t words;
typedef int mask;

#define spread(value) (value)
#define choose(condition, yes, no) ((condition) ? (yes) : (no))
#define root sqrtf
#define to_floats(value) ((float)(value))
#define to_words(value) ((uint32_t)(value))
#define lane_bits(condition) ((uint32_t)(condition))

INLINE void load_shifts(const dc_shift *shifts, const uint32_t *slots, uint32_t lanes, floats shift[4]) {
    (void)lanes;
    memcpy(shift, &shifts[*slots], sizeof *shifts);
}

INLINE void store_rows(uint8_t *out, size_t stride, words a, words b, words c, words d) {
    const words row[4] = {a, b, c, d};
    (void)stride;
    memcpy(out, row, sizeof row);
}

#include "lib/sim/draw/sprites_kernel.h"
