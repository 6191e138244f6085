#include "compute/grid/strip.h"

#include "compute/core/common.h"

/* A stencil takes a strip's outermost row for a wall, and the error moves in by one row at each step. A wall's
 * vorticity is made before the first step, which puts that error one row ahead. */
static size_t halo_rows(int depth)
{
    return (size_t)depth + 1;
}

static size_t first_row(size_t rows, size_t index, size_t count)
{
    return index * (rows / count) + WM_MIN(index, rows % count);
}

wm_strip wm_strip_cut(size_t rows, int depth, size_t index, size_t count)
{
    const size_t halo = halo_rows(depth);
    const wm_rows own = {first_row(rows, index, count), first_row(rows, index + 1, count)};
    const size_t top = own.begin - WM_MIN(own.begin, halo);
    return (wm_strip){rows, own, {WM_MIN(top, rows - 3), WM_MIN(own.end + halo, rows)}, depth};
}

wm_strip wm_strip_whole(size_t rows)
{
    return wm_strip_cut(rows, 1, 0, 1);
}

wm_status wm_strip_largest(const wm_strip *strip, double *values, size_t count, wm_error *err)
{
    return strip && strip->links ? strip->links->largest(strip, values, count, err) : WM_OK;
}

wm_edges wm_strip_edges(const wm_strip *strip)
{
    const wm_rows own = strip->own, held = strip->held;
    const size_t edge = WM_MIN(halo_rows(strip->depth), wm_rows_count(own));
    const size_t first = own.begin > 0 ? edge : 0, last = own.end < strip->rows ? edge : 0;
    return (wm_edges){.sent = {{{own.begin, own.begin + first}}, {{own.end - last, own.end}}},
                      .received = {{{edge > 0 ? held.begin : own.begin, own.begin}}, {{own.end, held.end}}}};
}

wm_rows wm_strip_inner(const wm_strip *strip)
{
    return (wm_rows){strip->own.begin - strip->held.begin, strip->own.end - strip->held.begin};
}

wm_array wm_rows_of(wm_array array, wm_rows rows)
{
    array.shape[0] = wm_rows_count(rows);
    array.on_gpu = NULL;
    array.data = (char *)array.data + rows.begin * array.shape[1] * wm_dtype_size(array.dtype);
    return array;
}

wm_array wm_strip_own_part(const wm_strip *strip, wm_array held)
{
    return wm_rows_of(held, wm_strip_inner(strip));
}
