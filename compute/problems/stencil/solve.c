/* The driver: gives each grid its memory and its start, and has the rule run. */
#include "compute/problems/stencil/job.h"

#include <stdio.h>

static wm_status new_grid(wm_stencil_job *job, void **grid, wm_error *err)
{
    char *memory;
    WM_TRY_RUN_ALLOC(job->run, memory, job->grid_bytes + 2 * job->halo_bytes, err);
    *grid = memory + job->halo_bytes;
    return WM_OK;
}

static wm_status convert_sent(wm_stencil_job *job, const wm_rule_grid *grid, wm_array *sent, wm_error *err)
{
    const bool narrows = sent->dtype != WM_FLOAT32 && job->rule->is_single;
    WM_TRY(wm_array_convert(sent, job->plan.shape.dtype, &job->run->arena, err));
    if (!narrows || wm_array_find_non_finite(sent) == wm_array_count(sent))
        return WM_OK;
    char field[sizeof err->field];
    snprintf(field, sizeof field, grid->origin == WM_GRID_SENT ? "grids.%s" : "grid", grid->name);
    return wm_fail(err, WM_INVALID_INPUT, field, "has a cell that is too large for float32");
}

/* A whole grid is read where it is. A strip needs room for its halo. */
static wm_status place_sent(wm_stencil_job *job, int index, wm_error *err)
{
    const wm_rule_grid *grid = &job->rule->grids[index];
    wm_array sent =
        grid->origin == WM_GRID_SENT ? wm_record_find(&job->in->grids.group, grid->name)->array : job->in->grid.array;
    WM_TRY(convert_sent(job, grid, &sent, err));
    if (!job->strip)
        return (job->grids[index] = (void *)wm_run_input(job->run, &sent, err)) ? WM_OK : err->status;
    if (!job->grids[index])
        WM_TRY(new_grid(job, &job->grids[index], err));
    WM_TRY(wm_run_copy_in(job->run, job->grids[index], sent.data, job->grid_bytes, err));
    return wm_stencil_renew_halos(job, &job->grids[index], 1, err);
}

static wm_status place_grids(wm_stencil_job *job, wm_error *err)
{
    const wm_rule *rule = job->rule;
    for (int field = 0; field < rule->field_count; field++)
        for (int i = 0; i < 2; i++)
            WM_TRY(new_grid(job, &job->buffers[field][i], err));
    wm_stencil_flip(job);
    for (int i = 0; i < rule->grid_count; i++) {
        if (rule->grids[i].origin == WM_GRID_SENT || rule->grids[i].origin == WM_GRID_SENT_AS_MAIN)
            WM_TRY(place_sent(job, i, err));
        else if (i >= rule->field_count)
            WM_TRY(new_grid(job, &job->grids[i], err));
    }
    return WM_OK;
}

/* A coefficient may be infinite where the rule does not use it. */
static wm_status start_grid(wm_stencil_job *job, const wm_rule_program *start, wm_error *err)
{
    const int grid = start->targets[0];
    bool must_be_finite = grid < job->rule->field_count;
    for (int i = 0; i < job->rule->output_count; i++)
        must_be_finite |= job->rule->outputs[i] == grid;
    wm_engine engine;
    WM_TRY(wm_stencil_open_engine(job, &engine, start, 1, 1, err));
    WM_TRY(wm_stencil_take(job, &engine, start, (wm_stencil_pass){.depth = 1}, err));
    return must_be_finite ? wm_stencil_check(job, &engine, start, err) : WM_OK;
}

static wm_status start_grids(wm_stencil_job *job, wm_error *err)
{
    for (const wm_rule_program *start = job->rule->starts; start < job->rule->starts + job->rule->start_count;
         start++) {
        const wm_run_mark mark = wm_run_take_mark(job->run);
        WM_TRY(wm_run_release(job->run, mark, start_grid(job, start, err), err));
        WM_TRY(wm_stencil_renew_halos(job, &job->grids[start->targets[0]], 1, err));
    }
    return WM_OK;
}

wm_status wm_stencil_solve(wm_run *run, const wm_strip *strip, const void *input, void *output, wm_error *err)
{
    wm_stencil_job job = {run, strip, input};
    WM_TRY(wm_stencil_plan_of(&job.plan, job.in, strip, err));
    job.rule = job.plan.rule;
    job.grid_bytes = wm_array_bytes(&job.plan.shape);
    if (strip)
        job.halo = wm_stencil_halo(&job, strip->depth);
    job.halo_bytes = job.halo.rows * job.halo.row_bytes;
    WM_TRY_ALLOC(&run->arena, job.room, job.rule->most_scalar_nodes, err);
    WM_TRY_ALLOC(&run->arena, job.uniforms, job.rule->most_scalar_nodes * WM_DEEPEST_PASS, err);
    WM_TRY(place_grids(&job, err));
    WM_TRY(start_grids(&job, err));
    WM_TRY(wm_stencil_open_reports(&job, err));
    WM_TRY(job.rule->kind == WM_RULE_STILL    ? wm_stencil_report(&job, err)
           : job.rule->kind == WM_RULE_CHOSEN ? wm_stencil_take_chosen_steps(&job, err)
                                              : wm_stencil_take_fixed_steps(&job, err));
    WM_TRY(wm_stencil_warn(run, &job.plan, job.in, err));
    return wm_stencil_give_results(&job, output, err);
}
