#include "tests/unit/authority/rig.h"

#include <math.h>
#include <string.h>

START_TEST(a_grenade_gives_ack_trigger_crater_and_blast_front_in_that_order) {
    rig *match = rig_open(NULL);
    rig_run_to(match, 412);
    match->owner = 5;
    dc_ack ack = ACCEPT(match, "{'op':'play','effect':'m67','at':[0,0.1,0],'tag':77}");
    ck_assert(ack.handle == 1 && ack.tick == 412 && ack.cap == 1000 && ack.played);
    ck_assert_uint_eq(match->count, 4);
    ck_assert_int_eq(match->outputs[0].kind, DC_OUTPUT_ACCEPTED);
    ck_assert_int_eq(match->outputs[1].command.at[1], 6);
    const dc_notice *crater = &match->outputs[2].request;
    const dc_notice *blast = &match->outputs[3].request;
    ck_assert(crater->kind == DC_NOTICE_CRATER && crater->radius == 0.9F && crater->depth == 0.25F);
    ck_assert(crater->at.y == 0.09375 && crater->tick == 412 && crater->tag == 77 && match->outputs[2].owner == 5);
    ck_assert(blast->kind == DC_NOTICE_BLAST_FRONT && blast->speed == 340 && blast->lethal == 5 && blast->injury == 15);
    ck_assert_float_eq_tol(blast->glass_radius, 12.75F, 1e-5F);
    rig_close(match);
}

static const struct {
    const char *fields, *requests; /* c, b and i */
} request_cases[] = {
    {"'effect':'m67','at':[0,1.1875,0]", "cb"},           {"'effect':'m67','at':[0,1.203125,0]", "b"},
    {"'effect':'m67','at':[0,10.5,0],'floor':10", "cb"},  {"'effect':'molotov','at':[0,0,0]", "bi"},
    {"'effect':'fuel_station_tank','at':[0,0,0]", "cbi"}, {"'effect':'muzzle_flash','at':[0,0,0]", ""},
};

START_TEST(side_requests_follow_the_table_and_the_height) {
    rig *match = rig_open(NULL);
    ACCEPT(match, "{'op':'play',%s}", request_cases[_i].fields);
    rig_run_to(match, 1800);
    char letters[8] = "";
    const seen *output = NULL;
    for (uint32_t i = 0; i < 7 && (output = rig_find(match, DC_OUTPUT_REQUEST, i)) != NULL; i++) {
        letters[i] = "cbi"[output->request.kind - DC_NOTICE_CRATER];
    }
    ck_assert_str_eq(letters, request_cases[_i].requests);
    rig_close(match);
}

START_TEST(scale_multiplies_the_radii_and_glass_stops_at_20_m_of_injury) {
    rig *match = rig_open(NULL);
    ACCEPT(match, "{'op':'play','effect':'propane_p13','at':[0,0,0],'scale':2}");
    const dc_notice *blast = &match->outputs[2].request;
    ck_assert(blast->lethal == 10 && blast->injury == 28 && blast->push == 8 && blast->hot_parts);
    ck_assert_float_eq_tol(blast->glass_radius, 17, 1e-5F);
    ck_assert_float_eq(match->outputs[3].request.radius, 10);
    rig_close(match);
}

START_TEST(a_key_gives_the_seed_that_the_shooter_predicted_and_works_once) {
    rig *match = rig_open(NULL);
    ACCEPT(match, "{'op':'play','effect':'m67','at':[0,0,0]}");
    const dc_event *shot = rig_event("{'op':'play','effect':'muzzle_flash','at':[1,2,3],'key':4294967295}");
    dc_command predicted;
    ck_assert_int_eq(dc_event_trigger(shot, rig_pack(), &predicted, NULL), DC_OK);
    ck_assert_uint_eq(rig_accept(match, shot).seed, dc_command_seed(&predicted, 42));
    rig_run_to(match, 100000);
    ck_assert_str_eq(rig_try(match, shot), "duplicate_key");
    ck_assert_uint_eq(ACCEPT(match, "{'op':'play','effect':'m67','at':[0,0,0],'key':0,'seed':0}").seed, 0);
    rig_close(match);
}

