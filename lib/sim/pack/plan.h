/* The inside of a loaded pack: its tables, and what is worked out from them once so that ticks need not. */
#ifndef DC_SIM_PACK_PLAN_H
#define DC_SIM_PACK_PLAN_H

#include "lib/sim/maths/frame.h"
#include "lib/sim/pack/birth_plan.h"
#include "lib/sim/pack/expression.h"
#include "lib/sim/pack/step_plan.h"

/* The most that plan_drawing.c adds: a place, a flight's length, a size and a colour, and a pose's axes and stretch. */
enum { DC_LOOK_COLUMNS = 3, DC_AXES_COLUMNS = 12, DC_DRAWING_COLUMNS = 3 + 1 + DC_LOOK_COLUMNS + DC_AXES_COLUMNS };

/* The columns that every particle has. A plan says where the optional ones follow. */
typedef enum dc_column {
    DC_COLUMN_X,
    DC_COLUMN_Y,
    DC_COLUMN_Z,
    DC_COLUMN_VX,
    DC_COLUMN_VY,
    DC_COLUMN_VZ,
    DC_COLUMN_CLOCK,
    DC_COLUMN_SIZE,
    DC_COLUMN_RED_GREEN,
    DC_COLUMN_BLUE_ALPHA,
    DC_COLUMN_KEY,
    DC_COLUMN_SLOT,
    DC_COLUMN_BIRTH_SIZE,
    DC_COMMON_COLUMNS,
    DC_POSE_COLUMNS = 48,
    DC_SMALL_COLUMNS = 12, /* angle, origin (3), floor or turn, tint, early, scale, before (3) and odometer */
    DC_WALL_COLUMNS = 6,   /* in a level: a free box, and the direction in which it is blocked */
    DC_MAX_COLUMNS = DC_COMMON_COLUMNS + DC_POSE_COLUMNS + DC_SMALL_COLUMNS + DC_WALL_COLUMNS + DC_DRAWING_COLUMNS +
                     3 * DC_TRAIL_POINTS
} dc_column;

/* A particle's phase is the share of a tick that it had lived at the end of its first. It is kept in the low bits of
 * DC_COLUMN_BIRTH_SIZE, which every step reads anyway. */
enum { DC_PHASE_BITS = 6, DC_PHASES = 1 << DC_PHASE_BITS };

/* The work that an emitter's step needs, beyond a constant acceleration and drag. */
typedef enum dc_feature {
    DC_DOES_FORCE = 1 << 0, /* accelerations that change over life or turn with the effect */
    DC_DOES_TURBULENCE = 1 << 1,
    DC_DOES_ATTRACTION = 1 << 2,
    DC_DOES_LIMIT = 1 << 3,
    DC_DOES_PACE = 1 << 4,
    DC_DOES_DRIFT = 1 << 5,
    DC_DOES_WIND = 1 << 6,
    DC_DOES_FLUTTER = 1 << 7,
    DC_DOES_NOISE = 1 << 8,
    DC_DOES_ROLL = 1 << 9,
    DC_DOES_ORBIT = 1 << 10,
    DC_DOES_SPIN = 1 << 11,
    DC_DOES_GROUND = 1 << 12,
    DC_DOES_CARRY = 1 << 13,
    DC_DOES_PLANAR = 1 << 14,
    DC_DOES_RING = 1 << 15,
    DC_DOES_TRAIL = 1 << 16,
    DC_DOES_EMITTER_PLACE = 1 << 17, /* needs each particle's emitter's place and axes */
    DC_DOES_SETTLE = 1 << 18,        /* velocities could decay into denormals */
    DC_DOES_BUOYANCY = 1 << 19,
    DC_DOES_WALLS = 1 << 27,  /* no plan has it: a step adds it while there is a level or a solid enclosure */
    DC_DOES_MEAN = 1 << 28,   /* it moves by its mean velocity in the tick, and not by the one at the end */
    DC_DOES_MIDWAY = 1 << 29, /* forces and curves of motion are read in the middle of the tick */
    DC_DOES_SCALE = 1 << 30,  /* it has forces of its own, which grow with its effect's scale */
    DC_DOES_HEAT = 1 << 20,
    DC_DOES_ALPHA = 1 << 21,
    DC_DOES_RICH_LOOK = 1 << 22, /* axes, a palette, a tint, or anything by speed */
    DC_DOES_TWO_CURVES = 1 << 23 /* size or colour lies between two curves */
} dc_feature;

