/* A bot match in the map that it was played in: whether particles keep to the level, and what that costs. */
#include "tests/bench/level/join.h"
#include "tests/bench/level/map.h"
#include "tests/bench/sim/scene.h"

#include "detcord/authority.h"
#include "lib/base/files/file.h"
#include "lib/base/map.h"
#include "lib/base/support.h"
#include "lib/sim/maths/maths.h"
#include "protocol/ingest/script.h"

#include <stdlib.h>

#define LEVELS BENCH_SHARED "/levels/"

enum { MOST_COMMANDS = 4096, TICKS = 12700, REPEATS = 5, MOST_ALIVE = 16384, MOST_BORN = 1 << 20 };

typedef struct match {
    const dc_pack *pack;
    dc_levels *levels;
    dc_command commands[MOST_COMMANDS];
    uint32_t ticks[MOST_COMMANDS];
    uint32_t count;
    uint64_t capped;
    double best[TICKS];
} match;

static void keep_command(void *user, const dc_output *output) {
    match *m = user;
    if (output->kind == DC_OUTPUT_COMMAND && m->count < MOST_COMMANDS) {
        m->ticks[m->count] = output->tick;
        m->commands[m->count++] = *output->command;
    }
}

/* Puts an event where a seeded shot from eye height lands, in the middle 40 m of a map that it was not played in. False
 * for a rocket's trail, whose moves would make no sense there. */
static bool transplant(dc_event *event, uint32_t number, const dc_level *level) {
    if (event->op != DC_EVENT_PLAY || strcmp(event->effect, "rocket_trail") == 0) {
        return false;
    }
    dc_level_info info;
    dc_level_get_info(level, &info);
    for (uint32_t key = dc_mix32(number);; key = dc_mix32(key + DC_GOLDEN)) {
        dc_vec3 eye = {info.origin.x + 40 * (dc_draw(key, 0) - 0.5),
                       info.low.y + (info.high.y - info.low.y) * dc_draw(key, 1),
                       info.origin.z + 40 * (dc_draw(key, 2) - 0.5)};
        dc_hit hit;
        if (!dc_level_cast(level, eye, (dc_vec3){eye.x, eye.y - 4, eye.z}, &hit)) {
            continue;
        }
        eye.y = fmin(eye.y, hit.at.y + 1.5);
        dc_vec3 aim = {eye.x + 60 * (dc_draw(key, 3) - 0.5), eye.y + 20 * (dc_draw(key, 4) - 0.6),
                       eye.z + 60 * (dc_draw(key, 5) - 0.5)};
        if (dc_level_cast(level, eye, aim, &hit)) {
            event->at = hit.at;
            dc_event_set_direction(event, hit.normal);
            dc_event_set_normal(event, hit.normal);
            return true;
        }
    }
}

/* With `thinned_alike` the cap takes no account of height, so that the level leaves the number of particles alone. With
 * `elsewhere` the events are moved into that map, whether the match is in it or not. */
static match *plan_match(const dc_pack *pack, dc_script *script, dc_level *level, bool thinned_alike,
                         const dc_level *elsewhere) {
    match *m = calloc(1, sizeof *m);
    dc_error error;
    m->pack = pack;
    bench_require(dc_levels_create(NULL, &m->levels, &error), &error);
    dc_authority_def def;
    dc_authority_def_init(&def, sizeof def);
    def.pack = pack;
    def.sink = keep_command;
    def.user = m;
    def.levels = m->levels;
    def.rules.cap_height = thinned_alike ? DC_MAX_UNITS : 0;
    dc_authority *authority = NULL;
    bench_require(dc_authority_create(&def, &authority, &error), &error);
    if (level) {
        bench_require(dc_levels_add(m->levels, "map", level, &error), &error);
        dc_event enter = {.size = sizeof enter, .op = DC_EVENT_LEVEL, .name = "map"};
        bench_require(dc_authority_submit(authority, &enter, 0, NULL, &error), &error);
    }
    for (uint32_t i = 0; i < dc_script_count(script); i++) {
        dc_script_line line;
        bench_require(dc_script_get(script, i, &line, &error), &error);
        bench_require(dc_authority_advance(authority, line.tick, &error), &error);
        if (!elsewhere || transplant(&line.message.event, i, elsewhere)) {
            bench_require(dc_authority_submit(authority, &line.message.event, 0, NULL, &error), &error);
        }
    }
    dc_authority_stats stats;
    dc_authority_get_stats(authority, &stats);
    m->capped = stats.capped;
    dc_authority_destroy(authority);
    return m;
}

