/* Any checkpoint that loads must run. The input is laid over a real one, from the middle of the golden recording. */
#include "detcord/replay.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#ifndef DC_SOURCE_DIR
#define DC_SOURCE_DIR "."
#endif

static dc_replay *replay;
static dc_bytes real;
static dc_ledger *ledger;
static dc_world *world;

static void set_up(void) {
    dc_replay_def source;
    dc_replay_def_init(&source, sizeof source);
    source.path = DC_SOURCE_DIR "/tests/golden/features.dcr";
    dc_world_def def;
    dc_world_def_init(&def, sizeof def);
    dc_profile_from_budget(&def.view.profile, 300);
    if (dc_replay_create(&source, &replay, NULL) != DC_OK || dc_replay_seek(replay, 70, NULL) != DC_OK) {
        abort();
    }
    def.pack = dc_replay_pack(replay);
    if (dc_ledger_save(dc_world_ledger(dc_replay_world(replay)), &real, NULL) != DC_OK ||
        dc_ledger_create(def.pack, &def.rules, NULL, &ledger, NULL) != DC_OK ||
        dc_world_create(&def, &world, NULL) != DC_OK) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!replay) {
        set_up();
    }
    /* Each three bytes name a place and what goes there. */
    uint8_t *bytes = malloc(real.size);
    memcpy(bytes, real.data, real.size);
    for (size_t i = 0; i + 3 <= size; i += 3) {
        bytes[(size_t)(data[i] | data[i + 1] << 8) % real.size] = data[i + 2];
    }
    if (dc_ledger_load(ledger, bytes, real.size, NULL) == DC_OK && dc_world_load(world, ledger, NULL) == DC_OK) {
        for (int tick = 0; tick < 4; tick++) {
            dc_world_step(world);
        }
        dc_light lights[8];
        dc_world_lights(world, 1, lights, 8);
        dc_world_particles(world, NULL, NULL, 0);
        dc_world_digest(world);
        dc_world_check(world);
        dc_ledger_reach(ledger);
    }
    free(bytes);
    return 0;
}
