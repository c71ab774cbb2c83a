/* One frame: lists what there is to draw, puts it in order, and has each emitter written. */
#include "lib/draw/figures.h"

enum {
    KNOWN_FLAGS = DC_DRAW_INSTANCES | DC_DRAW_NO_MARKS | DC_DRAW_NO_WEATHER | DC_DRAW_CULL_EFFECTS | DC_DRAW_STAND_INS |
                  DC_DRAW_DISTORTION | DC_DRAW_STILL
};

static const dc_draw_options standard_options = {
    .size = sizeof(dc_draw_options),
    .camera = {.right = {1, 0, 0}, .up = {0, 1, 0}, .forward = {0, 0, -1}, .aspect = 1.0F},
    .fraction = 1.0F};

void dc_draw_options_init(dc_draw_options *options, size_t size) {
    dc_def_export(options, size, &standard_options, sizeof standard_options);
}

dc_builtin dc_draw_builtin(const dc_tables *tables, uint32_t texture, dc_builtin otherwise) {
    if (texture >= tables->textures_count) {
        return otherwise;
    }
    uint32_t named = dc_builtin_find(tables->strings + tables->textures[texture].name);
    return named != DC_NONE ? (dc_builtin)named : otherwise;
}

static float form_extent(const dc_plan *plan) {
    const dc_drawing *drawing = &plan->emitter->drawing;
    if (drawing->form != DC_FORM_MESH || drawing->mesh >= plan->tables->meshes_count) {
        return drawing->form == DC_FORM_RING ? 0.5F : 0.7072F;
    }
    dc_slice vertices = plan->tables->meshes[drawing->mesh].vertices;
    float farthest = 0.0F;
    for (uint32_t index = 0; index < vertices.count; index++) {
        const dc_vertex *vertex = &plan->tables->vertices[vertices.first + index];
        farthest = dc_maxf(farthest, vertex->x * vertex->x + vertex->y * vertex->y + vertex->z * vertex->z);
    }
    return sqrtf(farthest);
}

float dc_draw_extent(const dc_plan *plan) {
    float extent = form_extent(plan);
    return plan->rig ? dc_rig_extent(plan->tables, plan->rig, (float)plan->longest_life * DC_DT, extent) : extent;
}

/* Weather and glimpses keep no past positions, so their trails are streaks. */
static bool is_sprite(const dc_draw_job *job) {
    uint32_t form = job->plan->emitter->drawing.form;
    return (form <= DC_FORM_STREAK && !dc_is_figure(job->plan)) || (form == DC_FORM_TRAIL && job->particles == NULL);
}

/* A quarter of one blob would show as a square, so four tiles get a stand-in of their own. */
static bool has_four_tiles(const dc_drawing *drawing) {
    return drawing->atlas_columns == 2 && drawing->atlas_rows == 2 && drawing->form != DC_FORM_MESH;
}

static bool shows_tiles(const dc_drawer *drawer, const dc_drawing *drawing) {
    dc_texture_info info;
    return !(drawer->options.flags & DC_DRAW_STAND_INS) || has_four_tiles(drawing) ||
           (dc_pack_texture(drawer->ledger->pack, drawing->texture, &info) &&
            (info.image != NULL || dc_builtin_find(info.name) != DC_NONE));
}

