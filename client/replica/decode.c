/* From the stream's records to the queue of what the worlds have yet to apply. */
#include "client/replica/state.h"
#include "lib/sim/ledger/fields.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PENDING = 1 << 22 };

typedef struct owned_terrain {
    dc_terrain terrain;
    int32_t heights[];
} owned_terrain;

void dc_pending_drop(dc_replica *replica, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        dc_release(&replica->def.allocator, replica->pending[i].owned);
    }
    replica->pending_count -= count;
    if (count > 0) {
        memmove(replica->pending, replica->pending + count, replica->pending_count * sizeof *replica->pending);
    }
    uint32_t *places[] = {&replica->confirmed_next, &replica->late_next, &replica->shown.next,
                          &replica->exact.runner.next, &replica->exact.shortcut_next};
    for (size_t i = 0; i < DC_COUNT(places); i++) {
        *places[i] -= DC_MIN(count, *places[i]);
    }
    for (dc_runner *saved = dc_base(replica); saved < dc_base(replica) + replica->saved.count; saved++) {
        saved->next -= DC_MIN(count, saved->next);
    }
}

void dc_pending_clear(dc_replica *replica) {
    dc_pending_drop(replica, replica->pending_count);
    dc_forget_early_predictions(replica);
    dc_forget_exact(replica);
    if (replica->confirmed) {
        dc_mark_stale(replica, 0);
    }
    replica->shown_stale = replica->has_level_commands = true;
    replica->held_at = DC_NONE;
}

static dc_status append(dc_replica *replica, const dc_pending *entry, dc_error *error) {
    if (replica->pending_count >= MOST_PENDING) {
        return DC_FAIL(error, DC_LIMIT, "more than %d commands are waiting to be confirmed", MOST_PENDING);
    }
    if (!dc_reserve(&replica->def.allocator, &replica->pending, &replica->pending_capacity, replica->pending_count + 1,
                    sizeof *entry)) {
        return DC_FAIL_MEMORY(error);
    }
    replica->pending[replica->pending_count++] = *entry;
    return DC_OK;
}

/* The decoder's own room is used again for the next command. */
static bool own_pointers(const dc_allocator *allocator, dc_pending *entry) {
    dc_command *command = &entry->command;
    if (command->enclosure) {
        entry->owned = dc_allocate_raw(allocator, 1, sizeof(dc_enclosure));
        command->enclosure = entry->owned ? memcpy(entry->owned, command->enclosure, sizeof(dc_enclosure)) : NULL;
        return entry->owned != NULL;
    }
    if (command->op == DC_OP_ARRIVE) {
        entry->owned = dc_allocate_raw(allocator, command->count, 1);
        dc_command_point_at(command,
                            entry->owned ? memcpy(entry->owned, dc_command_state(command), command->count) : NULL);
        return entry->owned != NULL;
    }
    if (command->terrain) {
        size_t size = sizeof(int32_t) * command->terrain->columns * command->terrain->rows;
        owned_terrain *copy = entry->owned = dc_allocate_raw(allocator, 1, sizeof *copy + size);
        if (!copy) {
            return false;
        }
        copy->terrain = *command->terrain;
        copy->terrain.heights = memcpy(copy->heights, command->terrain->heights, size);
        command->terrain = &copy->terrain;
    }
    return true;
}

dc_status dc_pend(dc_replica *replica, dc_pending entry, dc_error *error) {
    if (!own_pointers(&replica->def.allocator, &entry)) {
        return DC_FAIL_MEMORY(error);
    }
    dc_status status = append(replica, &entry, error);
    if (status != DC_OK) {
        dc_release(&replica->def.allocator, entry.owned);
    }
    return status;
}

