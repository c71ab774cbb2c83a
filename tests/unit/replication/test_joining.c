/* Any way in gives the same world. */
#include "tests/unit/replication/cases.h"

#include "client/replica/state.h"

START_TEST(a_late_joiner_has_a_residents_digest_with_full_pools_and_hears_nothing_old) {
    dc_replica_def def = rig_replica_def("ann");
    dc_profile_from_budget(&def.view.profile, 300);
    const dc_vec3 camera = {10, 2, 0};
    player *resident = rig_add(lan, def, &camera);
    rig_play(lan, TORCH, 0);
    rig_battle(lan, 50ULL * SECOND, 20);
    uint32_t arrival = lan->tick;
    player *late = rig_add(lan, def, &camera);
    rig_battle(lan, SECOND, 20);
    rig_finish(lan);
    expect_agreement(resident, true);
    expect_agreement(late, true);
    ck_assert_uint_le(late->digests[0].tick, arrival + 2);
    for (uint32_t i = 0; i < late->notice_count; i++) {
        ck_assert_uint_ge(late->notices[i].tick, arrival);
    }
}
END_TEST

START_TEST(a_join_does_not_grow_with_the_age_of_the_match) {
    rig_play(lan, TORCH, 0);
    for (int second = 1; second <= 900; second++) {
        rig_play(lan, PUFF, second % 50);
        rig_run(lan, SECOND);
        if (second == 180) {
            joined("young")->away_until = UINT64_MAX;
        }
    }
    player *old = joined("old");
    ck_assert_uint_le(stats_of(old).join_bytes, stats_of(&lan->players[0]).join_bytes * 5 / 4);
    ck_assert_uint_ge(particles_of(dc_replica_world(old->replica)), 59);
}
END_TEST

START_TEST(the_pack_is_downloaded_only_by_a_client_that_lacks_it_and_only_once) {
    player *has = joined("ann");
    dc_replica_def def = rig_replica_def("bob");
    def.pack = NULL;
    player *lacks = rig_add(lan, def, NULL);
    ck_assert_ptr_null(dc_replica_world(lacks->replica));
    rig_battle(lan, SECOND, 20);
    rig_unplug(lacks);
    rig_battle(lan, SECOND, 20);
    rig_finish(lan);
    ck_assert_uint_eq(stats_of(has).packs_downloaded, 0);
    ck_assert_uint_eq(stats_of(lacks).packs_downloaded, 1);
    ck_assert_uint_eq(counter(DC_NET_PACKS_SENT), 1);
    expect_agreement(lacks, true);
}
END_TEST

START_TEST(a_20_second_level_load_keeps_the_connection_and_every_tick) {
    player *ann = joined("ann");
    ann->away_until = ann->split_until = lan->now + 20ULL * SECOND;
    rig_battle(lan, 21ULL * SECOND, 10);
    ck_assert_uint_ge(stats_of(ann).confirmed_tick + 8, lan->tick);
    rig_finish(lan);
    ck_assert_uint_eq(stats_of(ann).joins, 1);
    expect_agreement(ann, true);
}
END_TEST

START_TEST(a_client_silent_for_minutes_is_dropped_and_rebuilt_when_it_wakes) {
    player *ann = joined("ann");
    ann->away_until = ann->split_until = lan->now + 120ULL * SECOND;
    rig_battle(lan, 29ULL * SECOND, 3);
    ck_assert_uint_eq(lan->leaves, 0);
    rig_battle(lan, 2 * SECOND, 3);
    ck_assert_uint_eq(lan->leaves, 1);
    ck_assert_uint_eq(counter(DC_NET_TIMEOUTS), 1);
    rig_battle(lan, 90ULL * SECOND, 3);
    rig_finish(lan);
    ck_assert_uint_eq(stats_of(ann).rebuilds, 1);
    expect_agreement(ann, false);
}
END_TEST

