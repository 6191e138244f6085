#include "tests/support/random_rules.h"

#include <math.h>

typedef struct {
    random_rule *rule;
    uint64_t state;
    int first_grid, end_grid; /* those that a formula may read */
    bool has_time;
    int name_count;
} drawing;

int draw_below(uint64_t *state, int count)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)(((*state ^ *state >> 29) * 0xBF58476D1CE4E5B9ULL >> 33) % (unsigned)count);
}

static int below(drawing *d, int count)
{
    return draw_below(&d->state, count);
}

/* Adds its operands' reach to its own. */
static const term *kept(term t)
{
    term *copy = wm_arena_alloc(test_arena(), 1, sizeof *copy, &(wm_error){0});
    *copy = t;
    for (int i = 0; i < 3 && t.of[i]; i++)
        copy->reach = WM_MAX(copy->reach, t.reach + t.of[i]->reach);
    return copy;
}

static const term *number(double value)
{
    return kept((term){NUMBER, .number = value, .text = formatted(value < 0 ? "(%.17g)" : "%.17g", value)});
}

static const term *grid(int index)
{
    return kept((term){GRID, .index = index, .text = formatted("g%d", index)});
}

static const term *coordinate(const drawing *d, int axis)
{
    return kept((term){COORDINATE, .index = axis, .text = formatted("%c", 'x' + d->rule->style.rank - 1 - axis)});
}

static const term *unary(term_kind kind, const term *a)
{
    static const char *const openings[] = {
        [NEGATE] = "(-", [ABS] = "abs(", [SQRT] = "sqrt(", [FLOOR] = "floor(", [CEIL] = "ceil(", [NOT] = "(!"};
    return kept(
        (term){kind,
               {a},
               .text = kind == SQUARE ? formatted("(%s^2)", a->text) : formatted("%s%s)", openings[kind], a->text)});
}

static const term *binary(term_kind kind, const term *a, const term *b)
{
    static const char *const signs[] = {[ADD] = "+", "-", "*",  "/",  "%",  "min", "max", "<",
                                        "<=",        ">", ">=", "==", "!=", "&&",  "||"};
    return kept((term){kind,
                       {a, b},
                       .text = kind == MIN_OF || kind == MAX_OF
                                   ? formatted("%s(%s, %s)", signs[kind], a->text, b->text)
                                   : formatted("(%s %s %s)", a->text, signs[kind], b->text)});
}

static void add_line(drawing *d, const char *line)
{
    d->rule->text = formatted("%s%s\n", d->rule->text, line);
}

static const term *named(drawing *d, const term *value)
{
    const char *name = formatted("n%d", d->name_count++);
    add_line(d, formatted("%s := %s", name, value->text));
    return kept((term){NAMED, {value}, .text = name});
}

static const term *draw_neighbour(drawing *d, const term *of)
{
    term t = {NEIGHBOUR, {of}, .reach = d->rule->style.reach - of->reach, .text = of->text};
    t.reach = below(d, 2) ? t.reach : below(d, t.reach + 1);
    for (int axis = 0; axis < d->rule->style.rank; axis++) {
        t.offset[axis] = below(d, 2 * t.reach + 1) - t.reach;
        t.text = formatted("%s%s%d", t.text, axis == 0 ? "[" : ", ", t.offset[axis]);
    }
    t.text = formatted("(%s])", t.text);
    return kept(t);
}

static const term *draw_number(drawing *d)
{
    static const double special[] = {0, 1, -1, 2, 0.5};
    return number(below(d, 4) ? (below(d, 4001) - 2000) / 1e3 : special[below(d, WM_COUNT(special))]);
}

static const term *draw_leaf(drawing *d)
{
    const int choice = below(d, 16);
    if (choice < 11 && d->first_grid < d->end_grid) {
        const term *cell = grid(d->first_grid + below(d, d->end_grid - d->first_grid));
        return choice < 9 ? draw_neighbour(d, cell) : cell;
    }
    if (choice == 11 && d->has_time)
        return kept(below(d, 2) ? (term){STEP, .text = "step"} : (term){TIME, .text = "time"});
    return choice < 13 ? coordinate(d, below(d, d->rule->style.rank)) : draw_number(d);
}

static const term *away_from_zero(const term *t)
{
    return binary(ADD, unary(ABS, t), number(0.3));
}

