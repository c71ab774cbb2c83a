/* What a world gives for drawing between ticks: looks back in time, and glimpses of particles that died young. */
#include "lib/base/support.h"
#include "lib/sim/world/world_state.h"

void dc_world_look_back(const dc_world *world, dc_look_back ask, dc_between *out) {
    if (ask.only_looks && ask.plan->stores_look) {
        size_t bytes = ask.count * sizeof(uint32_t);
        memcpy(out->size, dc_words(ask.batch, DC_COLUMN_SIZE) + ask.first, bytes);
        memcpy(out->red_green, dc_words(ask.batch, DC_COLUMN_RED_GREEN) + ask.first, bytes);
        memcpy(out->blue_alpha, dc_words(ask.batch, DC_COLUMN_BLUE_ALPHA) + ask.first, bytes);
        return;
    }
    dc_scene scene; /* only the emitters' places are read from it */
    scene.ledger = world->ledger;
    ask.scene = &scene;
    world->kernel->look_back(&ask, out);
    if (world->ledger->head.colored_count > 0 && (!ask.plan->last_look || ask.fixed_share)) {
        dc_tint_colors(world->ledger, ask.plan, dc_words(ask.batch, DC_COLUMN_SLOT) + ask.first, out->red_green,
                       out->blue_alpha, ask.count);
    }
}

/* Whether a younger particle than `ticks` can lie at or before `index`. A batch is in the order of seniority, and a
 * prewarmed particle is older than its seniority says. */
DC_INLINE bool may_hold_younger(const dc_plan *plan, const dc_batch *batch, uint32_t index, uint32_t age,
                                uint32_t ticks) {
    return age < ticks || (plan->early && dc_seniority(plan, batch, index) < ticks);
}

bool dc_some_die_young(const dc_plan *plan, const dc_batch *batch) {
    const uint32_t *clocks = dc_words(batch, DC_COLUMN_CLOCK);
    for (uint32_t i = batch->count; plan->may_die_young && i-- > 0;) {
        uint32_t age = dc_clock_age(clocks[i]);
        if (!may_hold_younger(plan, batch, i, age, DC_BRIEF_TICKS)) {
            break;
        }
        if (age < DC_BRIEF_TICKS && !dc_clock_is_alive(plan, clocks[i] + (1U << DC_CLOCK_AGE_SHIFT))) {
            return true;
        }
    }
    return false;
}

static bool has_died_young(const dc_plan *plan, uint32_t clock) {
    return dc_clock_age(clock) <= DC_BRIEF_TICKS && !dc_clock_is_alive(plan, clock);
}

static bool shows(const dc_between *looks, uint32_t row) {
    return looks->size[row] > 0.0F && looks->blue_alpha[row] >> 16 != 0;
}

/* What the glimpses of one effect's particles share. Only a beam needs its emitter's place, and no sprite its axes. */
static void describe_effect(const dc_world *world, uint32_t emitter, uint32_t slot, dc_glimpse *glimpse) {
    const dc_live *live = &world->ledger->lives[slot];
    const dc_plan *plan = &world->pack->plans[emitter];
    const uint32_t form = plan->emitter->drawing.form;
    glimpse->emitter = emitter;
    glimpse->handle = live->handle;
    glimpse->seed = live->seed;
    glimpse->attach = live->attach;
    glimpse->effect_start = live->start;
    glimpse->died = world->ledger->head.tick;
    glimpse->attached = (live->fields & DC_HAS_ATTACH) != 0;
    glimpse->axes = DC_FRAME_IDENTITY;
    if (form > DC_FORM_STREAK || plan->rig) {
        dc_emitter_place(world->ledger, slot, plan, glimpse->at, &glimpse->axes);
    }
    if (form == DC_FORM_BEAM) {
        dc_emitter_line(world->pack, live, glimpse->at, glimpse->velocity);
    }
    memcpy(glimpse->origin, live->origin, sizeof glimpse->origin);
    memcpy(glimpse->effect_at, live->pose.at, sizeof glimpse->effect_at);
}

/* A glimpse has the place of half a tick before death, and the look of the middle of its life. A rig does not
 * work on the dead, so it gives the place of its last whole tick, and the look too if it paints. */
