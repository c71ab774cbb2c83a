/* What a level does to particles apart from their own moves: births, shocks and moving parts. */
#include "lib/base/support.h"
#include "lib/sim/kernel/walls.h"
#include "lib/sim/ledger/surroundings.h"

enum {
    FASTEST_PART = DC_LEVEL_GRID / 2 /* steps a tick; one that moves further has jumped, and pushes nothing */
};

static void read_place(const dc_batch *batch, uint32_t index, float at[3]) {
    for (uint32_t i = 0; i < 3; i++) {
        at[i] = dc_floats(batch, DC_COLUMN_X + i)[index];
    }
}

static void write_place(const dc_batch *batch, uint32_t index, const int32_t origin[3], const dc_point *point) {
    for (uint32_t i = 0; i < 3; i++) {
        dc_floats(batch, DC_COLUMN_X + i)[index] =
            (float)((point->v[i] - (double)origin[i] * DC_STEPS_PER_UNIT) / DC_LEVEL_GRID);
    }
}

/* Those that are held back would all lie on the face. Each gets a little room of its own. */
static void hold_back(const dc_spawn *spawn, const dc_batch *batch, uint32_t index, const dc_ray *ray,
                      const dc_contact *contact) {
    const dc_plan *plan = spawn->plan;
    float size = dc_floats(batch, DC_COLUMN_SIZE)[index];
    float room = plan->walls == DC_WALLS_SLIDE ? dc_minf(size * DC_FEEL_SHARE, DC_MOST_FEEL) : 0.0F;
    double gap =
        DC_BOX_MARGIN + 5 + room * DC_LEVEL_GRID * dc_draw(dc_words(batch, DC_COLUMN_KEY)[index], DC_DRAW_CHANCE);
    double share = contact->height > gap ? contact->share * (contact->height - gap) / (contact->height - DC_SKIN) : 0.0;
    dc_point from = dc_point_at(spawn->origin, ray->from);
    dc_point to = dc_point_at(spawn->origin, ray->tip);
    dc_point held = dc_point_between(&from, &to, share);
    write_place(batch, index, spawn->origin, &held);
    const uint32_t earlier[][2] = {{plan->trail, DC_TRAIL_POINTS}, {plan->last_place, 1}, {plan->before, 1}};
    for (size_t i = 0; i < DC_COUNT(earlier); i++) {
        for (uint32_t column = 0; earlier[i][0] && column < 3 * earlier[i][1]; column++) {
            dc_floats(batch, earlier[i][0] + column)[index] = dc_floats(batch, DC_COLUMN_X + column % 3)[index];
        }
    }
}

/* Casts the ray from its source to a newborn that `shared` does not clear, and gives it a box of its own. */
DC_NOINLINE static void admit_by_ray(const dc_spawn *spawn, const dc_batch *batch, uint32_t index,
                                     const float source[3], const dc_free_box *shared) {
    const dc_plan *plan = spawn->plan;
    dc_ray ray;
    ray.origin = spawn->origin;
    for (uint32_t i = 0; i < 3; i++) {
        ray.from[i] = source[i];
        ray.at[i] = ray.tip[i] = dc_floats(batch, DC_COLUMN_X + i)[index];
        ray.move[i] = dc_floats(batch, DC_COLUMN_VX + i)[index] * DC_DT;
    }
    dc_contact contact;
    dc_free_box box;
    if (dc_survey_best()->cast(spawn->scene, &ray, &contact, plan->free_box ? &box : NULL)) {
        hold_back(spawn, batch, index, &ray, &contact);
        read_place(batch, index, ray.at);
        box = dc_box_holds(shared, ray.at) ? *shared : (dc_free_box){0};
    }
    if (plan->free_box) {
        dc_box_write(dc_words(batch, plan->free_box) + index, batch->stride, &box);
    }
}

