/* The constants of a model that best explain measured curves: the fields, their checks, and the estimate. */
#include "compute/problems/fit/solve.h"
#include "compute/problems/fit/tables.h"

typedef wm_fit_input input;
typedef wm_fit_output output;

enum { MOST_STARTS = 1000000 };

static const wm_field inputs[] = {
    {WM_FIELD(input, model, WM_TEXT), .flags = WM_REQUIRED | WM_MAIN | WM_LONG_TEXT | WM_SOURCE,
     WM_AT_MOST(WM_MOST_SBML_BYTES), .help = "as for ode; it may have no states, and only := formulas of time"},
    {WM_FIELD(input, data, WM_TABLE), .flags = WM_REQUIRED | WM_FIT_DATA_FLAGS, .columns = wm_fit_data_columns,
     .help =
         "the readings. With observe, each other column is a curve; without, each names a state or a formula that was "
         "observed, its standard deviation as NAME_sd, or a constant that was varied"},
    {WM_FIELD(input, observe, WM_TEXT), .flags = WM_SOURCE,
     .help = "for a plate: what in the model each column of data measures"},
    {WM_FIELD(input, curves, WM_TABLE), .flags = WM_FIT_CURVE_FLAGS, .columns = wm_fit_curve_columns,
     .help = "for a plate: a row for each curve to use, and a column for each constant that differs between them; left "
             "out, all"},
    {WM_FIELD(input, unknowns, WM_TABLE), .flags = WM_REQUIRED, .columns = wm_fit_unknown_columns,
     .help = "a row for each constant to find, with its bounds"},
    {WM_FIELD(input, starts, WM_INTEGER), WM_PRESET(64), WM_RANGE(1, MOST_STARTS),
     .help = "how many first guesses to go down from; all but one are spread over the bounds"},
    {WM_FIELD(input, seed, WM_INTEGER), WM_PRESET(0), WM_AT_LEAST(0), .help = "picks the spread of the starts"},
    {WM_FIELD(input, t_start, WM_REAL), WM_PRESET(0), WM_RANGE(-1e200, 1e200),
     .help = "the time of the model's starting values"},
    {WM_FIELD(input, headers, WM_TEXTS), .flags = WM_HIDDEN | WM_SOURCE},
    {WM_FIELD(input, unknown_names, WM_TEXTS), .flags = WM_HIDDEN | WM_SOURCE},
    {WM_FIELD(input, column_labels, WM_TEXTS), .flags = WM_HIDDEN | WM_CAPTION},
    {WM_FIELD(input, lines, WM_ARRAY), .flags = WM_HIDDEN, .ranks = WM_RANK(1), .dtype = WM_INT64},
    {WM_FIELD(input, compiled, WM_PRODUCT), .flags = WM_HIDDEN},
    {0},
};

static const wm_field estimate_columns[] = {
    {"name", .kind = WM_TEXT, .help = "the unknown"},
    {"curve", .kind = WM_TEXT, .help = "whose own it is; null if it is shared"},
    {"value", .kind = WM_REAL, .help = "at the least sum of squares"},
    {"std_error", .kind = WM_REAL, .help = "null if the data cannot fix it"},
    {"low", .kind = WM_REAL, .help = "the lower end of its 95% interval, by Student's t"},
    {"high", .kind = WM_REAL, .help = "the upper end"},
    {0},
};

static const wm_field fitted_columns[] = {
    {"curve", .kind = WM_TEXT, .help = "the curve"},
    {"name", .kind = WM_TEXT, .help = "what in the model was observed"},
    {"time", .kind = WM_REAL, .help = "the time"},
    {"observed", .kind = WM_REAL, .help = "the reading"},
    {"fitted", .kind = WM_REAL, .help = "the model's value"},
    {0},
};

static const wm_field smooth_columns[] = {
    {"curve", .kind = WM_TEXT, .help = "the curve"},
    {"name", .kind = WM_TEXT, .help = "what in the model was observed"},
    {"time", .kind = WM_REAL, .help = "the time"},
    {"fitted", .kind = WM_REAL, .help = "the model's value"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, estimates, WM_TABLE), .flags = WM_SUMMARY, .columns = estimate_columns,
     .help = "a row for each unknown, or for each curve's own"},
    {WM_FIELD(output, rss, WM_REAL), .help = "the sum of squared residuals, each over its standard deviation if given"},
    {WM_FIELD(output, points, WM_INTEGER), .help = "how many residuals there were"},
    {WM_FIELD(output, starts_agreeing, WM_INTEGER), .help = "how many starts ended within 0.1% of the best rss"},
    {WM_FIELD(output, fitted, WM_TABLE), .flags = WM_MAIN | WM_PICTURED, .columns = fitted_columns,
     .help = "a row for each point"},
    {WM_FIELD(output, smooth, WM_TABLE), .columns = smooth_columns,
     .help = "the fitted curves at closer times, for drawing"},
    {WM_FIELD(output, correlation, WM_ARRAY), .ranks = WM_RANK(2), .help = "of the estimates, in their order"},
    {WM_FIELD(output, column_labels, WM_TEXTS), .flags = WM_HIDDEN},
    {WM_FIELD(output, time_unit, WM_TEXT), .flags = WM_HIDDEN},
    {WM_FIELD(output, legend, WM_TEXTS), .flags = WM_HIDDEN},
    {0},
};

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    const input *in = values;
    wm_fit_problem problem;
    WM_TRY(wm_fit_problem_of(&problem, in, scratch, err));
    const double input_bytes = wm_value_stored_bytes(&in->model) + wm_value_stored_bytes(&in->data) +
                               wm_value_stored_bytes(&in->lines) + wm_value_stored_bytes(&in->headers) +
                               2 * (wm_value_stored_bytes(&in->curves) + wm_value_stored_bytes(&in->unknowns));
    *cost = (wm_cost){.host_bytes = 2 * input_bytes + wm_fit_data_bytes(in), .stored_bytes = input_bytes};
    wm_fit_add_cost(&problem, cost);
    cost->cpu_s = fmax(cost->cpu_s, WM_ENSEMBLE_LEAST_CPU_S);
    return WM_OK;
}

const wm_problem wm_fit = {
    .name = "fit",
    .summary = "The constants of your own model that best explain measured curves, with their errors",
    .example = "{\"model\": \"A -> B; k*A\\nA = 1; B = 0; k = 1\", "
               "\"data\": {\"time\": [0.5, 1, 2, 3, 5, 8], \"A\": [4.1, 3.3, 2.3, 1.5, 0.65, 0.22]}, "
               "\"unknowns\": {\"name\": [\"A\", \"k\"], \"low\": [0.1, 0.01], \"high\": [100, 10]}, \"starts\": 8}",
    .inputs = inputs,
    .outputs = outputs,
    .adopt = wm_fit_adopt,
    .prepare = wm_fit_compile,
    .check = check,
    .solve = wm_fit_solve,
    .picture = wm_fit_picture,
};
