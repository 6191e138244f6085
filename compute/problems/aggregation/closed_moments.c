#include "compute/problems/aggregation/closed_moments.h"

#include "compute/problems/aggregation/moment_steps.h"

enum { MOST_ATTEMPTS = 20000 };

bool wm_closed_moments_apply(const wm_kinetics *k, bool unbounded)
{
    return k->k_off == 0 && (unbounded || k->k_join == 0);
}

int64_t wm_closed_moments_solve(const wm_sweep *job, const wm_set *set)
{
    wm_moment_steps s;
    bool goes_on = wm_moment_steps_begin(&s, job, set, NULL, MOST_ATTEMPTS);
    while (goes_on && s.control.phase != WM_FINISHED)
        goes_on = wm_moment_steps_advance(&s, INFINITY);
    return goes_on ? s.control.steps : -1;
}
