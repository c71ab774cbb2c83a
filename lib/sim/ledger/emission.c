/* Decides which particles are due, at full detail. Every viewer and the daemon keep the same counts. */
#include "lib/base/float_mode.h"
#include "lib/base/prefetch.h"
#include "lib/base/support.h"
#include "lib/sim/ledger/path.h"
#include "lib/sim/ledger/periods.h"
#include "lib/sim/ledger/sequence.h"
#include "lib/sim/maths/maths.h"
#include "lib/sim/pack/steady.h"

enum { LATEST = 1 << 29 };  /* ticks; a time past this never comes */
enum { STEADY_TICKS = 64 }; /* the furthest that a stream looks ahead */

dc_timing dc_emitter_timing(const dc_emission *emission, const dc_scope *scope) {
    dc_scope start = *scope;
    start.time = 0.0F;
    start.progress = 0.0F;
    dc_timing timing = {dc_ticks(dc_evaluate(&start, emission->delay), 0, LATEST), DC_NONE,
                        (uint64_t)DC_NONE * DC_FINE_TICK, 1.0F};
    float duration = dc_evaluate(&start, emission->duration);
    if (duration < 0.0F) {
        return timing;
    }
    float period = dc_evaluate(&start, emission->period);
    if (scope->tables->format == 1) {
        timing.duration = dc_ticks(duration, 1, LATEST);
        timing.fine_period = (uint64_t)dc_ticks(period, timing.duration, LATEST) * DC_FINE_TICK;
        return timing;
    }
    uint64_t fine = dc_fine_ticks(duration, LATEST);
    timing.duration = (uint32_t)dc_period_tick(fine, 1);
    timing.fine_period = DC_MAX(dc_fine_ticks(period, LATEST), fine);
    /* Where one cycle follows on another, the stream has no end to cut short. */
    if (emission->cycles == 1 || timing.fine_period > fine) {
        timing.last_share -= dc_period_rest(fine, 1);
    } else {
        timing.duration += fine > (uint64_t)timing.duration * DC_FINE_TICK;
    }
    return timing;
}

bool dc_timing_locate(const dc_timing *timing, uint32_t cycles, uint32_t clock, uint32_t *cycle, uint32_t *within) {
    *cycle = clock < timing->fine_period / DC_FINE_TICK ? 0 : dc_period_repeats(timing->fine_period, clock);
    *within = clock - (uint32_t)dc_period_tick(timing->fine_period, *cycle);
    return *within < timing->duration && (cycles == 0 || *cycle < cycles);
}

/* Format 1 has a burst's repeats go off in the nearest tick. */
static uint64_t fine_interval(const dc_burst *burst, bool timed) {
    float ticks = dc_clampf(burst->interval * (float)DC_TICK_RATE, 1.0F, 1.0e6F);
    return timed ? dc_fine_ticks(burst->interval, 1000000) : (uint64_t)(ticks * (float)DC_FINE_TICK);
}

uint32_t dc_burst_tick(const dc_burst *burst, uint32_t repeats, bool timed) {
    uint64_t interval = fine_interval(burst, timed);
    uint64_t later = timed ? dc_period_tick(interval, repeats)
                           : (DC_MIN(repeats, 1U << 27) * interval + DC_FINE_TICK / 2) / DC_FINE_TICK;
    return dc_ticks(burst->at, 0, LATEST) + (uint32_t)DC_MIN(later, LATEST);
}

bool dc_burst_is_due(const dc_plan *plan, const dc_burst *burst, uint32_t within, float *rest) {
    uint32_t first = dc_ticks(burst->at, 0, LATEST);
    if (within <= first || burst->cycles == 1) {
        return within == first;
    }
    /* The last repeat that belongs to this tick or an earlier one. */
    uint64_t interval = fine_interval(burst, plan->timed);
    uint64_t end = (uint64_t)(within - first) * DC_FINE_TICK + (plan->timed ? DC_FINE_SLACK : DC_FINE_TICK / 2 - 1);
    if (rest && plan->timed) {
        *rest += dc_period_rest(interval, (uint32_t)(end / interval));
    }
    return end % interval < DC_FINE_TICK && (burst->cycles == 0 || end / interval < burst->cycles);
}

