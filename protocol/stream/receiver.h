/* A client's end of one connection, with no world: it gathers a join's bulk, puts the stream back in order, measures
 * the link, and says when the daemon should hear from us. Times are the client's own, in microseconds. */
#ifndef DC_STREAM_RECEIVER_H
#define DC_STREAM_RECEIVER_H

#include "protocol/stream/frame.h"
#include "protocol/stream/message.h"

enum { DC_RECEIVER_ISLANDS = 32 };

/* Bytes that came ahead of their turn, as places in the receiver's `stream`. */
typedef struct dc_island {
    uint32_t from, to;
} dc_island;

/* Start from all zero, with dc_receiver_reset. Set `report.camera` and the check there as they change. */
typedef struct dc_receiver {
    dc_report report;
    bool report_now;
    uint64_t reported_at;
    uint32_t least_round_trip;

    bool greeted, joined; /* a join has been announced; its bulk has been taken */
    dc_join_notice notice;
    dc_writer bulk;

    dc_writer stream;
    uint32_t base;        /* the offset in the stream of stream.data[0] */
    uint32_t read, whole; /* in `stream`: taken as records; with no byte missing */
    dc_island islands[DC_RECEIVER_ISLANDS];
    uint32_t island_count;

    bool has_echo;
    uint8_t serial;
    uint32_t echo, loss; /* the loss is in 65536ths */
} dc_receiver;

/* Points into the receiver until dc_receiver_finish_join. */
typedef struct dc_join {
    dc_join_notice notice;
    const uint8_t *pack; /* NULL if we have it already */
    dc_join_head head;
    dc_frame_context context; /* at the first run */
    const uint8_t *checkpoint;
    size_t checkpoint_size;
    dc_reader runs;
} dc_join;

/* Forgets the connection. `allocator` may be NULL, and is the same each time. */
void dc_receiver_reset(dc_receiver *receiver, const dc_allocator *allocator);
void dc_receiver_free(dc_receiver *receiver);

/* Takes one message from the daemon. A refusal gives DC_REFUSED. */
dc_status dc_receiver_take(dc_receiver *receiver, const void *bytes, size_t size, dc_error *error);

/* DC_OK once a join's bulk is all here, DC_END until then and after dc_receiver_finish_join, or DC_DAMAGED. */
dc_status dc_receiver_get_join(const dc_receiver *receiver, dc_join *join, dc_error *error);
void dc_receiver_finish_join(dc_receiver *receiver);

/* The next whole record after the join, which lasts until the next message; false if there is none yet. */
bool dc_receiver_next_record(dc_receiver *receiver, dc_stream_kind *kind, dc_reader *body);

/* Appends a status message to `out` if one is due. Call it once the messages that have come are taken. */
bool dc_receiver_report(dc_receiver *receiver, uint64_t now, dc_writer *out);

#endif
