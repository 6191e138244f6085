/* Animated PNG out. libpng cannot write it, so the chunks are made here, with zlib. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/core/picture.h"

/* As wm_png_write, for a picture that is an animation. */
wm_status wm_apng_write(wm_buffer *out, const wm_picture *picture, wm_poller *poller, wm_arena *arena, wm_error *err);