static const struct {
    const char *event, *code, *words;
} refusals[] = {
    {"'play','effect':'m76','at':[0,0,0]", "unknown_effect", "no effect \"m76\"; did you mean \"m67\"?"},
    {"'play','effect':'M67','at':[0,0,0]", "unknown_effect", "case"},
    {"'play','effect':'m67','at':[65536,0,0]", "out_of_range", "\"at\""},
    {"'play','effect':'m67','at':[0,0,0],'direction':[0,0,0]", "out_of_range", "\"direction\""},
    {"'play','effect':'m67','at':[0,0,0],'orientation':[0,0,0,0]", "out_of_range", "\"orientation\""},
    {"'play','effect':'m67','at':[0,0,0],'scale':-1", "out_of_range", "\"scale\""},
    {"'play','effect':'m67','at':[0,0,0],'delay':3601", "out_of_range", "\"delay\""},
    {"'play','effect':'m67','at':[0,0,0],'only':['']", "out_of_range", "name"},
    {"'play','effect':'muzzle_flash','at':[0,0,0],'variant':'glok'", "unknown_variant", "\"glock\""},
    {"'play','effect':'muzzle_flash','at':[0,0,0],'variant':4", "unknown_variant", "the last is 3"},
    {"'play','effect':'fire','at':[0,0,0],'values':{'raduis':1}", "unknown_value", "\"radius\""},
    {"'play','effect':'fire','at':[0,0,0],'values':{'radius':-1}", "out_of_range", "\"radius\""},
    {"'event','type':'explod','at':[0,0,0]", "unknown_event", "\"explode\""},
    {"'stop','handle':1", "unknown_handle", "no handle 1"},
    {"'push','at':[0,0,0],'radius':0,'speed':1", "out_of_range", "\"radius\""},
    {"'wind','velocity':[1001,0,0]", "out_of_range", "\"velocity\""},
    {"'enclose','name':'a','leak':0.5", "missing_field", "half_size"},
    {"'enclose','name':'a','center':[0,0,0],'half_size':[1,0,1]", "out_of_range", "\"half_size\""},
    {"'terrain','origin':[0,0],'heights':[[1,2]]", "out_of_range", "\"heights\""},
    {"'terrain','origin':[0,0],'step':257,'heights':[[1,2],[3,4]]", "out_of_range", "\"step\""},
};

START_TEST(a_refusal_names_its_cause_and_uses_no_handle) {
    rig *match = rig_open(NULL);
    ck_assert_str_eq(TRY(match, "{'op':%s}", refusals[_i].event), refusals[_i].code);
    ck_assert_msg(strstr(match->error.message, refusals[_i].words), "%s", match->error.message);
    ck_assert_uint_eq(match->count, 0);
    ck_assert_uint_eq(ACCEPT(match, "{'op':'play','effect':'m67','at':[0,0,0]}").handle, 1);
    rig_close(match);
}

START_TEST(numbers_that_are_not_finite_are_refused) {
    rig *match = rig_open(NULL);
    dc_event event = *rig_event("{'op':'play','effect':'m67','at':[0,0,0],'floor':0,'game_time':0}");
    double *numbers[] = {&event.at.z, &event.scale, &event.delay, &event.floor, &event.game_time};
    for (size_t i = 0; i < DC_COUNT(numbers); i++) {
        *numbers[i] = NAN;
        ck_assert_str_eq(rig_try(match, &event), "out_of_range");
        *numbers[i] = 1;
    }
    ck_assert_str_eq(rig_try(match, &event), "ok");
    rig_close(match);
}

START_TEST(steering_an_effect_that_has_ended_is_acknowledged_and_sends_nothing) {
    rig *match = rig_open(NULL);
    ACCEPT(match, "{'op':'play','effect':'muzzle_flash','at':[0,0,0]}");
    rig_run_to(match, 3600);
    ACCEPT(match, "{'op':'stop','handle':1}");
    ACCEPT(match, "{'op':'move','handle':1,'at':[1,0,0]}");
    ck_assert_str_eq(TRY(match, "{'op':'restart','handle':1}"), "effect_ended");
    ck_assert_ptr_null(rig_find(match, DC_OUTPUT_COMMAND, 1));
    rig_close(match);
}

START_TEST(a_gameplay_event_plays_the_effect_that_the_catalogue_maps) {
    rig *match = rig_open(NULL);
    ACCEPT(match, "{'op':'event','type':'spall','material':'wood','at':[0,0,0]}");
    ACCEPT(match, "{'op':'event','type':'explode','at':[0,0,0]}");
    ck_assert_uint_eq(match->outputs[1].command.effect, dc_pack_find(rig_pack(), "impact_wood"));
    ck_assert_uint_eq(match->outputs[3].command.effect, dc_pack_find(rig_pack(), "generic"));
    rig_close(match);
}

static const dc_event *room(unsigned number) {
    return rig_event("{'op':'enclose','name':'r%u','center':[%u,0,0],'half_size':[1,1,1]}", number, number);
}

