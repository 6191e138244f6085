/* Rounds of the search on the GPU. A warp is a team: each lane has two vertices, with Prim's keys in registers, and the
 * costs are in shared memory. The latency of one warp minimum per step of Prim bounds a node's speed, so the gain comes
 * from the hundreds of tasks in flight. The frontier never leaves the device. */
#include "compute/cuda/reduce.cuh"

extern "C" {
#include "compute/problems/tsp/search.h"
}

namespace
{

constexpr int TEAMS = 4, THREADS = TEAMS * WM_WARP;
constexpr int64_t NO_EDGE = INT64_MAX;

#define TEAM_FUNCTION __device__ __forceinline__
#define FOR_OWN_NODES(v, count) for (int v = lane(); (v) < (count); (v) += WM_WARP)

TEAM_FUNCTION int lane()
{
    return static_cast<int>(threadIdx.x) % WM_WARP;
}

TEAM_FUNCTION bool team_leads()
{
    return lane() == 0;
}

TEAM_FUNCTION void team_sync()
{
    __syncwarp();
}

/* Every lane adds the same pairs, so all get the same bits. */
template <typename T>
TEAM_FUNCTION T team_sum(T x)
{
    for (int distance = WM_WARP / 2; distance > 0; distance /= 2)
        x += __shfl_xor_sync(WM_ALL_LANES, x, distance);
    return x;
}

TEAM_FUNCTION int64_t team_min(int64_t x)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
    for (int distance = WM_WARP / 2; distance > 0; distance /= 2) {
        const int64_t other = __shfl_xor_sync(WM_ALL_LANES, x, distance);
        x = WM_MIN(x, other);
    }
    return x;
#else
    const int high = __reduce_min_sync(WM_ALL_LANES, static_cast<int>(x >> 32));
    const unsigned low = __reduce_min_sync(WM_ALL_LANES, x >> 32 == high ? static_cast<unsigned>(x) : UINT32_MAX);
    return high * (int64_t{1} << 32) + low;
#endif
}

TEAM_FUNCTION int count_of(wm_vertex_set set)
{
    return __popcll(set);
}

TEAM_FUNCTION int first_of(wm_vertex_set set)
{
    return __ffsll(static_cast<long long>(set)) - 1;
}

struct reach {
    int64_t key[2], penalty[2];
};

TEAM_FUNCTION void reach_start(reach *r, const int64_t *penalty, int vertices)
{
    WM_UNROLL
    for (int i = 0; i < 2; i++) {
        r->key[i] = NO_EDGE;
        r->penalty[i] = penalty[lane() + i * WM_WARP] * (1 << WM_EDGE_BITS);
    }
}

TEAM_FUNCTION void reach_extend(reach *r, const int64_t *edges, int64_t penalty, wm_vertex_set to)
{
    WM_UNROLL
    for (int i = 0; i < 2; i++) {
        const int64_t weight = edges[lane() + i * WM_WARP] + r->penalty[i] + penalty * (1 << WM_EDGE_BITS);
        r->key[i] = to >> (lane() + i * WM_WARP) & 1 ? WM_MIN(r->key[i], weight) : r->key[i];
    }
}

TEAM_FUNCTION int64_t reach_least(const reach *r, wm_vertex_set among)
{
    const int64_t first = among >> lane() & 1 ? r->key[0] : NO_EDGE;
    const int64_t second = among >> (lane() + WM_WARP) & 1 ? r->key[1] : NO_EDGE;
    return team_min(WM_MIN(first, second));
}

#include "compute/problems/tsp/branch.h"

struct counters {
    unsigned long long best = UINT64_MAX;
    int next_task = 0;
};

/* What the teams share during a round, and its total. */
struct tally {
    counters counted;
    wm_findings total;
    wm_metric_row metrics[WM_MOST_TASKS][WM_MOST_VERTICES]; /* too large for shared memory; caches serve them */
};

struct round_args {
    wm_round round;
    tally *shared;
};

