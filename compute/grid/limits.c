#include "compute/grid/limits.h"

/* A tolerance of 0 ends no run, so without `max_iterations` this does. */
enum { ITERATIONS_AT_TOLERANCE_ZERO = 100000 };

wm_relax_goal wm_limits_goal(wm_iteration_limits limits, double error_per_tolerance)
{
    const double tolerance = limits.tolerance.real;
    const int64_t uncapped = tolerance == 0 ? ITERATIONS_AT_TOLERANCE_ZERO : INT64_MAX;
    return (wm_relax_goal){.max_iterations = limits.max_iterations.given ? limits.max_iterations.integer : uncapped,
                           .tolerance = tolerance,
                           .accuracy = error_per_tolerance * tolerance};
}

static wm_status warn_of_cap(wm_run *run, wm_iteration_limits limits, const wm_relax_outcome *outcome, wm_error *err)
{
    const long long iterations = outcome->iterations;
    if (!limits.max_iterations.given)
        return wm_run_warn(run, err, WM_WARN_NOT_CONVERGED, "tolerance",
                           "is 0, so the run ended after %lld iterations, with a residual of %.3g; leave it out to go "
                           "on until the answer is found",
                           iterations, outcome->residual);
    if (outcome->residual <= limits.tolerance.real)
        return wm_run_warn(run, err, WM_WARN_NOT_CONVERGED, "max_iterations",
                           "ended the run at iteration %lld; the residual is only %.3g, but the error may still be "
                           "large beside the answer's range; raise it, or leave it out",
                           iterations, outcome->residual);
    return wm_run_warn(run, err, WM_WARN_NOT_CONVERGED, "max_iterations",
                       "ended the run at iteration %lld, with a residual of %.3g, above the tolerance of %g",
                       iterations, outcome->residual, limits.tolerance.real);
}

wm_status wm_limits_judge(wm_run *run, wm_iteration_limits limits, const wm_relax_outcome *outcome, const char *advice,
                          wm_value *converged, wm_error *err)
{
    *converged = wm_boolean(false);
    if (outcome->ending == WM_ENDED_STALLED)
        return wm_fail(err, WM_NOT_CONVERGED, NULL,
                       "no solution was found: progress stopped after %lld iterations, at a residual of %.3g; %s",
                       (long long)outcome->iterations, outcome->residual, advice);
    if (outcome->ending == WM_ENDED_AT_CAP)
        return warn_of_cap(run, limits, outcome, err);
    if (limits.tolerance.given && outcome->residual > limits.tolerance.real)
        return wm_run_warn(run, err, WM_WARN_NOT_CONVERGED, "tolerance",
                           "%g cannot be reached, since rounding keeps the residual at %.3g; more iterations would "
                           "not improve the answer",
                           limits.tolerance.real, outcome->residual);
    *converged = wm_boolean(true);
    return WM_OK;
}
