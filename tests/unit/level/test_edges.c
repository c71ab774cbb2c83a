/* What is wider than a point, what lies on enclosures, and the widest batch. */
#include "tests/unit/level/site.h"

#include "detcord/draw.h"
#include "lib/sim/world/world_state.h"

#include <math.h>

static const char recipes[] = JSON({
    "wave" : {
        "emitters" : {
            "a" : {
                "count" : 1,
                "align" : "floor",
                "offset" : [ 0, 0.08, 0 ],
                "life" : 2,
                "size" : 8,
                "draw" : {"as" : "ring", "ring_width" : 0.25}
            }
        }
    },
    "puff" : {"emitters" : {"a" : {"count" : 1, "life" : 2, "size" : 3, "carried" : true}}},
    "everything" : {
        "emitters" : {
            "a" : {
                "rate" : 9000,
                "duration" : 2,
                "prewarm" : 0.1,
                "life" : 1,
                "angle" : [ 0, 360 ],
                "tint" : [ "#fff", "#840" ],
                "buoyancy" : 1,
                "ground" : "bounce",
                "walls" : "slide",
                "draw" : "trail",
                "path" : {"velocity" : [ 0, 1 ]},
                "fade_in" : 0.2,
                "sub_emitters" : [ {"emitter" : "b", "on" : "alive"} ]
            },
            "b" : {"per_metre" : 1, "life" : 0.1}
        }
    },
    "chips" : {
        "emitters" : {
            "a" : {
                "count" : 50,
                "shape" : {"kind" : "point", "angle" : 180},
                "speed" : [ 0.1, 0.6 ],
                "gravity" : 9.8,
                "life" : 20,
                "size" : 0.1,
                "spin" : 200,
                "ground" : {"mode" : "bounce", "clearance" : 0.5}
            }
        }
    }
});

static dc_drawer *draw(const stage *on, dc_vec3 eye, dc_vec3 target, dc_draw_list *list) {
    dc_drawer_def def;
    dc_draw_options options;
    dc_drawer *drawer = NULL;
    dc_drawer_def_init(&def, sizeof def);
    dc_draw_options_init(&options, sizeof options);
    dc_camera_look_at(&options.camera, eye, target, 90, 1);
    ck_assert_int_eq(dc_drawer_create(&def, &drawer, NULL), DC_OK);
    ck_assert_int_eq(dc_draw_fill(drawer, on->world, &options, list, NULL), DC_OK);
    return drawer;
}

START_TEST(a_ring_on_the_floor_stops_at_a_wall_and_fades_over_a_drop) {
    static site s;
    site_quad(&s, V(-2, 0, -9), V(11, 0, 0), V(0, 0, 18));
    site_quad(&s, V(2, 0, -9), V(0, 3, 0), V(0, 0, 18));
    stage on = site_stage(&s, recipes);
    stage_play(&on, "wave", 0, 0.1, 0);
    stage_run(&on, 2);
    dc_draw_list list;
    dc_drawer *drawer = draw(&on, V(0, 9, 1), V(0, 0, 0), &list);
    double furthest = 0;
    for (const dc_quad_vertex *v = list.vertices; v < list.vertices + 4 * list.quad_count; v++) {
        ck_assert_double_lt(v->at[0], 2.001);
        ck_assert_msg(v->at[0] > -2.03 || v->color[3] == 0, "it shows at x = %g", v->at[0]);
        furthest = fmax(furthest, v->color[3] ? v->at[2] + 1 : 0);
    }
    ck_assert_double_eq_tol(furthest, 4, 0.01);
    dc_drawer_destroy(drawer);
    site_close(&s, &on);
}
END_TEST

