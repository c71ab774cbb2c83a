/* What moves smoke: wind, shocks, pushes and enclosures. */
#include "lib/sim/maths/frame.h"
#include "lib/sim/maths/maths.h"
#include "tests/unit/sim/stage.h"

#include <math.h>

// clang-format off
static const char recipes[] = JSON({
    "still": {"emitters": {"a": {"count": 1, "life": 20, "carried": true}}},
    "windy": {"emitters": {"a": {"count": 1, "life": 20, "wind": 1}}},
    "blast": {"timeline": [{"shock": {"radius": 10, "speed": 8, "time": 0.5}}, {"mark": "scorch"}]},
    "clap": {"timeline": [{"shock": {"radius": 10, "speed": 8, "time": 0.05}}],
             "emitters": {"a": {"count": 1, "life": 20, "carried": true, "offset": [0, 1, 5]}}},
    "burst": {"values": {"v": 1}, "emitters": {"a": {"count": 1000, "life": 20, "speed": "v", "carried": true}}},
    "jet": {"values": {"v": 1}, "emitters": {"a": {"count": 1000, "life": 20, "speed": "v", "size": 0.9, "carried": true,
                                                   "force": [0, 3, 0], "shape": {"kind": "point", "angle": 3}}}},
    "cloud": {"emitters": {"a": {"count": 1000, "life": 20, "shape": "sphere", "carried": true}}},
    "swarm": {"emitters": {"a": {"count": 500, "life": 20, "carried": true, "wind": 1, "velocity": [[-6, 6], 0, 0],
                                 "shape": {"kind": "box", "size": [1, 0, 0]}}}},
    "stream": {"emitters": {"a": {"rate": 5000, "duration": 0.1, "life": 20, "carried": true, "wind": 1, "drag": 3,
                                  "velocity": [[-9, 9], 0, 0], "shape": {"kind": "box", "size": [1, 0, 0]}}}},
    "sparks": {"emitters": {"a": {"count": 100, "life": 20, "speed": 10}}}
});
// clang-format on

static const dc_enclosure cube = {{0, 0, 0}, {UNITS(2), UNITS(2), UNITS(2)}, {0, 0, 0, DC_ROTATION_ONE}};

static void enclose(stage *s, const dc_enclosure *room) {
    stage_apply(s, (dc_command){.op = DC_OP_ENCLOSE, .handle = 5, .enclosure = room});
}

static void throw_at(stage *s, const char *effect, double y, float speed) {
    dc_command play = stage_trigger(s, effect, 0, y, 0);
    play.value_mask = 1;
    play.values[0] = speed;
    stage_apply(s, play);
}

static size_t count_inside(stage *s, const dc_enclosure *room) {
    dc_frame frame = dc_frame_from_orientation(room->orientation);
    dc_vec3 center = dc_position_metres(room->center);
    size_t inside = 0;
    for (size_t i = 0, count = stage_look(s); i < count; i++) {
        dc_vec3 p = s->particles[i].at;
        float at[3] = {(float)(p.x - center.x), (float)(p.y - center.y), (float)(p.z - center.z)};
        dc_frame_unapply(&frame, at, at);
        inside += fabsf(at[0]) < 2 && fabsf(at[1]) < 2 && fabsf(at[2]) < 2;
    }
    return inside;
}

START_TEST(smoke_drifts_with_the_wind) {
    stage s = stage_open(recipes);
    stage_play(&s, "windy", 0, 1, 0);
    stage_run(&s, 61);
    stage_apply(&s, (dc_command){.op = DC_OP_WIND, .at = {0, 0, -3000}});
    stage_run(&s, 60);
    ck_assert_uint_eq(stage_look(&s), 1);
    ck_assert_double_eq_tol(s.particles[0].at.x, 0.55, 1e-3);
    ck_assert_double_eq_tol(s.particles[0].at.z, 0.2 - 3, 1e-3);
    stage_close(&s);
}
END_TEST

