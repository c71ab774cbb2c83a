/* Seeded matches with late commands, loss and prediction, for a player that seldom or never asks for the exact world.
 */
#include "client/replica/state.h"
#include "tests/support/suite.h"
#include "tests/unit/replication/rig.h"

enum { BATCHES = 4, MATCHES_IN_BATCH = 25, MOST_SHOTS = 400, BATTLE_RATE = 20 };

/* Summed over a batch, to show that the matches reach what they are for. */
typedef struct coverage {
    uint64_t rollbacks, confirmed, expired, evictions, particles, skips, landings, crowded, compared;
} coverage;

typedef struct shooter {
    rig *net;
    player *client;
    dc_command shots[MOST_SHOTS]; /* on their way to the daemon */
    uint64_t due[MOST_SHOTS];
    uint32_t keys, sent, fired;
    bool is_roomy, is_hard_pressed, was_crowded;
} shooter;

static player *add_player(rig *net, bool is_roomy) {
    uint64_t *random = &net->random;
    dc_replica_def def = rig_replica_def("ann");
    for (int pool = 0; pool < DC_POOL_COUNT; pool++) {
        def.view.profile.capacity[pool] = is_roomy ? 4000 : 30 + pick(random, 200);
    }
    def.on_tick = NULL;
    def.render_delay = pick(random, 4) ? 0 : pick(random, 150) / 1000.0;
    def.keep_bytes = pick(random, 4) ? def.keep_bytes : 0;
    player *client = rig_add(net, def, NULL);
    client->asks_every = pick(random, 2) ? 0 : 1 + pick(random, 500);
    client->frame = 4 * MS + pick(random, 30 * MS);
    client->faults = (faults){pick(random, 25), pick(random, 10), pick(random, 80 * MS), pick(random, 30 * MS)};
    rig_run(net, 2ULL * SECOND);
    return client;
}

/* Most shots are played just as they were predicted. The rest are moved, refused, or cancelled as well. */
static void shoot(shooter *self) {
    static const char *const effects[] = {"boom", "drops", "puff", "wink"};
    uint64_t *random = &self->net->random;
    dc_event event;
    dc_event_init(&event, sizeof event, DC_EVENT_PLAY);
    event.effect = effects[pick(random, DC_COUNT(effects))];
    dc_event_set_at(&event, (dc_vec3){pick(random, 3), 0.25, pick(random, 4)});
    dc_event_set_key(&event, ++self->keys);
    (void)dc_replica_predict(self->client->replica, &event, NULL); /* the daemon's comes even if this is refused */
    uint32_t fate = pick(random, 10);
    if (fate == 0) {
        dc_replica_cancel(self->client->replica, event.key);
    }
    event.at.x += fate == 2;
    if (fate > 1 && self->sent < MOST_SHOTS) {
        REQUIRE(dc_event_trigger(&event, scene_pack(), &self->shots[self->sent], NULL) == DC_OK, "no trigger");
        self->due[self->sent++] = self->net->now + self->client->faults.delay;
    }
}

/* Whatever was saved, renamed or played late, running everything again from the base must give the same. But a late
 * play goes behind the predictions, which changes what a full pool drops. */
static void expect_same_after_running_again(const shooter *self, coverage *covered) {
    const player *client = self->client;
    dc_replica *replica = client->replica;
    bool pools_may_differ = replica->exact.differed_at > dc_tick_of(dc_base(replica)->world) ||
                            (!self->is_roomy && (replica->prediction_count > 0 || replica->exact.ledgers_differ));
    if (!replica->shown_stale && !pools_may_differ && replica->late_next == replica->pending_count) {
        covered->compared += replica->prediction_count > 0;
        uint64_t digest = dc_world_digest(dc_replica_world(replica));
        dc_mark_stale(replica, 0);
        REQUIRE(dc_run_shown(replica, stats_of(client).shown_tick, NULL) == DC_OK, "it could not be run again");
        REQUIRE(digest == dc_world_digest(dc_replica_world(replica)), "seed %u: tick %u is not what it should be",
                (unsigned)client->rig->rules.seed, stats_of(client).shown_tick);
    }
}

/* The exact world starts from the base, and would play such an entry in the wrong tick. */
static void expect_no_entry_left_behind(const player *client) {
    dc_replica *replica = client->replica;
    for (const dc_runner *saved = dc_base(replica); saved <= dc_newest_saved(replica); saved++) {
        REQUIRE(saved->next >= replica->pending_count || replica->pending[saved->next].tick >= dc_tick_of(saved->world),
                "seed %u: a saved world has passed an entry's tick", (unsigned)client->rig->rules.seed);
    }
}

