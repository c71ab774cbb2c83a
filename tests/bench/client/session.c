#include "tests/bench/client/session.h"

#include "detcord/authority.h"
#include "lib/base/support.h"
#include "lib/host/replication/replication.h"
#include "lib/sim/maths/maths.h"

#include <stdlib.h>

enum { SECOND = 1000000, MOST_IN_FLIGHT = 256, MTU = 1372, FIRST_SHOT_HANDLE = 1 << 20 };

typedef struct datagram {
    uint64_t due;
    size_t size;
    uint8_t bytes[MTU];
} datagram;

/* One way of the link, which keeps its order. */
typedef struct wire {
    datagram ring[MOST_IN_FLIGHT];
    uint32_t sent, taken;
} wire;

struct session {
    const dc_pack *pack;
    const battle *plan;
    dc_hub *hub;
    dc_replication *match;
    dc_peer *peer;
    dc_replica *replica;
    dc_world *plain;
    wire up, down;
    uint64_t now;
    uint32_t lag, shots_a_second;
    uint32_t frames, next_command, shots_predicted, shots_played;
    battle played; /* with the shots */
    uint32_t next_played;
};

static void post(const session *self, wire *way, const uint8_t *bytes, size_t size) {
    bench_must(way->sent - way->taken < MOST_IN_FLIGHT
                   ? DC_OK
                   : DC_FAIL(&bench_error, DC_LIMIT, "too many datagrams in flight"));
    datagram *fresh = &way->ring[way->sent++ % MOST_IN_FLIGHT];
    fresh->due = self->now + self->lag;
    fresh->size = size;
    memcpy(fresh->bytes, bytes, size);
}

static uint64_t next_due(const wire *way) {
    return way->taken < way->sent ? way->ring[way->taken % MOST_IN_FLIGHT].due : UINT64_MAX;
}

static const datagram *take(wire *way) {
    return &way->ring[way->taken++ % MOST_IN_FLIGHT];
}

static void to_client(void *user, const uint8_t *bytes, size_t size, bool reliable) {
    (void)reliable;
    session *self = user;
    post(self, &self->down, bytes, size);
}

static void on_close(void *user) {
    (void)user;
}

static dc_replication *find_match(void *user, const char *name) {
    (void)name;
    return ((session *)user)->match;
}

session *session_begin(const dc_pack *pack, const battle *plan, const char *profile, uint32_t round_trip,
                       uint32_t shots_a_second) {
    session *self = dc_allocate(NULL, 1, sizeof *self);
    self->pack = pack;
    self->plan = plan;
    self->lag = round_trip / 2;
    self->shots_a_second = shots_a_second;
    self->plain = scene_world_of(pack, profile);
    dc_hub_def hub_def;
    dc_hub_def_init(&hub_def);
    hub_def.find_match = find_match;
    hub_def.user = self;
    bench_must(dc_hub_create(&hub_def, &self->hub, &bench_error));
    bench_must(dc_replication_create(&(dc_replication_def){self->hub, dc_world_ledger(self->plain)}, &self->match,
                                     &bench_error));
    dc_replica_def def;
    dc_replica_def_init(&def, sizeof def);
    def.pack = pack;
    def.view = *dc_world_view(self->plain);
    bench_must(dc_replica_create(&def, &self->replica, &bench_error));
    self->peer = dc_peer_open(self->hub, &(dc_link){to_client, on_close, self, MTU, false, "simulated"}, 0);
    dc_replica_connect(self->replica);
    return self;
}

void session_end(session *self) {
    dc_replica_stats stats;
    dc_replica_get_stats(self->replica, &stats);
    bool sound = stats.joins == 1 && stats.predictions_expired == 0;
    bench_must(sound ? DC_OK : DC_FAIL(&bench_error, DC_MISMATCH, "the client did not keep in step"));
    dc_peer_close(self->peer);
    dc_replication_destroy(self->match);
    dc_hub_destroy(self->hub);
    dc_replica_destroy(self->replica);
    dc_world_destroy(self->plain);
    free(self);
}

dc_replica *session_replica(const session *self) {
    return self->replica;
}

/* ---- When things happen, in microseconds ---- */

static uint64_t start_of_tick(uint32_t tick) {
    return (uint64_t)tick * SECOND / DC_TICK_RATE;
}

static uint64_t start_of_frame(uint32_t frame) {
    return (uint64_t)frame * SECOND / FRAME_RATE;
}

