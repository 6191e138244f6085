/* Joining by a team of blocks. Pieces larger than a chunk are split and merged in global memory, a level at a time; a
 * block then takes a chunk through all its levels in shared memory. */
#pragma once

#include "compute/cuda/team.cuh"

extern "C" {
#include "compute/problems/aggregation/joining.h"
}

/* Running sums by one block. Returns the total. */
__device__ __forceinline__ double joining_scan(const double *from, double *to, int count, bool inclusive)
{
    double carry = 0, total = 0;
    for (int base = 0; base < count; base += static_cast<int>(blockDim.x)) {
        const int i = base + static_cast<int>(threadIdx.x);
        const double own = i < count ? from[i] : 0;
        const double before = wm_block_scan(
            own, 0.0, [](double a, double b) { return a + b; }, total);
        if (i < count)
            to[i] = carry + (inclusive ? before + own : before);
        carry += total;
    }
    return carry;
}

/* One level: every piece of `size` among `count` elements, the first of which is `piece`. */
__device__ __forceinline__ void joining_level(const wm_joining &j, double *re, double *im, int count, int size,
                                              int piece, bool merging, int thread, int threads)
{
    const int half = size / 2, shift = __ffs(half) - 1;
    for (int pair = thread; pair < count / 2; pair += threads) {
        const int own = pair >> shift, low = pair + own * half;
        const double *root = j.roots + 2 * static_cast<ptrdiff_t>(piece + own);
        if (merging)
            wm_joining_merge(re, im, low, half, root[0], root[1]);
        else
            wm_joining_split(re, im, low, half, root[0], root[1]);
    }
}

__device__ __forceinline__ void joining_square_chunk(const wm_joining &j, int chunk, int count)
{
    __shared__ double re[WM_JOIN_CHUNK], im[WM_JOIN_CHUNK];
    const int thread = static_cast<int>(threadIdx.x), threads = static_cast<int>(blockDim.x);
    const int piece = WM_JOIN_WHOLE * (j.size / count) + chunk, begin = chunk * count;
    for (int i = thread; i < count; i += threads) {
        re[i] = j.re[begin + i];
        im[i] = j.im[begin + i];
    }
    __syncthreads();
    for (int size = count; size > WM_JOIN_LEAF; size /= 2) {
        joining_level(j, re, im, count, size, piece * (count / size), false, thread, threads);
        __syncthreads();
    }
    for (ptrdiff_t leaf = thread; leaf < count / WM_JOIN_LEAF; leaf += threads) {
        const double sign = leaf % 2 ? -1 : 1, *parent = j.roots + piece * (count / WM_JOIN_LEAF) + leaf / 2 * 2;
        wm_joining_square(re + leaf * WM_JOIN_LEAF, im + leaf * WM_JOIN_LEAF, sign * parent[0], sign * parent[1]);
    }
    __syncthreads();
    for (int size = 2 * WM_JOIN_LEAF; size <= count; size *= 2) {
        joining_level(j, re, im, count, size, piece * (count / size), true, thread, threads);
        __syncthreads();
    }
    for (int i = thread; i < count; i += threads) {
        j.re[begin + i] = re[i];
        j.im[begin + i] = im[i];
    }
}

/* The concentrations must be in place, and seen by all. So are the rates when it returns. */
__device__ __forceinline__ void joining_by_blocks(const wm_joining &j, wm_blocks blocks)
{
    const int count = WM_MIN(j.size, static_cast<int>(WM_JOIN_CHUNK)), chunks = j.size / count;
    for (int chunk = blocks.own; chunk < chunks; chunk += blocks.count) {
        const int begin = chunk * count;
        for (int i = begin + static_cast<int>(threadIdx.x); i < begin + count; i += static_cast<int>(blockDim.x)) {
            j.re[i] = wm_joining_value(&j, i);
            j.im[i] = 0;
        }
        const double total = joining_scan(j.re + begin, j.within + begin, count, true);
        if (threadIdx.x == 0)
            j.before[chunk] = total;
    }
    blocks.sync();
    if (blocks.own == 0)
        joining_scan(j.before, j.before, chunks, false);

    for (int size = j.size; size > count; size /= 2) {
        joining_level(j, j.re, j.im, j.size, size, WM_JOIN_WHOLE * (j.size / size), false, blocks.thread(),
                      blocks.threads());
        blocks.sync();
    }
    for (int chunk = blocks.own; chunk < chunks && j.size > WM_JOIN_DIRECT; chunk += blocks.count)
        joining_square_chunk(j, chunk, count);
    blocks.sync();
    for (int size = 2 * count; size <= j.size; size *= 2) {
        joining_level(j, j.re, j.im, j.size, size, WM_JOIN_WHOLE * (j.size / size), true, blocks.thread(),
                      blocks.threads());
        blocks.sync();
    }
    for (int i = blocks.thread(); i < j.lengths; i += blocks.threads())
        j.rates[i] = wm_joining_rate(&j, i);
    blocks.sync();
}
