#include "tests/unit/replication/cases.h"

#include "client/replica/state.h"
#include "detcord/draw.h"

static dc_event shot(const char *effect, uint32_t key) {
    dc_event event;
    dc_event_init(&event, sizeof event, DC_EVENT_PLAY);
    event.effect = effect;
    event.at = (dc_vec3){1, 0.25, 0};
    event.given = DC_GIVEN_KEY;
    event.key = key;
    return event;
}

static dc_status predict(const player *client, const char *effect, uint32_t key, dc_error *error) {
    dc_event event = shot(effect, key);
    return dc_replica_predict(client->replica, &event, error);
}

static void fire(const char *effect, uint32_t key, uint32_t fields) {
    dc_event event = shot(effect, key);
    dc_command command;
    ck_assert_int_eq(dc_event_trigger(&event, scene_pack(), &command, NULL), DC_OK);
    command.handle = ++lan->handle;
    command.fields |= fields;
    rig_send(lan, command, NULL);
}

static uint32_t shown_particles(const player *client) {
    return particles_of(dc_replica_world(client->replica));
}

static dc_live_effect only_effect(const player *client) {
    const dc_ledger *ledger = dc_world_ledger(dc_replica_world(client->replica));
    dc_live_effect effect;
    uint32_t cursor = 0;
    ck_assert_uint_eq(dc_ledger_effect_count(ledger), 1);
    ck_assert(dc_ledger_next_effect(ledger, &cursor, &effect));
    return effect;
}

START_TEST(a_prediction_shows_at_once_and_is_replaced_by_the_daemons_with_the_same_seed) {
    dc_replica_def def = rig_replica_def("ann");
    def.render_delay = _i * 0.1;
    player *ann = rig_add(lan, def, NULL);
    player *bob = joined("bob");
    ck_assert_int_eq(predict(ann, "puff", 7, NULL), DC_OK);
    ck_assert_uint_eq(shown_particles(ann), PUFF_COUNT);
    dc_live_effect guess = only_effect(ann);
    ck_assert_uint_ge(guess.handle, DC_FIRST_PREDICTED);
    for (int frame = 0; frame < 30; frame++) {
        if (frame == 10) {
            fire("puff", 7, 0);
        }
        rig_run(lan, TICK);
        ck_assert_uint_eq(shown_particles(ann), PUFF_COUNT);
    }
    dc_live_effect real = only_effect(ann);
    ck_assert(real.handle == 1 && real.start == guess.start && only_effect(bob).start >= guess.start + 10);
    ck_assert(real.seed == guess.seed && real.seed == only_effect(bob).seed);
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_STARTED), 1);
    ck_assert_uint_eq(ann->notices[0].key, 7);
    ck_assert_uint_eq(stats_of(ann).predictions_confirmed, 1);
    rig_finish(lan);
    expect_agreement(ann, false);
}
END_TEST

START_TEST(the_daemons_cap_replaces_the_guess_and_its_marks_are_announced_once) {
    player *ann = joined("ann");
    player *bob = joined("bob");
    ck_assert_int_eq(predict(ann, "boom", 7, NULL), DC_OK);
    rig_run(lan, 3 * TICK);
    fire("boom", 7, DC_IS_CAPPED);
    rig_run(lan, 500 * MS);
    ck_assert(only_effect(ann).fields & DC_IS_CAPPED);
    while (dc_ledger_effect_count(dc_world_ledger(dc_replica_confirmed(bob->replica))) > 0) {
        rig_run(lan, 500 * MS);
    }
    /* The base takes the confirmed ledger at the second save after that, and a quiet client saves seldom. */
    rig_run(lan, 3ULL * DC_WIDEST_SPACING * TICK);
    rig_set_speed(lan, 0);
    rig_run(lan, 100 * MS);
    ck_assert_uint_eq(dc_world_digest(dc_replica_world(ann->replica)), dc_world_digest(dc_replica_world(bob->replica)));
    ck_assert_uint_eq(count_notices(bob, DC_NOTICE_MARK), 2);
    ck_assert_uint_eq(ann->notice_count, bob->notice_count);
}
END_TEST

START_TEST(a_prediction_survives_rollbacks_for_other_commands) {
    player *ann = joined("ann");
    ck_assert_int_eq(predict(ann, "puff", 7, NULL), DC_OK);
    for (uint32_t others = 1; others <= 4; others++) {
        rig_run(lan, 3 * TICK);
        rig_play(lan, PUFF, 0);
        rig_run(lan, 2 * TICK);
        ck_assert_uint_eq(shown_particles(ann), (1 + others) * PUFF_COUNT);
    }
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_STARTED), 5);
}
END_TEST

