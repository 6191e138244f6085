/* Topples a pile until it is stable: from a list while few cells are unstable, and else by sweeping a box round them.
 */
#pragma once

#include "compute/problems/sandpile/sweep.h"
#include "compute/problems/sandpile/unstable.h"

typedef struct {
    wm_unstable list;
    const wm_sweep_ops *ops;
    void *work;
    uint8_t *cells;
    uint32_t *rows; /* three of the box's, each with a cell at both ends */
} wm_toppler;

const wm_sweep_ops *wm_sweep_ops_for(const wm_run *run);

/* It serves any pile up to the size of this one. */
wm_status wm_toppler_open(wm_pile_job *job, wm_toppler *t, const wm_pile *largest);

/* Takes topplings back until no height is negative. */
wm_status wm_untopple(wm_pile_job *job, wm_toppler *t, const wm_pile *pile);

/* No height may be negative. Only unstable cells topple, and the odometer counts them. If the run is
 * resuming, it first restores the sweeps that were in progress. */
wm_status wm_topple(wm_pile_job *job, wm_toppler *t, const wm_pile *pile);
