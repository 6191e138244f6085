/* One cell of a timetable: a number, a time of day, or a length of time. */
#pragma once

#include "api/tables/cell.h"

/* Reads 8:30, 08:30:00, 26:00, 2:15 PM, 2 pm, 8h30, 20 min and 1 h 30 min, as minutes. Two parts are always hours and
 * minutes. */
bool wm_clock_time_read(wm_span text, double *minutes);

/* Reads a cell that should be a number or one of those. Returns NULL, or why it is refused, in words that follow the
 * cell's text. */
const char *wm_time_cell_read(const wm_text_cell *cell, double *minutes);

/* Whether the text is a time window, such as 8:00-12:00, 9-17 or "9 am to 5 pm". */
bool wm_is_time_window(wm_span text);
