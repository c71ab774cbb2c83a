/* What the simulation's benchmarks share. Everything goes through the public API, with ordinary recipes. */
#ifndef DC_TESTS_BENCH_SIM_SCENE_H
#define DC_TESTS_BENCH_SIM_SCENE_H

#include "detcord/world.h"
#include "tests/bench/report.h"

/* The built-in catalogue with this patch, which may be NULL; or, with `alone`, only the patch's effects. */
dc_pack *scene_pack(const char *patch, bool alone);

/* The targets are for AVX2, which most players have. scene_world_of uses it too. */
dc_kernel scene_usual_kernel(void);
dc_world *scene_world(const dc_pack *pack, const dc_profile *profile, dc_kernel kernel);
dc_world *scene_world_of(const dc_pack *pack, const char *profile);
void scene_apply(dc_world *world, dc_command command);
uint32_t scene_particles(const dc_world *world);

/* One effect, whose first value is the number of particles that it keeps alive. */
extern const char fountain_recipe[];

/* The mean, in seconds. */
double bench_barrage_tick(const dc_pack *pack);

/* Each prints its rows. */
void bench_fountain(void);
void bench_battles(void);

#endif
