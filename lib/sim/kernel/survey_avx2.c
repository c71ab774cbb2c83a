/* The survey with AVX2. One pass over a shortlist clears most rays and gives their next box. For the rest it finds the
 * few faces that the exact test must try, so it cannot change a result. */
#include "lib/base/prefetch.h"
#include "lib/sim/kernel/walls.h"
#include "lib/sim/level/exact.h"

#ifdef DC_HAVE_X86
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

#include "lib/sim/kernel/survey_bounds.h"
#include "lib/sim/kernel/survey_faces.h"

/* A particle takes the list of the cell where it will be in so many ticks, but no more than so many steps ahead. */
#define TICKS_AHEAD 8.0F
#define MOST_AHEAD (0.75F * DC_SHORTLIST_REACH)

#define FASTEST_PACE 4.0F     /* metres a tick; a faster particle's box is shaped as for this */
#define LONGEST_RAY 262144.0F /* steps along any axis; floats cannot survey a longer one */

DC_INLINE __m128 gather_point(const void *x, size_t stride) {
    const uint32_t *words = x;
    float parts[3];
    memcpy(&parts[0], words, sizeof *parts);
    memcpy(&parts[1], words + stride, sizeof *parts);
    memcpy(&parts[2], words + 2 * stride, sizeof *parts);
    return _mm_setr_ps(parts[0], parts[1], parts[2], 0.0F);
}

DC_INLINE __m128 clamped(__m128 four, float size) {
    return _mm_min_ps(_mm_max_ps(four, _mm_set1_ps(-size)), _mm_set1_ps(size));
}

/* How far the ray reaches from the probe's place in each direction, up to LONGEST_RAY. */
DC_INLINE __m256i reach_of(const probe *p) {
    __m256 reach = _mm256_max_ps(outwards(p->from * (float)DC_LEVEL_GRID - p->own_place),
                                 outwards(p->tip * (float)DC_LEVEL_GRID - p->own_place));
    return _mm256_cvttps_epi32(_mm256_min_ps(_mm256_max_ps(reach, _mm256_setzero_ps()), _mm256_set1_ps(LONGEST_RAY)));
}

/* Whether a part that has been placed is within so many steps of the probe's place along each direction. */
DC_NOINLINE static bool is_near_part(const dc_layout *layout, const probe *p, const __m256i *reach) {
    dc_bounds around;
    for (int i = 0; i < 3; i++) {
        around.low[i] = ((whole_four)p->place)[i] - ((whole_eight)*reach)[i] - DC_BOX_MARGIN;
        around.high[i] = ((whole_four)p->place)[i] + ((whole_eight)*reach)[4 + i] + DC_BOX_MARGIN;
    }
    return dc_layout_has_part_in(layout, &around);
}

