/* The shown world: its clock, and its rollbacks. */
#include "tests/unit/replication/cases.h"

#include <math.h>

/* In ticks, with the daemon's. Good only just after one of the player's frames. */
static double lag_of(const player *client) {
    double daemon = lan->tick + 1 - (double)(lan->next_tick_at - client->updated_at) / TICK * lan->speed / 1000;
    return daemon - (stats_of(client).shown_tick - 1 + (double)dc_replica_fraction(client->replica));
}

static uint32_t age_of_particles(const player *client) {
    dc_particle particles[PUFF_COUNT];
    ck_assert_uint_eq(dc_world_particles(dc_replica_world(client->replica), NULL, particles, PUFF_COUNT), PUFF_COUNT);
    return particles[0].age;
}

START_TEST(digests_and_notices_are_equal_at_30_144_and_1000_frames_a_second_and_after_a_stall) {
    static const uint32_t rates[MOST_PLAYERS] = {30, 144, 1000, 60};
    for (int i = 0; i < MOST_PLAYERS; i++) {
        rig_add(lan, rig_replica_def("bob"), &(dc_vec3){5, 2, 0})->frame = SECOND / rates[i];
    }
    rig_battle(lan, SECOND, 40);
    lan->players[3].away_until = lan->now + 2 * SECOND;
    rig_battle(lan, 3 * SECOND, 40);
    rig_finish(lan);
    for (int i = 0; i < MOST_PLAYERS; i++) {
        expect_agreement(&lan->players[i], true);
        ck_assert_uint_gt(count_notices(&lan->players[i], DC_NOTICE_LANDED), 0);
        ck_assert_uint_gt(count_notices(&lan->players[i], DC_NOTICE_MARK), 0);
    }
}
END_TEST

START_TEST(the_shown_world_keeps_the_daemons_time_across_a_slow_link_and_never_steps_back) {
    player *ann = rig_add(lan, rig_replica_def("ann"), NULL);
    ann->frame = 4 * MS;
    ann->faults = (faults){10, 0, 50 * MS, 10 * MS};
    rig_run(lan, 3 * SECOND);
    double before = 0;
    for (int frame = 0; frame < 1000; frame++) {
        rig_run(lan, ann->frame);
        double shown = stats_of(ann).shown_tick + (double)dc_replica_fraction(ann->replica);
        REQUIRE(shown >= before && fabs(lag_of(ann)) < 0.5, "frame %d lags by %f ticks", frame, lag_of(ann));
        before = shown;
    }
}
END_TEST

START_TEST(a_clock_that_runs_ahead_is_brought_back) {
    player *ann = joined("ann");
    ann->frame = 4 * MS;
    ann->updated_at -= 300 * MS; /* one frame is reported as far too long */
    rig_run(lan, 20 * MS);
    ck_assert_double_lt(lag_of(ann), -15);
    rig_run(lan, 3 * SECOND);
    ck_assert_double_eq_tol(lag_of(ann), 0, 0.5);
}
END_TEST

START_TEST(a_late_command_shows_once_and_at_its_true_age) {
    player *ann = joined("ann");
    ann->split_until = lan->now + 20 * TICK;
    uint32_t tick = lan->tick;
    rig_play(lan, PUFF, 0);
    rig_run(lan, 19 * TICK);
    ck_assert_uint_eq(particles_of(dc_replica_world(ann->replica)), 0);
    ck_assert_uint_ge(stats_of(ann).shown_tick, tick + 18);
    rig_run(lan, 20 * TICK);
    ck_assert_uint_eq(age_of_particles(ann), stats_of(ann).shown_tick - 1 - tick);
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_STARTED), 1);
}
END_TEST

START_TEST(a_command_shows_and_is_announced_before_its_tick_is_sealed) {
    player *ann = joined("ann");
    ann->frame = MS;
    rig_run(lan, SECOND + (lan->next_tick_at - lan->now) + 5 * MS);
    rig_play(lan, PUFF, 0);
    rig_run(lan, 2 * MS);
    ck_assert_uint_eq(age_of_particles(ann), 0);
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_STARTED), 1);
    ck_assert_uint_eq(particles_of(dc_replica_confirmed(ann->replica)), 0);
}
END_TEST

