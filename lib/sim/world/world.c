/* A world's life, its commands, and its digest. */
#include "lib/base/support.h"
#include "lib/base/tasks.h"
#include "lib/sim/kernel/walls.h"
#include "lib/sim/space/space.h"
#include "lib/sim/world/world_state.h"

enum { RESERVED_EFFECTS = 512, COUNTERS_PER_EFFECT = 16, STANDARD_NOTICES = 1024 };

bool dc_profile_preset(dc_profile *profile, const char *name) {
    static const struct {
        const char *name;
        dc_profile profile;
    } presets[] = {{"low", {{260, 800, 80, 120, 600, 300, 400, 60, 0, 400, 150, 60}}},
                   {"medium", {{1300, 1600, 160, 150, 1500, 600, 1000, 120, 0, 1000, 400, 150}}},
                   {"high", {{2600, 3200, 320, 300, 9000, 9000, 3000, 500, 0, 4000, 2000, 1000}}}};
    for (size_t i = 0; name && i < DC_COUNT(presets); i++) {
        if (strcmp(name, presets[i].name) == 0) {
            *profile = presets[i].profile;
            return true;
        }
    }
    if (name && strcmp(name, "unlimited") == 0) {
        memset(profile, 0xFF, sizeof *profile);
        return true;
    }
    return false;
}

void dc_profile_from_budget(dc_profile *profile, uint32_t total) {
    dc_profile_preset(profile, "medium");
    uint64_t whole = 0;
    for (int pool = 0; pool < DC_POOL_COUNT; pool++) {
        whole += profile->capacity[pool];
    }
    /* Rounding the running sum, and not each share, makes the shares add up. */
    uint64_t so_far = 0;
    for (int pool = 0; pool < DC_POOL_COUNT; pool++) {
        uint64_t before = so_far * total / whole;
        so_far += profile->capacity[pool];
        profile->capacity[pool] = (uint32_t)(so_far * total / whole - before);
    }
}

void dc_view_init(dc_view *view) {
    *view = (dc_view){.kernel = DC_KERNEL_BEST};
    dc_profile_preset(&view->profile, "medium");
}

static dc_world_def default_def(void) {
    dc_world_def def = {.notice_capacity = STANDARD_NOTICES};
    dc_rules_preset(&def.rules, NULL);
    dc_view_init(&def.view);
    return def;
}

void dc_world_def_init(dc_world_def *def, size_t size) {
    dc_world_def defaults = default_def();
    dc_def_export(def, size, &defaults, sizeof defaults);
}

void dc_world_notify(dc_world *world, const dc_notice *notice) {
    if (world->notice_count < world->notice_capacity) {
        world->notices[world->notice_count] = *notice;
        dc_notice_out(&world->ledger->space, &world->notices[world->notice_count++]);
    } else {
        world->tally.notices_dropped++;
    }
}

/* Side requests are the authority's to send, and never a viewer's. */
static void hear(void *user, const dc_notice *notice) {
    if (notice->kind != DC_NOTICE_CRATER && notice->kind != DC_NOTICE_BLAST_FRONT && notice->kind != DC_NOTICE_IGNITE) {
        dc_world_notify(user, notice);
    }
}

static dc_status furnish(dc_world *world, const dc_world_def *def, dc_error *error) {
    DC_TRY(dc_ledger_create(def->pack, &def->rules, &world->allocator, &world->ledger, error));
    dc_ledger_listen(world->ledger, hear, world);
    dc_ledger_use_levels(world->ledger, def->levels);
    dc_ledger_use_space(world->ledger, &def->space);
    world->pack = def->pack;
    world->view = def->view;
    world->notice_capacity = def->notice_capacity;
    world->nursery.batch = (dc_batch){world->nursery.words, DC_CHUNK};
    size_t emitters = def->pack->tables.emitters_count + 1U;
    world->spans = dc_allocate(&world->allocator, emitters, sizeof *world->spans);
    world->crowded = dc_allocate(&world->allocator, emitters, sizeof *world->crowded);
    world->notices = dc_allocate_raw(&world->allocator, def->notice_capacity, sizeof *world->notices);
    bool made = world->spans && world->crowded && world->notices &&
                dc_ledger_reserve(world->ledger, RESERVED_EFFECTS, (size_t)RESERVED_EFFECTS * COUNTERS_PER_EFFECT) &&
                dc_store_init(&world->store, &world->allocator, def->pack, &def->view.profile);
    return made ? dc_world_use_tasks(world, &def->tasks, error) : DC_FAIL_MEMORY(error);
}

