/* Keeps the heights of the ground under marks from frame to frame, since few of them change.
 *
 * They lie in one ring, where the newest overwrite the oldest. Each record of a mark has a note of where its heights
 * are, with a hash of all that they follow from. So a frame never depends on what was drawn before it. */
#include "lib/draw/drawer.h"

bool dc_drapes_begin(dc_drawer *drawer) {
    size_t records = 0;
    for (int ring = 0; ring < DC_MARK_RINGS; ring++) {
        records += drawer->ledger->marks[ring].limit;
    }
    uint32_t before = drawer->drapes_capacity;
    if (!DC_DRAW_RESERVE(drawer, drapes, records)) {
        return false;
    }
    if (drawer->drapes_capacity > before) {
        memset(drawer->drapes + before, 0, (drawer->drapes_capacity - before) * sizeof *drawer->drapes);
    }
    drawer->heights_in_use = 0;
    return true;
}

static uint64_t pair_of(float first, float second) {
    return (uint64_t)dc_bits(first) << 32 | dc_bits(second);
}

static uint64_t hash_of(const dc_ground *ground, const dc_ground_area *area, const dc_patch *patch, uint32_t count) {
    const int32_t *at = patch->mark->at;
    uint64_t hash = dc_mix64(dc_ground_area_digest(ground, area), (uint64_t)(uint32_t)at[0] << 32 | (uint32_t)at[2]);
    hash = dc_mix64(hash, (uint64_t)(uint32_t)at[1] << 32 | count);
    hash = dc_mix64(hash, pair_of(patch->right[0], patch->right[2]));
    return dc_mix64(hash, pair_of(patch->up[0], patch->up[2])) | 1U;
}

float *dc_drape_heights(dc_drawer *drawer, const dc_ground_area *area, const dc_patch *patch, uint32_t count,
                        bool *known) {
    /* With room for twice a frame's, a mark's heights last for many frames. */
    drawer->heights_in_use += count;
    uint32_t before = drawer->heights_capacity;
    if (!DC_DRAW_RESERVE(drawer, heights, (size_t)2 * drawer->heights_in_use)) {
        return NULL;
    }
    const uint32_t room = drawer->heights_capacity;
    drawer->heights_written += room > before ? room : 0;
    dc_drape *drape = &drawer->drapes[patch->drape];
    uint64_t hash = hash_of(&drawer->ledger->ground, area, patch, count);
    *known = drape->hash == hash && drawer->heights_written - drape->start <= room;
    if (!*known) {
        uint32_t left = room - (uint32_t)(drawer->heights_written % room);
        *drape = (dc_drape){hash, drawer->heights_written + (left < count ? left : 0)};
        drawer->heights_written = drape->start + count;
    }
    return drawer->heights + drape->start % room;
}
