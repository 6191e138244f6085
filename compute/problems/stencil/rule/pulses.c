/* The program that looks for pulses inside a step: terms of the slopes that cells meet at times of their own, as under
 * a moving beam. The schedule cannot see those, since they are no formulas of the time alone.
 *
 * Interval arithmetic bounds each term over the step, with the fields as they are at its start, or as bands.c moves
 * them. */
#include "compute/formula/enclose.h"
#include "compute/problems/stencil/rule/compiler.h"

/* Bounding an operation takes up to about twenty. */
enum { MOST_BOUNDED_NODES = 20000 };

static bool is_timed(wm_rule_compiler *c, wm_expr expr)
{
    return wm_rule_dependence(c, expr).on & WM_ON_TIME;
}

/* Whether the node only adds, scales or picks its operands that change in time, so that its pulses are theirs. */
static bool passes_pulses_on(wm_rule_compiler *c, wm_dag_node node)
{
    const uint32_t *of = node.operands;
    return node.op == WM_OP_ADD || node.op == WM_OP_SUBTRACT || node.op == WM_OP_NEGATE ||
           ((node.op == WM_OP_MULTIPLY || node.op == WM_OP_SELECT) && !is_timed(c, of[0])) ||
           ((node.op == WM_OP_MULTIPLY || node.op == WM_OP_DIVIDE) && !is_timed(c, of[1]));
}

/* Each term is judged by its own size, so that a large one hides no other. */
static wm_status find_terms(wm_rule_compiler *c, const wm_subgraph *slopes, wm_expr *terms, size_t *count,
                            wm_error *err)
{
    bool *is_reached = wm_subgraph_mark_roots(slopes, c->scratch, err);
    if (!is_reached)
        return WM_UNAVAILABLE;
    for (uint32_t i = slopes->count; i-- > 0;) {
        const wm_expr expr = slopes->origins[i];
        if (!is_reached[i] || !is_timed(c, expr) || !(wm_rule_dependence(c, expr).on & WM_ON_CELL))
            continue;
        const bool is_term = !passes_pulses_on(c, wm_dag_at(c->dag, expr));
        for (int k = 0; !is_term && k < wm_op_operands((int)slopes->nodes[i].op); k++)
            is_reached[slopes->nodes[i].operands[k]] = true;
        if (is_term)
            terms[(*count)++] = expr;
    }
    return WM_OK;
}

/* Gives each node's bounds, and as its image its value at the step's end. */
static wm_status enclose_nodes(wm_rule_compiler *c, const wm_subgraph *part, wm_enclosure *bounds, wm_error *err)
{
    const wm_expr until = wm_uniform(c->dag, WM_SCALAR_UNTIL);
    wm_expr *last = part->images;
    for (uint32_t i = 0, bounded = 0; i < part->count; i++) {
        const wm_dag_node node = part->nodes[i];
        const uint32_t *of = node.operands;
        const bool moves = is_timed(c, part->origins[i]);
        if (!moves || node.op == WM_OP_INPUT) {
            last[i] = moves ? until : part->origins[i];
            bounds[i] = (wm_enclosure){part->origins[i], last[i]};
            continue;
        }
        if (++bounded > MOST_BOUNDED_NODES)
            return wm_fail(err, WM_EXCEEDS_LIMIT, "rule",
                           "has too many operations that may switch on and off, to search at each step; give dt");
        last[i] = wm_apply(c->dag, node.op, last[of[0]], last[of[1]], last[of[2]]);
        bounds[i] = wm_enclose(c->dag, node.op, bounds[of[0]], bounds[of[1]], bounds[of[2]]);
    }
    return wm_poll_status(c->poller, part->count, err);
}

/* A bound that is not finite says nothing. */
static void add_to_greatest(wm_dag *dag, wm_expr *greatest, wm_expr value)
{
    const wm_expr is_finite = wm_less(dag, value, wm_constant(dag, INFINITY));
    *greatest = wm_max(dag, wm_select(dag, is_finite, value, WM_ZERO), *greatest);
}

wm_status wm_rule_add_pulse_search(wm_rule_compiler *c, const wm_subgraph *slopes, wm_error *err)
{
    wm_dag *dag = c->dag;
    wm_expr *terms;
    size_t count = 0;
    WM_TRY_ALLOC(c->scratch, terms, slopes->count, err);
    WM_TRY(find_terms(c, slopes, terms, &count, err));
    if (count == 0)
        return WM_OK;
    wm_subgraph part;
    wm_enclosure *bounds;
    WM_TRY(wm_subgraph_cut(&part, dag, terms, count, c->scratch, err));
    WM_TRY_ALLOC(c->scratch, bounds, part.count, err);
    WM_TRY(enclose_nodes(c, &part, bounds, err));

    /* If there are more terms than pairs of totals, some share a pair. */
    wm_rule_results results = {.are_greatest = ~0ULL, .totals = (int)WM_MIN(2 * count, WM_MOST_GRIDS)};
    for (size_t i = 0; i < count; i++) {
        const wm_expr first = terms[i], last = part.images[part.roots[i]];
        const wm_expr higher = wm_max(dag, first, last), lower = wm_min(dag, first, last);
        const wm_expr peak = wm_sub(dag, bounds[part.roots[i]].high, higher);
        const wm_expr trough = wm_sub(dag, lower, bounds[part.roots[i]].low);
        wm_expr *pair = &results.values[2 * i % WM_MOST_GRIDS];
        add_to_greatest(dag, &pair[0], wm_max(dag, peak, trough));
        add_to_greatest(dag, &pair[1], wm_max(dag, higher, wm_negate(dag, lower)));
    }
    return wm_rule_lower(c, &results, &c->rule->pulses, err);
}
