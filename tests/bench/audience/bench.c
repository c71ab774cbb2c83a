/* Culling against none: clients spread over a map, each with a part of the real matches going on round it. It runs in
 * simulated time through a real host. One client is a whole replica, and the others only acknowledge. */
#include "detcord/catalog.h"
#include "detcord/host.h"
#include "detcord/replica.h"
#include "lib/base/files/file.h"
#include "lib/base/support.h"
#include "lib/sim/maths/maths.h"
#include "protocol/ingest/script.h"
#include "protocol/stream/receiver.h"
#include "tests/bench/report.h"

#include <math.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    DATAGRAM_HEADERS = 38, /* IP, UDP and ENet */
    EVENTS_PER_CLIENT = 20,
    SPACING = 400, /* metres between clients: 100 of them cover 4 km by 4 km */
    WARM_TICKS = 8 * DC_TICK_RATE,
    TIMED_TICKS = 6 * DC_TICK_RATE,
    MOST_EVENTS = 1 << 15
};

typedef struct listener {
    uint32_t connection;
    dc_receiver receiver;
} listener;

typedef struct run {
    dc_host *host;
    dc_replica *replica; /* in the place of listener 0 */
    listener *listeners;
    uint32_t count, side, sent;
    bool cosmetic_only;
    double host_seconds, sending_seconds, client_seconds;
    uint64_t wire_bytes, command_bytes; /* to all clients; to all listeners */
} run;

static dc_pack *pack;
static dc_client_hello greeting;
static struct sample {
    dc_effect_info effect;
    dc_vec3 at, direction;
    uint32_t given;
} samples[MOST_EVENTS];
static uint32_t sample_count;
static int sink; /* a UDP socket on loopback that sends to itself */

static void open_sink(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    sink = socket(AF_INET, SOCK_DGRAM, 0);
    if (sink < 0 || bind(sink, (struct sockaddr *)&address, size) != 0 ||
        getsockname(sink, (struct sockaddr *)&address, &size) != 0 ||
        connect(sink, (struct sockaddr *)&address, size) != 0) {
        bench_must(DC_FAIL(&bench_error, DC_IO, "no socket could be opened on loopback"));
    }
}

/* What a daemon pays the system for a datagram. Nothing reads them, so this is less than the real thing. */
static void pay_for_sending(run *self, const dc_host_message *message) {
    double start = bench_cpu_seconds();
    double clock_cost = bench_cpu_seconds() - start;
    (void)send(sink, message->bytes, message->length, 0);
    self->sending_seconds += bench_cpu_seconds() - start - 2 * clock_cost;
}

static bool read_trace(const char *name) {
    char path[1024];
    dc_bytes text;
    dc_script *script = NULL;
    (void)snprintf(path, sizeof path, "%s/traces/%s.jsonl", BENCH_SHARED, name);
    if (dc_read_file(path, 1 << 26, NULL, &text, NULL) != DC_OK) {
        return false;
    }
    bench_must(dc_script_read(text.data, text.size, path, NULL, &script, &bench_error));
    for (uint32_t i = 0; i < dc_script_count(script) && sample_count < MOST_EVENTS; i++) {
        dc_script_line line;
        bench_must(dc_script_get(script, i, &line, &bench_error));
        const dc_event *event = &line.message.event;
        samples[sample_count] = (struct sample){.at = event->at, .direction = event->direction, .given = event->given};
        dc_pack_effect(pack, dc_pack_find(pack, event->effect), &samples[sample_count++].effect);
    }
    dc_script_destroy(script);
    dc_bytes_free(&text);
    return true;
}

/* The replica has the middle of the map. */
static dc_vec3 place_of(const run *self, uint32_t client) {
    uint32_t cell = (client + self->side / 2 * (self->side + 1)) % self->count;
    uint32_t row = cell / self->side;
    return (dc_vec3){(double)(cell % self->side) * SPACING, 2, (double)row * SPACING};
}

