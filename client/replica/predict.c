/* Effects that are shown before the daemon has played them. The base waits at the earliest of them, and the confirmed
 * world with it: a rollback must be able to play it again. When the daemon's command comes, the shown world plays it in
 * the prediction's tick, so that the effect does not start over. */
#include "client/replica/state.h"
#include "lib/authority/event_space.h"
#include "lib/sim/ledger/fields.h"

#include <string.h>

enum { LONGEST_LEAD = 2 * DC_TICK_RATE }; /* of the shown world over the seals; with more, the daemon is gone */

static void remember(dc_key_ring *ring, uint32_t key) {
    ring->keys[ring->next] = key;
    ring->next = (ring->next + 1) % DC_MAX_PREDICTIONS;
    ring->count = DC_MIN(ring->count + 1, DC_MAX_PREDICTIONS);
}

static bool holds(const dc_key_ring *ring, uint32_t key) {
    for (uint32_t i = 0; i < ring->count; i++) {
        if (ring->keys[i] == key) {
            return true;
        }
    }
    return false;
}

static dc_prediction *find(dc_replica *replica, uint32_t key) {
    for (uint32_t i = 0; i < replica->prediction_count; i++) {
        if (replica->predictions[i].command.key == key) {
            return &replica->predictions[i];
        }
    }
    return NULL;
}

static void remove_prediction(dc_replica *replica, dc_prediction *prediction) {
    remember(&replica->announced_keys, prediction->command.key);
    dc_release(&replica->def.allocator, prediction->kept);
    const dc_prediction *end = replica->predictions + --replica->prediction_count;
    memmove(prediction, prediction + 1, (size_t)(end - prediction) * sizeof *prediction);
}

static void retire(dc_replica *replica, dc_prediction *prediction) {
    dc_mark_stale(replica, prediction->tick);
    remove_prediction(replica, prediction);
}

/* The seed comes from the key, so the handle has no say in the particles. Nor has who else is sent them. */
static bool has_same_particles(dc_command guess, const dc_command *real) {
    guess.handle = real->handle;
    guess.fields |= real->fields & DC_OPTIONAL_FIELDS;
    return guess.hidden == real->hidden && dc_trail_hash(0, &guess) == dc_trail_hash(0, real);
}

static dc_status play_early(dc_replica *replica, dc_prediction *prediction, dc_pending *play, dc_error *error) {
    DC_TRY(dc_depart_from_exact(replica, play->tick + 1, error));
    replica->exact.had_early_effect = true;
    replica->exact.longest_lead = DC_MAX(replica->exact.longest_lead, play->tick - prediction->tick);
    if (prediction->kept && has_same_particles(prediction->command, &play->command)) {
        dc_rename_landings(replica, prediction->command.handle, &play->command);
        prediction->old_handle = prediction->command.handle;
    } else {
        dc_mark_stale(replica, prediction->tick);
    }
    uint8_t band = prediction->command.band; /* another would add or remove particles that have been seen */
    prediction->command = play->command;
    prediction->command.band = band;
    prediction->real_tick = play->tick;
    play->early = true;
    return DC_OK;
}

dc_status dc_match_prediction(dc_replica *replica, dc_pending *play, dc_error *error) {
    uint32_t key = play->command.key;
    remember(&replica->seen_keys, key);
    dc_prediction *prediction = find(replica, key);
    play->predicted = prediction || holds(&replica->announced_keys, key);
    if (!prediction || prediction->real_tick != DC_NONE) {
        return DC_OK;
    }
    replica->stats.predictions_confirmed++;
    if (play->tick > prediction->tick) {
        return play_early(replica, prediction, play, error);
    }
    retire(replica, prediction);
    return DC_OK;
}

uint32_t dc_retire_predictions(dc_replica *replica) {
    uint32_t earliest = DC_NONE;
    for (uint32_t i = replica->prediction_count; i-- > 0;) {
        dc_prediction *prediction = &replica->predictions[i];
        if (prediction->real_tick != DC_NONE) {
            if (prediction->tick < dc_tick_of(dc_base(replica)->world)) {
                remove_prediction(replica, prediction);
            }
        } else if (replica->now >= prediction->deadline) {
            replica->stats.predictions_expired++;
            retire(replica, prediction);
        } else {
            earliest = DC_MIN(earliest, prediction->tick);
        }
    }
    return earliest;
}

