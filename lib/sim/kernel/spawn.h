/* What the kernel is told in order to give birth. */
#ifndef DC_SIM_KERNEL_SPAWN_H
#define DC_SIM_KERNEL_SPAWN_H

#include "lib/sim/kernel/particles.h"

enum { DC_CHUNK = 256 }; /* the most particles in one dc_spawn */

typedef struct dc_scene dc_scene;

/* Those of dc_mix32, for every lane. Where gcc can see such a constant, it builds it afresh in three steps at each use.
 */
extern const uint32_t dc_mix_factors[2][DC_WIDEST];

typedef struct dc_spread {
    float low, width;
} dc_spread;

/* Children and their parents, side by side. */
typedef struct dc_parents {
    float at[3][DC_CHUNK + DC_WIDEST], velocity[3][DC_CHUNK + DC_WIDEST];
    float share[DC_CHUNK + DC_WIDEST]; /* each child's place in its burst, 0..1 */
    float rest[DC_CHUNK + DC_WIDEST];  /* the share of the tick that is left at its birth */
    const dc_batch *batch;             /* of the parents */
    uint32_t index[DC_CHUNK];          /* of each child's parent in that */
    uint32_t number[DC_CHUNK];         /* of each child among its parent's */
    uint32_t ids[DC_CHUNK + DC_WIDEST];
} dc_parents;

enum { DC_SITE_WORDS = 14, DC_SPAWN_WORDS = 63, DC_MOST_GATHERED = 2 * DC_WIDEST };

/* Particles of several effects, side by side. The rows in use take the place of a dc_spawn's first `words`. */
typedef struct dc_gathered {
    uint32_t rows[DC_SPAWN_WORDS][DC_MOST_GATHERED];
    uint32_t ids[DC_MOST_GATHERED];
    uint32_t rows_used; /* DC_SITE_WORDS or DC_SPAWN_WORDS */
    bool has_far;
} dc_gathered;

/* An emitter's recipe with its expressions worked out for one effect and one tick, and who is to be born. */
typedef struct dc_spawn {
    union {
        uint32_t words[DC_SPAWN_WORDS];
        struct {
            /* The site, in which any two effects differ. */
            uint32_t key_base, slot, clock;
            int32_t origin[3];
            float floor, at[3];
            uint32_t first_id; /* of all that are due, thinned or not; the last is at share (due - 1) / due */
            float per_id;
            float rest, rest_step; /* the share of the tick that is left at `first_id`, and how much less at the next */

            /* The figures, which effects that are played alike have in common. */
            uint32_t tint;
            float size[3], arc_phase, arc_sweep, longest_life;
            dc_spread life, speed, diameter, turn, velocity[3];
            dc_frame place, launch; /* for positions and for velocities */
            float scale;            /* of its forces */
            float trail_back[3];    /* to where the emitter was a tick ago */
            float lean[3], inherited[3];
        };
    };
    float angle, scatter;
    const dc_plan *plan;
    const dc_pack *pack;
    const dc_scene *scene; /* needed if `aged` */
    uint32_t count;
    uint32_t next_id;            /* they are numbered from here... */
    const uint32_t *ids;         /* ...unless this is given */
    const dc_parents *parents;   /* or NULL */
    const dc_gathered *gathered; /* or NULL */
    float offset[3];             /* the part of `at` that is measured from the effect */
    float turn_back[4];          /* with `turns`: the quaternion to how the emitter was turned a tick ago... */
    float pivot[3];              /* ...and the point that it turns about */
    float line_back[3]; /* with `swings`: how much further than its start the end of its line was from here then */
    bool aged, turns, swings, has_velocity;
} dc_spawn;

/* Which of the `words` a field is. */
#define DC_SPAWN_WORD(field) ((uint32_t)(offsetof(dc_spawn, field) / sizeof(uint32_t)))

_Static_assert(DC_SPAWN_WORD(tint) == DC_SITE_WORDS, "the site is the first words");
_Static_assert(DC_SPAWN_WORD(inherited) + 3 == DC_SPAWN_WORDS, "the figures are the rest");

/* Smoke that blocks sight is the same for everyone. */
static inline bool dc_births_are_far(const dc_live *live, const dc_plan *plan) {
    return live->band >= DC_FIRST_FAR_BAND && plan->timed && plan->pool != DC_POOL_SIGHT;
}

/* Leaves `count`, `next_id`, `ids`, `parents` and `gathered` zero. */
void dc_spawn_prepare(dc_spawn *spawn, const dc_ledger *ledger, const dc_births *births);

/* The same for births as the ledger gives them, with no scope. */
void dc_spawn_prepare_due(dc_spawn *spawn, const dc_ledger *ledger, const dc_births *births);

/* The parts of dc_spawn_prepare in spawn_travel.c. For a line: its vector, and axes whose y runs along it. */
void dc_spawn_prepare_line(dc_spawn *spawn, const dc_live *live, float line[3], dc_frame *turn);
void dc_spawn_prepare_travel(dc_spawn *spawn, const dc_ledger *ledger, const dc_births *births);

/* After the kernel's spawn: keeps the carried particles that it appended on their source's side of every wall. */
void dc_spawn_confine(const dc_spawn *spawn, const dc_ledger *ledger, const dc_batch *batch);

/* Where a particle of a grid or a mesh starts, and a mesh's normal there. */
void dc_spawn_sample(const dc_spawn *spawn, uint32_t id, uint32_t key, float at[3], float normal[3]);

#endif
