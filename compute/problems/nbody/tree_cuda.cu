/* Barnes and Hut's method on the GPU: sort the bodies, build the tree a level at a time, and walk it with a
 * warp to each group. There are no child launches, and atomics only number the cells, on which no result depends. */
#include "compute/cuda/grid_sync.cuh"
#include "compute/problems/nbody/order.cuh"
#include "compute/problems/nbody/walk.cuh"

#include <cub/device/device_merge_sort.cuh>

namespace
{

constexpr int THREADS = 256, WALK_THREADS = 128;
constexpr double THETA_SHARE = 0.85; /* groups are smaller than on the CPU, so bodies are nearer to their cells */

struct tallies {
    int groups;
    int levels[MOST_DEPTH + 1]; /* the cells of each, after the root's */
};

struct tree {
    wm_bodies b;
    wm_point_mass *bodies;
    int *numbers, *groups;
    wm_tree_cell *cells;
    tallies *counts;
    int first_group, end_group;
};

__global__ void gather(const __grid_constant__ tree t)
{
    for (int i = wm_thread_index(); i < t.b.count; i += wm_thread_count()) {
        const wm_point_mass body = wm_body_at(&t.b, i);
        t.bodies[i] = {{body.x[0] + 0.0, body.x[1] + 0.0, body.x[2] + 0.0}, body.mass}; /* which turns -0 into 0 */
        t.numbers[i] = i;
    }
}

__device__ __forceinline__ void start_cell(const tree &t, int index, int first, int count, bool in_group)
{
    t.cells[index].first = first;
    t.cells[index].count = count;
    t.cells[index].child = 0;
    if (!in_group && count <= GROUP_BODIES)
        t.groups[atomicAdd(&t.counts->groups, 1)] = index;
}

/* A thread takes a cell: on the way down to split it, and on the way up to sum it up. */
__global__ void __launch_bounds__(THREADS) build(const __grid_constant__ tree t)
{
    if (wm_thread_index() == 0)
        start_cell(t, 0, 0, t.b.count, false);
    wm_grid_sync();
    int begin = 0, end = 1, depth = 0;
    for (; begin < end; depth++) {
        for (int index = begin + wm_thread_index(); index < end; index += wm_thread_count()) {
            const int first = t.cells[index].first, count = t.cells[index].count;
            if (count <= LEAF_BODIES)
                continue;
            const int before = depth < FREE_DEPTH ? count_before_parting(t.bodies + first, count) : count / 2;
            const int child = t.cells[index].child = end + atomicAdd(&t.counts->levels[depth], 2);
            start_cell(t, child, first, before, count <= GROUP_BODIES);
            start_cell(t, child + 1, first + before, count - before, count <= GROUP_BODIES);
        }
        wm_grid_sync();
        begin = end;
        end += t.counts->levels[depth];
    }
    for (depth--; depth >= 0; depth--, end = begin) {
        begin = depth == 0 ? 0 : end - t.counts->levels[depth - 1];
        for (int index = begin + wm_thread_index(); index < end; index += wm_thread_count())
            wm_cell_summarise(t.cells, index, t.bodies);
        wm_grid_sync();
    }
}

__global__ void __launch_bounds__(WALK_THREADS, 4) walk(const __grid_constant__ tree t)
{
    __shared__ walk_memory memory[WALK_THREADS / WM_WARP];
    for (int i = t.first_group + wm_thread_index() / WM_WARP; i < t.end_group; i += wm_thread_count() / WM_WARP) {
        const wm_tree_cell &group = t.cells[t.groups[i]];
        group_walk w(t.cells, t.bodies, t.groups[i], t.b.softening_squared, memory[wm_warp_index()]);
        w.run(wm_group_theta(&group, THETA_SHARE * t.b.theta));
        WM_UNROLL
        for (size_t part = 0; part < WM_FIELD_PARTS; part++)
            if (w.lane < group.count)
                t.b.field[part * t.b.pitch + t.numbers[w.own]] = w.field[part];
    }
}

struct job {
    tree t;
    void *scratch;
    size_t scratch_bytes;
    int cell_count, group_count; /* of the tree that is being walked; 0 between evaluations */
};

/* With no scratch, it only says how much it needs. */
wm_status sort(wm_run *run, job *j, wm_error *err)
{
    WM_CUDA_TRY(cub::DeviceMergeSort::StableSortPairs(j->scratch, j->scratch_bytes, j->t.bodies, j->t.numbers,
                                                      j->t.b.count, morton_less(), wm_stream_handle(run->stream)),
                err);
    return WM_OK;
}

wm_status open_tree(wm_run *run, const wm_bodies *bodies, void **work, wm_error *err)
{
    job *j = static_cast<job *>(*work = wm_arena_zeros(&run->arena, 1, sizeof(job), err));
    if (!j)
        return err->status;
    tree &t = j->t;
    t.b = *bodies;
    WM_TRY_RUN_ALLOC(run, t.bodies, t.b.count, err);
    WM_TRY_RUN_ALLOC(run, t.numbers, t.b.count, err);
    WM_TRY_RUN_ALLOC(run, t.groups, t.b.count, err);
    WM_TRY_RUN_ALLOC(run, t.cells, 2 * t.b.count, err);
    WM_TRY_RUN_ALLOC(run, t.counts, 1, err);
    WM_TRY(sort(run, j, err));
    j->scratch = wm_run_alloc(run, j->scratch_bytes, 1, err);
    return j->scratch ? WM_OK : err->status;
}

wm_status build_tree(wm_run *run, job *j, wm_error *err)
{
    tree &t = j->t;
    const size_t count = t.b.count;
    tallies counts;
    WM_TRY(wm_run_clear(run, t.counts, sizeof *t.counts, err));
    WM_TRY(wm_launch(run->stream, gather, {WM_CEIL_DIV(count, THREADS), THREADS}, t, err));
    WM_TRY(sort(run, j, err));
    WM_TRY(wm_launch_cooperative(run->stream, build, {WM_CEIL_DIV(count, THREADS * LEAF_BODIES), THREADS}, t, err));
    WM_TRY(wm_run_copy_out(run, &counts, t.counts, sizeof counts, err));
    j->group_count = counts.groups;
    j->cell_count = 1;
    for (const int cells : counts.levels)
        j->cell_count += cells;
    t.end_group = 0;
    return WM_OK;
}

wm_status evaluate(wm_run *run, void *work, const wm_field_stage *stage, wm_error *err)
{
    job *j = static_cast<job *>(work);
    tree &t = j->t;
    if (j->group_count == 0) {
        WM_TRY(build_tree(run, j, err));
        WM_TRY(wm_field_checkpoint(run, stage, 0, err));
    }

    /* A group's work grows as the cube of 1 / theta, so the least launch shrinks likewise. */
    const int groups = j->group_count;
    for (wm_pacer pacer = wm_run_pacer(run, 512 + static_cast<int64_t>(2e5 * pow(t.b.theta, 3))); t.end_group < groups;
         wm_pacer_next(&pacer)) {
        t.first_group = t.end_group;
        t.end_group += static_cast<int>(WM_MIN(pacer.size, groups - t.first_group));
        const size_t warps = t.end_group - t.first_group;
        WM_TRY(wm_launch(run->stream, walk, {WM_CEIL_DIV(warps, WALK_THREADS / WM_WARP), WALK_THREADS}, t, err));
        if (t.end_group < groups)
            WM_TRY(wm_stream_wait(run->stream, err));
        WM_TRY(wm_field_checkpoint(run, stage, 1.0 * t.end_group / groups, err));
    }
    j->cell_count = j->group_count = 0;
    return WM_OK;
}

/* A tree that was built again might number its groups in another order, so the one that is being walked is kept. */
void list_state(void *work, wm_state_pass *pass)
{
    job *j = static_cast<job *>(work);
    tree &t = j->t;
    WM_STATE_VALUE(pass, j->group_count);
    if (j->group_count == 0)
        return;
    WM_STATE_VALUE(pass, j->cell_count);
    WM_STATE_VALUE(pass, t.end_group);
    wm_state_memory(pass, t.bodies, t.b.count * sizeof *t.bodies);
    wm_state_memory(pass, t.numbers, t.b.count * sizeof *t.numbers);
    wm_state_memory(pass, t.cells, j->cell_count * sizeof *t.cells);
    wm_state_memory(pass, t.groups, j->group_count * sizeof *t.groups);
}

} // namespace

const wm_gravity_ops wm_tree_cuda = {open_tree, evaluate, list_state, wm_move_cuda};
