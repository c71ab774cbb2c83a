/* What is sent, when, and to whom. The time here is simulated, so it can be asserted. */
#include "tests/unit/replication/cases.h"

START_TEST(an_idle_match_costs_under_700_bytes_a_second_in_about_ten_seals) {
    player *ann = joined("ann");
    ann->wire_bytes = ann->datagrams = 0;
    rig_run(lan, 10ULL * SECOND);
    ck_assert_uint_le(ann->wire_bytes, 6000); /* which leaves 100 a second for ENet's pings */
    ck_assert_uint_ge(ann->datagrams, 95);
    ck_assert_uint_le(ann->datagrams, 105);
}
END_TEST

START_TEST(a_command_in_a_quiet_match_leaves_at_once) {
    player *ann = joined("ann");
    for (int i = 0; i < 50; i++) {
        uint64_t before = ann->datagrams;
        rig_play(lan, PUFF, 0);
        ck_assert_uint_eq(ann->datagrams, before + 1);
        rig_run(lan, 14 * MS);
    }
}
END_TEST

START_TEST(under_load_each_tick_is_one_message_and_nothing_waits_longer) {
    player *ann = joined("ann");
    ann->frame = MS;
    rig_battle(lan, 200 * MS, 2000);
    ann->datagrams = 0;
    rig_battle(lan, 30 * TICK, 2000);
    ck_assert_uint_eq(ann->datagrams, 30);
    rig_run(lan, TICK + MS);
    ck_assert_uint_eq(stats_of(ann).commands, lan->log_count);
    ck_assert_uint_eq(counter(DC_NET_REPEATS), 0);
}
END_TEST

START_TEST(at_20_percent_loss_99_in_100_commands_come_within_200_ms) {
    player *ann = joined("ann");
    ann->faults = (faults){.loss = 20};
    int late = 0;
    for (int i = 0; i < 500; i++) {
        rig_send(lan, (dc_command){.op = DC_OP_WIND, .at = {i}}, NULL);
        rig_run(lan, 200 * MS);
        late += stats_of(ann).commands < lan->log_count;
    }
    ck_assert_int_le(late, 5);
    dc_peer_info info;
    ck_assert(dc_replication_client(lan->match, 0, &info));
    ck_assert_float_eq_tol(info.loss, 0.2F, 0.12F);
    ck_assert_uint_eq(info.joins, 1);
}
END_TEST

START_TEST(the_round_trip_is_measured) {
    player *ann = joined("ann");
    ann->frame = MS;
    ann->faults.delay = 20 * MS;
    rig_run(lan, 6 * SECOND);
    dc_peer_info info;
    ck_assert(dc_replication_client(lan->match, 0, &info));
    ck_assert_float_eq_tol(info.round_trip, 0.040F, 0.002F);
    ck_assert_str_eq(info.name, "ann");
    ck_assert_int_eq(info.state, DC_SYNC_LIVE);
    ck_assert(!dc_replication_client(lan->match, 1, &info));
}
END_TEST

START_TEST(a_lossless_link_is_sent_nothing_twice) {
    lan->lossless = true;
    player *ann = joined("ann");
    ann->away_until = lan->now + 2 * SECOND;
    rig_battle(lan, 3 * SECOND, 30);
    rig_finish(lan);
    ck_assert_uint_eq(counter(DC_NET_REPEATS), 0);
    expect_agreement(ann, true);
}
END_TEST

START_TEST(a_command_longer_than_a_message_survives_loss) {
    static int32_t heights[DC_MAX_TERRAIN_SIDE * DC_MAX_TERRAIN_SIDE];
    static const dc_terrain terrain = {-8, -8, 1, DC_MAX_TERRAIN_SIDE, DC_MAX_TERRAIN_SIDE, heights};
    for (size_t i = 0; i < DC_COUNT(heights); i++) {
        heights[i] = -(int32_t)pick(&lan->random, 4000);
    }
    player *ann = joined("ann");
    ann->faults = (faults){30, 10, MS, 30 * MS};
    rig_send(lan, (dc_command){.op = DC_OP_TERRAIN, .terrain = &terrain}, NULL);
    rig_battle(lan, 2 * SECOND, 10);
    ck_assert_uint_gt(stats_of(ann).stream_bytes, 4 * lan->mtu);
    rig_finish(lan);
    expect_agreement(ann, true);
}
END_TEST

START_TEST(each_client_gets_the_band_of_its_own_camera) {
    static const struct {
        double distance;
        uint32_t particles;
    } views[] = {{14, PUFF_COUNT}, {15.1, PUFF_COUNT / 2}, {41, PUFF_COUNT / 5}, {81, PUFF_COUNT / 10}};
    for (size_t i = 0; i < DC_COUNT(views); i++) {
        rig_add(lan, rig_replica_def(NULL), &(dc_vec3){views[i].distance, 0, 0});
    }
    rig_run(lan, 100 * MS);
    rig_play(lan, PUFF, 0);
    rig_run(lan, 100 * MS);
    for (size_t i = 0; i < DC_COUNT(views); i++) {
        ck_assert_uint_eq(particles_of(dc_replica_world(lan->players[i].replica)), views[i].particles);
    }
}
END_TEST

