#include "lib/sim/pack/plan.h"

#include "lib/base/bytes.h"
#include "lib/base/support.h"
#include "lib/sim/ledger/ledger_state.h"
#include "lib/sim/maths/maths.h"

#include <stdlib.h>

static bool any(const float vector[3]) {
    return vector[0] != 0.0F || vector[1] != 0.0F || vector[2] != 0.0F;
}

static bool has_keys(const dc_curve *curve) {
    return curve->keys.count || curve->other.count;
}

static uint32_t when(bool holds, uint32_t feature) {
    return holds ? feature : 0;
}

static uint32_t motion_features(const dc_emitter *emitter) {
    const dc_motion *motion = &emitter->motion;
    uint32_t flags = emitter->flags;
    bool curved =
        has_keys(&motion->force_curve[0]) || has_keys(&motion->force_curve[1]) || has_keys(&motion->force_curve[2]);
    uint32_t features =
        when(any(motion->force) && (curved || (flags & DC_EMITTER_LOCAL_FORCE)), DC_DOES_FORCE) |
        when(motion->buoyancy != 0.0F && has_keys(&motion->buoyancy_curve), DC_DOES_BUOYANCY) |
        when(motion->turbulence != 0.0F, DC_DOES_TURBULENCE) | when(motion->attraction != 0.0F, DC_DOES_ATTRACTION) |
        when(motion->limit != 0.0F || (flags & DC_EMITTER_LIMIT_AXES), DC_DOES_LIMIT) |
        when(has_keys(&motion->pace), DC_DOES_PACE) | when(any(motion->drift), DC_DOES_DRIFT) |
        when(motion->wind != 0.0F, DC_DOES_WIND) | when(motion->flutter != 0.0F, DC_DOES_FLUTTER) |
        when(motion->noise != 0.0F, DC_DOES_NOISE) | when(motion->roll != 0.0F, DC_DOES_ROLL) |
        when(motion->orbit != 0.0F, DC_DOES_ORBIT) |
        when((flags & DC_EMITTER_ROTATES) && (motion->spin[0] != 0.0F || motion->spin[1] != 0.0F), DC_DOES_SPIN) |
        when(motion->ground != DC_GROUND_PASS, DC_DOES_GROUND) | when(flags & DC_EMITTER_CARRIED, DC_DOES_CARRY) |
        when(flags & DC_EMITTER_PLANAR, DC_DOES_PLANAR) |
        when(flags & (DC_EMITTER_RING_PAUSE | DC_EMITTER_RING_LOOP), DC_DOES_RING) |
        when(emitter->drawing.form == DC_FORM_TRAIL, DC_DOES_TRAIL);
    bool turns = ((features & DC_DOES_FORCE) && (flags & DC_EMITTER_LOCAL_FORCE)) ||
                 ((features & DC_DOES_DRIFT) && (flags & DC_EMITTER_LOCAL_DRIFT)) ||
                 ((flags & DC_EMITTER_LIMIT_AXES) && (flags & DC_EMITTER_LOCAL_LIMIT));
    /* A speed that has shrunk by e^-25 still has a normal square. */
    bool long_lived = emitter->birth.life.low.code || emitter->birth.life.high.code || (features & DC_DOES_RING);
    float life = long_lived ? 120.0F : dc_maxf(emitter->birth.life.low.value, emitter->birth.life.high.value);
    bool decays = motion->drag * life > 20.0F || motion->drag > 20.0F || (features & (DC_DOES_LIMIT | DC_DOES_GROUND));
    return features | when(turns || (features & (DC_DOES_ATTRACTION | DC_DOES_ORBIT)), DC_DOES_EMITTER_PLACE) |
           when(decays, DC_DOES_SETTLE);
}

static uint32_t look_features(const dc_emitter *emitter) {
    const dc_look *look = &emitter->look;
    bool rich = (emitter->flags & (DC_EMITTER_AXES | DC_EMITTER_TINTED)) || has_keys(&look->palette) ||
                has_keys(&look->size_by_speed.curve) || has_keys(&look->color_by_speed.curve);
    return when(look->heat != 0.0F, DC_DOES_HEAT) | when(has_keys(&look->alpha), DC_DOES_ALPHA) |
           when(rich, DC_DOES_RICH_LOOK) |
           when(look->size_curve.other.count || look->color.other.count, DC_DOES_TWO_CURVES);
}

