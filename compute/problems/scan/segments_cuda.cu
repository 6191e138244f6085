/* Tiles of a segmented scan on the GPU. A block brings a tile's values and segment ends into shared memory. Each thread
 * finds its own few items of the merged sequence and walks them, and the block's scan gives it what comes before. Every
 * thread has as many items, whatever the segments. Memory bandwidth bounds it. */
#include "compute/cuda/team.cuh"

extern "C" {
#include "compute/problems/scan/segments.h"
}

namespace
{

constexpr int THREADS = 256, ITEMS = 7, TILE_ITEMS = THREADS * ITEMS; /* odd, to spread the walks over the banks */
static_assert(TILE_ITEMS <= WM_MOST_TILE_ITEMS);

/* What a run of items leaves open, and whether a segment ended in it. */
struct stretch {
    wm_item open;
    bool ended;
};

template <wm_fold FOLD, bool WHOLE>
struct join {
    __device__ __forceinline__ stretch operator()(const stretch &a, const stretch &b) const
    {
        return b.ended ? b : stretch{wm_combine(FOLD, WHOLE, a.open, b.open), a.ended};
    }
};

/* How many of the first `items` of a tile are ends. */
__device__ __forceinline__ int ends_among(const int *ends, int count, int values, int items)
{
    int low = WM_MAX(items - values, 0), high = WM_MIN(items, count);
    while (low < high) {
        const int middle = (low + high) / 2;
        if (ends[middle] + middle < items)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct pass {
    wm_segments s;
    bool scans;
};

/* The values, and after them the result of each segment that ends here. */
struct tile_memory {
    wm_item items[TILE_ITEMS];
    int ends[TILE_ITEMS + 1];
};

/* Walks a thread's items from `open`, and returns what they leave. If WRITES, results take the places of the items. */
template <wm_fold FOLD, bool WHOLE, bool WRITES>
__device__ __forceinline__ stretch walk(const wm_segments &s, tile_memory &tile, int values, int value, int end,
                                        int count, wm_item open)
{
    stretch walked = {open, false};
    WM_UNROLL
    for (int i = 0; i < ITEMS; i++) {
        const bool is_end = tile.ends[end] == value;
        if (i >= count)
            break;
        const wm_item before = walked.open;
        walked.open = is_end ? wm_neutral(FOLD, WHOLE) : wm_combine(FOLD, WHOLE, before, tile.items[value]);
        walked.ended |= is_end;
        if (WRITES && is_end == (s.mode == WM_REDUCE))
            tile.items[is_end ? values + end : value] =
                wm_combine(FOLD, WHOLE, s.initial, s.mode == WM_INCLUSIVE ? walked.open : before);
        end += is_end;
        value += !is_end;
    }
    return walked;
}

template <wm_fold FOLD, bool WHOLE>
__global__ void __launch_bounds__(THREADS) take_tiles(const __grid_constant__ pass p)
{
    __shared__ tile_memory memory;
    const wm_segments &s = p.s;
    const int thread = static_cast<int>(threadIdx.x);
    const wm_item none = wm_neutral(FOLD, WHOLE);
    for (int64_t tile = blockIdx.x; tile < s.tiles; tile += gridDim.x) {
        const wm_cut from = s.cuts[tile], to = s.cuts[tile + 1];
        const int values = static_cast<int>(to.value - from.value), ends = static_cast<int>(to.segment - from.segment);
        for (int i = thread; i < values; i += THREADS)
            memory.items[i] = s.values[wm_value_place(&s, from.value + i)];
        for (int i = thread; i <= ends; i += THREADS)
            memory.ends[i] = i < ends ? static_cast<int>(wm_segment_end(&s, from.segment + i) - from.value) : -1;
        __syncthreads();

        const int first = WM_MIN(thread * ITEMS, values + ends), count = values + ends - first;
        const int end = ends_among(memory.ends, ends, values, first);
        const stretch own = walk<FOLD, WHOLE, false>(s, memory, values, first - end, end, count, none);
        stretch all;
        const stretch before = wm_block_scan(own, stretch{none, false}, join<FOLD, WHOLE>(), all);
        if (!p.scans && thread == 0)
            s.carries[tile] = all.open;
        if (!p.scans && s.mode != WM_REDUCE)
            continue;

        const wm_item open = join<FOLD, WHOLE>()(stretch{p.scans ? s.carries[tile] : none, false}, before).open;
        walk<FOLD, WHOLE, true>(s, memory, values, first - end, end, count, open);
        __syncthreads();
        for (int i = thread; i < (p.scans ? values : ends); i += THREADS)
            s.results[p.scans ? wm_value_place(&s, from.value + i) : from.segment + i] =
                memory.items[p.scans ? i : values + i];
        __syncthreads();
    }
}

template <bool SCANS>
wm_status run_pass(wm_run *run, const wm_segments *s, wm_error *err)
{
    void (*const kernels[][2])(pass) = {{take_tiles<WM_SUM, false>, take_tiles<WM_SUM, true>},
                                        {take_tiles<WM_LEAST, false>, take_tiles<WM_LEAST, true>},
                                        {take_tiles<WM_MOST, false>, take_tiles<WM_MOST, true>}};
    return wm_launch(run->stream, kernels[s->fold][s->whole], {static_cast<size_t>(s->tiles), THREADS}, pass{*s, SCANS},
                     err);
}

} // namespace

const wm_segment_ops wm_segment_cuda = {run_pass<false>, run_pass<true>, TILE_ITEMS, false, nullptr};
