#pragma once

#include "compute/problems/sandpile/pile.h"

/* The fine pile's odometer is a guess, stretched from the coarse pile's, and its heights are still those it began with.
 * Near a heap that is too sharp for the coarse pile, the guess would leave heights far out of range. There, multigrid
 * corrects it to leave the coarse pile's density. */
wm_status wm_heaps_correct(wm_pile_job *job, const wm_pile *coarse, const wm_pile *fine);

/* No height up to this needs that. */
enum { WM_HEAP_GRAINS = 24 };

/* How many cells round a heap of so many grains the correction covers. */
int wm_heaps_margin(double grains);
