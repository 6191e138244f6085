/* Rounds of trials on the GPU: a warp to each trial, with its pieces and its unfinished partial moves in shared memory.
 * The lanes take the next 32 ways to extend those partial moves, deepest first, so they stay busy however unevenly the
 * partial moves branch. The latency of a few dependent loads for each extension bounds a trial's speed. */
#include "compute/routing/team.cuh"

extern "C" {
#include "compute/problems/tsp/heuristic/round.h"
}

namespace
{

constexpr int MOST_PIECES = WM_MOST_PIECES / 2; /* shorter chains, for twice the warps on a multiprocessor */

TEAM_FUNCTION void team_fill(uint8_t *bytes, uint8_t value, int count)
{
    const int head = WM_MIN(static_cast<int>(-reinterpret_cast<uintptr_t>(bytes) % 8), count),
              words = (count - head) / 8;
    FOR_SHARE (i, words)
        reinterpret_cast<uint64_t *>(bytes + head)[i] = value * 0x0101010101010101U;
    FOR_SHARE (i, count - 8 * words)
        bytes[i < head ? i : i + 8 * words] = value;
}

TEAM_FUNCTION int32_t claim(int32_t *counter, int32_t count)
{
    return __shfl_sync(WM_ALL_LANES, team_leads() ? atomicAdd(counter, count) : 0, 0);
}

#include "compute/problems/tsp/heuristic/trial.h"

/* Partial moves lie in order of their cuts, and a partial move's extensions are pushed only once all deeper ones have
 * gone. So there are at most a warp's worth of each depth. */
struct unfinished {
    partial_move p;
    int8_t cuts, ways; /* two for each choice that keeps the gain above 0, and is yet to be tried */
};

constexpr int MOST_UNFINISHED = (WM_MOST_CUTS - 2) * WM_WARP + 1;

TEAM_FUNCTION int count_ways(const trial *t, const partial_move *p)
{
    int ways = 0;
    WM_UNROLL
    for (int choice = 0; choice < WM_MOST_NEIGHBOURS; choice++)
        ways += neighbours_of(t, p->free_end)[choice].weight < p->gain ? 2 : 0;
    return ways;
}

/* Gives each lane one way of one partial move from the top of the stack, and takes those ways off it. Lanes for which
 * there is none get a copy of lane 0's, and false. */
TEAM_FUNCTION bool take_way(unfinished *stack, int *height, unfinished *own)
{
    const int lane = static_cast<int>(threadIdx.x), ways = lane < *height ? stack[*height - 1 - lane].ways : 0;
    int through = ways;
    WM_UNROLL
    for (int distance = 1; distance < WM_WARP; distance *= 2) {
        const int before = __shfl_up_sync(WM_ALL_LANES, through, distance);
        through += lane >= distance ? before : 0;
    }
    const bool busy = lane < __shfl_sync(WM_ALL_LANES, through, WM_WARP - 1);
    const int number = busy ? lane : 0;
    int below = 0;
    WM_UNROLL
    for (int stride = WM_WARP / 2; stride > 0; stride /= 2)
        below += __shfl_sync(WM_ALL_LANES, through, below + stride - 1) <= number ? stride : 0;
    *own = stack[*height - 1 - below];
    own->ways = static_cast<int8_t>(__shfl_sync(WM_ALL_LANES, through, below) - 1 - number);
    __syncwarp();
    if (through > WM_WARP && through - ways < WM_WARP)
        stack[*height - 1 - lane].ways = static_cast<int8_t>(through - WM_WARP);
    *height -= __popc(__ballot_sync(WM_ALL_LANES, ways > 0 && through <= WM_WARP));
    return busy;
}

/* The step of the lane with the greatest gain, out of those that `compete`. */
TEAM_FUNCTION step best_of_lanes(step own, bool compete)
{
    const int lane = static_cast<int>(team_min(compete ? threadIdx.x - own.gain * WM_WARP : INT64_MAX - (WM_WARP - 1)) &
                                      (WM_WARP - 1));
    return {__shfl_sync(WM_ALL_LANES, own.gain, lane), __shfl_sync(WM_ALL_LANES, int{own.closed}, lane) != 0,
            __shfl_sync(WM_ALL_LANES, own.type, lane), __shfl_sync(WM_ALL_LANES, own.choices, lane)};
}

TEAM_FUNCTION step best_step(const trial *t, const origin *o, const partial_move *p)
{
    __shared__ unfinished stack[MOST_UNFINISHED];
    step best = {WM_FIXED_LEG / 2};
    __syncwarp();
    stack[0] = {*p, 1, static_cast<int8_t>(count_ways(t, p))};
    for (int height = 1; height > 0;) {
        unfinished own, next;
        __syncwarp();
        const bool busy = take_way(stack, &height, &own);
        const place to = locate(t, neighbours_of(t, own.p.free_end)[own.ways / 2].vertex);
        const bool made = busy & is_new_edge(t, &own.p, from_origin(t, o, to)) &
                          extend(t, o, &own.p, own.cuts, own.ways / 2, to, own.ways % 2, &next.p);
        next.cuts = static_cast<int8_t>(own.cuts + 1);
        if (made)
            consider_move(t, o, &next.p, next.cuts, &best);
        if (__ballot_sync(WM_ALL_LANES, best.closed))
            return best_of_lanes(best, best.closed);

        next.p.free_end = made ? next.p.free_end : own.p.free_end;
        next.ways = static_cast<int8_t>(count_ways(t, &next.p));
        const bool pushes = made && next.cuts < WM_MOST_CUTS && next.ways > 0;
        const unsigned pushing = __ballot_sync(WM_ALL_LANES, pushes);
        __syncwarp();
        if (pushes)
            stack[height + __popc(pushing >> threadIdx.x) - 1] = next;
        height += __popc(pushing);
    }
    return best_of_lanes(best, best.type != 0);
}

__global__ void __launch_bounds__(WM_WARP) try_moves(const __grid_constant__ wm_round round)
{
    __shared__ piece_memory memory;
    for (int number = static_cast<int>(blockIdx.x); number < round.trials; number += static_cast<int>(gridDim.x))
        run_trial(&round, number, static_cast<int>(blockIdx.x), &memory);
}

constexpr int REWRITE_THREADS = 256;

/* A thread finds the stretch that its position is in, and copies one vertex. */
__global__ void __launch_bounds__(REWRITE_THREADS) rewrite_tour(const __grid_constant__ wm_rewrite r)
{
    const wm_blocks grid = wm_blocks::of(true);
    for (int position = grid.thread(); position < r.vertices; position += grid.threads()) {
        const wm_stretch *stretch = r.stretches;
        for (int count = r.count; count > 1; count -= count / 2)
            stretch += stretch[count / 2].offset <= position ? count / 2 : 0;
        wm_rewrite_vertex(&r, stretch, position - stretch->offset);
    }
}

wm_status run_trials(wm_run *run, const wm_round *round, wm_error *err)
{
    return wm_launch(run->stream, try_moves, {static_cast<size_t>(WM_MIN(round->trials, round->teams)), WM_WARP},
                     *round, err);
}

wm_status rewrite(wm_run *run, const wm_rewrite *r, wm_error *err)
{
    return wm_launch(run->stream, rewrite_tour,
                     {static_cast<size_t>(WM_CEIL_DIV(r->vertices, REWRITE_THREADS)), REWRITE_THREADS}, *r, err);
}

} // namespace

const wm_round_ops wm_round_cuda = {run_trials, rewrite, WM_GPU_ROUND_TRIALS};
