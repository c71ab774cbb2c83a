/* Everything that leaves a match, in order, held until the journal has what it depends on. */
#ifndef DC_DAEMON_OUTBOX_H
#define DC_DAEMON_OUTBOX_H

#include "protocol/ingest/answer.h"

struct ingest_connection;
struct match_state;

/* A position counts the bytes that have ever been queued. */
typedef struct match_outbox {
    dc_writer items;
    uint64_t base, next; /* positions: of items.data, and of the first item not yet released */
} match_outbox;

static inline uint64_t outbox_end(const match_outbox *outbox) {
    return outbox->base + outbox->items.size;
}

void outbox_ack(struct match_state *match, struct ingest_connection *to, const dc_message_id *id, const dc_ack *ack);
void outbox_request(struct match_state *match, struct ingest_connection *to, uint64_t seq, const dc_notice *request);
/* An answer that is already encoded. */
void outbox_answer(struct match_state *match, struct ingest_connection *to, const dc_writer *answer);

void outbox_command(struct match_state *match, const dc_command *command, const dc_audience *audience);
void outbox_seal(struct match_state *match, uint32_t tick);
void outbox_speed(struct match_state *match, uint32_t speed);
void outbox_camera(struct match_state *match, uint32_t client, const int32_t *camera);

/* Hands on every item before that position. */
void outbox_release(struct match_state *match, uint64_t until, bool durable);

#endif
