/* Branch and bound on Held-Karp 1-trees, which can be paused. */
#pragma once

#include "compute/problems/tsp/bound/bound.h"
#include "compute/problems/tsp/proof/frontier.h"
#include "compute/problems/tsp/proof/tasks.h"

typedef struct {
    enum {
        WM_SEARCH_TOO_LARGE, /* too many edges or nodes were left; a shorter tour may change that */
        WM_SEARCH_UNDER_WAY,
        WM_SEARCH_ENDED, /* no tour is shorter than the incumbent, or none exists */
    } state;
    int64_t nodes;
    double work; /* in edges and vertices read */

    const wm_graph *graph;
    const wm_search_ops *ops;
    const struct wm_search_widths *widths;
    wm_search_round round;
    wm_frontier frontier;
    int most_edges;
    int width;     /* the most tasks in a round */
    double closed; /* the share of the tree that is done with */
    bool dilates_root;
    double thorough_from;   /* the work after which every node ascends by dilation */
    size_t workspace_bytes; /* of all the teams */

    /* On the host. */
    wm_edge *edges, *tour_edges;
    char *root;
    int32_t *twin, *tour, *neighbours;
    wm_task_order *orders;
    wm_open_node *taken;
    wm_outcome *outcomes;
} wm_search;

/* For at most 2000 cities. It will not start if more than `most_edges` could be in a better tour. */
wm_status wm_search_open(wm_search *search, wm_run *run, const wm_graph *graph, int most_edges, wm_error *err);

/* Starts afresh, from a tree over all pairs in the graph's present costs. It seeks tours that cost less than
 * `incumbent`. */
wm_status wm_search_start(wm_search *search, wm_tsp_progress *progress, const wm_full_tree *tree, int64_t incumbent,
                          wm_error *err);

/* Runs one round, and raises the progress's bound. If it finds a shorter tour, it sets `found` and writes it to
 * `cycle`. Between rounds the caller must report, and may lower `round.incumbent`. */
wm_status wm_search_step(wm_search *search, wm_tsp_progress *progress, int32_t *cycle, bool *found, wm_error *err);

/* Lists an open search for a checkpoint, between rounds. */
wm_status wm_search_list(wm_search *search, wm_state_pass *pass, wm_error *err);

/* Adds to `cost` the most memory that a search takes on any device. */
void wm_search_add_bytes(const wm_cities *cities, int most_edges, wm_cost *cost);
