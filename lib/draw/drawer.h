/* The inside of a drawer. Positions are metres from the eye. */
#ifndef DC_DRAW_DRAWER_H
#define DC_DRAW_DRAWER_H

#include "lib/base/support.h"
#include "lib/base/tasks.h"
#include "lib/draw/sprites.h"
#include "lib/sim/kernel/look_back.h"
#include "lib/sim/maths/maths.h"

enum { DC_DRAW_CHUNK = 512 }; /* the most items that are written between dc_draw_space and dc_draw_commit */

/* Quads, instances or mesh instances. Past `capacity` there is always room for a chunk and a vector. */
typedef struct dc_draw_store {
    uint8_t *items, *spare; /* from dc_draw_block. `spare` is what sorting reads from, or NULL */
    size_t stride;
    uint32_t count, capacity;
} dc_draw_store;

/* How an attachment turns an effect. */
typedef struct dc_turn {
    dc_frame frame;
    bool turned;
} dc_turn;

/* An effect that is attached, or between two poses. */
typedef struct dc_rider {
    uint32_t slot;
    const dc_attachment *attachment; /* or NULL */
} dc_rider;

/* How something of such an effect goes with it. */
typedef enum dc_riding { DC_RIDES, DC_RIDES_UPRIGHT, DC_LEFT_BEHIND } dc_riding;

typedef struct dc_sort_item {
    uint32_t key, batch, index;
} dc_sort_item;

/* One particle, ready to draw. */
typedef struct dc_speck {
    float at[3], velocity[3];
    float size, angle, life_share;
    float longest; /* metres that a streak may reach back */
    uint32_t red_green, blue_alpha, key, slot;
} dc_speck;

/* One emitter's particles: a batch of the world's, or else `count` of the drawer's drops from `first`. */
typedef struct dc_draw_job {
    dc_draw_batch call;
    uint32_t tiles_across, tiles_down; /* at least 1 */
    const dc_plan *plan;
    const dc_batch *particles;
    uint32_t first, count;
    const dc_glimpse *glimpse; /* if the drops are glimpses, all of one effect: the first of them */
    bool staged;               /* the job that this is a part of needs staging, so it is staged too */
} dc_draw_job;

/* The part of a job that one worker writes. */
typedef struct dc_draw_piece {
    const dc_draw_job *job;
    uint32_t first, count; /* of the job's particles */
    uint32_t place;        /* how many particles of the run of jobs come before them */
    uint32_t written, culled;
    uint8_t *from, *to; /* where its items were written, and where they belong */
} dc_draw_piece;

/* What the workers have left out of a frame. */
typedef struct dc_culling {
    uint32_t written, culled;
    bool left_gaps; /* something was culled before the last stretch of a run */
} dc_culling;

/* Where a job has got to. Reading a speck moves it on, even through a const drawer. */
typedef struct dc_reading {
    dc_between moment; /* of `count` particles of `batch`, from `first` */
    const dc_batch *batch;
    uint32_t first, count;
    uint32_t owner;         /* the slot of the last speck, to which what is committed belongs... */
    const uint32_t *owners; /* ...unless this has one for each item */
} dc_reading;

/* What a frame was of, and the seeds of its young effects. */
typedef struct dc_frame_memory {
    const dc_world *world; /* only compared */
    uint32_t tick;
    float fraction;
    dc_map seeds;
} dc_frame_memory;

/* Where the heights under a mark are kept. See drapes.c. */
typedef struct dc_drape {
    uint64_t hash, start;
} dc_drape;

/* One quad, instance or mesh while it is sorted across batches. */
typedef struct dc_layered {
    uint32_t batch, index, owner;
    float depth;
    uint32_t rank, key;      /* within its effect, higher ranks are drawn later; how near it counts as */
    uint8_t low[2], high[2]; /* the cells of the view that it covers */
    bool hides;
} dc_layered;

/* The keys of an effect's nearest item so far, and of the nearest below `rank`. */
typedef struct dc_layer_front {
    uint32_t rank, nearest, below;
} dc_layer_front;

