/* The user's own reaction network or differential equations: the fields, their checks, and the estimate. */
#include "compute/problems/ode/ode.h"

#include "compute/core/times.h"
#include "compute/core/words.h"
#include "compute/formula/model/read.h"
#include "compute/integrator/ensemble.h"
#include "compute/problems/ode/summary.h"

#include <strings.h>

typedef wm_ode_input input;
typedef wm_ode_output output;

enum { MOST_SAMPLES = 1000000, MOST_OUTPUTS = 10000 };

static const double LONGEST_TIME = 1e200;

static const wm_field set_columns[] = {
    {"name", .kind = WM_TEXT, .help = "a label for the set, which messages and pictures use"},
    {"id", .kind = WM_TEXT, .help = "the same"},
    {0},
};

static const wm_field inputs[] = {
    {WM_FIELD(input, model, WM_TEXT), .flags = WM_REQUIRED | WM_MAIN | WM_LONG_TEXT | WM_SOURCE,
     WM_AT_MOST(WM_MOST_SBML_BYTES),
     .help = "reactions, differential equations and events, as text in a subset of Antimony or as SBML"},
    {WM_FIELD(input, parameters, WM_TABLE), .flags = WM_OTHER_COLUMNS, .columns = set_columns,
     .help = "a row for each set; each column names a constant or a state, and replaces its value at the start"},
    {WM_FIELD(input, t_end, WM_REAL), WM_RANGE(-LONGEST_TIME, LONGEST_TIME),
     .help = "the last time; required unless times is given"},
    {WM_FIELD(input, samples, WM_INTEGER), WM_PRESET(101), WM_RANGE(2, MOST_SAMPLES),
     .help = "how many evenly spaced times, from t_start to t_end"},
    {WM_FIELD(input, times, WM_ARRAY), .ranks = WM_RANK(1), WM_RANGE(-LONGEST_TIME, LONGEST_TIME),
     .help = "times that never fall, in place of t_end and samples"},
    {WM_FIELD(input, t_start, WM_REAL), WM_PRESET(0), WM_RANGE(-LONGEST_TIME, LONGEST_TIME),
     .help = "the time of the starting values"},
    {WM_FIELD(input, outputs, WM_TEXT), .flags = WM_WORDS | WM_SOURCE,
     .help = "names of anything in the model, or amount(S) or concentration(S) of a species; left out, every state"},
    {WM_FIELD(input, sets, WM_INTEGER), WM_RANGE(1, WM_MOST_SUMMARISED_ROWS),
     .help = "how many sets to draw; left out, one, or the rows of parameters"},
    {WM_FIELD(input, seed, WM_INTEGER), WM_PRESET(0), WM_AT_LEAST(0),
     .help = "set k's draws depend only on this and on k"},
    {WM_FIELD(input, keep, WM_TEXT), .flags = WM_SOURCE, WM_PRESET(WM_ODE_KEEP_ALL),
     .choices = WM_CHOICES("all", "final", "summary"),
     .help = "final leaves out values and series; summary gives their mean and quantiles in their place"},
    {WM_FIELD(input, tolerance, WM_REAL), WM_PRESET(1e-6), WM_RANGE(1e-12, 1e-2),
     .help = "each state is right to 100 times this, as a share of the largest size that it reaches"},
    {WM_FIELD(input, method, WM_TEXT), .flags = WM_SOURCE, WM_PRESET(WM_ODE_AUTO),
     .choices = WM_CHOICES("auto", "explicit", "implicit"),
     .help = "changes the time taken, not the accuracy; auto turns implicit while a set is stiff"},
    {WM_FIELD(input, on_failure, WM_TEXT), WM_PRESET(WM_ODE_FAIL), .choices = WM_CHOICES("fail", "skip"),
     .help = "whether a set that blows up or cannot go on fails the job, or is left out"},
    {WM_FIELD(input, times_header, WM_TEXT), .flags = WM_HIDDEN | WM_CAPTION},
    {WM_FIELD(input, columns, WM_TEXTS), .flags = WM_HIDDEN | WM_SOURCE},
    {WM_FIELD(input, compiled, WM_PRODUCT), .flags = WM_HIDDEN},
    {0},
};

