/* The ascent's steps on the CPU. */
#include "compute/problems/tsp/bound/span_cpu.h"

#include "compute/problems/tsp/bound/climb_steps.h"

static wm_status climb(wm_run *run, const wm_climb *c, wm_error *err)
{
    climb_steps(c);
    return WM_OK;
}

const wm_climb_ops WM_SIMD_NAME(wm_climb_cpu) = {climb, .lists_links = true};
