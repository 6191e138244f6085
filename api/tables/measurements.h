/* What a table of measurements (WM_TIME_AXIS) adds to other_columns.c. A plate has many columns that nobody will use,
 * and only the problem knows which. So a fault in a column is not refused here, but is kept in its wm_column_finding.
 */
#pragma once

#include "api/tables/other_columns.h"

/* Keeps the refusal in `fault` for when the column is used, unless the column has one already. */
wm_status wm_measurements_keep_fault(wm_other_columns *table, size_t index, const wm_error *fault, wm_error *err);

/* Adds the next cell of the column of times, or of a column that is not declared. */
wm_status wm_measurements_add(wm_other_columns *table, size_t index, const wm_text_cell *cell, size_t number,
                              wm_error *err);

/* After the last cell: fills in the column of times, and gives the reading a finding for each column that has a name.
 * If the file has more to say of some columns than their names do, such as a unit, the reading also gets the extra
 * `column_labels`: a list of texts, in which each such name is followed by its label for a picture. */
wm_status wm_measurements_close(wm_other_columns *table, size_t rows, wm_error *err);
