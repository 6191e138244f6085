/* Symbolic differentiation, and how much rounding a sum can hide. */
#pragma once

#include "compute/formula/subgraph.h"

/* Differentiates a subgraph by one input after another. Each costs only as much as depends on that input. */
typedef struct {
    const wm_subgraph *part;
    wm_dag *dag;
    wm_expr *slopes; /* for each node, by the latest input. Where a function jumps, this is its slope to either side */
    size_t work;     /* nodes visited so far */

    uint32_t *first_user, *users; /* the nodes that have each node as an operand */
    uint32_t *input_nodes;        /* WM_NONE for an input that is not used */
    uint64_t *is_reached;         /* a bit for each node */
} wm_derivatives;

/* `part` must have been cut from `dag`, where the derivatives go too. */
wm_status wm_derivatives_open(wm_derivatives *d, const wm_subgraph *part, wm_dag *dag, size_t input_count,
                              wm_arena *arena, wm_error *err);
void wm_derive(wm_derivatives *d, uint32_t input);

/* Each node's derivative in one direction, in which input i changes at the rate `rates[i]`. `slopes` has room for all
 * the nodes. Where a quotient or a function has no finite derivative, it is taken as 0: that is right for a value that
 * has reached its limit through an infinity, as 1/(1 + half/dose) has at a dose of 0. */
void wm_derive_along(const wm_subgraph *part, wm_dag *dag, const wm_expr *rates, wm_expr *slopes);

/* The value, or 0 if it is not finite. */
wm_expr wm_finite_or_zero(wm_dag *dag, wm_expr value);

/* For each root, about what it would come to if none of its terms cancelled. Its rounding error is a few epsilons of
 * that. `part` must have been cut from `dag`. */
void wm_uncancelled_sizes(const wm_subgraph *part, wm_dag *dag, wm_expr *sizes);
