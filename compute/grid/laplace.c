#include "compute/grid/laplace.h"

#include "compute/grid/wavefront.h"

WM_SIMD_DECLARE(wm_wavefront_code, wm_laplace_cpu);
extern const wm_relax_ops wm_laplace_cuda;

static const wm_wavefront_code *cpu_code(wm_simd_level level)
{
    return WM_SIMD_PICK(level, wm_laplace_cpu);
}

/* A source and held cells change only how much of a row fits the cache. */
#define COMMON_MEMBERS                                                                                    \
    .fields = 1, .linear = true, .cpu_cell_s = 0.3e-9, .gpu_cell_s = 1.06e-12, .gpu_iteration_s = 0.7e-6, \
    .gpu_memory_share = 0.7, .cpu_code = cpu_code, .cuda_ops = WM_IF_CUDA(&wm_laplace_cuda)

const wm_relax_stencil wm_laplace_stencil = {COMMON_MEMBERS, .widest_strip = 464};
const wm_relax_stencil wm_poisson_stencil = {COMMON_MEMBERS, .widest_strip = 344, .loaded = true};