static dc_draw_batch describe(const dc_drawer *drawer, const dc_draw_job *job) {
    static const dc_builtin standard[DC_FORM_COUNT] = {
        [DC_FORM_BILLBOARD] = DC_TEXTURE_SOFT, [DC_FORM_HORIZONTAL] = DC_TEXTURE_SOFT,
        [DC_FORM_VERTICAL] = DC_TEXTURE_SOFT,  [DC_FORM_STREAK] = DC_TEXTURE_SPARK,
        [DC_FORM_TRAIL] = DC_TEXTURE_BAND,     [DC_FORM_MESH] = DC_TEXTURE_WHITE,
        [DC_FORM_RING] = DC_TEXTURE_BAND,      [DC_FORM_DECAL] = DC_TEXTURE_SOFT,
        [DC_FORM_BEAM] = DC_TEXTURE_BAND};
    const dc_drawing *drawing = &job->plan->emitter->drawing;
    dc_builtin stand_in = has_four_tiles(drawing) ? DC_TEXTURE_PUFF_2X2 : standard[drawing->form];
    dc_draw_batch call = {.kind = DC_BATCH_QUADS,
                          .form = drawing->form == DC_FORM_DECAL ? DC_FORM_DECAL : DC_FORM_BILLBOARD,
                          .blend = (dc_blend)drawing->blend,
                          .faces = (dc_faces)drawing->faces,
                          .order = drawing->order,
                          .texture = drawing->texture,
                          .builtin = dc_draw_builtin(job->plan->tables, drawing->texture, stand_in),
                          .mesh = DC_NONE,
                          .atlas_columns = 1,
                          .atlas_rows = 1,
                          .lit = (job->plan->emitter->flags & DC_EMITTER_LIT) != 0};
    if (drawing->form == DC_FORM_MESH) {
        call.kind = DC_BATCH_MESHES;
        call.mesh = drawing->mesh;
    } else if (drawer->options.flags & DC_DRAW_INSTANCES && is_sprite(job)) {
        call.kind = DC_BATCH_INSTANCES;
    }
    if (call.kind != DC_BATCH_QUADS) {
        call.form = drawing->form == DC_FORM_TRAIL ? DC_FORM_STREAK : (dc_form)drawing->form;
        call.atlas_columns = job->tiles_across;
        call.atlas_rows = job->tiles_down;
    }
    if (job->plan->rig) {
        dc_describe_rig(job, &call);
    }
    return call;
}

static bool add_job(dc_drawer *drawer, dc_draw_job job) {
    if (!DC_DRAW_RESERVE(drawer, jobs, drawer->job_count + 1)) {
        return false;
    }
    const dc_drawing *drawing = &job.plan->emitter->drawing;
    bool tiled = shows_tiles(drawer, drawing);
    job.tiles_across = tiled ? DC_MAX(drawing->atlas_columns, 1) : 1;
    job.tiles_down = tiled ? DC_MAX(drawing->atlas_rows, 1) : 1;
    job.call = describe(drawer, &job);
    drawer->jobs[drawer->job_count++] = job;
    return true;
}

static void list_emitters(dc_drawer *drawer, const dc_world *world) {
    for (uint32_t span = 0, count = dc_world_span_count(world); span < count; span++) {
        uint32_t emitter;
        const dc_batch *particles = dc_world_batch(world, span, &emitter);
        const dc_plan *plan = &drawer->ledger->pack->plans[emitter];
        if (particles->count > 0 && !dc_rig_hides(plan, drawer->options.flags)) {
            add_job(drawer, (dc_draw_job){.plan = plan, .particles = particles, .count = particles->count});
        }
    }
}

void dc_draw_list_speck(dc_drawer *drawer, const dc_plan *plan, const dc_glimpse *glimpse, const dc_speck *speck) {
    const dc_draw_job *last = drawer->job_count > 0 ? &drawer->jobs[drawer->job_count - 1] : NULL;
    bool joins_last = last != NULL && last->plan == plan && last->particles == NULL &&
                      (glimpse == NULL || (last->glimpse != NULL && last->glimpse->handle == glimpse->handle));
    if (DC_DRAW_RESERVE(drawer, drops, drawer->drop_count + 1) &&
        (joins_last || add_job(drawer, (dc_draw_job){.plan = plan, .first = drawer->drop_count, .glimpse = glimpse}))) {
        drawer->jobs[drawer->job_count - 1].count++;
        drawer->drops[drawer->drop_count++] = *speck;
    }
}

static uint32_t pack_channels(float low, float high) {
    return (uint32_t)dc_round(dc_clampf(low * DC_COLOR_ONE, 0.0F, 65535.0F)) |
           (uint32_t)dc_round(dc_clampf(high * DC_COLOR_ONE, 0.0F, 65535.0F)) << 16;
}

static void list_drop(void *user, uint32_t slot, const dc_particle *drop) {
    dc_drawer *drawer = user;
    const dc_plan *plan = &drawer->ledger->pack->plans[drop->emitter];
    const dc_vec3 *eye = &drawer->options.camera.eye;
    const dc_speck speck = {
        .at = {(float)(drop->at.x - eye->x), (float)(drop->at.y - eye->y), (float)(drop->at.z - eye->z)},
        .velocity = {drop->velocity[0], drop->velocity[1], drop->velocity[2]},
        .size = drop->size,
        .angle = drop->angle,
        .life_share = (float)drop->age / (float)DC_MAX(drop->life, 1),
        .longest = FLT_MAX,
        .red_green = pack_channels(drop->color[0], drop->color[1]),
        .blue_alpha = pack_channels(drop->color[2], drop->color[3]),
        .key = drop->key,
        .slot = slot};
    if (plan->emitter->drawing.form != DC_FORM_LIGHT) {
        dc_draw_list_speck(drawer, plan, NULL, &speck);
    }
}

