#include "tests/unit/level/site.h"

#include <math.h>

static const char recipes[] = JSON({
    "bullets" : {
        "emitters" : {
            "a" : {
                "count" : 300,
                "shape" : {"kind" : "sphere", "radius" : 0.1},
                "speed" : [ 1, 9000 ],
                "life" : 3,
                "size" : 0.05
            }
        }
    },
    "rubble" : {
        "emitters" : {
            "a" : {
                "count" : 200,
                "shape" : {"kind" : "point", "angle" : 180},
                "speed" : [ 0.5, 2 ],
                "gravity" : 9.8,
                "life" : 20,
                "size" : 0.1,
                "ground" : {"mode" : "bounce", "clearance" : 0.5}
            }
        }
    },
    "plume" : {
        "emitters" : {
            "a" : {
                "count" : 200,
                "shape" : {"kind" : "sphere", "radius" : 0.2},
                "buoyancy" : 3,
                "drag" : 1,
                "life" : 20,
                "size" : 0.9,
                "carried" : true
            }
        }
    },
    "cloud" : {
        "emitters" : {"a" : {"count" : 200, "shape" : {"kind" : "sphere", "radius" : 3}, "life" : 9, "carried" : true}}
    },
    "seed" : {
        "emitters" : {
            "a" : {
                "count" : 1,
                "gravity" : 9.8,
                "life" : 9,
                "size" : 0.1,
                "size_over_life" : [ [ 0, 1 ], [ 0.9, 1 ], [ 1, 20 ] ],
                "ground" : {"mode" : "stop", "clearance" : 0.5}
            }
        }
    },
    "splats" : {
        "emitters" : {
            "a" : {
                "count" : 300,
                "shape" : {"kind" : "point", "angle" : 180},
                "speed" : [ 20, 90 ],
                "gravity" : 9.8,
                "life" : 9,
                "ground" : "stop"
            },
            "b" : {
                "count" : 300,
                "shape" : {"kind" : "point", "angle" : 180},
                "speed" : [ 20, 90 ],
                "gravity" : 9.8,
                "life" : 9,
                "ground" : {"mode" : "bounce", "bounce" : 0, "friction" : 1}
            }
        }
    },
    "ghost" : {"emitters" : {"a" : {"count" : 1, "velocity" : [ 9, 0, 0 ], "life" : 2, "walls" : "pass"}}},
    "dart" :
        {"emitters" : {"a" : {"count" : 1, "velocity" : [ 9, 0, 0 ], "gravity" : 1, "life" : 2, "walls" : "stop"}}},
    "drop" : {"emitters" : {"a" : {"count" : 1, "velocity" : [ 9, 0, 0 ], "life" : 2, "walls" : "land"}}},
    "ball" : {
        "emitters" :
            {"a" : {"count" : 1, "velocity" : [ 9, 0, 0 ], "life" : 2, "ground" : {"mode" : "bounce", "bounce" : 0.5}}}
    }
});

#define EACH(p, on) for (const dc_particle *end_ = look(&(on)), *p = (on).particles; p < end_; p++)

static const dc_particle *look(stage *on) {
    size_t count = stage_look(on);
    ck_assert_uint_gt(count, 0);
    return on->particles + count;
}

static bool is_still(const dc_particle *p) {
    return p->velocity[0] == 0 && p->velocity[1] == 0 && p->velocity[2] == 0;
}

START_TEST(nothing_gets_out_of_a_room_with_walls_of_no_thickness_however_fast_and_far_out) {
    for (int far = 0; far <= 60000; far += 60000) {
        static site s;
        s = (site){0};
        /* Eight slanted faces: |x| + |y| + |z| = 2. */
        for (int i = 0; i < 8; i++) {
            dc_vec3 x = {i & 1 ? 2 : -2, 0, 0};
            site_quad(&s, V(far + x.x, 0, 0), V(-x.x, i & 2 ? 2 : -2, 0), V(-x.x, 0, i & 4 ? 2 : -2));
        }
        stage on = site_stage(&s, recipes);
        stage_play(&on, "bullets", far, 0, 0);
        stage_play(&on, "rubble", far, 0, 0);
        stage_play(&on, "cloud", far, 0, 0);
        for (int tick = 0; tick < 150; tick++) {
            stage_run(&on, 1);
            double furthest = 0;
            EACH(p, on) {
                furthest = fmax(furthest, fabs(p->at.x - far) + fabs(p->at.y) + fabs(p->at.z));
            }
            ck_assert(furthest < 2 && furthest > 1.5);
        }
        site_close(&s, &on);
    }
}