enum {
    DC_DEEP_ARENAS = DC_POOL_WEATHER + 1,
    DC_MOST_ARENAS = DC_DEEP_ARENAS + DC_MAX_GENERATIONS - DC_POOLED_GENERATIONS
};

/* What a tick reads comes first, in few cache lines: for births, for both, and for the step. */
typedef struct dc_plan {
    dc_birth_plan births;
    uint32_t first_child, next_sibling; /* emitters, or DC_NONE */
    uint32_t name_hash;                 /* salts its random numbers, so that editing other emitters leaves it alone */
    uint32_t phase_mask;                /* 0 if it is only ever born at the end of a tick */

    const dc_emitter *emitter;
    uint32_t features;
    uint8_t columns;
    /* Where the optional columns are, or 0. */
    uint8_t angle;
    uint8_t origin;   /* x, y and z of the effect's origin in units; with the ground, then its floor in metres */
    uint8_t turn;     /* what a steady spin adds to the angle in a tick, if the particle cannot come to rest */
    uint8_t tint;     /* four bytes, red lowest */
    uint8_t early;    /* ticks of its age that the particle got from prewarming */
    uint8_t trail;    /* x, y and z of each point, newest first; a point is added when age % trail_interval is 0 */
    uint8_t scale;    /* of its forces */
    uint8_t before;   /* of a parent: x, y and z a tick ago, or at birth if that was later. It may be `last_place` */
    uint8_t odometer; /* of a parent: the metres that it had gone by then */
    /* For drawing: what these were a tick ago, or at birth, and the metres that a streak had flown by then. */
    uint8_t last_place, last_look, last_axes, flown;
    uint8_t pose;     /* see pose.h */
    uint8_t free_box; /* in a level: see kernel/walls.h */
    uint8_t walls;    /* a dc_walls_mode, but never DC_WALLS_USUAL */
    uint8_t pool;     /* its arena: the emitter's pool, or from DC_DEEP_ARENAS on for the deeper generations */
    uint8_t generation;
    bool held_at_birth; /* on its effect's side of every face */
    bool turned;        /* `rotation` is not the identity */
    bool timed;         /* it runs format 2's time: see plan_time.c */
    bool is_local;      /* its effect carries it along */
    bool is_shoved;     /* by shocks and pushes */
    bool when_varies, place_varies;
    bool watched;        /* something must see its particles between a step and the removal of the dead */
    bool follows_parent; /* a sub-emitter whose births depend on how old the parent is */
    bool stores_size,
        stores_look;    /* a step keeps that column, or all three of the look; else a reader works them out */
    bool shows_speed;   /* its velocity changes how it is drawn */
    bool may_die_young; /* and then leaves a glimpse */
    bool starts_dark, start_varies; /* nothing of it shows at its birth; or that is not the same for all */
    bool painted;                   /* its rig changes its colour */
    bool takes_from_parent;         /* more than a position at birth */
    bool tied, dies_with_parent;    /* a tied particle looks for its parent in every tick */
    bool in_family;                 /* it is tied, or one of its sub-emitters is */

    float damping;
    float stride; /* with nothing but `pull` and drag, a tick moves it by its old velocity x stride + lead */
    dc_step_plan step;
    float lead[3];
    float pull[3];          /* the constant acceleration, for one tick */
    float own_pull[3];      /* the part of that which is not gravity */
    float kick;             /* what turns an acceleration into one tick's gain, before damping */
    float old_share;        /* with DC_DOES_MEAN: the weight of the velocity from before the tick */
    float bounce, friction; /* at a face */
    const dc_tables *tables;
    const dc_key *size_keys;
    const dc_color_key *color_keys;
    uint32_t size_key_count, color_key_count; /* at least 1 */
    const dc_rig *rig;                        /* or NULL. A plan with a pose always has one */
    const struct dc_plan *parent;             /* or NULL */
    uint32_t effect;
    uint32_t longest_life; /* ticks, whatever values the events give */
    dc_frame rotation;
} dc_plan;

