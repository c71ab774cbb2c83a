/* Works out an emitter's recipe for one effect and one tick, so that the kernel has only numbers to deal with. */
#include "lib/base/support.h"
#include "lib/sim/kernel/walls.h"
#include "lib/sim/world/site.h"

DC_INLINE float held(const dc_scope *scope, dc_number number) {
    return dc_clampf(dc_evaluate(scope, number), -DC_MAX_MAGNITUDE, DC_MAX_MAGNITUDE);
}

DC_INLINE dc_spread spread_of(const dc_scope *scope, const dc_range *range) {
    float low = held(scope, range->low);
    return (dc_spread){low, held(scope, range->high) - low};
}

static void prepare_transform(dc_spawn *spawn, const dc_live *live, const dc_scope *scope) {
    const dc_plan *plan = spawn->plan;
    const dc_placement *placement = &plan->emitter->placement;
    dc_frame outer;
    if (plan->generation == 0 || dc_rig_bond(plan->rig, DC_POSITION) == DC_BOND_NEVER) {
        dc_live_anchor(spawn->pack, live, scope, placement->align, plan->emitter->anchor, placement->offset,
                       spawn->offset, &outer);
        dc_live_add_place(live, placement->align, spawn->offset, spawn->at);
    } else {
        dc_live_offset(spawn->pack, live, scope, placement->align, placement->offset, spawn->at, &outer);
    }
    dc_frame turn = plan->turned ? dc_frame_multiply(&outer, &plan->rotation) : outer;
    float line[3];
    bool is_line = plan->emitter->shape.kind == DC_SHAPE_LINE;
    if (is_line) {
        dc_spawn_prepare_line(spawn, live, line, &turn);
    }
    float largest = 0.0F;
    for (int axis = 0; axis < 3; axis++) {
        float scale = placement->scale[axis];
        if (placement->scaling != DC_SCALING_LOCAL) {
            scale = dc_clampf(scale * placement->outer_scale[axis] * scope->scale, -DC_MAX_MAGNITUDE, DC_MAX_MAGNITUDE);
        }
        largest = dc_maxf(largest, dc_absf(scale));
        for (int i = 0; i < 3; i++) {
            spawn->place.axis[axis][i] = turn.axis[axis][i] * scale;
        }
    }
    bool whole = placement->scaling != DC_SCALING_SHAPE;
    spawn->launch = whole ? spawn->place : turn;
    if (is_line) {
        memcpy(spawn->place.axis[1], line, sizeof line);
    }
    largest = whole && dc_rig_bond(plan->rig, DC_SCALE) == DC_BOND_NEVER ? largest : 1.0F;
    spawn->scale = plan->timed && placement->scaling == DC_SCALING_HIERARCHY ? dc_maxf(scope->scale, 1.0e-3F) : 1.0F;
    spawn->diameter.low *= largest;
    spawn->diameter.width *= largest;
    if (plan->emitter->birth.lean != 0.0F && live->pose.aim != DC_AIM_NONE) {
        dc_live_heading(spawn->pack, live, spawn->lean);
        for (int i = 0; i < 3; i++) {
            spawn->lean[i] *= plan->emitter->birth.lean * largest;
        }
    }
}

/* A moving arc's place, within two laps so that ping-pong knows its way. Doubles keep an hour-old clock exact. */
static void prepare_arc(dc_spawn *spawn, const dc_births *births) {
    const dc_shape *shape = &spawn->plan->emitter->shape;
    if (shape->arc_mode == DC_ARC_LOOP || shape->arc_mode == DC_ARC_PING_PONG) {
        double laps = (double)births->clock * shape->arc_speed / (2 * DC_TICK_RATE);
        spawn->arc_phase = (float)(laps - (double)(int64_t)laps) * 2.0F + 4.0F;
        spawn->arc_sweep = births->burst ? 0.0F : dc_clampf(shape->arc_speed * DC_DT, -1.0F, 1.0F);
        if (spawn->plan->timed) {
            float step = dc_minf(births->rest_step, 1.0F);
            float since = births->burst ? -births->rest : 1.0F - births->rest - step;
            spawn->arc_phase += dc_clampf(shape->arc_speed * DC_DT, -1.0F, 1.0F) * since;
            spawn->arc_sweep *= step * (float)births->count;
        }
    }
}

