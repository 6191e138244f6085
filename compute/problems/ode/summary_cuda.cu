/* A block sorts one column of one chunk in shared memory. Neighbouring blocks have neighbouring columns, so the rest of
 * each sector that one reads is in the cache for the next. The passes over shared memory bound it. */
#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/problems/ode/summary.h"
}

namespace
{

constexpr unsigned THREADS = 256;

__device__ void sort_values(double *values, unsigned padded)
{
    for (unsigned size = 2; size <= padded; size *= 2) {
        for (unsigned gap = size / 2; gap > 0; gap /= 2) {
            for (unsigned pair = threadIdx.x, upper = 0; pair < padded / 2; pair += THREADS) {
                const unsigned lower = wm_bitonic_pair(size, gap, pair, &upper);
                const double a = values[lower], b = values[upper];
                values[lower] = a < b ? a : b;
                values[upper] = a < b ? b : a;
            }
            __syncthreads();
        }
    }
}

/* By the first warp, in an order that depends only on the count. */
__device__ double sum_of(const double *values, unsigned count)
{
    double sum = 0;
    for (unsigned row = threadIdx.x; row < count; row += WM_WARP)
        sum += values[row];
    return wm_warp_sum(sum);
}

__global__ void __launch_bounds__(THREADS) sort_columns(const wm_chunk_sort sort)
{
    __shared__ double values[WM_CHUNK_ROWS];
    const unsigned count = WM_MIN(sort.count, static_cast<unsigned>(WM_CHUNK_ROWS));
    const size_t tasks = WM_CEIL_DIV(size_t{sort.count}, WM_CHUNK_ROWS) * sort.columns;
    unsigned padded = 1;
    while (padded < count)
        padded *= 2;
    for (size_t task = blockIdx.x; task < tasks; task += gridDim.x) {
        const size_t column = task % sort.columns;
        const unsigned first_row = static_cast<unsigned>(task / sort.columns) * WM_CHUNK_ROWS;
        for (unsigned row = threadIdx.x; row < padded; row += THREADS)
            values[row] = row < count ? sort.rows[size_t{wm_chunk_row(&sort, first_row + row)} * sort.columns + column]
                                      : INFINITY;
        __syncthreads();
        sort_values(values, padded);
        if (sort.sums && threadIdx.x < WM_WARP) {
            const double sum = sum_of(values, count);
            if (threadIdx.x == 0)
                sort.sums[task] = sum;
        }
        for (unsigned row = sort.first + threadIdx.x * sort.every; row < count; row += THREADS * sort.every)
            sort.sorted[size_t{(first_row + row) / sort.every} * sort.columns + column] = values[row];
        __syncthreads();
    }
}

wm_status sort_chunks(wm_run *run, const wm_chunk_sort *sort, wm_error *err)
{
    return wm_launch(run->stream, sort_columns,
                     {WM_CEIL_DIV(size_t{sort->count}, WM_CHUNK_ROWS) * sort->columns, THREADS}, *sort, err);
}

} // namespace

const wm_summary_ops wm_summary_cuda = {sort_chunks};
