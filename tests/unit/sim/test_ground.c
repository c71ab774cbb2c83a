/* Craters, terrain, floors and marks. */
#include "lib/sim/ledger/felt_ground.h"
#include "lib/sim/ledger/ledger_state.h"
#include "lib/sim/maths/maths.h"
#include "tests/unit/sim/stage.h"

#include <math.h>

// clang-format off
static const char recipes[] = JSON({
    "dig": {"timeline": [{"crater": {"radius": 2, "depth": 0.8}}, {"mark": "scorch"}]},
    "stones": {"emitters": {"a": {"count": 50, "life": 30, "gravity": 9.8, "ground": "bounce",
                                  "shape": {"kind": "box", "size": [0.5, 0, 0.5]}}}},
    "swelling": {"emitters": {"a": {"count": 3, "life": [1, 2], "gravity": 9.8, "size": [0.2, 0.4], "axes": [1, [1, 3], 1],
                                    "size_over_life": [[0, 1], [0.4, 6], [1, 2]],
                                    "ground": {"mode": "bounce", "bounce": 0.9, "clearance": 0.5}}}},
    "drops": {"emitters": {"a": {"count": 7, "life": 5, "gravity": 9.8, "ground": "land"}}}
});
// clang-format on

static void assert_all_lie_at(stage *s, double low, double high) {
    ck_assert_uint_eq(stage_look(s), 50);
    for (int i = 0; i < 50; i++) {
        ck_assert_double_ge(s->particles[i].at.y, low - 1e-4);
        ck_assert_double_le(s->particles[i].at.y, high + 1e-4);
        ck_assert_float_eq(s->particles[i].velocity[1], 0);
    }
}

START_TEST(a_crater_is_a_bowl_with_a_rim_out_to_1_45_radii) {
    stage s = stage_open(recipes);
    stage_play(&s, "dig", 10, 0, -10);
    ck_assert_double_eq_tol(dc_ledger_height(s.ledger, 10, -10), -0.8, 0.15);
    for (int i = 0; i < 16; i++) {
        double x = cos(i * M_PI / 8);
        double z = sin(i * M_PI / 8);
        ck_assert_double_lt(dc_ledger_height(s.ledger, 10 + x, -10 + z), -0.3);
        ck_assert_double_gt(dc_ledger_height(s.ledger, 10 + 2.35 * x, -10 + 2.35 * z), 0.03);
        ck_assert_double_eq(dc_ledger_height(s.ledger, 10 + 3.4 * x, -10 + 3.4 * z), 0);
    }
    stage_close(&s);
}
END_TEST

/* The step only works out the sizes of those that might be low enough. */
START_TEST(a_swelling_particle_keeps_its_clearance) {
    stage s = stage_open(recipes);
    int touches = 0;
    for (int i = 0; i < 10; i++) {
        stage_play(&s, "swelling", 0, 3, 0);
        for (int tick = 0; tick < 121; tick++) {
            stage_run(&s, 1);
            for (size_t k = stage_look(&s); k-- > 0;) {
                double gap = s.particles[k].at.y - 0.5 * s.particles[k].size;
                ck_assert(gap > -1e-4 || s.particles[k].velocity[1] == 0);
                touches += gap < 1e-4;
            }
        }
    }
    ck_assert_int_ge(touches, 30);
    stage_close(&s);
}
END_TEST

