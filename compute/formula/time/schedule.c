/* A formula that is a sum is searched for peaks as a whole, and then term by term, so that a pulse shows even on a
 * steeper ramp. */
#include "compute/formula/schedule.h"

#include "compute/formula/time/search.h"
#include "compute/formula/time/timed_formula.h"

/* Nothing can interrupt a search, which may take thousands of probes. This allows a piecewise of about 2,000 pieces. */
enum { MOST_PROBE_NODES = 100000 };

typedef struct {
    wm_time_program probe;
    double weight; /* the size of the constant that multiplies it */
} term;

typedef struct {
    const char *field, *place;
    wm_time_program value, probe;
    term *terms;
    size_t term_count;
} compiled_formula;

struct wm_schedule {
    compiled_formula *formulas;
    size_t count;
    size_t room;        /* the nodes of its longest program */
    size_t probe_nodes; /* of one probe of each whole formula */
};

struct wm_schedule_reader {
    const wm_schedule *schedule;
    double end;
    double *least, *greatest, *room;
};

/* Hands the weight of a sum, or of a multiple of something, down to its operands. Returns false for any other node. */
static bool pass_weight_down(const wm_dag *dag, wm_expr expr, double *weights)
{
    const wm_dag_node node = wm_dag_at(dag, expr);
    const uint32_t *of = node.operands;
    double factor = 0;
    if (node.op == WM_OP_ADD || node.op == WM_OP_SUBTRACT || node.op == WM_OP_NEGATE) {
        for (int k = 0; k < wm_op_operands((int)node.op); k++)
            weights[of[k]] += weights[expr];
    } else if (node.op == WM_OP_MULTIPLY && wm_is_constant(dag, of[0], &factor)) {
        weights[of[1]] += weights[expr] * fabs(factor);
    } else if ((node.op == WM_OP_MULTIPLY || node.op == WM_OP_DIVIDE) && wm_is_constant(dag, of[1], &factor)) {
        weights[of[0]] += weights[expr] * fabs(node.op == WM_OP_DIVIDE ? 1 / factor : factor);
    } else {
        return false;
    }
    return true;
}

static wm_status compile_terms(compiled_formula *formula, const wm_dag *dag, wm_expr value, wm_poller *poller,
                               wm_arena *scratch, wm_arena *arena, wm_error *err)
{
    double *weights = wm_arena_zeros(scratch, value + 1, sizeof *weights, err);
    if (!weights)
        return WM_UNAVAILABLE;
    weights[value] = 1;
    size_t count = 0;
    for (wm_expr expr = value + 1; expr-- > 0;) {
        const bool has_operands = wm_op_operands((int)wm_dag_at(dag, expr).op) > 0; /* the time itself hides nothing */
        if (weights[expr] > 0 && has_operands && !pass_weight_down(dag, expr, weights))
            count++;
        else
            weights[expr] = 0;
    }
    if (count == 0 || weights[value] > 0) /* it is a straight line, or is no sum */
        return WM_OK;
    WM_TRY_ALLOC(arena, formula->terms, count, err);
    for (wm_expr expr = 0; expr <= value; expr++) {
        if (weights[expr] == 0)
            continue;
        term *next = &formula->terms[formula->term_count++];
        next->weight = weights[expr];
        WM_TRY(wm_time_probe_compile(&next->probe, dag, expr, arena, err));
        WM_TRY(wm_poll_status(poller, next->probe.count + expr / 16, err));
    }
    return WM_OK;
}

static wm_status begin_schedule(wm_schedule **schedule, size_t count, wm_arena *arena, wm_error *err)
{
    WM_TRY_ALLOC(arena, *schedule, 1, err);
    **schedule = (wm_schedule){0};
    WM_TRY_ALLOC(arena, (*schedule)->formulas, count, err);
    return WM_OK;
}

/* `source` gives its field and place. */
static wm_status add_formula(wm_schedule *made, const wm_timed_formula *source, const wm_dag *dag, wm_expr value,
                             wm_poller *poller, wm_arena *scratch, wm_arena *arena, wm_error *err)
{
    compiled_formula *formula = &made->formulas[made->count++];
    *formula = (compiled_formula){0};
    if (!(formula->field = wm_arena_text(arena, wm_span_of(source->field), err)) ||
        !(formula->place = wm_arena_text(arena, wm_span_of(source->place), err)))
        return WM_UNAVAILABLE;
    WM_TRY(wm_time_value_compile(&formula->value, dag, value, arena, err));
    WM_TRY(wm_time_probe_compile(&formula->probe, dag, value, arena, err));
    WM_TRY(wm_poll_status(poller, formula->probe.count, err));
    WM_TRY(compile_terms(formula, dag, value, poller, scratch, arena, err));
    made->probe_nodes += formula->probe.count;
    if (made->probe_nodes > MOST_PROBE_NODES)
        return wm_fail(err, WM_EXCEEDS_LIMIT, source->field,
                       "%s makes the formulas of time too long to search at each step; use fewer or shorter ones",
                       source->place);
    made->room = WM_MAX(made->room, WM_MAX(formula->value.count, formula->probe.count));
    for (size_t k = 0; k < formula->term_count; k++)
        made->room = WM_MAX(made->room, formula->terms[k].probe.count);
    return WM_OK;
}

