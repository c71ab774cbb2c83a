/* Reading particles. */
#include "lib/base/support.h"
#include "lib/sim/space/metres.h"
#include "lib/sim/world/world_state.h"

#include <stdlib.h>

float dc_life_share(const dc_plan *plan, uint32_t clock) {
    if ((clock & DC_CLOCK_LIFE) == 0) {
        return 1.0F;
    }
    float share = (float)dc_clock_age(clock) / (float)(clock & DC_CLOCK_LIFE);
    return plan->emitter->flags & DC_EMITTER_RING_LOOP ? share - (float)(int32_t)share : dc_minf(share, 1.0F);
}

float dc_particle_axes(const dc_plan *plan, uint32_t key, float life_share, float axes[3]) {
    const dc_look *look = &plan->emitter->look;
    if (!(plan->emitter->flags & DC_EMITTER_AXES)) {
        axes[0] = axes[1] = axes[2] = 1.0F;
        return 1.0F;
    }
    float between = dc_draw(key, DC_DRAW_SIZE_CURVE);
    float largest = 1.0e-20F;
    for (uint32_t i = 0; i < 3; i++) {
        axes[i] = dc_mixf(look->axes[i][0], look->axes[i][1], dc_draw(key, DC_DRAW_AXES + i)) *
                  dc_curve_at(plan->tables, &look->axis_curve[i], life_share, between);
        largest = dc_maxf(largest, dc_absf(axes[i]));
    }
    for (int i = 0; i < 3; i++) {
        axes[i] /= largest;
    }
    return largest;
}

uint32_t dc_id_of_key(uint32_t key_base, uint32_t key) {
    return (dc_unmix32(key) - key_base) * DC_GOLDEN_INVERSE;
}

uint32_t dc_particle_id(const dc_live *live, const dc_plan *plan, uint32_t key) {
    return dc_id_of_key(dc_key_base(live, plan), key);
}

