/* Solving a part's equations until the error, and not just the residual, is as small as was asked. */
#pragma once

#include "compute/problems/conduction/system.h"

/* The error that may be left is a share of the values' range, and in the flows of the largest flow, or else an amount,
 * whichever is more. */
typedef struct {
    double range_share, flow_share;
    double in_values, in_flows;
    double first_progress, last_progress; /* reported at its start and its end; if equal, nothing is reported */
} wm_accuracy;

/* Starts from the part's values, and in time its rates, with the pass's shift. The answer is then the values plus the
 * network's correction. Fails with WM_NOT_CONVERGED if the error stops falling. */
wm_status wm_part_converge(wm_part_system *system, wm_accuracy accuracy, wm_error *err);

/* Only estimates the largest error in those values. */
wm_status wm_part_estimate_error(wm_part_system *system, double *error, wm_error *err);
