/* Sub-emitters. How many children a particle has, and their ids, follow from the parent alone, so every view that shows
 * the parent shows the same children. */
#include "lib/base/support.h"
#include "lib/sim/ledger/periods.h"
#include "lib/sim/ledger/sequence.h"
#include "lib/sim/world/world_state.h"

enum { MOST_IN_A_TICK = 256 }; /* children of one living parent */

/* One parent's children of this tick. The first `streamed` come from a rate, each at its own moment. */
typedef struct litter {
    uint32_t count, streamed;
    float rest, rest_step; /* as in dc_births */
    uint32_t first;        /* how many the parent has had before, as far as that is known */
    float burst_rest;      /* of the others, which come from bursts that repeat */
} litter;

/* One sub-emitter going through its parents. Children of one effect are gathered and born together. */
typedef struct breeding {
    dc_world *world;
    const dc_plan *parent, *plan;
    const dc_batch *parents;
    dc_parents *chosen;
    uint32_t waiting;
    dc_scope scope;
    dc_births births;
    dc_timing timing;
    uint32_t parent_key_base;
    uint64_t steady_flow; /* where no expression has a say in it */
    bool steady, newborn;
    bool goes_by_age;   /* the parents of one effect and age all have the same litter... */
    uint32_t known_age; /* ...and this is the last that was worked out in this effect, or DC_NONE */
    litter known;
} breeding;

static float last_step(const dc_plan *plan, const dc_batch *batch, uint32_t index) {
    float step[3];
    for (uint32_t i = 0; i < 3; i++) {
        step[i] = dc_floats(batch, DC_COLUMN_X + i)[index] - dc_floats(batch, plan->before + i)[index];
    }
    return dc_minf(sqrtf(dc_dot(step, step)), DC_MAX_MAGNITUDE);
}

void dc_remember_places(const dc_plan *plan, const dc_batch *batch) {
    for (uint32_t index = 0; plan->odometer && index < batch->count; index++) {
        dc_floats(batch, plan->odometer)[index] += last_step(plan, batch, index);
    }
    for (uint32_t i = 0; plan->before && plan->before != plan->last_place && i < 3; i++) {
        memcpy(dc_words(batch, plan->before + i), dc_words(batch, DC_COLUMN_X + i), batch->count * sizeof(uint32_t));
    }
}

static void deliver(breeding *run) {
    if (run->waiting == 0) {
        return;
    }
    /* With newborn parents, a known spawn may still be in use. */
    dc_spawn own;
    dc_spawn *spawn = run->newborn || run->births.early ? NULL : dc_known_child_spawn(run->world, &run->births);
    if (!spawn) {
        spawn = &own;
        dc_spawn_prepare(spawn, run->world->ledger, &run->births);
    }
    spawn->count = run->waiting;
    spawn->ids = run->chosen->ids;
    spawn->parents = run->chosen;
    spawn->scene = &run->world->scene;
    spawn->aged = run->plan->phase_mask != 0;
    run->waiting = 0;
    if (run->births.early) {
        dc_world_spawn_early_children(run->world, spawn, &run->scope, run->births.early);
    } else {
        dc_world_spawn(run->world, spawn);
    }
}

static void enter_effect(breeding *run, uint32_t slot) {
    deliver(run);
    const dc_ledger *ledger = run->world->ledger;
    const dc_live *live = &ledger->lives[slot];
    const dc_emission *emission = &run->plan->emitter->emission;
    run->births.slot = slot;
    run->known_age = DC_NONE;
    run->scope = dc_live_scope(ledger->pack, live, ledger->head.tick - live->start);
    run->parent_key_base = dc_key_base(live, run->parent);
    if (emission->trigger == DC_ON_ALIVE) {
        const dc_birth_plan *known = &run->plan->births;
        run->timing = known->has_fixed_timing ? known->timing : dc_emitter_timing(emission, &run->scope);
        run->steady_flow = dc_flow(emission, &run->scope, 0.0F);
    }
}

/* With `within`, only those that are due then count, and `rest` gains what is left of the tick after the last. */
static uint32_t from_bursts(const breeding *run, uint32_t luck, const uint32_t *within, float *rest) {
    dc_slice bursts = run->plan->emitter->emission.bursts;
    uint32_t count = 0;
    float latest = 0.0F;
    for (uint32_t i = 0; i < bursts.count; i++) {
        float own = 0.0F;
        const dc_burst *burst = &run->plan->tables->bursts[bursts.first + i];
        if (!within || dc_burst_is_due(run->plan, burst, *within, &own)) {
            latest = own;
            count += dc_burst_count(burst, &run->scope, dc_mix32(luck + i * DC_GOLDEN));
        }
    }
    if (within) {
        *rest += latest;
    }
    return count;
}

