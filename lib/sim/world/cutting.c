/* Small batches are grouped, and large ones cut. Each piece closes up behind its own dead. Where the older of two packs
 * at its end and the younger at its start, they meet with no gap, so cutting a batch in two costs nothing. */
#include "lib/sim/world/cutting.h"

#include "lib/base/support.h"

enum { BIRTH_WEIGHT = 10, BATCH_WEIGHT = 64, LEAST_PIECE = 4 * DC_WIDEST }; /* in plain particles */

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
    const bool rigged = dc_has_rig_pass(&world->pack->plans[move.emitter]);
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
    cut_evenly(workers, batch, move, young, end, most_pieces, all_at_start ? ALL_AT_START : ALL_AT_END);
}

static uint64_t work_with_births(const dc_world *world, const dc_move *move) {
    return dc_work_of(world, move->emitter) + (uint64_t)move->births * BIRTH_WEIGHT + BATCH_WEIGHT;
}

void dc_cut_into_items(dc_world *world, const dc_move *moves, uint32_t count, bool put_off) {
    dc_workers *workers = &world->workers;
    uint64_t total = 1;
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
    DC_ASSERT(workers->piece_count <= dc_piece_room(world));
}
