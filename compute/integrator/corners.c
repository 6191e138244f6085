#include "compute/integrator/corners.h"

#include "compute/formula/derive.h"
#include "compute/formula/enclose.h"
#include "compute/formula/model/resolve.h"

typedef struct {
    wm_dag *dag;
    const wm_expr *at_start, *at_end; /* each node's value */
    const wm_expr *at_extreme;        /* with each state at its extreme within the step, or at the end if it has none */
    uint32_t corners;
} step_values;

static wm_expr have_opposite_signs(wm_dag *g, wm_expr a, wm_expr b)
{
    return wm_less(g, wm_mul(g, a, b), WM_ZERO);
}

/* Each corner has its own weight, a little over 1, so that two which are passed together do not cancel. */
static wm_expr without_corner(step_values *s, wm_dag_node node, wm_expr value)
{
    wm_dag *g = s->dag;
    const wm_expr *places[] = {s->at_start, s->at_end, s->at_extreme};
    wm_expr gaps[3], passed = WM_ZERO;
    for (int i = 0; i < 3; i++) {
        const wm_expr first = places[i][node.operands[0]];
        gaps[i] = wm_sub(g, first, node.op == WM_OP_ABS ? wm_negate(g, first) : places[i][node.operands[1]]);
    }
    for (int i = 2; i > 0; i--)
        passed = wm_select(g, have_opposite_signs(g, gaps[0], gaps[i]), wm_abs(g, gaps[i]), passed);
    const double weight = 1 + fmod(M_SQRT2 * ++s->corners, 1) / 2;
    return wm_sub(g, value, wm_scaled(g, node.op == WM_OP_MIN ? -weight : weight, passed));
}

/* A comparison that is the same at both ends may have been different between them. */
static wm_expr if_grazed(const step_values *s, uint32_t index, wm_expr value)
{
    wm_dag *g = s->dag;
    const wm_expr extreme = s->at_extreme[index];
    const wm_expr differs = wm_less(g, WM_ZERO, wm_abs(g, wm_sub(g, extreme, s->at_end[index])));
    return wm_or(g, wm_and(g, differs, extreme), wm_and(g, wm_not(g, differs), value));
}

/* A square is at its bottom where its base changes sign. A sine or a cosine is at a crest or a trough every half turn.
 */
static wm_expr at_turning_point(const step_values *s, wm_dag_node node, wm_expr value)
{
    wm_dag *g = s->dag;
    const wm_expr bases[] = {s->at_start[node.operands[0]], s->at_end[node.operands[0]]};
    if (node.op == WM_OP_MULTIPLY && node.operands[0] == node.operands[1])
        return wm_select(g, have_opposite_signs(g, bases[0], bases[1]), WM_ZERO, value);
    if (node.op != WM_OP_SIN && node.op != WM_OP_COS)
        return value;
    const wm_expr first_crest = wm_constant(g, node.op == WM_OP_SIN ? 0.5 : 0);
    wm_expr halves[2];
    for (int i = 0; i < 2; i++)
        halves[i] = wm_unary(g, FLOOR, wm_sub(g, wm_scaled(g, M_1_PI, bases[i]), first_crest));
    const wm_expr later = wm_max(g, halves[0], halves[1]);
    const wm_expr is_passed = wm_less(g, wm_min(g, halves[0], halves[1]), later);
    return wm_select(g, is_passed, wm_unary(g, COS, wm_scaled(g, M_PI, later)), value);
}

/* A turning point matters only in the argument of something that can make a window of it. */
static void mark_windowed(const wm_subgraph *slopes, bool *is_windowed)
{
    for (uint32_t i = slopes->count; i-- > 0;) {
        const uint32_t op = slopes->nodes[i].op;
        for (int k = 0; k < wm_op_operands((int)op); k++)
            is_windowed[slopes->nodes[i].operands[k]] |=
                is_windowed[i] || wm_op_jumps(op) || wm_op_has_corner(op) || op == WM_OP_EXP;
    }
}

/* The nodes' values with other inputs for the time, and from `first` on for the states. */
static wm_status paste_at(const wm_ode_system *system, const wm_subgraph *slopes, uint32_t time, uint32_t first,
                          const wm_expr **values, wm_arena *arena, wm_error *err)
{
    wm_expr *inputs;
    wm_subgraph copy = *slopes;
    WM_TRY_ALLOC(arena, inputs, system->input_count, err);
    WM_TRY_ALLOC(arena, copy.images, slopes->count, err);
    for (uint32_t i = 0; i < system->input_count; i++)
        inputs[i] = wm_lane_input(system->dag, i == WM_TIME_INPUT ? time : i);
    for (uint32_t i = 0; i < system->states; i++)
        inputs[system->variables[i].input] = wm_lane_input(system->dag, first + i);
    wm_subgraph_paste(&copy, system->dag, inputs, NULL);
    *values = copy.images;
    return WM_OK;
}

bool wm_ode_may_hide(const wm_subgraph *slopes, const bool *on_states)
{
    for (uint32_t i = 0; i < slopes->count; i++)
        if (on_states[i] && (wm_op_may_be_steep(slopes->nodes[i].op) || wm_op_has_corner(slopes->nodes[i].op)))
            return true;
    return false;
}

wm_status wm_ode_find_hidden(wm_subgraph *hidden, const wm_ode_system *system, const wm_subgraph *slopes,
                             const bool *on_states, wm_arena *arena, wm_error *err)
{
    wm_dag *g = system->dag;
    wm_expr *again, *gaps;
    bool *is_windowed = wm_arena_zeros(arena, slopes->count, sizeof *is_windowed, err);
    if (!is_windowed)
        return WM_UNAVAILABLE;
    WM_TRY_ALLOC(arena, again, slopes->count, err);
    WM_TRY_ALLOC(arena, gaps, slopes->root_count, err);
    step_values s = {g, .at_end = slopes->origins};
    WM_TRY(paste_at(system, slopes, system->input_count, wm_ode_first_start_input(system), &s.at_start, arena, err));
    WM_TRY(paste_at(system, slopes, WM_TIME_INPUT, wm_ode_first_extreme_input(system), &s.at_extreme, arena, err));
    mark_windowed(slopes, is_windowed);
    for (uint32_t i = 0; i < slopes->count; i++) {
        const wm_dag_node node = slopes->nodes[i];
        const uint32_t *of = node.operands;
        again[i] = slopes->origins[i];
        if (!on_states[i] || node.op == WM_OP_INPUT)
            continue;
        const wm_expr value = wm_apply(g, node.op, again[of[0]], again[of[1]], again[of[2]]);
        again[i] = wm_op_has_corner(node.op)                           ? without_corner(&s, node, value)
                   : node.op == WM_OP_LESS || node.op == WM_OP_AT_MOST ? if_grazed(&s, i, value)
                   : is_windowed[i]                                    ? at_turning_point(&s, node, value)
                                                                       : value;
    }
    for (uint32_t i = 0; i < slopes->root_count; i++) {
        const wm_expr slope = slopes->origins[slopes->roots[i]], other = again[slopes->roots[i]];
        gaps[i] = other == slope ? WM_ZERO : wm_finite_or_zero(g, wm_abs(g, wm_sub(g, other, slope)));
    }
    return wm_subgraph_cut(hidden, g, gaps, slopes->root_count, arena, err);
}
