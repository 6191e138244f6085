#include "compute/problems/fit/tables.h"

#include "compute/problems/fit/used_cells.h"

#include <math.h>
const wm_field wm_fit_data_columns[] = {
    {"time", .kind = WM_REAL, .flags = WM_REQUIRED | WM_TIME_AXIS,
     .help = "when it was measured: a number in the model's unit, or a clock time such as 1:30:00, which is seconds"},
    {"curve", .kind = WM_TEXT, .flags = WM_IDENTIFIER, .help = "in the long form, the curve that the row belongs to"},
    {0},
};

const wm_field wm_fit_curve_columns[] = {
    {"curve", .kind = WM_TEXT, .flags = WM_REQUIRED | WM_IDENTIFIER,
     .spellings = WM_CHOICES("well", "well id", "well_id", "column"), .help = "the name of a column of the plate"},
    {0},
};

const wm_field wm_fit_unknown_columns[] = {
    {"name", .kind = WM_TEXT, .flags = WM_REQUIRED | WM_IDENTIFIER | WM_ROW_NAMES,
     .spellings = WM_CHOICES("parameter", "constant", "unknown"),
     .help = "a constant, or a state for its starting value"},
    {"low", .kind = WM_REAL, .flags = WM_REQUIRED, .spellings = WM_CHOICES("lower", "min"), .help = "its least value"},
    {"high", .kind = WM_REAL, .flags = WM_REQUIRED, .spellings = WM_CHOICES("upper", "max"),
     .help = "its greatest value"},
    {"start", .kind = WM_REAL, .flags = WM_MISSING | WM_GUARD_SPELLING, WM_ABOVE(-INFINITY), .max = {WM_OPEN, INFINITY},
     .spellings = WM_CHOICES("guess", "initial"), .help = "its value at the first start; if blank, the model's"},
    {"each", .kind = WM_BOOLEAN, .flags = WM_GUARD_SPELLING, .help = "true if every curve has its own; blank is false"},
    {0},
};

static wm_reading *find_table(const wm_readings *readings, const char *name)
{
    wm_reading *reading = wm_readings_find(readings, name);
    return reading && reading->value.kind == WM_TABLE ? reading : NULL;
}

static wm_status add_lines(wm_readings *readings, const wm_reading *data, wm_arena *arena, wm_error *err)
{
    wm_array lines = {WM_INT64, 1, {data->value.table.rows}};
    WM_TRY(wm_array_alloc(&lines, arena, err));
    for (size_t row = 0; row < lines.shape[0]; row++)
        ((int64_t *)lines.data)[row] = (int64_t)wm_reading_line(data, row);
    return wm_readings_add(readings, (wm_reading){"lines", wm_array_value(lines)}, arena, err);
}

wm_status wm_fit_adopt(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    wm_reading *data = find_table(readings, "data"), *curves = find_table(readings, "curves");
    const wm_reading *unknowns = find_table(readings, "unknowns"), *observe = wm_readings_find(readings, "observe");
    if (curves && !observe)
        return wm_fail(err, WM_INVALID_INPUT, "observe",
                       "is required with curves, to say what in the model they measure");
    if (data) {
        /* An `observe` that is not one text is refused by its field, later. */
        const char *observed = !observe ? NULL : observe->value.kind == WM_TEXT ? observe->value.text : "";
        WM_TRY(wm_fit_keep_used_cells(data, observed, curves, arena, err));
    }
    const wm_reading *named = observe ? curves : data;
    const wm_column *names = unknowns ? wm_table_column(&unknowns->value.table, "name") : NULL;
    if (named) {
        wm_reading headers = {"headers", {WM_TEXTS}};
        WM_TRY(wm_table_number_names(&named->value.table, named == data ? "time" : NULL, &headers.value.texts, arena,
                                     err));
        WM_TRY(wm_readings_add(readings, headers, arena, err));
    }
    if (names)
        WM_TRY(wm_readings_add(readings, (wm_reading){"unknown_names", {WM_TEXTS, .texts = names->texts}}, arena, err));
    return data ? add_lines(readings, data, arena, err) : WM_OK;
}
