/* A world that is told of each play a few ticks late, beside one that is told on time. */
#include "detcord/catalog.h"
#include "lib/base/support.h"
#include "lib/sim/ledger/optional.h"
#include "lib/sim/ledger/surroundings.h"
#include "lib/sim/world/world_state.h"
#include "tests/support/suite.h"
#include "tests/unit/replication/rig.h"

#include <stdlib.h>

enum { TICKS = 400, MOST_IN_A_TICK = 3, MOST_PARTICLES = 60000, OUTCOMES = DC_LATE_CROWDED + 1 };

typedef struct trial {
    const dc_pack *pack;
    uint64_t seed, random;
    dc_world *on_time, *late, *scratch, *unlimited;
    dc_command commands[TICKS][MOST_IN_A_TICK];
    uint32_t counts[TICKS];
    uint32_t handle;
    bool is_small;      /* the pack is the scene's, whose commands are of every kind */
    uint32_t *outcomes; /* how many of each */
} trial;

// clang-format off
static const char awkward[] = "{\"format\": 2, \"effects\": {"
    "\"ticker\": {\"timeline\": [{\"times\": 9, \"every\": 0.03, \"mark\": {\"kind\": \"hole\", \"radius\": 0.1}},"
    "    {\"delay\": 0.03, \"times\": 3, \"every\": 0.05, \"shock\": {\"radius\": 9, \"speed\": 3, \"time\": 0.04}}]},"
    "\"mine\": {\"timeline\": [{\"delay\": 0.04, \"crater\": {\"radius\": 3, \"depth\": 1}}]},"
    "\"stain\": {\"timeline\": [{\"mark\": {\"kind\": \"hole\", \"radius\": 0.1, \"life\": 0.3}}]},"
    "\"hail\": {\"emitters\": {\"a\": {\"count\": 30, \"life\": 1, \"speed\": [2, 30], \"ground\": \"stop\","
    "    \"gravity\": 9.8, \"shape\": \"sphere\"}}},"
    "\"pit\": {\"timeline\": [{\"crater\": {\"radius\": 1, \"depth\": 0.5}}]},"
    "\"thud\": {\"timeline\": [{\"shock\": {\"radius\": 9, \"speed\": 3, \"time\": 0.02}}]},"
    "\"flood\": {\"emitters\": {\"a\": {\"count\": 65536, \"life\": 1, \"speed\": 1}}},"
    "\"blink\": {\"emitters\": {\"a\": {\"count\": 3, \"life\": 0.03, \"speed\": 1, \"space\": \"local\"}}},"
    "\"warm\": {\"emitters\": {\"a\": {\"rate\": 90, \"prewarm\": 0.5, \"duration\": 0.8, \"life\": 0.6, \"speed\": 2,"
    "    \"gravity\": 9.8, \"ground\": \"land\", \"sub_emitters\": [{\"emitter\": \"b\", \"on\": \"landing\"}]},"
    "    \"b\": {\"count\": 2, \"life\": 0.2, \"speed\": 1, \"carried\": true}}},"
    "\"fizz\": {\"emitters\": {\"a\": {\"rate\": 900, \"prewarm\": 0.5, \"life\": [0.02, 0.4]}}},"
    "\"screen\": {\"emitters\": {\"a\": {\"rate\": 200, \"duration\": 0.3, \"life\": 1, \"speed\": 2,"
    "    \"carried\": true, \"blocks_sight\": true}}},"
    "\"few\": {\"emitters\": {\"a\": {\"rate\": 600, \"duration\": 0.5, \"life\": 1, \"max_particles\": 15}}}}}";
// clang-format on

