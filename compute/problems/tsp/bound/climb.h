/* Steps of the ascent over a whole instance: what its driver and the two devices share.
 *
 * The bound is concave in the penalties, and its slope is each vertex's excess. A mover is a vertex, or a cluster that
 * moves as one; a vertex's penalty is the sum of its own offset and those of the clusters that hold it. Each mover has
 * a stride to suit its surroundings, and all strides shrink together on a fixed schedule. */
#pragma once

#include "compute/problems/tsp/bound/one_tree.h"

enum { WM_NO_CLUSTER = -1 };

typedef struct {
    int64_t offset;
    float stride, momentum;
    int32_t cluster; /* the least that holds it */
} wm_mover;

typedef struct {
    wm_one_tree tree; /* its `excess` has a place for each mover */
    wm_mover *movers; /* the vertices, and then the clusters */
    int mover_count;
    int steps;
    float rate, decay; /* the first step's share of a stride, and each step's of the one before */
} wm_climb;

/* Takes the steps, and leaves the penalties in the tree. On a GPU it only queues them. */
typedef struct {
    wm_status (*climb)(wm_run *run, const wm_climb *climb, wm_error *err);
    bool lists_links; /* it needs the tree's `rest` and `across` */
} wm_climb_ops;

WM_SIMD_DECLARE(wm_climb_ops, wm_climb_cpu);
extern const wm_climb_ops wm_climb_cuda;
