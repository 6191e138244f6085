/* The part of a graph that some expressions need, copied out so that it can be pasted again with other inputs. That is
 * how one model's rates come to be computed at each stage of a step. */
#pragma once

#include "compute/formula/dag.h"

/* Its nodes are numbered among themselves. */
typedef struct {
    const wm_dag_node *nodes;
    const wm_expr *origins; /* each node's number in the graph that it came from */
    const uint32_t *roots;
    uint32_t count, root_count;
    wm_expr *images; /* what each node became when it was last pasted */
} wm_subgraph;

wm_status wm_subgraph_cut(wm_subgraph *part, const wm_dag *dag, const wm_expr *roots, size_t root_count,
                          wm_arena *arena, wm_error *err);

/* Input i becomes `inputs[i]`; with NULL it stays itself. `results` gets what the roots became, and may be NULL. */
void wm_subgraph_paste(const wm_subgraph *part, wm_dag *dag, const wm_expr *inputs, wm_expr *results);

/* For each node, the union of the `input_bits` of the inputs that it depends on. NULL if there is no memory. */
const uint8_t *wm_subgraph_dependence(const wm_subgraph *part, const uint8_t *input_bits, wm_arena *arena,
                                      wm_error *err);

/* A flag for each node, set for the roots. NULL if there is no memory. */
bool *wm_subgraph_mark_roots(const wm_subgraph *part, wm_arena *arena, wm_error *err);
