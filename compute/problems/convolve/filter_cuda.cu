/* Convolution on the GPU: one cooperative kernel for each slice, with a grid sync after each pass or stage. */
#include "compute/cuda/grid_sync.cuh"
#include "compute/problems/convolve/large_kernel.cuh"
#include "compute/problems/convolve/small_kernel.cuh"

namespace
{

constexpr int LONE_TILE_DEPTH = 256;

template <typename T>
struct slice {
    wm_pass_plan plan;
    int64_t until;
    bool *overflowed;
    small_filter<T> small;
    large_grid large;
    wm_patched_stage stages[2];
    int stage_count;
    T *between; /* the stages */
};

template <typename T, int REACH>
__global__ void __launch_bounds__(THREADS, 2) convolve_small(const __grid_constant__ slice<T> s)
{
    __shared__ small_memory<T> memory;
    const int tiles = s.small.y.tiles * s.small.x.tiles;
    for (int64_t pass = s.plan.passes_done; pass < s.until; pass++) {
        const T *from = static_cast<const T *>(wm_pass_source(&s.plan, pass));
        T *to = static_cast<T *>(s.plan.grids[pass % 2]);
        for (int tile = static_cast<int>(blockIdx.x); tile < tiles; tile += static_cast<int>(gridDim.x))
            if (!pass_small<T, REACH>(s.small, memory, tile, from, to, wm_pass_steps(&s.plan, pass)))
                *s.overflowed = true;
        wm_grid_sync();
    }
}

template <typename T>
__global__ void __launch_bounds__(LARGE_THREADS, 4) convolve_large(const __grid_constant__ slice<T> s)
{
    __shared__ large_memory<T> memory;
    for (int64_t pass = s.plan.passes_done; pass < s.until; pass++) {
        for (int k = 0; k < s.stage_count; k++) {
            const T *from = k == 0 ? static_cast<const T *>(wm_pass_source(&s.plan, pass)) : s.between;
            T *to = k + 1 == s.stage_count ? static_cast<T *>(s.plan.grids[pass % 2]) : s.between;
            if (!stage_large(s.large, s.stages[k], memory, from, to))
                *s.overflowed = true;
            wm_grid_sync();
        }
    }
}

template <typename T>
struct job {
    slice<T> args;
    void (*kernel)(slice<T>);
    wm_launch_shape shape;
    wm_pacer pacer; /* of parts */
};

tiled_axis tile_axis(int side, int size)
{
    return side <= size ? tiled_axis{side, 1, 0} : tiled_axis{side, WM_CEIL_DIV(side, size - 2 * TILE_HALO), TILE_HALO};
}

template <typename T>
void plan_small(const wm_convolution *filter, int reach, job<T> *j, wm_pass_plan *plan)
{
    small_filter<T> &f = j->args.small;
    f.y = tile_axis(filter->sides[0], TILE_ROWS);
    f.x = tile_axis(filter->sides[1], TILE_COLUMNS);
    f.border = filter->border;
    f.outside = static_cast<T>(filter->whole.outside);
    for (const wm_run_of_weights *run = filter->whole.runs; run < filter->whole.runs + filter->whole.count; run++)
        for (int i = 0; i < run->length; i++)
            f.weights[SMALL_REACH + run->down + i][SMALL_REACH + run->across] = static_cast<T>(run->weights[i]);
    j->kernel = reach == 1 ? convolve_small<T, 1> : convolve_small<T, SMALL_REACH>;
    j->shape = {static_cast<size_t>(f.y.tiles) * f.x.tiles, THREADS};
    plan->depth = j->shape.blocks == 1 ? LONE_TILE_DEPTH : TILE_HALO / reach;
    plan->parts = 1;
}

template <typename T>
wm_status plan_large(wm_run *run, const wm_convolution *filter, job<T> *j, wm_pass_plan *plan, wm_error *err)
{
    slice<T> &s = j->args;
    s.large = {filter->sides[0], filter->sides[1], filter->border};
    s.stage_count = filter->stage_count;
    for (int k = 0; k < s.stage_count; k++) {
        wm_patched_stage &stage = s.stages[k];
        WM_TRY(wm_stage_patch(&filter->stages[k], &stage, &run->arena, err));
        stage.patches =
            static_cast<const wm_patch *>(wm_run_put(run, stage.patches, stage.count * sizeof *stage.patches, err));
        stage.runs = static_cast<const wm_run_of_weights *>(
            wm_run_put(run, stage.runs, stage.run_count * sizeof *stage.runs, err));
        if (!stage.patches || !stage.runs)
            return err->status;
    }
    if (s.stage_count > 1)
        WM_TRY_RUN_ALLOC(run, s.between, static_cast<size_t>(s.large.rows) * s.large.columns, err);
    j->kernel = convolve_large<T>;
    j->shape = {count_tiles(s.large), LARGE_THREADS};
    s.large.end_tile = j->shape.blocks;
    plan->depth = 1;

    /* A pass of one stage may take long, so each tile is a part. The least slice is about a quarter of one on an H100.
     */
    const double tile_s = 2.5e-14 * LARGE_ROWS * WM_WARP * sizeof(T) * filter->whole.weights;
    plan->parts = s.stage_count == 1 ? static_cast<int64_t>(j->shape.blocks) : 1;
    j->pacer = wm_run_pacer(run, WM_MIN(1 + static_cast<int64_t>(wm_run_slice_s(run) / 4 / tile_s), plan->parts));
    return WM_OK;
}

/* Which of the two is in use. */
struct either {
    job<float> *single;
    job<double> *twofold;
};

template <typename T>
wm_status open_job(wm_run *run, const wm_convolution *filter, wm_pass_plan *plan, job<T> *&j, wm_error *err)
{
    j = static_cast<job<T> *>(wm_arena_zeros(&run->arena, 1, sizeof *j, err));
    if (!j)
        return err->status;
    j->args.overflowed = static_cast<bool *>(wm_run_zeros(run, 1, sizeof(bool), err));
    if (!j->args.overflowed)
        return err->status;
    const int reach = WM_MAX(WM_MAX(filter->whole.reach[0], filter->whole.reach[1]), 1);
    if (reach > SMALL_REACH)
        return plan_large(run, filter, j, plan, err);
    plan_small(filter, reach, j, plan);
    j->pacer = wm_run_pacer(run, 1);
    return WM_OK;
}

wm_status open_filter(wm_run *run, const wm_convolution *filter, wm_pass_plan *plan, void **work, wm_error *err)
{
    either *e = static_cast<either *>(*work = wm_arena_zeros(&run->arena, 1, sizeof(either), err));
    if (!e)
        return err->status;
    return filter->single ? open_job(run, filter, plan, e->single, err) : open_job(run, filter, plan, e->twofold, err);
}

/* A slice is whole passes, or else parts of one. */
template <typename T>
wm_status advance_job(wm_run *run, job<T> *j, wm_pass_plan *plan, wm_error *err)
{
    const int64_t size = j->pacer.size, first = plan->parts_done, parts = WM_MIN(size, plan->parts - first);
    const int64_t passes = parts < plan->parts ? 1 : WM_MIN(size / parts, plan->passes - plan->passes_done);
    if (plan->parts > 1) {
        j->args.large.first_tile = first;
        j->args.large.end_tile = first + parts;
    }
    j->args.plan = *plan;
    j->args.until = plan->passes_done + passes;
    wm_pass_record(plan, passes * parts);
    wm_pacer_skip(&j->pacer);
    WM_TRY(wm_launch_cooperative(run->stream, j->kernel, j->shape, j->args, err));
    WM_TRY(wm_run_copy_out(run, &plan->overflowed, j->args.overflowed, sizeof(bool), err));
    j->pacer.size = passes * parts; /* what was timed */
    wm_pacer_next(&j->pacer);
    return WM_OK;
}

wm_status advance(wm_run *run, void *work, wm_pass_plan *plan, wm_error *err)
{
    const either *e = static_cast<either *>(work);
    return e->single ? advance_job(run, e->single, plan, err) : advance_job(run, e->twofold, plan, err);
}

} // namespace

const wm_filter_ops wm_filter_cuda = {open_filter, advance};
