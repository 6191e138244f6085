/* Rates on the GPU: every chunk of every row is summed, and then scanned from the sums of the chunks above it. */
#include "compute/problems/aggregation/joining.cuh"
#include "compute/problems/aggregation_rates/chain.cuh"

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
    WM_TRY(wm_launch(run->stream, sum_chunks, shape, e, err));
    return wm_launch(run->stream, rate_chunks, shape, e, err);
}

struct joins {
    wm_rates_batch batch;
    const double *roots;
    double *memory; /* a joining's for each slot */
    bool whole_grid;
};

/* A block to a row, or the grid to each in turn. */
__global__ void __launch_bounds__(WM_TEAM_THREADS) join_rows(const __grid_constant__ joins all)
{
    const wm_blocks blocks = wm_blocks::of(all.whole_grid);
    const int lengths = all.batch.kinetics.lengths;
    const size_t slot = all.whole_grid ? 0 : blockIdx.x, slots = all.whole_grid ? 1 : gridDim.x;
    const wm_joining joining =
        wm_joining_in(all.memory + slot * wm_joining_doubles(lengths), all.roots, &all.batch.kinetics, lengths);
    for (size_t row = slot; row < all.batch.rows; row += slots) {
        for (int i = blocks.thread(); i < lengths; i += blocks.threads())
            joining.rates[i] = all.batch.concentrations[row * lengths + i];
        blocks.sync();
        joining_by_blocks(joining, blocks);
        for (int i = blocks.thread(); i < lengths; i += blocks.threads())
            all.batch.rates[row * lengths + i] += joining.rates[i];
    }
}

wm_status add_joining(wm_run *run, const wm_rates_batch *batch, const double *roots, size_t slots, wm_error *err)
{
    const size_t lengths = batch->kinetics.lengths, chunks = wm_joining_size(batch->kinetics.lengths) / WM_JOIN_CHUNK;
    joins all = {*batch, roots, nullptr, chunks > slots};
    all.memory = static_cast<double *>(wm_run_alloc(run, all.whole_grid ? 1 : slots,
                                                    wm_joining_doubles(batch->kinetics.lengths) * sizeof(double), err));
    if (!all.memory)
        return err->status;
    const int threads =
        static_cast<int>(WM_MIN(WM_ROUND_UP(WM_CEIL_DIV(lengths, 4), WM_WARP), size_t{WM_TEAM_THREADS}));
    return all.whole_grid ? wm_launch_cooperative(run->stream, join_rows, {chunks, threads}, all, err)
                          : wm_launch(run->stream, join_rows, {slots, threads}, all, err);
}

} // namespace

const wm_rates_ops wm_rates_cuda = {evaluate, add_joining};
