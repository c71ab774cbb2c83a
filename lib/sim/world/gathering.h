/* Puts a few births each from many effects of one emitter side by side, so that they share the kernel's vectors. */
#ifndef DC_SIM_WORLD_GATHERING_H
#define DC_SIM_WORLD_GATHERING_H

#include "lib/sim/kernel/kernel.h"
#include "lib/sim/world/thinning.h"

/* An emitter's last spawn. The next effect that is played alike, in this tick or a later one, takes it over. */
typedef struct dc_known_spawn {
    uint64_t kind, aim; /* that effect's scale and variant, or 0 if no other may take it over; and its directions */
    int16_t orientation[4];
    uint32_t values[DC_MAX_VALUES];
    dc_spawn spawn;
} dc_known_spawn;

typedef struct dc_gathering {
    dc_world *world;
    const dc_plan *plan;
    dc_known_spawn *latest;
    dc_gathered *lanes;
    uint32_t count;
} dc_gathering;

dc_gathering dc_gathering_begin(dc_world *world, uint32_t emitter);

/* Takes all that `thin` has, which is at most DC_MOST_GATHERED. It may first deliver those before. */
void dc_gathering_add(dc_gathering *run, const dc_births *births, dc_thinning *thin);

/* dc_spawn_prepare for children, in the emitter's known spawn. NULL where they cannot take one over. */
dc_spawn *dc_known_child_spawn(dc_world *world, const dc_births *births);

/* Bears what has been gathered. */
void dc_gathering_deliver(dc_gathering *run);

#endif
