/* The columns of fit's three tables, and what is done to them before their fields check them. */
#pragma once

#include "compute/core/field.h"

#define WM_FIT_DATA_FLAGS (WM_OTHER_COLUMNS | WM_MISSING)
#define WM_FIT_CURVE_FLAGS WM_OTHER_COLUMNS

extern const wm_field wm_fit_data_columns[], wm_fit_curve_columns[], wm_fit_unknown_columns[];

/* Trims `data` as used_cells.h says, and adds the readings `headers`, `unknown_names` and `lines` of fields.h. */
wm_status wm_fit_adopt(wm_readings *readings, wm_arena *arena, wm_error *err);
