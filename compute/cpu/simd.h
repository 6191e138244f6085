/* Vectors of doubles for *_simd.c files. Nothing is fused or reordered, so every level gives the same bits. */
#pragma once

#include "compute/core/common.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __aarch64__
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

#if defined(__aarch64__)
#define WM_SIMD_NAME(name) name##_neon
#define WM_LANES 2
#elif defined(__AVX512F__)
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
#define WM_QUAD_AT(address) (*(wm_quad *)(address))

/* Each lane takes the value of the one before it; the first takes 0. */
WM_INLINE wm_vec wm_vec_shift_up(wm_vec v)
{
#if WM_LANES == 8
    return __builtin_shufflevector((wm_vec){0}, v, 7, 8, 9, 10, 11, 12, 13, 14);
#elif WM_LANES == 4
    return __builtin_shufflevector((wm_vec){0}, v, 3, 4, 5, 6);
#else
    return __builtin_shufflevector((wm_vec){0}, v, 1, 2);
#endif
}

/* Each lane takes the value of the one after it; the last takes 0. */
WM_INLINE wm_vec wm_vec_shift_down(wm_vec v)
{
#if WM_LANES == 8
    return __builtin_shufflevector(v, (wm_vec){0}, 1, 2, 3, 4, 5, 6, 7, 8);
#elif WM_LANES == 4
    return __builtin_shufflevector(v, (wm_vec){0}, 1, 2, 3, 4);
#else
    return __builtin_shufflevector(v, (wm_vec){0}, 1, 2);
#endif
}

/* Between vectors `span` apart, exchanges the lanes that are `span` apart. */
#define WM_BUTTERFLY(v, span, low, high)                                 \
    WM_UNROLL                                                            \
    for (int pair = 0; pair < WM_LANES / 2; pair++) {                    \
        const int i = pair / (span)*2 * (span) + pair % (span);          \
        const wm_vec a = (v)[i], b = (v)[i + (span)];                    \
        (v)[i] = __builtin_shufflevector(a, b, WM_UNPACK low);           \
        (v)[i + (span)] = __builtin_shufflevector(a, b, WM_UNPACK high); \
    }
#define WM_UNPACK(...) __VA_ARGS__

/* Copies a square of WM_LANES rows, transposed. Each pitch is the distance between rows. */
WM_INLINE void wm_transpose(double *to, ptrdiff_t to_pitch, const double *from, ptrdiff_t from_pitch)
{
    wm_vec v[WM_LANES];
    WM_UNROLL
    for (int row = 0; row < WM_LANES; row++)
        v[row] = WM_VEC_AT(from + row * from_pitch);
#if WM_LANES == 8
    WM_BUTTERFLY(v, 1, (0, 8, 2, 10, 4, 12, 6, 14), (1, 9, 3, 11, 5, 13, 7, 15));
    WM_BUTTERFLY(v, 2, (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15));
    WM_BUTTERFLY(v, 4, (0, 1, 2, 3, 8, 9, 10, 11), (4, 5, 6, 7, 12, 13, 14, 15));
#elif WM_LANES == 4
    WM_BUTTERFLY(v, 1, (0, 4, 2, 6), (1, 5, 3, 7));
    WM_BUTTERFLY(v, 2, (0, 1, 4, 5), (2, 3, 6, 7));
#else
    WM_BUTTERFLY(v, 1, (0, 2), (1, 3));
#endif
    WM_UNROLL
    for (int row = 0; row < WM_LANES; row++)
        WM_VEC_AT(to + row * to_pitch) = v[row];
}

/* `if_nan` in the lanes where `test` is NaN, else `otherwise`. */
WM_INLINE wm_vec wm_vec_if_nan(wm_vec test, wm_vec if_nan, wm_vec otherwise)
{
#if WM_LANES == 8
    return _mm512_mask_blend_pd(_mm512_cmp_pd_mask(test, test, _CMP_ORD_Q), if_nan, otherwise);
#elif WM_LANES == 4
    return _mm256_blendv_pd(if_nan, otherwise, _mm256_cmp_pd(test, test, _CMP_ORD_Q));
#elif defined(__aarch64__)
    return vbslq_f64(vceqq_f64(test, test), otherwise, if_nan);
#else
    const __m128d ordered = _mm_cmpord_pd(test, test);
    return _mm_or_pd(_mm_and_pd(ordered, otherwise), _mm_andnot_pd(ordered, if_nan));
#endif
}

/* `b` unless `a` is less. NEON's own minimum treats zeros and NaN otherwise. */
WM_INLINE wm_vec wm_vec_min(wm_vec a, wm_vec b)
{
#if WM_LANES == 8
    return _mm512_min_pd(a, b);
#elif WM_LANES == 4
    return _mm256_min_pd(a, b);
#elif defined(__aarch64__)
    return vbslq_f64(vcltq_f64(a, b), a, b);
#else
    return _mm_min_pd(a, b);
#endif
}

#if defined(__FMA__) || defined(__aarch64__)
#define WM_HAS_FUSED

/* a b + c, rounded once. Only for where the product is exact, or the levels would differ. */
WM_INLINE wm_vec wm_vec_fused(wm_vec a, wm_vec b, wm_vec c)
{
#if WM_LANES == 8
    return _mm512_fmadd_pd(a, b, c);
#elif WM_LANES == 4
    return _mm256_fmadd_pd(a, b, c);
#else
    return vfmaq_f64(c, a, b);
#endif
}
#endif

WM_INLINE void wm_quad_root(wm_quad *root, const wm_quad *of)
{
#if WM_LANES > 2
    *root = _mm256_sqrt_pd(*of);
#elif defined(__aarch64__)
    const wm_vec low = vsqrtq_f64((wm_vec){(*of)[0], (*of)[1]}), high = vsqrtq_f64((wm_vec){(*of)[2], (*of)[3]});
    *root = (wm_quad){low[0], low[1], high[0], high[1]};
#else
    const __m128d low = _mm_sqrt_pd((__m128d){(*of)[0], (*of)[1]}), high = _mm_sqrt_pd((__m128d){(*of)[2], (*of)[3]});
    *root = (wm_quad){low[0], low[1], high[0], high[1]};
#endif
}

/* Keeps a vector in a register: the compiler may not load it again for each use, or reorder the work on it. */
#ifdef __aarch64__
#define WM_IN_REGISTER(value) __asm__ volatile("" : "+w"(value))
#else
#define WM_IN_REGISTER(value) __asm__ volatile("" : "+v"(value))
#endif

/* A macro, because a function cannot take a wm_quad in a register at every level. */
#define WM_QUAD_SUM(q) (((q)[0] + (q)[1]) + ((q)[2] + (q)[3]))
