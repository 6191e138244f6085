/* A warp reduces one trial. Its lanes each fetch one point's row into shared memory, and then each reflect one column.
 * The reflections wait for each other, so the time goes with the points, until there are more trials than the GPU has
 * warps. */
#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/problems/fit/reduce.h"
}

namespace
{

constexpr int NARROW = 16;
constexpr size_t STRIDE = WM_FIT_BLOCK_ROWS + 1; /* so that the lanes' columns are in different banks */
static_assert(WM_FIT_BLOCK_ROWS == WM_WARP);

__device__ void absorb(double *triangle, int width, double *block, int rows)
{
    for (int k = 0; k < width; k++) {
        double *row = triangle + wm_triangle_row(width, k);
        const wm_reflection by = wm_reflection_of(row[k], block + k * STRIDE, rows);
        __syncwarp();
        for (int j = k + wm_lane_index(); by.factor != 0 && j < width; j += WM_WARP) {
            if (j > k)
                wm_reflect(by, block + k * STRIDE, &row[j], block + j * STRIDE, rows);
        }
        if (wm_lane_index() == 0)
            row[k] = by.diagonal;
        __syncwarp();
    }
}

template <int MOST_WIDTH>
__global__ void __launch_bounds__(WM_WARP) reduce_trials(const __grid_constant__ wm_fit_reduction r)
{
    __shared__ double block[MOST_WIDTH * STRIDE];
    const int width = r.unknowns + 1;
    for (uint32_t index = blockIdx.x; index < r.trial_count; index += gridDim.x) {
        const wm_fit_trial trial = r.trials[index];
        double *triangle = r.triangles + index * wm_triangle_size(width);
        for (size_t i = threadIdx.x; i < wm_triangle_size(width); i += WM_WARP)
            triangle[i] = 0;
        for (uint32_t first = 0; first < trial.points; first += WM_WARP) {
            const uint32_t rows = WM_MIN(trial.points - first, static_cast<uint32_t>(WM_WARP));
            if (threadIdx.x < rows)
                wm_fit_write_row(&r, index, trial, first + threadIdx.x, block + threadIdx.x, STRIDE);
            __syncwarp();
            absorb(triangle, width, block, static_cast<int>(rows));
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
