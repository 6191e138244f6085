/* What a request's files are to `tsp`: a matrix, places, or both. */
#pragma once

#include "compute/core/field.h"

enum { WM_TSP_MOST_ROWS = 20000 };

/* Leaves `distances` and `coordinates` as arrays, the cities' names in `labels`, and `start` and `end` as indices. */
wm_status wm_tsp_adopt(wm_readings *readings, wm_arena *arena, wm_error *err);
