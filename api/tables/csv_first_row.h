/* For a CSV file with no row of names: finds its titles, and decides whether its first row of numbers is a header. */
#pragma once

#include "api/tables/csv_heading.h"
#include "api/tables/csv_search.h"

/* Sets the heading's `data` to the first row that is no title, and its `header` too if that row is one. `whole` says
 * that the search has all the file's rows. */
wm_status wm_csv_classify_first_rows(const wm_csv_search *s, bool whole, wm_csv_heading *heading, wm_error *err);
