#include "tests/unit/replication/cases.h"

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
    uint32_t tick = 0;
    for (int frame = 0; frame < 30; frame++) {
        if (frame == 10) {
            tick = lan->tick;
            fire("puff", 7, 0);
        }
        rig_run(lan, TICK);
        ck_assert_uint_eq(shown_particles(ann), PUFF_COUNT);
    }
    dc_live_effect real = only_effect(ann);
    ck_assert(real.handle == 1 && real.start == tick);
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
    tcase_add_test(tests, bad_predictions_are_refused_by_name);
}
