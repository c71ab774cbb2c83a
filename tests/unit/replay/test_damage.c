#include "tests/unit/replay/match.h"

#include "client/replay/audit.h"
#include "client/replay/input.h"
#include "protocol/recording/parity.h"

#include <string.h>

enum { PIECES = 6, PIECE_TICKS = 10 };

/* A piece is flushed by itself, and there is a checkpoint half way. sizes[i] is the file's size with i pieces. */
static match *small_match(size_t sizes[PIECES + 1]) {
    match *self = match_create();
    sizes[0] = self->file->size;
    for (int piece = 1; piece <= PIECES; piece++) {
        match_fight(self, PIECE_TICKS);
        ck_assert_int_eq(dc_recorder_flush(self->recorder, NULL), DC_OK);
        sizes[piece] = self->file->size;
        if (piece == PIECES / 2) {
            dc_recorder_checkpoint(self->recorder, dc_authority_ledger(self->authority), false);
        }
    }
    match_finish(self);
    return self;
}

/* The ticks that the chunks within the first `size` bytes seal, by the format's specification. */
static uint32_t whole_ticks(const dc_writer *file, size_t size) {
    dc_reader in = {.data = file->data, .size = size, .at = 12};
    for (uint32_t ticks = 0;;) {
        uint8_t kind = dc_get_u8(&in);
        size_t length = dc_get_u32(&in);
        const uint8_t *rest = dc_get_bytes(&in, 1 + length + 4);
        if (in.failed) {
            return ticks;
        }
        ticks += kind == 'R' ? (uint32_t)dc_get_varint(&(dc_reader){.data = rest + 1, .size = length}) : 0;
    }
}

START_TEST(a_file_cut_at_any_byte_plays_up_to_the_cut_and_says_so) {
    size_t sizes[PIECES + 1];
    match *self = small_match(sizes);
    for (size_t size = 1; size < self->file->size; size++) {
        dc_replay *replay = NULL;
        dc_error error;
        dc_status status = try_replay(self->file->data, size, &replay, &error);
        if (size < sizes[0]) {
            ck_assert_msg(status == DC_DAMAGED && strcmp(error.code, "cut") == 0, "at %zu: %s", size, error.message);
            continue;
        }
        ck_assert_msg(status == DC_OK, "at %zu: %s", size, error.message);
        ck_assert(play_out(replay, self, &error) == DC_END && strcmp(error.code, "cut") == 0);
        dc_replay_info info;
        dc_replay_get_info(replay, &info);
        ck_assert(!info.complete && !info.damaged && strstr(info.problem, "cut short"));
        ck_assert_uint_eq(dc_replay_tick(replay), whole_ticks(self->file, size));
        dc_replay_destroy(replay);
    }
    match_destroy(self);
}
END_TEST

START_TEST(a_growing_file_plays_on_as_it_is_written) {
    size_t sizes[PIECES + 1];
    match *self = small_match(sizes);
    dc_replay *replay = NULL;
    ck_assert_int_eq(try_replay(self->file->data, sizes[0], &replay, NULL), DC_OK);
    dc_replay_info info;
    dc_authority_stats stats;
    dc_authority_get_stats(self->authority, &stats);
    for (size_t size = sizes[0]; size <= self->file->size; size++) {
        ck_assert(dc_replay_refresh(replay, size, NULL) == DC_OK && play_out(replay, self, NULL) == DC_END);
        ck_assert_uint_eq(dc_replay_tick(replay), whole_ticks(self->file, size));
        dc_replay_get_info(replay, &info);
        ck_assert(info.complete == (size == self->file->size));
        ck_assert(size < sizes[PIECES] || info.triggers == stats.triggers);
    }
    dc_replay_destroy(replay);
    match_destroy(self);
}
END_TEST

typedef struct inspection {
    dc_writer repaired;
    dc_error first;
    dc_audit_result result;
} inspection;

static void keep_first(void *user, uint32_t tick, const dc_error *finding) {
    inspection *self = user;
    (void)tick;
    self->first = self->first.status == DC_OK ? *finding : self->first;
}

static bool keep_repaired(void *user, const void *bytes, size_t size) {
    return append_bytes(&((inspection *)user)->repaired, bytes, size);
}

/* The caller frees `repaired`. */
static inspection inspect(const dc_writer *file, const dc_pack *spare) {
    inspection self = {0};
    dc_input input = {.bytes = file->data, .size = file->size};
    dc_recording recording;
    if (dc_recording_open(&recording, dc_input_read, &input, input.size, NULL, &self.first) == DC_OK ||
        dc_recording_salvage(&recording, dc_input_read, &input, input.size, spare, NULL) == DC_OK) {
        dc_audit_def def = {.recording = &recording, .found = keep_first, .write = keep_repaired, .user = &self};
        (void)dc_audit(&def, &self.result, NULL);
    }
    dc_recording_close(&recording);
    return self;
}

START_TEST(any_flipped_byte_is_found_and_never_plays_a_wrong_world) {
    size_t sizes[PIECES + 1];
    match *self = small_match(sizes);
    for (size_t at = 0; at < self->file->size; at++) {
        uint8_t flip = (uint8_t)(1U << match_random(self, 8));
        self->file->data[at] ^= flip;
        inspection found = inspect(self->file, NULL);
        ck_assert_msg(found.first.status != DC_OK, "a flip at %zu went unseen", at);
        ck_assert_msg(at < 12 || (found.first.status == DC_DAMAGED && strstr(found.first.message, "byte")),
                      "at %zu: %s", at, found.first.message);
        dc_writer_free(&found.repaired);
        dc_replay *replay = NULL;
        if (at >= sizes[0]) {
            ck_assert_int_eq(try_replay(self->file->data, self->file->size, &replay, NULL), DC_OK);
            /* The last parity comes after the last tick, so playing need not meet it. */
            ck_assert(play_out(replay, self, NULL) == DC_DAMAGED || at >= sizes[PIECES]);
            ck_assert_uint_eq(dc_replay_tick(replay), whole_ticks(self->file, at));
        }
        dc_replay_destroy(replay);
        self->file->data[at] ^= flip;
    }
    match_destroy(self);
}
END_TEST

