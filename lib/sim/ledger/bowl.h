/* The shape of a crater's dent, in cells of 1/3 m. */
#ifndef DC_SIM_LEDGER_BOWL_H
#define DC_SIM_LEDGER_BOWL_H

#include "lib/sim/ledger/ground.h"
#include "lib/sim/maths/maths.h"

enum { DC_GROUND_BIAS = 1 << 24 }; /* added to every position, so that cells are counted with unsigned numbers */

#define DC_RIM_RADII 1.45F
#define DC_RIM_HEIGHT 0.22F /* of the depth */

/* A bowl that is a little oval, a little rough, and never wider than its radius. */
typedef struct dc_bowl {
    float xx, xz, zz, depth;
    uint32_t x, z, seed; /* the centre, in 1/192 m */
} dc_bowl;

static inline uint32_t dc_dent_cell(int32_t units) {
    return (uint32_t)(units + DC_GROUND_BIAS) * 3U / DC_UNITS_PER_METRE;
}

/* Units from its centre, along x or z, to the last that it can change. */
static inline int32_t dc_dent_extent(float radius) {
    return dc_floor(radius * (DC_RIM_RADII * DC_UNITS_PER_METRE)) + 1;
}

static inline dc_ground_box dc_dent_box(const dc_dent *dent) {
    int32_t reach = dc_dent_extent(dent->radius);
    return (dc_ground_box){true, {dent->x - reach, dent->z - reach}, {dent->x + reach, dent->z + reach}};
}

static inline dc_bowl dc_bowl_of(const dc_dent *dent) {
    float radius = dc_maxf(dent->radius, 0.01F) * 192.0F;
    float unit = 1.0F / (radius * radius);
    float stretch = (dc_draw(dent->seed, 1) - 0.5F) * 0.16F;
    return (dc_bowl){.xx = (1.12F + stretch) * unit,
                     .xz = (dc_draw(dent->seed, 2) - 0.5F) * 0.32F * unit,
                     .zz = (1.12F - stretch) * unit,
                     .depth = dc_clampf(dent->depth, 0.0F, 3.0F) * (float)DC_FINE_PER_METRE,
                     .x = (uint32_t)(dent->x + DC_GROUND_BIAS) * 3U,
                     .z = (uint32_t)(dent->z + DC_GROUND_BIAS) * 3U,
                     .seed = dent->seed};
}

static inline uint32_t dc_bowl_noise(const dc_bowl *bowl, uint32_t cell_x, uint32_t cell_z) {
    return dc_mix32(bowl->seed + cell_x * DC_GOLDEN + cell_z * 0x85EBCA6BU);
}

/* What it adds to a cell within its box, in 1/1024 m. */
static inline int32_t dc_bowl_height(const dc_bowl *bowl, uint32_t cell_x, uint32_t cell_z) {
    const float outer = DC_RIM_RADII * DC_RIM_RADII;
    const float rim = 4.0F * DC_RIM_HEIGHT / ((outer - 1.0F) * (outer - 1.0F));
    float dx = (float)((int32_t)(cell_x * 64U + 32U) - (int32_t)bowl->x);
    float dz = (float)((int32_t)(cell_z * 64U + 32U) - (int32_t)bowl->z);
    float q = dx * (bowl->xx * dx + bowl->xz * dz) + bowl->zz * dz * dz;
    float rough = 0.85F + (float)(int32_t)(dc_bowl_noise(bowl, cell_x, cell_z) >> 24) * (0.15F / 255.0F);
    /* Branches here would often be mispredicted, and keep compilers from working out several cells at once. */
    uint32_t in_bowl = 0U - (q < 1.0F);
    uint32_t on_rim = (0U - (q < outer)) & ~in_bowl;
    float profile = (q - 1.0F) * dc_from_bits((dc_bits(1.0F) & in_bowl) | (dc_bits((outer - q) * rim) & on_rim));
    return (int32_t)(profile * rough * bowl->depth);
}

#endif
