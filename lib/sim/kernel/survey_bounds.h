/* Holds one ray against the bounds in a shortlist or a node: which of them it may meet, and how much room they leave
 * round its particle. A box is one vector, with the directions down x, y and z in the first three lanes of its first
 * half, and those up them in the second. */

typedef int32_t whole_four __attribute__((vector_size(16)));
typedef int32_t whole_eight __attribute__((vector_size(32)));

/* Six 16-bit figures, each twice over in its direction's lane. */
typedef union doubled {
    __m256i all;
    int32_t eight[8];
} doubled;

/* One ray. Lengths are in steps, and room is what is left after DC_BOX_MARGIN. */
typedef struct probe {
    __m256 pace;      /* of its particle in each direction */
    __m256i room;     /* from `place` to the sides of its box */
    doubled reach;    /* of the ray from `place`, less one */
    doubled rim;      /* the room that the shortlist covers */
    doubled slowness; /* DC_SLOWEST at the least pace */
    __m128i home;     /* its effect's origin */
    __m128 from, tip; /* metres from there */
    __m128 own_place; /* of its particle, in whole steps from there... */
    __m128i place;    /* ...and from the world's origin */
    __m128 plane;     /* the normal of the plane that cuts the box, and the room to that */
    uint64_t cell;
    uint32_t list;         /* its cell's place in the cache */
    uint32_t met, holding; /* the entries that meet the ray's bounds, and those of them that leave no room at all */
    uint32_t index;        /* in the stretch */
    bool is_cut;           /* by `plane` */
    bool covered;          /* by that list alone */
} probe;

DC_INLINE __m256i doubled_of(__m256i eight) {
    const __m128i order = _mm_setr_epi8(0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9, 12, 13, 12, 13);
    return _mm256_shuffle_epi8(eight, _mm256_set_m128i(order, order));
}

#define LEAST_OF_PAIRS(size, a, b) _mm256_min_epi16(_mm256_unpacklo_##size(a, b), _mm256_unpackhi_##size(a, b))

/* The least entry of each direction, in that direction's lane. Each of the two holds x, y, z and z in turn. */
DC_INLINE __m256i least_entries(__m256i down, __m256i up) {
    __m256i both = LEAST_OF_PAIRS(epi64, down, up);
    return _mm256_cvtepi16_epi32(_mm_min_epi16(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1)));
}

DC_INLINE __m256i least_of_axes(const __m256i sides[3]) {
    return LEAST_OF_PAIRS(epi32, LEAST_OF_PAIRS(epi16, sides[0], sides[1]), LEAST_OF_PAIRS(epi16, sides[2], sides[2]));
}

/* A bit for each entry that is negative. */
DC_INLINE uint32_t negative_entries(const __m256i halves[2]) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64(_mm256_packs_epi16(halves[0], halves[1]), 0xD8));
}

/* Each entry that leaves room draws in one side of the box: the one that gives the particle the most time. */
DC_INLINE void survey_list(const dc_shortlist *list, probe *p) {
    __m256i sides[6];
    __m256i missed[2];
    __m256i longest[2];
#pragma GCC unroll 2
    for (size_t half = 0; half < 2; half++) {
        __m256i starts[6];
        __m256i times[6];
        missed[half] = _mm256_setzero_si256();
#pragma GCC unroll 6
        for (int d = 0; d < 6; d++) {
            starts[d] = _mm256_load_si256((const void *)&list->starts[d][16 * half]);
            __m256i gaps = _mm256_add_epi16(starts[d], _mm256_set1_epi32(p->rim.eight[d + d / 3]));
            missed[half] |= _mm256_cmpgt_epi16(gaps, _mm256_set1_epi32(p->reach.eight[d + d / 3]));
            times[d] = _mm256_mulhi_epi16(gaps, _mm256_set1_epi32(p->slowness.eight[d + d / 3]));
            longest[half] = d == 0 ? times[d] : _mm256_max_epi16(longest[half], times[d]);
        }
        __m256i chosen = _mm256_max_epi16(longest[half], _mm256_setzero_si256());
#pragma GCC unroll 6
        for (int d = 0; d < 6; d++) {
            __m256i side = starts[d] & _mm256_cmpeq_epi16(times[d], chosen);
            sides[d] = half == 0 ? side : _mm256_min_epi16(sides[d], side);
        }
    }
    p->met = ~negative_entries(missed);
    p->holding = negative_entries(longest);
    p->room = _mm256_add_epi32(p->room, least_entries(least_of_axes(sides), least_of_axes(sides + 3)));
}

/* In a node, a vector is one axis: four branches downwards and the same four upwards, and then the other four. */
DC_INLINE __m256i along_axis(const doubled *figures, int axis) {
    return _mm256_permutevar8x32_epi32(
        figures->all, _mm256_setr_epi32(axis, axis, 4 + axis, 4 + axis, axis, axis, 4 + axis, 4 + axis));
}

