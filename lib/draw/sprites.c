/* Feeds billboards and streaks to the kernel: straight from the world's columns where it can. */
#include "lib/draw/drawer.h"

#include "lib/sim/kernel/straight.h"

static void set_plane(dc_sprite_run *run, uint32_t form) {
    const dc_frustum *frustum = &run->frustum;
    memcpy(run->right, frustum->right, sizeof run->right);
    memcpy(run->up, frustum->up, sizeof run->up);
    if (form == DC_FORM_HORIZONTAL) {
        memcpy(run->right, (float[3]){1.0F, 0.0F, 0.0F}, sizeof run->right);
        memcpy(run->up, (float[3]){0.0F, 0.0F, -frustum->handedness}, sizeof run->up);
        run->softness = 0.0F;
    } else if (form == DC_FORM_VERTICAL) {
        float level[3] = {-frustum->forward[2] * frustum->handedness, 0.0F, frustum->forward[0] * frustum->handedness};
        if (dc_draw_normalise(level)) {
            memcpy(run->right, level, sizeof level);
        }
        memcpy(run->up, (float[3]){0.0F, 1.0F, 0.0F}, sizeof run->up);
    }
}

static dc_sprite_run describe(dc_drawer *drawer, const dc_draw_job *job) {
    const dc_drawing *drawing = &job->plan->emitter->drawing;
    dc_sprite_run run = {.shifts = drawer->shifts,
                         .frustum = drawer->frustum,
                         .owners = drawer->notes_owners ? drawer->staging.written_owners : NULL,
                         .softness = 0.4F,
                         .stretch_time = drawing->stretch_time,
                         .stretch_size = drawing->stretch_size,
                         .first_tile = {drawing->frame[0], drawing->frame[1]},
                         .tiles_across = (float)job->tiles_across,
                         .tiles_down = (float)job->tiles_down,
                         .streak = drawing->form == DC_FORM_STREAK || drawing->form == DC_FORM_TRAIL,
                         .quads = job->call.kind == DC_BATCH_QUADS,
                         .tiled = job->tiles_across * job->tiles_down > 1,
                         .widens = drawer->frustum.pixel > 0.0F};
    set_plane(&run, drawing->form);
    return run;
}

static void run_kernel(dc_drawer *drawer, const dc_draw_job *job, const dc_sprite_run *run, uint32_t count) {
    for (uint32_t first = 0; first < count; first += DC_DRAW_CHUNK) {
        uint32_t chunk = DC_MIN(count - first, DC_DRAW_CHUNK);
        void *out = drawer->only_counts ? NULL : dc_draw_space(drawer, job->call.kind);
        uint32_t written = drawer->kernel(run, first, chunk, out);
        drawer->culled += chunk - written;
        drawer->reading->owners = run->owners;
        dc_draw_commit(drawer, &job->call, written);
        drawer->reading->owners = NULL;
    }
}

static bool may_poke_through(const dc_drawer *drawer, const dc_draw_job *job) {
    return drawer->ledger->layout.level && job->plan->held_at_birth && job->particles &&
           job->plan->emitter->drawing.form == DC_FORM_BILLBOARD && job->plan->walls != DC_WALLS_BOUNCE;
}

bool dc_sprites_need_staging(const dc_drawer *drawer, const dc_draw_job *job) {
    const dc_emitter *emitter = job->plan->emitter;
    if (job->staged || job->particles == NULL || emitter->flags & DC_EMITTER_AXES ||
        emitter->drawing.frame_curve.keys.count > 0 || emitter->drawing.frame_by_speed.curve.keys.count > 0 ||
        may_poke_through(drawer, job)) {
        return true;
    }
    const uint32_t *slots = dc_words(job->particles, DC_COLUMN_SLOT);
    for (uint32_t index = 0; drawer->any_turned && index < job->count; index++) {
        if (drawer->turns[slots[index]].turned) {
            return true;
        }
    }
    return false;
}

