/* What format 2 changes in an emitter's plan: exact steps, births inside a tick, and forces that follow the scale.
 * A plan of format 1 gets none of it, and so keeps release 1's arithmetic. */
#include "lib/sim/ledger/ledger_state.h"

#define MOST_DRAG 10.0F /* a tick; it leaves a 22,000th of the velocity */

/* With a constant acceleration a and a drag k, v(t) = a / k + (v - a / k) e^-kt. These figures make each tick land on
 * that curve and on its integral, so a path is the same at any time scale. The series avoid cancelling for small k. */
static void plan_exact_step(dc_plan *plan) {
    const dc_motion *motion = &plan->emitter->motion;
    float x = dc_minf(motion->drag * DC_DT, MOST_DRAG);
    float series = 1.0F + x * (0.5F + x * (1.0F / 6.0F + x * (1.0F / 24.0F + x * (1.0F / 120.0F))));
    float gain = x < 0.25F ? series : (dc_exp(x) - 1.0F) / x;
    plan->damping = 1.0F / (1.0F + x * gain);
    plan->kick = gain * DC_DT;
    plan->old_share = x < 0.25F ? 0.5F - x / 12.0F : (1.0F - 1.0F / gain) / x;
    float kept = (1.0F - plan->old_share) * plan->damping;
    plan->stride = (plan->old_share + kept) * DC_DT;
    bool pulled = false;
    for (int i = 0; i < 3; i++) {
        plan->own_pull[i] = plan->features & DC_DOES_FORCE ? 0.0F : motion->force[i] * plan->kick;
        if (i == 1 && !(plan->features & DC_DOES_BUOYANCY)) {
            plan->own_pull[i] += motion->buoyancy * plan->kick;
        }
        plan->pull[i] = plan->own_pull[i] - (i == 1 ? motion->gravity * plan->kick : 0.0F);
        plan->lead[i] = plan->pull[i] * kept * DC_DT;
        pulled |= plan->own_pull[i] != 0.0F;
    }
    const uint32_t forces = DC_DOES_FORCE | DC_DOES_BUOYANCY | DC_DOES_TURBULENCE | DC_DOES_ATTRACTION;
    bool accelerates = pulled || x > 0.0F || motion->gravity != 0.0F || (plan->features & forces);
    /* A limit holds from the first tick, so the velocity from before it must not count. */
    plan->features |= accelerates && !(plan->features & DC_DOES_LIMIT) ? DC_DOES_MEAN : 0;
    plan->features |= plan->features & (forces | DC_DOES_PACE | DC_DOES_DRIFT | DC_DOES_ORBIT) ? DC_DOES_MIDWAY : 0;
    if (pulled || (plan->features & (forces | DC_DOES_LIMIT | DC_DOES_DRIFT | DC_DOES_FLUTTER | DC_DOES_NOISE))) {
        plan->features |= DC_DOES_SCALE;
        plan->scale = dc_plan_add_columns(plan, true, 1);
    }
}

/* No value of the keys is further from 0. A particle's last tick can take it past the end of its life, at most twice
 * as far. With `signs` only the values above 0 count. */
static float largest_of_keys(const dc_tables *tables, dc_slice slice, bool signs) {
    float largest = slice.count ? 0.0F : 1.0F;
    for (uint32_t i = 0; i < slice.count; i++) {
        const dc_key *key = &tables->keys[slice.first + i];
        const float ends[2] = {i > 0 ? key->from : 0.0F, i + 1 < slice.count ? key[1].from : 2.0F};
        for (int k = 0; k < 2; k++) {
            float value = key->base + key->slope * ends[k];
            float rounding = (dc_absf(key->base) + dc_absf(key->slope)) * 1.0e-5F;
            largest = dc_maxf(largest, (signs ? value : dc_absf(value)) + rounding);
        }
    }
    return largest;
}

static float largest_of_curve(const dc_tables *tables, const dc_curve *curve, bool signs) {
    float other = curve->other.count ? largest_of_keys(tables, curve->other, signs) : 0.0F;
    return dc_maxf(largest_of_keys(tables, curve->keys, signs), other);
}

