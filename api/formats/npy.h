/* NumPy's .npy files. */
#pragma once

#include "compute/core/field.h"
#include "compute/core/interrupt.h"

bool wm_npy_detect(wm_span bytes);

/* Takes any real, integer or boolean type, in either byte order and layout. Numbers come as float64, unless the
 * field keeps float32 or integers (see wm_field_dtype). Where nothing needs converting, the array points into `bytes`.
 * `poller` may be NULL. */
wm_status wm_npy_read(wm_span bytes, const wm_field *field, wm_poller *poller, wm_arena *arena, wm_reading *reading,
                      wm_error *err);

/* What a file's header says. */
typedef struct {
    char kind;   /* 'f', 'i', 'u' or 'b' */
    size_t size; /* of a cell */
    bool swapped, by_columns;
    wm_array array; /* the shape, and the dtype that it will have */
    size_t header_bytes;
} wm_npy_layout;

/* The two halves of wm_npy_read, for reading part of a file. `start` is the file's first bytes, its header among them.
 * `bytes` are the cells alone, in the file's type and order, of an array with the shape in `l`. */
wm_status wm_npy_describe(wm_span start, size_t file_bytes, const char *field, wm_npy_layout *l, wm_error *err);
wm_status wm_npy_convert(wm_npy_layout l, wm_span bytes, const wm_field *field, wm_poller *poller, wm_arena *arena,
                         wm_reading *reading, wm_error *err);

/* What precedes the array's own bytes in a file. */
typedef struct {
    char bytes[192];
    size_t size;
} wm_npy_header;

wm_npy_header wm_npy_header_of(const wm_array *array);
