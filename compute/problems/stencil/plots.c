/* A grid is drawn on axes in the user's units, and its frames move. `totals` has a line for each total. */
#include "compute/core/group.h"
#include "compute/problems/stencil/stencil.h"

#include <string.h>

enum { STEP_COLUMN, TIME_COLUMN, FIRST_TOTAL_COLUMN };
enum { MOST_SUMMARY_ROWS = 20 };

bool wm_stencil_table_is(const wm_table *totals, unsigned flag)
{
    const bool has_total = totals->width > FIRST_TOTAL_COLUMN;
    return has_total && (flag == WM_PICTURED ? totals->rows > 1 : totals->rows <= MOST_SUMMARY_ROWS);
}

static const double *times_of(const wm_table *totals)
{
    return totals->columns[TIME_COLUMN].numbers.data;
}

/* In a rule of `next`, the time is the step. */
static const char *clock_of(const wm_table *totals)
{
    for (size_t row = 0; row < totals->rows; row++)
        if (times_of(totals)[row] != wm_array_get(&totals->columns[STEP_COLUMN].numbers, row))
            return "time";
    return "step";
}

static wm_status describe_totals(const wm_table *totals, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const size_t count = totals->width - FIRST_TOTAL_COLUMN;
    const char **names;
    double *lines;
    WM_TRY_ALLOC(arena, names, count, err);
    WM_TRY_ALLOC(arena, lines, count * totals->rows, err);
    for (size_t i = 0; i < count; i++) {
        const wm_column *total = &totals->columns[FIRST_TOTAL_COLUMN + i];
        names[i] = total->name;
        memcpy(lines + i * totals->rows, total->numbers.data, totals->rows * sizeof *lines);
    }
    *picture = (wm_picture){.kind = WM_PICTURE_LINES,
                            .title = "stencil, totals",
                            .values = {WM_FLOAT64, 2, {count, totals->rows}, lines},
                            .x.label = clock_of(totals),
                            .x_values = times_of(totals),
                            .line_labels = {names, count}};
    return WM_OK;
}

wm_status wm_stencil_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const wm_stencil_output *out = output;
    const wm_table *totals = &out->totals.table;
    if (strcmp(name, "totals") == 0)
        return describe_totals(totals, picture, arena, err);
    const bool moves = wm_group_is_frames(name);
    const char *field = strchr(name, '.') ? strchr(name, '.') + 1 : out->first_output.text;
    *picture = (wm_picture){.kind = WM_PICTURE_GRID,
                            .title = "stencil",
                            .values = wm_record_find(moves ? &out->frames.group : &out->grids.group, field)->array,
                            .colour_label = field,
                            .grid = {out->grid.array.rank, out->spacing.real, clock_of(totals),
                                     times_of(totals) + (moves ? 0 : totals->rows - 1)}};
    return WM_OK;
}
