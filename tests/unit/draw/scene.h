/* A local match with one recipe, "fx", and a drawer that looks at it from the origin along -z. */
#ifndef DC_TESTS_DRAW_SCENE_H
#define DC_TESTS_DRAW_SCENE_H

#include "detcord/draw.h"
#include "detcord/local.h"

#include <check.h>

typedef struct scene {
    dc_pack *pack;
    dc_local *local;
    const dc_world *world;
    dc_drawer *drawer;
    dc_draw_options options;
    dc_draw_list list;
} scene;

/* `recipe` is the inside of the effect's JSON object, with ' for ". `view` may be NULL. */
scene scene_open(const char *recipe, const dc_view *view);
void scene_close(scene *s);

dc_event scene_event(double x, double y, double z);
void scene_submit(scene *s, const dc_event *event);
void scene_play(scene *s, double x, double y, double z);
void scene_run(scene *s, int ticks);
const dc_draw_list *scene_draw(scene *s);

#define assert_near(value, wanted) ck_assert_double_eq_tol(value, wanted, 2e-3)
#define assert_at(vector, x, y, z) \
    do { \
        assert_near((vector)[0], x); \
        assert_near((vector)[1], y); \
        assert_near((vector)[2], z); \
    } while (0)

#endif
