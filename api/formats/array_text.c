#include "api/formats/array_text.h"

#include "compute/core/common.h"
#include "compute/core/number.h"

#include <string.h>

enum { BATCH_CELLS = 4096 }; /* written between checks for room and for the interrupt */

char *wm_array_write_cell(char *to, const wm_array *array, size_t index, bool json)
{
    if (array->dtype == WM_FLOAT64)
        return wm_number_write(to, ((const double *)array->data)[index]);
    if (array->dtype == WM_INT64)
        return wm_integer_write(to, ((const int64_t *)array->data)[index]);
    if (array->dtype == WM_BOOL && json)
        return stpcpy(to, wm_array_get(array, index) != 0 ? "true" : "false");
    return wm_number_write(to, wm_array_get(array, index));
}

static void write_cells(wm_buffer *out, const wm_array *array, size_t first, size_t count, char separator, bool json,
                        wm_poller *poller)
{
    for (size_t done = 0; done < count;) {
        const size_t end = WM_MIN(done + BATCH_CELLS, count);
        out->failed |= wm_poll(poller, end - done);
        char *to = wm_buffer_reserve(out, (end - done) * (WM_NUMBER_BYTES + 1));
        if (!to)
            return;
        for (; done < end; done++) {
            *to = separator;
            to = wm_array_write_cell(to + (done > 0), array, first + done, json);
        }
        out->size = (size_t)(to - out->data);
    }
}

/* `index` counts the lists of this depth. */
// NOLINTNEXTLINE(misc-no-recursion): at most WM_MAX_RANK deep
static void write_list(wm_buffer *out, const wm_array *array, int depth, size_t index, wm_poller *poller)
{
    const size_t count = array->shape[depth];
    wm_buffer_text(out, "[");
    if (depth + 1 >= WM_MIN(array->rank, WM_MAX_RANK)) {
        write_cells(out, array, index * count, count, ',', true, poller);
    } else {
        for (size_t i = 0; i < count && !out->failed; i++) {
            wm_buffer_append(out, ",", i > 0);
            write_list(out, array, depth + 1, index * count + i, poller);
        }
    }
    wm_buffer_text(out, "]");
}

/* Reserves the likely size at once, so that the buffer need not grow in steps. Unwritten pages cost nothing. */
static void expect_cells(wm_buffer *out, const wm_array *array)
{
    wm_buffer_reserve(out, wm_array_count(array) * (wm_dtype_size(array->dtype) * 3 + 1));
}

void wm_array_write_json(wm_buffer *out, const wm_array *array, wm_interrupt interrupt)
{
    expect_cells(out, array);
    write_list(out, array, 0, 0, &(wm_poller){interrupt});
}

void wm_array_write_csv(wm_buffer *out, const wm_array *array, wm_interrupt interrupt)
{
    wm_poller poller = {interrupt};
    const size_t count = wm_array_count(array), columns = array->shape[array->rank - 1];
    expect_cells(out, array);
    for (size_t first = 0; first < count && !out->failed; first += columns) {
        write_cells(out, array, first, columns, array->rank == 1 ? '\n' : ',', false, &poller);
        wm_buffer_text(out, "\n");
    }
}
