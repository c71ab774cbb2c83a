/* The barrage, the real match and fountains against release 1, in one process and taking turns.
 * usage: DETCORD_RELEASE1=$(scripts/release1) bench_release1 [TEXT]. With TEXT, only the rows whose names hold it. */
#include "tests/bench/release1/library.h"

#include "lib/base/support.h"
#include "tests/bench/sim/battle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAIRS = 5, TURN = 120, LONGEST = 1800 }; /* runs of a battle; ticks in a turn, and in a run */

typedef struct contender {
    const library *library;
    const dc_pack *pack;
    const battle *plan;
} contender;

typedef enum filling { NO_FILL, AT_THE_TICK, BETWEEN_TICKS } filling;

typedef struct run {
    contender of;
    dc_world *world;
    dc_drawer *drawer; /* NULL if nothing is filled */
    dc_draw_options options;
    uint32_t tick, next;
    double seconds, particles; /* once it is warm: in all, and added up at the end of each turn */
} run;

static dc_error error;

static run begin(contender of, filling fills) {
    run made = {of};
    dc_world_def def;
    of.library->world_def_init(&def, sizeof def);
    def.pack = of.pack;
    def.view.kernel = scene_usual_kernel();
    dc_profile_preset(&def.view.profile, "high");
    bench_require(of.library->world_create(&def, &made.world, &error), &error);
    if (fills != NO_FILL) {
        dc_drawer_def drawer;
        of.library->drawer_def_init(&drawer, sizeof drawer);
        bench_require(of.library->drawer_create(&drawer, &made.drawer, &error), &error);
        of.library->draw_options_init(&made.options, sizeof made.options);
        made.options.flags = DC_DRAW_INSTANCES;
    }
    if (fills == BETWEEN_TICKS) {
        made.options.fraction = 0.4F;
        dc_camera_look_at(&made.options.camera, (dc_vec3){5, 2, 25}, (dc_vec3){5, -3, 0}, 60, 1.6F);
    }
    return made;
}

static void take_turn(run *side) {
    const library *with = side->of.library;
    const battle *plan = side->of.plan;
    bool warm = side->tick >= WARM_TICKS;
    double start = bench_cpu_seconds();
    for (uint32_t end = side->tick + TURN; side->tick < end; side->tick++) {
        for (; side->next < plan->count && plan->ticks[side->next] == side->tick; side->next++) {
            bench_require(with->world_apply(side->world, &plan->commands[side->next], &error), &error);
        }
        with->world_step(side->world);
        with->world_clear_notices(side->world);
        if (side->drawer) {
            dc_draw_list list;
            bench_require(with->draw_fill(side->drawer, side->world, &side->options, &list, &error), &error);
        }
    }
    side->seconds += warm ? bench_cpu_seconds() - start : 0;
    dc_world_stats stats;
    with->world_get_stats(side->world, &stats);
    side->particles += warm ? stats.particles : 0;
}

static uint64_t digest_of(const run *side) {
    return side->of.library->world_digest(side->world);
}

static void finish(const run *side) {
    side->of.library->drawer_destroy(side->drawer);
    side->of.library->world_destroy(side->world);
}

/* Where both sides run the same pack, they must also have the same bits. */
static void compare(const char *name, contender today, contender old, filling fills, double target) {
    uint32_t turns = DC_MIN(old.plan->length, LONGEST) / TURN;
    uint32_t warm_turns = turns - WARM_TICKS / TURN;
    double ratios[PAIRS];
    double ticks[2][PAIRS];
    run sides[2];
    for (int pair = 0; pair < PAIRS; pair++) {
        sides[0] = begin(today, fills);
        sides[1] = begin(old, fills);
        for (uint32_t turn = 0; turn < turns; turn++) {
            take_turn(&sides[turn % 2]);
            take_turn(&sides[1 - turn % 2]);
            if (dc_pack_format(today.pack) == 1 && digest_of(&sides[0]) != digest_of(&sides[1])) {
                bench_require(DC_MISMATCH, &(dc_error){.message = "a format 1 world differs from release 1's"});
            }
        }
        ratios[pair] = sides[1].seconds / sides[0].seconds;
        for (int i = 0; i < 2; i++) {
            ticks[i][pair] = sides[i].seconds * 1e6 / warm_turns / TURN;
            finish(&sides[i]);
        }
    }
    bench_row(name, bench_median(ratios, PAIRS), "times as fast", BENCH_AT_LEAST, target,
              "%.1f us a tick with %.0f particles; release 1 %.1f us with %.0f", bench_median(ticks[0], PAIRS),
              sides[0].particles / warm_turns, bench_median(ticks[1], PAIRS), sides[1].particles / warm_turns);
}

