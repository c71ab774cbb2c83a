/* Cuts a tick's batches into items of about equal work, and joins the pieces up again afterwards.
 *
 * Small batches are grouped, and large ones cut. Each piece closes up behind its own dead. Where the older of two packs
 * at its end and the younger at its start, they meet with no gap, so cutting a batch in two costs nothing. Other gaps
 * are closed in a second task, a column to an item. */
#include "lib/base/prefetch.h"
#include "lib/base/support.h"
#include "lib/sim/kernel/walls.h"
#include "lib/sim/world/world_state.h"

enum { MOST_WEIGHT = 16, BIRTH_WEIGHT = 10, BATCH_WEIGHT = 64 }; /* in plain particles */

enum { LEAST_PIECE = 4 * DC_WIDEST };

static size_t move_room(const dc_world *world) {
    return world->pack->tables.emitters_count + 1U;
}

/* A batch's old and young may each have a piece for each item's worth of its work, and rounding adds a few. */
static size_t piece_room(const dc_world *world) {
    return move_room(world) + (size_t)4 * DC_ITEMS_A_WORKER * world->workers.tasks.workers;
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
    workers->pieces = dc_allocate_raw(&world->allocator, piece_room(world), sizeof *workers->pieces);
    workers->items = dc_allocate_raw(&world->allocator, piece_room(world) + 1, sizeof *workers->items);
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
           piece_room(world) * (sizeof(dc_piece) + sizeof(uint32_t)) +
           (workers->boxes ? (workers->tasks.workers - 1) * sizeof(dc_box_cache) : 0);
}

/* ---- Cutting ---- */

static bool has_rig_pass(const dc_plan *plan) {
    return plan->pose || plan->painted;
}

/* A rough cost, in plain particles. */
static uint64_t work_of(const dc_world *world, uint32_t emitter) {
    const dc_plan *plan = &world->pack->plans[emitter];
    uint32_t weight = plan->features & ~(uint32_t)DC_DOES_MEAN ? 2 : 1;
    weight += (plan->free_box ? 4 : 0) + (has_rig_pass(plan) ? MOST_WEIGHT - 6 : 0);
    return (uint64_t)world->store.batches[emitter].count * weight;
}

bool dc_workers_are_worth_waking(const dc_world *world) {
    if (!dc_tasks_are_lent(&world->workers.tasks)) {
        return false;
    }
    uint64_t least = dc_tasks_least_work(&world->workers.tasks);
    uint64_t work = 0;
    for (uint32_t pool = 0; pool < world->store.arena_count; pool++) {
        work += world->store.arenas[pool].count;
    }
    if (work * MOST_WEIGHT < least) {
        return false;
    }
    work = 0;
    for (uint32_t span = 0; span < world->span_count && work < least; span++) {
        work += work_of(world, world->spans[span]);
    }
    return work >= least;
}

/* Particles `first` to `end` of the columns, counted from their start. `first` is a whole vector, or the batch's head.
 */
static void add_piece(dc_workers *workers, const dc_batch *batch, dc_move move, uint32_t first, uint32_t end) {
    uint32_t start = first == batch->head ? 0 : first;
    dc_piece piece = {*batch, move, start};
    piece.move.births = end == batch->head + batch->count ? move.births : 0;
    piece.batch.words += start;
    piece.batch.head = first - start;
    piece.batch.count = end - first;
    workers->pieces[workers->piece_count++] = piece;
}

static void end_item(dc_workers *workers) {
    if (workers->piece_count > workers->items[workers->item_count]) {
        workers->items[++workers->item_count] = workers->piece_count;
    }
}

typedef enum packing_order { ALL_AT_START, ALL_AT_END, MEETING, MEETING_THE_NEXT } packing_order;

