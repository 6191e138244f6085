/* PNG out, by libpng. */
#pragma once

#include "api/picture/canvas.h"

/* Marks `out` failed if memory runs out. */
void wm_png_write(wm_buffer *out, const wm_canvas *canvas);