/* The last reach is too far for a window of tiles. */
START_TEST(heights_over_an_area_are_those_of_its_points) {
    enum { POINTS = 500 };
    static const float reaches[] = {0.2F, 3, 18, 40};
    stage s = stage_open(recipes);
    const int32_t heights[] = {UNITS(0), UNITS(0.5), UNITS(0), UNITS(0.5)};
    for (int sloped = 0; sloped < 2; sloped++) {
        if (sloped) {
            stage_apply(&s, (dc_command){.op = DC_OP_TERRAIN, .terrain = &(dc_terrain){-20, -20, 40, 2, 2, heights}});
        }
        for (uint32_t i = 0; i < 20; i++) {
            stage_play(&s, "dig", 20 * dc_draw(i, 1) - 10, 0.5 * sloped, 20 * dc_draw(i, 2) - 10);
        }
        int dented = 0;
        for (uint32_t turn = 0; turn < 40; turn++) {
            const dc_ground_area area = {16 * dc_draw(turn, 3) - 8, 16 * dc_draw(turn, 4) - 8, 1.5, reaches[turn % 4]};
            float x[POINTS];
            float z[POINTS];
            float found[POINTS];
            for (uint32_t i = 0; i < POINTS; i++) {
                x[i] = area.reach * dc_clampf(3 * dc_draw(i, 5) - 1.5F, -1, 1);
                z[i] = area.reach * dc_clampf(3 * dc_draw(i, 6) - 1.5F, -1, 1);
            }
            dc_ground_smooth_heights(&s.ledger->ground, &area, x, z, POINTS, found);
            for (int i = 0; i < POINTS; i++) {
                double height = dc_ledger_height(s.ledger, area.x + x[i], area.z + z[i]);
                ck_assert_double_eq_tol(found[i] + area.level, height, 0.002);
                dented += height < -0.1;
            }
        }
        ck_assert_int_gt(dented, 1000);
    }
    stage_close(&s);
}
END_TEST

START_TEST(craters_never_go_deeper_than_three_metres_in_all) {
    stage s = stage_open(recipes);
    for (int i = 0; i < 10; i++) {
        stage_play(&s, "dig", 0, 0, 0);
    }
    ck_assert_double_eq(dc_ledger_height(s.ledger, 0, 0), -3);
    stage_close(&s);
}
END_TEST

START_TEST(only_the_newest_marks_stay_and_older_craters_are_filled_in) {
    stage s = stage_open(recipes);
    for (int i = 0; i < 1030; i++) {
        stage_play(&s, "dig", i * 10, 0, 0);
    }
    dc_mark mark;
    ck_assert_uint_eq(dc_ledger_mark_count(s.ledger, DC_MARK_CRATER), 1024);
    ck_assert_uint_eq(dc_ledger_mark_count(s.ledger, DC_MARK_SCORCH), 1024);
    ck_assert(dc_ledger_mark(s.ledger, DC_MARK_CRATER, 0, &mark) && mark.handle == 7 && mark.at.x == 60);
    ck_assert_double_eq(dc_ledger_height(s.ledger, 50, 0), 0);
    ck_assert_double_lt(dc_ledger_height(s.ledger, 60, 0), -0.5);
    stage_apply(&s, (dc_command){.op = DC_OP_CLEAR});
    ck_assert_uint_eq(dc_ledger_mark_count(s.ledger, DC_MARK_CRATER) + dc_ledger_effect_count(s.ledger), 0);
    ck_assert_double_eq(dc_ledger_height(s.ledger, 60, 0), 0);
    stage_close(&s);
}
END_TEST

START_TEST(a_crater_needs_a_floor_within_1_2_m_and_a_roof_is_not_dented) {
    stage s = stage_open(recipes);
    stage_play(&s, "dig", 0, 1.21, 0);
    ck_assert_uint_eq(dc_ledger_mark_count(s.ledger, DC_MARK_CRATER), 0);
    dc_command roof = stage_trigger(&s, "dig", 0, 9.19, 0);
    roof.fields |= DC_HAS_FLOOR;
    roof.floor = UNITS(8);
    stage_apply(&s, roof);
    dc_mark mark;
    ck_assert(dc_ledger_mark(s.ledger, DC_MARK_CRATER, 0, &mark) && mark.at.y == 8 && !mark.dents);
    ck_assert_double_eq(dc_ledger_height(s.ledger, 0, 0), 0);
    ck_assert_uint_eq(stage_notices(&s, DC_NOTICE_MARK), 3);
    stage_close(&s);
}
END_TEST