START_TEST(a_cancelled_prediction_leaves_no_particle_or_crater) {
    player *ann = joined("ann");
    ck_assert_int_eq(predict(ann, "boom", 7, NULL), DC_OK);
    rig_run(lan, 5 * TICK);
    ck_assert_double_lt(dc_ledger_height(dc_world_ledger(dc_replica_world(ann->replica)), 1, 0), 0);
    ck_assert(dc_replica_cancel(ann->replica, 7));
    ck_assert(!dc_replica_cancel(ann->replica, 7));
    rig_run(lan, TICK);
    ck_assert_uint_eq(shown_particles(ann), 0);
    ck_assert_double_eq(dc_ledger_height(dc_world_ledger(dc_replica_world(ann->replica)), 1, 0), 0);
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_MARK), 0);
}
END_TEST

START_TEST(an_unconfirmed_prediction_times_out_and_a_later_trigger_is_not_announced_again) {
    player *ann = joined("ann");
    ck_assert_int_eq(predict(ann, "puff", 7, NULL), DC_OK);
    rig_run(lan, 470 * MS);
    ck_assert_uint_eq(shown_particles(ann), PUFF_COUNT);
    rig_run(lan, 60 * MS);
    ck_assert_uint_eq(shown_particles(ann), 0);
    ck_assert_uint_eq(stats_of(ann).predictions_expired, 1);
    ck_assert_uint_ge(stats_of(ann).confirmed_tick + 8, lan->tick);
    fire("puff", 7, 0);
    rig_run(lan, 100 * MS);
    ck_assert_uint_eq(shown_particles(ann), PUFF_COUNT);
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_STARTED), 1);
}
END_TEST

START_TEST(steady_fire_over_a_lossy_link_is_announced_shot_for_shot) {
    player *ann = joined("ann");
    ann->faults = (faults){20, 10, 10 * MS, 20 * MS};
    for (uint32_t key = 1; key <= 100; key++) {
        ck_assert_int_eq(predict(ann, "drops", key, NULL), DC_OK);
        rig_run(lan, 40 * MS);
        fire("drops", key, 0);
        rig_run(lan, 20 * MS);
    }
    rig_finish(lan);
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_STARTED), 100);
    expect_agreement(ann, false);
}
END_TEST

/* What the shooter has seen of one particle, which its `random` names. */
typedef struct sighting {
    float random, x;
    int last_frame;
} sighting;

/* The flash's one particle flies along x, so x is its age. */
static void watch_flashes(const player *client, dc_drawer *drawer, int frame, sighting *seen, uint32_t *seen_count) {
    dc_draw_options options;
    dc_draw_options_init(&options, sizeof options);
    options.flags = DC_DRAW_INSTANCES;
    options.fraction = dc_replica_fraction(client->replica);
    dc_draw_list list;
    REQUIRE(dc_draw_fill(drawer, dc_replica_world(client->replica), &options, &list, NULL) == DC_OK, "no frame");
    for (const dc_instance *flash = list.instances; flash < list.instances + list.instance_count; flash++) {
        sighting *known = seen;
        while (known < seen + *seen_count && known->random != flash->random) {
            known++;
        }
        if (known == seen + *seen_count) {
            ++*seen_count;
        } else {
            REQUIRE(known->last_frame == frame - 1, "a flash of frame %d is drawn in frame %d", known->last_frame,
                    frame);
            REQUIRE(flash->at[0] >= known->x, "a flash steps back from %f to %f", known->x, flash->at[0]);
        }
        *known = (sighting){flash->random, flash->at[0], frame};
    }
}

enum { SHOTS = 8, FRAMES_A_SHOT = 15 };

/* Fires them at a player with that lag each way, and checks that it draws each once. */
static void watch_shots(uint32_t lag, uint32_t frame_time, double render_delay, bool predicts) {
    dc_replica_def def = rig_replica_def("ann");
    def.render_delay = render_delay;
    player *ann = rig_add(lan, def, NULL);
    ann->faults.delay = lag;
    ann->frame = frame_time;
    rig_run(lan, 4 * SECOND);
    rig_run(lan, ann->updated_at + ann->frame - lan->now);
    dc_drawer_def drawer_def;
    dc_drawer_def_init(&drawer_def, sizeof drawer_def);
    dc_drawer *drawer = NULL;
    ck_assert_int_eq(dc_drawer_create(&drawer_def, &drawer, NULL), DC_OK);
    sighting seen[2 * SHOTS];
    uint32_t seen_count = 0;
    for (int frame = 0; frame < SHOTS * FRAMES_A_SHOT + (int)(2 * SECOND / frame_time); frame++) {
        int arrived = frame - (int)(lag / ann->frame);
        if (predicts && frame % FRAMES_A_SHOT == 0 && frame < SHOTS * FRAMES_A_SHOT) {
            ck_assert_int_eq(predict(ann, "wink", (uint32_t)frame, NULL), DC_OK);
        }
        if (arrived >= 0 && arrived % FRAMES_A_SHOT == 0 && arrived < SHOTS * FRAMES_A_SHOT) {
            fire("wink", (uint32_t)arrived, 0);
        }
        watch_flashes(ann, drawer, frame, seen, &seen_count);
        rig_run(lan, ann->frame);
    }
    dc_drawer_destroy(drawer);
    ck_assert_uint_eq(seen_count, SHOTS);
    ck_assert_uint_eq(stats_of(ann).predictions_confirmed, predicts ? SHOTS : 0);
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_STARTED), SHOTS);
    rig_finish(lan);
    expect_agreement(ann, false);
}

