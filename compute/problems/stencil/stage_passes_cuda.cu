#include "compute/grid/pass.cuh"

extern "C" {
#include "compute/problems/stencil/stage_passes.h"
}

namespace
{
WM_STAGE_PASSES(WM_DEFINE_PASS)
} // namespace

const wm_stage_passes wm_stages_on_gpu = {WM_STAGE_PASSES(WM_LIST_PASS)};
