/* The few edges at each vertex that good tours are likeliest to have: those of least alpha-nearness. */
#pragma once

#include "compute/problems/tsp/bound/full_tree.h"

enum { WM_KEPT_CANDIDATES = 10, WM_TREE_ALPHA = -1 };

typedef struct {
    int64_t alpha; /* WM_TREE_ALPHA for an edge of the 1-tree */
    int64_t cost;
    int32_t vertex;
} wm_candidate;

typedef struct {
    int count;
    wm_candidate items[WM_KEPT_CANDIDATES]; /* by alpha, and then by cost */
} wm_candidate_list;

typedef struct {
    wm_candidate_list *lists, *spare; /* one for each vertex */
} wm_candidates;

wm_status wm_candidates_open(wm_candidates *candidates, int vertices, wm_arena *arena, wm_error *err);

/* Starts the lists afresh with the nearest vertex in each direction, which keeps clusters joined on every side. They
 * are in no order until they are ranked. */
wm_status wm_candidates_start(wm_candidates *candidates, wm_run *run, wm_nearest *nearest, wm_error *err);

/* Chooses among the present candidates, the tree's edges, each vertex's lightest edges and all those at the hub. */
wm_status wm_candidates_rank(wm_candidates *candidates, wm_run *run, const wm_full_tree *tree, wm_error *err);

/* Writes the tree's edges, and each other edge that is among the first `most` at either end. Returns their count, which
 * is at most `most` + 1 for each vertex. */
int wm_candidates_edges(const wm_candidates *candidates, const wm_full_tree *tree, int most, wm_edge *edges);
