#include "lib/sim/ledger/late_effect.h"

#include "lib/base/support.h"
#include "lib/sim/ledger/optional.h"

/* What is made in a tick is in the order of play, but all that commands make comes before what the step makes. */
static uint64_t moment_of(uint32_t tick, bool in_step) {
    return 2 * (uint64_t)tick + in_step;
}

static uint64_t moment_of_mark(const dc_mark_record *mark) {
    return moment_of(mark->tick, mark->in_step);
}

/* A play looks at the ground, and the order of craters decides when an old one is filled in. */
static bool has_later_craters(const dc_ledger *ledger, uint32_t tick) {
    const dc_marks *craters = &ledger->marks[DC_MARK_CRATER];
    const dc_digs *digs = &ledger->ground.digs;
    return (craters->count > 0 && moment_of_mark(dc_marks_at(craters, craters->count - 1)) > moment_of(tick, false)) ||
           (digs->count > 0 && digs->of[digs->count - 1].age < ledger->head.tick - tick);
}

/* Digs are made with an age of 0, which no other has. */
static void date_digs(const dc_late_effect *late) {
    dc_digs *digs = &late->ledger->ground.digs;
    for (uint32_t i = digs->count; i > 0 && digs->of[i - 1].age == 0; i--) {
        digs->of[i - 1].age = (uint8_t)(late->now - late->ledger->head.tick);
    }
}

/* The effect was played last, so it goes behind the others. */
static void rejoin(const dc_late_effect *late) {
    dc_ledger *ledger = late->ledger;
    dc_list *queue = &ledger->head.queues[DC_QUEUE_BUSY];
    if (late->busy.last != DC_NONE && queue->first != DC_NONE) {
        ledger->lives[late->busy.last].queued.next = queue->first;
        ledger->lives[queue->first].queued.previous = late->busy.last;
        queue->first = late->busy.first;
    } else if (queue->first == DC_NONE) {
        *queue = late->busy;
    }
    ledger->head.tick = late->now;
    ledger->head.moved = late->moved == DC_NONE ? ledger->head.moved : DC_MAX(ledger->head.moved, late->moved);
}

bool dc_late_effect_begin(dc_late_effect *late, dc_ledger *ledger, const dc_command *play, uint32_t tick) {
    dc_ledger_head *head = &ledger->head;
    DC_ASSERT(play->op == DC_OP_PLAY && tick < head->tick && head->tick - tick <= DC_LAG_TICKS);
    if (has_later_craters(ledger, tick) ||
        (!ledger->ground.lags && ledger->pack->effect_plans[play->effect].moves_smoke)) {
        return false;
    }
    *late = (dc_late_effect){.ledger = ledger,
                             .start = tick,
                             .now = head->tick,
                             .busy = head->queues[DC_QUEUE_BUSY],
                             .moved = head->moved,
                             .paths = head->path_count,
                             .shocks = head->shock_count,
                             .digs = ledger->ground.digs.count,
                             .shocks_dropped = head->shocks_dropped};
    for (int ring = 0; ring < DC_MARK_RINGS; ring++) {
        late->marks[ring] = ledger->marks[ring].added;
    }
    head->tick = tick;
    head->queues[DC_QUEUE_BUSY] = (dc_list){DC_NONE, DC_NONE};
    if (dc_ledger_apply(ledger, play, NULL) != DC_OK) {
        rejoin(late);
        return false;
    }
    return true;
}

void dc_late_effect_begin_tick(const dc_late_effect *late) {
    dc_ledger_run_paths_from(late->ledger, late->paths);
    dc_ledger_run_cues(late->ledger);
    date_digs(late);
}

void dc_late_effect_end_tick(const dc_late_effect *late) {
    dc_ledger_retire_effects(late->ledger);
    late->ledger->head.tick++;
}

static void sort_shocks(dc_ledger *ledger, uint32_t first) {
    dc_shock *shocks = ledger->shocks;
    for (uint32_t i = first; i < ledger->head.shock_count; i++) {
        const dc_shock own = shocks[i];
        uint32_t at = i;
        for (; at > 0 && moment_of(shocks[at - 1].start, shocks[at - 1].in_step) > moment_of(own.start, own.in_step);
             at--) {
            shocks[at] = shocks[at - 1];
        }
        shocks[at] = own;
    }
}

/* Moves the last `count` to their places. False if one of them might have been pushed out of the ring by now. Even
 * then all are moved, since dc_marks_copy takes two rings with the same marks to be in the same order. */
static bool sort_marks(dc_marks *marks, uint64_t count) {
    if (count >= marks->limit) {
        return false;
    }
    bool exact = true;
    const uint64_t oldest = marks->added - marks->count;
    for (uint64_t number = marks->added - count; number < marks->added; number++) {
        const dc_mark_record own = marks->records[number % marks->limit];
        uint64_t at = number;
        for (; at > oldest && moment_of_mark(&marks->records[(at - 1) % marks->limit]) > moment_of_mark(&own); at--) {
            marks->records[at % marks->limit] = marks->records[(at - 1) % marks->limit];
        }
        marks->records[at % marks->limit] = own;
        exact &= at > oldest || marks->count < marks->limit;
    }
    return exact;
}

bool dc_late_effect_end(const dc_late_effect *late) {
    dc_ledger *ledger = late->ledger;
    const dc_ledger_head *head = &ledger->head;
    rejoin(late);
    sort_shocks(ledger, late->shocks);
    bool exact = head->shocks_dropped == late->shocks_dropped && head->mark_ends > late->now;
    for (int ring = 0; ring < DC_MARK_RINGS; ring++) {
        /* Marks that have expired since may have left room where there was none. */
        uint64_t own = ledger->marks[ring].added - late->marks[ring];
        exact &= own == 0 || (sort_marks(&ledger->marks[ring], own) && head->marks_expired <= late->start);
    }
    /* An effect that moved below the terrain has looked for a crater there. */
    uint32_t digs = ledger->ground.digs.count;
    return exact && digs < DC_MOST_DIGS && (digs == late->digs || head->sunk_until <= late->start);
}

bool dc_ledger_rename(dc_ledger *ledger, uint32_t handle, const dc_command *play, uint32_t tick) {
    uint32_t optional = play->fields & DC_OPTIONAL_FIELDS;
    if (dc_ledger_live(ledger, play->handle) || (optional && !dc_ledger_reserve_optional(ledger))) {
        return false;
    }
    uint32_t slot = dc_map_get(&ledger->slots, handle);
    if (slot != DC_NONE) {
        dc_ledger_set_handle(ledger, slot, play->handle);
        ledger->lives[slot].fields |= optional;
    }
    for (uint32_t i = 0; i < ledger->head.shock_count; i++) {
        ledger->shocks[i].handle = ledger->shocks[i].handle == handle ? play->handle : ledger->shocks[i].handle;
    }
    for (int ring = 0; ring < DC_MARK_RINGS; ring++) {
        dc_marks_rename(&ledger->marks[ring], tick, handle, play->handle);
    }
    return true;
}
