/* How particles are stored, and what follows from one particle's columns.
 *
 * All live particles of one emitter, whichever effects they belong to, are one batch: a block of equally long columns
 * of 32-bit words, oldest first. A batch shares its recipe, so a hundred small effects still fill vectors. */
#ifndef DC_SIM_KERNEL_PARTICLES_H
#define DC_SIM_KERNEL_PARTICLES_H

#include "lib/sim/ledger/ledger_state.h"

enum { DC_WIDEST = 16 }; /* lanes; this many words after any column's end may be read */

enum { DC_VAST = 400000 }; /* a batch of this many particles does not stay in a cache from one tick to the next */

/* DC_COLUMN_CLOCK: the life in its low bits, the age from bit 16, and flags. */
#define DC_CLOCK_LIFE 0x1FFFU
#define DC_CLOCK_ON_GROUND 0x2000U /* meets terrain and craters, and not a flat floor */
#define DC_CLOCK_TOUCHED 0x4000U
#define DC_CLOCK_LANDING 0x8000U /* touched for the first time in this tick */
#define DC_CLOCK_AGE_SHIFT 16
#define DC_CLOCK_PERCHED 0x20000000U /* resting on an enclosure, which may go, so only until the next tick */
#define DC_CLOCK_RESTING 0x40000000U
#define DC_CLOCK_FAR 0x80000000U /* born far from the viewer, so it gives way in a full pool */

/* The draws that a particle makes from its key with dc_draw. Recordings depend on these numbers. */
typedef enum dc_slot {
    DC_DRAW_LIFE = 1,
    DC_DRAW_SPEED,
    DC_DRAW_SIZE,
    DC_DRAW_ANGLE,
    DC_DRAW_SPIN,
    DC_DRAW_SIZE_CURVE,
    DC_DRAW_COLOR,
    DC_DRAW_PALETTE,
    DC_DRAW_MOTION, /* its place between the two sides of any curve of motion */
    DC_DRAW_FRAME,
    DC_DRAW_CHANCE,
    DC_DRAW_SHAPE = 16,     /* 8 draws */
    DC_DRAW_SCATTER = 24,   /* 2 */
    DC_DRAW_VELOCITY = 28,  /* 3 */
    DC_DRAW_AXES = 32,      /* 3 */
    DC_DRAW_TILT = 36,      /* 3 */
    DC_DRAW_SPIN_AXIS = 40, /* 3 */
    DC_DRAW_NOISE = 64      /* and all that follow */
} dc_slot;

/* Column c of particle i is words[c * stride + head + i]. */
typedef struct dc_batch {
    uint32_t *words;
    uint32_t stride, head, count;
    uint32_t added; /* since it was last advanced: a guess at the room that the next tick needs */
} dc_batch;

static inline uint32_t *dc_words(const dc_batch *batch, uint32_t column) {
    return batch->words + (size_t)column * batch->stride + batch->head;
}

static inline float *dc_floats(const dc_batch *batch, uint32_t column) {
    return (float *)(void *)dc_words(batch, column);
}

static inline uint32_t dc_clock_age(uint32_t clock) {
    return clock >> DC_CLOCK_AGE_SHIFT & DC_CLOCK_LIFE;
}

/* The share of a tick that the particle has lived on top of its age. */
static inline float dc_particle_phase(const dc_plan *plan, const dc_batch *batch, uint32_t index) {
    return (float)(dc_words(batch, DC_COLUMN_BIRTH_SIZE)[index] & plan->phase_mask) / (float)DC_PHASES;
}

/* How far through its life a particle is, 0..1: the x of its curves. */
float dc_life_share(const dc_plan *plan, uint32_t clock);

/* The particle's x, y and z sizes as shares of its size, so the largest is 1. Returns what they were divided by. */
float dc_particle_axes(const dc_plan *plan, uint32_t key, float life_share, float axes[3]);

static inline bool dc_clock_is_alive(const dc_plan *plan, uint32_t clock) {
    uint32_t life = clock & DC_CLOCK_LIFE;
    return life != 0 && dc_clock_age(clock) < (plan->features & DC_DOES_RING ? plan->emitter->linger : life);
}

/* How many of the oldest are old enough to die, going by the lives of the newest. A wrong guess may only cost time. */
uint32_t dc_mortal_count(const dc_batch *batch);

dc_vec3 dc_particle_position(const dc_live *live, const dc_batch *batch, uint32_t index);

/* A key is a one-to-one scramble of the id, so the id need not be stored. */
uint32_t dc_id_of_key(uint32_t key_base, uint32_t key);
uint32_t dc_particle_id(const dc_live *live, const dc_plan *plan, uint32_t key);

/* Multiplies colours that a kernel has just worked out by their events' colours. */
void dc_tint_colors(const dc_ledger *ledger, const dc_plan *plan, const uint32_t *slots, uint32_t *red_green,
                    uint32_t *blue_alpha, uint32_t count);

/* The batch behind dc_world_span's `index`, and its emitter. */
const dc_batch *dc_world_batch(const dc_world *world, uint32_t index, uint32_t *emitter);

/* Calls `visit` for each drop of weather, `fraction` of the way from the tick before the last to the last. With a NULL
 * camera the drops lie round their effect. `slot` is the effect's. */
typedef void dc_drop_visitor(void *user, uint32_t slot, const dc_particle *drop);
void dc_world_weather(const dc_world *world, const dc_vec3 *camera, float fraction, dc_drop_visitor *visit, void *user);

#endif
