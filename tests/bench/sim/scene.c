#include "tests/bench/sim/scene.h"

#include "detcord/catalog.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

dc_pack *scene_pack(const char *patch, bool alone) {
    dc_catalog_def def;
    dc_catalog_def_init(&def, sizeof def);
    def.built_in = !alone;
    dc_catalog *catalog = NULL;
    dc_pack *pack = NULL;
    dc_error error;
    bench_require(dc_catalog_create(&def, &catalog, &error), &error);
    if (patch) {
        bench_require(dc_catalog_add_text(catalog, "benchmark", patch, strlen(patch), &error), &error);
    }
    bench_require(dc_catalog_bake(catalog, &pack, &error), &error);
    dc_catalog_destroy(catalog);
    return pack;
}

dc_kernel scene_usual_kernel(void) {
    return dc_kernel_available(DC_KERNEL_AVX2) ? DC_KERNEL_AVX2 : DC_KERNEL_BEST;
}

dc_world *scene_world(const dc_pack *pack, const dc_profile *profile, dc_kernel kernel) {
    dc_world_def def;
    dc_world_def_init(&def, sizeof def);
    def.pack = pack;
    def.view.profile = *profile;
    def.view.kernel = kernel;
    dc_world *world = NULL;
    dc_error error;
    bench_require(dc_world_create(&def, &world, &error), &error);
    return world;
}

dc_world *scene_world_of(const dc_pack *pack, const char *profile) {
    dc_profile sizes;
    dc_profile_preset(&sizes, profile);
    return scene_world(pack, &sizes, scene_usual_kernel());
}

void scene_apply(dc_world *world, dc_command command) {
    dc_error error;
    bench_require(dc_world_apply(world, &command, &error), &error);
}

uint32_t scene_particles(const dc_world *world) {
    dc_world_stats stats;
    dc_world_get_stats(world, &stats);
    return stats.particles;
}
