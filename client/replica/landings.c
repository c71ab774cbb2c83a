/* Landings are the only notices that take particles, and the confirmed world has none. So they are held from when the
 * shown world runs their tick until that tick is confirmed. */
#include "client/replica/state.h"

#include <string.h>

void dc_hold_landings(dc_replica *replica, uint32_t tick, const dc_world *world, uint32_t dropped) {
    dc_landings *held = &replica->landings;
    uint32_t count = 0;
    const dc_notice *notices = dc_world_notices(world, &count);
    /* A tick that there is no room for is run again when its turn comes. */
    if (tick != held->known_until || tick - dc_tick_of(replica->confirmed) >= DC_HELD_TICKS ||
        count > replica->def.notice_capacity - held->count) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        held->notices[held->count++] = notices[i];
    }
    held->dropped[held->known_until++ % DC_HELD_TICKS] = dropped;
}

void dc_hold_late_landings(dc_replica *replica, const dc_world *world) {
    dc_landings *held = &replica->landings;
    uint32_t count = 0;
    const dc_notice *notices = dc_world_notices(world, &count);
    for (uint32_t i = 0; i < count && notices[i].tick < held->known_until; i++) {
        if (held->count == replica->def.notice_capacity) {
            dc_forget_landings(replica, notices[i].tick);
            return;
        }
        uint32_t at = held->count++;
        for (; at > 0 && held->notices[at - 1].tick > notices[i].tick; at--) {
            held->notices[at] = held->notices[at - 1];
        }
        held->notices[at] = notices[i];
    }
}

void dc_forget_landings(dc_replica *replica, uint32_t from_tick) {
    dc_landings *held = &replica->landings;
    held->known_until = DC_MAX(DC_MIN(held->known_until, from_tick), dc_tick_of(replica->confirmed));
    while (held->count > 0 && held->notices[held->count - 1].tick >= from_tick) {
        held->count--;
    }
}

void dc_rename_landings(dc_replica *replica, uint32_t handle, const dc_command *play) {
    const dc_landings *held = &replica->landings;
    for (dc_notice *notice = held->notices; notice < held->notices + held->count; notice++) {
        if (notice->handle == handle) {
            notice->handle = play->handle;
            notice->fields |= play->fields;
        }
    }
}

void dc_announce_landings(dc_replica *replica, uint32_t tick) {
    dc_landings *held = &replica->landings;
    DC_ASSERT(tick < held->known_until);
    bool is_news = tick >= replica->announced_ticks;
    uint32_t due = 0;
    for (; due < held->count && held->notices[due].tick <= tick; due++) {
        if (is_news) {
            dc_announce(replica, &held->notices[due]);
        }
    }
    replica->stats.notices_dropped += is_news ? held->dropped[tick % DC_HELD_TICKS] : 0;
    held->count -= due;
    memmove(held->notices, held->notices + due, held->count * sizeof *held->notices);
}