static dc_pack *bake_built_in(void) {
    dc_catalog_def def;
    dc_catalog_def_init(&def, sizeof def);
    dc_catalog *catalog = NULL;
    dc_pack *pack = NULL;
    dc_error error = {0};
    bool baked = dc_catalog_create(&def, &catalog, &error) == DC_OK &&
                 dc_catalog_add_text(catalog, "awkward", awkward, sizeof awkward - 1, &error) == DC_OK &&
                 dc_catalog_bake(catalog, &pack, &error) == DC_OK;
    ck_assert_msg(baked, "%s", error.message);
    dc_catalog_destroy(catalog);
    return pack;
}

static dc_command any_play(trial *run) {
    static const char *const often[] = {"ticker", "mine", "stain", "hail", "few",  "m67",   "molotov",
                                        "pit",    "thud", "blink", "warm", "fizz", "screen"};
    uint64_t *random = &run->random;
    uint32_t effect = pick(random, run->pack->tables.effects_count);
    if (pick(random, 2) || effect == dc_pack_find(run->pack, "flood")) {
        effect = dc_pack_find(run->pack, often[pick(random, DC_COUNT(often))]);
    }
    dc_command play = play_at(effect, ++run->handle, (int32_t)pick(random, 12));
    play.at[1] = (int32_t)pick(random, 2 * DC_UNITS_PER_METRE) - (pick(random, 8) ? 0 : DC_UNITS_PER_METRE);
    play.at[2] = (int32_t)pick(random, 8 * DC_UNITS_PER_METRE);
    play.band = (uint8_t)(pick(random, 4) ? 0 : pick(random, DC_BAND_COUNT));
    if (run->pack->tables.format >= 2 && pick(random, 8) == 0) {
        dc_command_set(&play, DC_HAS_VELOCITY, (const int32_t[DC_MAX_FIELD_PARTS]){3000, -1000, 500});
    }
    if (run->pack->tables.format >= 2 && pick(random, 8) == 0) {
        dc_command_set(&play, DC_HAS_COLOR, (const int32_t[DC_MAX_FIELD_PARTS]){255, 100, 50, 255});
    }
    play.hidden = pick(random, 8) == 0;
    if (run->pack->tables.format >= 2 && pick(random, 4) == 0 && !dc_effect_shared_because(run->pack, effect)) {
        play.fields |= pick(random, 2) ? DC_IS_CULLED : DC_IS_WITHHELD;
    }
    return play;
}

/* A few are no plays, so that there are also terrain, enclosures, wind and glides. */
static dc_command any_command(trial *run) {
    while (pick(&run->random, 8) == 0) {
        dc_command command = random_command(&run->random, &run->handle);
        if (command.op != DC_OP_PLAY) {
            return command;
        }
    }
    return any_play(run);
}

static void plan_commands(trial *run, bool in_level) {
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        run->counts[tick] = pick(&run->random, 3) ? 0 : 1 + pick(&run->random, MOST_IN_A_TICK) / 2 * 2;
        for (uint32_t i = 0; i < run->counts[tick]; i++) {
            run->commands[tick][i] = run->is_small ? random_command(&run->random, &run->handle) : any_command(run);
        }
    }
    if (in_level) {
        run->commands[0][0] = dc_level_command(dc_levels_find(scene_levels(), "a")->hash);
        run->counts[0] = 1;
    }
}

static void apply_tick(const trial *run, dc_world *world, uint32_t tick) {
    for (uint32_t i = 0; i < run->counts[tick]; i++) {
        REQUIRE(dc_world_apply(world, &run->commands[tick][i], NULL) == DC_OK, "a command was refused");
    }
}

static uint64_t hash_of(const dc_particle *particle) {
    uint64_t hash = dc_mix64(dc_mix64(particle->handle, particle->emitter), particle->id);
    const double figures[] = {particle->at.x, particle->at.y, particle->at.z, particle->velocity[1], particle->size};
    for (size_t i = 0; i < DC_COUNT(figures); i++) {
        hash = dc_mix64(hash, dc_bits((float)figures[i]));
    }
    return hash;
}

