/* A world with a few recipes of its own, driven by raw commands. */
#ifndef DC_TESTS_SIM_STAGE_H
#define DC_TESTS_SIM_STAGE_H

#include "detcord/world.h"
#include "tests/support/suite.h"

#define JSON(...) #__VA_ARGS__
#define UNITS(metres) ((int32_t)((metres)*DC_UNITS_PER_METRE))

typedef struct stage {
    dc_pack *pack;
    dc_world_def def;
    dc_world *world;
    const dc_ledger *ledger;
    uint32_t handles;
    dc_particle *particles; /* filled by stage_look */
} stage;

/* `effects` is a catalogue's "effects" object, a path to a whole catalogue, or NULL for the built-in one. The world has
 * unlimited pools; to change that, edit `def` and call stage_reset. */
stage stage_open(const char *effects);
void stage_reset(stage *s);
void stage_close(stage *s);

dc_command stage_trigger(stage *s, const char *effect, double x, double y, double z);
void stage_apply(stage *s, dc_command command);
uint32_t stage_play(stage *s, const char *effect, double x, double y, double z);
void stage_run(stage *s, int ticks);
size_t stage_look(stage *s);
uint32_t stage_notices(const stage *s, dc_notice_kind kind);

/* Counts what is asked of it, and refuses from call number `refuse_from` on, if that is not 0. */
typedef struct meter {
    long calls, held, refuse_from;
} meter;

dc_allocator meter_allocator(meter *m);

Suite *stage_suite(const char *name, const TTest *const *tests, size_t count);
#define STAGE_SUITE(name, ...) \
    Suite *test_suite(void) { \
        const TTest *const tests[] = {__VA_ARGS__}; \
        return stage_suite(name, tests, sizeof tests / sizeof(const TTest *)); \
    }

#endif
