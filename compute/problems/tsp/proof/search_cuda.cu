/* Rounds of the search on the GPU: a warp to each node, or on a large graph a block of several. What has a place for
 * each vertex is in shared memory if it fits, since the atomics go there; links stream from the caches. A node's speed
 * is bound by the latency of its trees' rounds, so the gain comes from the thousands of nodes in flight. */
#include "compute/problems/tsp/bound/one_tree.cuh"

extern "C" {
#include "compute/problems/tsp/proof/tasks.h"
}

namespace
{

#include "compute/problems/tsp/proof/branch.h"

constexpr int WARP_VERTICES = 256, WARP_BYTES = 11 << 10, BLOCK_BYTES = 44 << 10;

/* With no BYTES, all of a workspace is in global memory. The choice is made in the type, so that the compiler knows
 * which memory each pointer is in. */
template <int THREADS, int BYTES>
__global__ void __launch_bounds__(THREADS) search_nodes(const __grid_constant__ wm_search_round r)
{
    __shared__ double2 near[BYTES / sizeof(double2) + 1];
    const size_t vertices = static_cast<size_t>(r.vertices);
    char *far = r.workspaces + blockIdx.x * wm_workspace_bytes(&r, false);
    wm_workspace w = {&r};
    far += wm_workspace_lay_vertices(&w, r.vertices, false, BYTES ? reinterpret_cast<char *>(near) : far);
    wm_workspace_lay_rest(&w, r.vertices, r.edge_count, false, false, far);
    for (int task = static_cast<int>(blockIdx.x); task < r.tasks; task += static_cast<int>(gridDim.x)) {
        w.metric = r.orders[task].lookahead > 0 ? r.metrics + blockIdx.x * vertices * vertices : nullptr;
        run_task(&w, task);
        team_sync();
    }
}

wm_status run_tasks(wm_run *run, const wm_search_round *round, wm_error *err)
{
    wm_workspace sized;
    const size_t bytes = wm_workspace_lay_vertices(&sized, round->vertices, true, nullptr);
    const size_t blocks = static_cast<size_t>(WM_MIN(round->tasks, round->teams));
    if (round->vertices <= WARP_VERTICES && bytes <= WARP_BYTES)
        return wm_launch(run->stream, search_nodes<WM_WARP, WARP_BYTES>, {blocks, WM_WARP}, *round, err);
    const int threads = WM_MIN(WM_ROUND_UP(round->vertices / 4, WM_WARP), WM_TEAM_THREADS);
    return wm_launch(run->stream,
                     bytes <= BLOCK_BYTES ? search_nodes<WM_TEAM_THREADS, BLOCK_BYTES>
                                          : search_nodes<WM_TEAM_THREADS, 0>,
                     {blocks, threads}, *round, err);
}

} // namespace

const wm_search_ops wm_search_cuda = {run_tasks};