/* The points are those of a dc_ray. */
DC_INLINE void begin_probe(const dc_scene *scene, const int32_t origin[3], __m128 from, __m128 tip, __m128 at,
                           __m128 move, probe *p) {
    _Static_assert(DC_STEPS_PER_UNIT == 1 << 4, "the shift below");
    __m128i own = _mm_cvttps_epi32(clamped(at, DC_FURTHEST_BOX) * (float)DC_LEVEL_GRID);
    p->home = _mm_slli_epi32(_mm_setr_epi32(origin[0], origin[1], origin[2], 0), 4);
    p->from = from;
    p->tip = tip;
    p->own_place = _mm_cvtepi32_ps(own);
    p->place = _mm_add_epi32(p->home, own);
    move = clamped(move, FASTEST_PACE) * (float)DC_LEVEL_GRID;
    __m128i ahead = _mm_add_epi32(p->place, _mm_cvttps_epi32(clamped(move * TICKS_AHEAD, MOST_AHEAD)));
    const int32_t steps[3] = {_mm_cvtsi128_si32(ahead), _mm_extract_epi32(ahead, 1), _mm_extract_epi32(ahead, 2)};
    p->list = dc_shortlist_place(steps);
    p->cell = dc_shortlist_cell(steps);
    dc_prefetch(dc_shortlist_in(&scene->boxes->shortlists, p->list), sizeof(dc_shortlist) - 1);

    __m128i within = _mm_sub_epi32(p->place, _mm_and_si128(ahead, _mm_set1_epi32(-DC_CELL)));
    const int32_t below = DC_SHORTLIST_REACH - DC_BOX_MARGIN;
    const int32_t above = DC_CELL + below;
    p->room = _mm256_add_epi32(_mm256_set_m128i(_mm_sub_epi32(_mm_setzero_si128(), within), within),
                               _mm256_setr_epi32(below, below, below, below, above, above, above, above));
    __m256i reach = _mm256_sub_epi32(reach_of(p), _mm256_set1_epi32(1));
    p->covered = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_sub_epi32(reach, p->room))) == 0xFF;
    p->pace = _mm256_max_ps(outwards(move), _mm256_setzero_ps()) + DC_LEAST_PACE;
    p->plane = _mm_setr_ps(0.0F, 0.0F, 0.0F, LONGEST_RAY);
    p->is_cut = false;
    p->rim.all = doubled_of(p->room);
    p->reach.all = doubled_of(reach);
    p->slowness.all = doubled_of(_mm256_cvttps_epi32(_mm256_rcp_ps(p->pace) * (DC_LEAST_PACE * DC_SLOWEST)));
    if (scene->ledger->layout.placed_count > 0) {
        p->covered &= !is_near_part(&scene->ledger->layout, p, &p->room);
    }
}

/* Asks for the memory from a face or a node on. It may run past the end of an array, which a pointer may not. */
DC_INLINE void fetch_branch(const dc_level *level, uint32_t child, size_t size) {
    uintptr_t face = (uintptr_t)level->faces + (child & ~DC_LEAF) * sizeof(dc_face);
    uintptr_t node = (uintptr_t)level->nodes + child * sizeof(dc_node);
    uintptr_t memory = node + ((face - node) & (0 - (uintptr_t)(child / DC_LEAF)));
    for (size_t line = 0; line < size; line += 64) {
        __builtin_prefetch((const void *)(memory + line)); // NOLINT(performance-no-int-to-ptr)
    }
}

DC_INLINE void survey_cell(const dc_scene *scene, probe *p) {
    const dc_level *level = scene->ledger->layout.level;
    const dc_shortlist *list = dc_shortlist_of(&scene->boxes->shortlists, level, p->cell, p->list);
    survey_list(list, p);
    fetch_branch(level, list->children[dc_lowest_bit(p->met | 1U << (DC_SHORTLIST_LENGTH - 1))], sizeof(dc_node));
}

DC_INLINE dc_point exact_point(__m128i home, __m128 metres) {
    __m256d steps = _mm256_cvtepi32_pd(home) + _mm256_cvtps_pd(metres) * (double)DC_LEVEL_GRID;
    return (dc_point){{steps[0], steps[1], steps[2]}};
}

DC_INLINE dc_exact_ray exact_ray(const dc_layout *layout, const probe *p) {
    return (dc_exact_ray){exact_point(p->home, p->from), exact_point(p->home, p->tip), DC_SKIN, layout, DC_NONE, {2.0}};
}

