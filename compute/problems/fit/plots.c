/* The pictures of a fit: the data as points under the fitted curves, and the correlation of the estimates. */
#include "compute/core/common.h"
#include "compute/core/picture_sets.h"
#include "compute/problems/fit/fields.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Reads `fitted` or `smooth` a series at a time. A series is a run of rows with one curve and one name. */
typedef struct {
    const wm_column *curve, *name, *time, *fitted;
    size_t rows;
    size_t first, end; /* the rows of the series that it is at */
} series_reader;

static series_reader open_table(const wm_value *value)
{
    const wm_table *table = &value->table;
    if (value->kind != WM_TABLE)
        return (series_reader){0};
    return (series_reader){wm_table_column(table, "curve"), wm_table_column(table, "name"),
                           wm_table_column(table, "time"), wm_table_column(table, "fitted"), table->rows};
}

static const char *text_at(const wm_column *column, size_t row)
{
    return column->texts.items[wm_column_index(column, row)];
}

static double number_at(const wm_column *column, size_t row)
{
    return wm_array_get(&column->numbers, wm_column_index(column, row));
}

/* Whether this row of `a` has the curve and the name of the series that `b` is at. */
static bool belongs_to(const series_reader *a, size_t row, const series_reader *b)
{
    return strcmp(text_at(a->curve, row), text_at(b->curve, b->first)) == 0 &&
           strcmp(text_at(a->name, row), text_at(b->name, b->first)) == 0;
}

/* Returns false, and is then at no rows, if there is no more. */
static bool next_series(series_reader *r)
{
    r->first = r->end;
    while (r->end < r->rows && belongs_to(r, r->end, r))
        r->end++;
    return r->first < r->rows;
}

/* Room for the points of all the series, which take it in turn. */
typedef struct {
    double *x, *y;
    size_t count;
} point_list;

/* A value that is missing or infinite has no place in the picture. */
static void add_point(point_list *list, double x, double y)
{
    list->x[list->count] = x;
    list->y[list->count] = y;
    list->count += isfinite(y) != 0;
}

static wm_picture_points points_from(const point_list *list, size_t first)
{
    return (wm_picture_points){list->x + first, list->y + first, list->count - first};
}

static wm_picture_points add_measured(point_list *list, const series_reader *fitted, const wm_column *observed)
{
    const size_t first = list->count;
    for (size_t row = fitted->first; row < fitted->end; row++)
        add_point(list, number_at(fitted->time, row), number_at(observed, row));
    return points_from(list, first);
}

/* The line goes through the model's values in both tables, so it is right at each point however those crowd together.
 */
static wm_picture_points add_line(point_list *list, series_reader fitted, series_reader smooth)
{
    const size_t first = list->count;
    while (fitted.first < fitted.end || smooth.first < smooth.end) {
        const bool is_smooth_next =
            fitted.first == fitted.end ||
            (smooth.first < smooth.end && number_at(smooth.time, smooth.first) < number_at(fitted.time, fitted.first));
        series_reader *next = is_smooth_next ? &smooth : &fitted;
        add_point(list, number_at(next->time, next->first), number_at(next->fitted, next->first));
        next->first++;
    }
    return points_from(list, first);
}

/* Texts in the order in which they first came. */
typedef struct {
    const char **items;
    size_t count;
} name_list;

/* Adds the name if it is new. Each curve has its names in the same order, so the search begins at the last one found.
 */
static size_t place_of(name_list *names, const char *name, size_t last_found)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[(last_found + i) % names->count], name) == 0)
            return (last_found + i) % names->count;
    names->items[names->count] = name;
    return names->count++;
}

/* What the file calls the column of this name, if that says more. */
static const char *label_of(const wm_fit_output *out, const char *name, const char *otherwise)
{
    const wm_texts pairs = out->column_labels.kind == WM_TEXTS ? out->column_labels.texts : (wm_texts){0};
    for (size_t i = 0; i + 1 < pairs.count; i += 2)
        if (strcmp(pairs.items[i], name) == 0)
            return pairs.items[i + 1];
    return otherwise;
}

