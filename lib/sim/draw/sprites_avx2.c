/* The sprite kernel in AVX2. */
#include "lib/sim/draw/sprites.h"

#ifdef DC_SPRITES_AVX2
#include <immintrin.h>

#define KERNEL __attribute__((target("avx2"))) uint32_t dc_sprites_avx2
#define LANES 8U
#define INLINE static inline __attribute__((always_inline, target("avx2")))

typedef __m256 floats;
typedef uint32_t words __attribute__((vector_size(32)));
typedef int32_t mask __attribute__((vector_size(32)));

#define spread _mm256_set1_ps
#define choose(condition, yes, no) _mm256_blendv_ps(no, yes, (floats)(condition))
#define root _mm256_sqrt_ps
#define to_floats(value) _mm256_cvtepi32_ps((__m256i)(value))
#define to_words(value) ((words)_mm256_cvttps_epi32(value))
#define lane_bits(condition) ((uint32_t)_mm256_movemask_ps((floats)(condition)))

/* Within each half. */
INLINE void transpose(floats a, floats b, floats c, floats d, floats rows[4]) {
    const floats pairs[4] = {_mm256_shuffle_ps(a, b, 0x44), _mm256_shuffle_ps(c, d, 0x44),
                             _mm256_shuffle_ps(a, b, 0xEE), _mm256_shuffle_ps(c, d, 0xEE)};
    rows[0] = _mm256_shuffle_ps(pairs[0], pairs[1], 0x88);
    rows[1] = _mm256_shuffle_ps(pairs[0], pairs[1], 0xDD);
    rows[2] = _mm256_shuffle_ps(pairs[2], pairs[3], 0x88);
    rows[3] = _mm256_shuffle_ps(pairs[2], pairs[3], 0xDD);
}

INLINE void store_halves(uint8_t *out, size_t stride, floats halves) {
    _mm_storeu_ps((float *)(void *)out, _mm256_castps256_ps128(halves));
    _mm_storeu_ps((float *)(void *)(out + 4 * stride), _mm256_extractf128_ps(halves, 1));
}

INLINE void store_rows(uint8_t *out, size_t stride, words a, words b, words c, words d) {
    floats rows[4];
    transpose((floats)a, (floats)b, (floats)c, (floats)d, rows);
    store_halves(out, stride, rows[0]);
    store_halves(out + stride, stride, rows[1]);
    store_halves(out + 2 * stride, stride, rows[2]);
    store_halves(out + 3 * stride, stride, rows[3]);
}

INLINE floats two_shifts(const dc_shift *shifts, const uint32_t *slots, uint32_t lanes, uint32_t lane) {
    __m128 low = _mm_loadu_ps((const float *)&shifts[slots[lane < lanes ? lane : 0]]);
    __m128 high = _mm_loadu_ps((const float *)&shifts[slots[lane + 4 < lanes ? lane + 4 : 0]]);
    return _mm256_insertf128_ps(_mm256_castps128_ps256(low), high, 1);
}

INLINE void load_shifts(const dc_shift *shifts, const uint32_t *slots, uint32_t lanes, floats shift[4]) {
    if (lane_bits((words)_mm256_loadu_si256((const __m256i *)slots) == slots[0]) == 0xFFU) {
        const dc_shift *shared = &shifts[slots[0]];
        shift[0] = spread(shared->at[0]);
        shift[1] = spread(shared->at[1]);
        shift[2] = spread(shared->at[2]);
        shift[3] = spread(shared->shown);
    } else {
        transpose(two_shifts(shifts, slots, lanes, 0), two_shifts(shifts, slots, lanes, 1),
                  two_shifts(shifts, slots, lanes, 2), two_shifts(shifts, slots, lanes, 3), shift);
    }
}

#include "lib/sim/draw/sprites_kernel.h"
#endif
