/* Vectors of doubles for *_simd.c files. Nothing is fused or reordered, so every level gives the same bits. */
#pragma once

#include <immintrin.h>
#include <stdint.h>

#if defined(__AVX512F__)
#define WM_SIMD_NAME(name) name##_avx512
#define WM_LANES 8
#elif defined(__AVX2__)
#define WM_SIMD_NAME(name) name##_avx2
#define WM_LANES 4
#else
#define WM_SIMD_NAME(name) name##_sse2
#define WM_LANES 2
#endif

#define WM_INLINE static inline __attribute__((always_inline))

/* As wide as the level's registers: for work on each element alone. */
typedef double wm_vec __attribute__((vector_size(WM_LANES * 8), aligned(8), may_alias));
typedef int64_t wm_ivec __attribute__((vector_size(WM_LANES * 8), aligned(8), may_alias));

/* Four wide at every level: for sums and scans, whose rounding depends on the width. */
typedef double wm_quad __attribute__((vector_size(32), aligned(8), may_alias));

#define WM_VEC_AT(address) (*(wm_vec *)(address))
#define WM_IVEC_AT(address) (*(wm_ivec *)(address))
#define WM_QUAD_AT(address) (*(wm_quad *)(address))

/* The left neighbours of the lanes of `here`, given the vector before it in the row. */
WM_INLINE wm_vec wm_vec_left(wm_vec before, wm_vec here)
{
#if WM_LANES == 8
    return __builtin_shufflevector(before, here, 7, 8, 9, 10, 11, 12, 13, 14);
#elif WM_LANES == 4
    const wm_vec middle = __builtin_shufflevector(before, here, 2, 3, 4, 5);
    return __builtin_shufflevector(middle, here, 1, 4, 3, 6);
#else
    return __builtin_shufflevector(before, here, 1, 2);
#endif
}

/* The right neighbours of the lanes of `here`, given the vector after it. */
WM_INLINE wm_vec wm_vec_right(wm_vec here, wm_vec after)
{
#if WM_LANES == 8
    return __builtin_shufflevector(here, after, 1, 2, 3, 4, 5, 6, 7, 8);
#elif WM_LANES == 4
    const wm_vec middle = __builtin_shufflevector(here, after, 2, 3, 4, 5);
    return __builtin_shufflevector(here, middle, 1, 4, 3, 6);
#else
    return __builtin_shufflevector(here, after, 1, 2);
#endif
}

/* `if_nan` in the lanes where `test` is NaN, else `otherwise`. */
WM_INLINE wm_vec wm_vec_if_nan(wm_vec test, wm_vec if_nan, wm_vec otherwise)
{
#if WM_LANES == 8
    return _mm512_mask_blend_pd(_mm512_cmp_pd_mask(test, test, _CMP_ORD_Q), if_nan, otherwise);
#elif WM_LANES == 4
    return _mm256_blendv_pd(if_nan, otherwise, _mm256_cmp_pd(test, test, _CMP_ORD_Q));
#else
    const __m128d ordered = _mm_cmpord_pd(test, test);
    return _mm_or_pd(_mm_and_pd(ordered, otherwise), _mm_andnot_pd(ordered, if_nan));
#endif
}

WM_INLINE wm_vec wm_vec_min(wm_vec a, wm_vec b)
{
#if WM_LANES == 8
    return _mm512_min_pd(a, b);
#elif WM_LANES == 4
    return _mm256_min_pd(a, b);
#else
    return _mm_min_pd(a, b);
#endif
}

/* The lesser of `a` and `b` in the lanes whose bit of `lanes` is set, and `a` in the others. */
WM_INLINE wm_ivec wm_ivec_min_where(uint64_t lanes, wm_ivec a, wm_ivec b)
{
#if WM_LANES == 8
    return (wm_ivec)_mm512_mask_min_epi64((__m512i)a, (__mmask8)lanes, (__m512i)a, (__m512i)b);
#elif WM_LANES == 4
    const __m256i signs = _mm256_sllv_epi64(_mm256_set1_epi64x((int64_t)lanes), _mm256_set_epi64x(60, 61, 62, 63));
    return (wm_ivec)_mm256_blendv_pd((__m256d)a, (__m256d)b, (__m256d)((b < a) & (wm_ivec)signs));
#else
    return (wm_ivec){lanes & 1 && b[0] < a[0] ? b[0] : a[0], lanes & 2 && b[1] < a[1] ? b[1] : a[1]};
#endif
}

WM_INLINE int64_t wm_ivec_least(wm_ivec v)
{
#if WM_LANES == 8
    return _mm512_reduce_min_epi64((__m512i)v);
#else
    int64_t least = v[0];
    for (int lane = 1; lane < WM_LANES; lane++)
        least = v[lane] < least ? v[lane] : least;
    return least;
#endif
}

/* A macro, because a function cannot take a wm_quad in a register at every level. */
#define WM_QUAD_SUM(q) (((q)[0] + (q)[1]) + ((q)[2] + (q)[3]))