static void stage(dc_staging *staging, uint32_t row, const dc_plan *plan, const dc_speck *speck) {
    float axes[3] = {1.0F, 1.0F, 1.0F};
    if (plan->emitter->flags & DC_EMITTER_AXES) {
        dc_particle_axes(plan, speck->key, speck->life_share, axes);
    }
    for (int axis = 0; axis < 3; axis++) {
        staging->at[axis][row] = speck->at[axis];
        staging->velocity[axis][row] = speck->velocity[axis];
    }
    staging->width[row] = speck->size * dc_absf(axes[0]);
    staging->height[row] = speck->size * dc_absf(axes[1]);
    staging->angle[row] = speck->angle;
    staging->frame[row] = dc_speck_frame(plan, speck);
    staging->red_green[row] = speck->red_green;
    staging->blue_alpha[row] = speck->blue_alpha;
    staging->key[row] = speck->key;
    staging->longest[row] = speck->longest;
    staging->owner[row] = speck->slot;
}

static void draw_staged(dc_drawer *drawer, const dc_draw_job *job, dc_sprite_run *run) {
    static const dc_shift in_place = {{0.0F, 0.0F, 0.0F}, 1.0F};
    dc_staging *staging = &drawer->staging;
    run->shifts = &in_place;
    run->columns = (dc_sprite_columns){.at = {staging->at[0], staging->at[1], staging->at[2]},
                                       .velocity = {staging->velocity[0], staging->velocity[1], staging->velocity[2]},
                                       .size = staging->width,
                                       .red_green = staging->red_green,
                                       .blue_alpha = staging->blue_alpha,
                                       .key = staging->key,
                                       .longest = staging->longest,
                                       .slot = staging->slot,
                                       .owner = staging->owner,
                                       .angle = job->plan->emitter->flags & DC_EMITTER_ROTATES ? staging->angle : NULL,
                                       .height = staging->height,
                                       .frame = staging->frame};
    bool tucks = may_poke_through(drawer, job);
    uint32_t rows = 0;
    for (uint32_t index = 0; index < job->count; index++) {
        dc_speck speck;
        if (dc_draw_speck(drawer, job, index, &speck)) {
            if (tucks) {
                dc_draw_tuck_behind_wall(drawer, &speck);
            }
            stage(staging, rows++, job->plan, &speck);
        } else {
            drawer->culled++;
        }
        if (rows == DC_DRAW_CHUNK || index + 1 == job->count) {
            run_kernel(drawer, job, run, rows);
            rows = 0;
        }
    }
}

static void draw_looking_back(dc_drawer *drawer, const dc_draw_job *job, dc_sprite_run *run) {
    for (uint32_t first = 0; first < job->count; first += DC_BETWEEN_COUNT) {
        uint32_t count = DC_MIN(job->count - first, DC_BETWEEN_COUNT);
        const dc_between *moment = dc_draw_look_back(drawer, job, first, count, !run->streak);
        const uint32_t *slots = dc_words(job->particles, DC_COLUMN_SLOT) + first;
        run->columns = (dc_sprite_columns){.at = {moment->at[0], moment->at[1], moment->at[2]},
                                           .velocity = {moment->velocity[0], moment->velocity[1], moment->velocity[2]},
                                           .size = moment->size,
                                           .red_green = moment->red_green,
                                           .blue_alpha = moment->blue_alpha,
                                           .key = dc_words(job->particles, DC_COLUMN_KEY) + first,
                                           .longest = moment->longest,
                                           .slot = slots,
                                           .owner = slots,
                                           .angle = job->plan->angle != 0 ? moment->angle : NULL};
        run_kernel(drawer, job, run, count);
    }
}

static void draw_at_tick(dc_drawer *drawer, const dc_draw_job *job, dc_sprite_run *run) {
    const dc_batch *particles = job->particles;
    dc_between *looks = &drawer->reading->moment;
    drawer->reading->batch = NULL;
    for (uint32_t first = 0; first < job->count; first += DC_BETWEEN_COUNT) {
        uint32_t count = DC_MIN(job->count - first, DC_BETWEEN_COUNT);
        dc_world_look_back(drawer->world, (dc_look_back){job->plan, particles, first, count, .only_looks = true},
                           looks);
#define COLUMN(column) (dc_words(particles, column) + first)
        run->columns = (dc_sprite_columns){.at = {COLUMN(DC_COLUMN_X), COLUMN(DC_COLUMN_Y), COLUMN(DC_COLUMN_Z)},
                                           .size = looks->size,
                                           .red_green = looks->red_green,
                                           .blue_alpha = looks->blue_alpha,
                                           .key = COLUMN(DC_COLUMN_KEY),
                                           .slot = COLUMN(DC_COLUMN_SLOT),
                                           .owner = COLUMN(DC_COLUMN_SLOT),
                                           .angle = job->plan->angle != 0 ? COLUMN(job->plan->angle) : NULL};
#undef COLUMN
        run_kernel(drawer, job, run, count);
    }
}

