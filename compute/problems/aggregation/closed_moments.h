/* The shortcut for curves alone. With no loss of monomers and N out of reach, the number and the mass obey two
 * equations of their own, and no length need be followed. It takes microseconds, so it runs on the host. */
#pragma once

#include "compute/problems/aggregation/sweep.h"

/* Nothing bounds how far joining reaches, so with it they close only if there is no N. */
bool wm_closed_moments_apply(const wm_kinetics *k, bool unbounded);

/* Writes the set's curves, half time and truncation, and returns the steps taken; or -1 if N is not provably out of
 * reach, and the set must be integrated in full. The job's pointers must be the host's. */
int64_t wm_closed_moments_solve(const wm_sweep *job, const wm_set *set);
