/* Asks the CPU for memory that will soon be needed. It never changes a result. */
#ifndef DC_BASE_PREFETCH_H
#define DC_BASE_PREFETCH_H

#include "lib/base/float_mode.h"

#include <stddef.h>
#include <stdint.h>

/* gcc drops a call to a function that does nothing else, so any that wraps this must be DC_INLINE too. */
DC_INLINE void dc_prefetch(const void *memory, size_t size) {
#if defined(__GNUC__)
    enum { CACHE_LINE = 64 };
    for (size_t at = 0; at < size; at += CACHE_LINE) {
        __builtin_prefetch((const char *)memory + at);
    }
    __builtin_prefetch((const char *)memory + size);
#else
    (void)memory, (void)size;
#endif
}

/* The same for memory that is about to be written, and that another core may have read. Many such lines then come back
 * together, where stores would wait for each in turn. */
DC_INLINE void dc_prefetch_to_write(const void *memory, size_t size) {
#if defined(__GNUC__)
    enum { CACHE_LINE = 64 };
    const char *bytes = memory;
    for (size_t at = 0; at < size; at += CACHE_LINE - (uintptr_t)(bytes + at) % CACHE_LINE) {
#if defined(__x86_64__)
        __asm__("prefetchw %0" : : "m"(bytes[at])); /* the builtin only reads, unless a flag names a newer CPU */
#else
        __builtin_prefetch(bytes + at, 1);
#endif
    }
#else
    (void)memory, (void)size;
#endif
}

#endif
