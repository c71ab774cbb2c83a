/* Writing values in either encoding. Failures stick in the writer. */
#ifndef DC_INGEST_OUT_H
#define DC_INGEST_OUT_H

#include "protocol/ingest/message.h"

/* An object being written. Values go to whichever key was written last, so any open dc_out will do for them. */
typedef struct dc_out {
    dc_writer *writer;
    dc_encoding encoding;
    size_t start;
    uint32_t members;
    bool outermost;
} dc_out;

/* Starts a message or an answer with its "op". */
dc_out dc_out_begin(dc_writer *writer, dc_encoding encoding, const char *op);
dc_out dc_out_object(const dc_out *parent);
void dc_out_end(const dc_out *object);

/* Returns `object`, so that the value's call can wrap it. */
dc_out *dc_out_key(dc_out *object, const char *key);

void dc_out_list(const dc_out *out, uint32_t count);
void dc_out_end_list(const dc_out *out);

void dc_out_bool(const dc_out *out, bool value);
void dc_out_whole(const dc_out *out, uint64_t value); /* in JSON, as a string if a double cannot hold it */
void dc_out_number(const dc_out *out, double value);
void dc_out_numbers(const dc_out *out, const double *values, uint32_t count);
void dc_out_vec3(const dc_out *out, dc_vec3 value);
void dc_out_text(const dc_out *out, const char *text);

/* The member "id", if there is one. */
void dc_out_id(dc_out *object, const dc_message_id *id);

#endif
