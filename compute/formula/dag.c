#include "compute/formula/dag.h"

#include "compute/formula/interpreter.h"
#include "compute/formula/lookup_enter.h"

#include <stdlib.h>

enum { LARGEST_EXPANDED_POWER = 32 };

static bool has_failed(const wm_dag *dag)
{
    return dag->nodes.failed || dag->lookup.cells.failed;
}

wm_status wm_dag_check(const wm_dag *dag, wm_error *err)
{
    return has_failed(dag) ? wm_fail_memory(err) : WM_OK;
}

static wm_span key_of(const void *nodes, uint32_t item)
{
    return (wm_span){(const char *)((const wm_dag_node *)nodes + item), sizeof(wm_dag_node)};
}

static wm_expr append(wm_dag *dag, wm_dag_node node)
{
    if (dag->nodes.capacity - dag->nodes.size < sizeof node)
        wm_buffer_reserve(&dag->nodes, sizeof node);
    if (has_failed(dag))
        return WM_ZERO;
    WM_ITEMS(wm_dag_node, dag->nodes)[wm_dag_count(dag)] = node;
    dag->nodes.size += sizeof node;
    return wm_dag_count(dag) - 1;
}

static wm_expr intern(wm_dag *dag, wm_dag_node node)
{
    if (has_failed(dag))
        return WM_ZERO;
    const wm_expr fresh = wm_dag_count(dag);
    const wm_expr found = wm_lookup_enter(&dag->lookup, key_of(&node, 0), fresh, key_of, dag->nodes.data);
    return found < fresh ? found : append(dag, node);
}

static void close_dag(void *context)
{
    wm_dag *dag = context;
    wm_buffer_free(&dag->nodes);
    wm_buffer_free(&dag->lookup.cells);
}

wm_status wm_dag_open(wm_dag **dag, wm_arena *arena, wm_error *err)
{
    WM_TRY_ALLOC(arena, *dag, 1, err);
    **dag = (wm_dag){.nodes.meter = arena->meter, .lookup.cells.meter = arena->meter};
    WM_TRY(wm_arena_defer(arena, close_dag, *dag, err));
    wm_constant(*dag, 0);
    wm_constant(*dag, 1);
    return wm_dag_check(*dag, err);
}

bool wm_is_constant(const wm_dag *dag, wm_expr expr, double *number)
{
    const wm_dag_node node = wm_dag_at(dag, expr);
    if (number && node.op == WM_OP_CONSTANT)
        *number = wm_dag_number(node);
    return node.op == WM_OP_CONSTANT;
}

wm_expr wm_constant(wm_dag *dag, double number)
{
    wm_dag_node node = {WM_OP_CONSTANT};
    number = dag->is_single ? (float)number : number;
    number = number == 0 ? 0 : number;
    memcpy(node.operands, &number, sizeof number);
    return intern(dag, node);
}

wm_expr wm_lane_input(wm_dag *dag, uint32_t index)
{
    return intern(dag, (wm_dag_node){WM_OP_INPUT, {index}});
}

wm_expr wm_neighbour_input(wm_dag *dag, uint32_t index, wm_offset offset)
{
    wm_dag_node node = {WM_OP_INPUT, {index}};
    memcpy(&node.operands[1], &offset, sizeof offset);
    return intern(dag, node);
}

wm_expr wm_uniform(wm_dag *dag, uint32_t index)
{
    return intern(dag, (wm_dag_node){WM_OP_UNIFORM, {index}});
}

void wm_write_slot(wm_dag *dag, uint32_t slot, wm_expr value)
{
    append(dag, (wm_dag_node){WM_OP_WRITE, {value, slot}});
}

wm_expr wm_read_slot(wm_dag *dag, uint32_t slot)
{
    return append(dag, (wm_dag_node){WM_OP_READ, {slot}});
}

void wm_call(wm_dag *dag, uint32_t callee)
{
    append(dag, (wm_dag_node){WM_OP_CALL, {callee}});
}

static bool is_truth(const wm_dag *dag, wm_expr expr)
{
    const uint32_t op = wm_dag_at(dag, expr).op;
    return expr <= WM_ONE || (op >= WM_OP_LESS && op <= WM_OP_NOT);
}

/* What `expr` is the negative of, or WM_NONE. */
static wm_expr negated(const wm_dag *dag, wm_expr expr)
{
    const wm_dag_node node = wm_dag_at(dag, expr);
    return node.op == WM_OP_NEGATE ? node.operands[0] : WM_NONE;
}

// NOLINTBEGIN(misc-no-recursion): each rule leaves a simpler expression, so they go only a few deep

/* Small whole and half powers become products, which are many times faster than the library's function. */
static wm_expr expand_power(wm_dag *dag, wm_expr base, wm_expr exponent)
{
    double power = 0;
    if (!wm_is_constant(dag, exponent, &power) || !(fabs(power) <= LARGEST_EXPANDED_POWER) ||
        2 * power != floor(2 * power))
        return WM_NONE;
    wm_expr product = power == floor(power) ? WM_ONE : wm_unary(dag, SQRT, base);
    for (unsigned rest = (unsigned)fabs(power); rest > 0; rest /= 2) {
        product = rest % 2 ? wm_mul(dag, product, base) : product;
        base = rest > 1 ? wm_mul(dag, base, base) : base;
    }
    return power < 0 ? wm_div(dag, WM_ONE, product) : product;
}

