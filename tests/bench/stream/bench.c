/* Bytes on the way to one client, counted in simulated time through the real authority, replication and receiver. */
#include "detcord/authority.h"
#include "detcord/catalog.h"
#include "lib/base/files/file.h"
#include "lib/base/support.h"
#include "lib/host/replication/replication.h"
#include "protocol/ingest/script.h"
#include "protocol/stream/receiver.h"
#include "tests/bench/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DATAGRAM_HEADERS = 38, /* IP, UDP and ENet */
    PING_BYTES = 37        /* a second: ENet's ping, and its answer to the client's, every 2 s */
};

typedef struct run {
    dc_hub *hub;
    dc_replication *match;
    dc_authority *authority;
    dc_peer *peer;
    dc_receiver receiver;
    uint64_t now, triggers, stream_bytes, wire_bytes;
} run;

static const char *const traces[] = {"osp_duel", "cpma_2v2", "cpma_ctfs"};
static dc_pack *pack;

static void to_client(void *user, const uint8_t *bytes, size_t size, bool reliable) {
    run *self = user;
    self->wire_bytes += reliable ? 0 : size + DATAGRAM_HEADERS;
    bench_must(dc_receiver_take(&self->receiver, bytes, size, &bench_error));
}

static void on_close(void *user) {
    ((run *)user)->peer = NULL;
}

static dc_replication *find_match(void *user, const char *name) {
    (void)name;
    return ((run *)user)->match;
}

static void on_output(void *user, const dc_output *output) {
    run *self = user;
    if (output->kind == DC_OUTPUT_COMMAND) {
        bench_must(dc_replication_command(self->match, output->command, NULL, &bench_error));
        self->triggers++;
    }
}

static void exchange(run *self) {
    dc_replication_flush(self->match, self->now);
    dc_stream_kind kind;
    for (dc_reader body; dc_receiver_next_record(&self->receiver, &kind, &body);) {
        self->stream_bytes += kind == DC_STREAM_COMMANDS ? body.size : 0;
    }
    dc_writer report = {0};
    if (dc_receiver_report(&self->receiver, self->now, &report)) {
        dc_peer_receive(self->peer, report.data, report.size, self->now);
    }
    dc_writer_free(&report);
}

static void begin(run *self) {
    *self = (run){.receiver.report.camera.set = true};
    dc_hub_def hub;
    dc_hub_def_init(&hub);
    hub.find_match = find_match;
    hub.user = self;
    hub.selftest_digest = 1;
    bench_must(dc_hub_create(&hub, &self->hub, &bench_error));
    dc_authority_def authority;
    dc_authority_def_init(&authority, sizeof authority);
    authority.pack = pack;
    authority.sink = on_output;
    authority.user = self;
    bench_must(dc_authority_create(&authority, &self->authority, &bench_error));
    const dc_replication_def match = {self->hub, dc_authority_ledger(self->authority)};
    bench_must(dc_replication_create(&match, &self->match, &bench_error));
    dc_writer hello = {0};
    dc_client_hello greeting = {.pack_hash = dc_pack_hash(pack), .camera.set = true};
    bench_must(dc_hello_set_protocols(&greeting, 1, NULL, &bench_error));
    dc_put_hello(&hello, &greeting);
    self->peer = dc_peer_open(self->hub, &(dc_link){to_client, on_close, self, 1372}, 0);
    dc_peer_receive(self->peer, hello.data, hello.size, 0);
    dc_writer_free(&hello);
    dc_receiver_finish_join(&self->receiver);
}

static void run_until(run *self, double seconds) {
    for (uint32_t tick; (tick = dc_authority_tick(self->authority) + 1) <= seconds * DC_TICK_RATE;) {
        self->now = tick * 1000000ULL / DC_TICK_RATE;
        bench_must(dc_authority_step(self->authority, &bench_error));
        dc_replication_seal(self->match, tick, self->now);
        exchange(self);
    }
    self->now = (uint64_t)(seconds * 1e6);
}

static void finish(run *self) {
    run_until(self, (double)self->now / 1e6 + 0.02);
    self->wire_bytes += self->now * PING_BYTES / 1000000;
    dc_replication_destroy(self->match);
    dc_authority_destroy(self->authority);
    dc_hub_destroy(self->hub);
    dc_receiver_free(&self->receiver);
}

