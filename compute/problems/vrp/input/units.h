/* Makes the units that a request's headers state agree with each other. */
#pragma once

#include "compute/core/field.h"

/* Converts columns in place where the day's unit is certain, and reports it. Times are minutes with clock times,
 * latitudes or a router's reply, distances are kilometres with either of the last two, and a pickup or a capacity takes
 * its load's unit. Otherwise it refuses headers whose units differ. */
wm_status wm_vrp_convert_units(wm_readings *readings, bool has_clock_times, wm_arena *arena, wm_error *err);
