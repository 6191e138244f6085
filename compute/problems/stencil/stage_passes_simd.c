#include "compute/problems/stencil/stage_passes.h"

#include "compute/cpu/simd.h"
#include "compute/grid/pass_cpu.h"

WM_STAGE_PASSES(WM_DEFINE_PASS)

/* The compiler finds the greatest of whole numbers in vectors, as it may not that of doubles. */
static wm_totals measure_step_tile(const void *arguments, wm_place size, size_t first, size_t end)
{
    const wm_pass_arguments copy = *(const wm_pass_arguments *)arguments;
    long long most[WM_STEP_SIZES] = {0}, sizes[WM_STEP_SIZES];
    for (int cell = (int)first; cell < (int)end; cell++) {
        wm_step_sizes(&copy, (wm_place){{cell}}, sizes);
        WM_UNROLL
        for (int i = 0; i < WM_STEP_SIZES; i++)
            most[i] = WM_MAX(most[i], sizes[i]);
    }
    wm_totals totals = wm_no_totals();
    for (int i = 0; i < WM_STEP_SIZES; i++)
        totals.most[i] = wm_real_of_bits((unsigned long long)most[i]);
    return totals;
}

static wm_status measure_step_pass(wm_run *run, const void *arguments, wm_box box, wm_error *err)
{
    return wm_pass_on_cpu(run, measure_step_tile, arguments, box, err);
}

const wm_stage_passes WM_SIMD_NAME(wm_stages_on_cpu) = {WM_STAGE_PASSES(WM_LIST_PASS) measure_step_pass};
