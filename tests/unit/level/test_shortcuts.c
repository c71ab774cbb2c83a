/* Shortlists and free boxes only save time: a world without them, which casts every move from the root of the tree, has
 * the same particles. */
#include "tests/unit/level/site.h"

#include "lib/sim/kernel/free_box.h"
#include "lib/sim/world/world_state.h"

enum { TICKS = 90 };

static const char recipes[] = JSON({
    "mess" : {
        "emitters" : {
            "sparks" : {
                "count" : 120,
                "shape" : {"kind" : "sphere", "radius" : 1},
                "speed" : [ 1, 90 ],
                "gravity" : 9.8,
                "life" : [ 0.5, 2 ]
            },
            "rubble" : {
                "count" : 60,
                "shape" : {"kind" : "point", "angle" : 180},
                "speed" : [ 0.5, 6 ],
                "gravity" : 9.8,
                "life" : 2,
                "size" : 0.1,
                "ground" : {"mode" : "bounce", "clearance" : 0.5}
            },
            "smoke" : {
                "count" : 60,
                "shape" : {"kind" : "sphere", "radius" : 0.5},
                "speed" : [ 0, 8 ],
                "buoyancy" : 3,
                "drag" : 1,
                "life" : 2,
                "size" : [ 0.1, 3 ],
                "carried" : true
            },
            "riders" :
                {"count" : 30, "shape" : {"kind" : "sphere", "radius" : 1}, "speed" : 9, "life" : 2, "space" : "local"}
        }
    },
    "strays" : {
        "emitters" : {
            "a" : {
                "count" : 500,
                "offset" : [ -5000, 0, 0 ],
                "shape" : {"kind" : "box", "size" : [ 4, 1, 1 ]},
                "velocity" : [ [ -40, -20 ], 0, 0 ],
                "life" : 2
            }
        }
    },
    "puck" : {"emitters" : {"a" : {"count" : 1, "velocity" : [ 0.5, 0.25, 0 ], "life" : 9}}}
});

static dc_vec3 scattered(uint32_t key, uint32_t slot, double size) {
    return V((dc_draw(key, slot) - 0.5) * size, (dc_draw(key, slot + 1) - 0.5) * size,
             (dc_draw(key, slot + 2) - 0.5) * size);
}

/* Crates and slanted panels in a room, more of them than one shortlist holds, over a slanted floor 8 km wide. */
static void build_clutter(site *s, uint32_t seed, double x) {
    *s = (site){0};
    site_box(s, V(x - 7, -7, -7), V(x + 7, 7, 7));
    site_quad(s, V(x - 4000, -405, -4000), V(8000, 500, 0), V(0, 300, 8000));
    for (uint32_t i = 0; i < 120; i++) {
        uint32_t key = dc_mix32(seed * 1000 + i);
        dc_vec3 at = scattered(key, 0, 12);
        at.x += x;
        s->part = i == 0 ? "door" : NULL;
        if (i % 6 == 0) {
            site_box(s, at, V(at.x + 0.3 + dc_draw(key, 3), at.y + 0.3 + dc_draw(key, 4), at.z + 1));
        } else if (i % 6 == 1) {
            /* Two skins that part by a few millimetres, or by several centimetres. */
            dc_vec3 side = scattered(key, 3, 6);
            dc_vec3 other = scattered(key, 6, 6);
            site_quad(s, at, side, other);
            site_quad(s, at, side, V(other.x, other.y + (i % 4 == 1 ? 0.004 : 0.06), other.z));
        } else {
            site_quad(s, at, scattered(key, 3, 4), scattered(key, 6, 4));
        }
    }
}

static void run_clutter(stage *on, const site *s, uint32_t seed, double x, uint64_t digests[TICKS]) {
    on->handles = 0;
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        if (tick % 16 == 0) {
            dc_vec3 at = scattered(dc_mix32(seed + tick), 9, 10);
            stage_play(on, "mess", x + at.x, at.y, at.z);
        }
        if (tick % 16 == 9) {
            dc_command jump = {.op = DC_OP_MOVE, .handle = on->handles, .fields = DC_HAS_AT};
            dc_vec3 at = scattered(dc_mix32(seed + tick), 9, 10);
            dc_quantise_position(V(x + at.x, at.y, at.z), jump.at);
            stage_apply(on, jump);
            stage_apply(on, (dc_command){.op = DC_OP_PUSH,
                                         .at = {jump.at[0], jump.at[1], jump.at[2]},
                                         .radius = UNITS(9),
                                         .speed = 300});
        }
        if (tick > TICKS / 2) {
            stage_apply(on, site_part(s, "door", &V(tick * 0.02, 0, 0), true));
        }
        stage_run(on, 1);
        digests[tick] = dc_world_digest(on->world);
    }
}

/* False if this CPU cannot run the kernel. */
static bool start_again(stage *on, const site *s, dc_kernel kernel) {
    if (!dc_kernel_available(kernel)) {
        return false;
    }
    on->def.view.kernel = kernel;
    stage_reset(on);
    stage_apply(on, dc_level_command(dc_level_hash(s->level)));
    return true;
}

