/* The GPU's work on a concentration vector. It is cut into at most 512 chunks, by its length alone; a block takes a
 * chunk, tile by tile from the top down, and a thread always gets the same elements of it. Memory bounds it all. */
#pragma once

#include "compute/cuda/reduce.cuh"
#include "compute/cuda/scan.cuh"

extern "C" {
#include "compute/problems/aggregation_rates/flux.h"
}

constexpr int CHAIN_THREADS = 256, CHAIN_ITEMS = 4, CHAIN_MOST_CHUNKS = 512;
using chain_scan = wm_tile_scan<CHAIN_THREADS, CHAIN_ITEMS>;

struct chain_chunks {
    int lengths, size, count;

    explicit chain_chunks(int n)
        : lengths(n), size(WM_ROUND_UP(WM_CEIL_DIV(n, CHAIN_MOST_CHUNKS), chain_scan::SIZE)),
          count(WM_CEIL_DIV(n, size))
    {
    }

    /* Calls `visit(top)` for each tile of the chunk that holds elements, highest first. */
    template <typename Visit>
    __device__ __forceinline__ void for_tiles(int chunk, Visit visit) const
    {
        const int end = WM_MIN((chunk + 1) * size, WM_ROUND_UP(lengths, chain_scan::SIZE));
        for (int top = end - 1; top >= chunk * size; top -= chain_scan::SIZE)
            visit(top);
    }

    /* Calls `visit(index)` for each of this thread's elements of the chunk. */
    template <typename Visit>
    __device__ __forceinline__ void for_elements(int chunk, Visit visit) const
    {
        for_tiles(chunk, [&](int top) {
            WM_UNROLL
            for (int item = 0; item < CHAIN_ITEMS; item++)
                if (top - chain_scan::position(item) < lengths)
                    visit(top - chain_scan::position(item));
        });
    }

    /* Sums `value(index)` over the chunk's filaments into `sums[chunk]`. Every thread must call it. */
    template <typename Value>
    __device__ __forceinline__ void sum(int chunk, wm_chain_sums *sums, Value value) const
    {
        double own[2] = {0, 0};
        for_elements(chunk, [&](int index) {
            const double c = value(index);
            own[0] += index > 0 && index < lengths - 1 ? c : 0;
            own[1] += index > 0 ? (index + 1) * c : 0;
        });
        wm_block_sum<CHAIN_THREADS>(own);
        if (threadIdx.x == 0)
            sums[chunk] = {own[0], own[1]};
    }

    /* The total of all chunks' sums, and the `growing` of those after `chunk`. Every thread must call it. */
    __device__ __forceinline__ wm_chain_sums total(const wm_chain_sums *sums, int chunk, double &after) const
    {
        double own[3] = {0, 0, 0};
        for (int other = static_cast<int>(threadIdx.x); other < count; other += CHAIN_THREADS) {
            const wm_chain_sums part = sums[other];
            own[0] += part.growing;
            own[1] += part.mass;
            own[2] += other > chunk ? part.growing : 0;
        }
        wm_block_sum<CHAIN_THREADS>(own);
        after = own[2];
        return {own[0], own[1]};
    }

    /* Writes the chunk's rates, given all chunks' sums of `c`, and returns the flux. Every thread must call it. */
    __device__ __forceinline__ wm_flux rates(int chunk, const wm_kinetics &k, const double *c,
                                             const wm_chain_sums *sums, double *to) const
    {
        double carry = 0;
        const wm_flux flux = wm_flux_of(&k, c, total(sums, chunk, carry));
        carry += chunk + 1 < count ? c[lengths - 1] : 0;
        for_tiles(chunk, [&](int top) {
            double here[CHAIN_ITEMS], beyond[CHAIN_ITEMS];
            WM_UNROLL
            for (int item = 0; item < CHAIN_ITEMS; item++) {
                const int index = top - chain_scan::position(item);
                beyond[item] = here[item] = index < lengths ? c[index] : 0;
            }
            chain_scan::exclusive_sum(beyond, carry);
            WM_UNROLL
            for (int item = 0; item < CHAIN_ITEMS; item++) {
                const int index = top - chain_scan::position(item);
                if (index < lengths)
                    to[index] = wm_rate_at(&k, &flux, c, index, beyond[item] + here[item]);
            }
        });
        return flux;
    }
};
