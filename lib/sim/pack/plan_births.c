/* Fills in a dc_birth_plan. */
#include "lib/base/support.h"
#include "lib/sim/ledger/ledger_state.h"

#define INPUT(opcode) ((uint64_t)1 << (opcode))

static uint64_t opcodes_of(const dc_tables *tables, const dc_number *numbers, size_t count) {
    uint64_t found = 0;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t at = numbers[i].code; at != 0 && tables->code[at] != DC_X_END;) {
            found |= INPUT(tables->code[at]);
            at += 1 + dc_operand_words(tables->code[at]);
        }
    }
    return found;
}

/* Of all that dc_spawn_prepare works out. */
static uint64_t opcodes_of_figures(const dc_tables *tables, const dc_emitter *emitter) {
    const dc_birth *birth = &emitter->birth;
    const dc_range ranges[] = {birth->life,        birth->speed,       birth->size,       birth->angle,
                               birth->velocity[0], birth->velocity[1], birth->velocity[2]};
    uint64_t found = opcodes_of(tables, &emitter->shape.angle, 1) | opcodes_of(tables, &birth->scatter, 1) |
                     opcodes_of(tables, birth->tint, 4) | opcodes_of(tables, emitter->shape.size, 3) |
                     opcodes_of(tables, emitter->placement.offset, 3) | opcodes_of(tables, emitter->anchor, 3);
    for (size_t i = 0; i < DC_COUNT(ranges); i++) {
        found |= opcodes_of(tables, &ranges[i].low, 1) | opcodes_of(tables, &ranges[i].high, 1);
    }
    return found;
}

static bool is_given(dc_number number) {
    return number.code != 0 || number.value > 0.0F;
}

static void plan_figures(dc_plan *plan, uint64_t opcodes) {
    const dc_emitter *emitter = plan->emitter;
    const uint64_t unrepeatable =
        INPUT(DC_X_TIME) | INPUT(DC_X_PROGRESS) | INPUT(DC_X_HEIGHT) | INPUT(DC_X_RANDOM) | INPUT(DC_X_DISTANCE);
    bool arc_moves = emitter->shape.arc_mode == DC_ARC_LOOP || emitter->shape.arc_mode == DC_ARC_PING_PONG;
    plan->births.is_repeatable = !(opcodes & unrepeatable) && !arc_moves && emitter->shape.kind != DC_SHAPE_LINE;
    plan->births.reads_values = (opcodes & INPUT(DC_X_VALUE)) != 0;
    plan->births.reads_aim = (opcodes & INPUT(DC_X_AIMED)) || emitter->birth.lean != 0.0F ||
                             emitter->placement.align == DC_ALIGN_EFFECT || emitter->placement.align == DC_ALIGN_NORMAL;
    for (int i = 0; i < 3; i++) {
        plan->births.reads_aim |= emitter->anchor[i].code != 0 || emitter->anchor[i].value != 0.0F;
    }
}

static void plan_child(dc_plan *plan, dc_plan *parent, const dc_scope *scope) {
    const dc_emission *emission = &plan->emitter->emission;
    bool living = emission->trigger == DC_ON_ALIVE;
    bool only_steady_rate = !emission->rate.code && !is_given(emission->per_metre) && emission->bursts.count == 0 &&
                            emission->sequence.count == 0;
    uint64_t flow = only_steady_rate ? dc_flow(emission, scope, 0.0F) : DC_CARRY_ONE;
    parent->births.breeds_at_birth |= emission->trigger == DC_ON_BIRTH || (living && flow >= DC_CARRY_ONE);
    if (!living || !plan->births.has_fixed_timing) {
        return;
    }
    const dc_timing timing = plan->births.timing;
    if (emission->cycles == 1) {
        plan->births.oldest_parent = (uint32_t)DC_MIN((uint64_t)timing.delay + timing.duration, DC_NONE);
    }
    for (uint32_t age = 0; age < 64; age++) {
        uint32_t cycle = 0;
        uint32_t within = 0;
        bool runs =
            age >= timing.delay && dc_timing_locate(&timing, emission->cycles, age - timing.delay, &cycle, &within);
        plan->births.barren_ages |= (uint64_t)(!runs || flow * within % DC_CARRY_ONE + flow < DC_CARRY_ONE) << age;
    }
}

void dc_plan_births(dc_plan *plan, dc_plan *parent) {
    const dc_emitter *emitter = plan->emitter;
    const dc_emission *emission = &emitter->emission;
    const dc_scope constants = {.tables = plan->tables};
    uint64_t opcodes = opcodes_of_figures(plan->tables, emitter);
    plan_figures(plan, opcodes);
    if (!emitter->birth.life.low.code && !emitter->birth.life.high.code) {
        plan->births.fixed_life = dc_longest_life(plan, &constants);
    }
    plan->births.has_fixed_timing = !emission->delay.code && !emission->duration.code && !emission->period.code;
    if (plan->births.has_fixed_timing) {
        plan->births.timing = dc_emitter_timing(emission, &constants);
        plan->births.last_birth = dc_emitter_last_birth(plan, &plan->births.timing);
    }
    bool reads_progress = (opcodes | opcodes_of(plan->tables, &emission->rate, 1)) & INPUT(DC_X_PROGRESS);
    plan->births.is_plain_stream = is_given(emission->rate) && !is_given(emission->per_metre) && !reads_progress &&
                                   emission->sequence.count == 0 && !plan->when_varies;
    for (uint32_t i = 0; i < emission->bursts.count; i++) {
        plan->births.is_plain_stream &= plan->tables->bursts[emission->bursts.first + i].cycles == 1;
    }
    plan->births.is_shown_whole = emission->max_particles == 0 && emission->detail_cutoff < 0.999F;
    plan->births.oldest_parent = DC_NONE;
    plan->births.prewarm = emission->prewarm;
    plan->births.align = (uint8_t)emitter->placement.align;
    if (parent) {
        plan_child(plan, parent, &constants);
    }
}
