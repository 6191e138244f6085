#include "compute/problems/tsp/sheet.h"

#include "compute/core/common.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NO_COLUMN = -1 };

static int find_column(const wm_reading *file, const char *const *names)
{
    for (; *names; names++)
        for (size_t column = 0; column < file->column_labels.count; column++)
            if (wm_span_is(wm_span_of(file->column_labels.items[column]), *names))
                return (int)column;
    return NO_COLUMN;
}

static bool same_in_order(wm_texts a, wm_texts b)
{
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (strcmp(a.items[i], b.items[i]) != 0)
            return false;
    return a.count == b.count;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static wm_status check_orders(const wm_reading *file, wm_arena *arena, wm_error *err)
{
    wm_texts sorted[] = {file->row_labels, file->column_labels};
    if (sorted[0].count != sorted[1].count || same_in_order(sorted[0], sorted[1]))
        return WM_OK;
    for (size_t i = 0; i < WM_COUNT(sorted); i++) {
        const char **copy = wm_arena_alloc(arena, sorted[i].count, sizeof *copy, err);
        if (!copy)
            return WM_UNAVAILABLE;
        memcpy(copy, sorted[i].items, sorted[i].count * sizeof *copy);
        qsort(copy, sorted[i].count, sizeof *copy, compare_texts);
        sorted[i].items = copy;
    }
    if (!same_in_order(sorted[0], sorted[1]))
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, file->name, "has the same cities in its rows and columns, but in two orders");
}

/* From the text as it was written if that was kept, and else from the numbers. */
static wm_status label_rows_by(wm_reading *file, int column, wm_arena *arena, wm_error *err)
{
    const size_t rows = file->value.array.shape[0], columns = file->value.array.shape[1];
    const char **labels = wm_arena_alloc(arena, rows, sizeof *labels, err);
    for (size_t row = 0; labels && row < rows; row++) {
        char number[32];
        const size_t cell = row * columns + (size_t)column;
        snprintf(number, sizeof number, "%.15g", wm_array_get(&file->value.array, cell));
        labels[row] =
            file->cell_texts.count ? file->cell_texts.items[cell] : wm_arena_text(arena, wm_span_of(number), err);
        if (!labels[row])
            return WM_UNAVAILABLE;
    }
    file->row_labels = (wm_texts){labels, rows};
    return labels ? WM_OK : WM_UNAVAILABLE;
}

static wm_status pick_columns(wm_reading *file, const int *picked, size_t count, wm_arena *arena, wm_error *err)
{
    const wm_array *all = &file->value.array;
    wm_array points = {WM_FLOAT64, 2, {all->shape[0], count}, NULL};
    WM_TRY(wm_array_alloc(&points, arena, err));
    for (size_t i = 0; i < wm_array_count(&points); i++) {
        const size_t column = (size_t)picked[i % count], cell = i / count * all->shape[1] + column;
        const double value = ((double *)points.data)[i] = wm_array_get(all, cell);
        if (!isfinite(value) && file->cell_texts.count)
            return wm_fail(err, WM_INVALID_INPUT, "coordinates",
                           "row %zu below the header has \"%.60s\" in the column %.60s, not a finite number",
                           i / count + 1, file->cell_texts.items[cell], file->column_labels.items[column]);
    }
    if (file->cell_texts.count) {
        file->fault = NULL;
        file->has_booleans = false;
    }
    file->value = wm_array_value(points);
    file->name = "coordinates";
    return WM_OK;
}

/* A header that names x and y, or a latitude and a longitude, picks those columns. Sets `found` if it does. */
static wm_status pick_named(wm_readings *readings, wm_reading *file, bool *found, wm_arena *arena, wm_error *err)
{
    const int plane[] = {find_column(file, WM_CHOICES("x")), find_column(file, WM_CHOICES("y")),
                         find_column(file, WM_CHOICES("z"))};
    const int globe[] = {find_column(file, WM_CHOICES("lat", "latitude")),
                         find_column(file, WM_CHOICES("lon", "lng", "long", "longitude")), NO_COLUMN};
    const bool on_globe = globe[0] != NO_COLUMN && globe[1] != NO_COLUMN;
    const int *picked = on_globe ? globe : plane;
    *found = picked[0] != NO_COLUMN && picked[1] != NO_COLUMN && !same_in_order(file->row_labels, file->column_labels);
    if (!*found)
        return WM_OK;

    const int name = find_column(file, WM_CHOICES("name"));
    const bool first_is_free = !file->row_labels.count && picked[0] != 0 && picked[1] != 0 && picked[2] != 0;
    if (name != NO_COLUMN || first_is_free)
        WM_TRY(label_rows_by(file, WM_MAX(name, 0), arena, err));
    if (on_globe && !wm_readings_find(readings, "metric"))
        readings->items[readings->count++] = (wm_reading){.name = "metric", .value = wm_text("haversine")};
    return pick_columns(file, picked, picked[2] == NO_COLUMN ? 2 : 3, arena, err);
}

