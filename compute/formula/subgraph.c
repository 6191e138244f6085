#include "compute/formula/subgraph.h"

static wm_status copy_needed(wm_subgraph *part, const wm_dag *dag, const wm_expr *roots, uint32_t *numbers,
                             wm_arena *arena, wm_error *err)
{
    wm_dag_node *nodes;
    wm_expr *origins;
    uint32_t *own_roots;
    WM_TRY_ALLOC(arena, nodes, part->count, err);
    WM_TRY_ALLOC(arena, origins, part->count, err);
    WM_TRY_ALLOC(arena, own_roots, part->root_count, err);
    WM_TRY_ALLOC(arena, part->images, part->count, err);
    for (uint32_t expr = 0, count = 0; count < part->count; expr++) {
        if (!numbers[expr])
            continue;
        nodes[count] = wm_dag_at(dag, expr);
        for (int i = 0; i < wm_op_operands((int)nodes[count].op); i++)
            nodes[count].operands[i] = numbers[nodes[count].operands[i]];
        origins[count] = expr;
        numbers[expr] = count++;
    }
    for (size_t i = 0; i < part->root_count; i++)
        own_roots[i] = numbers[roots[i]];
    part->nodes = nodes;
    part->origins = origins;
    part->roots = own_roots;
    return WM_OK;
}

wm_status wm_subgraph_cut(wm_subgraph *part, const wm_dag *dag, const wm_expr *roots, size_t root_count,
                          wm_arena *arena, wm_error *err)
{
    WM_TRY(wm_dag_check(dag, err));
    *part = (wm_subgraph){.root_count = (uint32_t)root_count};
    wm_expr last = 0;
    for (size_t i = 0; i < root_count; i++)
        last = WM_MAX(last, roots[i]);

    wm_arena scratch = {.meter = arena->meter};
    uint32_t *is_needed = wm_arena_zeros(&scratch, last + 1, sizeof *is_needed, err);
    if (!is_needed)
        return WM_UNAVAILABLE;
    for (size_t i = 0; i < root_count; i++)
        is_needed[roots[i]] = true;
    for (wm_expr expr = last + 1; expr-- > 0;) {
        const wm_dag_node node = wm_dag_at(dag, expr);
        for (int i = 0; is_needed[expr] && i < wm_op_operands((int)node.op); i++)
            is_needed[node.operands[i]] = true;
        part->count += is_needed[expr];
    }
    const wm_status status = copy_needed(part, dag, roots, is_needed, arena, err);
    wm_arena_free(&scratch);
    return status;
}

void wm_subgraph_paste(const wm_subgraph *part, wm_dag *dag, const wm_expr *inputs, wm_expr *results)
{
    wm_expr *images = part->images;
    for (uint32_t i = 0; i < part->count; i++) {
        const wm_dag_node node = part->nodes[i];
        const uint32_t *of = node.operands;
        if (node.op == WM_OP_CONSTANT)
            images[i] = wm_constant(dag, wm_dag_number(node));
        else if (node.op == WM_OP_INPUT)
            images[i] = inputs ? inputs[of[0]] : wm_lane_input(dag, of[0]);
        else if (node.op == WM_OP_UNIFORM)
            images[i] = wm_uniform(dag, of[0]);
        else
            images[i] = wm_apply(dag, node.op, images[of[0]], images[of[1]], images[of[2]]);
    }
    for (uint32_t i = 0; results && i < part->root_count; i++)
        results[i] = images[part->roots[i]];
}

const uint8_t *wm_subgraph_dependence(const wm_subgraph *part, const uint8_t *input_bits, wm_arena *arena,
                                      wm_error *err)
{
    uint8_t *bits = wm_arena_zeros(arena, part->count, 1, err);
    for (uint32_t i = 0; bits && i < part->count; i++) {
        const wm_dag_node node = part->nodes[i];
        bits[i] = node.op == WM_OP_INPUT ? input_bits[node.operands[0]] : 0;
        for (int k = 0; k < wm_op_operands((int)node.op); k++)
            bits[i] |= bits[node.operands[k]];
    }
    return bits;
}

bool *wm_subgraph_mark_roots(const wm_subgraph *part, wm_arena *arena, wm_error *err)
{
    bool *marks = wm_arena_zeros(arena, part->count, sizeof *marks, err);
    for (uint32_t i = 0; marks && i < part->root_count; i++)
        marks[part->roots[i]] = true;
    return marks;
}