/* For `count` newborn from `first` on, which have one source. `shared` is any free box. */
DC_INLINE void admit(const dc_spawn *spawn, const dc_batch *batch, uint32_t first, uint32_t count,
                     const float source[3], const dc_free_box *shared) {
    const dc_free_box box = dc_box_holds(shared, source) ? *shared : (dc_free_box){0};
    const size_t stride = batch->stride;
    const size_t column = spawn->plan->free_box * stride;
    uint32_t *words = dc_words(batch, 0) + first;
    for (uint32_t i = 0; i < count; i++, words++) {
        const float at[3] = {dc_from_bits(words[0]), dc_from_bits(words[stride]), dc_from_bits(words[2 * stride])};
        if (!dc_box_holds(&box, at)) {
            admit_by_ray(spawn, batch, first + i, source, shared);
        } else if (column) {
            dc_box_write(words + column, stride, &box);
        }
    }
}

/* A child starts with its parent's free box, if that has one. Both are measured from the same origin. */
static void admit_children(const dc_spawn *spawn, const dc_batch *batch, uint32_t first) {
    const dc_parents *parents = spawn->parents;
    uint32_t column = spawn->plan->parent->free_box;
    for (uint32_t born = 0; born < spawn->count; born++) {
        DC_ASSERT(dc_words(parents->batch, DC_COLUMN_SLOT)[parents->index[born]] == spawn->slot);
        dc_free_box box = {0};
        if (column) {
            box = dc_box_read(dc_words(parents->batch, column) + parents->index[born], parents->batch->stride);
        }
        const float source[3] = {parents->at[0][born], parents->at[1][born], parents->at[2][born]};
        admit(spawn, batch, first + born, 1, source, &box);
    }
}

/* With `to`, the game has named both ends of a line, so every point of it is a source. */
static void admit_along_line(const dc_spawn *spawn, const dc_batch *batch, uint32_t first, const float start[3],
                             const dc_free_box *box) {
    float line[3] = {0};
    dc_emitter_line(spawn->pack, &spawn->scene->ledger->lives[spawn->slot], start, line);
    for (uint32_t index = first; index < batch->count; index++) {
        float source[3];
        read_place(batch, index, source);
        float share = (dc_dot(source, line) - dc_dot(start, line)) / (dc_dot(line, line) + 1.0e-9F);
        for (int i = 0; i < 3; i++) {
            source[i] = start[i] + line[i] * dc_clampf(share, 0.0F, 1.0F);
        }
        admit(spawn, batch, index, 1, source, box);
    }
}

/* One free box round the source clears most of a burst, and is theirs to start with. */
void dc_spawn_meet_level(const dc_spawn *spawn, const dc_batch *batch) {
    const dc_plan *plan = spawn->plan;
    const uint32_t first = batch->count - spawn->count;
    if (plan->walls == DC_WALLS_SLIDE) {
        memset(dc_words(batch, plan->free_box + DC_BLOCKED_COLUMN) + first, 0, spawn->count * sizeof(uint32_t));
    }
    if (spawn->parents) {
        admit_children(spawn, batch, first);
        return;
    }
    const dc_live *live = &spawn->scene->ledger->lives[spawn->slot];
    dc_ray start = {spawn->origin};
    for (int i = 0; i < 3; i++) {
        start.from[i] = start.tip[i] = start.at[i] =
            (float)((live->pose.at[i] - live->origin[i]) * DC_STEPS_PER_UNIT + live->lift[i]) / DC_LEVEL_GRID;
    }
    dc_free_box box = {0};
    if (spawn->count > 1) {
        dc_survey_best()->cast(spawn->scene, &start, NULL, &box);
    }
    if (live->pose.has_to && plan->emitter->shape.kind == DC_SHAPE_LINE) {
        admit_along_line(spawn, batch, first, start.at, &box);
    } else {
        admit(spawn, batch, first, spawn->count, start.at, &box);
    }
}

uint32_t dc_front_reaches(const dc_survey *survey, const dc_scene *scene, const dc_front *front, dc_points places,
                          uint32_t lanes) {
    uint32_t reached = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
        uint32_t lane = dc_lowest_bit(lanes);
        const uint32_t *words = places.words + lane;
        dc_ray ray;
        ray.origin = scene->ledger->sources[words[DC_COLUMN_SLOT * places.stride]].origin;
        for (size_t i = 0; i < 3; i++) {
            ray.from[i] = (front->at[i] - (float)ray.origin[i]) * DC_UNIT;
            ray.at[i] = ray.tip[i] = dc_from_bits(words[i * places.stride]);
            ray.move[i] = 0.0F;
        }
        reached |= (uint32_t)!survey->cast(scene, &ray, NULL, NULL) << lane;
    }
    return reached;
}