static void expect_subset(const trial *run) {
    static dc_particle particles[MOST_PARTICLES];
    dc_map all = {0};
    size_t count = dc_world_particles(run->unlimited, NULL, particles, MOST_PARTICLES);
    REQUIRE(count <= MOST_PARTICLES && dc_map_reserve(&all, NULL, count + 1), "too many particles");
    for (size_t i = 0; i < count; i++) {
        dc_map_put(&all, hash_of(&particles[i]), 0);
    }
    count = dc_world_particles(run->late, NULL, particles, MOST_PARTICLES);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(dc_map_get(&all, hash_of(&particles[i])) == 0, "seed %u: a particle is wrong", (unsigned)run->seed);
    }
    dc_map_free(&all, NULL);
    dc_world_stats stats;
    dc_world_get_stats(run->late, &stats);
    for (int pool = 0; pool < DC_POOL_SIGHT; pool++) {
        REQUIRE(stats.alive[pool] <= run->late->view.profile.capacity[pool], "a pool is over its capacity");
    }
}

static uint64_t glimpse_digest(const dc_world *world) {
    uint64_t sum = 0;
    const dc_glimpse *glimpse = NULL;
    for (uint32_t i = 0; (glimpse = dc_world_glimpse(world, i)) != NULL; i++) {
        sum += dc_mix64(dc_mix64(glimpse->key, glimpse->died), dc_bits(glimpse->at[1]));
    }
    return sum;
}

/* A checkpoint has the order of the marks too, which no digest does. */
static void expect_same_ledger(const trial *run) {
    dc_bytes saved[2];
    REQUIRE(dc_ledger_save(run->on_time->ledger, &saved[0], NULL) == DC_OK, "no checkpoint");
    REQUIRE(dc_ledger_save(run->late->ledger, &saved[1], NULL) == DC_OK, "no checkpoint");
    REQUIRE(saved[0].size == saved[1].size && memcmp(saved[0].data, saved[1].data, saved[0].size) == 0,
            "seed %u: the ledgers differ at tick %u", (unsigned)run->seed, dc_world_tick(run->late));
    dc_bytes_free(&saved[0]);
    dc_bytes_free(&saved[1]);
}

/* Both run on from `first`, the late one with no commands until it has got to `end`. Returns the worst outcome. */
static dc_late_outcome run_stretch(trial *run, uint32_t first, uint32_t end, uint32_t *landings) {
    for (uint32_t tick = first; tick < end; tick++) {
        apply_tick(run, run->on_time, tick);
        apply_tick(run, run->unlimited, tick);
        dc_world_step(run->on_time);
        dc_world_step(run->unlimited);
        dc_world_step(run->late);
    }
    dc_late_outcome worst = DC_LATE_EXACT;
    for (uint32_t tick = first; tick < end; tick++) {
        for (uint32_t i = 0; i < run->counts[tick] && worst != DC_LATE_FAILED; i++) {
            dc_late_outcome outcome = dc_world_play_late(run->late, &run->commands[tick][i], tick, run->scratch);
            worst = outcome == DC_LATE_EXACT ? worst : outcome;
            run->outcomes[outcome]++;
            *landings += run->scratch->notice_count;
            dc_world_clear_notices(run->scratch);
        }
    }
    return worst;
}

static uint32_t take_landings(dc_world *world) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->notice_count; i++) {
        count += world->notices[i].kind == DC_NOTICE_LANDED;
    }
    dc_world_clear_notices(world);
    return count;
}

static void *run_backwards(dc_task *task, int count, int least_range, void *context, void *user) {
    (void)least_range;
    (void)user;
    while (count-- > 0) {
        task(count, count + 1, (uint32_t)count % 2, context);
    }
    return NULL;
}

