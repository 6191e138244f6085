/* The window: the lengths that a step works on, and how they lie in memory.
 *
 * It is cut, from its top down, into runs of `rows` consecutive lengths. A SIMD lane or a CUDA thread takes a run. The
 * runs of a tile are interleaved, so that one row of them is contiguous. Cells below the shortest filament hold 0.
 * Nothing grows past the top, as at N, so the window must stay ahead of the longest filaments. */
#pragma once

#include "compute/problems/aggregation/model.h"

#include <stdbool.h>

/* A device's way of cutting. It depends on the request alone, so threads and blocks change no bits. */
typedef struct {
    int pitch;      /* runs in a tile */
    int rows;       /* that a run should not exceed */
    int most_tiles; /* unless it would take more tiles than this */
} wm_tiling;

typedef struct {
    int top, bottom; /* the bottom may be below 1 */
    int rows, tiles;
} wm_window;

/* The shortest and longest occupied lengths. */
typedef struct {
    int rear, front;
} wm_occupied_lengths;

WM_SHARED int wm_tiling_tiles(wm_tiling tiling, int lengths)
{
    return (int)WM_MIN(WM_CEIL_DIV((size_t)lengths, (size_t)tiling.pitch * (size_t)tiling.rows),
                       (size_t)tiling.most_tiles);
}

WM_SHARED int wm_window_cells(wm_window window)
{
    return window.top - window.bottom + 1;
}

/* Covers at least `lengths`, within 1 to N. */
WM_SHARED wm_window wm_window_over(wm_tiling tiling, wm_occupied_lengths lengths, int most)
{
    const int span = lengths.front - lengths.rear + 1, tiles = wm_tiling_tiles(tiling, span);
    const int rows = WM_CEIL_DIV(span, tiles * tiling.pitch), cells = rows * tiles * tiling.pitch;
    const int top = WM_MIN(lengths.rear + cells - 1, most);
    const wm_window window = {top, top - cells + 1, rows, tiles};
    return window;
}

WM_SHARED bool wm_makes_short_filaments(const wm_kinetics *k)
{
    return k->k_n > 0 || k->k_2 > 0 || k->k_minus > 0;
}

/* The lengths that must be in the window while `occupied` are, and each end may move by its margin. */
WM_SHARED wm_occupied_lengths wm_extent_needed(const wm_kinetics *k, wm_occupied_lengths occupied, double down,
                                               double up)
{
    const bool grows = k->k_plus > 0 || k->k_join > 0;
    const double front = fmax((double)occupied.front, (double)wm_secondary_length(k)) + (grows ? up : 0);
    const double rear = wm_makes_short_filaments(k) ? 0 : occupied.rear - (k->k_off > 0 ? down : 0);
    wm_occupied_lengths needed;
    needed.front = (int)fmin(k->k_join > 0 ? 2 * front : front, (double)k->lengths);
    needed.rear = (int)fmin(fmax(rear, (double)k->n_c), (double)needed.front);
    return needed;
}

WM_SHARED bool wm_window_covers(wm_window window, wm_occupied_lengths lengths)
{
    return window.bottom <= lengths.rear && lengths.front <= window.top;
}
