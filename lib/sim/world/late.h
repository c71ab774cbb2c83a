/* Plays an effect in a tick that a world has already run, without running the other effects again. */
#ifndef DC_SIM_WORLD_LATE_H
#define DC_SIM_WORLD_LATE_H

#include "detcord/world.h"
#include "lib/sim/kernel/kernel.h"

enum { DC_PAST_FRONTS = 32 };

typedef struct dc_past_tick {
    uint32_t particles[DC_MOST_ARENAS]; /* in each pool, before any made way under `max_particles` */
    uint32_t births, shocks, digs;      /* with those of late effects, which `fronts` lacks */
    uint32_t front_count;
    dc_front fronts[DC_PAST_FRONTS];
} dc_past_tick;

/* What a late effect needs to know of the last few ticks. All zero allows none. */
typedef struct dc_past_ticks {
    uint32_t first, end; /* the ticks that one can be played in */
    dc_past_tick of[DC_LAG_TICKS];
} dc_past_ticks;

/* Call in each tick, once the pools have dropped their oldest. */
void dc_world_note_tick(dc_world *world);

/* No effect can be played before the tick that the world runs next. */
void dc_world_forget_past(dc_world *world);

void dc_world_copy_past(dc_world *to, const dc_world *from);

typedef enum dc_late_outcome {
    DC_LATE_FAILED, /* the world is sound, but must be run again from before that tick */
    DC_LATE_EXACT,  /* it is as if the effect had been played on time */
    DC_LATE_CROWDED /* likewise, but that a full pool may have kept or may drop other particles */
} dc_late_outcome;

/* The effect comes after all others, so it is exact only if none has been played in a later tick. The world gets the
 * notices of its play. `scratch` is a world with the same pack and view and no particles. Its ledger and its stats are
 * left alone, and it gets the notices of the landings. */
dc_late_outcome dc_world_play_late(dc_world *world, const dc_command *play, uint32_t tick, dc_world *scratch);

#endif
