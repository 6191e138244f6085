/* The outputs and totals of each moment that is reported, and the result that they make. Frames are kept on the host.
 */
#include "compute/problems/stencil/job.h"

wm_status wm_stencil_open_reports(wm_stencil_job *job, wm_error *err)
{
    const wm_rule *rule = job->rule;
    wm_arena *arena = &job->run->arena;
    const size_t moments = (size_t)job->plan.moments;
    WM_TRY_ALLOC(arena, job->step_column, moments, err);
    WM_TRY_ALLOC(arena, job->table, moments * (1 + rule->column_names.count), err);
    for (int i = 0; job->plan.frames > 0 && i < rule->output_count; i++)
        if (!(job->frames[i] = wm_arena_alloc(arena, moments, job->grid_bytes, err)))
            return WM_UNAVAILABLE;
    WM_TRY_ALLOC(arena, job->reports, rule->report_count, err);
    for (int i = 0; i < rule->report_count; i++)
        WM_TRY(wm_stencil_open_engine(job, &job->reports[i], &rule->reports[i], 1, (double)moments, err));
    return WM_OK;
}

static wm_status take_round(wm_stencil_job *job, int round, double time, wm_error *err)
{
    const wm_rule_program *program = &job->rule->reports[round];
    wm_engine *engine = &job->reports[round];
    double totals[WM_MOST_GRIDS];
    WM_TRY(wm_stencil_take(job, engine, program, (wm_stencil_pass){time, 1}, err));
    WM_TRY(wm_stencil_check(job, engine, program, err));
    WM_TRY(wm_stencil_collect(job, engine, totals, err));
    for (int i = 0; i < program->cells.totals; i++) {
        const int index = program->targets[program->cells.stored + i];
        const wm_rule_total total = job->rule->totals[index];
        job->scalars[WM_FIRST_TOTAL_SCALAR + index] = total.is_mean      ? totals[i] / job->plan.all_cells
                                                      : total.is_negated ? 0 - totals[i]
                                                                         : totals[i];
    }
    return WM_OK;
}

wm_status wm_stencil_report(wm_stencil_job *job, wm_error *err)
{
    const wm_rule *rule = job->rule;
    const size_t row = (size_t)job->moments_done, rows = (size_t)job->plan.moments;
    double columns[WM_MOST_GRIDS];
    for (int round = 0; round < rule->report_count; round++)
        WM_TRY(take_round(job, round, rule->is_single ? wm_stencil_time_at(job, job->step) : job->time, err));
    job->scalars[WM_SCALAR_STEP] = (double)job->step;
    job->scalars[WM_SCALAR_TIME] = job->table[row] = job->time;
    job->step_column[row] = job->step;
    wm_scalar_formulas_run(&rule->columns, job->scalars, job->room, columns);
    for (size_t i = 0; i < rule->column_names.count; i++) {
        job->table[(i + 1) * rows + row] = columns[i];
        if (!isfinite(columns[i]))
            return wm_stencil_fail(job, rule->column_names.items[i], job->step, err);
    }
    for (int i = 0; job->plan.frames > 0 && i < rule->output_count; i++)
        WM_TRY(wm_run_copy_out(job->run, job->frames[i] + row * job->grid_bytes, job->grids[rule->outputs[i]],
                               job->grid_bytes, err));
    job->moments_done++;
    return WM_OK;
}

static wm_status give_array(wm_stencil_job *job, wm_value *group, const char *name, wm_array array, wm_error *err)
{
    group->kind = WM_GROUP;
    WM_TRY(wm_array_convert(&array, job->plan.dtype, &job->run->arena, err));
    return wm_record_add(&group->group, name, wm_array_value(array), &job->run->arena, err);
}

static wm_status give_output(wm_stencil_job *job, int output, wm_stencil_output *out, wm_error *err)
{
    const int grid = job->rule->outputs[output];
    const char *name = job->rule->grids[grid].name;
    wm_array last = job->plan.shape;
    if (!(last.data = (void *)wm_run_to_host(job->run, job->grids[grid], wm_flat(job->grid_bytes), err)))
        return err->status;
    WM_TRY(give_array(job, &out->grids, name, last, err));
    const wm_array frames = {last.dtype,
                             last.rank + 1,
                             {(size_t)job->plan.frames, last.shape[0], last.shape[1], last.shape[2]},
                             job->frames[output]};
    return job->plan.frames > 0 ? give_array(job, &out->frames, name, frames, err) : WM_OK;
}

static wm_status give_totals(wm_stencil_job *job, wm_value *totals, wm_error *err)
{
    const wm_texts names = job->rule->column_names;
    const size_t rows = (size_t)job->plan.moments;
    wm_column *columns;
    WM_TRY_ALLOC(&job->run->arena, columns, 2 + names.count, err);
    columns[0] = (wm_column){"step", {WM_INT64, 1, {rows}, job->step_column}};
    for (size_t i = 0; i <= names.count; i++)
        columns[1 + i] =
            (wm_column){i == 0 ? "time" : names.items[i - 1], {WM_FLOAT64, 1, {rows}, job->table + i * rows}};
    *totals = wm_table_value((wm_table){rows, 2 + names.count, columns});
    totals->main = job->rule->output_count == 0;
    return WM_OK;
}

wm_status wm_stencil_give_results(wm_stencil_job *job, wm_stencil_output *out, wm_error *err)
{
    for (int output = 0; output < job->rule->output_count; output++)
        WM_TRY(give_output(job, output, out, err));
    if (job->rule->output_count > 0) {
        out->grid = out->grids.group.entries[0].value;
        out->first_output = wm_text(out->grids.group.entries[0].name);
    }
    out->steps = wm_integer(job->step);
    out->spacing = wm_real(job->in->spacing.real);
    return give_totals(job, &out->totals, err);
}
