/* Writes a new recording from the records that a player takes. */
#ifndef DC_REPLAY_COPY_H
#define DC_REPLAY_COPY_H

#include "client/replay/player.h"
#include "detcord/replay.h"
#include "protocol/recording/writer.h"

/* Set `write` and `user`, and destroy `recorder` afterwards. */
typedef struct dc_copy {
    dc_replay_write *write;
    void *user;
    dc_recorder *recorder;
} dc_copy;

/* Starts from the player's present state. */
dc_status dc_copy_begin(dc_copy *copy, const dc_player *player, uint32_t first_tick, bool clip, dc_error *error);

/* Call it once the player has taken the record. The daemon's journal is left out. */
dc_status dc_copy_record(dc_copy *copy, const dc_player *player, const dc_record *record, dc_error *error);

dc_status dc_copy_finish(dc_copy *copy, uint32_t ticks, bool ended, dc_error *error);

#endif
