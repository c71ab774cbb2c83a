/* The geometry of each form. */
#include "tests/support/suite.h"
#include "tests/unit/draw/scene.h"

#include <math.h>
#include <string.h>

#define ONE(fields) "'emitters':{'a':{'count':1,'life':2," fields "}}"

/* Plays the recipe 2 m up and 10 m ahead, and draws it `ticks` later. */
static scene show(const char *recipe, int ticks) {
    scene s = scene_open(recipe, NULL);
    scene_play(&s, 0, 2, -10);
    scene_run(&s, 1 + ticks);
    scene_draw(&s);
    return s;
}

START_TEST(a_billboard_is_a_square_of_its_size_that_faces_the_camera) {
    scene s = show(ONE("'size':2,'color':{'linear':[3,0.5,0.25,1]},'alpha':0.5"), 0);
    const dc_quad_vertex *quad = s.list.vertices;
    ck_assert_uint_eq(s.list.quad_count, 1);
    assert_at(quad[0].at, -1, 1, -10);
    assert_at(quad[1].at, 1, 1, -10);
    assert_at(quad[2].at, 1, 3, -10);
    assert_at(quad[3].at, -1, 3, -10);
    ck_assert(quad[0].u == 0 && quad[0].v == 1 && quad[2].u == 1 && quad[2].v == 0);
    const uint16_t color[4] = {3 * DC_COLOR_ONE, DC_COLOR_ONE / 2, DC_COLOR_ONE / 4, DC_COLOR_ONE / 2};
    ck_assert_mem_eq(quad[3].color, color, sizeof color);
    dc_camera_look_at(&s.options.camera, (dc_vec3){5, 2, -10}, (dc_vec3){0, 2, -10}, 60, 1);
    assert_at(scene_draw(&s)->vertices[2].at, -5, 1, -1);
    scene_close(&s);
}
END_TEST

START_TEST(an_angle_turns_it_anticlockwise_and_axes_stretch_it) {
    scene s = show(ONE("'size':2,'angle':90,'axes':[1,0.5,1]"), 0);
    assert_at(s.list.vertices[0].at, 0.5, 1, -10);
    assert_at(s.list.vertices[2].at, -0.5, 3, -10);
    s.options.flags = DC_DRAW_INSTANCES;
    const dc_instance *instance = scene_draw(&s)->instances;
    ck_assert(s.list.instance_count == 1 && s.list.quad_count == 0);
    assert_at(instance->at, 0, 2, -10);
    assert_at(instance->axis, 0, 1, 0);
    assert_near(instance->size, 2);
    assert_near(instance->angle, 0.25);
    scene_close(&s);
}
END_TEST

START_TEST(horizontal_lies_flat_and_vertical_stands_upright_under_any_camera) {
    scene s = show("'emitters':{'a':{'count':1,'size':2,'draw':'horizontal'},"
                   "'b':{'count':1,'size':2,'draw':'vertical','order':1}}",
                   0);
    dc_camera_look_at(&s.options.camera, (dc_vec3){4, 6, -10}, (dc_vec3){0, 2, -10}, 60, 1);
    const dc_quad_vertex *quads = scene_draw(&s)->vertices;
    assert_at(quads[0].at, -5, -4, 1);
    assert_at(quads[2].at, -3, -4, -1);
    assert_at(quads[4].at, -4, -5, 1);
    assert_at(quads[6].at, -4, -3, -1);
    scene_close(&s);
}
END_TEST

START_TEST(a_streak_trails_back_by_its_speed_and_size) {
    scene s =
        show(ONE("'size':0.2,'velocity':[10,0,0],'draw':{'as':'streak','stretch_time':0.1,'stretch_size':2}"), 12);
    const dc_quad_vertex *quad = s.list.vertices;
    assert_near(quad[2].at[0], 2.0);
    assert_near(quad[0].at[0], 2.0 - 1.4);
    assert_near(hypotf(quad[1].at[1] - quad[0].at[1], quad[1].at[2] - quad[0].at[2]), 0.2);
    ck_assert(quad[1].at[1] < quad[0].at[1]); /* its top is to the right, so anticlockwise its right side is below */
    s.options.flags = DC_DRAW_INSTANCES;
    assert_at(scene_draw(&s)->instances->axis, -1.4, 0, 0);
    ck_assert_int_eq(s.list.batches->form, DC_FORM_STREAK);
    ck_assert_int_eq(s.list.batches->builtin, DC_TEXTURE_SPARK);
    scene_close(&s);
}
END_TEST

