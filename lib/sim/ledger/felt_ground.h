/* The ground as particles feel it. In format 2 that leaves out what was dug or filled in the last DC_LAG_TICKS. */
#ifndef DC_SIM_LEDGER_FELT_GROUND_H
#define DC_SIM_LEDGER_FELT_GROUND_H

#include "lib/sim/ledger/bowl.h"

typedef struct dc_unfelt_dent {
    uint32_t first[2], more[2]; /* its cells along x and z: the first, and how many follow */
    int32_t sign;
    dc_bowl bowl;
} dc_unfelt_dent;

typedef struct dc_felt_ground {
    const dc_ground *ground;
    dc_ground_box changed; /* in this tick */
    int32_t top;           /* no height is above this */
    bool is_flat;          /* and at height 0 */
    uint32_t unfelt_count;
    dc_unfelt_dent unfelt[DC_MOST_DIGS];
} dc_felt_ground;

/* As it was felt `ago` ticks back, which is at most DC_LAG_TICKS. */
void dc_feel_ground(dc_felt_ground *felt, const dc_ground *ground, uint32_t ago);

/* As dc_ground_height, for each i whose bit is set in `lanes`. */
void dc_felt_heights(const dc_felt_ground *felt, const int32_t *x, const int32_t *z, uint32_t lanes, int32_t *heights);

#endif
