/* A world and a drawer with threads, beside the same with none. */
#include "client/tools/threads/threads.h"
#include "detcord/draw.h"
#include "detcord/replay.h"
#include "lib/base/support.h"
#include "lib/sim/world/world_state.h"
#include "tests/unit/sim/stage.h"
#include "tests/unit/threads/scheduler.h"

#include <stdatomic.h>
#include <string.h>
#include <uv.h>

/* Formats 1 and 2, with sub-emitters, rigs, travel and a level among them. */
static const char *const goldens[] = {DC_SOURCE_DIR "/tests/golden/features.dcr",
                                      DC_SOURCE_DIR "/tests/golden/rigs.dcr", DC_SOURCE_DIR "/tests/golden/travel.dcr",
                                      DC_SOURCE_DIR "/tests/golden/level.dcr"};

/* The first is real threads, and the others are shuffled. */
static const uint32_t worker_counts[] = {3, 2, 5, DC_MAX_WORKERS};
enum { GOLDENS = DC_COUNT(goldens), LENDERS = DC_COUNT(worker_counts) };

static const char fountain[] = JSON({
    "fountain" : {
        "values" : {"alive" : 100},
        "emitters" : {
            "water" : {
                "rate" : "alive / 0.25",
                "loop" : true,
                "life" : [ 0.02, 0.5 ],
                "speed" : [ 2, 4 ],
                "gravity" : 9.8,
                "size" : 0.4,
                "size_over_life" : [ 1, 0.25 ]
            }
        }
    }
});

typedef struct pair {
    scheduler shuffler;
    dc_tasks tasks;
    dc_world *worlds[2]; /* without threads, and with */
    dc_drawer *drawers[2];
    uint32_t handles, frames;
    uint64_t drawn;
} pair;

static void open_drawers(pair *both, uint32_t room) {
    for (int i = 0; i < 2; i++) {
        dc_drawer_def def;
        dc_drawer_def_init(&def, sizeof def);
        def.tasks = i ? both->tasks : def.tasks;
        def.grow = room == 0;
        def.quads = def.instances = def.meshes = room;
        dc_drawer_destroy(both->drawers[i]);
        ck_assert_int_eq(dc_drawer_create(&def, &both->drawers[i], NULL), DC_OK);
    }
}

static void open_pair(pair *both, int lender, const dc_ledger *start, const char *profile) {
    *both = (pair){.shuffler.workers = worker_counts[lender], .handles = 1000000};
    both->tasks = lender == 0 ? dc_threads_open(worker_counts[0]) : scheduler_tasks(&both->shuffler);
    both->tasks.least_work = 1;
    for (int i = 0; i < 2; i++) {
        dc_world_def def;
        dc_world_def_init(&def, sizeof def);
        def.pack = dc_ledger_pack(start);
        def.tasks = i ? both->tasks : def.tasks;
        dc_profile_preset(&def.view.profile, profile);
        ck_assert_int_eq(dc_world_create(&def, &both->worlds[i], NULL), DC_OK);
        ck_assert_int_eq(dc_world_load(both->worlds[i], start, NULL), DC_OK);
    }
    open_drawers(both, 0);
}

static void close_pair(pair *both) {
    ck_assert_uint_gt(both->drawn, 1000);
    for (int i = 0; i < 2; i++) {
        dc_drawer_destroy(both->drawers[i]);
        dc_world_destroy(both->worlds[i]);
    }
    if (both->tasks.user != &both->shuffler) {
        dc_threads_close(&both->tasks);
    } else {
        ck_assert_uint_ge(both->shuffler.most_items, DC_MIN(both->shuffler.workers, 8));
    }
}

static void apply(pair *both, dc_command command) {
    ck_assert_int_eq(dc_world_apply(both->worlds[0], &command, NULL), dc_world_apply(both->worlds[1], &command, NULL));
}

static void play(pair *both, uint32_t effect, uint32_t fields, float value) {
    uint32_t handle = ++both->handles;
    apply(both, (dc_command){.op = DC_OP_PLAY,
                             .effect = (uint16_t)effect,
                             .handle = handle,
                             .fields = DC_HAS_AT | fields,
                             .attach = 1,
                             .at = {UNITS(handle % 5 * 0.3), UNITS(0.6), UNITS(handle % 3 * 0.3)},
                             .value_mask = value > 0,
                             .values = {value}});
}

static void expect_same(const char *what, const void *one, const void *other, size_t size) {
    ck_assert_msg(size == 0 || memcmp(one, other, size) == 0, "the %s differ", what);
}

