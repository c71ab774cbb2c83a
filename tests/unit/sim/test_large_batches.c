/* Large batches take short cuts: their columns slide, and a vast one is stepped with its looks in one pass. Each is
 * checked against copies of its particles in small batches, which take none. */
#include "lib/base/support.h"
#include "lib/sim/world/world_state.h"
#include "tests/unit/sim/stage.h"

#include <stdlib.h>

static const char recipes[] = JSON({
    "straight" : {
        "values" : {"rate" : 100},
        "emitters" : {
            "a" : {
                "rate" : "rate",
                "loop" : true,
                "life" : [ 0.2, 0.3 ],
                "speed" : [ 2, 4 ],
                "gravity" : 9.8,
                "drag" : 0.5,
                "size" : [ 0.2, 0.4 ],
                "size_over_life" : [ 1, 0.25 ],
                "color" : [ "#ffe666ff", "#cc661a00" ]
            }
        }
    },
    "curved" : {
        "values" : {"rate" : 100},
        "emitters" : {
            "a" :
                {"rate" : "rate", "loop" : true, "life" : [ 0.2, 0.3 ], "speed" : 1, "size_over_life" : [ 0, 1, 0.25 ]}
        }
    },
    "steady" : {
        "values" : {"rate" : 100},
        "emitters" : {"a" : {"rate" : "rate", "loop" : true, "life" : [ 0.4, 0.7 ], "speed" : [ 2, 4 ], "wind" : 1}}
    }
});

static void play_at_rate(stage *s, const char *effect, float rate) {
    dc_command command = stage_trigger(s, effect, 0, 0, 0);
    command.value_mask = 1;
    command.values[0] = rate;
    stage_apply(s, command);
}

enum { SMALL = 1024 };

/* Copies up to SMALL particles from `first`. */
static dc_batch small_copy(const dc_plan *plan, dc_batch from, uint32_t first) {
    static uint32_t words[DC_MAX_COLUMNS * SMALL + DC_WIDEST];
    dc_batch copy = {words, SMALL};
    from.head += first;
    from.count = DC_MIN(from.count - first, SMALL);
    dc_batch_append(&copy, &from, plan->columns);
    return copy;
}

static bool have_same_column(const dc_batch *small, const dc_batch *large, uint32_t first, uint32_t column) {
    return memcmp(dc_words(small, column), dc_words(large, column) + first, small->count * sizeof(uint32_t)) == 0;
}

/* Steps the world, reads the effect's one emitter, and checks every word of it. No pool may be full. */
static void check_tick(const stage *s, const char *effect) {
    const dc_world *world = s->world;
    uint32_t emitter = world->pack->tables.effects[dc_pack_find(s->pack, effect)].emitters.first;
    const dc_plan *plan = &world->pack->plans[emitter];
    const dc_batch *batch = &world->store.batches[emitter];
    dc_batch before = {malloc((size_t)plan->columns * batch->count * sizeof(uint32_t)), batch->count};
    dc_batch_append(&before, batch, plan->columns);
    dc_world_step(s->world);
    for (uint32_t span = 0; span < dc_world_span_count(world); span++) {
        dc_world_span(world, span, &(dc_span){0});
    }
    bool same = true;
    uint32_t survivors = 0;
    for (uint32_t first = 0; first < before.count; first += SMALL) {
        dc_batch small = small_copy(plan, before, first);
        world->kernel->advance(plan, &world->scene, &small, DC_PACK_AT_START);
        for (uint32_t column = 0; column < plan->columns; column++) {
            same &= column - DC_COLUMN_SIZE < DC_LOOK_COLUMNS || have_same_column(&small, batch, survivors, column);
        }
        survivors += small.count;
    }
    ck_assert_msg(same, "a particle has moved wrongly in tick %u", dc_world_tick(world));
    ck_assert(survivors == batch->count || dc_clock_age(dc_words(batch, DC_COLUMN_CLOCK)[survivors]) == 0);
    for (uint32_t first = 0; first < batch->count; first += SMALL) {
        dc_batch small = small_copy(plan, *batch, first);
        world->kernel->store_looks(plan, &small);
        for (uint32_t column = DC_COLUMN_SIZE; column < DC_COLUMN_SIZE + DC_LOOK_COLUMNS; column++) {
            same &= have_same_column(&small, batch, first, column);
        }
    }
    ck_assert_msg(same, "a look is wrong in tick %u", dc_world_tick(world));
    free(before.words);
}

static void check_vast(const char *effect, dc_kernel kernel) {
    stage s = stage_open(recipes);
    s.def.view.kernel = kernel;
    stage_reset(&s);
    play_at_rate(&s, effect, DC_VAST * 4.3F);
    stage_run(&s, 18);
    for (int tick = 0; tick < 7; tick++) {
        check_tick(&s, effect);
        ck_assert_uint_ge(s.world->store.batches[s.world->spans[0]].count, DC_VAST);
    }
    dc_world_step(s.world);
    ck_assert_msg(s.world->store.looks[s.world->spans[0]] == DC_LOOKS_FILLED, "the reader was not expected");
    dc_world_step(s.world);
    ck_assert_msg(s.world->store.looks[s.world->spans[0]] == DC_LOOKS_STALE, "looks were worked out for nobody");
    stage_close(&s);
}

START_TEST(a_vast_batch_that_is_read_in_every_tick_has_the_words_of_small_ones) {
    for (int kernel = DC_KERNEL_SCALAR + 1; kernel < DC_KERNEL_COUNT; kernel++) {
        if (dc_kernel_available((dc_kernel)kernel)) {
            check_vast("straight", (dc_kernel)kernel);
        }
    }
    check_vast("curved", DC_KERNEL_BEST);
}
END_TEST

START_TEST(steady_batches_slide_and_go_back_without_touching_their_neighbours) {
    stage s = stage_open(recipes);
    s.def.view.profile = (dc_profile){{0}};
    s.def.view.profile.capacity[DC_POOL_NORMAL] = 12000;
    stage_reset(&s);
    play_at_rate(&s, "steady", 12000);
    play_at_rate(&s, "curved", 4000);
    stage_run(&s, 50);
    const dc_batch *batch =
        &s.world->store.batches[s.pack->tables.effects[dc_pack_find(s.pack, "steady")].emitters.first];
    uint32_t slides = 0;
    uint32_t returns = 0;
    for (int tick = 0; tick < 600; tick++) {
        const dc_batch before = *batch;
        if (tick == 300) {
            play_at_rate(&s, "straight", 6000);
            play_at_rate(&s, "steady", 2000);
        }
        check_tick(&s, tick % 2 ? "steady" : "curved");
        slides += batch->words > before.words && batch->words <= before.words + before.head;
        returns += batch->words < before.words;
    }
    ck_assert_uint_gt(returns, 0);
    ck_assert_uint_gt(slides, 3 * returns);
    stage_close(&s);
}
END_TEST

STAGE_SUITE("large batches", a_vast_batch_that_is_read_in_every_tick_has_the_words_of_small_ones,
            steady_batches_slide_and_go_back_without_touching_their_neighbours)
