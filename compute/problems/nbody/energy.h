/* Gravity conserves energy, so a run that has not is wrong: its steps were too long for some close encounter. */
#pragma once

#include "compute/problems/nbody/system.h"

/* Fails with WM_DIVERGED if the energy has moved by more than `most_error` times the first kinetic energy plus the size
 * of the first potential one. A change that the tree's own error could explain only gets a warning. */
wm_status wm_system_check_energy(const wm_system *s, const wm_system_state *first, const wm_system_state *last,
                                 double most_error, wm_error *err);