template <typename T>
__device__ __forceinline__ void block_copy(T *to, const T *from, int count)
{
    static_assert(sizeof(T) % sizeof(uint64_t) == 0, "copied in words");
    for (size_t i = threadIdx.x; i < count * sizeof(T) / sizeof(uint64_t); i += THREADS)
        reinterpret_cast<uint64_t *>(to)[i] = reinterpret_cast<const uint64_t *>(from)[i];
}

__global__ void __launch_bounds__(THREADS) search_tasks(const __grid_constant__ round_args args)
{
    __shared__ wm_graph graph;
    __shared__ workspace workspaces[TEAMS];
    const wm_round &round = args.round;
    block_copy(&graph, round.graph, 1);
    __syncthreads();
    for (;;) {
        const int task = __shfl_sync(WM_ALL_LANES, team_leads() ? atomicAdd(&args.shared->counted.next_task, 1) : 0, 0);
        if (task >= round.tasks)
            return;
        workspace *own = &workspaces[threadIdx.x / WM_WARP];
        if (team_leads())
            own->metric = args.shared->metrics[task];
        const int64_t incumbent = search_task(&graph, own, round.frontier + round.first + task,
                                              round.stacks + static_cast<size_t>(task) * WM_TASK_STACK, WM_TASK_NODES,
                                              round.incumbent, round.findings + task);
        if (team_leads())
            atomicMin(&args.shared->counted.best, wm_incumbent_key(incumbent, task));
    }
}

/* A block moves one task's stack to its place in the frontier. That of the last task also closes the round. */
__global__ void __launch_bounds__(THREADS, 8) requeue(const __grid_constant__ round_args args)
{
    const wm_round &round = args.round;
    for (int task = static_cast<int>(blockIdx.x); task < round.tasks; task += static_cast<int>(gridDim.x)) {
        double through[3] = {0, 0, 0};
        for (int other = static_cast<int>(threadIdx.x); other <= task; other += THREADS) {
            through[0] += round.findings[other].waiting;
            through[1] += static_cast<double>(round.findings[other].nodes);
            through[2] += round.findings[other].closed;
        }
        wm_block_sum<THREADS>(through);
        const int count = round.findings[task].waiting, end = round.first + static_cast<int>(through[0]);
        block_copy(round.frontier + end - count, round.stacks + static_cast<size_t>(task) * WM_TASK_STACK, count);
        if (task == round.tasks - 1 && threadIdx.x == 0) {
            tally &shared = *args.shared;
            shared.total = round.findings[wm_incumbent_task(shared.counted.best)];
            shared.total.waiting = end;
            shared.total.nodes = static_cast<int64_t>(through[1]);
            shared.total.closed = through[2];
            shared.counted = {};
        }
    }
}

wm_status open_tally(wm_run *run, const wm_round *round, const wm_node *nodes, int count, void **work, wm_error *err)
{
    const counters start;
    *work = *work ? *work : wm_run_alloc(run, 1, sizeof(tally), err);
    if (!*work)
        return err->status;
    WM_TRY(wm_stream_upload(run->stream, &static_cast<tally *>(*work)->counted, &start, wm_flat(sizeof start), err));
    return wm_stream_upload(run->stream, round->frontier, nodes, wm_flat(count * sizeof *nodes), err);
}

wm_status run_round(wm_run *run, void *work, const wm_round *round, wm_findings *total, wm_error *err)
{
    const round_args args = {*round, static_cast<tally *>(work)};
    const size_t tasks = static_cast<size_t>(round->tasks);
    WM_TRY(wm_launch(run, search_tasks, {WM_CEIL_DIV(tasks, TEAMS), THREADS}, args, err));
    WM_TRY(wm_launch(run, requeue, {tasks, THREADS}, args, err));
    return wm_run_fetch(run, total, &args.shared->total, sizeof *total, err);
}

} // namespace

const wm_search_ops wm_search_cuda = {open_tally, run_round, WM_MOST_TASKS};
