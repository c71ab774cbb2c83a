/* A steady fountain, beside a hard-coded scalar loop and three.quarks. */
#include "lib/sim/pack/recipe.h"
#include "tests/bench/sim/scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define YARDSTICK DC_BUILD_DIR "/bench/yardstick_"

enum { ROUNDS = 7, WARM_TICKS = 180 };

const char fountain_recipe[] =
    "{\"effects\": {\"fountain\": {\"values\": {\"alive\": 100}, \"emitters\": {\"water\": {"
    "\"rate\": \"alive / 1.5\", \"loop\": true, \"life\": [1, 2], \"speed\": [2, 4],"
    "\"shape\": {\"kind\": \"point\", \"angle\": 30}, \"gravity\": 9.8, \"drag\": 0.5,"
    "\"size\": 0.4, \"size_over_life\": [1, 0.25], \"color\": [\"#ffe666ff\", \"#cc661a00\"]}}}}}";

/* The number after `label` in what the command prints, or 0. */
static double figure_from(const char *command, const char *label) {
    char line[512] = "";
    FILE *output = popen(command, "r");
    if (!output) {
        return 0;
    }
    const char *at = fgets(line, sizeof line, output) ? strstr(line, label) : NULL;
    return pclose(output) == 0 && at ? strtod(at + strlen(label), NULL) : 0;
}

static bool build_as(const char *name, const char *flags) {
    char command[2048];
    snprintf(command, sizeof command,
             "cc -O2 -ffp-contract=off -fno-math-errno -fno-strict-aliasing %s '%s' -lm -o '%s%s'", flags,
             BENCH_SHARED "/yardstick/fountain.c", YARDSTICK, name);
    return system(command) == 0;
}

/* The limit is the same loop in vectors as wide as that kernel's. */
static bool build_yardstick(void) {
    return access(BENCH_SHARED "/yardstick/fountain.c", R_OK) == 0 && build_as("plain", "-DW=1 -fno-tree-vectorize") &&
           build_as("limit", scene_usual_kernel() == DC_KERNEL_AVX2 ? "-DW=8 -mavx2 -mpopcnt" : "-DW=4");
}

static double run_yardstick(const char *name, uint32_t alive) {
    char command[1024];
    snprintf(command, sizeof command, "'%s%s' %u 1 fused", YARDSTICK, name, (unsigned)alive);
    return figure_from(command, "med=");
}

typedef struct result {
    double ours, plain, limit; /* ns per particle and tick */
    double gain, limit_gain;   /* over the plain loop: the medians of the rounds' ratios */
    double bytes;              /* per particle */
} result;

static dc_world *start_fountain(const dc_pack *pack, uint32_t alive, dc_kernel kernel) {
    dc_profile profile = {{0}};
    profile.capacity[DC_POOL_NORMAL] = alive + alive / 64 + 64;
    dc_world *world = scene_world(pack, &profile, kernel);
    scene_apply(world, (dc_command){.op = DC_OP_PLAY, .handle = 1, .value_mask = 1, .values = {(float)alive}});
    for (int tick = 0; tick < WARM_TICKS; tick++) {
        dc_world_step(world);
    }
    return world;
}

/* Asking for the span is what has every size and colour worked out. */
static double time_ticks(dc_world *world, uint32_t alive) {
    double particles = 0;
    double start = bench_cpu_seconds();
    for (int tick = 0; tick < (alive <= 10000 ? 3000 : 300); tick++) {
        dc_span span;
        dc_world_step(world);
        particles += dc_world_span(world, 0, &span) ? span.count : 0;
    }
    return (bench_cpu_seconds() - start) * 1e9 / particles;
}

