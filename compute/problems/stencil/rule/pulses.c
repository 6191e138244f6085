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

/* Limiters and upwind schemes compare neighbours that are all but equal, so some cell of a large grid has a pulse in
 * every step. In formulas of neighbours, a pulse counts only if it could change a field by more than is slight. */
static wm_expr unless_slight(wm_rule_compiler *c, wm_expr term, wm_expr weight, wm_expr height)
{
    if (!(wm_rule_dependence(c, term).on & WM_ON_AHEAD))
        return height;
    return wm_select(c->dag, wm_at_most(c->dag, wm_mul(c->dag, weight, height), WM_ONE), WM_ZERO, height);
}

wm_status wm_rule_add_pulse_search(wm_rule_compiler *c, const wm_subgraph *slopes, wm_error *err)
{
    wm_dag *dag = c->dag;
    wm_pulse_terms terms;
    WM_TRY(wm_rule_find_pulse_terms(c, slopes, &terms, err));
    const size_t count = terms.count;
    if (count == 0)
        return WM_OK;
    wm_subgraph part;
    wm_enclosure *bounds;
    WM_TRY(wm_subgraph_cut(&part, dag, terms.values, count, c->scratch, err));
    WM_TRY_ALLOC(c->scratch, bounds, part.count, err);
    WM_TRY(enclose_nodes(c, &part, bounds, err));

    /* If there are more terms than there is room for, some share their totals. */
    wm_rule_results results = {.are_greatest = ~0ULL,
                               .totals = WM_PULSE_TOTALS * (int)WM_MIN(count, WM_MOST_PULSE_TERMS)};
    for (size_t i = 0; i < count; i++) {
        const wm_expr first = terms.values[i], last = part.images[part.roots[i]];
        const wm_expr higher = wm_max(dag, first, last), lower = wm_min(dag, first, last);
        const wm_expr peak = wm_sub(dag, bounds[part.roots[i]].high, higher);
        const wm_expr trough = wm_sub(dag, lower, bounds[part.roots[i]].low);
        wm_expr *totals = &results.values[i % WM_MOST_PULSE_TERMS * WM_PULSE_TOTALS];
        add_to_greatest(dag, &totals[0], unless_slight(c, first, terms.weights[i], wm_max(dag, peak, trough)));
        add_to_greatest(dag, &totals[1], wm_max(dag, higher, wm_negate(dag, lower)));
        add_to_greatest(dag, &totals[2], wm_sub(dag, higher, lower));
    }
    c->rule->first_ahead_grid = c->rule->grid_count;
    return wm_rule_lower(c, &results, &c->rule->pulses, err);
}