dc_status dc_world_create(const dc_world_def *def, dc_world **world, dc_error *error) {
    *world = NULL;
    dc_world_def full = default_def();
    DC_TRY(dc_def_import(&full, sizeof full, def, error));
    DC_TRY(dc_space_check(&full.space, error));
    DC_TRY(dc_tasks_check(&full.tasks, error));
    const dc_kernel_functions *kernel =
        dc_kernel_get(full.view.kernel == DC_KERNEL_BEST ? dc_kernel_best() : full.view.kernel);
    if (!kernel) {
        const char *name = dc_kernel_name(full.view.kernel);
        return DC_FAIL(error, DC_UNSUPPORTED, "this build or CPU cannot run the %s kernel; its best is %s",
                       name ? name : "chosen", dc_kernel_name(dc_kernel_best()));
    }
    dc_world *made = dc_allocate(&full.allocator, 1, sizeof *made);
    if (!made) {
        return DC_FAIL_MEMORY(error);
    }
    made->allocator = full.allocator;
    made->store.allocator = &made->allocator;
    made->kernel = kernel;
    dc_status status = furnish(made, &full, error);
    if (status != DC_OK) {
        dc_world_destroy(made);
        return status;
    }
    *world = made;
    return DC_OK;
}

void dc_world_destroy(dc_world *world) {
    if (!world) {
        return;
    }
    dc_allocator allocator = world->allocator;
    dc_store_free(&world->store);
    dc_workers_free(world);
    dc_release(&allocator, world->scene.boxes);
    dc_ledger_destroy(world->ledger);
    void *blocks[] = {world->spans, world->crowded, world->notices, world};
    for (size_t i = 0; i < DC_COUNT(blocks); i++) {
        dc_release(&allocator, blocks[i]);
    }
}

static void drop_particles(dc_world *world) {
    dc_store_clear(&world->store);
    world->span_count = world->glimpses.count = 0;
    dc_world_forget_past(world);
}

/* A world runs the same plans as its ledger, which are wider in a level. It must have no particles. */
static void follow_ledger(dc_world *world) {
    world->pack = world->store.pack = world->ledger->pack;
}

dc_status dc_world_prepare_for(dc_world *world, bool in_level, dc_error *error) {
    if (in_level && !world->scene.boxes) {
        world->scene.boxes = dc_allocate_raw(&world->allocator, 1, sizeof *world->scene.boxes);
        if (world->scene.boxes) {
            world->scene.boxes->shortlists.level = 0;
        }
    }
    bool ready = !in_level || (world->scene.boxes && dc_workers_enter_level(world) &&
                               dc_store_widen(&world->store, world->pack->in_level));
    return ready ? DC_OK : DC_FAIL_MEMORY(error);
}

static dc_status copy_ledger(dc_world *world, const dc_ledger *ledger, dc_error *error) {
    drop_particles(world);
    DC_TRY(dc_world_prepare_for(world, ledger->layout.level != NULL, error));
    dc_status status = dc_ledger_copy(world->ledger, ledger, error);
    follow_ledger(world);
    return status;
}

dc_status dc_world_apply(dc_world *world, const dc_command *command, dc_error *error) {
    bool wipes = command->op == DC_OP_RESTART || command->op == DC_OP_LEAVE ||
                 (command->op == DC_OP_STOP && (command->fields & DC_IS_NOW));
    uint32_t slot = wipes ? dc_map_get(&world->ledger->slots, command->handle) : DC_NONE;
    DC_TRY(dc_world_prepare_for(world, command->op == DC_OP_LEVEL && dc_command_level(command) != 0, error));
    DC_TRY(dc_ledger_apply(world->ledger, command, error));
    if (command->op != DC_OP_PLAY) {
        dc_world_forget_past(world);
    }
    if (command->op == DC_OP_CLEAR || command->op == DC_OP_LEVEL) {
        drop_particles(world);
        follow_ledger(world);
    } else if (slot != DC_NONE) {
        dc_world_remove_particles(world, slot);
    }
    return DC_OK;
}

dc_status dc_world_load(dc_world *world, const dc_ledger *ledger, dc_error *error) {
    world->notice_count = 0;
    return copy_ledger(world, ledger, error);
}

dc_status dc_world_copy(dc_world *to, const dc_world *from, dc_error *error) {
    if (to == from) {
        return DC_OK;
    }
    if (memcmp(&to->view.profile, &from->view.profile, sizeof to->view.profile) != 0) {
        return DC_FAIL(error, DC_MISMATCH, "the two worlds have different profiles");
    }
    DC_TRY(copy_ledger(to, from->ledger, error));
    if (!dc_store_copy(&to->store, &from->store)) {
        drop_particles(to);
        return DC_FAIL_MEMORY(error);
    }
    to->tally = from->tally;
    dc_world_copy_glimpses(to, from);
    dc_world_copy_past(to, from);
    dc_world_list_spans(to);
    return DC_OK;
}