static void join(run *self, uint32_t index) {
    listener *client = &self->listeners[index];
    bench_must(dc_host_connect(self->host, "simulated", 1372, false, &client->connection, &bench_error));
    if (index == 0) {
        dc_replica_def def;
        dc_replica_def_init(&def, sizeof def);
        def.pack = pack;
        bench_must(dc_replica_create(&def, &self->replica, &bench_error));
        dc_replica_set_camera(self->replica, place_of(self, 0));
        dc_replica_connect(self->replica);
        return;
    }
    dc_writer hello = {0};
    greeting.camera.set = dc_quantise_position(place_of(self, index), greeting.camera.at);
    client->receiver.report.camera = greeting.camera;
    dc_put_hello(&hello, &greeting);
    dc_host_receive(self->host, client->connection, hello.data, hello.size);
    dc_writer_free(&hello);
}

static run begin(uint32_t count, bool cull, bool cosmetic_only) {
    run self = {.count = count, .side = (uint32_t)ceil(sqrt(count)), .cosmetic_only = cosmetic_only};
    dc_host_def def;
    dc_host_def_init(&def, sizeof def);
    def.pack = pack;
    def.cull = cull;
    def.has_player = false;
    def.max_clients = count;
    def.max_tick_work = def.max_match_megabytes = 1 << 30;
    def.limits.effects = 1 << 20;
    bench_must(dc_host_create(&def, &self.host, &bench_error));
    self.listeners = dc_allocate(NULL, count, sizeof *self.listeners);
    for (uint32_t i = 0; i < count; i++) {
        join(&self, i);
    }
    return self;
}

static void finish(run *self) {
    dc_host_destroy(self->host);
    dc_replica_destroy(self->replica);
    for (uint32_t i = 0; i < self->count; i++) {
        dc_receiver_free(&self->listeners[i].receiver);
    }
    free(self->listeners);
}

static void run_host(run *self) {
    double start = bench_cpu_seconds();
    uint64_t due = (dc_host_tick(self->host) + 1ULL) * self->count * EVENTS_PER_CLIENT / DC_TICK_RATE;
    for (; self->sent < due; self->sent++) {
        const struct sample *sample = &samples[dc_mix32(self->sent) % sample_count];
        const dc_vec3 middle = place_of(self, dc_mix32(~self->sent) % self->count);
        dc_event event;
        dc_event_init(&event, sizeof event, DC_EVENT_PLAY);
        event.effect = sample->effect.name;
        event.at = (dc_vec3){middle.x + sample->at.x, sample->at.y, middle.z + sample->at.z};
        event.direction = sample->direction;
        event.given = sample->given & DC_GIVEN_DIRECTION;
        if (!self->cosmetic_only || !sample->effect.shared) {
            bench_must(dc_host_submit(self->host, &event, NULL, &bench_error));
        }
    }
    bench_must(dc_host_update(self->host, 1.0 / DC_TICK_RATE, &bench_error));
    dc_host_clear_notices(self->host);
    self->host_seconds += bench_cpu_seconds() - start;
}

static void run_listener(run *self, listener *client) {
    dc_join unused;
    if (dc_receiver_get_join(&client->receiver, &unused, &bench_error) == DC_OK) {
        dc_receiver_finish_join(&client->receiver);
    }
    dc_stream_kind kind;
    for (dc_reader body; dc_receiver_next_record(&client->receiver, &kind, &body);) {
        self->command_bytes += kind == DC_STREAM_COMMANDS || kind == DC_STREAM_MIXED ? body.size : 0;
    }
    dc_writer report = {0};
    if (dc_receiver_report(&client->receiver, dc_host_tick(self->host) * 1000000ULL / DC_TICK_RATE, &report)) {
        dc_host_receive(self->host, client->connection, report.data, report.size);
    }
    dc_writer_free(&report);
}

static void run_tick(run *self) {
    run_host(self);
    for (dc_host_message message; dc_host_next_message(self->host, &message);) {
        listener *client = self->listeners;
        while (client->connection != message.connection) {
            client++;
        }
        pay_for_sending(self, &message);
        self->wire_bytes += message.length + DATAGRAM_HEADERS;
        bench_must(client == self->listeners
                       ? dc_replica_receive(self->replica, message.bytes, message.length, &bench_error)
                       : dc_receiver_take(&client->receiver, message.bytes, message.length, &bench_error));
    }
    double start = bench_cpu_seconds();
    bench_must(dc_replica_update(self->replica, 1.0 / DC_TICK_RATE, &bench_error));
    self->client_seconds += bench_cpu_seconds() - start;
    for (dc_outgoing out; dc_replica_next_message(self->replica, &out);) {
        dc_host_receive(self->host, self->listeners[0].connection, out.bytes, out.size);
    }
    for (uint32_t i = 1; i < self->count; i++) {
        run_listener(self, &self->listeners[i]);
    }
}

