/* The same world on one thread and on two, taking turns. Rows go by the clock, so they need an idle machine. Beside
 * each is the limit that its critical path sets, from the time of each item when all are run on one thread. That too
 * is by the clock, since asking for CPU time costs a quarter of what an item does. */
#include "client/tools/threads/threads.h"
#include "detcord/draw.h"
#include "lib/base/support.h"
#include "tests/bench/sim/scene.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAIRS = 15, WARM_TICKS = 180, TICKS_OF_100000 = 60, MOST_EMITTERS = 50 };

typedef enum work_kind { STEPS, STEPS_AND_READS, FILLS, FILLS_CULLED } work_kind;

typedef struct subject {
    dc_world *world;
    dc_drawer *drawer;
} subject;

/* Runs the items one after another, and counts the time that a second worker would have saved. As in the pool, each
 * starts with its own half, and then takes the other's from the end. */
static void *run_as_if_on_two(dc_task *task, int count, int least_range, void *context, void *saved) {
    (void)least_range;
    double busy[2] = {0};
    int next[2] = {0, count / 2};
    int end[2] = {count / 2, count};
    double start = bench_wall_seconds();
    for (int done = 0; done < count; done++) {
        uint32_t worker = busy[1] < busy[0];
        int item = next[worker] < end[worker] ? next[worker]++ : --end[1 - worker];
        task(item, item + 1, worker, context);
        double now = bench_wall_seconds();
        busy[worker] += now - start;
        start = now;
    }
    *(double *)saved += DC_MIN(busy[0], busy[1]);
    return NULL;
}

enum { VOLLEYS = 200, MOST_SPINS = 1000000 };

typedef struct rally {
    atomic_int turn;
    double seconds;
} rally;

static void volley(int player, int end, uint32_t worker, void *context) {
    (void)end, (void)worker;
    rally *game = context;
    double start = 0;
    for (int hit = 0; hit <= VOLLEYS; hit++) {
        for (int spins = 0; game->turn != 2 * hit + player; spins++) {
            if (spins > MOST_SPINS) {
                return;
            }
        }
        game->turn++;
        start = hit == 0 ? bench_wall_seconds() : start;
    }
    if (player == 1) {
        game->seconds = (bench_wall_seconds() - start) / (2 * VOLLEYS);
    }
}

/* How long a word takes from one thread to the other, which shows whether their cores share a cache. In a virtual
 * machine that changes from second to second. 0 if the two did not run at once. */
static double time_between_cores(const dc_tasks *threads) {
    rally game = {0};
    threads->enqueue(volley, 2, 1, &game, threads->user);
    return game.seconds;
}

static int cores[2];

static bool find_two_cores(void) {
    cpu_set_t allowed;
    int found = 0;
    for (int core = 0; found < 2 && core < CPU_SETSIZE && sched_getaffinity(0, sizeof allowed, &allowed) == 0; core++) {
        cores[found] = core;
        found += CPU_ISSET(core, &allowed) != 0;
    }
    return found == 2;
}

static void keep_to_core(int core) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0) {
        perror("cannot choose a core");
        exit(1);
    }
}

/* Some kernels pack a virtual machine's threads on to one core, so each is given its own, as a game's workers are. The
 * pool starts its thread with the first task, on the caller's core. */
static dc_tasks open_two_threads(void) {
    dc_tasks threads = dc_threads_open(2);
    keep_to_core(cores[1]);
    time_between_cores(&threads);
    keep_to_core(cores[0]);
    return threads;
}

/* Each is the fountain, in an effect of its own. */
static dc_pack *bake_fountains(void) {
    static char text[MOST_EMITTERS * 512];
    int size = snprintf(text, sizeof text, "{\"format\": 2, \"effects\": {");
    for (int i = 0; i < MOST_EMITTERS; i++) {
        size += snprintf(text + size, sizeof text - (size_t)size,
                         "%s\"fountain%d\": {\"values\": {\"alive\": 100}, \"emitters\": {\"water\": {"
                         "\"rate\": \"alive / 1.5\", \"loop\": true, \"life\": [1, 2], \"speed\": [2, 4],"
                         "\"shape\": {\"kind\": \"point\", \"angle\": 30}, \"gravity\": 9.8, \"drag\": 0.5,"
                         "\"size\": 0.4, \"size_over_life\": [1, 0.25], \"color\": [\"#ffe666ff\", \"#cc661a00\"]}}}%s",
                         i ? "," : "", i, i + 1 == MOST_EMITTERS ? "}}" : "");
    }
    return scene_pack(text, true);
}

static subject open_subject(const dc_pack *pack, uint32_t alive, uint32_t emitters, dc_tasks tasks) {
    subject made;
    dc_error error;
    dc_world_def def;
    dc_world_def_init(&def, sizeof def);
    def.pack = pack;
    def.tasks = tasks;
    def.view.kernel = scene_usual_kernel();
    def.view.profile = (dc_profile){{0}};
    def.view.profile.capacity[DC_POOL_NORMAL] = alive + alive / 64 + 64;
    bench_require(dc_world_create(&def, &made.world, &error), &error);
    for (uint32_t i = 0; i < emitters; i++) {
        char name[32];
        snprintf(name, sizeof name, "fountain%u", (unsigned)i);
        scene_apply(made.world, (dc_command){.op = DC_OP_PLAY,
                                             .effect = (uint16_t)dc_pack_find(pack, name),
                                             .handle = i + 1,
                                             .value_mask = 1,
                                             .values = {(float)alive / (float)emitters}});
    }
    for (int tick = 0; tick < WARM_TICKS; tick++) {
        dc_world_step(made.world);
    }
    dc_drawer_def drawing;
    dc_drawer_def_init(&drawing, sizeof drawing);
    drawing.tasks = tasks;
    bench_require(dc_drawer_create(&drawing, &made.drawer, &error), &error);
    return made;
}

