/* Interval arithmetic, as expressions: bounds on a node while one input ranges over an interval.
 *
 * Nothing is rounded outwards. Rounding never reverses an order, so the bounds hold for the values that the computer
 * gets, and those are the ones that matter. */
#pragma once

#include "compute/formula/subgraph.h"

/* A bound that is NaN means that nothing is known. */
typedef struct {
    wm_expr low, high;
    wm_expr may_jump; /* a truth: the value may not be continuous over the interval */
} wm_enclosure;

/* Whether the operation's value jumps as its operands move. */
bool wm_op_jumps(uint32_t op);

/* Whether its slope does. */
bool wm_op_has_corner(uint32_t op);

/* Whether it can change by its whole size within a narrow band of its operands, by a jump or smoothly. */
bool wm_op_may_be_steep(uint32_t op);

/* Bounds on an operation, from those on its operands. A truth's are truths. */
wm_enclosure wm_enclose(wm_dag *dag, wm_op op, wm_enclosure a, wm_enclosure b, wm_enclosure c);
