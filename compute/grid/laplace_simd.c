#include "compute/grid/laplace.h"

#define STENCIL(part) WM_LAPLACE_##part
#include "compute/grid/wavefront_tile.h"

const wm_wavefront_code WM_SIMD_NAME(wm_laplace_cpu) = {sweep_tile};
