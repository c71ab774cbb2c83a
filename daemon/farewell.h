/* What is kept of the producer that ended a match, until it is known to have heard the answers. Without it, one whose
 * link broke just then would begin a new match with its next hello, and play there the events that it sends again. */
#ifndef DC_DAEMON_FAREWELL_H
#define DC_DAEMON_FAREWELL_H

#include "daemon/connection.h"

/* Its `end` has just been accepted. */
void farewell_keep(ingest_connection *connection);

/* The farewell that this hello comes back for, or NULL if it means to begin a match. */
struct match_farewell *farewell_find(ingest_connection *connection, const char *match, const dc_hello *hello);

/* Answers the hello as the ended match would have. The connection is in no match and has no answers held. */
void farewell_resume(ingest_connection *connection, struct match_farewell *farewell, const dc_hello *hello);

/* True if the id was accepted before the end, and has now been acknowledged again. */
bool farewell_repeat(ingest_connection *connection, const dc_message_id *id);

/* The connection is done with its farewell, if it has one. That is forgotten if it was heard. */
void farewell_let_go(ingest_connection *connection, bool heard);

void farewells_free(daemon_state *daemon);

#endif