/* Goes on from the list's entries that the ray's bounds have met. If it meets no face, the box is finished. */
DC_NOINLINE static bool meets_face(const dc_scene *scene, probe *p, dc_contact *contact) {
    const dc_level *level = scene->ledger->layout.level;
    dc_exact_ray exact = exact_ray(&scene->ledger->layout, p);
    uint32_t stack[DC_TREE_STACK + DC_SHORTLIST_LENGTH]; /* nodes, doubled, and odd if they leave no room */
    uint32_t waiting = 0;
    bool found = false;
    const uint32_t *children = dc_shortlist_in(&scene->boxes->shortlists, p->list)->children;
    for (uint32_t met = p->met, holding = p->holding;;) {
        for (; met != 0; met &= met - 1) {
            uint32_t entry = dc_lowest_bit(met);
            uint32_t child = children[entry];
            uint32_t holds = holding >> entry & 1U;
            if (!(child & DC_LEAF)) {
                stack[waiting++] = child << 1 | holds;
                fetch_branch(level, child, sizeof(dc_node));
                continue;
            }
            const dc_face *face = &level->faces[child & ~DC_LEAF];
            found |= dc_try_face(&exact, face, child & ~DC_LEAF);
            if (holds > found) {
                keep_off(face, p);
            }
        }
        if (waiting == 0) {
            *contact = exact.best;
            return found;
        }
        const dc_node *node = &level->nodes[stack[--waiting] >> 1];
        children = node->children;
        fetch_branch(level, children[0], DC_BRANCHES * sizeof(dc_face)); /* a node's faces lie together */
        uint32_t masks = survey_node(node, p, stack[waiting] & 1U);
        met = masks & 0xFFU;
        holding = masks >> 8;
    }
}

/* The same from the root, with no box. With `any`, the first face that is found will do. */
DC_NOINLINE static bool meets_far_face(const dc_layout *layout, const probe *p, bool any, dc_contact *contact) {
    const dc_level *level = layout->level;
    slabs s;
    find_slabs(_mm_add_epi32(p->home, _mm_cvttps_epi32(p->from * (float)DC_LEVEL_GRID)),
               (p->tip - p->from) * (float)DC_LEVEL_GRID, &s);
    dc_exact_ray exact = exact_ray(layout, p);
    uint32_t stack[DC_TREE_STACK];
    stack[0] = 0;
    bool found = false;
    for (uint32_t waiting = 1; waiting > 0 && !(found && any);) {
        const dc_node *node = &level->nodes[stack[--waiting]];
        for (uint32_t met = crossed_branches(node, &s); met != 0; met &= met - 1) {
            uint32_t child = node->children[dc_lowest_bit(met)];
            if (child & DC_LEAF) {
                found |= dc_try_face(&exact, &level->faces[child & ~DC_LEAF], child & ~DC_LEAF);
            } else {
                stack[waiting++] = child;
                fetch_branch(level, child, sizeof(dc_node));
            }
        }
    }
    *contact = exact.best;
    return found;
}

/* Packs the box as survey_plain.c does. */
DC_INLINE void write_box(const probe *p, uint32_t *words, size_t stride) {
    __m256 room = _mm256_cvtepi32_ps(p->room);
    __m128 low = _mm256_castps256_ps128(room);
    __m128 high = _mm256_extractf128_ps(room, 1);
    __m128 lean = (high - low) * 0.5F;
    __m128 middle = p->own_place + lean;
    __m128i up = _mm_srli_epi32(_mm_srai_epi32(_mm_castps_si128(_mm_xor_ps(lean, middle)), 31), 20);
    middle =
        _mm_castsi128_ps(_mm_andnot_si128(_mm_set1_epi32(DC_BOX_REACH), _mm_add_epi32(_mm_castps_si128(middle), up)));
    __m128 off = middle - p->own_place;
    __m128 is_free = _mm_permute_ps(_mm_cmpgt_ps(p->plane, _mm_setzero_ps()), 0xFF);
    __m128 reach = _mm_and_ps(is_free, _mm_max_ps(_mm_min_ps(high - off, low + off), _mm_setzero_ps()));
    whole_four sides = (whole_four)(_mm_castps_si128(middle * (1.0F / DC_LEVEL_GRID)) | _mm_cvttps_epi32(reach));

    __m128 terms = p->plane * _mm_blend_ps(off, _mm_set1_ps(1.0F), 8);
    terms += _mm_permute_ps(terms, 0x4E);
    terms += _mm_permute_ps(terms, 0xB1);
    const float one = DC_BOX_NORMAL_ONE;
    __m128i plane = _mm_cvtps_epi32(_mm_blend_ps(p->plane, terms, 8) *
                                    _mm_setr_ps(one, one, one, -one / (DC_BOX_HEIGHT_ONE * DC_LEVEL_GRID)));
    whole_four halves = (whole_four)_mm_packs_epi32(plane, plane);
    dc_box_write(words, stride,
                 &(dc_free_box){{(uint32_t)sides[0], (uint32_t)sides[1], (uint32_t)sides[2], (uint32_t)halves[0],
                                 (uint32_t)halves[1]}});
}