/* Columns for sprites that need more than the kernel can do by itself. */
typedef struct dc_staging {
    float at[3][DC_DRAW_CHUNK], velocity[3][DC_DRAW_CHUNK];
    float width[DC_DRAW_CHUNK], height[DC_DRAW_CHUNK], angle[DC_DRAW_CHUNK], frame[DC_DRAW_CHUNK];
    float longest[DC_DRAW_CHUNK];
    uint32_t owner[DC_DRAW_CHUNK], written_owners[DC_DRAW_CHUNK];
    uint32_t red_green[DC_DRAW_CHUNK], blue_alpha[DC_DRAW_CHUNK], key[DC_DRAW_CHUNK];
    uint32_t slot[DC_DRAW_CHUNK]; /* always 0 */
} dc_staging;

#define DC_DRAW_ARRAYS(X) \
    X(dc_draw_batch, batches) \
    X(dc_draw_batch, unsorted) \
    X(dc_draw_job, jobs) \
    X(dc_shift, shifts) \
    X(dc_turn, turns) \
    X(dc_rider, riders) \
    X(dc_attachment, attachments) \
    X(dc_speck, drops) \
    X(dc_light, lights) \
    X(dc_sort_item, order) \
    X(uint32_t, owners) \
    X(dc_draw_piece, pieces) \
    X(uint32_t, piece_owners) \
    X(dc_layered, layered) \
    X(dc_layer_front, fronts) \
    X(dc_drape, drapes) \
    X(float, heights) \
    X(dc_live_bounds, bounds)

struct dc_drawer {
    dc_allocator allocator;
    bool grow;
    dc_space space;
    dc_tasks tasks;
    dc_drawer *worker_drawers; /* one for each worker, or NULL */
    dc_culling culling[2];     /* in the last frame, and in this one */
    dc_draw_store stores[DC_BATCH_KINDS];
#define X(type, name) type *name;
    DC_DRAW_ARRAYS(X)
#undef X
#define X(type, name) uint32_t name##_capacity;
    DC_DRAW_ARRAYS(X)
#undef X
    dc_staging staging;
    dc_reading own_reading, *reading;
    dc_frame_memory frames[2]; /* the last, and this one */
    uint64_t heights_written;  /* ever, with those that were passed over */

    /* The frame that is being filled. */
    const dc_world *world;
    const dc_ledger *ledger;
    dc_draw_options options;
    dc_frustum frustum;
    dc_sprite_kernel *kernel;
    uint32_t batch_count, job_count, drop_count, light_count, culled, dropped;
    uint32_t rider_count, owner_count, heights_in_use;
    dc_riding riding;  /* what `shifts` and `turns` now hold for the riders */
    bool notes_owners; /* `owners` gets each item's effect, in the order of the batches */
    bool only_counts;  /* of a worker's drawer: sprites are committed without being written */
    bool any_turned, out_of_memory;
};

