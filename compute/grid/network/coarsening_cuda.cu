#include "compute/grid/pass.cuh"

extern "C" {
#include "compute/grid/network/galerkin.h"
#include "compute/grid/network/grouping.h"
}

namespace
{

using wm_pass_arguments = wm_coarsening;
WM_COARSENING_PASSES(WM_DEFINE_PASS)

} // namespace

const wm_coarsening_passes wm_coarsening_on_gpu = {WM_COARSENING_PASSES(WM_LIST_PASS)};
