#include "tests/unit/draw/scene.h"

#include "detcord/catalog.h"

#include <stdio.h>
#include <string.h>

static dc_pack *bake_recipe(const char *recipe) {
    char text[4096];
    snprintf(text, sizeof text, "{'effects':{'fx':{%s}}}", recipe);
    for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    dc_catalog_def def;
    dc_catalog_def_init(&def, sizeof def);
    def.built_in = false;
    dc_catalog *catalog;
    dc_pack *pack = NULL;
    dc_error error;
    ck_assert_int_eq(dc_catalog_create(&def, &catalog, &error), DC_OK);
    ck_assert_msg(dc_catalog_add_text(catalog, "recipe", text, strlen(text), &error) == DC_OK &&
                      dc_catalog_bake(catalog, &pack, &error) == DC_OK,
                  "%s", error.message);
    dc_catalog_destroy(catalog);
    return pack;
}

scene scene_open(const char *recipe, const dc_view *view) {
    scene s = {.pack = bake_recipe(recipe)};
    dc_local_def match;
    dc_local_def_init(&match, sizeof match);
    match.pack = s.pack;
    match.name = "me";
    match.view = view != NULL ? *view : match.view;
    ck_assert_int_eq(dc_local_create(&match, &s.local, NULL), DC_OK);
    s.world = dc_local_world(s.local);
    dc_drawer_def def;
    dc_drawer_def_init(&def, sizeof def);
    ck_assert_int_eq(dc_drawer_create(&def, &s.drawer, NULL), DC_OK);
    dc_draw_options_init(&s.options, sizeof s.options);
    return s;
}

void scene_close(scene *s) {
    dc_drawer_destroy(s->drawer);
    dc_local_destroy(s->local);
    dc_pack_destroy(s->pack);
}

dc_event scene_event(double x, double y, double z) {
    dc_event event;
    dc_event_init(&event, sizeof event, DC_EVENT_PLAY);
    event.effect = "fx";
    event.at = (dc_vec3){x, y, z};
    return event;
}

void scene_submit(scene *s, const dc_event *event) {
    dc_error error;
    ck_assert_msg(dc_local_submit(s->local, event, NULL, &error) == DC_OK, "%s", error.message);
}

void scene_play(scene *s, double x, double y, double z) {
    dc_event event = scene_event(x, y, z);
    scene_submit(s, &event);
}

void scene_run(scene *s, int ticks) {
    ck_assert_int_eq(dc_local_prewarm(s->local, (double)ticks / DC_TICK_RATE, NULL), DC_OK);
}

const dc_draw_list *scene_draw(scene *s) {
    dc_error error;
    ck_assert_msg(dc_draw_fill(s->drawer, s->world, &s->options, &s->list, &error) == DC_OK, "%s", error.message);
    return &s->list;
}
