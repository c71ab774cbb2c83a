#include "protocol/ingest/prescan.h"

typedef struct form {
    uint8_t count_bytes; /* of the big-endian count that follows the first byte */
    uint8_t fixed_bytes; /* that follow the count */
    uint8_t values_each; /* 1 for an array, 2 for a map, and 0 where the count is of bytes */
} form;

enum { FIRST_FORM = 0xC0, NEVER_USED = 0xC1, LAST_FORM = 0xDF };

static const form forms[LAST_FORM - FIRST_FORM + 1] = {
    {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0},             /* nil, unused, false, true */
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* bin */
    {1, 1, 0}, {2, 1, 0}, {4, 1, 0},                        /* ext */
    {0, 4, 0}, {0, 8, 0},                                   /* float */
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* uint */
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* int */
    {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0}, /* fixext */
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* str */
    {2, 0, 1}, {4, 0, 1}, {2, 0, 2}, {4, 0, 2},             /* array, map */
};

/* The short forms hold their count in the first byte. */
static form form_of(uint8_t first, uint64_t *count) {
    *count = 0;
    if (first >= FIRST_FORM && first <= LAST_FORM) {
        return forms[first - FIRST_FORM];
    }
    if (first >= 0x80 && first < 0xA0) {
        *count = first & 0x0FU;
        return (form){.values_each = first < 0x90 ? 2 : 1};
    }
    if (first >= 0xA0 && first < FIRST_FORM) {
        *count = first & 0x1FU;
    }
    return (form){0};
}

dc_status dc_prescan_value(dc_prescan *scan, const uint8_t *bytes, size_t size, size_t limit) {
    if (scan->at == 0) {
        scan->awaited = 1;
    }
    while (scan->awaited > 0 && scan->at < size) {
        const uint8_t *header = bytes + scan->at;
        if (header[0] == NEVER_USED) {
            return DC_DAMAGED;
        }
        uint64_t count = 0;
        form kind = form_of(header[0], &count);
        if (scan->at + kind.count_bytes >= size) {
            return DC_END;
        }
        for (unsigned i = 1; i <= kind.count_bytes; i++) {
            count = count << 8 | header[i];
        }
        scan->at += 1U + kind.count_bytes + kind.fixed_bytes + (kind.values_each ? 0 : count);
        scan->awaited = scan->awaited - 1 + count * kind.values_each;
        if (scan->at + scan->awaited > limit) {
            return DC_LIMIT;
        }
    }
    return scan->awaited == 0 && scan->at <= size ? DC_OK : DC_END;
}