START_TEST(a_shock_pushes_only_the_young_low_smoke_that_it_has_reached) {
    stage s = stage_open(recipes);
    stage_play(&s, "still", 0, 1, 5);
    stage_run(&s, 300);
    stage_play(&s, "still", 5, 1, 0);
    stage_play(&s, "still", -5, 9, 0);
    stage_play(&s, "still", 0, 1, -11);
    stage_play(&s, "blast", 0, 0, 0);
    for (int arrived = 0; arrived < 2; arrived++) {
        stage_run(&s, arrived ? 30 : 14);
        ck_assert_uint_eq(stage_look(&s), 4);
        for (int i = 0; i < 4; i++) {
            const float *v = s.particles[i].velocity;
            bool pushed = arrived && s.particles[i].handle == 2;
            ck_assert_float_eq_tol(v[0], pushed ? 4 : 0, 0.01);
            ck_assert_float_eq(v[2], 0);
        }
    }
    stage_close(&s);
}
END_TEST

/* Fronts are found on a map that repeats every 128 m. These share its cells. */
START_TEST(each_of_many_shocks_strikes_only_its_own_smoke) {
    enum { PLACES = 60 };
    stage s = stage_open(recipes);
    for (int i = 0; i < PLACES; i++) {
        double x = (i % 6 - 3) * 128 + i * 0.75;
        int row = i / 6;
        double z = (row - 5) * 128 - i * 0.5;
        stage_play(&s, "still", x + (i % 2 ? 9.5 : 0), 1, z - (i % 2 ? 0 : 9.5));
        if (i % 3 != 0) {
            stage_play(&s, "blast", x, 0, z);
        }
    }
    stage_run(&s, 32);
    ck_assert_uint_eq(stage_look(&s), PLACES);
    for (int i = 0; i < PLACES; i++) {
        float gain = i % 3 != 0 ? 8 * (1 - 9.5F / 10) : 0;
        ck_assert_float_eq_tol(s.particles[i].velocity[0], i % 2 ? gain : 0, 0.01);
        ck_assert_float_eq_tol(s.particles[i].velocity[2], i % 2 ? 0 : -gain, 0.01);
    }
    stage_close(&s);
}
END_TEST

/* The front is at 5 m in its second tick, and has stopped after its third. A puff has a turn at every fourth
 * tick. */
START_TEST(a_shock_strikes_at_the_next_turn_and_other_smoke_only_after_four_ticks) {
    stage s = stage_open(recipes);
    for (int older = 0; older < 4; older++) {
        stage_reset(&s);
        uint32_t other = stage_play(&s, "still", 5, 1, 0);
        stage_run(&s, 1 + older);
        stage_play(&s, "clap", 0, 0, 0);
        for (int tick = 1; tick <= 14; tick++) {
            stage_run(&s, 1);
            ck_assert_uint_eq(stage_look(&s), 2);
            for (const dc_particle *puff = s.particles; puff < s.particles + 2; puff++) {
                int earliest = puff->handle == other ? 5 : 2;
                bool struck = tick >= earliest + (12 - older - earliest) % 4;
                ck_assert_float_eq_tol(puff->velocity[0] + puff->velocity[2], struck ? 4 : 0, 0.01);
            }
        }
    }
    stage_close(&s);
}
END_TEST

static void assert_each_is_struck_once(const char *effect, int wait) {
    stage s = stage_open(recipes);
    stage_play(&s, effect, 4, 1, 0);
    stage_run(&s, wait);
    stage_play(&s, "blast", 0, 0, 0);
    int strikes[500] = {0};
    float lift[500] = {0};
    for (int tick = 0; tick < 40; tick++) {
        stage_run(&s, 1);
        ck_assert_uint_eq(stage_look(&s), 500);
        for (int i = 0; i < 500; i++) {
            strikes[i] += s.particles[i].velocity[1] > lift[i];
            lift[i] = s.particles[i].velocity[1];
        }
    }
    for (int i = 0; i < 500; i++) {
        ck_assert_int_eq(strikes[i], 1);
    }
    stage_close(&s);
}

