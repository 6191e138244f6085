/* One process's share of a grid that is cut into strips of whole rows. Rows are numbered as in the whole grid. */
#pragma once

#include "compute/core/array.h"

typedef struct {
    size_t begin, end;
} wm_rows;

static inline size_t wm_rows_count(wm_rows rows)
{
    return rows.end - rows.begin;
}

/* Rows on the host. */
typedef struct {
    wm_rows rows;
    double *cells;
} wm_band;

/* What a strip gives of its own rows, and takes into its halo. The first of each pair is on the side of row 0. */
typedef struct {
    size_t pitch; /* cells from one row to the next */
    wm_band sent[2], received[2];
} wm_edges;

typedef struct wm_strip wm_strip;

/* Every strip makes the same calls in the same order. Each call fails if any process has failed. */
typedef struct {
    wm_status (*trade)(const wm_strip *strip, const wm_edges *edges, int fields, wm_error *err);

    /* Replaces `sum` by the total of every strip's, added in any order but with the same bits for all. */
    wm_status (*add)(const wm_strip *strip, double *sum, wm_error *err);

    /* Adds every strip's terms to `sum`, one at a time from the first strip's first. The strips wait for each other. */
    wm_status (*add_in_turn)(const wm_strip *strip, const double *terms, size_t count, double *sum, wm_error *err);

    /* Replaces each value by the largest that any strip has in its place. */
    wm_status (*largest)(const wm_strip *strip, double *values, size_t count, wm_error *err);
} wm_strip_links;

struct wm_strip {
    size_t rows;  /* of the whole grid */
    wm_rows own;  /* empty in the last strips, if there are more strips than rows */
    wm_rows held; /* those and the halo: at least 3 */
    int depth;    /* steps from one trade to the next */
    const wm_strip_links *links;
    void *owner; /* for the links' own use */
};

/* Strip `index` of `count`, with no links yet. The grid has at least 3 rows. */
wm_strip wm_strip_cut(size_t rows, int depth, size_t index, size_t count);
wm_strip wm_strip_whole(size_t rows);

/* The links' `largest`. A strip with no links, or a NULL one, is the whole grid and keeps its own values. */
wm_status wm_strip_largest(const wm_strip *strip, double *values, size_t count, wm_error *err);

/* The rows that the strip trades, with no cells yet. */
wm_edges wm_strip_edges(const wm_strip *strip);

/* The strip's own rows, counted from the first that it holds. */
wm_rows wm_strip_inner(const wm_strip *strip);

/* A view of some rows of a 2-D array; and of the strip's own, in an array of those that it holds. */
wm_array wm_rows_of(wm_array array, wm_rows rows);
wm_array wm_strip_own_part(const wm_strip *strip, wm_array held);
