/* Drawing programs smooth outlines by blending the colours on either side. This gives those pixels back to a material.
 */
#pragma once

#include "compute/core/table.h"

/* `image` has int32 cells of 0xRRGGBB, and each of its planes is a drawing. If some have colours that `materials` does
 * not list, it is replaced by a copy in which each of those has the nearest colour among its neighbours, and `*changed`
 * is their count. A colour that cannot be an outline is refused. */
wm_status wm_outlines_sharpen(wm_array *image, const wm_table *materials, size_t *changed, wm_arena *arena,
                              wm_error *err);
