/* The inside of a replica, for this folder and the ENet client alone. */
#ifndef DC_REPLICA_STATE_H
#define DC_REPLICA_STATE_H

#include "client/replica/clock.h"
#include "client/replica/recent.h"
#include "detcord/replica.h"
#include "lib/base/support.h"
#include "lib/sim/level/loader.h"
#include "protocol/stream/receiver.h"
#include "protocol/stream/secure_link.h"

#define DC_MOST_PATIENCE 5.0 /* seconds for which a prediction waits */

enum { DC_MAX_PREDICTIONS = 256, DC_TRAIL_TICKS = 2048, DC_OP_CAMERA = DC_OP_COUNT };
enum { DC_MOST_SAVED = 4, DC_WIDEST_SPACING = 60, DC_HELD_TICKS = 128 };

/* A command, or a change of camera, that some world has not had yet. */
typedef struct dc_pending {
    uint32_t tick;
    uint32_t number; /* among the commands of its tick, from 1 */
    bool from_join;  /* its band is worked out from the join's camera */
    bool predicted;  /* its start has been announced already */
    bool early;      /* only the confirmed and exact worlds play it: the others have its prediction */
    dc_command command;
    void *owned;   /* what the command points to */
    bool optional; /* it came with its band */
} dc_pending;

typedef struct dc_prediction {
    dc_command command; /* the daemon's, once that has come */
    uint32_t tick;
    uint32_t real_tick;  /* of the daemon's command, or DC_NONE until that has come */
    uint32_t old_handle; /* that the worlds still know it by, or 0 */
    uint64_t deadline;
    dc_notice
        *kept; /* all of its play's notices, from its start on, until the daemon has played it. NULL with no memory */
    uint32_t kept_count;
    bool announced, real_announced;
} dc_prediction;

/* A world, and how far it has got through the pending entries. */
typedef struct dc_runner {
    dc_world *world;
    uint32_t next;
} dc_runner;

/* See saved.c. */
typedef struct dc_saved {
    dc_runner worlds[DC_MOST_SAVED]; /* oldest first. Those past `count` are spare, or not made yet */
    uint32_t count;                  /* at least 1, once there are worlds */
    uint32_t changed;                /* the earliest tick that has changed since the shown world ran it, or DC_NONE */

    /* Running means for each tick: of rollbacks, and of the sealed and the open ticks that they had to run again. */
    float rollbacks, sealed_again, open_again;
    float crowded; /* and of the shown world's particles, for each late play that crowded a pool */
} dc_saved;

/* See landings.c. */
typedef struct dc_landings {
    dc_notice *notices; /* by rising tick */
    uint32_t count;
    uint32_t known_until;            /* those of each unconfirmed tick before this are here */
    uint32_t dropped[DC_HELD_TICKS]; /* by tick */
} dc_landings;

/* See exact.c. */
typedef struct dc_exact {
    dc_runner runner; /* its world is made when it is first needed */
    bool is_started;  /* and running it on gives the exact world */

    /* From when the saved worlds depart from the exact one, until they are the same again. */
    bool is_needed;
    bool ledgers_differ, had_early_effect;
    uint32_t differ_until, longest_lead; /* ticks */
    uint32_t differed_at;                /* particles that are born from this tick on are the same */
    dc_ledger *shortcut;                 /* may be NULL */
    uint32_t shortcut_next;              /* in `pending` */
} dc_exact;

/* See levels.c. */
typedef struct dc_level_download {
    uint64_t hash; /* of the level that `bytes` begin, or 0 */
    uint32_t total;
    char name[DC_NAME_ROOM];
    dc_writer bytes;
    dc_level_loader *loader; /* while it is being read, once it is all here */
} dc_level_download;

/* The last few keys, newest over oldest. */
typedef struct dc_key_ring {
    uint32_t keys[DC_MAX_PREDICTIONS];
    uint32_t next, count;
} dc_key_ring;

/* See admission.c. */
typedef struct dc_admission {
    dc_ticket next;
    bool has_next, match_is_chosen;
    bool is_untried;   /* `next` came after this connection began */
    uint32_t refusals; /* final ones in a row, that came with no proof */

    /* Of this connection. */
    bool in_use, knock_due;
    uint8_t key[DC_CIPHER_KEY];
    dc_knock knock;
    dc_secure_link link;
    uint8_t envelope[DC_LEAST_MTU];
    uint8_t *opened;
    uint32_t opened_capacity;
} dc_admission;

struct dc_replica {
    dc_replica_def def;
    dc_client_hello hello;
    dc_replica_stats stats;
    dc_error error;
    bool connected, refused, has_error, hello_due, has_joined, ended;
    uint64_t now; /* microseconds of updates */

    dc_admission admission;
    dc_receiver receiver;
    dc_writer outgoing;

    /* Decoding. */
    dc_frame_context context, own_context; /* of the shared commands, and of the optional ones */
    dc_frame_item item;
    uint32_t *hidden; /* sorted handles, for the commands that come next */
    uint32_t hidden_count, hidden_capacity;
    uint32_t numbered_tick, last_number;
    uint32_t sealed, joined_tick;
    dc_eye join_camera;

