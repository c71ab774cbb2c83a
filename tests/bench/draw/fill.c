/* Filling instances and quads, beside a memcpy of the same bytes. */
#include "detcord/catalog.h"
#include "detcord/draw.h"
#include "detcord/local.h"
#include "tests/bench/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 61 };

typedef struct workload {
    const char *name;
    int particles, effects;
    const char *look; /* more fields of the emitter */
    bool culled;
    bool whole_tick; /* it is drawn at a fraction of 1, so nothing is worked out again */
    dc_sort sort;
} workload;

static const workload workloads[] = {
    {"fountain at 4,000", 4000, 1, ""},
    {"fountain at 100,000", 100000, 1, ""},
    {"fountain at 4,000, at a whole tick", 4000, 1, "", .whole_tick = true},
    {"100 fountains of 40, spinning, culled", 4000, 100, "\"angle\": [0, 360], \"spin\": [-90, 90],", true},
    {"100 fountains of 40, streaks, culled", 4000, 100, "\"draw\": \"streak\",", true},
    {"fountain at 4,000, culled and sorted", 4000, 1, "", true, .sort = DC_SORT_BATCHES},
};

static dc_pack *bake_fountain(const workload *work) {
    char text[1024];
    snprintf(text, sizeof text,
             "{\"effects\": {\"fountain\": {\"emitters\": {\"water\": {%s \"rate\": \"%d / 1.5\", \"loop\": true,"
             "\"life\": [1, 2], \"speed\": [2, 4], \"shape\": {\"kind\": \"point\", \"angle\": 30}, \"gravity\": 9.8,"
             "\"drag\": 0.5, \"size_over_life\": [1, 2], \"color\": [\"#ffffff\", \"#2040ff40\"]}}}}}",
             work->look, work->particles / work->effects);
    dc_catalog_def def;
    dc_catalog_def_init(&def, sizeof def);
    def.built_in = false;
    dc_catalog *catalog;
    dc_pack *pack;
    bench_must(dc_catalog_create(&def, &catalog, &bench_error));
    bench_must(dc_catalog_add_text(catalog, "fountain", text, strlen(text), &bench_error));
    bench_must(dc_catalog_bake(catalog, &pack, &bench_error));
    dc_catalog_destroy(catalog);
    return pack;
}

static dc_local *start_match(const workload *work, const dc_pack *pack) {
    dc_local_def def;
    dc_local_def_init(&def, sizeof def);
    def.pack = pack;
    dc_profile_preset(&def.view.profile, "unlimited");
    dc_local *local;
    bench_must(dc_local_create(&def, &local, &bench_error));
    for (int effect = 0; effect < work->effects; effect++) {
        bench_must(dc_local_play(local, "fountain", (dc_vec3){effect % 10, 0, -0.1 * effect}, NULL, &bench_error));
    }
    bench_must(dc_local_prewarm(local, 2.5, &bench_error));
    return local;
}

/* Through a pointer, so that the compiler cannot drop a copy that nobody reads. */
static void *(*volatile copy)(void *, const void *, size_t) = memcpy;

static void measure(const workload *work, const dc_world *world, dc_drawer *drawer, bool instances) {
    dc_draw_options options;
    dc_draw_options_init(&options, sizeof options);
    dc_camera_look_at(&options.camera, (dc_vec3){5, 2, 25}, (dc_vec3){5, -3, 0}, work->culled ? 60 : 0, 1.6F);
    options.fraction = work->whole_tick ? 1.0F : 0.4F;
    options.sort = work->sort;
    options.flags = instances ? DC_DRAW_INSTANCES : 0;
    dc_draw_list list;
    bench_must(dc_draw_fill(drawer, world, &options, &list, &bench_error));
    uint32_t count = list.instance_count + list.quad_count;
    size_t bytes = count * (instances ? sizeof(dc_instance) : 4 * sizeof(dc_quad_vertex));
    void *to = malloc(bytes);
    if (to == NULL) {
        exit(1);
    }
    int repeats = 2 + 200000 / work->particles;
    double filling[ROUNDS];
    double copying[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = bench_cpu_seconds();
        for (int repeat = 0; repeat < repeats; repeat++) {
            bench_must(dc_draw_fill(drawer, world, &options, &list, &bench_error));
        }
        double middle = bench_cpu_seconds();
        for (int repeat = 0; repeat < repeats; repeat++) {
            copy(to, instances ? (const void *)list.instances : list.vertices, bytes);
        }
        copying[round] = (bench_cpu_seconds() - middle) * 1e9 / repeats / count;
        filling[round] = (middle - start) * 1e9 / repeats / count;
    }
    free(to);
    char name[128];
    snprintf(name, sizeof name, "%s: %s", instances ? "instances" : "quads", work->name);
    double fill = bench_median(filling, ROUNDS);
    double baseline = bench_median(copying, ROUNDS);
    bench_row(name, fill / baseline, "x memcpy", work->sort == DC_SORT_NONE ? BENCH_AT_MOST : BENCH_NO_TARGET,
              instances ? 2 : 5, "%.2f ns against %.2f ns each, for %u", fill, baseline, count);
}

