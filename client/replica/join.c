/* Joining: the daemon gives a checkpoint and the commands since. If they are the commands that we ran, and lead to the
 * ledger that we have, our world carries on with no gap. Otherwise it is rebuilt from as far back as particles can
 * matter. */
#include "client/replica/state.h"
#include "lib/sim/ledger/ledger_state.h"
#include "lib/sim/maths/maths.h"

#include <string.h>

enum { HISTORY_MARGIN = 600 * DC_TICK_RATE }; /* a checkpoint this much older than it need be is no daemon's */

/* The join's history, and a ledger that has been run part of the way through it. */
typedef struct past {
    dc_ledger *ledger;
    dc_reader runs;
    dc_bit_reader bits;
    uint32_t trail_from, trail; /* the sum of the hashes of the commands that were run from that tick on */
} past;

static uint64_t mix_words(uint64_t hash, const int32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash = dc_mix64(hash, (uint32_t)words[i]);
    }
    return hash;
}

static uint64_t mix_enclosure(uint64_t hash, const dc_enclosure *box) {
    const int16_t *turn = box->orientation;
    hash = mix_words(mix_words(hash, box->center, 3), box->half_size, 3);
    hash = mix_words(hash, (const int32_t[]){turn[0], turn[1], turn[2], turn[3], (int32_t)box->leak}, 5);
    for (const dc_opening *opening = box->openings; opening < box->openings + box->opening_count; opening++) {
        hash = mix_words(mix_words(hash, opening->center, 2), opening->half_size, 2);
        hash = dc_mix64(hash, (uint64_t)opening->face << 32 | opening->rate);
    }
    return hash;
}

/* Of what all viewers share, so not of `band` and `hidden`. */
uint32_t dc_trail_hash(uint32_t tick, const dc_command *command) {
    uint64_t hash = dc_mix64(tick, (uint64_t)command->handle << 32 | command->fields);
    hash = dc_mix64(hash, (uint64_t)command->count << 32 | (uint32_t)command->effect << 16 |
                              (uint32_t)command->variant << 8 | command->op);
    hash = mix_words(mix_words(hash, command->at, 3), (const int32_t[]){command->radius, command->speed}, 2);
    uint32_t left = command->fields & ~(uint32_t)DC_HAS_AT;
    for (const dc_field_row *row; (row = dc_next_field(&left)) != NULL;) {
        dc_parts parts = dc_field_get(command, row);
        hash = mix_words(hash, parts.of, dc_kind_forms[row->kind].parts);
    }
    for (uint32_t i = 0; command->value_mask >> i; i++) {
        hash = dc_mix64(hash, command->value_mask >> i & 1U ? dc_bits(command->values[i]) : 0);
    }
    return (uint32_t)(command->enclosure ? mix_enclosure(hash, command->enclosure) : hash);
}

static dc_world_def world_def(const dc_replica *replica, const dc_pack *pack, const dc_rules *rules) {
    dc_world_def def;
    dc_world_def_init(&def, sizeof def);
    def.allocator = replica->def.allocator;
    def.pack = pack;
    def.rules = *rules;
    def.levels = replica->levels;
    def.view = replica->def.view;
    def.space = replica->def.space;
    def.tasks = replica->def.tasks;
    def.notice_capacity = replica->def.notice_capacity;
    return def;
}

dc_status dc_make_world(const dc_replica *replica, dc_world **world, dc_error *error) {
    const dc_world_def def = world_def(replica, replica->pack, dc_ledger_rules(dc_world_ledger(replica->confirmed)));
    return dc_world_create(&def, world, error);
}

void dc_destroy_worlds(dc_replica *replica) {
    dc_forget_exact(replica);
    dc_world_destroy(replica->exact.runner.world);
    dc_world_destroy(replica->confirmed);
    dc_world_destroy(replica->shown.world);
    for (uint32_t i = 0; i < DC_MOST_SAVED; i++) {
        dc_world_destroy(replica->saved.worlds[i].world);
    }
}

dc_status dc_make_worlds(dc_replica *replica, const dc_pack *pack, const dc_rules *rules, dc_error *error) {
    enum { SHOWN, BASE, CONFIRMED, WORLDS };
    dc_world *made[WORLDS] = {NULL};
    const dc_world_def def = world_def(replica, pack, rules);
    for (int i = 0; i < WORLDS; i++) {
        dc_status status = dc_world_create(&def, &made[i], error);
        if (status != DC_OK) {
            dc_world_destroy(made[SHOWN]);
            dc_world_destroy(made[BASE]);
            return status;
        }
    }
    dc_destroy_worlds(replica);
    replica->confirmed = made[CONFIRMED];
    replica->shown = (dc_runner){made[SHOWN]};
    replica->saved = (dc_saved){{{made[BASE]}}, 1, DC_NONE};
    replica->exact = (dc_exact){0};
    replica->pack = pack;
    return DC_OK;
}

