/* What the kernels and the scalar side of collision share.
 *
 * In a level, an emitter that collides has more columns for the particle's free box. A move is taken to start in
 * the box, so whatever else moves a particle must empty that, or be named in dc_leaves_boxes. One that slides has
 * another column for the direction in which it is blocked, which it keeps to until it next feels its way. */
#ifndef DC_SIM_KERNEL_WALLS_H
#define DC_SIM_KERNEL_WALLS_H

#include "lib/sim/kernel/free_box.h"
#include "lib/sim/kernel/kernel.h"
#include "lib/sim/level/shortlist.h"

enum {
    DC_SKIN = 4, /* steps of the level: a move that ends nearer to a face has touched it */
    DC_FEEL_TICKS =
        8 /* a sliding particle looks ahead this often if it is fast, and an eighth as often if it is slow */
};

enum { DC_BLOCKED_COLUMN = DC_BOX_COLUMNS }; /* after the first of the free box */

/* Steps by which a particle's free box is smaller than the one that no face meets. */
enum { DC_BOX_MARGIN = DC_SKIN + DC_SEAM + 3 };

/* How far ahead of its centre a sliding particle looks: this share of its size, within these bounds in metres. */
#define DC_FEEL_SHARE 0.4F
#define DC_LEAST_FEEL 0.04F
#define DC_MOST_FEEL 0.8F

#define DC_FEEL_STRIDE 0.5F /* metres that it may go between two looks, unless they are DC_FEEL_TICKS apart */

/* A blocked direction is three signed parts of 10 bits, from the top of the word down. 0 is none. */
#define DC_BLOCKED_ONE 511.0F
#define DC_BLOCKED_PART 0xFFC00000U

/* One vector of particles that may meet a solid enclosure. Positions are from their effects' origins. */
typedef struct dc_moves {
    float from[3][DC_WIDEST], to[3][DC_WIDEST], velocity[3][DC_WIDEST];
    float size[DC_WIDEST];
    uint32_t clock[DC_WIDEST];
    uint32_t *words; /* the vector's place in the first column */
    size_t stride;
} dc_moves;

enum { DC_STRETCH = 64 };

/* The first particle of a stretch whose bit is set. There is one. */
static inline uint32_t dc_lowest_in_stretch(uint64_t bits) {
#if defined(__GNUC__)
    return (uint32_t)__builtin_ctzll(bits);
#else
    return (uint32_t)bits ? dc_lowest_bit((uint32_t)bits) : 32 + dc_lowest_bit((uint32_t)(bits >> 32));
#endif
}

/* Metres from an origin. Further out there is no level, and steps would not fit 32 bits. */
#define DC_FURTHEST_BOX 4.0e5F

/* Where the x, y and z of a stretch's particles are. */
typedef struct dc_points {
    const uint32_t *words;
    size_t stride;
} dc_points;

/* A stretch of a batch that has just moved. A particle is in doubt if its free box did not hold the move. */
typedef struct dc_doubts {
    dc_points wanted; /* where the step put each particle, before it was blocked */
    dc_points tip;    /* as far as the way must be clear for its new place to stand */
    float (*size_of)(const dc_plan *plan, const uint32_t *words, size_t stride); /* of the particle that is there */
    const dc_scene *scene;
    const dc_plan *plan;
    uint32_t *words; /* the stretch's place in the first column */
    size_t stride;
} dc_doubts;

/* What a world has learnt of its level. It saves time, and never changes a result. */
struct dc_box_cache {
    dc_shortlists shortlists;
};

/* Its particles are also moved between steps, by a rig or with their effect, and may then be outside their boxes. */
static inline bool dc_leaves_boxes(const dc_plan *plan) {
    return plan->pose || plan->is_local;
}

/* A ray with DC_SKIN, in metres from an origin in units. */
typedef struct dc_ray {
    const int32_t *origin;
    float from[3], tip[3];
    float at[3], move[3]; /* for a free box: a particle's place on the ray, and how far it goes in a tick */
} dc_ray;

/* A way to find what rays meet, and boxes that are free. Any gives the same results, so they differ only in speed. */
typedef struct dc_survey {
    /* Casts the ray of each particle of the stretch whose bit is set. It then either meets a face or gets a new box. */
    void (*settle)(const dc_doubts *doubts, uint64_t doubtful);

    /* Whether the ray meets a face. If not, `box` is made anew. It and `contact` may each be NULL. */
    bool (*cast)(const dc_scene *scene, const dc_ray *ray, dc_contact *contact, dc_free_box *box);
} dc_survey;

extern const dc_survey dc_survey_plain, dc_survey_avx2;

/* Takes away the part of `vector` that goes into a face. Returns how much that was. */
static inline float dc_turn_along(float vector[3], const float normal[3]) {
    float into = dc_maxf(-dc_dot(vector, normal), 0.0F);
    for (int i = 0; i < 3; i++) {
        vector[i] += normal[i] * into;
    }
    return into;
}

/* ---- world/collision.c ---- */

/* Changes the columns of a particle in doubt, whose ray has met a face. */
void dc_doubt_meet_face(const dc_survey *survey, const dc_doubts *doubts, uint32_t index, const dc_contact *contact);

/* Changes `to`, `velocity` and `clock` of the lanes whose bits are set. */
void dc_moves_meet_solid_rooms(const dc_scene *scene, const dc_plan *plan, dc_moves *moves, uint32_t lanes);

/* Turns or stops the shifts that a pose is about to add to `count` particles, whose first column is at `words`. */
void dc_shifts_meet_level(const dc_scene *scene, const uint32_t *words, size_t stride, uint32_t count,
                          float shifts[3][DC_WIDEST]);

/* ---- kernel/survey_plain.c ---- */

/* `settle` for one particle, by way of `cast`. */
void dc_doubt_settle(const dc_survey *survey, const dc_doubts *doubts, uint32_t index);

/* The quickest that this CPU can run. */
const dc_survey *dc_survey_best(void);

/* ---- world/shelter.c ---- */

/* After the kernel's spawn: keeps the newborn on their source's side of every face, and gives them their columns. */
void dc_spawn_meet_level(const dc_spawn *spawn, const dc_batch *batch);

/* Those of `lanes` that the front reaches with no face in between. `places` are a vector's first columns. */
uint32_t dc_front_reaches(const dc_survey *survey, const dc_scene *scene, const dc_front *front, dc_points places,
                          uint32_t lanes);

/* Before a tick in which parts have changed: pushes, carries and wakes the particles near them. */
void dc_batch_meet_parts(const dc_ledger *ledger, const dc_plan *plan, const dc_batch *batch);

#endif