void dc_forget_early_predictions(dc_replica *replica) {
    for (uint32_t i = replica->prediction_count; i-- > 0;) {
        if (replica->predictions[i].real_tick != DC_NONE) {
            retire(replica, &replica->predictions[i]);
        }
    }
    for (uint32_t i = 0; i < replica->pending_count; i++) {
        replica->pending[i].early = false;
    }
}

void dc_withdraw_predictions(dc_replica *replica) {
    while (replica->prediction_count > 0) {
        retire(replica, &replica->predictions[replica->prediction_count - 1]);
    }
}

void dc_drop_predictions(dc_replica *replica) {
    while (replica->prediction_count > 0) {
        dc_release(&replica->def.allocator, replica->predictions[--replica->prediction_count].kept);
    }
}

/* In seconds. No answer can come within a round trip, so on a slow link the timeout alone would show each shot twice.
 */
static double patience(const dc_replica *replica) {
    return DC_MAX(replica->def.prediction_timeout,
                  DC_MIN(2e-6 * replica->receiver.report.round_trip, DC_MOST_PATIENCE));
}

static dc_status check_prediction(dc_replica *replica, const dc_event *given, dc_error *error) {
    dc_event event;
    dc_event_init(&event, sizeof event, DC_EVENT_PLAY);
    DC_TRY(dc_def_import(&event, sizeof event, given, error));
    if (!(event.given & DC_GIVEN_KEY) || event.delay != 0) {
        return DC_FAIL(error, DC_INVALID, "a predicted event needs a key, with DC_GIVEN_KEY, and no delay");
    }
    if (dc_replica_get_state(replica) != DC_REPLICA_LIVE ||
        replica->clock.shown >
            (double)dc_tick_of(replica->confirmed) + LONGEST_LEAD + patience(replica) * DC_TICK_RATE) {
        return DC_FAIL_AS(error, DC_REFUSED, "not_live", "nothing can be predicted while the daemon is out of reach");
    }
    if (find(replica, event.key) || holds(&replica->seen_keys, event.key) ||
        holds(&replica->announced_keys, event.key)) {
        return DC_FAIL_AS(error, DC_INVALID, "duplicate_key", "the key %u has been played already", event.key);
    }
    if (replica->prediction_count == DC_MAX_PREDICTIONS) {
        return DC_FAIL_AS(error, DC_LIMIT, "too_many_predictions", "%d predictions are waiting to be confirmed",
                          DC_MAX_PREDICTIONS);
    }
    return DC_OK;
}

static dc_status trigger_metres(void *replica, const dc_event *event, void *command, dc_error *error) {
    return dc_event_trigger(event, ((dc_replica *)replica)->pack, command, error);
}

dc_status dc_replica_predict(dc_replica *replica, const dc_event *event, dc_error *error) {
    dc_prediction prediction = {.tick = (uint32_t)replica->clock.shown,
                                .real_tick = DC_NONE,
                                .deadline = replica->now + (uint64_t)(patience(replica) * 1e6)};
    dc_command *command = &prediction.command;
    DC_TRY(check_prediction(replica, event, error));
    DC_TRY(dc_event_in_metres(&replica->def.space, &replica->def.allocator, event, trigger_metres, replica, command,
                              error));
    command->handle = DC_FIRST_PREDICTED + replica->predictions_made++ % (1U << 29);
    if (replica->hello.camera.set) {
        command->band = dc_ledger_band(dc_world_ledger(replica->shown.world), command, replica->hello.camera.at);
    }
    dc_take_late(replica);
    if (dc_play_late(replica, command, prediction.tick)) {
        dc_hear_prediction(replica, replica->shown.world, &prediction);
    }
    replica->predictions[replica->prediction_count++] = prediction;
    dc_status status = dc_run_shown(replica, prediction.tick + 1, error);
    if (status != DC_OK) {
        dc_release(&replica->def.allocator, replica->predictions[--replica->prediction_count].kept);
        dc_mark_stale(replica, prediction.tick);
        replica->shown_stale = true;
    }
    return status;
}

bool dc_replica_cancel(dc_replica *replica, uint32_t key) {
    dc_prediction *prediction = find(replica, key);
    if (!prediction || prediction->real_tick != DC_NONE) {
        return false;
    }
    retire(replica, prediction);
    return true;
}
