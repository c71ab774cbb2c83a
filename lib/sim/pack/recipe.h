/* Baked recipes: the tables inside a pack, which the baker fills and the simulation runs.
 *
 * Every record is a run of 32-bit words, stored one by one, little-endian. A record, and each direct part of an emitter
 * (dc_emission, dc_shape and so on), only ever grows at its end, and zero in a new word means "as before". The small
 * structs inside them, such as dc_curve, never grow. New tables go last. A string is an offset into the string table,
 * where offset 0 is "". Times are seconds unless they say ticks, angles are turns, and colours are linear.
 *
 * An effect is flat: the baker unrolls nested recipes and folds in time scales, anchors and headings. */
#ifndef DC_SIM_PACK_RECIPE_H
#define DC_SIM_PACK_RECIPE_H

#include "detcord/world.h"

enum {
    DC_MAX_EFFECTS = 4096,
    DC_MAX_PACK_EMITTERS = 32768,
    DC_MAX_PACK_BYTES = 64 << 20,
    DC_MAX_EMITTERS = 512, /* in one effect */
    DC_MAX_CUES = 128,     /* in one effect */
    DC_MAX_BURSTS = 32,    /* in one emitter */
    DC_MAX_VARIANTS = 64,
    DC_MAX_KEYS = 32,       /* pieces of one curve */
    DC_MAX_LONG_KEYS = 128, /* pieces of a tween's `curve` */
    DC_MAX_CODE = 512,      /* words of one expression */
    DC_MAX_STACK = 32,      /* of one expression */
    DC_MAX_HORIZON = 7200,  /* ticks; a longer life is cut to this */
    DC_MAX_PREWARM = 1800,  /* ticks */
    DC_MAX_BIRTHS = 65536,  /* of one emitter of one effect in one tick */
    DC_MAX_CHILDREN = 4096, /* children of one particle through one sub-emitter */
    DC_MAX_WEATHER = 16384, /* drops of one emitter */
    DC_MAX_GENERATIONS = 15,
    DC_POOLED_GENERATIONS = 3 /* those that have a dc_pool of their own */
};

/* No plain float in a record, and no value of a curve, is larger than this... */
#define DC_MAX_MAGNITUDE 1.0e4F
/* ...and no dc_number or step of an expression is larger than this. */
#define DC_MAX_NUMBER 1.0e7F

typedef struct dc_slice {
    uint32_t first, count;
} dc_slice;

/* ---- Expressions: postfix code. Every step is clamped to +-DC_MAX_NUMBER, and x / 0 and sqrt(-x) are 0. ---- */

typedef enum dc_opcode {
    DC_X_END,
    DC_X_CONST, /* the next word is a float */
    DC_X_VALUE, /* the next word is an index into the event's values */
    DC_X_VARIANT,
    DC_X_SCALE,
    DC_X_TIME,     /* seconds since the effect began */
    DC_X_PROGRESS, /* 0..1 through the emitter's present cycle; in a sub-emitter, through the parent's life */
    DC_X_HEIGHT,   /* of the effect above its floor */
    DC_X_AIMED,    /* 1 if the event had a direction or an orientation */
    DC_X_RANDOM,   /* 0..1, fixed for the event; the next word says which of its draws */
    DC_X_CURVE,    /* of the top of the stack, clamped to 0..1; the next two words are a slice of `keys` */
    DC_X_NEG,
    DC_X_NOT,
    DC_X_ABS,
    DC_X_FLOOR,
    DC_X_ROUND, /* halves up */
    DC_X_SQRT,
    DC_X_SIN, /* of turns */
    DC_X_COS,
    DC_X_EXP,
    DC_X_ADD,
    DC_X_SUB,
    DC_X_MUL,
    DC_X_DIV,
    DC_X_MIN,
    DC_X_MAX,
    DC_X_LESS,
    DC_X_LESS_EQUAL,
    DC_X_EQUAL,
    DC_X_AND,
    DC_X_OR,
    DC_X_SELECT,   /* condition, then, else */
    DC_X_DISTANCE, /* the length of the effect's line; it takes no argument */
    DC_X_COUNT
} dc_opcode;

