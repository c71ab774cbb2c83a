/* Runs a tick's moves as the items of a task, and joins the pieces up again afterwards. Gaps between pieces are closed
 * in a second task, a column to an item. */
#include "lib/base/support.h"
#include "lib/sim/kernel/walls.h"
#include "lib/sim/world/cutting.h"

enum { LIGHT_TICKS = 15 };

static size_t move_room(const dc_world *world) {
    return world->pack->tables.emitters_count + 1U;
}

dc_status dc_world_use_tasks(dc_world *world, const dc_tasks *tasks, dc_error *error) {
    dc_workers *workers = &world->workers;
    workers->tasks = *tasks;
    if (!dc_readers_prepare(world)) {
        return DC_FAIL_MEMORY(error);
    }
    if (!dc_tasks_are_lent(tasks)) {
        return DC_OK;
    }
    workers->move_of = dc_allocate(&world->allocator, move_room(world), sizeof *workers->move_of);
    workers->moves = dc_allocate_raw(&world->allocator, move_room(world), sizeof *workers->moves);
    workers->pieces = dc_allocate_raw(&world->allocator, dc_piece_room(world), sizeof *workers->pieces);
    workers->items = dc_allocate_raw(&world->allocator, dc_piece_room(world) + 1, sizeof *workers->items);
    return workers->move_of && workers->moves && workers->pieces && workers->items ? DC_OK : DC_FAIL_MEMORY(error);
}

bool dc_workers_enter_level(dc_world *world) {
    dc_workers *workers = &world->workers;
    if (dc_tasks_are_lent(&workers->tasks) && !workers->boxes) {
        workers->boxes = dc_allocate(&world->allocator, workers->tasks.workers - 1, sizeof *workers->boxes);
        return workers->boxes != NULL;
    }
    return true;
}

void dc_workers_free(dc_world *world) {
    const dc_workers *workers = &world->workers;
    void *blocks[] = {workers->move_of, workers->moves, workers->pieces,
                      workers->items,   workers->boxes, workers->readers.notes};
    for (size_t i = 0; i < DC_COUNT(blocks); i++) {
        dc_release(&world->allocator, blocks[i]);
    }
}

size_t dc_workers_bytes(const dc_world *world) {
    const dc_workers *workers = &world->workers;
    size_t notes = workers->readers.notes ? move_room(world) * sizeof(dc_look_note) : 0;
    if (!workers->moves) {
        return notes;
    }
    return notes + move_room(world) * (sizeof(dc_move) + sizeof(uint32_t)) +
           dc_piece_room(world) * (sizeof(dc_piece) + sizeof(uint32_t)) +
           (workers->boxes ? (workers->tasks.workers - 1) * sizeof(dc_box_cache) : 0);
}

bool dc_workers_are_worth_waking(dc_world *world) {
    dc_workers *workers = &world->workers;
    if (!dc_tasks_are_lent(&workers->tasks)) {
        return false;
    }
    uint64_t least = dc_tasks_least_work(&workers->tasks);
    uint64_t particles = 0;
    for (uint32_t pool = 0; pool < world->store.arena_count; pool++) {
        particles += world->store.arenas[pool].count;
    }
    if (particles * DC_MOST_WEIGHT < least) {
        return false;
    }
    /* Weighing every batch would be felt in a small world, which seldom changes fast. */
    if (workers->light_ticks > 0 && particles < workers->light_particles) {
        workers->light_ticks--;
        return false;
    }
    uint64_t work = 0;
    for (uint32_t span = 0; span < world->span_count && work < least; span++) {
        work += dc_work_of(world, world->spans[span]);
    }
    workers->light_ticks = work < least ? LIGHT_TICKS : 0;
    workers->light_particles = (uint32_t)(particles + (least - DC_MIN(work, least)) / DC_MOST_WEIGHT);
    return work >= least;
}

/* ---- Moving ---- */

/* A rig's pass reads whole vectors from a batch's head. So a whole batch is kept from the end of its columns, after
 * which another worker's may come. */
static void keep_from_neighbour(const dc_plan *plan, dc_piece *piece) {
    dc_batch *batch = &piece->batch;
    if (dc_has_rig_pass(plan) && batch->head + batch->count + DC_WIDEST > batch->stride) {
        for (uint32_t column = 0; batch->head > 0 && column < plan->columns; column++) {
            memmove(dc_words(batch, column) - batch->head, dc_words(batch, column), batch->count * sizeof(uint32_t));
        }
        batch->head = 0;
        piece->move.packing = DC_PACK_AT_START;
    }
}

