/* The formats of image that a grid may come in, and which fields take them. */
#pragma once

#include "api/images/reader.h"

typedef struct {
    const char *name;
    const char *const *media_types, *const *endings; /* for schemas; NULL ends each list */
    wm_span signatures[4];                           /* a file begins with one of these; unused ones are empty */

    /* Gives the reading a 2-D array, or a 3-D one for several pages. Its dtype is the narrowest that holds any level
     * of the file's. A field with WM_LABELS gets colours as int32 of 0xRRGGBB, and any other takes only greys. */
    wm_status (*read)(const wm_image_reader *reader, wm_span file, wm_error *err);
} wm_image_format;

extern const wm_image_format wm_image_formats[]; /* one with no name ends it */

/* The format that the bytes begin like, or NULL. */
const wm_image_format *wm_image_format_of(wm_span bytes);

/* Whether an image may begin anywhere in the bytes. */
bool wm_image_may_be_in(wm_span bytes);

/* Whether the field is a grid: an array of two or three axes, whose columns have no meanings of their own. */
bool wm_image_suits(const wm_field *field);
