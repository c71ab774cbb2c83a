/* Arithmetic, quantising, bands and the pack file. */
#include "lib/base/map.h"
#include "lib/sim/maths/maths.h"
#include "lib/sim/pack/plan.h"
#include "tests/unit/sim/stage.h"

#include <stdlib.h>

START_TEST(our_polynomials_follow_the_real_functions) {
    double worst = 0;
    for (int i = -3000; i <= 3000; i++) {
        float x = (float)i / 997.0F;
        worst = fmax(worst, fabs(dc_sin(x) - sin(2 * M_PI * x)));
        worst = fmax(worst, fabs(dc_cos(x) - cos(2 * M_PI * x)));
        worst = fmax(worst, fabs(dc_exp(x * 5) / exp((double)(x * 5)) - 1));
    }
    ck_assert_double_lt(worst, 1e-5);
}
END_TEST

START_TEST(directions_stay_within_a_degree_and_axes_are_exact) {
    double worst = 1;
    dc_direction direction;
    for (uint32_t i = 0; i < 100000; i++) {
        dc_vec3 v = {dc_draw(i, 1) - 0.5, dc_draw(i, 2) - 0.5, dc_draw(i, 3) - 0.5};
        dc_quantise_direction(v, &direction);
        dc_vec3 q = dc_direction_vector(direction);
        worst = fmin(worst, (v.x * q.x + v.y * q.y + v.z * q.z) / sqrt(v.x * v.x + v.y * v.y + v.z * v.z));
    }
    ck_assert_double_gt(worst, cos(M_PI / 180));
    for (int i = 0; i < 6; i++) {
        double axis[3] = {0};
        axis[i / 2] = i % 2 ? -1 : 1;
        ck_assert(dc_quantise_direction((dc_vec3){axis[0] * 1e300, axis[1] * 1e-300, axis[2] * 7}, &direction));
        dc_vec3 q = dc_direction_vector(direction);
        ck_assert(q.x == axis[0] && q.y == axis[1] && q.z == axis[2]);
    }
    ck_assert(!dc_quantise_direction((dc_vec3){0, 0, 0}, &direction));
    ck_assert(!dc_quantise_direction((dc_vec3){NAN, 1, 0}, &direction));
}
END_TEST

START_TEST(lengths_round_to_a_sixty_fourth_within_the_world) {
    int32_t units = 0;
    ck_assert(dc_quantise_length(0.1, &units) && units == 6);
    ck_assert(dc_quantise_length(-0.11, &units) && units == -7);
    ck_assert(dc_quantise_length(65535.98, &units));
    ck_assert(!dc_quantise_length(65536, &units));
    ck_assert(!dc_quantise_length(INFINITY, &units));
}
END_TEST

START_TEST(bands_change_at_their_distances) {
    stage s = stage_open(NULL);
    uint32_t m67 = dc_pack_find(s.pack, "m67");
    const int32_t at[3] = {0};
    const struct {
        const char *preset;
        double edge[3];
    } cases[] = {{"default", {15, 40, 80}}, {"lab", {20 + 3 * 1.3, 45 + 3 * 1.3, 85 + 3 * 1.3}}};
    for (int i = 0; i < 6; i++) {
        dc_rules rules;
        ck_assert(dc_rules_preset(&rules, cases[i / 3].preset));
        int32_t edge = UNITS(cases[i / 3].edge[i % 3]);
        ck_assert_int_eq(dc_band(&rules, s.pack, m67, DC_SCALE_ONE, at, (int32_t[]){0, edge - 1, 0}), i % 3);
        ck_assert_int_eq(dc_band(&rules, s.pack, m67, DC_SCALE_ONE, at, (int32_t[]){0, 0, edge}), i % 3 + 1);
    }
    stage_close(&s);
}
END_TEST

START_TEST(the_map_agrees_with_an_array) {
    enum { KEYS = 300 };
    uint32_t truth[KEYS];
    memset(truth, 0xFF, sizeof truth);
    dc_map map = {0};
    ck_assert(dc_map_reserve(&map, NULL, KEYS));
    int wrong = 0;
    for (uint32_t i = 0; i < 50000; i++) {
        uint32_t key = dc_mix32(i) % KEYS;
        wrong += dc_map_get(&map, dc_mix64(0, key)) != truth[key];
        truth[key] = dc_mix32(~i) % 4 ? i : DC_NONE;
        if (truth[key] == DC_NONE) {
            dc_map_remove(&map, dc_mix64(0, key));
        } else {
            dc_map_put(&map, dc_mix64(0, key), i);
        }
    }
    ck_assert_int_eq(wrong, 0);
    dc_map_free(&map, NULL);
}
END_TEST

START_TEST(a_damaged_or_newer_pack_is_refused) {
    stage s = stage_open(JSON({"dot" : {"emitters" : {"a" : {"count" : 1}}}}));
    size_t size = 0;
    const uint8_t *whole = dc_pack_bytes(s.pack, &size);
    uint8_t *bytes = malloc(size);
    dc_pack *pack = NULL;
    for (size_t i = 0; i < size; i++) {
        memcpy(bytes, whole, size);
        ck_assert_int_eq(dc_pack_load(bytes, i, NULL, &pack, NULL), DC_DAMAGED);
        bytes[i] ^= 0x10;
        ck_assert_int_eq(dc_pack_load(bytes, size, NULL, &pack, NULL), i / 4 == 1 ? DC_TOO_NEW : DC_DAMAGED);
    }
    free(bytes);
    stage_close(&s);
}
END_TEST

START_TEST(the_shorthand_of_every_built_in_expression_gives_the_same_bits) {
    stage s = stage_open(NULL);
    dc_tables longhand = s.pack->tables;
    longhand.shorthand = NULL;
    uint32_t tried = 0;
    uint32_t wrong = 0;
    for (uint32_t start = 0; start < longhand.code_count; start++) {
        for (uint32_t variant = 0; s.pack->tables.shorthand[start] && variant < 20; variant++, tried++) {
            float values[DC_MAX_VALUES];
            for (uint32_t i = 0; i < DC_MAX_VALUES; i++) {
                values[i] = dc_draw(tried, i) < 0.2F ? 0.0F : dc_draw(~tried, i) * 12 - 2;
            }
            dc_scope scope = {&longhand, values, (float)variant, 1.5F, dc_draw(tried, 20) * 8, 0.3F, 2, 1, 7, tried};
            float expected = dc_run_code(&scope, start);
            scope.tables = &s.pack->tables;
            wrong += dc_bits(dc_run_code(&scope, start)) != dc_bits(expected);
        }
    }
    ck_assert_uint_gt(tried, 2000);
    ck_assert_uint_eq(wrong, 0);
    stage_close(&s);
}
END_TEST

STAGE_SUITE("maths", the_shorthand_of_every_built_in_expression_gives_the_same_bits,
            our_polynomials_follow_the_real_functions, directions_stay_within_a_degree_and_axes_are_exact,
            lengths_round_to_a_sixty_fourth_within_the_world, bands_change_at_their_distances,
            the_map_agrees_with_an_array, a_damaged_or_newer_pack_is_refused)
