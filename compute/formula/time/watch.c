#include "compute/formula/time/watch.h"

#include "compute/formula/derive.h"
#include "compute/formula/model/resolve.h"

static bool is_comparison(uint32_t op)
{
    return op == WM_OP_LESS || op == WM_OP_AT_MOST;
}

wm_expr wm_jump_level(wm_dag *dag, wm_op op, wm_expr a, wm_expr b)
{
    return op == WM_OP_REMAINDER ? wm_quotient(dag, a, b) : wm_apply(dag, op, a, b, 0);
}

wm_status wm_watch_open(wm_watch *watch, wm_dag *dag, uint32_t input_count, const wm_expr *watched, uint32_t count,
                        wm_arena *arena, wm_error *err)
{
    wm_subgraph plain;
    wm_derivatives d;
    wm_expr *roots;
    WM_TRY(wm_subgraph_cut(&plain, dag, watched, count, arena, err));
    WM_TRY(wm_derivatives_open(&d, &plain, dag, input_count, arena, err));
    wm_derive(&d, WM_TIME_INPUT);
    *watch = (wm_watch){.watched = count};
    for (uint32_t i = 0; i < plain.count; i++)
        watch->jumps += wm_op_jumps(plain.nodes[i].op);
    WM_TRY_ALLOC(arena, roots, count + 2 * watch->jumps, err);
    for (uint32_t i = 0; i < count; i++)
        roots[i] = watched[i];
    for (uint32_t i = 0, at = count; i < plain.count; i++) {
        const wm_dag_node node = plain.nodes[i];
        if (!wm_op_jumps(node.op))
            continue;
        roots[at] = plain.origins[i];
        roots[at++ + watch->jumps] =
            wm_sub(dag, d.slopes[node.operands[0]], is_comparison(node.op) ? d.slopes[node.operands[1]] : WM_ZERO);
    }
    WM_TRY(wm_subgraph_cut(&watch->part, dag, roots, count + 2 * watch->jumps, arena, err));
    WM_TRY_ALLOC(arena, watch->bounds, watch->part.count, err);
    WM_TRY_ALLOC(arena, watch->rough_bounds, watch->part.count, err);
    WM_TRY_ALLOC(arena, watch->at_start, watch->part.count, err);
    return WM_OK;
}

/* Intervals overestimate wherever the time appears twice. But if what a condition tests is continuous and moves one way
 * only, its ends say all. */
static wm_enclosure tighten(const wm_watch *w, wm_dag *g, uint32_t index, wm_enclosure slope)
{
    const wm_dag_node node = w->part.nodes[index];
    const wm_enclosure plain = w->bounds[index];
    if (node.op == WM_OP_REMAINDER)
        return plain;
    const wm_expr is_bounded = wm_less(g, wm_sub(g, slope.high, slope.low), wm_constant(g, INFINITY));
    const wm_expr is_one_way = wm_or(g, wm_at_most(g, WM_ZERO, slope.low), wm_at_most(g, slope.high, WM_ZERO));
    const wm_expr may_jump = wm_or(g, w->bounds[node.operands[0]].may_jump,
                                   is_comparison(node.op) ? w->bounds[node.operands[1]].may_jump : WM_ZERO);
    const wm_expr is_monotonic = wm_and(g, wm_and(g, is_bounded, is_one_way), wm_not(g, may_jump));
    const wm_expr first = w->at_start[index], last = w->part.images[index];
    const wm_expr low = wm_select(g, is_monotonic, wm_min(g, first, last), plain.low);
    const wm_expr high = wm_select(g, is_monotonic, wm_max(g, first, last), plain.high);
    return first == last ? plain : (wm_enclosure){low, high, wm_less(g, low, high)};
}

static void enclose_all(const wm_watch *w, wm_dag *g, wm_enclosure *bounds, const wm_enclosure *rough)
{
    const uint32_t *jumps = w->part.roots + w->watched, *slopes = jumps + w->jumps;
    for (uint32_t i = 0, next = 0; i < w->part.count; i++) {
        const uint32_t op = w->part.nodes[i].op, *of = w->part.nodes[i].operands;
        if (wm_op_operands((int)op) == 0)
            bounds[i] = (wm_enclosure){w->at_start[i], w->part.images[i], WM_ZERO};
        else
            bounds[i] = wm_enclose(g, op, bounds[of[0]], bounds[of[1]], bounds[of[2]]);
        if (rough && next < w->jumps && jumps[next] == i)
            bounds[i] = tighten(w, g, i, rough[slopes[next++]]);
    }
}

