#include "compute/problems/stencil/stage_passes.h"

#include "compute/grid/pass_cpu.h"

WM_STAGE_PASSES(WM_DEFINE_PASS)

const wm_stage_passes wm_stages_on_cpu = {WM_STAGE_PASSES(WM_LIST_PASS)};
