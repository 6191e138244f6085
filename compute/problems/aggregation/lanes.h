/* What lets the loops over a run be written once. A `wm_lane_value` holds one cell of each of several runs: a SIMD
 * vector on the CPU, where a call takes a whole tile as WM_PACKS of them, and one double on the GPU, where it takes one
 * run. */
#pragma once

#include "compute/problems/aggregation/control.h"

#ifdef __cplusplus

#define WM_DEVICE static __device__ __forceinline__
#define WM_PITCH static_cast<int>(blockDim.x)
#define WM_WIDTH 1
#define WM_PACKS 1

typedef double wm_lane_value;
#define WM_LANE_AT(address) (*(address))
#define WM_LANE_PART(lane, part) (lane)
#define WM_LANE_PICK(test, if_so, otherwise) ((test) ? (if_so) : (otherwise))
#define WM_LANE_ABS(lane) fabs(lane)

#else

#include "compute/cpu/simd.h"

#define WM_DEVICE WM_INLINE
#define WM_PITCH WM_CPU_PITCH
#define WM_WIDTH WM_LANES
#define WM_PACKS (WM_CPU_PITCH / WM_LANES)

typedef wm_vec wm_lane_value;
#define WM_LANE_AT(address) WM_VEC_AT(address)
#define WM_LANE_PART(lane, part) ((lane)[part])
#define WM_LANE_PICK(test, if_so, otherwise) ((wm_vec)(((test) & (wm_ivec)(if_so)) | (~(test) & (wm_ivec)(otherwise))))
#define WM_LANE_ABS(lane) ((wm_vec)((wm_ivec)(lane)&INT64_MAX))

#endif

/* Each loop keeps its packs in step, since one alone would wait on its own recurrence. */
#define WM_EACH_PACK(pack) \
    WM_UNROLL              \
    for (int pack = 0; pack < WM_PACKS; pack++)

/* The runs of one call. */
typedef struct {
    const wm_control *control;
    double *cells; /* the first run's top cell in vector 0 */
    size_t stride;
    double *ends;
    int rows, top; /* `top` is the first run's top length */
} wm_runs;

#define WM_CELL(vector, row) WM_LANE_AT((vector) + (ptrdiff_t)(row)*WM_PITCH + pack * WM_WIDTH)
#define WM_END(runs, which) WM_CELL((runs)->ends, which)

WM_DEVICE wm_runs wm_runs_at(const wm_control *c, const wm_slot_layout *space, double *memory, int tile, int place)
{
    const int rows = c->window.rows;
    const wm_runs runs = {c,
                          memory + (ptrdiff_t)tile * rows * WM_PITCH + place,
                          space->stride,
                          memory + space->ends + (ptrdiff_t)tile * WM_ENDS * WM_PITCH + place,
                          rows,
                          c->window.top - (tile * WM_PITCH + place) * rows};
    return runs;
}

WM_DEVICE double *wm_runs_vector(const wm_runs *runs, int vector)
{
    return runs->cells + (size_t)vector * runs->stride;
}

WM_DEVICE wm_lane_value wm_lane_of(double value)
{
    const wm_lane_value zero = {0};
    return zero + value;
}

WM_DEVICE wm_lane_value wm_runs_top_lengths(const wm_runs *runs, int pack)
{
    wm_lane_value lengths = {0};
    WM_UNROLL
    for (int part = 0; part < WM_WIDTH; part++)
        WM_LANE_PART(lengths, part) = runs->top - (pack * WM_WIDTH + part) * runs->rows;
    return lengths;
}

/* Whether they have a cell that nuclei enter, or one that is no filament. */
WM_DEVICE bool wm_runs_are_low(const wm_runs *runs)
{
    return runs->top - WM_PACKS * WM_WIDTH * runs->rows < wm_secondary_length(&runs->control->set.kinetics);
}
