#include "compute/grid/multigrid_stop.h"

#include "compute/grid/poisson_ops.h"

#include <float.h>
#include <math.h>

/* After the first update that is all rounding, a smooth error may still hide under it; two more remove that. */
enum { MOST_STALLS = 4, MOST_ROUNDED_UPDATES = 3 };

/* An upper bound on the Green's function, which is the electrical resistance from a cell to the held ones. It grows
 * with the logarithm of the width, and with the length of a rod that is insulated along both sides. */
static double largest_resistance(double rows, double columns, unsigned insulated)
{
    const double doublings = ilogb(fmin(rows, columns)) + 1;
    if (!insulated)
        return 0.3 + 0.11 * doublings;
    const double across = (insulated & WM_TOP) && (insulated & WM_BOTTOM) ? columns / (rows - 1) : 0;
    const double down = (insulated & WM_LEFT) && (insulated & WM_RIGHT) ? rows / (columns - 1) : 0;
    return 2 + 0.9 * doublings + across + down;
}

wm_multigrid_stop wm_multigrid_stop_open(wm_run *run, wm_relax_goal goal, wm_grid_view answer, unsigned insulated,
                                         double scale)
{
    const double rows = (double)answer.rows, columns = (double)answer.columns;
    const double resistance = largest_resistance(rows, columns, insulated);
    return (wm_multigrid_stop){.goal = goal,
                               .answer = answer,
                               .finder = {run},
                               .scale = scale,
                               .per_residual_norm =
                                   insulated ? resistance * sqrt(rows * columns) : fmin(rows, columns) / 4,
                               .per_energy = sqrt(resistance),
                               .least_shrink = insulated ? 0.2 : 0.02, /* a rod's updates shrink unevenly */
                               .past = {.lowest_update_norm = INFINITY, .lowest_residual = INFINITY}};
}

static wm_status end(wm_multigrid_stop *stop, wm_relax_ending ending)
{
    stop->stopped = true;
    stop->ending = ending;
    return WM_OK;
}

static bool is_accurate(const wm_multigrid_stop *stop, double error, wm_extent extent)
{
    return error / 2 <= stop->goal.accuracy * (wm_extent_half_range(extent) * stop->scale);
}

static bool needs_no_estimate(const wm_multigrid_stop *stop, wm_multigrid_sizes sizes)
{
    return sizes.residual_norm == 0 || (sizes.residual <= stop->goal.tolerance && stop->goal.accuracy == 0);
}

wm_status wm_multigrid_judge_guess(wm_multigrid_stop *stop, wm_multigrid_sizes sizes, wm_error *err)
{
    if (needs_no_estimate(stop, sizes))
        return end(stop, WM_ENDED_CONVERGED);
    if (sizes.residual <= stop->goal.tolerance) {
        wm_extent extent;
        WM_TRY(wm_extent_find(&stop->finder, stop->answer, &extent, err));
        if (is_accurate(stop, sizes.residual_norm * stop->per_residual_norm, extent))
            return end(stop, WM_ENDED_CONVERGED);
    }
    return stop->goal.max_iterations == 0 ? end(stop, WM_ENDED_AT_CAP) : WM_OK;
}

/* The error that is left is the sum of the updates to come, which are taken to shrink as the last one did. The
 * residual gives a bound too, which is the lower one on small grids. */
static double estimate_error(const wm_multigrid_stop *stop, wm_multigrid_sizes sizes)
{
    const double ratio = stop->past.last_update_norm > 0 ? sizes.update_norm / stop->past.last_update_norm : 0.5;
    const double shrink = fmin(fmax(ratio, stop->least_shrink), 0.99);
    return fmin(sizes.update_norm * shrink / (1 - shrink) * stop->per_energy,
                sizes.residual_norm * stop->per_residual_norm);
}

/* A generous norm for the rounding of every cell. It serves for the residual and for an update alike. */
static double rounding_norm(const wm_multigrid_stop *stop, wm_extent extent)
{
    const double largest = fmax(fabs(extent.lowest), fabs(extent.highest));
    const double cells = (double)stop->answer.rows * (double)stop->answer.columns;
    return 4 * DBL_EPSILON * (largest * stop->scale) * sqrt(cells);
}

static void note_progress(wm_multigrid_stop *stop, wm_multigrid_sizes sizes)
{
    const bool residual_fell = sizes.residual < 0.8 * stop->past.lowest_residual;
    const bool update_fell = sizes.update_norm < 0.8 * stop->past.lowest_update_norm;
    stop->past.residual_stalls = residual_fell ? 0 : stop->past.residual_stalls + 1;
    stop->past.stalls = residual_fell || update_fell ? 0 : stop->past.stalls + 1;
    stop->past.lowest_residual = fmin(stop->past.lowest_residual, sizes.residual);
    stop->past.lowest_update_norm = fmin(stop->past.lowest_update_norm, sizes.update_norm);
    stop->past.last_update_norm = sizes.update_norm;
}

wm_status wm_multigrid_judge_iterate(wm_multigrid_stop *stop, int64_t iterations, wm_multigrid_sizes sizes,
                                     wm_error *err)
{
    if (needs_no_estimate(stop, sizes))
        return end(stop, WM_ENDED_CONVERGED);
    const double error = estimate_error(stop, sizes);
    const bool within_tolerance = sizes.residual <= stop->goal.tolerance;
    note_progress(stop, sizes);
    if (within_tolerance || stop->past.residual_stalls > 0) {
        /* A sample that misses the answer's peak can only delay the end, but it must not decide a failure. */
        wm_extent extent;
        WM_TRY((stop->past.stalls > 0 ? wm_extent_find : wm_extent_sample)(&stop->finder, stop->answer, &extent, err));
        if (within_tolerance && is_accurate(stop, error, extent))
            return end(stop, WM_ENDED_CONVERGED);
        stop->past.rounded_updates +=
            sizes.update_norm <= rounding_norm(stop, extent) && sizes.residual_norm <= rounding_norm(stop, extent);
        if (stop->past.rounded_updates >= MOST_ROUNDED_UPDATES)
            return end(stop, WM_ENDED_AT_ROUNDING);
    }
    if (iterations == stop->goal.max_iterations)
        return end(stop, WM_ENDED_AT_CAP);
    return stop->past.stalls >= MOST_STALLS ? end(stop, WM_ENDED_STALLED) : WM_OK;
}