/* Each frame has the next of many ways to draw. Two in a row share a camera, since a frame goes by the last. */
static void fill(pair *both) {
    uint32_t frame = both->frames++;
    const dc_attachment turned = {.entity = 1, .at = {1, 1, 0}, .orientation = {0, 0.6, 0, 0.8}};
    dc_draw_options options;
    dc_draw_options_init(&options, sizeof options);
    dc_camera_look_at(&options.camera, (dc_vec3){0, 1, 3}, (dc_vec3){2, 1, 0}, 50, 1);
    options.camera.fov *= (float)(frame / 2 % 2);
    options.flags = DC_DRAW_NO_MARKS | (frame % 3 ? DC_DRAW_INSTANCES : 0);
    options.fraction = frame % 5 < 2 ? 1.0F : 0.3F;
    options.sort = frame % 7 == 3 ? DC_SORT_ALL : DC_SORT_NONE;
    options.attachments = &turned;
    options.attachment_count = frame % 2;
    dc_draw_list lists[2];
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(dc_draw_fill(both->drawers[i], both->worlds[i], &options, &lists[i], NULL), DC_OK);
    }
    const dc_draw_list *a = &lists[0];
    const dc_draw_list *b = &lists[1];
    expect_same("counts", &a->batch_count, &b->batch_count, sizeof *a - offsetof(dc_draw_list, batch_count));
    expect_same("batches", a->batches, b->batches, a->batch_count * sizeof *a->batches);
    expect_same("vertices", a->vertices, b->vertices, a->quad_count * (4 * sizeof *a->vertices));
    expect_same("instances", a->instances, b->instances, a->instance_count * sizeof *a->instances);
    expect_same("meshes", a->meshes, b->meshes, a->mesh_count * sizeof *a->meshes);
    both->drawn += a->quad_count + a->instance_count + a->mesh_count;
}

static void run(pair *both, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        const dc_notice *notices[2];
        uint32_t counts[2];
        for (int i = 0; i < 2; i++) {
            dc_world_clear_notices(both->worlds[i]);
            dc_world_step(both->worlds[i]);
            notices[i] = dc_world_notices(both->worlds[i], &counts[i]);
        }
        ck_assert_uint_eq(dc_world_digest(both->worlds[0]), dc_world_digest(both->worlds[1]));
        dc_world_stats stats[2];
        dc_world_get_stats(both->worlds[0], &stats[0]);
        dc_world_get_stats(both->worlds[1], &stats[1]);
        ck_assert_uint_eq(stats[0].born, stats[1].born);
        expect_same("pools' counts", stats[0].alive, stats[1].alive, sizeof stats->alive);
        expect_same("pools' losses", stats[0].evicted, stats[1].evicted, sizeof stats->evicted);
        ck_assert_uint_eq(counts[0], counts[1]);
        for (uint32_t i = 0; i < counts[0]; i++) {
            expect_same("notices' places", &notices[0][i].at, &notices[1][i].at, sizeof(dc_vec3));
        }
        if (tick % 4 == 0) {
            fill(both);
        }
    }
}

static dc_replay *open_replay(const char *path, const dc_tasks *tasks) {
    dc_replay_def def;
    dc_replay_def_init(&def, sizeof def);
    def.path = path;
    def.tasks = *tasks;
    dc_replay *replay;
    ck_assert_int_eq(dc_replay_create(&def, &replay, NULL), DC_OK);
    return replay;
}

START_TEST(a_recording_has_the_same_digests_with_threads) {
    scheduler shuffler = {.workers = 4};
    dc_tasks tasks = scheduler_tasks(&shuffler);
    dc_replay *alone = open_replay(goldens[_i], &(dc_tasks){0});
    dc_replay *helped = open_replay(goldens[_i], &tasks);
    while (dc_replay_step(alone, NULL) == DC_OK) {
        ck_assert_int_eq(dc_replay_step(helped, NULL), DC_OK);
        ck_assert_uint_eq(dc_world_digest(dc_replay_world(alone)), dc_world_digest(dc_replay_world(helped)));
    }
    ck_assert_uint_gt(shuffler.tasks, 50);
    dc_replay_destroy(alone);
    dc_replay_destroy(helped);
}
END_TEST

static void play_all(pair *both, uint32_t copies) {
    dc_effect_info info;
    for (uint32_t effect = 0; dc_pack_effect(dc_world_pack(both->worlds[0]), effect, &info); effect++) {
        for (uint32_t copy = 0; copy < copies; copy++) {
            play(both, effect, copy == 1 ? DC_HAS_ATTACH : 0, 0);
        }
    }
}

