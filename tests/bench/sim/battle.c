/* Many small effects at once: a real match, a barrage, and how the cost grows. */
#include "tests/bench/sim/battle.h"

#include "detcord/authority.h"
#include "lib/base/files/file.h"
#include "lib/base/support.h"
#include "lib/sim/maths/maths.h"
#include "protocol/ingest/script.h"

#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 5, ROLLBACK = 8 };

static void add(battle *plan, uint32_t tick, dc_command command) {
    if (plan->count < MOST_COMMANDS && tick < MOST_TICKS) {
        plan->ticks[plan->count] = tick;
        plan->commands[plan->count++] = command;
        plan->length = tick + 1;
    }
}

static void keep_command(void *user, const dc_output *output) {
    if (output->kind == DC_OUTPUT_COMMAND) {
        add(user, output->tick, *output->command);
    }
}

bool battle_plan_match(const dc_pack *pack, battle *plan) {
    dc_bytes text;
    dc_error error;
    if (dc_read_file(BENCH_SHARED "/traces/cpma_ctfs.jsonl", DC_MAX_SCRIPT_BYTES, NULL, &text, NULL) != DC_OK) {
        return false;
    }
    dc_script *script = NULL;
    bench_require(dc_script_read(text.data, text.size, "trace", NULL, &script, &error), &error);
    dc_authority_def def;
    dc_authority_def_init(&def, sizeof def);
    def.pack = pack;
    def.sink = keep_command;
    def.user = plan;
    dc_authority *authority = NULL;
    bench_require(dc_authority_create(&def, &authority, &error), &error);
    for (uint32_t i = 0; i < dc_script_count(script); i++) {
        dc_script_line line;
        bench_require(dc_script_get(script, i, &line, &error), &error);
        bench_require(dc_authority_advance(authority, line.tick / 10, &error), &error);
        bench_require(dc_authority_submit(authority, &line.message.event, 0, NULL, &error), &error);
    }
    dc_authority_destroy(authority);
    dc_script_destroy(script);
    dc_bytes_free(&text);
    return true;
}

static dc_command play_somewhere(uint32_t effect, uint32_t number, uint32_t side) {
    uint32_t units = side * DC_UNITS_PER_METRE;
    return (dc_command){.op = DC_OP_PLAY,
                        .handle = number + 1,
                        .effect = (uint16_t)effect,
                        .at = {(int32_t)(dc_mix32(number) % units), 8, (int32_t)(dc_mix32(~number) % units)}};
}

void battle_plan_barrage(const dc_pack *pack, battle *plan) {
    static const char *const names[] = {
        "m67",         "molotov",       "pipe_bomb", "propane_p13",      "dynamite", "c4",
        "claymore",    "flashbang",     "m79_40mm",  "m72_66mm",         "at4_84mm", "pg7v",
        "fuel_barrel", "car_fuel_tank", "fuel_pump", "fuel_station_tank"};
    for (uint32_t i = 0; i < 1500; i++) {
        add(plan, 2 * i, play_somewhere(dc_pack_find(pack, names[i % DC_COUNT(names)]), i, 60));
    }
}

static void run_tick(dc_world *world, const battle *plan, uint32_t *next) {
    uint32_t tick = dc_ledger_tick(dc_world_ledger(world));
    for (; *next < plan->count && plan->ticks[*next] == tick; ++*next) {
        scene_apply(world, plan->commands[*next]);
    }
    dc_world_step(world);
    dc_world_clear_notices(world);
}

typedef struct timing {
    double tick, median, worst; /* seconds */
    double particles;           /* the mean */
} timing;

/* A run is deterministic, so each tick's best time over a few runs is its cost without the machine's noise. */
static timing time_battle(const dc_pack *pack, const battle *plan, const char *profile) {
    static double best[MOST_TICKS];
    timing found = {0};
    uint32_t ticks = plan->length - WARM_TICKS;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        dc_world *world = scene_world_of(pack, profile);
        for (uint32_t tick = 0, next = 0; tick < plan->length; tick++) {
            double start = bench_wall_seconds();
            run_tick(world, plan, &next);
            double spent = bench_wall_seconds() - start;
            best[tick] = repeat == 0 ? spent : DC_MIN(best[tick], spent);
            found.particles += tick >= WARM_TICKS && repeat == 0 ? (double)scene_particles(world) / ticks : 0;
        }
        dc_world_destroy(world);
    }
    for (uint32_t tick = WARM_TICKS; tick < plan->length; tick++) {
        found.tick += best[tick] / ticks;
    }
    found.median = bench_median(best + WARM_TICKS, ticks);
    found.worst = bench_quantile(best + WARM_TICKS, ticks, 1);
    return found;
}

double bench_barrage_tick(const dc_pack *pack) {
    static battle plan;
    battle_plan_barrage(pack, &plan);
    return time_battle(pack, &plan, "high").tick;
}

