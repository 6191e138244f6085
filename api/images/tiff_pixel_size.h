/* The size of a pixel or voxel, as a TIFF file's resolution tags, ImageJ or OME-TIFF record it. */
#pragma once

#include "api/images/tiff_file.h"

typedef struct {
    double lengths[3]; /* along z, y and x; NaN where the file does not say */
    bool is_in_metres; /* otherwise the unit is not known */
} wm_pixel_size;

/* From the current directory, which must be the first page's. */
wm_pixel_size wm_tiff_read_pixel_size(const wm_tiff_file *file, bool is_imagej);

/* Reports the size as set aside. If it differs between the axes of the reading's array, the reading also gets the extra
 * `unequal_spacing`: a text such as "2e-06,5e-07,5e-07 (z, y and x, in metres)". */
wm_status wm_pixel_size_report(const wm_image_reader *reader, wm_pixel_size size, wm_error *err);