START_TEST(a_streak_at_rest_stands_upright) {
    scene s = show(ONE("'size':1,'draw':'streak'"), 0);
    assert_at(s.list.vertices[0].at, -0.5, 1, -10);
    assert_at(s.list.vertices[2].at, 0.5, 2, -10);
    scene_close(&s);
}
END_TEST

START_TEST(a_trail_is_one_ribbon_of_steady_length_that_narrows_and_fades) {
    scene s =
        show(ONE("'size':0.4,'velocity':[6,0,0],'draw':{'as':'trail','trail_interval':0.05,'trail_width':[1,0.5]}"),
             40 + _i);
    s.options.fraction = 0.5F;
    const dc_quad_vertex *quads = scene_draw(&s)->vertices;
    const dc_quad_vertex *tail = &quads[4 * (s.list.quad_count - 1)];
    ck_assert_uint_ge(s.list.quad_count, DC_TRAIL_POINTS - 1);
    assert_near(quads[2].at[0], 0.1 * (39.5 + _i));
    assert_near(quads[2].at[0] - tail->at[0], 0.1 * (7 * 3 - 1));
    assert_near(hypotf(tail[1].at[1] - tail[0].at[1], tail[1].at[2] - tail[0].at[2]), 0.2);
    ck_assert(quads[2].color[3] == DC_COLOR_ONE && tail->color[3] == 0);
    for (uint32_t quad = 1; quad < s.list.quad_count; quad++) {
        ck_assert_mem_eq(&quads[4 * quad + 3], &quads[4 * quad - 4], sizeof *quads);
    }
    scene_close(&s);
}
END_TEST

START_TEST(a_young_trail_ends_at_its_birthplace) {
    scene s = show(ONE("'velocity':[6,0,0],'draw':{'as':'trail','trail_interval':0.05}"), 7);
    ck_assert_uint_eq(s.list.quad_count, 3);
    assert_near(s.list.vertices[8].at[0], 0);
    scene_close(&s);
}
END_TEST

START_TEST(a_ring_is_a_band_about_the_direction_of_its_event) {
    scene s = scene_open(ONE("'size':4,'draw':{'as':'ring','ring_width':0.25}"), NULL);
    dc_event event = scene_event(3, 0, 0);
    event.given = DC_GIVEN_DIRECTION;
    event.direction = (dc_vec3){1, 0, 0};
    scene_submit(&s, &event);
    scene_run(&s, 1);
    ck_assert_uint_ge(scene_draw(&s)->quad_count, 24);
    for (const dc_quad_vertex *vertex = s.list.vertices; vertex < s.list.vertices + 4 * s.list.quad_count; vertex++) {
        assert_near(vertex->at[0], 3);
        assert_near(hypotf(vertex->at[1], vertex->at[2]), vertex->u == 0 ? 1.5 : 2);
    }
    scene_close(&s);
}
END_TEST

START_TEST(a_mesh_has_its_own_sizes_and_turns_about_x_first) {
    scene s = show(ONE("'size':2,'axes':[1,0.5,0.25],'draw':{'mesh':'cube','tilt':[90,90,0]},'lit':true"), 0);
    const dc_mesh_instance *mesh = s.list.meshes;
    ck_assert(s.list.mesh_count == 1 && s.list.batches->kind == DC_BATCH_MESHES && s.list.batches->lit == 1);
    dc_mesh_info info;
    ck_assert(dc_pack_mesh(s.pack, s.list.batches->mesh, &info));
    ck_assert_str_eq(info.name, "cube");
    assert_at(mesh->at, 0, 2, -10);
    assert_at(mesh->size, 2, 1, 0.5);
    assert_at(mesh->orientation, 0.5, 0.5, -0.5);
    assert_near(mesh->orientation[3], 0.5);
    scene_close(&s);
}
END_TEST

START_TEST(a_mesh_spins_about_its_axis) {
    scene s = show(ONE("'spin':120,'draw':{'mesh':'cube','spin_axis':[0,0,1]}"), 30);
    assert_at(s.list.meshes->orientation, 0, 0, 0.5); /* the sine of half of 60 degrees */
    scene_close(&s);
}
END_TEST

START_TEST(atlas_tiles_run_along_the_rows_over_life_and_wrap) {
    scene s = show(ONE("'atlas':{'columns':4,'rows':2,'frame':2,'over_life':[0,12]}"), 45);
    assert_near(s.list.vertices[3].u, 0.5); /* tile 2 + 4.5 */
    assert_near(s.list.vertices[3].v, 0.5);
    assert_near(s.list.vertices[1].u, 0.75);
    assert_near(s.list.vertices[1].v, 1);
    scene_run(&s, 30);
    s.options.flags = DC_DRAW_INSTANCES;
    assert_near(scene_draw(&s)->instances->frame, 1); /* 2 + 7.5, of 8 */
    ck_assert(s.list.batches->atlas_columns == 4 && s.list.batches->atlas_rows == 2);
    scene_close(&s);
}
END_TEST

