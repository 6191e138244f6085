/* The host's side of relaxation on the GPU: its arrays, and its launches. It is built for one stencil; see stencil.h.
 * The file that includes it defines `choose_kernel`, and gives RELAX_OPS a name. */
#pragma once

#include "compute/grid/relax_kernel.cuh"

namespace
{

/* Calls use_kernel with the height of tile that suits the stencil and the grid. */
void choose_kernel(job *j, const wm_relax_stencil *stencil);

/* A device array shaped as the grid, holding `host` if that is not null. */
template <typename T>
T *new_array(wm_run *run, const device_grid &grid, const T *host, wm_error *err)
{
    T *array = static_cast<T *>(wm_run_alloc(run, grid.rows * grid.pitch, sizeof(T), err));
    const wm_layout layout = {static_cast<size_t>(grid.rows), grid.columns * sizeof(T), grid.pitch * sizeof(T)};
    const bool failed = !array || (host && wm_run_upload(run, array, host, layout, err));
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
    grid.first_counted = static_cast<int>(wm_relax_counted(problem).begin);
    grid.end_counted = static_cast<int>(wm_relax_counted(problem).end);
    grid.pitch = WM_ROUND_UP(problem->columns, 2);
    grid.source_factor = problem->source_factor;
    grid.parameter = problem->parameter;
    choose_kernel(j, problem->stencil);

    for (int f = 0; f < FIELDS; f++) {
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
    WM_TRY(wm_launch_cooperative(run->stream, j->kernel, {static_cast<size_t>(j->args.tiles), TILE_THREADS}, j->args,
                                 err));
    return wm_run_copy_out(run, state, j->args.state_after, sizeof *state, err);
}

wm_relax_buffer locate(void *work, const wm_relax_state *state, int field)
{
    const device_grid &grid = static_cast<job *>(work)->args.grid;
    return {grid.buffers[(state->passes + 1) % 2][field], grid.pitch};
}

constexpr wm_relax_ops RELAX_OPS = {open_grid, advance, WM_TEST_EVERY, locate, nullptr};

} // namespace
