/* A small fixed scene that uses every shape and motion, and so most of the arithmetic. */
#include "lib/sim/world/selftest.h"

#include "lib/base/support.h"
#include "lib/sim/world/world_state.h"

/* The scene's digest in each pack format, from 1. */
static const uint64_t expected[DC_PACK_FORMAT] = {0x6F733CB6859D4F11U, 0x165E92507B46C67AU};

enum { EMITTERS = 11, TICKS = 24 }; /* one emitter for each shape of format 1 */
enum { LATER_TICKS = 8 };           /* fewer, since every new client and hub runs the later formats */

static void vary(dc_emitter *emitter, uint32_t index) {
    const dc_curve curve = {{0, 2}, {2, 1}};
    dc_emitter_defaults(emitter);
    emitter->name = index;
    emitter->flags = DC_EMITTER_ROTATES | (index % 2 ? DC_EMITTER_CARRIED : DC_EMITTER_LOCAL_FORCE);
    emitter->emission.bursts = (dc_slice){0, 1};
    emitter->emission.rate.value = 45;
    emitter->shape = (dc_shape){index, {{0.7F}, {0.3F}, {1.1F}}, {0.1F}, 0.6F, 1, .cells = {3, 2, 2}};
    emitter->birth.life = (dc_range){{0.1F}, {0.5F}};
    emitter->birth.speed = (dc_range){{1.3F}, {0, 1}};
    emitter->birth.scatter.value = 0.2F;
    emitter->look = (dc_look){.size_curve = curve, .color = {{0, 1}}, .heat = 0.7F, .heat_curve = curve};
    dc_motion *motion = &emitter->motion;
    motion->gravity = 9.8F;
    motion->drag = 0.7F;
    motion->spin[1] = 1.9F;
    motion->ground = index % 3 ? DC_GROUND_BOUNCE : DC_GROUND_PASS;
    motion->bounce = motion->friction = 0.4F;
    motion->turbulence_frequency = motion->flutter_frequency = motion->noise_frequency = motion->roll_frequency = 1.7F;
    float *strengths[] = {&motion->turbulence, &motion->attraction, &motion->limit, &motion->wind,
                          &motion->flutter,    &motion->noise,      &motion->roll,  &motion->orbit,
                          &motion->force[0],   &motion->drift[2]};
    if (index < DC_COUNT(strengths)) {
        *strengths[index] = 1.3F;
    }
}

static dc_status make_pack(uint32_t format, const dc_allocator *allocator, dc_pack **pack, dc_error *error) {
    static const dc_key keys[] = {{0, 0.2F, 2.3F}, {0.3F, 1.1F, -0.7F}, {0, 0.9F, 0.1F}};
    static const dc_color_key color = {0, {1, 0.8F, 0.3F, 1}, {-0.3F, -0.6F, -0.2F, -1}};
    static const dc_burst burst = {0, 0, 1, 1, {{17}, {23}}};
    static const uint32_t code[] = {DC_X_END, DC_X_RANDOM, 0,        DC_X_EXP, DC_X_TIME,
                                    DC_X_COS, DC_X_SQRT,   DC_X_ADD, DC_X_END};
    static const uint32_t corners[] = {0, 1, 2};
    static const dc_vertex vertices[] = {{0, 0, 0}, {1, 0.3F, 0}, {0, 0.1F, 1}};
    static const dc_mesh mesh = {0, {0, 3}, {0, 3}};
    static const dc_effect effect = {.axis = 1, .emitters = {0, EMITTERS}, .cues = {0, 2}};
    static const char names[EMITTERS + 2] = "\0abcdefghijk";
    dc_emitter emitters[EMITTERS];
    for (uint32_t i = 0; i < EMITTERS; i++) {
        vary(&emitters[i], i);
    }
    dc_cue cues[2];
    dc_cue_defaults(&cues[0], DC_CUE_CRATER);
    dc_cue_defaults(&cues[1], DC_CUE_SHOCK);
    for (int i = 0; i < 3; i++) {
        cues[0].figure[i].value = cues[1].figure[i].value = 1.7F / (float)(i * i + 1);
    }
    const dc_tables tables = {.format = format,
                              .effects = &effect,
                              .effects_count = 1,
                              .emitters = emitters,
                              .emitters_count = EMITTERS,
                              .bursts = &burst,
                              .bursts_count = 1,
                              .cues = cues,
                              .cues_count = 2,
                              .keys = keys,
                              .keys_count = 3,
                              .color_keys = &color,
                              .color_keys_count = 1,
                              .code = code,
                              .code_count = DC_COUNT(code),
                              .words = corners,
                              .words_count = 3,
                              .meshes = &mesh,
                              .meshes_count = 1,
                              .vertices = vertices,
                              .vertices_count = 3,
                              .strings = names,
                              .strings_count = sizeof names};
    dc_bytes bytes;
    DC_TRY(dc_pack_write(&tables, allocator, &bytes, error));
    dc_status status = dc_pack_load(bytes.data, bytes.size, allocator, pack, error);
    dc_bytes_free(&bytes);
    return status;
}