/* Format 1 rounds a colour in another way, which a whole tick must match. */
static bool kernel_can_look_back(const dc_drawer *drawer, const dc_plan *plan) {
    const dc_motion *motion = &plan->emitter->motion;
    return is_straight(plan) && (plan->timed || drawer->options.fraction < 1.0F) && !plan->last_look &&
           drawer->ledger->head.colored_count == 0 && !(plan->shows_speed && (plan->features & OTHER_FORCES)) &&
           motion->spin_curve.keys.count == 0 && motion->spin_by_speed.curve.keys.count == 0;
}

bool dc_sprites_take_one_pass(const dc_drawer *drawer, const dc_draw_job *job) {
    return !job->staged && kernel_can_look_back(drawer, job->plan);
}

static void draw_in_one_pass(dc_drawer *drawer, const dc_draw_job *job, dc_sprite_run *run) {
    const dc_plan *plan = job->plan;
    const dc_batch *particles = job->particles;
    const float *spin = plan->emitter->motion.spin;
    const float spin_time = plan->features & DC_DOES_SPIN ? DC_DT : 0.0F;
    run->columns = (dc_sprite_columns){.key = dc_words(particles, DC_COLUMN_KEY),
                                       .slot = dc_words(particles, DC_COLUMN_SLOT),
                                       .owner = dc_words(particles, DC_COLUMN_SLOT),
                                       .angle = plan->angle != 0 ? dc_words(particles, plan->angle) : NULL};
    run->past = (dc_sprite_past){.clock = dc_words(particles, DC_COLUMN_CLOCK),
                                 .birth_size = dc_words(particles, DC_COLUMN_BIRTH_SIZE),
                                 .flown = dc_words(particles, plan->flown),
                                 .phase_mask = plan->phase_mask,
                                 .lag = 1.0F - drawer->options.fraction,
                                 .drag = undamping_of(plan) - 1.0F,
                                 .old_share = plan->features & DC_DOES_MEAN ? plan->old_share : 0.0F,
                                 .spin = {spin[0] * spin_time, (spin[1] - spin[0]) * spin_time},
                                 .size = {plan->size_keys->base, plan->size_keys->slope},
                                 .whole_tick = drawer->options.fraction == 1.0F};
    for (uint32_t axis = 0; axis < 3; axis++) {
        run->columns.at[axis] = dc_words(particles, DC_COLUMN_X + axis);
        run->columns.velocity[axis] = dc_words(particles, DC_COLUMN_VX + axis);
        run->past.last_place[axis] = plan->last_place != 0 ? dc_words(particles, plan->last_place + axis) : NULL;
        run->past.pull[axis] = plan->pull[axis];
    }
    const color_line line = color_line_of(plan);
    memcpy(run->past.color[0], line.base, sizeof line.base);
    memcpy(run->past.color[1], line.slope, sizeof line.slope);
    run_kernel(drawer, job, run, job->count);
}

void dc_draw_sprites(dc_drawer *drawer, const dc_draw_job *job) {
    dc_sprite_run run = describe(drawer, job);
    if (dc_sprites_need_staging(drawer, job)) {
        draw_staged(drawer, job, &run);
    } else if (kernel_can_look_back(drawer, job->plan)) {
        draw_in_one_pass(drawer, job, &run);
    } else if (run.streak || drawer->options.fraction < 1.0F) {
        draw_looking_back(drawer, job, &run);
    } else {
        draw_at_tick(drawer, job, &run);
    }
}
