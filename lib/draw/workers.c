/* Writes a run of jobs on the game's threads. It takes sprites and meshes, whose particles give at most one item each.
 *
 * A stretch of particles does not know where its items belong until it is known how many before it are culled. Going by
 * the last frame, there are three ways round that:
 *
 * - If there were no gaps, each is written where it would lie if none were culled, and there is usually no more to do.
 * - If many are shown and counting them is cheap, a first task counts, and each is then written in its place.
 * - Otherwise they are written to the spare buffer, from which a second task copies them together. A worker that has
 *   written all stretches so far knows where the next one belongs, so that needs no copying. */
#include "lib/draw/drawer.h"

_Static_assert(offsetof(dc_drawer, staging) + sizeof(dc_staging) + sizeof(dc_reading) + sizeof(void *) >
                   offsetof(dc_drawer, reading),
               "a worker's drawer takes all but the staging and the reading from the game's");

typedef struct sharing {
    dc_drawer *drawer;
    dc_draw_writer *write;
    dc_batch_kind kind;
    uint32_t item_count;
    uint32_t items[DC_MAX_WORKERS * DC_ITEMS_A_WORKER + 1]; /* each one's first piece, and the end of the last */
    uint32_t last_stretch;                                  /* its first piece */
    bool in_place;
    uint32_t places[DC_MAX_WORKERS * DC_ITEMS_A_WORKER + 1]; /* where each item is written, and the end of its room */
    struct {
        uint32_t items, written;
    } unbroken[DC_MAX_WORKERS]; /* what each worker has done in order from the first item */
} sharing;

/* A rough cost, in plain particles' ticks. */
static uint32_t weight_of(const dc_drawer *drawer, dc_batch_kind kind) {
    return kind == DC_BATCH_MESHES ? 32 : (kind == DC_BATCH_QUADS ? 3 : 1) + (drawer->options.fraction < 1.0F);
}

static void cut(sharing *share, const dc_draw_job *job, uint32_t total) {
    dc_draw_piece *pieces = share->drawer->pieces;
    uint32_t count = 0;
    uint32_t first = 0;
    for (uint32_t item = 0, place = 0; item < share->item_count; item++) {
        share->items[item] = count;
        share->places[item] = place;
        for (uint32_t end = (uint32_t)((uint64_t)total * (item + 1) / share->item_count); place < end;) {
            for (; first == job->count; first = 0) {
                job++;
            }
            uint32_t size = DC_MIN(job->count - first, end - place);
            pieces[count++] = (dc_draw_piece){job, first, size, place};
            first += size;
            place += size;
        }
    }
    share->last_stretch = share->items[share->item_count - 1];
    share->items[share->item_count] = count;
    share->places[share->item_count] = total;
}

/* Appends `count` more of the piece's particles to its items, by way of `out`. */
static void write_part(const sharing *share, dc_drawer *own, dc_draw_piece *piece, uint32_t first, uint32_t count,
                       uint8_t *out) {
    dc_draw_job job = *piece->job;
    dc_batch particles;
    job.count = count;
    job.first += job.particles ? 0 : first;
    if (job.particles) {
        particles = *job.particles;
        particles.head += first;
        particles.count = count;
        job.particles = &particles;
    }
    dc_draw_batch batch;
    dc_draw_store *store = &own->stores[share->kind];
    *store = (dc_draw_store){.items = out, .stride = store->stride, .capacity = count};
    own->batches = &batch;
    own->batches_capacity = 1;
    own->owners = own->notes_owners ? own->piece_owners + piece->place + piece->written : NULL;
    own->owners_capacity = count;
    own->batch_count = own->owner_count = own->culled = 0;
    own->reading->batch = NULL;
    own->reading->owners = NULL;
    share->write(own, &job);
    own->batches = NULL;
    piece->written += store->count;
    piece->culled += own->culled;
}

static dc_drawer *worker_drawer(const dc_drawer *drawer, uint32_t worker) {
    dc_drawer *own = &drawer->worker_drawers[worker];
    memcpy(own, drawer, offsetof(dc_drawer, staging));
    memcpy(&own->reading, &drawer->reading, sizeof *own - offsetof(dc_drawer, reading));
    own->reading = &own->own_reading;
    return own;
}

/* A kernel may write a vector too many, which must not go past the `room` for items at `piece->from`. So the last few
 * come by way of the stack. */
static void write_piece(const sharing *share, dc_drawer *own, dc_draw_piece *piece, uint32_t room) {
    _Alignas(64) uint8_t tail[4 * DC_SPRITE_LANES * 4 * sizeof(dc_quad_vertex)];
    const size_t stride = own->stores[share->kind].stride;
    const uint32_t most_in_tail = (uint32_t)(sizeof tail / stride) - DC_SPRITE_LANES;
    for (uint32_t done = 0, count = 0; done < piece->count; done += count) {
        uint32_t before = piece->written;
        uint32_t safe = room - before - DC_MIN(room - before, DC_SPRITE_LANES);
        uint8_t *out = piece->from + before * stride;
        count = DC_MIN(piece->count - done, DC_MAX(safe, most_in_tail));
        write_part(share, own, piece, piece->first + done, count, count <= safe ? out : tail);
        DC_ASSERT(piece->written <= room);
        if (count > safe) {
            memcpy(out, tail, (piece->written - before) * stride);
        }
    }
}