static wm_expr level_of(const wm_watch *w, wm_dag *g, const wm_expr *values, uint32_t index)
{
    const wm_dag_node node = w->part.nodes[index];
    return node.op == WM_OP_REMAINDER ? wm_quotient(g, values[node.operands[0]], values[node.operands[1]])
                                      : values[index];
}

/* Takes in the time that something needs to move by `gap`, which may be in the past. */
static void estimate(wm_probe *probe, wm_dag *g, wm_expr gap, wm_expr inverse_slope)
{
    const wm_expr time = wm_mul(g, gap, inverse_slope);
    probe->ahead = wm_select(g, wm_at_most(g, WM_ZERO, time), wm_min(g, time, probe->ahead), probe->ahead);
    probe->behind =
        wm_select(g, wm_at_most(g, time, WM_ZERO), wm_min(g, wm_abs(g, time), probe->behind), probe->behind);
}

static void estimate_jump(const wm_watch *w, wm_dag *g, uint32_t jump, wm_probe *probe)
{
    const uint32_t index = w->part.roots[w->watched + jump];
    const wm_dag_node node = w->part.nodes[index];
    const wm_expr *at = w->part.images, slope = at[w->part.roots[w->watched + w->jumps + jump]];
    if (slope == WM_ZERO)
        return;
    const wm_expr a = at[node.operands[0]], b = at[node.operands[1]], inverse = wm_div(g, WM_ONE, slope);
    const bool is_remainder = node.op == WM_OP_REMAINDER;
    const wm_expr gap = is_remainder ? wm_negate(g, at[index]) : wm_sub(g, is_comparison(node.op) ? b : at[index], a);
    estimate(probe, g, gap, inverse);
    if (is_remainder || node.op == WM_OP_FLOOR)
        estimate(probe, g, wm_add(g, gap, is_remainder ? b : WM_ONE), inverse);
    if (is_remainder || node.op == WM_OP_CEIL)
        estimate(probe, g, wm_sub(g, gap, is_remainder ? b : WM_ONE), inverse);
}

void wm_watch_enclose(const wm_watch *watch, wm_dag *dag, wm_expr *inputs, wm_expr from, wm_expr to)
{
    inputs[WM_TIME_INPUT] = from;
    wm_subgraph_paste(&watch->part, dag, inputs, NULL);
    memcpy(watch->at_start, watch->part.images, watch->part.count * sizeof *watch->at_start);
    inputs[WM_TIME_INPUT] = to;
    wm_subgraph_paste(&watch->part, dag, inputs, NULL);
    enclose_all(watch, dag, watch->rough_bounds, NULL);
    enclose_all(watch, dag, watch->bounds, watch->rough_bounds);
}

wm_probe wm_watch_probe(const wm_watch *watch, wm_dag *dag, wm_expr *inputs, wm_expr from, wm_expr to)
{
    wm_watch_enclose(watch, dag, inputs, from, to);
    const wm_expr never = wm_constant(dag, INFINITY);
    wm_probe probe = {.differs = WM_ZERO, .ahead = never, .behind = never};
    wm_expr may_change = WM_ZERO;
    for (uint32_t i = 0; i < watch->watched; i++) {
        const uint32_t index = watch->part.roots[i];
        const wm_expr first = level_of(watch, dag, watch->at_start, index),
                      last = level_of(watch, dag, watch->part.images, index);
        const wm_enclosure bounds = watch->bounds[index];
        const bool is_remainder = watch->part.nodes[index].op == WM_OP_REMAINDER;
        probe.differs = wm_or(dag, probe.differs, wm_less(dag, WM_ZERO, wm_abs(dag, wm_sub(dag, last, first))));
        may_change = wm_or(dag, may_change, is_remainder ? bounds.may_jump : wm_less(dag, bounds.low, bounds.high));
    }
    probe.is_steady = wm_not(dag, wm_or(dag, may_change, probe.differs));
    for (uint32_t jump = 0; jump < watch->jumps; jump++)
        estimate_jump(watch, dag, jump, &probe);
    return probe;
}