START_TEST(a_client_carries_on_over_a_restart_that_lost_nothing) {
    player *ann = joined("ann");
    rig_battle(lan, SECOND, 30);
    rig_crash(lan, 0);
    rig_run(lan, 3 * SECOND);
    ck_assert_int_eq(dc_replica_get_state(ann->replica), DC_REPLICA_OFFLINE);
    ck_assert_uint_ge(stats_of(ann).shown_tick, lan->tick + 3 * DC_TICK_RATE - 2);
    rig_recover(lan, 60);
    rig_battle(lan, SECOND, 30);
    ck_assert_uint_le(stats_of(ann).shown_tick, lan->tick + 2);
    rig_finish(lan);
    ck_assert_uint_eq(stats_of(ann).joins, 2);
    ck_assert_uint_eq(stats_of(ann).rebuilds, 0);
    expect_agreement(ann, true);
}
END_TEST

START_TEST(a_client_that_saw_what_the_daemon_lost_is_rebuilt) {
    player *ann = joined("ann");
    rig_play(lan, TORCH, 0);
    rig_run(lan, 300 * MS);
    ck_assert_uint_gt(particles_of(dc_replica_confirmed(ann->replica)), 0);
    rig_crash(lan, 30);
    rig_recover(lan, 60);
    rig_finish(lan);
    ck_assert_uint_eq(stats_of(ann).rebuilds, 1);
    ck_assert_uint_eq(particles_of(dc_replica_world(ann->replica)), 0);
    expect_agreement(ann, false);
}
END_TEST

START_TEST(a_lost_command_that_left_no_trace_in_the_ledger_is_still_noticed) {
    player *ann = joined("ann");
    const dc_vec3 wind = dc_ledger_wind(dc_world_ledger(dc_replica_world(ann->replica)));
    const dc_command calm = {.op = DC_OP_WIND, .at = {(int32_t)(wind.x * 1000), 0, (int32_t)(wind.z * 1000)}};
    rig_send(lan, calm, NULL);
    rig_play(lan, PUFF, 0);
    rig_run(lan, 10 * TICK);
    rig_send(lan, (dc_command){.op = DC_OP_WIND, .at = {9000}}, NULL);
    rig_run(lan, 2 * TICK);
    rig_send(lan, calm, NULL);
    rig_run(lan, 10 * TICK);
    rig_crash(lan, 15);
    rig_recover(lan, 0);
    rig_finish(lan);
    ck_assert_uint_eq(stats_of(ann).rebuilds, 1);
    expect_agreement(ann, false);
}
END_TEST

START_TEST(a_wrong_check_digest_is_named_within_two_seconds_and_mended) {
    player *ann = joined("ann");
    player *bob = joined("bob");
    rig_play(lan, TORCH, 0);
    rig_battle(lan, 1500 * MS, 20);
    uint32_t damaged_at = stats_of(bob).confirmed_tick;
    const dc_command stray = {.op = DC_OP_WIND, .at = {9999}};
    ck_assert_int_eq(dc_world_apply(bob->replica->confirmed, &stray, NULL), DC_OK);
    rig_run(lan, 2 * SECOND);
    ck_assert_uint_eq(lan->desyncs, 1);
    ck_assert_str_eq(lan->desynced, "bob");
    ck_assert_uint_eq(lan->desync_tick, (damaged_at / 60 + 1) * 60);
    rig_battle(lan, 3 * SECOND, 20);
    dc_peer_info info;
    ck_assert(dc_replication_client(lan->match, 1, &info));
    ck_assert_uint_ge(info.checked_tick + 70, lan->tick);
    rig_finish(lan);
    ck_assert_uint_eq(counter(DC_NET_DESYNCS), 1);
    ck_assert_uint_eq(stats_of(bob).desyncs, 1);
    expect_agreement(ann, true);
    ck_assert_uint_eq(count_notices(bob, DC_NOTICE_STARTED), count_notices(ann, DC_NOTICE_STARTED));
    lan->lost_from = damaged_at;
    lan->lost_to = lan->desync_tick + 8;
    expect_agreement(bob, false);
}
END_TEST

START_TEST(after_the_end_a_replica_joins_the_next_match_afresh) {
    player *ann = joined("ann");
    rig_play(lan, TORCH, 0);
    rig_finish(lan);
    rig_crash(lan, DC_NONE / 2);
    lan->tick = 0;
    lan->speed = 1000;
    rig_recover(lan, 0);
    rig_run(lan, SECOND);
    ck_assert_int_eq(dc_replica_get_state(ann->replica), DC_REPLICA_ENDED);
    ck_assert_ptr_null(dc_replica_error(ann->replica));
    ann->dials_after_end = true;
    rig_run(lan, 100 * MS);
    ck_assert_int_eq(dc_replica_get_state(ann->replica), DC_REPLICA_LIVE);
    rig_send(lan, play_at(PUFF, 1, 0), NULL);
    rig_run(lan, 100 * MS);
    ck_assert_uint_eq(particles_of(dc_replica_world(ann->replica)), PUFF_COUNT);
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_STARTED), 2);
}
END_TEST

