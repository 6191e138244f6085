/* A random rule by a plain loop: one step, one cell and one operation at a time. For + - * / and roots, rounding a
 * float64 result to float32 gives the float32 operation's. */
#include "tests/support/random_rules.h"

#include <math.h>
#include <string.h>

typedef struct {
    const rule_job *job;
    const random_rule *rule;
    double *grids[MOST_GRIDS];
    int step;
    double totals[TOTALS];
    const char *failure;
} state;

typedef struct {
    int along[3];
} position;

static double rounded(const state *s, double value)
{
    return s->rule->style.is_single ? (float)value : value;
}

/* The index is folded back at one edge after another. Gives -1 for cval. */
static int cell_for(const char *mode, int side, int index)
{
    while (index < 0 || index >= side) {
        const int edge = index < 0 ? 0 : side - 1, outwards = index < 0 ? -1 : 1;
        if (strcmp(mode, "constant") == 0)
            return -1;
        index = side == 1 || strcmp(mode, "nearest") == 0 ? edge
                : strcmp(mode, "wrap") == 0               ? index - outwards * side
                : strcmp(mode, "mirror") == 0             ? 2 * edge - index
                                                          : 2 * edge - index + outwards;
    }
    return index;
}

static double read_grid(const state *s, int grid, position at)
{
    int place = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int cell = cell_for(s->job->modes[axis], s->job->shape[axis], at.along[axis]);
        if (cell < 0)
            return s->job->cval;
        place = place * s->job->shape[axis] + cell;
    }
    return s->grids[grid][place];
}

static double operate(term_kind kind, double a, double b, double c)
{
    // clang-format off
    switch (kind) {
    case NEGATE: return -a;
    case ABS: return fabs(a);
    case SQRT: return sqrt(a);
    case FLOOR: return floor(a);
    case CEIL: return ceil(a);
    case SQUARE: return a * a;
    case NOT: return a == 0;
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    case REMAINDER: return fmod(a, b);
    case MIN_OF: return a < b ? a : b;
    case MAX_OF: return a > b ? a : b;
    case LESS: return a < b;
    case AT_MOST: return a <= b;
    case MORE: return a > b;
    case AT_LEAST: return a >= b;
    case EQUAL: return a == b;
    case UNEQUAL: return a != b;
    case AND: return a != 0 && b != 0;
    case OR: return a != 0 || b != 0;
    case PIECEWISE: return b != 0 ? a : c;
    default: return a;
    }
    // clang-format on
}

// NOLINTBEGIN(misc-no-recursion): as deep as the tree
static double value_of(const state *s, const term *t, position at);

static double before_rounding(const state *s, const term *t, position at)
{
    switch (t->kind) {
    case NUMBER:
        return t->number;
    case GRID:
        return read_grid(s, t->index, at);
    case COORDINATE: {
        const bool wraps = strcmp(s->job->modes[t->index], "wrap") == 0;
        const int index = at.along[t->index];
        return rounded(s, s->rule->spacing) * (wraps ? cell_for("wrap", s->job->shape[t->index], index) : index);
    }
    case STEP:
        return s->step;
    case TIME:
        return s->step * rounded(s, s->rule->dt);
    case TOTAL:
        return s->totals[t->index];
    case NEIGHBOUR:
        for (int axis = 0; axis < 3; axis++)
            at.along[axis] += t->offset[axis];
        return value_of(s, t->of[0], at);
    case DIFFERENCE: {
        position before = at;
        before.along[t->index]--;
        at.along[t->index]++;
        return rounded(s, value_of(s, t->of[0], at) - value_of(s, t->of[0], before)) / rounded(s, 2 * s->rule->spacing);
    }
    default:
        return operate(t->kind, value_of(s, t->of[0], at), t->of[1] ? value_of(s, t->of[1], at) : 0,
                       t->of[2] ? value_of(s, t->of[2], at) : 0);
    }
}