START_TEST(resting_debris_falls_into_a_new_crater) {
    stage s = stage_open(recipes);
    stage_play(&s, "stones", 0, 2, 0);
    stage_run(&s, 240);
    assert_all_lie_at(&s, 0, 0);
    stage_play(&s, "dig", 0, 0, 0);
    stage_run(&s, DC_LAG_TICKS);
    assert_all_lie_at(&s, 0, 0);
    stage_run(&s, 240);
    assert_all_lie_at(&s, -0.8, -0.6);
    stage_close(&s);
}
END_TEST

/* Only three craters stay, so each new one also fills an old one in. */
START_TEST(particles_feel_the_ground_of_four_ticks_ago_also_after_a_checkpoint) {
    enum { TICKS = 40, POINTS = 32 };
    int32_t x[POINTS];
    int32_t z[POINTS];
    int32_t past[TICKS][POINTS];
    for (uint32_t i = 0; i < POINTS; i++) {
        x[i] = UNITS(8 * dc_draw(i, 1) - 4);
        z[i] = UNITS(8 * dc_draw(i, 2) - 4);
    }
    stage s = stage_open(recipes);
    s.def.rules.mark_limit = 3;
    stage_reset(&s);
    dc_ledger *loaded = NULL;
    ck_assert_int_eq(dc_ledger_create(s.pack, &s.def.rules, NULL, &loaded, NULL), DC_OK);
    for (uint32_t tick = 0; tick < TICKS; tick++, stage_run(&s, 1)) {
        if (dc_draw(tick, 3) < 0.5F) {
            stage_play(&s, "dig", 6 * dc_draw(tick, 4) - 3, 0, 6 * dc_draw(tick, 5) - 3);
        }
        for (uint32_t i = 0; i < POINTS; i++) {
            past[tick][i] = dc_ground_height(&s.ledger->ground, x[i], z[i]);
        }
        dc_bytes saved;
        ck_assert_int_eq(dc_ledger_save(s.ledger, &saved, NULL), DC_OK);
        ck_assert_int_eq(dc_ledger_load(loaded, saved.data, saved.size, NULL), DC_OK);
        dc_bytes_free(&saved);
        for (uint32_t ago = 0; ago <= DC_LAG_TICKS && ago + DC_LAG_TICKS <= tick; ago++) {
            dc_felt_ground felt;
            int32_t heights[POINTS];
            dc_feel_ground(&felt, &loaded->ground, ago);
            dc_felt_heights(&felt, x, z, UINT32_MAX, heights);
            ck_assert_mem_eq(heights, past[tick - ago - DC_LAG_TICKS], sizeof heights);
            for (uint32_t i = 0; i < POINTS; i++) {
                ck_assert_int_le(heights[i], felt.top);
            }
        }
    }
    dc_ledger_destroy(loaded);
    stage_close(&s);
}
END_TEST

START_TEST(debris_rests_on_terrain_but_the_floor_is_never_above_the_effect) {
    stage s = stage_open(recipes);
    const int32_t heights[] = {UNITS(2), UNITS(6), UNITS(2), UNITS(6)};
    const dc_terrain slope = {-20, -20, 40, 2, 2, heights};
    for (int cave = 0; cave < 2; cave++) {
        stage_reset(&s);
        stage_apply(&s, (dc_command){.op = DC_OP_TERRAIN, .terrain = &slope});
        ck_assert_double_eq_tol(dc_ledger_height(s.ledger, 10, 3), 5, 0.02);
        stage_play(&s, "stones", 10, cave ? -4 : 7, 0);
        stage_run(&s, 240);
        assert_all_lie_at(&s, cave ? -4 : 4.95, cave ? -4 : 5.05);
    }
    stage_close(&s);
}
END_TEST

