#include "compute/formula/derive.h"

static size_t words_for(size_t bits)
{
    return WM_CEIL_DIV(bits, 64);
}

wm_status wm_derivatives_open(wm_derivatives *d, const wm_subgraph *part, wm_dag *dag, size_t input_count,
                              wm_arena *arena, wm_error *err)
{
    *d = (wm_derivatives){part, dag};
    d->slopes = wm_arena_zeros(arena, part->count, sizeof *d->slopes, err);
    d->first_user = wm_arena_zeros(arena, part->count + 1, sizeof *d->first_user, err);
    d->is_reached = wm_arena_zeros(arena, words_for(part->count), sizeof *d->is_reached, err);
    if (!d->slopes || !d->first_user || !d->is_reached)
        return WM_UNAVAILABLE;
    WM_TRY_ALLOC(arena, d->input_nodes, input_count, err);
    memset(d->input_nodes, 0xFF, input_count * sizeof *d->input_nodes);

    for (uint32_t i = 0; i < part->count; i++) {
        const wm_dag_node node = part->nodes[i];
        if (node.op == WM_OP_INPUT)
            d->input_nodes[node.operands[0]] = i;
        for (int k = 0; k < wm_op_operands((int)node.op); k++)
            d->first_user[node.operands[k]]++;
    }
    for (uint32_t i = 0; i < part->count; i++)
        d->first_user[i + 1] += d->first_user[i];
    WM_TRY_ALLOC(arena, d->users, d->first_user[part->count], err);
    for (uint32_t i = 0; i < part->count; i++)
        for (int k = 0; k < wm_op_operands((int)part->nodes[i].op); k++)
            d->users[--d->first_user[part->nodes[i].operands[k]]] = i;
    return WM_OK;
}

static wm_expr inverse(wm_dag *g, wm_expr a)
{
    return wm_div(g, WM_ONE, a);
}

/* The derivative of a function of one operand, whose value at `a` is `f`. */
static wm_expr slope_of_function(wm_dag *g, wm_op op, wm_expr a, wm_expr f)
{
    switch (op) {
    case WM_OP_NEGATE:
        return wm_constant(g, -1);
    case WM_OP_ABS:
        return wm_select(g, wm_less(g, a, WM_ZERO), wm_constant(g, -1), WM_ONE);
    case WM_OP_SQRT:
        return wm_div(g, wm_constant(g, 0.5), f);
    case WM_OP_EXP:
        return f;
    case WM_OP_LN:
        return inverse(g, a);
    case WM_OP_LOG10:
        return wm_div(g, wm_constant(g, M_LOG10E), a);
    case WM_OP_SIN:
        return wm_unary(g, COS, a);
    case WM_OP_COS:
        return wm_negate(g, wm_unary(g, SIN, a));
    case WM_OP_TAN:
        return wm_add(g, WM_ONE, wm_mul(g, f, f));
    case WM_OP_ASIN:
    case WM_OP_ACOS:
        return wm_scaled(g, op == WM_OP_ASIN ? 1 : -1,
                         inverse(g, wm_unary(g, SQRT, wm_sub(g, WM_ONE, wm_mul(g, a, a)))));
    case WM_OP_ATAN:
        return inverse(g, wm_add(g, WM_ONE, wm_mul(g, a, a)));
    case WM_OP_SINH:
        return wm_unary(g, COSH, a);
    case WM_OP_COSH:
        return wm_unary(g, SINH, a);
    case WM_OP_TANH:
        return wm_sub(g, WM_ONE, wm_mul(g, f, f));
    case WM_OP_ASINH:
        return inverse(g, wm_unary(g, SQRT, wm_add(g, wm_mul(g, a, a), WM_ONE)));
    case WM_OP_ACOSH:
        return inverse(g, wm_unary(g, SQRT, wm_sub(g, wm_mul(g, a, a), WM_ONE)));
    case WM_OP_ATANH:
        return inverse(g, wm_sub(g, WM_ONE, wm_mul(g, a, a)));
    default: /* a staircase, or GAMMA, which serves only for factorials of whole numbers */
        return WM_ZERO;
    }
}

