/* One tick of a world. */
#include "lib/base/prefetch.h"
#include "lib/base/support.h"
#include "lib/sim/kernel/pose.h"
#include "lib/sim/kernel/walls.h"
#include "lib/sim/world/world_state.h"

/* ---- Local space. Particles are kept along the world's axes, and carried along when their effect moves. ---- */

typedef struct carriage {
    dc_frame from, to;
    float was[3], now[3];
} carriage;

static void carry(const carriage *ride, const dc_batch *batch, uint32_t column, uint32_t index, bool is_position) {
    float vector[3];
    for (uint32_t i = 0; i < 3; i++) {
        vector[i] = dc_floats(batch, column + i)[index] - (is_position ? ride->was[i] : 0.0F);
    }
    dc_frame_unapply(&ride->from, vector, vector);
    dc_frame_apply(&ride->to, vector, vector);
    for (uint32_t i = 0; i < 3; i++) {
        dc_floats(batch, column + i)[index] = vector[i] + (is_position ? ride->now[i] : 0.0F);
    }
}

static void carry_pose(const carriage *ride, const dc_batch *batch, uint32_t pose, uint32_t index) {
    carry(ride, batch, pose + DC_POSE_BASE, index, true);
    carry(ride, batch, pose + DC_POSE_HELD, index, true);
    carry(ride, batch, pose + DC_POSE_OWN_VELOCITY, index, false);
    for (uint32_t axis = 0; axis < 3; axis++) {
        carry(ride, batch, pose + DC_POSE_FRAME + 3 * axis, index, false);
    }
}

DC_NOINLINE static void follow_moves(const dc_world *world, const dc_plan *plan, const dc_batch *batch) {
    const dc_ledger *ledger = world->ledger;
    uint32_t align = plan->emitter->placement.align;
    uint32_t known = DC_NONE;
    carriage ride = {0};
    for (uint32_t index = 0; index < batch->count; index++) {
        uint32_t slot = dc_words(batch, DC_COLUMN_SLOT)[index];
        const dc_live *live = &ledger->lives[slot];
        if (live->moved != ledger->head.tick) {
            continue;
        }
        if (slot != known) {
            known = slot;
            ride.from = dc_live_frame(world->pack, live, &live->was, align);
            ride.to = dc_live_frame(world->pack, live, &live->pose, align);
            dc_pose_offset(live, &live->was, ride.was);
            dc_pose_offset(live, &live->pose, ride.now);
        }
        carry(&ride, batch, DC_COLUMN_X, index, true);
        carry(&ride, batch, DC_COLUMN_VX, index, false);
        if (plan->flown) {
            carry(&ride, batch, plan->last_place, index, true);
        }
        if (plan->pose) {
            carry_pose(&ride, batch, plan->pose, index);
        }
        for (uint32_t point = 0; plan->trail && point < DC_TRAIL_POINTS; point++) {
            carry(&ride, batch, plan->trail + 3 * point, index, true);
        }
    }
}

/* ---- Advancing ---- */

static void report_landings(dc_world *world, uint32_t emitter, const dc_batch *batch) {
    const uint32_t *clocks = dc_words(batch, DC_COLUMN_CLOCK);
    for (uint32_t i = 0; i < batch->count; i++) {
        if (clocks[i] & DC_CLOCK_LANDING) {
            const dc_live *live = &world->ledger->lives[dc_words(batch, DC_COLUMN_SLOT)[i]];
            dc_notice notice = dc_live_notice(world->ledger, live, DC_NOTICE_LANDED);
            notice.emitter = emitter;
            notice.radius = dc_floats(batch, DC_COLUMN_SIZE)[i];
            notice.at = dc_particle_position(live, batch, i);
            dc_world_notify(world, &notice);
        }
    }
}

/* Packing at the end moves fewer particles, but frees no room for births. */
static dc_packing packing_for(const dc_batch *batch) {
    uint32_t room = batch->stride - batch->head - batch->count;
    return room > batch->added + batch->added / 4 ? DC_PACK_AT_END : DC_PACK_AT_START;
}

static void sweep(dc_world *world, uint32_t emitter) {
    const dc_plan *plan = &world->pack->plans[emitter];
    dc_batch *batch = &world->store.batches[emitter];
    uint32_t before = batch->count;
    world->kernel->sweep(plan, batch, packing_for(batch));
    world->store.arenas[plan->pool].count -= before - batch->count;
}

