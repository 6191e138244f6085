/* TIFF in, by libtiff. One page is a 2-D array, and a stack of pages is a 3-D one. */
#pragma once

#include "api/images/reader.h"

wm_status wm_tiff_read(const wm_image_reader *reader, wm_span bytes, wm_error *err);