static void write_item(void *context, uint32_t item, uint32_t worker) {
    sharing *share = context;
    const dc_drawer *drawer = share->drawer;
    dc_drawer *own = worker_drawer(drawer, worker);
    const dc_draw_store *store = &drawer->stores[share->kind];
    bool follows_on = share->unbroken[worker].items == item;
    uint8_t *buffer = share->in_place || follows_on ? store->items : store->spare;
    uint32_t next = follows_on ? share->unbroken[worker].written : share->places[item];
    for (uint32_t i = share->items[item]; i < share->items[item + 1]; i++) {
        dc_draw_piece piece = drawer->pieces[i];
        piece.from = buffer + (store->count + next) * store->stride;
        write_piece(share, own, &piece, share->places[item + 1] - next);
        next += piece.written;
        drawer->pieces[i] = piece;
    }
    if (follows_on) {
        share->unbroken[worker].items++;
        share->unbroken[worker].written = next;
    }
}

static void count_item(void *context, uint32_t item, uint32_t worker) {
    sharing *share = context;
    dc_drawer *own = worker_drawer(share->drawer, worker);
    own->only_counts = true;
    own->notes_owners = false;
    uint32_t shown = 0;
    for (uint32_t i = share->items[item]; i < share->items[item + 1]; i++) {
        dc_draw_piece piece = share->drawer->pieces[i];
        write_part(share, own, &piece, piece.first, piece.count, share->drawer->stores[share->kind].items);
        shown += piece.written;
    }
    share->places[item + 1] = shown;
}

/* Gives each item its true place. The last needs no counting, so two workers get just one item each. */
static void count_first(sharing *share) {
    const bool halves = share->drawer->tasks.workers == 2;
    const uint32_t counted = halves ? share->item_count / 2 : share->item_count - 1;
    dc_tasks_run(&share->drawer->tasks, count_item, counted, share);
    for (uint32_t item = 0; item < counted; item++) {
        share->places[item + 1] += share->places[item];
    }
    if (halves) {
        share->items[1] = share->items[counted];
        share->items[2] = share->items[share->item_count];
        share->places[1] = share->places[counted];
        share->places[2] = share->places[share->item_count];
        share->item_count = 2;
    }
    share->in_place = true;
}

static void gather_item(void *context, uint32_t item, uint32_t worker) {
    (void)worker;
    const sharing *share = context;
    for (uint32_t i = share->items[item]; i < share->items[item + 1]; i++) {
        const dc_draw_piece *piece = &share->drawer->pieces[i];
        if (piece->to != piece->from) {
            memmove(piece->to, piece->from, piece->written * share->drawer->stores[share->kind].stride);
        }
    }
}

static void commit(sharing *share) {
    dc_drawer *drawer = share->drawer;
    dc_culling *culling = &drawer->culling[1];
    bool apart = false;
    for (dc_draw_piece *piece = drawer->pieces; piece < drawer->pieces + share->items[share->item_count]; piece++) {
        piece->to = dc_draw_space(drawer, share->kind);
        apart |= piece->to != piece->from;
        culling->written += piece->written;
        culling->culled += piece->culled;
        culling->left_gaps |= piece->culled > 0 && piece < drawer->pieces + share->last_stretch;
        drawer->culled += piece->culled;
        drawer->reading->owners = drawer->notes_owners ? drawer->piece_owners + piece->place : NULL;
        dc_draw_commit(drawer, &piece->job->call, piece->written);
    }
    drawer->reading->owners = NULL;
    /* Within one buffer the stretches overlap, so they must move in order. */
    static const dc_tasks alone = {0};
    dc_tasks_run(share->in_place ? &alone : &drawer->tasks, gather_item, apart ? share->item_count : 0, share);
}

static bool make_room(sharing *share, uint32_t job_count, uint32_t total) {
    dc_drawer *drawer = share->drawer;
    dc_draw_store *store = &drawer->stores[share->kind];
    if (!dc_draw_make_room(drawer, share->kind, total)) {
        return false;
    }
    /* The spare is made now, so that a frame which starts to cull need not allocate. */
    if (store->spare == NULL) {
        store->spare = dc_draw_block(drawer, store->capacity, store->stride);
    }
    return store->spare != NULL && DC_DRAW_RESERVE(drawer, pieces, (size_t)job_count + share->item_count) &&
           DC_DRAW_RESERVE(drawer, piece_owners, drawer->notes_owners ? total : 0);
}

bool dc_draw_on_workers(dc_drawer *drawer, dc_draw_job *jobs, uint32_t job_count, dc_draw_writer *write) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < job_count; i++) {
        total += jobs[i].count;
    }
    uint64_t work = total * weight_of(drawer, jobs->call.kind);
    uint32_t least = dc_tasks_least_work(&drawer->tasks);
    if (work < least || total < 2 || total > UINT32_MAX / 2) {
        return false;
    }
    sharing share = {drawer, write, jobs->call.kind, .in_place = !drawer->culling[0].left_gaps};
    share.item_count = (uint32_t)DC_MIN(DC_MIN(total, work * 8 / least), drawer->tasks.workers * DC_ITEMS_A_WORKER);
    if (!make_room(&share, job_count, (uint32_t)total)) {
        return false;
    }
    uint64_t cheap = 0;
    for (uint32_t i = 0; i < job_count && share.kind != DC_BATCH_MESHES; i++) {
        jobs[i].staged = dc_sprites_need_staging(drawer, &jobs[i]);
        cheap += dc_sprites_take_one_pass(drawer, &jobs[i]) ? jobs[i].count : 0;
    }
    cut(&share, jobs, (uint32_t)total);
    if (!share.in_place && 4 * cheap >= 3 * total && drawer->culling[0].written >= drawer->culling[0].culled / 2) {
        count_first(&share);
    }
    dc_tasks_run(&drawer->tasks, write_item, share.item_count, &share);
    commit(&share);
    return true;
}
