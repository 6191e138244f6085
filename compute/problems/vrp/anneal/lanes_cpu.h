/* Work on several cells of a route at once. Here `floats` is a vector; in lanes.cuh it is one number in each thread of
 * a warp. Operators act on each lane, and the results of comparisons are `ints` that may be joined with & and |.
 *
 * Loads and stores are told how many lanes matter. Here they take a whole vector regardless. */
#pragma once

#include "compute/problems/vrp/anneal/round.h"
#include "compute/routing/team_cpu.h"

#undef TEAM_FUNCTION
#define TEAM_FUNCTION WM_INLINE
#define TEAM_SUBROUTINE static __attribute__((noinline))

#ifdef __AVX2__
#define LANES 8
#else
#define LANES 4
#endif

typedef float floats __attribute__((vector_size(LANES * 4), aligned(4)));
typedef int32_t ints __attribute__((vector_size(LANES * 4), aligned(4)));

#define load_floats(from, count) (*(const floats *)(from))
#define load_ints(from, count) (*(const ints *)(from))
#define store_floats(to, value, count) (*(floats *)(to) = (value))
#define store_ints(to, value, count) (*(ints *)(to) = (value))
#define first_lane(value) ((value)[0])
#define all_floats(x) ((x) - (floats){0})
#define all_ints(x) ((x) + (ints){0})
#define lowest_bit(word) __builtin_ctzll(word)

/* Each takes what is not NaN in `a` and `b`. */
#if LANES == 8
#define lane_numbers() ((ints){0, 1, 2, 3, 4, 5, 6, 7})
#define next_lane(v) __builtin_shufflevector(v, v, 1, 2, 3, 4, 5, 6, 7, 7)
#define lanes_min(a, b) ((floats)_mm256_min_ps(a, b))
#define lanes_max(a, b) ((floats)_mm256_max_ps(a, b))
#define lanes_sqrt(v) ((floats)_mm256_sqrt_ps(v))
#define lanes_trunc(v) ((floats)_mm256_round_ps(v, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC))
#define lane_bits(test) ((uint32_t)_mm256_movemask_ps((__m256)(test)))
#define choose_floats(test, a, b) ((floats)_mm256_blendv_ps(b, a, (__m256)(test)))
#define choose_ints(test, a, b) ((ints)_mm256_blendv_ps((__m256)(b), (__m256)(a), (__m256)(test)))
#define ints_min(a, b) ((ints)_mm256_min_epi32((__m256i)(a), (__m256i)(b)))
#else
#define lane_numbers() ((ints){0, 1, 2, 3})
#define next_lane(v) __builtin_shufflevector(v, v, 1, 2, 3, 3)

WM_INLINE ints choose_ints(ints test, ints a, ints b)
{
    return (a & test) | (b & ~test);
}

#define choose_floats(test, a, b) ((floats)choose_ints(test, (ints)(a), (ints)(b)))
#define ints_min(a, b) choose_ints((a) < (b), a, b)

#ifdef __aarch64__
#define lanes_min(a, b) ((floats)vminq_f32(a, b))
#define lanes_max(a, b) ((floats)vmaxq_f32(a, b))
#define lanes_sqrt(v) ((floats)vsqrtq_f32(v))
#define lanes_trunc(v) ((floats)vrndq_f32(v))
#define lane_bits(test) ((uint32_t)vaddvq_s32((test) & (ints){1, 2, 4, 8}))
#else
#define lanes_min(a, b) ((floats)_mm_min_ps(a, b))
#define lanes_max(a, b) ((floats)_mm_max_ps(a, b))
#define lanes_sqrt(v) ((floats)_mm_sqrt_ps(v))
#define lane_bits(test) ((uint32_t)_mm_movemask_ps((__m128)(test)))

/* For numbers that are not negative. From 2^23 they are whole already. */
WM_INLINE floats lanes_trunc(floats v)
{
    return choose_floats(v < 0x1p23F, _mm_cvtepi32_ps(_mm_cvttps_epi32(v)), v);
}
#endif
#endif

/* The least of all lanes, in each of them. */
#if LANES == 8
#define WM_LEAST_OF_LANES(v, least)                                        \
    (v) = least(v, __builtin_shufflevector(v, v, 4, 5, 6, 7, 0, 1, 2, 3)); \
    (v) = least(v, __builtin_shufflevector(v, v, 2, 3, 0, 1, 6, 7, 4, 5)); \
    (v) = least(v, __builtin_shufflevector(v, v, 1, 0, 3, 2, 5, 4, 7, 6))
#else
#define WM_LEAST_OF_LANES(v, least)                            \
    (v) = least(v, __builtin_shufflevector(v, v, 2, 3, 0, 1)); \
    (v) = least(v, __builtin_shufflevector(v, v, 1, 0, 3, 2))
#endif

WM_INLINE floats least_float(floats v)
{
    WM_LEAST_OF_LANES(v, lanes_min);
    return v;
}

WM_INLINE ints least_int(ints v)
{
    WM_LEAST_OF_LANES(v, ints_min);
    return v;
}

typedef struct {
    floats to, from, time_to, time_from;
} ways;

/* The cells of a matrix's row that lie in these `count` columns. */
WM_INLINE ways gather_ways(const wm_two_ways *row, const int32_t *columns, int count)
{
    typedef float cell __attribute__((vector_size(16), may_alias));
    floats in[4];
    WM_UNROLL
    for (int i = 0; i < 4; i++) {
        const cell low = *(const cell *)(row + columns[WM_MIN(i, count - 1)]);
#if LANES == 8
        const cell high = *(const cell *)(row + columns[WM_MIN(i + 4, count - 1)]);
        in[i] = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
#else
        in[i] = low;
#endif
    }
#if LANES == 8
#define WM_ZIP(a, b, i, j, k, l) \
    __builtin_shufflevector(a, b, i, j, (k) + 8, (l) + 8, (i) + 4, (j) + 4, (k) + 12, (l) + 12)
#else
#define WM_ZIP(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, (k) + 4, (l) + 4)
#endif
    const floats far[] = {WM_ZIP(in[0], in[1], 0, 1, 0, 1), WM_ZIP(in[2], in[3], 0, 1, 0, 1)};
    const floats slow[] = {WM_ZIP(in[0], in[1], 2, 3, 2, 3), WM_ZIP(in[2], in[3], 2, 3, 2, 3)};
    return (ways){WM_ZIP(far[0], far[1], 0, 2, 0, 2), WM_ZIP(far[0], far[1], 1, 3, 1, 3),
                  WM_ZIP(slow[0], slow[1], 0, 2, 0, 2), WM_ZIP(slow[0], slow[1], 1, 3, 1, 3)};
}
