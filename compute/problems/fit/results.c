#include "compute/problems/fit/results.h"

#include "compute/core/picture_sets.h"

/* A smooth curve has about so many times, unless all the curves together would then have more points than the second.
 */
enum { SMOOTH_TIMES = 200, MOST_SMOOTH_POINTS = 60000 };

static wm_column text_column(const char *name, const char **texts, size_t count)
{
    return (wm_column){name, .texts = {texts, count}};
}

static wm_column real_column(const char *name, double *numbers, size_t count)
{
    return (wm_column){name, {WM_FLOAT64, 1, {count}, numbers}};
}

/* The estimates go in the order of the table of unknowns, and then of the curves. */
static void order_estimates(const wm_fit_problem *p, size_t *places)
{
    const wm_fit_unknowns *u = &p->unknowns;
    for (uint32_t row = 0; row < (uint32_t)u->count; row++)
        for (int j = 0; j < u->count; j++)
            for (size_t curve = 0; u->items[j].row == row && curve < (j < u->each ? p->data.curve_count : 1); curve++)
                *places++ = wm_fit_place(u, p->data.curve_count, curve, j);
}

static wm_status write_table(wm_run *run, const wm_fit_uncertainty *u, const size_t *places, wm_value *table,
                             wm_error *err)
{
    const wm_fit_problem *p = u->problem;
    const size_t count = u->count;
    const char **names, **curves;
    double *values;
    wm_column *columns;
    WM_TRY_ALLOC(&run->arena, names, count, err);
    WM_TRY_ALLOC(&run->arena, curves, count, err);
    WM_TRY_ALLOC(&run->arena, values, 4 * count, err);
    WM_TRY_ALLOC(&run->arena, columns, 6, err);
    double *errors = values + count, *lows = errors + count, *highs = lows + count;
    for (size_t i = 0; i < count; i++) {
        const int j = wm_fit_unknown_at(&p->unknowns, p->data.curve_count, places[i]);
        names[i] = p->unknowns.items[j].name;
        curves[i] = j < p->unknowns.each ? p->data.curves[places[i] / (size_t)p->unknowns.each].name : "";
        values[i] = u->best->values[places[i]];
        errors[i] = u->errors[places[i]];
        lows[i] = values[i] - u->t_quantile * errors[i];
        highs[i] = values[i] + u->t_quantile * errors[i];
    }
    const wm_column all[] = {text_column("name", names, count),   text_column("curve", curves, count),
                             real_column("value", values, count), real_column("std_error", errors, count),
                             real_column("low", lows, count),     real_column("high", highs, count)};
    *table = wm_table_value((wm_table){count, WM_COUNT(all), memcpy(columns, all, sizeof all)});
    return WM_OK;
}

wm_status wm_fit_write_estimates(wm_run *run, const wm_fit_uncertainty *uncertainty, wm_fit_output *out, wm_error *err)
{
    const wm_fit_problem *p = uncertainty->problem;
    const size_t count = uncertainty->count;
    size_t *places;
    WM_TRY_ALLOC(&run->arena, places, count, err);
    order_estimates(p, places);
    WM_TRY(write_table(run, uncertainty, places, &out->estimates, err));
    double *correlation = wm_run_output(run, &out->correlation, (wm_array){WM_FLOAT64, 2, {count, count}}, err);
    if (!correlation)
        return WM_UNAVAILABLE;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < count; b++)
            correlation[a * count + b] = wm_fit_correlation(uncertainty, places[a], places[b]);
        if (a % 128 == 127)
            WM_TRY(wm_run_yield(run, err));
    }

    /* The best may have been pieced together from several starts, none of which reached it alone. */
    int64_t agreeing = 0;
    for (size_t start = 0; start < p->starts; start++)
        agreeing += wm_fit_start_agrees(uncertainty, start, 0);
    out->starts_agreeing = wm_integer(WM_MAX(agreeing, 1));
    out->rss = wm_real(uncertainty->rss / p->data.scale / p->data.scale);
    out->points = wm_integer((int64_t)p->data.point_count);
    return WM_OK;
}

wm_status wm_fit_write_legend(wm_run *run, const wm_fit_data *data, wm_texts conditions, wm_value *legend,
                              wm_error *err)
{
    const size_t count = data->curve_count;
    if (count < 2 || count > WM_MOST_LISTED_SETS || conditions.count == 0)
        return WM_OK;
    const char *names[WM_MOST_LISTED_SETS];
    for (size_t curve = 0; curve < count; curve++) {
        names[curve] = data->curves[curve].name;
        if (strchr(names[curve], '='))
            return WM_OK;
    }
    wm_swept_constant *constants;
    double *values;
    WM_TRY_ALLOC(&run->arena, constants, conditions.count, err);
    WM_TRY_ALLOC(&run->arena, values, conditions.count * count, err);
    for (size_t i = 0; i < conditions.count; i++, values += count) {
        for (size_t curve = 0; curve < count; curve++)
            values[curve] = data->curves[curve].conditions[i];
        constants[i] = (wm_swept_constant){conditions.items[i], .values = values};
    }
    const wm_picture_sets curves = {count, .constants = constants, conditions.count, "curve", {names, count}};
    *legend = (wm_value){WM_TEXTS};
    return wm_picture_sets_legend(&curves, &legend->texts, &run->arena, err);
}

