#include "compute/problems/poisson/unused.h"

#include "compute/grid/poisson_ops.h"

typedef struct {
    const wm_relax_problem *problem;
    unsigned insulated;
} plate;

typedef enum { FREE, HELD } cell_kind;

static bool has_non_zero(const double *values, size_t begin, size_t end)
{
    for (size_t x = begin; x < end; x++)
        if (values[x] != 0)
            return true;
    return false;
}

/* With no branch in its loop, this passes over a row of the mask much faster than a test of each cell. */
static bool marks_a_cell(const uint8_t *fixed, size_t begin, size_t end)
{
    uint8_t marks = 0;
    for (size_t x = begin; x < end; x++)
        marks |= fixed[x];
    return marks != 0;
}

/* `row` counts from the first that the strip holds. */
static bool row_has_non_zero(plate p, const double *array, size_t row, cell_kind kind)
{
    const wm_strip *strip = p.problem->strip;
    const size_t columns = p.problem->columns, y = strip->held.begin + row;
    const double *values = array + row * columns;
    if ((y == 0 && !(p.insulated & WM_TOP)) || (y == strip->rows - 1 && !(p.insulated & WM_BOTTOM)))
        return kind == HELD && has_non_zero(values, 0, columns);

    const size_t begin = p.insulated & WM_LEFT ? 0 : 1, end = p.insulated & WM_RIGHT ? columns : columns - 1;
    if (kind == HELD && (has_non_zero(values, 0, begin) || has_non_zero(values, end, columns)))
        return true;
    const uint8_t *fixed = p.problem->fixed ? p.problem->fixed + row * columns : NULL;
    if (!fixed || !marks_a_cell(fixed, begin, end))
        return kind == FREE && has_non_zero(values, begin, end);
    for (size_t x = begin; x < end; x++)
        if ((fixed[x] ? HELD : FREE) == kind && values[x] != 0)
            return true;
    return false;
}

/* Whether any cell of that kind, in any strip, is not zero. A NULL array is all zeros. */
static wm_status find_non_zero(plate p, const double *array, cell_kind kind, bool *found, wm_error *err)
{
    const wm_rows own = wm_strip_inner(p.problem->strip);
    double any = 0;
    for (size_t row = own.begin; array && any == 0 && row < own.end; row++)
        any = row_has_non_zero(p, array, row, kind);
    WM_TRY(wm_strip_largest(p.problem->strip, &any, 1, err));
    *found = any != 0;
    return WM_OK;
}

static wm_status warn_of_source(wm_run *run, plate p, wm_error *err)
{
    bool on_held = false, on_free = false;
    WM_TRY(find_non_zero(p, p.problem->source, HELD, &on_held, err));
    if (!on_held)
        return WM_OK;
    WM_TRY(find_non_zero(p, p.problem->source, FREE, &on_free, err));
    if (on_free)
        return WM_OK;
    return wm_run_warn(run, err, WM_WARN_NO_EFFECT, "source",
                       "is zero on every free cell, and its values on held cells are ignored; the values to hold "
                       "belong in grid");
}

static wm_status warn_of_grid(wm_run *run, plate p, wm_error *err)
{
    bool on_free = false;
    WM_TRY(find_non_zero(p, p.problem->start[0], FREE, &on_free, err));
    if (!on_free)
        return WM_OK;
    return wm_run_warn(run, err, WM_WARN_NO_EFFECT, "grid",
                       "its values on free cells are only a first guess, and the answer there is zero; mark them in "
                       "fixed to hold them, or give them as source");
}

wm_status wm_poisson_warn_of_unused(wm_run *run, const wm_relax_problem *problem, unsigned insulated,
                                    const wm_relax_outcome *outcome, wm_error *err)
{
    const plate p = {problem, insulated};
    WM_TRY(warn_of_source(run, p, err));
    return outcome->zero_solves ? warn_of_grid(run, p, err) : WM_OK;
}
