/* Where particles start, and in which space they stay. */
#include "tests/unit/catalog/cases.h"

static void stage_shape(const char *shape) {
    stage_emitter("'count':4000,'speed':2,'shape':{%s}", shape);
    ck_assert_uint_eq(stage.count, 4000);
}

static double share_within(double (*distance)(const float[3]), double most) {
    double within = 0;
    EACH(p) {
        within += distance(p->offset) < most;
    }
    return within / (double)stage.count;
}

START_TEST(a_sphere_puts_an_eighth_within_half_its_radius_and_throws_outwards) {
    stage_shape(_i ? "'kind':'hemisphere','radius':3" : "'kind':'sphere','radius':3");
    ASSERT_NEAR(share_within(length_of, 1.5), 0.125, 0.02);
    ASSERT_NEAR(share_within(length_of, 3.001), 1, 1e-9);
    double below = 0;
    double worst = 0;
    EACH(p) {
        below += p->offset[1] < 0;
        worst = fmax(worst, fabs(p->velocity[0] - 2 * p->offset[0] / length_of(p->offset)));
    }
    ASSERT_NEAR(below, _i ? 0 : 2000, _i ? 0.5 : 130);
    ck_assert_double_lt(worst, 1e-3);
}
END_TEST

START_TEST(thickness_fills_a_shell_evenly) {
    stage_shape("'kind':'sphere','radius':2,'thickness':0.5");
    ASSERT_NEAR(share_within(length_of, 0.99), 0, 1e-9);
    ASSERT_NEAR(share_within(length_of, 1.5), (3.375 - 1) / 7, 0.03);
    stage_shape("'kind':'circle','radius':2,'thickness':0");
    ASSERT_NEAR(share_within(across, 1.999), 0, 1e-9);
}
END_TEST

START_TEST(a_circle_puts_a_quarter_within_half_its_radius) {
    stage_shape("'kind':'circle','radius':2,'angle':30");
    ASSERT_NEAR(share_within(across, 1), 0.25, 0.03);
    ASSERT_NEAR(stage.particles[7].offset[1], 0, 1e-6);
    ASSERT_NEAR(stage.particles[7].velocity[1], 2 * 0.5, 1e-3);
}
END_TEST

START_TEST(a_point_throws_evenly_within_its_angle) {
    stage_shape("'kind':'point','angle':60");
    double lowest = 2;
    double mean = 0;
    EACH(p) {
        lowest = fmin(lowest, p->velocity[1]);
        mean += p->velocity[1] / 4000;
    }
    ASSERT_NEAR(lowest, 1, 0.01);
    ASSERT_NEAR(mean, 1.5, 0.03);
}
END_TEST

START_TEST(a_box_and_a_rectangle_fill_their_size) {
    stage_shape(_i ? "'kind':'rectangle','size':[2,4,6]" : "'kind':'box','size':[2,4,6]");
    for (int axis = 0; axis < 3; axis++) {
        double half = _i && axis == 1 ? 0 : axis + 1;
        double most = 0;
        double mean = 0;
        EACH(p) {
            most = fmax(most, fabsf(p->offset[axis]));
            mean += fabsf(p->offset[axis]) / 4000;
        }
        ASSERT_NEAR(most, half, 0.02);
        ASSERT_NEAR(mean, half / 2, 0.06);
    }
}
END_TEST

START_TEST(a_donut_stays_within_its_tube) {
    stage_shape("'kind':'donut','radius':3,'tube':0.5");
    double most = 0;
    EACH(p) {
        most = fmax(most, hypot(across(p->offset) - 3, p->offset[1]));
    }
    ASSERT_NEAR(most, 0.5, 0.01);
}
END_TEST

START_TEST(a_cone_tilts_by_the_fraction_of_its_radius_at_full_speed) {
    stage_shape("'kind':'cone','radius':2,'angle':40");
    double worst = 0;
    EACH(p) {
        double tilt = atan(across(p->offset) / 2 * tan(40 * PI / 180));
        worst = fmax(worst, fabs(atan2(across(p->velocity), p->velocity[1]) - tilt) + fabs(length_of(p->velocity) - 2));
    }
    ck_assert_double_lt(worst, 1e-3);
}
END_TEST

START_TEST(a_cone_volume_reaches_its_length) {
    stage_shape("'kind':'cone_volume','radius':0.5,'angle':10,'length':4");
    double highest = 0;
    EACH(p) {
        highest = fmax(highest, p->offset[1]);
    }
    ASSERT_NEAR(highest, 4, 0.05);
}
END_TEST

