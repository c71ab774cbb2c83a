/* Expressions, timelines, played recipes, texts, and what baking measures. */
#include "tests/unit/catalog/cases.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

/* With x = 3, the variant "b" of three, and a scale of 2. */
static const struct {
    const char *text;
    double value;
} expressions[] = {
    {"1 + x * 2 - 4 / 8", 6.5},
    {"10 - x - 2", 5},
    {"-(x - 5) * .5e1", 10},
    {"x / 0 + sqrt(-x) + 1", 1},
    {"min(x, 7, 2) + max(x, 1) + abs(-x)", 8},
    {"floor(x / 2) + round(x / 2)", 3},
    {"sin(x * 10) + cos(x * 20) + exp(x - 2)", 1 + 2.71828},
    {"clamp(x, 4, 5) + mix(10, 20, x / 10)", 17},
    {"(x > 2) + (x >= 4) + (x < 4) + (x <= 2) + (x == 3) + (x != 3)", 3},
    {"x > 1 && x < 2 || !a ? 7 : 9", 7},
    {"a ? 1 : b ? 2 : 3", 2},
    {"pick(10, 20, 30) + variant + (variant == `b`)", 22},
    {"scale + aimed + height + time", 2},
    {"twice + deep.er", 6 + 4},
    {"exp(x * 100) / 1000000", 10},
};

START_TEST(an_expression_means_the_same_at_run_time_and_folded_at_baking) {
    const char *text = expressions[_i].text;
    const char *recipe = "'variants':['a','b','c'],'values':{'x':0},'parameters':{'twice':'2*x','deep':{'er':4}}";
    char json[1000];
    (void)snprintf(json, sizeof json,
                   "{'effects':{'e':{%s,'timeline':[{'light':{'intensity':'%s','over_life':1}}]},"
                   "'folded':{'timeline':[{'play':'e','variant':'b','with':{'x':3}}]}}}",
                   recipe, text);
    for (int folded = 0; folded < 2; folded++) {
        stage_catalog(json);
        dc_command play = stage_command(folded ? "folded" : "e");
        play.fields |= DC_HAS_SCALE;
        play.scale = 2000;
        if (!folded) {
            play.variant = 1;
            stage_set_value(&play, "x", 3);
        }
        stage_apply(play);
        stage_run(1);
        dc_light light;
        ck_assert_uint_eq(dc_world_lights(stage.world, 1, &light, 1), 1);
        ASSERT_NEAR(light.intensity, expressions[_i].value, 1e-3);
    }
}
END_TEST

START_TEST(random_is_fixed_for_an_event_and_differs_between_events) {
    stage_recipe("'emitters':[{'rate':60,'life':5,'size':'1 + random(0)'}]");
    stage_apply(stage_command("e"));
    stage_run(30);
    ck_assert(stage.particles[0].size == stage.particles[29].size);
    stage_apply(stage_command("e"));
    stage_run(1);
    ck_assert(stage.particles[30].size != stage.particles[31].size);
}
END_TEST

START_TEST(a_played_recipe_is_delayed_repeated_moved_turned_and_scaled) {
    stage_catalog(
        "{'parts':{'dot':{'emitters':{'p':{'count':1,'life':9,'size':1,'offset':[1,0,0],'velocity':[0,0,1]}}}},"
        "'effects':{'e':{'timeline':[{'play':'dot','delay':1,'times':2,'every':0.5,'offset':[0,5,0],"
        "'rotation':[0,90,0],'scale':3,'time_scale':2}]}}}");
    stage_apply(stage_command("e"));
    stage_run(60);
    ck_assert_uint_eq(stage.count, 0);
    stage_run(1);
    ck_assert_uint_eq(stage_look("dot.p"), 1);
    const dc_particle *p = stage.particles;
    ASSERT_NEAR(p->offset[1], 5, 1e-4);
    ASSERT_NEAR(p->offset[2], -3, 1e-4);
    ASSERT_NEAR(p->velocity[0], 6, 1e-4);
    ck_assert(p->size == 3 && p->life == 270);
    stage_run(30);
    ck_assert_uint_eq(stage_look("dot.p.2"), 1);
}
END_TEST