START_TEST(a_lasting_effect_is_rebanded_as_the_camera_moves) {
    player *ann = rig_add(lan, rig_replica_def("ann"), &(dc_vec3){100, 0, 0});
    rig_run(lan, 100 * MS);
    rig_play(lan, TORCH, 0);
    rig_run(lan, 2 * SECOND);
    ck_assert_double_eq_tol(particles_of(dc_replica_world(ann->replica)), 6, 2.5);
    dc_replica_set_camera(ann->replica, (dc_vec3){3, 0, 0});
    rig_run(lan, 1300 * MS);
    ck_assert_double_eq_tol(particles_of(dc_replica_world(ann->replica)), 60, 1.5);
    ann->faults = (faults){20, 5, MS, 20 * MS};
    for (int step = 0; step < 100; step++) {
        dc_replica_set_camera(ann->replica, (dc_vec3){step * 1.1, 0, 0});
        rig_battle(lan, 40 * MS, 30);
    }
    dc_replica_clear_camera(ann->replica);
    rig_battle(lan, SECOND, 30);
    rig_finish(lan);
    expect_agreement(ann, true);
}
END_TEST

static bool is_hidden(const player *client, uint32_t handle) {
    dc_live_effect effect;
    ck_assert(dc_ledger_find(dc_world_ledger(dc_replica_world(client->replica)), handle, &effect));
    return effect.hidden;
}

START_TEST(only_and_except_hide_an_effect_from_residents_and_joiners_but_leave_digests_equal) {
    static const char *const names[] = {"ann", "cy"};
    static const dc_audience only = {DC_AUDIENCE_ONLY, 2, names};
    static const dc_audience except = {DC_AUDIENCE_EXCEPT, 2, names};
    joined("ann");
    joined("bob");
    rig_send(lan, play_at(TORCH, 1, 0), &only);
    rig_send(lan, play_at(TORCH, 2, 0), &except);
    rig_run(lan, 40ULL * SECOND); /* so that the joiners get them from the checkpoint */
    joined("cy");
    joined(NULL);
    rig_finish(lan);
    for (uint32_t i = 0; i < 4; i++) {
        ck_assert(is_hidden(&lan->players[i], 1) == (i % 2 == 1));
        ck_assert(is_hidden(&lan->players[i], 2) == (i % 2 == 0));
        ck_assert_uint_eq(dc_world_digest(dc_replica_confirmed(lan->players[i].replica)),
                          dc_world_digest(dc_replica_confirmed(lan->players[0].replica)));
    }
}
END_TEST

START_TEST(a_stalled_client_costs_bounded_memory_delays_nobody_and_misses_nothing) {
    dc_hub_def def;
    dc_hub_def_init(&def);
    def.max_queued_bytes = 2048;
    use_hub(&def);
    player *ann = joined("ann");
    player *bob = joined("bob");
    ann->away_until = lan->now + 10ULL * SECOND;
    dc_peer_info info;
    for (int second = 0; second < 9; second++) {
        rig_battle(lan, SECOND, 50);
        ck_assert(dc_replication_client(lan->match, 0, &info));
        ck_assert_uint_le(info.queued_bytes, def.max_queued_bytes);
        ck_assert_uint_ge(stats_of(bob).confirmed_tick + 8, lan->tick);
    }
    ck_assert_int_eq(info.state, DC_SYNC_STALLED);
    ck_assert_uint_eq(counter(DC_NET_OVERFLOWS), 1);
    rig_battle(lan, 2 * SECOND, 50);
    rig_finish(lan);
    expect_agreement(ann, true);
    expect_agreement(bob, true);
}
END_TEST

void add_delivery_tests(TCase *tests) {
    tcase_add_test(tests, an_idle_match_costs_under_700_bytes_a_second_in_about_ten_seals);
    tcase_add_test(tests, a_command_in_a_quiet_match_leaves_at_once);
    tcase_add_test(tests, under_load_each_tick_is_one_message_and_nothing_waits_longer);
    tcase_add_test(tests, at_20_percent_loss_99_in_100_commands_come_within_200_ms);
    tcase_add_test(tests, the_round_trip_is_measured);
    tcase_add_test(tests, a_lossless_link_is_sent_nothing_twice);
    tcase_add_test(tests, a_command_longer_than_a_message_survives_loss);
    tcase_add_test(tests, each_client_gets_the_band_of_its_own_camera);
    tcase_add_test(tests, a_lasting_effect_is_rebanded_as_the_camera_moves);
    tcase_add_test(tests, only_and_except_hide_an_effect_from_residents_and_joiners_but_leave_digests_equal);
    tcase_add_test(tests, a_stalled_client_costs_bounded_memory_delays_nobody_and_misses_nothing);
}
