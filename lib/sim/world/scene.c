/* Readies the ledger for the kernels, and runs the check digest's probes. */
#include "lib/base/support.h"
#include "lib/sim/kernel/walls.h"
#include "lib/sim/ledger/surroundings.h"

#define NO_RING 3.0e38F /* an inner radius, squared, that no smoke was beyond */

static void map_front(dc_scene *scene, uint32_t index, const float at[3], float radius) {
    const uint32_t cell = 1U << DC_MAP_SHIFT;
    /* Two more units cover the rounding of a particle's place. */
    uint32_t reach = (uint32_t)dc_minf(dc_absf(radius), (float)(DC_MAP_SIDE << DC_MAP_SHIFT)) + 3;
    uint32_t low[2] = {(uint32_t)(int32_t)at[0] - reach, (uint32_t)(int32_t)at[2] - reach};
    uint32_t columns = DC_MIN((low[0] % cell + 2 * reach) / cell + 1, DC_MAP_SIDE);
    uint32_t rows = DC_MIN((low[1] % cell + 2 * reach) / cell + 1, DC_MAP_SIDE);
    for (uint32_t row = 0; row < rows; row++) {
        uint64_t *cells = scene->front_map + (low[1] / cell + row) % DC_MAP_SIDE * DC_MAP_SIDE;
        for (uint32_t column = 0; column < columns; column++) {
            cells[(low[0] / cell + column) % DC_MAP_SIDE] |= (uint64_t)1 << index % DC_MAP_BITS;
        }
    }
}

void dc_scene_begin(dc_scene *scene, const dc_ledger *ledger, uint32_t ago) {
    scene->ledger = ledger;
    for (int i = 0; i < 3; i++) {
        scene->wind[i] = (float)ledger->head.wind[i] / 1000.0F;
    }
    dc_feel_ground(&scene->ground, &ledger->ground, ago);
    scene->has_plain = dc_ledger_has_plain(ledger);
    scene->has_solid_room = false;
    for (uint32_t i = 0; i < ledger->head.room_count; i++) {
        scene->has_solid_room |= ledger->rooms[i].solid;
    }
    scene->has_walls = scene->has_solid_room || ledger->layout.level;
    scene->front_count = 0;
    scene->has_push = scene->has_map = false;
}

/* A ring that lags strikes only its own effect's smoke at first, and then all other smoke that it has passed. */
dc_front dc_shock_front(const dc_ledger *ledger, const dc_shock *shock) {
    uint32_t age = ledger->head.tick - shock->start;
    float radius = shock->radius * (float)DC_UNITS_PER_METRE;
    float pace = radius / (float)shock->ticks;
    float outer = pace * (float)DC_MIN(age + 1, shock->ticks);
    dc_front front = {.at = {(float)shock->at[0], (float)shock->at[1], (float)shock->at[2]},
                      .outer_squared = outer * outer,
                      .pace = pace,
                      .now = (float)(age + 1),
                      .lag = -1.0F,
                      .slot = DC_NONE,
                      .speed = shock->speed,
                      .fade = shock->speed / radius,
                      .push = shock->push};
    if (age < DC_LAG_TICKS + DC_RING_TICKS && dc_shock_lags(ledger, shock)) {
        front.slot = dc_map_get(&ledger->slots, shock->handle);
        front.lag = DC_LAG_TICKS;
        front.unmet = age < DC_LAG_TICKS ? NO_RING : 0.0F;
    }
    return front;
}

void dc_scene_add_front(dc_scene *scene, const dc_front *front) {
    if (front->push || dc_rings_are_met(scene->ledger)) {
        if (!scene->has_map) {
            memset(scene->front_map, 0, sizeof scene->front_map);
        }
        scene->has_map = true;
        map_front(scene, scene->front_count, front->at, sqrtf(front->outer_squared));
    }
    scene->has_push |= front->push;
    scene->fronts[scene->front_count++] = *front;
}

void dc_scene_prepare(dc_scene *scene, const dc_ledger *ledger) {
    dc_scene_begin(scene, ledger, 0);
    for (uint32_t i = 0; i < ledger->head.shock_count; i++) {
        const dc_front front = dc_shock_front(ledger, &ledger->shocks[i]);
        dc_scene_add_front(scene, &front);
    }
}

enum { PROBE_EMITTERS = 4, PROBE_TICKS = 6 };

static uint64_t probe_emitter(const dc_scene *scene, const dc_kernel_functions *kernel, uint32_t slot,
                              uint32_t emitter) {
    const dc_ledger *ledger = scene->ledger;
    const dc_live *live = &ledger->lives[slot];
    dc_scope scope = dc_live_scope(ledger->pack, live, 0);
    dc_births births = {.slot = slot, .emitter = emitter, .count = DC_WIDEST, .burst = true, .scope = &scope};
    dc_spawn spawn;
    dc_spawn_prepare(&spawn, ledger, &births);
    spawn.count = DC_WIDEST;
    spawn.clock &= ~DC_CLOCK_FAR;
    uint32_t words[(DC_MAX_COLUMNS + 1) * DC_WIDEST] = {0};
    dc_batch batch = {words, DC_WIDEST};
    kernel->spawn(&spawn, &batch);
    if (ledger->layout.level) {
        spawn.scene = scene;
        dc_spawn_meet_level(&spawn, &batch);
    }
    uint64_t hash = 0;
    for (int tick = 0; tick < PROBE_TICKS; tick++) {
        if (!spawn.plan->stores_look) {
            kernel->store_looks(spawn.plan, &batch);
        }
        hash = dc_mix64(hash, kernel->digest(spawn.plan, &batch));
        kernel->advance(spawn.plan, scene, &batch, DC_PACK_AT_START);
    }
    return hash;
}

/* The probes are a few particles of the newest shared effect, born now and run for a moment. So the check needs no
 * past. */
DC_NOINLINE static uint64_t probe(const dc_ledger *ledger, const dc_kernel_functions *kernel) {
    uint64_t hash = dc_ledger_shared_hash(ledger);
    uint32_t slot = ledger->head.order.last;
    while (slot != DC_NONE && (ledger->lives[slot].fields & DC_OPTIONAL_FIELDS)) {
        slot = ledger->lives[slot].order.previous;
    }
    if (slot == DC_NONE) {
        return hash;
    }
    dc_scene scene;
    scene.boxes = NULL;
    dc_scene_prepare(&scene, ledger);
    dc_slice emitters = ledger->pack->tables.effects[ledger->lives[slot].effect].emitters;
    uint32_t turn = ledger->head.tick / DC_TICK_RATE * PROBE_EMITTERS;
    for (uint32_t i = 0; i < DC_MIN(emitters.count, PROBE_EMITTERS); i++) {
        hash = dc_mix64(hash, probe_emitter(&scene, kernel, slot, emitters.first + (turn + i) % emitters.count));
    }
    return hash;
}

uint64_t dc_ledger_probe(const dc_ledger *ledger, const dc_kernel_functions *kernel) {
    dc_float_mode mode = dc_float_enter();
    uint64_t hash = probe(ledger, kernel);
    dc_float_leave(mode);
    return hash;
}

uint64_t dc_ledger_check(const dc_ledger *ledger) {
    return dc_ledger_probe(ledger, dc_kernel_get(dc_kernel_best()));
}