START_TEST(every_built_in_effect_stays_in_a_closed_room) {
    static site s;
    site_box(&s, V(-2, 0, -2), V(2, 3, 2));
    stage on = site_stage(&s, NULL);
    for (uint32_t effect = 0; effect < dc_pack_effect_count(on.pack); effect++) {
        dc_effect_info info;
        dc_pack_effect(on.pack, effect, &info);
        stage_apply(&on, (dc_command){.op = DC_OP_CLEAR});
        dc_command play = stage_trigger(&on, info.name, 0, 0, 0);
        dc_command_set(&play, DC_HAS_TO, (const int32_t[DC_MAX_FIELD_PARTS]){UNITS(1.9), UNITS(1), 0});
        stage_apply(&on, play);
        for (int round = 0; round < 5; round++) {
            stage_run(&on, 1 + 12 * round);
            size_t count = stage_look(&on);
            for (const dc_particle *p = on.particles; p < on.particles + count; p++) {
                if (p->pool != DC_POOL_WEATHER &&
                    fmax(fmax(fabs(p->at.x), fabs(p->at.z)), fabs(p->at.y - 1.5) + 0.5) > 2) {
                    ck_abort_msg("%s has a particle at %g, %g, %g", info.name, p->at.x, p->at.y, p->at.z);
                }
            }
        }
    }
    site_close(&s, &on);
}

START_TEST(a_particle_passes_sticks_dies_or_bounces_as_its_recipe_says) {
    static site s;
    site_quad(&s, V(2, -5, -5), V(0, 10, 0), V(0, 0, 10));
    stage on = site_stage(&s, recipes);
    const char *names[] = {"ghost", "dart", "drop", "ball"};
    for (int i = 0; i < 4; i++) {
        stage_play(&on, names[i], 0, 0, 0);
    }
    stage_run(&on, 61);
    ck_assert_uint_eq(stage_look(&on), 3);
    ck_assert_uint_eq(stage_notices(&on, DC_NOTICE_LANDED), 1);
    EACH(p, on) {
        /* The ball reaches the wall after 2/9 s, and comes back at half the speed. */
        double expected = (const double[]){0, 9, 2, 0, 2 - 4.5 * 7 / 9}[p->handle];
        ck_assert_double_eq_tol(p->at.x, expected, 0.1);
        ck_assert(is_still(p) == (p->handle == 2));
    }
    site_close(&s, &on);
}

START_TEST(debris_rests_on_stairs_and_slides_off_a_steep_slope) {
    static site s;
    site_quad(&s, V(-50, -3, -50), V(100, 0, 0), V(0, 0, 100));
    for (int step = 0; step < 12; step++) {
        site_box(&s, V(step * 0.5 - 3, -3, -4), V(step * 0.5 - 2.5, step * 0.25 - 2.75, 4));
    }
    site_quad(&s, V(20, -3, -9), V(6, 5, 0), V(0, 0, 18));
    stage on = site_stage(&s, recipes);
    stage_play(&on, "rubble", 0.25, 0, 0);
    stage_play(&on, "rubble", 24, 1, 0);
    stage_run(&on, 400);
    int on_stairs = 0;
    EACH(p, on) {
        bool stairs = p->handle == 1 && fabs(p->at.x) < 3 && fabs(p->at.z) < 4;
        double floor_height = stairs ? floor((p->at.x + 3) * 2) * 0.25 - 2.75 : -3;
        ck_assert_msg(is_still(p), "moving at %g, %g", p->at.x, p->at.y);
        ck_assert_msg(p->at.y > floor_height && p->at.y < floor_height + 0.07, "at %g, %g", p->at.x, p->at.y);
        ck_assert(p->at.x < 20.1);
        on_stairs += stairs;
    }
    ck_assert_int_gt(on_stairs, 150);
    site_close(&s, &on);
}

START_TEST(a_particle_that_will_grow_keeps_only_its_present_clearance) {
    static site s;
    site_quad(&s, V(-9, 0, -9), V(18, 0, 0), V(0, 0, 18));
    stage on = site_stage(&s, recipes);
    stage_play(&on, "seed", 0, 3, 0);
    stage_run(&on, 120);
    EACH(p, on) {
        ck_assert(is_still(p));
        ck_assert_double_eq_tol(p->at.y, 0.05, 0.002);
    }
    site_close(&s, &on);
}

