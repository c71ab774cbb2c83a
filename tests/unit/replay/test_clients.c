#include "tests/unit/replay/match.h"

#include <string.h>

static void note_client(match *self, dc_record_kind kind, uint32_t client, const char *name, dc_vec3 camera) {
    dc_record record = {.kind = kind, .client = client, .bytes = name, .size = strlen(name), .has_camera = true};
    ck_assert(dc_quantise_position(camera, record.camera));
    match_note(self, record);
}

/* The match's world is alice's. She walks about while bob stands far off. */
static match *walk_about(void) {
    match *self = match_create();
    match_set_camera(self, (dc_vec3){50, 2, 0});
    match_fight(self, 100);
    note_client(self, DC_RECORD_CLIENT_JOINED, 1, "alice", (dc_vec3){50, 2, 0});
    note_client(self, DC_RECORD_CLIENT_JOINED, 2, "bob", (dc_vec3){0, 2, 900});
    for (int stop = 0; stop < 40; stop++) {
        match_fight(self, 50);
        dc_vec3 camera = {match_random(self, 400) - 200.0, 2, 0};
        match_set_camera(self, camera);
        note_client(self, DC_RECORD_CLIENT_CAMERA, 1, "", camera);
        note_client(self, DC_RECORD_CLIENT_CAMERA, 2, "", (dc_vec3){stop, 2, 900});
    }
    match_finish(self);
    return self;
}

START_TEST(viewing_as_a_client_gives_what_it_saw_when_playing_seeking_and_in_a_clip) {
    match *self = walk_about();
    dc_replay *replay = open_replay(self->file);
    ck_assert_int_eq(dc_replay_view_as(replay, "alice", NULL), DC_OK);
    ck_assert_int_eq(play_out(replay, self, NULL), DC_END);
    for (int i = 0; i < 30; i++) {
        uint32_t tick = match_random(self, 2100);
        ck_assert_msg(digest_at(replay, tick) == self->digests[tick], "tick %u", tick);
    }
    ck_assert_int_eq(dc_replay_view_as(replay, "#2", NULL), DC_OK);
    ck_assert(digest_at(replay, 1500) != self->digests[1500]);
    dc_vec3 camera;
    ck_assert(dc_replay_camera(replay, &camera) && camera.x == 27 && camera.z == 900);

    dc_writer file = {0};
    ck_assert_int_eq(dc_replay_write_clip(replay, 1600, 1900, append_bytes, &file, NULL), DC_OK);
    dc_replay *clip = open_replay(&file);
    ck_assert_int_eq(dc_replay_view_as(clip, "alice", NULL), DC_OK);
    ck_assert_int_eq(play_out(clip, self, NULL), DC_END);
    dc_error error;
    ck_assert_int_eq(dc_replay_view_as(clip, "alcie", &error), DC_NOT_FOUND);
    ck_assert_ptr_nonnull(strstr(error.message, "did you mean \"alice\""));
    dc_replay_destroy(clip);
    dc_writer_free(&file);
    dc_replay_destroy(replay);
    match_destroy(self);
}
END_TEST

START_TEST(a_client_that_joins_again_has_its_past_banded_from_the_new_camera) {
    const dc_vec3 second_camera = {0, 2, 0};
    match *self = match_create();
    match_set_camera(self, second_camera);
    note_client(self, DC_RECORD_CLIENT_JOINED, 1, "alice", (dc_vec3){0, 2, 900});
    match_fight(self, 300);
    match_note(self, (dc_record){.kind = DC_RECORD_CLIENT_LEFT, .client = 1});
    note_client(self, DC_RECORD_CLIENT_JOINED, 2, "alice", second_camera);
    match_fight(self, 100);
    match_finish(self);
    dc_replay *replay = open_replay(self->file);
    ck_assert_int_eq(dc_replay_view_as(replay, "alice", NULL), DC_OK);
    ck_assert(digest_at(replay, 299) != self->digests[299]);
    ck_assert_int_eq(play_out(replay, self, NULL), DC_END);
    dc_replay_destroy(replay);
    match_destroy(self);
}
END_TEST

static bool is_hidden_from(dc_replay *replay, const char *client, uint32_t handle) {
    ck_assert_int_eq(dc_replay_view_as(replay, client, NULL), DC_OK);
    (void)digest_at(replay, 950);
    dc_live_effect live;
    ck_assert(dc_ledger_find(dc_world_ledger(dc_replay_world(replay)), handle, &live));
    return live.hidden;
}

START_TEST(an_effect_stays_hidden_from_those_outside_its_audience_in_a_clip_too) {
    match *self = match_create();
    note_client(self, DC_RECORD_CLIENT_JOINED, 1, "alice", (dc_vec3){0});
    note_client(self, DC_RECORD_CLIENT_JOINED, 2, "bob", (dc_vec3){0});
    match_note(self, (dc_record){.kind = DC_RECORD_AUDIENCE, .handle = 1, .except = _i, .bytes = "x\0bob", .size = 6});
    match_fight(self, 1000);
    match_finish(self);
    dc_replay *replays[2] = {open_replay(self->file)};
    dc_writer file = {0};
    ck_assert_int_eq(dc_replay_write_clip(replays[0], 900, 1000, append_bytes, &file, NULL), DC_OK);
    replays[1] = open_replay(&file);
    for (int i = 0; i < 2; i++) {
        ck_assert(is_hidden_from(replays[i], "alice", self->torch) == !_i);
        ck_assert(is_hidden_from(replays[i], "bob", self->torch) == _i);
        ck_assert(!is_hidden_from(replays[i], NULL, self->torch));
        dc_replay_destroy(replays[i]);
    }
    dc_writer_free(&file);
    match_destroy(self);
}
END_TEST

TCase *client_tests(void) {
    TCase *tests = tcase_create("clients");
    tcase_add_test(tests, viewing_as_a_client_gives_what_it_saw_when_playing_seeking_and_in_a_clip);
    tcase_add_test(tests, a_client_that_joins_again_has_its_past_banded_from_the_new_camera);
    tcase_add_loop_test(tests, an_effect_stays_hidden_from_those_outside_its_audience_in_a_clip_too, 0, 2);
    return tests;
}
