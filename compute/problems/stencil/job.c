#include "compute/problems/stencil/job.h"

wm_status wm_stencil_open_engine(wm_stencil_job *job, wm_engine *engine, const wm_rule_program *program, int most_depth,
                                 double steps, wm_error *err)
{
    *engine = (wm_engine){job->run, &program->cells, {job->plan.domain}, most_depth, steps};
    return wm_engine_open(engine, err);
}

double wm_stencil_time_at(const wm_stencil_job *job, int64_t step)
{
    const double dt = job->rule->kind == WM_RULE_EULER ? job->in->dt.real : 1;
    return job->rule->is_single ? (float)step * (float)dt : (double)step * dt;
}

wm_status wm_stencil_take(wm_stencil_job *job, wm_engine *engine, const wm_rule_program *program, wm_stencil_pass pass,
                          wm_error *err)
{
    const uint32_t count = program->cells.code->uniforms;
    for (int i = 0; count > 0 && i < pass.depth; i++) {
        job->scalars[WM_SCALAR_STEP] = (double)(job->step + i);
        job->scalars[WM_SCALAR_TIME] = i == 0 ? pass.time : wm_stencil_time_at(job, job->step + i);
        wm_scalar_formulas_run(&program->uniforms, job->scalars, job->room, job->uniforms + (size_t)i * count);
    }
    for (int grid = 0; grid < job->rule->grid_count; grid++)
        engine->pass.grids[grid] = pass.fields && grid < job->rule->field_count ? pass.fields[grid] : job->grids[grid];
    for (int i = 0; program == &job->rule->pulses && i < job->rule->ahead_count; i++)
        engine->pass.grids[job->rule->first_ahead_grid + i] = job->buffers[job->rule->ahead_fields[i]][job->spare];
    for (int result = 0; result < program->cells.stored; result++)
        engine->pass.results[result] = pass.results ? pass.results[result] : job->grids[program->targets[result]];
    engine->pass.depth = pass.depth;
    engine->pass.step = (unsigned long long)job->step + (program == &job->rule->step);
    return wm_engine_take(engine, job->uniforms, err);
}

wm_status wm_stencil_check(wm_stencil_job *job, wm_engine *engine, const wm_rule_program *program, wm_error *err)
{
    unsigned long long failure = WM_NO_FAILURE;
    WM_TRY(wm_engine_failure(engine, &failure, err));
    WM_TRY(wm_stencil_agree_on_least(job, &failure, err));
    return failure == WM_NO_FAILURE ? WM_OK
                                    : wm_stencil_fail(job, program->names[failure % WM_FAILURE_STEP],
                                                      (int64_t)(failure / WM_FAILURE_STEP), err);
}

wm_status wm_stencil_fail(const wm_stencil_job *job, const char *name, int64_t step, wm_error *err)
{
    if (job->rule->kind == WM_RULE_STILL)
        return wm_fail(err, WM_DIVERGED, NULL, "%.60s has a NaN or an infinity", name);
    if (step == 0)
        return wm_fail(err, WM_DIVERGED, NULL, "%.60s has a NaN or an infinity at the start, step 0", name);
    return wm_fail(err, WM_DIVERGED, NULL, "%.60s has a NaN or an infinity after step %lld%s", name, (long long)step,
                   job->rule->kind == WM_RULE_EULER ? "; if the rule itself is sound, shorten dt or leave it out" : "");
}

wm_status wm_stencil_collect(wm_stencil_job *job, wm_engine *engine, double *totals, wm_error *err)
{
    const size_t segments = (size_t)wm_domain_segments(&job->plan.domain);
    const double *partials = NULL;
    WM_TRY(wm_engine_partials(engine, &partials, err));
    for (int i = 0; i < engine->program->totals; i++)
        WM_TRY(wm_stencil_total(job, segments > 0 ? partials + (size_t)i * segments : NULL, segments,
                                engine->program->are_greatest >> i & 1, &totals[i], err));
    return WM_OK;
}

void wm_stencil_spares(const wm_stencil_job *job, void **spares)
{
    for (int field = 0; field < job->rule->field_count; field++)
        spares[field] = job->buffers[field][job->spare];
}

void wm_stencil_flip(wm_stencil_job *job)
{
    wm_stencil_spares(job, job->grids);
    job->spare = !job->spare;
}

/* The other grids never change, so a restored job makes them again. */
wm_status wm_stencil_list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    wm_stencil_job *job = context;
    const size_t moments = (size_t)job->plan.moments;
    WM_STATE_VALUE(pass, job->step);
    WM_STATE_VALUE(pass, job->time);
    WM_STATE_VALUE(pass, job->moments_done);
    if (pass->purpose == WM_STATE_RESTORE)
        wm_stencil_flip(job);
    for (int field = 0; field < job->rule->field_count; field++)
        wm_state_memory(pass, job->grids[field], job->grid_bytes);
    const size_t done = WM_MIN((size_t)job->moments_done, moments);
    for (int output = 0; job->plan.frames > 0 && output < job->rule->output_count; output++)
        wm_state_host(pass, job->frames[output], done * job->grid_bytes);
    wm_state_host(pass, job->step_column, done * sizeof *job->step_column);
    for (size_t column = 0; column <= job->rule->column_names.count; column++)
        wm_state_host(pass, job->table + column * moments, done * sizeof *job->table);
    return WM_OK;
}
