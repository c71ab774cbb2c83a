/* What each emitter does at a wall, and the second set of plans that a ledger runs while it is in a level. Only those
 * have the columns that collision needs, so a match on the open plain pays nothing for them. */
#include "lib/base/support.h"
#include "lib/sim/ledger/ledger_state.h"

#include <string.h>

static bool is_zero(const dc_range *range) {
    return !range->low.code && !range->high.code && range->low.value == 0.0F && range->high.value == 0.0F;
}

static bool travels(const dc_plan *plan) {
    const dc_birth *birth = &plan->emitter->birth;
    const uint32_t movers = DC_DOES_FORCE | DC_DOES_TURBULENCE | DC_DOES_ATTRACTION | DC_DOES_DRIFT | DC_DOES_WIND |
                            DC_DOES_FLUTTER | DC_DOES_NOISE | DC_DOES_ROLL | DC_DOES_ORBIT | DC_DOES_BUOYANCY |
                            DC_DOES_CARRY;
    bool moves = (plan->features & movers) || !is_zero(&birth->speed) || birth->inherit != 0.0F;
    for (int i = 0; i < 3; i++) {
        moves |= plan->pull[i] != 0.0F || !is_zero(&birth->velocity[i]);
    }
    return moves;
}

static uint32_t usual_walls(const dc_plan *plan) {
    uint32_t ground = plan->emitter->motion.ground;
    if (ground == DC_GROUND_STOP || ground == DC_GROUND_LAND) {
        return ground == DC_GROUND_STOP ? DC_WALLS_STOP : DC_WALLS_LAND;
    }
    bool falls = plan->pull[1] < 0.0F && !(plan->features & (DC_DOES_WIND | DC_DOES_FLUTTER));
    return !(plan->features & DC_DOES_CARRY) && (ground == DC_GROUND_BOUNCE || falls) ? DC_WALLS_BOUNCE
                                                                                      : DC_WALLS_SLIDE;
}

static void plan_walls(dc_plan *plan) {
    const dc_motion *motion = &plan->emitter->motion;
    bool asked = motion->walls != DC_WALLS_USUAL || (plan->features & (DC_DOES_GROUND | DC_DOES_CARRY));
    /* A wall would tear apart a figure that is built of posed particles. */
    bool passes = motion->walls == DC_WALLS_PASS || (plan->features & DC_DOES_PLANAR) || (plan->pose && !asked);
    uint32_t walls = motion->walls == DC_WALLS_USUAL ? usual_walls(plan) : motion->walls;
    plan->walls =
        (uint8_t)(passes || plan->pool == DC_POOL_WEATHER || !(asked || travels(plan)) ? DC_WALLS_PASS : walls);
    plan->held_at_birth = !passes;
    plan->bounce = motion->ground == DC_GROUND_PASS ? 0.3F : motion->bounce;
    plan->friction = motion->ground == DC_GROUND_PASS ? 0.4F : motion->friction;
    plan->watched |= plan->walls == DC_WALLS_LAND;
}

/* A look is stored if the simulation reads it, or if it follows from more than the clock and the key. A velocity is
 * changed by a contact after the look has read it, and a landing wipes the life. */
static void plan_stored_look(dc_plan *plan) {
    const dc_look *look = &plan->emitter->look;
    bool by_speed = look->size_by_speed.curve.keys.count || look->color_by_speed.curve.keys.count ||
                    look->heat_by_speed.curve.keys.count;
    bool lands = plan->emitter->motion.ground == DC_GROUND_LAND || plan->walls == DC_WALLS_LAND;
    plan->stores_size = plan->stores_look = by_speed || lands || dc_has_rig_pass(plan) || plan->pool == DC_POOL_SIGHT;
}

static void plan_smoke(dc_pack *pack) {
    const dc_tables *tables = &pack->tables;
    for (const dc_plan *plan = pack->plans; plan < pack->plans + tables->emitters_count; plan++) {
        if (plan->pool == DC_POOL_SIGHT) {
            const dc_range *life = &plan->emitter->birth.life;
            uint32_t ticks = life->low.code || life->high.code ? DC_MAX_HORIZON : dc_longest_life(plan, NULL);
            pack->longest_smoke = DC_MAX(pack->longest_smoke, ticks);
            pack->effect_plans[plan->effect].blocks_sight = true;
        }
    }
    for (uint32_t effect = 0; effect < tables->effects_count; effect++) {
        dc_slice cues = tables->effects[effect].cues;
        for (const dc_cue *cue = tables->cues + cues.first; cue < tables->cues + cues.first + cues.count; cue++) {
            pack->effect_plans[effect].moves_smoke |= cue->kind == DC_CUE_SHOCK || cue->kind == DC_CUE_CRATER ||
                                                      (cue->kind == DC_CUE_MARK && cue->mode == DC_MARK_CRATER);
        }
    }
}

dc_status dc_pack_plan_walls(dc_pack *pack, dc_error *error) {
    size_t count = pack->tables.emitters_count;
    plan_smoke(pack);
    pack->on_plain = pack->in_level = pack;
    for (size_t i = 0; i < count; i++) {
        pack->plans[i].walls = DC_WALLS_PASS;
        if (pack->tables.format >= 2) {
            plan_walls(&pack->plans[i]);
        }
        plan_stored_look(&pack->plans[i]);
    }
    if (pack->tables.format == 1) {
        return DC_OK;
    }
    dc_pack *twin = dc_allocate_raw(&pack->allocator, 1, sizeof *twin + count * sizeof(dc_plan));
    if (!twin) {
        return DC_FAIL_MEMORY(error);
    }
    pack->in_level = pack->twin = twin;
    *twin = *pack;
    twin->plans = memcpy(twin + 1, pack->plans, count * sizeof(dc_plan));
    for (dc_plan *plan = twin->plans; plan < twin->plans + count; plan++) {
        plan->parent = plan->parent ? twin->plans + (plan->parent - pack->plans) : NULL;
        if (!plan->last_place) {
            /* A bounce cannot be traced back from the velocity after it. */
            plan->last_place = dc_plan_add_columns(plan, plan->walls != DC_WALLS_PASS, 3);
        }
        plan->free_box =
            dc_plan_add_columns(plan, plan->walls != DC_WALLS_PASS, DC_WALL_COLUMNS - (plan->walls != DC_WALLS_SLIDE));
        DC_ASSERT(plan->columns <= DC_MAX_COLUMNS);
    }
    return DC_OK;
}