void dc_spawn_prepare(dc_spawn *spawn, const dc_ledger *ledger, const dc_births *births) {
    const dc_live *live = &ledger->lives[births->slot];
    const dc_plan *plan = &ledger->pack->plans[births->emitter];
    const dc_birth *birth = &plan->emitter->birth;
    const dc_shape *shape = &plan->emitter->shape;
    const dc_scope *scope = births->scope;
    memset(spawn, 0, sizeof *spawn);
    spawn->plan = plan;
    spawn->pack = ledger->pack;
    dc_spawn_fill_site(spawn, ledger, births);
    spawn->angle = dc_clampf(dc_evaluate(scope, shape->angle), -0.5F, 0.5F);
    spawn->scatter = dc_clampf(dc_evaluate(scope, birth->scatter), 0.0F, 1.0F);
    spawn->life = spread_of(scope, &birth->life);
    spawn->speed = spread_of(scope, &birth->speed);
    spawn->diameter = spread_of(scope, &birth->size);
    spawn->turn = spread_of(scope, &birth->angle);
    /* The ledger counts on this bound to know when the effect has finished. */
    uint32_t longest = dc_is_child_with_life_formula(plan) ? live->child_life : dc_longest_life(plan, scope);
    spawn->longest_life = (float)(plan->features & DC_DOES_RING ? DC_MAX_HORIZON : longest);
    for (int i = 0; i < 3; i++) {
        spawn->size[i] = held(scope, shape->size[i]);
        spawn->velocity[i] = spread_of(scope, &birth->velocity[i]);
        spawn->has_velocity |= spawn->velocity[i].low != 0.0F || spawn->velocity[i].width != 0.0F;
    }
    for (int i = 0; plan->tint && i < 4; i++) {
        spawn->tint |= (uint32_t)dc_round(dc_clampf(dc_evaluate(scope, birth->tint[i]), 0.0F, 1.0F) * 255.0F) << 8 * i;
    }
    /* A game that moves an effect and then asks for a burst wants it there, though the effect is still on its way. */
    dc_live arrived;
    if (births->asked && !plan->is_local && dc_live_look_ahead(ledger, live, &arrived)) {
        live = &arrived;
    }
    prepare_transform(spawn, live, scope);
    dc_spawn_prepare_travel(spawn, ledger, births);
    prepare_arc(spawn, births);
}

void dc_spawn_prepare_due(dc_spawn *spawn, const dc_ledger *ledger, const dc_births *births) {
    const dc_live *live = &ledger->lives[births->slot];
    dc_scope scope = dc_live_scope(ledger->pack, live, ledger->head.tick - live->start);
    scope.progress = births->progress;
    dc_births scoped = *births;
    scoped.scope = &scope;
    dc_spawn_prepare(spawn, ledger, &scoped);
}

static void confine_one(const dc_spawn *spawn, const dc_room *room, const dc_batch *batch, uint32_t born) {
    uint32_t index = batch->count - spawn->count + born;
    dc_passage passage = {.size = dc_floats(batch, DC_COLUMN_SIZE)[index],
                          .luck = dc_mix32(~dc_words(batch, DC_COLUMN_KEY)[index])};
    for (uint32_t i = 0; i < 3; i++) {
        passage.origin[i] = spawn->origin[i];
        passage.from[i] = spawn->at[i] + (spawn->parents ? spawn->parents->at[i][born] : 0.0F);
        passage.to[i] = dc_floats(batch, DC_COLUMN_X + i)[index];
        passage.velocity[i] = dc_floats(batch, DC_COLUMN_VX + i)[index];
    }
    if (!dc_room_hold_newborn(room, &passage)) {
        return;
    }
    for (uint32_t i = 0; i < 3; i++) {
        dc_floats(batch, DC_COLUMN_X + i)[index] = passage.to[i];
        dc_floats(batch, DC_COLUMN_VX + i)[index] = passage.velocity[i];
        for (uint32_t point = 0; spawn->plan->trail && point < DC_TRAIL_POINTS; point++) {
            dc_floats(batch, spawn->plan->trail + 3 * point + i)[index] = passage.to[i];
        }
    }
}

/* The box that holds the newborn and their sources. */
static void find_extents(const dc_spawn *spawn, const dc_batch *batch, float extents[3][2]) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float *births = dc_floats(batch, DC_COLUMN_X + axis) + batch->count - spawn->count;
        float *extent = extents[axis];
        extent[0] = extent[1] = births[0];
        for (uint32_t i = 0; i < spawn->count; i++) {
            float source = spawn->at[axis] + (spawn->parents ? spawn->parents->at[axis][i] : 0.0F);
            extent[0] = dc_minf(extent[0], dc_minf(births[i], source));
            extent[1] = dc_maxf(extent[1], dc_maxf(births[i], source));
        }
    }
}

