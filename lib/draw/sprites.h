/* Billboards and streaks: columns of particles in, instances or quads out. */
#ifndef DC_DRAW_SPRITES_H
#define DC_DRAW_SPRITES_H

#include "detcord/draw.h"
#include "lib/base/float_mode.h"

#if defined(__GNUC__) && !defined(DC_PLAIN_C)
#define DC_SPRITES_X4 1
#define DC_UNROLL _Pragma("GCC unroll 16")
#define DC_USUALLY(condition) __builtin_expect(condition, 1)
/* gcc for Windows spills wide vectors to a stack that it has not aligned for them. */
#if (defined(__x86_64__) || defined(__i386__)) && (!defined(_WIN32) || defined(__clang__))
#define DC_SPRITES_AVX 1
#endif
#else
#define DC_UNROLL
#define DC_USUALLY(condition) (condition)
#endif

enum { DC_SPRITE_LANES = 16 }; /* the most that any kernel handles at once */

/* The camera, ready for testing balls against. */
typedef struct dc_frustum {
    float right[3], up[3], forward[3];
    float slope[2];  /* of the sides and of the top: metres out for each metre ahead */
    float secant[2]; /* how much farther out a ball of 1 m can be and still touch them */
    float range, pixel;
    float handedness; /* 1 or -1 */
    bool culls;
} dc_frustum;

/* Where an effect's origin is drawn, from the eye. `shown` is 1 or 0. */
typedef struct dc_shift {
    float at[3], shown;
} dc_shift;

/* Columns of 32-bit words, each readable for DC_SPRITE_LANES past its end. */
typedef struct dc_sprite_columns {
    const void *at[3], *velocity[3];
    const void *size, *red_green, *blue_alpha, *key;
    const void *longest; /* of a streak */
    const uint32_t *slot, *owner;
    const void *angle, *height, *frame; /* may be NULL. `frame` is added to the random first tile */
} dc_sprite_columns;

/* With this, the columns are a batch's own at the end of the last tick, and have no size, colour or `longest`. The
 * kernel works out the drawn moment as dc_world_look_back would, in the same pass that writes it. */
typedef struct dc_sprite_past {
    const void *clock, *birth_size; /* `clock` is NULL if the columns are already of the drawn moment */
    const void *last_place[3];      /* NULL if the path follows from the velocity */
    const void *flown;              /* of a streak */
    uint32_t phase_mask;
    float lag;                  /* ticks */
    float pull[3], drag;        /* a tick takes velocity x drag - pull from the velocity */
    float old_share;            /* see dc_plan */
    float spin[2];              /* turns a tick: the least, and how much more it may be */
    float size[2], color[2][4]; /* at birth, and what a whole life adds. 2048 is added to a colour at birth */
    bool whole_tick;            /* `lag` is 0 */
} dc_sprite_past;

typedef struct dc_sprite_run {
    dc_sprite_columns columns;
    dc_sprite_past past;
    const dc_shift *shifts; /* by slot */
    dc_frustum frustum;
    uint32_t *owners;      /* if it is not NULL, it gets the owner of each that is written */
    float right[3], up[3]; /* of a billboard that has not turned */
    float softness;        /* as a share of the size */
    float stretch_time, stretch_size;
    float first_tile[2];
    float tiles_across, tiles_down;
    bool streak, quads;
    bool tiled, widens; /* there is more than one tile; `pixel` is above 0 */
} dc_sprite_run;

/* Writes those of `count` particles from `first` that are in view, and returns how many. `out` has room for
 * DC_SPRITE_LANES more, or is NULL to have them only counted. Every kernel gives the same bytes. */
typedef uint32_t dc_sprite_kernel(const dc_sprite_run *run, uint32_t first, uint32_t count, void *out);

dc_sprite_kernel dc_sprites_scalar, dc_sprites_x4, dc_sprites_avx2, dc_sprites_avx512;

#endif
