/* Tiles that overlap by a halo, so that each can take several steps by itself. */
#pragma once

#include "compute/core/common.h"

/* Tiles of `size` cells needed to cover `cells`. They start `size` - 2 `halo` apart, and no halo is lost at an end. */
WM_SHARED int wm_tiles_along(int cells, int size, int halo)
{
    return cells <= size ? 1 : WM_CEIL_DIV(cells - 2 * halo, size - 2 * halo);
}