uint32_t dc_mortal_count(const dc_batch *batch) {
    const uint32_t *clocks = dc_words(batch, DC_COLUMN_CLOCK);
    uint32_t shortest = DC_CLOCK_LIFE;
    for (uint32_t i = batch->count - DC_MIN(batch->count, DC_CHUNK); i < batch->count; i++) {
        shortest = DC_MIN(shortest, clocks[i] & DC_CLOCK_LIFE);
    }
    uint32_t low = 0;
    for (uint32_t high = batch->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (dc_clock_age(clocks[middle]) + 2 >= shortest) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

dc_vec3 dc_particle_position(const dc_live *live, const dc_batch *batch, uint32_t index) {
    dc_vec3 origin = dc_position_metres(live->origin);
    return (dc_vec3){origin.x + dc_floats(batch, DC_COLUMN_X)[index], origin.y + dc_floats(batch, DC_COLUMN_Y)[index],
                     origin.z + dc_floats(batch, DC_COLUMN_Z)[index]};
}

uint32_t dc_world_span_count(const dc_world *world) {
    return world->span_count;
}

const dc_batch *dc_world_batch(const dc_world *world, uint32_t index, uint32_t *emitter) {
    *emitter = world->spans[index];
    return &world->store.batches[*emitter];
}

bool dc_world_span(const dc_world *world, uint32_t index, dc_span *span) {
    if (index >= world->span_count) {
        return false;
    }
    uint32_t emitter = 0;
    const dc_batch *batch = dc_world_batch(world, index, &emitter);
    dc_world_need_looks(world, emitter);
    uint32_t angle = world->pack->plans[emitter].angle;
    *span = (dc_span){.emitter = emitter,
                      .count = batch->count,
                      .x = dc_floats(batch, DC_COLUMN_X),
                      .y = dc_floats(batch, DC_COLUMN_Y),
                      .z = dc_floats(batch, DC_COLUMN_Z),
                      .vx = dc_floats(batch, DC_COLUMN_VX),
                      .vy = dc_floats(batch, DC_COLUMN_VY),
                      .vz = dc_floats(batch, DC_COLUMN_VZ),
                      .size = dc_floats(batch, DC_COLUMN_SIZE),
                      .red_green = dc_words(batch, DC_COLUMN_RED_GREEN),
                      .blue_alpha = dc_words(batch, DC_COLUMN_BLUE_ALPHA),
                      .angle = angle ? dc_floats(batch, angle) : NULL,
                      .key = dc_words(batch, DC_COLUMN_KEY),
                      .source = dc_words(batch, DC_COLUMN_SLOT),
                      .sources = world->ledger->sources};
    return true;
}

dc_particle dc_world_particle(const dc_world *world, uint32_t emitter, uint32_t index) {
    const dc_plan *plan = &world->pack->plans[emitter];
    const dc_batch *batch = &world->store.batches[emitter];
    const dc_live *live = &world->ledger->lives[dc_words(batch, DC_COLUMN_SLOT)[index]];
    dc_world_need_looks(world, emitter);
    uint32_t clock = dc_words(batch, DC_COLUMN_CLOCK)[index];
    dc_particle particle = {.at = dc_particle_position(live, batch, index),
                            .size = dc_floats(batch, DC_COLUMN_SIZE)[index],
                            .angle = plan->angle ? dc_floats(batch, plan->angle)[index] : 0.0F,
                            .handle = live->handle,
                            .emitter = emitter,
                            .age = dc_clock_age(clock),
                            .life = clock & DC_CLOCK_LIFE,
                            .key = dc_words(batch, DC_COLUMN_KEY)[index],
                            .pool = (dc_pool)plan->emitter->pool};
    particle.id = dc_particle_id(live, plan, particle.key);
    for (uint32_t i = 0; i < 3; i++) {
        particle.offset[i] = dc_floats(batch, DC_COLUMN_X + i)[index];
        particle.velocity[i] = dc_floats(batch, DC_COLUMN_VX + i)[index];
    }
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t pair = dc_words(batch, DC_COLUMN_RED_GREEN + i / 2)[index];
        particle.color[i] = (float)(pair >> i % 2 * 16 & 0xFFFFU) / (float)DC_COLOR_ONE;
    }
    return particle;
}

static int oldest_first(const void *a, const void *b) {
    const dc_particle *left = a;
    const dc_particle *right = b;
    const uint32_t keys[2][5] = {{left->pool, ~left->age, left->emitter, left->handle, left->id},
                                 {right->pool, ~right->age, right->emitter, right->handle, right->id}};
    for (int i = 0; i < 5; i++) {
        if (keys[0][i] != keys[1][i]) {
            return keys[0][i] < keys[1][i] ? -1 : 1;
        }
    }
    return 0;
}

typedef struct gathering {
    dc_particle *particles; /* or NULL, to count */
    size_t count;
} gathering;

static void gather(void *user, uint32_t slot, const dc_particle *drop) {
    (void)slot;
    gathering *all = user;
    if (all->particles) {
        all->particles[all->count] = *drop;
    }
    all->count++;
}

DC_NOINLINE static size_t list_particles(const dc_world *world, const dc_vec3 *camera, dc_particle *particles,
                                         size_t capacity) {
    gathering all = {NULL, 0};
    for (uint32_t pool = 0; pool < world->store.arena_count; pool++) {
        all.count += world->store.arenas[pool].count;
    }
    dc_world_weather(world, camera, 1.0F, gather, &all);
    if (all.count > capacity || !particles) {
        return all.count;
    }
    all = (gathering){particles, 0};
    for (uint32_t span = 0; span < world->span_count; span++) {
        for (uint32_t i = 0; i < world->store.batches[world->spans[span]].count; i++) {
            particles[all.count++] = dc_world_particle(world, world->spans[span], i);
        }
    }
    qsort(particles, all.count, sizeof *particles, oldest_first);
    dc_world_weather(world, camera, 1.0F, gather, &all);
    return all.count;
}

size_t dc_world_particles_metres(const dc_world *world, const dc_vec3 *camera, dc_particle *particles,
                                 size_t capacity) {
    dc_float_mode mode = dc_float_enter();
    size_t count = list_particles(world, camera, particles, capacity);
    dc_float_leave(mode);
    return count;
}
