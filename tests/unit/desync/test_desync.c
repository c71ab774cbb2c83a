/* What a host's log and recording say of one client, against what that client really had. */
#include "client/replica/state.h"
#include "detcord/host.h"
#include "detcord/replay.h"
#include "lib/base/build_name.h"
#include "lib/base/files/file.h"
#include "lib/sim/world/world_state.h"
#include "tests/support/suite.h"
#include "tests/unit/replication/scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_TICKS = 4096, MOST_IN_FLIGHT = 4096, LAG = 3 /* frames, towards the client */ };

typedef struct message {
    int due;
    size_t size;
    uint8_t bytes[1400];
} message;

static struct {
    dc_host *host;
    dc_replica *replica;
    uint32_t connection; /* 0 for none */
    bool deaf, mute;     /* to the host's messages; of its reports */
    int frame;
    message in_flight[MOST_IN_FLIGHT];
    uint32_t sent, received;
    uint64_t digests[MOST_TICKS], random;
    char log[1024];
    dc_writer recording;
} game;

static void on_tick(void *user, uint32_t tick, const dc_world *confirmed) {
    (void)user;
    game.digests[tick] = dc_world_digest(confirmed);
}

static void on_log(void *user, dc_host_log_level level, const char *line) {
    (void)user;
    if (level == DC_HOST_LOG_WARN) {
        (void)snprintf(game.log, sizeof game.log, "%s", line);
    }
}

static void dial(void) {
    ck_assert_int_eq(dc_host_connect(game.host, "here", 1400, true, &game.connection, NULL), DC_OK);
    dc_replica_connect(game.replica);
}

static void hang_up(void) {
    dc_host_disconnect(game.host, game.connection);
    dc_replica_disconnect(game.replica);
    game.connection = 0;
    game.received = game.sent;
}

static void start(const char *name) {
    memset(&game, 0, sizeof game);
    dc_host_def host;
    dc_host_def_init(&host, sizeof host);
    host.pack = scene_pack();
    host.record = true;
    host.has_player = false;
    host.log = on_log;
    ck_assert_int_eq(dc_host_create(&host, &game.host, NULL), DC_OK);
    dc_replica_def client;
    dc_replica_def_init(&client, sizeof client);
    client.name = name;
    client.pack = scene_pack();
    client.view.kernel = DC_KERNEL_SCALAR;
    client.on_tick = on_tick;
    ck_assert_int_eq(dc_replica_create(&client, &game.replica, NULL), DC_OK);
    dial();
}

static void run_frame(void) {
    game.frame++;
    dc_host_update(game.host, 1.0 / DC_TICK_RATE, NULL);
    dc_host_clear_notices(game.host);
    for (dc_host_message out; dc_host_next_message(game.host, &out);) {
        if (!out.hang_up && !game.deaf && out.connection == game.connection) {
            message *posted = &game.in_flight[game.sent++ % MOST_IN_FLIGHT];
            posted->due = game.frame + LAG;
            posted->size = out.length;
            memcpy(posted->bytes, out.bytes, out.length);
        }
    }
    for (const message *in;
         game.received < game.sent && (in = &game.in_flight[game.received % MOST_IN_FLIGHT])->due <= game.frame;
         game.received++) {
        dc_replica_receive(game.replica, in->bytes, in->size, NULL);
    }
    dc_replica_update(game.replica, 1.0 / DC_TICK_RATE, NULL);
    for (dc_outgoing out; dc_replica_next_message(game.replica, &out);) {
        if (out.reliable || !game.mute) {
            dc_host_receive(game.host, game.connection, out.bytes, out.size);
        }
    }
}

static void run(int frames) {
    for (int frame = 0; frame < frames; frame++) {
        run_frame();
    }
}

/* The camera crosses the bands while effects are played. */
static void walk(int frames) {
    static const char *const effects[] = {"puff", "boom", "drops"};
    for (int frame = 0; frame < frames; frame++) {
        if (pick(&game.random, 6) == 0) {
            dc_host_play(game.host, effects[pick(&game.random, 3)], (dc_vec3){pick(&game.random, 60), 0.2, 0}, NULL,
                         NULL);
        }
        dc_replica_set_camera(game.replica, (dc_vec3){game.frame * 3 % 240, 2, 0});
        run_frame();
    }
}

static dc_replay *finish(void) {
    dc_event end;
    dc_event_init(&end, sizeof end, DC_EVENT_END);
    ck_assert_int_eq(dc_host_submit(game.host, &end, NULL, NULL), DC_OK);
    run(2 * LAG);
    const uint8_t *bytes = NULL;
    size_t size = 0;
    ck_assert_int_eq(dc_host_take_recording(game.host, &bytes, &size, NULL), DC_OK);
    dc_put_bytes(&game.recording, bytes, size);
    dc_replay_def def;
    dc_replay_def_init(&def, sizeof def);
    def.bytes = game.recording.data;
    def.length = game.recording.size;
    dc_replay *replay = NULL;
    ck_assert_int_eq(dc_replay_create(&def, &replay, NULL), DC_OK);
    return replay;
}