static void make_worlds(trial *run) {
    dc_world_def def;
    dc_world_def_init(&def, sizeof def);
    def.pack = run->pack;
    def.levels = scene_levels();
    def.notice_capacity = 1 << 14;
    def.rules.mark_limit = pick(&run->random, 2) ? 2 + pick(&run->random, 12) : def.rules.mark_limit;
    def.view.reduced = pick(&run->random, 4) == 0;
    def.view.layers_off = pick(&run->random, 4) ? 0 : pick(&run->random, 8);
    dc_profile_preset(&def.view.profile, "unlimited");
    REQUIRE(dc_world_create(&def, &run->unlimited, NULL) == DC_OK, "no world");
    dc_profile_from_budget(&def.view.profile, (run->is_small ? 1000U : 3000U) << 2 * pick(&run->random, 4));
    def.tasks = run->seed % 3 == 0 ? (dc_tasks){run_backwards, .workers = 2, .least_work = 1} : def.tasks;
    dc_world **worlds[] = {&run->on_time, &run->late, &run->scratch};
    for (size_t i = 0; i < DC_COUNT(worlds); i++) {
        REQUIRE(dc_world_create(&def, worlds[i], NULL) == DC_OK, "no world");
    }
}

static void run_trial(const dc_pack *pack, uint64_t seed, uint32_t outcomes[OUTCOMES]) {
    static trial run;
    run = (trial){pack, seed, seed, .is_small = pack == scene_pack(), .outcomes = outcomes};
    make_worlds(&run);
    plan_commands(&run, pack->tables.format >= 2 && seed % 4 == 3);
    for (uint32_t tick = 0, end = 0; tick + DC_LAG_TICKS < TICKS; tick = end) {
        uint32_t landings = 0;
        end = tick + 1 + pick(&run.random, DC_LAG_TICKS);
        dc_late_outcome outcome = run_stretch(&run, tick, end, &landings);
        bool same_landings = landings + take_landings(run.late) == take_landings(run.on_time);
        if (outcome != DC_LATE_FAILED) {
            expect_same_ledger(&run);
        }
        if (outcome == DC_LATE_CROWDED && pick(&run.random, 4) == 0) {
            expect_subset(&run);
        }
        if (outcome == DC_LATE_EXACT) {
            REQUIRE(dc_world_digest(run.late) == dc_world_digest(run.on_time) && same_landings &&
                        glimpse_digest(run.late) == glimpse_digest(run.on_time),
                    "seed %u: ticks %u to %u differ", (unsigned)seed, tick, end);
        } else {
            REQUIRE(dc_world_copy(run.late, run.on_time, NULL) == DC_OK, "no copy");
        }
    }
    dc_world *worlds[] = {run.on_time, run.late, run.scratch, run.unlimited};
    for (size_t i = 0; i < DC_COUNT(worlds); i++) {
        dc_world_destroy(worlds[i]);
    }
}

static void run_trials(const dc_pack *pack, uint32_t seeds) {
    const char *offset = getenv("DETCORD_SEED_OFFSET");
    uint32_t outcomes[OUTCOMES] = {0};
    for (uint64_t seed = 0; seed < seeds; seed++) {
        run_trial(pack, seed + (offset ? strtoull(offset, NULL, 10) : 0), outcomes);
    }
    ck_assert_msg(outcomes[DC_LATE_EXACT] > 40 * seeds && outcomes[DC_LATE_CROWDED] && outcomes[DC_LATE_FAILED],
                  "%u were exact, %u crowded and %u failed", outcomes[DC_LATE_EXACT], outcomes[DC_LATE_CROWDED],
                  outcomes[DC_LATE_FAILED]);
}

START_TEST(a_late_play_among_commands_of_every_kind_gives_what_it_says) {
    run_trials(scene_pack(), 24);
}
END_TEST

START_TEST(so_does_every_built_in_effect_in_both_formats) {
    dc_pack *packs[2] = {bake_built_in()};
    ck_assert_int_eq(dc_pack_cut_back(packs[0], NULL, &packs[1], NULL), DC_OK);
    run_trials(packs[_i], _i == 0 ? 12 : 4);
    dc_pack_destroy(packs[0]);
    dc_pack_destroy(packs[1]);
}
END_TEST

