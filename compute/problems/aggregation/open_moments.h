/* The shortcut for curves alone, where filaments lose monomers. The number and the mass then depend on the short end of
 * the distribution too, which is followed on a coarse grid; see head.h. A set is solved again and again, each time with
 * narrower bins and shorter steps, until two passes agree all along the way. It takes milliseconds, on the host. */
#pragma once

#include "compute/problems/aggregation/sweep.h"

/* Whether the shortcut is valid for the set, and its filaments should grow long enough for it to save time. */
bool wm_open_moments_apply(const wm_sweep *job, const wm_set *set, double t_end);

/* Writes the set's curves, half time and truncation, and returns the steps of the last pass; or -1 if no two passes
 * agree or N is not provably out of reach, and the set must be integrated in full. It also returns -1 once the run is
 * stopping. The job's pointers must be the host's. */
int64_t wm_open_moments_solve(const wm_run *run, const wm_sweep *job, const wm_set *set);
