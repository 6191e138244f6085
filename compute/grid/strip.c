#include "compute/grid/strip.h"

#include "compute/core/common.h"

wm_strip_plan wm_strip_plan_relaxation(size_t rows)
{
    return (wm_strip_plan){.axes = 2, .rows = rows, .grain = 1, .holds_halo = true};
}

/* A stencil takes a strip's outermost row for a wall, and the error moves in by one row at each step. A wall's
 * vorticity is made before the first step, which puts that error one row ahead. */
size_t wm_strip_relaxation_halo(int depth)
{
    return (size_t)depth + 1;
}

static size_t first_row(wm_strip_plan plan, size_t index, size_t count)
{
    const size_t grains = WM_CEIL_DIV(plan.rows, plan.grain);
    const size_t first_grain = index * (grains / count) + WM_MIN(index, grains % count);
    return WM_MIN(first_grain * plan.grain, plan.rows);
}

wm_rows wm_strip_share(wm_strip_plan plan, size_t index, size_t count)
{
    return (wm_rows){first_row(plan, index, count), first_row(plan, index + 1, count)};
}

wm_strip wm_strip_cut(wm_strip_plan plan, int depth, size_t index, size_t count)
{
    const wm_rows own = wm_strip_share(plan, index, count);
    if (!plan.holds_halo)
        return (wm_strip){plan.rows, own, own, depth};
    const size_t halo = wm_strip_relaxation_halo(depth), top = own.begin - WM_MIN(own.begin, halo);
    return (wm_strip){plan.rows, own, {WM_MIN(top, plan.rows - 3), WM_MIN(own.end + halo, plan.rows)}, depth};
}

wm_strip wm_strip_whole(wm_strip_plan plan)
{
    return wm_strip_cut(plan, 1, 0, 1);
}

wm_status wm_strip_largest(const wm_strip *strip, double *values, size_t count, wm_error *err)
{
    return strip && strip->links ? strip->links->largest(strip, values, count, err) : WM_OK;
}

wm_rows wm_strip_inner(const wm_strip *strip)
{
    return (wm_rows){strip->own.begin - strip->held.begin, strip->own.end - strip->held.begin};
}

wm_array wm_rows_of(wm_array array, wm_rows rows)
{
    array.shape[0] = rows.begin;
    array.data = (char *)array.data + wm_array_bytes(&array);
    array.shape[0] = wm_rows_count(rows);
    array.on_gpu = NULL;
    return array;
}

wm_array wm_strip_own_part(const wm_strip *strip, wm_array held)
{
    return wm_rows_of(held, wm_strip_inner(strip));
}