START_TEST(random_tiles_are_used_evenly) {
    scene s = show("'emitters':{'a':{'count':400,'texture':'puff_2x2'}}", 0);
    s.options.flags = DC_DRAW_INSTANCES;
    int used[4] = {0};
    for (uint32_t index = 0; index < scene_draw(&s)->instance_count; index++) {
        used[(int)s.list.instances[index].frame]++;
    }
    ck_assert_int_eq(s.list.batches->builtin, DC_TEXTURE_PUFF_2X2);
    for (int tile = 0; tile < 4; tile++) {
        ck_assert_double_eq_tol(used[tile], 100, 35); /* four standard deviations */
    }
    scene_close(&s);
}
END_TEST

START_TEST(a_stand_in_for_an_atlas_is_drawn_whole) {
    scene s = show(ONE("'size':1,'atlas':{'columns':8,'rows':8}"), 0);
    ck_assert(fabsf(s.list.vertices[2].u - s.list.vertices[0].u) == 0.125F);
    s.options.flags = DC_DRAW_STAND_INS;
    const dc_quad_vertex *quad = scene_draw(&s)->vertices;
    ck_assert(fabsf(quad[2].u - quad[0].u) == 1 && fabsf(quad[2].v - quad[0].v) == 1);
    scene_close(&s);
}
END_TEST

START_TEST(marks_and_decals_follow_a_crater_but_not_from_a_roof) {
    scene s = scene_open("'emitters':{'a':{'count':1,'size':3,'draw':'decal'}},"
                         "'timeline':[{'crater':{'radius':2,'depth':1}},{'mark':{'kind':'scorch','radius':3}}]",
                         NULL);
    dc_event event = scene_event(0, _i * 8, -10);
    event.given = _i == 1 ? DC_GIVEN_FLOOR : 0;
    event.floor = 8;
    scene_submit(&s, &event);
    scene_run(&s, 1);
    const dc_draw_list *list = scene_draw(&s);
    ck_assert_uint_eq(list->batch_count, 3);
    ck_assert(list->batches[0].builtin == DC_TEXTURE_SCORCH && list->batches[1].builtin == DC_TEXTURE_CRATER);
    for (const dc_draw_batch *batch = list->batches; batch < list->batches + 3; batch++) {
        double lowest = 100;
        for (uint32_t vertex = 4 * batch->first; vertex < 4 * (batch->first + batch->count); vertex++) {
            const float *at = list->vertices[vertex].at;
            double surface = _i == 1 ? 8 : dc_ledger_height(dc_world_ledger(s.world), at[0], at[2]);
            ck_assert(at[1] > surface && at[1] < surface + 0.01);
            lowest = fmin(lowest, at[1]);
        }
        ck_assert(batch->form == DC_FORM_DECAL && (_i == 1 ? batch->count == 1 : lowest < -0.7));
    }
    s.options.flags = DC_DRAW_NO_MARKS;
    ck_assert_uint_eq(scene_draw(&s)->batch_count, 1);
    scene_close(&s);
}
END_TEST

/* Craters come while the eye moves. Half way, the drawer is shown a second match. */
START_TEST(a_drawer_that_has_kept_heights_drapes_marks_as_a_new_one_does) {
    const char *recipe = "'timeline':[{'crater':{'radius':1.5,'depth':0.5}},{'mark':{'kind':'scorch','radius':2}}]";
    scene matches[2] = {scene_open(recipe, NULL), scene_open(recipe, NULL)};
    uint32_t most = 0;
    for (int frame = 0; frame < 120; frame++) {
        scene *s = &matches[frame / 60];
        if (frame % 3 == 0) {
            scene_play(s, frame % 60 * 7 % 23 - 11, 0, -4 - frame % 60 * 5 % 17 - (frame > 90 ? 0.5 : 0));
        }
        scene_run(s, 1);
        s->options.camera.eye = (dc_vec3){frame * 0.013, 1.7 + frame * 0.001, frame * 0.05};
        dc_draw_list kept;
        ck_assert_int_eq(dc_draw_fill(matches[0].drawer, s->world, &s->options, &kept, NULL), DC_OK);
        dc_drawer_def def;
        dc_drawer_def_init(&def, sizeof def);
        dc_drawer *fresh = NULL;
        ck_assert_int_eq(dc_drawer_create(&def, &fresh, NULL), DC_OK);
        ck_assert_int_eq(dc_draw_fill(fresh, s->world, &s->options, &s->list, NULL), DC_OK);
        ck_assert_uint_eq(kept.quad_count, s->list.quad_count);
        ck_assert(memcmp(kept.vertices, s->list.vertices, kept.quad_count * (4 * sizeof *kept.vertices)) == 0);
        most = kept.quad_count > most ? kept.quad_count : most;
        dc_drawer_destroy(fresh);
    }
    ck_assert_uint_gt(most, 2000);
    scene_close(&matches[0]);
    scene_close(&matches[1]);
}
END_TEST

