/* What a file of cities means: a matrix or coordinates, and the cities' names. */
#pragma once

#include "compute/core/field.h"

/* The problem's `adopt` hook. It may rename `distances` to `coordinates`, and add `metric` and `labels`. */
wm_status wm_sheet_adopt(wm_readings *readings, wm_arena *arena, wm_error *err);
