/* A CPU thread's flat list of pixels, which it iterates together. */
#pragma once

#include "compute/problems/mandelbrot/view.h"
#include "compute/run/run.h"

/* A list has room past its end, since vectors take whole groups. */
enum { WM_LIST_PIXELS = 1024, WM_LIST_ROOM = WM_LIST_PIXELS + 64 };

typedef struct {
    double a[WM_LIST_ROOM], b[WM_LIST_ROOM], x[WM_LIST_ROOM], y[WM_LIST_ROOM];
    uint32_t pixels[WM_LIST_ROOM];
    int count;
} wm_orbit_list;

/* It must start as zeros. */
typedef struct {
    wm_orbit_list live, escaping;
    double next_x[WM_LIST_ROOM], next_y[WM_LIST_ROOM], seen_x[WM_LIST_ROOM], seen_y[WM_LIST_ROOM];
} wm_orbits;

typedef struct {
    /* Writes the counts of the `live` pixels, whose `a` and `b` are set, and empties the list. */
    void (*finish)(const wm_run *run, const wm_view *view, wm_orbits *orbits);
} wm_orbit_code;

WM_SIMD_DECLARE(wm_orbit_code, wm_orbit_vectors);