    /* The worlds. */
    const dc_pack *pack;
    dc_pack *downloaded;
    dc_world *confirmed; /* only its ledger runs */
    dc_runner shown;
    dc_saved saved;
    dc_landings landings;
    dc_exact exact;
    dc_pending *pending;
    uint32_t pending_count, pending_capacity;
    uint32_t confirmed_next, late_next; /* in `pending`; see dc_take_late for the second */
    uint32_t exact_from;                /* the worlds lack particles before this tick */
    bool shown_stale;                   /* something has changed in a tick that it has run */
    bool suspect;                       /* the confirmed world must not be carried over a join */
    uint64_t rolled_back_at;
    dc_clock clock;
    uint32_t trail[DC_TRAIL_TICKS]; /* by tick: the sum of the hashes of the commands that were confirmed in it */
    uint32_t trail_from;

    dc_levels *levels; /* those that the match has been in: downloaded, or borrowed from def.levels */
    dc_level_download download;
    bool has_level_commands; /* some that are pending may name a level that we lack */
    uint32_t held_at;        /* the tick that waits for a level, or DC_NONE */
    uint8_t surveyed_epoch;  /* of the join whose level is wished for */

    dc_recent recent;
    dc_ledger *checked; /* the confirmed world's, at its last check digest; may be NULL */
    dc_bytes desync;    /* a recording of what led up to the last one */

    /* Notices. The watermarks are what keeps one from coming twice. */
    dc_notice *notices;
    uint32_t notice_count, published_count;
    uint64_t announced_command; /* the tick, and below it the number, of the last whose notices have been given */
    uint32_t announced_ticks;

    dc_prediction predictions[DC_MAX_PREDICTIONS];
    uint32_t prediction_count, predictions_made;
    dc_key_ring seen_keys, announced_keys; /* from the daemon; of predictions that are over */
};

static inline uint32_t dc_tick_of(const dc_world *world) {
    return dc_ledger_tick(dc_world_ledger(world));
}

/* The oldest saved world. No command or prediction can change it, and it never passes the confirmed one. */
static inline dc_runner *dc_base(dc_replica *replica) {
    return replica->saved.worlds;
}

static inline dc_runner *dc_newest_saved(dc_replica *replica) {
    return &replica->saved.worlds[replica->saved.count - 1];
}

/* replica.c */

/* Ends the connection for this reason, and returns its status. */
dc_status dc_replica_fail(dc_replica *replica, const dc_error *reason, dc_error *error);

/* admission.c */
void dc_admission_begin(dc_replica *replica);

/* Leaves in `message` what a good envelope held, or else nothing. A failure has ended the connection. */
dc_status dc_admission_receive(dc_replica *replica, const uint8_t *bytes, size_t size, dc_reader *message,
                               dc_error *error);

/* Each gives false if there is nothing to send. */
bool dc_admission_knock(dc_replica *replica, dc_outgoing *message);
bool dc_admission_wrap(dc_replica *replica, dc_outgoing *message);

/* decode.c */
void dc_pending_clear(dc_replica *replica);
void dc_pending_drop(dc_replica *replica, uint32_t count);                 /* the first ones, which are confirmed */
dc_status dc_pend(dc_replica *replica, dc_pending entry, dc_error *error); /* copies what its command points to */
dc_status dc_pend_command(dc_replica *replica, bool from_join, dc_error *error); /* the one in replica->item */
dc_status dc_pend_camera(dc_replica *replica, uint32_t tick, dc_eye camera, dc_error *error);
dc_status dc_take_hidden(dc_replica *replica, dc_reader handles, dc_error *error);
dc_status dc_take_records(dc_replica *replica, dc_error *error);

/* join.c */

/* Of the command and its tick, whatever the view. It never leaves this process. */
uint32_t dc_trail_hash(uint32_t tick, const dc_command *command);

/* Makes empty worlds, in place of any there were. A failure leaves the old ones. */
dc_status dc_make_worlds(dc_replica *replica, const dc_pack *pack, const dc_rules *rules, dc_error *error);
dc_status dc_take_join(dc_replica *replica, const dc_join *join, dc_error *error);

/* An empty world of the replica's pack, rules and view. */
dc_status dc_make_world(const dc_replica *replica, dc_world **world, dc_error *error);
void dc_destroy_worlds(dc_replica *replica);

/* An empty ledger that knows our levels. */
dc_status dc_make_ledger(const dc_replica *replica, const dc_pack *pack, const dc_rules *rules, dc_ledger **ledger,
                         dc_error *error);

/* levels.c */
dc_status dc_take_level_piece(dc_replica *replica, const void *bytes, size_t size, dc_error *error);

/* DC_END while a level that the join needs is on its way. */
dc_status dc_gather_join_levels(dc_replica *replica, const dc_join *join, dc_error *error);

/* Wishes for the first level that a pending command lacks, and sets `held_at`. */
dc_status dc_gather_pending_levels(dc_replica *replica, dc_error *error);

/* ticks.c */

