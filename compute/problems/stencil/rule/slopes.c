/* What the choice of steps must know of a rule's slopes: how they round, whether they switch, and what they do in time.
 */
#include "compute/formula/enclose.h"
#include "compute/problems/stencil/rule/compiler.h"

/* A node's value as it would be if nothing in it cancelled. Its rounding error is about that times the precision. */
static wm_expr size_of(wm_dag *dag, const wm_subgraph *part, uint32_t index)
{
    const wm_expr *sizes = part->images;
    const uint32_t *of = part->nodes[index].operands;
    switch (part->nodes[index].op) {
    case WM_OP_ADD:
    case WM_OP_SUBTRACT:
        return wm_add(dag, sizes[of[0]], sizes[of[1]]);
    case WM_OP_MULTIPLY:
        return wm_mul(dag, sizes[of[0]], sizes[of[1]]);
    case WM_OP_DIVIDE:
        return wm_div(dag, sizes[of[0]], wm_abs(dag, part->origins[of[1]]));
    case WM_OP_NEGATE:
    case WM_OP_ABS:
        return sizes[of[0]];
    case WM_OP_SELECT:
        return wm_select(dag, part->origins[of[0]], sizes[of[1]], sizes[of[2]]);
    default:
        return wm_abs(dag, part->origins[index]);
    }
}

static wm_status add_rounding(wm_rule_compiler *c, const wm_rule_results *slopes, const wm_subgraph *part,
                              wm_error *err)
{
    wm_rule_results sizes = *slopes;
    sizes.totals = slopes->stored;
    sizes.stored = 0;
    for (uint32_t i = 0; i < part->count; i++)
        part->images[i] = size_of(c->dag, part, i);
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
        const bool switches = wm_op_jumps(op) || op == WM_OP_ABS || op == WM_OP_MIN || op == WM_OP_MAX;
        if (switches && (on & WM_ON_CELL) && (on & (WM_ON_FIELD | WM_ON_TIME)))
            return true;
    }
    return false;
}

wm_status wm_rule_study_slopes(wm_rule_compiler *c, const wm_rule_results *slopes, wm_error *err)
{
    wm_subgraph part;
    wm_expr *timed = NULL;
    size_t count = 0;
    WM_TRY(wm_subgraph_cut(&part, c->dag, slopes->values, (size_t)slopes->stored, c->scratch, err));
    c->rule->has_switches = has_switches(c, &part);
    WM_TRY(wm_rule_find_uniforms(c, &part, &timed, &count, err));
    if (count > 0)
        WM_TRY(wm_schedule_from_graph(&c->rule->schedule, c->dag, timed, count, "rule",
                                      "what depends on the time alone", c->poller, c->scratch, c->arena, err));
    WM_TRY(wm_rule_add_pulse_search(c, &part, err));
    return add_rounding(c, slopes, &part, err);
}
