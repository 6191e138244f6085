#pragma once

#include "compute/problems/fit/uncertainty.h"

/* Adds the warnings that say what the data or the bounds leave open. */
wm_status wm_fit_warn(wm_run *run, const wm_fit_uncertainty *uncertainty, wm_error *err);
