#include "tests/bench/level/join.h"

#include "detcord/replica.h"
#include "lib/base/support.h"
#include "lib/host/replication/replication.h"
#include "tests/bench/sim/scene.h"

enum { FRAME = 16667, MOST_FRAMES = 600, MTU = 1200 };

typedef struct joining {
    dc_replication *match;
    dc_replica *replica;
    double spent; /* by the client, in this frame */
} joining;

static dc_replication *find_match(void *user, const char *name) {
    (void)name;
    return ((joining *)user)->match;
}

static void deliver(void *user, const uint8_t *bytes, size_t size, bool reliable) {
    (void)reliable;
    joining *self = user;
    dc_error error;
    double start = bench_cpu_seconds();
    bench_require(dc_replica_receive(self->replica, bytes, size, &error), &error);
    self->spent += bench_cpu_seconds() - start;
}

static void hang_up(void *user) {
    (void)user;
}

static void open_match(joining *self, dc_hub *hub, const dc_pack *pack, const dc_levels *levels) {
    dc_rules rules;
    dc_rules_preset(&rules, NULL);
    dc_ledger *start = NULL;
    dc_error error;
    const dc_command enter = dc_level_command(dc_level_hash(dc_levels_at(levels, 0)));
    bench_require(dc_ledger_create(pack, &rules, NULL, &start, &error), &error);
    dc_ledger_use_levels(start, levels);
    bench_require(dc_ledger_apply(start, &enter, &error), &error);
    bench_require(dc_replication_create(&(dc_replication_def){hub, start}, &self->match, &error), &error);
    dc_ledger_destroy(start);
}

double join_longest_update(const dc_pack *pack, const dc_level *level) {
    joining self = {0};
    dc_error error;
    dc_levels *levels = NULL;
    bench_require(dc_levels_create(NULL, &levels, &error), &error);
    bench_require(dc_levels_add(levels, "map", level, &error), &error);
    dc_hub_def hub_def;
    dc_hub_def_init(&hub_def);
    hub_def.find_match = find_match;
    hub_def.user = &self;
    dc_hub *hub = NULL;
    bench_require(dc_hub_create(&hub_def, &hub, &error), &error);
    open_match(&self, hub, pack, levels);
    dc_replica_def def;
    dc_replica_def_init(&def, sizeof def);
    def.pack = pack;
    bench_require(dc_replica_create(&def, &self.replica, &error), &error);
    dc_replica_connect(self.replica);
    dc_peer *peer = dc_peer_open(hub, &(dc_link){deliver, hang_up, &self, MTU, true}, 0);
    double longest = 0;
    for (uint32_t frame = 1; dc_replica_get_state(self.replica) != DC_REPLICA_LIVE; frame++) {
        bench_require(frame < MOST_FRAMES ? DC_OK : DC_FAIL(&error, DC_LIMIT, "the client never joined"), &error);
        self.spent = 0;
        for (dc_outgoing message; dc_replica_next_message(self.replica, &message);) {
            dc_peer_receive(peer, message.bytes, message.size, (uint64_t)frame * FRAME);
        }
        dc_replication_seal(self.match, frame, (uint64_t)frame * FRAME);
        dc_replication_flush(self.match, (uint64_t)frame * FRAME);
        double start = bench_cpu_seconds();
        bench_require(dc_replica_update(self.replica, FRAME / 1e6, &error), &error);
        self.spent += bench_cpu_seconds() - start;
        longest = DC_MAX(longest, self.spent);
    }
    dc_peer_close(peer);
    dc_replica_destroy(self.replica);
    dc_replication_destroy(self.match);
    dc_hub_destroy(hub);
    dc_levels_destroy(levels);
    return longest;
}
