/* Subgradient steps over a whole instance: what bound.c and the two devices share.
 *
 * The bound is concave in the penalties, and its subgradient is each vertex's excess: its degree in the 1-tree less 2.
 * There is a dual variable for each vertex, and one for each cluster, which moves all of the cluster's penalties at
 * once. A vertex's penalty is the sum of its own variable and those of the clusters that hold it. Each variable has a
 * step size that suits the distances near it, and all steps shrink together on a fixed schedule. */
#pragma once

#include "compute/problems/tsp/bound/one_tree.h"

enum { WM_NO_CLUSTER = -1 };

typedef struct {
    int64_t offset;
    float step_size, momentum;
    int32_t cluster; /* the smallest cluster that holds this vertex or cluster */
} wm_dual;

typedef struct {
    wm_one_tree tree; /* its `excess` has a place for each dual */
    wm_dual *duals;   /* the vertices, and then the clusters */
    int dual_count;
    int steps;
    float rate, decay; /* the factor on the step sizes at first, and what multiplies it after each step */
} wm_subgradient;

/* Takes the steps, and leaves the penalties in the tree. On a GPU it only queues them. */
typedef struct {
    wm_status (*ascend)(wm_run *run, const wm_subgradient *ascent, wm_error *err);
    bool lists_links; /* it needs the tree's `rest` and `across` */
} wm_subgradient_ops;

WM_SIMD_DECLARE(wm_subgradient_ops, wm_subgradient_cpu);
extern const wm_subgradient_ops wm_subgradient_cuda;
