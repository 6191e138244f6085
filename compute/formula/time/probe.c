#include "compute/formula/time/probe.h"

#include "compute/formula/derive.h"
#include "compute/formula/interpreter.h"
#include "compute/formula/model/resolve.h"
#include "compute/formula/time/watch.h"

enum { FROM_INPUT = WM_TIME_INPUT, TO_INPUT };
enum { FIRST, LAST, LOW, HIGH, LEAST_SLOPE, GREATEST_SLOPE, MAY_JUMP, HAS_JUMPED, CONDITION_DIFFERS, PROBE_RESULTS };

static wm_status cut_program(wm_time_program *program, const wm_dag *dag, const wm_expr *results, size_t count,
                             wm_arena *arena, wm_error *err)
{
    wm_subgraph part;
    WM_TRY(wm_subgraph_cut(&part, dag, results, count, arena, err));
    *program = (wm_time_program){part.nodes, part.roots, part.count};
    return WM_OK;
}

wm_status wm_time_value_compile(wm_time_program *program, const wm_dag *dag, wm_expr value, wm_arena *arena,
                                wm_error *err)
{
    return cut_program(program, dag, &value, 1, arena, err);
}

/* A number that changes when the node itself jumps. A quotient may do so as its divisor passes 0, as x/abs(x) does. */
static wm_expr level_of(wm_dag *g, wm_dag_node node, const wm_expr *values)
{
    if (node.op == WM_OP_DIVIDE) {
        const wm_expr divisor = values[node.operands[1]], is_positive = wm_less(g, WM_ZERO, divisor);
        return wm_sub(g, is_positive, wm_less(g, divisor, WM_ZERO));
    }
    return wm_op_jumps(node.op) ? wm_jump_level(g, node.op, values[node.operands[0]], values[node.operands[1]])
                                : WM_ZERO;
}

/* For each node, truths that are as in wm_time_probe. A jump does not count in a branch that is not taken, nor where it
 * makes no difference, so a fast square wave that has been switched off costs nothing. */
typedef struct {
    wm_expr may_jump, has_jumped, condition_differs;
} jumps;

static wm_expr may_jump(const wm_watch *w, wm_dag *g, const jumps *all, uint32_t index)
{
    const wm_dag_node node = w->part.nodes[index];
    const wm_enclosure own = w->bounds[index];
    if (wm_op_jumps(node.op) && node.op != WM_OP_REMAINDER)
        return own.may_jump;
    wm_enclosure of[3] = {0};
    for (int k = 0; k < wm_op_operands((int)node.op); k++) {
        of[k] = w->bounds[node.operands[k]];
        of[k].may_jump = all[node.operands[k]].may_jump;
    }
    const wm_expr may = node.op == WM_OP_SELECT ? wm_select(g, of[0].may_jump, WM_ONE,
                                                            wm_select(g, of[0].low, of[1].may_jump, of[2].may_jump))
                                                : wm_enclose(g, node.op, of[0], of[1], of[2]).may_jump;
    return wm_and(g, may, wm_not(g, wm_equal(g, own.low, own.high)));
}

static jumps jumps_of(const wm_watch *w, wm_dag *g, const jumps *all, uint32_t index)
{
    const wm_dag_node node = w->part.nodes[index];
    const uint32_t *of = node.operands;
    const wm_expr *first = w->at_start, *last = w->part.images;
    const wm_expr level_before = level_of(g, node, first), level_after = level_of(g, node, last);
    const wm_expr own =
        level_before == level_after ? WM_ZERO : wm_less(g, WM_ZERO, wm_abs(g, wm_sub(g, level_after, level_before)));
    jumps found = {may_jump(w, g, all, index), own, own};
    for (int k = 0; k < wm_op_operands((int)node.op); k++) {
        wm_expr counts = WM_ONE;
        if (node.op == WM_OP_SELECT && k > 0)
            counts = k == 1 ? first[of[0]] : wm_not(g, first[of[0]]);
        found.has_jumped = wm_or(g, found.has_jumped, wm_and(g, counts, all[of[k]].has_jumped));
        found.condition_differs = wm_or(g, found.condition_differs, wm_and(g, counts, all[of[k]].condition_differs));
    }
    found.has_jumped = wm_and(g, found.has_jumped, wm_not(g, wm_equal(g, first[index], last[index])));
    return found;
}

