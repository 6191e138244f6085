/* Bodies and their paths, to scale. Very many bodies are shown by how many lie in each small square. */
#pragma once

#include "api/picture/canvas.h"
#include "compute/core/interrupt.h"

wm_status wm_paths_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                        wm_error *err);
