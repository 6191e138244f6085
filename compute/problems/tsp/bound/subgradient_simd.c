/* The ascent's steps on the CPU. */
#include "compute/problems/tsp/bound/one_tree_cpu.h"

#include "compute/problems/tsp/bound/subgradient_steps.h"

static wm_status ascend(wm_run *run, const wm_subgradient *c, wm_error *err)
{
    take_steps(c);
    return WM_OK;
}

const wm_subgradient_ops WM_SIMD_NAME(wm_subgradient_cpu) = {ascend, .lists_links = true};
