/* The sums of slopes in a step of Dormand and Prince's 5(4) pair, for one field. Both devices run these. */
#pragma once

#include "compute/problems/stencil/job.h"

enum { WM_STAGES = 6 };

typedef struct {
    const double *start;
    const double *slopes[WM_KEPT_SLOPES]; /* the seventh, at the step's end, replaces the second, which has no weight */
    double *stage;
    double length;
    double kink_weight; /* of the second estimate of the error */
} wm_pass_arguments;

/* The greatest of each over the cells. */
enum { WM_MOST_ERROR, WM_MOST_VALUE, WM_MOST_SLOPE, WM_STEP_SIZES };

#define K(i) a->slopes[i][at.along[0]]
#define WM_STAGE(name, sum)                                                                \
    WM_SHARED_INLINE void name(const wm_pass_arguments *a, wm_place at, wm_totals *totals) \
    {                                                                                      \
        a->stage[at.along[0]] = a->start[at.along[0]] + a->length * (sum);                 \
    }

WM_STAGE(move_ahead, K(0))
WM_STAGE(second_stage, 1. / 5 * K(0))
WM_STAGE(third_stage, 3. / 40 * K(0) + 9. / 40 * K(1))
WM_STAGE(fourth_stage, 44. / 45 * K(0) - 56. / 15 * K(1) + 32. / 9 * K(2))
WM_STAGE(fifth_stage, 19372. / 6561 * K(0) - 25360. / 2187 * K(1) + 64448. / 6561 * K(2) - 212. / 729 * K(3))
WM_STAGE(sixth_stage,
         9017. / 3168 * K(0) - 355. / 33 * K(1) + 46732. / 5247 * K(2) + 49. / 176 * K(3) - 5103. / 18656 * K(4))
WM_STAGE(step_end, 35. / 384 * K(0) + 500. / 1113 * K(2) + 125. / 192 * K(3) - 2187. / 6784 * K(4) + 11. / 84 * K(5))

/* The bits of a size, which order sizes as their values do. A NaN counts as an infinity. */
WM_SHARED_INLINE long long wm_size_bits(double value)
{
    const long long bits = (long long)wm_bits_of_real(fabs(value)), infinite = (long long)wm_bits_of_real(INFINITY);
    return WM_MIN(bits, infinite);
}

/* The pair's estimate of the error is zero for a kink at 0.42 or 0.83 of the step. The second estimate, which is the
 * slopes' third divided difference, is not. */
WM_SHARED_INLINE void wm_step_sizes(const wm_pass_arguments *a, wm_place at, long long sizes[WM_STEP_SIZES])
{
    const double of_pair = 71. / 57600 * K(0) - 71. / 16695 * K(2) + 71. / 1920 * K(3) - 17253. / 339200 * K(4) +
                           22. / 525 * K(5) - 1. / 40 * K(1);
    const double weight = a->kink_weight, of_kink = weight * (200. / 21) * (K(2) - K(0)) -
                                                    weight * 12.5 * (K(3) - K(0)) + weight * (50. / 7) * (K(1) - K(0));
    sizes[WM_MOST_ERROR] = WM_MAX(wm_size_bits(a->length * of_pair), wm_size_bits(a->length * of_kink));
    sizes[WM_MOST_VALUE] = wm_size_bits(a->stage[at.along[0]]);
    sizes[WM_MOST_SLOPE] = wm_size_bits(K(1));
}

WM_SHARED_INLINE void measure_start(const wm_pass_arguments *a, wm_place at, wm_totals *totals)
{
    wm_note_most(totals, WM_MOST_VALUE, fabs(a->start[at.along[0]]));
}
#undef K

// clang-format off
#define WM_STAGE_PASSES(each)                                                                            \
    each(second_stage, false) each(third_stage, false) each(fourth_stage, false) each(fifth_stage, false) \
    each(sixth_stage, false) each(step_end, false) each(move_ahead, false) each(measure_start, true)
// clang-format on

typedef struct {
    WM_STAGE_PASSES(WM_DECLARE_PASS)
    wm_pass *measure_step; /* totals the greatest of wm_step_sizes */
} wm_stage_passes;

WM_SIMD_DECLARE(wm_stage_passes, wm_stages_on_cpu);
extern const wm_stage_passes wm_stages_on_gpu;
