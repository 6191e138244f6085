#include "compute/problems/aggregation/series.h"

#include <string.h>

/* What a sweep may vary. */
typedef struct {
    wm_constants constants;
    wm_value initial_monomer;
} swept;

#define SWEPT_CONSTANT(name)                                                                   \
    {                                                                                          \
        WM_FIELD(wm_constants, name, WM_REAL), .help = "the set's " #name ", if that is swept" \
    }

const wm_field wm_series_columns[] = {
    {"set", .kind = WM_INTEGER, .help = "the set, from 0"},
    {"time", .kind = WM_REAL, .unit = "s", .help = "the time"},
    {"mass", .kind = WM_REAL, .unit = "M", .help = "monomer bound in filaments"},
    {"monomer", .kind = WM_REAL, .unit = "M", .help = "free monomer"},
    {"number", .kind = WM_REAL, .unit = "M", .help = "filaments"},
    {WM_FIELD(swept, initial_monomer, WM_REAL), .unit = "M", .help = "the set's monomer at time 0, if that is swept"},
    SWEPT_CONSTANT(k_n),
    SWEPT_CONSTANT(k_2),
    SWEPT_CONSTANT(k_plus),
    SWEPT_CONSTANT(k_off),
    SWEPT_CONSTANT(k_minus),
    SWEPT_CONSTANT(k_join),
    SWEPT_CONSTANT(saturation),
    {0},
};

wm_status wm_series_write(wm_run *run, const wm_constants *constants, const wm_value *monomer,
                          wm_aggregation_output *out, wm_error *err)
{
    const size_t sets = out->mass.array.shape[0], samples = out->mass.array.shape[1];
    wm_column *columns = NULL;
    int64_t *indexes = NULL;
    WM_TRY_ALLOC(&run->arena, columns, WM_COUNT(wm_series_columns), err);
    WM_TRY_ALLOC(&run->arena, indexes, sets, err);
    for (size_t set = 0; set < sets; set++)
        indexes[set] = (int64_t)set;
    const wm_array curves[WM_CURVE_COLUMNS] = {
        {WM_INT64, 1, {sets}, indexes}, out->times.array, out->mass.array, out->monomer.array, out->number.array};
    size_t width = 0;
    for (; width < WM_CURVE_COLUMNS; width++)
        columns[width] = (wm_column){wm_series_columns[width].name, curves[width], .repeat = width == 0 ? samples : 1};

    swept inputs = {*constants, *monomer};
    for (const wm_field *field = wm_series_columns + WM_CURVE_COLUMNS; field->name; field++) {
        const wm_value *list = wm_field_value(field, &inputs);
        if (list->kind != WM_ARRAY)
            continue;
        double *values = NULL;
        WM_TRY_ALLOC(&run->arena, values, sets, err);
        memcpy(values, list->array.data, sets * sizeof *values);
        columns[width++] = (wm_column){field->name, {WM_FLOAT64, 1, {sets}, values}, .repeat = samples};
    }
    out->series = wm_table_value((wm_table){sets * samples, width, columns});
    return WM_OK;
}
