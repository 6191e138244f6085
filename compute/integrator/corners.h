/* What a step may have passed over without its estimate of the error showing it.
 *
 * That estimate assumes smooth slopes. At a corner, which `min`, `max` and `abs` make, it can be far too small, or
 * zero. A window such as (x - a)^2 < w may lie between two stages, and leave no trace in either. So may the moment for
 * which a state's peak passes a threshold.
 *
 * All of these show in the signs of some expressions, at the step's two ends or at the states' extremes. So the slopes
 * at the end are computed a second time: as if each corner that was passed had not turned, each valley that was crossed
 * were at its bottom, and each threshold that was grazed were still passed. The difference is what may be hidden.
 * Unlike a switch, this costs no steps where a state only trembles about a corner, as one that has decayed does. */
#pragma once

#include "compute/integrator/analysis.h"

/* Fills in `hidden` and `may_hide`. `slopes` are those of the model's own states, and `on_states` marks those of their
 * nodes that depend on the states. */
wm_status wm_ode_find_hidden(wm_ode_analysis *analysis, const wm_subgraph *slopes, const bool *on_states,
                             wm_arena *arena, wm_error *err);

static inline bool wm_op_has_corner(uint32_t op)
{
    return op == WM_OP_ABS || op == WM_OP_MIN || op == WM_OP_MAX;
}
