/* The vector types, for the width and instruction set that the including file has chosen with WIDTH and one of
 * USE_SSE2, USE_AVX2, USE_AVX512, USE_NEON or USE_SIMD128. With none it is plain C, one lane wide.
 *
 * vf holds floats and vu unsigned words; C's operators work on both, also against a scalar. vm is a mask of lanes. */
#ifndef DC_SIM_KERNEL_VECTOR_H
#define DC_SIM_KERNEL_VECTOR_H

#define INLINE DC_INLINE

#define ALL_LANES ((1U << WIDTH) - 1)

#if WIDTH == 1
#include "lib/sim/kernel/vector_scalar.h"
#else
#include "lib/sim/kernel/vector_wide.h"
#endif

INLINE vf load(const void *from) {
    vf value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE vu load_words(const void *from) {
    vu value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store(void *to, vf value) {
    memcpy(to, &value, sizeof value);
}

INLINE void store_words(void *to, vu value) {
    memcpy(to, &value, sizeof value);
}

/* To a whole vector's place, in a line that will not be needed soon: where the CPU allows, without first reading it.
 * The last of them must be followed by the second function. */
INLINE void store_past_the_cache(void *to, vu value) {
#if defined(USE_AVX512)
    _mm512_stream_si512(to, (__m512i)value);
#elif defined(USE_AVX2)
    _mm256_stream_si256(to, (__m256i)value);
#elif defined(USE_SSE2)
    _mm_stream_si128(to, (__m128i)value);
#else
    store_words(to, value);
#endif
}

INLINE void end_stores_past_the_cache(void) {
#if defined(USE_AVX512) || defined(USE_AVX2) || defined(USE_SSE2)
    _mm_sfence();
#endif
}

INLINE vu lane_numbers(void) {
    static const uint32_t numbers[DC_WIDEST] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_words(numbers);
}

INLINE vm first_lanes(uint32_t count) {
    return words_less(lane_numbers(), splat_word(count));
}

INLINE vu pick_words(vm mask, vu yes, vu no) {
    return bits_of(pick(mask, from_bits(yes), from_bits(no)));
}

INLINE vm has_bit(vu words, uint32_t bit) {
    return words_equal(words & bit, splat_word(bit));
}

/* The low 16 bits of each, with the first's lowest. */
INLINE vu low_halves(vu first, vu second) {
#if defined(USE_AVX2)
    return (vu)_mm256_blend_epi16((__m256i)first, (__m256i)(second << 16), 0xAA);
#else
    return (first & 0xFFFFU) | second << 16;
#endif
}

INLINE vf only(vm mask, vf value) {
#if WIDTH == 1 || defined(USE_AVX512)
    return pick(mask, value, splat(0.0F));
#else
    return from_bits(bits_of(value) & (vu)mask);
#endif
}

#endif