static wm_status find_series(const wm_fit_output *out, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    series_reader fitted = open_table(&out->fitted), smooth = open_table(&out->smooth);
    const wm_column *observed = wm_table_column(&out->fitted.table, "observed");
    size_t count = 0;
    for (series_reader counter = fitted; next_series(&counter);)
        count++;
    wm_picture_series *series;
    name_list curves = {0}, names = {0};
    point_list points = {0};
    WM_TRY_ALLOC(arena, series, count, err);
    WM_TRY_ALLOC(arena, curves.items, count, err);
    WM_TRY_ALLOC(arena, names.items, count, err);
    WM_TRY_ALLOC(arena, points.x, 2 * fitted.rows + smooth.rows, err);
    WM_TRY_ALLOC(arena, points.y, 2 * fitted.rows + smooth.rows, err);
    for (size_t i = 0, quantity = 0; next_series(&fitted); i++) {
        const char *curve = text_at(fitted.curve, fitted.first);
        if (curves.count == 0 || strcmp(curve, curves.items[curves.count - 1]) != 0)
            curves.items[curves.count++] = curve;
        quantity = place_of(&names, text_at(fitted.name, fitted.first), quantity);
        while (next_series(&smooth) && !belongs_to(&smooth, smooth.first, &fitted))
            continue;
        series[i] = (wm_picture_series){curves.count - 1, quantity, add_measured(&points, &fitted, observed)};
        series[i].line = add_line(&points, fitted, smooth);
    }
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = label_of(out, names.items[i], names.items[i]);
    picture->series = series;
    picture->series_count = count;
    const bool has_legend = out->legend.kind == WM_TEXTS && out->legend.texts.count == curves.count;
    picture->curve_labels = has_legend ? out->legend.texts : (wm_texts){curves.items, curves.count};
    picture->line_labels = (wm_texts){names.items, names.count};
    return WM_OK;
}

/* Its title has what two models of the same data are compared by. */
static wm_status describe_curves(const wm_fit_output *out, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const size_t points = (size_t)out->points.integer, unknowns = out->estimates.table.rows;
    char title[120];
    snprintf(title, sizeof title, "fit: rss %.6g, %zu point%s, %zu unknown%s", out->rss.real, points,
             points == 1 ? "" : "s", unknowns, unknowns == 1 ? "" : "s");
    const char *time =
        wm_picture_label("time", out->time_unit.kind == WM_TEXT ? out->time_unit.text : NULL, arena, err);
    *picture = (wm_picture){.kind = WM_PICTURE_SERIES,
                            .title = wm_arena_text(arena, wm_span_of(title), err),
                            .x.label = label_of(out, "time", time),
                            .y.label = "value"};
    return time && picture->title ? find_series(out, picture, arena, err) : WM_UNAVAILABLE;
}

static wm_status describe_correlation(const wm_fit_output *out, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    const wm_table *estimates = &out->estimates.table;
    const wm_column *names = wm_table_column(estimates, "name"), *curves = wm_table_column(estimates, "curve");
    const char **labels;
    WM_TRY_ALLOC(arena, labels, estimates->rows, err);
    for (size_t row = 0; row < estimates->rows; row++) {
        const char *curve = text_at(curves, row);
        char label[256];
        snprintf(label, sizeof label, "%.120s%s%.120s", text_at(names, row), *curve ? ", " : "", curve);
        if (!(labels[row] = wm_arena_text(arena, wm_span_of(label), err)))
            return WM_UNAVAILABLE;
    }
    const wm_picture_axis axis = {"", .names = {labels, estimates->rows}};
    *picture = (wm_picture){.kind = WM_PICTURE_MAP,
                            .title = "fit: correlation of the estimates",
                            .values = out->correlation.array,
                            .x = axis,
                            .y = axis,
                            .colour_label = "correlation",
                            .signed_colours = true,
                            .colour_limit = 1};
    return WM_OK;
}

wm_status wm_fit_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    return (strcmp(name, "correlation") == 0 ? describe_correlation : describe_curves)(output, picture, arena, err);
}
