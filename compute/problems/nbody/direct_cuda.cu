/* The direct sum on the GPU, and the steps. A warp takes four bodies, and each of its lanes every 32nd of the others;
 * so a few thousand bodies fill the GPU, and each load serves four pairs. Float64 issue bounds it. */
#include "compute/cuda/grid_sync.cuh"

extern "C" {
#include "compute/problems/nbody/bodies.h"
}

namespace
{

constexpr int THREADS = 256, TARGETS = 4, BLOCK_TARGETS = THREADS / WM_WARP * TARGETS;
constexpr int SLAB = 1 << 16; /* bodies on each side of a launch. It bounds the time, and the terms of a running sum */

struct slab {
    wm_bodies b;
    int first_target, first_source;
    int64_t steps;
    bool drifts;
};

__device__ __forceinline__ void add_slab(const slab &s)
{
    const wm_bodies &b = s.b;
    const int lane = wm_lane_index(), end = WM_MIN(s.first_target + SLAB, b.count);
    for (int first = s.first_target + wm_thread_index() / WM_WARP * TARGETS; first < end;
         first += static_cast<int>(gridDim.x) * BLOCK_TARGETS) {
        wm_point_mass targets[TARGETS];
        double sums[TARGETS][WM_FIELD_PARTS] = {};
        WM_UNROLL
        for (int t = 0; t < TARGETS; t++)
            targets[t] = wm_body_at(&b, WM_MIN(first + t, end - 1));
        for (int j = s.first_source + lane; j < WM_MIN(s.first_source + SLAB, b.count); j += WM_WARP) {
            const wm_point_mass source = wm_body_at(&b, j);
            WM_UNROLL
            for (int t = 0; t < TARGETS; t++)
                wm_add_point(source.x, j == first + t ? 0 : source.mass, targets[t].x, b.softening_squared, sums[t]);
        }
        /* Lane k ends up with the kth of the sums. */
        double own = 0;
        WM_UNROLL
        for (int k = 0; k < TARGETS * WM_FIELD_PARTS; k++) {
            double sum = sums[k % TARGETS][k / TARGETS];
            if (first + k % TARGETS >= end)
                continue;
            for (int apart = 1; apart < WM_MIN(b.count, WM_WARP); apart *= 2)
                sum += __shfl_xor_sync(WM_ALL_LANES, sum, apart);
            sum = __shfl_sync(WM_ALL_LANES, sum, 0);
            own = lane == k ? sum : own;
        }
        if (lane < TARGETS * WM_FIELD_PARTS && first + lane % TARGETS < end) {
            double &field = b.field[lane / TARGETS * b.pitch + first + lane % TARGETS];
            field = s.first_source == 0 ? own : field + own;
        }
    }
}

__device__ __forceinline__ void move_all(const wm_bodies &b, bool drifts)
{
    for (int i = wm_thread_index(); i < b.count; i += wm_thread_count())
        for (size_t axis = 0; axis < WM_AXES; axis++)
            wm_body_move(&b, axis * b.pitch + i, drifts);
}

__global__ void __launch_bounds__(THREADS) sum_slab(const __grid_constant__ slab s)
{
    add_slab(s);
}

__global__ void move_bodies(const __grid_constant__ slab s)
{
    move_all(s.b, s.drifts);
}

/* A thread moves the same bodies each time, so one step's last kick and the next one's first need no sync between them.
 */
__global__ void __launch_bounds__(THREADS) take_steps(const __grid_constant__ slab s)
{
    for (int64_t step = 0; step < s.steps; step++) {
        move_all(s.b, true);
        wm_grid_sync();
        add_slab(s);
        wm_grid_sync();
        move_all(s.b, false);
    }
}

wm_status open_direct(wm_run *run, const wm_bodies *bodies, void **work, wm_error *err)
{
    slab *s = static_cast<slab *>(*work = wm_arena_zeros(&run->arena, 1, sizeof(slab), err));
    if (!s)
        return err->status;
    s->b = *bodies;
    return WM_OK;
}

wm_launch_shape shape_for(int targets)
{
    return {static_cast<size_t>(WM_CEIL_DIV(WM_MIN(targets, SLAB), BLOCK_TARGETS)), THREADS};
}

wm_status evaluate(wm_run *run, void *work, const wm_field_stage *stage, wm_error *err)
{
    slab &s = *static_cast<slab *>(work);
    while (s.first_target < s.b.count) {
        WM_TRY(wm_launch(run->stream, sum_slab, shape_for(s.b.count - s.first_target), s, err));
        WM_TRY(wm_stream_wait(run->stream, err));
        s.first_source = s.first_source + SLAB < s.b.count ? s.first_source + SLAB : 0;
        s.first_target += s.first_source == 0 ? SLAB : 0;
        WM_TRY(wm_field_checkpoint(run, stage, WM_MIN(1.0 * s.first_target / s.b.count, 1), err));
    }
    s.first_target = 0;
    return WM_OK;
}

void list_state(void *work, wm_state_pass *pass)
{
    slab *s = static_cast<slab *>(work);
    WM_STATE_VALUE(pass, s->first_target);
    WM_STATE_VALUE(pass, s->first_source);
}

wm_status leap(wm_run *run, void *work, int64_t steps, wm_error *err)
{
    const slab s = {static_cast<const slab *>(work)->b, 0, 0, steps};
    wm_launch_shape shape = shape_for(s.b.count);
    shape.threads = WM_MIN(WM_CEIL_DIV(s.b.count, TARGETS) * WM_WARP, THREADS);
    return wm_launch_cooperative(run->stream, take_steps, shape, s, err);
}

} // namespace

wm_status wm_move_cuda(wm_run *run, const wm_bodies *bodies, bool drifts, wm_error *err)
{
    return wm_launch(run->stream, move_bodies, {static_cast<size_t>(WM_CEIL_DIV(bodies->count, THREADS)), THREADS},
                     slab{*bodies, 0, 0, 0, drifts}, err);
}

const wm_gravity_ops wm_direct_cuda = {open_direct, evaluate, list_state, wm_move_cuda, leap, SLAB};