START_TEST(a_shock_strikes_each_moving_puff_once) {
    assert_each_is_struck_once("swarm", 1);
    for (int ticks = 7; ticks < 20; ticks++) {
        assert_each_is_struck_once("stream", ticks);
    }
}
END_TEST

START_TEST(the_order_of_two_shocks_in_a_tick_changes_no_bit) {
    stage s = stage_open(recipes);
    uint64_t sums[2] = {0, 0};
    for (int order = 0; order < 2; order++) {
        stage_reset(&s);
        stage_play(&s, "swarm", 4, 1, 0);
        stage_play(&s, "blast", 0, 0, order ? 0.3 : -0.4);
        stage_play(&s, "blast", 0, 0, order ? -0.4 : 0.3);
        stage_run(&s, 40);
        for (size_t i = stage_look(&s); i-- > 0;) {
            ck_assert(s.particles[i].velocity[1] > 0);
            sums[order] = dc_mix64(sums[order], dc_bits(s.particles[i].velocity[0]));
        }
        s.handles = 0;
    }
    ck_assert_uint_eq(sums[0], sums[1]);
    stage_close(&s);
}
END_TEST

START_TEST(a_push_shoves_smoke_of_any_age_outwards_and_leaves_sparks) {
    stage s = stage_open(recipes);
    stage_play(&s, "still", 0, 12, 0);
    stage_run(&s, 300);
    stage_play(&s, "windy", 1, 10, 0);
    stage_run(&s, 1);
    stage_apply(&s, (dc_command){.op = DC_OP_PUSH, .at = {0, UNITS(10), 0}, .radius = UNITS(8), .speed = 4000});
    stage_run(&s, 5);
    ck_assert_uint_eq(stage_look(&s), 2);
    ck_assert_float_eq_tol(s.particles[0].velocity[1], 3, 0.01);
    ck_assert_float_eq(s.particles[1].velocity[0], 0);
    stage_close(&s);
}
END_TEST

START_TEST(smoke_crosses_no_wall_however_fast) {
    stage s = stage_open(recipes);
    dc_enclosure room = cube;
    ck_assert(dc_quantise_orientation((dc_quat){0.2, 0.3, -0.1, 0.9}, room.orientation));
    for (int speed = 1; speed <= 10000; speed *= 10) {
        stage_reset(&s);
        enclose(&s, &room);
        throw_at(&s, "burst", 0.5, (float)speed);
        stage_run(&s, 300);
        ck_assert_uint_eq(count_inside(&s, &room), 1000);
        stage_apply(&s, (dc_command){.op = DC_OP_CLEAR});
        throw_at(&s, "burst", 4, (float)speed);
        for (int tick = 0; tick < 120; tick++) {
            stage_run(&s, 1);
            ck_assert_uint_eq(count_inside(&s, &room), 0);
        }
    }
    stage_close(&s);
}
END_TEST

START_TEST(an_outside_puff_stops_a_third_of_its_size_off_the_wall_and_slides) {
    stage s = stage_open(recipes);
    enclose(&s, &cube);
    throw_at(&s, "jet", -3, 2000);
    stage_run(&s, 2);
    ck_assert_uint_eq(stage_look(&s), 1000);
    double sideways = 0;
    for (int i = 0; i < 1000; i++) {
        ck_assert_double_eq_tol(s.particles[i].at.y, -2.3, 0.01);
        sideways += fabsf(s.particles[i].velocity[0]);
    }
    ck_assert_double_gt(sideways, 1000);
    stage_close(&s);
}
END_TEST

START_TEST(sparks_ignore_enclosures_and_a_name_alone_removes_one) {
    stage s = stage_open(recipes);
    enclose(&s, &cube);
    stage_play(&s, "sparks", 0, 0, 0);
    throw_at(&s, "burst", 0, 1);
    stage_run(&s, 60);
    ck_assert_uint_eq(count_inside(&s, &cube), 1000);
    enclose(&s, NULL);
    stage_run(&s, 180);
    ck_assert_uint_eq(count_inside(&s, &cube), 0);
    stage_close(&s);
}
END_TEST