START_TEST(a_sequential_grid_visits_each_point_once) {
    stage_emitter("'count':6,'shape':{'kind':'grid','size':[2,0,1],'cells':[3,1,2],'mode':'sequential'}");
    unsigned visited = 0;
    EACH(p) {
        ASSERT_NEAR(fabsf(p->offset[2]), 0.5, 1e-5);
        ASSERT_NEAR(p->offset[0], roundf(p->offset[0]), 1e-5);
        visited |= 1U << (int)(roundf(p->offset[0]) + 1 + (p->offset[2] > 0 ? 3 : 0));
    }
    ck_assert_uint_eq(visited, 63);
}
END_TEST

START_TEST(a_mesh_is_covered_evenly_by_area_along_its_normals) {
    stage_catalog("{'meshes':{'m':{'vertices':[[0,0,0],[0,0,1],[1,0,0], [0,5,0],[0,5,3],[1,5,0]]}},"
                  "'effects':{'e':{'emitters':[{'count':4000,'speed':1,'shape':{'kind':'mesh','mesh':'m'}}]}}}");
    stage_apply(stage_command("e"));
    stage_run(1);
    ASSERT_NEAR(share_within(length_of, 2), 0.25, 0.03);
    ASSERT_NEAR(stage.particles[0].velocity[1], 1, 1e-4);
}
END_TEST

static const char *const solids[] = {"cone", "open_cone", "cylinder", "sphere", "icosahedron", "rock", "cube", "plate"};

START_TEST(built_in_meshes_face_outwards) {
    stage_emitter("'count':300,'speed':1,'shape':{'kind':'mesh','mesh':'%s'}", solids[_i]);
    EACH(p) {
        double outwards = 0;
        for (int axis = 0; axis < 3; axis++) {
            outwards += p->offset[axis] * p->velocity[axis];
            ck_assert(fabsf(p->offset[axis]) < 0.5001);
        }
        ck_assert_double_gt(outwards, 0);
    }
}
END_TEST

static double degrees_round(const dc_particle *p) {
    return fmod(atan2f(p->offset[2], p->offset[0]) * 180 / PI + 360.001, 360);
}

START_TEST(an_arc_is_spread_looped_or_ping_ponged) {
    stage_emitter("'count':8,'shape':{'kind':'circle','thickness':0,'mode':'spread'}");
    for (size_t i = 0; i < 8; i++) {
        ASSERT_NEAR(degrees_round(&stage.particles[i]), 45.0 * (double)i, 0.1);
    }
    stage_emitter("'rate':60,'duration':2,'life':5,'shape':{'kind':'circle','thickness':0,'arc':120,'mode':'%s'}",
                  _i ? "ping_pong" : "loop");
    stage_run(100);
    ASSERT_NEAR(degrees_round(&stage.particles[15]), 30, 2.1);
    ASSERT_NEAR(degrees_round(&stage.particles[75]), _i ? 90 : 30, 2.1);
}
END_TEST

START_TEST(arc_steps_snap_places) {
    stage_emitter("'count':50,'shape':{'kind':'circle','thickness':0,'arc_step':0.25}");
    EACH(p) {
        ASSERT_NEAR(p->offset[0] * p->offset[2], 0, 1e-4);
    }
}
END_TEST

START_TEST(a_planar_emitter_never_leaves_its_plane) {
    stage_emitter(
        "'count':100,'planar':true,'shape':'circle','speed':1,'scatter':0.5,'turbulence':3,'noise':1,'wind':1");
    stage_run(30);
    double spread = 0;
    EACH(p) {
        ASSERT_NEAR(p->offset[2], 0, 1e-6);
        spread = fmax(spread, fabsf(p->offset[1]));
    }
    ck_assert_double_gt(spread, 0.8);
}
END_TEST

START_TEST(local_particles_follow_the_effect_and_world_ones_stay) {
    stage_emitter("'count':1,'rate':0.01,'duration':9,'life':5,'offset':[0,1,0],'space':'%s'", _i ? "local" : "world");
    dc_command move = {.op = DC_OP_MOVE, .handle = 1, .fields = DC_HAS_AT, .at = {0, 0, 640}};
    stage_aim(&move, 1, 0, 0);
    stage_apply(move);
    stage_run(2);
    ASSERT_NEAR(stage.particles[0].at.x, _i ? 1 : 0, 1e-4);
    ASSERT_NEAR(stage.particles[0].at.z, _i ? 10 : 0, 1e-4);
}
END_TEST

static const struct {
    const char *mode;
    double place, speed, size;
} scalings[] = {{"hierarchy", 30, 30, 30}, {"local", 2, 2, 2}, {"shape", 30, 1, 1}};