/* By the base, b f / a saves a second call of the library. At a base of 0 that is 0 unless the exponent is 1, or the
 * slope is infinite, which is of no use to anyone. */
static wm_expr slope_of_power(wm_dag *g, wm_expr a, wm_expr b, wm_expr f, wm_expr da, wm_expr db)
{
    const wm_expr is_zero = wm_equal(g, a, WM_ZERO), at_zero = wm_equal(g, b, WM_ONE);
    const wm_expr by_base = wm_times(g, wm_select(g, is_zero, at_zero, wm_div(g, wm_mul(g, b, f), a)), da);
    const wm_expr by_exponent = wm_select(g, is_zero, WM_ZERO, wm_mul(g, f, wm_unary(g, LN, a)));
    return wm_add(g, by_base, wm_times(g, by_exponent, db));
}

static wm_expr slope_of(const wm_derivatives *d, uint32_t index)
{
    wm_dag *g = d->dag;
    const wm_dag_node node = d->part->nodes[index];
    const wm_expr *values = d->part->origins, f = values[index];
    const wm_expr a = values[node.operands[0]], b = values[node.operands[1]];
    const wm_expr da = d->slopes[node.operands[0]], db = d->slopes[node.operands[1]];
    switch (node.op) {
    case WM_OP_ADD:
    case WM_OP_SUBTRACT:
        return wm_apply(g, node.op, da, db, 0);
    case WM_OP_MULTIPLY: {
        const wm_expr first = wm_times(g, da, b);
        return wm_add(g, first, wm_times(g, a, db));
    }
    case WM_OP_DIVIDE: {
        const wm_expr above = wm_sub(g, da, wm_times(g, f, db));
        return wm_times(g, above, inverse(g, b));
    }
    case WM_OP_MIN:
        return wm_select(g, wm_less(g, a, b), da, db);
    case WM_OP_MAX:
        return wm_select(g, wm_less(g, b, a), da, db);
    case WM_OP_SELECT:
        return wm_select(g, a, db, d->slopes[node.operands[2]]);
    case WM_OP_POWER:
        return slope_of_power(g, a, b, f, da, db);
    case WM_OP_REMAINDER:
        return wm_sub(g, da, wm_times(g, wm_quotient(g, a, b), db));
    default:
        return wm_times(g, slope_of_function(g, node.op, a, f), da);
    }
}

static void reach(wm_derivatives *d, uint32_t node)
{
    d->is_reached[node / 64] |= 1ULL << node % 64;
}

void wm_derive(wm_derivatives *d, uint32_t input)
{
    const size_t words = words_for(d->part->count);
    for (size_t word = 0; word < words; word++)
        for (uint64_t *bits = &d->is_reached[word]; *bits; *bits &= *bits - 1)
            d->slopes[64 * word + (size_t)__builtin_ctzll(*bits)] = WM_ZERO;
    const uint32_t source = d->input_nodes[input];
    if (source == WM_NONE)
        return;
    reach(d, source);

    /* A node's users come after it, so one pass upwards meets each that is reached. */
    for (size_t word = source / 64; word < words; word++) {
        for (uint64_t done = 0, left; (left = d->is_reached[word] & ~done); done |= left & -left) {
            const uint32_t node = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(left);
            d->slopes[node] = node == source ? WM_ONE : slope_of(d, node);
            for (uint32_t i = d->first_user[node]; d->slopes[node] != WM_ZERO && i < d->first_user[node + 1]; i++)
                reach(d, d->users[i]);
            d->work++;
        }
    }
}

wm_expr wm_finite_or_zero(wm_dag *dag, wm_expr value)
{
    return wm_select(dag, wm_less(dag, wm_abs(dag, value), wm_constant(dag, INFINITY)), value, WM_ZERO);
}

