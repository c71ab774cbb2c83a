#include "tests/unit/replay/match.h"

#include "detcord/catalog.h"

#include <stdlib.h>

dc_view small_view(void) {
    dc_view view;
    dc_view_init(&view);
    for (int pool = 0; pool < DC_POOL_COUNT; pool++) {
        view.profile.capacity[pool] = 48;
    }
    return view;
}

static dc_pack *bake_small_catalog(void) {
    dc_catalog_def def;
    dc_catalog_def_init(&def, sizeof def);
    def.built_in = false;
    dc_catalog *catalog = NULL;
    dc_pack *pack = NULL;
    dc_error error = {0};
    bool baked = dc_catalog_create(&def, &catalog, &error) == DC_OK &&
                 dc_catalog_add_file(catalog, DC_SOURCE_DIR "/tests/fixtures/small_catalog.json", &error) == DC_OK &&
                 dc_catalog_bake(catalog, &pack, &error) == DC_OK;
    dc_catalog_destroy(catalog);
    ck_assert_msg(baked, "%s", error.message);
    return pack;
}

static void take_output(void *user, const dc_output *output) {
    match *self = user;
    if (output->kind == DC_OUTPUT_COMMAND) {
        dc_command banded = *output->command;
        banded.band = self->has_camera ? dc_ledger_band(dc_world_ledger(self->world), &banded, self->camera) : 0;
        ck_assert_int_eq(dc_world_apply(self->world, &banded, NULL), DC_OK);
        match_note(self, (dc_record){.kind = DC_RECORD_COMMAND, .command = output->command});
    } else if (output->kind == DC_OUTPUT_REQUEST) {
        dc_recorder_add(self->recorder, &(dc_record){.kind = DC_RECORD_REQUEST,
                                                     .tick = output->tick,
                                                     .request = output->request->kind,
                                                     .handle = output->request->handle,
                                                     .seq = ++self->seq});
    }
}

match *match_create(void) {
    match *self = calloc(1, sizeof *self);
    ck_assert_ptr_nonnull(self);
    self->pack = bake_small_catalog();
    dc_authority_def def;
    dc_authority_def_init(&def, sizeof def);
    def.pack = self->pack;
    def.rules.seed = 42;
    def.rules.mark_limit = 4;
    def.sink = take_output;
    def.user = self;
    ck_assert_int_eq(dc_authority_create(&def, &self->authority, NULL), DC_OK);
    dc_world_def world;
    dc_world_def_init(&world, sizeof world);
    world.pack = self->pack;
    world.rules = def.rules;
    world.view = small_view();
    ck_assert_int_eq(dc_world_create(&world, &self->world, NULL), DC_OK);
    ck_assert_int_eq(dc_recorder_create(&(dc_recorder_def){.match = "arena"}, dc_authority_ledger(self->authority),
                                        &self->recorder, NULL),
                     DC_OK);
    self->file = dc_recorder_output(self->recorder);
    return self;
}

void match_destroy(match *self) {
    dc_recorder_destroy(self->recorder);
    dc_world_destroy(self->world);
    dc_authority_destroy(self->authority);
    dc_pack_destroy(self->pack);
    free(self);
}

uint32_t match_tick(const match *self) {
    return dc_authority_tick(self->authority);
}

uint32_t match_random(match *self, uint32_t below) {
    return (uint32_t)(dc_hash_bytes("", 0, ++self->random) % below);
}

static uint32_t submit(match *self, dc_event_op op, const char *effect, uint32_t handle, dc_vec3 at) {
    dc_event event;
    dc_event_init(&event, sizeof event, op);
    event.effect = effect;
    event.handle = handle;
    event.at = at;
    event.given = DC_GIVEN_AT;
    dc_ack ack = {0};
    dc_error error = {0};
    ck_assert_msg(dc_authority_submit(self->authority, &event, 0, &ack, &error) == DC_OK, "%s", error.message);
    return ack.handle;
}

uint32_t match_play(match *self, const char *effect, dc_vec3 at) {
    return submit(self, DC_EVENT_PLAY, effect, 0, at);
}

void match_note(match *self, dc_record record) {
    record.tick = match_tick(self);
    dc_recorder_add(self->recorder, &record);
}

void match_set_camera(match *self, dc_vec3 camera) {
    self->has_camera = dc_quantise_position(camera, self->camera);
    dc_world_reband(self->world, self->camera);
}

void match_idle(match *self, uint32_t ticks) {
    for (uint32_t i = 0; i < ticks; i++) {
        uint32_t tick = match_tick(self);
        ck_assert(tick < MOST_TICKS && dc_authority_step(self->authority, NULL) == DC_OK);
        dc_world_step(self->world);
        self->digests[tick] = dc_world_digest(self->world);
        self->checkpoints += dc_recorder_tick(self->recorder, dc_authority_ledger(self->authority));
    }
}

static dc_vec3 random_place(match *self) {
    double x = match_random(self, 20000) / 100.0 - 100;
    return (dc_vec3){x, 0.25, match_random(self, 2000) / 100.0};
}

void match_fight(match *self, uint32_t ticks) {
    if (self->torch == 0) {
        self->torch = match_play(self, "torch", (dc_vec3){0, 1, 0});
    }
    for (uint32_t i = 0; i < ticks; i++) {
        uint32_t choice = match_random(self, 100);
        if (choice < 50) {
            (void)match_play(self, choice < 6 ? "bang" : "spark", random_place(self));
        } else if (choice < 53) {
            (void)submit(self, DC_EVENT_MOVE, NULL, self->torch, random_place(self));
        }
        match_idle(self, 1);
    }
}

void match_finish(match *self) {
    ck_assert_int_eq(dc_recorder_finish(self->recorder, true, NULL), DC_OK);
}

dc_status try_replay(const void *bytes, size_t size, dc_replay **replay, dc_error *error) {
    dc_replay_def def;
    dc_replay_def_init(&def, sizeof def);
    def.bytes = bytes;
    def.length = size;
    def.view = small_view();
    def.notice_capacity = 64;
    return dc_replay_create(&def, replay, error);
}

dc_replay *open_replay(const dc_writer *file) {
    dc_replay *replay = NULL;
    dc_error error = {0};
    ck_assert_msg(try_replay(file->data, file->size, &replay, &error) == DC_OK, "%s", error.message);
    return replay;
}

uint64_t digest_at(dc_replay *replay, uint32_t tick) {
    dc_error error = {0};
    ck_assert_msg(dc_replay_seek(replay, tick + 1, &error) == DC_OK, "%s", error.message);
    ck_assert_uint_eq(dc_replay_tick(replay), tick + 1);
    return dc_world_digest(dc_replay_world(replay));
}

dc_status play_out(dc_replay *replay, const match *self, dc_error *error) {
    dc_status status = DC_OK;
    while ((status = dc_replay_step(replay, error)) == DC_OK) {
        uint32_t tick = dc_replay_tick(replay) - 1;
        if (dc_world_digest(dc_replay_world(replay)) != self->digests[tick]) {
            ck_abort_msg("tick %u differs from the live world's", tick);
        }
    }
    return status;
}

bool append_bytes(void *user, const void *bytes, size_t size) {
    dc_put_bytes(user, bytes, size);
    return true;
}
