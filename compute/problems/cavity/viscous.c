#include "compute/problems/cavity/viscous.h"

#include "compute/grid/wavefront.h"

WM_SIMD_DECLARE(wm_wavefront_code, wm_viscous_cpu);
extern const wm_relax_ops wm_viscous_cuda;

static const wm_wavefront_code *cpu_code(wm_simd_level level)
{
    return WM_SIMD_PICK(level, wm_viscous_cpu);
}

const wm_relax_stencil wm_viscous_stencil = {
    .fields = 2,
    .widest_strip = 264,
    .cpu_cell_s = 1e-9,
    .gpu_cell_s = 3.5e-12,
    .gpu_iteration_s = 1.2e-6,
    .gpu_memory_share = 0.3,
    .cpu_code = cpu_code,
    .cuda_ops = WM_IF_CUDA(&wm_viscous_cuda),
};
