/* Dense arrays, row-major and in the machine's byte order. An array does not own its data. */
#pragma once

#include "compute/core/memory.h"

#include <stdint.h>

/* These numbers are stored: add to the end only. */
typedef enum { WM_FLOAT64, WM_FLOAT32, WM_INT64, WM_INT32, WM_UINT32, WM_UINT8, WM_BOOL, WM_DTYPE_COUNT } wm_dtype;

enum { WM_MAX_RANK = 4 };

typedef struct {
    wm_dtype dtype;
    int rank;
    size_t shape[WM_MAX_RANK];
    void *data;
    const void *on_gpu; /* a copy of `data` on the GPU of the run that is given this as an input, or NULL */
} wm_array;

const char *wm_dtype_name(wm_dtype dtype); /* as NumPy spells it */
size_t wm_dtype_size(wm_dtype dtype);

size_t wm_array_count(const wm_array *array);
size_t wm_array_bytes(const wm_array *array);
bool wm_array_same_shape(const wm_array *a, const wm_array *b);

/* Element `index`, counted through the whole array. */
double wm_array_get(const wm_array *array, size_t index);

/* The index of the first NaN or infinity, or the count of elements if there is none. */
size_t wm_array_find_non_finite(const wm_array *array);

/* Gives `array`, whose dtype and shape are set, its data. */
wm_status wm_array_alloc(wm_array *array, wm_arena *arena, wm_error *err);

/* Converts to WM_FLOAT64 or WM_FLOAT32, to WM_INT64 (the values must fit) or to WM_BOOL (true where not zero). Does
 * nothing if it has that dtype already. */
wm_status wm_array_convert(wm_array *array, wm_dtype dtype, wm_arena *arena, wm_error *err);

/* Least first. None may be NaN. */
void wm_sort_reals(double *reals, size_t count);

/* Words for a message, counting from 1: "3 by 4", "row 2, column 3". */
typedef struct {
    char text[128];
} wm_phrase;

wm_phrase wm_array_shape_phrase(const wm_array *array);
wm_phrase wm_array_place_phrase(const wm_array *array, size_t index);
