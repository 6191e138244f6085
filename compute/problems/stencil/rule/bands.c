/* A term may act only in a narrow band of a field's values, as latent heat does near a melting point. A step could
 * carry a cell right across the band, with none of its stages inside. So for the search for pulses, such a term's field
 * becomes a formula of time: it goes on along its slope at the step's start. */
#include "compute/formula/enclose.h"
#include "compute/problems/stencil/rule/compiler.h"

/* The field may speed up during the step. */
static const double OVERSHOOT = 2;

/* A node's `field` is one of those that it reads, if it reads them only in the cell itself. */
enum { NO_FIELD = -1, NEIGHBOURS = -2 };

typedef struct {
    int field;
    wm_expr at_start; /* with the step's start for the time */
    wm_expr moving;   /* with its fields as formulas of time */
    wm_expr searched; /* with that for the arguments of what may make a band, and otherwise as it was */
} versions;

static int field_of(wm_rule_compiler *c, const wm_subgraph *slopes, uint32_t index, const versions *all)
{
    const wm_dag_node node = slopes->nodes[index];
    if (!(wm_rule_dependence(c, slopes->origins[index]).on & WM_ON_FIELD))
        return NO_FIELD;
    if (node.op == WM_OP_INPUT)
        return slopes->origins[index] == wm_lane_input(c->dag, node.operands[0])
                   ? c->grid_of[node.operands[0] - WM_FIRST_SYMBOL_INPUT]
                   : NEIGHBOURS;
    int field = NO_FIELD;
    for (int k = 0; k < wm_op_operands((int)node.op); k++) {
        const int other = all[node.operands[k]].field;
        field = other == NO_FIELD || field == NEIGHBOURS ? field : other;
    }
    return field;
}

#define APPLIED(version) wm_apply(dag, node.op, all[of[0]].version, all[of[1]].version, all[of[2]].version)

wm_status wm_rule_follow_bands(wm_rule_compiler *c, const wm_subgraph *slopes, wm_subgraph *searched, wm_error *err)
{
    wm_dag *dag = c->dag;
    const wm_expr time = wm_lane_input(dag, WM_TIME_INPUT), start = wm_uniform(dag, WM_SCALAR_SINCE);
    const wm_expr run = wm_scaled(dag, OVERSHOOT, wm_sub(dag, time, start));
    versions *all = wm_arena_zeros(c->scratch, slopes->count, sizeof *all, err);
    if (!all)
        return WM_UNAVAILABLE;
    for (uint32_t i = 0; i < slopes->count; i++) {
        const wm_dag_node node = slopes->nodes[i];
        const uint32_t *of = node.operands;
        const wm_expr own = slopes->origins[i];
        const wm_expr at_start = wm_op_operands((int)node.op) > 0 ? APPLIED(at_start) : own == time ? start : own;
        all[i] = (versions){field_of(c, slopes, i, all), at_start, own, own};
    }
    for (uint32_t i = 0; i < slopes->count; i++) {
        const wm_dag_node node = slopes->nodes[i];
        const uint32_t *of = node.operands;
        const bool is_followed = all[i].field >= 0;
        if (is_followed && node.op == WM_OP_INPUT)
            all[i].moving = wm_add(dag, all[i].moving, wm_mul(dag, run, all[slopes->roots[all[i].field]].at_start));
        if (wm_op_operands((int)node.op) == 0)
            continue;
        all[i].moving = is_followed ? APPLIED(moving) : all[i].moving;
        const bool may_make_band =
            wm_op_jumps(node.op) || node.op == WM_OP_EXP || node.op == WM_OP_COSH || node.op == WM_OP_MAX;
        all[i].searched = is_followed && may_make_band ? all[i].moving : APPLIED(searched);
    }
    wm_expr roots[WM_MOST_GRIDS];
    for (uint32_t field = 0; field < slopes->root_count; field++)
        roots[field] = all[slopes->roots[field]].searched;
    return wm_subgraph_cut(searched, dag, roots, slopes->root_count, c->scratch, err);
}