/* The last worker's share runs backwards. It then starts with a large batch's births, which cannot be cut, and ends
 * with the pieces that are next to its neighbour's. */
static const uint32_t *pieces_of(const dc_workers *workers, uint32_t item) {
    uint32_t last_share = workers->item_count * (workers->tasks.workers - 1) / workers->tasks.workers;
    return workers->items + (item < last_share ? item : last_share + (workers->item_count - 1 - item));
}

static void move_item(void *context, uint32_t item, uint32_t worker) {
    const dc_world *world = context;
    const dc_workers *workers = &world->workers;
    const dc_scene *scene = &world->scene;
    dc_scene own;
    if (worker > 0 && workers->boxes) {
        own = *scene;
        own.boxes = &workers->boxes[worker - 1];
        scene = &own;
    }
    const uint32_t *pieces = pieces_of(workers, item);
    for (uint32_t i = pieces[0]; i < pieces[1]; i++) {
        dc_piece piece = workers->pieces[i];
        keep_from_neighbour(&world->pack->plans[piece.move.emitter], &piece);
        dc_world_move_particles(world, scene, &piece.move, &piece.batch);
        if (piece.move.births > 0) {
            dc_bear_in_piece(world, scene, &piece);
        }
        workers->pieces[i] = piece;
    }
}

/* ---- Joining ---- */

/* Gives the batch its new head and count, and each piece its destination. Survivors gather at the start if every
 * piece was packed there, and else behind the youngest. Returns how many have to move. */
static uint32_t plan_joining(dc_batch *batch, dc_piece *pieces, uint32_t count) {
    batch->count = 0;
    const uint32_t *end = batch->words;
    bool at_start = pieces[0].batch.head == 0;
    for (uint32_t i = 0; i < count; i++) {
        batch->count += pieces[i].batch.count;
        at_start &= pieces[i].move.packing == DC_PACK_AT_START;
        end = pieces[i].batch.count > 0 ? dc_words(&pieces[i].batch, 0) + pieces[i].batch.count : end;
    }
    batch->head = at_start ? 0 : (uint32_t)(end - batch->words) - batch->count;
    uint32_t *next = dc_words(batch, 0);
    uint32_t moving = 0;
    for (dc_piece *piece = pieces; piece < pieces + count; next += piece++->batch.count) {
        if (piece->batch.count > 0 && next != dc_words(&piece->batch, 0)) {
            piece->destination = next;
            moving += piece->batch.count;
        }
    }
    return moving;
}

/* A step keeps the columns of size and colour only for some emitters. */
static bool is_kept(const dc_plan *plan, const dc_move *move, uint32_t column) {
    if (column < DC_COLUMN_SIZE || column >= DC_COLUMN_SIZE + DC_LOOK_COLUMNS) {
        return column < plan->columns;
    }
    return move->stores_looks || (column == DC_COLUMN_SIZE ? plan->stores_size : plan->stores_look);
}

static void move_column(const dc_world *world, const dc_piece *piece, uint32_t column, bool upwards) {
    const dc_batch *batch = &piece->batch;
    if (piece->destination && (piece->destination > dc_words(batch, 0)) == upwards &&
        is_kept(&world->pack->plans[piece->move.emitter], &piece->move, column)) {
        memmove(piece->destination + (size_t)column * batch->stride, dc_words(batch, column),
                batch->count * sizeof(uint32_t));
    }
}

static void join_column(void *context, uint32_t column, uint32_t worker) {
    (void)worker;
    const dc_world *world = context;
    const dc_workers *workers = &world->workers;
    for (uint32_t i = 0; i < workers->piece_count; i++) {
        move_column(world, &workers->pieces[i], column, false);
        move_column(world, &workers->pieces[workers->piece_count - 1 - i], column, true);
    }
}

static void join(dc_world *world) {
    dc_workers *workers = &world->workers;
    uint64_t moving = 0;
    uint32_t columns = 0;
    for (uint32_t first = 0, end = 0; first < workers->piece_count; first = end) {
        uint32_t emitter = workers->pieces[first].move.emitter;
        while (end < workers->piece_count && workers->pieces[end].move.emitter == emitter) {
            end++;
        }
        uint32_t moved = plan_joining(&world->store.batches[emitter], workers->pieces + first, end - first);
        columns = moved > 0 ? DC_MAX(columns, world->pack->plans[emitter].columns) : columns;
        moving += moved;
    }
    static const dc_tasks alone = {0};
    dc_tasks_run(moving < dc_tasks_least_work(&workers->tasks) ? &alone : &workers->tasks, join_column, columns, world);
}

