/* A box round a point that no face comes near. A particle inside its box needs no ray. How large the box is decides
 * only how much time that saves, and never a result. */
#include "lib/base/support.h"
#include "lib/sim/level/shortlist.h"
#include "lib/sim/maths/maths.h"

#define TICKS_ENOUGH 8.0F /* a group of faces that is this far away is not looked into */
#define LONGEST_REACH (6.0F * DC_LEVEL_GRID)

typedef struct grower {
    dc_bounds box;
    int32_t at[3];
    float slowness[2][3]; /* ticks a step, downwards and upwards along each axis */
    const dc_face *cut;   /* whose plane cuts the box, or NULL */
    double cut_height;    /* of the point over that */
} grower;

/* The side of the box to draw in that leaves the most time before the point gets there. */
typedef struct trim {
    int axis, upper;
    float ticks; /* 0 if the point is within the bounds */
} trim;

static inline trim best_trim(const grower *g, const dc_bounds *bounds) {
    trim best = {0};
    for (int i = 0; i < 3; i++) {
        float down = (float)(g->at[i] - bounds->high[i]) * g->slowness[0][i];
        float up = (float)(bounds->low[i] - g->at[i]) * g->slowness[1][i];
        float ticks = dc_maxf(down, up);
        bool better = ticks > best.ticks;
        best = (trim){better ? i : best.axis, better ? up > down : best.upper, dc_maxf(ticks, best.ticks)};
    }
    return best;
}

static void apply_trim(grower *g, const dc_bounds *bounds, trim t) {
    g->box.high[t.axis] = t.upper ? bounds->low[t.axis] - 1 : g->box.high[t.axis];
    g->box.low[t.axis] = t.upper ? g->box.low[t.axis] : bounds->high[t.axis] + 1;
}

static inline double height_over(const dc_face *face, const int32_t point[3]) {
    double height = 0.0;
    for (int i = 0; i < 3; i++) {
        height += face->normal[i] * (double)(point[i] - face->corners[0][i]);
    }
    return height;
}

static bool is_cut_off(const grower *g, const dc_face *face) {
    bool behind = dc_absf(dc_dot(face->normal, g->cut->normal)) >= DC_PARALLEL;
    for (int i = 0; i < 3 && behind; i++) {
        behind = height_over(g->cut, face->corners[i]) * copysign(1.0, g->cut_height) < DC_ROUGHNESS;
    }
    return behind;
}

/* The first face that no trim avoids cuts the box. For any other slanted one, shrinking towards the point until the box
 * is off its plane may leave more than a trim. */
static bool avoid_face(grower *g, const dc_face *face, const dc_bounds *bounds, trim t) {
    double height = height_over(face, g->at);
    if (!g->cut && t.ticks == 0.0F) {
        g->cut = face;
        g->cut_height = height;
        return true;
    }
    if (g->cut && is_cut_off(g, face)) {
        return true;
    }
    float gap = (float)fabs(height) - 4.0F;
    float reach = 0.0F;
    float pace = 0.0F;
    int upper[3];
    for (int i = 0; i < 3; i++) {
        upper[i] = face->normal[i] * height < 0.0;
        int32_t side = upper[i] ? g->box.high[i] - g->at[i] : g->at[i] - g->box.low[i];
        reach += dc_absf(face->normal[i]) * (float)side;
        pace += dc_absf(face->normal[i]) / g->slowness[upper[i]][i];
    }
    if (reach < gap) {
        return true;
    }
    float ticks = gap / pace;
    if (ticks <= t.ticks) {
        apply_trim(g, bounds, t);
        return t.ticks > 0.0F;
    }
    for (int i = 0; i < 3; i++) {
        int32_t side =
            (int32_t)dc_minf(face->normal[i] != 0.0F ? ticks / g->slowness[upper[i]][i] : LONGEST_REACH, LONGEST_REACH);
        g->box.high[i] = upper[i] ? DC_MIN(g->box.high[i], g->at[i] + side) : g->box.high[i];
        g->box.low[i] = upper[i] ? g->box.low[i] : DC_MAX(g->box.low[i], g->at[i] - side);
    }
    return true;
}

/* The ticks to each branch, as best_trim finds them, as whole numbers that sort alike and end in the branch's number.
 */
static void rank_branches(const grower *g, const dc_node *node, int32_t ranks[DC_BRANCHES]) {
    static const int32_t numbers[DC_BRANCHES] = {0, 1, 2, 3, 4, 5, 6, 7};
    float ticks[DC_BRANCHES] = {0};
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < DC_BRANCHES; i++) {
            float down = (float)(g->at[axis] - node->high[axis][i]) * g->slowness[0][axis];
            float up = (float)(node->low[axis][i] - g->at[axis]) * g->slowness[1][axis];
            ticks[i] = dc_maxf(dc_maxf(down, up), ticks[i]);
        }
    }
    memcpy(ranks, ticks, sizeof ticks);
    for (int i = 0; i < DC_BRANCHES; i++) {
        ranks[i] = (ranks[i] & -DC_BRANCHES) | numbers[i];
    }
}