uint8_t dc_plan_add_columns(dc_plan *plan, bool wanted, uint8_t count) {
    if (!wanted) {
        return 0;
    }
    plan->columns += count;
    return plan->columns - count;
}

static void plan_curves(dc_plan *plan) {
    static const dc_key one = {0, 1, 0};
    static const dc_color_key white = {0, {1, 1, 1, 1}, {0, 0, 0, 0}};
    dc_slice size = plan->emitter->look.size_curve.keys;
    dc_slice color = plan->emitter->look.color.keys;
    plan->size_keys = size.count ? plan->tables->keys + size.first : &one;
    plan->size_key_count = DC_MAX(size.count, 1);
    plan->color_keys = color.count ? plan->tables->color_keys + color.first : &white;
    plan->color_key_count = DC_MAX(color.count, 1);
}

static bool any_varies(const dc_tables *tables, const dc_number *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (dc_number_varies(tables, numbers[i])) {
            return true;
        }
    }
    return false;
}

static bool reads_the_clock(const dc_tables *tables, const dc_emitter *emitter) {
    const dc_birth *birth = &emitter->birth;
    const dc_emission *emission = &emitter->emission;
    const dc_range ranges[] = {birth->life,        birth->speed,       birth->size,       birth->angle,
                               birth->velocity[0], birth->velocity[1], birth->velocity[2]};
    const dc_number others[] = {emission->when, emission->rate, emission->per_metre, emitter->shape.angle,
                                birth->scatter};
    bool varies = emitter->shape.arc_mode == DC_ARC_LOOP || emitter->shape.arc_mode == DC_ARC_PING_PONG ||
                  any_varies(tables, others, DC_COUNT(others)) || any_varies(tables, birth->tint, 4) ||
                  any_varies(tables, emitter->shape.size, 3) || any_varies(tables, emitter->placement.offset, 3);
    for (size_t i = 0; i < DC_COUNT(ranges) + emission->bursts.count; i++) {
        dc_range range =
            i < DC_COUNT(ranges) ? ranges[i] : tables->bursts[emission->bursts.first + i - DC_COUNT(ranges)].count;
        varies |= dc_number_varies(tables, range.low) || dc_number_varies(tables, range.high);
    }
    return varies;
}

static void plan_emitter(dc_pack *pack, uint32_t effect, uint32_t index) {
    const dc_tables *tables = &pack->tables;
    const dc_emitter *emitter = &tables->emitters[index];
    const dc_motion *motion = &emitter->motion;
    const float *rotation = emitter->placement.rotation;
    const char *name = tables->strings + emitter->name;
    dc_plan *plan = &pack->plans[index];
    *plan = (dc_plan){.emitter = emitter,
                      .tables = tables,
                      .features = motion_features(emitter) | look_features(emitter),
                      .columns = DC_COMMON_COLUMNS,
                      .pool = (uint8_t)emitter->pool,
                      .damping = dc_maxf(1.0F - motion->drag * DC_DT, 0.0F),
                      .kick = DC_DT,
                      .effect = effect,
                      .first_child = DC_NONE,
                      .next_sibling = DC_NONE,
                      .name_hash = (uint32_t)dc_hash_bytes(name, strlen(name), 0),
                      .turned = any(rotation),
                      .watched = motion->ground == DC_GROUND_LAND,
                      .when_varies = dc_number_varies(tables, emitter->emission.when),
                      .rotation = dc_frame_from_quaternion(rotation)};
    plan->is_local = (emitter->flags & DC_EMITTER_LOCAL) != 0;
    plan->is_shoved = (plan->features & DC_DOES_CARRY) && !(emitter->flags & DC_EMITTER_STEADFAST);
    plan->angle = dc_plan_add_columns(plan, emitter->flags & DC_EMITTER_ROTATES, 1);
    plan->origin = dc_plan_add_columns(plan, plan->features & (DC_DOES_GROUND | DC_DOES_CARRY), 3);
    dc_plan_add_columns(plan, plan->features & DC_DOES_GROUND, 1);
    plan->tint = dc_plan_add_columns(plan, emitter->flags & DC_EMITTER_TINTED, 1);
    plan->early = dc_plan_add_columns(plan, emitter->emission.prewarm, 1);
    plan->trail = dc_plan_add_columns(plan, plan->features & DC_DOES_TRAIL, 3 * DC_TRAIL_POINTS);
    for (int i = 0; i < 3; i++) {
        float pull = plan->features & DC_DOES_FORCE ? 0.0F : motion->force[i];
        if (i == 1) {
            pull += (plan->features & DC_DOES_BUOYANCY ? 0.0F : motion->buoyancy) - motion->gravity;
        }
        plan->pull[i] = pull * DC_DT;
    }
    plan_curves(plan);
    dc_plan *parent = NULL;
    if (emitter->emission.trigger != DC_ON_TIMELINE) {
        parent = &pack->plans[tables->effects[effect].emitters.first + emitter->emission.parent];
        plan->generation = parent->generation + 1;
        plan->next_sibling = parent->first_child;
        parent->first_child = index;
        parent->watched |= emitter->emission.trigger != DC_ON_BIRTH;
        plan->follows_parent = reads_the_clock(tables, emitter);
        pack->effect_plans[effect].has_offspring = true;
    }
    if (tables->format >= 2) {
        dc_plan_time(plan, parent);
    }
    dc_plan_rig(plan, parent);
    dc_plan_births(plan, parent);
    pack->effect_plans[effect].generations = DC_MAX(pack->effect_plans[effect].generations, plan->generation);
    pack->effect_plans[effect].has_beams |= emitter->drawing.form == DC_FORM_BEAM;
    pack->effect_plans[effect].has_weather |= emitter->pool == DC_POOL_WEATHER;
}

