#include "daemon/farewell.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { MOST_FAREWELLS = 64 };

typedef struct match_farewell {
    TAILQ_ENTRY(match_farewell) in_daemon;
    char match[LONGEST_MATCH_NAME + 1];
    uint32_t tick;
    uint64_t seed;
    shared_pack *catalog;
    producer_record *producer; /* a copy, whose `connection` is the one that holds this farewell */
    bool answered;             /* that connection has been given the ack of the `end` */
} match_farewell;

static void forget(daemon_state *daemon, match_farewell *farewell) {
    if (farewell->producer->connection) {
        farewell->producer->connection->farewell = NULL;
    }
    TAILQ_REMOVE(&daemon->farewells, farewell, in_daemon);
    daemon->farewell_count--;
    producer_destroy(farewell->producer);
    pack_release(farewell->catalog);
    free(farewell);
}

static producer_record *copy_producer(const producer_record *producer, const dc_pack *pack) {
    dc_writer saved = {0};
    producer_save(producer, &saved);
    need_memory(!saved.failed);
    producer_record *copy = producer_load(&(dc_reader){.data = saved.data, .size = saved.size}, producer->owner, pack);
    dc_writer_free(&saved);
    return copy;
}

void farewell_keep(ingest_connection *connection) {
    daemon_state *daemon = connection->daemon;
    const match_state *match = connection->match;
    /* With no run, there is no telling a producer that comes back from one that has restarted. */
    if (!connection->producer || !connection->producer->run[0]) {
        return;
    }
    if (daemon->farewell_count == MOST_FAREWELLS) {
        forget(daemon, TAILQ_FIRST(&daemon->farewells));
    }
    match_farewell *farewell = must_have(calloc(1, sizeof *farewell));
    memcpy(farewell->match, match->name, sizeof farewell->match);
    farewell->tick = dc_authority_tick(match->authority);
    farewell->seed = dc_ledger_rules(dc_authority_ledger(match->authority))->seed;
    farewell->catalog = pack_keep(match->catalog);
    farewell->producer = copy_producer(connection->producer, match->catalog->pack);
    farewell->producer->connection = connection;
    farewell->answered = true;
    connection->farewell = farewell;
    TAILQ_INSERT_TAIL(&daemon->farewells, farewell, in_daemon);
    daemon->farewell_count++;
}

/* A link that is still open has either delivered everything or is cut somewhere. */
static bool has_delivered(const ingest_connection *connection) {
    int descriptor;
    int undelivered = 0;
    return !connection->finished && !connection->unheard && !connection->gone && connection_has_sent_all(connection) &&
           uv_fileno(&connection->socket.handle, &descriptor) == 0 && ioctl(descriptor, TIOCOUTQ, &undelivered) == 0 &&
           undelivered == 0;
}

match_farewell *farewell_find(ingest_connection *connection, const char *match, const dc_hello *hello) {
    match_farewell *farewell;
    TAILQ_FOREACH (farewell, &connection->daemon->farewells, in_daemon) {
        if (hello->producer && strcmp(farewell->match, match) == 0 &&
            strcmp(farewell->producer->name, hello->producer) == 0) {
            break;
        }
    }
    if (!farewell) {
        return NULL;
    }
    const ingest_connection *holder = farewell->producer->connection;
    if (!hello->run || strcmp(farewell->producer->run, hello->run) != 0 || holder == connection ||
        (holder && farewell->answered && has_delivered(holder))) {
        forget(connection->daemon, farewell);
        return NULL;
    }
    return farewell;
}

void farewell_resume(ingest_connection *connection, match_farewell *farewell, const dc_hello *hello) {
    producer_record *producer = farewell->producer;
    if (producer->connection) {
        producer->connection->farewell = NULL;
    }
    producer->connection = connection;
    connection->farewell = farewell;
    farewell->answered = false;
    if (hello->has_received && hello->received <= producer->seq) {
        producer_confirm(producer, hello->received);
    }
    const dc_welcome welcome = {.match = farewell->match,
                                .tick = farewell->tick,
                                .seed = farewell->seed,
                                .seq = producer->seq,
                                .last_id = producer_last_id(producer)};
    dc_encode_welcome(&connection->output, dc_decoder_encoding(connection->decoder), &connection->message.id, &welcome);
    for (uint32_t i = 0; i < producer->requests.count; i++) {
        uint64_t seq;
        const dc_notice *request = producer_request(producer, i, &seq);
        dc_encode_request(&connection->output, dc_decoder_encoding(connection->decoder), seq, request,
                          farewell->catalog->pack);
    }
    connection->daemon->counters.requests_resent += producer->requests.count;
}

bool farewell_repeat(ingest_connection *connection, const dc_message_id *id) {
    match_farewell *farewell = connection->farewell;
    dc_ack ack;
    if (!farewell || farewell->answered || !id->ordered ||
        producer_judge(farewell->producer, id->number, &ack) != ID_REPEATED) {
        return false;
    }
    connection->daemon->counters.duplicates++;
    farewell->answered = id->number == producer_last_id(farewell->producer);
    dc_encode_ack(&connection->output, dc_decoder_encoding(connection->decoder), id, &ack, true);
    return true;
}

void farewell_let_go(ingest_connection *connection, bool heard) {
    match_farewell *farewell = connection->farewell;
    if (farewell) {
        connection->farewell = NULL;
        farewell->producer->connection = NULL;
        if (heard && farewell->answered) {
            forget(connection->daemon, farewell);
        }
    }
}

void farewells_free(daemon_state *daemon) {
    match_farewell *next;
    for (match_farewell *farewell = TAILQ_FIRST(&daemon->farewells); farewell; farewell = next) {
        next = TAILQ_NEXT(farewell, in_daemon);
        forget(daemon, farewell);
    }
}
