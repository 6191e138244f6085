/* A rule on a grid that is cut into strips: what the strips do together, and what warpmill-mpi needs to run them. */
#include "compute/grid/strip_solver.h"
#include "compute/problems/stencil/job.h"

wm_halo wm_stencil_halo(const wm_stencil_job *job, int depth)
{
    const wm_rule *rule = job->rule;
    const int axis = wm_axis_for(job->plan.shape.rank, 0);
    const wm_axis *cut = &job->plan.domain.axes[axis];
    int rows = rule->step.cells.reach[axis] * WM_MIN(depth, WM_DEEPEST_PASS);
    for (int i = 0; i < rule->start_count; i++)
        rows = WM_MAX(rows, rule->starts[i].cells.reach[axis]);
    for (int i = 0; i < rule->report_count; i++)
        rows = WM_MAX(rows, rule->reports[i].cells.reach[axis]);
    return (wm_halo){(size_t)rows, (size_t)cut->stride * wm_dtype_size(job->plan.shape.dtype), cut->border == WM_WRAP};
}

wm_status wm_stencil_renew_halos(wm_stencil_job *job, void *const *grids, int count, wm_error *err)
{
    if (job->halo.rows == 0)
        return WM_OK;
    return wm_halo_renew(job->run, job->strip, job->halo, grids, (size_t)count, &job->halo_room, err);
}

wm_status wm_stencil_agree_on_least(wm_stencil_job *job, unsigned long long *key, wm_error *err)
{
    uint64_t least = *key;
    if (job->strip)
        WM_TRY(job->strip->links->least(job->strip, &least, err));
    *key = least;
    return WM_OK;
}

/* A halo that is deeper than a pass would only be traded for nothing. */
wm_status wm_stencil_agree_on_depth(wm_stencil_job *job, int *depth, wm_error *err)
{
    unsigned long long least = (unsigned)*depth;
    WM_TRY(wm_stencil_agree_on_least(job, &least, err));
    *depth = (int)least;
    if (job->strip)
        job->halo = wm_stencil_halo(job, *depth);
    return WM_OK;
}

static wm_status find_greatest(const wm_strip *strip, const double *partials, size_t count, double *greatest,
                               wm_error *err)
{
    *greatest = -INFINITY;
    for (size_t i = 0; i < count; i++)
        *greatest = wm_op_MAX(*greatest, partials[i], 0);
    *greatest += 0.0; /* or the sign of a zero would depend on which strip had it */
    return wm_strip_largest(strip, greatest, 1, err);
}

wm_status wm_stencil_total(wm_stencil_job *job, const double *partials, size_t count, bool is_greatest, double *total,
                           wm_error *err)
{
    if (is_greatest)
        return find_greatest(job->strip, partials, count, total, err);
    *total = 0;
    if (job->strip)
        return job->strip->links->add_in_turn(job->strip, partials, count, total, err);
    for (size_t i = 0; i < count; i++)
        *total += partials[i];
    return WM_OK;
}

static wm_status check_for_strips(const void *values, wm_error *err)
{
    const wm_stencil_input *in = values;
    const wm_rule *rule = in->compiled.product;
    if (rule->kind == WM_RULE_CHOSEN)
        return wm_fail(err, WM_INVALID_INPUT, "dt",
                       "is required for a rule of rates, since chosen steps do not run in strips");
    return WM_OK;
}

/* A total is added up from segments of the last axis, so no cut may fall inside one. */
static wm_strip_plan plan_strips(const void *values)
{
    wm_stencil_plan whole;
    wm_stencil_plan_of(&whole, values, NULL, &(wm_error){0}); /* as the problem's check has done, so it cannot fail */
    return (wm_strip_plan){whole.shape.rank, whole.shape.shape[0], whole.shape.rank == 1 ? WM_SEGMENT_CELLS : 1};
}

const wm_strip_solver wm_stencil_strips = {&wm_stencil, check_for_strips, plan_strips, wm_stencil_solve};