START_TEST(scaling_modes_choose_what_each_scale_acts_on) {
    stage_recipe("'emitters':[{'count':1,'shape':{'kind':'sphere','thickness':0},'speed':1,'size':1,"
                 "'scale':2,'outer_scale':3,'scaling':'%s'}]",
                 scalings[_i].mode);
    dc_command play = stage_command("e");
    play.fields |= DC_HAS_SCALE;
    play.scale = 5000;
    stage_apply(play);
    stage_run(1);
    ASSERT_NEAR(length_of(stage.particles[0].offset), scalings[_i].place, 1e-2);
    ASSERT_NEAR(length_of(stage.particles[0].velocity), scalings[_i].speed, 1e-2);
    ASSERT_NEAR(stage.particles[0].size, scalings[_i].size, 1e-2);
}
END_TEST

START_TEST(a_negative_scale_mirrors_and_a_zero_scale_gives_no_nan) {
    const char *fields = "'count':5,'shape':'sphere','speed':2";
    stage_emitter("%s", fields);
    dc_particle plain = stage.particles[3];
    stage_emitter("%s,'scale':[-1,1,1]", fields);
    ASSERT_NEAR(stage.particles[3].offset[0], -plain.offset[0], 1e-6);
    ASSERT_NEAR(stage.particles[3].velocity[0], -plain.velocity[0], 1e-6);
    ASSERT_NEAR(stage.particles[3].size, plain.size, 1e-6);
    stage_emitter("%s,'scale':0,'attraction':2,'orbit':90,'limit':{'axes':1,'local':true},'space':'local'", fields);
    stage_run(10);
    EACH(p) {
        ck_assert(isfinite(length_of(p->offset) + length_of(p->velocity) + p->size));
    }
}
END_TEST

START_TEST(alignment_picks_the_direction_the_world_the_normal_or_the_floor) {
    stage_recipe("'emitters':{'a':{'count':1,'offset':[0,1,0]},'b':{'count':1,'offset':[0,1,0],'align':'world'},"
                 "'c':{'count':1,'offset':[0,1,0],'align':'normal'},'d':{'count':1,'offset':[0,1,0],'align':'floor'}}");
    dc_command play = stage_command("e");
    stage_aim(&play, 1, 0, 0);
    play.fields |= DC_HAS_NORMAL;
    play.at[1] = 5 * 64;
    ck_assert(dc_quantise_direction((dc_vec3){0, 0, -1}, &play.normal));
    stage_apply(play);
    stage_run(1);
    const dc_vec3 places[] = {{1, 5, 0}, {0, 6, 0}, {0, 5, -1}, {0, 1, 0}};
    for (int i = 0; i < 4; i++) {
        stage_look((char[]){(char)('a' + i), 0});
        dc_vec3 at = stage.particles[0].at;
        ASSERT_NEAR(fabs(at.x - places[i].x) + fabs(at.y - places[i].y) + fabs(at.z - places[i].z), 0, 1e-4);
    }
}
END_TEST

void add_shapes(Suite *suite) {
    TCase *tests = stage_case(suite, "shapes");
    tcase_add_loop_test(tests, a_sphere_puts_an_eighth_within_half_its_radius_and_throws_outwards, 0, 2);
    tcase_add_test(tests, thickness_fills_a_shell_evenly);
    tcase_add_test(tests, a_circle_puts_a_quarter_within_half_its_radius);
    tcase_add_test(tests, a_point_throws_evenly_within_its_angle);
    tcase_add_loop_test(tests, a_box_and_a_rectangle_fill_their_size, 0, 2);
    tcase_add_test(tests, a_donut_stays_within_its_tube);
    tcase_add_test(tests, a_cone_tilts_by_the_fraction_of_its_radius_at_full_speed);
    tcase_add_test(tests, a_cone_volume_reaches_its_length);
    tcase_add_test(tests, a_sequential_grid_visits_each_point_once);
    tcase_add_test(tests, a_mesh_is_covered_evenly_by_area_along_its_normals);
    tcase_add_loop_test(tests, built_in_meshes_face_outwards, 0, DC_COUNT(solids));
    tcase_add_loop_test(tests, an_arc_is_spread_looped_or_ping_ponged, 0, 2);
    tcase_add_test(tests, arc_steps_snap_places);
    tcase_add_test(tests, a_planar_emitter_never_leaves_its_plane);
    tcase_add_loop_test(tests, local_particles_follow_the_effect_and_world_ones_stay, 0, 2);
    tcase_add_loop_test(tests, scaling_modes_choose_what_each_scale_acts_on, 0, DC_COUNT(scalings));
    tcase_add_test(tests, a_negative_scale_mirrors_and_a_zero_scale_gives_no_nan);
    tcase_add_test(tests, alignment_picks_the_direction_the_world_the_normal_or_the_floor);
}
