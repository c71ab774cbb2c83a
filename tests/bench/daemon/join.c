#include "tests/bench/daemon/bench.h"

#include "detcord/catalog.h"
#include "detcord/client.h"

#include <stdio.h>

enum { JOINS = 5 };

static double join_once(const char *address, const dc_pack *pack, uint32_t least_tick) {
    dc_client_def def;
    dc_client_def_init(&def, sizeof def);
    def.address = address;
    def.pack = pack;
    dc_client *client;
    double start = bench_wall_seconds();
    require(dc_client_create(&def, &client, NULL) == DC_OK, "a client");
    double now = start;
    for (double before = start; dc_client_update(client, now - before) != DC_REPLICA_LIVE;) {
        dc_client_wait(client, 0.001);
        before = now;
        now = bench_wall_seconds();
        require(now < start + 30, "the client to join");
    }
    double seconds = bench_wall_seconds() - start;
    require(dc_ledger_tick(dc_world_ledger(dc_client_confirmed(client))) >= least_tick, "the match to be carried on");
    dc_client_destroy(client);
    return seconds;
}

double time_to_join(const event_list *events, uint32_t loops, double *ready_seconds) {
    const char *folder = scratch_folder();
    char text[128];
    snprintf(text, sizeof text, "%s/default.dcr", folder);
    write_old_match(text, events, loops);
    server_process server = server_start_daemon(folder);
    *ready_seconds = server.ready_seconds;
    dc_pack *pack;
    require(dc_catalog_load(NULL, 0, NULL, &pack, NULL) == DC_OK, "the catalogue");
    snprintf(text, sizeof text, "127.0.0.1:%u", server.client_port);
    double seconds[JOINS];
    for (int i = 0; i < JOINS; i++) {
        seconds[i] = join_once(text, pack, loops * LOOP_TICKS);
    }
    dc_pack_destroy(pack);
    server_stop(&server);
    return bench_median(seconds, JOINS);
}