static void keep_glimpses(dc_world *world, uint32_t emitter, uint32_t first, uint32_t count) {
    const dc_plan *plan = &world->pack->plans[emitter];
    const dc_batch *batch = &world->store.batches[emitter];
    dc_glimpses *kept = &world->glimpses;
    const dc_between *looks = &kept->scratch;
    const dc_rig *rig = plan->rig;
    bool paints = plan->painted && (rig->tweens[DC_TWEEN_PAINT] || rig->tweens[DC_TWEEN_PAINT + 1] ||
                                    dc_rig_bond(rig, DC_COLOR) != DC_BOND_NEVER);
    bool dark[DC_BETWEEN_COUNT];
    dc_look_back ask = {plan, batch, first, count, .lag = plan->last_look ? 1.0F : 0.5F, .fixed_share = !paints};
    if (plan->start_varies) {
        dc_world_look_back(world, ask, &kept->scratch);
    }
    for (uint32_t row = 0; row < count; row++) {
        dark[row] = plan->start_varies ? !shows(looks, row) : plan->starts_dark;
    }
    ask.life_share = 0.5F;
    dc_world_look_back(world, ask, &kept->scratch);
    uint32_t known = DC_NONE;
    const dc_glimpse *previous = NULL;
    for (uint32_t row = 0, index = first; row < count; row++, index++) {
        uint32_t clock = dc_words(batch, DC_COLUMN_CLOCK)[index];
        uint32_t slot = dc_words(batch, DC_COLUMN_SLOT)[index];
        if (!has_died_young(plan, clock) || world->ledger->lives[slot].hidden) {
            continue;
        }
        dc_glimpse *glimpse = &kept->ring[kept->made++ % DC_MOST_GLIMPSES];
        if (previous && slot == known) {
            *glimpse = *previous;
        } else {
            describe_effect(world, emitter, slot, glimpse);
        }
        previous = glimpse;
        known = slot;
        for (int axis = 0; axis < 3 && plan->emitter->drawing.form != DC_FORM_BEAM; axis++) {
            glimpse->at[axis] = dc_from_bits(looks->at[axis][row]);
            glimpse->velocity[axis] = dc_from_bits(looks->velocity[axis][row]);
        }
        glimpse->size = looks->size[row];
        glimpse->red_green = looks->red_green[row];
        glimpse->blue_alpha = looks->blue_alpha[row];
        glimpse->angle = plan->angle ? looks->angle[row] : 0.0F;
        glimpse->longest = looks->longest[row];
        glimpse->key = dc_words(batch, DC_COLUMN_KEY)[index];
        glimpse->born = glimpse->died - DC_MIN(dc_clock_age(clock), glimpse->died);
        glimpse->dark_at_birth = dark[row];
        kept->count = DC_MIN(kept->count + 1, DC_MOST_GLIMPSES);
    }
}

void dc_world_keep_glimpses(dc_world *world, uint32_t emitter) {
    const dc_plan *plan = &world->pack->plans[emitter];
    const dc_batch *batch = &world->store.batches[emitter];
    const uint32_t *clocks = dc_words(batch, DC_COLUMN_CLOCK);
    uint32_t first = 0;
    uint32_t end = 0;
    for (uint32_t i = batch->count; plan->may_die_young && i-- > 0;) {
        if (!may_hold_younger(plan, batch, i, dc_clock_age(clocks[i]), DC_BRIEF_TICKS + 1)) {
            break;
        }
        if (has_died_young(plan, clocks[i])) {
            end = DC_MAX(end, i + 1);
            first = i;
        }
    }
    for (first = DC_MAX(first, end - DC_MIN(end, DC_MOST_GLIMPSES)); first < end; first += DC_BETWEEN_COUNT) {
        keep_glimpses(world, emitter, first, DC_MIN(end - first, DC_BETWEEN_COUNT));
    }
}

const dc_glimpse *dc_world_glimpse(const dc_world *world, uint32_t index) {
    const dc_glimpses *kept = &world->glimpses;
    const dc_glimpse *glimpse = &kept->ring[(kept->made - 1 - index) % DC_MOST_GLIMPSES];
    return index < kept->count && world->ledger->head.tick - glimpse->died <= DC_GLIMPSE_TICKS ? glimpse : NULL;
}

void dc_world_copy_glimpses(dc_world *to, const dc_world *from) {
    uint32_t count = 0;
    for (const dc_glimpse *glimpse; (glimpse = dc_world_glimpse(from, count)) != NULL; count++) {
        to->glimpses.ring[DC_MOST_GLIMPSES - 1 - count] = *glimpse;
    }
    to->glimpses.made = 0;
    to->glimpses.count = count;
}