/* With the effect's standard values, the first variant, and scale 1. */
static void plan_times(dc_pack *pack, uint32_t index) {
    const dc_tables *tables = &pack->tables;
    const dc_effect *effect = &tables->effects[index];
    dc_effect_plan *plan = &pack->effect_plans[index];
    dc_live live = {.effect = (uint16_t)index, .scale = DC_SCALE_ONE};
    for (uint32_t i = 0; i < effect->values.count; i++) {
        live.values[i] = tables->values[effect->values.first + i].standard;
    }
    live.child_life = dc_live_child_life(pack, &live);
    dc_scope scope = dc_live_scope(pack, &live, 0);
    dc_counter counters[DC_MAX_EMITTERS];
    bool lasts = dc_live_schedule(pack, &live, counters) == DC_NONE;
    uint64_t end = 0;
    for (uint32_t i = effect->emitters.first; i < effect->emitters.first + effect->emitters.count; i++) {
        if (pack->plans[i].generation == 0) {
            uint32_t parent_life[DC_POOLED_GENERATIONS] = {0};
            uint32_t life = dc_lineage_life(pack, &live, &pack->plans[i], &scope, parent_life);
            plan->horizon = DC_MAX(plan->horizon, life);
            end = DC_MAX(end, (uint64_t)counters[i - effect->emitters.first].last + life);
        }
    }
    for (uint32_t i = 0; i < effect->cues.count; i++) {
        const dc_cue *cue = &tables->cues[effect->cues.first + i];
        plan->has_lights |= cue->kind == DC_CUE_LIGHT;
        plan->has_kicks |= cue->kind == DC_CUE_SCREEN;
        uint64_t last = cue->times ? dc_cue_age(cue, cue->times - 1) : DC_NONE;
        plan->last_cue = (uint32_t)DC_MAX(plan->last_cue, DC_MIN(last, DC_NONE));
        end = DC_MAX(end, dc_cue_last_work(cue, &scope) + dc_cue_aftermath(cue, &scope));
    }
    plan->duration = lasts ? DC_NONE : (uint32_t)DC_MIN(end, DC_NONE - 1);
}

/* A bound on dc_ledger_reach, whatever values the events give. */
static uint32_t plan_longest_past(dc_pack *pack) {
    uint32_t longest[DC_MAX_GENERATIONS + 1] = {0};
    uint32_t parents[DC_MAX_GENERATIONS + 1] = {0};
    for (uint32_t i = 0; i < pack->tables.emitters_count; i++) {
        const dc_plan *plan = &pack->plans[i];
        uint32_t ticks = plan->longest_life;
        longest[plan->generation] = DC_MAX(longest[plan->generation], ticks);
        parents[plan->generation] = DC_MAX(parents[plan->generation], plan->first_child == DC_NONE ? 0 : ticks);
    }
    uint32_t horizon = 0;
    uint32_t margin = 0;
    for (int generation = 0; generation <= DC_MAX_GENERATIONS; generation++) {
        horizon = DC_MAX(horizon, margin + longest[generation]);
        margin += parents[generation];
        pack->deep_lives += generation >= DC_POOLED_GENERATIONS ? parents[generation] : 0;
    }
    return (horizon + margin) * (pack->tables.format >= 2 ? 2 : 1);
}