static const uint32_t lags[] = {0, 8 * MS, 16 * MS, 45 * MS, 100 * MS, 150 * MS, 300 * MS};

START_TEST(each_predicted_shot_is_drawn_once_and_never_steps_back) {
    int way = _i / (int)DC_COUNT(lags);
    watch_shots(lags[_i % DC_COUNT(lags)], way < 2 ? 7 * MS : 50 * MS, way % 2 * 0.1, true);
}
END_TEST

START_TEST(another_players_flash_is_drawn_once_even_if_it_is_over_when_it_arrives) {
    watch_shots(lags[_i], 7 * MS, 0, false);
}
END_TEST

START_TEST(a_lasting_prediction_obeys_the_daemons_commands_and_outlives_a_reconnect) {
    player *ann = joined("ann");
    ck_assert_int_eq(predict(ann, "torch", 7, NULL), DC_OK);
    uint32_t start = only_effect(ann).start;
    rig_run(lan, 6 * TICK);
    fire("torch", 7, 0);
    rig_run(lan, 2 * SECOND);
    rig_send(lan, (dc_command){.op = DC_OP_MOVE, .handle = 1, .fields = DC_HAS_AT, .at = {640, 0, 0}}, NULL);
    rig_run(lan, 200 * MS);
    ck_assert(only_effect(ann).start == start && only_effect(ann).at[0] == 640);
    rig_unplug(ann);
    rig_run(lan, SECOND);
    ck_assert_uint_eq(only_effect(ann).handle, 1);
    rig_send(lan, (dc_command){.op = DC_OP_STOP, .handle = 1}, NULL);
    rig_run(lan, 1200 * MS);
    ck_assert_uint_eq(shown_particles(ann), 0);
    rig_finish(lan);
    expect_agreement(ann, false);
}
END_TEST

START_TEST(bad_predictions_are_refused_by_name) {
    dc_error error;
    player *ann = rig_add(lan, rig_replica_def("ann"), NULL);
    ck_assert_int_eq(predict(ann, "puff", 1, &error), DC_REFUSED);
    ck_assert_str_eq(error.code, "not_live");
    rig_run(lan, 200 * MS);
    ck_assert_int_ne(predict(ann, "pfuf", 1, &error), DC_OK);
    ck_assert_str_eq(error.code, "unknown_effect");
    dc_event keyless = shot("puff", 1);
    keyless.given = 0;
    ck_assert_int_eq(dc_replica_predict(ann->replica, &keyless, NULL), DC_INVALID);
    fire("puff", 1000, 0);
    rig_run(lan, 100 * MS);
    ck_assert_int_eq(predict(ann, "puff", 1000, &error), DC_INVALID);
    ck_assert_str_eq(error.code, "duplicate_key");
    for (uint32_t key = 0; key < 256; key++) {
        ck_assert_int_eq(predict(ann, "torch", key, NULL), DC_OK);
    }
    ck_assert_int_eq(predict(ann, "torch", 256, &error), DC_LIMIT);
    ck_assert_str_eq(error.code, "too_many_predictions");
}
END_TEST

void add_prediction_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_prediction_shows_at_once_and_is_replaced_by_the_daemons_with_the_same_seed, 0, 2);
    tcase_add_test(tests, the_daemons_cap_replaces_the_guess_and_its_marks_are_announced_once);
    tcase_add_test(tests, a_prediction_survives_rollbacks_for_other_commands);
    tcase_add_test(tests, a_cancelled_prediction_leaves_no_particle_or_crater);
    tcase_add_test(tests, an_unconfirmed_prediction_times_out_and_a_later_trigger_is_not_announced_again);
    tcase_add_test(tests, steady_fire_over_a_lossy_link_is_announced_shot_for_shot);
    tcase_add_loop_test(tests, each_predicted_shot_is_drawn_once_and_never_steps_back, 0, 4 * DC_COUNT(lags));
    tcase_add_loop_test(tests, another_players_flash_is_drawn_once_even_if_it_is_over_when_it_arrives, 0,
                        DC_COUNT(lags) - 1);
    tcase_add_test(tests, a_lasting_prediction_obeys_the_daemons_commands_and_outlives_a_reconnect);
    tcase_add_test(tests, bad_predictions_are_refused_by_name);
}