// NOLINTBEGIN(misc-no-recursion): it goes `depth` deep
static const term *draw_formula(drawing *d, int depth)
{
    if (depth == 0)
        return draw_leaf(d);
    const int choice = below(d, 32), rank = d->rule->style.rank;
    const term *a = draw_formula(d, depth - 1);
    if (choice < 4) {
        const term_kind kind = NEGATE + below(d, NOT - NEGATE + 1);
        return unary(kind, kind == SQRT ? unary(ABS, a) : a);
    }
    if (choice == 4)
        return draw_neighbour(d, below(d, 2) ? a : named(d, a));
    if (choice == 5 && a->reach < d->rule->style.reach) {
        const int axis = below(d, rank);
        return kept((term){
            DIFFERENCE, {a}, .index = axis, .reach = 1, .text = formatted("dd%c(%s)", 'x' + rank - 1 - axis, a->text)});
    }
    if (choice == 6) { /* by way of a subnormal number */
        const term *tiny = number(d->rule->style.is_single ? 1e-40 : 1e-310);
        return binary(DIVIDE, binary(MULTIPLY, a, tiny), tiny);
    }
    const term *b = draw_formula(d, below(d, 2) ? depth - 1 : below(d, depth));
    if (choice < 10) {
        const term *test = binary(LESS + below(d, OR - LESS + 1), b, draw_leaf(d)), *otherwise = draw_leaf(d);
        const term *condition = below(d, 4) ? test : b;
        return kept((term){PIECEWISE,
                           {a, condition, otherwise},
                           .text = formatted("piecewise(%s, %s, %s)", a->text, condition->text, otherwise->text)});
    }
    if (choice < 13)
        return binary(LESS + below(d, OR - LESS + 1), a, b);
    if (choice < 16)
        return binary(choice == 13 ? REMAINDER : DIVIDE, a, away_from_zero(b));
    return binary(choice < 18 ? MIN_OF + below(d, 2) : ADD + below(d, 3), a, b);
}
// NOLINTEND(misc-no-recursion)

/* A formula that stays below 2 in size, and is not flat. */
static const term *draw_bounded(drawing *d, int depth)
{
    const term *free = draw_formula(d, depth);
    if (!d->rule->style.is_plain && below(d, 4) == 0)
        return binary(REMAINDER, free, number(1.7));
    free = named(d, free);
    return binary(DIVIDE, free, away_from_zero(free));
}

/* A field's start may read the held grids. With x in it, none is one number. */
static void draw_starts(drawing *d)
{
    const rule_style *style = &d->rule->style;
    const int count = style->fields + style->held;
    d->end_grid = count;
    for (int i = count - style->is_doomed; i-- > 0;) {
        if (style->is_plain || below(d, 3) > 0)
            continue;
        d->first_grid = WM_MAX(i + 1, style->fields);
        d->rule->starts[i] =
            binary(ADD, draw_bounded(d, 2), binary(REMAINDER, coordinate(d, style->rank - 1), number(0.7)));
        add_line(d, formatted("g%d = %s", i, d->rule->starts[i]->text));
    }
    d->first_grid = 0;
}

/* Each field takes up most of a neighbour's value, so that a wrong bit lasts. */
static void draw_updates(drawing *d)
{
    const rule_style *style = &d->rule->style;
    const term *forwards = number(0), *backwards = number(0), *names[256];
    for (int i = 0; i < style->names; i++)
        forwards = binary(ADD, forwards, names[i] = named(d, draw_bounded(d, 1)));
    for (int i = style->names; i-- > 0;)
        backwards = binary(SUBTRACT, names[i], backwards);
    const term *shared = style->names > 0 ? named(d, binary(MULTIPLY, forwards, backwards)) : NULL;
    for (int i = 0; i < style->fields; i++) {
        const term *carried = binary(MULTIPLY, number(0.9), draw_neighbour(d, grid((i + 1) % style->fields)));
        const term *update = binary(ADD, carried, draw_bounded(d, style->depth));
        if (shared && i == 0)
            update = binary(ADD, update, shared);
        if (style->is_doomed && (i + 1 == style->fields || below(d, 2))) {
            const term *left = binary(SUBTRACT, grid(d->end_grid - 1), kept((term){STEP, .text = "step"}));
            update = binary(ADD, update, binary(DIVIDE, number(0), left));
        }
        d->rule->updates[i] = style->is_euler ? binary(SUBTRACT, update, grid(i)) : update;
        add_line(d, formatted(style->is_euler ? "g%d' = %s" : "next g%d = %s", i, d->rule->updates[i]->text));
        d->rule->outputs[d->rule->output_count++] = grid(i);
    }
}

