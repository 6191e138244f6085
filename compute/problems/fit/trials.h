/* Integrates a batch of trials as one ensemble, and brings back each one's triangle. A trial is one curve at one choice
 * of the unknowns. */
#pragma once

#include "compute/integrator/ensemble.h"
#include "compute/problems/fit/measurements.h"
#include "compute/problems/fit/unknowns.h"

/* What is to be fitted. It does not change during a solve. */
typedef struct {
    const wm_ode_plan *plan;
    wm_fit_unknowns unknowns;
    wm_fit_data data;
    size_t conditions, starts;
    uint64_t seed;
    double t_start;
} wm_fit_problem;

/* The doubles in one curve's triangle, which has a column for each unknown and one for the residuals. */
static inline size_t wm_fit_triangle_size(const wm_fit_problem *problem)
{
    return wm_triangle_size(problem->unknowns.count + 1);
}

/* How closely the model is integrated, and what that comes to, as shares of the data's size. */
typedef struct {
    double tolerance, step_limit;
    double value_error, slope_error;
    double nudge; /* the step for finite differences */
} wm_fit_accuracy;

wm_fit_accuracy wm_fit_accuracy_of(const wm_ode_plan *plan, double tolerance, double step_limit);

/* The most that one batch holds. It always has room for all the curves of one start. */
typedef struct {
    size_t trials, sets, values;
} wm_fit_room;

wm_fit_room wm_fit_room_for(const wm_fit_problem *problem, size_t starts);

typedef struct wm_fit_batch wm_fit_batch;

wm_status wm_fit_batch_open(wm_run *run, wm_fit_batch **batch, const wm_fit_problem *problem, wm_fit_room room,
                            wm_fit_accuracy accuracy, wm_error *err);
void wm_fit_batch_add_cost(const wm_fit_problem *problem, wm_fit_room room, wm_cost *cost);

void wm_fit_batch_clear(wm_fit_batch *batch);

/* Adds a trial for each of `count` curves from `first`, unless there is no room for them all. `values` is a vector for
 * those curves. So is `norms`: the lengths of the Jacobian's columns near there, or zeros, by which the nudges are
 * sized. */
bool wm_fit_batch_add(wm_fit_batch *batch, size_t first, size_t count, const double *values, const double *norms);

/* With an `outer` state, the solve can be saved meanwhile. To go on from there, fill the batch as it was and call this.
 */
wm_status wm_fit_batch_run(wm_run *run, wm_fit_batch *batch, const wm_state *outer, wm_progress progress,
                           wm_error *err);

/* Afterwards, on the host. A trial whose integration failed has a triangle of no meaning. */
const double *wm_fit_batch_triangle(const wm_fit_batch *batch, size_t trial);
wm_ode_failure wm_fit_batch_failure(const wm_fit_batch *batch, size_t trial);

/* Gives each point of the batch's trials the model's value, in order. */
wm_status wm_fit_batch_fetch_values(wm_run *run, const wm_fit_batch *batch, double *fitted, wm_error *err);

/* The length of the vector of those curves' weighted observations. */
double wm_fit_size_of(const wm_fit_data *data, size_t first, size_t count);
