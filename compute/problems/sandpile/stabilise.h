/* Stabilises a pile without most of the toppling, by the least action principle: the odometer is the least one, not
 * negative, that leaves no height above 3. A pile of half the size gives a guess at it. Toppling on from the guess
 * gives the least such odometer that is not below the guess; and if every cell that the guess had toppled topples
 * again, the guess was nowhere too high, so that is the true one. A bad guess costs time, and never changes the answer.
 */
#pragma once

#include "compute/problems/sandpile/pile.h"

typedef enum {
    WM_PILE_GRID,
    WM_PILE_HEAP,     /* it has mirrors through its first cell, which has all the grains */
    WM_PILE_IDENTITY, /* it is empty, and its odometer may be negative */
} wm_pile_kind;

/* The odometer must be zeros. */
wm_status wm_stabilise(wm_pile_job *job, const wm_pile *pile, wm_pile_kind kind);

int64_t wm_usual_sweeps(wm_pile_axis y, wm_pile_axis x, wm_pile_kind kind);

/* For each kept cell, on the host, without multigrid's. */
enum { WM_STABILISE_BYTES = 34 };
