/* A map of a part: its values in colour and to scale, with contours and the outlines of its materials. */
#pragma once

#include "api/picture/canvas.h"
#include "compute/core/interrupt.h"

/* As wm_picture_draw, for a map that has a `part`. */
wm_status wm_part_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena, wm_error *err);