uint32_t dc_burst_count(const dc_burst *burst, const dc_scope *scope, uint32_t luck) {
    if (burst->probability < 1.0F && dc_draw(luck, 1) >= burst->probability) {
        return 0;
    }
    float low = dc_evaluate(scope, burst->count.low);
    float high = dc_evaluate(scope, burst->count.high);
    float count = low == high ? low : dc_mixf(low, high, dc_draw(luck, 2));
    return (uint32_t)dc_round(dc_clampf(count, 0.0F, (float)DC_MAX_BIRTHS));
}

static bool is_zero(dc_number number) {
    return number.code == 0 && number.value <= 0.0F;
}

/* An emitter of bursts alone is done after the last of them, however long its cycle. */
static uint64_t last_in_cycle(const dc_plan *plan, const dc_timing *timing) {
    const dc_emission *emission = &plan->emitter->emission;
    uint64_t whole = timing->duration - 1;
    if (!is_zero(emission->rate) || !is_zero(emission->per_metre) || emission->bursts.count == 0) {
        return whole;
    }
    uint64_t last = 0;
    for (uint32_t i = 0; i < emission->bursts.count; i++) {
        const dc_burst *burst = &plan->tables->bursts[emission->bursts.first + i];
        uint64_t tick = burst->cycles == 0 ? whole : dc_burst_tick(burst, burst->cycles - 1, plan->timed);
        last = DC_MAX(last, tick);
    }
    return DC_MIN(last, whole);
}

uint32_t dc_emitter_last_birth(const dc_plan *plan, const dc_timing *timing) {
    const dc_emission *emission = &plan->emitter->emission;
    if (timing->duration == DC_NONE || emission->cycles == 0) {
        return DC_NONE;
    }
    uint64_t last = dc_period_tick(timing->fine_period, emission->cycles - 1) + last_in_cycle(plan, timing);
    last = timing->delay + (last > emission->prewarm ? last - emission->prewarm : 0);
    return last < LATEST ? (uint32_t)last : DC_NONE;
}

static void schedule_emitter(const dc_plan *plan, const dc_scope *scope, dc_counter *counter) {
    const dc_emission *emission = &plan->emitter->emission;
    counter->timing.delay = DC_NONE;
    counter->last = counter->steady_until = counter->finished = 0;
    if (plan->generation > 0 || (!plan->when_varies && dc_evaluate(scope, emission->when) == 0.0F)) {
        return;
    }
    if (plan->births.has_fixed_timing) {
        counter->timing = plan->births.timing;
        counter->last = plan->births.last_birth;
    } else {
        counter->timing = dc_emitter_timing(emission, scope);
        counter->last = dc_emitter_last_birth(plan, &counter->timing);
    }
}

uint32_t dc_live_schedule(const dc_pack *pack, const dc_live *live, dc_counter *counters) {
    const dc_effect *effect = &pack->tables.effects[live->effect];
    dc_scope scope = dc_live_scope(pack, live, 0);
    uint64_t last = 0;
    for (uint32_t i = 0; i < effect->emitters.count; i++) {
        schedule_emitter(&pack->plans[effect->emitters.first + i], &scope, &counters[i]);
        last = DC_MAX(last, counters[i].last);
    }
    for (uint32_t i = 0; i < effect->cues.count; i++) {
        uint64_t age = dc_cue_last_work(&pack->tables.cues[effect->cues.first + i], &scope);
        last = DC_MAX(last, age);
    }
    return last < LATEST ? (uint32_t)last : DC_NONE;
}

uint32_t dc_longest_life(const dc_plan *plan, const dc_scope *scope) {
    if (plan->births.fixed_life) {
        return plan->births.fixed_life;
    }
    if (plan->features & DC_DOES_RING) {
        return plan->emitter->linger;
    }
    const dc_range *life = &plan->emitter->birth.life;
    return dc_ticks(dc_maxf(dc_evaluate(scope, life->low), dc_evaluate(scope, life->high)), 1, DC_MAX_HORIZON);
}

bool dc_is_child_with_life_formula(const dc_plan *plan) {
    const dc_range *life = &plan->emitter->birth.life;
    return plan->generation > 0 && (life->low.code || life->high.code) && !(plan->features & DC_DOES_RING);
}

/* The ledger has no particles, yet must know when the last child will die. So the longest life that an expression can
 * give a child is sampled when the effect starts, and no child outlives that. */
