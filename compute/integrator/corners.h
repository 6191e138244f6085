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

#include "compute/formula/subgraph.h"
#include "compute/integrator/system.h"

/* Whether the slopes may have a corner, a window or a narrow peak in the states. They are those of the model's own
 * states, and `on_states` marks the nodes that depend on the states. */
bool wm_ode_may_hide(const wm_subgraph *slopes, const bool *on_states);

/* `hidden` gets how much of each slope a step may have missed. Its time and states are those at the step's end. */
wm_status wm_ode_find_hidden(wm_subgraph *hidden, const wm_ode_system *system, const wm_subgraph *slopes,
                             const bool *on_states, wm_arena *arena, wm_error *err);

/* Its other inputs follow the system's: the time and each state at the step's start, and then each state's extreme. */
static inline uint32_t wm_ode_first_start_input(const wm_ode_system *system)
{
    return system->input_count + 1;
}

static inline uint32_t wm_ode_first_extreme_input(const wm_ode_system *system)
{
    return wm_ode_first_start_input(system) + system->states;
}
