/* One process's share of a grid that is cut into strips of whole rows. A row is one index of the array's first axis: a
 * cell in one dimension, and a plane in three. Rows are numbered as in the whole grid. */
#pragma once

#include "compute/core/array.h"

typedef struct {
    size_t begin, end;
} wm_rows;

static inline size_t wm_rows_count(wm_rows rows)
{
    return rows.end - rows.begin;
}

/* How a problem's grid is to be cut. */
typedef struct {
    int axes;
    size_t rows;
    size_t grain; /* every strip begins at a multiple of this */

    /* Input arrays come with the rows of a halo, as relaxation needs, and the grid has at least 3 rows. Otherwise they
     * have only the strip's own. */
    bool holds_halo;
} wm_strip_plan;

/* The rows that a strip keeps on each side of its own, as copies of other strips' rows. */
typedef struct {
    size_t rows, row_bytes;
    bool wraps; /* the last row is next to the first; otherwise a halo ends where the grid does */
} wm_halo;

/* One grid's rows on the host: the strip's own that lie within a halo's depth of each of its ends, and the halo beyond
 * each end. The first of each pair is on the side of row 0. */
typedef struct {
    wm_span sent[2];
    struct {
        char *data;
        size_t size;
    } received[2];
} wm_edges;

typedef struct wm_strip wm_strip;

/* Every strip makes the same calls in the same order. Each call fails if any process has failed. */
typedef struct {
    /* Fills what each of the edges receives, from what the other strips send. See compute/grid/halo.h. */
    wm_status (*trade)(const wm_strip *strip, wm_halo halo, const wm_edges *edges, size_t grids, wm_error *err);

    /* Replaces `sum` by the total of every strip's, added in any order but with the same bits for all. */
    wm_status (*add)(const wm_strip *strip, double *sum, wm_error *err);

    /* Adds every strip's terms to `sum`, one at a time from the first strip's first. The strips wait for each other. */
    wm_status (*add_in_turn)(const wm_strip *strip, const double *terms, size_t count, double *sum, wm_error *err);

    /* Replaces each value by the largest that any strip has in its place. */
    wm_status (*largest)(const wm_strip *strip, double *values, size_t count, wm_error *err);

    /* Replaces the key by the least that any strip has. */
    wm_status (*least)(const wm_strip *strip, uint64_t *key, wm_error *err);
} wm_strip_links;

struct wm_strip {
    size_t rows;  /* of the whole grid */
    wm_rows own;  /* empty in the last strips, if there are more strips than grains of rows */
    wm_rows held; /* the rows of its input arrays. With the plan's `holds_halo` there are at least 3 */
    int depth;    /* the most steps from one trade to the next */
    const wm_strip_links *links;
    void *owner; /* for the links' own use */
};

/* The plan for relaxing a 2-D grid; and the rows of its halo, on each side. */
wm_strip_plan wm_strip_plan_relaxation(size_t rows);
size_t wm_strip_relaxation_halo(int depth);

/* The rows that strip `index` of `count` owns. */
wm_rows wm_strip_share(wm_strip_plan plan, size_t index, size_t count);

/* That strip, with no links yet; and the one strip that is the whole grid. */
wm_strip wm_strip_cut(wm_strip_plan plan, int depth, size_t index, size_t count);
wm_strip wm_strip_whole(wm_strip_plan plan);

/* The links' `largest`. A strip with no links, or a NULL one, is the whole grid and keeps its own values. */
wm_status wm_strip_largest(const wm_strip *strip, double *values, size_t count, wm_error *err);

/* The strip's own rows, counted from the first that it holds. */
wm_rows wm_strip_inner(const wm_strip *strip);

/* A view of some rows of an array; and of the strip's own, in an array of those that it holds. */
wm_array wm_rows_of(wm_array array, wm_rows rows);
wm_array wm_strip_own_part(const wm_strip *strip, wm_array held);