void dc_world_reband(dc_world *world, const int32_t camera[3]) {
    dc_ledger *ledger = world->ledger;
    for (uint32_t slot = ledger->head.order.first; slot != DC_NONE; slot = ledger->lives[slot].order.next) {
        dc_live *live = &ledger->lives[slot];
        dc_extent extent = dc_live_extent(ledger, live);
        live->band = dc_extent_band(&ledger->head.rules, world->pack, &extent, camera);
    }
}

const dc_ledger *dc_world_ledger(const dc_world *world) {
    return world->ledger;
}

const dc_pack *dc_world_pack(const dc_world *world) {
    return dc_ledger_pack(dc_world_ledger(world));
}

uint32_t dc_world_tick(const dc_world *world) {
    return dc_ledger_tick(dc_world_ledger(world));
}

const dc_view *dc_world_view(const dc_world *world) {
    return &world->view;
}

const dc_notice *dc_world_notices(const dc_world *world, uint32_t *count) {
    *count = world->notice_count;
    return world->notices;
}

void dc_world_clear_notices(dc_world *world) {
    world->notice_count = 0;
}

static uint64_t weather_digest(const dc_ledger *ledger) {
    uint64_t hash = 0;
    uint32_t left = ledger->head.weather_count;
    for (uint32_t slot = ledger->head.order.first; left > 0; slot = ledger->lives[slot].order.next) {
        const dc_live *live = &ledger->lives[slot];
        if (!ledger->pack->effect_plans[live->effect].has_weather) {
            continue;
        }
        left--;
        hash = dc_mix64(hash, (uint64_t)(ledger->head.tick - live->start) << 32 | live->stop);
        hash = dc_mix64(hash, (uint64_t)live->variant << 32 | live->scale);
        for (int i = 0; i < 3; i++) {
            hash = dc_mix64(hash, (uint64_t)(uint32_t)live->pose.at[i] << 32 | (uint32_t)ledger->head.wind[i]);
        }
        for (int i = 0; i < DC_MAX_VALUES; i++) {
            hash = dc_mix64(hash, dc_bits(live->values[i]));
        }
    }
    return hash;
}

uint64_t dc_world_digest(const dc_world *world) {
    uint64_t particles = 0;
    for (uint32_t i = 0; i < world->span_count; i++) {
        uint32_t emitter = world->spans[i];
        const dc_batch *batch = &world->store.batches[emitter];
        dc_world_need_looks(world, emitter);
        uint64_t name = ((uint64_t)emitter << 32 | batch->count) * 0x9E3779B97F4A7C15U;
        particles += dc_mix64(name, world->kernel->digest(&world->pack->plans[emitter], batch));
    }
    const dc_ledger *ledger = world->ledger;
    uint64_t hash = dc_mix64(dc_mix64(0, particles), ledger->head.origins_digest);
    return dc_mix64(dc_mix64(hash, dc_ledger_surface_digest(ledger)), weather_digest(ledger));
}

uint64_t dc_world_check(const dc_world *world) {
    return dc_ledger_probe(world->ledger, world->kernel);
}

void dc_world_get_stats(const dc_world *world, dc_world_stats *stats) {
    const dc_ledger *ledger = world->ledger;
    size_t lists = (world->pack->tables.emitters_count + 1U) * (sizeof *world->spans + sizeof *world->crowded);
    *stats = (dc_world_stats){.born = world->tally.born,
                              .thinned = world->tally.thinned,
                              .births_refused = world->tally.births_refused,
                              .notices_dropped = world->tally.notices_dropped,
                              .shocks_dropped = ledger->head.shocks_dropped,
                              .bytes = sizeof *world + lists + world->notice_capacity * sizeof(dc_notice) +
                                       dc_ledger_bytes(ledger) + dc_store_bytes(&world->store) +
                                       dc_workers_bytes(world) + (world->scene.boxes ? sizeof(dc_box_cache) : 0),
                              .ground_bytes = dc_ground_bytes(&ledger->ground),
                              .effects = ledger->head.live_count,
                              .repacks = world->store.repacks,
                              .kernel = world->view.kernel == DC_KERNEL_BEST ? dc_kernel_best() : world->view.kernel};
    for (uint32_t arena = 0; arena < world->store.arena_count; arena++) {
        stats->alive[dc_arena_pool(arena)] += world->store.arenas[arena].count;
        stats->evicted[dc_arena_pool(arena)] += world->store.arenas[arena].evicted;
        stats->particles += world->store.arenas[arena].count;
    }
    for (int kind = 0; kind < DC_MARK_KINDS; kind++) {
        stats->marks += dc_ledger_mark_count(ledger, (dc_mark_kind)kind);
    }
}