/* They take turns, so that all meet the same machine. */
static result measure(const dc_pack *pack, uint32_t alive, dc_kernel kernel, bool with_yardstick) {
    dc_world *world = start_fountain(pack, alive, kernel);
    double ours[ROUNDS];
    double plain[ROUNDS];
    double limit[ROUNDS];
    double gain[ROUNDS];
    double limit_gain[ROUNDS];
    size_t rounds = alive > 100000 ? 3 : ROUNDS;
    for (size_t round = 0; round < rounds; round++) {
        ours[round] = time_ticks(world, alive);
        plain[round] = with_yardstick ? run_yardstick("plain", alive) : 0;
        limit[round] = with_yardstick && kernel == scene_usual_kernel() ? run_yardstick("limit", alive) : 0;
        gain[round] = plain[round] / ours[round];
        limit_gain[round] = limit[round] > 0 ? plain[round] / limit[round] : 0;
    }
    dc_world_stats stats;
    dc_world_get_stats(world, &stats);
    dc_world_destroy(world);
    return (result){bench_median(ours, rounds),       bench_median(plain, rounds),
                    bench_median(limit, rounds),      bench_median(gain, rounds),
                    bench_median(limit_gain, rounds), (double)stats.bytes / stats.particles};
}

static void report(const char *name, result found, double target) {
    if (found.limit > 0) {
        bench_row(name, found.gain, "times as fast", BENCH_AT_LEAST, target,
                  "%.2f ns a particle and tick; the plain loop %.2f; the limit %.2f, or %.2f times", found.ours,
                  found.plain, found.limit, found.limit_gain);
    } else if (found.plain > 0) {
        bench_row(name, found.gain, "times as fast", BENCH_NO_TARGET, 0,
                  "%.2f ns a particle and tick; the plain loop %.2f", found.ours, found.plain);
    } else {
        bench_row(name, found.ours, "ns", BENCH_NO_TARGET, 0, "the yardstick was skipped: there is no ../shared");
    }
}

static void compare_formats(const dc_pack *pack) {
    dc_pack *old = NULL;
    dc_error error;
    bench_require(dc_pack_cut_back(pack, NULL, &old, &error), &error);
    dc_world *worlds[2] = {start_fountain(old, 4000, scene_usual_kernel()),
                           start_fountain(pack, 4000, scene_usual_kernel())};
    double ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double before = time_ticks(worlds[0], 4000);
        ratios[round] = time_ticks(worlds[1], 4000) / before;
    }
    dc_world_destroy(worlds[0]);
    dc_world_destroy(worlds[1]);
    bench_row("4,000 with births inside ticks and exact steps", bench_median(ratios, ROUNDS), "times the time",
              BENCH_AT_MOST, 1, "against the same recipe in a pack of format 1");
    dc_pack_destroy(old);
}

void bench_fountain(void) {
    dc_pack *pack = scene_pack(fountain_recipe, true);
    bool yardstick = build_yardstick();
    bench_table("The fountain");
    result small = measure(pack, 4000, scene_usual_kernel(), yardstick);
    report("4,000 particles", small, 3.5);
    compare_formats(pack);
    report("100,000 particles", measure(pack, 100000, scene_usual_kernel(), yardstick), 3.5);
    result large = measure(pack, 1000000, scene_usual_kernel(), yardstick);
    report("1,000,000 particles", large, 2.2);
    bench_row("memory at 1,000,000", large.bytes, "bytes a particle", BENCH_AT_MOST, 64, "all that the world holds");
    for (int kernel = DC_KERNEL_SCALAR; kernel < DC_KERNEL_COUNT; kernel++) {
        char name[64];
        snprintf(name, sizeof name, "4,000 on the %s kernel", dc_kernel_name((dc_kernel)kernel));
        if (dc_kernel_available((dc_kernel)kernel) && (dc_kernel)kernel != scene_usual_kernel()) {
            report(name, measure(pack, 4000, (dc_kernel)kernel, yardstick), 0);
        }
    }
    double quarks = figure_from("node '" DC_SOURCE_DIR "/tests/quarks/fountain.mjs' 2>/dev/null", "");
    if (quarks > 0) {
        bench_row("4,000 beside three.quarks", quarks / small.ours, "times as fast", BENCH_AT_LEAST, 150,
                  "three.quarks %.0f ns", quarks);
    } else {
        bench_skip("4,000 beside three.quarks", "run `scripts/install test` first");
    }
    dc_pack_destroy(pack);
}
