/* Measured points under a model's lines. The layout follows from what there is to tell apart:
 *
 * - One curve has a colour for each quantity, and quantities of unlike sizes have panels of their own.
 * - A few curves have a colour each, in a panel for each quantity.
 * - More curves have a small plot each, all on the same scales, with a colour for each quantity. */
#pragma once

#include "api/picture/canvas.h"
#include "compute/core/interrupt.h"

wm_status wm_series_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                         wm_error *err);
