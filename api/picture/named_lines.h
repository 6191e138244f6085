/* Lines that have names or bands. Lines of like size share a panel, the panels share the x axis, and each has its
 * legend to the right of it. */
#pragma once

#include "api/picture/canvas.h"
#include "compute/core/interrupt.h"

wm_status wm_named_lines_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                              wm_error *err);