static void free_match(match *m) {
    dc_levels_destroy(m->levels);
    free(m);
}

static dc_world *open_world(const match *m) {
    dc_world_def def;
    dc_world_def_init(&def, sizeof def);
    def.pack = m->pack;
    def.levels = m->levels;
    dc_profile_preset(&def.view.profile, "high");
    dc_world *world = NULL;
    dc_error error;
    bench_require(dc_world_create(&def, &world, &error), &error);
    return world;
}

static void run_tick(dc_world *world, const match *m, uint32_t *next) {
    for (; *next < m->count && m->ticks[*next] == dc_world_tick(world); ++*next) {
        scene_apply(world, m->commands[*next]);
    }
    dc_world_step(world);
    dc_world_clear_notices(world);
}

/* A run is deterministic, so each tick's best time over a few runs is its cost without the machine's noise. */
static double time_match(match *m) {
    dc_world *world = open_world(m);
    double mean = 0;
    for (uint32_t tick = 0, next = 0; tick < TICKS; tick++) {
        double start = bench_wall_seconds();
        run_tick(world, m, &next);
        double spent = bench_wall_seconds() - start;
        m->best[tick] = m->best[tick] == 0 ? spent : DC_MIN(m->best[tick], spent);
        mean += m->best[tick] / TICKS;
    }
    dc_world_destroy(world);
    return mean;
}

typedef struct trace {
    dc_vec3 at;
    bool crossed, rested;
} trace;

static void check_particles(const match *m, const mesh_map *faces) {
    static dc_particle alive[MOST_ALIVE];
    trace *traces = calloc(MOST_BORN, sizeof *traces);
    dc_map numbers = {0};
    dc_map_reserve(&numbers, NULL, MOST_BORN);
    uint32_t born = 0;
    uint32_t crossed = 0;
    uint32_t rested = 0;
    uint32_t unsupported = 0;
    dc_world *world = open_world(m);
    for (uint32_t next = 0; dc_world_tick(world) < TICKS;) {
        run_tick(world, m, &next);
        size_t count = dc_world_particles(world, NULL, alive, MOST_ALIVE);
        for (const dc_particle *p = alive; count <= MOST_ALIVE && p < alive + count && born < MOST_BORN; p++) {
            uint64_t name = dc_mix64(dc_mix64(p->handle, (uint64_t)p->emitter << 32), p->id);
            if (dc_map_get(&numbers, name) == DC_NONE) {
                traces[born].at = p->at;
                dc_map_put(&numbers, name, born++);
            }
            trace *t = &traces[dc_map_get(&numbers, name)];
            bool still = t->at.x == p->at.x && t->at.y == p->at.y && t->at.z == p->at.z;
            if (!still && !t->crossed && map_crosses(faces, t->at, p->at)) {
                t->crossed = true;
                crossed++;
            }
            if (still && !t->rested && p->age > 1 && (p->pool == DC_POOL_CHUNKS || p->pool == DC_POOL_DEBRIS)) {
                t->rested = true;
                rested++;
                unsupported += !map_crosses(faces, p->at, (dc_vec3){p->at.x, p->at.y - p->size - 0.05, p->at.z});
            }
            t->at = p->at;
        }
    }
    bench_row("particles that pass through a face", 100.0 * crossed / born, "%", BENCH_AT_MOST, 0.5,
              "%u of %u, each followed tick by tick through the OBJ file's triangles", crossed, born);
    bench_row("debris at rest with no face under it", 100.0 * unsupported / rested, "%", BENCH_AT_MOST, 1,
              "%u of %u; within its size and 5 cm", unsupported, rested);
    dc_world_destroy(world);
    dc_map_free(&numbers, NULL);
    free(traces);
}

