#include "compute/problems/fit/measurements.h"

#include "compute/core/number.h"

#include <stdlib.h>

enum { MOST_CELLS = 4000000, MOST_CURVES = 100000, MOST_NAME_BYTES = 60 };

typedef struct {
    const wm_fit_input *in;
    const wm_fit_product *product;
    wm_fit_data *data;
    const wm_table *table;
    const double *times;
    const char *const *labels; /* of the rows, in the long form; may be NULL */
    const double **conditions; /* a column for each, of `data` or of `curves` */
    const double **observed, **deviations;
    size_t outputs;
    uint32_t *rows, *samples; /* in order; and for each of those, which of its curve's times it has */
    wm_arena *arena;
} gatherer;

/* NULL if the table has no such column of numbers. */
static const double *numbers_of(const wm_table *table, const char *name)
{
    const wm_column *column = name ? wm_table_column(table, name) : NULL;
    return column && !wm_column_is_text(column) ? column->numbers.data : NULL;
}

static long long line_of(const gatherer *g, size_t row)
{
    return (long long)wm_array_get(&g->in->lines.array, row);
}

static int compare_reals(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_labels(const gatherer *g, uint32_t a, uint32_t b)
{
    return g->labels ? strcmp(g->labels[a], g->labels[b]) : 0;
}

static int compare_curves(const gatherer *g, uint32_t a, uint32_t b)
{
    int order = compare_labels(g, a, b);
    for (size_t i = 0; !order && g->in->observe.kind != WM_TEXT && i < g->product->conditions.count; i++)
        order = compare_reals(g->conditions[i][a], g->conditions[i][b]);
    return order;
}

static int compare_rows(const void *first, const void *second, void *context)
{
    const gatherer *g = context;
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    const int by_curve = compare_curves(g, a, b), by_time = compare_reals(g->times[a], g->times[b]);
    return by_curve ? by_curve : by_time ? by_time : compare_reals(a, b);
}

static wm_status add_point(gatherer *g, uint32_t place, uint32_t output, wm_error *err)
{
    const uint32_t row = g->rows[place];
    const double deviation = g->deviations[output] ? g->deviations[output][row] : 1;
    if (isnan(deviation))
        return wm_fail(err, WM_INVALID_INPUT, "data",
                       "row %lld has no value for %.60s, and only an observation may be missing", line_of(g, row),
                       g->product->deviations[output]);
    if (deviation <= 0)
        return wm_fail(err, WM_INVALID_INPUT, "data", "row %lld: %.60s is %g, but a standard deviation must be above 0",
                       line_of(g, row), g->product->deviations[output], deviation);
    g->data->deviation_count += g->deviations[output] != NULL;
    g->data->points[g->data->point_count++] =
        (wm_fit_point){g->observed[output][row], 1 / deviation, g->samples[place], output};
    return WM_OK;
}

/* Of the sorted rows from `first` to `end`, and with the conditions in row `source` of their table. */
static wm_status add_curve(gatherer *g, const char *name, uint32_t first, uint32_t end, size_t source,
                           double *conditions, wm_error *err)
{
    wm_fit_data *d = g->data;
    wm_fit_curve curve = {name, conditions, (uint32_t)d->time_count, .first_point = (uint32_t)d->point_count};
    for (size_t i = 0; i < g->product->conditions.count; i++)
        conditions[i] = g->conditions[i][source];
    for (uint32_t place = first; place < end; place++) {
        const double time = g->times[g->rows[place]];
        bool has_point = false;
        for (size_t output = 0; output < g->outputs; output++)
            has_point |= !isnan(g->observed[output][g->rows[place]]);
        if (has_point && (curve.times == 0 || time > d->times[d->time_count - 1])) {
            d->times[d->time_count++] = time;
            d->last_time = fmax(d->last_time, time);
            curve.times++;
        }
        g->samples[place] = curve.times - 1;
    }
    for (uint32_t output = 0; output < g->outputs; output++)
        for (uint32_t place = first; place < end; place++)
            if (!isnan(g->observed[output][g->rows[place]]))
                WM_TRY(add_point(g, place, output, err));
    curve.points = (uint32_t)d->point_count - curve.first_point;
    if (curve.points > 0)
        d->curves[d->curve_count++] = curve;
    else if (d->empty_count++ == 0)
        d->empty_curve = name;
    return WM_OK;
}

/* The table has only the columns that are to be used, and `curves` spells their names as it does. */
static wm_status gather_plate(gatherer *g, wm_error *err)
{
    const wm_table *listed = g->in->curves.kind == WM_TABLE ? &g->in->curves.table : NULL;
    const size_t count = listed ? listed->rows : g->table->width, width = g->product->conditions.count;
    double *conditions;
    WM_TRY_ALLOC(g->arena, g->data->curves, count, err);
    WM_TRY_ALLOC(g->arena, conditions, count * width, err);
    for (size_t i = 0; i < count; i++) {
        const wm_column *column = listed ? wm_table_column(g->table, wm_table_column(listed, "curve")->texts.items[i])
                                         : &g->table->columns[i];
        if (wm_column_is_text(column))
            return wm_fail(err, WM_INVALID_INPUT, "observe",
                           "makes each column of data a curve, but data has a column that names curves; for that form, "
                           "leave observe out, and call the column of readings %.60s",
                           g->in->observe.text);
        g->observed[0] = column->numbers.data;
        if (strcmp(column->name, "time") != 0)
            WM_TRY(add_curve(g, column->name, 0, (uint32_t)g->table->rows, i, conditions + i * width, err));
    }
    return WM_OK;
}

typedef struct {
    uint32_t earliest_row, first, end;
} row_run;

static int compare_runs(const void *a, const void *b)
{
    return compare_reals(((const row_run *)a)->earliest_row, ((const row_run *)b)->earliest_row);
}

/* Its label, and its conditions too unless the label tells it from the others. */
static const char *name_curve(const gatherer *g, row_run run, wm_error *err)
{
    const uint32_t row = g->rows[run.first];
    const bool is_label_shared = (run.first > 0 && compare_labels(g, row, g->rows[run.first - 1]) == 0) ||
                                 (run.end < g->table->rows && compare_labels(g, row, g->rows[run.end]) == 0);
    if (g->labels && !is_label_shared)
        return g->labels[row];
    wm_buffer name = {.meter = g->arena->meter};
    wm_buffer_text(&name, g->labels ? g->labels[row] : g->product->conditions.count ? "" : "all");
    for (size_t i = 0; i < g->product->conditions.count; i++) {
        char number[WM_NUMBER_BYTES];
        wm_buffer_text(&name, name.size ? ", " : "");
        wm_buffer_append(&name, g->product->conditions.items[i],
                         strnlen(g->product->conditions.items[i], MOST_NAME_BYTES));
        wm_buffer_text(&name, "=");
        wm_buffer_append(&name, number, (size_t)(wm_number_write(number, g->conditions[i][row]) - number));
    }
    const char *text = name.failed ? NULL : wm_arena_text(g->arena, (wm_span){name.data, name.size}, err);
    wm_buffer_free(&name);
    return text;
}

static wm_status gather_long_form(gatherer *g, wm_error *err)
{
    const size_t width = g->product->conditions.count;
    row_run *runs;
    double *conditions;
    size_t count = 0;
    WM_TRY_ALLOC(g->arena, runs, g->table->rows, err);
    for (uint32_t place = 0; place < g->table->rows; place++) {
        if (place == 0 || compare_curves(g, g->rows[place - 1], g->rows[place]) != 0)
            runs[count++] = (row_run){g->rows[place], place};
        runs[count - 1].earliest_row = WM_MIN(runs[count - 1].earliest_row, g->rows[place]);
        runs[count - 1].end = place + 1;
    }
    if (count > MOST_CURVES)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "data",
                       "has %zu curves, each with its own label or conditions, and may have %d", count, MOST_CURVES);
    qsort(runs, count, sizeof *runs, compare_runs);
    WM_TRY_ALLOC(g->arena, g->data->curves, count, err);
    WM_TRY_ALLOC(g->arena, conditions, count * width, err);
    for (size_t i = 0; i < g->outputs; i++) {
        g->observed[i] = numbers_of(g->table, g->product->plan.output_names.items[i]);
        g->deviations[i] = numbers_of(g->table, g->product->deviations[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = name_curve(g, runs[i], err);
        if (!name)
            return wm_fail_memory(err);
        WM_TRY(add_curve(g, name, runs[i].first, runs[i].end, runs[i].earliest_row, conditions + i * width, err));
    }
    return WM_OK;
}

static wm_status check_rows(const gatherer *g, bool has_conditions, wm_error *err)
{
    const double start = g->in->t_start.real;
    for (size_t row = 0; row < g->table->rows; row++) {
        if (!(g->times[row] >= start))
            return wm_fail(err, WM_INVALID_INPUT, "data", "row %lld has the time %.15g, before t_start, which is %.15g",
                           line_of(g, row), g->times[row], start);
        for (size_t i = 0; has_conditions && i < g->product->conditions.count; i++)
            if (isnan(g->conditions[i][row]))
                return wm_fail(err, WM_INVALID_INPUT, "data",
                               "row %lld has no value for the condition %.60s, and only an observation may be missing",
                               line_of(g, row), g->product->conditions.items[i]);
    }
    return WM_OK;
}

static void scale_weights(wm_fit_data *d)
{
    double largest = 0;
    for (size_t i = 0; i < d->point_count; i++)
        largest = fmax(largest, fabs(d->points[i].observed * d->points[i].weight));
    d->scale = isnormal(largest) ? ldexp(1, -ilogb(largest)) : 1;
    for (wm_fit_curve *curve = d->curves; curve < d->curves + d->curve_count; curve++) {
        wm_fit_point *first = d->points + curve->first_point;
        for (wm_fit_point *point = first; point < first + curve->points; point++) {
            point->weight *= d->scale;
            curve->size += point->observed * point->weight * (point->observed * point->weight);
        }
        curve->size = sqrt(curve->size);
    }
}

static size_t most_points(const wm_fit_input *in)
{
    const wm_fit_product *product = in->compiled.product;
    return in->data.table.rows *
           (in->observe.kind == WM_TEXT ? in->data.table.width - 1 : product->plan.output_names.count);
}

double wm_fit_data_bytes(const wm_fit_input *in)
{
    const wm_table *table = &in->data.table;
    return (double)most_points(in) * (sizeof(wm_fit_point) + sizeof(double)) +
           (double)table->rows * (sizeof(row_run) + 2 * sizeof(uint32_t)) + (double)table->width * 4 * sizeof(void *);
}

wm_status wm_fit_data_of(wm_fit_data *data, const wm_fit_input *in, wm_arena *arena, wm_error *err)
{
    const wm_fit_product *product = in->compiled.product;
    const wm_table *table = &in->data.table;
    const bool is_plate = in->observe.kind == WM_TEXT;
    const wm_column *labels = is_plate ? NULL : wm_table_column(table, "curve");
    if (wm_table_cells(table) > MOST_CELLS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "data", "has %zu cells, and may have %d", wm_table_cells(table),
                       MOST_CELLS);
    *data = (wm_fit_data){.last_time = in->t_start.real};
    gatherer g = {in,
                  product,
                  data,
                  table,
                  wm_table_column(table, "time")->numbers.data,
                  labels ? labels->texts.items : NULL,
                  .outputs = product->plan.output_names.count,
                  .arena = arena};
    WM_TRY_ALLOC(arena, g.conditions, product->conditions.count, err);
    WM_TRY_ALLOC(arena, g.observed, g.outputs, err);
    WM_TRY_ALLOC(arena, g.deviations, g.outputs, err);
    WM_TRY_ALLOC(arena, g.rows, table->rows, err);
    WM_TRY_ALLOC(arena, g.samples, table->rows, err);
    WM_TRY_ALLOC(arena, data->points, most_points(in), err);
    WM_TRY_ALLOC(arena, data->times, most_points(in), err);
    g.deviations[0] = NULL;
    for (size_t i = 0; i < product->conditions.count; i++)
        g.conditions[i] = numbers_of(is_plate ? &in->curves.table : table, product->conditions.items[i]);
    WM_TRY(check_rows(&g, !is_plate, err));
    for (uint32_t row = 0; row < table->rows; row++)
        g.rows[row] = row;
    qsort_r(g.rows, table->rows, sizeof *g.rows, compare_rows, &g);
    WM_TRY(is_plate ? gather_plate(&g, err) : gather_long_form(&g, err));
    if (data->point_count == 0)
        return wm_fail(err, WM_INVALID_INPUT, "data", "has no points: not one observation has a value");
    scale_weights(data);
    return WM_OK;
}
