/* What a game pays for a live client. */
#include "detcord/draw.h"
#include "lib/base/support.h"
#include "tests/bench/client/session.h"

#include <stdio.h>

enum { WARM_SECONDS = WARM_TICKS / DC_TICK_RATE, TURN_FRAMES = FRAME_RATE / 2, TURNS = 61, TIMED_SECONDS = 20 };

static session *warm_session(const dc_pack *pack, const battle *plan, uint32_t round_trip, uint32_t shots_a_second) {
    session *game = session_begin(pack, plan, "high", round_trip, shots_a_second);
    for (int frame = 0; frame < WARM_SECONDS * FRAME_RATE; frame++) {
        session_run_frame(game);
    }
    return game;
}

/* They take turns frame by frame, so that a busy machine slows both alike, and each finds its caches cold, as in a
 * game. A pair is half a second of each. */
static void compare_with_one_simulation(const char *name, session *game, bench_goal goal, double target) {
    double ratios[TURNS];
    double lives[TURNS];
    double plains[TURNS];
    session_run_plain(game);
    for (int turn = 0; turn < TURNS; turn++) {
        lives[turn] = plains[turn] = 0;
        for (int frame = 0; frame < TURN_FRAMES; frame++) {
            lives[turn] += session_run_frame(game);
            plains[turn] += session_run_plain(game);
        }
        ratios[turn] = lives[turn] / plains[turn];
    }
    const double per_tick = 1e6 * FRAME_RATE / TURN_FRAMES / DC_TICK_RATE;
    bench_row(name, bench_median(ratios, TURNS), "times one simulation", goal, target, "%.1f us a tick against %.1f",
              bench_median(lives, TURNS) * per_tick, bench_median(plains, TURNS) * per_tick);
    session_end(game);
}

static double time_fill(dc_drawer *drawer, const dc_replica *replica, uint32_t flags, dc_draw_list *list) {
    dc_error error;
    dc_draw_options options;
    dc_draw_options_init(&options, sizeof options);
    options.flags = DC_DRAW_INSTANCES | flags;
    options.fraction = dc_replica_fraction(replica);
    double start = bench_cpu_seconds();
    bench_require(dc_draw_fill(drawer, dc_replica_world(replica), &options, list, &error), &error);
    return bench_cpu_seconds() - start;
}

/* At a 45 ms round trip and 10 shots a second. Nothing is culled, so every particle is filled. */
static void report_frame(const char *name, const dc_pack *pack, const battle *plan, uint32_t flags) {
    enum { FRAMES = TIMED_SECONDS * FRAME_RATE };
    static double frames[FRAMES];
    session *game = warm_session(pack, plan, 45000, 10);
    dc_error error;
    dc_drawer_def def;
    dc_drawer_def_init(&def, sizeof def);
    dc_drawer *drawer = NULL;
    bench_require(dc_drawer_create(&def, &drawer, &error), &error);
    double updating = 0;
    double filling = 0;
    double instances = 0;
    double quads = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        dc_draw_list list;
        double update = session_run_frame(game);
        double fill = time_fill(drawer, session_replica(game), flags, &list);
        frames[frame] = update + fill;
        updating += update / FRAMES;
        filling += fill / FRAMES;
        instances += (double)list.instance_count / FRAMES;
        quads += (double)list.quad_count / FRAMES;
    }
    bench_row(name, (updating + filling) * 1e6, "us", BENCH_NO_TARGET, 0,
              "the mean: %.0f to update, and %.0f to fill %.0f instances and %.0f quads; 99 in 100 take under %.0f",
              updating * 1e6, filling * 1e6, instances, quads, bench_quantile(frames, FRAMES, 0.99) * 1e6);
    dc_drawer_destroy(drawer);
    session_end(game);
}

