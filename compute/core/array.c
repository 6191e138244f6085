#include "compute/core/array.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} dtypes[WM_DTYPE_COUNT] = {
    [WM_FLOAT64] = {"float64", 8}, [WM_FLOAT32] = {"float32", 4}, [WM_INT64] = {"int64", 8}, [WM_INT32] = {"int32", 4},
    [WM_UINT32] = {"uint32", 4},   [WM_UINT8] = {"uint8", 1},     [WM_BOOL] = {"bool", 1},
};

const char *wm_dtype_name(wm_dtype dtype)
{
    return dtypes[dtype].name;
}

size_t wm_dtype_size(wm_dtype dtype)
{
    return dtypes[dtype].size;
}

size_t wm_array_count(const wm_array *array)
{
    size_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

size_t wm_array_bytes(const wm_array *array)
{
    return wm_array_count(array) * wm_dtype_size(array->dtype);
}

bool wm_array_same_shape(const wm_array *a, const wm_array *b)
{
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

double wm_array_get(const wm_array *array, size_t index)
{
    switch (array->dtype) {
    case WM_FLOAT64:
        return ((const double *)array->data)[index];
    case WM_FLOAT32:
        return ((const float *)array->data)[index];
    case WM_INT64:
        return (double)((const int64_t *)array->data)[index];
    case WM_INT32:
        return ((const int32_t *)array->data)[index];
    case WM_UINT32:
        return ((const uint32_t *)array->data)[index];
    default:
        return ((const uint8_t *)array->data)[index];
    }
}

/* Adding one to an exponent of all ones carries into the sign bit. With no branch, this runs at memory speed. */
static bool all_finite(const wm_array *array)
{
    const bool single = array->dtype == WM_FLOAT32;
    const uint64_t exponents = single ? 0x7F8000007F800000 : 0x7FF0000000000000;
    const uint64_t ones = single ? 0x0080000000800000 : 0x0010000000000000;
    enum { WORDS = 8, STRIDE = WORDS * sizeof(uint64_t) };
    const size_t bytes = wm_array_bytes(array), whole = bytes - bytes % STRIDE;
    uint64_t carried[WORDS] = {0}, all = 0;
    for (size_t at = 0; at < whole; at += STRIDE) {
        for (size_t i = 0; i < WORDS; i++) {
            uint64_t bits = 0;
            memcpy(&bits, (const char *)array->data + at + i * sizeof bits, sizeof bits);
            carried[i] |= (bits & exponents) + ones;
        }
    }
    for (size_t i = 0; i < WORDS; i++)
        all |= carried[i] & (exponents + ones);
    for (size_t i = whole / wm_dtype_size(array->dtype); i < wm_array_count(array); i++)
        all |= !isfinite(wm_array_get(array, i));
    return all == 0;
}

size_t wm_array_find_non_finite(const wm_array *array)
{
    const size_t count = wm_array_count(array);
    if ((array->dtype != WM_FLOAT64 && array->dtype != WM_FLOAT32) || all_finite(array))
        return count;
    size_t index = 0;
    while (index < count && isfinite(wm_array_get(array, index)))
        index++;
    return index;
}

wm_status wm_array_alloc(wm_array *array, wm_arena *arena, wm_error *err)
{
    array->on_gpu = NULL;
    array->data = wm_arena_alloc(arena, wm_array_count(array), wm_dtype_size(array->dtype), err);
    return array->data ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_array_convert(wm_array *array, wm_dtype dtype, wm_arena *arena, wm_error *err)
{
    assert(dtype == WM_FLOAT64 || dtype == WM_FLOAT32 || dtype == WM_INT64 || dtype == WM_BOOL);
    if (array->dtype == dtype)
        return WM_OK;
    wm_array converted = *array;
    converted.dtype = dtype;
    WM_TRY(wm_array_alloc(&converted, arena, err));
    const size_t count = wm_array_count(array);
    for (size_t i = 0; i < count; i++) {
        if (dtype == WM_BOOL)
            ((uint8_t *)converted.data)[i] = wm_array_get(array, i) != 0;
        else if (dtype == WM_FLOAT32)
            ((float *)converted.data)[i] = (float)wm_array_get(array, i);
        else if (dtype == WM_INT64)
            ((int64_t *)converted.data)[i] = (int64_t)wm_array_get(array, i);
        else
            ((double *)converted.data)[i] = wm_array_get(array, i);
    }
    *array = converted;
    return WM_OK;
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void wm_sort_reals(double *reals, size_t count)
{
    qsort(reals, count, sizeof *reals, compare_reals);
}

wm_phrase wm_array_shape_phrase(const wm_array *array)
{
    wm_phrase phrase = {"one number"};
    for (int axis = 0, used = 0; axis < array->rank; axis++)
        used += snprintf(phrase.text + used, sizeof phrase.text - (size_t)used, "%s%zu",
                         axis > 0           ? " by "
                         : array->rank == 1 ? "a list of "
                                            : "",
                         array->shape[axis]);
    return phrase;
}

wm_phrase wm_array_place_phrase(const wm_array *array, size_t index)
{
    static const char *const axes[WM_MAX_RANK] = {"column", "row", "plane", "volume"}; /* from the last */
    wm_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "value %zu", index + 1);
    size_t stride = wm_array_count(array);
    for (int axis = 0, used = 0; array->rank > 1 && axis < array->rank; axis++) {
        stride /= array->shape[axis];
        used += snprintf(phrase.text + used, sizeof phrase.text - (size_t)used, "%s%s %zu", axis > 0 ? ", " : "",
                         axes[array->rank - 1 - axis], index / stride % array->shape[axis] + 1);
    }
    return phrase;
}