START_TEST(a_hole_lies_on_its_wall) {
    scene s = scene_open("'timeline':[{'mark':{'kind':'hole','radius':0.5},'align':'normal'}]", NULL);
    dc_event event = scene_event(0, 2, -10);
    event.given = DC_GIVEN_NORMAL;
    event.normal = (dc_vec3){0, 0, 1};
    scene_submit(&s, &event);
    scene_run(&s, 1);
    ck_assert_uint_eq(scene_draw(&s)->quad_count, 1);
    for (const dc_quad_vertex *corner = s.list.vertices; corner < s.list.vertices + 4; corner++) {
        ck_assert(corner->at[2] > -10 && corner->at[2] < -9.99);
        assert_near(hypotf(corner->at[0], corner->at[1] - 2), sqrt(0.5));
    }
    scene_close(&s);
}
END_TEST

START_TEST(weather_surrounds_the_camera_wherever_it_goes) {
    scene s = show("'emitters':{'a':{'weather':'volume','rate':700,'duration':'until_stopped','velocity':[0,-8,0],"
                   "'shape':{'kind':'box','size':10},'draw':'streak'}}",
                   30);
    s.options.flags = DC_DRAW_INSTANCES;
    s.options.camera.eye = (dc_vec3){500, 50, 500};
    ck_assert_uint_eq(scene_draw(&s)->instance_count, 700);
    for (uint32_t drop = 0; drop < 700; drop++) {
        const float *at = s.list.instances[drop].at;
        ck_assert(fabsf(at[0]) < 5.01F && fabsf(at[1]) < 5.01F && fabsf(at[2]) < 5.01F);
    }
    s.options.flags = DC_DRAW_NO_WEATHER;
    ck_assert_uint_eq(scene_draw(&s)->batch_count, 0);
    scene_close(&s);
}
END_TEST

START_TEST(a_light_is_listed_and_not_drawn) {
    scene s = show(ONE("'size':5,'draw':'light'"), 0);
    ck_assert(s.list.batch_count == 0 && s.list.light_count == 1);
    assert_near(s.list.lights->at.z, -10);
    scene_close(&s);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("draw forms");
    TCase *cases = tcase_create("forms");
    tcase_add_test(cases, a_billboard_is_a_square_of_its_size_that_faces_the_camera);
    tcase_add_test(cases, an_angle_turns_it_anticlockwise_and_axes_stretch_it);
    tcase_add_test(cases, horizontal_lies_flat_and_vertical_stands_upright_under_any_camera);
    tcase_add_test(cases, a_streak_trails_back_by_its_speed_and_size);
    tcase_add_test(cases, a_stand_in_for_an_atlas_is_drawn_whole);
    tcase_add_test(cases, a_streak_at_rest_stands_upright);
    tcase_add_loop_test(cases, a_trail_is_one_ribbon_of_steady_length_that_narrows_and_fades, 0, 3);
    tcase_add_test(cases, a_young_trail_ends_at_its_birthplace);
    tcase_add_test(cases, a_ring_is_a_band_about_the_direction_of_its_event);
    tcase_add_test(cases, a_mesh_has_its_own_sizes_and_turns_about_x_first);
    tcase_add_test(cases, a_mesh_spins_about_its_axis);
    tcase_add_test(cases, atlas_tiles_run_along_the_rows_over_life_and_wrap);
    tcase_add_test(cases, random_tiles_are_used_evenly);
    tcase_add_loop_test(cases, marks_and_decals_follow_a_crater_but_not_from_a_roof, 0, 2);
    tcase_add_test(cases, a_drawer_that_has_kept_heights_drapes_marks_as_a_new_one_does);
    tcase_add_test(cases, a_hole_lies_on_its_wall);
    tcase_add_test(cases, weather_surrounds_the_camera_wherever_it_goes);
    tcase_add_test(cases, a_light_is_listed_and_not_drawn);
    suite_add_tcase(suite, cases);
    return suite;
}