/* A parent has nowhere to carry a fraction over. A steady rate needs none, nor does a steady count for each metre of
 * its odometer. Any other rounds at random. */
static litter while_alive(const breeding *run, uint32_t index, uint32_t age, uint32_t luck) {
    const dc_emission *emission = &run->plan->emitter->emission;
    uint32_t cycle = 0;
    uint32_t within = 0;
    if (age < run->timing.delay ||
        !dc_timing_locate(&run->timing, emission->cycles, age - run->timing.delay, &cycle, &within)) {
        return (litter){0};
    }
    if (emission->sequence.count) {
        dc_slice due = dc_sequence_due(&emission->sequence, dc_mix32(luck - (cycle + 1) * DC_GOLDEN), within);
        return (litter){.count = due.count, .first = due.first + cycle * emission->sequence.count};
    }
    uint64_t flow = run->steady_flow;
    uint64_t carry = flow * within % DC_CARRY_ONE;
    luck = dc_mix32(luck + age * DC_GOLDEN);
    if (!run->steady && run->parent->odometer) {
        flow = dc_flow(emission, &run->scope, last_step(run->parent, run->parents, index));
        double gone = (double)dc_floats(run->parents, run->parent->odometer)[index] *
                      dc_clampf(dc_evaluate(&run->scope, emission->per_metre), 0.0F, DC_MAX_MAGNITUDE);
        carry += (uint64_t)((gone - floor(gone)) * DC_CARRY_ONE);
        carry = (run->plan->follows_parent ? luck : carry) % DC_CARRY_ONE;
    } else if (!run->steady) {
        float velocity[3];
        for (uint32_t i = 0; i < 3; i++) {
            velocity[i] = dc_floats(run->parents, DC_COLUMN_VX + i)[index];
        }
        flow = dc_flow(emission, &run->scope, sqrtf(dc_dot(velocity, velocity)) * DC_DT);
        carry = luck % DC_CARRY_ONE;
    }
    litter due = {.streamed = (uint32_t)((carry + flow) / DC_CARRY_ONE)};
    due.first = (uint32_t)(run->steady_flow * within / DC_CARRY_ONE);
    due.burst_rest = dc_period_rest(run->timing.fine_period, cycle);
    due.count = due.streamed + from_bursts(run, luck, &within, &due.burst_rest);
    if (due.streamed && run->plan->timed) {
        dc_flow_moments((uint32_t)carry, flow, &due.rest, &due.rest_step);
    }
    return due;
}

/* The share of this tick that was left when a parent landed. The ground cut its fall short, and its velocity is still
 * that of the fall. It is 0 where the fall is not known: after a bounce, in a level, or with drifts. */
static float rest_after_landing(const breeding *run, uint32_t index) {
    const dc_plan *parent = run->parent;
    const uint32_t drifts = DC_DOES_PACE | DC_DOES_DRIFT | DC_DOES_NOISE | DC_DOES_ROLL | DC_DOES_ORBIT;
    float fall = (0.5F * parent->pull[1] - dc_floats(run->parents, DC_COLUMN_VX + 1)[index]) * DC_DT;
    if (parent->emitter->motion.ground != DC_GROUND_LAND || (parent->features & drifts) || !parent->before ||
        run->world->ledger->layout.level || fall < DC_UNIT) {
        return 0.0F;
    }
    float fallen = dc_floats(run->parents, parent->before + 1)[index] - dc_floats(run->parents, DC_COLUMN_X + 1)[index];
    return fallen < 0.0F ? 0.0F : dc_maxf(1.0F - fallen / fall, 0.0F);
}

/* Takes a child back along its parent's last step, to where that was at the child's moment. A newborn parent's step
 * is as long as its phase. A parent is born and dies at its phase, unless it lands. */
static void time_child(breeding *run, uint32_t index, const litter *due, uint32_t child, uint32_t at) {
    bool landed = run->plan->emitter->emission.trigger == DC_ON_LANDING ||
                  (dc_words(run->parents, DC_COLUMN_CLOCK)[index] & DC_CLOCK_LIFE) == 0;
    float phase = landed ? rest_after_landing(run, index) : dc_particle_phase(run->parent, run->parents, index);
    float back = run->newborn ? 1.0F : dc_minf(phase + due->burst_rest, 1.0F);
    if (child < due->streamed) {
        back = dc_maxf(due->rest - (float)child * due->rest_step, 0.0F);
    }
    run->chosen->rest[at] = run->newborn ? back * phase : back;
    for (uint32_t i = 0; run->parent->before && i < 3; i++) {
        float *place = &run->chosen->at[i][at];
        *place =
            dc_mixf(*place, dc_floats(run->parents, run->parent->before + i)[index], landed && i == 1 ? 0.0F : back);
    }
}

