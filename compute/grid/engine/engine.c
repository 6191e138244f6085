#include "compute/grid/engine/engine.h"

#include "compute/grid/engine/gpu_plan.h"
#include "compute/grid/engine/rows.h"
#include "compute/grid/engine/tiling.h"

static size_t partials_count(const wm_cell_program *program, const wm_domain *domain)
{
    return (size_t)program->totals * (size_t)wm_domain_segments(domain);
}

wm_status wm_engine_open(wm_engine *engine, wm_error *err)
{
    wm_run *run = engine->run;
    wm_cell_pass *pass = &engine->pass;
    const size_t partials = partials_count(engine->program, &pass->domain);
    WM_TRY_RUN_ALLOC(run, pass->failure, 1, err);
    WM_TRY(wm_run_copy_in(run, pass->failure, &(unsigned long long){WM_NO_FAILURE}, sizeof *pass->failure, err));
    if (partials > 0) {
        WM_TRY_ALLOC(&run->arena, engine->host_partials, partials, err);
        if (!(pass->partials = wm_run_mirror(run, engine->host_partials, partials * sizeof(double), err)))
            return err->status;
    }
    pass->depth = 1;
    engine->most_depth = engine->program->fields > 0 ? WM_MIN(engine->most_depth, WM_DEEPEST_PASS) : 1;
    return wm_domain_cells(&pass->domain) > 0 ? WM_OPS(run, wm_engine_cpu, wm_engine_cuda)->open(engine, err) : WM_OK;
}

wm_status wm_engine_take(wm_engine *engine, const double *uniforms, wm_error *err)
{
    return engine->device ? WM_OPS(engine->run, wm_engine_cpu, wm_engine_cuda)->take(engine, uniforms, err) : WM_OK;
}

wm_status wm_engine_failure(wm_engine *engine, unsigned long long *failure, wm_error *err)
{
    return wm_run_copy_out(engine->run, failure, engine->pass.failure, sizeof *failure, err);
}

wm_status wm_engine_partials(wm_engine *engine, const double **partials, wm_error *err)
{
    const size_t bytes = partials_count(engine->program, &engine->pass.domain) * sizeof(double);
    *partials = engine->host_partials;
    return bytes > 0 ? wm_run_copy_out(engine->run, engine->host_partials, engine->pass.partials, bytes, err) : WM_OK;
}

void wm_engine_add_cost(const wm_cell_program *program, const wm_domain *domain, double steps, wm_cost *cost)
{
    const double cells = (double)wm_domain_cells(domain), cell_bytes = (double)wm_program_cell_bytes(program);
    const double partials_bytes = (double)partials_count(program, domain) * sizeof(double);
    const double scratch_bytes = wm_tiling_most_scratch_bytes(program, domain) + (double)wm_row_frame_bytes(program);
    cost->host_bytes += partials_bytes + (double)wm_row_code_bytes(program);
    cost->device_bytes += partials_bytes + fmax(wm_cost_scratch_bytes(scratch_bytes, wm_tiling_most_threads(domain)),
                                                wm_gpu_plan_device_bytes(program, domain));

    /* A pass that steps is about eight steps deep. */
    const double passes = program->fields > 0 ? ceil(steps / 8) : steps;
    const double operations = steps * wm_program_operations(program);
    const double moved_bytes = passes * cells * cell_bytes * (program->source_count + program->stored);
    cost->cpu_s += (cells + 16 * (double)wm_domain_rows(domain)) * operations * cell_bytes * 2.5e-12 +
                   moved_bytes * 6e-11 + steps * 1e-7;
    cost->gpu.fixed_s += passes * 5e-6;
    cost->gpu.span_s += operations * 4e-8;
    cost->gpu.work_s += cells * operations * cell_bytes * 2e-14 + moved_bytes * 4e-13;
}
