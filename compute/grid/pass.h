/* Passes: loops over a box of items that are written once, as a function of one item, and run on either device.
 *
 * A module lists its passes in a macro, with whether each keeps totals, and declares a table of them:
 *
 *     WM_SHARED void measure(const my_arguments *a, wm_place at, wm_totals *totals);
 *     #define MY_PASSES(each) each(measure, true) each(update, false)
 *     typedef struct { MY_PASSES(WM_DECLARE_PASS) } my_passes;
 *
 * pass_cpu.h and pass.cuh then fill that table for each device. Items are taken in tiles that depend on the box alone,
 * and the tiles' totals are added in order, so no bit depends on the threads or the blocks. */
#pragma once

#include "compute/core/common.h"
#include "compute/run/run.h"

#include <math.h>

/* As WM_SHARED, for a function that must be inlined into a hot loop. */
#ifdef __CUDACC__
#define WM_SHARED_INLINE WM_SHARED
#else
#define WM_SHARED_INLINE static inline __attribute__((always_inline))
#endif

/* An item's place, or the size of a box. The first axis is the one along which items are adjacent in memory. */
typedef struct {
    int along[3];
} wm_place;

enum { WM_TOTALS = 5, WM_MOST_TILES = 2048 };

typedef struct {
    double sums[WM_TOTALS];
    double most[WM_TOTALS]; /* -INFINITY until one is noted */
} wm_totals;

typedef struct {
    wm_place size;     /* fewer than 2^31 items in all */
    double item_s;     /* about what one takes on a CPU */
    wm_totals *totals; /* where they go, on the host; NULL for a pass that keeps none */
} wm_box;

typedef wm_status wm_pass(wm_run *run, const void *arguments, wm_box box, wm_error *err);

#define WM_DECLARE_PASS(name, keeps_totals) wm_pass *name;
#define WM_LIST_PASS(name, keeps_totals) name##_pass,

WM_SHARED wm_totals wm_no_totals(void)
{
    const wm_totals none = {{0}, {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY}};
    return none;
}

WM_SHARED_INLINE void wm_note_most(wm_totals *totals, int which, double value)
{
    totals->most[which] = value > totals->most[which] ? value : totals->most[which];
}

WM_SHARED size_t wm_place_count(wm_place size)
{
    return (size_t)size.along[0] * (size_t)size.along[1] * (size_t)size.along[2];
}

WM_SHARED wm_place wm_place_of(wm_place size, unsigned index)
{
    const unsigned row = index / (unsigned)size.along[0];
    const wm_place at = {{(int)(index % (unsigned)size.along[0]), (int)(row % (unsigned)size.along[1]),
                          (int)(row / (unsigned)size.along[1])}};
    return at;
}

/* A box that is one row of items. */
wm_box wm_row_of(size_t count, double item_s, wm_totals *totals);

/* Adds up tiles' totals, which are where the run computes. */
wm_status wm_totals_collect(wm_run *run, const wm_totals *tiles, size_t count, wm_totals *totals, wm_error *err);

/* For pass_cpu.h: `tile` takes the items from `first` up to `end`, and returns their totals. */
typedef wm_totals wm_pass_tile(const void *arguments, wm_place size, size_t first, size_t end);
wm_status wm_pass_on_cpu(wm_run *run, wm_pass_tile *tile, const void *arguments, wm_box box, wm_error *err);