/* Whether floats can follow the ray through the tree. */
DC_INLINE bool can_go_far(const dc_layout *layout, const probe *p, __m128 at) {
    __m256i reach = reach_of(p);
    return !_mm256_movemask_epi8(_mm256_cmpeq_epi32(reach, _mm256_set1_epi32((int32_t)LONGEST_RAY))) &&
           !_mm_movemask_ps(_mm_cmpge_ps(magnitudes(at), _mm_set1_ps(DC_FURTHEST_BOX))) &&
           !(layout->placed_count > 0 && is_near_part(layout, p, &reach));
}

static bool cast(const dc_scene *scene, const dc_ray *ray, dc_contact *contact, dc_free_box *box) {
    const dc_layout *layout = &scene->ledger->layout;
    if (!scene->boxes) {
        return dc_survey_plain.cast(scene, ray, contact, box);
    }
    dc_contact unwanted;
    dc_contact *found = contact ? contact : &unwanted;
    const __m128 at = gather_point(ray->at, 1);
    const __m128 move = gather_point(ray->move, 1);
    probe p;
    begin_probe(scene, ray->origin, gather_point(ray->from, 1), gather_point(ray->tip, 1), at, move, &p);
    if (!p.covered && can_go_far(layout, &p, at)) {
        if (meets_far_face(layout, &p, !contact, found)) {
            return true;
        }
        if (!box) {
            return false;
        }
        begin_probe(scene, ray->origin, at, at, at, move, &p);
    }
    if (!p.covered) {
        return dc_survey_plain.cast(scene, ray, contact, box);
    }
    dc_shortlists_use(&scene->boxes->shortlists, layout->level);
    survey_cell(scene, &p);
    if (p.met && meets_face(scene, &p, found)) {
        return true;
    }
    if (box) {
        write_box(&p, box->words, 1);
    }
    return false;
}

/* Each stage is done for all of them before the next, so that their waits for memory and for long sums overlap. */
static void settle(const dc_doubts *doubts, uint64_t doubtful) {
    const dc_scene *scene = doubts->scene;
    if (!scene->boxes) {
        dc_survey_plain.settle(doubts, doubtful);
        return;
    }
    dc_shortlists *cache = &scene->boxes->shortlists;
    dc_shortlists_use(cache, scene->ledger->layout.level);
    const size_t stride = doubts->stride;
    const size_t before = doubts->plan->last_place * stride;
    probe all[DC_STRETCH];
    probe *end = all;
    for (; doubtful != 0; doubtful &= doubtful - 1, end++) {
        end->index = dc_lowest_in_stretch(doubtful);
        const uint32_t *words = doubts->words + end->index;
        __m128 from = gather_point(words + before, stride);
        __m128 at = gather_point(words, stride);
        begin_probe(scene, scene->ledger->sources[words[DC_COLUMN_SLOT * stride]].origin, from,
                    gather_point(doubts->tip.words + end->index, doubts->tip.stride), at, at - from, end);
    }
    for (probe *p = all; p < end; p++) {
        survey_cell(scene, p);
    }
    uint32_t *boxes = doubts->words + doubts->plan->free_box * stride;
    for (probe *p = all; p < end; p++) {
        dc_contact contact;
        /* Another cell's list may have taken the place of its own since. */
        if (!p->covered || cache->cells[p->list] != p->cell) {
            dc_doubt_settle(&dc_survey_avx2, doubts, p->index);
        } else if (p->met && meets_face(scene, p, &contact)) {
            dc_doubt_meet_face(&dc_survey_avx2, doubts, p->index, &contact);
        } else {
            write_box(p, boxes + p->index, stride);
        }
    }
}

const dc_survey dc_survey_avx2 = {settle, cast};

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
