/* What is known beforehand of an emitter's step in format 2. */
#ifndef DC_SIM_PACK_STEP_PLAN_H
#define DC_SIM_PACK_STEP_PLAN_H

#include <stdbool.h>

/* Adding this and taking it away rounds to a multiple of 2^-33, so that a dying velocity never becomes a denormal,
 * which some CPUs are slow at. */
#define DC_SETTLING 0.0009765625F

/* The short step, multiplied out: the new place and the new velocity are each a product and a sum away from the old
 * velocity. */
typedef struct dc_step_plan {
    float gain[3], lead[3];         /* of velocity and of place, whatever its effect's scale... */
    float own_gain[3], own_lead[3]; /* ...and for each unit of that */
    float settling;                 /* DC_SETTLING or 0. `gain` includes it, and the step takes it away again */
    float blown;                    /* metres that a wind of 1 m/s moves it */
    float flown[2];      /* in its last n ticks it went n x (first + n x second) ticks' worth of its velocity */
    float clearance;     /* at most, as a share of its size at birth */
    bool only_rises;     /* its own forces are vertical */
    bool ground_is_flat; /* to it, whatever the terrain and the craters */
    bool spin_varies;    /* over its life or with its speed */
} dc_step_plan;

#endif