static double time_rounds(const subject *of, work_kind kind, uint32_t rounds) {
    dc_draw_options options;
    dc_draw_options_init(&options, sizeof options);
    options.flags = DC_DRAW_INSTANCES;
    options.fraction = 0.5F;
    if (kind == FILLS_CULLED) {
        dc_camera_look_at(&options.camera, (dc_vec3){0, 0, 6}, (dc_vec3){0, 0, 0}, 60, 1);
    }
    double start = bench_wall_seconds();
    for (uint32_t round = 0; round < rounds; round++) {
        dc_error error;
        if (kind <= STEPS_AND_READS) {
            dc_world_step(of->world);
            for (uint32_t span = 0; kind == STEPS_AND_READS && span < dc_world_span_count(of->world); span++) {
                dc_world_span(of->world, span, &(dc_span){0});
            }
        } else {
            bench_require(dc_draw_fill(of->drawer, of->world, &options, &(dc_draw_list){0}, &error), &error);
        }
    }
    return (bench_wall_seconds() - start) / rounds;
}

/* Two worlds that share nothing, each on a thread of its own. That shows how much of a second core there is to have. */
typedef struct separate_work {
    subject subjects[2];
    work_kind kind;
    uint32_t rounds;
} separate_work;

static void work_separately(int item, int end, uint32_t worker, void *context) {
    (void)end, (void)worker;
    const separate_work *work = context;
    time_rounds(&work->subjects[item], work->kind, work->rounds);
}

static double time_separately(const dc_tasks *threads, separate_work *work) {
    double start = bench_wall_seconds();
    threads->enqueue(work_separately, 2, 1, work, threads->user);
    return (bench_wall_seconds() - start) / (2 * work->rounds);
}

static void close_subjects(const subject *subjects, size_t count) {
    for (size_t i = 0; i < count; i++) {
        dc_drawer_destroy(subjects[i].drawer);
        dc_world_destroy(subjects[i].world);
    }
}

static void compare(const char *workload, const dc_pack *pack, uint32_t alive, uint32_t emitters, work_kind kind,
                    double target) {
    double saved = 0;
    dc_tasks threads = open_two_threads();
    subject subjects[] = {
        open_subject(pack, alive, emitters, (dc_tasks){0}), open_subject(pack, alive, emitters, threads),
        open_subject(pack, alive, emitters, (dc_tasks){.enqueue = run_as_if_on_two, .user = &saved, .workers = 2})};
    uint32_t rounds = TICKS_OF_100000 * 100000 / alive;
    separate_work apart = {
        {open_subject(pack, alive, emitters, (dc_tasks){0}), open_subject(pack, alive, emitters, (dc_tasks){0})},
        kind,
        rounds};
    double alone[PAIRS], ratios[PAIRS], limits[PAIRS], separate[PAIRS], distances[PAIRS];
    for (int pair = 0; pair < PAIRS; pair++) {
        alone[pair] = time_rounds(&subjects[0], kind, rounds);
        ratios[pair] = alone[pair] / time_rounds(&subjects[1], kind, rounds);
        distances[pair] = time_between_cores(&threads);
        separate[pair] = alone[pair] / time_separately(&threads, &apart);
        saved = 0;
        double whole = time_rounds(&subjects[2], kind, rounds);
        limits[pair] = alone[pair] / (whole - saved / rounds);
    }
    if (dc_world_digest(subjects[0].world) != dc_world_digest(subjects[1].world)) {
        fprintf(stderr, "%s: the digests differ\n", workload);
        exit(1);
    }
    bench_row(workload, bench_median(ratios, PAIRS), "times as fast", target > 0 ? BENCH_AT_LEAST : BENCH_NO_TARGET,
              target, "%.1f us on one; critical path %.2f; separate worlds %.2f; %.0f ns between the cores",
              bench_median(alone, PAIRS) * 1e6, bench_median(limits, PAIRS), bench_median(separate, PAIRS),
              bench_median(distances, PAIRS) * 1e9);
    close_subjects(subjects, DC_COUNT(subjects));
    close_subjects(apart.subjects, DC_COUNT(apart.subjects));
    dc_threads_close(&threads);
}

int main(void) {
    bench_table("Two threads against one");
    if (!find_two_cores()) {
        bench_skip("100,000 particles", "there is only one core");
        return 0;
    }
    dc_pack *pack = bake_fountains();
    compare("stepping 100,000 particles in 50 emitters", pack, 100000, 50, STEPS, 1.6);
    compare("stepping 100,000 particles in one emitter", pack, 100000, 1, STEPS, 1.6);
    compare("the same with size and colour read every tick, 50 emitters", pack, 100000, 50, STEPS_AND_READS, 1.6);
    compare("the same, one emitter", pack, 100000, 1, STEPS_AND_READS, 1.6);
    compare("filling instances between ticks, 50 emitters", pack, 100000, 50, FILLS, 0);
    compare("the same, one emitter", pack, 100000, 1, FILLS, 0);
    compare("the same, with some out of view", pack, 100000, 1, FILLS_CULLED, 0);
    /* The two run the same code here, so the target only leaves room for the clock's noise. */
    compare("stepping a small world, 4,000 particles in 50 emitters", pack, 4000, 50, STEPS, 0.97);
    compare("filling it", pack, 4000, 50, FILLS, 0.97);
    dc_pack_destroy(pack);
    return 0;
}
