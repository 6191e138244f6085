#include "compute/routing/places.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PAIRS = 1 << 2 };

// clang-format off
#define PLACE_COLUMNS \
    {"name", .kind = WM_TEXT, .flags = WM_ROW_NAMES, .forms = WM_ON_GLOBE | WM_ON_PLANE, \
     .help = "by default the first column, if it holds labels"}, \
    WM_COORDINATE_COLUMNS(0, "with the metric haversine, the longitude", "with the metric haversine, the latitude"), \
    {"z", .kind = WM_REAL, .flags = WM_SAME_UNIT, .forms = WM_ON_PLANE, .spellings = WM_CHOICES("zcoord"), \
     WM_RANGE(-1e12, 1e12), .help = "a third coordinate"}
// clang-format on

const wm_field wm_place_columns[] = {PLACE_COLUMNS, {0}};

const wm_field wm_place_or_pair_columns[] = {
    PLACE_COLUMNS,
    WM_PAIR_COLUMNS(PAIRS),
    {"distance", .kind = WM_REAL, .flags = WM_REQUIRED | WM_SOLE_VALUE | WM_MISSING, .forms = PAIRS,
     .spellings = WM_CHOICES("dist", "length", "cost", "weight", "duration", "time", "km", "miles", "minutes"),
     WM_AT_LEAST(0), .help = "its length, which serves both ways unless the way back is listed too"},
    {0},
};

wm_texts wm_places_names(const wm_table *table)
{
    const wm_column *names = wm_table_column(table, "name");
    for (size_t row = 0; names && row < table->rows; row++)
        if (*names->texts.items[row])
            return names->texts;
    return (wm_texts){0};
}

wm_status wm_places_to_array(wm_reading *reading, bool *on_globe, wm_arena *arena, wm_error *err)
{
    const wm_table table = reading->value.table;
    const char *const *with_latitudes = WM_CHOICES("lat", "lon"), *const *as_in_gis = WM_CHOICES("y", "x");
    const char *const *plain = WM_CHOICES("x", "y", "z");
    const char *const *order = wm_table_column(&table, "lat") ? with_latitudes : *on_globe ? as_in_gis : plain;
    wm_array points;
    WM_TRY(wm_table_to_array(&table, order, &points, arena, err));
    for (size_t row = 0; order == as_in_gis && row < table.rows; row++) {
        const double y = wm_array_get(&points, 2 * row), x = wm_array_get(&points, 2 * row + 1);
        if (fabs(y) > 90 || fabs(x) > 360)
            return wm_fail(err, WM_INVALID_INPUT, reading->name,
                           "row %zu has x = %g and y = %g; on the globe x is the longitude, and y is the latitude, "
                           "within 90 degrees",
                           reading->lines[row], x, y);
    }
    *on_globe = order != plain;
    reading->value = wm_array_value(points);
    reading->row_labels = wm_places_names(&table);
    return order == as_in_gis ? wm_reading_drop_column(reading, "z", "which the globe has no use for", arena, err)
                              : WM_OK;
}

wm_status wm_places_number(size_t first, size_t count, wm_texts *names, wm_arena *arena, wm_error *err)
{
    enum { NUMBER_BYTES = 21 };
    const char **items;
    char *text;
    WM_TRY_ALLOC(arena, items, count, err);
    WM_TRY_ALLOC(arena, text, count * NUMBER_BYTES, err);
    for (size_t i = 0; i < count; i++) {
        items[i] = text;
        text += snprintf(text, NUMBER_BYTES, "%zu", first + i) + 1;
    }
    *names = (wm_texts){items, count};
    return WM_OK;
}

wm_status wm_places_take_numbering(wm_reading *reading, wm_arena *arena, wm_error *err)
{
    wm_array *array = &reading->value.array;
    const size_t rows = array->shape[0];
    double *cells = array->data;
    if (!reading->layout_is_inferred || reading->row_labels.count || array->shape[1] != 3 || rows <= 3 ||
        (cells[0] != 0 && cells[0] != 1))
        return WM_OK;
    const size_t start = (size_t)cells[0];
    for (size_t row = 0; row < rows; row++)
        if (cells[3 * row] != (double)(start + row))
            return WM_OK;
    WM_TRY(wm_places_number(start, rows, &reading->row_labels, arena, err));
    for (size_t row = 0; row < rows; row++)
        memmove(cells + 2 * row, cells + 3 * row + 1, 2 * sizeof *cells);
    array->shape[1] = 2;
    return wm_reading_set_aside(reading, arena, err, "the first column, which numbers the places, as their names");
}

/* How many places have the name, and the first of them. Letter case counts only if some name has it exactly. */
static size_t find_name(wm_texts names, const char *name, size_t *index)
{
    size_t found = 0;
    for (int pass = 0; pass < 2 && !found; pass++)
        for (size_t i = 0; i < names.count; i++)
            if ((pass == 0 ? strcmp : strcasecmp)(names.items[i], name) == 0 && found++ == 0)
                *index = i;
    return found;
}

static wm_status look_up_name(wm_reading *pick, wm_texts names, const char *name, wm_error *err)
{
    size_t index = 0;
    const size_t found = find_name(names, name, &index);
    if (names.count == 0)
        return wm_fail(err, WM_INVALID_INPUT, pick->name,
                       "is \"%.60s\", but the places have no names; give a number, counting from 0", name);
    if (found == 0)
        return wm_fail(err, WM_INVALID_INPUT, pick->name,
                       "no place is named \"%.60s\"; the first is \"%.60s\". If the names are in another column, "
                       "say which with the option rename, as in rename=Customer:name",
                       name, names.items[0]);
    if (found > 1)
        return wm_fail(err, WM_INVALID_INPUT, pick->name,
                       "%zu places are named \"%.60s\"; give a number, such as %zu for the first of them", found, name,
                       index);
    pick->value = wm_real((double)index);
    return WM_OK;
}

wm_status wm_places_look_up(wm_reading *pick, wm_texts names, wm_error *err)
{
    const wm_value *value = &pick->value;
    if (value->kind == WM_TEXT || (value->kind == WM_TEXTS && value->texts.count == 1))
        return look_up_name(pick, names, value->kind == WM_TEXT ? value->text : value->texts.items[0], err);
    char number[32];
    size_t named = 0;
    if (value->kind != WM_REAL)
        return WM_OK;
    snprintf(number, sizeof number, "%.15g", value->real);
    if (!find_name(names, number, &named) || (double)named == value->real)
        return WM_OK;
    if (!(value->real >= 0 && value->real < (double)names.count))
        return look_up_name(pick, names, number, err);
    return wm_fail(
        err, WM_INVALID_INPUT, pick->name,
        "%s may be the place of that name, or the place named \"%.60s\", which has that index; give the name "
        "of the one you mean as JSON text, in double quotes",
        number, names.items[(size_t)value->real]);
}
