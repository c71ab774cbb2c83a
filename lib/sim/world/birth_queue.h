/* The ledger goes through the effects in turn, and births wait here to be run by emitter. The single flames of many
 * fires then share a vector, and those that a full pool would drop in this same tick are never worked out. */
#ifndef DC_SIM_WORLD_BIRTH_QUEUE_H
#define DC_SIM_WORLD_BIRTH_QUEUE_H

#include "lib/sim/world/gathering.h"

enum { DC_MOST_WAITING = 255, DC_QUEUE_BUCKETS = 1024, DC_KNOWN_SPAWNS = 256 };

typedef struct dc_waiting_births {
    dc_births births;
    dc_thinning thin;
    uint8_t next; /* of the same emitter, or 0 */
} dc_waiting_births;

/* All zero is empty. */
typedef struct dc_birth_queue {
    uint32_t count, emitter_count;
    uint32_t shown[DC_POOL_COUNT];
    uint8_t firsts[DC_MOST_WAITING];                /* of each emitter */
    uint8_t lasts[DC_QUEUE_BUCKETS];                /* by emitter % DC_QUEUE_BUCKETS, or 0 */
    dc_waiting_births waiting[DC_MOST_WAITING + 1]; /* from 1 */
    dc_gathered gathered;
    dc_known_spawn known[DC_KNOWN_SPAWNS]; /* by emitter % DC_KNOWN_SPAWNS */
} dc_birth_queue;

void dc_world_flush_births(dc_world *world);

#endif