START_TEST(crowds_of_every_feature_step_and_fill_the_same) {
    dc_replay *replay = open_replay(goldens[_i % GOLDENS], &(dc_tasks){0});
    ck_assert_int_eq(dc_replay_seek(replay, 30, NULL), DC_OK);
    pair both;
    open_pair(&both, _i / GOLDENS, dc_world_ledger(dc_replay_world(replay)), _i % 3 ? "high" : "unlimited");
    play_all(&both, 10);
    run(&both, 25);
    apply(&both, (dc_command){.op = DC_OP_MOVE, .handle = both.handles, .fields = DC_HAS_AT, .at = {9, 99, 9}});
    play_all(&both, 3);
    run(&both, 55);
    close_pair(&both);
    dc_replay_destroy(replay);
}
END_TEST

START_TEST(the_built_in_effects_step_and_fill_the_same) {
    stage s = stage_open(NULL);
    pair both;
    open_pair(&both, _i, s.ledger, "high");
    play_all(&both, 2);
    run(&both, 60);
    close_pair(&both);
    stage_close(&s);
}
END_TEST

START_TEST(one_large_emitter_is_cut_and_joined_whether_or_not_the_drawer_has_room) {
    stage s = stage_open(fountain);
    pair both;
    open_pair(&both, _i, s.ledger, "unlimited");
    play(&both, dc_pack_find(s.pack, "fountain"), 0, 6000);
    run(&both, 60);
    open_drawers(&both, 5000);
    apply(&both, (dc_command){.op = DC_OP_STOP, .handle = both.handles});
    run(&both, 40);
    close_pair(&both);
    stage_close(&s);
}
END_TEST

/* No life is brief, so the moves wait for the births. The pool overflows, some fountains are far and thinned, and the
 * prewarmed one cannot wait in the queue. */
static const char streams[] = JSON({
    "stream" : {
        "values" : {"alive" : 100},
        "emitters" : {
            "water" : {
                "rate" : "alive / 0.4",
                "loop" : true,
                "life" : [ 0.3, 0.5 ],
                "speed" : [ 2, 4 ],
                "gravity" : 9.8,
                "size_over_life" : [ 1, 0.25 ]
            },
            "spray" : {"rate" : "alive", "loop" : true, "life" : [ 0.15, 0.5 ], "speed" : 1, "wind" : 1}
        }
    },
    "warm" : {"emitters" : {"mist" : {"rate" : 300, "loop" : true, "life" : 0.5, "prewarm" : 0.5}}}
});

START_TEST(births_on_workers_are_those_of_one_thread_in_a_full_pool) {
    stage s = stage_open(streams);
    pair both;
    open_pair(&both, _i, s.ledger, "high");
    for (uint32_t round = 0; round < 6; round++) {
        apply(&both, (dc_command){.op = DC_OP_PLAY,
                                  .effect = (uint16_t)dc_pack_find(s.pack, "stream"),
                                  .handle = ++both.handles,
                                  .band = (uint8_t)(round % DC_BAND_COUNT),
                                  .value_mask = 1,
                                  .values = {2500}});
        run(&both, 12);
        play(&both, dc_pack_find(s.pack, "warm"), 0, 0);
        run(&both, 3);
    }
    dc_world_stats stats;
    dc_world_get_stats(both.worlds[1], &stats);
    ck_assert_uint_gt(stats.evicted[DC_POOL_NORMAL], 0);
    ck_assert_uint_gt(both.worlds[1]->workers.born, stats.born / 4);
    close_pair(&both);
    stage_close(&s);
}
END_TEST

START_TEST(moves_births_and_the_looks_of_a_reader_take_one_task_a_tick) {
    enum { TICKS = 100 };
    scheduler shuffler = {.workers = 2};
    stage s = stage_open(streams);
    s.def.tasks = scheduler_tasks(&shuffler);
    s.def.tasks.least_work = 0;
    dc_profile_preset(&s.def.view.profile, "unlimited");
    stage_reset(&s);
    dc_command command = stage_trigger(&s, "stream", 0, 0, 0);
    command.value_mask = 1;
    command.values[0] = 40000;
    stage_apply(&s, command);
    for (int tick = -60; tick < TICKS; tick++) {
        shuffler.tasks = tick == 0 ? 0 : shuffler.tasks;
        stage_run(&s, 1);
        for (uint32_t span = 0; span < dc_world_span_count(s.world); span++) {
            ck_assert(tick < 0 || s.world->store.looks[s.world->spans[span]] == DC_LOOKS_FILLED);
            dc_world_span(s.world, span, &(dc_span){0});
        }
    }
    /* A second one closes gaps, when a batch that was cut has run out of room. */
    ck_assert_uint_lt(shuffler.tasks, TICKS * 3 / 2);
    stage_run(&s, 2);
    ck_assert_uint_eq(s.world->store.looks[s.world->spans[0]], DC_LOOKS_STALE);
    stage_close(&s);
}
END_TEST

