#include "compute/problems/vrp/input/sheet.h"

#include "compute/core/words.h"

#include <stdarg.h>
#include <stdio.h>

static wm_sheet open_sheet(const char *field, const wm_field *declared, const wm_table *table,
                           const wm_understood *understood)
{
    wm_sheet sheet = {field, declared, table->rows};
    for (size_t i = 0; declared[i].name; i++) {
        sheet.columns[i] = wm_table_column(table, declared[i].name);
        sheet.headers[i] = declared[i].name;
        for (size_t j = 0; understood && j < understood->column_count; j++)
            if (strcmp(understood->columns[j].ours, declared[i].name) == 0)
                sheet.headers[i] = understood->columns[j].theirs;
    }
    return sheet;
}

wm_sheet wm_sheet_of_reading(const wm_reading *reading, const wm_field *declared)
{
    if (!reading || reading->value.kind != WM_TABLE)
        return open_sheet(NULL, declared, &(wm_table){0}, NULL);
    wm_sheet sheet = open_sheet(reading->name, declared, &reading->value.table, reading->understood);
    sheet.lines = reading->lines;
    sheet.clock_cells = reading->clock_cells;
    return sheet;
}

wm_sheet wm_sheet_of_stops(const wm_vrp_input *in)
{
    wm_sheet sheet = open_sheet("stops", wm_vrp_stop_columns, &in->stops.table, in->stops.understood);
    sheet.lines = in->stop_lines.given ? in->stop_lines.array.data : NULL;
    return sheet;
}

wm_sheet wm_sheet_of_fleet(const wm_vrp_input *in)
{
    if (!in->fleet.given)
        return open_sheet("stops", wm_vrp_fleet_columns,
                          in->file_fleet.given ? &in->file_fleet.table : &(wm_table){.rows = 1}, NULL);
    wm_sheet sheet = open_sheet("fleet", wm_vrp_fleet_columns, &in->fleet.table, in->fleet.understood);
    sheet.lines = in->fleet_lines.given ? in->fleet_lines.array.data : NULL;
    return sheet;
}

bool wm_text_is_blank(const char *text)
{
    return !*text || wm_word_is_among(wm_span_of(text), WM_CHOICES("NA", "N/A", "NaN", "null", "none", "-"));
}

wm_status wm_sheet_refuse(const wm_sheet *sheet, int column, size_t row, wm_error *err, const char *format, ...)
{
    char fault[sizeof err->detail];
    va_list args;
    va_start(args, format);
    vsnprintf(fault, sizeof fault, format, args);
    va_end(args);
    return wm_fail(err, WM_INVALID_INPUT, sheet->field, "row %zu, column \"%.60s\" %s", wm_sheet_line(sheet, row),
                   sheet->headers[column], fault);
}

wm_status wm_sheet_check_bounds(const wm_sheet *sheet, wm_error *err)
{
    for (int i = 0; sheet->declared[i].name; i++) {
        const wm_field *column = &sheet->declared[i];
        for (size_t row = 0; sheet->columns[i] && column->kind == WM_REAL && row < sheet->rows; row++) {
            const double number = wm_sheet_number(sheet, i, row, NAN);
            if (!wm_field_allows(column, number))
                return wm_sheet_refuse(sheet, i, row, err, "is %.15g, but must be %s", number,
                                       wm_field_range_phrase(column).text);
        }
    }
    return WM_OK;
}

static wm_phrase time_phrase(double time, bool as_clock_time)
{
    wm_phrase phrase;
    if (as_clock_time && time == floor(time))
        snprintf(phrase.text, sizeof phrase.text, "%.0f:%02.0f", floor(time / 60), fmod(time, 60));
    else
        snprintf(phrase.text, sizeof phrase.text, "%.15g", time);
    return phrase;
}

wm_status wm_sheet_window(const wm_sheet *sheet, int earliest, size_t row, bool as_clock_times, double *opens,
                          double *closes, wm_error *err)
{
    *opens = wm_sheet_number(sheet, earliest, row, 0);
    *closes = wm_sheet_limit(sheet, earliest + 1, row);
    if (*opens <= *closes)
        return WM_OK;
    return wm_sheet_refuse(
        sheet, earliest + 1, row, err, "is %s, which is before %s in \"%.60s\"%s",
        time_phrase(*closes, as_clock_times).text, time_phrase(*opens, as_clock_times).text, sheet->headers[earliest],
        as_clock_times ? "; write an afternoon as 14:00 or 2 PM, and 2 AM the next day as 26:00" : "");
}
