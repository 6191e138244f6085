/* Plots: maps, grids, lines, series, routes and paths. */
#pragma once

#include "api/picture/canvas.h"
#include "compute/core/interrupt.h"
#include "compute/core/picture.h"

/* Opens a canvas with the picture on it, which is not of the kind WM_PICTURE_CELLS; of an animation, the last frame.
 * The canvas's size is bounded whatever the array's, and the time is linear in the array's size. `poller` may be NULL.
 */
wm_status wm_picture_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                          wm_error *err);
