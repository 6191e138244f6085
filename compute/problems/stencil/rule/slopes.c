/* What the choice of steps must know of a rule's slopes: how they round, whether they switch, and what they do in time.
 */
#include "compute/formula/enclose.h"
#include "compute/problems/stencil/rule/compiler.h"

/* Following a node's rounding takes about ten nodes, and scheduling a formula of time looks through the whole graph. */
enum { MOST_SLOPE_NODES = 100 * 1000, MOST_NODES_SCHEDULED = 20 * 1000 * 1000 };

/* How far a function moves when each operand is nudged by a few of its rounding errors, over the nudge. A nudge that
 * leaves the function's domain counts for nothing. */
static wm_expr size_from_operands(wm_dag *dag, const wm_subgraph *part, uint32_t index)
{
    static const double NUDGE = 0x1p-48;
    const wm_dag_node node = part->nodes[index];
    wm_expr size = WM_ZERO;
    for (int k = 0; k < 2; k++) {
        wm_expr of[] = {part->origins[node.operands[0]], part->origins[node.operands[1]]};
        if (k >= wm_op_operands((int)node.op) || wm_is_constant(dag, of[k], NULL))
            continue;
        of[k] = wm_add(dag, of[k], wm_scaled(dag, NUDGE, part->images[node.operands[k]]));
        const wm_expr change = wm_abs(dag, wm_sub(dag, wm_apply(dag, node.op, of[0], of[1], 0), part->origins[index]));
        size = wm_add(dag, size, wm_max(dag, wm_scaled(dag, 1 / NUDGE, change), WM_ZERO));
    }
    return size;
}

/* A node's value as it would be if nothing in it cancelled. Its rounding error is about that times the precision. */
static wm_expr size_of(wm_dag *dag, const wm_subgraph *part, uint32_t index)
{
    /* Close to a pole the rounding of a divisor would excuse any error, and a step could then cross the pole. */
    static const double MOST_CANCELLING = 1e9;
    const wm_expr *sizes = part->images, *values = part->origins, own = wm_abs(dag, values[index]);
    const uint32_t op = part->nodes[index].op, *of = part->nodes[index].operands;
    switch (op) {
    case WM_OP_ADD:
    case WM_OP_SUBTRACT:
        return wm_add(dag, sizes[of[0]], sizes[of[1]]);
    case WM_OP_MULTIPLY: {
        const wm_expr by_first = wm_mul(dag, sizes[of[0]], wm_abs(dag, values[of[1]]));
        return wm_max(dag, by_first, wm_mul(dag, sizes[of[1]], wm_abs(dag, values[of[0]])));
    }
    case WM_OP_DIVIDE: {
        const wm_expr divisor = wm_abs(dag, values[of[1]]), by_dividend = wm_div(dag, sizes[of[0]], divisor);
        const wm_expr cancelling = wm_div(dag, sizes[of[1]], divisor);
        return wm_max(dag, wm_mul(dag, own, wm_min(dag, cancelling, wm_constant(dag, MOST_CANCELLING))), by_dividend);
    }
    case WM_OP_TAN: {
        const wm_expr most = wm_scaled(dag, MOST_CANCELLING, wm_add(dag, own, WM_ONE));
        return wm_add(dag, own, wm_min(dag, size_from_operands(dag, part, index), most));
    }
    case WM_OP_NEGATE:
    case WM_OP_ABS:
    case WM_OP_REMAINDER:
        return sizes[of[0]];
    case WM_OP_SELECT:
        return wm_select(dag, values[of[0]], sizes[of[1]], sizes[of[2]]);
    default: {
        const bool is_continuous = wm_op_is_library((int)op) || op == WM_OP_SQRT || op == WM_OP_MIN || op == WM_OP_MAX;
        return is_continuous ? wm_max(dag, own, size_from_operands(dag, part, index)) : own;
    }
    }
}

/* `drifts` is what a step adds to the size of each field's value, or NULL. */
static void find_sizes(wm_rule_compiler *c, const wm_subgraph *part, const wm_expr *drifts)
{
    for (uint32_t i = 0; i < part->count; i++) {
        const wm_dag_node node = part->nodes[i];
        part->images[i] = size_of(c->dag, part, i);
        if (drifts && node.op == WM_OP_INPUT && (wm_rule_dependence(c, part->origins[i]).on & WM_ON_FIELD))
            part->images[i] =
                wm_add(c->dag, part->images[i], drifts[c->grid_of[node.operands[0] - WM_FIRST_SYMBOL_INPUT]]);
    }
}

/* Within a step, a field's value has the rounding of its own slope too, and hands that on to the slopes that use it. */
static wm_status add_rounding(wm_rule_compiler *c, const wm_rule_results *slopes, const wm_subgraph *part,
                              wm_error *err)
{
    wm_rule_results sizes = *slopes;
    sizes.totals = slopes->stored;
    sizes.stored = 0;
    const wm_expr until = wm_uniform(c->dag, WM_SCALAR_UNTIL);
    const wm_expr length = wm_sub(c->dag, until, wm_lane_input(c->dag, WM_TIME_INPUT));
    wm_expr drifts[WM_MOST_GRIDS];
    find_sizes(c, part, NULL);
    for (int field = 0; field < sizes.totals; field++)
        drifts[field] = wm_mul(c->dag, length, part->images[part->roots[field]]);
    find_sizes(c, part, drifts);
    for (int field = 0; field < sizes.totals; field++) {
        sizes.values[field] = part->images[part->roots[field]];
        sizes.are_greatest |= 1ULL << field;
    }
    return wm_rule_lower(c, &sizes, &c->rule->rounding, err);
}

static bool has_switches(wm_rule_compiler *c, const wm_subgraph *part)
{
    for (uint32_t i = 0; i < part->count; i++) {
        const uint32_t op = part->nodes[i].op, on = wm_rule_dependence(c, part->origins[i]).on;
        const bool switches = wm_op_jumps(op) || wm_op_has_corner(op);
        if (switches && (on & WM_ON_CELL) && (on & (WM_ON_FIELD | WM_ON_TIME)))
            return true;
    }
    return false;
}

wm_status wm_rule_study_slopes(wm_rule_compiler *c, const wm_rule_results *slopes, wm_error *err)
{
    wm_subgraph part, searched;
    wm_expr *timed = NULL;
    size_t count = 0;
    WM_TRY(wm_subgraph_cut(&part, c->dag, slopes->values, (size_t)slopes->stored, c->scratch, err));
    c->rule->has_switches = has_switches(c, &part);
    WM_TRY(wm_rule_find_uniforms(c, &part, &timed, &count, err));
    if (part.count > MOST_SLOPE_NODES || count * wm_dag_count(c->dag) > MOST_NODES_SCHEDULED)
        return wm_fail(err, WM_EXCEEDS_LIMIT, "rule", "is too long for its steps to be chosen; give dt");
    if (count > 0)
        WM_TRY(wm_schedule_from_graph(&c->rule->schedule, c->dag, timed, count, "rule",
                                      "what depends on the time alone", c->poller, c->scratch, c->arena, err));
    WM_TRY(wm_rule_follow_bands(c, &part, &searched, err));
    WM_TRY(wm_rule_add_pulse_search(c, &searched, err));
    return add_rounding(c, slopes, &part, err);
}
