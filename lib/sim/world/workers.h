/* Moving a world's particles on the game's threads. Particles never influence one another within a tick, so any part of
 * a batch can be moved by itself. Whatever has an order, such as children and notices, stays with the calling thread.
 */
#ifndef DC_SIM_WORLD_WORKERS_H
#define DC_SIM_WORLD_WORKERS_H

#include "lib/base/tasks.h"
#include "lib/sim/world/looks.h"

/* One batch's tick. */
typedef struct dc_move {
    uint32_t emitter, count_before;
    dc_packing packing; /* of its survivors, whenever it is packed */
    bool keeps_dead, stores_looks;
    bool put_off, borne;      /* it waits for the tick's births; a worker has run them */
    uint32_t waiting, births; /* the first entry of the birth queue that a worker may run, and all their particles */
} dc_move;

/* All of a batch, or a stretch of it that shares no vector with another. */
typedef struct dc_piece {
    dc_batch batch;
    dc_move move;
    uint32_t start;        /* how far its `words` are from the batch's */
    uint32_t *destination; /* of its survivors' first column, if a gap must be closed; else NULL */
} dc_piece;

typedef struct dc_workers {
    dc_tasks tasks;
    dc_move *moves;   /* of the batches that move together */
    dc_piece *pieces; /* those of one batch are in a row, oldest first */
    uint32_t *items;  /* each item's first piece, and the end of the last */
    uint32_t piece_count, item_count;
    uint32_t *move_of;                     /* by emitter: where in `moves` it was when any were last put off */
    uint32_t put_off_end;                  /* of the moves among which some wait, or 0 */
    uint32_t born;                         /* by workers, ever */
    uint32_t light_ticks, light_particles; /* for so long, and with fewer than so many, it is not worth waking them */
    dc_box_cache *boxes;                   /* for each worker but the first, which has the world's. Only in a level */
    dc_readers readers;
    bool awake; /* the last step was worth them */
} dc_workers;

/* For a new world that has no threads yet. */
dc_status dc_world_use_tasks(dc_world *world, const dc_tasks *tasks, dc_error *error);

/* False if the allocator refuses. */
bool dc_workers_enter_level(dc_world *world);

void dc_workers_free(dc_world *world);
size_t dc_workers_bytes(const dc_world *world);

/* Whether threads are lent, and the next tick has enough work for them. */
bool dc_workers_are_worth_waking(dc_world *world);

/* Does dc_world_move_particles for whole batches, of which none may be the parent of another in a family. It passes
 * over those that are put off. */
void dc_workers_move(dc_world *world, const dc_move *moves, uint32_t count);

/* Puts off those of the first `count` of `moves` that can be run in one task with their births, if that pays. They must
 * be caught up before any root emitter's particle is added. That takes the births that it has run off the queue. */
void dc_workers_put_off(dc_world *world, uint32_t count);
void dc_workers_catch_up(dc_world *world);

/* Fills the columns of size and colour for the first `count` of `moves`, if there is enough work in that. */
void dc_workers_store_looks(dc_world *world, uint32_t count);

/* worker_births.c, in the order of a tick. The second is for a worker. */
void dc_offer_births(dc_world *world);
void dc_bear_in_piece(const dc_world *world, const dc_scene *scene, dc_piece *piece);
void dc_count_births(dc_world *world);

/* world_step.c. It writes only to `batch`, which may be a piece, and to the scene's scratch. */
void dc_world_move_particles(const dc_world *world, const dc_scene *scene, const dc_move *move, dc_batch *batch);

#endif