/* Copies the expression to `g`, and gives it there followed by its slope. */
static wm_status copy_with_slope(const wm_dag *dag, wm_expr value, wm_dag *g, wm_expr copies[2], wm_arena *scratch,
                                 wm_error *err)
{
    wm_subgraph part;
    wm_derivatives derivatives;
    WM_TRY(wm_subgraph_cut(&part, dag, &value, 1, scratch, err));
    wm_subgraph_paste(&part, g, NULL, copies);
    WM_TRY(wm_subgraph_cut(&part, g, copies, 1, scratch, err));
    WM_TRY(wm_derivatives_open(&derivatives, &part, g, 1, scratch, err));
    wm_derive(&derivatives, WM_TIME_INPUT);
    copies[1] = derivatives.slopes[part.roots[0]];
    return WM_OK;
}

static wm_status compile_probe(wm_time_program *program, const wm_dag *dag, wm_expr expression, wm_arena *scratch,
                               wm_arena *arena, wm_error *err)
{
    wm_dag *g = NULL;
    wm_expr watched[2], time = WM_ZERO;
    wm_watch w;
    WM_TRY(wm_dag_open(&g, scratch, err));
    WM_TRY(copy_with_slope(dag, expression, g, watched, scratch, err));
    WM_TRY(wm_watch_open(&w, g, 1, watched, 2, scratch, err));
    const wm_expr from = wm_lane_input(g, FROM_INPUT);
    wm_watch_enclose(&w, g, &time, from, wm_lane_input(g, TO_INPUT));

    const uint32_t value = w.part.roots[0], slope = w.part.roots[1];
    jumps *all;
    WM_TRY_ALLOC(scratch, all, value + 1, err);
    for (uint32_t i = 0; i <= value; i++)
        all[i] = wm_op_operands((int)w.part.nodes[i].op) > 0 ? jumps_of(&w, g, all, i) : (jumps){WM_ZERO};
    const wm_expr results[PROBE_RESULTS] = {
        [FIRST] = w.at_start[value],
        [LAST] = w.part.images[value],
        [LOW] = w.bounds[value].low,
        [HIGH] = w.bounds[value].high,
        [LEAST_SLOPE] = w.bounds[slope].low,
        [GREATEST_SLOPE] = w.bounds[slope].high,
        [MAY_JUMP] = all[value].may_jump,
        [HAS_JUMPED] = all[value].has_jumped,
        [CONDITION_DIFFERS] = all[value].condition_differs,
    };
    return cut_program(program, g, results, PROBE_RESULTS, arena, err);
}

wm_status wm_time_probe_compile(wm_time_program *program, const wm_dag *dag, wm_expr value, wm_arena *arena,
                                wm_error *err)
{
    wm_arena scratch = {.meter = arena->meter};
    const wm_status status = compile_probe(program, dag, value, &scratch, arena, err);
    wm_arena_free(&scratch);
    return status;
}

#define ARITHMETIC_CASE(name, operands, value) \
    case WM_OP_##name:                         \
        return wm_op_##name(a, b, c);

/* The library's functions are the interpreter's, which have the same bits on every processor. */
static inline double apply(wm_op op, double a, double b, double c)
{
    switch (op) {
        WM_EACH_ARITHMETIC_OP(ARITHMETIC_CASE)
    default:
        return wm_op_value(op, a, b, c);
    }
}

static void run(const wm_time_program *program, double from, double to, double *values)
{
    for (uint32_t i = 0; i < program->count; i++) {
        const wm_dag_node node = program->nodes[i];
        const uint32_t *of = node.operands;
        if (node.op == WM_OP_CONSTANT)
            values[i] = wm_dag_number(node);
        else if (node.op == WM_OP_INPUT)
            values[i] = of[0] == FROM_INPUT ? from : to;
        else
            values[i] = apply(node.op, values[of[0]], values[of[1]], values[of[2]]);
    }
}

double wm_time_value_at(const wm_time_program *program, double time, double *room)
{
    run(program, time, time, room);
    return room[program->results[0]];
}

wm_time_probe wm_time_probe_over(const wm_time_program *program, double from, double to, double *room)
{
    run(program, from, to, room);
    const uint32_t *at = program->results;
    return (wm_time_probe){
        .first = room[at[FIRST]],
        .last = room[at[LAST]],
        .low = room[at[LOW]],
        .high = room[at[HIGH]],
        .least_slope = room[at[LEAST_SLOPE]],
        .greatest_slope = room[at[GREATEST_SLOPE]],
        .may_jump = room[at[MAY_JUMP]] != 0,
        .has_jumped = room[at[HAS_JUMPED]] != 0,
        .condition_differs = room[at[CONDITION_DIFFERS]] != 0,
    };
}
