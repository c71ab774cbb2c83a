/* The part of a spawn in which any two effects differ. It is worked out for every single flame. */
#ifndef DC_SIM_WORLD_SITE_H
#define DC_SIM_WORLD_SITE_H

#include "lib/sim/kernel/spawn.h"
#include "lib/sim/ledger/surroundings.h"

/* All of it but `at`. */
DC_INLINE void dc_spawn_fill_site(dc_spawn *spawn, const dc_ledger *ledger, const dc_births *births) {
    const dc_live *live = &ledger->lives[births->slot];
    spawn->key_base = dc_key_base(live, spawn->plan);
    spawn->slot = births->slot;
    spawn->clock =
        (live->on_ground ? DC_CLOCK_ON_GROUND : 0) | (dc_births_are_far(live, spawn->plan) ? DC_CLOCK_FAR : 0);
    memcpy(spawn->origin, live->origin, sizeof spawn->origin);
    int32_t plain = ledger->layout.level ? dc_live_plain(ledger, live) : live->floor;
    spawn->floor = (float)(plain - live->origin[1]) * DC_UNIT;
    spawn->first_id = births->first;
    spawn->per_id = 1.0F / (float)births->count;
    spawn->rest = births->rest;
    spawn->rest_step = births->rest_step;
    spawn->aged = births->rest > 0.0F;
}

static inline bool dc_live_is_at_origin(const dc_live *live) {
    const dc_pose *pose = &live->pose;
    return memcmp(pose->at, live->origin, sizeof pose->at) == 0 && !(pose->fine[0] | pose->fine[1] | pose->fine[2]);
}

/* Hands a root emitter's spawn on to another effect that has the same figures. It does not read the scope. */
DC_INLINE void dc_spawn_change_site(dc_spawn *spawn, const dc_ledger *ledger, const dc_births *births) {
    const dc_live *live = &ledger->lives[births->slot];
    dc_spawn_fill_site(spawn, ledger, births);
    if (!dc_live_is_at_origin(live)) {
        dc_live_add_place(live, spawn->plan->births.align, spawn->offset, spawn->at);
        return;
    }
    /* The same sums, in which a zero loses its sign. */
    bool on_floor = spawn->plan->births.align == DC_ALIGN_FLOOR;
    spawn->at[0] = spawn->offset[0] + 0.0F;
    spawn->at[1] = spawn->offset[1] + (on_floor ? (float)(live->floor - live->origin[1]) * DC_UNIT : 0.0F);
    spawn->at[2] = spawn->offset[2] + 0.0F;
}

#endif
