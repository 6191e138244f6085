/* A term may act only in a narrow band of a field's values, as latent heat does near a melting point. A step could
 * carry a cell right across the band, with none of its stages inside. So for the search for pulses, such a term's
 * fields become formulas of time: each goes on along its slope at the step's start.
 *
 * A cell's own slope is its formula. A neighbour's comes from a copy of the field that has been moved ahead along its
 * slopes, since beyond an edge the mode extends grids and not formulas. */
#include "compute/formula/enclose.h"
#include "compute/problems/stencil/rule/compiler.h"

/* The field may speed up during the step. */
static const double OVERSHOOT = 2;

typedef struct {
    wm_expr at_start; /* with the step's start for the time */
    wm_expr moving;   /* with its fields as formulas of time */
    wm_expr searched; /* with that for the arguments of what may make a band, and otherwise as it was */
    bool has_valley;  /* it has a square or a power of something that moves */
} versions;

typedef struct {
    wm_rule_compiler *c;
    const wm_subgraph *slopes;
    versions *all;
    wm_expr *rates; /* how fast each node changes, if it is linear in the fields; otherwise WM_NONE */
    wm_expr run;    /* how long the fields have moved for */
} follower;

static wm_expr rate_of_field(const follower *f, uint32_t index)
{
    wm_dag *dag = f->c->dag;
    const wm_dag_node input = f->slopes->nodes[index];
    const wm_expr own = f->slopes->origins[index];
    const uint32_t field = (uint32_t)f->c->grid_of[input.operands[0] - WM_FIRST_SYMBOL_INPUT];
    if (own == wm_lane_input(dag, input.operands[0]))
        return f->all[f->slopes->roots[field]].at_start;
    const wm_expr ahead = wm_neighbour_input(dag, WM_FIRST_AHEAD_INPUT + field, wm_dag_offset(input));
    return wm_mul(dag, wm_sub(dag, ahead, own), wm_div(dag, WM_ONE, wm_uniform(dag, WM_SCALAR_AHEAD)));
}

static wm_expr rate_of(const follower *f, uint32_t index)
{
    const wm_expr own = f->slopes->origins[index];
    const unsigned on = wm_rule_dependence(f->c, own).on;
    if (!(on & WM_ON_FIELD))
        return on & WM_ON_TIME ? WM_NONE : WM_ZERO;
    if (f->slopes->nodes[index].op == WM_OP_INPUT)
        return rate_of_field(f, index);
    const int factor = wm_rule_linear_factor(f->c, own, WM_ON_FIELD | WM_ON_TIME);
    return factor == WM_NOT_LINEAR ? WM_NONE : wm_rule_apply_linear(f->c, f->slopes, index, factor, f->rates);
}

#define APPLIED(version) wm_apply(dag, node.op, all[of[0]].version, all[of[1]].version, all[of[2]].version)

/* Neighbours mostly move together, and bounds on each alone would say little of their difference. So a linear formula
 * moves as a whole, and so does the gap between the two sides of a comparison. */
static wm_expr moving_of(const follower *f, uint32_t index)
{
    wm_dag *dag = f->c->dag;
    const versions *all = f->all;
    const wm_dag_node node = f->slopes->nodes[index];
    const wm_expr *origins = f->slopes->origins, *rates = f->rates;
    const uint32_t *of = node.operands;
    if (rates[index] != WM_NONE)
        return wm_add(dag, origins[index], wm_mul(dag, f->run, rates[index]));
    if ((node.op != WM_OP_LESS && node.op != WM_OP_AT_MOST) || rates[of[0]] == WM_NONE || rates[of[1]] == WM_NONE)
        return APPLIED(moving);
    const wm_expr gain = wm_mul(dag, f->run, wm_sub(dag, rates[of[0]], rates[of[1]]));
    return wm_apply(dag, node.op, gain, wm_sub(dag, origins[of[1]], origins[of[0]]), 0);
}

/* A valley in a divisor or in a power makes a peak, as in 1/(1 + (u/w)^2). */
static void follow(const follower *f, uint32_t index)
{
    wm_dag *dag = f->c->dag;
    versions *all = f->all, *own = &all[index];
    const wm_dag_node node = f->slopes->nodes[index];
    const uint32_t *of = node.operands;
    own->moving = moving_of(f, index);
    if (node.op == WM_OP_INPUT)
        return;
    for (int k = 0; k < wm_op_operands((int)node.op); k++)
        own->has_valley |= all[of[k]].has_valley;
    if (wm_op_may_be_steep(node.op) || node.op == WM_OP_MIN || node.op == WM_OP_MAX ||
        (node.op == WM_OP_POWER && own->has_valley))
        own->searched = own->moving;
    else if (node.op == WM_OP_DIVIDE && all[of[1]].has_valley)
        own->searched = wm_div(dag, all[of[0]].searched, all[of[1]].moving);
    else
        own->searched = APPLIED(searched);
    own->has_valley |= node.op == WM_OP_POWER || (node.op == WM_OP_MULTIPLY && of[0] == of[1]);
}

wm_status wm_rule_follow_bands(wm_rule_compiler *c, const wm_subgraph *slopes, wm_subgraph *searched, wm_error *err)
{
    wm_dag *dag = c->dag;
    const wm_expr time = wm_lane_input(dag, WM_TIME_INPUT), start = wm_uniform(dag, WM_SCALAR_SINCE);
    versions *all = wm_arena_zeros(c->scratch, slopes->count, sizeof *all, err);
    if (!all)
        return WM_UNAVAILABLE;
    for (uint32_t i = 0; i < slopes->count; i++) {
        const wm_dag_node node = slopes->nodes[i];
        const uint32_t *of = node.operands;
        const wm_expr own = slopes->origins[i];
        const wm_expr at_start = wm_op_operands((int)node.op) > 0 ? APPLIED(at_start) : own == time ? start : own;
        all[i] = (versions){at_start, own, own};
    }
    const follower f = {c, slopes, all, slopes->images, wm_scaled(dag, OVERSHOOT, wm_sub(dag, time, start))};
    for (uint32_t i = 0; i < slopes->count; i++) {
        f.rates[i] = rate_of(&f, i);
        if (wm_rule_dependence(c, slopes->origins[i]).on & WM_ON_FIELD)
            follow(&f, i);
    }
    wm_expr roots[WM_MOST_GRIDS];
    for (uint32_t field = 0; field < slopes->root_count; field++)
        roots[field] = all[slopes->roots[field]].searched;
    return wm_subgraph_cut(searched, dag, roots, slopes->root_count, c->scratch, err);
}