static double value_of(const state *s, const term *t, position at)
{
    return rounded(s, before_rounding(s, t, at));
}
// NOLINTEND(misc-no-recursion)

static void evaluate(const state *s, const term *t, double *values)
{
    const int *shape = s->job->shape;
    for (int i = 0; i < shape[0]; i++)
        for (int j = 0; j < shape[1]; j++)
            for (int k = 0; k < shape[2]; k++)
                *values++ = value_of(s, t, (position){{i, j, k}});
}

static void check_finite(state *s, const double *values, const char *failure)
{
    for (size_t i = 0; !s->failure && i < cells_of_job(s->job); i++)
        s->failure = isfinite(values[i]) ? NULL : failure;
}

static void take_step(state *s, double **spares)
{
    const rule_style *style = &s->rule->style;
    for (int field = 0; field < style->fields; field++) {
        double *next = spares[field];
        evaluate(s, s->rule->updates[field], next);
        for (size_t i = 0; style->is_euler && i < cells_of_job(s->job); i++)
            next[i] = rounded(s, s->grids[field][i] + rounded(s, rounded(s, s->rule->dt) * next[i]));
        check_finite(s, next, formatted("g%d has a NaN or an infinity after step %d", field, s->step + 1));
    }
    for (int field = 0; field < style->fields; field++) {
        double *old = s->grids[field];
        s->grids[field] = spares[field];
        spares[field] = old;
    }
    s->step++;
}

static void report(state *s, rule_moment *moment)
{
    const size_t cells = cells_of_job(s->job);
    double *terms = zeros(cells);
    moment->step = s->step;
    for (int total = 0; total < TOTALS && s->rule->totals[total]; total++) {
        evaluate(s, s->rule->totals[total], terms);
        check_finite(s, terms, "has a NaN or an infinity");
        long double value = total < LEAST ? 0 : terms[0], size = 0;
        for (size_t i = 0; i < cells; i++) {
            value = total < LEAST ? value + terms[i] : total == LEAST ? fminl(value, terms[i]) : fmaxl(value, terms[i]);
            size += total < LEAST ? fabs(terms[i]) : 0;
        }
        s->totals[total] = moment->totals[total] = (double)(total == MEAN ? value / cells : value);
        moment->sizes[total] = (double)(total == MEAN ? size / cells : size);
    }
    for (int i = 0; i < s->rule->output_count; i++) {
        double *values = zeros(cells);
        evaluate(s, s->rule->outputs[i], values);
        check_finite(s, values, "has a NaN or an infinity");
        moment->outputs[i] = values;
    }
}

rule_answer answer_by_plain_loop(const rule_job *job)
{
    const size_t cells = cells_of_job(job);
    const int fields = job->rule->style.fields, count = WM_MAX(job->frames, 1);
    state s = {job, job->rule};
    double *spares[MOST_GRIDS];
    for (int i = 0; i < MOST_GRIDS; i++)
        spares[i] = zeros(i < fields ? cells : 1);
    for (int i = fields + s.rule->style.held; i-- > 0;) {
        s.grids[i] = zeros(cells);
        for (size_t cell = 0; job->sent[i] && cell < cells; cell++)
            s.grids[i][cell] = rounded(&s, job->sent[i][cell]);
        if (!job->sent[i])
            evaluate(&s, s.rule->starts[i], s.grids[i]);
        if (i < fields)
            check_finite(&s, s.grids[i], "has a NaN or an infinity at the start");
    }
    rule_moment *moments = wm_arena_zeros(test_arena(), (size_t)count, sizeof *moments, &(wm_error){0});
    for (int i = 0; i < count && !s.failure; i++) {
        const long stop = job->frames > 0 ? lround((double)i * job->steps / (job->frames - 1)) : job->steps;
        while (s.step < stop && !s.failure)
            take_step(&s, spares);
        report(&s, &moments[i]);
    }
    return (rule_answer){moments, s.failure};
}
