/* Which rows of `materials` the cells of an image use. */
#pragma once

#include "compute/problems/conduction/conditions.h"

/* A bit for each row of `materials`. */
typedef struct {
    uint64_t bits[WM_MOST_MATERIALS / 64 + 1];
} wm_material_set;

static inline bool wm_material_set_has(const wm_material_set *set, size_t row)
{
    return set->bits[row / 64] >> row % 64 & 1;
}

/* Adds the rows that the image's cells use to `used`, or refuses a label that has none. */
wm_status wm_materials_find_used(const wm_conditions *conditions, const wm_array *image, wm_material_set *used,
                                 wm_error *err);
