#pragma once

#include "api/picture/canvas.h"
#include "compute/core/picture.h"

/* Opens a canvas with the picture on it, which is not of the kind WM_PICTURE_CELLS. Its size is bounded whatever the
 * array's, and its time is in proportion. */
wm_status wm_picture_draw(const wm_picture *picture, wm_canvas *canvas, wm_arena *arena, wm_error *err);