static inline bool dc_has_rig_pass(const dc_plan *plan) {
    return plan->pose || plan->painted;
}

typedef struct dc_effect_plan {
    uint32_t duration, horizon; /* with its standard values */
    uint32_t last_cue;          /* no cue goes off past this age */
    bool has_offspring, has_weather, has_lights, has_kicks, has_beams;
    uint8_t generations;
    bool blocks_sight, moves_smoke; /* the second with shocks or craters */
} dc_effect_plan;

typedef struct dc_name_entry {
    const char *name;
    uint32_t effect;
} dc_name_entry;

struct dc_pack {
    dc_allocator allocator;
    uint8_t *bytes;
    size_t size;
    uint64_t hash;
    dc_tables tables;
    void *records;       /* behind the tables */
    uint32_t *shorthand; /* behind that of the tables */
    dc_plan *plans;
    dc_effect_plan *effect_plans;
    dc_name_entry *names; /* effects and aliases, sorted */
    uint32_t name_count;
    float *areas; /* beside `words`: at a triangle's first index, the share of its mesh's area up to and including it */
    uint32_t longest_past;              /* ticks */
    uint32_t longest_smoke;             /* ticks that a particle which blocks sight can live */
    const dc_pack *on_plain, *in_level; /* they differ only in `plans`; see plan_walls.c */
    dc_pack *twin;                      /* `in_level`, where that is not this pack itself */
    uint32_t deep_lives; /* the longest life of a parent in each generation from the third on, added up */
};

typedef struct dc_triangle {
    float corner[3], edge[2][3];
    float normal[3]; /* as long as twice the area */
} dc_triangle;

dc_triangle dc_mesh_triangle(const dc_tables *tables, const dc_mesh *mesh, uint32_t index);

/* plan_rig.c. `parent` may be NULL. */
void dc_plan_rig(dc_plan *plan, dc_plan *parent);

/* How far from its position a particle with this rig is drawn in its first `seconds`, as a share of its size. `plain`
 * is that share without the rig. */
float dc_rig_extent(const dc_tables *tables, const dc_rig *rig, float seconds, float plain);

dc_status dc_tables_check(const dc_tables *tables, dc_error *error);

/* Whether tables that passed that check use only what format 1 has. */
bool dc_tables_fit_format1(const dc_tables *tables);

/* Returns the first of them, or 0 if they are not wanted. */
uint8_t dc_plan_add_columns(dc_plan *plan, bool wanted, uint8_t count);

/* Turns a plan of format 1 into one of format 2. `parent` is NULL unless it is a sub-emitter. */
void dc_plan_time(dc_plan *plan, dc_plan *parent);

/* `parent` is NULL unless it is a sub-emitter. */
void dc_plan_births(dc_plan *plan, dc_plan *parent);

/* Last of all for an emitter. */
void dc_plan_drawing(dc_plan *plan);

/* The first step of dc_pack_plan. False if the allocator refuses. */
bool dc_pack_plan_shorthand(dc_pack *pack);

/* The last step of dc_pack_plan. */
dc_status dc_pack_plan_walls(dc_pack *pack, dc_error *error);

/* Fills everything in the pack that follows from its checked tables. */
dc_status dc_pack_plan(dc_pack *pack, dc_error *error);

#endif
