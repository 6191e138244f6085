/* A warp reduces one trial, 32 points at a time. Each lane has one point's row, and the reflections sum over the warp.
 * They wait for each other, so the time goes with the points, until there are more trials than the GPU has warps. */
#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/problems/fit/reduce.h"
}

namespace
{

constexpr int NARROW = 16;

/* The entries of the lane's `point` are a warp apart. All lanes read each entry of the triangle before a sum, and the
 * first writes it after. */
__device__ void absorb(double *triangle, int width, double *point)
{
    for (int k = 0; k < width; k++) {
        double *row = triangle + wm_triangle_row(width, k);
        const double diagonal = row[k], folded = point[k * WM_WARP];
        const wm_reflection by = wm_reflection_of(diagonal, wm_warp_sum(folded * folded));
        if (threadIdx.x == 0)
            row[k] = by.diagonal;
        for (int j = k + 1; by.factor != 0 && j < width; j++) {
            const double entry = row[j], own = point[j * WM_WARP];
            const double share = wm_reflected_share(by, entry, wm_warp_sum(folded * own));
            point[j * WM_WARP] = own + share * folded;
            if (threadIdx.x == 0)
                row[j] = entry + share * by.head;
        }
    }
}

template <int MOST_WIDTH>
__global__ void __launch_bounds__(WM_WARP) reduce_trials(const __grid_constant__ wm_fit_reduction r)
{
    __shared__ double points[MOST_WIDTH * WM_WARP];
    double *point = points + threadIdx.x;
    const int width = r.unknowns + 1;
    for (uint32_t index = blockIdx.x; index < r.trial_count; index += gridDim.x) {
        const wm_fit_trial trial = r.trials[index];
        double *triangle = r.triangles + index * wm_triangle_size(width);
        for (size_t i = threadIdx.x; i < wm_triangle_size(width); i += WM_WARP)
            triangle[i] = 0;
        for (uint32_t first = 0; first < trial.points; first += WM_WARP) {
            if (first + threadIdx.x < trial.points)
                wm_fit_write_row(&r, index, trial, first + threadIdx.x, point, WM_WARP);
            for (int j = 0; first + threadIdx.x >= trial.points && j < width; j++)
                point[j * WM_WARP] = 0;
            __syncwarp();
            absorb(triangle, width, point);
        }
    }
}

wm_status reduce(wm_run *run, const wm_fit_reduction *reduction, double, wm_error *err)
{
    return wm_launch(run->stream,
                     reduction->unknowns < NARROW ? reduce_trials<NARROW> : reduce_trials<WM_FIT_MOST_UNKNOWNS + 1>,
                     {reduction->trial_count, WM_WARP}, *reduction, err);
}

} // namespace

const wm_fit_ops wm_fit_cuda = {reduce};
