/* What an emitter's particles must remember to be drawn between ticks. None of it changes a digest, so packs of every
 * format get it. */
#include "lib/base/support.h"
#include "lib/sim/kernel/look_back.h"
#include "lib/sim/maths/maths.h"

/* With only these, the last tick's path follows from the velocity. Any other feature has its last place kept. */
enum {
    RETRACEABLE = DC_DOES_SETTLE | DC_DOES_MEAN | DC_DOES_SPIN | DC_DOES_RING | DC_DOES_TRAIL | DC_DOES_HEAT |
                  DC_DOES_ALPHA | DC_DOES_RICH_LOOK | DC_DOES_TWO_CURVES
};

#define LEAST_DAMPING 0.9F /* more drag than this bends the path too much within a tick */

static void plan_start(dc_plan *plan) {
    const dc_look *look = &plan->emitter->look;
    float color[4];
    dc_gradient_at(plan->tables, &look->color, 0.0F, 0.0F, color);
    float alpha = color[3] * dc_keys_at(plan->tables, look->alpha.keys, 0.0F);
    bool shows = alpha * DC_COLOR_ONE > 0.5F && dc_keys_at(plan->tables, look->size_curve.keys, 0.0F) > 0.0F;
    bool is_certain = plan->flown || plan->trail || (plan->painted && plan->rig->fade_in.seconds > 0.0F);
    bool is_rich = (plan->features & (DC_DOES_RICH_LOOK | DC_DOES_TWO_CURVES)) || look->alpha.other.count;
    plan->start_varies = !is_certain && (is_rich || plan->rig);
    plan->starts_dark = is_certain || !shows;
}

void dc_plan_drawing(dc_plan *plan) {
    const dc_emitter *emitter = plan->emitter;
    const dc_look *look = &emitter->look;
    const dc_range *life = &emitter->birth.life;
    bool streak = emitter->drawing.form == DC_FORM_STREAK;
    bool posed = plan->pose && emitter->rig;
    bool retraceable = !(plan->features & ~(uint32_t)RETRACEABLE) && plan->damping >= LEAST_DAMPING && !plan->pose;
    /* A parent keeps the same place for its children, unless a rig or its effect moves the one and not the other. */
    bool has_it = plan->before && !dc_has_rig_pass(plan) && !plan->is_local;
    bool needs_it = streak || !retraceable;
    plan->last_place = has_it && needs_it ? plan->before : dc_plan_add_columns(plan, needs_it, 3);
    plan->last_look = dc_plan_add_columns(plan, posed || plan->painted, DC_LOOK_COLUMNS);
    plan->last_axes = dc_plan_add_columns(plan, posed, DC_AXES_COLUMNS);
    plan->flown = dc_plan_add_columns(plan, streak, 1);
    plan->shows_speed = streak || look->size_by_speed.curve.keys.count || look->color_by_speed.curve.keys.count ||
                        look->heat_by_speed.curve.keys.count;
    bool brief = life->low.code || life->high.code ||
                 dc_minf(life->low.value, life->high.value) * DC_TICK_RATE < DC_BRIEF_TICKS + 1;
    bool lands = emitter->motion.ground == DC_GROUND_LAND || emitter->motion.walls == DC_WALLS_LAND;
    bool glimpsed = !emitter->rig || (emitter->drawing.form <= DC_FORM_STREAK && plan->rig->figure == DC_FIGURE_FORM);
    plan->may_die_young = emitter->pool != DC_POOL_WEATHER && glimpsed && (brief || lands);
    plan_start(plan);
    DC_ASSERT(plan->columns <= DC_MAX_COLUMNS);
}