START_TEST(parity_undoes_a_burst_anywhere_in_the_records_and_never_makes_one) {
    size_t sizes[PIECES + 1];
    match *self = small_match(sizes);
    dc_writer copy = {0};
    for (size_t at = 0; at < self->file->size; at += 7) {
        copy.size = 0;
        dc_put_bytes(&copy, self->file->data, self->file->size);
        size_t end = at + 1 + match_random(self, DC_PARITY_BLOCK);
        end = DC_MIN(end, at < sizes[PIECES] ? sizes[PIECES] : copy.size);
        for (size_t i = at; i < end; i++) {
            copy.data[i] ^= (uint8_t)(1 + match_random(self, 255));
        }
        dc_input input = {.bytes = copy.data, .size = copy.size};
        dc_restored file = {.read = dc_input_read, .user = &input, .size = input.size};
        ck_assert_int_eq(dc_restore(&file, NULL), DC_OK);
        dc_writer seen = {0};
        (void)dc_restored_read(&file, 0, dc_put_room(&seen, sizes[PIECES]), sizes[PIECES]);
        ck_assert_msg(memcmp(seen.data, self->file->data, seen.size) == 0, "a burst from %zu to %zu", at, end);
        dc_writer_free(&seen);
        dc_restored_free(&file);
    }
    dc_writer_free(&copy);
    match_destroy(self);
}
END_TEST

START_TEST(a_repair_keeps_what_lies_on_both_sides_of_the_damage) {
    match *self = match_create();
    match_fight(self, 100);
    ck_assert_int_eq(dc_recorder_flush(self->recorder, NULL), DC_OK);
    size_t place = self->file->size + 20;
    match_fight(self, 100);
    dc_recorder_checkpoint(self->recorder, dc_authority_ledger(self->authority), false);
    match_fight(self, 400);
    match_finish(self);
    if (_i == 0) {
        self->file->data[place] ^= 1;
    } else {
        self->file->size -= 7;
        memmove(self->file->data + place, self->file->data + place + 7, self->file->size - place);
    }

    inspection found = inspect(self->file, NULL);
    ck_assert(found.result.findings == 1 && found.result.ticks == 600 && found.result.lost_ticks == 100);
    inspection again = inspect(&found.repaired, NULL);
    ck_assert_msg(again.result.findings == 0 && again.result.ticks == 600, "%s", again.first.message);
    dc_replay *replay = open_replay(&found.repaired);
    uint64_t straight[600];
    for (uint32_t tick = 0; tick < 600; tick++) {
        straight[tick] = digest_at(replay, tick);
        /* The longest life is 3 s, and after that nothing of the gap can show. */
        ck_assert_msg((tick >= 100 && tick < 200 + 181) || straight[tick] == self->digests[tick], "tick %u", tick);
    }
    for (uint32_t tick = 400; tick > 90; tick -= 5) {
        ck_assert_msg(digest_at(replay, tick) == straight[tick], "seeking to tick %u", tick);
    }
    dc_replay_destroy(replay);
    dc_writer_free(&found.repaired);
    dc_writer_free(&again.repaired);
    match_destroy(self);
}
END_TEST

START_TEST(a_damaged_catalogue_is_mended_from_a_copy_of_the_same_one) {
    size_t sizes[PIECES + 1];
    match *self = small_match(sizes);
    self->file->data[sizes[0] / 2] ^= 1;
    inspection found = inspect(self->file, self->pack);
    dc_replay *replay = open_replay(&found.repaired);
    ck_assert_int_eq(play_out(replay, self, NULL), DC_END);
    ck_assert_uint_eq(dc_replay_tick(replay), PIECES * PIECE_TICKS);
    dc_replay_destroy(replay);
    dc_writer_free(&found.repaired);
    match_destroy(self);
}
END_TEST

START_TEST(a_command_that_the_match_never_ran_fails_the_next_check_digest) {
    match *self = match_create();
    match_fight(self, 130);
    dc_command wind = {.op = DC_OP_WIND, .fields = DC_HAS_AT, .at = {1000, 0, 0}};
    match_note(self, (dc_record){.kind = DC_RECORD_COMMAND, .command = &wind});
    match_fight(self, 130);
    match_finish(self);
    inspection found = inspect(self->file, NULL);
    ck_assert(found.first.status == DC_MISMATCH && strstr(found.first.message, "tick 180"));
    ck_assert(found.result.checks == 4 && found.result.mismatches == 2);
    dc_writer_free(&found.repaired);
    match_destroy(self);
}
END_TEST

TCase *damage_tests(void) {
    TCase *tests = tcase_create("damage");
    tcase_add_test(tests, a_file_cut_at_any_byte_plays_up_to_the_cut_and_says_so);
    tcase_add_test(tests, a_growing_file_plays_on_as_it_is_written);
    tcase_add_test(tests, any_flipped_byte_is_found_and_never_plays_a_wrong_world);
    tcase_add_test(tests, parity_undoes_a_burst_anywhere_in_the_records_and_never_makes_one);
    tcase_add_loop_test(tests, a_repair_keeps_what_lies_on_both_sides_of_the_damage, 0, 2);
    tcase_add_test(tests, a_damaged_catalogue_is_mended_from_a_copy_of_the_same_one);
    tcase_add_test(tests, a_command_that_the_match_never_ran_fails_the_next_check_digest);
    return tests;
}
