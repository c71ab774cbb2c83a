/* What one rocket costs a client that is 50 ms from the match, counted in simulated time. */
#include "detcord/authority.h"
#include "detcord/catalog.h"
#include "detcord/replica.h"
#include "lib/host/replication/replication.h"
#include "tests/bench/report.h"

#include <stdio.h>
#include <stdlib.h>

enum { LAG = 3, START = 120, FLIGHT = 180, END = START + FLIGHT + 60 }; /* ticks */

typedef struct run {
    dc_replication *match;
    dc_replica *replica;
    dc_writer on_the_way[LAG + 1]; /* by tick of sending: each message's size, then its bytes */
    uint32_t tick;
} run;

static void to_client(void *user, const uint8_t *bytes, size_t size, bool reliable) {
    (void)reliable;
    run *self = user;
    dc_writer *queue = &self->on_the_way[self->tick % (LAG + 1)];
    dc_put_varint(queue, size);
    dc_put_bytes(queue, bytes, size);
}

static void on_close(void *user) {
    (void)user;
}

static dc_replication *find_match(void *user, const char *name) {
    (void)name;
    return ((run *)user)->match;
}

static void on_output(void *user, const dc_output *output) {
    if (output->kind == DC_OUTPUT_COMMAND) {
        bench_must(dc_replication_command(((run *)user)->match, output->command, NULL, &bench_error));
    }
}

/* With a `gap` of 0 it flies by itself. Otherwise it is moved every `gap` ticks. */
static void steer_rocket(dc_authority *authority, uint32_t tick, uint32_t gap) {
    uint32_t age = tick - START;
    if (tick < START || age > FLIGHT || (age != 0 && age != FLIGHT && (gap == 0 || age % gap != 0))) {
        return;
    }
    dc_event event;
    dc_event_init(&event, sizeof event, age == 0 ? DC_EVENT_PLAY : age == FLIGHT ? DC_EVENT_STOP : DC_EVENT_MOVE);
    const dc_vec3 velocity = {23.417, 3.052, -18.506};
    double time = (double)age / DC_TICK_RATE;
    event.effect = "rocket_trail";
    dc_event_set_key(&event, 4711);
    dc_event_set_at(&event, (dc_vec3){-41.3 + velocity.x * time, 6.7 + velocity.y * time, 58.2 + velocity.z * time});
    if (gap == 0 && age == 0) {
        dc_event_set_velocity(&event, velocity);
    }
    bench_must(dc_authority_submit(authority, &event, 0, NULL, &bench_error));
}

static void run_client(run *self, dc_peer *peer, uint64_t now) {
    dc_writer *due = &self->on_the_way[(self->tick + 1) % (LAG + 1)];
    for (dc_reader reader = {due->data, due->size}; reader.at < reader.size;) {
        size_t size = (size_t)dc_get_varint(&reader);
        bench_must(dc_replica_receive(self->replica, dc_get_bytes(&reader, size), size, &bench_error));
    }
    due->size = 0;
    bench_must(dc_replica_update(self->replica, 1.0 / DC_TICK_RATE, &bench_error));
    for (dc_outgoing message; dc_replica_next_message(self->replica, &message);) {
        dc_peer_receive(peer, message.bytes, message.size, now);
    }
}

static dc_replica_stats measure(const dc_pack *pack, uint32_t gap) {
    run self = {0};
    dc_hub_def hub_def;
    dc_hub_def_init(&hub_def);
    hub_def.find_match = find_match;
    hub_def.user = &self;
    dc_hub *hub = NULL;
    bench_must(dc_hub_create(&hub_def, &hub, &bench_error));
    dc_authority_def authority_def;
    dc_authority_def_init(&authority_def, sizeof authority_def);
    authority_def.pack = pack;
    authority_def.sink = on_output;
    authority_def.user = &self;
    dc_authority *authority = NULL;
    bench_must(dc_authority_create(&authority_def, &authority, &bench_error));
    bench_must(
        dc_replication_create(&(dc_replication_def){hub, dc_authority_ledger(authority)}, &self.match, &bench_error));
    dc_replica_def replica_def;
    dc_replica_def_init(&replica_def, sizeof replica_def);
    replica_def.pack = pack;
    bench_must(dc_replica_create(&replica_def, &self.replica, &bench_error));
    dc_replica_connect(self.replica);
    dc_peer *peer = dc_peer_open(hub, &(dc_link){to_client, on_close, &self, 1372}, 0);
    for (; self.tick < END; self.tick++) {
        uint64_t now = self.tick * 1000000ULL / DC_TICK_RATE;
        steer_rocket(authority, self.tick, gap);
        bench_must(dc_authority_step(authority, &bench_error));
        dc_replication_seal(self.match, self.tick + 1, now);
        dc_replication_flush(self.match, now);
        run_client(&self, peer, now);
    }
    dc_replica_stats stats;
    dc_replica_get_stats(self.replica, &stats);
    dc_replica_destroy(self.replica);
    dc_replication_destroy(self.match);
    dc_authority_destroy(authority);
    dc_hub_destroy(hub);
    for (int i = 0; i <= LAG; i++) {
        dc_writer_free(&self.on_the_way[i]);
    }
    return stats;
}

int main(void) {
    dc_pack *pack = NULL;
    bench_must(dc_catalog_load(NULL, 0, NULL, &pack, &bench_error));
    dc_replica_stats flown = measure(pack, 0);
    dc_replica_stats moved = measure(pack, 3);
    bench_table("A rocket");
    bench_row("stream bytes for a flight of 3 s", (double)flown.stream_bytes, "bytes", BENCH_AT_MOST, 30,
              "%u commands, with a key and no earlier event to code against; moved at 20 Hz it takes %u",
              (unsigned)flown.commands, (unsigned)moved.stream_bytes);
    bench_row("rollbacks in that flight", (double)flown.rollbacks, "rollbacks", BENCH_AT_MOST, 2,
              "50 ms from the match; moved at 20 Hz it causes %u", (unsigned)moved.rollbacks);
    dc_pack_destroy(pack);
    return 0;
}
