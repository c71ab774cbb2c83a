/* Rays, through the tree or a shortlist. */
#include "lib/sim/level/exact.h"
#include "lib/sim/level/shortlist.h"

enum { SHORT_RAY = DC_LEVEL_GRID }; /* one that strays less from an axis is taken as its box in the tree */

typedef dc_exact_ray ray;

DC_INLINE ray ray_of(const dc_layout *layout, const dc_point *from, const dc_point *to, double skin) {
    return (ray){
        {{from->v[0], from->v[1], from->v[2]}}, {{to->v[0], to->v[1], to->v[2]}}, skin, layout, DC_NONE, {2.0}};
}

DC_INLINE bool try_face(ray *r, uint32_t index) {
    return dc_try_face(r, &r->layout->level->faces[index], index);
}

DC_INLINE void find_bounds(const ray *r, dc_bounds *box) {
    int32_t margin = (int32_t)r->skin + DC_SEAM + 3;
    for (int i = 0; i < 3; i++) {
        int32_t from = dc_whole_steps(r->from.v[i]);
        int32_t to = dc_whole_steps(r->to.v[i]);
        box->low[i] = DC_MIN(from, to) - margin;
        box->high[i] = DC_MAX(from, to) + margin;
    }
}

/* A long ray as the tree sees it: in floats, with boxes widened by more than those can be off. */
typedef struct slabs {
    int32_t low[3], high[3]; /* to take from a box's sides */
    float per_step[3];
} slabs;

DC_INLINE bool strays_far(const dc_bounds *box) {
    const int64_t sides[3] = {box->high[0] - box->low[0], box->high[1] - box->low[1], box->high[2] - box->low[2]};
    return sides[0] + sides[1] + sides[2] - DC_MAX(DC_MAX(sides[0], sides[1]), sides[2]) > SHORT_RAY;
}

static slabs slabs_of(const ray *r, const dc_bounds *box) {
    double length = 0.0;
    for (int i = 0; i < 3; i++) {
        length += box->high[i] - box->low[i];
    }
    slabs s;
    int32_t margin = (int32_t)r->skin + DC_SEAM + 4 + dc_whole_steps(length * 1.0e-6);
    for (int i = 0; i < 3; i++) {
        double way = r->to.v[i] - r->from.v[i];
        s.low[i] = dc_whole_steps(r->from.v[i]) + margin;
        s.high[i] = dc_whole_steps(r->from.v[i]) - margin;
        s.per_step[i] = fabs(way) > 0.01 ? (float)(1.0 / way) : 100.0F;
    }
    return s;
}

/* Bit i is set if the ray crosses branch i. */
static uint32_t crossed_mask(const dc_node *node, const slabs *s) {
    float enter[DC_BRANCHES] = {0};
    float leave[DC_BRANCHES] = {1, 1, 1, 1, 1, 1, 1, 1};
    for (int axis = 0; axis < 3; axis++) {
        bool rising = s->per_step[axis] > 0.0F;
        const int32_t *near = rising ? node->low[axis] : node->high[axis];
        const int32_t *far = rising ? node->high[axis] : node->low[axis];
        int32_t near_from = rising ? s->low[axis] : s->high[axis];
        int32_t far_from = rising ? s->high[axis] : s->low[axis];
        for (int i = 0; i < DC_BRANCHES; i++) {
            enter[i] = dc_maxf(enter[i], (float)(near[i] - near_from) * s->per_step[axis]);
            leave[i] = dc_minf(leave[i], (float)(far[i] - far_from) * s->per_step[axis]);
        }
    }
    static const int32_t bits[DC_BRANCHES] = {1, 2, 4, 8, 16, 32, 64, 128};
    int32_t crossed = 0;
    for (int i = 0; i < DC_BRANCHES; i++) {
        crossed |= -(enter[i] <= leave[i]) & bits[i];
    }
    return (uint32_t)crossed;
}

/* With `any`, the first face that is found will do. */
static bool search(ray *r, const dc_bounds *box, bool any) {
    const dc_node *nodes = r->layout->level->nodes;
    bool is_long = strays_far(box);
    slabs s = is_long ? slabs_of(r, box) : (slabs){{0}};
    uint32_t stack[DC_TREE_STACK];
    stack[0] = 0;
    bool found = false;
    for (uint32_t count = 1; count > 0 && !(found && any);) {
        const dc_node *node = &nodes[stack[--count]];
        for (uint32_t met = is_long ? crossed_mask(node, &s) : dc_node_mask(node, box); met != 0; met &= met - 1) {
            uint32_t child = node->children[dc_lowest_bit(met)];
            if (child & DC_LEAF) {
                found |= try_face(r, child & ~DC_LEAF);
            } else {
                stack[count++] = child;
            }
        }
    }
    return found;
}

/* The same from the `met` entries of a shortlist. Mostly they are all faces. */
DC_INLINE bool search_among(ray *r, const dc_bounds *box, const dc_shortlist *list, uint32_t met) {
    uint32_t stack[DC_TREE_STACK + DC_SHORTLIST_LENGTH];
    const uint32_t *children = list->children;
    bool found = false;
    for (uint32_t count = 0;;) {
        for (; met != 0; met &= met - 1) {
            uint32_t child = children[dc_lowest_bit(met)];
            if (child & DC_LEAF) {
                found |= try_face(r, child & ~DC_LEAF);
            } else {
                stack[count++] = child;
            }
        }
        if (count == 0) {
            return found;
        }
        const dc_node *node = &r->layout->level->nodes[stack[--count]];
        children = node->children;
        met = dc_node_mask(node, box);
    }
}

