/* What lies on a surface: marks and decals. On the ground they follow its slopes and craters. */
#include "lib/base/prefetch.h"
#include "lib/draw/drawer.h"
#include "lib/sim/ledger/surroundings.h"

enum { MOST_CUTS = 16 };

#define LIFT 0.004F       /* above the surface, to win the depth test */
#define NEAR_GROUND 0.25F /* a patch farther from it than this is on something else, such as a roof */
#define CUTS_AT_A_RADIAN 60.0F

/* Field by field, where it is to lie. One that is put together elsewhere and copied at once stalls the CPU. */
DC_INLINE void put_vertex(dc_quad_vertex *vertex, const dc_skin *skin, float x, float y, float z, float u, float v) {
    vertex->at[0] = x;
    vertex->at[1] = y;
    vertex->at[2] = z;
    vertex->softness = 0.0F;
    vertex->u = skin->u + u * skin->wide;
    vertex->v = skin->v + v * skin->tall;
    memcpy(vertex->color, skin->color, sizeof vertex->color);
}

dc_quad_vertex dc_skin_vertex(const dc_skin *skin, const float at[3], float u, float v) {
    dc_quad_vertex vertex;
    put_vertex(&vertex, skin, at[0], at[1], at[2], u, v);
    return vertex;
}

/* A crater may have been dug under it since, so the terrain as it was counts too. */
static bool is_on_ground(const dc_drawer *drawer, const dc_patch *patch) {
    const dc_vec3 *eye = &drawer->options.camera.eye;
    const dc_ground *ground = &drawer->ledger->ground;
    const double reach = (double)DC_MAX_UNITS / DC_UNITS_PER_METRE;
    double x = eye->x + patch->at[0];
    double z = eye->z + patch->at[2];
    if (patch->normal[1] < 0.7F || !(fabs(x) <= reach && fabs(z) <= reach)) {
        return false;
    }
    int32_t terrain = dc_terrain_height(ground, (int32_t)(x * DC_UNITS_PER_METRE), (int32_t)(z * DC_UNITS_PER_METRE));
    float before = (float)((double)terrain / DC_FINE_PER_METRE - eye->y);
    if (dc_absf(patch->at[1] - before) < NEAR_GROUND) {
        return true;
    }
    float now = (float)(dc_ground_smooth_height(ground, x, z) - eye->y);
    return patch->at[1] > dc_minf(before, now) - NEAR_GROUND && patch->at[1] < dc_maxf(before, now) + NEAR_GROUND;
}

/* One cut for each of the ground's cells, and fewer from far away. */
static int count_cuts(const dc_drawer *drawer, const dc_patch *patch) {
    const dc_ground *ground = &drawer->ledger->ground;
    if (dc_ground_is_flat(ground)) {
        return 1;
    }
    float width = 2.0F * sqrtf(dc_maxf(dc_dot(patch->right, patch->right), dc_dot(patch->up, patch->up)));
    float seen = CUTS_AT_A_RADIAN * width / (sqrtf(dc_dot(patch->at, patch->at)) + 1.0F);
    return 1 + dc_floor(dc_minf(dc_minf(3.0F * width, seen), MOST_CUTS - 1));
}

/* A patch's corners in the order of a quad's. */
static const float corner_u[4] = {0.0F, 1.0F, 1.0F, 0.0F}, corner_v[4] = {1.0F, 1.0F, 0.0F, 0.0F};

/* From the patch's middle. */
DC_INLINE float offset_of(const dc_patch *patch, int axis, float u, float v) {
    return (2.0F * u - 1.0F) * patch->right[axis] + (1.0F - 2.0F * v) * patch->up[axis];
}

static void write_whole(const dc_patch *patch, const float middle[3], dc_quad_vertex *restrict quad) {
    DC_UNROLL
    for (int corner = 0; corner < 4; corner++) {
        float u = corner_u[corner];
        float v = corner_v[corner];
        put_vertex(&quad[corner], &patch->skin, middle[0] + offset_of(patch, 0, u, v),
                   middle[1] + offset_of(patch, 1, u, v), middle[2] + offset_of(patch, 2, u, v), u, v);
    }
}

enum { MOST_POINTS = (MOST_CUTS + 1) * (MOST_CUTS + 1), FEW_POINTS = 9, QUADS_AHEAD = 8 };

/* The points at which a patch is laid on the ground. A point's offset is its column's plus its row's. */
typedef struct lattice {
    int cuts, side;
    float shares[MOST_CUTS + 1];
    float column_x[MOST_CUTS + 1], column_z[MOST_CUTS + 1], row_x[MOST_CUTS + 1], row_z[MOST_CUTS + 1];
} lattice;

static void find_lattice(lattice *points, const dc_patch *patch, int cuts) {
    points->cuts = cuts;
    points->side = cuts + 1;
    for (int i = 0; i <= cuts; i++) {
        points->shares[i] = (float)i / (float)cuts;
        float across = 2.0F * points->shares[i] - 1.0F;
        points->column_x[i] = across * patch->right[0];
        points->column_z[i] = across * patch->right[2];
        points->row_x[i] = -across * patch->up[0];
        points->row_z[i] = -across * patch->up[2];
    }
}