/* `value` if `code` is 0, else the expression that starts at that word of the code table, whose word 0 is DC_X_END. */
typedef struct dc_number {
    float value;
    uint32_t code;
} dc_number;

/* Each particle draws evenly from low to high. */
typedef struct dc_range {
    dc_number low, high;
} dc_range;

/* ---- Curves: straight pieces. From `from` on, the value is base + slope * x. The first piece starts at 0, and the
 * rest follow in order up to 1. The baker fits easings and Beziers with pieces, and each piece costs time in every
 * step. ---- */

typedef struct dc_key {
    float from, base, slope;
} dc_key;

typedef struct dc_color_key {
    float from, base[4], slope[4];
} dc_color_key;

/* A factor: with no keys it is 1. With `other` too, each particle keeps a random place between the two.
 * The slices are of `keys`, or for a dc_gradient of `color_keys`. */
typedef struct dc_curve {
    dc_slice keys, other;
} dc_curve;
typedef dc_curve dc_gradient;

/* A curve whose x runs from 0 at speed `slow` to 1 at speed `fast`. */
typedef struct dc_speed_curve {
    dc_curve curve;
    float slow, fast;
} dc_speed_curve;

#include "lib/sim/pack/rig.h"

/* ---- Emitters ---- */

typedef struct dc_burst {
    float at; /* into the cycle; for a DC_ON_ALIVE sub-emitter, the parent's age */
    float interval;
    uint32_t cycles; /* times that it goes off; 0 is until the cycle ends */
    float probability;
    dc_range count; /* rounded, halves up */
} dc_burst;

typedef enum dc_trigger {
    DC_ON_TIMELINE, /* not a sub-emitter */
    DC_ON_BIRTH,    /* these three set off each of the sub-emitter's bursts once, whatever its time */
    DC_ON_DEATH,
    DC_ON_LANDING, /* the first touch of the ground */
    DC_ON_ALIVE,   /* bursts, rate, delay and duration run on the parent's age. `per_metre` uses its present speed */
    DC_TRIGGER_COUNT
} dc_trigger;

typedef struct dc_emission {
    dc_number when;  /* nothing is born while this is 0 */
    dc_number delay; /* `delay`, `duration` and `period` are read when the effect starts and when its values change */
    dc_number duration; /* of one cycle, at least a tick; negative is until the effect is stopped */
    dc_number period;   /* from the start of one cycle to the next; at least the duration */
    uint32_t cycles;    /* 0 is until the effect is stopped */
    dc_number rate;     /* a second, with fractions carried over. In weather: the number of drops */
    dc_number per_metre;
    dc_slice bursts;
    uint32_t prewarm;       /* ticks that it has already run when it starts. Not in sub-emitters */
    uint32_t max_particles; /* 0 is no limit. Not in sub-emitters */
    uint32_t trigger;       /* a dc_trigger */
    uint32_t parent;        /* if triggered: an earlier emitter, counted within the effect */
    float chance;           /* if triggered: the share of parents that have children */
    float detail_floor;     /* band x cap is raised to this */
    float detail_cutoff;    /* nothing is born if band x cap is this or less */
    dc_sequence sequence;   /* in a root, or with DC_ON_ALIVE, where it takes the place of bursts and rates */
} dc_emission;

