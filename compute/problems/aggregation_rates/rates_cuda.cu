/* Rates on the GPU: every chunk of every row is summed, and then scanned from the sums of the chunks above it. */
#include "compute/problems/aggregation/chain.cuh"

extern "C" {
#include "compute/problems/aggregation_rates/rates.h"
}

namespace
{

struct evaluation {
    wm_rates_batch batch;
    chain_chunks chunks;
    wm_chain_sums *sums; /* rows by chunks */
};

template <typename Visit>
__device__ __forceinline__ void for_own_chunks(const evaluation &e, Visit visit)
{
    for (size_t index = blockIdx.x; index < e.batch.rows * e.chunks.count; index += gridDim.x) {
        const size_t row = index / e.chunks.count;
        visit(static_cast<int>(index % e.chunks.count), row * e.chunks.lengths, e.sums + row * e.chunks.count);
    }
}

__global__ void __launch_bounds__(CHAIN_THREADS) sum_chunks(const __grid_constant__ evaluation e)
{
    for_own_chunks(e, [&](int chunk, size_t offset, wm_chain_sums *sums) {
        e.chunks.sum(chunk, sums, [&](int index) { return e.batch.concentrations[offset + index]; });
    });
}

__global__ void __launch_bounds__(CHAIN_THREADS) rate_chunks(const __grid_constant__ evaluation e)
{
    for_own_chunks(e, [&](int chunk, size_t offset, const wm_chain_sums *sums) {
        e.chunks.rates(chunk, e.batch.kinetics, e.batch.concentrations + offset, sums, e.batch.rates + offset);
    });
}

wm_status evaluate(wm_run *run, const wm_rates_batch *batch, wm_error *err)
{
    const chain_chunks chunks(batch->kinetics.lengths);
    const wm_launch_shape shape = {batch->rows * chunks.count, CHAIN_THREADS};
    const evaluation e = {*batch, chunks,
                          static_cast<wm_chain_sums *>(wm_run_alloc(run, shape.blocks, sizeof(wm_chain_sums), err))};
    if (!e.sums)
        return err->status;
    WM_TRY(wm_launch(run, sum_chunks, shape, e, err));
    return wm_launch(run, rate_chunks, shape, e, err);
}

} // namespace

const wm_rates_ops wm_rates_cuda = {evaluate};