START_TEST(anchor_and_heading_move_the_whole_recipe) {
    stage_recipe("'anchor':[10,0,0],'heading':90,'emitters':[{'count':1,'offset':[0,0,2]}]");
    stage_apply(stage_command("e"));
    stage_run(1);
    ASSERT_NEAR(stage.particles[0].at.x, 12, 1e-4);
    ASSERT_NEAR(stage.particles[0].at.z, 0, 1e-4);
}
END_TEST

START_TEST(upright_pieces_of_a_played_recipe_go_where_the_direction_takes_it) {
    stage_catalog("{'parts':{'low':{'emitters':[{'name':'nested','count':1}]},"
                  "'bomb':{'emitters':[{'name':'turned','count':1},{'name':'lying','count':1,'align':'floor'},"
                  "{'name':'upright','count':1,'align':'world','offset':[1,0,0]}],"
                  "'timeline':[{'play':'low','align':'floor'},{'mark':'scorch'}]}},"
                  "'effects':{'e':{'axis':'x','timeline':[{'play':'bomb','offset':[5,1,0]}]}}}");
    dc_command play = stage_command("e");
    stage_aim(&play, 0, 0, -1);
    stage_apply(play);
    stage_run(1);
    dc_vec3 sum = {0};
    for (int i = 0; i < 4; i++) {
        ASSERT_NEAR(stage.particles[i].at.z, -5, 1e-4);
        sum.x += stage.particles[i].at.x;
        sum.y += stage.particles[i].at.y;
    }
    ASSERT_NEAR(sum.x, 1, 1e-4);
    ASSERT_NEAR(sum.y, 2, 1e-4);
    dc_mark mark;
    ck_assert(dc_ledger_mark(dc_world_ledger(stage.world), DC_MARK_SCORCH, 0, &mark));
    ASSERT_NEAR(mark.at.y, 0, 1e-4);
    ASSERT_NEAR(mark.at.z, -5, 1e-4);
}
END_TEST

START_TEST(a_played_recipes_axis_follows_the_direction) {
    stage_catalog(
        "{'parts':{'jet':{'emitters':[{'count':1,'shape':{'angle':0},'speed':1}]}},"
        "'effects':{'x':{'axis':'x','timeline':[{'play':'jet'}]},'z':{'axis':'z','timeline':[{'play':'x'}]}}}");
    dc_command play = stage_command(_i ? "z" : "x");
    stage_aim(&play, 0, 0, -1);
    stage_apply(play);
    stage_run(1);
    ASSERT_NEAR(stage.particles[0].velocity[2], -1, 1e-4);
}
END_TEST

START_TEST(conditions_and_variants_reach_into_played_recipes_by_name) {
    stage_catalog("{'parts':{'inner':{'variants':['wood','ice'],'emitters':[{'count':'pick(1,10)'}]}},"
                  "'effects':{'e':{'variants':['ice','wood','mud'],'timeline':[{'play':'inner','when':'!mud'}]}}}");
    dc_command play = stage_command("e");
    play.variant = (uint8_t)_i;
    stage_apply(play);
    stage_run(1);
    ck_assert_uint_eq(stage.count, ((size_t[]){10, 1, 0})[_i]);
}
END_TEST

START_TEST(presets_stand_in_for_what_an_emitter_leaves_out) {
    stage_catalog("{'presets':{'a':{'size':7,'count':2},'b':{'like':'a','count':3,'life':9}},"
                  "'effects':{'e':{'emitters':[{'like':'b','life':2}]}}}");
    stage_apply(stage_command("e"));
    stage_run(1);
    ck_assert(stage.count == 3 && stage.particles[0].size == 7 && stage.particles[0].life == 120);
}
END_TEST