void wm_derive_along(const wm_subgraph *part, wm_dag *dag, const wm_expr *rates, wm_expr *slopes)
{
    const wm_derivatives d = {part, dag, slopes};
    for (uint32_t i = 0; i < part->count; i++) {
        const wm_dag_node node = part->nodes[i];
        bool moves = false;
        for (int k = 0; k < wm_op_operands((int)node.op); k++)
            moves |= slopes[node.operands[k]] != WM_ZERO;
        slopes[i] = node.op == WM_OP_INPUT ? rates[node.operands[0]] : moves ? slope_of(&d, i) : WM_ZERO;
        if (node.op == WM_OP_DIVIDE || node.op == WM_OP_SQRT || wm_op_is_library((int)node.op))
            slopes[i] = wm_finite_or_zero(dag, slopes[i]);
    }
}

/* WM_NONE stands for the node's own absolute value, which need not be computed unless a sum asks for it. */
static wm_expr size_of(const wm_subgraph *part, wm_dag *g, uint32_t index)
{
    return part->images[index] == WM_NONE ? wm_abs(g, part->origins[index]) : part->images[index];
}

static wm_expr uncancelled_size(const wm_subgraph *part, wm_dag *g, uint32_t index)
{
    const wm_dag_node node = part->nodes[index];
    const uint32_t a = node.operands[0], b = node.operands[1];
    switch (node.op) {
    case WM_OP_NEGATE:
    case WM_OP_ABS:
        return part->images[a];
    case WM_OP_MULTIPLY: { /* each factor's error times the other's value: the product of the sizes is far too much */
        const wm_expr from_a =
            part->images[a] == WM_NONE ? WM_NONE : wm_mul(g, part->images[a], wm_abs(g, part->origins[b]));
        const wm_expr from_b =
            part->images[b] == WM_NONE ? WM_NONE : wm_mul(g, part->images[b], wm_abs(g, part->origins[a]));
        return from_a == WM_NONE ? from_b : from_b == WM_NONE ? from_a : wm_add(g, from_a, from_b);
    }
    case WM_OP_ADD:
    case WM_OP_SUBTRACT: {
        const wm_expr first = size_of(part, g, a);
        return wm_add(g, first, size_of(part, g, b));
    }
    case WM_OP_DIVIDE:
        return part->images[a] == WM_NONE ? WM_NONE : wm_div(g, part->images[a], wm_abs(g, part->origins[b]));
    case WM_OP_MIN:
    case WM_OP_MAX: {
        const wm_expr is_first =
            wm_less(g, part->origins[node.op == WM_OP_MIN ? a : b], part->origins[node.op == WM_OP_MIN ? b : a]);
        const bool cancels = part->images[a] != WM_NONE || part->images[b] != WM_NONE;
        return cancels ? wm_select(g, is_first, size_of(part, g, a), size_of(part, g, b)) : WM_NONE;
    }
    case WM_OP_SQRT:
    case WM_OP_POWER:
    case WM_OP_TANH:
    case WM_OP_ATAN:
    case WM_OP_SINH: { /* near 0, these keep about the relative error of their operand */
        if (part->images[a] == WM_NONE)
            return WM_NONE;
        const wm_expr growth = wm_min(g, wm_div(g, part->images[a], wm_abs(g, part->origins[a])), wm_constant(g, 1e15));
        return wm_mul(g, wm_abs(g, part->origins[index]), growth);
    }
    case WM_OP_SELECT: {
        const wm_expr then = size_of(part, g, b);
        return wm_select(g, part->origins[a], then, size_of(part, g, node.operands[2]));
    }
    case WM_OP_LN:
    case WM_OP_LOG10:
    case WM_OP_COS: /* near their zeros, these magnify the rounding of their operand without limit */
        return wm_add(g, wm_abs(g, part->origins[index]), WM_ONE);
    case WM_OP_SIN: {
        const wm_expr of_operand = wm_min(g, size_of(part, g, a), WM_ONE);
        return wm_add(g, wm_abs(g, part->origins[index]), of_operand);
    }
    default:
        return WM_NONE;
    }
}

void wm_uncancelled_sizes(const wm_subgraph *part, wm_dag *dag, wm_expr *sizes)
{
    for (uint32_t i = 0; i < part->count; i++)
        part->images[i] = uncancelled_size(part, dag, i);
    for (uint32_t i = 0; i < part->root_count; i++)
        sizes[i] = size_of(part, dag, part->roots[i]);
}