/* Changes what one live effect looks like to us. A negative figure leaves that part as it is. */
void dc_set_view_of(dc_world *world, uint32_t handle, int band, int hidden);
void dc_announce(dc_replica *replica, const dc_notice *notice);

/* Each takes the notices of a world that has just played that, and gives those that are news. */
void dc_hear_command(dc_replica *replica, dc_world *world, const dc_pending *entry);
void dc_hear_prediction(dc_replica *replica, dc_world *world, dc_prediction *prediction);

/* Each runs one tick: of the confirmed ledger; of a world as the daemon has it; and of one as this player sees it,
 * with its predictions. */
dc_status dc_confirm_tick(dc_replica *replica, dc_error *error);
dc_status dc_run_exact_tick(dc_replica *replica, dc_runner *runner, dc_error *error);
dc_status dc_show_tick(dc_replica *replica, dc_runner *runner, dc_error *error);

/* worlds.c */
dc_status dc_run_worlds(dc_replica *replica, dc_error *error);

/* Brings the shown world to `tick`, rolling it back first if it is stale. */
dc_status dc_run_shown(dc_replica *replica, uint32_t tick, dc_error *error);

/* saved.c */
dc_status dc_copy_runner(dc_runner *to, const dc_runner *from, dc_error *error);

/* Tells it that the shown world is going on to that many ticks which it has not run before. */
void dc_count_shown_ticks(dc_saved *saved, uint32_t ticks);

void dc_count_crowded_play(dc_saved *saved, uint32_t particles);

/* Call before the shown world runs a tick, on its way to `goal`. With no memory, nothing is saved. */
void dc_save_if_due(dc_replica *replica, uint32_t goal);

/* Something has changed in `tick`, so whatever has run it is out of date. */
void dc_mark_stale(dc_replica *replica, uint32_t tick);
dc_status dc_roll_back(dc_replica *replica, uint32_t goal, dc_error *error);

/* The newest that is at or before `tick` becomes the base. */
void dc_advance_base(dc_replica *replica, uint32_t tick);

/* late.c */

/* Before the worlds are run: gives them the daemon's handles for predictions, and the entries from `late_next` on that
 * are for ticks which they have run, or else makes them stale. */
void dc_take_late(dc_replica *replica);

/* The same for one command. True if the shown world has played it, and holds its notices. */
bool dc_play_late(dc_replica *replica, const dc_command *play, uint32_t tick);

/* landings.c */

/* Takes them from a world that has just run `tick`. */
void dc_hold_landings(dc_replica *replica, uint32_t tick, const dc_world *world, uint32_t dropped);

/* Takes those of a late effect, in ticks that the shown world has run. */
void dc_hold_late_landings(dc_replica *replica, const dc_world *world);
void dc_forget_landings(dc_replica *replica, uint32_t from_tick);
void dc_rename_landings(dc_replica *replica, uint32_t handle, const dc_command *play);
void dc_announce_landings(dc_replica *replica, uint32_t tick);

/* exact.c */

/* The exact world at the confirmed tick, which lasts until the replica next changes. */
dc_status dc_exact_world(dc_replica *replica, const dc_world **world, dc_error *error);

/* The same, in a world that only a join or this call changes. */
dc_status dc_run_exact(dc_replica *replica, dc_error *error);

/* Call before the saved worlds come to differ from the exact one. They do so at least until that tick. */
dc_status dc_depart_from_exact(dc_replica *replica, uint32_t until, dc_error *error);

/* The same where they differ only in what their full pools have dropped up to now. The base does not, yet. */
dc_status dc_depart_in_pools(dc_replica *replica, dc_error *error);

/* Ends that as far as it can, if the base is at the confirmed tick. */
dc_status dc_return_to_exact(dc_replica *replica, dc_error *error);

/* Call after each confirmed tick. */
dc_status dc_tend_exact(dc_replica *replica, dc_error *error);

/* Makes the base the exact world at the confirmed tick, before the pending entries are cleared. */
dc_status dc_settle_base(dc_replica *replica, dc_error *error);
void dc_forget_exact(dc_replica *replica);

/* going_back.c */

/* Puts the base as far back as `tick` needs, or as what is kept allows. */
dc_status dc_go_back(dc_replica *replica, uint32_t tick, dc_error *error);

/* own_recording.c. Neither fails: with no memory, nothing is kept. */
void dc_keep_checked_state(dc_replica *replica);
void dc_keep_desync(dc_replica *replica);

/* predict.c */

/* Takes a play with a key from the daemon, and sets its `predicted` and `early`. */
dc_status dc_match_prediction(dc_replica *replica, dc_pending *play, dc_error *error);

/* Removes those that have timed out, or that no rollback can reach. Returns the earliest tick of one that the daemon
 * has not played, or DC_NONE. */
uint32_t dc_retire_predictions(dc_replica *replica);

/* The daemon's copies take the place of those that it has played. */
void dc_forget_early_predictions(dc_replica *replica);
void dc_withdraw_predictions(dc_replica *replica);

/* For worlds that are about to go. */
void dc_drop_predictions(dc_replica *replica);

#endif