static void time_baking(const mesh_map *maps[2], double best[2]) {
    for (int repeat = 0; repeat < 2 * 3 * REPEATS; repeat++) {
        double start = bench_cpu_seconds();
        dc_level_destroy(map_bake(maps[repeat % 2]));
        double spent = bench_cpu_seconds() - start;
        best[repeat % 2] = repeat < 2 ? spent : DC_MIN(best[repeat % 2], spent);
    }
}

static void report_size(const char *on_disk, const char *in_memory, const dc_level *level) {
    dc_level_info info;
    size_t size = 0;
    dc_level_get_info(level, &info);
    dc_level_bytes(level, &size);
    bench_row(on_disk, (double)size / info.triangle_count, "bytes a triangle", BENCH_AT_MOST, 16, "%u triangles",
              info.triangle_count);
    bench_row(in_memory, (double)info.memory / info.triangle_count, "bytes a triangle", BENCH_AT_MOST, 200,
              "all that it holds; 4 MB more are allowed");
}

/* Lines at eye height through a screen in the map's lower hall, a second apart while it is thick. */
static void time_sight(match *m, double tick) {
    enum { LINES = 64, SECONDS = 8 };
    const dc_vec3 middle = {-6, -1.9, -16};
    dc_world *world = open_world(m);
    scene_apply(world, m->commands[0]);
    dc_command screen = {.op = DC_OP_PLAY, .handle = 1, .effect = (uint16_t)dc_pack_find(m->pack, "smoke_screen")};
    dc_quantise_position(middle, screen.at);
    scene_apply(world, screen);
    double mean = 0;
    double hidden = 0;
    for (uint32_t line = 0; line < LINES * SECONDS; line++) {
        while (dc_world_tick(world) < (3 + line / LINES) * DC_TICK_RATE) {
            dc_world_step(world);
        }
        double x = 5 * dc_cos((float)line / LINES);
        double z = 5 * dc_sin((float)line / LINES);
        double best = 1;
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            double start = bench_wall_seconds();
            dc_sight sight = dc_world_sight(world, (dc_vec3){middle.x - x, middle.y + 1.5, middle.z - z},
                                            (dc_vec3){middle.x + x, middle.y + 1.5, middle.z + z});
            best = fmin(best, bench_wall_seconds() - start);
            hidden += (double)sight.smoke / (LINES * SECONDS * REPEATS);
        }
        mean += best / (LINES * SECONDS);
    }
    bench_row("sight through one smoke screen", mean / tick, "ticks' time", BENCH_AT_MOST, 0.25,
              "%.2f us; the lines are %.0f%% hidden", mean * 1e6, hidden * 100);
    dc_world_destroy(world);
}