static void stop(dc_replay *replay) {
    dc_replay_destroy(replay);
    dc_replica_destroy(game.replica);
    dc_host_destroy(game.host);
    dc_writer_free(&game.recording);
}

static void expect_digest(const dc_replay *replay) {
    uint32_t tick = dc_replay_tick(replay) - 1;
    if (game.digests[tick] != 0 && dc_world_digest(dc_replay_world(replay)) != game.digests[tick]) {
        ck_abort_msg("tick %u is not what the client had", tick);
    }
}

START_TEST(viewing_as_a_walking_client_gives_its_digests_through_every_kind_of_reconnect) {
    start(_i == 0 ? "ann" : NULL);
    ck_assert_int_eq(dc_host_play(game.host, "torch", (dc_vec3){30, 0, 0}, NULL, NULL), DC_OK);
    for (int round = 0; round < 8; round++) {
        walk(70 + (int)pick(&game.random, 60));
        hang_up();
        walk((int)pick(&game.random, 90));
        if (round % 4 != 0) { /* a join that it never gets, or one of which no report arrives */
            game.deaf = round % 4 != 2;
            game.mute = round % 4 != 1;
            dial();
            walk(20);
            hang_up();
            game.deaf = game.mute = false;
            walk(10);
        }
        dial();
    }
    walk(60);
    dc_replica_stats stats;
    dc_replica_get_stats(game.replica, &stats);
    ck_assert(stats.joins == 11 && stats.rebuilds == 0);
    dc_replay *replay = finish();
    ck_assert_int_eq(dc_replay_view_as(replay, _i == 0 ? "ann" : "#2", NULL), DC_OK);
    while (dc_replay_step(replay, NULL) == DC_OK) {
        expect_digest(replay);
    }
    for (int seek = 0; seek < 30; seek++) {
        ck_assert_int_eq(dc_replay_seek(replay, 10 + pick(&game.random, stats.confirmed_tick - 10), NULL), DC_OK);
        ck_assert(game.digests[dc_replay_tick(replay) - 1] != 0);
        expect_digest(replay);
    }
    stop(replay);
}
END_TEST

static void apply(dc_command command) {
    ck_assert_int_eq(dc_world_apply(game.replica->confirmed, &command, NULL), DC_OK);
}

static void move_effect(void) {
    apply((dc_command){.op = DC_OP_MOVE, .handle = 1, .fields = DC_HAS_AT, .at = {64, 128, 0}});
}

static void miscount_births(void) {
    dc_ledger *ledger = game.replica->confirmed->ledger;
    ledger->counters[ledger->lives[dc_map_get(&ledger->slots, 1)].counters].born++;
}

static void change_wind(void) {
    apply((dc_command){.op = DC_OP_WIND, .at = {9999}});
}

static void add_mark(void) {
    dc_ledger *ledger = game.replica->confirmed->ledger;
    dc_mark_record mark = *dc_marks_at(&ledger->marks[DC_MARK_SCORCH], 0);
    dc_marks_add(&ledger->marks[DC_MARK_SCORCH], &ledger->ground, &mark);
}

static void raise_ground(void) {
    static const int32_t heights[4] = {64, 64, 64, 64};
    apply((dc_command){.op = DC_OP_TERRAIN, .terrain = &(dc_terrain){500, 500, 1, 2, 2, heights}});
}

/* A dig and a shock last only a few ticks. */
static dc_ledger *explode_just_before_the_check(void) {
    run(24);
    dc_host_play(game.host, "boom", (dc_vec3){9, 0, 0}, NULL, NULL);
    while (game.replica->confirmed->ledger->head.shock_count == 0) {
        run_frame();
    }
    return game.replica->confirmed->ledger;
}

static void turn_dig_into_fill(void) {
    explode_just_before_the_check()->ground.digs.of[0].fills = true;
}

static void give_shock_to_another_effect(void) {
    explode_just_before_the_check()->shocks[0].handle = 1;
}

static void add_enclosure(void) {
    const dc_enclosure room = {{9000, 0, 0}, {64, 64, 64}, {0, 0, 0, DC_ROTATION_ONE}};
    apply((dc_command){.op = DC_OP_ENCLOSE, .handle = 3, .enclosure = &room});
}

static uint64_t wrong_digest(const dc_plan *plan, const dc_batch *batch) {
    return dc_kernel_scalar.digest(plan, batch) + 1;
}

static void break_kernel(void) {
    static dc_kernel_functions broken;
    broken = dc_kernel_scalar;
    broken.digest = wrong_digest;
    game.replica->confirmed->kernel = &broken;
}