static const wm_field series_columns[] = {
    {"set", .kind = WM_INTEGER, .help = "the set, from 0"},
    {"time", .kind = WM_REAL, .help = "the time"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, times, WM_ARRAY), .ranks = WM_RANK(1), .help = "the T times"},
    {WM_FIELD(output, names, WM_TEXTS), .help = "the K outputs"},
    {WM_FIELD(output, values, WM_ARRAY), .flags = WM_MAIN, .ranks = WM_RANK(3),
     .help = "S sets by T times by K outputs, if keep is all"},
    {WM_FIELD(output, final, WM_ARRAY), .ranks = WM_RANK(2),
     .help = "S by K, at the last time; the main output unless keep is all"},
    {WM_FIELD(output, series, WM_TABLE), .flags = WM_OTHER_COLUMNS, .columns = series_columns,
     .help = "the values with a row for each set and time, and a column for each output, if keep is all"},
    {WM_FIELD(output, mean, WM_ARRAY), .ranks = WM_RANK(2), .help = "over the sets, T by K, if keep is summary"},
    {WM_FIELD(output, quantiles, WM_ARRAY), .ranks = WM_RANK(3),
     .help = "the 2.5, 25, 50, 75 and 97.5% points of the sets, 5 by T by K, if keep is summary"},
    {WM_FIELD(output, drawn, WM_TABLE), .flags = WM_OTHER_COLUMNS, .columns = (const wm_field[]){{0}},
     .help = "a row for each set, and a column for each name that the model draws"},
    {WM_FIELD(output, kept, WM_ARRAY), .ranks = WM_RANK(1), .dtype = WM_INT64,
     .help = "the sets that are in the outputs, if on_failure is skip"},
    {WM_FIELD(output, steps, WM_INTEGER), .help = "time steps accepted, over all sets"},
    {WM_FIELD(output, times_header, WM_TEXT), .flags = WM_HIDDEN},
    {WM_FIELD(output, time_unit, WM_TEXT), .flags = WM_HIDDEN},
    {WM_FIELD(output, set_names, WM_TEXTS), .flags = WM_HIDDEN},
    {WM_FIELD(output, swept_names, WM_TEXTS), .flags = WM_HIDDEN},
    {WM_FIELD(output, swept, WM_ARRAY), .flags = WM_HIDDEN, .ranks = WM_RANK(2)},
    {0},
};

/* The model is compiled for the table's headers, and not for its cells, so they are a source of their own. */
static wm_status adopt(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    const wm_reading *parameters = wm_readings_find(readings, "parameters");
    if (!parameters || parameters->value.kind != WM_TABLE)
        return WM_OK;
    wm_reading columns = {"columns", {WM_TEXTS}};
    WM_TRY(wm_table_number_names(&parameters->value.table, NULL, &columns.value.texts, arena, err));
    return wm_readings_add(readings, columns, arena, err);
}

static bool is_label(const char *header)
{
    return strcasecmp(header, "name") == 0 || strcasecmp(header, "id") == 0;
}

/* A column of numbers called `id` or `name` labels the sets, unless the model has that name. */
static wm_status choose_columns(const wm_value *headers, const wm_model *model, wm_texts *columns, wm_arena *arena,
                                wm_error *err)
{
    const wm_texts all = headers->kind == WM_TEXTS ? headers->texts : (wm_texts){0};
    const char **items;
    WM_TRY_ALLOC(arena, items, all.count, err);
    *columns = (wm_texts){items};
    for (size_t i = 0; i < all.count; i++)
        if (!is_label(all.items[i]) || wm_model_find(model, wm_span_of(all.items[i])) != WM_NONE)
            items[columns->count++] = all.items[i];
    return WM_OK;
}

static wm_status find_label_like_names(const wm_model *model, wm_texts *names, wm_arena *arena, wm_error *err)
{
    const char **items;
    WM_TRY_ALLOC(arena, items, 4 + 16, err); /* the two words in every letter case */
    *names = (wm_texts){items};
    for (uint32_t i = 0; i < WM_SYMBOL_COUNT(model); i++)
        if (is_label(wm_symbol_name(model, i)) &&
            !(items[names->count++] = wm_arena_text(arena, wm_span_of(wm_symbol_name(model, i)), err)))
            return WM_UNAVAILABLE;
    return WM_OK;
}

static wm_status prepare(const void *sources, const void **made, wm_poller *poller, wm_arena *scratch, wm_arena *arena,
                         wm_error *err)
{
    const input *in = sources;
    wm_ode_product *product;
    WM_TRY_ALLOC(arena, product, 1, err);
    *made = product;
    wm_model *model = NULL;
    wm_ode_request request = {.columns_field = "parameters",
                              .outputs_field = "outputs",
                              .method = in->method.choice,
                              .interpolates = in->keep.choice != WM_ODE_KEEP_FINAL};
    WM_TRY(wm_model_read(&model, "model", wm_span_of(in->model.text), poller, scratch, err));
    WM_TRY(wm_field_split_words("outputs", &in->outputs, MOST_OUTPUTS, &request.outputs, scratch, err));
    WM_TRY(choose_columns(&in->columns, model, &product->columns, arena, err));
    WM_TRY(find_label_like_names(model, &product->label_like_names, arena, err));
    request.columns = product->columns;
    return wm_ode_plan_of(&product->plan, model, &request, poller, scratch, arena, err);
}

static wm_status check_times(input *in, wm_error *err)
{
    const double start = in->t_start.real;
    WM_TRY(wm_times_check(&in->times, &in->t_end, &in->samples, MOST_SAMPLES, err));
    if (!in->times.given)
        return in->t_end.real > start
                   ? WM_OK
                   : wm_fail(err, WM_INVALID_INPUT, "t_end", "must be after t_start, which is %.15g, not %.15g", start,
                             in->t_end.real);
    const double first = wm_array_get(&in->times.array, 0);
    return first >= start ? WM_OK
                          : wm_fail(err, WM_INVALID_INPUT, "times", "begin at %.15g, before t_start, which is %.15g",
                                    first, start);
}

