/* PNG in, by libpng. */
#pragma once

#include "api/images/reader.h"

wm_status wm_png_read(const wm_image_reader *reader, wm_span file, wm_error *err);
