/* Births on the game's threads. The worker that has moved a batch's youngest appends its newborn too, so a tick is
 * handed over once, and they start in the cache of the core that will move them.
 *
 * A worker takes all of an emitter's waiting births or none, and only into room that the batch already has. Whatever is
 * left is borne afterwards, as in a world with no threads. */
#include "lib/base/support.h"
#include "lib/sim/world/world_state.h"

/* NULL unless the batch of the emitter of those births has a move that was put off. */
static dc_move *move_for(const dc_world *world, uint32_t waiting) {
    const dc_workers *workers = &world->workers;
    uint32_t emitter = world->queue.waiting[waiting].births.emitter;
    uint32_t index = workers->move_of[emitter];
    dc_move *move = &workers->moves[index];
    return index < workers->put_off_end && move->emitter == emitter && move->put_off ? move : NULL;
}

void dc_offer_births(dc_world *world) {
    const dc_birth_queue *queue = &world->queue;
    for (uint32_t i = 0; i < queue->emitter_count; i++) {
        dc_move *move = move_for(world, queue->firsts[i]);
        uint32_t effects = 0;
        uint32_t births = 0;
        for (uint32_t index = queue->firsts[i]; move && index != 0; index = queue->waiting[index].next) {
            effects++;
            births += queue->waiting[index].thin.shown;
        }
        /* The single births of many effects are much cheaper when they are gathered. */
        if (births > 0 && (effects <= 2 || births >= 4 * effects)) {
            move->waiting = queue->firsts[i];
            move->births = births;
        }
    }
}

static void bear(const dc_world *world, const dc_scene *scene, const dc_waiting_births *due, dc_batch *batch) {
    uint32_t ids[DC_CHUNK + DC_WIDEST];
    dc_thinning thin = due->thin;
    dc_spawn spawn;
    dc_spawn_prepare_due(&spawn, world->ledger, &due->births);
    spawn.scene = scene;
    if (!dc_thinning_is_consecutive(&thin)) {
        spawn.ids = memset(ids, 0, sizeof ids);
    }
    while (thin.shown > 0) {
        dc_take_chunk(&spawn, &due->births, &thin, ids);
        world->kernel->spawn(&spawn, batch);
        dc_spawn_confine(&spawn, world->ledger, batch);
    }
}

void dc_bear_in_piece(const dc_world *world, const dc_scene *scene, dc_piece *piece) {
    const dc_move *move = &piece->move;
    dc_batch whole = {piece->batch.words - piece->start, piece->batch.stride, piece->start + piece->batch.head,
                      piece->batch.count};
    if (move->births > whole.stride - whole.head - whole.count) {
        return;
    }
    for (uint32_t index = move->waiting; index != 0; index = world->queue.waiting[index].next) {
        if (world->queue.waiting[index].thin.shown > 0) {
            bear(world, scene, &world->queue.waiting[index], &whole);
        }
    }
    if (move->stores_looks) {
        dc_batch newborn = {whole.words, whole.stride, whole.head + piece->batch.count, move->births};
        world->kernel->store_looks(&world->pack->plans[move->emitter], &newborn);
    }
    piece->batch.count = whole.count;
    piece->move.borne = true;
}

void dc_count_births(dc_world *world) {
    dc_birth_queue *queue = &world->queue;
    uint32_t left = 0;
    for (uint32_t i = 0; i < queue->emitter_count; i++) {
        const dc_move *move = move_for(world, queue->firsts[i]);
        if (!move || !move->borne) {
            queue->firsts[left++] = queue->firsts[i];
            continue;
        }
        const dc_plan *plan = &world->pack->plans[move->emitter];
        for (uint32_t index = move->waiting; index != 0; index = queue->waiting[index].next) {
            const dc_live *live = &world->ledger->lives[queue->waiting[index].births.slot];
            world->store.arenas[plan->pool].has_far |= dc_births_are_far(live, plan);
        }
        world->store.batches[move->emitter].added += move->births;
        world->tally.born += move->births;
        world->workers.born += move->births;
    }
    queue->emitter_count = left;
}