/* In each, the late plays pass a limit in their own tick, though not by the time that they are heard of. */
static const struct {
    const char *effect;
    uint32_t early, tick, late, now; /* `early` are played in tick 0, and `late` in `tick` */
} salvos[] = {{"thud", 30, DC_LAG_TICKS, DC_MAX_SHOCKS - 29, 2 * DC_LAG_TICKS},
              {"pit", 60, 2 * DC_LAG_TICKS, DC_MOST_DIGS - 59, 2 * DC_LAG_TICKS + 1},
              {"flood", 0, 0, DC_TICK_BUDGET / DC_MAX_BIRTHS + 1, 1}};

START_TEST(late_plays_that_together_would_have_passed_a_limit_are_not_called_exact) {
    dc_pack *pack = bake_built_in();
    dc_world_def def;
    dc_world_def_init(&def, sizeof def);
    def.pack = pack;
    dc_world *world = NULL;
    dc_world *scratch = NULL;
    ck_assert(dc_world_create(&def, &world, NULL) == DC_OK && dc_world_create(&def, &scratch, NULL) == DC_OK);
    dc_command play = play_at(dc_pack_find(pack, salvos[_i].effect), 1, 0);
    for (; play.handle <= salvos[_i].early; play.handle++) {
        ck_assert_int_eq(dc_world_apply(world, &play, NULL), DC_OK);
    }
    while (dc_world_tick(world) < salvos[_i].now) {
        dc_world_step(world);
    }
    uint32_t exact = 0;
    for (; exact < salvos[_i].late && dc_world_play_late(world, &play, salvos[_i].tick, scratch) == DC_LATE_EXACT;
         play.handle++) {
        exact++;
    }
    ck_assert_uint_gt(exact, 0);
    ck_assert_uint_lt(exact, salvos[_i].late);
    dc_world_destroy(world);
    dc_world_destroy(scratch);
    dc_pack_destroy(pack);
}
END_TEST

/* Otherwise a late play could not give the same glimpses, since it runs without the other effects. */
START_TEST(the_prewarmed_particles_of_one_effect_hide_no_glimpse_of_another) {
    dc_pack *pack = bake_built_in();
    uint32_t counts[2] = {0};
    for (uint32_t effects = 1; effects <= 2; effects++) {
        dc_world_def def;
        dc_world_def_init(&def, sizeof def);
        def.pack = pack;
        dc_world *world = NULL;
        ck_assert_int_eq(dc_world_create(&def, &world, NULL), DC_OK);
        for (uint32_t handle = 1; handle <= effects; handle++) {
            const dc_command play = play_at(dc_pack_find(pack, "fizz"), handle, 0);
            ck_assert_int_eq(dc_world_apply(world, &play, NULL), DC_OK);
        }
        for (int tick = 0; tick < 3; tick++) {
            dc_world_step(world);
        }
        for (uint32_t i = 0; dc_world_glimpse(world, i); i++) {
            counts[effects - 1] += dc_world_glimpse(world, i)->handle == 1;
        }
        dc_world_destroy(world);
    }
    ck_assert_uint_gt(counts[0], 0);
    ck_assert_uint_eq(counts[1], counts[0]);
    dc_pack_destroy(pack);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("late plays");
    TCase *trials = tcase_create("trials");
    scene_pack();
    scene_levels();
    tcase_add_test(trials, a_late_play_among_commands_of_every_kind_gives_what_it_says);
    tcase_add_loop_test(trials, so_does_every_built_in_effect_in_both_formats, 0, 2);
    tcase_add_loop_test(trials, late_plays_that_together_would_have_passed_a_limit_are_not_called_exact, 0,
                        DC_COUNT(salvos));
    tcase_add_test(trials, the_prewarmed_particles_of_one_effect_hide_no_glimpse_of_another);
    suite_add_tcase(suite, trials);
    return suite;
}