uint32_t dc_live_child_life(const dc_pack *pack, const dc_live *live) {
    const dc_effect *effect = &pack->tables.effects[live->effect];
    uint32_t longest = 1;
    for (uint32_t i = 0; pack->effect_plans[live->effect].has_offspring && i < effect->emitters.count; i++) {
        const dc_plan *plan = &pack->plans[effect->emitters.first + i];
        if (!dc_is_child_with_life_formula(plan)) {
            continue;
        }
        dc_scope scope = dc_live_scope(pack, live, 0);
        for (int quarter = 0; quarter <= 4; quarter++) {
            scope.progress = (float)quarter * 0.25F;
            uint32_t life = dc_longest_life(plan, &scope);
            longest = DC_MAX(longest, life);
        }
    }
    return longest;
}

/* One emitter of one effect, in one tick. */
typedef struct emitting {
    dc_ledger *ledger;
    dc_live *live;
    const dc_plan *plan;
    dc_counter *counter;
    uint32_t age;
    bool has_scope;
    dc_scope scope;
    dc_births births;
    uint32_t allowance; /* what DC_MAX_BIRTHS still leaves */
    dc_births_sink *sink;
    void *user;
} emitting;

static void show_for(dc_ledger *ledger, dc_live *live, uint32_t ticks) {
    live->shows_until = DC_MAX(live->shows_until, ledger->head.tick + ticks);
}

static const dc_scope *scope_of(emitting *run) {
    if (!run->has_scope) {
        float progress = run->scope.progress;
        run->scope = dc_live_scope(run->ledger->pack, run->live, run->age);
        run->scope.progress = progress;
        run->has_scope = true;
    }
    return &run->scope;
}

DC_INLINE void bear(emitting *run, uint64_t wanted, bool burst) {
    uint32_t count = (uint32_t)DC_MIN(wanted, run->allowance);
    if (count == 0) {
        return;
    }
    run->births.rest_step = burst ? 0.0F : run->births.rest_step;
    dc_ledger *ledger = run->ledger;
    uint32_t life = run->plan->births.fixed_life;
    if (life == 0 || run->plan->first_child != DC_NONE) {
        life = dc_lineage_life(ledger->pack, run->live, run->plan, scope_of(run), ledger->head.parent_life);
    }
    ledger->head.longest_life = DC_MAX(ledger->head.longest_life, DC_MIN(life, DC_MAX_HORIZON));
    run->live->horizon = DC_MAX(run->live->horizon, life);
    show_for(ledger, run->live, life);
    run->births.first = run->counter->born;
    run->births.count = count;
    run->births.burst = burst;
    run->births.progress = run->scope.progress;
    run->counter->born += count;
    run->allowance -= count;
    if (run->sink) {
        run->sink(run->user, &run->births);
    }
}

static float distance_moved(const dc_ledger *ledger, const dc_live *live) {
    float step[3];
    dc_pose_apart(&live->was, &live->pose, step);
    return live->moved == ledger->head.tick && !live->jumped ? sqrtf(dc_dot(step, step)) : 0.0F;
}

uint64_t dc_flow(const dc_emission *emission, const dc_scope *scope, float metres) {
    float rate = dc_evaluate(scope, emission->rate);
    if (metres > 0.0F) {
        rate += dc_evaluate(scope, emission->per_metre) * metres * (float)DC_TICK_RATE;
    }
    if (rate <= 0.0F) {
        return 0;
    }
    /* Rounding up, by more than the float can have lost, lets ten seconds at 0.3 make three particles and not two. */
    uint64_t flow = (uint64_t)(dc_minf(rate, (float)DC_MAX_BIRTHS * DC_TICK_RATE) * (float)DC_RATE_ONE);
    return flow + (flow >> 23) + 1;
}

void dc_flow_moments(uint32_t carry, uint64_t flow, float *rest, float *rest_step) {
    *rest = (float)(int64_t)(flow + carry - DC_CARRY_ONE) / (float)(int64_t)flow;
    *rest_step = (float)DC_CARRY_ONE / (float)(int64_t)flow;
}

DC_INLINE void pour(emitting *run, uint64_t flow) {
    uint64_t carry = run->counter->carry + flow;
    if (run->plan->timed && carry >= DC_CARRY_ONE) {
        dc_flow_moments(run->counter->carry, flow, &run->births.rest, &run->births.rest_step);
    }
    run->counter->carry = (uint32_t)(carry % DC_CARRY_ONE);
    bear(run, carry / DC_CARRY_ONE, false);
}

