/* Operations that only add, scale or pick the operands that vary. What varies is what depends on any of `varying`. */
#include "compute/problems/stencil/rule/compiler.h"

int wm_rule_linear_factor(wm_rule_compiler *c, wm_expr expr, unsigned varying)
{
    const wm_dag_node node = wm_dag_at(c->dag, expr);
    if (node.op == WM_OP_ADD || node.op == WM_OP_SUBTRACT || node.op == WM_OP_NEGATE)
        return WM_NO_FACTOR;
    const bool may_be[] = {node.op == WM_OP_MULTIPLY || node.op == WM_OP_SELECT,
                           node.op == WM_OP_MULTIPLY || node.op == WM_OP_DIVIDE};
    for (int k = 0; k < 2; k++)
        if (may_be[k] && !(wm_rule_dependence(c, node.operands[k]).on & varying))
            return k;
    return WM_NOT_LINEAR;
}

wm_expr wm_rule_apply_linear(wm_rule_compiler *c, const wm_subgraph *part, uint32_t index, int factor,
                             const wm_expr *images)
{
    const wm_dag_node node = part->nodes[index];
    wm_expr of[3] = {WM_ZERO, WM_ZERO, WM_ZERO};
    bool is_zero = true;
    for (int k = 0; k < wm_op_operands((int)node.op); k++) {
        of[k] = (k == factor ? part->origins : images)[node.operands[k]];
        if (of[k] == WM_NONE)
            return WM_NONE;
        is_zero &= k == factor || of[k] == WM_ZERO;
    }
    return is_zero ? WM_ZERO : wm_apply(c->dag, node.op, of[0], of[1], of[2]);
}