static void send_slope(dc_ledger *ledger, int32_t x, int32_t z, uint32_t step, uint32_t side, int32_t lift) {
    static int32_t heights[DC_MAX_TERRAIN_SIDE * DC_MAX_TERRAIN_SIDE];
    for (uint32_t i = 0; i < side * side; i++) {
        heights[i] = lift + (int32_t)(i % side * 40 + i / side * 7 + i * i % 13);
    }
    const dc_terrain terrain = {x, z, step, side, side, heights};
    ck_assert_int_eq(dc_ledger_apply(ledger, &(dc_command){.op = DC_OP_TERRAIN, .terrain = &terrain}, NULL), DC_OK);
}

static dc_ledger *new_ledger(const stage *s, const dc_pack *pack) {
    dc_ledger *ledger = NULL;
    ck_assert_int_eq(dc_ledger_create(pack, &s->def.rules, NULL, &ledger, NULL), DC_OK);
    return ledger;
}

static size_t hand_over(const dc_ledger *from, dc_ledger *to) {
    dc_bytes bytes = {0};
    ck_assert_int_eq(dc_ledger_save_for(from, dc_ledger_pack(to), &bytes, NULL), DC_OK);
    ck_assert_int_eq(dc_ledger_load(to, bytes.data, bytes.size, NULL), DC_OK);
    size_t size = bytes.size;
    dc_bytes_free(&bytes);
    return size;
}

static void assert_terrain_is_small(uint32_t step, int32_t tiles) {
    stage s = stage_open(recipes);
    const uint32_t side = 256 / step + 1;
    dc_ledger *ledger = new_ledger(&s, s.pack);
    dc_ledger *joiner = new_ledger(&s, s.pack);
    for (int32_t i = 0; i < 2 * tiles * tiles; i++) { /* all of it twice: what is replaced costs nothing */
        send_slope(ledger, i % tiles * 256 - 2000, i / tiles % tiles * 256 - 2000, step, side, i);
    }
    size_t tile_count = (size_t)tiles * (size_t)tiles;
    ck_assert_uint_le(dc_ground_bytes(&ledger->ground), tile_count * (4 * side * side + 2500));
    ck_assert_uint_le(hand_over(ledger, joiner), tile_count * (side * side + 20));
    ck_assert(dc_ledger_hash(joiner) == dc_ledger_hash(ledger));
    dc_ledger_destroy(joiner);
    dc_ledger_destroy(ledger);
    stage_close(&s);
}

START_TEST(terrain_costs_memory_and_bytes_by_its_samples_and_not_by_its_area) {
    assert_terrain_is_small(4, 16);
    assert_terrain_is_small(256, 45);
}
END_TEST

START_TEST(overlapping_terrain_has_the_heights_of_format_1_by_every_way_in) {
    stage s = stage_open(recipes);
    dc_pack *old_pack = NULL;
    ck_assert_int_eq(dc_pack_cut_back(s.pack, NULL, &old_pack, NULL), DC_OK);
    enum { OLD, OLD_JOINER, RESIDENT, JOINER, COPY, LEDGERS };
    dc_ledger *ledgers[LEDGERS];
    for (int i = 0; i < LEDGERS; i++) {
        ledgers[i] = new_ledger(&s, i < RESIDENT ? old_pack : s.pack);
    }
    for (uint32_t i = 0; i < 200; i++) {
        uint32_t luck = dc_mix32(i);
        for (int k = OLD; k <= RESIDENT; k += RESIDENT) {
            send_slope(ledgers[k], (int32_t)(luck % 140) - 80, (int32_t)(luck / 140 % 140) - 80, 1 + (luck >> 20) % 5,
                       2 + (luck >> 24) % 9, (int32_t)i * 5 - 500);
        }
        ck_assert_int_eq(dc_ledger_copy(ledgers[COPY], ledgers[RESIDENT], NULL), DC_OK);
    }
    ck_assert_uint_lt(ledgers[RESIDENT]->ground.sheets.count, 200);
    hand_over(ledgers[RESIDENT], ledgers[JOINER]);
    hand_over(ledgers[RESIDENT], ledgers[OLD_JOINER]);
    for (uint32_t i = 0; i < 20000; i++) {
        double x = dc_mix32(i) % 12800 / 64.0 - 90;
        double z = dc_mix32(~i) % 12800 / 64.0 - 90;
        double height = dc_ledger_height(ledgers[RESIDENT], x, z);
        ck_assert(height == dc_ledger_height(ledgers[JOINER], x, z) && height == dc_ledger_height(ledgers[COPY], x, z));
        ck_assert_double_eq_tol(dc_ledger_height(ledgers[OLD], x, z), height, 0.02);
        ck_assert_double_eq_tol(dc_ledger_height(ledgers[OLD_JOINER], x, z), height, 0.02);
    }
    ck_assert(dc_ledger_hash(ledgers[JOINER]) == dc_ledger_hash(ledgers[RESIDENT]));
    ck_assert(dc_ledger_hash(ledgers[COPY]) == dc_ledger_hash(ledgers[RESIDENT]));
    for (int i = 0; i < LEDGERS; i++) {
        dc_ledger_destroy(ledgers[i]);
    }
    dc_pack_destroy(old_pack);
    stage_close(&s);
}
END_TEST