/* The second output needs a total, which needs a pass of its own. */
static void draw_reports(drawing *d)
{
    static const char *const functions[TOTALS] = {"sum", "mean", "min", "max"};
    random_rule *rule = d->rule;
    for (int i = 0; i < TOTALS; i++) {
        rule->totals[i] = draw_bounded(d, rule->style.depth);
        add_line(d, formatted("t%d := %s(%s)", i, functions[i], rule->totals[i]->text));
    }
    const term *greatest = kept((term){TOTAL, .index = GREATEST, .text = "t3"});
    rule->outputs[rule->output_count++] = named(d, draw_bounded(d, rule->style.depth));
    rule->outputs[rule->output_count++] = named(d, binary(SUBTRACT, draw_neighbour(d, grid(0)), greatest));
}

const random_rule *draw_rule(rule_style style, uint64_t seed)
{
    drawing d = {wm_arena_alloc(test_arena(), 1, sizeof *d.rule, &(wm_error){0}), seed};
    *d.rule = (random_rule){style, .text = ""};
    d.rule->spacing = below(&d, 2) ? 1 : 0.37;
    d.rule->dt = style.is_euler ? 0.1 * (1 + below(&d, 9)) : 1;
    draw_starts(&d);
    d.has_time = true;
    draw_updates(&d);
    if (!style.is_plain && (style.fields == 0 || below(&d, 2)))
        draw_reports(&d);
    return d.rule;
}

rule_job draw_job(const random_rule *rule, const int shape[3], int steps, int frames, uint64_t seed)
{
    static const char *const modes[] = {"reflect", "mirror", "nearest", "wrap", "constant"};
    const int count = rule->style.fields + rule->style.held;
    uint64_t state = ~seed;
    rule_job job = {rule, {1, 1, 1}, steps, frames, .cval = draw_below(&state, 2) ? 0 : 0.3};
    for (int axis = 0; axis < rule->style.rank; axis++) {
        job.shape[axis] = shape[axis];
        job.modes[axis] = modes[draw_below(&state, WM_COUNT(modes))];
    }
    const int cells = (int)cells_of_job(&job);
    for (int i = 0; i < count; i++) {
        if (rule->starts[i])
            continue;
        double *values = noise((size_t)cells, seed * MOST_GRIDS + (unsigned)i);
        const bool is_mask = draw_below(&state, 4) == 0, is_doom = rule->style.is_doomed && i + 1 == count;
        for (int cell = 0; cell < cells; cell++)
            values[cell] = is_doom ? -1 : is_mask ? values[cell] < 0.5 : 2 * values[cell] - 1;
        for (int doomed = 0; is_doom && cells > 0 && doomed < 3; doomed++) {
            const int cell = draw_below(&state, cells);
            values[cell] = draw_below(&state, 2 * steps + 1);
        }
        job.sent[i] = values;
    }
    return job;
}

const struct wm_entry *fields_of_job(const rule_job *job)
{
    const random_rule *rule = job->rule;
    struct wm_entry *fields = wm_arena_zeros(test_arena(), MOST_GRIDS + 16, sizeof *fields, &(wm_error){0}),
                    *next = fields;
    wm_array grid = {WM_FLOAT64, rule->style.rank};
    double *shape = zeros(3);
    const char *modes = job->modes[0], *outputs = rule->outputs[0]->text;
    for (int axis = 0; axis < grid.rank; axis++) {
        shape[axis] = (double)(grid.shape[axis] = (size_t)job->shape[axis]);
        modes = axis > 0 ? formatted("%s,%s", modes, job->modes[axis]) : modes;
    }
    for (int i = 1; i < rule->output_count; i++)
        outputs = formatted("%s,%s", outputs, rule->outputs[i]->text);
    for (int i = 0; i < MOST_GRIDS; i++)
        if ((grid.data = (void *)job->sent[i]))
            *next++ = (struct wm_entry){formatted("grids.g%d", i), wm_array_value(grid)};
    const struct wm_entry *others =
        FIELDS(RULE(rule->text), {"shape", vector(shape, (size_t)grid.rank)}, MODE(modes), OUTPUTS(outputs),
               {"cval", wm_real(job->cval)}, {"spacing", wm_real(rule->spacing)}, FRAMES(job->frames),
               {"dtype", wm_text(rule->style.is_single ? "float32" : "float64")}, STEPS(job->steps));
    while (others->name)
        *next++ = *others++;
    if (rule->style.is_euler) {
        *next++ = (struct wm_entry)DT(rule->dt);
        *next = (struct wm_entry)T_END(rule->dt * job->steps);
    }
    return fields;
}
