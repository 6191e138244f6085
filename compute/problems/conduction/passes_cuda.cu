#include "compute/grid/pass.cuh"

extern "C" {
#include "compute/problems/conduction/result_passes.h"
#include "compute/problems/conduction/system_passes.h"
#include "compute/problems/conduction/time_passes.h"
}

namespace
{

using wm_pass_arguments = wm_part_pass;
WM_PART_PASSES(WM_DEFINE_PASS)

} // namespace

const wm_part_passes wm_part_on_gpu = {WM_PART_PASSES(WM_LIST_PASS)};