START_TEST(each_landing_is_told_once_and_then_the_effect_finishes) {
    stage s = stage_open(recipes);
    dc_command play = stage_trigger(&s, "drops", 3, 4.85, 0);
    play.fields |= DC_HAS_TAG;
    play.tag = 77;
    stage_apply(&s, play);
    dc_world_clear_notices(s.world);
    stage_run(&s, 400);
    uint32_t count = 0;
    const dc_notice *notices = dc_world_notices(s.world, &count);
    ck_assert_uint_eq(count, 8);
    for (int i = 0; i < 7; i++) {
        ck_assert(notices[i].kind == DC_NOTICE_LANDED && notices[i].tag == 77 && notices[i].handle == 1);
        ck_assert_double_eq_tol(notices[i].at.y, 0, 1e-4);
        ck_assert_uint_eq(notices[i].tick, 60); /* 4.85 m is just under a second's fall */
    }
    ck_assert_int_eq(notices[7].kind, DC_NOTICE_FINISHED);
    stage_close(&s);
}
END_TEST

START_TEST(sixty_kilometres_out_is_as_exact_as_the_origin) {
    stage s = stage_open(NULL);
    double sums[2] = {0};
    for (int far = 0; far < 2; far++) {
        stage_reset(&s);
        stage_play(&s, "m72_66mm", far * 60000, 0.5, far * -60000);
        stage_run(&s, 90);
        for (size_t i = 0, count = stage_look(&s); i < count; i++) {
            sums[far] += s.particles[i].offset[0] + s.particles[i].offset[1] + s.particles[i].offset[2];
        }
    }
    ck_assert(sums[0] != 0 && sums[0] == sums[1]);
    stage_close(&s);
}
END_TEST

STAGE_SUITE("ground", particles_feel_the_ground_of_four_ticks_ago_also_after_a_checkpoint,
            heights_over_an_area_are_those_of_its_points, a_crater_is_a_bowl_with_a_rim_out_to_1_45_radii,
            a_swelling_particle_keeps_its_clearance, craters_never_go_deeper_than_three_metres_in_all,
            only_the_newest_marks_stay_and_older_craters_are_filled_in,
            a_crater_needs_a_floor_within_1_2_m_and_a_roof_is_not_dented, resting_debris_falls_into_a_new_crater,
            debris_rests_on_terrain_but_the_floor_is_never_above_the_effect,
            terrain_costs_memory_and_bytes_by_its_samples_and_not_by_its_area,
            overlapping_terrain_has_the_heights_of_format_1_by_every_way_in,
            each_landing_is_told_once_and_then_the_effect_finishes, sixty_kilometres_out_is_as_exact_as_the_origin)
