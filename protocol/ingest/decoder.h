/* Cuts a byte stream into messages or answers and decodes them. The first byte tells JSON lines from MessagePack.
 *
 *     dc_decoder_feed(decoder, bytes, size, &error);
 *     while ((status = dc_decoder_next(decoder, &message, &error)) != DC_END) {
 *         DC_OK: act on it. DC_DAMAGED: send the error and hang up. Anything else: send the error with message.id.
 *     }
 */
#ifndef DC_INGEST_DECODER_H
#define DC_INGEST_DECODER_H

#include "protocol/ingest/answer.h"

#define DC_DEFAULT_MESSAGE_BYTES (256 * 1024)
#define DC_DEFAULT_MESSAGE_DEPTH 8

typedef struct dc_decoder dc_decoder;

/* A limit of 0 means the default. The depth is held to 30. `allocator` may be NULL. NULL if memory is refused. */
dc_decoder *dc_decoder_create(const dc_allocator *allocator, size_t message_bytes, uint32_t depth);
void dc_decoder_destroy(dc_decoder *decoder);

/* Copies the bytes. Take every message between two feeds and it holds at most one message's limit and one feed. */
dc_status dc_decoder_feed(dc_decoder *decoder, const void *bytes, size_t size, dc_error *error);

/* Says that no more will come, so that a last line with no newline counts and half a message is an error. */
void dc_decoder_finish(dc_decoder *decoder);

/* DC_END: no whole message is waiting. DC_DAMAGED: framing is lost, and from now on there is only DC_END. Any other
 * failure is one bad message, with message->id filled if it could be read; error->code is bad_json, bad_msgpack,
 * bad_message, unknown_op, unknown_field, duplicate_field, missing_field, wrong_type, out_of_range, too_large, too_deep
 * or no_memory. Strings and arrays in the message last until the next dc_decoder_next. */
dc_status dc_decoder_next(dc_decoder *decoder, dc_message *message, dc_error *error);

/* The same for the other direction. */
dc_status dc_decoder_next_answer(dc_decoder *decoder, dc_answer *answer, dc_error *error);

/* The bytes of what was last decoded, without a line's ending. They last until the next feed. */
const uint8_t *dc_decoder_last(const dc_decoder *decoder, size_t *size);

/* JSON until a first byte says otherwise. */
dc_encoding dc_decoder_encoding(const dc_decoder *decoder);

/* Bytes fed and not yet taken. */
size_t dc_decoder_waiting(const dc_decoder *decoder);

#endif