wm_status wm_fit_write_points(wm_run *run, const wm_fit_problem *problem, double *fitted, bool with_observed,
                              wm_value *table, wm_error *err)
{
    const wm_fit_data *data = &problem->data;
    const char **curves, **names;
    double *times, *observed;
    wm_column *columns;
    size_t rows = 0, width = 0;
    WM_TRY_ALLOC(&run->arena, curves, data->point_count, err);
    WM_TRY_ALLOC(&run->arena, names, data->point_count, err);
    WM_TRY_ALLOC(&run->arena, times, data->point_count, err);
    WM_TRY_ALLOC(&run->arena, observed, data->point_count, err);
    WM_TRY_ALLOC(&run->arena, columns, 5, err);
    for (const wm_fit_curve *curve = data->curves; curve < data->curves + data->curve_count; curve++) {
        for (size_t i = curve->first_point; i < curve->first_point + curve->points; i++) {
            curves[rows] = curve->name;
            names[rows] = problem->plan->output_names.items[data->points[i].output];
            times[rows] = data->times[curve->first_time + data->points[i].sample];
            observed[rows] = data->points[i].observed;
            fitted[rows] = fitted[i];
            rows += isfinite(fitted[i]) != 0;
        }
    }
    columns[width++] = text_column("curve", curves, rows);
    columns[width++] = text_column("name", names, rows);
    columns[width++] = real_column("time", times, rows);
    if (with_observed)
        columns[width++] = real_column("observed", observed, rows);
    columns[width++] = real_column("fitted", fitted, rows);
    if (rows > 0)
        *table = wm_table_value((wm_table){rows, width, columns});
    return WM_OK;
}

/* Into how many parts each gap between the curve's times is cut. */
static uint32_t parts_of(const wm_fit_problem *p, const wm_fit_curve *curve)
{
    const size_t allowed = MOST_SMOOTH_POINTS / p->data.curve_count / p->plan->output_names.count;
    return (uint32_t)WM_MAX(WM_MIN(allowed, SMOOTH_TIMES) / curve->times, 1);
}

wm_fit_data wm_fit_filled_in_counts(const wm_fit_problem *problem)
{
    wm_fit_data counts = {.curve_count = problem->data.curve_count};
    for (const wm_fit_curve *curve = problem->data.curves; curve < problem->data.curves + counts.curve_count; curve++) {
        const wm_fit_point *points = problem->data.points + curve->first_point;
        const size_t times = (size_t)curve->times * parts_of(problem, curve) + 1;
        counts.time_count += times;
        for (size_t i = 0; i < curve->points; i++)
            counts.point_count += i == 0 || points[i].output != points[i - 1].output ? times : 0;
    }
    return counts;
}

/* A model with states is shown from their start, even if the first reading came later. */
wm_status wm_fit_fill_in_times(wm_fit_problem *problem, wm_arena *arena, wm_error *err)
{
    const wm_fit_data *data = &problem->data, most = wm_fit_filled_in_counts(problem);
    wm_fit_data filled = {.curve_count = data->curve_count, .scale = data->scale, .last_time = data->last_time};
    WM_TRY_ALLOC(arena, filled.curves, filled.curve_count, err);
    WM_TRY_ALLOC(arena, filled.times, most.time_count, err);
    WM_TRY_ALLOC(arena, filled.points, most.point_count, err);
    for (size_t c = 0; c < data->curve_count; c++) {
        const wm_fit_curve *from = &data->curves[c];
        const double *times = data->times + from->first_time;
        const wm_fit_point *points = data->points + from->first_point;
        const uint32_t parts = parts_of(problem, from), first_time = (uint32_t)filled.time_count,
                       first_point = (uint32_t)filled.point_count;
        double before = problem->plan->layout.states > 0 ? problem->t_start : times[0];
        for (uint32_t i = 0; i < from->times; before = times[i++])
            for (uint32_t part = 0; times[i] > before && part < parts; part++)
                filled.times[filled.time_count++] = before + (times[i] - before) * part / parts;
        filled.times[filled.time_count++] = before;
        const uint32_t count = (uint32_t)filled.time_count - first_time;
        for (size_t i = 0; i < from->points; i++)
            for (uint32_t sample = 0; (i == 0 || points[i].output != points[i - 1].output) && sample < count; sample++)
                filled.points[filled.point_count++] = (wm_fit_point){.sample = sample, points[i].output};
        filled.curves[c] = (wm_fit_curve){from->name, from->conditions, first_time,
                                          count,      first_point,      (uint32_t)filled.point_count - first_point,
                                          from->size};
    }
    problem->data = filled;
    return WM_OK;
}