/* As a client does it: the shown world is put back to the confirmed one, and run forward again. */
static void time_rollback(const dc_pack *pack, const battle *plan) {
    static double rollbacks[MOST_TICKS];
    static double digests[MOST_TICKS];
    dc_world *confirmed = scene_world_of(pack, "high");
    dc_world *shown = scene_world_of(pack, "high");
    uint32_t samples = 0;
    for (uint32_t next = 0; dc_ledger_tick(dc_world_ledger(confirmed)) + ROLLBACK < plan->length; samples++) {
        uint32_t ahead = next;
        dc_error error;
        double start = bench_wall_seconds();
        bench_require(dc_world_copy(shown, confirmed, &error), &error);
        for (int i = 0; i < ROLLBACK; i++) {
            run_tick(shown, plan, &ahead);
        }
        double rolled = bench_wall_seconds();
        for (int i = 0; i < ROLLBACK; i++) {
            run_tick(confirmed, plan, &next);
        }
        double stepped = bench_wall_seconds();
        uint64_t digest = dc_world_digest(confirmed);
        double tick = (stepped - rolled) / ROLLBACK;
        digests[samples] = (bench_wall_seconds() - stepped) / tick;
        rollbacks[samples] = (rolled - start) / tick;
        bench_require(digest == dc_world_digest(shown) ? DC_OK : DC_MISMATCH, &(dc_error){.message = "a desync"});
    }
    bench_row("a rollback of 8 ticks", bench_median(rollbacks, samples), "ticks' time", BENCH_AT_MOST, 12,
              "the median of %u in the barrage", (unsigned)samples);
    bench_row("a digest", bench_median(digests, samples), "ticks' time", BENCH_AT_MOST, 1, "likewise");
    dc_world_destroy(confirmed);
    dc_world_destroy(shown);
}

static void report_cost(const char *name, timing found) {
    bench_row(name, found.tick * 1e6, "us a tick", BENCH_NO_TARGET, 0, "%.0f particles, %.2f ns each", found.particles,
              found.tick * 1e9 / found.particles);
}

typedef enum load { EFFECTS, ENCLOSURES, CRATERS } load;

/* Fires, with 20 of them unless they are what is counted. Craters are dug all through the run, `count` in all. */
static double time_load(const dc_pack *pack, battle *plan, load kind, uint32_t count) {
    static dc_enclosure rooms[200];
    plan->count = 0;
    for (uint32_t i = 0; i < (kind == EFFECTS ? count : 20); i++) {
        add(plan, 0, play_somewhere(dc_pack_find(pack, "blaze"), i, 100));
    }
    for (uint32_t i = 0; kind == ENCLOSURES && i < count; i++) {
        const dc_command near = play_somewhere(0, i, 100);
        rooms[i] = (dc_enclosure){{near.at[0], 100, near.at[2]}, {150, 110, 200}, {0, 2000, 0, 16000}};
        add(plan, 0, (dc_command){.op = DC_OP_ENCLOSE, .handle = i, .enclosure = &rooms[i]});
    }
    for (uint32_t i = 0; kind == CRATERS && i < count; i++) {
        add(plan, i * 2 * WARM_TICKS / count, play_somewhere(dc_pack_find(pack, "hole"), 100 + i, 100));
    }
    plan->length = 2 * WARM_TICKS;
    return time_battle(pack, plan, "unlimited").tick;
}

static void report_growth(const dc_pack *pack, battle *plan) {
    static const char *const names[] = {"effects", "enclosures", "craters"};
    static const uint32_t counts[] = {20, 20, 100};
    for (load kind = EFFECTS; kind <= CRATERS; kind++) {
        char name[64];
        snprintf(name, sizeof name, "ten times the %s", names[kind]);
        double few = time_load(pack, plan, kind, counts[kind]);
        double many = time_load(pack, plan, kind, 10 * counts[kind]);
        bench_row(name, many / few, "times the time", BENCH_AT_MOST, 12, "%.1f us a tick with %u, %.1f with %u",
                  few * 1e6, (unsigned)counts[kind], many * 1e6, (unsigned)(10 * counts[kind]));
    }
}

static void report_empty(const dc_pack *pack) {
    dc_world *world = scene_world_of(pack, "medium");
    double start = bench_cpu_seconds();
    for (int tick = 0; tick < 1000000; tick++) {
        dc_world_step(world);
    }
    bench_row("an empty world", (bench_cpu_seconds() - start) * 1e3, "ns a tick", BENCH_NO_TARGET, 0,
              "a million ticks");
    dc_world_stats stats;
    dc_world_get_stats(world, &stats);
    bench_row("a medium world", (double)stats.bytes / 1e6, "MB", BENCH_AT_MOST, 4,
              "all that it reserves, but the ground");
    dc_world_destroy(world);
}

/* Drag shrinks these velocities past the smallest normal float within ten seconds. */
static void report_denormals(const dc_pack *pack, battle *plan) {
    plan->count = 0;
    add(plan, WARM_TICKS - 1, play_somewhere(dc_pack_find(pack, "treacle"), 0, 1));
    plan->length = WARM_TICKS + 3000;
    timing found = time_battle(pack, plan, "high");
    bench_row("velocities that decay to nothing", found.worst / found.median, "times the median", BENCH_NO_TARGET, 0,
              "the worst tick in 50 s");
}

void bench_battles(void) {
    static battle plan;
    dc_pack *pack = scene_pack("{\"effects\": {\"hole\": {\"timeline\": [{\"crater\": 1.5}]}, "
                               "\"blaze\": {\"timeline\": [{\"play\": \"fire\", \"with\": {\"life\": 60}}]},"
                               "\"treacle\": {\"emitters\": "
                               "{\"a\": {\"count\": 4000, \"life\": 60, \"speed\": 5, \"drag\": 9}}}}}",
                               false);
    bench_table("Battles");
    const char *match = "a real match at ten times its rate";
    if (battle_plan_match(pack, &plan)) {
        report_cost(match, time_battle(pack, &plan, "high"));
    } else {
        bench_skip(match, "there is no ../shared");
    }
    plan.count = 0;
    battle_plan_barrage(pack, &plan);
    timing barrage = time_battle(pack, &plan, "high");
    report_cost("a barrage of the 16 explosions", barrage);
    bench_row("its worst tick", barrage.worst / barrage.median, "times the median", BENCH_AT_MOST, 10, "%.1f us",
              barrage.worst * 1e6);
    time_rollback(pack, &plan);
    report_growth(pack, &plan);
    report_denormals(pack, &plan);
    report_empty(pack);
    dc_pack_destroy(pack);
}
