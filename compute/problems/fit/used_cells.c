#include "compute/problems/fit/used_cells.h"

#include "compute/core/common.h"
#include "compute/problems/fit/used_columns.h"

#include <math.h>
#include <string.h>

static bool holds_values(const wm_column *column)
{
    return !wm_column_is_text(column) && strcmp(column->name, "time") != 0;
}

static bool is_reported(const wm_understood *report, const char *name)
{
    for (size_t i = 0; i < report->column_count; i++)
        if (strcmp(report->columns[i].ours, name) == 0)
            return true;
    return false;
}

/* Leaves only the used columns in the table and in its report. Sets `*filled_rows` to the rows up to the last that has
 * a value, or a mark such as OVRFLW, in one of them. */
static wm_status keep_columns(wm_reading *data, const bool *is_used, size_t *filled_rows, wm_arena *arena,
                              wm_error *err)
{
    wm_table *table = &data->value.table;
    wm_column *kept;
    size_t width = 0;
    WM_TRY_ALLOC(arena, kept, table->width, err);
    *filled_rows = 0;
    for (size_t i = 0; i < table->width; i++) {
        if (is_used[i])
            kept[width++] = table->columns[i];
        if (is_used[i] && holds_values(&table->columns[i]))
            *filled_rows = WM_MAX(*filled_rows, data->findings[i].filled_rows);
    }
    *table = (wm_table){table->rows, width, kept};
    data->findings = NULL;

    const wm_understood before = *data->understood;
    data->understood->column_count = 0;
    for (size_t i = 0; i < before.column_count; i++)
        if (wm_table_column(table, before.columns[i].ours))
            WM_TRY(wm_reading_report_column(data, before.columns[i].ours, before.columns[i].theirs, arena, err));
    for (size_t i = 0; i < width && data->understood->column_count < WM_MAX_COLUMNS; i++)
        if (!is_reported(&before, kept[i].name))
            WM_TRY(wm_reading_report_column(data, kept[i].name, kept[i].name, arena, err));
    return WM_OK;
}

/* The cells may belong to another job's table, so they are copied and not moved. */
static wm_status pick_rows(wm_column *column, const size_t *picked, size_t count, wm_arena *arena, wm_error *err)
{
    if (wm_column_is_text(column)) {
        const char **texts;
        WM_TRY_ALLOC(arena, texts, count, err);
        for (size_t i = 0; i < count; i++)
            texts[i] = column->texts.items[picked[i]];
        column->texts = (wm_texts){texts, count};
        return WM_OK;
    }
    double *numbers;
    WM_TRY_ALLOC(arena, numbers, count, err);
    for (size_t i = 0; i < count; i++)
        numbers[i] = ((const double *)column->numbers.data)[picked[i]];
    column->numbers = (wm_array){WM_FLOAT64, 1, {count}, numbers};
    return WM_OK;
}

/* Drops the rows that were never read: those with no time, which have no values either, and the blank ones at the end,
 * whose times may be only padding. */
static wm_status keep_rows(wm_reading *data, size_t filled_rows, wm_arena *arena, wm_error *err)
{
    wm_table *table = &data->value.table;
    const double *times = wm_table_column(table, "time")->numbers.data;
    size_t *picked, count = 0;
    WM_TRY_ALLOC(arena, picked, filled_rows, err);
    for (size_t row = 0; row < filled_rows; row++)
        if (!isnan(times[row]))
            picked[count++] = row;
    if (count == 0)
        return wm_fail(err, WM_INVALID_INPUT, data->name, "has no points to fit: no column that is used has a value");
    for (size_t i = 0; i < table->width && count < table->rows; i++)
        WM_TRY(pick_rows((wm_column *)&table->columns[i], picked, count, arena, err));
    for (size_t i = 0; i < count; i++)
        picked[i] = wm_reading_line(data, picked[i]);
    data->lines = picked;
    const size_t untimed = filled_rows - count, unread = table->rows - filled_rows;
    table->rows = count;
    if (untimed)
        WM_TRY(wm_reading_set_aside(data, arena, err, "%zu row%s with no time and no value", untimed,
                                    untimed > 1 ? "s" : ""));
    if (unread)
        WM_TRY(wm_reading_set_aside(data, arena, err, "%zu row%s at the end with no value, left out", unread,
                                    unread > 1 ? "s" : ""));
    return WM_OK;
}

/* A spreadsheet's usual format of times drops whole days, and 23:50:00 is then followed by 0:00:00. */
static wm_status check_days_are_kept(const wm_reading *data, wm_error *err)
{
    enum { DAY_S = 86400 };
    const wm_table *table = &data->value.table;
    const double *times = wm_table_column(table, "time")->numbers.data;
    for (size_t row = 2; row < table->rows; row++) {
        const double step = times[row - 1] - times[row - 2], next_step = times[row] + DAY_S - times[row - 1];
        if (times[row - 1] < DAY_S && times[row] < times[row - 1] && fabs(next_step - step) < step / 4)
            return wm_fail(
                err, WM_INVALID_INPUT, data->name,
                "is ambiguous: the time in row %zu may be that of the next day, or of a new series; if the "
                "run goes on, let the hours go past 24, as a spreadsheet's format [h]:mm:ss does, and if not, "
                "write the times as seconds",
                data->lines[row]);
    }
    return WM_OK;
}

static wm_status report_missing(wm_reading *data, wm_arena *arena, wm_error *err)
{
    const wm_table *table = &data->value.table;
    size_t count = 0;
    for (const wm_column *column = table->columns; column < table->columns + table->width; column++)
        for (size_t row = 0; row < table->rows && !wm_column_is_text(column); row++)
            count += isnan(((const double *)column->numbers.data)[row]) != 0;
    if (count == 0)
        return WM_OK;
    return wm_reading_set_aside(data, arena, err, "%zu cell%s with no value, left out", count, count > 1 ? "s" : "");
}

wm_status wm_fit_keep_used_cells(wm_reading *data, const char *observe, wm_reading *curves, wm_arena *arena,
                                 wm_error *err)
{
    const wm_table *table = &data->value.table;
    const bool has_clock_times = data->findings[wm_table_column(table, "time") - table->columns].has_clock_times;
    bool *is_used;
    size_t filled_rows = 0;
    WM_TRY_ALLOC(arena, is_used, table->width, err);
    WM_TRY(wm_fit_choose_columns(data, observe, curves, is_used, arena, err));
    WM_TRY(keep_columns(data, is_used, &filled_rows, arena, err));
    WM_TRY(keep_rows(data, filled_rows, arena, err));
    /* With names of curves or with conditions, times may well start again. */
    if (has_clock_times && (observe || table->width == 2))
        WM_TRY(check_days_are_kept(data, err));
    return report_missing(data, arena, err);
}