static void conceive(breeding *run, uint32_t index, uint32_t first_id, const litter *due) {
    uint32_t count = due->count;
    bool at_parent = dc_rig_bond(run->plan->rig, DC_POSITION) != DC_BOND_NEVER;
    for (uint32_t child = 0; child < count; child++) {
        if (run->waiting == (run->births.early ? DC_WIDEST : DC_CHUNK)) {
            deliver(run);
        }
        uint32_t at = run->waiting++;
        run->chosen->ids[at] = first_id + child;
        run->chosen->index[at] = index;
        run->chosen->number[at] = due->first + child;
        run->chosen->share[at] = (float)child / (float)count;
        for (uint32_t i = 0; i < 3; i++) {
            run->chosen->at[i][at] = at_parent ? dc_floats(run->parents, DC_COLUMN_X + i)[index] : 0.0F;
            run->chosen->velocity[i][at] = dc_floats(run->parents, DC_COLUMN_VX + i)[index];
        }
        if (run->plan->phase_mask) {
            time_child(run, index, due, child, at);
        }
    }
}

static void visit_parent(breeding *run, uint32_t index, uint32_t clock) {
    const dc_emission *emission = &run->plan->emitter->emission;
    uint32_t key = dc_words(run->parents, DC_COLUMN_KEY)[index];
    uint32_t slot = dc_words(run->parents, DC_COLUMN_SLOT)[index];
    if (slot != run->births.slot) {
        enter_effect(run, slot);
    }
    uint32_t age = dc_clock_age(clock);
    if (run->plan->follows_parent) {
        deliver(run);
        run->scope.progress = dc_life_share(run->parent, clock);
        run->births.clock = age;
    }
    if (dc_evaluate(&run->scope, emission->when) == 0.0F) {
        return;
    }
    bool living = emission->trigger == DC_ON_ALIVE;
    uint32_t luck = ~key + run->plan->name_hash;
    if (!run->goes_by_age || age != run->known_age) {
        run->known = living ? while_alive(run, index, age, luck) : (litter){from_bursts(run, luck, NULL, NULL)};
        run->known_age = age;
    }
    litter due = run->known;
    if (due.count > 0) {
        /* Multiples of the golden ratio lie far apart, which leaves each parent a long run of ids of its own. */
        uint32_t parent_id = dc_id_of_key(run->parent_key_base, key);
        bool by_age = living && !emission->sequence.count;
        due.count = DC_MIN(due.count, by_age ? MOST_IN_A_TICK : DC_MAX_CHILDREN);
        conceive(run, index, parent_id * DC_GOLDEN + (by_age ? age * MOST_IN_A_TICK : due.first), &due);
    }
}

static bool sets_off(const dc_plan *parent, uint32_t trigger, uint32_t clock) {
    switch (trigger) {
    case DC_ON_DEATH:
        return !dc_clock_is_alive(parent, clock);
    case DC_ON_LANDING:
        return (clock & DC_CLOCK_LANDING) != 0;
    default:
        return dc_clock_is_alive(parent, clock);
    }
}

enum { SIFTED_AT_ONCE = 64 };

/* Lists, from `first`, the parents that the sub-emitter must look at. Returns how many. Those of a burst are of one
 * age, and which of them are lucky is too irregular to branch on. */
static uint32_t sift_parents(const breeding *run, uint32_t first, uint32_t end, uint8_t list[SIFTED_AT_ONCE]) {
    const uint32_t *clocks = dc_words(run->parents, DC_COLUMN_CLOCK) + first;
    const uint32_t *keys = dc_words(run->parents, DC_COLUMN_KEY) + first;
    const uint64_t barren = run->plan->births.barren_ages;
    const uint32_t salt = run->plan->name_hash;
    const float chance = run->plan->emitter->emission.chance;
    const uint32_t age_bits = DC_CLOCK_LIFE << DC_CLOCK_AGE_SHIFT;
    uint32_t count = 0;
    for (uint32_t i = 0; i < end - first;) {
        const uint32_t age = dc_clock_age(clocks[i]);
        uint32_t next = i + 1;
        while (next < end - first && (clocks[next] & age_bits) == age << DC_CLOCK_AGE_SHIFT) {
            next++;
        }
        for (i = age < 64 && (barren >> age & 1U) ? next : i; i < next; i++) {
            list[count] = (uint8_t)i;
            count += chance >= 1.0F || dc_draw(keys[i] + salt, DC_DRAW_CHANCE) < chance;
        }
    }
    return count;
}

