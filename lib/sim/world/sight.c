/* How much sight-blocking smoke lies between two points. Each puff is a ball that hides by its alpha through its
 * middle, and less towards its edge. The puffs' depths are added as whole numbers, so their order has no say. */
#include "lib/base/support.h"
#include "lib/sim/kernel/walls.h"
#include "lib/sim/ledger/surroundings.h"
#include "lib/sim/space/metres.h"
#include "lib/sim/world/world_state.h"

enum { DEPTH_ONE = 1 << 16, OPAQUE = 9 * DEPTH_ONE }; /* e^-9 of the light is left, which counts as none */

typedef struct line {
    const dc_ledger *ledger;
    dc_point from;
    float way[3], length; /* a unit vector, and metres */
    uint32_t depth;
} line;

/* Smoke that lies against a wall does not hide what is seen along its other side. */
static bool is_walled_off(const line *l, const dc_plan *plan, const dc_batch *batch, uint32_t index,
                          const float center[3], const float nearest[3]) {
    if (plan->free_box && !l->ledger->layout.changed) {
        dc_free_box box = dc_box_read(dc_words(batch, plan->free_box) + index, batch->stride);
        if (dc_box_holds(&box, nearest) && (!dc_leaves_boxes(plan) || dc_box_holds(&box, center))) {
            return false;
        }
    }
    const int32_t *origin = l->ledger->sources[dc_words(batch, DC_COLUMN_SLOT)[index]].origin;
    dc_point from = dc_point_at(origin, center);
    dc_point to = dc_point_at(origin, nearest);
    return dc_layout_cast(&l->ledger->layout, &from, &to, 0.0, NULL);
}

static void look_through(line *l, const dc_plan *plan, const dc_batch *batch) {
    const uint32_t *slots = dc_words(batch, DC_COLUMN_SLOT);
    float eye[3] = {0};
    for (uint32_t index = 0; index < batch->count && l->depth < OPAQUE; index++) {
        for (int i = 0; i < 3 && (index == 0 || slots[index] != slots[index - 1]); i++) {
            double origin = (double)l->ledger->sources[slots[index]].origin[i] * DC_STEPS_PER_UNIT;
            eye[i] = (float)((l->from.v[i] - origin) / DC_LEVEL_GRID);
        }
        const float center[3] = {dc_floats(batch, DC_COLUMN_X)[index], dc_floats(batch, DC_COLUMN_Y)[index],
                                 dc_floats(batch, DC_COLUMN_Z)[index]};
        const float apart[3] = {center[0] - eye[0], center[1] - eye[1], center[2] - eye[2]};
        float side[3];
        dc_cross(apart, l->way, side);
        float radius = 0.5F * dc_floats(batch, DC_COLUMN_SIZE)[index];
        float inside = radius * radius - dc_dot(side, side);
        if (inside <= 1.0e-8F) {
            continue;
        }
        float half = sqrtf(inside);
        float along = dc_dot(apart, l->way);
        float crossed = dc_minf(along + half, l->length) - dc_maxf(along - half, 0.0F);
        along = dc_clampf(along, 0.0F, l->length);
        const float nearest[3] = {eye[0] + l->way[0] * along, eye[1] + l->way[1] * along, eye[2] + l->way[2] * along};
        if (crossed <= 0.0F || (l->ledger->layout.level && is_walled_off(l, plan, batch, index, center, nearest))) {
            continue;
        }
        float alpha = (float)(dc_words(batch, DC_COLUMN_BLUE_ALPHA)[index] >> 16) / DC_COLOR_ONE;
        float hidden = dc_minf(alpha, 1.0F) * inside / (radius * radius);
        /* -ln(1 - hidden), to a few percent, and at most 3. */
        float depth = hidden * (1.0F - 0.25F * hidden) / (1.0F - 0.75F * hidden);
        l->depth += (uint32_t)dc_round(depth * crossed / (2.0F * half) * DEPTH_ONE);
    }
}

DC_NOINLINE static float smoke_between(const dc_world *world, dc_vec3 from, dc_vec3 to) {
    const double way[3] = {to.x - from.x, to.y - from.y, to.z - from.z};
    double length = sqrt(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]);
    if (length < 1.0e-6) {
        return 0.0F;
    }
    line l = {world->ledger,
              dc_point_of(from),
              {(float)(way[0] / length), (float)(way[1] / length), (float)(way[2] / length)},
              (float)length};
    const dc_arena *arena = &world->store.arenas[DC_POOL_SIGHT];
    for (uint32_t i = 0; i < arena->placed_count; i++) {
        look_through(&l, &world->pack->plans[arena->placed[i]], &world->store.batches[arena->placed[i]]);
    }
    return l.depth >= OPAQUE ? 1.0F : 1.0F - dc_exp(-(float)l.depth / DEPTH_ONE);
}

dc_sight dc_world_sight_metres(const dc_world *world, dc_vec3 from, dc_vec3 to) {
    int32_t units[3];
    if (!dc_quantise_position(from, units) || !dc_quantise_position(to, units)) {
        return (dc_sight){0};
    }
    dc_float_mode mode = dc_float_enter();
    float smoke = smoke_between(world, from, to);
    dc_float_leave(mode);
    return (dc_sight){.smoke = smoke, .wall = dc_ledger_is_walled_metres(world->ledger, from, to)};
}
