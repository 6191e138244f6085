/* The conditions that a search in time looks for a change in, and the expressions that probe them. */
#pragma once

#include "compute/formula/enclose.h"
#include "compute/formula/subgraph.h"

/* Its roots are the watched nodes, then every node under them that jumps, then the slope in time of what moves each of
 * those. */
typedef struct {
    wm_subgraph part;
    uint32_t watched, jumps;
    wm_enclosure *bounds, *rough_bounds; /* scratch, for each node */
    wm_expr *at_start;
} wm_watch;

/* The nodes may depend on the time and on any other inputs, which must be constant over a search. */
wm_status wm_watch_open(wm_watch *watch, wm_dag *dag, uint32_t input_count, const wm_expr *watched, uint32_t count,
                        wm_arena *arena, wm_error *err);

/* Fills in each node's `bounds` over an interval of time, and its values at the two ends: `at_start`, and the part's
 * `images`. It overwrites the time among `inputs`. */
void wm_watch_enclose(const wm_watch *watch, wm_dag *dag, wm_expr *inputs, wm_expr from, wm_expr to);

typedef struct {
    wm_expr is_steady, differs, ahead, behind; /* as in compute/integrator/frame.h */
} wm_probe;

/* Encloses the nodes, and says whether any that is watched changes. */
wm_probe wm_watch_probe(const wm_watch *watch, wm_dag *dag, wm_expr *inputs, wm_expr from, wm_expr to);

/* A number that changes exactly when the operation jumps. */
wm_expr wm_jump_level(wm_dag *dag, wm_op op, wm_expr a, wm_expr b);
