/* A particle's free box: a box that no face comes near, which may have one corner or edge cut off by a plane. While a
 * move stays inside it, the move needs no ray. The plane lets a box reach right up to a slanted face.
 *
 * Every moving particle's box is read in every tick, so it is packed into five words. All zero holds nothing. */
#ifndef DC_SIM_KERNEL_FREE_BOX_H
#define DC_SIM_KERNEL_FREE_BOX_H

#include "lib/base/float_mode.h"
#include "lib/sim/level/level_state.h"
#include "lib/sim/maths/maths.h"

enum { DC_BOX_COLUMNS = 5 };

typedef struct dc_free_box {
    /* The first three are the middle along x, y and z: a float, in metres from the effect's origin, whose DC_BOX_REACH
     * bits are taken for half of the box's size in steps.
     * The last two are four signed halves, low one first: the plane's normal, and its height over the middle. */
    uint32_t words[DC_BOX_COLUMNS];
} dc_free_box;

#define DC_BOX_REACH 0xFFFU
#define DC_BOX_REACH_BASE 8192.0F /* with a reach in its low bits, this float is that many steps larger */
#define DC_BOX_NORMAL_ONE 32767.0F
#define DC_BOX_HEIGHT_ONE 8.0F /* the metres that DC_BOX_NORMAL_ONE stands for in the height */

DC_INLINE bool dc_box_holds(const dc_free_box *box, const float at[3]) {
    const uint32_t *words = box->words;
    const uint32_t normal[3] = {words[3] << 16, words[3], words[4] << 16};
    float height = 0.0F;
    bool inside = true;
    for (int i = 0; i < 3; i++) {
        float away = at[i] - dc_from_bits(words[i] & ~DC_BOX_REACH);
        inside &=
            dc_absf(away) + DC_BOX_REACH_BASE < dc_from_bits((words[i] & DC_BOX_REACH) | dc_bits(DC_BOX_REACH_BASE));
        height += away * (float)(int32_t)normal[i];
    }
    return inside & (height > (float)(int32_t)words[4] * DC_BOX_HEIGHT_ONE);
}

/* `words` is the particle's place in the first of the box's columns. */
DC_INLINE dc_free_box dc_box_read(const uint32_t *words, size_t stride) {
    return (dc_free_box){{words[0], words[stride], words[2 * stride], words[3 * stride], words[4 * stride]}};
}

DC_INLINE void dc_box_write(uint32_t *words, size_t stride, const dc_free_box *box) {
    words[0] = box->words[0];
    words[stride] = box->words[1];
    words[2 * stride] = box->words[2];
    words[3 * stride] = box->words[3];
    words[4 * stride] = box->words[4];
}

#endif
