#include "tests/unit/replay/match.h"

#include <math.h>
#include <stdlib.h>

START_TEST(seeking_to_100_random_ticks_with_full_pools_gives_the_live_world) {
    const dc_vec3 camera = {-60, 2, 0};
    match *self = match_create();
    if (_i == 1) {
        match_set_camera(self, camera);
    }
    match_fight(self, 4000);
    match_finish(self);
    dc_world_stats stats;
    dc_world_get_stats(self->world, &stats);
    ck_assert(stats.evicted[DC_POOL_PUFFS] > 0 && stats.evicted[DC_POOL_SPARKS] > 0 && self->checkpoints >= 2);
    ck_assert((stats.thinned > 0) || _i == 0);

    dc_replay *replay = open_replay(self->file);
    ck_assert_int_eq(dc_replay_set_camera(replay, camera, NULL), DC_OK);
    ck_assert(_i == 1 || dc_replay_clear_camera(replay, NULL) == DC_OK);
    ck_assert_int_eq(play_out(replay, self, NULL), DC_END);
    ck_assert_uint_eq(dc_replay_tick(replay), 4000);
    for (int i = 0; i < 100; i++) {
        uint32_t tick = match_random(self, 3990);
        ck_assert_msg(digest_at(replay, tick) == self->digests[tick], "tick %u", tick);
        ck_assert_msg(digest_at(replay, tick + 9) == self->digests[tick + 9], "9 on from tick %u", tick);
    }
    dc_replay_destroy(replay);
    match_destroy(self);
}
END_TEST

START_TEST(a_clip_gives_the_digests_of_the_whole_in_fewer_bytes) {
    match *self = match_create();
    match_fight(self, 3000);
    match_finish(self);
    dc_replay *whole = open_replay(self->file);
    for (int i = 0; i < 10; i++) {
        uint32_t from = i == 0 ? 0 : match_random(self, 2900);
        dc_writer file = {0};
        ck_assert_int_eq(dc_replay_write_clip(whole, from, from + 100, append_bytes, &file, NULL), DC_OK);
        dc_replay *clip = open_replay(&file);
        ck_assert_uint_eq(dc_replay_tick(clip), from);
        ck_assert_int_eq(play_out(clip, self, NULL), DC_END);
        ck_assert_uint_eq(dc_replay_tick(clip), from + 100);
        ck_assert_uint_lt(file.size, self->file->size - 5000);
        dc_replay_destroy(clip);
        dc_writer_free(&file);
    }
    ck_assert_int_eq(dc_replay_write_clip(whole, 3000, 3100, append_bytes, NULL, NULL), DC_INVALID);
    dc_replay_destroy(whole);
    match_destroy(self);
}
END_TEST

START_TEST(a_second_of_updates_runs_60_ticks_times_the_speed_at_any_frame_rate) {
    static const int rates[] = {30, 60, 144, 1000};
    match *self = match_create();
    match_fight(self, 200);
    match_finish(self);
    dc_replay *replay = open_replay(self->file);
    ck_assert_int_eq(dc_replay_set_speed(replay, 2.5, NULL), DC_OK);
    for (int frame = 0; frame < rates[_i]; frame++) {
        ck_assert_int_eq(dc_replay_update(replay, 1.0 / rates[_i], NULL), DC_OK);
    }
    ck_assert_uint_eq(dc_replay_tick(replay), 150);
    ck_assert(dc_world_digest(dc_replay_world(replay)) == self->digests[149]);
    ck_assert_int_eq(dc_replay_update(replay, 1.0 / 600, NULL), DC_OK);
    ck_assert_float_eq_tol(dc_replay_fraction(replay), 0.25F, 1e-4F);
    ck_assert_int_eq(dc_replay_update(replay, NAN, NULL), DC_INVALID);
    ck_assert_int_eq(dc_replay_set_speed(replay, -1, NULL), DC_INVALID);
    ck_assert_int_eq(dc_replay_update(replay, 10, NULL), DC_END);
    ck_assert_uint_eq(dc_replay_tick(replay), 200);
    dc_replay_destroy(replay);
    match_destroy(self);
}
END_TEST

