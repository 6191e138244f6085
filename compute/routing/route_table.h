/* Makes the tables of `tsp`'s and `vrp`'s results from their declared columns. */
#pragma once

#include "compute/core/field.h"

enum { WM_MOST_ROUTE_COLUMNS = 16 };

/* The cells to fill, by each column's place among those declared and by its kind. The others are NULL. */
typedef struct {
    double *reals[WM_MOST_ROUTE_COLUMNS];
    int32_t *integers[WM_MOST_ROUTE_COLUMNS];
    const char **texts[WM_MOST_ROUTE_COLUMNS];
} wm_route_cells;

/* `omitted` has a bit for each declared column to leave out. */
wm_status wm_route_table_open(const wm_field *declared, unsigned omitted, size_t rows, wm_value *table,
                              wm_route_cells *cells, wm_arena *arena, wm_error *err);
