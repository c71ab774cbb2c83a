/* Keeps a free box off the faces whose bounds leave it no room. */

#define FLOAT_ERROR 4.0e-7F /* of a sum of products, as a share of their sizes */

DC_INLINE __m128 magnitudes(__m128 four) {
    return _mm_andnot_ps(_mm_set1_ps(-0.0F), four);
}

/* The sums of the first three lanes of each. */
DC_INLINE __m128 sums_of(__m128 a, __m128 b, __m128 c, __m128 d) {
    __m128 low[2] = {_mm_unpacklo_ps(a, b), _mm_unpacklo_ps(c, d)};
    __m128 third = _mm_movelh_ps(_mm_unpackhi_ps(a, b), _mm_unpackhi_ps(c, d));
    return _mm_movelh_ps(low[0], low[1]) + _mm_movehl_ps(low[1], low[0]) + third;
}

DC_INLINE __m128 folded(__m256 eight) {
    return _mm256_castps256_ps128(eight) + _mm256_extractf128_ps(eight, 1);
}

/* -x, -y and -z in the first half, and x, y and z in the second. */
DC_INLINE __m256 outwards(__m128 point) {
    return _mm256_xor_ps(_mm256_set_m128(point, point), _mm256_setr_ps(-0.0F, -0.0F, -0.0F, -0.0F, 0, 0, 0, 0));
}

/* From the particle's place. The last lane is of no use. */
DC_INLINE __m128 corner_of(const dc_face *face, int corner, const probe *p) {
    return _mm_cvtepi32_ps(_mm_sub_epi32(_mm_loadu_si128((const void *)face->corners[corner]), p->place));
}

/* Draws the box in until it is off a plane, at the pace of each side. */
DC_INLINE __m256i room_off_plane(__m128 plane, const probe *p, __m256i whole_room) {
    __m256 weights = _mm256_max_ps(-outwards(plane), _mm256_setzero_ps());
    __m256 room = _mm256_cvtepi32_ps(whole_room);
    __m128 reach = folded(weights * room);
    __m128 pace = folded(weights * p->pace);
    __m128 sums = sums_of(reach, pace, reach, pace);
    __m256 gap = _mm256_broadcastss_ps(_mm_permute_ps(plane, 0xFF));
    __m256 ticks = gap / _mm256_broadcastss_ps(_mm_movehdup_ps(sums));
    __m256 trims = _mm256_and_ps(_mm256_cmp_ps(_mm256_broadcastss_ps(sums), gap, _CMP_GE_OQ),
                                 _mm256_cmp_ps(weights, _mm256_setzero_ps(), _CMP_GT_OQ));
    return _mm256_cvttps_epi32(_mm256_blendv_ps(room, _mm256_min_ps(room, ticks * p->pace), trims));
}

/* The face's normal, with 0 in the last lane. */
DC_INLINE __m128 normal_of(const dc_face *face) {
    return _mm_castsi128_ps(_mm_srli_si128(_mm_loadu_si128((const void *)&face->corners[2][2]), sizeof(float)));
}

/* Whether the face lies in the box's plane, or behind it and nearly along it. */
DC_INLINE bool is_cut_off(const dc_face *face, const probe *p) {
    __m128 terms[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        terms[i] = p->plane * corner_of(face, i, p);
        terms[i] += magnitudes(terms[i]) * FLOAT_ERROR;
    }
    __m128 heights = sums_of(terms[0], terms[1], terms[2], p->plane * normal_of(face));
    __m128 most = _mm_set1_ps(DC_ROUGHNESS - DC_BOX_MARGIN) - _mm_permute_ps(p->plane, 0xFF);
    return _mm_movemask_ps(_mm_cmplt_ps(_mm_blend_ps(heights, magnitudes(heights), 8),
                                        _mm_blend_ps(most, _mm_set1_ps(DC_PARALLEL), 8))) == 7;
}

/* The face's normal on the particle's side, and the room to it. */
DC_INLINE __m128 plane_of(const dc_face *face, const probe *p) {
    __m128 normal = normal_of(face);
    __m128 terms = normal * corner_of(face, 0, p);
    __m128 sums = sums_of(terms, magnitudes(terms), terms, terms);
    __m128 room = magnitudes(sums) - (_mm_movehdup_ps(sums) * FLOAT_ERROR + (float)DC_BOX_MARGIN);
    __m128 side = _mm_andnot_ps(_mm_permute_ps(sums, 0), _mm_set1_ps(-0.0F));
    return _mm_insert_ps(_mm_xor_ps(normal, side), room, 0x30);
}

/* The nearest plane cuts the box, and the others draw it in. */
DC_INLINE void keep_off(const dc_face *face, probe *p) {
    if (!p->is_cut) {
        p->plane = plane_of(face, p);
        p->is_cut = true;
    } else if (!is_cut_off(face, p)) {
        __m128 plane = plane_of(face, p);
        __m128 nearer = _mm_permute_ps(_mm_cmplt_ps(plane, p->plane), 0xFF);
        p->room = room_off_plane(_mm_blendv_ps(plane, p->plane, nearer), p, p->room);
        p->plane = _mm_blendv_ps(p->plane, plane, nearer);
    }
}