START_TEST(a_large_puff_is_drawn_behind_the_thin_wall_that_hides_it_and_no_smaller) {
    static site s;
    site_quad(&s, V(0, -9, -20), V(0, 18, 0), V(0, 0, 40));
    stage on = site_stage(&s, recipes);
    stage_play(&on, "puff", -0.5, 0, 0);
    stage_run(&on, 2);
    for (int side = -1; side <= 1; side += 2) {
        dc_vec3 eye = V(-0.5 + 5 * side, 0, 5);
        dc_draw_list list;
        dc_drawer *drawer = draw(&on, eye, V(-0.5, 0, 0), &list);
        ck_assert_uint_eq(list.quad_count, 1);
        for (const dc_quad_vertex *v = list.vertices; v < list.vertices + 4; v++) {
            double depth = (-side * v->at[0] - v->at[2]) / sqrt(2);
            ck_assert_double_eq_tol(fabsf(v->at[1]) / depth, 1.5 / sqrt(50), 0.001);
            ck_assert(side > 0 ? eye.x + v->at[0] < 0.001 : fabs(depth - sqrt(50)) < 0.001);
        }
        dc_drawer_destroy(drawer);
    }
    site_close(&s, &on);
}
END_TEST

START_TEST(debris_rests_in_and_on_a_solid_enclosure_and_falls_when_that_goes) {
    stage on = stage_open(recipes);
    dc_enclosure crate = {{0, UNITS(5), 0}, {UNITS(2), UNITS(1), UNITS(2)}, {0, 0, 0, DC_ROTATION_ONE}};
    stage_apply(&on, (dc_command){.op = DC_OP_ENCLOSE, .fields = DC_IS_SOLID, .enclosure = &crate});
    stage_play(&on, "chips", 0, 5, 0);
    stage_play(&on, "chips", 0, 7, 0);
    stage_run(&on, 180);
    dc_particle before[100];
    dc_particle now[100];
    ck_assert_uint_eq(dc_world_particles(on.world, NULL, before, 100), 100);
    for (int tick = 0; tick < 5; tick++) {
        stage_run(&on, 1);
        const dc_particle *was = before;
        ck_assert_uint_eq(dc_world_particles(on.world, NULL, now, 100), 100);
        for (const dc_particle *p = now; p < now + 100; p++) {
            ck_assert_double_eq_tol(p->at.y, p->handle == 1 ? 4 : 6, 0.06);
            ck_assert(p->at.x == was->at.x && p->at.y == was->at.y && p->at.z == was->at.z && p->angle == was->angle);
            was++;
        }
    }
    stage_apply(&on, (dc_command){.op = DC_OP_ENCLOSE});
    stage_run(&on, 240);
    ck_assert_uint_eq(dc_world_particles(on.world, NULL, now, 100), 100);
    for (const dc_particle *p = now; p < now + 100; p++) {
        ck_assert_double_lt(p->at.y, 0.1);
    }
    stage_close(&on);
}
END_TEST

START_TEST(an_emitter_with_every_column_fits_the_nursery_in_a_level) {
    static site s;
    site_box(&s, V(-2, -2, -2), V(2, 2, 2));
    stage on = site_stage(&s, recipes);
    const dc_pack *pack = on.world->pack;
    uint32_t emitter = pack->tables.effects[dc_pack_find(pack, "everything")].emitters.first;
    /* It lacks only a streak's column, which a trail rules out. */
    ck_assert_uint_eq(pack->plans[emitter].columns, DC_MAX_COLUMNS - 1);
    stage_play(&on, "everything", 0, 0, 0);
    stage_run(&on, 2);
    ck_assert_uint_ge(stage_look(&on), 1200);
    site_close(&s, &on);
}
END_TEST

STAGE_SUITE("edges", an_emitter_with_every_column_fits_the_nursery_in_a_level,
            a_ring_on_the_floor_stops_at_a_wall_and_fades_over_a_drop,
            a_large_puff_is_drawn_behind_the_thin_wall_that_hides_it_and_no_smaller,
            debris_rests_in_and_on_a_solid_enclosure_and_falls_when_that_goes)