DC_INLINE dc_move begin_move(dc_world *world, uint32_t emitter) {
    const dc_plan *plan = &world->pack->plans[emitter];
    const dc_batch *batch = &world->store.batches[emitter];
    if (dc_batch_is_short_of_room(batch)) {
        dc_store_slide(&world->store, emitter);
    }
    bool keeps_dead = plan->watched || (plan->may_die_young && dc_some_die_young(plan, batch));
    return (dc_move){emitter, batch->count, packing_for(batch), keeps_dead,
                     world->workers.readers.any && !keeps_dead && dc_move_stores_looks(world, emitter)};
}

DC_INLINE void move_particles(const dc_world *world, const dc_scene *scene, const dc_move *move, dc_batch *batch) {
    const dc_plan *plan = &world->pack->plans[move->emitter];
    if (plan->is_local && world->ledger->head.moved == world->ledger->head.tick) {
        follow_moves(world, plan, batch);
    }
    if (plan->tied && dc_pose_follow(plan, batch, &world->store.batches[plan->parent - world->pack->plans])) {
        world->kernel->sweep(plan, batch, move->packing);
    }
    if (plan->free_box && world->ledger->layout.changed) {
        dc_batch_meet_parts(world->ledger, plan, batch);
    }
    if (plan->before) {
        dc_remember_places(plan, batch);
    }
    if (move->stores_looks && world->kernel->advance_with_looks(plan, scene, batch, move->packing)) {
        return;
    }
    world->kernel->advance(plan, scene, batch, move->keeps_dead ? DC_KEEP_THE_DEAD : move->packing);
    if (move->stores_looks) {
        world->kernel->store_looks(plan, batch);
    }
}

void dc_world_move_particles(const dc_world *world, const dc_scene *scene, const dc_move *move, dc_batch *batch) {
    move_particles(world, scene, move, batch);
}

DC_INLINE void end_move(dc_world *world, const dc_move *move) {
    const dc_plan *plan = &world->pack->plans[move->emitter];
    dc_batch *batch = &world->store.batches[move->emitter];
    world->store.arenas[plan->pool].count -= move->count_before - batch->count;
    if (move->keeps_dead) {
        dc_world_keep_glimpses(world, move->emitter);
    }
    if (move->keeps_dead && !plan->watched) {
        sweep(world, move->emitter);
    }
    if (plan->dies_with_parent) {
        dc_pose_end_with_parents(plan, batch);
    }
}

DC_INLINE void move_batch(dc_world *world, uint32_t emitter) {
    const dc_move move = begin_move(world, emitter);
    move_particles(world, &world->scene, &move, &world->store.batches[emitter]);
    end_move(world, &move);
}

/* Tied children need their parents to have moved, and to be there still if they have just died. */
DC_NOINLINE static void move_families(dc_world *world) {
    for (uint32_t i = 0; i < world->span_count; i++) {
        if (world->pack->plans[world->spans[i]].in_family) {
            move_batch(world, world->spans[i]);
        }
    }
}

/* Moves every batch, with a task for each generation of the families. Returns the moves of the other batches, last span
 * first, which have not been ended. Ending one that was put off does nothing. */
DC_NOINLINE static const dc_move *move_on_workers(dc_world *world) {
    const dc_plan *plans = world->pack->plans;
    dc_move *moves = world->workers.moves;
    uint32_t others = 0;
    for (uint32_t i = world->span_count; i-- > 0;) {
        if (!plans[world->spans[i]].in_family) {
            moves[others++] = begin_move(world, world->spans[i]);
        }
    }
    dc_workers_put_off(world, others);
    for (uint32_t span = 0, first = 0; span < world->span_count; first = others) {
        uint32_t end = others;
        for (; span < world->span_count; span++) {
            const dc_plan *plan = &plans[world->spans[span]];
            if (plan->in_family && end > others && plan->generation != plans[moves[others].emitter].generation) {
                break;
            }
            if (plan->in_family) {
                moves[end++] = begin_move(world, world->spans[span]);
            }
        }
        dc_workers_move(world, moves + first, end - first);
        for (uint32_t i = others; i < end; i++) {
            end_move(world, &moves[i]);
        }
    }
    return moves;
}

/* Most batches are so short that waiting for their plans would count. */
DC_INLINE void fetch_ahead(const dc_world *world, uint32_t emitter) {
    dc_prefetch(&world->pack->plans[emitter].emitter, offsetof(dc_plan, lead) - offsetof(dc_plan, emitter));
    dc_prefetch(&world->store.batches[emitter], 0);
}

