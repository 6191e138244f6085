/* Steps of `next` or of `dt`, many to a pass. */
#include "compute/problems/stencil/job.h"

/* Strips must all stop to look for failures at the same steps, so the clock cannot tell them when. */
enum { PASSES_BETWEEN_MEETINGS = 8 };

/* The step that is nearest to its even share of the way. */
static int64_t step_of_moment(const wm_stencil_plan *plan, int64_t moment)
{
    const int64_t gaps = plan->frames - 1;
    return plan->frames == 0 ? plan->steps : (2 * moment * plan->steps + gaps) / (2 * gaps);
}

static wm_status take_pass(wm_stencil_job *job, wm_engine *engine, int depth, wm_error *err)
{
    void *spares[WM_MOST_GRIDS];
    wm_stencil_spares(job, spares);
    WM_TRY(wm_stencil_take(job, engine, &job->rule->step,
                           (wm_stencil_pass){wm_stencil_time_at(job, job->step), depth, .results = spares}, err));
    wm_stencil_flip(job);
    job->step += depth;
    return wm_stencil_renew_halos(job, job->grids, job->rule->field_count, err);
}

static wm_status open_engine(wm_stencil_job *job, wm_engine *engine, wm_error *err)
{
    const int64_t longest = WM_CEIL_DIV(job->plan.steps, WM_MAX(job->plan.frames - 1, 1));
    const int most = job->strip ? job->strip->depth : WM_DEEPEST_PASS;
    WM_TRY(wm_stencil_open_engine(job, engine, &job->rule->step, (int)WM_MAX(WM_MIN(longest, most), 1),
                                  (double)(job->plan.steps - job->step), err));
    return wm_stencil_agree_on_depth(job, &engine->most_depth, err);
}

wm_status wm_stencil_take_fixed_steps(wm_stencil_job *job, wm_error *err)
{
    const wm_stencil_plan *plan = &job->plan;
    const wm_state state = {wm_stencil_list_state, job};
    wm_engine engine;
    WM_TRY(wm_run_restore(job->run, &state, err));
    WM_TRY(open_engine(job, &engine, err));
    wm_pacer pacer = wm_run_pacer(job->run, 1);
    while (job->moments_done < plan->moments) {
        const int64_t stop = step_of_moment(plan, job->moments_done);
        int64_t passes = job->strip ? PASSES_BETWEEN_MEETINGS : pacer.size;
        wm_pacer_skip(&pacer);
        for (; passes > 0 && job->step < stop; passes--)
            WM_TRY(take_pass(job, &engine, (int)WM_MIN(stop - job->step, engine.most_depth), err));
        WM_TRY(wm_stencil_check(job, &engine, &job->rule->step, err));
        if (passes == 0)
            wm_pacer_next(&pacer);
        job->time = (double)job->step * (job->rule->kind == WM_RULE_EULER ? job->in->dt.real : 1);
        if (job->step == stop)
            WM_TRY(wm_stencil_report(job, err));
        const wm_progress progress = {(double)job->step / (double)WM_MAX(plan->steps, 1),
                                      {{"steps", (double)job->step}}};
        WM_TRY(wm_run_checkpoint(job->run, job->moments_done < plan->moments ? &state : NULL, progress, err));
    }
    return WM_OK;
}
