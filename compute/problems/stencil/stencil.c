/* The user's own rule on a grid of 1 to 3 dimensions: the fields, and what the rule is compiled for. */
#include "compute/problems/stencil/stencil.h"

#include "compute/core/group.h"
#include "compute/formula/model/model.h"
#include "compute/grid/sides.h"

typedef wm_stencil_input input;
typedef wm_stencil_output output;

enum { GRID_RANKS = WM_RANK(1) | WM_RANK(2) | WM_RANK(3), MOST_FRAMES = 1000000 };

static const wm_field inputs[] = {
    {WM_FIELD(input, rule, WM_TEXT), .flags = WM_REQUIRED | WM_LONG_TEXT | WM_SOURCE, WM_AT_MOST(WM_MOST_TEXT_BYTES),
     .help = "formulas of each cell and its neighbours, such as u' = laplacian(u), next u = u[0, 1] or m := sum(u)"},
    {WM_FIELD(input, grid, WM_ARRAY), .flags = WM_MAIN | WM_ALIGNED | WM_KEEP_FLOAT32 | WM_OR_BOOLEANS,
     .ranks = GRID_RANKS,
     .help = "the start of the first field that evolves; in a rule with none, the grid called grid"},
    {WM_FIELD(input, grids, WM_GROUP), .flags = WM_ALIGNED | WM_KEEP_FLOAT32 | WM_OR_BOOLEANS, .ranks = GRID_RANKS,
     .help = "grids of one shape, by their names in the rule: starts of fields, coefficients and masks"},
    {WM_FIELD(input, shape, WM_REAL), .flags = WM_LIST, .dtype = WM_INT64, WM_RANGE(1, WM_LONGEST_SIDE),
     .help = "the cells along each of 1 to 3 axes, which end with x; required if no grid is sent"},
    {WM_FIELD(input, spacing, WM_REAL), .flags = WM_SOURCE, WM_PRESET(1), WM_RANGE(1e-100, 1e100),
     .help = "the distance between cells"},
    {WM_FIELD(input, mode, WM_TEXT), .flags = WM_WORDS,
     .help = "what lies beyond the edge: reflect, mirror, nearest, wrap or constant, as in scipy.ndimage; one word, or "
             "one for each axis; left out, reflect"},
    {WM_FIELD(input, cval, WM_REAL), WM_PRESET(0), .help = "the value beyond the edge, for the mode constant"},
    {WM_FIELD(input, steps, WM_INTEGER), WM_PRESET(1), WM_RANGE(0, 1e12),
     .help = "how many steps a rule of next takes"},
    {WM_FIELD(input, t_end, WM_REAL), WM_RANGE(1e-200, 1e200),
     .help = "the last time; required for a rule of rates, such as u' = laplacian(u)"},
    {WM_FIELD(input, tolerance, WM_REAL), WM_PRESET(1e-4), WM_RANGE(1e-12, 1e-2),
     .help = "without dt, each field is right to 10 times this, as a share of the largest size that it reaches"},
    {WM_FIELD(input, dt, WM_REAL), .flags = WM_SOURCE, WM_RANGE(1e-200, 1e200),
     .help = "take Euler's steps of this length, in place of steps that are chosen"},
    {WM_FIELD(input, frames, WM_INTEGER), WM_PRESET(0), WM_RANGE(0, MOST_FRAMES),
     .help = "keep so many states, evenly from the start to the end, both included"},
    {WM_FIELD(input, outputs, WM_TEXT), .flags = WM_WORDS | WM_SOURCE,
     .help = "names of fields and := grids; left out, the fields that evolve, or with none, every := that is no total"},
    {WM_FIELD(input, dtype, WM_TEXT), .flags = WM_SOURCE, WM_PRESET(WM_FLOAT64),
     .choices = WM_CHOICES("float64", "float32"),
     .help = "of the results, and of each operation unless steps are chosen"},
    {WM_FIELD(input, seed, WM_INTEGER), WM_PRESET(0), WM_AT_LEAST(0), .help = "for uniform and normal"},
    {WM_FIELD(input, sent, WM_TEXTS), .flags = WM_HIDDEN | WM_SOURCE},
    {WM_FIELD(input, has_main, WM_BOOLEAN), .flags = WM_HIDDEN | WM_SOURCE},
    {WM_FIELD(input, rank, WM_INTEGER), .flags = WM_HIDDEN | WM_SOURCE},
    {WM_FIELD(input, compiled, WM_PRODUCT), .flags = WM_HIDDEN},
    {0},
};

static const wm_field total_columns[] = {
    {"step", .kind = WM_INTEGER, .help = "how many steps had been taken"},
    {"time", .kind = WM_REAL, .help = "the time; in a rule of next, the same as the step"},
    {0},
};

