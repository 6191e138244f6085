#pragma once

#include "compute/problems/mandelbrot/view.h"
#include "compute/run/checkpoint.h"

/* What each device supplies. It fills the view's counts. */
typedef struct {
    wm_status (*count)(wm_run *run, const wm_view *view, bool subdivides, wm_error *err);
} wm_counting_ops;

extern const wm_counting_ops wm_counting_cpu, wm_counting_cuda;

/* The most orbits that a GPU has under way, and what it holds for each. */
static const size_t WM_MOST_ORBITS = 1 << 22, WM_ORBIT_BYTES = 32;

/* Rectangles that the picture's edge cuts off still have a slot for each pixel. */
static inline size_t wm_orbit_slots(int rows, int columns, bool subdivides)
{
    const int margin = subdivides ? WM_ROOT_SIDE : 0;
    return WM_MIN((size_t)(rows + margin) * (size_t)(columns + margin), WM_MOST_ORBITS);
}
