#include "tests/unit/sim/stage.h"

#include "detcord/catalog.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static dc_pack *bake(const char *effects) {
    dc_catalog_def def;
    dc_catalog_def_init(&def, sizeof def);
    def.built_in = effects == NULL;
    dc_catalog *catalog = NULL;
    dc_pack *pack = NULL;
    dc_error error = {0};
    dc_status status = dc_catalog_create(&def, &catalog, &error);
    if (status == DC_OK && effects && effects[0] == '{') {
        char text[8192];
        snprintf(text, sizeof text, "{\"effects\": %s}", effects);
        status = dc_catalog_add_text(catalog, "test", text, strlen(text), &error);
    } else if (status == DC_OK && effects) {
        status = dc_catalog_add_file(catalog, effects, &error);
    }
    ck_assert_msg(status == DC_OK && dc_catalog_bake(catalog, &pack, &error) == DC_OK, "%s", error.message);
    dc_catalog_destroy(catalog);
    return pack;
}

stage stage_open(const char *effects) {
    stage s = {.pack = bake(effects)};
    dc_world_def_init(&s.def, sizeof s.def);
    s.def.pack = s.pack;
    dc_profile_preset(&s.def.view.profile, "unlimited");
    stage_reset(&s);
    return s;
}

void stage_reset(stage *s) {
    dc_world_destroy(s->world);
    ck_assert_int_eq(dc_world_create(&s->def, &s->world, NULL), DC_OK);
    s->ledger = dc_world_ledger(s->world);
    s->handles = 0;
}

void stage_close(stage *s) {
    free(s->particles);
    dc_world_destroy(s->world);
    dc_pack_destroy(s->pack);
}

dc_command stage_trigger(stage *s, const char *effect, double x, double y, double z) {
    uint32_t index = dc_pack_find(s->pack, effect);
    ck_assert_msg(index != DC_NONE, "no effect %s", effect);
    dc_command command = {.op = DC_OP_PLAY, .effect = (uint16_t)index, .handle = ++s->handles, .fields = DC_HAS_AT};
    ck_assert(dc_quantise_position((dc_vec3){x, y, z}, command.at));
    return command;
}

void stage_apply(stage *s, dc_command command) {
    dc_error error = {0};
    ck_assert_msg(dc_world_apply(s->world, &command, &error) == DC_OK, "%s", error.message);
}

uint32_t stage_play(stage *s, const char *effect, double x, double y, double z) {
    stage_apply(s, stage_trigger(s, effect, x, y, z));
    return s->handles;
}

void stage_run(stage *s, int ticks) {
    for (int i = 0; i < ticks; i++) {
        dc_world_step(s->world);
    }
}

size_t stage_look(stage *s) {
    size_t count = dc_world_particles(s->world, NULL, NULL, 0);
    free(s->particles);
    s->particles = calloc(count + 1, sizeof *s->particles);
    return dc_world_particles(s->world, NULL, s->particles, count);
}

uint32_t stage_notices(const stage *s, dc_notice_kind kind) {
    uint32_t count = 0;
    uint32_t found = 0;
    const dc_notice *notices = dc_world_notices(s->world, &count);
    for (uint32_t i = 0; i < count; i++) {
        found += notices[i].kind == kind;
    }
    return found;
}

static void *metered_allocate(void *user, size_t size) {
    meter *m = user;
    if (++m->calls >= m->refuse_from && m->refuse_from != 0) {
        return NULL;
    }
    m->held++;
    return malloc(size);
}

static void metered_release(void *user, void *memory) {
    ((meter *)user)->held--;
    free(memory);
}

dc_allocator meter_allocator(meter *m) {
    return (dc_allocator){metered_allocate, metered_release, m};
}

Suite *stage_suite(const char *name, const TTest *const *tests, size_t count) {
    Suite *suite = suite_create(name);
    TCase *all = tcase_create(name);
    for (size_t i = 0; i < count; i++) {
        tcase_add_test(all, tests[i]);
    }
    suite_add_tcase(suite, all);
    return suite;
}
