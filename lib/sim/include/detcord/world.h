/* A world: a ledger and its particles, as one viewer sees them.
 *
 * Most games get theirs from a client, a replay or a local match, and only read it. Pointers that a world hands out
 * last until it next changes. */
#ifndef DETCORD_WORLD_H
#define DETCORD_WORLD_H

#include "detcord/ledger.h"
#include "detcord/tasks.h"

#ifdef __cplusplus
extern "C" {
#endif

#define DC_UNLIMITED 0xffffffffU
#define DC_COLOR_ONE 4096
#define DC_TRAIL_POINTS 8

typedef struct dc_world dc_world;

/* Every kernel gives the same bits. */
typedef enum dc_kernel {
    DC_KERNEL_BEST,
    DC_KERNEL_SCALAR,
    DC_KERNEL_SSE2,
    DC_KERNEL_AVX2,
    DC_KERNEL_AVX512,
    DC_KERNEL_NEON,
    DC_KERNEL_SIMD128,
    DC_KERNEL_COUNT
} dc_kernel;

/* The size of each pool, by dc_pool. A full pool drops its oldest. A DC_UNLIMITED pool grows instead, to at most
 * 16,777,216 particles, and is the one case in which a step allocates. DC_POOL_SIGHT's entry is ignored. */
typedef struct dc_profile {
    uint32_t capacity[16];
} dc_profile;

/* One viewer's settings. All but `kernel` and `reduced_motion` change the world digest. */
typedef struct dc_view {
    dc_profile profile;
    uint32_t layers_off; /* dc_layer bits */
    dc_kernel kernel;
    bool reduced;        /* about a third of the particles */
    bool reduced_motion; /* no shake and no flash */
    uint32_t reserved[5];
} dc_view;

typedef struct dc_world_def {
    size_t size;
    dc_allocator allocator;
    const dc_pack *pack; /* required; must outlive the world */
    dc_rules rules;
    dc_view view;
    uint32_t notice_capacity; /* more notices than this between two dc_world_clear_notices are counted and dropped */
    const dc_levels *levels;  /* see dc_ledger_use_levels; may be NULL */
    dc_space space;           /* the game's units and axes: see detcord/space.h */
    dc_tasks tasks;           /* threads for stepping: see detcord/tasks.h */
} dc_world_def;

/* Where an effect's particles are measured from. */
typedef struct dc_source {
    int32_t origin[3]; /* units of 1/64 m */
    uint32_t handle;
} dc_source;

/* The live particles of one emitter, oldest first, as arrays of `count`. */
typedef struct dc_span {
    uint32_t emitter, count;
    const float *x, *y, *z; /* metres from the origin of sources[source[i]] */
    const float *vx, *vy, *vz;
    const float *size; /* diameter along the largest axis */
    const uint32_t
        *red_green; /* linear; the first channel in the low 16 bits; DC_COLOR_ONE is 1, and light can be more */
    const uint32_t *blue_alpha;
    const float *angle;  /* turns, or NULL if the emitter never rotates */
    const uint32_t *key; /* random bits that stay with the particle */
    const uint32_t *source;
    const dc_source *sources;
    const void *reserved[3];
} dc_span;

typedef struct dc_particle {
    dc_vec3 at;
    float offset[3]; /* from its effect's origin: the exact figure that `at` is made from */
    float velocity[3];
    float color[4]; /* linear */
    float size;
    float angle; /* turns */
    uint32_t handle, emitter;
    uint32_t id;        /* unique within handle and emitter, and the same in every view */
    uint32_t age, life; /* ticks */
    uint32_t key;
    dc_pool pool;
    uint32_t reserved[3];
} dc_particle;

typedef enum dc_light_kind { DC_LIGHT_BLAST, DC_LIGHT_FIRE, DC_LIGHT_PARTICLE } dc_light_kind;

typedef struct dc_light {
    dc_vec3 at;
    float color[3]; /* linear */
    float intensity;
    float range;
    dc_light_kind kind;
    uint32_t handle;
    uint32_t reserved[3];
} dc_light;

typedef enum dc_channel {
    DC_SCREEN_SHAKE,
    DC_SCREEN_FLASH,
    DC_SCREEN_WHITE,
    DC_SCREEN_RED,
    DC_SCREEN_RED_LEFT,
    DC_SCREEN_RED_RIGHT,
    DC_SCREEN_CHROMA,
    DC_SCREEN_DESATURATION,
    DC_SCREEN_BEAT,
    DC_SCREEN_GAS,
    DC_SCREEN_CHANNELS
} dc_channel;

/* By dc_channel: the strongest kick that is still dying away. */
typedef struct dc_screen {
    float channel[16];
} dc_screen;

/* One screen kick that is still dying away, and where it came from. */
typedef struct dc_kick {
    dc_vec3 at;
    dc_channel channel;
    float amount;
    uint32_t handle, effect;
    uint32_t reserved[4];
} dc_kick;

typedef struct dc_sight {
    float smoke; /* the share that smoke hides, 0 to 1 */
    bool wall;   /* see dc_ledger_is_walled */
    uint32_t reserved[2];
} dc_sight;

typedef struct dc_world_stats {
    uint32_t alive[16];   /* by dc_pool */
    uint64_t evicted[16]; /* dropped from a full pool, by dc_pool */
    uint64_t born, thinned;
    uint64_t births_refused; /* an unlimited pool could not grow, so the digest is off until they would have died */
    uint64_t notices_dropped, shocks_dropped;
    uint64_t bytes, ground_bytes; /* held now; `bytes` leaves out the ground */
    uint32_t particles, effects, marks, repacks;
    dc_kernel kernel;
    uint32_t reserved[7];
} dc_world_stats;

/* "low", "medium", "high" or "unlimited". False for any other name. */
DC_API bool dc_profile_preset(dc_profile *profile, const char *name);

/* Shares `total` live particles among the pools as the medium profile does. Smoke that blocks sight comes on top. */
DC_API void dc_profile_from_budget(dc_profile *profile, uint32_t total);

/* The medium profile, every layer and the best kernel. */
DC_API void dc_view_init(dc_view *view);

/* "scalar", "sse2" and so on, or NULL. Those that this build and CPU can run are slowest first in dc_kernel's order. */
DC_API const char *dc_kernel_name(dc_kernel kernel);
DC_API bool dc_kernel_available(dc_kernel kernel);

/* Runs a fixed scene on every available kernel and compares the result with the one that every correct build gives.
 * DC_MISMATCH names the kernel. `digest`, which may be NULL, gets what this build's best kernel computed. */
DC_API dc_status dc_selftest(uint64_t *digest, dc_error *error);

DC_API void dc_world_def_init(dc_world_def *def, size_t size);
DC_API dc_status dc_world_create(const dc_world_def *def, dc_world **world, dc_error *error);
DC_API void dc_world_destroy(dc_world *world);

/* As dc_ledger_apply. It may allocate for more live effects or more ground. */
DC_API dc_status dc_world_apply(dc_world *world, const dc_command *command, dc_error *error);

/* Runs one tick. Particles born in it have age 0. Those of a stream have lived the part of it that was left. */
DC_API void dc_world_step(dc_world *world);

/* Takes over a ledger's state, bands included, with no particles and no notices. See dc_ledger_reach. */
DC_API dc_status dc_world_load(dc_world *world, const dc_ledger *ledger, dc_error *error);

/* Makes `to` equal to `from`, which has the same pack and profile, at a cost that follows what is alive. Notices are
 * not copied. After DC_NO_MEMORY, copy again before using `to`. */
DC_API dc_status dc_world_copy(dc_world *to, const dc_world *from, dc_error *error);

/* Gives every live effect the band that `camera` (in units) sees it in. Only later births change. */
DC_API void dc_world_reband(dc_world *world, const int32_t camera[3]);

DC_API const dc_ledger *dc_world_ledger(const dc_world *world);
DC_API const dc_view *dc_world_view(const dc_world *world);

/* Its ledger's pack, which its effect, texture and mesh numbers refer to, and the next tick to run. */
DC_API const dc_pack *dc_world_pack(const dc_world *world);
DC_API uint32_t dc_world_tick(const dc_world *world);

/* Of the particles, the weather's parameters, the marks and the ground. */
DC_API uint64_t dc_world_digest(const dc_world *world);

/* dc_ledger_check, with the probes run on this world's kernel. */
DC_API uint64_t dc_world_check(const dc_world *world);

/* What has happened since the notices were last cleared, in order. Side requests are not among them. */
DC_API const dc_notice *dc_world_notices(const dc_world *world, uint32_t *count);
DC_API void dc_world_clear_notices(dc_world *world);

/* The pools as they are stored, with no copying. Weather is not among them, and hidden effects are. The first call
 * for a span after a step works out its sizes and colours, so ask only for those that you read. Drawers and other
 * threads may be reading the world meanwhile. */
DC_API uint32_t dc_world_span_count(const dc_world *world);
DC_API bool dc_world_span(const dc_world *world, uint32_t index, dc_span *span);

/* Copies out every particle, pool by pool and oldest first, then the weather round `camera` (NULL: round its effect).
 * Returns how many there are, and writes nothing unless they all fit. For tools; detcord/draw.h is the fast way. */
DC_API size_t dc_world_particles(const dc_world *world, const dc_vec3 *camera, dc_particle *particles, size_t capacity);

/* The four newest blast lights, the two largest fires' lights, then particles drawn as lights. Returns how many were
 * written. `fraction` is 0 at the tick before the last one run, and 1 at the last. */
DC_API uint32_t dc_world_lights(const dc_world *world, float fraction, dc_light *lights, uint32_t capacity);

/* The same, but with the four blasts and the two fires that light the camera's surroundings most. Prefer it. */
DC_API uint32_t dc_world_lights_near(const dc_world *world, dc_vec3 camera, float fraction, dc_light *lights,
                                     uint32_t capacity);

/* Every kick that the camera feels, oldest effect first. Returns how many there are, and writes up to `capacity`. A
 * flash that falls off with distance is not felt behind a wall. dc_world_screen gives the strongest of each channel. */
DC_API uint32_t dc_world_kicks(const dc_world *world, dc_vec3 camera, float fraction, dc_kick *kicks,
                               uint32_t capacity);
DC_API void dc_world_screen(const dc_world *world, dc_vec3 camera, float fraction, dc_screen *screen);

/* What lies between two points. It is the same in every view, and equals the answer to a `sight` event of this tick.
 * A point outside the world gives all zero. */
DC_API dc_sight dc_world_sight(const dc_world *world, dc_vec3 from, dc_vec3 to);

DC_API void dc_world_get_stats(const dc_world *world, dc_world_stats *stats);

/* "shake", "flash" and so on; NULL for any other number. */
DC_API const char *dc_channel_name(dc_channel channel);

#ifdef __cplusplus
}
#endif
#endif
