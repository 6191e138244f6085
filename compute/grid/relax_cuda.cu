/* Relaxation on the GPU: one persistent cooperative kernel per slice, with one grid sync per pass. The kernel tests the
 * residual and stops by itself; only its small state crosses the bus between slices. */
#include "compute/cuda/reduce.cuh"
#include "compute/grid/relax_tile.cuh"

namespace
{

struct slice {
    device_grid grid;
    int tiles_across, tiles;
    double *tile_sums; /* two sets, used in turn, so that a fast block cannot overwrite what a slow one reads */
    wm_relax_rule rule;
    wm_relax_state state, *state_after;
    int64_t until;
};

/* A block's own copy of where the run stands. It is in shared memory because the tile needs every register. */
struct course {
    wm_relax_state state;
    wm_relax_pass pass;
    int to; /* the buffer that the pass writes */
    bool goes_on;

    __device__ __forceinline__ void plan(const slice &s)
    {
        pass = wm_relax_plan(&s.rule, &state, s.tiles == 1 ? WM_TEST_EVERY : TILE_HALO);
        to = static_cast<int>(state.passes & 1);
        goes_on = !state.halted && state.iteration < s.until;
    }

    __device__ __forceinline__ double *tile_sums(const slice &s) const
    {
        return s.tile_sums + static_cast<size_t>(to) * s.tiles;
    }
};

/* A block takes every gridDim-th tile. Each tile has a sum of its own, so the total does not depend on gridDim. */
template <wm_stencil STENCIL, int ROWS>
__global__ void __launch_bounds__(TILE_THREADS, 2) relax(const __grid_constant__ slice s)
{
    using tile_type = register_tile<STENCIL, ROWS>;
    __shared__ typename tile_type::edge_rows edges[2];
    __shared__ thread_place places[TILE_THREADS];
    __shared__ course now;
    if (threadIdx.x == 0) {
        now.state = s.state;
        now.plan(s);
    }
    __syncthreads();

    while (now.goes_on) {
        for (int index = static_cast<int>(blockIdx.x); index < s.tiles; index += static_cast<int>(gridDim.x)) {
            tile_type tile(s.grid, places[threadIdx.x], index / s.tiles_across, index % s.tiles_across);
            tile.load(now.to ^ 1, s.rule.blank);
            for (int step = 0; step < now.pass.steps; step++) {
                double sum = tile.step(edges[step % 2], step == now.pass.measured, s.rule.scale);
                if (step == now.pass.measured) {
                    sum = wm_block_sum<TILE_THREADS>(sum);
                    if (threadIdx.x == 0)
                        now.tile_sums(s)[index] = sum;
                }
            }
            if (now.pass.steps % 2 == 1) /* the next tile starts with the edges that this one ended with */
                __syncthreads();
            if (now.pass.stores)
                tile.store(now.to);
        }
        const bool measured = now.pass.measured != WM_NO_STEP;
        wm_grid_sync();

        double sum = 0;
        if (measured) {
            for (int index = static_cast<int>(threadIdx.x); index < s.tiles; index += TILE_THREADS)
                sum += now.tile_sums(s)[index];
            sum = wm_block_sum<TILE_THREADS>(sum);
        }
        if (threadIdx.x == 0) {
            wm_relax_record(&s.rule, &now.state, now.pass, sum);
            now.plan(s);
        }
        __syncthreads();
    }
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *s.state_after = now.state;
}

struct job {
    slice args;
    void (*kernel)(slice);
    int fields;
};

template <wm_stencil STENCIL, int ROWS>
void use_kernel(job *j)
{
    slice &s = j->args;
    j->kernel = relax<STENCIL, ROWS>;
    s.tiles_across = wm_tiles_along(s.grid.columns, TILE_COLUMNS, TILE_HALO);
    s.tiles = s.tiles_across * wm_tiles_along(s.grid.rows, register_tile<STENCIL, ROWS>::HEIGHT, TILE_HALO);
}

/* Taller tiles lose less to their halos, but a small grid needs short ones to spread over the multiprocessors. */
void choose_kernel(job *j, wm_stencil stencil)
{
    constexpr size_t tall_from_cells = 1 << 19;
    if (stencil == WM_STENCIL_VISCOUS)
        use_kernel<WM_STENCIL_VISCOUS, 6>(j);
    else if (stencil == WM_STENCIL_POISSON)
        use_kernel<WM_STENCIL_POISSON, 8>(j);
    else if (j->args.grid.rows * j->args.grid.pitch < tall_from_cells)
        use_kernel<WM_STENCIL_LAPLACE, 8>(j);
    else
        use_kernel<WM_STENCIL_LAPLACE, 16>(j);
}

template <typename T>
wm_layout layout_of(const device_grid &grid)
{
    return {static_cast<size_t>(grid.rows), grid.columns * sizeof(T), grid.pitch * sizeof(T)};
}

/* A device array shaped as the grid, holding `host` if that is not null. */
template <typename T>
T *new_array(wm_run *run, const device_grid &grid, const T *host, wm_error *err)
{
    T *array = static_cast<T *>(wm_run_alloc(run, grid.rows * grid.pitch, sizeof(T), err));
    const bool failed = !array || (host && wm_stream_upload(run->stream, array, host, layout_of<T>(grid), err));
    return failed ? nullptr : array;
}

wm_status open_grid(wm_run *run, const wm_relax_problem *problem, void **work, wm_error *err)
{
    if (WM_MAX(problem->rows, problem->columns) > INT32_MAX / 2)
        return wm_fail(err, WM_EXCEEDS_LIMIT, nullptr, "a side of the grid may be at most 2^30 on a GPU");
    job *j = static_cast<job *>(wm_arena_zeros(&run->arena, 1, sizeof(job), err));
    if (!j)
        return err->status;
    device_grid &grid = j->args.grid;
    grid.rows = static_cast<int>(problem->rows);
    grid.columns = static_cast<int>(problem->columns);
    grid.pitch = WM_ROUND_UP(problem->columns, 2);
    grid.source_factor = problem->source_factor;
    grid.advection = problem->advection;
    j->fields = wm_stencil_fields(problem->stencil);
    choose_kernel(j, problem->stencil);

    for (int f = 0; f < j->fields; f++) {
        grid.buffers[0][f] = new_array<double>(run, grid, nullptr, err);
        grid.buffers[1][f] = new_array(run, grid, problem->start[f], err);
        if (!grid.buffers[0][f] || !grid.buffers[1][f])
            return err->status;
    }
    grid.source = problem->source ? new_array(run, grid, problem->source, err) : nullptr;
    grid.fixed = problem->fixed ? new_array(run, grid, problem->fixed, err) : nullptr;
    j->args.tile_sums = static_cast<double *>(wm_run_alloc(run, j->args.tiles, 2 * sizeof(double), err));
    j->args.state_after = static_cast<wm_relax_state *>(wm_run_alloc(run, 1, sizeof(wm_relax_state), err));
    if (!grid.source != !problem->source || !grid.fixed != !problem->fixed || !j->args.tile_sums ||
        !j->args.state_after)
        return err->status;
    *work = j;
    return WM_OK;
}

wm_status advance(wm_run *run, void *work, const wm_relax_rule *rule, wm_relax_state *state, int64_t until,
                  wm_error *err)
{
    job *j = static_cast<job *>(work);
    j->args.rule = *rule;
    j->args.state = *state;
    j->args.until = until;
    WM_TRY(wm_launch_cooperative(run, j->kernel, {static_cast<size_t>(j->args.tiles), TILE_THREADS}, j->args, err));
    return wm_run_fetch(run, state, j->args.state_after, sizeof *state, err);
}

wm_status read_grid(wm_run *run, void *work, const wm_relax_state *state, const double **fields, wm_error *err)
{
    const job *j = static_cast<job *>(work);
    const wm_layout layout = layout_of<double>(j->args.grid);
    for (int f = 0; f < j->fields; f++) {
        void *host = wm_arena_alloc(&run->arena, layout.rows, layout.row_bytes, err);
        if (!host)
            return err->status;
        WM_TRY(wm_stream_download(run->stream, host, j->args.grid.buffers[(state->passes + 1) % 2][f], layout, err));
        fields[f] = static_cast<double *>(host);
    }
    return WM_OK;
}

} // namespace

const wm_relax_ops wm_relax_cuda = {open_grid, advance, read_grid, WM_TEST_EVERY};
