/* A CSV file read as an array, in which position and not a header gives a number its meaning: a vector, a grid or a
 * matrix. */
#pragma once

#include "api/tables/csv_layout.h"

/* How many of the table's first columns hold labels, as far as their cells and an empty corner show. */
size_t wm_csv_count_label_columns(const wm_csv_layout *layout);

/* One row or one column is 1-D if the field allows that. */
wm_status wm_csv_read_grid(const wm_table_reader *reader, wm_csv_layout *layout, wm_error *err);
