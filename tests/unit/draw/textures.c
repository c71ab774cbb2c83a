/* The generated textures. */
#include "detcord/draw.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>

enum { SIDE = 64 };

typedef uint8_t image[SIDE][SIDE][4];

static void fill(uint32_t texture, image pixels) {
    ck_assert_int_eq(dc_builtin_fill((dc_builtin)texture, SIDE, &pixels[0][0][0], sizeof(image), NULL), DC_OK);
}

START_TEST(each_is_found_by_its_name_shows_something_and_differs_from_the_rest) {
    static image all[DC_TEXTURE_COUNT];
    for (uint32_t texture = 0; texture < DC_TEXTURE_COUNT; texture++) {
        ck_assert_uint_eq(dc_builtin_find(dc_builtin_name((dc_builtin)texture)), texture);
        fill(texture, all[texture]);
        int solid = 0;
        for (int pixel = 0; pixel < SIDE * SIDE; pixel++) {
            solid += all[texture][pixel / SIDE][pixel % SIDE][3] > 127;
        }
        ck_assert_msg(solid > 40, "%s is nearly empty", dc_builtin_name((dc_builtin)texture));
        for (uint32_t other = 0; other < texture; other++) {
            ck_assert(memcmp(all[texture], all[other], sizeof(image)) != 0);
        }
    }
}
END_TEST

START_TEST(sprites_are_clear_along_their_edges) {
    for (uint32_t texture = 0; texture < DC_TEXTURE_COUNT; texture++) {
        image pixels;
        fill(texture, pixels);
        int edge = 0;
        for (int at = 0; at < SIDE; at++) {
            edge += pixels[0][at][3] + pixels[SIDE - 1][at][3] + pixels[at][0][3] + pixels[at][SIDE - 1][3];
        }
        ck_assert((edge == 0) == (texture != DC_TEXTURE_WHITE && texture != DC_TEXTURE_BAND));
    }
}
END_TEST

START_TEST(an_atlas_holds_different_tiles_with_clear_seams) {
    image pixels;
    fill(DC_TEXTURE_PUFF_2X2, pixels);
    ck_assert(memcmp(pixels[SIDE / 4][0], pixels[SIDE / 4][SIDE / 2], sizeof pixels[0] / 2) != 0);
    for (int at = 0; at < SIDE; at++) {
        ck_assert(pixels[at][SIDE / 2][3] == 0 && pixels[SIDE / 2][at][3] == 0);
    }
}
END_TEST

START_TEST(a_puff_is_shaded_inside) {
    image pixels;
    fill(DC_TEXTURE_PUFF, pixels);
    int relief = 0;
    for (int at = SIDE / 4; at < 3 * SIDE / 4; at++) {
        relief += abs(pixels[SIDE / 2][at][0] - pixels[SIDE / 2][at + 1][0]);
    }
    ck_assert_int_gt(relief, 100);
}
END_TEST

START_TEST(unknown_textures_and_wrong_sizes_are_refused) {
    uint8_t pixels[8 * 8 * 4];
    ck_assert(dc_builtin_find("Smoke") == DC_NONE && dc_builtin_find(NULL) == DC_NONE);
    ck_assert_ptr_null(dc_builtin_name(DC_TEXTURE_COUNT));
    ck_assert_int_eq(dc_builtin_fill(DC_TEXTURE_COUNT, 8, pixels, sizeof pixels, NULL), DC_INVALID);
    ck_assert_int_eq(dc_builtin_fill(DC_TEXTURE_GLOW, 0, pixels, sizeof pixels, NULL), DC_INVALID);
    ck_assert_int_eq(dc_builtin_fill(DC_TEXTURE_GLOW, 8, pixels, sizeof pixels - 1, NULL), DC_INVALID);
    ck_assert_int_eq(dc_builtin_fill(DC_TEXTURE_GLOW, 8, pixels, sizeof pixels, NULL), DC_OK);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("draw textures");
    TCase *cases = tcase_create("textures");
    tcase_add_test(cases, each_is_found_by_its_name_shows_something_and_differs_from_the_rest);
    tcase_add_test(cases, sprites_are_clear_along_their_edges);
    tcase_add_test(cases, an_atlas_holds_different_tiles_with_clear_seams);
    tcase_add_test(cases, a_puff_is_shaded_inside);
    tcase_add_test(cases, unknown_textures_and_wrong_sizes_are_refused);
    suite_add_tcase(suite, cases);
    return suite;
}
