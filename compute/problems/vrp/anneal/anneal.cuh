/* Rounds on the GPU: a block anneals a group, and each of its warps makes a trial. The lanes try 31 gaps of a route at
 * once. A trial is a long chain of dependent loads, so the number of warps at work bounds the speed. The
 * including file defines COMPILED_USES. */
#pragma once

#include "compute/problems/vrp/anneal/lanes.cuh"

extern "C" {
#include "compute/routing/random.h"
}

#include <string.h>

#define group_sync __syncthreads
#define is_abandoned(context) false

namespace
{

constexpr int TEAMS = WM_GPU_TEAMS, MOST_TRIALS = 500000;

TEAM_FUNCTION int first_to_accept(bool accepts)
{
    __shared__ bool verdicts[TEAMS];
    if (team_leads())
        verdicts[wm_warp_index()] = accepts;
    __syncthreads();
    const unsigned accepting = lane_bits(wm_lane_index() >= TEAMS || verdicts[wm_lane_index()]);
    return __ffs(static_cast<int>(accepting)) - 1;
}

#include "compute/problems/vrp/anneal/anneal.h"

__global__ void __launch_bounds__(TEAMS *WM_WARP) anneal_groups(const __grid_constant__ wm_vrp_round round)
{
    __shared__ group_memory shared;
    __shared__ team_memory own[TEAMS];
    for (int group = static_cast<int>(blockIdx.x); group < round.group_count; group += static_cast<int>(gridDim.x))
        anneal_group(&round, group, wm_warp_index(), &shared, own + wm_warp_index(), nullptr);
}

wm_status anneal(wm_run *run, const wm_vrp_round *round, double, wm_error *err)
{
    return wm_launch(run->stream, anneal_groups, {static_cast<size_t>(round->group_count), TEAMS * WM_WARP}, *round,
                     err);
}

} // namespace
