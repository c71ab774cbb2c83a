/* Files laid over one another. */
#include "tests/unit/catalog/cases.h"

static const char base[] = "{'effects':{'e':{'aliases':['old'],'emitters':[{'name':'a','count':2,'size':5},"
                           "{'name':'b','count':3}]},'user':{'timeline':[{'play':'e'}]}},'events':{'hit':'e'}}";

static void stage_patched(bool built_in, const char *const *patches, const char *effect) {
    dc_error error = {0};
    ck_assert_msg(try_bake(built_in, patches, &stage.pack, &error) == DC_OK, "%s", error.message);
    stage_open();
    stage_apply(stage_command(effect));
    stage_run(1);
}

START_TEST(a_patch_changes_one_field_of_a_built_in_explosion) {
    stage_patched(true, PATCHES("{'effects':{'m67':{'explosion':{'shrapnel':{'count':40}}}}}"), "m67");
    ck_assert_uint_eq(stage_look("shrapnel"), 40);
    ck_assert_uint_eq(stage_look("fireball"), 16);
    ck_assert_uint_eq(stage_info("m67").cost, 214 - 110);
    ck_assert_uint_eq(stage_info("generic").cost, 214);
}
END_TEST

START_TEST(an_object_patches_an_array_of_emitters_by_name_or_place) {
    stage_patched(false, PATCHES(base, "{'effects':{'e':{'emitters':{'a':{'count':7},'1':null,'c':{'count':1}}}}}"),
                  "e");
    ck_assert_uint_eq(stage.count, 8);
    ck_assert_uint_eq(stage_look("a"), 7);
    ck_assert(stage.particles[0].size == 5);
    ck_assert_uint_eq(stage_look("c"), 1);
}
END_TEST

START_TEST(an_array_replaces_the_emitters_whole) {
    stage_patched(false, PATCHES(base, "{'effects':{'e':{'emitters':[{'count':9}]}}}"), "e");
    ck_assert_uint_eq(stage.count, 9);
}
END_TEST

START_TEST(a_removed_effect_loses_its_names_but_can_still_be_played_by_recipes) {
    stage_patched(false, PATCHES(base, "{'effects':{'e':null}}", "{'effects':{'e':null}}"), "user");
    ck_assert_uint_eq(stage.count, 5);
    ck_assert_uint_eq(dc_pack_find(stage.pack, "e"), DC_NONE);
    ck_assert_uint_eq(dc_pack_find(stage.pack, "old"), DC_NONE);
    ck_assert_uint_eq(dc_pack_map_event(stage.pack, "hit", NULL), DC_NONE);
}
END_TEST

START_TEST(an_effect_that_is_removed_and_added_starts_afresh) {
    stage_patched(false, PATCHES(base, "{'effects':{'e':null}}", "{'effects':{'e':{'emitters':{'z':{'count':1}}}}}"),
                  "user");
    ck_assert_uint_eq(stage.count, 1);
}
END_TEST

START_TEST(a_refused_patch_changes_nothing) {
    dc_catalog *catalog = NULL;
    dc_error error = {0};
    ck_assert_int_eq(try_catalog(false, PATCHES(base, "{'effects':{'e':null,'usre':null}}"), &catalog, &error),
                     DC_INVALID);
    ck_assert_ptr_nonnull(strstr(error.message, "did you mean \"user\"?"));
    ck_assert_int_eq(dc_catalog_bake(catalog, &stage.pack, NULL), DC_OK);
    ck_assert_uint_eq(dc_pack_effect_count(stage.pack), 2);
    dc_catalog_destroy(catalog);
}
END_TEST

START_TEST(a_name_in_the_wrong_case_is_refused_rather_than_added) {
    static const char *const slips[] = {"{'effects':{'E':{'emitters':{'z':{'count':1}}}}}",
                                        "{'effects':{'e':{'emitters':{'A':{'count':1}}}}}", "{'events':{'Hit':'e'}}"};
    dc_error error = {0};
    ck_assert_int_eq(try_bake(false, PATCHES(base, slips[_i]), &stage.pack, &error), DC_INVALID);
    ck_assert_ptr_nonnull(strstr(error.message, "Names are case-sensitive"));
}
END_TEST

START_TEST(a_described_effect_may_differ_from_another_only_in_case) {
    stage_patched(false, PATCHES(base, "{'effects':{'E':{'description':'mine','emitters':[{'count':1}]}}}"), "E");
    ck_assert_uint_eq(stage.count, 1);
}
END_TEST

START_TEST(a_misspelled_vector_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"{'effects':{'e':{'emitters':[{'count':1,'offset':{'X':1,'Y':2,'Z':3}}]}}}", "case-sensitive"},
        {"{'effects':{'e':{'emitters':[{'count':1,'offset':[1,5,2,3]}]}}}", "decimal comma"}};
    dc_error error = {0};
    ck_assert_int_eq(try_bake(false, PATCHES(cases[_i][0]), &stage.pack, &error), DC_INVALID);
    ck_assert_ptr_nonnull(strstr(error.message, cases[_i][1]));
}
END_TEST

void add_patches(Suite *suite) {
    TCase *tests = stage_case(suite, "patches");
    tcase_add_test(tests, a_patch_changes_one_field_of_a_built_in_explosion);
    tcase_add_test(tests, an_object_patches_an_array_of_emitters_by_name_or_place);
    tcase_add_test(tests, an_array_replaces_the_emitters_whole);
    tcase_add_test(tests, a_removed_effect_loses_its_names_but_can_still_be_played_by_recipes);
    tcase_add_test(tests, an_effect_that_is_removed_and_added_starts_afresh);
    tcase_add_loop_test(tests, a_name_in_the_wrong_case_is_refused_rather_than_added, 0, 3);
    tcase_add_test(tests, a_described_effect_may_differ_from_another_only_in_case);
    tcase_add_loop_test(tests, a_misspelled_vector_is_refused_with_its_cause, 0, 2);
    tcase_add_test(tests, a_refused_patch_changes_nothing);
}