START_TEST(smoke_spreads_under_a_ceiling_and_rises_through_a_hatch) {
    static site s;
    site_quad(&s, V(-30, 3, -30), V(32, 0, 0), V(0, 0, 60));
    stage on = site_stage(&s, recipes);
    stage_play(&on, "plume", 0, 1, 0);
    stage_run(&on, 300);
    int above = 0;
    int spread = 0;
    EACH(p, on) {
        ck_assert_msg(p->at.x > 1.9 || (p->at.y < 2.95 && p->at.y > 2.3), "at %g, %g", p->at.x, p->at.y);
        above += p->at.y > 3.5;
        spread += hypot(p->at.x, p->at.z) > 2;
    }
    ck_assert_int_gt(above, 15);
    ck_assert_int_gt(spread, 150);
    site_close(&s, &on);
}

START_TEST(an_event_just_inside_a_wall_throws_to_the_open_side) {
    static site s;
    site_box(&s, V(2, 0, -9), V(2.3, 9, 9));
    site_quad(&s, V(-9, 0, -9), V(18, 0, 0), V(0, 0, 18));
    stage on = site_stage(&s, recipes);
    dc_command hit = stage_trigger(&on, "cloud", 2.05, 4, 0);
    hit.fields |= DC_HAS_NORMAL;
    dc_quantise_direction(V(-1, 0, 0), &hit.normal);
    stage_apply(&on, hit);
    stage_play(&on, "cloud", 2.05, 4, 0);
    stage_play(&on, "cloud", 2, 4, 0);
    stage_play(&on, "cloud", -3, -0.01, 0);
    stage_play(&on, "cloud", 2.27, 4, 0);
    stage_run(&on, 1);
    EACH(p, on) {
        ck_assert_msg((p->handle == 5 ? p->at.x > 2.3 : p->at.x < 2) && p->at.y > 0, "effect %u", p->handle);
    }
    site_close(&s, &on);
}

START_TEST(there_is_no_plain_in_a_level_until_terrain_is_sent) {
    static site s;
    site_box(&s, V(50, 0, 0), V(51, 1, 1));
    stage on = site_stage(&s, recipes);
    stage_play(&on, "rubble", 0, 1, 0);
    stage_run(&on, 120);
    dc_terrain flat = {100, 100, 1, 2, 2, (const int32_t[4]){0}};
    stage_apply(&on, (dc_command){.op = DC_OP_TERRAIN, .terrain = &flat});
    stage_play(&on, "rubble", 0, 1, 0);
    stage_run(&on, 120);
    EACH(p, on) {
        ck_assert(p->handle == 1 ? p->at.y < -50 : p->at.y > 0);
    }
    site_close(&s, &on);
}

START_TEST(what_stops_on_terrain_has_not_passed_a_face_on_its_way) {
    static site s;
    site_box(&s, V(-2, -1, -2), V(2, 3, 2));
    stage on = site_stage(&s, recipes);
    dc_terrain flat = {-9, -9, 18, 2, 2, (const int32_t[4]){0}};
    stage_apply(&on, (dc_command){.op = DC_OP_TERRAIN, .terrain = &flat});
    stage_play(&on, "splats", 0, 0.4, 0);
    stage_run(&on, 180);
    uint32_t on_terrain = 0;
    EACH(p, on) {
        ck_assert(fabs(p->at.x) < 2 && fabs(p->at.z) < 2 && p->at.y > -0.01);
        ck_assert(p->velocity[0] == 0 && p->velocity[1] == 0 && p->velocity[2] == 0);
        on_terrain += p->at.y < 0.01;
    }
    ck_assert_uint_gt(on_terrain, 300);
    site_close(&s, &on);
}
END_TEST

START_TEST(a_solid_enclosure_holds_debris_on_the_open_plain) {
    stage on = stage_open(recipes);
    dc_enclosure crate = {{0, UNITS(5), 0}, {UNITS(1), UNITS(1), UNITS(1)}, {0, 0, 0, DC_ROTATION_ONE}};
    stage_apply(&on, (dc_command){.op = DC_OP_ENCLOSE, .fields = DC_IS_SOLID, .enclosure = &crate});
    stage_play(&on, "rubble", 0, 5, 0);
    stage_play(&on, "bullets", 0, 5, 0);
    stage_run(&on, 120);
    EACH(p, on) {
        ck_assert(fabs(p->at.x) < 1 && fabs(p->at.y - 5) < 1 && fabs(p->at.z) < 1);
        ck_assert(p->handle == 2 || p->at.y < 4.1);
    }
    stage_close(&on);
}

