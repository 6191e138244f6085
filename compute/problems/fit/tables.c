#include "compute/problems/fit/tables.h"

#include <string.h>

const wm_field wm_fit_data_columns[] = {
    {"time", .kind = WM_REAL, .flags = WM_REQUIRED, .help = "in the model's unit; 1:30:00 is seconds"},
    {"curve", .kind = WM_TEXT, .help = "in the long form, the name of the row's curve"},
    {0},
};

const wm_field wm_fit_curve_columns[] = {
    {"curve", .kind = WM_TEXT, .flags = WM_REQUIRED, .help = "the header of a column of data"},
    {0},
};

const wm_field wm_fit_unknown_columns[] = {
    {"name", .kind = WM_TEXT, .flags = WM_REQUIRED, .help = "a constant, or a state for its starting value"},
    {"low", .kind = WM_REAL, .flags = WM_REQUIRED, .help = "the least that it may be"},
    {"high", .kind = WM_REAL, .flags = WM_REQUIRED, .help = "the most"},
    {"start", .kind = WM_REAL, .flags = WM_MISSING, .help = "its value in the first start; left out, the model's own"},
    {"each", .kind = WM_REAL, .dtype = WM_BOOL, .help = "true if every curve has its own"},
    {0},
};

static const wm_reading *find_table(const wm_readings *readings, const char *name)
{
    const wm_reading *reading = wm_readings_find(readings, name);
    return reading && reading->value.kind == WM_TABLE ? reading : NULL;
}

static wm_status add_headers(wm_readings *readings, const wm_table *table, bool has_time, wm_arena *arena,
                             wm_error *err)
{
    const char **names;
    size_t count = 0;
    WM_TRY_ALLOC(arena, names, table->width, err);
    for (const wm_column *column = table->columns; column < table->columns + table->width; column++)
        if (!wm_column_is_text(column) && !(has_time && strcmp(column->name, "time") == 0))
            names[count++] = column->name;
    return wm_readings_add(readings, (wm_reading){"headers", {WM_TEXTS, .texts = {names, count}}}, arena, err);
}

static wm_status add_lines(wm_readings *readings, const wm_reading *data, wm_arena *arena, wm_error *err)
{
    wm_array lines = {WM_INT64, 1, {data->value.table.rows}};
    WM_TRY(wm_array_alloc(&lines, arena, err));
    for (size_t row = 0; row < lines.shape[0]; row++)
        ((int64_t *)lines.data)[row] = (int64_t)(data->lines ? data->lines[row] : row + 1);
    return wm_readings_add(readings, (wm_reading){"lines", wm_array_value(lines)}, arena, err);
}

wm_status wm_fit_adopt(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    const wm_reading *data = find_table(readings, "data"), *unknowns = find_table(readings, "unknowns");
    const wm_reading *named = wm_readings_find(readings, "observe") ? find_table(readings, "curves") : data;
    const wm_column *names = unknowns ? wm_table_column(&unknowns->value.table, "name") : NULL;
    if (named)
        WM_TRY(add_headers(readings, &named->value.table, named == data, arena, err));
    if (names)
        WM_TRY(wm_readings_add(readings, (wm_reading){"unknown_names", {WM_TEXTS, .texts = names->texts}}, arena, err));
    return data ? add_lines(readings, data, arena, err) : WM_OK;
}
