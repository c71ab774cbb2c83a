/* Effects that are shown before the daemon has played them. They exist in the shown world alone, so the confirmed one
 * waits at the earliest of them: a rollback must be able to play it again. */
#include "client/replica/state.h"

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

static void retire(dc_replica *replica, dc_prediction *prediction) {
    remember(&replica->announced_keys, prediction->command.key);
    const dc_prediction *end = replica->predictions + --replica->prediction_count;
    memmove(prediction, prediction + 1, (size_t)(end - prediction) * sizeof *prediction);
    replica->shown_stale = true;
}

bool dc_match_prediction(dc_replica *replica, uint32_t key, uint32_t tick) {
    remember(&replica->seen_keys, key);
    dc_prediction *prediction = find(replica, key);
    if (prediction) {
        replica->stats.predictions_confirmed += prediction->real_tick == DC_NONE;
        prediction->real_tick = tick;
    }
    return prediction || holds(&replica->announced_keys, key);
}

uint32_t dc_retire_predictions(dc_replica *replica, uint32_t shown_tick) {
    uint32_t earliest = DC_NONE;
    for (uint32_t i = replica->prediction_count; i-- > 0;) {
        dc_prediction *prediction = &replica->predictions[i];
        bool expired = prediction->real_tick == DC_NONE && replica->now >= prediction->deadline;
        if (expired || prediction->real_tick < shown_tick) {
            replica->stats.predictions_expired += expired;
            retire(replica, prediction);
        } else {
            earliest = DC_MIN(earliest, prediction->tick);
        }
    }
    return earliest;
}

void dc_withdraw_predictions(dc_replica *replica) {
    while (replica->prediction_count > 0) {
        retire(replica, &replica->predictions[replica->prediction_count - 1]);
    }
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
            (double)dc_tick_of(replica->confirmed) + LONGEST_LEAD + replica->def.prediction_timeout * DC_TICK_RATE) {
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

dc_status dc_replica_predict(dc_replica *replica, const dc_event *event, dc_error *error) {
    dc_prediction prediction = {.tick = (uint32_t)replica->clock.shown,
                                .real_tick = DC_NONE,
                                .deadline = replica->now + (uint64_t)(replica->def.prediction_timeout * 1e6)};
    dc_command *command = &prediction.command;
    DC_TRY(check_prediction(replica, event, error));
    DC_TRY(dc_event_trigger(event, replica->pack, command, error));
    command->handle = DC_FIRST_PREDICTED + replica->predictions_made++ % (1U << 29);
    if (replica->hello.camera.set) {
        command->band = dc_ledger_band(dc_world_ledger(replica->shown), command, replica->hello.camera.at);
    }
    replica->predictions[replica->prediction_count++] = prediction;
    replica->shown_stale = true;
    dc_status status = dc_run_shown(replica, prediction.tick + 1, error);
    if (status != DC_OK) {
        replica->prediction_count--;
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