/* Each frame's time is its best of a few runs, as the barrage's ticks are. Later frames have the children's births. */
static void report_heaviest(const dc_pack *pack, const char *effect, double barrage_tick, bench_goal goal) {
    enum { RUNS = 5, EVENT_SECOND = 2, FRAMES = 4 * FRAME_RATE };
    static battle plan = {.ticks = {EVENT_SECOND * DC_TICK_RATE, EVENT_SECOND * DC_TICK_RATE}, .count = 2};
    plan.commands[0] = (dc_command){.op = DC_OP_PLAY, .handle = 1, .effect = (uint16_t)dc_pack_find(pack, effect)};
    plan.commands[1] = (dc_command){.op = DC_OP_EMIT, .handle = 1, .count = DC_MAX_EMIT};
    double best[FRAMES];
    for (int run = 0; run < RUNS; run++) {
        session *game = session_begin(pack, &plan, "medium", 45000, 0);
        for (int frame = 0; frame < (EVENT_SECOND - 1) * FRAME_RATE; frame++) {
            session_run_frame(game);
        }
        for (int frame = 0; frame < FRAMES; frame++) {
            double spent = session_run_frame(game);
            best[frame] = run == 0 ? spent : DC_MIN(best[frame], spent);
        }
        session_end(game);
    }
    char name[96];
    snprintf(name, sizeof name, "`emit` 65,536 on `%s`, in a medium client", effect);
    double worst = bench_quantile(best, FRAMES, 1);
    bench_row(name, worst / barrage_tick, "barrage ticks", goal, 10, "%.0f us for the worst update, against %.1f",
              worst * 1e6, barrage_tick * 1e6);
}

/* The barrage, with a fire that is moved 20 times a second. */
static void plan_moves(const dc_pack *pack, const battle *barrage, battle *plan) {
    const uint32_t handle = barrage->count + 1;
    const dc_command fire = {.op = DC_OP_PLAY, .handle = handle, .effect = (uint16_t)dc_pack_find(pack, "campfire")};
    for (uint32_t tick = 0, next = 0; tick < barrage->length; tick++) {
        for (; next < barrage->count && barrage->ticks[next] == tick; next++) {
            plan->ticks[plan->count] = tick;
            plan->commands[plan->count++] = barrage->commands[next];
        }
        if (tick % 3 == 0) {
            const dc_command move = {.op = DC_OP_MOVE, .handle = handle, .fields = DC_HAS_AT, .at = {(int32_t)tick}};
            plan->ticks[plan->count] = tick;
            plan->commands[plan->count++] = tick == 0 ? fire : move;
        }
    }
    plan->length = barrage->length;
}

int main(void) {
    static battle match;
    static battle barrage;
    static battle moving;
    dc_pack *pack = scene_pack(NULL, false);
    battle_plan_barrage(pack, &barrage);
    bench_table("A live client at 144 frames a second");
    const char *match_frame = "a frame of a real match at ten times its rate";
    if (battle_plan_match(pack, &match)) {
        report_frame(match_frame, pack, &match, 0);
    } else {
        bench_skip(match_frame, "there is no ../shared");
    }
    report_frame("a frame of the barrage", pack, &barrage, 0);
    report_frame("the same without its marks", pack, &barrage, DC_DRAW_NO_MARKS);
    compare_with_one_simulation("a live client on the barrage", warm_session(pack, &barrage, 0, 0), BENCH_AT_MOST, 1.5);
    compare_with_one_simulation("the same at a 45 ms round trip, predicting 10 shots a second",
                                warm_session(pack, &barrage, 45000, 10), BENCH_AT_MOST, 2.2);
    plan_moves(pack, &barrage, &moving);
    compare_with_one_simulation("the same, and an effect is moved 20 times a second",
                                warm_session(pack, &moving, 45000, 10), BENCH_NO_TARGET, 0);
    session *delayed = warm_session(pack, &barrage, 45000, 0);
    dc_replica_set_render_delay(session_replica(delayed), 0.05);
    compare_with_one_simulation("a 45 ms round trip, with a render delay of 50 ms and no prediction", delayed,
                                BENCH_NO_TARGET, 0);
    double barrage_tick = bench_barrage_tick(pack);
    report_heaviest(pack, "car_explosion", barrage_tick, BENCH_AT_MOST);
    report_heaviest(pack, "wooden_fence", barrage_tick, BENCH_NO_TARGET);
    dc_pack_destroy(pack);
    return 0;
}