/* Makes one of the drawer's arrays hold `needed`. If it cannot, the frame fails. */
#define DC_DRAW_RESERVE(drawer, name, needed) \
    dc_draw_reserve(drawer, &(drawer)->name, &(drawer)->name##_capacity, needed, sizeof *(drawer)->name)

static inline void dc_draw_cross(const float a[3], const float b[3], float out[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[2] = a[0] * b[1] - a[1] * b[0];
}

/* ---- drawer.c ---- */

bool dc_draw_reserve(dc_drawer *drawer, void *items, uint32_t *capacity, size_t needed, size_t size);

/* Room for `capacity` items and the slack, starting on a cache line. Only the drawer frees it. */
uint8_t *dc_draw_block(const dc_drawer *drawer, uint32_t capacity, size_t stride);

/* Whether the store has room for `count` more items, after growing if it may. */
bool dc_draw_make_room(dc_drawer *drawer, dc_batch_kind kind, uint32_t count);

/* Where to write up to a chunk of items, which are then committed to the batch `call`. */
void *dc_draw_space(const dc_drawer *drawer, dc_batch_kind kind);
void dc_draw_commit(dc_drawer *drawer, const dc_draw_batch *call, uint32_t count);

/* Orders calls as they are drawn; 0 if one batch can hold both. */
int dc_draw_compare(const dc_draw_batch *a, const dc_draw_batch *b);

/* ---- camera.c ---- */

dc_status dc_frustum_init(dc_frustum *frustum, const dc_camera *camera, dc_error *error);
bool dc_frustum_sees(const dc_frustum *frustum, const float at[3], float radius);

/* Scales the vector to length 1. False, and no change, if it is too short to have a direction. */
bool dc_draw_normalise(float vector[3]);

/* ---- space.c: these do nothing unless the game has stated its units and axes ---- */

bool dc_draw_options_in(dc_drawer *drawer, const dc_world *world); /* false if memory is refused */
void dc_draw_frame_out(dc_drawer *drawer, const dc_world *world);
void dc_draw_bounds_out(dc_drawer *drawer, const dc_world *world, uint32_t count);

/* ---- placing.c ---- */

/* Fills `shifts` and `turns` for every live effect, and for one more slot, which glimpses use. */
void dc_draw_place_effects(dc_drawer *drawer);

/* NULL if the game has not given one. It can be asked until the first job is drawn. */
const dc_attachment *dc_draw_attachment(const dc_drawer *drawer, uint32_t entity);

/* From metres off an effect's origin to where that is drawn. `at` may be `offset`. */
void dc_draw_place(const dc_drawer *drawer, uint32_t slot, const float offset[3], float at[3]);

/* The job's particles from `first` at this frame's moment. `count` is at most DC_BETWEEN_COUNT. */
const dc_between *dc_draw_look_back(const dc_drawer *drawer, const dc_draw_job *job, uint32_t first, uint32_t count,
                                    bool only_billboards);

/* False if the particle is hidden or wholly transparent. */
bool dc_draw_speck(const dc_drawer *drawer, const dc_draw_job *job, uint32_t index, dc_speck *speck);

/* What the emitter's curves add to the particle's first atlas tile. */
float dc_speck_frame(const dc_plan *plan, const dc_speck *speck);

/* ---- Each writes one job, or the marks ---- */

void dc_draw_sprites(dc_drawer *drawer, const dc_draw_job *job); /* sprites.c */
void dc_draw_shapes(dc_drawer *drawer, const dc_draw_job *job);  /* shapes.c: trails, rings, decals and meshes */
void dc_draw_marks(dc_drawer *drawer);                           /* patches.c */

bool dc_sprites_need_staging(const dc_drawer *drawer, const dc_draw_job *job);

/* For a job whose `staged` has been set: whether the kernel reads the batch itself. */
bool dc_sprites_take_one_pass(const dc_drawer *drawer, const dc_draw_job *job);

/* ---- workers.c ---- */

typedef void dc_draw_writer(dc_drawer *drawer, const dc_draw_job *job);

/* Has the game's threads write jobs of one kind, whose particles give at most one item each. `write` then gets a copy
 * of the drawer, and may change only its stores, its staging, its reading and `culled`. False, with nothing written, if
 * there is too little work or room. */
bool dc_draw_on_workers(dc_drawer *drawer, dc_draw_job *jobs, uint32_t job_count, dc_draw_writer *write);

/* ---- patches.c ---- */

/* A quad's colour, and the rectangle of the texture that it shows. */
typedef struct dc_skin {
    uint16_t color[4];
    float u, v, wide, tall;
} dc_skin;

/* `u` and `v` run from 0 to 1 over the skin's rectangle. */
dc_quad_vertex dc_skin_vertex(const dc_skin *skin, const float at[3], float u, float v);

/* A rectangle on a surface: its middle, and the vectors from there to its right side and to its top. */
typedef struct dc_patch {
    float at[3], right[3], up[3], normal[3];
    dc_skin skin;
    const dc_mark_record *mark; /* if it is one that stays where it was made... */
    uint32_t drape;             /* ...and its record's place among all */
    bool rides;                 /* on an entity, so it does not follow the ground */
} dc_patch;

void dc_draw_patch(dc_drawer *drawer, const dc_draw_batch *call, const dc_patch *patch);

/* The left and right edge of a strip at `at`. One that is thinner than a pixel is widened, and faded to match. */
void dc_draw_rib(const dc_drawer *drawer, const dc_skin *skin, const float at[3], const float side[3], float true_width,
                 float v, dc_quad_vertex edges[2]);

/* ---- drapes.c ---- */

/* The place for `count` heights under a patch that has a `mark`, or NULL if memory is refused. With `known` they are
 * there, and otherwise the caller must fill it. */
float *dc_drape_heights(dc_drawer *drawer, const dc_ground_area *area, const dc_patch *patch, uint32_t count,
                        bool *known);

/* ---- riding.c and beams.c ---- */

bool dc_draw_is_under_way(const dc_drawer *drawer, const dc_live *live);
void dc_draw_add_rider(dc_drawer *drawer, uint32_t slot, const dc_attachment *attachment);
dc_riding dc_plan_riding(const dc_plan *plan);

/* Makes `shifts` and `turns` right for what goes with its effect in that way. */
void dc_draw_ride(dc_drawer *drawer, dc_riding riding);

/* Takes a mark to its entity. False if it rides on none. */
bool dc_draw_ride_mark(const dc_drawer *drawer, const dc_mark_owner *owner, dc_patch *patch);

/* A beam's ends: in metres from its effect's origin, and as they are drawn. */
void dc_beam_ends(const dc_ledger *ledger, const dc_plan *plan, uint32_t slot, float from[3], float to[3]);
void dc_draw_ends(const dc_drawer *drawer, const dc_plan *plan, uint32_t slot, float from[3], float to[3]);
void dc_draw_beams(dc_drawer *drawer, const dc_draw_job *job);

/* ---- glimpses.c and lights.c ---- */

void dc_draw_list_glimpses(dc_drawer *drawer);
void dc_draw_cue_lights(dc_drawer *drawer);
void dc_draw_particle_lights(dc_drawer *drawer, const dc_draw_job *job);
void dc_draw_sort_lights(dc_drawer *drawer);

/* patches_cut.c: the same in a level. False, with nothing drawn, if the patch lies on no face. */
bool dc_draw_cut_patch(dc_drawer *drawer, const dc_draw_batch *call, const dc_patch *patch);

/* ---- walls.c: only in a level ---- */

/* How much of the way is clear of faces, 0 to 1. */
float dc_draw_open_share(const dc_drawer *drawer, const float from[3], const float to[3]);

/* Whether a face or terrain lies just under a point of something flat, whose middle is given. */
bool dc_draw_has_floor(const dc_drawer *drawer, const float at[3], const float middle[3]);

/* Moves a billboard that would poke through the face that hides it further away, and enlarges it to look the same. */
void dc_draw_tuck_behind_wall(const dc_drawer *drawer, dc_speck *speck);

/* ---- fill.c ---- */

/* Adds a drop of weather, or with `glimpse` a particle that has died. */
void dc_draw_list_speck(dc_drawer *drawer, const dc_plan *plan, const dc_glimpse *glimpse, const dc_speck *speck);

/* The built-in texture that a pack's texture names, or else `otherwise`. */
dc_builtin dc_draw_builtin(const dc_tables *tables, uint32_t texture, dc_builtin otherwise);

/* How far the emitter's particles are drawn from their positions, as a share of their size, stretching aside. */
float dc_draw_extent(const dc_plan *plan);

/* ---- sort.c ---- */

/* By rising key, keeping the order of equals. `items` has room for twice `count`. */
void dc_sort_items(dc_sort_item *items, uint32_t count);
void dc_draw_sort(dc_drawer *drawer);

/* Each kind of item starts with a position; a quad's middle is between two of its corners. */
static inline void dc_item_middle(dc_batch_kind kind, const uint8_t *item, float at[3]) {
    float other[3];
    memcpy(at, item, sizeof other);
    memcpy(other, kind == DC_BATCH_QUADS ? item + 2 * sizeof(dc_quad_vertex) : item, sizeof other);
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = 0.5F * (at[axis] + other[axis]);
    }
}

/* The farther, the lower. The same turn of the bits goes either way. */
static inline uint32_t dc_depth_key(float depth) {
    return dc_bits(depth) >> 31 != 0 ? dc_bits(depth) : dc_bits(depth) ^ 0x7FFFFFFFU;
}

static inline float dc_key_depth(uint32_t key) {
    return dc_from_bits(key >> 31 != 0 ? key : key ^ 0x7FFFFFFFU);
}

/* Whether sorting moves it. What lies on a surface comes before all that it does move, and distortion after. */
static inline bool dc_is_sorted(const dc_draw_batch *call) {
    return call->form != DC_FORM_DECAL && !(call->flags & DC_BATCH_DISTORTS);
}

/* ---- layering.c ---- */

/* Leaves in `order` the items of the unsorted batches that dc_is_sorted, as they are to be drawn. Returns how many. */
uint32_t dc_draw_layer(dc_drawer *drawer, uint32_t batch_count);

#endif