/* Shapes lie round the emitter's y axis. `size` holds the figures named here, in order. */
typedef enum dc_shape_kind {
    DC_SHAPE_POINT,       /* flies evenly within `angle` of y; half a turn is everywhere */
    DC_SHAPE_SPHERE,      /* radius; flies outwards */
    DC_SHAPE_HEMISPHERE,  /* radius; y >= 0; flies outwards */
    DC_SHAPE_BOX,         /* full x, y, z; flies as a point does */
    DC_SHAPE_CIRCLE,      /* radius, in x and z; flies outwards, raised towards y by `angle` */
    DC_SHAPE_RECTANGLE,   /* full x, unused, full z; flies as a point does, or outwards with DC_EMITTER_OUTWARD */
    DC_SHAPE_DONUT,       /* radius, tube radius; flies out from the tube's middle */
    DC_SHAPE_CONE,        /* radius; starts on the base, and tilts by atan(r tan(angle)) */
    DC_SHAPE_CONE_VOLUME, /* radius, length; starts up to `length` along that same path */
    DC_SHAPE_GRID,        /* full x, y, z, with `cells` points along each; flies as a point does */
    DC_SHAPE_MESH,        /* x, y, z scale of `mesh`; evenly by area; flies along the face's normal */
    DC_SHAPE_LINE, /* radius, turns of a helix in a metre; from the emitter to the effect's end point; flies outwards */
    DC_SHAPE_COUNT
} dc_shape_kind;

typedef enum dc_arc_mode {
    DC_ARC_RANDOM,
    DC_ARC_LOOP, /* for a grid, any mode but random visits the points in order */
    DC_ARC_PING_PONG,
    DC_ARC_SPREAD, /* a burst's particles stand evenly round the arc */
    DC_ARC_COUNT
} dc_arc_mode;

typedef struct dc_shape {
    uint32_t kind;
    dc_number size[3];
    dc_number angle;
    float thickness; /* 0 is the surface or rim, 1 all of the volume or area; filled evenly */
    float arc;       /* 0..1 turns, from +x towards +z */
    uint32_t arc_mode;
    float arc_speed; /* arcs a second */
    float arc_step;  /* places snap to multiples of this share of the arc; 0 is none */
    uint32_t cells[3];
    uint32_t mesh;
} dc_shape;

typedef enum dc_scaling {
    DC_SCALING_HIERARCHY, /* `scale`, `outer_scale` and the event's scale act on position, velocity and size */
    DC_SCALING_LOCAL,     /* only `scale` does */
    DC_SCALING_SHAPE,     /* all three act on position alone */
    DC_SCALING_COUNT
} dc_scaling;

/* What `offset`, `rotation` and a cue's `offset` are relative to. */
typedef enum dc_align {
    DC_ALIGN_EFFECT, /* turns with the event's orientation or direction */
    DC_ALIGN_WORLD,  /* stays upright */
    DC_ALIGN_NORMAL, /* y along the event's normal, else its direction, else up */
    DC_ALIGN_FLOOR,  /* upright, and measured from the floor under the effect */
    DC_ALIGN_COUNT
} dc_align;

typedef struct dc_placement {
    dc_number offset[3]; /* times the event's scale. In a sub-emitter: from the parent */
    float rotation[4];   /* a unit quaternion */
    float scale[3];      /* along the emitter's own axes; negative mirrors */
    float outer_scale[3];
    uint32_t scaling, align;
} dc_placement;

typedef struct dc_birth {
    dc_range life; /* rounded to ticks, at least one */
    dc_range speed;
    dc_range size;        /* a diameter */
    dc_range angle;       /* with DC_EMITTER_ROTATES */
    dc_range velocity[3]; /* added, along the emitter's axes */
    dc_number scatter;    /* 0..1: how far the shape's direction gives way to a random one */
    float lean;           /* this share of the speed is added along the event's direction, if it has one */
    float inherit;        /* of the effect's velocity or, in a sub-emitter, the parent's */
    dc_number tint[4];    /* with DC_EMITTER_TINTED: 0..1, multiplies the colour for life */
} dc_birth;

typedef enum dc_ground_mode {
    DC_GROUND_PASS,
    DC_GROUND_BOUNCE, /* until it comes to rest */
    DC_GROUND_STOP,
    DC_GROUND_LAND, /* dies on touching, and raises DC_NOTICE_LANDED */
    DC_GROUND_COUNT
} dc_ground_mode;

