/* The pattern of a sparse LU factorisation, worked out once for all of a model's sets and steps.
 *
 * Pivots are taken down the diagonal in a fixed order, so every lane does the same work. The matrix is 1/(gamma h) - J,
 * whose diagonal dominates once the step is short enough. So a pivot that is too small spoils one step, whose error
 * estimate then rejects it, and the shorter step that follows is the fallback. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/core/memory.h"

#include <stdint.h>

/* Rows and columns are numbered in the order of elimination. Entries go by rows, and in a row by columns. */
typedef struct {
    uint32_t size, entries;
    const uint32_t *row_starts; /* one more than there are rows */
    const uint32_t *diagonals;
    const uint32_t *columns;
} wm_lu_pattern;

typedef struct {
    wm_lu_pattern pattern;
    const uint32_t *order; /* the original number of each row */
    const uint32_t *ranks; /* the reverse */
    double updates;        /* how many multiplications and subtractions a factorisation takes, in pairs */
} wm_lu_plan;

typedef struct {
    uint32_t row, column;
} wm_matrix_place;

/* Chooses the order by Markowitz's rule, which keeps the fill-in small. */
wm_status wm_lu_plan_of(wm_lu_plan *plan, uint32_t size, const wm_matrix_place *places, size_t count, wm_poller *poller,
                        wm_arena *arena, wm_error *err);

/* Which entry that is. It must be one. */
uint32_t wm_lu_entry(const wm_lu_pattern *pattern, uint32_t row, uint32_t column);