/* Finds how long a plain stream goes on from `within` with no burst and no end of a cycle, and whether its rate holds.
 * A move would only throw that away. */
static void look_ahead(emitting *run, uint32_t within, uint64_t flow) {
    const dc_emission *emission = &run->plan->emitter->emission;
    dc_counter *counter = run->counter;
    uint64_t length = DC_MIN(counter->timing.duration, counter->timing.fine_period / DC_FINE_TICK);
    uint32_t end = (uint32_t)DC_MIN(length - 1, (uint64_t)within + STEADY_TICKS);
    for (uint32_t i = 0; i < emission->bursts.count; i++) {
        uint32_t at = dc_ticks(run->plan->tables->bursts[emission->bursts.first + i].at, 0, LATEST);
        end = at > within ? DC_MIN(end, at) : end;
    }
    if (end > within + 1 && run->live->moved != run->ledger->head.tick) {
        counter->steady_until = run->age + (end - within);
        float until = (float)counter->steady_until / (float)DC_TICK_RATE;
        counter->flow =
            flow < DC_NONE && dc_number_is_steady(&run->scope, emission->rate, until) ? (uint32_t)flow : DC_NONE;
    }
}

static void run_clock(emitting *run, const dc_timing *timing, uint32_t clock, uint32_t early) {
    const dc_emission *emission = &run->plan->emitter->emission;
    uint32_t cycle = 0;
    uint32_t within = 0;
    if (!dc_timing_locate(timing, emission->cycles, clock, &cycle, &within)) {
        return;
    }
    run->scope.progress = timing->duration == DC_NONE ? 0.0F : (float)within / (float)timing->duration;
    if (run->plan->when_varies && dc_evaluate(&run->scope, emission->when) == 0.0F) {
        return;
    }
    run->births.clock = clock;
    run->births.early = early;
    if (emission->sequence.count) {
        uint32_t luck = dc_mix32(dc_key_base(run->live, run->plan) - (cycle + 1) * DC_GOLDEN);
        run->births.rest = run->births.rest_step = 0.0F;
        bear(run, dc_sequence_due(&emission->sequence, luck, within).count, false);
    }
    for (uint32_t i = 0; i < emission->bursts.count; i++) {
        const dc_burst *burst = &run->plan->tables->bursts[emission->bursts.first + i];
        float rest = dc_period_rest(timing->fine_period, cycle);
        if (dc_burst_is_due(run->plan, burst, within, &rest)) {
            run->births.rest = dc_minf(rest, 1.0F);
            uint32_t luck = dc_mix32(~dc_key_base(run->live, run->plan) + (clock * DC_MAX_BURSTS + i) * DC_GOLDEN);
            bear(run, dc_burst_count(burst, &run->scope, luck), true);
        }
    }
    if (!is_zero(emission->rate) || !is_zero(emission->per_metre)) {
        float metres = early || is_zero(emission->per_metre) ? 0.0F : distance_moved(run->ledger, run->live);
        uint64_t flow = dc_flow(emission, &run->scope, metres);
        if (within == timing->duration - 1 && timing->last_share < 1.0F) {
            flow = (flow * (uint32_t)(timing->last_share * 4096.0F + 1.0F)) / 4096;
        }
        pour(run, flow);
        if (run->plan->births.is_plain_stream && !early) {
            look_ahead(run, within, flow);
        }
    }
}

static void prewarm(emitting *run, const dc_timing *timing, uint32_t ticks) {
    for (uint32_t clock = 0; clock < ticks; clock++) {
        run_clock(run, timing, clock, ticks - clock);
    }
    run->allowance = DC_MAX_BIRTHS;
    run->births.count = 0;
    if (run->sink) {
        run->sink(run->user, &run->births);
    }
}