static void bench_aggressor(const dc_pack *pack, dc_script *script, mesh_map *faces) {
    mesh_map cut = map_cut(faces);
    dc_level *levels[3] = {NULL, map_bake(faces), map_bake(&cut)};
    match *matches[3];
    double ticks[3];
    for (int i = 0; i < 3 * REPEATS; i++) {
        matches[i % 3] = i < 3 ? plan_match(pack, script, levels[i], true, NULL) : matches[i % 3];
        ticks[i % 3] = time_match(matches[i % 3]);
    }
    bench_row("a tick, against the same match with no level", ticks[1] / ticks[0], "times", BENCH_AT_MOST, 2,
              "%.1f us against %.1f, with the same explosions thinned", ticks[1] * 1e6, ticks[0] * 1e6);
    bench_row("the map in ten times the triangles: a tick", ticks[2] / ticks[1], "times", BENCH_AT_MOST, 1.3, "%.1f us",
              ticks[2] * 1e6);
    double baking[2];
    time_baking((const mesh_map *[2]){faces, &cut}, baking);
    bench_row("the same: baking", baking[1] / baking[0], "times", BENCH_AT_MOST, 12, "%.1f ms against %.2f",
              baking[1] * 1e3, baking[0] * 1e3);
    time_sight(matches[1], ticks[1]);
    report_size("aggressor, baked: on disk", "the same: in memory", levels[1]);
    match *usual = plan_match(pack, script, levels[1], false, NULL);
    bench_row("explosions that the area cap thins in the level", (double)usual->capped, "of 246", BENCH_NO_TARGET, 0,
              "%u if it ignores height", (unsigned)matches[0]->capped);
    map_index(faces);
    check_particles(usual, faces);
    free_match(usual);
    for (int i = 0; i < 3; i++) {
        free_match(matches[i]);
        dc_level_destroy(levels[i]);
    }
    map_free(&cut);
}

static void time_elsewhere(const dc_pack *pack, dc_script *script, dc_level *level) {
    match *matches[2] = {plan_match(pack, script, NULL, true, level), plan_match(pack, script, level, true, level)};
    double ticks[2];
    for (int i = 0; i < 2 * REPEATS; i++) {
        ticks[i % 2] = time_match(matches[i % 2]);
    }
    bench_row("the same shots scattered over ctf_inyard: a tick, against no level", ticks[1] / ticks[0], "times",
              BENCH_NO_TARGET, 0, "%.1f us against %.1f", ticks[1] * 1e6, ticks[0] * 1e6);
    free_match(matches[0]);
    free_match(matches[1]);
}

static void bench_inyard(const dc_pack *pack, dc_script *script, const mesh_map *faces) {
    dc_level *level = map_bake(faces);
    time_elsewhere(pack, script, level);
    report_size("ctf_inyard, baked: on disk", "the same: in memory", level);
    double samples[3 * REPEATS];
    for (size_t i = 0; i < DC_COUNT(samples); i++) {
        samples[i] = join_longest_update(pack, level);
    }
    double loading = bench_median(samples, DC_COUNT(samples));
    double tick = bench_barrage_tick(pack);
    bench_row("the same: a joining client's longest update", loading / tick, "ticks of the barrage", BENCH_AT_MOST, 50,
              "%.2f ms against %.1f us", loading * 1e3, tick * 1e6);
    dc_level_destroy(level);
}

int main(void) {
    bench_table("Levels");
    mesh_map aggressor = {0};
    mesh_map inyard = {0};
    dc_bytes text = {0};
    dc_bytes effects = {0};
    if (dc_read_file(LEVELS "aggressor.jsonl", DC_MAX_SCRIPT_BYTES, NULL, &text, NULL) == DC_OK &&
        dc_read_file(LEVELS "aggressor-effects.json", DC_MAX_SCRIPT_BYTES, NULL, &effects, NULL) == DC_OK &&
        map_read(LEVELS "aggressor.obj", &aggressor) && map_read(LEVELS "ctf_inyard.obj", &inyard)) {
        dc_script *script = NULL;
        dc_error error;
        bench_require(dc_script_read(text.data, text.size, "aggressor", NULL, &script, &error), &error);
        char *patch = strndup((const char *)effects.data, effects.size);
        dc_pack *pack = scene_pack(patch, false);
        bench_aggressor(pack, script, &aggressor);
        bench_inyard(pack, script, &inyard);
        dc_pack_destroy(pack);
        dc_script_destroy(script);
        free(patch);
    } else {
        bench_skip("a match in a real map", "../shared/levels is missing");
    }
    dc_bytes_free(&text);
    dc_bytes_free(&effects);
    map_free(&aggressor);
    map_free(&inyard);
    return 0;
}