/* Takes the point along if the part has swept over it or, for one that rests, has been under it by `under` steps. */
static bool take_along(const dc_layout *layout, const dc_placed_part *part, double under, dc_point *point) {
    dc_point was = dc_part_from_world(layout->level, part->part, &part->before, point);
    dc_point now = dc_part_from_world(layout->level, part->part, &part->pose, point);
    dc_point below = {{point->v[0], point->v[1] - under, point->v[2]}};
    below = dc_part_from_world(layout->level, part->part, &part->before, &below);
    for (int i = 0; i < 3; i++) {
        if (fabs(now.v[i] - was.v[i]) > FASTEST_PART) {
            return false;
        }
    }
    bool rides = under > 0.0 && dc_layout_meets_part(layout, part->part, &was, &below, 0.0);
    dc_point carried = dc_part_to_world(layout->level, part->part, &part->pose, &was);
    if (!(rides || dc_layout_meets_part(layout, part->part, &was, &now, DC_SKIN)) ||
        dc_layout_meets_others(layout, part->part, point, &carried, DC_SKIN)) {
        return false;
    }
    *point = carried;
    return rides;
}

/* The way from the particle to its box counts too. Far from the origin, rounding can leave a gap between them. */
static bool box_meets(const dc_batch *batch, uint32_t column, uint32_t index, const int32_t origin[3],
                      const dc_point *at, const dc_bounds *bounds) {
    dc_free_box box = dc_box_read(dc_words(batch, column) + index, batch->stride);
    bool meets = true;
    for (uint32_t i = 0; i < 3; i++) {
        double middle =
            (double)origin[i] * DC_STEPS_PER_UNIT + (double)dc_from_bits(box.words[i] & ~DC_BOX_REACH) * DC_LEVEL_GRID;
        double reach = box.words[i] & DC_BOX_REACH;
        meets &= DC_MIN(middle - reach, at->v[i]) - DC_BOX_MARGIN <= bounds->high[i] &&
                 DC_MAX(middle + reach, at->v[i]) + DC_BOX_MARGIN >= bounds->low[i];
    }
    return meets;
}

void dc_batch_meet_parts(const dc_ledger *ledger, const dc_plan *plan, const dc_batch *batch) {
    const dc_layout *layout = &ledger->layout;
    for (uint32_t index = 0; index < batch->count; index++) {
        const int32_t *origin = ledger->sources[dc_words(batch, DC_COLUMN_SLOT)[index]].origin;
        float at[3];
        read_place(batch, index, at);
        dc_point point = dc_point_at(origin, at);
        if (box_meets(batch, plan->free_box, index, origin, &point, &layout->changed_bounds)) {
            dc_box_write(dc_words(batch, plan->free_box) + index, batch->stride, &(dc_free_box){0});
        }
        float clearance = plan->stores_size ? dc_floats(batch, DC_COLUMN_SIZE)[index] * plan->emitter->motion.clearance
                                            : dc_floats(batch, DC_COLUMN_BIRTH_SIZE)[index] * plan->step.clearance;
        int32_t reach = dc_whole_steps(1.5 * clearance * DC_LEVEL_GRID) + 16 * DC_SKIN;
        dc_bounds near = dc_bounds_round(&point, reach);
        if (!dc_bounds_meet(&near, &layout->changed_bounds)) {
            continue;
        }
        uint32_t *clock = &dc_words(batch, DC_COLUMN_CLOCK)[index];
        bool rides = false;
        for (uint32_t placed = 0; placed < layout->placed_count; placed++) {
            const dc_placed_part *part = &layout->placed[placed];
            rides |= part->moved && take_along(layout, part, *clock & DC_CLOCK_RESTING ? reach : 0, &point);
        }
        write_place(batch, index, origin, &point);
        dc_words(batch, plan->free_box)[index] = 0;
        *clock &= rides ? UINT32_MAX : ~DC_CLOCK_RESTING;
    }
}