START_TEST(only_a_large_world_wakes_threads_and_its_step_allocates_nothing) {
    scheduler shuffler = {.workers = 4};
    meter used = {0};
    stage s = stage_open(fountain);
    s.def.tasks = scheduler_tasks(&shuffler);
    s.def.tasks.least_work = 0;
    s.def.allocator = meter_allocator(&used);
    s.def.view.profile = (dc_profile){{0}};
    s.def.view.profile.capacity[DC_POOL_NORMAL] = 50000;
    stage_reset(&s);
    dc_command command = stage_trigger(&s, "fountain", 0, 0, 0);
    command.value_mask = 1;
    command.values[0] = 4000;
    stage_apply(&s, command);
    stage_run(&s, 40);
    ck_assert_uint_eq(shuffler.tasks, 0);
    command.handle++;
    command.values[0] = 40000;
    stage_apply(&s, command);
    long calls = used.calls;
    stage_run(&s, 40);
    ck_assert_uint_gt(shuffler.tasks, 10);
    ck_assert_int_eq(used.calls, calls);
    stage_close(&s);
    ck_assert_int_eq(used.held, 0);
}
END_TEST

typedef struct reader {
    const dc_world *world;
    atomic_uint *absent; /* readers that have yet to start */
    uv_thread_t thread;
    uint64_t hash;
} reader;

static void read_looks(void *user) {
    reader *self = user;
    for (--*self->absent; *self->absent > 0;) {
    }
    dc_span span;
    for (uint32_t index = 0; dc_world_span(self->world, index, &span); index++) {
        for (uint32_t i = 0; i < span.count; i++) {
            self->hash = dc_mix64(self->hash, (uint64_t)dc_bits(span.size[i]) << 32 | span.blue_alpha[i]);
        }
    }
}

START_TEST(threads_may_read_one_span_at_once) {
    stage s = stage_open(fountain);
    pair both;
    open_pair(&both, 0, dc_world_ledger(s.world), "unlimited");
    play(&both, 0, 0, 2000);
    for (int tick = 0; tick < 20; tick++) {
        dc_world_step(both.worlds[0]);
        dc_world_step(both.worlds[1]);
        ck_assert_uint_eq(both.worlds[1]->store.looks[0], DC_LOOKS_STALE);
        atomic_uint absent = 1;
        reader alone = {both.worlds[0], &absent};
        read_looks(&alone);
        ck_assert_uint_ne(alone.hash, 0);
        /* Only in every other tick, so that the step never fills the columns for them. */
        reader together[] = {{both.worlds[1], &absent}, {both.worlds[1], &absent}};
        absent = DC_COUNT(together);
        for (size_t i = 0; tick % 2 == 0 && i < DC_COUNT(together); i++) {
            ck_assert_int_eq(uv_thread_create(&together[i].thread, read_looks, &together[i]), 0);
        }
        for (size_t i = 0; tick % 2 == 0 && i < DC_COUNT(together); i++) {
            uv_thread_join(&together[i].thread);
            ck_assert_uint_eq(together[i].hash, alone.hash);
        }
    }
    run(&both, 1);
    close_pair(&both);
    stage_close(&s);
}
END_TEST

static TCase *case_of_lenders(const char *name, int first, int end) {
    TCase *tests = tcase_create(name);
    tcase_add_loop_test(tests, crowds_of_every_feature_step_and_fill_the_same, GOLDENS * first, GOLDENS * end);
    tcase_add_loop_test(tests, one_large_emitter_is_cut_and_joined_whether_or_not_the_drawer_has_room, first, end);
    tcase_add_loop_test(tests, births_on_workers_are_those_of_one_thread_in_a_full_pool, first, end);
    return tests;
}

Suite *test_suite(void) {
    Suite *suite = suite_create("threads");
    TCase *shuffled = case_of_lenders("shuffled", 1, LENDERS);
    tcase_add_loop_test(shuffled, a_recording_has_the_same_digests_with_threads, 0, GOLDENS);
    tcase_add_loop_test(shuffled, the_built_in_effects_step_and_fill_the_same, 1, 3);
    tcase_add_test(shuffled, only_a_large_world_wakes_threads_and_its_step_allocates_nothing);
    tcase_add_test(shuffled, moves_births_and_the_looks_of_a_reader_take_one_task_a_tick);
    suite_add_tcase(suite, shuffled);
    TCase *real = case_of_lenders("real", 0, 1);
    tcase_add_test(real, threads_may_read_one_span_at_once);
    suite_add_tcase(suite, real);
    return suite;
}
