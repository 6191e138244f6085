/* A scan may have a billion cells, so each dtype has loops of its own, which the compiler can vectorise. */
#include "compute/core/narrow.h"

#include "compute/core/common.h"

#include <math.h>

typedef struct {
    double least, greatest;
    bool is_whole; /* known only of a range that fits 32 bits */
} cell_range;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define DEFINE_LOOPS(type)                                                \
    static cell_range range_of_##type(const void *data, size_t count)     \
    {                                                                     \
        const type *cells = data;                                         \
        type least = 0, greatest = 0;                                     \
        bool is_whole = true;                                             \
        for (size_t i = 0; i < count; i++) {                              \
            least = WM_MIN(least, cells[i]);                              \
            greatest = WM_MAX(greatest, cells[i]);                        \
        }                                                                 \
        if ((double)least >= INT32_MIN && (double)greatest <= UINT32_MAX) \
            for (size_t i = 0; i < count; i++)                            \
                is_whole &= cells[i] == (type)(int64_t)cells[i];          \
        return (cell_range){(double)least, (double)greatest, is_whole};   \
    }                                                                     \
                                                                          \
    static void copy_##type(const void *data, const wm_array *to)         \
    {                                                                     \
        const type *restrict cells = data;                                \
        uint8_t *restrict bytes = to->data;                               \
        const size_t count = wm_array_count(to);                          \
        if (to->dtype == WM_UINT8)                                        \
            for (size_t i = 0; i < count; i++)                            \
                bytes[i] = (uint8_t)cells[i];                             \
        else                                                              \
            for (size_t i = 0; i < count; i++)                            \
                ((uint32_t *)bytes)[i] = (uint32_t)(int64_t)cells[i];     \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_LOOPS(double)
DEFINE_LOOPS(float)
DEFINE_LOOPS(int64_t)
DEFINE_LOOPS(int32_t)
DEFINE_LOOPS(uint32_t)

static const struct {
    cell_range (*range)(const void *data, size_t count); /* widened to hold 0 */
    void (*copy)(const void *data, const wm_array *to);
} loops[WM_DTYPE_COUNT] = {
    [WM_FLOAT64] = {range_of_double, copy_double},    [WM_FLOAT32] = {range_of_float, copy_float},
    [WM_INT64] = {range_of_int64_t, copy_int64_t},    [WM_INT32] = {range_of_int32_t, copy_int32_t},
    [WM_UINT32] = {range_of_uint32_t, copy_uint32_t},
};

static bool is_label(double number, double most)
{
    return number >= INT32_MIN && number <= most && number == floor(number);
}

wm_status wm_array_narrow(wm_array *array, const char *field, wm_arena *arena, wm_error *err)
{
    if (array->dtype == WM_UINT8 || array->dtype == WM_BOOL) {
        array->dtype = WM_UINT8;
        return WM_OK;
    }
    const cell_range range = loops[array->dtype].range(array->data, wm_array_count(array));
    const double most = range.least < 0 ? INT32_MAX : (double)UINT32_MAX;
    if (!range.is_whole || range.least < INT32_MIN || range.greatest > most) {
        size_t odd = 0;
        while (is_label(wm_array_get(array, odd), most))
            odd++;
        return wm_fail(err, WM_INVALID_INPUT, field, "%s is %.17g; labels must be whole numbers that fit in 32 bits",
                       wm_array_place_phrase(array, odd).text, wm_array_get(array, odd));
    }
    wm_array narrow = *array;
    narrow.dtype = range.least >= 0 && range.greatest <= UINT8_MAX           ? WM_UINT8
                   : range.greatest > INT32_MAX || array->dtype == WM_UINT32 ? WM_UINT32
                                                                             : WM_INT32;
    if (narrow.dtype == array->dtype)
        return WM_OK;
    WM_TRY(wm_array_alloc(&narrow, arena, err));
    loops[array->dtype].copy(array->data, &narrow);
    *array = narrow;
    return WM_OK;
}
