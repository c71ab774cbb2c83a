/* Chooses a kernel for this CPU. */
#include "lib/sim/kernel/kernel.h"

#include "lib/base/support.h"

#define FOUR(word) word, word, word, word
_Alignas(64) const uint32_t dc_mix_factors[2][DC_WIDEST] = {
    {FOUR(0x7FEB352DU), FOUR(0x7FEB352DU), FOUR(0x7FEB352DU), FOUR(0x7FEB352DU)},
    {FOUR(0x846CA68BU), FOUR(0x846CA68BU), FOUR(0x846CA68BU), FOUR(0x846CA68BU)}};

const dc_kernel_functions *dc_kernel_get(dc_kernel kernel) {
    switch (kernel) {
    case DC_KERNEL_SCALAR:
        return &dc_kernel_scalar;
#if defined(DC_HAVE_X86)
    case DC_KERNEL_SSE2:
        return &dc_kernel_sse2;
    case DC_KERNEL_AVX2:
        return __builtin_cpu_supports("avx2") ? &dc_kernel_avx2 : NULL;
    case DC_KERNEL_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") ? &dc_kernel_avx512 : NULL;
#elif defined(DC_HAVE_NEON)
    case DC_KERNEL_NEON:
        return &dc_kernel_neon;
#elif defined(DC_HAVE_SIMD128)
    case DC_KERNEL_SIMD128:
        return &dc_kernel_simd128;
#endif
    default:
        return NULL;
    }
}

dc_kernel dc_kernel_best(void) {
    int kernel = DC_KERNEL_COUNT - 1;
    while (!dc_kernel_get((dc_kernel)kernel)) {
        kernel--;
    }
    return (dc_kernel)kernel;
}

bool dc_kernel_available(dc_kernel kernel) {
    return kernel == DC_KERNEL_BEST || dc_kernel_get(kernel) != NULL;
}

const char *dc_kernel_name(dc_kernel kernel) {
    static const char *const names[] = {"best", "scalar", "sse2", "avx2", "avx512", "neon", "simd128"};
    return (size_t)kernel < DC_COUNT(names) ? names[kernel] : NULL;
}
