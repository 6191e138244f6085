/* What ImageJ, tifffile and OME-TIFF say of a whole stack, in the first page's ImageDescription. TIFF itself cannot say
 * whether pages are slices, channels or times, nor that slices follow the first with no directories of their own. */
#pragma once

#include "api/images/tiff_page.h"

typedef struct {
    size_t slices; /* 1 if it does not say */
    bool is_imagej;
} wm_tiff_description;

/* Refuses a stack whose pages are not all slices of one volume. `page` is the current one. */
wm_status wm_tiff_read_description(const wm_tiff_file *file, const wm_tiff_page *page, wm_tiff_description *description,
                                   wm_error *err);
