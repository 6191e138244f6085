/* The barrier of a cooperative grid. */
#pragma once

#include "compute/cuda/launch.cuh"

#include <cooperative_groups.h>

/* Every thread must call it. Afterwards each sees what every other wrote before it. */
__device__ __forceinline__ void wm_grid_sync()
{
    if (gridDim.x == 1)
        __syncthreads();
    else
        cooperative_groups::this_grid().sync();
}
