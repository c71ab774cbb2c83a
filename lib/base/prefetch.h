/* Asks the CPU for memory that will soon be needed. It never changes a result. */
#ifndef DC_BASE_PREFETCH_H
#define DC_BASE_PREFETCH_H

#include "lib/base/float_mode.h"

#include <stddef.h>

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

#endif