START_TEST(openings_and_leaks_pass_their_share_a_second) {
    stage s = stage_open(recipes);
    const struct {
        uint32_t leak, face, rate;
        double left;
    } cases[] = {{0, 3, DC_NONE, 0}, {0, 2, DC_NONE, 1}, {0, 3, 500, exp(-1)}, {250, 2, 0, exp(-0.5)}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        dc_enclosure room = cube;
        room.leak = cases[i].leak;
        room.opening_count = 1;
        room.openings[0] = (dc_opening){cases[i].face, {0, 0}, {UNITS(1), UNITS(1)}, cases[i].rate};
        stage_reset(&s);
        enclose(&s, &room);
        throw_at(&s, "jet", 1.98, 1);
        stage_run(&s, 121);
        ck_assert_double_eq_tol((double)count_inside(&s, &room), cases[i].left * 1000, 50);
    }
    stage_close(&s);
}
END_TEST

START_TEST(smoke_comes_in_by_an_opening_and_the_far_wall_holds_it) {
    stage s = stage_open(recipes);
    dc_enclosure room = cube;
    room.opening_count = 1;
    room.openings[0] = (dc_opening){2, {0, 0}, {UNITS(1), UNITS(1)}, DC_NONE};
    for (int speed = 3; speed <= 3000; speed *= 10) {
        stage_reset(&s);
        enclose(&s, &room);
        throw_at(&s, "jet", -3, (float)speed);
        stage_run(&s, 120);
        ck_assert_uint_eq(count_inside(&s, &room), 1000);
    }
    stage_close(&s);
}
END_TEST

START_TEST(a_moving_enclosure_takes_its_smoke_along) {
    stage s = stage_open(recipes);
    dc_enclosure room = cube;
    enclose(&s, &room);
    throw_at(&s, "burst", 0, 1);
    for (int tick = 0; tick < 30; tick++) {
        stage_run(&s, 1);
        room.center[0] += UNITS(5);
        enclose(&s, &room);
    }
    stage_run(&s, 1);
    ck_assert_uint_eq(count_inside(&s, &room), 1000);
    stage_close(&s);
}
END_TEST

START_TEST(smoke_is_born_on_its_sources_side_of_a_wall) {
    stage s = stage_open(recipes);
    const struct {
        double x, y;
        size_t inside;
    } cases[] = {{1.8, 0, 1000}, {2.2, 0, 0}, {1.9, 1.9, 1000}, {0, -2, 1000}, {0, 2.1, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        stage_reset(&s);
        enclose(&s, &cube);
        stage_play(&s, "cloud", cases[i].x, cases[i].y, 0);
        stage_run(&s, 1);
        ck_assert_uint_eq(stage_look(&s), 1000);
        ck_assert_uint_eq(count_inside(&s, &cube), cases[i].inside);
    }
    stage_close(&s);
}
END_TEST

STAGE_SUITE("air", a_shock_strikes_at_the_next_turn_and_other_smoke_only_after_four_ticks,
            each_of_many_shocks_strikes_only_its_own_smoke, the_order_of_two_shocks_in_a_tick_changes_no_bit,
            a_shock_strikes_each_moving_puff_once, smoke_is_born_on_its_sources_side_of_a_wall,
            smoke_drifts_with_the_wind, a_shock_pushes_only_the_young_low_smoke_that_it_has_reached,
            a_push_shoves_smoke_of_any_age_outwards_and_leaves_sparks, smoke_crosses_no_wall_however_fast,
            an_outside_puff_stops_a_third_of_its_size_off_the_wall_and_slides,
            sparks_ignore_enclosures_and_a_name_alone_removes_one, openings_and_leaks_pass_their_share_a_second,
            smoke_comes_in_by_an_opening_and_the_far_wall_holds_it, a_moving_enclosure_takes_its_smoke_along)