START_TEST(every_kernel_gives_what_a_world_without_shortlists_gives) {
    for (uint32_t seed = 0; seed < 4; seed++) {
        static site s;
        double x = seed % 2 ? -50000 : 0;
        build_clutter(&s, seed, x);
        stage on = site_stage(&s, recipes);
        uint64_t expected[TICKS];
        dc_box_cache *cache = on.world->scene.boxes;
        ck_assert_ptr_nonnull(cache);
        on.world->scene.boxes = NULL;
        run_clutter(&on, &s, seed, x, expected);
        on.world->scene.boxes = cache;
        for (dc_kernel kernel = DC_KERNEL_SCALAR; dc_kernel_name(kernel); kernel++) {
            if (!start_again(&on, &s, kernel)) {
                continue;
            }
            uint64_t digests[TICKS];
            run_clutter(&on, &s, seed, x, digests);
            for (uint32_t tick = 0; tick < TICKS; tick++) {
                ck_assert_msg(digests[tick] == expected[tick], "seed %u, %s, tick %u", seed, dc_kernel_name(kernel),
                              tick);
            }
        }
        site_close(&s, &on);
    }
}

static uint64_t run_strays(stage *on, const site *s) {
    stage_play(on, "strays", 10000, 0, 0);
    for (int tick = 0; tick < 9; tick++) {
        stage_apply(on, site_part(s, "door", &V(0, -50, 0), tick % 3 == 2));
        stage_run(on, 1);
    }
    return dc_world_digest(on->world);
}

/* So far from its effect's origin, a box is rounded so much that it need not hold its particle. */
START_TEST(a_part_that_appears_between_a_particle_and_its_box_stops_it) {
    static site s;
    site_quad(&s, V(4997.5, -2, -2), V(0, 4, 0), V(0, 0, 4));
    s.part = "door";
    site_quad(&s, V(4998.7, 48, -2), V(0, 4, 0), V(0, 0, 4));
    stage on = site_stage(&s, recipes);
    dc_box_cache *cache = on.world->scene.boxes;
    on.world->scene.boxes = NULL;
    uint64_t expected = run_strays(&on, &s);
    on.world->scene.boxes = cache;
    for (dc_kernel kernel = DC_KERNEL_SCALAR; dc_kernel_name(kernel); kernel++) {
        ck_assert_msg(!start_again(&on, &s, kernel) || run_strays(&on, &s) == expected, "%s", dc_kernel_name(kernel));
    }
    site_close(&s, &on);
}

START_TEST(the_shortlists_of_one_level_are_not_used_in_the_next) {
    static site open;
    static site walled;
    site_quad(&open, V(-9, -5, -9), V(18, 0, 0), V(0, 0, 18));
    site_box(&walled, V(-2, -2, -2), V(2, 2, 2));
    site_bake(&walled);
    stage on = site_stage(&open, recipes);
    ck_assert_int_eq(dc_levels_add(open.levels, "walled", walled.level, NULL), DC_OK);
    stage_play(&on, "mess", 0, 0, 0);
    stage_run(&on, 30);
    stage_apply(&on, dc_level_command(dc_level_hash(walled.level)));
    stage_play(&on, "mess", 0, 0, 0);
    stage_run(&on, 25);
    size_t count = stage_look(&on);
    ck_assert_uint_eq(count, 270);
    for (const dc_particle *p = on.particles; p < on.particles + count; p++) {
        ck_assert(fabs(p->at.x) < 2 && fabs(p->at.y) < 2 && fabs(p->at.z) < 2);
    }
    site_close(&open, &on);
    site_close(&walled, NULL);
}

START_TEST(a_particle_that_skims_a_slope_keeps_its_box) {
    static site s;
    site_quad(&s, V(-20, -10.05, -20), V(40, 20, 0), V(0, 0, 40));
    stage on = site_stage(&s, recipes);
    for (dc_kernel kernel = DC_KERNEL_SCALAR; dc_kernel_name(kernel); kernel++) {
        if (!start_again(&on, &s, kernel)) {
            continue;
        }
        stage_play(&on, "puck", 0, 0, 0);
        uint32_t boxes = 0;
        dc_free_box last = {0};
        for (int tick = 0; tick < 8 * DC_TICK_RATE; tick++) {
            stage_run(&on, 1);
            uint32_t emitter = 0;
            const dc_batch *batch = dc_world_batch(on.world, 0, &emitter);
            dc_free_box box = dc_box_read(dc_words(batch, on.world->pack->plans[emitter].free_box), batch->stride);
            const float at[3] = {*dc_floats(batch, DC_COLUMN_X), *dc_floats(batch, DC_COLUMN_Y), 0};
            ck_assert(dc_box_holds(&box, at));
            ck_assert(!dc_box_holds(&box, (const float[3]){at[0], at[1] - 0.05F, 0}));
            boxes += memcmp(&box, &last, sizeof box) != 0;
            last = box;
        }
        /* It has gone 4 m, at 5 cm over the slope. Boxes with no plane would be 10 cm long. */
        ck_assert_uint_le(boxes, 4);
    }
    site_close(&s, &on);
}

STAGE_SUITE("shortcuts", every_kernel_gives_what_a_world_without_shortlists_gives,
            a_part_that_appears_between_a_particle_and_its_box_stops_it,
            the_shortlists_of_one_level_are_not_used_in_the_next, a_particle_that_skims_a_slope_keeps_its_box)
