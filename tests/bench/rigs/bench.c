/* What a rig costs: a tick and a frame of particles that have one, beside as many that do not. */
#include "detcord/catalog.h"
#include "detcord/draw.h"
#include "tests/bench/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 41, TICKS = 10 };

#define STREAM "'rate':4000,'loop':true,'life':[0.5,1.5],'speed':3,'gravity':9.8,"
#define PARENTS \
    "'a':{'rate':100,'loop':true,'speed':3,'turn':{'velocity':90},'sub_emitters':[{'emitter':'b','on':'birth'}]},"

static const struct {
    const char *name, *emitters;
} workloads[] = {
    {"plain", "'a':{" STREAM "}"},
    {"paint and fades", "'a':{" STREAM "'paint':{'rgb':{'end':[0,1]}},'fade_out':0.2}"},
    {"path, turn and stretch", "'a':{" STREAM "'path':{'acceleration':[-1,1]},'turn':{'velocity':[-90,90]},"
                               "'stretch':{'end':[1,2]},'draw':{'facing':'fixed'}}"},
    {"39 followers to a parent", PARENTS "'b':{'count':39,'follow':'always','path':{'velocity':[-1,1]}}"},
    {"one smooth ribbon", "'a':{" STREAM "'draw':{'ribbon':{'smooth':2}}}"},
};

static dc_pack *bake(const char *emitters) {
    char text[1024];
    snprintf(text, sizeof text, "{'effects':{'e':{'emitters':{%s}}}}", emitters);
    for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    dc_catalog_def def;
    dc_catalog_def_init(&def, sizeof def);
    def.built_in = false;
    dc_catalog *catalog;
    dc_pack *pack;
    bench_must(dc_catalog_create(&def, &catalog, &bench_error));
    bench_must(dc_catalog_add_text(catalog, "rigs", text, strlen(text), &bench_error));
    bench_must(dc_catalog_bake(catalog, &pack, &bench_error));
    dc_catalog_destroy(catalog);
    return pack;
}

static dc_world *start(const dc_pack *pack) {
    dc_world_def def;
    dc_world_def_init(&def, sizeof def);
    def.pack = pack;
    dc_profile_preset(&def.view.profile, "unlimited");
    dc_world *world;
    bench_must(dc_world_create(&def, &world, &bench_error));
    bench_must(dc_world_apply(world, &(dc_command){.op = DC_OP_PLAY, .handle = 1, .fields = DC_HAS_AT}, &bench_error));
    for (int tick = 0; tick < 2 * DC_TICK_RATE; tick++) {
        dc_world_step(world);
    }
    return world;
}

/* Seconds for each particle: of a tick, and of a frame. */
static void time_once(dc_world *world, dc_drawer *drawer, double seconds[2]) {
    dc_draw_options options;
    dc_draw_options_init(&options, sizeof options);
    dc_draw_list list;
    double began = bench_cpu_seconds();
    for (int tick = 0; tick < TICKS; tick++) {
        dc_world_step(world);
    }
    double stepped = bench_cpu_seconds();
    for (int frame = 0; frame < TICKS; frame++) {
        bench_must(dc_draw_fill(drawer, world, &options, &list, &bench_error));
    }
    seconds[1] = bench_cpu_seconds() - stepped;
    double work = TICKS * (double)dc_world_particles(world, NULL, NULL, 0);
    seconds[0] = (stepped - began) / work;
    seconds[1] /= work;
}

static void compare(size_t index, dc_world *plain, dc_drawer *drawer) {
    dc_pack *pack = bake(workloads[index].emitters);
    dc_world *world = start(pack);
    double ratios[2][ROUNDS];
    double times[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double without[2];
        double with[2];
        time_once(plain, drawer, without);
        time_once(world, drawer, with);
        for (int part = 0; part < 2; part++) {
            ratios[part][round] = with[part] / without[part];
            times[part][round] = with[part];
        }
    }
    for (int part = 0; part < 2; part++) {
        char name[128];
        snprintf(name, sizeof name, "%s, %s", workloads[index].name, part ? "a frame" : "a tick");
        bench_row(name, bench_median(ratios[part], ROUNDS), "x no rig", BENCH_NO_TARGET, 0, "%.1f ns a particle",
                  bench_median(times[part], ROUNDS) * 1.0e9);
    }
    dc_world_destroy(world);
    dc_pack_destroy(pack);
}

int main(void) {
    dc_drawer_def def;
    dc_drawer_def_init(&def, sizeof def);
    dc_drawer *drawer;
    bench_must(dc_drawer_create(&def, &drawer, &bench_error));
    dc_pack *pack = bake(workloads[0].emitters);
    dc_world *plain = start(pack);
    bench_table("Rigs, at 4,000 particles");
    for (size_t index = 1; index < sizeof workloads / sizeof *workloads; index++) {
        compare(index, plain, drawer);
    }
    dc_world_destroy(plain);
    dc_pack_destroy(pack);
    dc_drawer_destroy(drawer);
    return 0;
}