/* In turns of a tick, so that a busy machine slows both alike. */
static void run_both(run *a, run *b, uint32_t warm_ticks, uint32_t ticks) {
    for (uint32_t tick = 0; tick < warm_ticks + ticks; tick++) {
        for (run *self = a; self; self = self == a ? b : NULL) {
            if (tick == warm_ticks) {
                self->host_seconds = self->sending_seconds = self->client_seconds = 0;
                self->wire_bytes = self->command_bytes = 0;
            }
            run_tick(self);
        }
    }
}

static void compare_with_no_culling(void) {
    const double seconds = (double)TIMED_TICKS / DC_TICK_RATE;
    run all = begin(100, false, false);
    run culled = begin(100, true, false);
    run_both(&all, &culled, WARM_TICKS, TIMED_TICKS);
    bench_row("wire bytes to a client, of 100 over 4 km with 2,000 events a second, against no culling",
              (double)culled.wire_bytes / (double)all.wire_bytes, "x", BENCH_AT_MOST, 0.2,
              "%.0f against %.0f a second, with UDP/IP", (double)culled.wire_bytes / 100 / seconds,
              (double)all.wire_bytes / 100 / seconds);
    bench_row("a client's CPU", culled.client_seconds / all.client_seconds, "x", BENCH_AT_MOST, 1.0 / 3,
              "%.0f against %.0f ms a second", culled.client_seconds * 1e3 / seconds,
              all.client_seconds * 1e3 / seconds);
    bench_row("the host's CPU",
              (culled.host_seconds + culled.sending_seconds) / (all.host_seconds + all.sending_seconds), "x",
              BENCH_AT_MOST, 1, "%.0f against %.0f ms a second, and %.0f against %.0f more to send the datagrams",
              culled.host_seconds * 1e3 / seconds, all.host_seconds * 1e3 / seconds,
              culled.sending_seconds * 1e3 / seconds, all.sending_seconds * 1e3 / seconds);
    finish(&all);
    finish(&culled);
}

static void compare_with_ten_times(void) {
    enum { TICKS = 3 * DC_TICK_RATE };
    run small = begin(100, true, true);
    run large = begin(1000, true, true);
    run_both(&small, &large, DC_TICK_RATE, TICKS);
    double each_small = (double)small.wire_bytes / 100 * DC_TICK_RATE / TICKS;
    double each_large = (double)large.wire_bytes / 1000 * DC_TICK_RATE / TICKS;
    bench_row("a client's bytes for cosmetic effects, with ten times the map, clients and events",
              each_large / each_small, "x", BENCH_AT_MOST, 1.05,
              "%.0f against %.0f a second, of which commands %.0f and %.0f", each_large, each_small,
              (double)large.command_bytes / 999 * DC_TICK_RATE / TICKS,
              (double)small.command_bytes / 99 * DC_TICK_RATE / TICKS);
    finish(&small);
    finish(&large);
}

int main(void) {
    bench_table("Culling");
    if (!(dc_catalog_load(NULL, 0, NULL, &pack, &bench_error) == DC_OK && read_trace("osp_duel") &&
          read_trace("cpma_2v2") && read_trace("cpma_ctfs"))) {
        bench_skip("culling on the traces' mix", "there is no ../shared");
        return 0;
    }
    greeting.pack_hash = dc_pack_hash(pack);
    uint64_t selftest = 0;
    bench_must(dc_selftest(&selftest, &bench_error));
    bench_must(dc_hello_set_protocols(&greeting, selftest, NULL, &bench_error));
    open_sink();
    compare_with_no_culling();
    compare_with_ten_times();
    dc_pack_destroy(pack);
    return 0;
}
