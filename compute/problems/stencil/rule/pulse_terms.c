/* Which terms of the slopes may have a pulse that a cell meets at a time of its own. */
#include "compute/formula/enclose.h"
#include "compute/problems/stencil/rule/compiler.h"

/* What a node may do in time. */
typedef struct {
    enum { STEADY, LINEAR, MONOTONIC, ANY } trend;
    bool has_kink;   /* a `min` or a `max` */
    int steep_terms; /* how many it is a sum of: 0, 1, or 2 for more */
} course;

static bool is_of_cell(wm_rule_compiler *c, wm_expr expr)
{
    return wm_rule_dependence(c, expr).on & WM_ON_CELL;
}

/* In any one operand, while the others are steady. */
static bool is_monotonic(uint32_t op)
{
    return (wm_op_may_be_steep(op) && op != WM_OP_COSH && op != WM_OP_REMAINDER) || op == WM_OP_MIN ||
           op == WM_OP_MAX || op == WM_OP_NOT || op == WM_OP_AND || op == WM_OP_OR || op == WM_OP_SELECT;
}

/* Two kinks make a steep step, as in min(1, max(0, u/w)). */
static course course_of(wm_rule_compiler *c, const wm_subgraph *slopes, uint32_t index, const course *courses)
{
    const wm_dag_node node = slopes->nodes[index];
    if (!(wm_rule_dependence(c, slopes->origins[index]).on & WM_ON_TIME))
        return (course){STEADY};
    course own = {LINEAR};
    int changing = 0;
    for (int k = 0; k < wm_op_operands((int)node.op); k++) {
        const course of = courses[node.operands[k]];
        own = (course){WM_MAX(own.trend, of.trend), own.has_kink || of.has_kink, own.steep_terms + of.steep_terms};
        changing += of.trend != STEADY;
    }
    if (changing == 0 || wm_rule_linear_factor(c, slopes->origins[index], WM_ON_TIME) != WM_NOT_LINEAR)
        return (course){changing > 1 && own.trend != LINEAR ? ANY : own.trend, own.has_kink,
                        WM_MIN(own.steep_terms, 2)};
    const bool is_kink = node.op == WM_OP_MIN || node.op == WM_OP_MAX;
    const bool is_steep = wm_op_may_be_steep(node.op) || node.op == WM_OP_DIVIDE || (is_kink && own.has_kink);
    return (course){changing == 1 && own.trend != ANY && is_monotonic(node.op) ? MONOTONIC : ANY,
                    own.has_kink || is_kink,
                    (is_steep || own.steep_terms > 0) && is_of_cell(c, slopes->origins[index])};
}

static void add_term(wm_pulse_terms *terms, wm_expr value, wm_expr weight)
{
    terms->values[terms->count] = value;
    terms->weights[terms->count++] = weight;
}

static wm_expr weight_of_slope(wm_dag *dag, uint32_t field)
{
    const wm_expr length = wm_sub(dag, wm_uniform(dag, WM_SCALAR_UNTIL), wm_lane_input(dag, WM_TIME_INPUT));
    return wm_div(dag, length, wm_uniform(dag, WM_FIRST_SLIGHT_SCALAR + field));
}

/* What a linear node of this weight hands on to one of its operands. */
static wm_expr weight_of_operand(wm_dag *dag, wm_dag_node node, int factor, int operand, wm_expr weight)
{
    if (node.op == WM_OP_SELECT)
        return wm_select(dag, node.operands[0], operand == 1 ? weight : WM_ZERO, operand == 2 ? weight : WM_ZERO);
    return factor == WM_NO_FACTOR ? weight : wm_apply(dag, node.op, weight, wm_abs(dag, node.operands[factor]), 0);
}

/* Sums are taken apart, and each term is judged by its own size, so that a large one hides no other. */
static void add_single_terms(wm_rule_compiler *c, const wm_subgraph *slopes, const course *courses,
                             wm_pulse_terms *terms)
{
    wm_dag *dag = c->dag;
    wm_expr *weights = slopes->images;
    for (uint32_t i = 0; i < slopes->count; i++)
        weights[i] = WM_ZERO;
    for (uint32_t field = 0; field < slopes->root_count; field++)
        weights[slopes->roots[field]] = wm_add(dag, weights[slopes->roots[field]], weight_of_slope(dag, field));
    for (uint32_t i = slopes->count; i-- > 0;) {
        const wm_expr expr = slopes->origins[i];
        if (weights[i] == WM_ZERO || courses[i].trend != ANY || !is_of_cell(c, expr))
            continue;
        const int factor = wm_rule_linear_factor(c, expr, WM_ON_TIME);
        if (factor == WM_NOT_LINEAR)
            add_term(terms, expr, weights[i]);
        for (int k = 0; factor != WM_NOT_LINEAR && k < wm_op_operands((int)slopes->nodes[i].op); k++) {
            wm_expr *weight = &weights[slopes->nodes[i].operands[k]];
            if (k != factor)
                *weight = wm_add(dag, *weight, weight_of_operand(dag, wm_dag_at(dag, expr), factor, k, weights[i]));
        }
    }
}

/* A rise in one term and a fall in another make a pulse that neither has, as in (u > a) - (u > b). So the sum of a
 * slope's steep terms is searched too, if it has several. */
static void add_steep_sums(wm_rule_compiler *c, const wm_subgraph *slopes, const course *courses, wm_pulse_terms *terms)
{
    wm_expr *sums = slopes->images;
    for (uint32_t i = 0; i < slopes->count; i++) {
        const int factor = wm_rule_linear_factor(c, slopes->origins[i], WM_ON_TIME);
        sums[i] = courses[i].steep_terms == 0 ? WM_ZERO
                  : factor == WM_NOT_LINEAR   ? slopes->origins[i]
                                              : wm_rule_apply_linear(c, slopes, i, factor, sums);
    }
    for (uint32_t field = 0; field < slopes->root_count; field++)
        if (courses[slopes->roots[field]].steep_terms > 1)
            add_term(terms, sums[slopes->roots[field]], weight_of_slope(c->dag, field));
}

wm_status wm_rule_find_pulse_terms(wm_rule_compiler *c, const wm_subgraph *slopes, wm_pulse_terms *terms, wm_error *err)
{
    course *courses;
    *terms = (wm_pulse_terms){0};
    WM_TRY_ALLOC(c->scratch, courses, slopes->count, err);
    WM_TRY_ALLOC(c->scratch, terms->values, slopes->count + slopes->root_count, err);
    WM_TRY_ALLOC(c->scratch, terms->weights, slopes->count + slopes->root_count, err);
    for (uint32_t i = 0; i < slopes->count; i++)
        courses[i] = course_of(c, slopes, i, courses);
    add_single_terms(c, slopes, courses, terms);
    add_steep_sums(c, slopes, courses, terms);
    return WM_OK;
}
