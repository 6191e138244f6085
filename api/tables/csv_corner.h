/* An empty top-left cell is how pandas, R and pivot tables begin a table with a header and labels. It is also what a
 * grid looks like when its first number is missing. */
#pragma once

#include "api/tables/csv_search.h"

/* `row` has its empty corner in the column `margin`, and has rows below it. Refuses where both readings are likely. */
wm_status wm_csv_classify_empty_corner(const wm_csv_search *s, const wm_csv_row *row, size_t margin, bool *is_a_header,
                                       wm_error *err);