/* What it does at a face of a level, or at a solid enclosure. */
typedef enum dc_walls_mode {
    DC_WALLS_USUAL, /* as `ground` says; without that, what falls bounces and anything else slides */
    DC_WALLS_PASS,
    DC_WALLS_SLIDE,
    DC_WALLS_BOUNCE,
    DC_WALLS_STOP,
    DC_WALLS_LAND,
    DC_WALLS_COUNT
} dc_walls_mode;

/* Each tick: v = limit((v + accelerations / 60) * (1 - drag / 60)), then p += (v * pace + drifts) / 60.
 * Format 2 follows the exact curve that this approximates: see plan_time.c.
 * A feature whose strength is 0 costs nothing. */
typedef struct dc_motion {
    float gravity;  /* acceleration downwards */
    float buoyancy; /* acceleration upwards */
    dc_curve buoyancy_curve;
    float force[3]; /* acceleration; along the emitter's axes with DC_EMITTER_LOCAL_FORCE */
    dc_curve force_curve[3];
    float turbulence, turbulence_frequency, turbulence_speed; /* acceleration; swirls a metre; changes a second */
    float attraction, attractor[3];                           /* acceleration towards a point in the emitter's space */
    float attraction_falloff; /* if not 0, it is divided by 1 + (distance / this) squared */
    float drag;
    float limit;         /* speed; 0 is none */
    float limit_axes[3]; /* with DC_EMITTER_LIMIT_AXES; along the emitter's axes with DC_EMITTER_LOCAL_LIMIT */
    dc_curve limit_curve;
    float limit_dampen; /* 0..1: the share of the excess that goes each tick */
    dc_curve pace;      /* speed over life */
    float drift[3];     /* velocity over life; along the emitter's axes with DC_EMITTER_LOCAL_DRIFT */
    dc_curve drift_curve[3];
    float wind;                       /* drift: this share of the wind */
    float flutter, flutter_frequency; /* drift: sideways swaying, m/s and a second */
    float noise, noise_frequency;     /* drift: each particle's own smooth wandering */
    float roll, roll_frequency;       /* drift: up the inside and down the outside of a smoke ring, on a circle whose
                                         radius is `roll` times the particle's size at birth */
    float orbit, orbit_axis[3];       /* turns a second about a unit axis through the emitter, in its space */
    dc_curve orbit_curve;
    float spin[2]; /* turns a second, low and high; with DC_EMITTER_ROTATES. It stops when the particle rests */
    dc_curve spin_curve;
    dc_speed_curve spin_by_speed;
    uint32_t ground;
    float bounce, friction; /* 0..1: the speed kept upwards, and lost sideways, at each touch */
    float clearance;        /* it touches when its centre is this share of its size above the ground */
    uint32_t walls;
} dc_motion;

/* size = size at birth x size_curve x size_by_speed x the largest axis.
 * colour = color x palette x color_by_speed x tint, and its alpha x `alpha`; then heat adds a glow. */
typedef struct dc_look {
    dc_curve size_curve;
    dc_speed_curve size_by_speed;
    float axes[3][2]; /* with DC_EMITTER_AXES: low and high factor for x, y and z */
    dc_curve axis_curve[3];
    dc_gradient color;
    dc_gradient palette;           /* each particle keeps a random place along it */
    dc_speed_curve color_by_speed; /* a gradient */
    dc_curve alpha;
    float heat; /* h = heat x its curves, within 0..1, adds (6 h^2, 3.2 h^4, 1.6 h^8): dull red to white-yellow */
    dc_curve heat_curve;
    dc_speed_curve heat_by_speed;
    uint32_t keeps_color; /* 1 if the event's colour does not multiply it */
} dc_look;