static const struct {
    void (*spoil)(void);
    dc_state_part part;
    const char *field;
} faults[] = {{move_effect, DC_STATE_EFFECTS,
               "\"effect\":\"torch\",\"parts\":[\"effects\"],\"field\":\"at\",\"a\":[0,0,0],\"b\":[1,2,0]"},
              {miscount_births, DC_STATE_EFFECTS, "\"field\":\"born.flames\""},
              {change_wind, DC_STATE_WIND, "\"field\":\"wind\",\"a\":[0.55,0,0.2],\"b\":[9.999,0,0]"},
              {add_mark, DC_STATE_MARKS, "\"field\":\"mark\",\"a\":null"},
              {raise_ground, DC_STATE_GROUND, "\"field\":\"terrain_tile\",\"a\":null"},
              {turn_dig_into_fill, DC_STATE_GROUND, "\"field\":\"dig_fills\",\"a\":0,\"b\":1"},
              {give_shock_to_another_effect, DC_STATE_EFFECTS, "\"field\":\"shock_handle\",\"a\":3,\"b\":1"},
              {add_enclosure, DC_STATE_ENCLOSURES, "\"field\":\"enclosure\",\"a\":null"},
              {break_kernel, DC_STATE_PROBES, "\"parts\":[\"probes\"],\"field\":\"check\""}};

/* Runs the command line in a folder that holds match.dcr and client.dcr. */
static void expect_output(const char *folder, const char *arguments, int status, const char *wanted) {
    char command[1024];
    char output[8192] = "";
    (void)snprintf(command, sizeof command, "cd '%s' && '%s' %s", folder, DETCORD, arguments);
    FILE *pipe = popen(command, "r"); /* NOLINT(cert-env33-c): our own program */
    ck_assert_ptr_nonnull(pipe);
    output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
    ck_assert_int_eq(pclose(pipe), status << 8);
    ck_assert_msg(strstr(output, wanted) != NULL, "%s gave %s", arguments, output);
}

static void expect_tools_to_name(const char *part, const char *field) {
    dc_bytes state;
    ck_assert_int_eq(dc_replica_get_desync(game.replica, &state, NULL), DC_OK);
    char folder[] = "/tmp/detcord-XXXXXX";
    char paths[2][64];
    ck_assert_ptr_nonnull(mkdtemp(folder));
    (void)snprintf(paths[0], sizeof paths[0], "%s/match.dcr", folder);
    (void)snprintf(paths[1], sizeof paths[1], "%s/client.dcr", folder);
    ck_assert_int_eq(dc_write_file(paths[0], game.recording.data, game.recording.size, NULL), DC_OK);
    ck_assert_int_eq(dc_write_file(paths[1], state.data, state.size, NULL), DC_OK);
    char text[256];
    expect_output(folder, "diff match.dcr client.dcr --json", 1, field);
    (void)snprintf(text, sizeof text, "states first differ at tick 420 (0:07.00): in %s:", part);
    expect_output(folder, "diff client.dcr match.dcr", 1, text);
    (void)snprintf(text, sizeof text, "\"parts\":[\"%s\"],\"build\":\"" DC_BUILD_NAME "\",\"kernel\":\"scalar\"", part);
    expect_output(folder, "info match.dcr --json", 0, text);
    expect_output(folder, "events match.dcr", 0, text);
    ck_assert(unlink(paths[0]) == 0 && unlink(paths[1]) == 0 && rmdir(folder) == 0);
    dc_bytes_free(&state);
}

START_TEST(a_desync_names_its_part_and_build_and_the_saved_state_names_the_field) {
    start("ann");
    dc_host_play(game.host, "torch", (dc_vec3){0, 0, 0}, NULL, NULL);
    dc_host_play(game.host, "boom", (dc_vec3){5, 0, 0}, NULL, NULL);
    run(390);
    faults[_i].spoil();
    run(60);
    const char *part = dc_state_part_name(faults[_i].part);
    char text[256];
    (void)snprintf(text, sizeof text, "differs in %s, and was right at tick 360; build \"%s\", kernel scalar", part,
                   DC_BUILD_NAME);
    ck_assert_msg(strstr(game.log, text) && strstr(game.log, "\"ann\"") && strstr(game.log, "at tick 420"), "%s",
                  game.log);
    dc_replay *replay = finish();
    dc_timeline *timeline = NULL;
    dc_moment moment;
    ck_assert_int_eq(dc_timeline_create(replay, 0, &timeline, NULL), DC_OK);
    do {
        ck_assert_int_eq(dc_timeline_next(timeline, &moment, NULL), DC_OK);
    } while (moment.kind != DC_MOMENT_DESYNC);
    ck_assert(moment.about_tick == 420 && moment.parts == 1U << faults[_i].part);
    ck_assert_mem_eq(moment.text, "ann\0" DC_BUILD_NAME "\0scalar", sizeof "ann\0" DC_BUILD_NAME "\0scalar");
    dc_timeline_destroy(timeline);
    expect_tools_to_name(part, faults[_i].field);
    stop(replay);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("desync");
    TCase *tests = tcase_create("desync");
    scene_pack();
    tcase_add_loop_test(tests, viewing_as_a_walking_client_gives_its_digests_through_every_kind_of_reconnect, 0, 2);
    tcase_add_loop_test(tests, a_desync_names_its_part_and_build_and_the_saved_state_names_the_field, 0,
                        DC_COUNT(faults));
    suite_add_tcase(suite, tests);
    return suite;
}