/* At the script's own times if `rate` is 0. Events of the same instant are sent together. */
static void play(run *self, dc_script *script, bool flashes, double rate) {
    for (uint32_t i = 0; i < dc_script_count(script); i++) {
        dc_script_line line;
        bench_must(dc_script_get(script, i, &line, &bench_error));
        double time = rate > 0 ? (double)self->triggers / rate : line.message.time;
        if ((uint64_t)(time * 1e6) > self->now) {
            exchange(self);
            run_until(self, time);
        }
        if (flashes || strcmp(line.message.event.effect, "muzzle_flash") != 0) {
            bench_must(dc_authority_submit(self->authority, &line.message.event, 0, NULL, &bench_error));
        }
    }
}

static dc_script *open_trace(const char *name) {
    char path[1024];
    dc_bytes text;
    dc_script *script = NULL;
    (void)snprintf(path, sizeof path, "%s/traces/%s.jsonl", BENCH_SHARED, name);
    if (dc_read_file(path, 1 << 26, NULL, &text, NULL) == DC_OK) {
        bench_must(dc_script_read(text.data, text.size, path, NULL, &script, &bench_error));
        dc_bytes_free(&text);
    }
    return script;
}

static void measure_traces(dc_script *const *scripts) {
    run one;
    double each[DC_COUNT(traces)];
    uint64_t bytes = 0;
    uint64_t triggers = 0;
    for (size_t i = 0; i < DC_COUNT(traces); i++) {
        begin(&one);
        play(&one, scripts[i], false, 0);
        finish(&one);
        each[i] = (double)one.stream_bytes / (double)one.triggers;
        bytes += one.stream_bytes;
        triggers += one.triggers;
    }
    bench_row("stream bytes a trigger, the traces without muzzle_flash", (double)bytes / (double)triggers, "bytes",
              BENCH_AT_MOST, 7.0, "live, with ticks, bands and padding: %.2f, %.2f, %.2f; Quake 3: 13.5, 15.0, 13.9",
              each[0], each[1], each[2]);
    begin(&one);
    for (size_t i = 0; i < 3 * DC_COUNT(traces); i++) {
        play(&one, scripts[i % DC_COUNT(traces)], true, 2000);
    }
    finish(&one);
    bench_row("wire bytes an event at 2,000 a second", (double)one.wire_bytes / (double)one.triggers, "bytes",
              BENCH_AT_MOST, 11, "the traces' events, with UDP/IP; one reliable 48-byte packet for each is 86");
    for (size_t i = 0; i < DC_COUNT(traces); i++) {
        char workload[64];
        begin(&one);
        play(&one, scripts[i], true, 0);
        finish(&one);
        (void)snprintf(workload, sizeof workload, "wire bytes a second, %s", traces[i]);
        bench_row(workload, (double)one.wire_bytes / ((double)one.now / 1e6), "bytes/s", BENCH_NO_TARGET, 0,
                  "at its own rate: %.0f an event, seals included", (double)one.wire_bytes / (double)one.triggers);
    }
}

int main(void) {
    bench_must(dc_catalog_load(NULL, 0, NULL, &pack, &bench_error));
    bench_table("Bytes to one client");
    dc_script *scripts[DC_COUNT(traces)];
    bool found = true;
    for (size_t i = 0; i < DC_COUNT(traces); i++) {
        scripts[i] = open_trace(traces[i]);
        found = found && scripts[i];
    }
    if (found) {
        measure_traces(scripts);
    } else {
        bench_skip("stream and wire bytes on the traces", "there is no ../shared");
    }
    run idle;
    begin(&idle);
    run_until(&idle, 60);
    finish(&idle);
    bench_row("wire bytes a second, idle", (double)idle.wire_bytes / 60, "bytes/s", BENCH_AT_MOST, 700,
              "with UDP/IP and ENet's pings");
    for (size_t i = 0; i < DC_COUNT(traces); i++) {
        dc_script_destroy(scripts[i]);
    }
    dc_pack_destroy(pack);
    return 0;
}
