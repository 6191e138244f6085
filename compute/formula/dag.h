/* Expressions as a directed acyclic graph, in which equal subexpressions are one node. A node comes after its operands,
 * and code is emitted in that order. Constants are folded as nodes are made, and nothing is simplified that would
 * change more than the sign of a zero, but for powers.
 *
 * Making a node never fails. If memory runs out the graph remembers that, and gives nodes of no meaning from then on,
 * so a caller builds freely and checks once. */
#pragma once

#include "compute/formula/lookup.h"
#include "compute/formula/ops.h"

/* A node's number. */
typedef uint32_t wm_expr;
enum { WM_ZERO, WM_ONE }; /* every graph begins with these */

/* An input, a uniform, a call, a read or a write has its index as the operand after its last. */
typedef struct {
    uint32_t op;
    uint32_t operands[3]; /* or a constant's bits */
} wm_dag_node;

typedef struct {
    wm_buffer nodes;
    wm_lookup lookup;
    bool is_single; /* its operations will be done in float32, so constants are rounded to that as they are made */
} wm_dag;

/* The graph lasts as long as the arena, and uses its meter. */
wm_status wm_dag_open(wm_dag **dag, wm_arena *arena, wm_error *err);
wm_status wm_dag_check(const wm_dag *dag, wm_error *err);

static inline uint32_t wm_dag_count(const wm_dag *dag)
{
    return WM_ITEM_COUNT(wm_dag_node, dag->nodes);
}

static inline wm_dag_node wm_dag_at(const wm_dag *dag, wm_expr expr)
{
    return WM_ITEMS(wm_dag_node, dag->nodes)[expr];
}

static inline double wm_dag_number(wm_dag_node constant)
{
    double number = 0;
    memcpy(&number, constant.operands, sizeof number);
    return number;
}

/* `number` may be NULL. */
bool wm_is_constant(const wm_dag *dag, wm_expr expr, double *number);

wm_expr wm_constant(wm_dag *dag, double number);
wm_expr wm_lane_input(wm_dag *dag, uint32_t index);
wm_expr wm_uniform(wm_dag *dag, uint32_t index);

/* On a grid, an input in the cell that is so far away along each axis. The node keeps that after its index. */
typedef struct {
    int8_t along[3];
} wm_offset;

wm_expr wm_neighbour_input(wm_dag *dag, uint32_t index, wm_offset offset);

static inline wm_offset wm_dag_offset(wm_dag_node input)
{
    wm_offset offset;
    memcpy(&offset, &input.operands[1], sizeof offset);
    return offset;
}

/* Operands that it does not have are ignored. */
wm_expr wm_apply(wm_dag *dag, wm_op op, wm_expr a, wm_expr b, wm_expr c);

/* In a graph that is to become a program, an input is what that slot of the frame held when the program began. These
 * take effect in the order in which they are made. A read gives what the slot holds at that point. */
void wm_write_slot(wm_dag *dag, uint32_t slot, wm_expr value);
wm_expr wm_read_slot(wm_dag *dag, uint32_t slot);
void wm_call(wm_dag *dag, uint32_t callee);

#define wm_unary(dag, op, a) wm_apply(dag, WM_OP_##op, a, 0, 0)
#define wm_binary(dag, op, a, b) wm_apply(dag, WM_OP_##op, a, b, 0)
#define wm_add(dag, a, b) wm_binary(dag, ADD, a, b)
#define wm_sub(dag, a, b) wm_binary(dag, SUBTRACT, a, b)
#define wm_mul(dag, a, b) wm_binary(dag, MULTIPLY, a, b)
#define wm_div(dag, a, b) wm_binary(dag, DIVIDE, a, b)
#define wm_min(dag, a, b) wm_binary(dag, MIN, a, b)
#define wm_max(dag, a, b) wm_binary(dag, MAX, a, b)
#define wm_less(dag, a, b) wm_binary(dag, LESS, a, b)
#define wm_at_most(dag, a, b) wm_binary(dag, AT_MOST, a, b)
#define wm_and(dag, a, b) wm_binary(dag, AND, a, b)
#define wm_or(dag, a, b) wm_binary(dag, OR, a, b)
#define wm_not(dag, a) wm_unary(dag, NOT, a)
#define wm_abs(dag, a) wm_unary(dag, ABS, a)
#define wm_negate(dag, a) wm_unary(dag, NEGATE, a)
#define wm_select(dag, condition, then, otherwise) wm_apply(dag, WM_OP_SELECT, condition, then, otherwise)

wm_expr wm_equal(wm_dag *dag, wm_expr a, wm_expr b);

/* 1 for any value but 0. */
wm_expr wm_truth(wm_dag *dag, wm_expr value);

/* A product in which a factor that is the constant 0 wins, even over an infinity. */
wm_expr wm_times(wm_dag *dag, wm_expr a, wm_expr b);
wm_expr wm_scaled(wm_dag *dag, double factor, wm_expr a);

/* How many whole times `b` goes into `a`, exactly as REMAINDER has it. */
wm_expr wm_quotient(wm_dag *dag, wm_expr a, wm_expr b);