START_TEST(enclosures_are_moved_and_removed_by_name_and_outlast_a_clear) {
    rig *match = rig_open(NULL);
    const dc_ledger *ledger = dc_authority_ledger(match->authority);
    for (unsigned i = 0; i < DC_MAX_ENCLOSURES; i++) {
        rig_accept(match, room(i));
    }
    ck_assert_str_eq(rig_try(match, room(5000)), "too_many_enclosures");
    dc_enclosure box;
    ACCEPT(match, "{'op':'enclose','name':'r3','center':[0,2,0],'half_size':[1,1,1]}");
    ACCEPT(match, "{'op':'clear'}");
    ck_assert(dc_ledger_enclosure(ledger, 3, &box) && box.center[1] == 128);
    ACCEPT(match, "{'op':'enclose','name':'r3'}");
    ck_assert(!dc_ledger_enclosure(ledger, 3, &box));
    rig_accept(match, room(5000));
    ck_assert(dc_ledger_enclosure(ledger, 3, &box) && box.center[0] == 5000 * 64);
    rig_close(match);
}

START_TEST(each_limit_has_its_own_refusal_and_lifts_when_there_is_room) {
    dc_authority_def def = rig_def();
    def.limits = (dc_authority_limits){.effects = 3, .delays = 1, .keys = 1};
    rig *match = rig_open(&def);
    ACCEPT(match, "{'op':'play','effect':'m67','at':[0,0,0],'delay':1,'key':1}");
    ck_assert_str_eq(TRY(match, "{'op':'play','effect':'m67','at':[0,0,0],'delay':1}"), "too_many_delays");
    ck_assert_str_eq(TRY(match, "{'op':'play','effect':'m67','at':[0,0,0],'key':2}"), "too_many_keys");
    ACCEPT(match, "{'op':'play','effect':'m67','at':[0,0,0]}");
    ACCEPT(match, "{'op':'play','effect':'m67','at':[0,0,0]}");
    ck_assert_str_eq(TRY(match, "{'op':'play','effect':'m67','at':[0,0,0]}"), "too_many_effects");
    rig_run_to(match, 3600);
    ACCEPT(match, "{'op':'play','effect':'m67','at':[0,0,0]}");
    dc_authority_stats stats;
    dc_authority_get_stats(match->authority, &stats);
    ck_assert(stats.refused == 3 && stats.accepted == 4 && stats.triggers == 4);
    ACCEPT(match, "{'op':'end'}");
    ck_assert_str_eq(TRY(match, "{'op':'clear'}"), "match_ended");
    rig_close(match);
}

START_TEST(an_audience_stays_with_its_effect_while_thousands_come_and_go) {
    rig *match = rig_open(NULL);
    ACCEPT(match, "{'op':'play','effect':'fire','at':[0,0,0],'values':{'life':100},'except':['bo']}");
    for (uint32_t tick = 1; tick < 3000; tick++) {
        ACCEPT(match, "{'op':'play','effect':'muzzle_flash','at':[0,0,0],'only':['ann']}");
        rig_run_to(match, tick);
    }
    const dc_audience *audience = dc_authority_audience(match->authority, 1);
    ck_assert(dc_audience_includes(audience, "ann") && !dc_audience_includes(audience, "bo"));
    ck_assert(!dc_audience_includes(dc_authority_audience(match->authority, 3000), NULL));
    ck_assert_ptr_null(dc_authority_audience(match->authority, 2));
    rig_close(match);
}

void add_event_tests(TCase *tests) {
    tcase_add_test(tests, a_grenade_gives_ack_trigger_crater_and_blast_front_in_that_order);
    tcase_add_loop_test(tests, side_requests_follow_the_table_and_the_height, 0, DC_COUNT(request_cases));
    tcase_add_test(tests, scale_multiplies_the_radii_and_glass_stops_at_20_m_of_injury);
    tcase_add_test(tests, a_key_gives_the_seed_that_the_shooter_predicted_and_works_once);
    tcase_add_loop_test(tests, a_refusal_names_its_cause_and_uses_no_handle, 0, DC_COUNT(refusals));
    tcase_add_test(tests, numbers_that_are_not_finite_are_refused);
    tcase_add_test(tests, steering_an_effect_that_has_ended_is_acknowledged_and_sends_nothing);
    tcase_add_test(tests, a_gameplay_event_plays_the_effect_that_the_catalogue_maps);
    tcase_add_test(tests, enclosures_are_moved_and_removed_by_name_and_outlast_a_clear);
    tcase_add_test(tests, each_limit_has_its_own_refusal_and_lifts_when_there_is_room);
    tcase_add_test(tests, an_audience_stays_with_its_effect_while_thousands_come_and_go);
}
