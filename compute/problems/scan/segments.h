/* A segmented scan as both devices run it. Values and segment ends are merged into one sequence, in the order of the
 * scan, and that is cut into equal tiles; so a tile's work does not depend on how long the segments are. */
#pragma once

#include "compute/core/common.h"
#include "compute/run/run.h"

#include <float.h>

typedef enum { WM_SUM, WM_LEAST, WM_MOST } wm_fold;
typedef enum { WM_REDUCE, WM_INCLUSIVE, WM_EXCLUSIVE } wm_scan_mode;

/* A tile of integers up to this size adds up to at most 2^61. */
#define WM_SMALL_WHOLE (INT64_C(1) << 49)
enum { WM_MOST_TILE_ITEMS = 1 << 12 };

typedef union {
    double real;
    int64_t whole;
} wm_item;

/* The first value of a tile, and the segment that is open there. */
typedef struct {
    int64_t value, segment;
} wm_cut;

/* Its arrays are in the memory of the run's device. */
typedef struct {
    wm_fold fold;
    wm_scan_mode mode;
    bool whole;    /* the items are int64 */
    bool reversed; /* values and segments are counted from the last */
    wm_item initial;
    int64_t count, segments, tiles;
    const wm_item *values;
    const int64_t *offsets; /* NULL if the segments are equal */
    int64_t length;         /* of each, then */
    wm_item *results;
    const wm_cut *cuts; /* one more than the tiles */
    wm_item *carries; /* each tile's values after its last segment end; and then, the open segment's before the tile */
    bool *large;      /* for a sum of integers, on the host: whether each tile has a value beyond WM_SMALL_WHOLE */
} wm_segments;

/* What each device supplies. */
typedef struct {
    /* Writes what each tile carries out. To reduce, it also writes the part of each result that lies in its last tile.
     */
    wm_status (*summarise)(wm_run *run, const wm_segments *s, wm_error *err);

    /* Scans each tile on from what is carried into it. */
    wm_status (*scan)(wm_run *run, const wm_segments *s, wm_error *err);
    int tile_items;

    /* Whether its last pass fills `large`, as the CPU's does while each tile is in cache. If not, the CPU's
     * `mark_large` does that. */
    bool fills_large;
    wm_status (*mark_large)(wm_run *run, const wm_segments *s, wm_error *err);
} wm_segment_ops;

WM_SIMD_DECLARE(wm_segment_ops, wm_segment_tiles);
extern const wm_segment_ops wm_segment_cuda;

WM_SHARED wm_item wm_neutral(wm_fold fold, bool whole)
{
    wm_item item;
    if (whole)
        item.whole = fold == WM_SUM ? 0 : fold == WM_LEAST ? INT64_MAX : INT64_MIN;
    else
        item.real = fold == WM_SUM ? 0 : fold == WM_LEAST ? DBL_MAX : -DBL_MAX;
    return item;
}

WM_SHARED wm_item wm_combine(wm_fold fold, bool whole, wm_item a, wm_item b)
{
    if (whole)
        a.whole = fold == WM_SUM     ? (int64_t)((uint64_t)a.whole + (uint64_t)b.whole)
                  : fold == WM_LEAST ? WM_MIN(a.whole, b.whole)
                                     : WM_MAX(a.whole, b.whole);
    else
        a.real = fold == WM_SUM ? a.real + b.real : fold == WM_LEAST ? WM_MIN(a.real, b.real) : WM_MAX(a.real, b.real);
    return a;
}

/* The values up to the end of a segment, in the order of the scan. */
WM_SHARED int64_t wm_segment_end(const wm_segments *s, int64_t segment)
{
    if (!s->offsets)
        return (segment + 1) * s->length;
    return s->reversed ? s->count - s->offsets[s->segments - 1 - segment] : s->offsets[segment + 1];
}

/* Where the scan's `index`th value lies, and its result. */
WM_SHARED int64_t wm_value_place(const wm_segments *s, int64_t index)
{
    return s->reversed ? s->count - 1 - index : index;
}
