/* Opens, lists, plays, seeks in, cuts and repairs whatever it is given. */
#include "client/replay/audit.h"
#include "client/replay/input.h"
#include "protocol/recording/format.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TICKS = 2000, MOST_BYTES = 64 << 20 }; /* past these a file is only slow or large, which is no fault */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Without this nearly every change would stop at a checksum. */
static void mend_checksums(uint8_t *file, size_t size) {
    uint32_t sum = 0;
    for (size_t at = DC_PREAMBLE_SIZE; at + DC_CHUNK_HEAD_SIZE + DC_CHUNK_SUM_SIZE <= size;) {
        size_t body = dc_chunk_body_size(file + at);
        if (body > size - at - DC_CHUNK_HEAD_SIZE - DC_CHUNK_SUM_SIZE) {
            return;
        }
        sum = dc_chunk_sum(file + at, DC_CHUNK_HEAD_SIZE + body, sum);
        at += DC_CHUNK_HEAD_SIZE + body;
        for (int i = 0; i < DC_CHUNK_SUM_SIZE; i++) {
            file[at++] = (uint8_t)(sum >> (8 * i));
        }
    }
}

static void *allocate_modestly(void *user, size_t size) {
    (void)user;
    return size <= MOST_BYTES ? malloc(size) : NULL;
}

static void release(void *user, void *memory) {
    (void)user;
    free(memory);
}

static const dc_allocator modest = {allocate_modestly, release, NULL};

static bool discard(void *user, const void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return true;
}

static void ignore(void *user, uint32_t tick, const dc_error *finding) {
    (void)user, (void)tick, (void)finding;
}

static bool is_short(const dc_recording *recording) {
    dc_cursor *cursor = NULL;
    if (dc_cursor_create(recording, &cursor, NULL) != DC_OK) {
        return false;
    }
    dc_record record;
    do {
        while (dc_cursor_next(cursor, &record, NULL) == DC_OK) {
        }
    } while (dc_cursor_recover(cursor, NULL) == DC_OK);
    bool brief = dc_cursor_sealed(cursor) <= MOST_TICKS && recording->totals.ticks <= MOST_TICKS;
    dc_cursor_destroy(cursor);
    return brief;
}

static void play(const uint8_t *file, size_t size) {
    dc_replay_def def;
    dc_replay_def_init(&def, sizeof def);
    def.allocator = modest;
    def.bytes = file;
    def.length = size;
    dc_profile_from_budget(&def.view.profile, 200);
    dc_replay *replay = NULL;
    if (dc_replay_create(&def, &replay, NULL) != DC_OK) {
        return;
    }
    dc_timeline *timeline = NULL;
    dc_moment moment;
    if (dc_timeline_create(replay, 0, &timeline, NULL) == DC_OK) {
        while (dc_timeline_next(timeline, &moment, NULL) == DC_OK) {
        }
    }
    dc_timeline_destroy(timeline);
    uint32_t tick = 0;
    (void)dc_replay_find_game_time(replay, 301, &tick, NULL);
    (void)dc_replay_seek(replay, 100, NULL);
    (void)dc_replay_view_as(replay, "#1", NULL);
    (void)dc_replay_update(replay, 0.2, NULL);
    (void)dc_replay_write_clip(replay, 190, 200, discard, NULL, NULL);
    dc_replay_destroy(replay);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *file = malloc(size + 1);
    if (!file) {
        return 0;
    }
    mend_checksums(memcpy(file, data, size), size);
    dc_input input = {.bytes = file, .size = size};
    dc_recording recording;
    if (dc_recording_open(&recording, dc_input_read, &input, size, &modest, NULL) == DC_OK && is_short(&recording)) {
        dc_audit_result result;
        (void)dc_audit(&(dc_audit_def){.recording = &recording, .found = ignore, .write = discard}, &result, NULL);
        play(file, size);
    }
    dc_recording_close(&recording);
    free(file);
    return 0;
}