/* Read only when drawing. */
typedef struct dc_drawing {
    uint32_t form, blend, faces;
    int32_t order;
    uint32_t texture, mesh; /* DC_NONE for none */
    uint32_t atlas_columns, atlas_rows;
    float frame[2]; /* the first tile, low and high; the two curves below add to it, and count 0 without keys */
    dc_curve frame_curve;
    dc_speed_curve frame_by_speed;
    float stretch_time, stretch_size; /* a streak is speed x stretch_time + size x stretch_size long */
    uint32_t trail_interval;          /* ticks between a trail's DC_TRAIL_POINTS points, at least 1 */
    dc_curve trail_width;             /* from head to tail */
    float ring_width;                 /* as a share of the radius */
    float tilt[3][2];                 /* a mesh's turn at birth about x, y and z, low and high */
    float spin_axis[3];               /* of a mesh; all zero is a random one */
    float jag, jag_length, jag_rate;  /* a beam: metres aside, metres between bends, and new shapes a second */
    float texture_length,
        scroll; /* a beam: metres of one repeat, or 0 for one in all; repeats a second towards its end */
} dc_drawing;

typedef enum dc_emitter_flag {
    DC_EMITTER_LOCAL = 1 << 0,   /* its particles follow the effect when it moves or turns */
    DC_EMITTER_CARRIED = 1 << 1, /* shocks and pushes move it, and enclosures hold it */
    DC_EMITTER_ROTATES = 1 << 2,
    DC_EMITTER_TINTED = 1 << 3,
    DC_EMITTER_AXES = 1 << 4,
    DC_EMITTER_PLANAR = 1 << 5, /* 2D: shapes lie in x and y, and nothing moves along z */
    DC_EMITTER_FLAT_GROUND =
        1 << 6, /* meets the effect's floor as a plane, which is cheaper than craters and terrain */
    DC_EMITTER_LOCAL_FORCE = 1 << 7,
    DC_EMITTER_LOCAL_DRIFT = 1 << 8,
    DC_EMITTER_LOCAL_LIMIT = 1 << 9,
    DC_EMITTER_LIMIT_AXES = 1 << 10,
    DC_EMITTER_STEPPED = 1 << 11,    /* thinned as debris is: all at full detail, half from 0.5, else none */
    DC_EMITTER_RING_PAUSE = 1 << 12, /* stays at the end of its life until replaced, or until `linger` */
    DC_EMITTER_RING_LOOP = 1 << 13,  /* lives its life again and again until replaced, or until `linger` */
    DC_EMITTER_TAKES_EMIT = 1 << 14, /* `emit` commands give it a burst */
    DC_EMITTER_LIT = 1 << 15,
    DC_EMITTER_OUTWARD = 1 << 16,
    DC_EMITTER_GROUND_WEATHER = 1 << 17, /* weather that wraps sideways only, and keeps the emitter's height */
    DC_EMITTER_STEADFAST = 1 << 18,      /* with DC_EMITTER_CARRIED: shocks and pushes pass it by */
    DC_EMITTER_FLAGS = (1 << 19) - 1
} dc_emitter_flag;

/* `pool` decides three things:
 * - DC_POOL_SIGHT is never thinned.
 * - A sub-emitter of generation g is in DC_POOL_OFFSPRING1 + g - 1, and nothing else is. Each generation after the
 *   third has that one's pool, and an arena of its own as large. That keeps a particle's fate
 *   from depending on anything older than the horizon. Sub-emitters are thinned only through their parents.
 * - DC_POOL_WEATHER stores nothing: `rate` drops fill the box `shape.size`, which wraps round the camera. Each falls at
 *   `birth.velocity` plus wind and flutter, and starts again elsewhere after its life. Of dc_motion, only wind, flutter
 *   and spin apply; of dc_emission, only `when`, `delay`, `duration` and `rate`. Drops below the floor are left out. */
typedef struct dc_emitter {
    uint32_t name;
    uint32_t flags, pool, layer;
    uint32_t linger; /* ticks; for ring buffers */
    dc_emission emission;
    dc_shape shape;
    dc_placement placement;
    dc_birth birth;
    dc_motion motion;
    dc_look look;
    dc_drawing drawing;
    dc_number anchor[3]; /* what `offset` is measured from: a point along the effect's own axes, times the event's
                            scale. With DC_ALIGN_FLOOR, the floor under that. Not in sub-emitters */
    uint32_t rig;        /* 0, or one more than an index into `rigs` */
} dc_emitter;

