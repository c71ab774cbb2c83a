/* Who reads the columns of size and colour. A game that has read an emitter's in each of the last two ticks is likely
 * to read them again, so a large world's step fills them while it has the particles in hand. */
#ifndef DC_SIM_WORLD_LOOKS_H
#define DC_SIM_WORLD_LOOKS_H

#include "lib/sim/kernel/kernel.h"

typedef struct dc_look_note {
    uint32_t read_at[2]; /* the last even tick and the last odd one */
    uint32_t round;      /* in which its move stored them... */
    uint32_t born;       /* ...and how many the calling thread had borne by then */
} dc_look_note;

typedef struct dc_readers {
    dc_look_note *notes; /* by emitter. NULL in a world that has no threads and no room for a vast batch */
    uint32_t round;      /* counts the steps that followed a reading */
    uint32_t any;        /* 1 if there has been one since the last step */
} dc_readers;

/* False if the allocator refuses. */
bool dc_readers_prepare(dc_world *world);

/* While `any` is set: whether the move that is about to start must store its batch's looks. */
bool dc_move_stores_looks(const dc_world *world, uint32_t emitter);

/* At the end of such a step: adds the looks of the newborn, and those that no move has stored. */
void dc_world_finish_looks(dc_world *world);

#endif
