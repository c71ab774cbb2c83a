/* Any checkpoint that loads must run. The input is laid over real ones, from the middle of the golden recordings. */
#include "detcord/replay.h"
#include "lib/base/support.h"
#include "lib/sim/ledger/ledger_state.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#ifndef DC_SOURCE_DIR
#define DC_SOURCE_DIR "."
#endif

typedef struct sample {
    const char *path;
    uint32_t tick;
    const char *blast; /* an effect with a crater and a shock, to be played then; or NULL */
    dc_replay *replay;
    dc_bytes real;
    dc_ledger *ledger;
    dc_world *world;
} sample;

/* Of format 1; in a level with terrain; just after a blast on the plain; and among flights and glides. */
static sample samples[] = {{DC_SOURCE_DIR "/tests/golden/features.dcr", 70},
                           {DC_SOURCE_DIR "/tests/golden/level.dcr", 134},
                           {DC_SOURCE_DIR "/tests/golden/level.dcr", 186, "blast"},
                           {DC_SOURCE_DIR "/tests/golden/travel.dcr", 40}};

static void set_off(dc_ledger *ledger, const char *effect) {
    const dc_command play = {.op = DC_OP_PLAY,
                             .effect = (uint16_t)dc_pack_find(dc_ledger_pack(ledger), effect),
                             .handle = 1000,
                             .fields = DC_HAS_AT};
    if (dc_ledger_apply(ledger, &play, NULL) != DC_OK || ledger->ground.digs.count == 0 ||
        ledger->head.shock_count == 0) {
        abort();
    }
    dc_ledger_step(ledger);
}

static void set_up(sample *self) {
    dc_replay_def source;
    dc_replay_def_init(&source, sizeof source);
    source.path = self->path;
    dc_world_def def;
    dc_world_def_init(&def, sizeof def);
    dc_profile_from_budget(&def.view.profile, 300);
    if (dc_replay_create(&source, &self->replay, NULL) != DC_OK ||
        dc_replay_seek(self->replay, self->tick, NULL) != DC_OK) {
        abort();
    }
    def.pack = dc_replay_pack(self->replay);
    def.levels = dc_replay_levels(self->replay);
    if (dc_ledger_create(def.pack, &def.rules, NULL, &self->ledger, NULL) != DC_OK ||
        dc_ledger_copy(self->ledger, dc_world_ledger(dc_replay_world(self->replay)), NULL) != DC_OK ||
        dc_world_create(&def, &self->world, NULL) != DC_OK) {
        abort();
    }
    if (self->blast) {
        set_off(self->ledger, self->blast);
    }
    if (dc_ledger_save(self->ledger, &self->real, NULL) != DC_OK ||
        dc_ledger_load(self->ledger, self->real.data, self->real.size, NULL) != DC_OK) {
        abort();
    }
}

/* Each three bytes name a place and what goes there. */
static void run_damaged(const sample *self, const uint8_t *data, size_t size) {
    uint8_t *bytes = malloc(self->real.size);
    memcpy(bytes, self->real.data, self->real.size);
    for (size_t i = 0; i + 3 <= size; i += 3) {
        bytes[(size_t)(data[i] | data[i + 1] << 8) % self->real.size] = data[i + 2];
    }
    if (dc_ledger_load(self->ledger, bytes, self->real.size, NULL) == DC_OK &&
        dc_world_load(self->world, self->ledger, NULL) == DC_OK) {
        for (int tick = 0; tick < 4; tick++) {
            dc_world_step(self->world);
        }
        dc_light lights[8];
        dc_world_lights(self->world, 1, lights, 8);
        dc_world_particles(self->world, NULL, NULL, 0);
        dc_world_digest(self->world);
        dc_world_check(self->world);
        dc_ledger_reach(self->ledger);
    }
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < DC_COUNT(samples); i++) {
        if (!samples[i].replay) {
            set_up(&samples[i]);
        }
    }
    if (size > 0) {
        run_damaged(&samples[data[0] % DC_COUNT(samples)], data + 1, size - 1);
    }
    return 0;
}
