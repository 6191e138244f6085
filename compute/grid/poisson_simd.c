#include "compute/grid/poisson_cells.h"

#include "compute/grid/program_cpu.h"

const wm_grid_engine WM_SIMD_NAME(wm_poisson_engine) = {perform};
