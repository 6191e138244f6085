/* What instruments write in a table of measurements besides the measurements. */
#pragma once

#include "api/tables/cell.h"

/* Whether the cell says that there is no value: a blank, NA, or a mark of saturation such as OVRFLW. A cell that says
 * something about the value, as <LOD, n.d. and inf do, is not such a one. */
bool wm_cell_has_no_value(const wm_text_cell *cell);

/* Whether the header is that of a plate's temperature, a cycle's number, a date or a second time. Curves may be named
 * after their temperatures, so "37 °C" and "high temp" are not. */
bool wm_header_is_bookkeeping(wm_span header);

/* Whether it is that of a column that may only count the rows, such as "Index" or "Read". */
bool wm_header_may_count_rows(wm_span header);
