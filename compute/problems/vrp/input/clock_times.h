/* Times that may not mean what they say, in a day that has clock times. */
#pragma once

#include "compute/problems/vrp/input/sheet.h"

/* A number beside clock times is minutes from midnight. This refuses one that is more likely hours, a spreadsheet's
 * part of a day or a time without its colon, and a clock time that is more likely minutes and seconds. */
wm_status wm_vrp_check_clock_times(const wm_sheet *stops, const wm_sheet *fleet, wm_error *err);
