/* PNG out, by libpng. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/core/picture.h"

/* Draws in `arena`, and fills the empty buffer `out`, which holds no memory after a failure. Fails with WM_CANCELLED
 * if it is interrupted. */
wm_status wm_png_write(wm_buffer *out, const wm_picture *picture, wm_interrupt interrupt, wm_arena *arena,
                       wm_error *err);