/* Parents lie oldest first, but for those that were prewarmed. */
static uint32_t pass_over_old(const breeding *run, uint32_t first, uint32_t end) {
    const uint32_t *clocks = dc_words(run->parents, DC_COLUMN_CLOCK);
    const uint32_t oldest = run->plan->births.oldest_parent;
    while (first < end && oldest != DC_NONE && !run->parent->early) {
        uint32_t middle = first + (end - first) / 2;
        bool is_old = dc_clock_age(clocks[middle]) > oldest;
        first = is_old ? middle + 1 : first;
        end = is_old ? end : middle;
    }
    return first;
}

static void visit_parents(breeding *run, uint32_t first, uint32_t end) {
    const uint32_t *clocks = dc_words(run->parents, DC_COLUMN_CLOCK);
    const uint32_t trigger = run->plan->emitter->emission.trigger;
    uint8_t list[SIFTED_AT_ONCE] = {0};
    for (first = pass_over_old(run, first, end); first < end; first += SIFTED_AT_ONCE) {
        uint32_t count = sift_parents(run, first, DC_MIN(end, first + SIFTED_AT_ONCE), list);
        for (const uint8_t *i = list; i < list + count && run->world->budget >= DC_CHUNK; i++) {
            if (sets_off(run->parent, trigger, clocks[first + *i])) {
                visit_parent(run, first + *i, clocks[first + *i]);
            }
        }
    }
}

/* False if the sub-emitter has nothing to do with these parents now. */
static bool begin_breeding(breeding *run, dc_world *world, const dc_parentage *parents, uint32_t child) {
    const dc_plan *plan = &world->pack->plans[child];
    const dc_emission *emission = &plan->emitter->emission;
    bool now = emission->trigger == DC_ON_ALIVE || (emission->trigger == DC_ON_BIRTH) == parents->newborn;
    if (!now || (plan->emitter->layer & world->view.layers_off)) {
        return false;
    }
    /* Field by field: clearing all of it would cost as much as most batches take. enter_effect sets the scope. */
    run->world = world;
    run->parent = &world->pack->plans[parents->emitter];
    run->plan = plan;
    run->waiting = run->parent_key_base = 0;
    run->timing = (dc_timing){0};
    run->steady_flow = 0;
    run->known_age = DC_NONE;
    run->known = (litter){0};
    /* Children go to another pool than their parents, whose batch therefore stays where it is. */
    run->parents = parents->batch;
    run->chosen = &world->store.parents[run->parent->generation];
    run->chosen->batch = parents->batch;
    run->newborn = parents->newborn;
    run->steady = !emission->rate.code && !emission->per_metre.code && emission->per_metre.value <= 0.0F;
    run->goes_by_age =
        run->steady && emission->trigger == DC_ON_ALIVE && !emission->bursts.count && !emission->sequence.count;
    run->births = (dc_births){.slot = DC_NONE,
                              .emitter = child,
                              .count = UINT32_MAX,
                              .burst = true,
                              .early = parents->early,
                              .scope = &run->scope};
    return true;
}

void dc_world_breed(dc_world *world, const dc_parentage *parents) {
    const dc_plan *plans = world->pack->plans;
    for (uint32_t child = plans[parents->emitter].first_child; child != DC_NONE; child = plans[child].next_sibling) {
        breeding run;
        if (begin_breeding(&run, world, parents, child)) {
            visit_parents(&run, parents->first, parents->first + parents->count);
            deliver(&run);
        }
    }
}

uint32_t dc_litter_at_birth(dc_world *world, const dc_births *births, uint32_t child) {
    breeding run;
    if (!begin_breeding(&run, world, &(dc_parentage){.emitter = births->emitter, .newborn = true}, child)) {
        return 0;
    }
    const dc_emission *emission = &run.plan->emitter->emission;
    bool living = emission->trigger == DC_ON_ALIVE;
    if (living && (run.plan->births.barren_ages & 1U)) {
        return 0;
    }
    if (emission->chance < 1.0F || (living && !run.goes_by_age) || (run.parent->features & DC_DOES_RING)) {
        return DC_NONE;
    }
    enter_effect(&run, births->slot);
    if (dc_evaluate(&run.scope, emission->when) == 0.0F) {
        return 0;
    }
    for (uint32_t i = 0; i < emission->bursts.count; i++) {
        const dc_burst *burst = &run.plan->tables->bursts[emission->bursts.first + i];
        if (burst->probability < 1.0F ||
            dc_evaluate(&run.scope, burst->count.low) != dc_evaluate(&run.scope, burst->count.high)) {
            return DC_NONE;
        }
    }
    uint32_t count = living ? while_alive(&run, 0, 0, 0).count : from_bursts(&run, 0, NULL, NULL);
    return DC_MIN(count, living ? MOST_IN_A_TICK : DC_MAX_CHILDREN);
}
