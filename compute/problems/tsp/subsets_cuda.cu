/* The table on the GPU: a launch for each size of set, queued with no wait between them. Launches bound its speed. */
#include "compute/cuda/launch.cuh"

extern "C" {
#include "compute/problems/tsp/subsets.h"
}

namespace
{

constexpr int THREADS = 256, SETS_PER_BLOCK = THREADS / WM_TABLE_WIDTH;

struct layer {
    wm_subset_table table;
    int size;      /* of its sets */
    unsigned sets; /* others choose size */
};

/* The set of the layer that comes `rank`th in numerical order. `ways` counts the sets that lack the city in hand. */
__device__ __forceinline__ unsigned set_at(const layer &l, unsigned rank)
{
    unsigned set = 0, ways = l.sets;
    for (int city = l.table.others - 1, left = l.size; left > 0; city--) {
        const unsigned without = ways * (city + 1 - left) / (city + 1);
        const bool taken = rank >= without;
        set |= (taken ? 1U : 0U) << city;
        rank -= taken ? without : 0;
        ways = taken ? ways - without : without;
        left -= taken;
    }
    return set;
}

/* A thread makes one entry; half a warp, one row. */
__global__ void __launch_bounds__(THREADS) fill_layer(const __grid_constant__ layer l)
{
    __shared__ double distance[WM_TABLE_WIDTH][WM_TABLE_WIDTH];
    const unsigned own = threadIdx.x / WM_TABLE_WIDTH, to = threadIdx.x % WM_TABLE_WIDTH;
    distance[own][to] = l.table.distance[own][to];
    __syncthreads();
    for (unsigned rank = blockIdx.x * SETS_PER_BLOCK + own; rank < l.sets; rank += gridDim.x * SETS_PER_BLOCK) {
        const unsigned set = set_at(l, rank);
        double least = set ? INFINITY : distance[l.table.others][to];
        for (unsigned rest = set; rest; rest &= rest - 1) {
            const int city = __ffs(static_cast<int>(rest)) - 1;
            least = fmin(least, wm_subsets_path(&l.table, set, city) + distance[city][to]);
        }
        l.table.rows[set * WM_TABLE_WIDTH + to] = least;
    }
}

__global__ void trace(const __grid_constant__ wm_subset_table table)
{
    wm_subsets_trace(&table);
}

wm_status solve(wm_run *run, const wm_subset_table *table, wm_error *err)
{
    for (layer l = {*table, 0, 1}; l.size <= table->others; l.size++) {
        WM_TRY(wm_launch(run->stream, fill_layer, {WM_CEIL_DIV(l.sets, SETS_PER_BLOCK), THREADS}, l, err));
        l.sets = l.sets * (table->others - l.size) / (l.size + 1);
    }
    return wm_launch(run->stream, trace, {1, 1}, *table, err);
}

} // namespace

const wm_subsets_ops wm_subsets_cuda = {solve};