START_TEST(cues_go_off_at_their_times_with_the_events_scale) {
    stage_recipe("'timeline':[{'ignite':2,'delay':0.5,'times':3,'every':1},"
                 "{'mark':{'kind':'hole','radius':0.25},'delay':1}]");
    dc_command play = stage_command("e");
    play.fields |= DC_HAS_SCALE;
    play.scale = 1500;
    stage_aim(&play, 1, 0, 0);
    stage_apply(play);
    stage_run(400);
    dc_notice notice = {0};
    ck_assert_uint_eq(stage_notices(DC_NOTICE_IGNITE, &notice), 3);
    ck_assert(notice.tick == 150 && notice.radius == 3);
    dc_mark mark;
    ck_assert(dc_ledger_mark(dc_world_ledger(stage.world), DC_MARK_HOLE, 0, &mark));
    ck_assert(mark.tick == 60 && mark.radius == 0.375 && mark.normal.x == 1);
}
END_TEST

START_TEST(each_screen_channel_decays_at_its_own_rate) {
    static const double decays[DC_SCREEN_CHANNELS] = {5, 7, 7, 2.2, 2.2, 2.2, 3, 0.7, 6, 0.2};
    stage_recipe("'timeline':[{'screen':'%s'}]", dc_channel_name((dc_channel)_i));
    stage_apply(stage_command("e"));
    stage_run(31);
    dc_screen screen;
    dc_world_screen(stage.world, (dc_vec3){0}, 1, &screen);
    ASSERT_NEAR(screen.channel[_i], _i == DC_SCREEN_GAS ? 1 - decays[_i] / 2 : exp(-decays[_i] / 2), 2e-3);
}
END_TEST

START_TEST(texts_come_in_each_language_and_fall_back_to_english) {
    stage_recipe("'name':{'en':'Spark','pt':'Faísca'},'look':'Bright','aliases':['火花'],'emitters':[{'count':1}]");
    ck_assert_str_eq(dc_pack_text(stage.pack, 0, "name", "pt"), "Faísca");
    ck_assert_str_eq(dc_pack_text(stage.pack, 0, "look", "pt"), "Bright");
    ck_assert_uint_eq(dc_pack_find(stage.pack, "火花"), 0);
}
END_TEST

START_TEST(baking_measures_bounds_cost_and_horizon) {
    stage_recipe("'emitters':{'a':{'count':3,'life':2,'velocity':[5,0,0],'size':1,'size_over_life':[1,3]},"
                 "'b':{'rate':100,'duration':'until_stopped','life':0.5,'offset':[0,-4,0]}}");
    dc_effect_info info = stage_info("e");
    ASSERT_NEAR(info.high[0], 10, 1);
    ck_assert(info.low[0] == 0 && info.low[1] == -4 && info.high[1] == 0);
    ASSERT_NEAR(info.billboard_radius, 1.5, 0.11);
    ASSERT_NEAR(info.cost, 53, 1.5);
    ASSERT_NEAR(info.horizon, 120, 1.5);
}
END_TEST

START_TEST(a_million_particles_are_measured_from_a_sample) {
    stage_recipe("'emitters':[{'rate':500000,'duration':'until_stopped','life':2,'speed':1}]");
    ASSERT_NEAR(stage_info("e").cost, 1e6, 2e4);
    ASSERT_NEAR(stage_info("e").high[1], 2, 0.2);
}
END_TEST

static uint64_t hash_of(const char *json) {
    stage_catalog(json);
    return dc_pack_hash(stage.pack);
}

START_TEST(the_way_of_writing_does_not_change_the_pack) {
    uint64_t plain = hash_of("{'effects':{'e':{'values':{'a':1,'b':2},'emitters':{"
                             "'p':{'count':2,'offset':[1,0,0],'shape':{'kind':'sphere'}},'q':{'rate':'a+b'}}}}}");
    ck_assert(plain ==
              hash_of("\xEF\xBB\xBF// mine\r\n{'effects':{'e':{'timeline':{},'emitters':[{'rate':'a + b','name':'q'},"
                      "{'shape':'sphere','offset':{'x':1e0},'bursts':[{'count':2.0}],'name':'p',},],"
                      "'values':{'b':{'default':2},'a':1}}},'parts':[],'format':1}"));
}
END_TEST