/* Goes on to the parts that have been placed. `found` says whether the ray has met something already. */
static bool search_parts(ray *r, const dc_bounds *box, uint32_t ignored, bool any, bool found) {
    const dc_layout *layout = r->layout;
    const dc_point from = r->from;
    const dc_point to = r->to;
    for (uint32_t i = 0; i < layout->placed_count && !(found && any); i++) {
        const dc_placed_part *placed = &layout->placed[i];
        if (dc_bounds_meet(box, &placed->bounds) && placed->part != ignored) {
            r->part = placed->part;
            r->from = dc_part_from_world(layout->level, r->part, &placed->pose, &from);
            r->to = dc_part_from_world(layout->level, r->part, &placed->pose, &to);
            dc_bounds own;
            find_bounds(r, &own);
            if (search(r, &own, any)) {
                dc_frame_apply(&placed->pose.frame, r->best.normal, r->best.normal);
                found = true;
            }
        }
    }
    return found;
}

static bool cast_past(const dc_layout *layout, uint32_t ignored, const dc_point *from, const dc_point *to, double skin,
                      dc_contact *contact) {
    ray r = ray_of(layout, from, to, skin);
    dc_bounds box;
    find_bounds(&r, &box);
    bool found = search_parts(&r, &box, ignored, !contact, search(&r, &box, !contact));
    if (found && contact) {
        *contact = r.best;
    }
    return found;
}

bool dc_layout_cast(const dc_layout *layout, const dc_point *from, const dc_point *to, double skin,
                    dc_contact *contact) {
    return cast_past(layout, DC_NONE, from, to, skin, contact);
}

bool dc_layout_cast_near(const dc_layout *layout, dc_shortlists *cache, const dc_point *from, const dc_point *to,
                         double skin, dc_contact *contact) {
    dc_bounds box;
    ray r = ray_of(layout, from, to, skin);
    find_bounds(&r, &box);
    const int32_t middle[3] = {(box.low[0] + box.high[0]) / 2, (box.low[1] + box.high[1]) / 2,
                               (box.low[2] + box.high[2]) / 2};
    dc_bounds rim = dc_shortlist_rim(middle);
    int16_t ends[6];
    int32_t all = -1;
    for (int i = 0; i < 3; i++) {
        all &= (rim.low[i] - box.low[i]) & (box.high[i] - rim.high[i]);
        ends[i] = (int16_t)(rim.low[i] - box.low[i]);
        ends[3 + i] = (int16_t)(box.high[i] - rim.high[i]);
    }
    if (!cache || all >= 0 || strays_far(&box) || (layout->placed_count > 0 && dc_layout_has_part_in(layout, &box))) {
        return dc_layout_cast(layout, from, to, skin, contact);
    }
    const dc_shortlist *list = dc_shortlist_at(cache, layout->level, middle);
    bool found = search_among(&r, &box, list, dc_shortlist_mask(list, ends));
    if (found && contact) {
        *contact = r.best;
    }
    return found;
}

bool dc_layout_meets_others(const dc_layout *layout, uint32_t part, const dc_point *from, const dc_point *to,
                            double skin) {
    return cast_past(layout, part, from, to, skin, NULL);
}

bool dc_layout_meets_part(const dc_layout *layout, uint32_t part, const dc_point *from, const dc_point *to,
                          double skin) {
    ray r = ray_of(layout, from, to, skin);
    r.part = part;
    dc_bounds box;
    find_bounds(&r, &box);
    return search(&r, &box, true);
}

DC_NOINLINE static bool find_hit(const dc_layout *layout, dc_vec3 from, dc_vec3 to, dc_hit *hit) {
    dc_point start = dc_point_of(from);
    dc_point end = dc_point_of(to);
    for (int i = 0; i < 3; i++) {
        if (!(fabs(start.v[i]) <= 4.0 * DC_LEVEL_EXTENT && fabs(end.v[i]) <= 1.0e14)) {
            return false;
        }
    }
    dc_contact contact;
    if (!layout->level || !dc_layout_cast(layout, &start, &end, 0.0, hit ? &contact : NULL)) {
        return false;
    }
    if (hit) {
        dc_point at = dc_point_between(&start, &end, contact.share);
        *hit = (dc_hit){.at = dc_point_metres(&at),
                        .normal = {contact.normal[0], contact.normal[1], contact.normal[2]},
                        .share = contact.share,
                        .triangle = contact.face,
                        .part = layout->level->face_parts[contact.face]};
    }
    return true;
}

bool dc_layout_hit(const dc_layout *layout, dc_vec3 from, dc_vec3 to, dc_hit *hit) {
    dc_float_mode mode = dc_float_enter();
    bool found = find_hit(layout, from, to, hit);
    dc_float_leave(mode);
    return found;
}

bool dc_level_cast(const dc_level *level, dc_vec3 from, dc_vec3 to, dc_hit *hit) {
    return dc_layout_hit(&(dc_layout){.level = level}, from, to, hit);
}