static int compare_handles(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

dc_status dc_pend_command(dc_replica *replica, bool from_join, dc_error *error) {
    const dc_frame_item *item = &replica->item;
    if (dc_command_check(&item->command, replica->pack, error) != DC_OK) {
        return DC_FAIL(error, DC_DAMAGED, "the daemon sent a bad command in tick %u: %s", item->tick,
                       error ? error->message : "");
    }
    replica->last_number = item->tick == replica->numbered_tick ? replica->last_number + 1 : 1;
    replica->numbered_tick = item->tick;
    dc_pending entry = {item->tick, replica->last_number, from_join, .command = item->command};
    replica->has_level_commands |= entry.command.op == DC_OP_LEVEL;
    if (entry.command.op == DC_OP_PLAY) {
        entry.command.hidden |=
            replica->hidden_count > 0 &&
            bsearch(&entry.command.handle, replica->hidden, replica->hidden_count, sizeof(uint32_t), compare_handles);
        if (entry.command.fields & DC_HAS_KEY) {
            DC_TRY(dc_match_prediction(replica, &entry, error));
        }
    }
    return dc_pend(replica, entry, error);
}

dc_status dc_pend_camera(dc_replica *replica, uint32_t tick, dc_eye camera, dc_error *error) {
    dc_pending entry = {tick, .command = {.op = DC_OP_CAMERA, .fields = camera.set ? DC_HAS_AT : 0}};
    memcpy(entry.command.at, camera.at, sizeof camera.at);
    return append(replica, &entry, error);
}

dc_status dc_take_hidden(dc_replica *replica, dc_reader handles, dc_error *error) {
    replica->hidden_count = 0;
    while (handles.at < handles.size) {
        if (!dc_reserve(&replica->def.allocator, &replica->hidden, &replica->hidden_capacity, replica->hidden_count + 1,
                        sizeof *replica->hidden)) {
            return DC_FAIL_MEMORY(error);
        }
        replica->hidden[replica->hidden_count++] = dc_get_at_most(&handles, UINT32_MAX);
        if (handles.failed) {
            return DC_FAIL(error, DC_DAMAGED, "the daemon sent a malformed list of hidden effects");
        }
    }
    if (replica->hidden_count > 1) {
        qsort(replica->hidden, replica->hidden_count, sizeof *replica->hidden, compare_handles);
    }
    return DC_OK;
}

/* The rest of the work is in the stream, which can name any tick. A day is far more than any daemon skips. */
static bool take_seal(dc_replica *replica, uint32_t tick) {
    if (tick < replica->sealed || tick - replica->sealed > 24 * 3600 * DC_TICK_RATE) {
        return false;
    }
    if (tick > replica->sealed) {
        replica->sealed = tick;
        dc_clock_hear(&replica->clock, tick, replica->receiver.least_round_trip / 2e6);
    }
    return true;
}

/* Takes the command in replica->item. */
static dc_status take_command(dc_replica *replica, dc_reader *body, dc_error *error) {
    body->failed |= !take_seal(replica, replica->item.tick);
    if (body->failed) {
        return DC_OK;
    }
    replica->stats.commands++;
    replica->stats.triggers += replica->item.command.op == DC_OP_PLAY;
    return dc_pend_command(replica, false, error);
}

/* Takes up to `count` commands, or as many as are left before the end bit. */
static dc_status take_shared(dc_replica *replica, dc_bit_reader *bits, uint32_t count, dc_error *error) {
    for (; count > 0 && !bits->in->failed && dc_get_command(bits, &replica->context, &replica->item) == DC_OK;
         count--) {
        DC_TRY(take_command(replica, bits->in, error));
    }
    return DC_OK;
}

/* Each says how many shared commands come between it and the one before. */
static dc_status take_own(dc_replica *replica, dc_bit_reader *shared, dc_error *error) {
    dc_reader *body = shared->in;
    size_t size = dc_get_at_most(body, UINT32_MAX);
    dc_reader part = {dc_get_bytes(body, size), size};
    dc_bit_reader bits = {&part};
    dc_command *command = &replica->item.command;
    for (uint32_t gap; !body->failed && (gap = dc_get_golomb(&bits, 0)) > 0;) {
        DC_TRY(take_shared(replica, shared, gap - 1, error));
        if (dc_get_command(&bits, &replica->own_context, &replica->item) != DC_OK) {
            body->failed = true;
            return DC_OK;
        }
        bool begins = command->op == DC_OP_PLAY || command->op == DC_OP_ARRIVE;
        command->band = (uint8_t)dc_get_bits(&bits, begins || dc_is_banded(command) ? 2 : 0);
        command->hidden = (uint8_t)dc_get_bits(&bits, begins);
        DC_TRY(take_command(replica, body, error));
        if (!body->failed) {
            replica->pending[replica->pending_count - 1].optional = true;
        }
    }
    body->failed |= part.failed;
    return DC_OK;
}

static uint8_t get_band(dc_bit_reader *bits, bool is_split) {
    if (!is_split) {
        return (uint8_t)dc_get_bits(bits, 2);
    }
    bool left_out = bits->count < 2 && bits->in->at == bits->in->size;
    return (uint8_t)(DC_BAND_COUNT - 1 - (left_out ? 0 : dc_get_bits(bits, 2)));
}

static dc_status take_commands(dc_replica *replica, bool mixed, dc_reader *body, dc_error *error) {
    dc_bit_reader bits = {body};
    uint32_t first = replica->pending_count;
    if (mixed) {
        DC_TRY(take_own(replica, &bits, error));
    }
    if (!mixed || body->at < body->size || bits.count > 0) {
        DC_TRY(take_shared(replica, &bits, UINT32_MAX, error));
    }
    for (uint32_t i = first; i < replica->pending_count; i++) {
        if (dc_is_banded(&replica->pending[i].command) && !replica->pending[i].optional) {
            replica->pending[i].command.band = get_band(&bits, replica->context.is_split);
        }
    }
    replica->hidden_count = 0;
    replica->stats.stream_bytes += body->size;
    return DC_OK;
}

static dc_status take_record(dc_replica *replica, dc_stream_kind kind, dc_reader *body, dc_error *error) {
    switch (kind) {
    case DC_STREAM_COMMANDS:
    case DC_STREAM_MIXED:
        return take_commands(replica, kind == DC_STREAM_MIXED, body, error);
    case DC_STREAM_CONTEXT:
        dc_get_frame_context(body, &replica->context);
        replica->context.is_split = true;
        return DC_OK;
    case DC_STREAM_HIDE:
        return dc_take_hidden(replica, *body, error);
    case DC_STREAM_CAMERA:
        return dc_pend_camera(replica, replica->sealed, dc_get_eye(body), error);
    case DC_STREAM_SEAL: {
        bool follows_run = replica->context.is_split && body->size == 0;
        if (!take_seal(replica, follows_run ? replica->context.tick + 1 : dc_get_at_most(body, UINT32_MAX))) {
            body->failed = true;
        }
        return DC_OK;
    }
    case DC_STREAM_SPEED: {
        uint32_t speed = dc_get_at_most(body, UINT32_MAX);
        dc_clock_set(&replica->clock, replica->sealed, speed);
        return DC_OK;
    }
    case DC_STREAM_END:
        replica->ended = true;
        replica->has_error = false; /* that the daemon then hung up is no failure */
        replica->clock.speed = 1000;
        return DC_OK;
    default:
        return DC_OK; /* from a later release */
    }
}

dc_status dc_take_records(dc_replica *replica, dc_error *error) {
    dc_stream_kind kind;
    dc_reader body;
    while (dc_receiver_next_record(&replica->receiver, &kind, &body)) {
        DC_TRY(take_record(replica, kind, &body, error));
        if (body.failed) {
            return DC_FAIL(error, DC_DAMAGED, "the daemon sent a malformed record of kind %d after tick %u", (int)kind,
                           replica->sealed);
        }
    }
    return DC_OK;
}