typedef struct stingy {
    uint32_t calls, refuse_at;
} stingy;

static void *allocate(void *user, size_t size) {
    stingy *source = user;
    return ++source->calls == source->refuse_at ? NULL : dc_allocate_raw(NULL, size, 1);
}

static void release(void *user, void *memory) {
    (void)user;
    dc_release(NULL, memory);
}

START_TEST(a_replica_that_is_refused_memory_at_any_point_recovers) {
    stingy source = {1, 0};
    for (uint32_t refused = 1; source.calls >= source.refuse_at; refused += 1 + refused / 16) {
        use_hub(NULL);
        dc_replica_def def = rig_replica_def("ann");
        def.pack = NULL;
        def.allocator = (dc_allocator){allocate, release, &source};
        def.notice_capacity = 256;
        dc_profile_from_budget(&def.view.profile, 300);
        source.refuse_at = 0;
        rig_battle(lan, 200 * MS, 40);
        player *ann = rig_add(lan, def, NULL);
        source = (stingy){0, refused};
        rig_battle(lan, 500 * MS, 40);
        rig_run(lan, 200 * MS);
        stingy so_far = source;
        source.refuse_at = 0;
        rig_finish(lan);
        expect_agreement(ann, false);
        source = so_far;
    }
    use_hub(NULL);
}
END_TEST

START_TEST(a_daemon_that_is_refused_memory_serves_the_truth_or_says_why_not) {
    stingy source = {1, 0};
    dc_hub_def def;
    dc_hub_def_init(&def);
    def.allocator = (dc_allocator){allocate, release, &source};
    uint32_t survived = 0;
    for (uint32_t refused = 1; source.calls >= source.refuse_at; refused++) {
        source.refuse_at = 0;
        use_hub(&def);
        source = (stingy){0, refused};
        rig_battle(lan, 200 * MS, 60);
        player *ann = rig_add(lan, rig_replica_def("ann"), NULL);
        rig_battle(lan, 400 * MS, 60);
        stingy so_far = source;
        source.refuse_at = 0;
        rig_play(lan, PUFF, 0);
        rig_run(lan, 300 * MS);
        if (lan->starved) {
            ck_assert_str_eq(dc_replica_error(ann->replica)->code, "no_memory");
        } else {
            rig_finish(lan);
            expect_agreement(ann, false);
            survived++;
        }
        source = so_far;
    }
    ck_assert_uint_gt(survived, 3);
    use_hub(NULL);
}
END_TEST

void add_joining_tests(TCase *tests) {
    tcase_add_test(tests, a_daemon_that_is_refused_memory_serves_the_truth_or_says_why_not);
    tcase_add_test(tests, a_late_joiner_has_a_residents_digest_with_full_pools_and_hears_nothing_old);
    tcase_add_test(tests, a_join_does_not_grow_with_the_age_of_the_match);
    tcase_add_test(tests, the_pack_is_downloaded_only_by_a_client_that_lacks_it_and_only_once);
    tcase_add_test(tests, a_20_second_level_load_keeps_the_connection_and_every_tick);
    tcase_add_test(tests, a_client_silent_for_minutes_is_dropped_and_rebuilt_when_it_wakes);
    tcase_add_test(tests, a_client_carries_on_over_a_restart_that_lost_nothing);
    tcase_add_test(tests, a_client_that_saw_what_the_daemon_lost_is_rebuilt);
    tcase_add_test(tests, a_lost_command_that_left_no_trace_in_the_ledger_is_still_noticed);
    tcase_add_test(tests, a_wrong_check_digest_is_named_within_two_seconds_and_mended);
    tcase_add_test(tests, after_the_end_a_replica_joins_the_next_match_afresh);
    tcase_add_test(tests, a_replica_that_is_refused_memory_at_any_point_recovers);
}
