/* A word that several threads use at once. MSVC has no <stdatomic.h> without a switch, so these are the compilers' own.
 */
#ifndef DC_BASE_SHARED_WORD_H
#define DC_BASE_SHARED_WORD_H

#include <stdbool.h>
#include <stdint.h>

#if defined(__GNUC__)

/* Whoever reads a value also sees all that its writer wrote before it. */
static inline uint32_t dc_shared_read(const uint32_t *word) {
    return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static inline void dc_shared_write(uint32_t *word, uint32_t value) {
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

/* True for the one thread that changes it. */
// NOLINTNEXTLINE(readability-non-const-parameter)
static inline bool dc_shared_change(uint32_t *word, uint32_t from, uint32_t to) {
    return __atomic_compare_exchange_n(word, &from, to, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

#else
#include <intrin.h>

static inline uint32_t dc_shared_read(const uint32_t *word) {
    return (uint32_t)_InterlockedOr((volatile long *)word, 0);
}

static inline void dc_shared_write(uint32_t *word, uint32_t value) {
    _InterlockedExchange((volatile long *)word, (long)value);
}

static inline bool dc_shared_change(uint32_t *word, uint32_t from, uint32_t to) {
    return _InterlockedCompareExchange((volatile long *)word, (long)to, (long)from) == (long)from;
}

#endif
#endif