/* Each piece is an item. */
static void cut_evenly(dc_workers *workers, const dc_batch *batch, dc_move move, uint32_t first, uint32_t end,
                       uint32_t pieces, packing_order order) {
    for (uint32_t left = DC_MIN(pieces, (end - first) / DC_WIDEST); left > 0; left--) {
        uint32_t next = left > 1 ? (first + (end - first) / left) / DC_WIDEST * DC_WIDEST : end;
        bool at_start = order == ALL_AT_START || (order != ALL_AT_END && left % 2 == (order == MEETING));
        move.packing = at_start ? DC_PACK_AT_START : DC_PACK_AT_END;
        add_piece(workers, batch, move, first, next);
        end_item(workers);
        first = next;
    }
}

/* A rig's pass reads whole vectors from a piece's head, which must not reach into another worker's piece. So every
 * piece starts on a vector, and the few particles before the first go in its item. That pass comes after the packing,
 * so its pieces must still start on a vector then. */
static void cut(dc_world *world, dc_move move, uint32_t workers_wanted, uint32_t most_pieces) {
    dc_workers *workers = &world->workers;
    const dc_batch *batch = &world->store.batches[move.emitter];
    const bool rigged = has_rig_pass(&world->pack->plans[move.emitter]);
    uint32_t first = batch->head;
    uint32_t end = batch->head + batch->count;
    /* The newborn come before the pieces are joined, so room for them is made a tick early. */
    bool all_at_start = rigged || move.packing == DC_PACK_AT_START || batch->stride - end < 2 * move.births + DC_WIDEST;
    move.packing = DC_PACK_AT_START;
    end_item(workers);
    if (rigged && first % DC_WIDEST != 0) {
        first += DC_WIDEST - first % DC_WIDEST;
        add_piece(workers, batch, move, batch->head, first);
    }
    uint32_t mortal = rigged ? batch->count : dc_mortal_count(batch);
    if (mortal >= batch->count / 2) {
        cut_evenly(workers, batch, move, first, end, workers_wanted, all_at_start ? ALL_AT_START : MEETING);
        return;
    }
    /* The young leave no gaps, however they are cut. The old take about twice as long each, since they are moved up. */
    uint32_t young = ((first + mortal) / DC_WIDEST + 2) * DC_WIDEST;
    uint64_t shares = (2ULL * mortal * workers_wanted + (batch->count + mortal) / 2) / (batch->count + mortal);
    cut_evenly(workers, batch, move, first, young, (uint32_t)DC_MAX(shares, 1),
               all_at_start ? ALL_AT_START : MEETING_THE_NEXT);
    uint32_t piece = workers->piece_count;
    cut_evenly(workers, batch, move, young, end, most_pieces, all_at_start ? ALL_AT_START : ALL_AT_END);
    for (; piece < workers->piece_count; piece++) {
        workers->pieces[piece].either_way = true;
    }
}

static uint64_t work_with_births(const dc_world *world, const dc_move *move) {
    return work_of(world, move->emitter) + (uint64_t)move->births * BIRTH_WEIGHT + BATCH_WEIGHT;
}

/* Of the moves that have been put off, or of the others. */
static void list_items(dc_world *world, const dc_move *moves, uint32_t count, bool put_off) {
    dc_workers *workers = &world->workers;
    uint64_t total = 0;
    for (const dc_move *move = moves; move < moves + count; move++) {
        total += move->put_off == put_off ? work_with_births(world, move) : 0;
    }
    uint32_t threads = workers->tasks.workers;
    uint64_t item_work =
        DC_MAX(total / ((uint64_t)threads * DC_ITEMS_A_WORKER), dc_tasks_least_work(&workers->tasks) / 8U) + 1;
    int64_t gathered = 0;
    workers->piece_count = workers->item_count = workers->items[0] = 0;
    for (const dc_move *move = moves; move < moves + count; move++) {
        if (move->put_off != put_off) {
            continue;
        }
        const dc_batch *batch = &world->store.batches[move->emitter];
        uint64_t work = work_with_births(world, move);
        if (2 * work >= 3 * item_work && batch->count >= 2 * LEAST_PIECE) {
            uint32_t most_pieces = (uint32_t)DC_MIN((work + item_work / 2) / item_work, batch->count / LEAST_PIECE);
            uint64_t wanted = DC_MAX((work * threads + total / 2) / total, 2);
            cut(world, *move, (uint32_t)DC_MIN(wanted, most_pieces), most_pieces);
            gathered = 0;
            continue;
        }
        add_piece(workers, batch, *move, batch->head, batch->head + batch->count);
        gathered += (int64_t)work;
        if (gathered + (int64_t)work / 2 >= (int64_t)item_work) {
            end_item(workers);
            gathered -= (int64_t)item_work; /* the next item makes up for the difference */
        }
    }
    end_item(workers);
    DC_ASSERT(workers->piece_count <= piece_room(world));
}

