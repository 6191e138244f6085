/* What lies beyond the edge of a grid, with scipy.ndimage's names. NVRTC compiles this header too. */
#pragma once

#include "compute/core/common.h"

typedef enum { WM_REFLECT, WM_MIRROR, WM_NEAREST, WM_WRAP, WM_CONSTANT } wm_border;
#define WM_BORDER_NAMES "reflect", "mirror", "nearest", "wrap", "constant"

enum { WM_OUTSIDE = -1 };

/* The cell of an axis that stands for `index`, which may lie anywhere; or WM_OUTSIDE. */
WM_SHARED int wm_border_cell(wm_border border, int side, int index)
{
    if (index >= 0 && index < side)
        return index;
    if (border == WM_CONSTANT)
        return WM_OUTSIDE;
    if (border == WM_NEAREST || side == 1)
        return index < 0 ? 0 : side - 1;
    const int period = border == WM_WRAP ? side : border == WM_REFLECT ? 2 * side : 2 * side - 2;
    const int phase = index % period + (index % period < 0 ? period : 0);
    return phase < side ? phase : period - phase - (border == WM_REFLECT);
}