DC_INLINE __m256i other_way(__m256i along) {
    return _mm256_shuffle_epi32(along, 0x4E);
}

/* survey_list for the branches of a node. They draw the box in only with `holds`, which says that the node did not.
 * Returns `met` in the low byte and `holding` in the next. */
DC_INLINE uint32_t survey_node(const dc_node *node, probe *p, bool holds) {
    __m256i gaps[3];
    __m256i times[3];
    __m256i missed = _mm256_setzero_si256();
    __m256i longest;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        __m256i place = _mm256_set1_epi32(((whole_four)p->place)[axis]);
        __m256i down = _mm256_sub_epi32(place, _mm256_loadu_si256((const void *)node->high[axis]));
        __m256i up = _mm256_sub_epi32(_mm256_loadu_si256((const void *)node->low[axis]), place);
        gaps[axis] = _mm256_subs_epi16(_mm256_packs_epi32(down, up), _mm256_set1_epi16(DC_BOX_MARGIN));
        missed |= _mm256_cmpgt_epi16(gaps[axis], along_axis(&p->reach, axis));
        times[axis] = _mm256_mulhi_epi16(gaps[axis], along_axis(&p->slowness, axis));
        longest = axis == 0 ? times[axis] : _mm256_max_epi16(longest, times[axis]);
    }
    longest = _mm256_max_epi16(longest, other_way(longest));
    __m256i both = _mm256_blend_epi32(missed | other_way(missed), longest, 0xCC);
    __m128i bytes = _mm_packs_epi16(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1));
    uint32_t masks = (uint32_t)_mm_movemask_epi8(_mm_shuffle_epi32(bytes, 0xD8)) ^ 0xFFU;

    /* No time is as long as this, and a side that is not chosen is as far. */
    const __m256i never = _mm256_set1_epi16(INT16_MAX);
    __m256i chosen = _mm256_max_epi16(longest, _mm256_set1_epi32(holds ? 0 : 0x7FFF7FFF));
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        gaps[axis] = _mm256_blendv_epi8(never, gaps[axis], _mm256_cmpeq_epi16(times[axis], chosen));
    }
    __m256i down =
        LEAST_OF_PAIRS(epi32, _mm256_unpacklo_epi16(gaps[0], gaps[1]), _mm256_unpacklo_epi16(gaps[2], gaps[2]));
    __m256i up =
        LEAST_OF_PAIRS(epi32, _mm256_unpackhi_epi16(gaps[0], gaps[1]), _mm256_unpackhi_epi16(gaps[2], gaps[2]));
    p->room = _mm256_min_epi32(p->room, least_entries(down, up));
    return masks & (holds ? 0xFFFFU : 0xFFU);
}

/* A ray that is too long for a shortlist, with bounds widened by more than floats can be off. */
typedef struct slabs {
    __m256i near_from[3], far_from[3];
    __m256 per_step[3];
    size_t near[3], far[3]; /* bytes into a node */
} slabs;

DC_INLINE void find_slabs(__m128i start, __m128 way, slabs *s) {
    __m128 tiny = _mm_cmplt_ps(_mm_andnot_ps(_mm_set1_ps(-0.0F), way), _mm_set1_ps(0.01F));
    __m128 per_step = 1.0F / _mm_blendv_ps(way, _mm_set1_ps(0.01F), tiny);
    whole_four from = (whole_four)start;
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; axis++) {
        int32_t falls = per_step[axis] < 0.0F;
        int32_t margin = DC_BOX_MARGIN * (1 - 2 * falls);
        s->near[axis] = (axis + 3 * (size_t)falls) * sizeof(__m256i);
        s->far[axis] = (axis + 3 - 3 * (size_t)falls) * sizeof(__m256i);
        s->near_from[axis] = _mm256_set1_epi32(from[axis] + margin);
        s->far_from[axis] = _mm256_set1_epi32(from[axis] - margin);
        s->per_step[axis] = _mm256_set1_ps(per_step[axis]);
    }
}

DC_INLINE __m256 share_to(const dc_node *node, size_t sides, __m256i from, __m256 per_step) {
    return _mm256_cvtepi32_ps(_mm256_sub_epi32(_mm256_loadu_si256((const void *)((const char *)node + sides)), from)) *
           per_step;
}

/* Bit i is set if the ray crosses branch i. */
DC_INLINE uint32_t crossed_branches(const dc_node *node, const slabs *s) {
    __m256 enter = _mm256_setzero_ps();
    __m256 leave = _mm256_set1_ps(1.0F);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        enter = _mm256_max_ps(enter, share_to(node, s->near[axis], s->near_from[axis], s->per_step[axis]));
        leave = _mm256_min_ps(leave, share_to(node, s->far[axis], s->far_from[axis], s->per_step[axis]));
    }
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(enter, leave, _CMP_LE_OQ));
}
