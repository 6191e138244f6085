/* Lines that have names, and perhaps bands, in panels with legends or a colour bar. */
#pragma once

#include "api/picture/canvas.h"
#include "compute/core/interrupt.h"

wm_status wm_named_lines_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                              wm_error *err);