START_TEST(what_stops_on_the_plain_has_not_left_a_solid_enclosure_on_its_way) {
    stage on = stage_open(recipes);
    dc_enclosure hut = {{0, UNITS(1), 0}, {UNITS(2), UNITS(2), UNITS(2)}, {0, 0, 0, DC_ROTATION_ONE}};
    stage_apply(&on, (dc_command){.op = DC_OP_ENCLOSE, .fields = DC_IS_SOLID, .enclosure = &hut});
    stage_play(&on, "splats", 0, 0.4, 0);
    stage_run(&on, 180);
    EACH(p, on) {
        ck_assert(fabs(p->at.x) < 2 && fabs(p->at.z) < 2);
    }
    stage_close(&on);
}
END_TEST

START_TEST(a_push_does_not_reach_smoke_behind_a_wall) {
    static site s;
    site_quad(&s, V(1, -9, -9), V(0, 18, 0), V(0, 0, 18));
    stage on = site_stage(&s, recipes);
    stage_play(&on, "cloud", -3, 0, 0);
    stage_play(&on, "cloud", 4, 0, 0);
    stage_run(&on, 1);
    stage_apply(&on, (dc_command){.op = DC_OP_PUSH, .radius = UNITS(20), .speed = 1000});
    stage_run(&on, 1);
    EACH(p, on) {
        ck_assert(is_still(p) == (p->handle == 2));
    }
    site_close(&s, &on);
}

START_TEST(debris_rides_a_part_and_falls_when_it_goes) {
    static site s;
    site_quad(&s, V(-50, -3, -50), V(100, 0, 0), V(0, 0, 100));
    s.part = "lift";
    site_quad(&s, V(-9, 0, -9), V(18, 0, 0), V(0, 0, 18));
    stage on = site_stage(&s, recipes);
    stage_play(&on, "rubble", 0, 0.5, 0);
    stage_run(&on, 200);
    for (int tick = 1; tick <= 40; tick++) {
        stage_apply(&on, site_part(&s, "lift", &V(tick * 0.25, tick * 0.0625, 0), true));
        stage_run(&on, 1);
    }
    EACH(p, on) {
        ck_assert(is_still(p) && p->at.y > 2.5 && p->at.y < 2.6 && fabs(p->at.x - 10) < 3);
    }
    stage_apply(&on, site_part(&s, "lift", NULL, false));
    stage_run(&on, 300);
    EACH(p, on) {
        ck_assert(is_still(p) && p->at.y < -2.9);
    }
    site_close(&s, &on);
}

START_TEST(a_closing_door_pushes_smoke_before_it) {
    static site s = {.part = "door"};
    site_quad(&s, V(-4, -9, -9), V(0, 18, 0), V(0, 0, 18));
    stage on = site_stage(&s, recipes);
    stage_play(&on, "cloud", 0, 0, 0);
    for (int tick = 1; tick <= 50; tick++) {
        stage_apply(&on, site_part(&s, "door", &V(tick * 0.125, 0, 0), true));
        stage_run(&on, 1);
    }
    EACH(p, on) {
        ck_assert(p->at.x > 2.25 && p->at.x <= 3);
    }
    site_close(&s, &on);
}

STAGE_SUITE("collision", nothing_gets_out_of_a_room_with_walls_of_no_thickness_however_fast_and_far_out,
            every_built_in_effect_stays_in_a_closed_room, a_particle_passes_sticks_dies_or_bounces_as_its_recipe_says,
            debris_rests_on_stairs_and_slides_off_a_steep_slope,
            a_particle_that_will_grow_keeps_only_its_present_clearance,
            smoke_spreads_under_a_ceiling_and_rises_through_a_hatch,
            an_event_just_inside_a_wall_throws_to_the_open_side, there_is_no_plain_in_a_level_until_terrain_is_sent,
            what_stops_on_terrain_has_not_passed_a_face_on_its_way, a_solid_enclosure_holds_debris_on_the_open_plain,
            what_stops_on_the_plain_has_not_left_a_solid_enclosure_on_its_way,
            a_push_does_not_reach_smoke_behind_a_wall, debris_rides_a_part_and_falls_when_it_goes,
            a_closing_door_pushes_smoke_before_it)
