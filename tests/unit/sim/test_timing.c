/* When particles are born, and when effects finish. */
#include "tests/unit/sim/stage.h"

// clang-format off
static const char recipes[] = JSON({
    "torch": {"values": {"v": 1000}, "emitters": {"a": {"rate": 60, "duration": "v", "life": 1}},
              "timeline": [{"light": {"kind": "fire", "life": "v"}}]},
    "tap": {"values": {"v": 0}, "emitters": {"a": {"rate": "v", "duration": 100, "life": 110}}}
});
// clang-format on

static uint32_t play_with(stage *s, const char *effect, float value) {
    dc_command play = stage_trigger(s, effect, 0, 0, 0);
    play.value_mask = 1;
    play.values[0] = value;
    stage_apply(s, play);
    return play.handle;
}

START_TEST(a_long_fire_that_is_stopped_or_cut_short_finishes_with_its_last_particle) {
    stage s = stage_open(recipes);
    uint32_t stopped = play_with(&s, "torch", 1000);
    uint32_t shortened = play_with(&s, "torch", 1000);
    stage_run(&s, 60);
    stage_apply(&s, (dc_command){.op = DC_OP_STOP, .handle = stopped});
    stage_apply(&s, (dc_command){.op = DC_OP_MOVE, .handle = shortened, .value_mask = 1, .values = {1}});
    stage_run(&s, 59);
    ck_assert_uint_eq(stage_look(&s), 2);
    ck_assert_uint_eq(stage_notices(&s, DC_NOTICE_FINISHED), 0);
    stage_run(&s, 1);
    ck_assert_uint_eq(stage_notices(&s, DC_NOTICE_FINISHED), 2);
    stage_close(&s);
}
END_TEST

STAGE_SUITE("timing", a_long_fire_that_is_stopped_or_cut_short_finishes_with_its_last_particle)