static bool is_numbered_list(const wm_reading *file)
{
    const wm_array *array = &file->value.array;
    if (!file->is_table || file->row_labels.count || file->fault || array->shape[1] != 3 || array->shape[0] <= 3)
        return false;
    const double start = wm_array_get(array, 0);
    for (size_t row = 0; row < array->shape[0]; row++)
        if (wm_array_get(array, 3 * row) != start + (double)row)
            return false;
    return start == 0 || start == 1;
}

static bool is_empty_triangle(const double *cells, size_t n, size_t row_step, size_t column_step)
{
    for (size_t row = 1; row < n; row++)
        for (size_t column = 0; column < row; column++)
            if (!isnan(cells[row * row_step + column * column_step]))
                return false;
    return true;
}

/* A mileage chart has every cell on one side of its diagonal empty. One that also leaves its diagonal empty has a row
 * with nothing in it, which is lost unless it has a label; the rest then looks like the chart of one city fewer. */
static wm_status mirror_chart(const wm_reading *file, wm_error *err)
{
    const size_t n = file->value.array.shape[0];
    double *cells = file->value.array.data;
    if (!file->is_table || file->value.array.shape[1] != n)
        return WM_OK;
    const size_t row_step = is_empty_triangle(cells, n, n, 1) ? n : 1, column_step = n + 1 - row_step;
    if (!is_empty_triangle(cells, n, row_step, column_step))
        return WM_OK;
    bool diagonal_varies = false;
    for (size_t row = 1; row < n; row++) {
        diagonal_varies |= fabs(cells[row * (n + 1)] - cells[0]) > 0;
        for (size_t column = 0; column < row; column++)
            cells[row * row_step + column * column_step] = cells[column * row_step + row * column_step];
    }
    if (diagonal_varies && !(file->row_labels.count && file->column_labels.count))
        return wm_fail(err, WM_INVALID_INPUT, file->name,
                       "is ambiguous: it is a triangle with distances on its diagonal, so a city may be missing; put 0 "
                       "on the diagonal, or label the rows and the columns");
    return WM_OK;
}

/* A bare array is coordinates if a metric comes with it, or if it is shaped like points and not like a matrix. */
static wm_status interpret(wm_readings *readings, wm_reading *file, wm_arena *arena, wm_error *err)
{
    const size_t rows = file->value.array.shape[0], columns = file->value.array.shape[1];
    const bool like_points =
        wm_readings_find(readings, "metric") || (rows != columns && (columns == 2 || columns == 3));
    if (file->bare && like_points)
        file->name = "coordinates";
    if (strcmp(file->name, "distances") == 0) {
        WM_TRY(check_orders(file, arena, err));
        WM_TRY(mirror_chart(file, err));
        file->row_labels = file->row_labels.count ? file->row_labels : file->column_labels;
    } else if (is_numbered_list(file)) {
        WM_TRY(label_rows_by(file, 0, arena, err));
        WM_TRY(pick_columns(file, (const int[]){1, 2}, 2, arena, err));
    }
    return WM_OK;
}

wm_status wm_sheet_adopt(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    wm_reading *matrix = wm_readings_find(readings, "distances"), *points = wm_readings_find(readings, "coordinates");
    wm_reading *file = matrix ? matrix : points;
    if (!file || (matrix && points) || file->value.kind != WM_ARRAY || file->value.array.rank != 2)
        return WM_OK;
    bool named = false;
    WM_TRY(pick_named(readings, file, &named, arena, err));
    if (!named)
        WM_TRY(interpret(readings, file, arena, err));
    if (file->row_labels.count == file->value.array.shape[0] && file->row_labels.count > 0)
        readings->items[readings->count++] =
            (wm_reading){.name = "labels", .value = {.kind = WM_TEXTS, .texts = file->row_labels}};
    return WM_OK;
}