START_TEST(changing_the_view_and_changing_it_back_gives_the_same_world) {
    match *self = match_create();
    match_fight(self, 400);
    match_finish(self);
    dc_replay *replay = open_replay(self->file);
    (void)digest_at(replay, 300);
    dc_view view;
    dc_view_init(&view);
    ck_assert_int_eq(dc_replay_set_view(replay, &view, NULL), DC_OK);
    ck_assert(dc_replay_tick(replay) == 301 && dc_world_digest(dc_replay_world(replay)) != self->digests[300]);
    view = small_view();
    ck_assert_int_eq(dc_replay_set_view(replay, &view, NULL), DC_OK);
    ck_assert(dc_world_digest(dc_replay_world(replay)) == self->digests[300]);
    dc_replay_destroy(replay);
    match_destroy(self);
}
END_TEST

START_TEST(the_timeline_gives_each_side_request_once_with_its_number_and_figures) {
    match *self = match_create();
    match_fight(self, 600);
    match_finish(self);
    dc_replay *replay = open_replay(self->file);
    dc_timeline *timeline = NULL;
    ck_assert_int_eq(dc_timeline_create(replay, 0, &timeline, NULL), DC_OK);
    uint32_t started[MOST_TICKS] = {0};
    uint64_t seq = 0;
    uint32_t tick = 0;
    dc_moment moment;
    while (dc_timeline_next(timeline, &moment, NULL) == DC_OK) {
        ck_assert_uint_ge(moment.tick, tick);
        tick = moment.tick;
        if (moment.kind == DC_MOMENT_COMMAND) {
            started[moment.handle] = tick;
            continue;
        }
        ck_assert(moment.seq == ++seq && moment.effect == dc_pack_find(self->pack, "bang"));
        bool ignites = moment.request->kind == DC_NOTICE_IGNITE;
        ck_assert_uint_eq(tick - started[moment.handle], ignites ? 18 : 0);
        ck_assert(!ignites || moment.request->radius == 2);
    }
    ck_assert(seq == self->seq && seq > 30);
    dc_timeline_destroy(timeline);
    dc_replay_destroy(replay);
    match_destroy(self);
}
END_TEST

typedef struct budget {
    int left; /* allocations before one is refused */
    int held;
} budget;

static void *allocate_within(void *user, size_t size) {
    budget *limit = user;
    if (limit->left-- == 0) {
        return NULL;
    }
    limit->held++;
    return malloc(size);
}

static void release_within(void *user, void *memory) {
    ((budget *)user)->held--;
    free(memory);
}

START_TEST(a_refused_allocation_is_reported_leaks_nothing_and_a_seek_recovers) {
    match *self = match_create();
    match_fight(self, 300);
    ck_assert_int_eq(dc_recorder_flush(self->recorder, NULL), DC_OK);
    budget limit = {.left = -1};
    for (int allowed = 0; limit.left < 0; allowed++) {
        limit.left = allowed;
        dc_replay_def def;
        dc_replay_def_init(&def, sizeof def);
        def.allocator = (dc_allocator){allocate_within, release_within, &limit};
        def.bytes = self->file->data;
        def.length = self->file->size;
        def.view = small_view();
        dc_replay *replay = NULL;
        dc_status status = dc_replay_create(&def, &replay, NULL);
        status = status == DC_OK ? dc_replay_seek(replay, 280, NULL) : status;
        ck_assert_msg(status == DC_OK || status == DC_NO_MEMORY, "allocation %d gave %s", allowed,
                      dc_status_name(status));
        ck_assert(!replay || digest_at(replay, 279) == self->digests[279]);
        dc_replay_destroy(replay);
        ck_assert_int_eq(limit.held, 0);
    }
    match_destroy(self);
}
END_TEST

TCase *seek_tests(void) {
    TCase *tests = tcase_create("seek");
    tcase_add_loop_test(tests, seeking_to_100_random_ticks_with_full_pools_gives_the_live_world, 0, 2);
    tcase_add_test(tests, a_clip_gives_the_digests_of_the_whole_in_fewer_bytes);
    tcase_add_loop_test(tests, a_second_of_updates_runs_60_ticks_times_the_speed_at_any_frame_rate, 0, 4);
    tcase_add_test(tests, changing_the_view_and_changing_it_back_gives_the_same_world);
    tcase_add_test(tests, the_timeline_gives_each_side_request_once_with_its_number_and_figures);
    tcase_add_test(tests, a_refused_allocation_is_reported_leaks_nothing_and_a_seek_recovers);
    return tests;
}