START_TEST(render_delay_holds_back_effects_and_their_notices_and_spares_the_rollback) {
    dc_replica_def def = rig_replica_def("ann");
    def.render_delay = 0.2;
    player *ann = rig_add(lan, def, NULL);
    ann->frame = 4 * MS;
    rig_run(lan, SECOND);
    ck_assert_double_eq_tol(lag_of(ann), 12, 0.5);
    uint64_t rollbacks = stats_of(ann).rollbacks;
    rig_play(lan, PUFF, 0);
    rig_run(lan, 170 * MS);
    ck_assert_uint_eq(particles_of(dc_replica_world(ann->replica)) + ann->notice_count, 0);
    rig_run(lan, 50 * MS);
    ck_assert_uint_le(age_of_particles(ann), 2);
    ck_assert_uint_eq(ann->notice_count, 1);
    ck_assert_uint_eq(stats_of(ann).rollbacks, rollbacks);
}
END_TEST

START_TEST(a_pause_freezes_residents_and_joiners_at_the_same_tick) {
    player *ann = joined("ann");
    rig_play(lan, PUFF, 0);
    rig_run(lan, 10 * TICK);
    rig_set_speed(lan, 0);
    rig_run(lan, 40ULL * SECOND);
    player *bob = joined("bob");
    ck_assert_uint_eq(stats_of(ann).confirmed_tick, lan->tick);
    ck_assert_uint_eq(stats_of(ann).joins, 1);
    ck_assert(stats_of(ann).speed == 0 && dc_replica_fraction(ann->replica) == 0);
    ck_assert_uint_eq(age_of_particles(ann), 10);
    ck_assert_uint_eq(dc_world_digest(dc_replica_world(ann->replica)), dc_world_digest(dc_replica_world(bob->replica)));
    rig_set_speed(lan, 1000);
    rig_run(lan, 20 * TICK);
    ck_assert_double_eq_tol(age_of_particles(ann), 30, 2.5);
    rig_finish(lan);
    expect_agreement(ann, true);
}
END_TEST

START_TEST(the_clock_follows_a_match_played_at_another_speed) {
    player *ann = rig_add(lan, rig_replica_def("ann"), NULL);
    ann->frame = 2 * MS;
    rig_run(lan, SECOND);
    rig_set_speed(lan, _i == 0 ? 250 : 4000);
    for (int i = 0; i < 20; i++) {
        rig_run(lan, 130 * MS);
        ck_assert_double_eq_tol(lag_of(ann), 0, 1);
    }
}
END_TEST

START_TEST(notices_beyond_the_capacity_are_counted) {
    dc_replica_def def = rig_replica_def("ann");
    def.notice_capacity = 4;
    player *ann = rig_add(lan, def, NULL);
    rig_run(lan, 200 * MS);
    for (int i = 0; i < 10; i++) {
        rig_play(lan, TORCH, 0);
    }
    rig_run(lan, 200 * MS);
    ck_assert_uint_eq(ann->notice_count, 4);
    ck_assert_uint_eq(stats_of(ann).notices_dropped, 6);
}
END_TEST

void add_shown_tests(TCase *tests) {
    tcase_add_test(tests, digests_and_notices_are_equal_at_30_144_and_1000_frames_a_second_and_after_a_stall);
    tcase_add_test(tests, the_shown_world_keeps_the_daemons_time_across_a_slow_link_and_never_steps_back);
    tcase_add_test(tests, a_clock_that_runs_ahead_is_brought_back);
    tcase_add_test(tests, a_late_command_shows_once_and_at_its_true_age);
    tcase_add_test(tests, a_command_shows_and_is_announced_before_its_tick_is_sealed);
    tcase_add_test(tests, render_delay_holds_back_effects_and_their_notices_and_spares_the_rollback);
    tcase_add_test(tests, a_pause_freezes_residents_and_joiners_at_the_same_tick);
    tcase_add_loop_test(tests, the_clock_follows_a_match_played_at_another_speed, 0, 2);
    tcase_add_test(tests, notices_beyond_the_capacity_are_counted);
}