static void fight(shooter *self, uint64_t duration, bool shoots, coverage *covered) {
    rig *net = self->net;
    const dc_exact *exact = &self->client->replica->exact;
    for (uint64_t end = net->now + duration; net->now < end;) {
        uint32_t waits_at = exact->is_needed ? dc_tick_of(exact->runner.world) : DC_NONE;
        if (shoots && pick(&net->random, 6) == 0) {
            shoot(self);
        }
        for (; self->fired < self->sent && self->due[self->fired] <= net->now; self->fired++) {
            self->shots[self->fired].handle = ++net->handle;
            rig_send(net, self->shots[self->fired], NULL);
        }
        if (pick(&net->random, DC_TICK_RATE) < BATTLE_RATE) {
            rig_send(net, random_command(&net->random, &net->handle), NULL);
        }
        /* These worlds are so small that a rollback would always be cheap enough. */
        self->client->replica->saved.crowded = self->is_hard_pressed ? 1.0e6F : 0.0F;
        rig_run(net, pick(&net->random, 2 * TICK));
        expect_no_entry_left_behind(self->client);
        self->was_crowded |= exact->is_needed && !exact->ledgers_differ && !shoots && self->is_hard_pressed;
        if (pick(&net->random, 4) == 0) {
            expect_same_after_running_again(self, covered);
        }
        covered->skips +=
            self->client->asks_every == 0 && exact->is_needed && dc_tick_of(exact->runner.world) > waits_at;
    }
}

static void make_trouble(rig *net, player *client) {
    switch (pick(&net->random, 8)) {
    case 0:
        client->split_until = net->now + pick(&net->random, 3 * SECOND);
        break;
    case 1:
        client->away_until = net->now + pick(&net->random, SECOND);
        break;
    case 2:
        rig_unplug(client);
        break;
    case 3:
        dc_replica_set_render_delay(client->replica, pick(&net->random, 2));
        break;
    default:
        break;
    }
}

static void run_match(uint64_t seed, coverage *covered) {
    static shooter self;
    rig *net = rig_create(seed, NULL);
    bool is_roomy = seed % 4 == 1;
    player *client = add_player(net, is_roomy);
    self = (shooter){net, client, .is_roomy = is_roomy, .is_hard_pressed = seed % 3 == 0};
    bool shoots = seed % 4 != 0;
    for (int round = 0; round < 5; round++) {
        fight(&self, SECOND + pick(&net->random, SECOND), shoots, covered);
        make_trouble(net, client);
    }
    dc_replica_set_render_delay(client->replica, 0);
    self.is_hard_pressed = false;
    fight(&self, 4ULL * SECOND, false, covered);
    /* Until the last shot, and all that it pushed or crowded out, is gone. */
    for (int seconds = 0; client->replica->exact.is_needed; seconds++) {
        REQUIRE(seconds < 40, "seed %u: the shown world does not come back to the exact one", (unsigned)seed);
        fight(&self, SECOND, false, covered);
    }
    rig_play(net, PUFF, 1);
    rig_finish(net);
    expect_exact_shown_world(client);
    dc_replica_stats stats = stats_of(client);
    expect_agreement(client, !shoots && !self.was_crowded && stats.rebuilds == 0);
    REQUIRE(net->desyncs == 0, "seed %u: a sound client was called out of sync", (unsigned)seed);
    dc_world_stats world;
    dc_world_get_stats(dc_replica_world(client->replica), &world);
    for (int pool = 0; pool < DC_POOL_COUNT; pool++) {
        covered->evictions += world.evicted[pool];
    }
    covered->crowded += self.was_crowded;
    covered->particles += world.particles;
    covered->rollbacks += stats.rollbacks;
    covered->confirmed += stats.predictions_confirmed;
    covered->expired += stats.predictions_expired;
    covered->landings += count_notices(client, DC_NOTICE_LANDED);
    rig_destroy(net);
}

START_TEST(the_shown_world_ends_equal_to_the_exact_one) {
    coverage covered = {0};
    for (int match = 0; match < MATCHES_IN_BATCH; match++) {
        run_match((uint64_t)_i * MATCHES_IN_BATCH + (uint64_t)match, &covered);
    }
    ck_assert(covered.rollbacks && covered.confirmed && covered.expired && covered.skips);
    ck_assert(covered.evictions && covered.particles && covered.landings && covered.crowded && covered.compared);
}
END_TEST