/* Ties go by emitter, so that the picture does not depend on the order in which the world keeps them. */
static bool comes_after(const dc_draw_job *a, const dc_draw_job *b) {
    int order = dc_draw_compare(&a->call, &b->call);
    return order != 0           ? order > 0
           : a->plan != b->plan ? a->plan > b->plan
                                : a->first + !a->particles > b->first + !b->particles;
}

/* Shell's sort, because qsort may allocate. */
static void sort_jobs(dc_draw_job *jobs, uint32_t count) {
    for (uint32_t gap = count / 3 + 1;; gap = gap / 3 + 1) {
        for (uint32_t next = gap; next < count; next++) {
            dc_draw_job job = jobs[next];
            uint32_t place = next;
            for (; place >= gap && comes_after(&jobs[place - gap], &job); place -= gap) {
                jobs[place] = jobs[place - gap];
            }
            jobs[place] = job;
        }
        if (gap == 1) {
            return;
        }
    }
}

static dc_sprite_kernel *choose_kernel(dc_kernel wanted) {
#ifdef DC_SPRITES_AVX
    if (wanted == DC_KERNEL_AVX512 || (wanted == DC_KERNEL_BEST && dc_kernel_available(DC_KERNEL_AVX512))) {
        return dc_sprites_avx512;
    }
    if (wanted == DC_KERNEL_AVX2 || (wanted == DC_KERNEL_BEST && dc_kernel_available(DC_KERNEL_AVX2))) {
        return dc_sprites_avx2;
    }
#endif
#ifdef DC_SPRITES_X4
    if (wanted != DC_KERNEL_SCALAR) {
        return dc_sprites_x4;
    }
#endif
    (void)wanted;
    return dc_sprites_scalar;
}

static void write_job(dc_drawer *drawer, const dc_draw_job *job) {
    if (job->plan->emitter->drawing.form == DC_FORM_LIGHT) {
        dc_draw_particle_lights(drawer, job);
    } else if (job->plan->emitter->drawing.form == DC_FORM_BEAM) {
        dc_draw_beams(drawer, job);
    } else if (is_sprite(job)) {
        dc_draw_sprites(drawer, job);
    } else if (job->plan->rig && job->plan->rig->figure == DC_FIGURE_RIBBON) {
        dc_draw_ribbons(drawer, job);
    } else {
        dc_draw_shapes(drawer, job);
    }
}

static bool gives_one_item_each(const dc_draw_job *job) {
    return is_sprite(job) || (job->call.kind == DC_BATCH_MESHES && !job->plan->rig);
}

/* How many jobs from `first` could be given to the workers together. */
static uint32_t run_length(const dc_drawer *drawer, uint32_t first) {
    const dc_draw_job *jobs = drawer->jobs;
    uint32_t end = first;
    while (drawer->worker_drawers && end < drawer->job_count && gives_one_item_each(&jobs[end]) &&
           jobs[end].call.kind == jobs[first].call.kind &&
           (drawer->rider_count == 0 || dc_plan_riding(jobs[end].plan) == dc_plan_riding(jobs[first].plan))) {
        end++;
    }
    return end - first;
}

static void write_jobs(dc_drawer *drawer) {
    for (uint32_t first = 0, count = 0; first < drawer->job_count; first += count) {
        dc_draw_job *jobs = &drawer->jobs[first];
        dc_draw_ride(drawer, dc_plan_riding(jobs->plan));
        count = run_length(drawer, first);
        if (count == 0 || !dc_draw_on_workers(drawer, jobs, count, write_job)) {
            count = DC_MAX(count, 1);
            for (uint32_t i = 0; i < count; i++) {
                write_job(drawer, &jobs[i]);
            }
        }
    }
}

