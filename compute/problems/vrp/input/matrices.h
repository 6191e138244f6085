/* Fits `distances` and `durations` to the table of stops. */
#pragma once

#include "compute/core/field.h"

/* Gives a table with no coordinates those of a router's reply. Refuses a reply whose places are plainly the table's in
 * another order. */
wm_status wm_vrp_take_router_locations(wm_reading *stops, const wm_readings *readings, wm_arena *arena, wm_error *err);

/* Leaves each a checked square of float64, in the order of the stops. If those have no names, a matrix's labels serve.
 */
wm_status wm_vrp_adopt_matrices(wm_reading *stops, const wm_readings *readings, wm_arena *arena, wm_error *err);