dc_status dc_make_ledger(const dc_replica *replica, const dc_pack *pack, const dc_rules *rules, dc_ledger **ledger,
                         dc_error *error) {
    DC_TRY(dc_ledger_create(pack, rules, &replica->def.allocator, ledger, error));
    dc_ledger_use_levels(*ledger, replica->levels);
    return DC_OK;
}

static dc_status damaged(dc_error *error) {
    return DC_FAIL(error, DC_DAMAGED, "the daemon sent a malformed history to join from");
}

static dc_status rewind_past(dc_replica *replica, const dc_join *join, past *history, dc_error *error) {
    DC_TRY(dc_ledger_load(history->ledger, join->checkpoint, join->checkpoint_size, error));
    history->runs = join->runs;
    history->bits = (dc_bit_reader){&history->runs};
    replica->context = join->context;
    uint32_t tick = dc_ledger_tick(history->ledger);
    uint64_t oldest = (uint64_t)dc_pack_reach(dc_ledger_pack(history->ledger)) + HISTORY_MARGIN;
    return tick > join->head.sealed || join->head.sealed - tick > oldest ? damaged(error) : DC_OK;
}

/* Reads the next command into replica->item if its tick is below `before`, and otherwise gives DC_END. */
static dc_status next_command(dc_replica *replica, past *history, uint64_t before, dc_error *error) {
    while (history->runs.at < history->runs.size || history->bits.count > 0) {
        uint32_t tick = dc_peek_tick(&history->bits, &replica->context);
        if (tick != DC_NONE && tick >= before) {
            break;
        }
        dc_status status = dc_get_command(&history->bits, &replica->context, &replica->item);
        if (status != DC_END) {
            return status == DC_OK && tick >= dc_ledger_tick(history->ledger) ? DC_OK : damaged(error);
        }
        dc_skip_padding(&history->bits);
    }
    return DC_END;
}

static dc_status run_past(dc_replica *replica, past *history, uint32_t tick, dc_error *error) {
    dc_status status;
    while ((status = next_command(replica, history, tick, error)) == DC_OK) {
        dc_ledger_advance(history->ledger, replica->item.tick);
        DC_TRY(dc_ledger_apply(history->ledger, &replica->item.command, error));
        if (replica->item.tick >= history->trail_from) {
            history->trail += dc_trail_hash(replica->item.tick, &replica->item.command);
        }
    }
    dc_ledger_advance(history->ledger, tick);
    return status == DC_END ? DC_OK : status;
}

/* Whether the history could be that of our own world, and covers the tick that it has got to. */
static bool overlaps(const dc_replica *replica, const dc_ledger *checkpoint, uint32_t sealed) {
    if (!replica->has_joined || replica->ended || replica->pack != dc_ledger_pack(checkpoint)) {
        return false;
    }
    const dc_ledger *ours = dc_world_ledger(replica->confirmed);
    return dc_rules_equal(dc_ledger_rules(ours), dc_ledger_rules(checkpoint)) &&
           dc_ledger_tick(checkpoint) <= dc_ledger_tick(ours) && dc_ledger_tick(ours) <= sealed;
}

static dc_status rebuild(dc_replica *replica, const dc_join *join, past *history, bool same_match, dc_error *error) {
    const dc_pack *pack = dc_ledger_pack(history->ledger);
    uint32_t start = same_match ? DC_MIN(join->head.rebuild_from, replica->announced_ticks) : join->head.rebuild_from;
    DC_TRY(run_past(replica, history, DC_MAX(start, dc_ledger_tick(history->ledger)), error));
    if (!same_match) {
        DC_TRY(dc_make_worlds(replica, pack, dc_ledger_rules(history->ledger), error));
        replica->announced_ticks = join->head.sealed;
        replica->announced_command = (uint64_t)join->head.sealed << 32;
        replica->clock.shown = 0;
        dc_drop_predictions(replica);
        replica->seen_keys = replica->announced_keys = (dc_key_ring){0};
    }
    dc_withdraw_predictions(replica);
    replica->stats.rebuilds += replica->has_joined;
    replica->exact_from = join->head.sealed;
    replica->trail_from = dc_ledger_tick(history->ledger);
    dc_pending_clear(replica);
    DC_TRY(dc_world_load(dc_base(replica)->world, history->ledger, error));
    return dc_world_load(replica->confirmed, history->ledger, error);
}

/* Equal ledgers are not enough. A daemon that crashed may have lost a push, which has left the ledger by now but moved
 * our smoke for good. */