/* A game server's clock is not the daemon's, so each tick's events come at a moment of their own within it. */
static uint64_t next_command_at(const session *self) {
    if (self->next_command == self->plan->count) {
        return UINT64_MAX;
    }
    uint32_t tick = self->plan->ticks[self->next_command];
    return start_of_tick(tick) + dc_mix32(tick) % (SECOND / DC_TICK_RATE);
}

/* The first is fired a second after the start, when the client has joined. */
static uint32_t frame_of_shot(const session *self, uint32_t shot) {
    return self->shots_a_second ? FRAME_RATE + shot * FRAME_RATE / self->shots_a_second : UINT32_MAX;
}

/* The player stands in the middle of the barrage's field. */
static dc_event shot_event(uint32_t shot) {
    dc_event event;
    dc_event_init(&event, sizeof event, DC_EVENT_PLAY);
    event.effect = "muzzle_flash";
    dc_event_set_at(&event, (dc_vec3){30, 1.5, 30});
    dc_event_set_direction(&event, (dc_vec3){1, 0, 0});
    dc_event_set_key(&event, shot);
    return event;
}

static void play(session *self, const dc_command *command) {
    bench_must(dc_replication_command(self->match, command, NULL, &bench_error));
    battle *played = &self->played;
    bench_must(played->count < MOST_COMMANDS ? DC_OK : DC_FAIL(&bench_error, DC_LIMIT, "too many commands"));
    played->ticks[played->count] = dc_replication_tick(self->match);
    played->commands[played->count++] = *command;
}

static void run_match(session *self, uint64_t until) {
    for (;;) {
        uint32_t tick = dc_replication_tick(self->match);
        uint64_t shot_at = start_of_frame(frame_of_shot(self, self->shots_played)) + self->lag;
        shot_at = self->shots_played < self->shots_predicted ? shot_at : UINT64_MAX;
        self->now =
            DC_MIN(DC_MIN(start_of_tick(tick + 1), next_command_at(self)), DC_MIN(shot_at, next_due(&self->up)));
        if (self->now > until) {
            self->now = until;
            return;
        }
        if (self->now == start_of_tick(tick + 1)) {
            dc_replication_seal(self->match, tick + 1, self->now);
        }
        while (self->now == next_command_at(self)) {
            play(self, &self->plan->commands[self->next_command++]);
        }
        if (self->now == shot_at) {
            const dc_event event = shot_event(self->shots_played);
            dc_command command;
            bench_must(dc_event_trigger(&event, self->pack, &command, &bench_error));
            command.handle = FIRST_SHOT_HANDLE + self->shots_played++;
            play(self, &command);
        }
        while (self->now == next_due(&self->up)) {
            const datagram *arrived = take(&self->up);
            dc_peer_receive(self->peer, arrived->bytes, arrived->size, self->now);
        }
        dc_replication_flush(self->match, self->now);
    }
}

/* Later by what one reading of the clock costs. */
static double start_timing(void) {
    double before = bench_cpu_seconds();
    return 2 * bench_cpu_seconds() - before;
}

double session_run_frame(session *self) {
    run_match(self, start_of_frame(++self->frames));
    double start = start_timing();
    while (next_due(&self->down) <= self->now) {
        const datagram *arrived = take(&self->down);
        bench_must(dc_replica_receive(self->replica, arrived->bytes, arrived->size, &bench_error));
    }
    bench_must(dc_replica_update(self->replica, 1.0 / FRAME_RATE, &bench_error));
    if (self->frames == frame_of_shot(self, self->shots_predicted)) {
        const dc_event event = shot_event(self->shots_predicted++);
        bench_must(dc_replica_predict(self->replica, &event, &bench_error));
    }
    for (dc_outgoing message; dc_replica_next_message(self->replica, &message);) {
        post(self, &self->up, message.bytes, message.size);
    }
    return bench_cpu_seconds() - start;
}

double session_run_plain(session *self) {
    const battle *played = &self->played;
    double start = start_timing();
    for (uint32_t tick = dc_world_tick(self->plain); tick < dc_replication_tick(self->match); tick++) {
        for (; self->next_played < played->count && played->ticks[self->next_played] == tick; self->next_played++) {
            scene_apply(self->plain, played->commands[self->next_played]);
        }
        dc_world_step(self->plain);
        dc_world_clear_notices(self->plain);
    }
    return bench_cpu_seconds() - start;
}
