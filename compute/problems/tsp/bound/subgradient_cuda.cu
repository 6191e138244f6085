/* The ascent's steps on the GPU, all in one launch. A small graph gets one block, whose barriers are far cheaper than a
 * grid's. */
#define TEAM_IS_GRID
#include "compute/problems/tsp/bound/one_tree.cuh"

extern "C" {
#include "compute/problems/tsp/bound/subgradient.h"
}

namespace
{

#include "compute/problems/tsp/bound/subgradient_steps.h"

constexpr int ONE_BLOCK_LINKS = 16 * WM_TEAM_THREADS, LINKS_FOR_A_BLOCK = 4 * WM_TEAM_THREADS;

__global__ void __launch_bounds__(WM_TEAM_THREADS) ascend_penalties(const __grid_constant__ wm_subgradient ascent)
{
    take_steps(&ascent);
}

wm_status ascend(wm_run *run, const wm_subgradient *c, wm_error *err)
{
    const int links = c->tree.link_count, threads = WM_MIN(WM_ROUND_UP(c->tree.vertices, WM_WARP), WM_TEAM_THREADS);
    const size_t blocks = links <= ONE_BLOCK_LINKS ? 1 : links / LINKS_FOR_A_BLOCK;
    return wm_launch_cooperative(run->stream, ascend_penalties, {blocks, threads}, *c, err);
}

} // namespace

const wm_subgradient_ops wm_subgradient_cuda = {ascend};