static double time_fill(dc_drawer *drawer, const dc_world *world, const dc_draw_options *options, dc_draw_list *list) {
    double start = bench_cpu_seconds();
    bench_must(dc_draw_fill(drawer, world, options, list, &bench_error));
    return bench_cpu_seconds() - start;
}

/* Thirty grenades a second, over a field that the camera looks across. */
static void measure_sorting(dc_drawer *drawer) {
    dc_catalog_def recipes;
    dc_catalog_def_init(&recipes, sizeof recipes);
    dc_catalog *catalog;
    dc_pack *pack;
    bench_must(dc_catalog_create(&recipes, &catalog, &bench_error));
    bench_must(dc_catalog_bake(catalog, &pack, &bench_error));
    dc_catalog_destroy(catalog);
    dc_local_def def;
    dc_local_def_init(&def, sizeof def);
    def.pack = pack;
    dc_local *local;
    bench_must(dc_local_create(&def, &local, &bench_error));
    for (int blast = 0; blast < 120; blast++) {
        bench_must(
            dc_local_play(local, "m67", (dc_vec3){blast * 37 % 80 - 40, 0.1, -(blast * 53 % 79)}, NULL, &bench_error));
        bench_must(dc_local_prewarm(local, 1.0 / 30, &bench_error));
    }
    dc_draw_options plain;
    dc_draw_options_init(&plain, sizeof plain);
    dc_camera_look_at(&plain.camera, (dc_vec3){0, 2, 20}, (dc_vec3){0, 2, 0}, 60, 1.6F);
    plain.fraction = 0.4F;
    dc_draw_options sorted = plain;
    for (sorted.sort = DC_SORT_BATCHES; sorted.sort <= DC_SORT_ALL; sorted.sort++) {
        double times[2][ROUNDS];
        dc_draw_list list;
        uint32_t calls = 0;
        for (int round = 0; round < ROUNDS; round++) {
            times[0][round] = time_fill(drawer, dc_local_world(local), &plain, &list);
            calls = list.batch_count;
            times[1][round] = time_fill(drawer, dc_local_world(local), &sorted, &list);
        }
        double cost = bench_median(times[1], ROUNDS);
        bench_row(sorted.sort == DC_SORT_ALL ? "quads: a barrage, all sorted" : "quads: a barrage, batches sorted",
                  cost / bench_median(times[0], ROUNDS), "x unsorted", BENCH_NO_TARGET, 0,
                  "%.0f us for %u, in %u draw calls against %u", cost * 1e6, list.quad_count, list.batch_count, calls);
    }
    dc_local_destroy(local);
    dc_pack_destroy(pack);
}

int main(void) {
    bench_table("Drawing");
    dc_drawer_def def;
    dc_drawer_def_init(&def, sizeof def);
    dc_drawer *drawer;
    bench_must(dc_drawer_create(&def, &drawer, &bench_error));
    for (const workload *work = workloads; work < workloads + sizeof workloads / sizeof *workloads; work++) {
        dc_pack *pack = bake_fountain(work);
        dc_local *local = start_match(work, pack);
        measure(work, dc_local_world(local), drawer, true);
        measure(work, dc_local_world(local), drawer, false);
        dc_local_destroy(local);
        dc_pack_destroy(pack);
    }
    measure_sorting(drawer);
    dc_drawer_destroy(drawer);
    return 0;
}