/* ---- Cues: what an effect does besides emitting. `figure` holds the numbers named here, in order. Nothing is scaled
 * for them but `offset`: write DC_X_SCALE where the event's scale should count. ---- */

typedef enum dc_cue_kind {
    /* radius. Of kind `mode`, with `color` and `texture`. Lies across the y axis of its `align` */
    DC_CUE_MARK,
    /* radius, depth. The side request, a mark on the floor and a dent. Only under 1.2 m above the floor */
    DC_CUE_CRATER,
    /* speed, lethal, injury, push, glass radius, cone half angle in degrees, cone range. `mode` holds dc_blast_flag */
    DC_CUE_BLAST_FRONT,
    DC_CUE_IGNITE, /* radius, seconds for which it burns */
    DC_CUE_SHOCK,  /* radius, speed given at the centre, seconds that the front takes to get to the radius */
    /* intensity, life (negative: until stopped), range, size, flicker 0..1. `mode` is DC_LIGHT_BLAST or DC_LIGHT_FIRE;
     * the largest `size` wins among fires. Its intensity is read every tick, and multiplied by `curve` over its life */
    DC_CUE_LIGHT,
    /* amount, decay a second (DC_SCREEN_GAS falls by this much; the rest by e to minus it), dc_falloff, its distance.
     * `mode` is a dc_channel */
    DC_CUE_SCREEN,
    DC_CUE_NOTICE, /* raises DC_NOTICE_CUE */
    DC_CUE_COUNT
} dc_cue_kind;

typedef enum dc_blast_flag { DC_BLAST_BLINDING = 1, DC_BLAST_HOT_PARTS = 2 } dc_blast_flag;

typedef enum dc_falloff {
    DC_FALLOFF_NONE,
    DC_FALLOFF_INVERSE, /* 1 / (1 + distance to the camera / figure) */
    DC_FALLOFF_LINEAR,  /* 1 - distance / figure */
    DC_FALLOFF_STEP     /* all of it within the figure */
} dc_falloff;

/* Cues that are due in the same tick go off in the table's order. */
typedef struct dc_cue {
    uint32_t kind, mode, layer, align;
    uint32_t at, every; /* ticks */
    uint32_t times;     /* 0 is until the effect is stopped. Unless it is 1, `every` is at least 1. A crater's is 1 */
    dc_number when;
    dc_number offset[3];
    dc_number figure[7];
    float color[4];
    uint32_t texture;
    dc_slice curve;
    dc_number anchor[3];  /* as an emitter's */
    int32_t every_rest;   /* 65,536ths of a tick that are added to `every`, from -32,768 to 32,768 */
    uint32_t name;        /* of a notice */
    uint32_t life, fade;  /* of a mark, in ticks: 0 is for good, and it fades through the last `fade` */
    uint32_t keeps_color; /* as in dc_look */
} dc_cue;

/* The age at which a cue goes off for the given time, where 0 is its first; and which time it last went off by an age
 * that is not before its first, however many `times` it has. */
uint64_t dc_cue_age(const dc_cue *cue, uint32_t repeats);
uint32_t dc_cue_repeats(const dc_cue *cue, uint32_t age);

/* ---- Effects ---- */

typedef enum dc_effect_flag {
    DC_EFFECT_CAPPED = 1,
    DC_EFFECT_FACES_TRAVEL = 4, /* with no direction and no end point, it is aimed along its velocity */
    DC_EFFECT_KEPT = 2          /* once finished it keeps its handle for a restart, until it is stopped */
} dc_effect_flag;