static void confine_to_rooms(const dc_spawn *spawn, const dc_ledger *ledger, const dc_batch *batch) {
    bool carried = (spawn->plan->features & DC_DOES_CARRY) != 0;
    if (ledger->head.room_count == 0 || !(carried || (spawn->plan->held_at_birth && spawn->scene->has_solid_room))) {
        return;
    }
    float extents[3][2];
    find_extents(spawn, batch, extents);
    for (const dc_room *room = ledger->rooms; room < ledger->rooms + ledger->head.room_count; room++) {
        bool close = carried || room->solid;
        for (int i = 0; close && i < 3; i++) {
            float center = (float)(room->box.center[i] - spawn->origin[i]) * DC_UNIT;
            close = extents[i][0] < center + room->extent[i] && extents[i][1] > center - room->extent[i];
        }
        if (close) {
            for (uint32_t born = 0; born < spawn->count; born++) {
                confine_one(spawn, room, batch, born);
            }
            find_extents(spawn, batch, extents);
        }
    }
}

static void confine_effect(const dc_spawn *spawn, const dc_ledger *ledger, const dc_batch *batch) {
    confine_to_rooms(spawn, ledger, batch);
    if (ledger->layout.level && spawn->plan->held_at_birth) {
        dc_spawn_meet_level(spawn, batch);
    }
}

static bool have_one_site(const dc_gathered *lanes, uint32_t a, uint32_t b) {
    const uint32_t *slots = lanes->rows[DC_SPAWN_WORD(slot)];
    const uint32_t *first_ids = lanes->rows[DC_SPAWN_WORD(first_id)];
    return slots[a] == slots[b] && first_ids[a] == first_ids[b];
}

/* Each effect's share is confined as if it had just been born alone. */
static void confine_gathered(const dc_spawn *spawn, const dc_ledger *ledger, const dc_batch *batch) {
    const dc_gathered *lanes = spawn->gathered;
    dc_spawn own = *spawn;
    dc_batch so_far = *batch;
    so_far.count -= spawn->count;
    for (uint32_t lane = 0; lane < spawn->count; lane += own.count) {
        for (uint32_t row = 0; row < lanes->rows_used; row++) {
            own.words[row] = lanes->rows[row][lane];
        }
        own.count = 1;
        while (lane + own.count < spawn->count && have_one_site(lanes, lane, lane + own.count)) {
            own.count++;
        }
        so_far.count += own.count;
        confine_effect(&own, ledger, &so_far);
    }
}

void dc_spawn_confine(const dc_spawn *spawn, const dc_ledger *ledger, const dc_batch *batch) {
    if (ledger->head.room_count > 0 || ledger->layout.level) {
        (spawn->gathered ? confine_gathered : confine_effect)(spawn, ledger, batch);
    }
}

static void sample_grid(const dc_spawn *spawn, uint32_t id, uint32_t key, float at[3]) {
    const dc_shape *shape = &spawn->plan->emitter->shape;
    uint32_t index = shape->arc_mode == DC_ARC_RANDOM ? dc_mix32(key + DC_DRAW_SHAPE * DC_GOLDEN) : id;
    for (int i = 0; i < 3; i++) {
        uint32_t cells = shape->cells[i];
        at[i] = cells > 1 ? ((float)(index % cells) / (float)(cells - 1) - 0.5F) * spawn->size[i] : 0.0F;
        index /= cells;
    }
}

static void sample_mesh(const dc_spawn *spawn, uint32_t key, float at[3], float normal[3]) {
    const dc_mesh *mesh = &spawn->pack->tables.meshes[spawn->plan->emitter->shape.mesh];
    const float *areas = spawn->pack->areas + mesh->indices.first;
    float place = dc_draw(key, DC_DRAW_SHAPE);
    uint32_t low = 0;
    for (uint32_t high = mesh->indices.count / 3 - 1; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (place < areas[3 * middle]) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    dc_triangle triangle = dc_mesh_triangle(&spawn->pack->tables, mesh, low);
    float u = dc_draw(key, DC_DRAW_SHAPE + 1);
    float v = dc_draw(key, DC_DRAW_SHAPE + 2);
    if (u + v > 1.0F) {
        u = 1.0F - u;
        v = 1.0F - v;
    }
    float length = sqrtf(dc_maxf(dc_dot(triangle.normal, triangle.normal), 1.0e-30F));
    for (int i = 0; i < 3; i++) {
        at[i] = (triangle.corner[i] + triangle.edge[0][i] * u + triangle.edge[1][i] * v) * spawn->size[i];
        normal[i] = triangle.normal[i] / length;
    }
}

void dc_spawn_sample(const dc_spawn *spawn, uint32_t id, uint32_t key, float at[3], float normal[3]) {
    if (spawn->plan->emitter->shape.kind == DC_SHAPE_MESH) {
        sample_mesh(spawn, key, at, normal);
    } else {
        sample_grid(spawn, id, key, at);
        normal[0] = normal[1] = normal[2] = 0.0F;
    }
}
