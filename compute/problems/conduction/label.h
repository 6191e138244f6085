/* Labels, which tie the cells of an image to the rows of `materials`. */
#pragma once

#include "compute/core/error.h"

#include <stdbool.h>
#include <stdint.h>

enum { WM_GREY_COLOUR = 0x010101 }; /* times its level */

/* Reads a cell of the column `label`: a whole number, or a colour as #rrggbb or 0xRRGGBB. */
wm_status wm_label_read(const char *text, int64_t *label, bool *is_colour, wm_error *err);
