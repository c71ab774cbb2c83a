#include "tests/unit/json/cases.h"

static dc_json json;
static cJSON *root;
static dc_error error;

static const cJSON *value_of(const char *text) {
    cJSON_Delete(root);
    root = parse_file(&json, "f", text);
    return root;
}

static void tear_down(void) {
    cJSON_Delete(root);
    root = NULL;
    dc_json_free(&json);
}

START_TEST(every_spelling_of_a_colour_is_the_same) {
    const cJSON *color = NULL;
    const cJSON *list = value_of("[\"#ff3300\", \"#F30\", \"#ff3300ff\", \"0xFF3300\", 0xff3300, 16724736, 1.6724736e7,"
                                 "[1, 0.2, 0], [255, 51, 0], [255, 51, 0, 255], [255, 51, 0, 1],"
                                 "{\"b\": 0, \"g\": 0.2, \"r\": 1}]");
    cJSON_ArrayForEach (color, list) {
        double rgba[4];
        ck_assert_int_eq(dc_json_color(&json, color, rgba, NULL), DC_OK);
        ck_assert(rgba[0] == 1 && rgba[1] == 0.2 && rgba[2] == 0 && rgba[3] == 1);
    }
    list = value_of("[\"red\", \"#12345\", \"#gg0000\", 16777216, 0.5, -1, [1, 2], [2.5, 0, 0], [0, 0, 0, 2], true]");
    cJSON_ArrayForEach (color, list) {
        double rgba[4];
        ck_assert_int_eq(dc_json_color(&json, color, rgba, NULL), DC_INVALID);
    }
}
END_TEST

START_TEST(a_vector_is_an_array_or_an_object) {
    dc_vec3 at = {0};
    ck_assert_int_eq(dc_json_vec3(&json, value_of("{\"z\":3,\"x\":1,\"y\":2}"), 9, &at, NULL), DC_OK);
    ck_assert(at.x == 1 && at.y == 2 && at.z == 3);
    ck_assert_int_eq(dc_json_vec3(&json, value_of("[4,5,6]"), 9, &at, NULL), DC_OK);
    ck_assert(at.x == 4 && at.y == 5 && at.z == 6);
    static const char *const bad[][2] = {{"[1,5,0,2]", "decimal comma"},
                                         {"[1,2,10]", "[2]: expected a number from -9 to 9, not 10"},
                                         {"{\"x\":1,\"y\":2}", "\"z\" is missing"},
                                         {"{\"X\":1,\"y\":2,\"z\":3}", "case-sensitive"},
                                         {"[1,\"2,5\",3]", "decimal comma"},
                                         {"[1,\"2\",3]", "leave out the quotes"}};
    for (size_t i = 0; i < DC_COUNT(bad); i++) {
        ck_assert_int_eq(dc_json_vec3(&json, value_of(bad[i][0]), 9, &at, &error), DC_INVALID);
        assert_mentions(error, bad[i][1]);
        ck_assert(at.x == 4);
    }
}
END_TEST

START_TEST(integers_are_exact_or_refused) {
    uint32_t small = 0;
    ck_assert_int_eq(dc_json_u32(&json, value_of("3.0e9"), 0, UINT32_MAX, &small, NULL), DC_OK);
    ck_assert_uint_eq(small, 3000000000U);
    ck_assert_int_eq(dc_json_u32(&json, value_of("1.9"), 0, 9, &small, NULL), DC_INVALID);
    int64_t wide = 0;
    ck_assert_int_eq(dc_json_integer(&json, value_of("9007199254740993"), 0, INT64_MAX, &wide, NULL), DC_INVALID);
    uint64_t full = 0;
    ck_assert_int_eq(dc_json_u64(&json, value_of("\"18446744073709551615\""), &full, NULL), DC_OK);
    ck_assert(full == UINT64_MAX);
    ck_assert_int_eq(dc_json_u64(&json, value_of("\"18446744073709551616\""), &full, NULL), DC_INVALID);
}
END_TEST

START_TEST(null_is_absent_and_an_empty_table_is_either_kind) {
    double scale = 7;
    ck_assert_int_eq(dc_json_number(&json, dc_json_get(value_of("{\"a\":null}"), "a"), 0, 1, &scale, NULL), DC_OK);
    ck_assert(scale == 7);
    ck_assert_int_eq(dc_json_object(&json, value_of("[]"), NULL), DC_OK);
    ck_assert_int_eq(dc_json_array(&json, value_of("{}"), NULL), DC_OK);
    ck_assert_int_eq(dc_json_object(&json, value_of("[1]"), NULL), DC_INVALID);
    ck_assert_int_eq(dc_json_array(&json, value_of("{\"a\":1}"), NULL), DC_INVALID);
}
END_TEST

START_TEST(a_wrong_name_gets_the_right_one) {
    static const char *const names[] = {"lifetime", "size", NULL};
    const cJSON *puff = dc_json_get(value_of("{\"puff\":{\n  \"lifetme\":1}}"), "puff");
    ck_assert_int_eq(dc_json_fields(&json, puff, names, &error), DC_INVALID);
    ck_assert_str_eq(error.message, "f:2:3: puff: no field \"lifetme\"; did you mean \"lifetime\"?");
    ck_assert_str_eq(error.code, "unknown_field");
    ck_assert_int_eq(dc_json_fields(&json, value_of("{\"a\\nb\":1}"), names, &error), DC_INVALID);
    assert_mentions(error, "\"a?b\"; the fields are lifetime, size");
    int choice = 0;
    ck_assert_int_eq(dc_json_choice(&json, value_of("\"SIZE\""), names, &choice, &error), DC_INVALID);
    assert_mentions(error, "did you mean \"size\"? Names are case-sensitive");
    ck_assert_int_eq(dc_json_choice(&json, value_of("\"size\""), names, &choice, &error), DC_OK);
    ck_assert_int_eq(choice, 1);
}
END_TEST

TCase *read_cases(void) {
    TCase *cases = tcase_create("read");
    tcase_add_checked_fixture(cases, NULL, tear_down);
    tcase_add_test(cases, every_spelling_of_a_colour_is_the_same);
    tcase_add_test(cases, a_vector_is_an_array_or_an_object);
    tcase_add_test(cases, integers_are_exact_or_refused);
    tcase_add_test(cases, null_is_absent_and_an_empty_table_is_either_kind);
    tcase_add_test(cases, a_wrong_name_gets_the_right_one);
    return cases;
}