static const wm_field outputs[] = {
    {WM_FIELD(output, grid, WM_ARRAY), .flags = WM_MAIN, .ranks = GRID_RANKS,
     .help = "the first of outputs, at the end"},
    {WM_FIELD(output, grids, WM_GROUP), .ranks = GRID_RANKS, .help = "each of outputs, at the end"},
    {WM_FIELD(output, frames, WM_GROUP), .ranks = GRID_RANKS << 1,
     .help = "each of outputs in every frame, along a first axis, if frames were asked for"},
    {WM_FIELD(output, totals, WM_TABLE), .flags = WM_OTHER_COLUMNS | WM_SUMMARY | WM_PICTURED, .columns = total_columns,
     .help =
         "a column for each total, and a row for each frame or else for the end; the main output if there is no grid"},
    {WM_FIELD(output, steps, WM_INTEGER), .help = "how many steps were taken"},
    {WM_FIELD(output, spacing, WM_REAL), .flags = WM_HIDDEN},
    {WM_FIELD(output, first_output, WM_TEXT), .flags = WM_HIDDEN},
    {0},
};

/* 0 if it was not sent. A lone number serves as a list of one. */
static int rank_of(const wm_reading *grid)
{
    if (!grid || grid->value.kind == WM_ABSENT)
        return 0;
    return grid->value.kind == WM_ARRAY ? WM_MAX(grid->value.array.rank, 1) : 1;
}

static wm_status adopt(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    const wm_reading *main = wm_readings_find(readings, "grid"), *group = wm_readings_find(readings, "grids"),
                     *shape = wm_readings_find(readings, "shape");
    int rank = rank_of(main);
    const char **names;
    size_t count = 0;
    WM_TRY_ALLOC(arena, names, WM_MAX_MEMBERS, err);
    for (const wm_reading_node *node = group ? group->members.first : NULL; node; node = node->next) {
        names[count++] = strchr(node->reading.name, '.') + 1;
        rank = rank > 0 ? rank : rank_of(&node->reading);
    }
    if (rank == 0 && rank_of(shape) > 0)
        rank = shape->value.kind == WM_ARRAY ? (int)WM_MIN(wm_array_count(&shape->value.array), WM_AXES + 1) : 1;
    WM_TRY(wm_readings_add(readings, (wm_reading){"sent", {WM_TEXTS, .texts = {names, count}}}, arena, err));
    WM_TRY(wm_readings_add(readings, (wm_reading){"has_main", wm_boolean(rank_of(main) > 0)}, arena, err));
    return wm_readings_add(readings, (wm_reading){"rank", wm_integer(rank)}, arena, err);
}

static wm_status prepare(const void *sources, const void **product, wm_poller *poller, wm_arena *scratch,
                         wm_arena *arena, wm_error *err)
{
    const input *in = sources;
    if (in->rank.integer == 0)
        return wm_fail(err, WM_INVALID_INPUT, "shape", "is required if no grid is sent");
    if (in->rank.integer > WM_AXES)
        return wm_fail(err, WM_INVALID_INPUT, "shape", "must have 1 to %d numbers, one for each axis", WM_AXES);
    wm_rule_request request = {.text = wm_span_of(in->rule.text),
                               .sent = in->sent.texts,
                               .has_main = in->has_main.boolean,
                               .rank = (int)in->rank.integer,
                               .spacing = in->spacing.real,
                               .dt = in->dt.kind == WM_REAL ? in->dt.real : 0,
                               .is_single = in->dtype.choice == WM_FLOAT32};
    wm_rule *rule;
    WM_TRY(wm_field_split_words("outputs", &in->outputs, 2 * (size_t)WM_MOST_GRIDS, &request.outputs, scratch, err));
    WM_TRY_ALLOC(arena, rule, 1, err);
    *product = rule;
    return wm_rule_compile(rule, &request, poller, scratch, arena, err);
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    wm_stencil_plan plan;
    WM_TRY(wm_stencil_plan_of(&plan, values, NULL, err));
    wm_stencil_estimate(&plan, values, cost);
    return WM_OK;
}

static wm_status solve(wm_run *run, const void *values, void *results, wm_error *err)
{
    return wm_stencil_solve(run, NULL, values, results, err);
}

const wm_problem wm_stencil = {
    .name = "stencil",
    .summary = "Your own rule on grids of 1 to 3 dimensions: reaction-diffusion, waves, automata, or sums over arrays",
    .example = "{\"rule\": \"u' = 0.16*laplacian(u) - u*v^2 + F*(1 - u)\\nv' = 0.08*laplacian(v) + u*v^2 - (F + k)*v\\n"
               "F = 0.035; k = 0.06\\nu = 1; v = piecewise(uniform(0, 1), abs(x - 32) < 5 && abs(y - 32) < 5, 0)\\n"
               "mass := sum(v)\", \"shape\": [64, 64], \"mode\": \"wrap\", \"t_end\": 1500, \"dt\": 1, \"frames\": 16, "
               "\"outputs\": \"v\"}",
    .example_members = WM_CHOICES("grids.v", "frames.v"),
    .inputs = inputs,
    .outputs = outputs,
    .adopt = adopt,
    .prepare = prepare,
    .check = check,
    .solve = solve,
    .picture = wm_stencil_picture,
    .table_is = wm_stencil_table_is,
};
