/* The work that runs on vectors. The source is in kernel/, and each kernel_*.c compiles it for one instruction set.
 * Lanes never affect one another, so the width cannot change a result. */
#ifndef DC_SIM_KERNEL_KERNEL_H
#define DC_SIM_KERNEL_KERNEL_H

#include "lib/base/float_mode.h"
#include "lib/sim/kernel/look_back.h"
#include "lib/sim/kernel/spawn.h"
#include "lib/sim/ledger/felt_ground.h"

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
#define DC_HAVE_X86 1
#elif defined(__GNUC__) && defined(__aarch64__)
#define DC_HAVE_NEON 1
#elif defined(__wasm_simd128__)
#define DC_HAVE_SIMD128 1
#endif

/* A shock in this tick. Lengths are in units, and times in ticks since it went off. */
typedef struct dc_front {
    float at[3];
    float outer_squared;
    float pace, now;   /* a ring's radius is its pace x the time. `now` is at the end of this tick */
    float lag;         /* other effects' smoke that last met it at this time or before... */
    float unmet;       /* ...is struck only if its squared distance was at least this: 0, or too much */
    uint32_t slot;     /* of its own effect, or DC_NONE */
    float speed, fade; /* it gives speed - fade x distance */
    bool push;
} dc_front;

/* A map of where the fronts are, seen from above. Its cells are 4 m wide, and it repeats every 128 m. A cell has bit
 * i % DC_MAP_BITS set if front i may have reached it. */
enum { DC_MAP_SIDE = 32, DC_MAP_CELLS = DC_MAP_SIDE * DC_MAP_SIDE, DC_MAP_SHIFT = 8, DC_MAP_BITS = 64 };

typedef struct dc_box_cache dc_box_cache;

/* What particles meet in one tick. */
struct dc_scene {
    const dc_ledger *ledger;
    float wind[3];
    dc_box_cache *boxes;                       /* may be NULL */
    bool has_plain, has_solid_room, has_walls; /* the last with a level or a solid enclosure */
    bool has_push;                             /* among the fronts */
    bool has_map;                              /* some of them strike in this tick */
    dc_felt_ground ground;
    uint32_t front_count;
    dc_front fronts[DC_MAX_SHOCKS];
    uint64_t front_map[DC_MAP_CELLS + 1]; /* row after row along x, and a 0; only set with `has_map` */
};

/* Where a batch's survivors go. It never affects a result. */
typedef enum dc_packing {
    DC_PACK_AT_START, /* all of them move, and the columns' free room is then behind them */
    DC_PACK_AT_END,   /* only those older than a dead one move */
    DC_KEEP_THE_DEAD  /* until the next sweep */
} dc_packing;

typedef struct dc_kernel_functions {
    /* Appends the particles to a batch that has room for them. */
    void (*spawn)(const dc_spawn *spawn, dc_batch *batch);

    /* Runs one tick. */
    void (*advance)(const dc_plan *plan, const dc_scene *scene, dc_batch *batch, dc_packing packing);

    /* The same and `store_looks` in one pass, for the batches that gain by it. For any other it does nothing, and
     * returns false. */
    bool (*advance_with_looks)(const dc_plan *plan, const dc_scene *scene, dc_batch *batch, dc_packing packing);

    void (*sweep)(const dc_plan *plan, dc_batch *batch, dc_packing packing);

    /* Fills the columns of size and colour, for a plan without `stores_look`. */
    void (*store_looks)(const dc_plan *plan, const dc_batch *batch);

    /* The same whatever the particles' order. It reads the columns of size and colour. */
    uint64_t (*digest)(const dc_plan *plan, const dc_batch *batch);

    void (*look_back)(const dc_look_back *ask, dc_between *out);
} dc_kernel_functions;

extern const dc_kernel_functions dc_kernel_scalar, dc_kernel_sse2, dc_kernel_avx2, dc_kernel_avx512, dc_kernel_neon,
    dc_kernel_simd128;

/* NULL if this build or CPU cannot run it. */
const dc_kernel_functions *dc_kernel_get(dc_kernel kernel);
dc_kernel dc_kernel_best(void);

/* ---- scene.c: the scalar side ---- */

void dc_scene_prepare(dc_scene *scene, const dc_ledger *ledger);

/* Its parts: a scene with no fronts, whose ground is that of `ago` ticks back; a shock's front now; one more front. */
void dc_scene_begin(dc_scene *scene, const dc_ledger *ledger, uint32_t ago);
dc_front dc_shock_front(const dc_ledger *ledger, const dc_shock *shock);
void dc_scene_add_front(dc_scene *scene, const dc_front *front);

/* dc_ledger_check, on the given kernel. */
uint64_t dc_ledger_probe(const dc_ledger *ledger, const dc_kernel_functions *kernel);

#endif