static void advance_batches(dc_world *world) {
    world->workers.awake = dc_workers_are_worth_waking(world);
    const dc_move *moved = world->workers.awake ? move_on_workers(world) : NULL;
    if (!moved && world->store.has_families) {
        move_families(world);
    }
    /* The spans are in the order of the pools. Going backwards, all of a pool has been advanced before its parents add
     * to it, and so before it drops anything. */
    for (uint32_t i = world->span_count; i-- > 0;) {
        uint32_t emitter = world->spans[i];
        const dc_plan *plan = &world->pack->plans[emitter];
        dc_batch *batch = &world->store.batches[emitter];
        if (i >= 2) {
            fetch_ahead(world, world->spans[i - 2]);
        }
        if (!plan->in_family && moved) {
            end_move(world, moved++);
        } else if (!plan->in_family) {
            move_batch(world, emitter);
        }
        if (plan->watched) {
            if (plan->emitter->motion.ground == DC_GROUND_LAND || plan->walls == DC_WALLS_LAND) {
                report_landings(world, emitter, batch);
            }
            dc_world_breed(world, &(dc_parentage){emitter, batch, 0, batch->count});
            sweep(world, emitter);
        }
        batch->added = 0;
    }
}

/* ---- Removing ---- */

static void condemn(const dc_batch *batch, uint32_t index) {
    dc_words(batch, DC_COLUMN_CLOCK)[index] &= ~DC_CLOCK_LIFE;
}

/* Particle k gives way when k + max_particles is due, whether this view shows that one or not. */
static void make_way(dc_world *world, uint32_t emitter) {
    const dc_ledger *ledger = world->ledger;
    const dc_plan *plan = &world->pack->plans[emitter];
    const dc_batch *batch = &world->store.batches[emitter];
    uint32_t index = emitter - world->pack->tables.effects[plan->effect].emitters.first;
    for (uint32_t i = 0; i < batch->count; i++) {
        const dc_live *live = &ledger->lives[dc_words(batch, DC_COLUMN_SLOT)[i]];
        uint32_t id = dc_particle_id(live, plan, dc_words(batch, DC_COLUMN_KEY)[i]);
        if (ledger->counters[live->counters + index].born - id > plan->emitter->emission.max_particles) {
            condemn(batch, i);
        }
    }
    if (batch->count > 0) {
        sweep(world, emitter);
    }
}

void dc_world_remove_particles(dc_world *world, uint32_t slot) {
    dc_slice emitters = world->pack->tables.effects[world->ledger->lives[slot].effect].emitters;
    for (uint32_t emitter = emitters.first; emitter < emitters.first + emitters.count; emitter++) {
        const dc_batch *batch = &world->store.batches[emitter];
        for (uint32_t i = 0; i < batch->count; i++) {
            if (dc_words(batch, DC_COLUMN_SLOT)[i] == slot) {
                condemn(batch, i);
            }
        }
        if (batch->count > 0) {
            sweep(world, emitter);
        }
    }
    dc_world_list_spans(world);
}

void dc_world_list_spans(dc_world *world) {
    uint32_t count = 0;
    for (const dc_arena *arena = world->store.arenas; arena < world->store.arenas + world->store.arena_count; arena++) {
        for (uint32_t i = 0; arena->count > 0 && i < arena->placed_count; i++) {
            world->spans[count] = arena->placed[i];
            world->store.looks[arena->placed[i]] = DC_LOOKS_STALE;
            count += world->store.batches[arena->placed[i]].count > 0;
        }
    }
    world->span_count = count;
}

void dc_world_run_particles(dc_world *world) {
    world->budget = DC_TICK_BUDGET;
    advance_batches(world);
    dc_world_run_births(world);
    for (uint32_t pool = 0; pool < world->store.arena_count; pool++) {
        dc_store_evict(&world->store, pool, 0);
    }
    dc_world_note_tick(world);
    for (; world->crowded_count > 0; world->crowded_count--) {
        make_way(world, world->crowded[world->crowded_count - 1]);
    }
}

void dc_world_finish_tick(dc_world *world) {
    dc_world_list_spans(world);
    dc_world_tint(world);
    if (world->workers.readers.any) {
        dc_world_finish_looks(world);
    }
}

DC_NOINLINE static void step(dc_world *world) {
    dc_ledger *ledger = world->ledger;
    dc_ledger_run_paths(ledger);
    dc_ledger_run_cues(ledger);
    dc_scene_prepare(&world->scene, ledger);
    dc_world_run_particles(world);
    dc_ledger_end_tick(ledger);
    dc_world_finish_tick(world);
}

void dc_world_step(dc_world *world) {
    dc_float_mode mode = dc_float_enter();
    step(world);
    dc_float_leave(mode);
}
