/* PNG out, by libpng. */
#pragma once

#include "compute/core/picture.h"

/* Draws in `arena`. Marks `out` failed if its memory runs out. */
wm_status wm_png_write(wm_buffer *out, const wm_picture *picture, wm_arena *arena, wm_error *err);
