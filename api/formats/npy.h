/* NumPy's .npy files. */
#pragma once

#include "compute/core/field.h"

bool wm_npy_detect(wm_span bytes);

/* Takes any real, integer or boolean type, in either byte order and layout. Numbers come as float64, but with
 * WM_KEEP_DTYPE float32 stays so and integers come as int64. Where nothing needs converting, the array points into
 * `bytes`. */
wm_status wm_npy_read(wm_span bytes, const wm_field *field, wm_arena *arena, wm_reading *reading, wm_error *err);

/* What precedes the array's own bytes in a file. */
typedef struct {
    char bytes[192];
    size_t size;
} wm_npy_header;

wm_npy_header wm_npy_header_of(const wm_array *array);