static bool plan_battle(bool barrage, const dc_pack *pack, battle *plan) {
    plan->count = 0;
    if (barrage) {
        battle_plan_barrage(pack, plan);
    }
    return barrage || battle_plan_match(pack, plan);
}

/* The step leaves size and colour to the fill, so only the two together show what a game pays. */
static void compare_fountains(const library *release1, const char *name, uint32_t count, const char *form) {
    char recipe[512];
    snprintf(
        recipe, sizeof recipe,
        "{\"effects\": {\"fountain\": {\"emitters\": {\"water\": {\"draw\": \"%s\", \"rate\": \"%u / 1.5\","
        "\"loop\": true, \"life\": [1, 2], \"speed\": [2, 4], \"shape\": {\"kind\": \"point\", \"angle\": 30},"
        "\"gravity\": 9.8, \"drag\": 0.5, \"size_over_life\": [1, 2], \"color\": [\"#ffffff\", \"#2040ff40\"]}}}}}",
        form, 4000 / count);
    static battle plan;
    plan = (battle){.count = count, .length = LONGEST};
    for (uint32_t i = 0; i < count; i++) {
        plan.commands[i] =
            (dc_command){.op = DC_OP_PLAY,
                         .handle = i + 1,
                         .at = {(int32_t)(i % 10) * DC_UNITS_PER_METRE, 0, -(int32_t)(i / 10) * DC_UNITS_PER_METRE}};
    }
    dc_pack *pack = library_bake(&library_today, recipe);
    dc_pack *old_pack = library_bake(release1, recipe);
    compare(name, (contender){&library_today, pack, &plan}, (contender){release1, old_pack, &plan}, BETWEEN_TICKS, 1);
    dc_pack_destroy(pack);
    release1->pack_destroy(old_pack);
}

int main(int argc, char **argv) {
    bench_table("Against release 1");
    const char *folder = getenv("DETCORD_RELEASE1");
    if (!folder || !*folder) {
        bench_skip("the barrage and the real match", "release 1 is not built: scripts/bench needs the git history");
        return 0;
    }
    const library release1 = library_of_release1(folder);
    dc_pack *old_pack = library_bake(&release1, NULL);
    size_t size = 0;
    const uint8_t *bytes = release1.pack_bytes(old_pack, &size);
    dc_pack *packs[2] = {library_bake(&library_today, NULL)};
    bench_require(dc_pack_load(bytes, size, NULL, &packs[1], &error), &error);

    static battle plans[2]; /* beside `packs` */
    for (int row = 0; row < 8; row++) {
        bool barrage = row % 2 == 0;
        bool fills = row / 2 % 2;
        bool format1 = row / 4;
        char name[128];
        snprintf(name, sizeof name, "%s, %s, %s", format1 ? "format 1" : "format 2",
                 barrage ? "the barrage" : "the real match", fills ? "with instances filled every tick" : "stepped");
        if (argc > 1 && !strstr(name, argv[1])) {
            continue;
        }
        if (!plan_battle(barrage, packs[0], &plans[0]) || !plan_battle(barrage, packs[1], &plans[1])) {
            bench_skip(name, "there is no ../shared");
            continue;
        }
        double target = fills ? 1.7 : 2;
        compare(name, (contender){&library_today, packs[format1], &plans[format1]},
                (contender){&release1, old_pack, &plans[1]}, fills ? AT_THE_TICK : NO_FILL, format1 ? 1 : target);
    }
    for (int streaks = 0; streaks < 2; streaks++) {
        const char *name = streaks ? "100 fountains of streaks, stepped and filled between ticks"
                                   : "the fountain at 4,000, stepped and filled between ticks";
        if (argc == 1 || strstr(name, argv[1])) {
            compare_fountains(&release1, name, streaks ? 100 : 1, streaks ? "streak" : "billboard");
        }
    }
    dc_pack_destroy(packs[0]);
    dc_pack_destroy(packs[1]);
    release1.pack_destroy(old_pack);
    return 0;
}
