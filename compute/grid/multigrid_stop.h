/* When multigrid stops. A small residual may hide a large error, as on a large offset, and rounding may hold up the
 * residual of a right answer, as on a long rod. So the error is estimated too, from the sizes of the updates.
 *
 * Norms are in a unit of the solver's choosing, which keeps their squares within the range of float32. */
#pragma once

#include "compute/grid/extent.h"
#include "compute/grid/relax.h"

typedef struct {
    double residual;      /* as the job reports it */
    double residual_norm; /* its 2-norm */
    double update_norm;   /* the energy norm of the change that the iteration made */
} wm_multigrid_sizes;

typedef struct {
    wm_relax_goal goal;
    wm_grid_view answer;
    wm_extent_finder finder;
    double scale;                         /* from the answer's unit to that of the norms */
    double per_residual_norm, per_energy; /* the most that one cell's error can be, for a norm of 1 */
    double least_shrink;                  /* no update is expected to be a smaller share of the one before */
    struct {
        double last_update_norm, lowest_update_norm, lowest_residual;
        int residual_stalls, stalls; /* iterations since the residual fell, and since either it or the update did */
        int rounded_updates;         /* updates that were no larger than the rounding of the answer */
    } past;                          /* all that changes from one iteration to the next */
    bool stopped;
    wm_relax_ending ending; /* once it has stopped */
} wm_multigrid_stop;

/* `answer` is on the run's device, and `insulated` is a sum of WM_TOP and the like. */
wm_multigrid_stop wm_multigrid_stop_open(wm_run *run, wm_relax_goal goal, wm_grid_view answer, unsigned insulated,
                                         double scale);

/* Each sets `stopped` and `ending` if the run is over. The first guess has had no update. */
wm_status wm_multigrid_judge_guess(wm_multigrid_stop *stop, wm_multigrid_sizes sizes, wm_error *err);
wm_status wm_multigrid_judge_iterate(wm_multigrid_stop *stop, int64_t iterations, wm_multigrid_sizes sizes,
                                     wm_error *err);
