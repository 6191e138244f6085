/* The conditions that a search looks for a change in, and the expressions that probe them. See search.h. */
#pragma once

#include "compute/formula/enclose.h"
#include "compute/integrator/system.h"

/* Its roots are the watched nodes, then every node under them that jumps, then the slope in time of what moves each of
 * those. */
typedef struct {
    wm_subgraph part;
    uint32_t watched, jumps;
    wm_enclosure *bounds, *rough_bounds; /* scratch, for each node */
    wm_expr *at_start;
} wm_ode_watch;

/* The nodes may depend on the time and on any other inputs, which must be constant over a search. */
wm_status wm_ode_watch_open(wm_ode_watch *watch, wm_dag *dag, uint32_t input_count, const wm_expr *watched,
                            uint32_t count, wm_arena *arena, wm_error *err);

typedef struct {
    wm_expr is_steady, differs, ahead, behind; /* as in frame.h */
} wm_ode_probe;

/* It overwrites the time among `inputs`. */
wm_ode_probe wm_ode_watch_probe(const wm_ode_watch *watch, wm_dag *dag, wm_expr *inputs, wm_expr from, wm_expr to);

/* A number that changes exactly when the operation jumps. */
wm_expr wm_jump_level(wm_dag *dag, wm_op op, wm_expr a, wm_expr b);