/* As a share of the size at birth, with room for rounding. It leaves out a size that follows the speed. */
static float largest_size(const dc_plan *plan) {
    const dc_look *look = &plan->emitter->look;
    float longest = plan->emitter->flags & DC_EMITTER_AXES ? 0.0F : 1.0F;
    for (int i = 0; i < 3 && (plan->emitter->flags & DC_EMITTER_AXES); i++) {
        float axis = dc_maxf(dc_absf(look->axes[i][0]), dc_absf(look->axes[i][1]));
        longest = dc_maxf(longest, axis * largest_of_curve(plan->tables, &look->axis_curve[i], false));
    }
    return dc_minf(1.01F * longest * largest_of_curve(plan->tables, &look->size_curve, true), 1.0e24F);
}

/* It is exact for one tick and for DC_RING_TICKS. A strong drag has left too little of the velocity to go by. */
static void plan_way_back(dc_plan *plan) {
    float undamping = 1.0F / dc_maxf(plan->damping, 0.8F);
    float last = undamping * plan->stride * (float)DC_TICK_RATE;
    float sum = 0.0F;
    for (int i = 0; i < DC_RING_TICKS; i++) {
        sum = sum * undamping + last;
    }
    plan->step.flown[1] = (sum / DC_RING_TICKS - last) / (DC_RING_TICKS - 1);
    plan->step.flown[0] = last - plan->step.flown[1];
}

static void plan_short_step(dc_plan *plan) {
    const dc_motion *motion = &plan->emitter->motion;
    dc_step_plan *step = &plan->step;
    float kept = (1.0F - plan->old_share) * plan->damping * DC_DT;
    step->settling = plan->features & DC_DOES_SETTLE ? DC_SETTLING : 0.0F;
    for (int i = 0; i < 3; i++) {
        float gravity = plan->pull[i] - plan->own_pull[i];
        step->gain[i] = gravity * plan->damping + step->settling;
        step->lead[i] = gravity * kept;
        step->own_gain[i] = plan->own_pull[i] * plan->damping;
        step->own_lead[i] = plan->own_pull[i] * kept;
    }
    step->blown = motion->wind * DC_DT;
    step->clearance = motion->clearance > 0.0F ? motion->clearance * largest_size(plan) : 0.0F;
    step->only_rises = plan->own_pull[0] == 0.0F && plan->own_pull[2] == 0.0F;
    step->ground_is_flat = (plan->emitter->flags & DC_EMITTER_FLAT_GROUND) != 0;
    bool spins = (plan->features & DC_DOES_SPIN) != 0;
    step->spin_varies = spins && (motion->spin_curve.keys.count || motion->spin_curve.other.count ||
                                  motion->spin_by_speed.curve.keys.count);
    plan->turn = dc_plan_add_columns(plan, spins && !step->spin_varies && !(plan->features & DC_DOES_GROUND), 1);
}

static bool is_given(dc_number number) {
    return number.code != 0 || number.value > 0.0F;
}

static bool bears_inside_ticks(const dc_plan *plan) {
    const dc_emission *emission = &plan->emitter->emission;
    bool repeats = emission->cycles != 1;
    for (uint32_t i = 0; i < emission->bursts.count; i++) {
        repeats |= plan->tables->bursts[emission->bursts.first + i].cycles != 1;
    }
    return repeats || is_given(emission->rate) || is_given(emission->per_metre);
}

static void plan_parent(dc_plan *plan, dc_plan *parent) {
    const dc_emission *emission = &plan->emitter->emission;
    bool alive = emission->trigger == DC_ON_ALIVE;
    bool lands = parent->emitter->motion.ground == DC_GROUND_LAND &&
                 (emission->trigger == DC_ON_LANDING || emission->trigger == DC_ON_DEATH);
    if (!parent->before && (alive || lands || parent->phase_mask)) {
        parent->before = dc_plan_add_columns(parent, true, 3);
    }
    if (!parent->odometer && alive && is_given(emission->per_metre)) {
        parent->odometer = dc_plan_add_columns(parent, true, 1);
    }
    plan->phase_mask |= lands ? DC_PHASES - 1 : parent->phase_mask;
    plan->early = dc_plan_add_columns(plan, parent->early, 1);
}

void dc_plan_time(dc_plan *plan, dc_plan *parent) {
    const dc_emitter *emitter = plan->emitter;
    plan->timed = true;
    plan_exact_step(plan);
    plan_short_step(plan);
    plan_way_back(plan);
    plan->phase_mask = bears_inside_ticks(plan) ? DC_PHASES - 1 : 0;
    for (int i = 0; i < 3; i++) {
        plan->place_varies |= dc_number_varies(plan->tables, emitter->placement.offset[i]) ||
                              dc_number_varies(plan->tables, emitter->anchor[i]);
    }
    if (parent) {
        plan_parent(plan, parent);
    }
}