DC_NOINLINE static void draw_world(dc_drawer *drawer, const dc_world *world) {
    const dc_draw_options *options = &drawer->options;
    drawer->world = world;
    drawer->ledger = dc_world_ledger(world);
    drawer->kernel = choose_kernel(dc_world_view(world)->kernel);
    dc_draw_place_effects(drawer);
    if (drawer->out_of_memory) {
        return;
    }
    list_emitters(drawer, world);
    dc_draw_cue_lights(drawer);
    dc_draw_list_glimpses(drawer);
    if (!(options->flags & DC_DRAW_NO_WEATHER)) {
        dc_world_weather(world, &options->camera.eye, options->fraction, list_drop, drawer);
    }
    drawer->notes_owners = options->sort != DC_SORT_NONE && drawer->job_count > 1;
    if (!(options->flags & DC_DRAW_NO_MARKS) && !(dc_world_view(world)->layers_off & DC_LAYER_MARK)) {
        dc_draw_marks(drawer);
    }
    sort_jobs(drawer->jobs, drawer->job_count);
    write_jobs(drawer);
    dc_draw_sort_lights(drawer);
    dc_draw_sort(drawer);
}

static dc_status check_options(const dc_draw_options *options, dc_error *error) {
    if (!(options->fraction >= 0.0F && options->fraction <= 1.0F)) {
        return DC_FAIL(error, DC_INVALID, "fraction must be from 0 to 1");
    }
    if ((uint32_t)options->sort > DC_SORT_ALL || (options->flags & ~(uint32_t)KNOWN_FLAGS) != 0) {
        return DC_FAIL(error, DC_INVALID, "sort must be a dc_sort, and flags must be dc_draw_flag bits");
    }
    if (options->attachment_count > 0 && options->attachments == NULL) {
        return DC_FAIL(error, DC_INVALID, "attachment_count is not 0, so attachments cannot be NULL");
    }
    for (uint32_t index = 0; index < options->attachment_count; index++) {
        const dc_vec3 *at = &options->attachments[index].at;
        const dc_quat *turn = &options->attachments[index].orientation;
        if (!(fabs(at->x) + fabs(at->y) + fabs(at->z) + fabs(turn->x) + fabs(turn->y) + fabs(turn->z) + fabs(turn->w) <
              1.0e9)) {
            return DC_FAIL(error, DC_INVALID, "attachments[%u] must have a finite position and orientation",
                           (unsigned)index);
        }
    }
    return DC_OK;
}

dc_status dc_draw_fill(dc_drawer *drawer, const dc_world *world, const dc_draw_options *options, dc_draw_list *list,
                       dc_error *error) {
    if (list != NULL) {
        *list = (dc_draw_list){0};
    }
    if (drawer == NULL || list == NULL) {
        return DC_FAIL(error, DC_INVALID, "dc_draw_fill needs a drawer and a list");
    }
    drawer->options = standard_options;
    DC_TRY(dc_def_import(&drawer->options, sizeof drawer->options, options, error));
    if (!dc_draw_options_in(drawer, world)) {
        return DC_FAIL_MEMORY(error);
    }
    DC_TRY(check_options(&drawer->options, error));
    DC_TRY(dc_frustum_init(&drawer->frustum, &drawer->options.camera, error));
    dc_draw_store *stores = drawer->stores;
    stores[DC_BATCH_QUADS].count = stores[DC_BATCH_INSTANCES].count = stores[DC_BATCH_MESHES].count = 0;
    drawer->batch_count = drawer->job_count = drawer->drop_count = drawer->light_count = 0;
    drawer->culling[0] = drawer->culling[1];
    drawer->culling[1] = (dc_culling){0};
    drawer->culled = drawer->dropped = 0;
    drawer->any_turned = drawer->out_of_memory = false;
    drawer->owner_count = 0;
    drawer->reading->batch = NULL;
    if (world != NULL) {
        dc_float_mode mode = dc_float_enter(); /* as on the workers */
        draw_world(drawer, world);
        dc_float_leave(mode);
    }
    if (drawer->out_of_memory) {
        return DC_FAIL_MEMORY(error);
    }
    dc_draw_frame_out(drawer, world);
    *list = (dc_draw_list){.batches = drawer->batches,
                           .vertices = (const void *)stores[DC_BATCH_QUADS].items,
                           .instances = (const void *)stores[DC_BATCH_INSTANCES].items,
                           .meshes = (const void *)stores[DC_BATCH_MESHES].items,
                           .lights = drawer->lights,
                           .batch_count = drawer->batch_count,
                           .quad_count = stores[DC_BATCH_QUADS].count,
                           .instance_count = stores[DC_BATCH_INSTANCES].count,
                           .mesh_count = stores[DC_BATCH_MESHES].count,
                           .light_count = drawer->light_count,
                           .culled = drawer->culled,
                           .dropped = drawer->dropped};
    return DC_OK;
}
