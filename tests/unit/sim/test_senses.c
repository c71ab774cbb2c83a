/* Lights and the screen, with the built-in effects' figures. */
#include "tests/unit/sim/stage.h"

#include <math.h>
#include <string.h>

static float felt(const stage *s, double distance, dc_channel channel) {
    dc_screen screen;
    dc_world_screen(s->world, (dc_vec3){distance, 0, 0}, 1, &screen);
    return screen.channel[channel];
}

START_TEST(shake_and_flash_fall_with_distance_and_time) {
    stage s = stage_open(NULL);
    stage_play(&s, "m67", 0, 0, 0);
    for (int tick = 0; tick < 30; tick++) {
        stage_run(&s, 1);
        ck_assert_float_eq_tol(felt(&s, 10, DC_SCREEN_SHAKE), 1.1 / (1 + 0.12 * 10) * exp(-5 * tick / 60.0), 1e-3);
        ck_assert_float_eq_tol(felt(&s, 5, DC_SCREEN_FLASH), 0.32 * (1 - 5 / 15.0) * exp(-7 * tick / 60.0), 1e-3);
        ck_assert_float_eq(felt(&s, 16, DC_SCREEN_FLASH), 0);
    }
    stage_close(&s);
}
END_TEST

START_TEST(a_flashbang_blinds_within_forty_metres_unless_motion_is_reduced) {
    stage s = stage_open(NULL);
    for (int reduced = 0; reduced < 2; reduced++) {
        s.def.view.reduced_motion = reduced;
        stage_reset(&s);
        stage_play(&s, "flashbang", 0, 0, 0);
        stage_run(&s, 1);
        ck_assert_int_eq(felt(&s, 1, DC_SCREEN_SHAKE) > 0, !reduced);
        stage_run(&s, 120);
        ck_assert_float_eq_tol(felt(&s, 39, DC_SCREEN_FLASH), reduced ? 0 : exp(-1), 1e-3);
        ck_assert_float_eq(felt(&s, 41, DC_SCREEN_FLASH), 0);
    }
    stage_close(&s);
}
END_TEST

START_TEST(the_four_newest_blasts_and_the_two_largest_fires_have_lights) {
    stage s = stage_open(NULL);
    const float radii[] = {1, 3, 0.5F, 2};
    for (int i = 0; i < 4; i++) {
        dc_command fire = stage_trigger(&s, "fire", i * 10, 0, 0);
        dc_value_info value;
        for (uint32_t k = 0; dc_pack_value(s.pack, fire.effect, k, &value); k++) {
            fire.value_mask |= (uint32_t)(strcmp(value.name, "radius") == 0) << k;
            fire.values[k] = radii[i];
        }
        stage_apply(&s, fire);
    }
    stage_run(&s, 120);
    for (int i = 0; i < 6; i++) {
        stage_play(&s, "m67", 0, 0, i * 10);
        stage_run(&s, 1);
    }
    dc_light lights[16];
    const uint32_t handles[] = {10, 9, 8, 7, 2, 4};
    ck_assert_uint_eq(dc_world_lights(s.world, 1, lights, 16), 6);
    for (int i = 0; i < 6; i++) {
        ck_assert_uint_eq(lights[i].handle, handles[i]);
    }
    ck_assert_float_eq_tol(lights[0].intensity, 45, 0.01);
    stage_apply(&s, (dc_command){.op = DC_OP_STOP, .handle = 2});
    stage_run(&s, 28);
    ck_assert_uint_eq(dc_world_lights(s.world, 1, lights, 16), 2);
    ck_assert(lights[0].handle == 4 && lights[1].handle == 1);
    stage_close(&s);
}
END_TEST

STAGE_SUITE("senses", shake_and_flash_fall_with_distance_and_time,
            a_flashbang_blinds_within_forty_metres_unless_motion_is_reduced,
            the_four_newest_blasts_and_the_two_largest_fires_have_lights)
