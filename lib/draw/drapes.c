/* Keeps the heights of the ground under marks from frame to frame, since few of them change.
 *
 * They lie in one ring, where the newest overwrite the oldest. Each record of a mark has a note of where its heights
 * are, with a hash of all that they follow from. So a frame never depends on what was drawn before it. */
#include "lib/draw/drawer.h"

/* A frame can do without, so a refusal is no failure. */
static bool make_room(dc_drawer *drawer, uint32_t drape) {
    uint32_t drapes = drawer->drapes_capacity;
    if (drape >= drapes) {
        if (!dc_reserve(&drawer->allocator, &drawer->drapes, &drawer->drapes_capacity, drape + 1U, sizeof(dc_drape))) {
            return false;
        }
        memset(drawer->drapes + drapes, 0, (drawer->drapes_capacity - drapes) * sizeof(dc_drape));
    }
    /* With room for twice a frame's, a mark's heights last for many frames. */
    size_t wanted = (size_t)2 * drawer->heights_in_use;
    if (wanted > drawer->heights_capacity) {
        if (!dc_reserve(&drawer->allocator, &drawer->heights, &drawer->heights_capacity, wanted, sizeof(float))) {
            return false;
        }
        drawer->heights_written += drawer->heights_capacity; /* as if all had been overwritten */
    }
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
    drawer->heights_in_use += count;
    if (!make_room(drawer, patch->drape)) {
        return NULL;
    }
    const uint32_t room = drawer->heights_capacity;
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
