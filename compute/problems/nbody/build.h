/* The CPU's tree. A cell is cut across the middle of its box's longest side. */
#pragma once

#include "compute/problems/nbody/cells.h"

#include <stdatomic.h>

/* The bodies of a group, a largest cell with no more than that many, walk the tree together. */
enum { WM_LEAF_BODIES = 12, WM_GROUP_BODIES = 96 };

/* Below the first depth, cells are halved by number; so no tree is deeper than the second. The first halves each axis
 * 512 times, and below that the squares of distances underflow. */
enum { WM_HOST_FREE_DEPTH = 3 * 512, WM_HOST_MOST_DEPTH = WM_HOST_FREE_DEPTH + 32 };

/* Cells are numbered as threads happen to make them, and no result depends on that. */
typedef struct {
    wm_point_mass *bodies;
    int *numbers; /* each sorted body's own */
    wm_tree_cell *cells;
    int *groups;
    atomic_int cell_count, group_count;
} wm_host_tree;

wm_status wm_host_tree_open(wm_run *run, wm_host_tree *tree, int count, wm_error *err);

/* It starts from the last tree's order, which is nearly right after a step. Positions must be finite. */
wm_status wm_host_tree_build(wm_run *run, wm_host_tree *tree, const wm_bodies *bodies, wm_error *err);