static dc_status play_flying(dc_world *world, dc_error *error) {
    dc_command play = {.op = DC_OP_PLAY, .handle = 2, .at = {-90, 70, 11}};
    (void)dc_command_set(&play, DC_HAS_VELOCITY, (const int32_t[DC_MAX_FIELD_PARTS]){7300, 1100, -2900});
    (void)dc_command_set(&play, DC_HAS_ACCELERATION, (const int32_t[DC_MAX_FIELD_PARTS]){130, -9810, 70});
    (void)dc_command_set(&play, DC_HAS_TO, (const int32_t[DC_MAX_FIELD_PARTS]){610, 33, -170});
    (void)dc_command_set(&play, DC_HAS_COLOR, (const int32_t[DC_MAX_FIELD_PARTS]){230, 90, 17, 200});
    return dc_world_apply(world, &play, error);
}

static dc_status run_scene(const dc_pack *pack, dc_kernel kernel, const dc_allocator *allocator, uint64_t *digest,
                           dc_error *error) {
    dc_world_def def;
    dc_world_def_init(&def, sizeof def);
    def.pack = pack;
    def.view.kernel = kernel;
    def.allocator = allocator ? *allocator : def.allocator;
    if (dc_pack_format(pack) > 1) {
        dc_profile_from_budget(&def.view.profile, 400);
    }
    def.view.profile.capacity[DC_POOL_NORMAL] = 200;
    def.notice_capacity = 0;
    dc_world *world = NULL;
    DC_TRY(dc_world_create(&def, &world, error));
    const dc_enclosure room = {{0, 30, 0}, {50, 40, 60}, {1000, 2000, 3000, 15000}, 9000};
    const dc_command commands[] = {
        {.op = DC_OP_ENCLOSE, .enclosure = &room},
        {.op = DC_OP_PLAY, .handle = 1, .at = {3, 19, -7}, .fields = DC_HAS_DIRECTION, .direction = {40, -25}}};
    dc_status status = DC_OK;
    for (size_t i = 0; i < DC_COUNT(commands) && status == DC_OK; i++) {
        status = dc_world_apply(world, &commands[i], error);
    }
    if (status == DC_OK && dc_pack_format(pack) > 1) {
        status = play_flying(world, error);
    }
    *digest = 0;
    for (int tick = 0; tick < (dc_pack_format(pack) > 1 ? LATER_TICKS : TICKS); tick++) {
        dc_world_step(world);
        *digest = dc_mix64(*digest, dc_world_digest(world));
    }
    dc_world_destroy(world);
    return status;
}

DC_NOINLINE static dc_status run_all(uint32_t format, uint64_t *best, dc_error *error) {
    dc_pack *pack = NULL;
    DC_TRY(make_pack(format, NULL, &pack, error));
    dc_status status = DC_OK;
    for (int kernel = DC_KERNEL_SCALAR; kernel < DC_KERNEL_COUNT; kernel++) {
        if (!dc_kernel_available((dc_kernel)kernel)) {
            continue;
        }
        dc_status ran = run_scene(pack, (dc_kernel)kernel, NULL, best, error);
        if (ran != DC_OK) {
            status = ran;
            break;
        }
        if (*best != expected[format - 1]) {
            status = DC_FAIL(
                error, DC_MISMATCH,
                "the %s kernel's arithmetic is wrong in this build (digest %08lx%08lx); build detcord with "
                "-ffp-contract=off and without fast maths",
                dc_kernel_name((dc_kernel)kernel), (unsigned long)(*best >> 32), (unsigned long)(*best & UINT32_MAX));
        }
    }
    dc_pack_destroy(pack);
    return status;
}

dc_status dc_selftest(uint64_t *digest, dc_error *error) {
    uint64_t best = 0;
    dc_float_mode mode = dc_float_enter();
    dc_status status = run_all(1, &best, error);
    for (uint32_t format = 2; format <= DC_PACK_FORMAT && status == DC_OK; format++) {
        uint64_t later = 0;
        status = run_all(format, &later, error);
    }
    dc_float_leave(mode);
    if (digest) {
        *digest = best;
    }
    return status;
}

DC_NOINLINE static dc_status run_best(uint32_t format, const dc_allocator *allocator, uint64_t *digest,
                                      dc_error *error) {
    dc_pack *pack = NULL;
    DC_TRY(make_pack(format, allocator, &pack, error));
    dc_status status = run_scene(pack, DC_KERNEL_BEST, allocator, digest, error);
    dc_pack_destroy(pack);
    return status;
}

dc_status dc_selftest_digest(uint32_t format, const dc_allocator *allocator, uint64_t *digest, dc_error *error) {
    dc_float_mode mode = dc_float_enter();
    dc_status status = run_best(format, allocator, digest, error);
    dc_float_leave(mode);
    return status;
}