typedef struct dc_effect {
    uint32_t name, flags;
    uint32_t axis;     /* 0, 1 or 2: the effect's own axis that an event's direction aims */
    dc_slice emitters; /* the effects' slices follow one another and cover the table */
    dc_slice cues, values, texts;
    dc_slice variants; /* of `words`: their names */
    float radius;      /* of the fireball */
    uint32_t cost;
    float low[3], high[3], billboard_radius;
    float length;     /* of its line if the event has no end point: along its axis, and times its scale */
    float jump_speed; /* a move that is faster than this is a teleport */
    float reach;      /* metres, times its scale, within which a match that culls sends it */
} dc_effect;

#define DC_EVERYWHERE 250000.0F /* a reach that covers the whole world */

typedef struct dc_value {
    uint32_t name;
    float standard, least, most; /* up to DC_MAX_NUMBER */
} dc_value;

typedef struct dc_text {
    uint32_t field, language, text;
} dc_text;

/* With `type` 0, `detail` is an alias of the effect. Otherwise it maps a gameplay event, and `detail` 0 matches any. */
typedef struct dc_mapping {
    uint32_t type, detail, effect;
} dc_mapping;

typedef struct dc_mesh {
    uint32_t name;
    dc_slice vertices; /* of `vertices` */
    dc_slice indices;  /* of `words`: triangles, counted from the mesh's first vertex */
    dc_slice colors;   /* of `color_keys`, whose `base` is each vertex's colour; or none */
} dc_mesh;

typedef struct dc_vertex {
    float x, y, z, u, v;
} dc_vertex;

typedef struct dc_texture {
    uint32_t name;
    dc_slice image; /* of `blob` */
} dc_texture;

/* X(record type, table name), in the order of the file. */
#define DC_RECORD_TABLES(X) \
    X(dc_effect, effects) \
    X(dc_emitter, emitters) \
    X(dc_burst, bursts) \
    X(dc_cue, cues) \
    X(dc_key, keys) \
    X(dc_color_key, color_keys) \
    X(uint32_t, code) \
    X(uint32_t, words) \
    X(dc_value, values) \
    X(dc_text, texts) \
    X(dc_mapping, mappings) \
    X(dc_mesh, meshes) \
    X(dc_vertex, vertices) \
    X(dc_texture, textures) \
    X(dc_rig, rigs) \
    X(dc_tween, tweens)

typedef struct dc_tables { // NOLINT(clang-analyzer-optin.performance.Padding): there is one to a pack
    uint32_t format;       /* decides the simulation's arithmetic. For dc_pack_write, 0 is the newest */
#define X(type, name) \
    const type *name; \
    uint32_t name##_count;
    DC_RECORD_TABLES(X)
#undef X
    const char *strings; /* starts and ends with a zero byte */
    uint32_t strings_count;
    const uint8_t *blob;
    uint32_t blob_count;
    const uint32_t *shorthand; /* in a loaded pack, else NULL. Beside `code`: 0, or where in this a shorter form is */
} dc_tables;

/* A white point emitter with one cycle of one second, a life and size of 1, and nothing else. */
void dc_emitter_defaults(dc_emitter *emitter);

/* The tick of its cycle in which a burst goes off again for the given time; 0 is its first. An interval need not be
 * whole ticks, but is at least one. `timed` is false for format 1. */
uint32_t dc_burst_tick(const dc_burst *burst, uint32_t repeats, bool timed);

/* Goes off once, at once, in white. */
void dc_cue_defaults(dc_cue *cue, dc_cue_kind kind);

/* Writes the tables as a pack. It checks nothing: dc_pack_load does. */
dc_status dc_pack_write(const dc_tables *tables, const dc_allocator *allocator, dc_bytes *bytes, dc_error *error);

const dc_tables *dc_pack_tables(const dc_pack *pack);

/* Makes the format 1 pack that says as much of this one as it can, for clients of release 1. Effects, emitters and cues
 * keep their order; those that format 1 has no word for do nothing, and an effect keeps its first 128 emitters. */
dc_status dc_pack_cut_back(const dc_pack *pack, const dc_allocator *allocator, dc_pack **cut, dc_error *error);

#endif
