#include "compute/grid/network/galerkin.h"
#include "compute/grid/network/grouping.h"
#include "compute/grid/pass_cpu.h"

typedef wm_coarsening wm_pass_arguments;
WM_COARSENING_PASSES(WM_DEFINE_PASS)

const wm_coarsening_passes wm_coarsening_on_cpu = {WM_COARSENING_PASSES(WM_LIST_PASS)};