START_TEST(the_hosts_rounding_mode_does_not_change_the_pack) {
    const char *json = "{'effects':{'e':{'heading':33.3,'explosion':{'radius':1.3,'fireballs':9,'injury':7.7}}}}";
    uint64_t nearest = hash_of(json);
    fesetround(FE_UPWARD);
    uint64_t upward = hash_of(json);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    ck_assert(upward == nearest && mode == FE_UPWARD);
}
END_TEST

static void *ration(void *user, size_t size) {
    int *left = user;
    return (*left)-- == 0 ? NULL : malloc(size);
}

static void give_back(void *user, void *memory) {
    (void)user;
    free(memory);
}

START_TEST(each_refused_allocation_while_baking_is_reported) {
    const char *json = "{\"effects\":{\"e\":{\"emitters\":[{\"count\":\"2+scale\",\"alpha\":[1,0],\"texture\":\"soft\","
                       "\"draw\":{\"mesh\":\"cube\"}}]}}}";
    int left = -1;
    dc_catalog_def def;
    dc_catalog_def_init(&def, sizeof def);
    def.built_in = false;
    def.allocator = (dc_allocator){ration, give_back, &left};
    dc_catalog *catalog = NULL;
    ck_assert_int_eq(dc_catalog_create(&def, &catalog, NULL), DC_OK);
    ck_assert_int_eq(dc_catalog_add_text(catalog, "a", json, strlen(json), NULL), DC_OK);
    dc_pack *whole = NULL;
    ck_assert_int_eq(dc_catalog_bake(catalog, &whole, NULL), DC_OK);
    for (int allowed = 0; left < 0; allowed++) {
        left = allowed;
        dc_pack *pack = NULL;
        dc_status status = dc_catalog_bake(catalog, &pack, NULL);
        ck_assert(status == DC_OK ? dc_pack_hash(pack) == dc_pack_hash(whole) : status == DC_NO_MEMORY && left < 0);
        dc_pack_destroy(pack);
    }
    dc_pack_destroy(whole);
    dc_catalog_destroy(catalog);
}
END_TEST

void add_language(Suite *suite) {
    TCase *tests = stage_case(suite, "language");
    tcase_add_loop_test(tests, an_expression_means_the_same_at_run_time_and_folded_at_baking, 0, DC_COUNT(expressions));
    tcase_add_test(tests, random_is_fixed_for_an_event_and_differs_between_events);
    tcase_add_test(tests, a_played_recipe_is_delayed_repeated_moved_turned_and_scaled);
    tcase_add_test(tests, anchor_and_heading_move_the_whole_recipe);
    tcase_add_test(tests, upright_pieces_of_a_played_recipe_go_where_the_direction_takes_it);
    tcase_add_loop_test(tests, a_played_recipes_axis_follows_the_direction, 0, 2);
    tcase_add_loop_test(tests, conditions_and_variants_reach_into_played_recipes_by_name, 0, 3);
    tcase_add_test(tests, presets_stand_in_for_what_an_emitter_leaves_out);
    tcase_add_test(tests, cues_go_off_at_their_times_with_the_events_scale);
    tcase_add_loop_test(tests, each_screen_channel_decays_at_its_own_rate, 0, DC_SCREEN_CHANNELS);
    tcase_add_test(tests, texts_come_in_each_language_and_fall_back_to_english);
    tcase_add_test(tests, baking_measures_bounds_cost_and_horizon);
    tcase_add_test(tests, a_million_particles_are_measured_from_a_sample);
    tcase_add_test(tests, the_way_of_writing_does_not_change_the_pack);
    tcase_add_test(tests, the_hosts_rounding_mode_does_not_change_the_pack);
    tcase_add_test(tests, each_refused_allocation_while_baking_is_reported);
}
