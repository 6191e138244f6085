/* The cycle on the GPU, a thread to a node or to a pair of cells. Memory bounds the steps on large levels, and each is
 * a launch of its own. The K-cycle visits small levels many times, so consecutive steps on those are one cooperative
 * launch, in which one block takes the smallest alone. The host waits for nothing until the cycle's last step. */
#include "compute/cuda/grid_sync.cuh"
#include "compute/cuda/reduce.cuh"
#include "compute/grid/pass.cuh"

extern "C" {
#include "compute/grid/network/cell_steps.h"
#include "compute/grid/network/node_steps.h"
}

namespace
{

constexpr int NODE_THREADS = 512;
constexpr int ONE_BLOCK_NODES = 2048; /* the largest level that one block takes alone */
constexpr int CHAINED_NODES = 768;    /* a level in a cooperative launch may have so many more for each block */

template <int OP>
struct cell_pair {
    static constexpr bool KEEPS_TOTALS = OP == WM_CELLS_INVERT || OP == WM_CELLS_MEASURE;

    static __device__ __forceinline__ void take(const wm_cell_sweep *sweep, wm_place at, wm_totals *totals)
    {
        wm_lane_totals lanes = {};
        WM_UNROLL
        for (int colour = WM_RED; colour <= WM_BLACK; colour++) {
            const wm_cell_run run = wm_cell_run_at(&sweep->cells, colour, at.along[1], at.along[2]);
            if (wm_cell_op_takes(OP, colour))
                wm_cell_step(OP, colour, {sweep, &run, at.along[0], run.first + at.along[0], false}, &lanes);
        }
        wm_take_lanes(totals, &lanes);
    }
};

wm_status sweep_cells(wm_run *run, const wm_cell_sweep *sweep, const wm_cell_op *ops, int count, wm_totals *totals,
                      wm_error *err)
{
#define WM_LIST_CELL_PASS(op) wm_pass_on_gpu<cell_pair<op>, wm_cell_sweep>,
    static wm_status (*const passes[])(wm_run *, const wm_cell_sweep &, wm_box,
                                       wm_error *) = {WM_CELL_STEPS(WM_LIST_CELL_PASS)};
    wm_box box = {sweep->cells.extent, 0, totals};
    box.size.along[0] = sweep->cells.pitch;
    for (int i = 0; i < count; i++)
        WM_TRY(passes[ops[i]](run, *sweep, box, err));
    return WM_OK;
}

WM_SHARED int tiles_of(const wm_node_level &level)
{
    return WM_CEIL_DIV(level.count - WM_SLICE, wm_node_tile(level.count));
}

/* Every thread of so many blocks must call it. */
template <int OP>
__device__ __forceinline__ void take_step(const wm_node_sweep &sweep, int blocks)
{
    const wm_node_range nodes = wm_nodes_taken(&sweep.level, OP);
    const int size = OP == WM_NODES_APPLY ? wm_node_tile(nodes.end) : NODE_THREADS;
    for (int tile = static_cast<int>(blockIdx.x); tile < WM_CEIL_DIV(nodes.end - nodes.first, size); tile += blocks) {
        const int first = nodes.first + tile * size, end = WM_MIN(first + size, nodes.end);
        wm_lane_totals lanes = {};
        for (int node = first + static_cast<int>(threadIdx.x); node < end; node += NODE_THREADS)
            wm_node_step_at(OP, &sweep, node, &lanes);
        if constexpr (OP == WM_NODES_APPLY) {
            double sums[WM_NODE_SUMS] = {lanes.sums[0], lanes.sums[1], lanes.sums[2]};
            wm_block_sum<NODE_THREADS>(sums);
            WM_UNROLL
            for (int i = 0; i < WM_NODE_SUMS; i++)
                if (threadIdx.x == 0)
                    sweep.level.tile_sums[tile * WM_NODE_SUMS + i] = sums[i];
        }
    }
}

/* The block's first warp takes it. */
__device__ __forceinline__ void weigh(const wm_node_sweep &sweep)
{
    if (wm_warp_index() > 0)
        return;
    double sums[WM_NODE_SUMS] = {};
    WM_UNROLL
    for (int i = 0; i < WM_NODE_SUMS; i++) {
        for (int tile = wm_lane_index(); tile < tiles_of(sweep.level); tile += WM_WARP)
            sums[i] += sweep.level.tile_sums[tile * WM_NODE_SUMS + i];
        sums[i] = wm_warp_sum(sums[i]);
    }
    if (threadIdx.x == 0)
        wm_node_weigh(sweep.level.krylov, sweep.turn, sums);
}

template <int OP>
__global__ void __launch_bounds__(NODE_THREADS) sweep_level(const __grid_constant__ wm_node_sweep sweep)
{
    take_step<OP>(sweep, static_cast<int>(gridDim.x));
}

WM_SHARED bool is_for_one_block(const wm_node_level *levels, wm_node_step step)
{
    return step.op == WM_NODES_WEIGH || levels[step.level].count <= ONE_BLOCK_NODES;
}

struct chain {
    wm_node_program program;
    int first, end, levels;
};

__global__ void __launch_bounds__(NODE_THREADS, 1) take_chain(const __grid_constant__ chain c)
{
    __shared__ wm_node_level levels[WM_MOST_NODE_LEVELS];
    if (static_cast<int>(threadIdx.x) < c.levels)
        levels[threadIdx.x] = c.program.levels[threadIdx.x];
    __syncthreads();
    wm_node_program program = c.program;
    program.levels = levels;

    wm_node_step next = program.steps[c.first];
    for (int i = c.first; i < c.end; i++) {
        const wm_node_step step = next;
        next = program.steps[WM_MIN(i + 1, c.end - 1)];
        const bool alone = is_for_one_block(levels, step);
        if (blockIdx.x == 0 || !alone) {
            switch (step.op) {
#define WM_NODE_CASE(op)                                                       \
    case op:                                                                   \
        take_step<op>(wm_node_sweep_of(&program, {op, step.level, step.turn}), \
                      alone ? 1 : static_cast<int>(gridDim.x));                \
        break;
                WM_NODE_STEPS(WM_NODE_CASE)
            default:
                weigh(wm_node_sweep_of(&program, step));
            }
        }
        if (i + 1 == c.end || (alone && is_for_one_block(levels, next)))
            __syncthreads();
        else
            wm_grid_sync();
    }
}

wm_status launch_large(wm_run *run, const wm_node_program *on_host, wm_node_step step, wm_error *err)
{
#define WM_LIST_NODE_KERNEL(op) sweep_level<op>,
    static void (*const kernels[])(wm_node_sweep) = {WM_NODE_STEPS(WM_LIST_NODE_KERNEL)};
    const wm_node_sweep sweep = wm_node_sweep_of(on_host, step);
    const wm_node_range nodes = wm_nodes_taken(&sweep.level, step.op);
    const int blocks = step.op == WM_NODES_APPLY ? tiles_of(sweep.level) : (nodes.end - nodes.first) / NODE_THREADS + 1;
    return wm_launch(run->stream, kernels[step.op], {static_cast<size_t>(blocks), NODE_THREADS}, sweep, err);
}

wm_status sweep_nodes(wm_run *run, const wm_node_program *on_host, const wm_node_program *program, int count,
                      wm_error *err)
{
    const int most_chained = ONE_BLOCK_NODES + CHAINED_NODES * wm_stream_share(run->stream, 1);
    for (int first = 0; first < count;) {
        chain c = {*program, first, first, 0};
        size_t blocks = 1;
        for (; c.end < count; c.end++) {
            const wm_node_step step = on_host->steps[c.end];
            const int nodes = on_host->levels[step.level].count;
            if (step.op != WM_NODES_WEIGH && nodes > most_chained)
                break;
            c.levels = WM_MAX(c.levels, step.level + (step.op == WM_NODES_PROLONG ? 2 : 1));
            if (!is_for_one_block(on_host->levels, step))
                blocks = WM_MAX(blocks, static_cast<size_t>(WM_CEIL_DIV(nodes, NODE_THREADS)));
        }
        if (c.end > first)
            WM_TRY(wm_launch_cooperative(run->stream, take_chain, {blocks, NODE_THREADS}, c, err));
        if (c.end < count)
            WM_TRY(launch_large(run, on_host, on_host->steps[c.end], err));
        first = c.end + 1;
    }
    return WM_OK;
}

} // namespace

const wm_cycle_ops wm_cycle_on_gpu = {sweep_cells, sweep_nodes};
