/* Finding a row by its name. */
#pragma once

#include "compute/problems/vrp/input/sheet.h"

typedef struct {
    wm_texts names;
    int32_t *sorted; /* the rows, by name in any letter case, and then by its exact spelling */
} wm_name_index;

wm_status wm_name_index_build(wm_name_index *index, wm_texts names, wm_arena *arena, wm_error *err);

/* The first two rows that have exactly this name; WM_NO_STOP where there are fewer. */
void wm_name_index_find(const wm_name_index *index, wm_span name, int32_t rows[2]);

/* The row of `stops` that a cell names, or WM_NO_STOP if it is blank. Letter case counts only if some row has the name
 * exactly. It refuses a name that no row has, or that two have. */
wm_status wm_name_index_look_up(const wm_name_index *index, const wm_sheet *sheet, int column, size_t row,
                                int32_t *found, wm_error *err);