static uint64_t work_left(const dc_world *world, const dc_move *moves, uint32_t count) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += moves[i].put_off ? 0 : dc_work_of(world, moves[i].emitter);
    }
    return total;
}

static void move_together(dc_world *world, const dc_move *moves, uint32_t count, bool put_off) {
    dc_cut_into_items(world, moves, count, put_off);
    dc_tasks_run(&world->workers.tasks, move_item, world->workers.item_count, world);
    join(world);
}

void dc_workers_move(dc_world *world, const dc_move *moves, uint32_t count) {
    if (work_left(world, moves, count) >= dc_tasks_least_work(&world->workers.tasks)) {
        move_together(world, moves, count, false);
        return;
    }
    for (const dc_move *move = moves; move < moves + count; move++) {
        if (!move->put_off) {
            dc_world_move_particles(world, &world->scene, move, &world->store.batches[move->emitter]);
        }
    }
}

/* ---- Moving with the births ---- */

/* Nothing looks at such a batch, or at its pool, before the first births of the tick. */
static bool can_be_put_off(const dc_world *world, const dc_move *move) {
    const dc_plan *plan = &world->pack->plans[move->emitter];
    return plan->generation == 0 && !move->keeps_dead && !dc_has_rig_pass(plan);
}

void dc_workers_put_off(dc_world *world, uint32_t count) {
    dc_workers *workers = &world->workers;
    uint64_t later = 0;
    uint64_t now = 0;
    for (uint32_t span = 0; span < world->span_count; span++) {
        now += dc_work_of(world, world->spans[span]);
    }
    for (const dc_move *move = workers->moves; move < workers->moves + count; move++) {
        later += can_be_put_off(world, move) ? dc_work_of(world, move->emitter) : 0;
    }
    now -= later;
    /* The rest must be worth a task of their own, or be too few to matter. */
    uint64_t least = dc_tasks_least_work(&workers->tasks);
    if (later < least || (now < least && now > later / 8)) {
        return;
    }
    workers->put_off_end = count;
    for (uint32_t i = 0; i < count; i++) {
        workers->moves[i].put_off = can_be_put_off(world, &workers->moves[i]);
        workers->move_of[workers->moves[i].emitter] = i;
    }
}

void dc_workers_catch_up(dc_world *world) {
    dc_workers *workers = &world->workers;
    dc_offer_births(world);
    move_together(world, workers->moves, workers->put_off_end, true);
    for (const dc_piece *piece = workers->pieces; piece < workers->pieces + workers->piece_count; piece++) {
        workers->moves[workers->move_of[piece->move.emitter]].borne = piece->move.borne;
    }
    for (const dc_move *move = workers->moves; move < workers->moves + workers->put_off_end; move++) {
        if (move->put_off) {
            world->store.arenas[world->pack->plans[move->emitter].pool].count +=
                world->store.batches[move->emitter].count - move->count_before;
        }
    }
    dc_count_births(world);
    workers->put_off_end = 0;
    for (uint32_t pool = 0; pool <= DC_POOL_SIGHT; pool++) {
        dc_store_evict(&world->store, pool, DC_CHUNK);
    }
}

/* ---- Size and colour ---- */

static void store_looks(void *context, uint32_t item, uint32_t worker) {
    (void)worker;
    const dc_world *world = context;
    const dc_workers *workers = &world->workers;
    const uint32_t *pieces = pieces_of(workers, item);
    for (uint32_t i = pieces[0]; i < pieces[1]; i++) {
        dc_world_store_looks(world, workers->pieces[i].move.emitter, &workers->pieces[i].batch);
    }
}

void dc_workers_store_looks(dc_world *world, uint32_t count) {
    dc_workers *workers = &world->workers;
    if (work_left(world, workers->moves, count) < dc_tasks_least_work(&workers->tasks)) {
        return;
    }
    dc_cut_into_items(world, workers->moves, count, false);
    dc_tasks_run(&workers->tasks, store_looks, workers->item_count, world);
    for (uint32_t i = 0; i < count; i++) {
        world->store.looks[workers->moves[i].emitter] = DC_LOOKS_FILLED;
    }
}