/* The nearest branch goes first, since trimming for it mostly leaves the others outside. */
static bool avoid_node(grower *g, const dc_level *level, const dc_node *node) {
    int32_t ranks[DC_BRANCHES];
    uint32_t met = dc_node_mask(node, &g->box);
    if (met & (met - 1)) {
        rank_branches(g, node, ranks);
    }
    while (met != 0) {
        uint32_t branch = dc_lowest_bit(met);
        for (uint32_t others = met & (met - 1); others != 0; others &= others - 1) {
            branch = (uint32_t)DC_MIN(ranks[branch], ranks[dc_lowest_bit(others)]) % DC_BRANCHES;
        }
        dc_bounds bounds = {{node->low[0][branch], node->low[1][branch], node->low[2][branch]},
                            {node->high[0][branch], node->high[1][branch], node->high[2][branch]}};
        trim t = best_trim(g, &bounds);
        uint32_t child = node->children[branch];
        if (t.ticks > TICKS_ENOUGH || (t.ticks > 0.0F && bounds.low[t.axis] == bounds.high[t.axis])) {
            apply_trim(g, &bounds, t);
        } else if (child & DC_LEAF ? !avoid_face(g, &level->faces[child & ~DC_LEAF], &bounds, t)
                                   : !avoid_node(g, level, &level->nodes[child])) {
            return false;
        }
        met &= ~(1U << branch);
        met &= met ? dc_node_mask(node, &g->box) : 0;
    }
    return true;
}

#define EACH_DIRECTION(X) X(0) X(1) X(2) X(3) X(4) X(5)

/* Every entry that does not hold the point draws in one side of the box, which starts as the list's rim: the side that
 * leaves the most time. Returns a mask of the others. Compilers try eight entries at once. */
static uint32_t avoid_entries(grower *g, const dc_shortlist *list) {
    int16_t ends[6];
    int16_t slowness[6];
    for (int i = 0; i < 3; i++) {
        ends[i] = (int16_t)(g->box.low[i] - g->at[i]);
        ends[3 + i] = (int16_t)(g->at[i] - g->box.high[i]);
        slowness[i] = (int16_t)(g->slowness[0][i] * (DC_LEAST_PACE * DC_SLOWEST));
        slowness[3 + i] = (int16_t)(g->slowness[1][i] * (DC_LEAST_PACE * DC_SLOWEST));
    }
    int16_t sides[6] = {0};
    int16_t signs = 0;
    for (int i = 0; i < DC_SHORTLIST_LENGTH; i++) {
        int16_t longest = INT16_MIN;
#define TIME(d) \
    int16_t time##d = (int16_t)((int16_t)(list->starts[d][i] - (int16_t)(ends[d] + 1)) * slowness[d] >> 16); \
    longest = DC_MAX(longest, time##d);
        EACH_DIRECTION(TIME)
        signs = (int16_t)(signs | longest);
        longest = DC_MAX(longest, (int16_t)0);
#define TRIM(d) \
    int16_t side##d = (int16_t)(list->starts[d][i] & -(time##d == longest)); \
    sides[d] = DC_MIN(sides[d], side##d);
        EACH_DIRECTION(TRIM)
    }
    for (int i = 0; i < 3; i++) {
        g->box.low[i] += 1 - sides[i];
        g->box.high[i] -= 1 - sides[3 + i];
    }
    return signs < 0 ? dc_shortlist_mask(list, ends) : 0;
}

bool dc_layout_free_box(const dc_layout *layout, dc_shortlists *cache, const int32_t at[3], const float move[3],
                        dc_clearing *clearing) {
    const dc_level *level = layout->level;
    const dc_shortlist *list = dc_shortlist_at(cache, level, at);
    grower g = {dc_shortlist_rim(at), {at[0], at[1], at[2]}};
    for (int i = 0; i < 3; i++) {
        float pace = dc_clampf(move[i] * DC_LEVEL_GRID, -LONGEST_REACH, LONGEST_REACH);
        g.slowness[0][i] = 1.0F / (DC_LEAST_PACE + dc_maxf(-pace, 0.0F));
        g.slowness[1][i] = 1.0F / (DC_LEAST_PACE + dc_maxf(pace, 0.0F));
    }
    for (uint32_t holding = avoid_entries(&g, list); holding != 0; holding &= holding - 1) {
        uint32_t child = list->children[dc_lowest_bit(holding)];
        if (child & DC_LEAF ? !avoid_face(&g, &level->faces[child & ~DC_LEAF], &g.box, (trim){0})
                            : !avoid_node(&g, level, &level->nodes[child])) {
            return false;
        }
    }
    for (uint32_t index = 0; index < layout->placed_count; index++) {
        const dc_placed_part *placed = &layout->placed[index];
        if (dc_bounds_meet(&g.box, &placed->bounds)) {
            trim t = best_trim(&g, &placed->bounds);
            if (t.ticks == 0.0F) {
                return false;
            }
            apply_trim(&g, &placed->bounds, t);
        }
    }
    *clearing = (dc_clearing){g.box, {0}, g.cut ? (float)fabs(g.cut_height) : LONGEST_REACH};
    for (int i = 0; g.cut && i < 3; i++) {
        clearing->normal[i] = g.cut_height < 0.0 ? -g.cut->normal[i] : g.cut->normal[i];
    }
    return true;
}