static dc_status compare_pasts(dc_replica *replica, past *history, bool *same, dc_error *error) {
    uint32_t tick = dc_tick_of(replica->confirmed);
    uint32_t known_from = DC_MAX(replica->trail_from, tick - DC_MIN(tick, DC_TRAIL_TICKS));
    history->trail_from = DC_MAX(known_from, dc_ledger_tick(history->ledger));
    uint32_t ours = 0;
    for (uint32_t at = history->trail_from; at < tick; at++) {
        ours += replica->trail[at % DC_TRAIL_TICKS];
    }
    DC_TRY(run_past(replica, history, tick, error));
    /* The check digest leaves out optional effects, and we must have just those that the daemon thinks we have. */
    const dc_ledger *own = dc_world_ledger(replica->confirmed);
    *same = history->trail == ours && dc_ledger_check(history->ledger) == dc_ledger_check(own) &&
            history->ledger->head.origins_digest == own->head.origins_digest;
    return DC_OK;
}

/* Leaves the confirmed world, and the history, at the same tick. */
static dc_status find_start(dc_replica *replica, const dc_join *join, past *history, dc_error *error) {
    DC_TRY(rewind_past(replica, join, history, error));
    bool same_match = overlaps(replica, history->ledger, join->head.sealed);
    /* Until a world has got past its join, it relies on a starting tick that commands now lost may have moved. */
    bool sound = same_match && !replica->suspect && dc_tick_of(replica->confirmed) > replica->exact_from;
    if (sound && !join->notice.desynced) {
        bool same = false;
        DC_TRY(compare_pasts(replica, history, &same, error));
        if (same) {
            return dc_settle_base(replica, error);
        }
        DC_TRY(rewind_past(replica, join, history, error));
    }
    return rebuild(replica, join, history, same_match, error);
}

static dc_status enter(dc_replica *replica, const dc_join *join, past *history, dc_error *error) {
    DC_TRY(find_start(replica, join, history, error));
    dc_pending_clear(replica);
    replica->numbered_tick = DC_NONE;
    dc_frame_context_init(&replica->own_context, 0);
    replica->join_camera = join->head.camera;
    replica->sealed = dc_tick_of(replica->confirmed);
    DC_TRY(dc_take_hidden(replica, (dc_reader){join->head.hidden, join->head.hidden_size}, error));
    for (uint32_t i = 0; i < replica->hidden_count; i++) {
        dc_set_view_of(replica->confirmed, replica->hidden[i], -1, 1);
        dc_set_view_of(dc_base(replica)->world, replica->hidden[i], -1, 1);
    }
    DC_TRY(dc_pend_camera(replica, dc_tick_of(replica->confirmed), join->head.camera, error));
    dc_status status;
    while ((status = next_command(replica, history, join->head.sealed + 1ULL, error)) == DC_OK) {
        DC_TRY(dc_pend_command(replica, true, error));
    }
    if (status != DC_END || history->runs.at < history->runs.size) {
        return damaged(error);
    }
    replica->hidden_count = 0;
    replica->sealed = join->head.sealed;
    dc_clock_set(&replica->clock, join->head.sealed, join->head.speed);
    return DC_OK;
}

/* One that we hold already, or else the one in the join, which is then also left in `fresh`. */
static dc_status choose_pack(dc_replica *replica, const dc_join *join, const dc_pack **pack, dc_pack **fresh,
                             dc_error *error) {
    const dc_pack *held[] = {replica->def.pack, replica->downloaded};
    for (size_t i = 0; i < DC_COUNT(held); i++) {
        if (held[i] && dc_pack_hash(held[i]) == join->notice.pack_hash) {
            *pack = held[i];
            return DC_OK;
        }
    }
    if (!join->pack) {
        return DC_FAIL(error, DC_DAMAGED, "the daemon did not send a pack that we lack");
    }
    DC_TRY(dc_pack_load(join->pack, join->notice.pack_size, &replica->def.allocator, fresh, error));
    *pack = *fresh;
    replica->stats.packs_downloaded++;
    if (dc_pack_hash(*pack) != join->notice.pack_hash) {
        return DC_FAIL(error, DC_DAMAGED, "the daemon's pack does not have the hash that it announced");
    }
    return DC_OK;
}

dc_status dc_take_join(dc_replica *replica, const dc_join *join, dc_error *error) {
    const dc_pack *pack = NULL;
    dc_pack *fresh = NULL;
    past history = {0};
    dc_rules rules;
    dc_rules_preset(&rules, NULL);
    dc_status status = choose_pack(replica, join, &pack, &fresh, error);
    if (status == DC_OK) {
        status = dc_make_ledger(replica, pack, &rules, &history.ledger, error);
    }
    if (status == DC_OK) {
        status = enter(replica, join, &history, error);
    }
    dc_ledger_destroy(history.ledger);
    /* Whichever way it went, keep the pack that the worlds now use. */
    if (fresh && replica->pack == fresh) {
        dc_pack_destroy(replica->downloaded);
        replica->downloaded = fresh;
    } else {
        dc_pack_destroy(fresh);
    }
    if (status == DC_OK) {
        replica->has_joined = true;
        replica->ended = replica->suspect = replica->has_error = false;
        replica->stats.joins++;
        replica->stats.desyncs += join->notice.desynced;
        replica->stats.join_bytes += join->notice.pack_size + join->notice.state_size;
    }
    return status;
}
