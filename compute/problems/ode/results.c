/* What the host does with the integrated sets: words for those that failed, and tables for the rest. */
#include "compute/core/picture_sets.h"
#include "compute/integrator/ensemble.h"
#include "compute/problems/ode/ode.h"

#include <stdio.h>

static const wm_ode_plan *plan_of(const wm_ode_input *in)
{
    return &((const wm_ode_product *)in->compiled.product)->plan;
}

/* What the table calls the set, or nothing. */
static const char *label_of(const wm_ode_input *in, size_t set)
{
    for (size_t i = 0; in->parameters.kind == WM_TABLE && i < in->parameters.table.width; i++)
        if (wm_column_is_text(&in->parameters.table.columns[i]))
            return in->parameters.table.columns[i].texts.items[set];
    return "";
}

void wm_ode_describe_set(const wm_ode_input *in, size_t set, wm_ode_failure failure, char *text, size_t room)
{
    char cause[200];
    const char *label = label_of(in, set);
    wm_ode_describe_failure(plan_of(in), failure, cause, sizeof cause);
    snprintf(text, room, "set %zu%s%.60s%s %s", set, *label ? " (" : "", label, *label ? ")" : "", cause);
}

/* Moves the rows of the sets that are kept to the front. */
static void keep_rows(double *rows, size_t row_doubles, const wm_array *kept)
{
    const int64_t *sets = kept->data;
    for (size_t i = 0; i < kept->shape[0]; i++)
        if ((size_t)sets[i] != i)
            memcpy(rows + i * row_doubles, rows + (size_t)sets[i] * row_doubles, row_doubles * sizeof *rows);
}

static wm_status keep_sets(wm_run *run, wm_value *value, const wm_array *kept, wm_error *err)
{
    wm_array *array = &value->array;
    if (value->kind != WM_ARRAY || array->shape[0] == kept->shape[0])
        return WM_OK;
    WM_TRY(wm_run_fetch(run, array, err));
    keep_rows(array->data, wm_array_count(array) / array->shape[0], kept);
    array->shape[0] = kept->shape[0];
    return WM_OK;
}

static wm_status write_drawn(wm_run *run, wm_texts names, const wm_array *drawn, const wm_array *kept, wm_value *table,
                             wm_error *err)
{
    wm_column *columns;
    WM_TRY_ALLOC(&run->arena, columns, names.count, err);
    WM_TRY(wm_run_fetch(run, drawn, err));
    for (size_t i = 0; i < names.count; i++) {
        double *values = (double *)drawn->data + i * drawn->shape[1];
        keep_rows(values, 1, kept);
        columns[i] = (wm_column){names.items[i], {WM_FLOAT64, 1, {kept->shape[0]}, values}};
    }
    *table = wm_table_value((wm_table){kept->shape[0], names.count, columns});
    return WM_OK;
}

/* Its columns are views of `values`. An output that is asked for twice has one, and one called `set` or `time` has
 * another header. */
static wm_status write_series(wm_run *run, const wm_array *kept, wm_ode_output *out, wm_error *err)
{
    const wm_texts names = out->names.texts;
    const size_t samples = out->times.array.shape[0];
    wm_column *columns;
    WM_TRY_ALLOC(&run->arena, columns, 2 + names.count, err);
    columns[0] = (wm_column){"set", *kept, .repeat = samples};
    columns[1] = (wm_column){"time", out->times.array};
    wm_table series = {kept->shape[0] * samples, 2, columns};
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        name = strcmp(name, "set") == 0 ? "set (output)" : strcmp(name, "time") == 0 ? "time (output)" : name;
        if (!wm_table_column(&series, name))
            columns[series.width++] = (wm_column){name, out->values.array, .stride = names.count, .offset = i};
    }
    out->series = wm_table_value(series);
    return WM_OK;
}

static wm_status name_sets(wm_run *run, const wm_ode_input *in, const wm_array *kept, wm_value *names, wm_error *err)
{
    const char **items;
    WM_TRY_ALLOC(&run->arena, items, kept->shape[0], err);
    for (size_t i = 0; i < kept->shape[0]; i++)
        if (!(items[i] = wm_arena_text(&run->arena, wm_span_of(label_of(in, (size_t)wm_array_get(kept, i))), err)))
            return WM_UNAVAILABLE;
    *names = (wm_value){WM_TEXTS, .texts = {items, kept->shape[0]}};
    return WM_OK;
}

static wm_status write_swept(wm_run *run, const wm_ode_input *in, const wm_array *kept, wm_ode_output *out,
                             wm_error *err)
{
    const wm_texts names = ((const wm_ode_product *)in->compiled.product)->columns;
    const size_t sets = kept->shape[0];
    if (names.count == 0 || sets * names.count > WM_ODE_MOST_SWEPT_VALUES)
        return WM_OK;
    double *values;
    WM_TRY_ALLOC(&run->arena, values, names.count * sets, err);
    out->swept_names = (wm_value){WM_TEXTS, .texts = names};
    out->swept = wm_array_value((wm_array){WM_FLOAT64, 2, {names.count, sets}, values});
    for (size_t i = 0; i < names.count; i++, values += sets) {
        const wm_column *given = wm_table_column(&in->parameters.table, names.items[i]);
        for (size_t row = 0; row < sets; row++)
            values[row] = wm_array_get(&given->numbers, wm_column_index(given, (size_t)wm_array_get(kept, row)));
    }
    return WM_OK;
}

wm_status wm_ode_finish_outputs(wm_run *run, const wm_ode_input *in, const wm_ode_failure *failures,
                                const wm_value *drawn, wm_ode_output *out, wm_error *err)
{
    const wm_ode_plan *plan = plan_of(in);
    wm_array kept = {WM_INT64, 1, {(size_t)in->sets.integer}};
    WM_TRY(wm_array_alloc(&kept, &run->arena, err));
    kept.shape[0] = 0;
    for (int64_t set = 0; set < in->sets.integer; set++)
        if (!failures || failures[set].cause == WM_ODE_SUCCEEDED)
            ((int64_t *)kept.data)[kept.shape[0]++] = set;
    if (in->on_failure.choice == WM_ODE_SKIP)
        out->kept = wm_array_value(kept);
    out->names = (wm_value){WM_TEXTS, .texts = plan->output_names};
    out->times_header = in->times_header;
    if (*plan->time_unit)
        out->time_unit = wm_text(plan->time_unit);
    WM_TRY(keep_sets(run, &out->final, &kept, err));
    WM_TRY(keep_sets(run, &out->values, &kept, err));
    if (drawn->kind == WM_ARRAY)
        WM_TRY(write_drawn(run, plan->drawn_names, &drawn->array, &kept, &out->drawn, err));
    if (kept.shape[0] > 1 && kept.shape[0] <= WM_MOST_LISTED_SETS)
        WM_TRY(name_sets(run, in, &kept, &out->set_names, err));
    if (kept.shape[0] > 1 && in->keep.choice != WM_ODE_KEEP_SUMMARY)
        WM_TRY(write_swept(run, in, &kept, out, err));
    return out->values.kind == WM_ARRAY ? write_series(run, &kept, out, err) : WM_OK;
}
