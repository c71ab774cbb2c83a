/* A file or a block of memory, as the callback that a recording is read through. */
#ifndef DC_REPLAY_INPUT_H
#define DC_REPLAY_INPUT_H

#include "detcord/base.h"

#include <stdio.h>

/* For memory, set `bytes` and `size` and leave the rest zero. */
typedef struct dc_input {
    FILE *file;
    const uint8_t *bytes;
    uint64_t size;
} dc_input;

/* DC_NOT_FOUND or DC_IO. The message leaves the path out. */
dc_status dc_input_open(dc_input *input, const char *path, dc_error *error);
void dc_input_close(dc_input *input);

/* Brings a file's `size` up to date. */
dc_status dc_input_measure(dc_input *input, dc_error *error);

/* A dc_recording_read, whose `user` is the dc_input. */
size_t dc_input_read(void *user, uint64_t offset, void *bytes, size_t size);

#endif
