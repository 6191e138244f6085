/* The check on a grid that may have any shape. */
#pragma once

#include "compute/core/array.h"
#include "compute/core/common.h"

/* Twice this, and a little more, fits an int. */
enum { WM_LONGEST_SIDE = 1 << 29 };

static inline wm_status wm_check_sides(const wm_array *grid, const char *field, wm_error *err)
{
    if (wm_array_count(grid) == 0)
        return wm_fail(err, WM_INVALID_INPUT, field, "is empty: its shape is %s", wm_array_shape_phrase(grid).text);
    if (WM_MAX(WM_MAX(grid->shape[0], grid->shape[1]), grid->shape[2]) > WM_LONGEST_SIDE)
        return wm_fail(err, WM_EXCEEDS_LIMIT, field, "may have sides of at most 2^29 cells");
    return WM_OK;
}
