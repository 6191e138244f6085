#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/grid/poisson_cells.h"
}

#include "compute/grid/program.cuh"

const wm_grid_engine wm_poisson_engine_cuda = {perform};
