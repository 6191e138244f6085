/* What a CPU thread works on: a flat list of pixels, which it iterates together, and the block that they come from. */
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
    uint32_t done;      /* the steps that the live pixels have taken; 0 for a new list */
    uint32_t next_look; /* the step at which `seen_x` and `seen_y` are next renewed */
    bool tested;        /* every step is tested */
} wm_orbits;

enum {
    WM_BLOCK_SIDE = 2 * WM_ROOT_SIDE,
    WM_BLOCK_LEAVES = WM_BLOCK_SIDE / WM_LEAF_SIDE * (WM_BLOCK_SIDE / WM_LEAF_SIDE)
};

/* A block of the view, which is subdivided a level at a time. A level's rectangles are the quarters of its parents. */
typedef struct {
    int side;             /* of this level's rectangles */
    int quarters, judged; /* how many it has, which is 0 once the block is done; and has judged */
    int open;             /* how many of those could not be filled */
    int turn;             /* which list has the parents; the other has the open rectangles */
    wm_rectangle lists[2][WM_BLOCK_LEAVES];
} wm_view_block;

/* All that one task holds. It must start as zeros. */
typedef struct {
    wm_orbits orbits;
    wm_view_block block;
} wm_counting_worker;

typedef struct {
    /* Writes the counts of the `live` pixels, whose `a` and `b` are set, and empties the list. It breaks off, and
     * leaves pixels in the list for the next call, if the run is stopping or wm_clock_s passes `until_s`. */
    void (*follow)(const wm_run *run, const wm_view *view, wm_orbits *orbits, double until_s);
} wm_orbit_code;

WM_SIMD_DECLARE(wm_orbit_code, wm_orbit_vectors);