/* Signs move outwards, where a sum takes them up for nothing, and where `a b` and `-a b` can share a node. */
static wm_expr simplify_product(wm_dag *dag, wm_op op, wm_expr a, wm_expr b)
{
    double number = 0;
    if (b == WM_ONE || (a == WM_ONE && op == WM_OP_MULTIPLY))
        return b == WM_ONE ? a : b;
    if (negated(dag, a) != WM_NONE || (wm_is_constant(dag, a, &number) && number < 0))
        return wm_negate(dag, wm_apply(dag, op, wm_negate(dag, a), b, 0));
    if (negated(dag, b) != WM_NONE || (wm_is_constant(dag, b, &number) && number < 0))
        return wm_negate(dag, wm_apply(dag, op, a, wm_negate(dag, b), 0));
    /* A product is several times faster than a quotient, and has the same bits if the divisor is a power of two. */
    int exponent = 0;
    if (op == WM_OP_DIVIDE && wm_is_constant(dag, b, &number) && frexp(number, &exponent) == 0.5 && abs(exponent) < 100)
        return wm_mul(dag, a, wm_constant(dag, 1 / number));
    return WM_NONE;
}

static wm_expr simplify_sum(wm_dag *dag, bool adds, wm_expr a, wm_expr b)
{
    if (b == WM_ZERO)
        return a;
    if (a == WM_ZERO)
        return adds ? b : wm_negate(dag, b);
    if (negated(dag, b) != WM_NONE)
        return wm_apply(dag, adds ? WM_OP_SUBTRACT : WM_OP_ADD, a, negated(dag, b), 0);
    if (negated(dag, a) != WM_NONE)
        return adds ? wm_sub(dag, b, negated(dag, a)) : wm_negate(dag, wm_add(dag, negated(dag, a), b));
    return WM_NONE;
}

/* A simpler expression with the same value, or WM_NONE. The operands of AND and OR come in order. */
static wm_expr simplify(wm_dag *dag, wm_op op, wm_expr a, wm_expr b, wm_expr c)
{
    const wm_dag_node first = wm_dag_at(dag, a);
    switch (op) {
    case WM_OP_COPY:
        return a;
    case WM_OP_NEGATE:
    case WM_OP_NOT:
        return first.op == op ? first.operands[0] : WM_NONE;
    case WM_OP_ABS:
        return first.op == WM_OP_ABS ? a : first.op == WM_OP_NEGATE ? wm_abs(dag, first.operands[0]) : WM_NONE;
    case WM_OP_ADD:
    case WM_OP_SUBTRACT:
        return simplify_sum(dag, op == WM_OP_ADD, a, b);
    case WM_OP_MULTIPLY:
    case WM_OP_DIVIDE:
        return simplify_product(dag, op, a, b);
    case WM_OP_MIN:
    case WM_OP_MAX:
        return a == b ? a : WM_NONE;
    case WM_OP_LESS:
        return a == b ? WM_ZERO : WM_NONE;
    case WM_OP_AND:
        return a == WM_ZERO ? a : a == WM_ONE || a == b ? b : WM_NONE;
    case WM_OP_OR:
        return a == WM_ONE ? a : a == WM_ZERO || a == b ? b : WM_NONE;
    case WM_OP_SELECT:
        return a == WM_ONE || b == c ? b : a == WM_ZERO ? c : WM_NONE;
    case WM_OP_POWER:
        return expand_power(dag, a, b);
    default:
        return WM_NONE;
    }
}

wm_expr wm_apply(wm_dag *dag, wm_op op, wm_expr a, wm_expr b, wm_expr c)
{
    if (has_failed(dag))
        return WM_ZERO;
    const int count = wm_op_operands(op);
    const bool swaps = a > b && (op == WM_OP_ADD || op == WM_OP_MULTIPLY || op == WM_OP_AND || op == WM_OP_OR);
    const wm_dag_node node = {op, {swaps ? b : a, swaps ? a : count > 1 ? b : 0, count > 2 ? c : 0}};
    const wm_expr *operands = node.operands;
    double x = 0, y = 0, z = 0;
    const bool folds = wm_is_constant(dag, operands[0], &x) && wm_is_constant(dag, operands[1], &y) &&
                       wm_is_constant(dag, operands[2], &z);
    const wm_expr simpler =
        folds && op != WM_OP_POWER ? WM_NONE : simplify(dag, op, operands[0], operands[1], operands[2]);
    return simpler != WM_NONE ? simpler : folds ? wm_constant(dag, wm_op_value(op, x, y, z)) : intern(dag, node);
}
// NOLINTEND(misc-no-recursion)

wm_expr wm_equal(wm_dag *dag, wm_expr a, wm_expr b)
{
    const wm_expr not_above = wm_at_most(dag, a, b);
    return wm_and(dag, not_above, wm_at_most(dag, b, a));
}

wm_expr wm_truth(wm_dag *dag, wm_expr value)
{
    return is_truth(dag, value) ? value : wm_not(dag, wm_equal(dag, value, WM_ZERO));
}

wm_expr wm_times(wm_dag *dag, wm_expr a, wm_expr b)
{
    return a == WM_ZERO || b == WM_ZERO ? WM_ZERO : wm_mul(dag, a, b);
}

wm_expr wm_scaled(wm_dag *dag, double factor, wm_expr a)
{
    return wm_times(dag, wm_constant(dag, factor), a);
}

wm_expr wm_quotient(wm_dag *dag, wm_expr a, wm_expr b)
{
    const wm_expr nearly_whole = wm_div(dag, wm_sub(dag, a, wm_binary(dag, REMAINDER, a, b)), b);
    return wm_unary(dag, FLOOR, wm_add(dag, nearly_whole, wm_constant(dag, 0.5)));
}
