/* What the strips of one grid do together. */
#include "compute/problems/stencil/job.h"

wm_status wm_stencil_renew_halos(wm_stencil_job *job, void *const *grids, int count, wm_error *err)
{
    return WM_OK;
}

wm_status wm_stencil_agree_on_least(wm_stencil_job *job, unsigned long long *key, wm_error *err)
{
    return WM_OK;
}

wm_status wm_stencil_total(wm_stencil_job *job, const double *partials, size_t count, bool is_greatest, double *total,
                           wm_error *err)
{
    *total = is_greatest ? -INFINITY : 0;
    for (size_t i = 0; i < count; i++)
        *total = is_greatest ? wm_op_MAX(*total, partials[i], 0) : *total + partials[i];
    return WM_OK;
}
