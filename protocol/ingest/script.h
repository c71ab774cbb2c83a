/* A script: a file of messages, one a line, each with "t" in seconds (a line without one takes the line before's).
 * It may be UTF-8 or UTF-16 and have blank lines, comments and trailing commas. */
#ifndef DC_INGEST_SCRIPT_H
#define DC_INGEST_SCRIPT_H

#include "protocol/ingest/message.h"

#define DC_MAX_SCRIPT_BYTES (1024 * 1024 * 1024)
#define DC_MAX_SCRIPT_SECONDS 604800

typedef struct dc_script dc_script;

typedef struct dc_script_line {
    uint32_t number; /* in the file, from 1 */
    uint32_t tick;   /* round(t x 60) */
    dc_message message;
} dc_script_line;

/* Checks every line and sorts them by time, keeping the order of equal times. An error starts with "NAME:LINE:".
 * Neither `bytes` nor `name` is kept. */
dc_status dc_script_read(const void *bytes, size_t size, const char *name, const dc_allocator *allocator,
                         dc_script **script, dc_error *error);
void dc_script_destroy(dc_script *script);

uint32_t dc_script_count(const dc_script *script);

/* Strings and arrays in the line last until the next call. Fails only for a bad index or want of memory. */
dc_status dc_script_get(dc_script *script, uint32_t index, dc_script_line *line, dc_error *error);

#endif