static wm_status check_sets(input *in, wm_error *err)
{
    const bool has_table = in->parameters.kind == WM_TABLE;
    const size_t rows = has_table ? in->parameters.table.rows : 1;
    if (has_table && in->sets.given && (size_t)in->sets.integer != rows)
        return wm_fail(err, WM_INVALID_INPUT, "sets", "is %lld, but parameters has %zu rows, and each row is a set",
                       (long long)in->sets.integer, rows);
    if (rows > WM_MOST_SUMMARISED_ROWS)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "parameters", "may have at most %d rows", WM_MOST_SUMMARISED_ROWS);
    if (!in->sets.given)
        in->sets = wm_integer((int64_t)rows);

    /* A constant called `id` with a word among its cells would otherwise be taken for labels, and keep its own value.
     */
    const wm_understood *file = in->parameters.understood;
    for (size_t i = 0; file && i < file->column_count; i++) {
        const wm_column *column = wm_table_column(&in->parameters.table, file->columns[i].ours);
        const wm_texts names = ((const wm_ode_product *)in->compiled.product)->label_like_names;
        for (size_t k = 0; column && wm_column_is_text(column) && k < names.count; k++)
            if (strcmp(names.items[k], file->columns[i].theirs) == 0)
                return wm_fail(err, WM_INVALID_INPUT, "parameters",
                               "the column %s is a name in the model, so each of its cells must be a number",
                               names.items[k]);
    }
    return WM_OK;
}

size_t wm_ode_batch_of(const wm_ode_input *in)
{
    const wm_ode_plan *plan = &((const wm_ode_product *)in->compiled.product)->plan;
    const size_t sets = (size_t)in->sets.integer;
    return in->keep.choice == WM_ODE_KEEP_SUMMARY
               ? wm_summary_batch(sets, (size_t)in->samples.integer * plan->output_names.count)
               : sets;
}

static void estimate(const input *in, const wm_ode_plan *plan, wm_cost *cost)
{
    const double sets = (double)in->sets.integer, samples = (double)in->samples.integer, width = plan->layout.outputs;
    const double table_bytes = wm_value_stored_bytes(&in->parameters);
    double names_bytes = 0;
    for (size_t i = 0; i < plan->output_names.count + plan->drawn_names.count; i++)
        names_bytes += 200 + 3 * (double)strlen(i < plan->output_names.count
                                                    ? plan->output_names.items[i]
                                                    : plan->drawn_names.items[i - plan->output_names.count]);
    const double input_bytes = 2 * table_bytes + 8 * samples + (double)strlen(in->model.text) + 2 * names_bytes;
    const double swept_bytes = fmin(table_bytes, 8.0 * WM_ODE_MOST_SWEPT_VALUES);
    const double least_bytes =
        input_bytes + swept_bytes + 8 * (sets * (width + plan->layout.drawn_values + 1) + samples);
    const double values_bytes = in->keep.choice == WM_ODE_KEEP_ALL ? 8 * sets * samples * width : 0;
    const double failures_bytes = sets * sizeof(wm_ode_failure);
    *cost = (wm_cost){.host_bytes = least_bytes + values_bytes + failures_bytes,
                      .stored_bytes = least_bytes + values_bytes};
    wm_ensemble_add_cost(plan, sets, (double)wm_ode_batch_of(in), in->keep.choice == WM_ODE_KEEP_FINAL ? 1 : samples,
                         cost);
    cost->cpu_s = fmax(cost->cpu_s, WM_ENSEMBLE_LEAST_CPU_S);
    if (in->keep.choice == WM_ODE_KEEP_SUMMARY)
        wm_summary_add_cost((size_t)sets, (size_t)(samples * width), cost);
    if (in->keep.choice != WM_ODE_KEEP_FINAL)
        cost->smaller = (wm_smaller_job){"keep",
                                         in->keep.choice == WM_ODE_KEEP_ALL
                                             ? "keep=summary or keep=final leaves out each set's values"
                                             : "keep=final needs no room to sort the sets",
                                         least_bytes + failures_bytes, cost->device_bytes};
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    input *in = values;
    const wm_ode_product *product = in->compiled.product;
    WM_TRY(check_times(in, err));
    WM_TRY(check_sets(in, err));
    estimate(in, &product->plan, cost);
    return WM_OK;
}

const wm_problem wm_ode = {
    .name = "ode",
    .summary =
        "Your own reaction network or differential equations, as text or SBML, for one set of constants or millions",
    .example =
        "{\"model\": \"S + I -> 2 I; beta*S*I\\nI -> R; gamma*I\\nS = 990; I = 10; R = 0\\nbeta = 3e-4; gamma = 0.1\", "
        "\"t_end\": 160, \"samples\": 41}",
    .inputs = inputs,
    .outputs = outputs,
    .adopt = adopt,
    .prepare = prepare,
    .check = check,
    .solve = wm_ode_solve,
    .picture = wm_ode_picture,
};