static int by_name(const void *a, const void *b) {
    const dc_name_entry *left = a;
    const dc_name_entry *right = b;
    int order = strcmp(left->name, right->name);
    return order != 0 ? order : (left->effect > right->effect) - (left->effect < right->effect);
}

static void plan_names(dc_pack *pack) {
    const dc_tables *tables = &pack->tables;
    for (uint32_t i = 0; i < tables->effects_count; i++) {
        pack->names[pack->name_count++] = (dc_name_entry){tables->strings + tables->effects[i].name, i};
    }
    for (uint32_t i = 0; i < tables->mappings_count; i++) {
        const dc_mapping *mapping = &tables->mappings[i];
        if (mapping->type == 0) {
            pack->names[pack->name_count++] = (dc_name_entry){tables->strings + mapping->detail, mapping->effect};
        }
    }
    qsort(pack->names, pack->name_count, sizeof *pack->names, by_name);
}

static void plan_areas(dc_pack *pack, const dc_mesh *mesh) {
    float *areas = pack->areas + mesh->indices.first;
    double total = 0;
    for (uint32_t i = 0; i < mesh->indices.count; i += 3) {
        dc_triangle triangle = dc_mesh_triangle(&pack->tables, mesh, i / 3);
        total += sqrtf(dc_dot(triangle.normal, triangle.normal));
        areas[i] = (float)total;
    }
    for (uint32_t i = 0; i < mesh->indices.count; i += 3) {
        areas[i] = total > 1.0e-20 ? areas[i] / (float)total : 1.0F;
    }
}

dc_triangle dc_mesh_triangle(const dc_tables *tables, const dc_mesh *mesh, uint32_t index) {
    const uint32_t *corners = tables->words + mesh->indices.first + 3 * index;
    const dc_vertex *a = &tables->vertices[mesh->vertices.first + corners[0]];
    dc_triangle triangle = {.corner = {a->x, a->y, a->z}};
    for (int i = 0; i < 2; i++) {
        const dc_vertex *b = &tables->vertices[mesh->vertices.first + corners[i + 1]];
        triangle.edge[i][0] = b->x - a->x;
        triangle.edge[i][1] = b->y - a->y;
        triangle.edge[i][2] = b->z - a->z;
    }
    dc_cross(triangle.edge[0], triangle.edge[1], triangle.normal);
    return triangle;
}

dc_status dc_pack_plan(dc_pack *pack, dc_error *error) {
    const dc_tables *tables = &pack->tables;
    pack->plans = dc_allocate(&pack->allocator, tables->emitters_count, sizeof *pack->plans);
    pack->effect_plans = dc_allocate(&pack->allocator, tables->effects_count, sizeof *pack->effect_plans);
    pack->names = dc_allocate(&pack->allocator, tables->effects_count + tables->mappings_count, sizeof *pack->names);
    pack->areas = dc_allocate(&pack->allocator, tables->words_count, sizeof *pack->areas);
    if (!pack->plans || !pack->effect_plans || !pack->names || !pack->areas || !dc_pack_plan_shorthand(pack)) {
        return DC_FAIL_MEMORY(error);
    }
    for (uint32_t effect = 0; effect < tables->effects_count; effect++) {
        dc_slice emitters = tables->effects[effect].emitters;
        for (uint32_t i = 0; i < emitters.count; i++) {
            plan_emitter(pack, effect, emitters.first + i);
        }
        for (uint32_t i = 0; i < emitters.count; i++) {
            dc_plan_drawing(&pack->plans[emitters.first + i]);
        }
        plan_times(pack, effect);
    }
    for (uint32_t i = 0; i < tables->meshes_count; i++) {
        plan_areas(pack, &tables->meshes[i]);
    }
    plan_names(pack);
    pack->longest_past = plan_longest_past(pack);
    return dc_pack_plan_walls(pack, error);
}
