/* Carries a field between a pile and one of about half its size. The two have their sinks in the same places. */
#pragma once

#include "compute/problems/sandpile/pile.h"

/* How many of the fine pile's cells lie between two of the coarse one's. */
double wm_pile_ratio(wm_pile_axis fine, wm_pile_axis coarse);

/* Adds `factor` times a smooth interpolation of `from`, which is 0 at the sinks, to `box` of `to`. */
wm_status wm_pile_stretch(wm_pile_job *job, const wm_pile *coarse, const double *from, double factor,
                          const wm_pile *fine, double *to, wm_pile_box box);

/* Gives the coarse pile, which must be empty, whole heights with the density of the fine one's. */
wm_status wm_pile_shrink(wm_pile_job *job, const wm_pile *fine, const wm_pile *coarse);
