/* Copies of the shown world as it was a few ticks ago. A late command that late.c cannot add to it rolls it back to
 * the newest that is still right. */
#include "client/replica/state.h"

#define COPY_COST 1.5F           /* in ticks of running the world: about 0.8 if both are in the cache, and else 3 */
#define NEWEST_SHARE (1.0F / 64) /* of a tick in the running means */

dc_status dc_copy_runner(dc_runner *to, const dc_runner *from, dc_error *error) {
    to->next = from->next;
    return dc_world_copy(to->world, from->world, error);
}

/* It becomes a spare. */
static void drop_saved(dc_saved *saved, uint32_t index) {
    dc_runner spare = saved->worlds[index];
    for (saved->count--; index < saved->count; index++) {
        saved->worlds[index] = saved->worlds[index + 1];
    }
    saved->worlds[index] = spare;
}

/* Saving every n ticks costs 1/n of a copy in each tick that the shown world runs, and (n - 1)/2 needless ticks in each
 * rollback. With no saving, the base runs every tick a second time. That is cheaper if most have to be run again
 * anyway.
 */
static uint32_t best_spacing(const dc_saved *saved) {
    uint32_t best = DC_WIDEST_SPACING;
    float least = 1.0F - saved->sealed_again;
    for (uint32_t spacing = 1; spacing < DC_WIDEST_SPACING; spacing++) {
        float cost =
            COPY_COST * (1.0F + saved->open_again) / (float)spacing + saved->rollbacks * (float)(spacing - 1) / 2;
        bool reaches_back = saved->open_again <= saved->rollbacks * (float)(spacing * DC_MOST_SAVED);
        if (reaches_back && cost < least) {
            least = cost;
            best = spacing;
        }
    }
    return best;
}

void dc_count_shown_ticks(dc_saved *saved, uint32_t ticks) {
    for (ticks = DC_MIN(ticks, DC_HELD_TICKS); ticks > 0; ticks--) {
        float *means[] = {&saved->rollbacks, &saved->sealed_again, &saved->open_again, &saved->crowded};
        for (size_t i = 0; i < DC_COUNT(means); i++) {
            *means[i] = *means[i] > NEWEST_SHARE / 8 ? *means[i] * (1.0F - NEWEST_SHARE) : 0.0F;
        }
    }
}

void dc_count_crowded_play(dc_saved *saved, uint32_t particles) {
    saved->crowded += NEWEST_SHARE * (float)particles;
}

static void count_rollback(dc_saved *saved, uint32_t at, uint32_t sealed) {
    if (saved->changed < at) {
        uint32_t first_open = DC_MAX(saved->changed, DC_MIN(sealed, at));
        saved->rollbacks += NEWEST_SHARE;
        saved->sealed_again += NEWEST_SHARE * (float)DC_MIN(first_open - saved->changed, DC_WIDEST_SPACING);
        saved->open_again += NEWEST_SHARE * (float)DC_MIN(at - first_open, DC_TICK_RATE);
    }
    saved->changed = DC_NONE;
}

static bool base_is_held(const dc_replica *replica) {
    for (uint32_t i = 0; i < replica->prediction_count; i++) {
        if (replica->predictions[i].tick < replica->sealed && replica->predictions[i].real_tick == DC_NONE) {
            return true;
        }
    }
    return false;
}

static bool is_due(dc_replica *replica, uint32_t goal) {
    uint32_t tick = dc_tick_of(replica->shown.world);
    uint32_t gap = tick - dc_tick_of(dc_newest_saved(replica)->world);
    /* While a prediction holds the base back, a copy at the seal stands in for it. */
    if (gap > 0 && tick == replica->sealed && base_is_held(replica)) {
        return true;
    }
    /* Only a prediction can change a sealed tick, and a new one goes into the last that is run. */
    bool may_change = tick >= replica->sealed || tick + 1 == goal;
    return gap >= (may_change ? best_spacing(&replica->saved) : DC_WIDEST_SPACING);
}

void dc_save_if_due(dc_replica *replica, uint32_t goal) {
    dc_saved *saved = &replica->saved;
    if (!is_due(replica, goal)) {
        return;
    }
    /* The second must last until it is confirmed, or the base would never move. */
    if (saved->count == DC_MOST_SAVED) {
        drop_saved(saved, dc_tick_of(saved->worlds[2].world) <= replica->sealed ? 1 : 2);
    }
    dc_runner *spare = &saved->worlds[saved->count];
    if ((spare->world || dc_make_world(replica, &spare->world, NULL) == DC_OK) &&
        dc_copy_runner(spare, &replica->shown, NULL) == DC_OK) {
        saved->count++;
    }
}

void dc_mark_stale(dc_replica *replica, uint32_t tick) {
    if (tick < dc_tick_of(replica->shown.world)) {
        replica->shown_stale = true;
        replica->saved.changed = DC_MIN(replica->saved.changed, tick);
    }
    while (replica->saved.count > 1 && dc_tick_of(dc_newest_saved(replica)->world) > tick) {
        replica->saved.count--;
    }
    dc_forget_landings(replica, tick);
}

dc_status dc_roll_back(dc_replica *replica, uint32_t goal, dc_error *error) {
    uint32_t at = dc_tick_of(replica->shown.world);
    uint32_t start = dc_tick_of(dc_newest_saved(replica)->world);
    DC_TRY(dc_copy_runner(&replica->shown, dc_newest_saved(replica), error));
    replica->shown_stale = false;
    replica->rolled_back_at = replica->now;
    if (at > start) {
        replica->stats.rollbacks++;
        replica->stats.rollback_ticks += DC_MIN(at, goal) - start;
    }
    count_rollback(&replica->saved, at, replica->sealed);
    return DC_OK;
}

void dc_advance_base(dc_replica *replica, uint32_t tick) {
    while (replica->saved.count > 1 && dc_tick_of(replica->saved.worlds[1].world) <= tick) {
        drop_saved(&replica->saved, 0);
    }
}
