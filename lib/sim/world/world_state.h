/* The inside of a world. */
#ifndef DC_SIM_WORLD_WORLD_STATE_H
#define DC_SIM_WORLD_WORLD_STATE_H

#include "lib/sim/world/birth_queue.h"
#include "lib/sim/world/late.h"
#include "lib/sim/world/store.h"
#include "lib/sim/world/workers.h"

/* No tick does more births than this, whatever the recipes and values. The rest are counted as refused. */
enum { DC_TICK_BUDGET = 1 << 22 };

enum { DC_REDUCED_PERCENT = 35 };

typedef struct dc_tally {
    uint64_t born, thinned, births_refused, notices_dropped;
} dc_tally;

/* Particles of one emitter that are being prewarmed, apart from the pools. */
typedef struct dc_nursery {
    dc_batch batch;
    uint32_t early; /* the ticks that they are still owed */
    uint32_t words[DC_MAX_COLUMNS * DC_CHUNK + DC_WIDEST];
} dc_nursery;

enum { DC_MOST_GLIMPSES = 1024 };

typedef struct dc_glimpses {
    dc_glimpse ring[DC_MOST_GLIMPSES]; /* the newest is at made - 1 */
    uint32_t made, count;
    dc_between scratch;
} dc_glimpses;

struct dc_world {
    dc_allocator allocator;
    const dc_pack *pack;
    dc_ledger *ledger;
    dc_view view;
    const dc_kernel_functions *kernel;
    dc_store store;
    uint32_t *spans; /* the emitters that have particles */
    uint32_t span_count;
    uint32_t *crowded; /* emitters with `max_particles` that have given birth in this tick */
    uint32_t crowded_count;
    dc_notice *notices;
    uint32_t notice_count, notice_capacity;
    dc_tally tally;
    uint32_t budget;
    bool sight_only; /* an authority's, which bears nothing else */
    dc_glimpses glimpses;
    dc_workers workers;
    dc_past_ticks past;

    /* Scratch for one tick. */
    dc_scene scene;
    uint32_t ids[DC_CHUNK + DC_WIDEST];
    dc_nursery nursery;
    dc_birth_queue queue;
};

void dc_world_notify(dc_world *world, const dc_notice *notice);
void dc_world_list_spans(dc_world *world);

/* Makes sure of the memory that a level needs. */
dc_status dc_world_prepare_for(dc_world *world, bool in_level, dc_error *error);

dc_particle dc_world_particle(const dc_world *world, uint32_t emitter, uint32_t index);

/* ---- world_step.c ---- */

/* The world's parts of a tick: after the scene has been prepared, and after the ledger has ended the tick. */
void dc_world_run_particles(dc_world *world);
void dc_world_finish_tick(dc_world *world);

/* Removes the particles of one effect. */
void dc_world_remove_particles(dc_world *world, uint32_t slot);

/* ---- between.c ---- */

/* Whether the next tick ends a brief life, so that the batch's dead must be kept for dc_world_keep_glimpses. */
bool dc_some_die_young(const dc_plan *plan, const dc_batch *batch);
void dc_world_keep_glimpses(dc_world *world, uint32_t emitter);
void dc_world_copy_glimpses(dc_world *to, const dc_world *from);

/* ---- births.c ---- */

/* Runs the ledger's emitters, thins what is due for this view, and puts it into the pools. */
void dc_world_run_births(dc_world *world);

/* Gives the spawn the next chunk of what `thin` has. If the spawn has ids, they are written to `ids`. */
void dc_take_chunk(dc_spawn *spawn, const dc_births *births, dc_thinning *thin, uint32_t *ids);

/* Bears all that `thin` still has. With `budgeted` they have been taken from the tick's budget already. */
void dc_world_bear_chunks(dc_world *world, const dc_births *births, dc_thinning *thin, bool budgeted);

/* Runs one dc_spawn into its pool, with the births that it causes. The first takes them from the budget. */
void dc_world_spawn(dc_world *world, const dc_spawn *spawn);
void dc_world_add_particles(dc_world *world, const dc_spawn *spawn);

/* ---- looks.c ---- */

/* Multiplies the colours that a step has just stored by their events' colours. */
void dc_world_tint(dc_world *world);

/* Before the emitter's columns of size and colour are read. Drawing must not call it: see looks.c. */
void dc_world_need_looks(const dc_world *world, uint32_t emitter);

/* Fills them for all or a piece of the emitter's batch. */
void dc_world_store_looks(const dc_world *world, uint32_t emitter, const dc_batch *batch);

/* ---- prewarm.c ---- */

/* Runs one dc_spawn that is owed that many ticks of prewarming. An emitter's last is followed by emptying the nursery.
 */
void dc_world_spawn_early(dc_world *world, const dc_spawn *spawn, uint32_t owed);
void dc_world_empty_nursery(dc_world *world, const dc_plan *plan);

/* The same for at most DC_WIDEST children, which are in their pool when it returns. */
void dc_world_spawn_early_children(dc_world *world, const dc_spawn *spawn, const dc_scope *scope, uint32_t owed);

/* ---- offspring.c ---- */

/* Particles first .. first + count - 1 of an emitter's batch, which are newborn, or have just been advanced with their
 * dead kept. */
typedef struct dc_parentage {
    uint32_t emitter;
    const dc_batch *batch;
    uint32_t first, count;
    bool newborn;
    uint32_t early; /* ticks of prewarming that they are still owed */
} dc_parentage;

/* Runs their sub-emitters. */
void dc_world_breed(dc_world *world, const dc_parentage *parents);

/* How many children each of these births has through that sub-emitter in its first tick; DC_NONE if they may differ. */
uint32_t dc_litter_at_birth(dc_world *world, const dc_births *births, uint32_t child);

/* Before a batch is advanced: keeps where its particles are, if their children will need that. */
void dc_remember_places(const dc_plan *plan, const dc_batch *batch);

#endif