static void run_emitter(emitting *run) {
    uint32_t age = run->age;
    const dc_scope *scope = scope_of(run);
    const dc_emitter *emitter = run->plan->emitter;
    const dc_timing *timing = &run->counter->timing;
    if (emitter->pool == DC_POOL_WEATHER) {
        show_for(run->ledger, run->live, dc_longest_life(run->plan, scope));
        return;
    }
    bool running = run->ledger->head.tick < run->live->stop;
    if (running && age == timing->delay && emitter->emission.prewarm) {
        prewarm(run, timing, emitter->emission.prewarm);
    }
    if (running && age >= timing->delay) {
        run_clock(run, timing, age - timing->delay + emitter->emission.prewarm, 0);
    }
    if (run->live->emit && (emitter->flags & DC_EMITTER_TAKES_EMIT) &&
        dc_evaluate(scope, emitter->emission.when) != 0.0F) {
        run->births.clock = age;
        run->births.early = 0;
        run->births.rest = 0.0F;
        run->births.asked = true;
        bear(run, run->live->emit, true);
        run->births.asked = false;
    }
}

DC_INLINE void turn_to(emitting *run, uint32_t emitter, dc_counter *counter) {
    run->scope.progress = 0.0F;
    run->allowance = DC_MAX_BIRTHS;
    run->births.emitter = emitter;
    run->plan = &run->ledger->pack->plans[emitter];
    run->counter = counter;
}

static void run_steady_stream(emitting *run, uint32_t emitter, dc_counter *counter) {
    if (counter->flow < DC_CARRY_ONE - counter->carry) {
        counter->carry += counter->flow;
        return;
    }
    turn_to(run, emitter, counter);
    run->births.clock = run->age - counter->timing.delay + run->plan->births.prewarm;
    run->births.early = 0;
    pour(run, counter->flow == DC_NONE ? dc_flow(&run->plan->emitter->emission, scope_of(run), 0.0F) : counter->flow);
}

/* Most of an explosion's emitters finish in its first tick, and each run of those is then passed in one stride. */
static void run_effect(emitting *run, dc_slice emitters, dc_counter *counters) {
    const uint32_t age = run->age;
    for (uint32_t i = counters->finished, finished_from = 0; i < emitters.count;) {
        dc_counter *counter = &counters[i];
        if (age < counter->steady_until) {
            run_steady_stream(run, emitters.first + i, counter);
        } else if (counter->finished || age > counter->last) {
            i += DC_MAX(counter->finished, 1);
            counters[finished_from].finished = i - finished_from;
            continue;
        } else if (age >= counter->timing.delay) {
            turn_to(run, emitters.first + i, counter);
            run_emitter(run);
        }
        finished_from = ++i;
    }
}

/* An `emit` that came before the stop, in the same tick, still has its burst. */
static void run_emit(emitting *run, dc_slice emitters, dc_counter *counters) {
    for (uint32_t i = 0; i < emitters.count; i++) {
        if (counters[i].timing.delay != DC_NONE) {
            turn_to(run, emitters.first + i, &counters[i]);
            run_emitter(run);
        }
    }
    run->live->emit = 0;
}

/* Each of the next three busy effects is one load further on: its counters that are at work, its first, and itself. */
DC_INLINE void fetch_ahead(const dc_ledger *ledger, uint32_t slot) {
    if (slot == DC_NONE) {
        return;
    }
    const dc_live *live = &ledger->lives[slot];
    const dc_counter *counters = ledger->counters + live->counters;
    uint32_t count = ledger->pack->tables.effects[live->effect].emitters.count;
    dc_prefetch(counters + counters->finished, DC_MIN(count - counters->finished, 9) * sizeof *counters);
    if (live->queued.next != DC_NONE) {
        live = &ledger->lives[live->queued.next];
        dc_prefetch(ledger->counters + live->counters, 0);
        if (live->queued.next != DC_NONE) {
            dc_prefetch(&ledger->lives[live->queued.next], sizeof *live);
        }
    }
}

void dc_ledger_run_emitters(dc_ledger *ledger, dc_births_sink *sink, void *user) {
    uint32_t tick = ledger->head.tick;
    emitting run = {.ledger = ledger, .sink = sink, .user = user};
    for (uint32_t slot = ledger->head.queues[DC_QUEUE_BUSY].first; slot != DC_NONE; slot = run.live->queued.next) {
        run.live = &ledger->lives[slot];
        fetch_ahead(ledger, run.live->queued.next);
        run.age = tick - run.live->start;
        run.has_scope = false;
        run.births.slot = slot;
        dc_slice emitters = ledger->pack->tables.effects[run.live->effect].emitters;
        if (run.live->emit) {
            run_emit(&run, emitters, ledger->counters + run.live->counters);
        } else if (tick < run.live->stop) {
            run_effect(&run, emitters, ledger->counters + run.live->counters);
        }
    }
}
