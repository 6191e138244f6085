/* Routes that have no places: a row for each vehicle, which shows when it drives, waits, serves and rests. */
#pragma once

#include "api/picture/canvas.h"
#include "compute/core/interrupt.h"

wm_status wm_timeline_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                           wm_error *err);