static void measure(const dc_ground *ground, const dc_ground_area *area, const lattice *points, float *heights) {
    float x[MOST_POINTS];
    float z[MOST_POINTS];
    for (int row = 0, i = 0; row < points->side; row++) {
        for (int column = 0; column < points->side; column++, i++) {
            x[i] = points->column_x[column] + points->row_x[row];
            z[i] = points->column_z[column] + points->row_z[row];
        }
    }
    dc_ground_smooth_heights(ground, area, x, z, (uint32_t)(points->side * points->side), heights);
}

/* Returns them in `own` or among the drawer's. They are measured from `base`, which is metres above the eye. A mark's
 * do not depend on where the eye is. */
static const float *find_heights(dc_drawer *drawer, const dc_patch *patch, const lattice *points, float *own,
                                 float *base) {
    const dc_vec3 *eye = &drawer->options.camera.eye;
    const uint32_t count = (uint32_t)(points->side * points->side);
    dc_ground_area area = {
        eye->x + patch->at[0], eye->z + patch->at[2], eye->y,
        dc_maxf(dc_absf(patch->right[0]) + dc_absf(patch->up[0]), dc_absf(patch->right[2]) + dc_absf(patch->up[2]))};
    float *heights = NULL;
    bool known = false;
    if (patch->mark != NULL && count > FEW_POINTS && !dc_ground_is_flat(&drawer->ledger->ground)) {
        const double unit = 1.0 / DC_UNITS_PER_METRE;
        const int32_t *at = patch->mark->at;
        area = (dc_ground_area){at[0] * unit, at[2] * unit, at[1] * unit, area.reach};
        heights = dc_drape_heights(drawer, &area, patch, count, &known);
    }
    if (heights == NULL || !known) {
        heights = heights != NULL ? heights : own;
        measure(&drawer->ledger->ground, &area, points, heights);
    }
    *base = (float)(area.level - eye->y + LIFT);
    return heights;
}

static void write_row(dc_quad_vertex *restrict line, const dc_patch *patch, const lattice *points, int row,
                      const float *heights, float base) {
    const dc_skin skin = patch->skin;
    const float x = patch->at[0] + points->row_x[row];
    const float z = patch->at[2] + points->row_z[row];
    for (int column = 0; column < points->side; column++) {
        put_vertex(&line[column], &skin, x + points->column_x[column], base + heights[column],
                   z + points->column_z[column], points->shares[column], points->shares[row]);
    }
}

/* Returns the number of quads: one if the ground is level under it. */
static uint32_t write_draped(dc_drawer *drawer, const dc_patch *patch, dc_quad_vertex *quad) {
    lattice points;
    find_lattice(&points, patch, count_cuts(drawer, patch));
    const int side = points.side;
    float own[MOST_POINTS];
    float base = 0.0F;
    const float *heights = find_heights(drawer, patch, &points, own, &base);
    int same = 1;
    while (same < side * side && heights[same] == heights[0]) {
        same++;
    }
    if (same == side * side) {
        write_whole(patch, patch->at, quad);
        quad[0].at[1] = quad[1].at[1] = quad[2].at[1] = quad[3].at[1] = base + heights[0];
        return 1;
    }
    dc_quad_vertex grid[MOST_POINTS];
    for (int row = 0, i = 0; row < side; row++, i += side) {
        write_row(grid + i, patch, &points, row, heights + i, base);
    }
    for (const dc_quad_vertex *row = grid; row < grid + points.cuts * side; row += side) {
        for (const dc_quad_vertex *point = row; point < row + points.cuts; point++, quad += 4) {
            dc_prefetch(quad + 4 * QUADS_AHEAD, 2 * sizeof *quad);
            quad[0] = point[side];
            quad[1] = point[side + 1];
            quad[2] = point[1];
            quad[3] = point[0];
        }
    }
    return (uint32_t)(points.cuts * points.cuts);
}

void dc_draw_patch(dc_drawer *drawer, const dc_draw_batch *call, const dc_patch *patch) {
    if (!patch->rides && drawer->ledger->layout.level && dc_draw_cut_patch(drawer, call, patch)) {
        return;
    }
    const float middle[3] = {patch->at[0] + LIFT * patch->normal[0], patch->at[1] + LIFT * patch->normal[1],
                             patch->at[2] + LIFT * patch->normal[2]};
    dc_quad_vertex *quads = dc_draw_space(drawer, DC_BATCH_QUADS);
    uint32_t count = 1;
    if (!patch->rides && dc_ledger_has_plain(drawer->ledger) && is_on_ground(drawer, patch)) {
        count = write_draped(drawer, patch, quads);
    } else {
        write_whole(patch, middle, quads);
    }
    dc_draw_commit(drawer, call, count);
}