wm_status wm_schedule_compile(const wm_schedule **schedule, const wm_timed_formula *formulas, size_t count,
                              wm_poller *poller, wm_arena *scratch, wm_arena *arena, wm_error *err)
{
    wm_schedule *made = NULL;
    WM_TRY(begin_schedule(&made, count, arena, err));
    for (size_t i = 0, bytes = 0; i < count; i++) {
        bytes += strlen(formulas[i].text);
        if (bytes > WM_MOST_FORMULA_BYTES)
            return wm_fail(err, WM_EXCEEDS_LIMIT, formulas[i].field,
                           "formulas of time may have at most %d bytes in all, and %s takes them past that",
                           WM_MOST_FORMULA_BYTES, formulas[i].place);
        wm_dag *dag = NULL;
        wm_expr value = WM_ZERO;
        WM_TRY(wm_timed_formula_read(&formulas[i], &dag, &value, poller, scratch, err));
        WM_TRY(add_formula(made, &formulas[i], dag, value, poller, scratch, arena, err));
    }
    *schedule = made;
    return WM_OK;
}

wm_status wm_schedule_from_graph(const wm_schedule **schedule, const wm_dag *dag, const wm_expr *values, size_t count,
                                 const char *field, const char *place, wm_poller *poller, wm_arena *scratch,
                                 wm_arena *arena, wm_error *err)
{
    wm_schedule *made = NULL;
    WM_TRY(begin_schedule(&made, count, arena, err));
    for (size_t i = 0; i < count; i++)
        WM_TRY(add_formula(made, &(wm_timed_formula){NULL, field, place}, dag, values[i], poller, scratch, arena, err));
    *schedule = made;
    return WM_OK;
}

static size_t count_reader_doubles(const wm_schedule *schedule)
{
    return 2 * schedule->count + schedule->room;
}

size_t wm_schedule_reader_bytes(const wm_schedule *schedule)
{
    enum { ARENA_OVERHEAD = 4 * WM_ALIGNMENT };
    return sizeof(wm_schedule_reader) + count_reader_doubles(schedule) * sizeof(double) + ARENA_OVERHEAD;
}

wm_status wm_schedule_open(wm_schedule_reader **reader, const wm_schedule *schedule, double end, wm_arena *arena,
                           wm_error *err)
{
    /* Nothing can interrupt this, so long formulas get fewer probes: about a tenth of a second's worth. */
    enum { LEAST_PROBES = 128, MOST_PROBES = 2000, MOST_OPERATIONS = 30000000 };
    const size_t affordable = MOST_OPERATIONS / (schedule->probe_nodes + 1);
    const size_t probes = WM_MIN(WM_MAX(affordable, LEAST_PROBES), MOST_PROBES);
    wm_schedule_reader *r;
    double *doubles;
    WM_TRY_ALLOC(arena, r, 1, err);
    WM_TRY_ALLOC(arena, doubles, count_reader_doubles(schedule), err);
    *r = (wm_schedule_reader){schedule, end, doubles, doubles + schedule->count, doubles + 2 * schedule->count};
    for (size_t i = 0; i < schedule->count; i++) {
        const wm_time_search search = {&schedule->formulas[i].probe, r->room, end};
        wm_time_search_extremes(&search, probes, &r->least[i], &r->greatest[i]);
    }
    *reader = r;
    return WM_OK;
}

wm_status wm_schedule_values(wm_schedule_reader *reader, double time, double *values, wm_error *err)
{
    for (size_t i = 0; i < reader->schedule->count; i++) {
        const compiled_formula *formula = &reader->schedule->formulas[i];
        values[i] = wm_time_value_at(&formula->value, time, reader->room);
        if (!isfinite(values[i]))
            return wm_fail(err, WM_INVALID_INPUT, formula->field, "%s %s at time %.15g", formula->place,
                           isnan(values[i]) ? "has no value" : "is infinite", time);
    }
    return WM_OK;
}

void wm_schedule_extremes(const wm_schedule_reader *reader, const double **least, const double **greatest)
{
    *least = reader->least;
    *greatest = reader->greatest;
}

static wm_schedule_stop stop_at_jumps(const wm_schedule_reader *reader, double from, double to)
{
    wm_schedule_stop stop = {to};
    for (size_t i = 0; i < reader->schedule->count; i++) {
        const wm_time_search search = {&reader->schedule->formulas[i].probe, reader->room, reader->end};
        wm_schedule_stop own;
        own.time = wm_time_search_jump(&search, from, stop.time, &own.jumps);
        stop = own.time < stop.time ? own : stop;
    }
    return stop;
}

/* A formula's size is its range, so that an offset hides nothing. Rounding sets a floor under what counts. */
static double stop_at_turns(const wm_schedule_reader *reader, double from, double to, double tolerance)
{
    for (size_t i = 0; i < reader->schedule->count; i++) {
        const compiled_formula *formula = &reader->schedule->formulas[i];
        const double least = reader->least[i], greatest = reader->greatest[i];
        const double negligible = fmax(tolerance * (greatest - least), 0x1p-44 * fmax(fabs(least), fabs(greatest)));
        wm_time_search search = {&formula->probe, reader->room, reader->end};
        to = wm_time_search_turn(&search, from, to, negligible);
        for (size_t k = 0; k < formula->term_count; k++) {
            search.probe = &formula->terms[k].probe;
            to = wm_time_search_turn(&search, from, to, negligible / formula->terms[k].weight);
        }
    }
    return to;
}

wm_schedule_stop wm_schedule_reach(wm_schedule_reader *reader, double from, double to, double tolerance)
{
    /* A step that one formula has shortened may end where it hides a turn of another, so they are all asked again. */
    enum { MOST_PASSES = 4 };
    wm_schedule_stop stop = stop_at_jumps(reader, from, to);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        const double time = stop_at_turns(reader, from, stop.time, tolerance);
        if (time == stop.time)
            break;
        stop = (wm_schedule_stop){time};
    }
    return stop;
}
