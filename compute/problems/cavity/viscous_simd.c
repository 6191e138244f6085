#include "compute/problems/cavity/viscous.h"

#define STENCIL(part) WM_VISCOUS_##part
#include "compute/grid/wavefront_tile.h"

const wm_wavefront_code WM_SIMD_NAME(wm_viscous_cpu) = {sweep_tile};