START_TEST(plays_and_predictions_that_are_a_few_ticks_late_cause_no_rollback) {
    rig *net = rig_create(1, NULL);
    dc_replica_def def = rig_replica_def("ann");
    dc_profile_preset(&def.view.profile, "high");
    player *ann = rig_add(net, def, NULL);
    ann->faults.delay = 25 * MS;
    rig_run(net, 3ULL * SECOND);
    uint64_t rollbacks = stats_of(ann).rollbacks;
    dc_event event;
    dc_event_init(&event, sizeof event, DC_EVENT_PLAY);
    event.effect = "boom";
    for (uint32_t key = 1; key <= 5; key++) {
        rig_play(net, BOOM, 1);
        rig_play(net, DROPS, 1);
        rig_run(net, 100 * MS);
        dc_event_set_at(&event, (dc_vec3){key, 0.25, 1});
        dc_event_set_key(&event, key);
        ck_assert_int_eq(dc_replica_predict(ann->replica, &event, NULL), DC_OK);
        rig_run(net, 25 * MS);
        dc_command command;
        ck_assert_int_eq(dc_event_trigger(&event, scene_pack(), &command, NULL), DC_OK);
        command.handle = ++net->handle;
        rig_send(net, command, NULL);
        rig_run(net, 100 * MS);
        dc_mark mark;
        const dc_ledger *shown = dc_world_ledger(dc_replica_world(ann->replica));
        ck_assert(dc_ledger_find(shown, command.handle, NULL));
        ck_assert(dc_ledger_mark(shown, DC_MARK_CRATER, 2 * key - 1, &mark) && mark.handle == command.handle);
    }
    ck_assert_uint_eq(stats_of(ann).rollbacks, rollbacks);
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_STARTED), 15);
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_MARK), 20);
    rig_destroy(net);
}
END_TEST

START_TEST(a_late_play_does_not_take_back_the_count_of_dropped_notices) {
    rig *net = rig_create(1, NULL);
    dc_replica_def def = rig_replica_def("ann");
    def.notice_capacity = 4;
    player *ann = rig_add(net, def, NULL);
    ann->faults.delay = 25 * MS;
    rig_run(net, 3ULL * SECOND);
    for (int i = 0; i < 10; i++) {
        rig_play(net, PUFF, 0);
    }
    rig_run(net, 2ULL * SECOND);
    ck_assert_uint_eq(ann->notice_count + stats_of(ann).notices_dropped, 20); /* each starts and finishes */
    rig_play(net, PUFF, 0);
    rig_run(net, 2ULL * SECOND);
    ck_assert_uint_eq(ann->notice_count + stats_of(ann).notices_dropped, 22);
    rig_destroy(net);
}
END_TEST

/* Each of the 20 drops lands once. */
START_TEST(landings_are_announced_once_with_the_daemons_handle_whether_or_not_they_could_be_held) {
    rig *net = rig_create(1, NULL);
    dc_replica_def def = rig_replica_def("ann");
    def.on_tick = NULL;
    def.notice_capacity = _i == 0 ? def.notice_capacity : 24;
    def.catch_up_ticks = 30;
    player *ann = rig_add(net, def, NULL);
    rig_run(net, SECOND);
    ann->faults.delay = 200 * MS;
    dc_event event;
    dc_event_init(&event, sizeof event, DC_EVENT_PLAY);
    event.effect = "drops";
    for (uint32_t key = 1; key <= 4; key++) {
        dc_event_set_at(&event, (dc_vec3){0, 0.15, 0});
        dc_event_set_key(&event, key);
        ck_assert_int_eq(dc_replica_predict(ann->replica, &event, NULL), DC_OK);
        rig_run(net, 200 * MS);
        dc_command command;
        ck_assert_int_eq(dc_event_trigger(&event, scene_pack(), &command, NULL), DC_OK);
        command.handle = key;
        rig_send(net, command, NULL);
    }
    rig_run(net, 2ULL * SECOND);
    ck_assert_uint_eq(count_notices(ann, DC_NOTICE_LANDED) + stats_of(ann).notices_dropped, 80);
    for (uint32_t i = 0; i < ann->notice_count; i++) {
        ck_assert(ann->notices[i].kind != DC_NOTICE_LANDED || ann->notices[i].handle == ann->notices[i].key);
    }
    rig_destroy(net);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("shown world");
    TCase *matches = tcase_create("matches");
    scene_pack();
    scene_levels();
    tcase_add_loop_test(matches, the_shown_world_ends_equal_to_the_exact_one, 0, BATCHES);
    tcase_add_loop_test(matches, landings_are_announced_once_with_the_daemons_handle_whether_or_not_they_could_be_held,
                        0, 2);
    tcase_add_test(matches, plays_and_predictions_that_are_a_few_ticks_late_cause_no_rollback);
    tcase_add_test(matches, a_late_play_does_not_take_back_the_count_of_dropped_notices);
    suite_add_tcase(suite, matches);
    return suite;
}
