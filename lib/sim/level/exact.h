/* The one test that decides whether a ray meets a face. Heights are doubles, which keep a face 16 km wide exact to far
 * less than a step, and edges are whole numbers. */
#ifndef DC_SIM_LEVEL_EXACT_H
#define DC_SIM_LEVEL_EXACT_H

#include "lib/base/float_mode.h"
#include "lib/base/support.h"
#include "lib/sim/level/layout.h"
#include "lib/sim/maths/maths.h"

enum { DC_FINE_STEPS = 16 }; /* to a step, for the point at which a ray meets a plane */

typedef struct dc_exact_ray {
    dc_point from, to;
    double skin;
    const dc_layout *layout;
    uint32_t part;   /* the one placed part whose faces count, or DC_NONE for all that are as they were baked */
    dc_contact best; /* its share starts above 1 */
} dc_exact_ray;

/* How far inside an edge from `a` to `b` a point is, times the edge's length. All are from the face's first corner. */
DC_INLINE int64_t dc_inside_edge(const int64_t a[2], const int64_t b[2], const int64_t point[2]) {
    const int64_t edge[2] = {b[0] - a[0], b[1] - a[1]};
    return edge[0] * (point[1] - a[1] * DC_FINE_STEPS) - edge[1] * (point[0] - a[0] * DC_FINE_STEPS) +
           (DC_MAX(edge[0], -edge[0]) + DC_MAX(edge[1], -edge[1])) * DC_SEAM * DC_FINE_STEPS;
}

/* `foot` is in the face's plane, in fine steps from its first corner. Both are seen along the axis that the face is
 * most nearly square to, from the side where its corners run anticlockwise. */
DC_INLINE bool dc_face_covers(const dc_face *face, const int32_t foot[3]) {
    const uint32_t size[3] = {dc_bits(face->normal[0]) << 1, dc_bits(face->normal[1]) << 1,
                              dc_bits(face->normal[2]) << 1};
    uint32_t axis = size[1] > size[0];
    axis += (2 - axis) * (size[2] > DC_MAX(size[0], size[1]));
    /* Two bits for each axis and sign: the next axis and the one after it, or the other way round. */
    uint32_t view = 4 * axis + 2 * (dc_bits(face->normal[axis]) >> 31);
    uint32_t u = 0x429U >> view & 3;
    uint32_t v = 3 - axis - u;
    const int32_t(*corners)[3] = face->corners;
    const int64_t a[2] = {0, 0};
    const int64_t b[2] = {corners[1][u] - corners[0][u], corners[1][v] - corners[0][v]};
    const int64_t c[2] = {corners[2][u] - corners[0][u], corners[2][v] - corners[0][v]};
    const int64_t point[2] = {foot[u], foot[v]};
    if ((dc_inside_edge(a, b, point) | dc_inside_edge(b, c, point) | dc_inside_edge(c, a, point)) < 0) {
        return false;
    }
    /* The widened edges of a sliver meet far beyond its tip. */
    int32_t gaps = 0;
    for (int i = 0; i < 3; i++) {
        int32_t second = corners[1][i] - corners[0][i];
        int32_t third = corners[2][i] - corners[0][i];
        gaps |= (foot[i] - (DC_MIN(DC_MIN(second, third), 0) - DC_SEAM) * DC_FINE_STEPS) |
                ((DC_MAX(DC_MAX(second, third), 0) + DC_SEAM) * DC_FINE_STEPS - foot[i]);
    }
    return gaps >= 0;
}

DC_INLINE bool dc_face_counts(const dc_exact_ray *ray, uint32_t index) {
    if (ray->layout->placed_count == 0) {
        return true;
    }
    uint32_t part = ray->layout->level->face_parts[index];
    return ray->part == DC_NONE ? !dc_layout_placed(ray->layout, part) : part == ray->part;
}

/* Whether the ray meets the face before its `best`, which then becomes that. */
DC_INLINE bool dc_try_face(dc_exact_ray *ray, const dc_face *face, uint32_t index) {
    const double normal[3] = {face->normal[0], face->normal[1], face->normal[2]};
    double from[3];
    double to[3];
    for (int i = 0; i < 3; i++) {
        from[i] = ray->from.v[i] - face->corners[0][i];
        to[i] = ray->to.v[i] - face->corners[0][i];
    }
    double first = normal[0] * from[0] + normal[1] * from[1] + normal[2] * from[2];
    double last = normal[0] * to[0] + normal[1] * to[1] + normal[2] * to[2];
    double side = copysign(1.0, first);
    double start = fabs(first);
    double end = last * side;
    if (!((end <= ray->skin) & (end < start) & (start > 0.0))) {
        return false;
    }
    /* Where it crosses the plane or, if it stops short, the nearest point to its end. */
    const double furthest = 1 << 29;
    double back = DC_MIN(end, 0.0) / (start - end);
    double down = DC_MAX(end, 0.0) * side;
    int32_t foot[3];
    for (int i = 0; i < 3; i++) {
        double fine = ((to[i] - normal[i] * down) + (to[i] - from[i]) * back) * DC_FINE_STEPS;
        fine = fine > -furthest ? fine : -furthest;
        foot[i] = (int32_t)(fine < furthest ? fine : furthest);
    }
    if (!dc_face_covers(face, foot)) {
        return false;
    }
    double share = DC_MAX(start - ray->skin, 0.0) / (start - end);
    if (share > ray->best.share || (share == ray->best.share && index > ray->best.face) ||
        !dc_face_counts(ray, index)) {
        return false;
    }
    float sign = (float)side;
    ray->best =
        (dc_contact){share, start, {face->normal[0] * sign, face->normal[1] * sign, face->normal[2] * sign}, index};
    return true;
}

#endif