/* For the same reason, a whole batch is kept from the end of its columns, after which another's may come. */
static void keep_from_neighbour(const dc_plan *plan, dc_piece *piece) {
    dc_batch *batch = &piece->batch;
    if (has_rig_pass(plan) && batch->head + batch->count + DC_WIDEST > batch->stride) {
        for (uint32_t column = 0; batch->head > 0 && column < plan->columns; column++) {
            memmove(dc_words(batch, column) - batch->head, dc_words(batch, column), batch->count * sizeof(uint32_t));
        }
        batch->head = 0;
        piece->move.packing = DC_PACK_AT_START;
    }
}

/* The last worker's share runs backwards. It then starts with a large batch's births, which cannot be cut, and ends
 * with the pieces that are next to its neighbour's. */
static uint32_t last_share(const dc_workers *workers) {
    return workers->item_count * (workers->tasks.workers - 1) / workers->tasks.workers;
}

static const uint32_t *pieces_of(const dc_workers *workers, uint32_t item) {
    uint32_t turn = last_share(workers);
    return workers->items + (item < turn ? item : turn + (workers->item_count - 1 - item));
}

static bool starts_a_share(const dc_workers *workers, uint32_t item) {
    uint32_t share = (item * workers->tasks.workers + workers->item_count - 1) / workers->item_count;
    return item == workers->item_count * share / workers->tasks.workers;
}

/* The calling thread has just written them, and its cache may be far away. */
DC_INLINE void fetch_item(const dc_world *world, uint32_t item) {
    const uint32_t *pieces = pieces_of(&world->workers, item);
    dc_prefetch_to_write(world->workers.pieces + pieces[0], (pieces[1] - pieces[0]) * sizeof(dc_piece));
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
    fetch_item(world, item);
    if (item + 1 < workers->item_count && !starts_a_share(workers, item + 1)) {
        fetch_item(world, item + 1);
    }
    for (uint32_t i = pieces[0]; i < pieces[1]; i++) {
        dc_piece piece = workers->pieces[i];
        if (piece.move.births > 0) {
            dc_fetch_births(world, &piece.move);
        }
        if (piece.either_way && item < last_share(workers)) {
            piece.move.packing = DC_PACK_AT_START;
        }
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
        total += moves[i].put_off ? 0 : work_of(world, moves[i].emitter);
    }
    return total;
}

static void move_together(dc_world *world, const dc_move *moves, uint32_t count, bool put_off) {
    list_items(world, moves, count, put_off);
    dc_tasks_run(&world->workers.tasks, move_item, world->workers.item_count, world);
    dc_prefetch_to_write(world->workers.pieces, world->workers.piece_count * sizeof(dc_piece));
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
    return plan->generation == 0 && !move->keeps_dead && !has_rig_pass(plan);
}

void dc_workers_put_off(dc_world *world, uint32_t count) {
    dc_workers *workers = &world->workers;
    uint64_t later = 0;
    uint64_t now = 0;
    for (uint32_t span = 0; span < world->span_count; span++) {
        now += work_of(world, world->spans[span]);
    }
    for (const dc_move *move = workers->moves; move < workers->moves + count; move++) {
        later += can_be_put_off(world, move) ? work_of(world, move->emitter) : 0;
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
    list_items(world, workers->moves, count, false);
    dc_tasks_run(&workers->tasks, store_looks, workers->item_count, world);
    for (uint32_t i = 0; i < count; i++) {
        world->store.has_looks[workers->moves[i].emitter] = true;
    }
}
