/* The survey in plain C. */
#include "lib/base/support.h"
#include "lib/sim/kernel/walls.h"

/* Of a box from `low` to `high` steps round `at`, along one axis. The middle has few bits, and is rounded so that the
 * side which is nearer to the particle keeps its place. */
static uint32_t pack_sides(float at, float low, float high) {
    float middle = at + 0.5F * (high - low);
    uint32_t bits = (dc_bits(middle) + ((high < low) != (middle < 0.0F) ? DC_BOX_REACH : 0)) & ~DC_BOX_REACH;
    float off = dc_from_bits(bits) - at;
    float reach = dc_clampf(dc_minf(high - off, low + off), 0.0F, (float)DC_BOX_REACH);
    return dc_bits(dc_from_bits(bits) / DC_LEVEL_GRID) | (uint32_t)reach;
}

static uint32_t pack_half(float share) {
    return (uint32_t)dc_round(dc_clampf(share, -1.0F, 1.0F) * DC_BOX_NORMAL_ONE) & 0xFFFFU;
}

static dc_free_box find_box(const dc_scene *scene, const dc_ray *ray) {
    int32_t own[3];
    int32_t steps[3];
    bool near = scene->boxes != NULL;
    for (int i = 0; i < 3; i++) {
        near &= dc_absf(ray->at[i]) < DC_FURTHEST_BOX;
        own[i] = (int32_t)(dc_clampf(ray->at[i], -DC_FURTHEST_BOX, DC_FURTHEST_BOX) * DC_LEVEL_GRID);
        steps[i] = ray->origin[i] * DC_STEPS_PER_UNIT + own[i];
    }
    dc_clearing found;
    dc_free_box box = {0};
    if (!near || !dc_layout_free_box(&scene->ledger->layout, &scene->boxes->shortlists, steps, ray->move, &found) ||
        found.height <= DC_BOX_MARGIN) {
        return box;
    }
    float room = found.height - DC_BOX_MARGIN; /* from the plane to the box's middle */
    for (int i = 0; i < 3; i++) {
        int32_t low = steps[i] - found.box.low[i] - DC_BOX_MARGIN;
        int32_t high = found.box.high[i] - steps[i] - DC_BOX_MARGIN;
        box.words[i] = low > 0 && high > 0 ? pack_sides((float)own[i], (float)low, (float)high) : 0;
        room += found.normal[i] * (dc_from_bits(box.words[i] & ~DC_BOX_REACH) * DC_LEVEL_GRID - (float)own[i]);
    }
    box.words[3] = pack_half(found.normal[0]) | pack_half(found.normal[1]) << 16;
    box.words[4] = pack_half(found.normal[2]) | pack_half(room / (-DC_BOX_HEIGHT_ONE * DC_LEVEL_GRID)) << 16;
    return box;
}

static bool cast(const dc_scene *scene, const dc_ray *ray, dc_contact *contact, dc_free_box *box) {
    dc_point from = dc_point_at(ray->origin, ray->from);
    dc_point tip = dc_point_at(ray->origin, ray->tip);
    dc_shortlists *cache = scene->boxes ? &scene->boxes->shortlists : NULL;
    if (dc_layout_cast_near(&scene->ledger->layout, cache, &from, &tip, DC_SKIN, contact)) {
        return true;
    }
    if (box) {
        *box = find_box(scene, ray);
    }
    return false;
}

void dc_doubt_settle(const dc_survey *survey, const dc_doubts *doubts, uint32_t index) {
    const size_t stride = doubts->stride;
    uint32_t *words = doubts->words + index;
    dc_ray ray;
    ray.origin = doubts->scene->ledger->sources[words[DC_COLUMN_SLOT * stride]].origin;
    for (size_t i = 0; i < 3; i++) {
        ray.from[i] = dc_from_bits(words[(doubts->plan->last_place + i) * stride]);
        ray.tip[i] = dc_from_bits(doubts->tip.words[i * doubts->tip.stride + index]);
        ray.at[i] = dc_from_bits(words[(DC_COLUMN_X + i) * stride]);
        ray.move[i] = ray.at[i] - ray.from[i];
    }
    dc_contact contact;
    dc_free_box box;
    if (survey->cast(doubts->scene, &ray, &contact, &box)) {
        dc_doubt_meet_face(survey, doubts, index, &contact);
    } else {
        dc_box_write(words + doubts->plan->free_box * stride, stride, &box);
    }
}

static void settle(const dc_doubts *doubts, uint64_t doubtful) {
    for (; doubtful != 0; doubtful &= doubtful - 1) {
        dc_doubt_settle(&dc_survey_plain, doubts, dc_lowest_in_stretch(doubtful));
    }
}

const dc_survey dc_survey_plain = {settle, cast};

const dc_survey *dc_survey_best(void) {
#if defined(DC_HAVE_X86)
    if (__builtin_cpu_supports("avx2")) {
        return &dc_survey_avx2;
    }
#endif
    return &dc_survey_plain;
}
