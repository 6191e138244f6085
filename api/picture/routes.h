/* A map of routes, to scale, for a picture of the kind WM_PICTURE_ROUTE that is not a timeline. */
#pragma once

#include "api/picture/canvas.h"
#include "compute/core/interrupt.h"

wm_status wm_routes_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                         wm_error *err);
