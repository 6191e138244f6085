#include "compute/grid/pass.cuh"

extern "C" {
#include "compute/problems/stencil/stage_passes.h"
}

namespace
{

__device__ __forceinline__ void measure_step(const wm_pass_arguments *a, wm_place at, wm_totals *totals)
{
    long long sizes[WM_STEP_SIZES];
    wm_step_sizes(a, at, sizes);
    WM_UNROLL
    for (int i = 0; i < WM_STEP_SIZES; i++)
        wm_note_most(totals, i, wm_real_of_bits(sizes[i]));
}

WM_STAGE_PASSES(WM_DEFINE_PASS)
WM_DEFINE_PASS(measure_step, true)

} // namespace

const wm_stage_passes wm_stages_on_gpu = {WM_STAGE_PASSES(WM_LIST_PASS) measure_step_pass};
