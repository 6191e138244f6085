/* Branch and bound on Held-Karp 1-trees: what the driver and the two devices share.
 *
 * The instance is one symmetric cycle with whole costs, so bounds are exact. The search goes in rounds. Workers pull
 * tasks from the top of the frontier, and search each depth first, on its own stack, for a few nodes. What is left
 * returns to the frontier in task order. The incumbent is lowered atomically, ties going to the lowest task, and is
 * read only between rounds. So the tree does not depend on timing, or on the number of workers. */
#pragma once

#include "compute/core/common.h"
#include "compute/problems/tsp/cities.h"

enum {
    WM_MOST_VERTICES = 2 * WM_MOST_CITIES, /* an asymmetric city is two: a way in and a way out */
    WM_VERTEX_SLOTS = 64,
    WM_TASK_NODES = 8,
    WM_TASK_STACK = WM_TASK_NODES + 1,
    WM_TASK_BITS = 12,
    WM_MOST_TASKS = 512,
    WM_FRONTIER_NODES = 8192,
    WM_COST_BITS = 46, /* the first tour, and so every edge kept, costs less than 2 to this power */
    WM_EDGE_BITS = 12, /* below an edge's cost are its two ends, so that one comparison orders edges totally */
};

typedef uint64_t wm_vertex_set;
typedef double wm_metric_row[WM_VERTEX_SLOTS]; /* of the space in which the ascent moves */

typedef struct {
    int64_t edges[WM_MOST_VERTICES][WM_VERTEX_SLOTS]; /* [u][v] is cost << 12 | v << 6 | u */
    int vertices;
    int64_t unit;                 /* all tours' costs are multiples of this; 0 for real distances */
    int8_t twin[WM_VERTEX_SLOTS]; /* the first city of those with the same distances as this vertex's */
    int cities;
} wm_graph;

/* The tours that use only `allowed` edges and all `forced` ones. Rows are symmetric. */
typedef struct {
    wm_vertex_set allowed[WM_VERTEX_SLOTS], forced[WM_VERTEX_SLOTS];
    int64_t penalty[WM_VERTEX_SLOTS];
    int64_t bound;
    double share; /* of the whole tree, for progress */
} wm_node;

/* What a task, or a round of them, came to. */
typedef struct {
    int64_t incumbent;                   /* as given, unless a shorter tour was found */
    wm_vertex_set tour[WM_VERTEX_SLOTS]; /* then each vertex's two neighbours */
    int64_t nodes;
    double closed; /* the shares of the nodes done with */
    int waiting;   /* nodes left: on the task's stack, or in the frontier after the round */
} wm_findings;

/* On the device. */
typedef struct {
    const wm_graph *graph;
    wm_node *frontier;
    wm_node *stacks;       /* WM_TASK_STACK for each task */
    wm_findings *findings; /* one for each task */
    int first;             /* task i starts from frontier[first + i] */
    int tasks;
    int64_t incumbent;
} wm_round;

typedef struct {
    /* Readies a round whose pointers are set; its frontier then starts with `nodes`. `*work` is NULL, or what an
     * earlier call in this run left there. */
    wm_status (*open)(wm_run *run, const wm_round *round, const wm_node *nodes, int count, void **work, wm_error *err);
    wm_status (*run_round)(wm_run *run, void *work, const wm_round *round, wm_findings *total, wm_error *err);
    int tasks_per_round;
} wm_search_ops;

extern const wm_search_ops wm_search_cpu, wm_search_cuda;

/* Searches from stack[0] for `budget` nodes, on the calling CPU thread. */
typedef struct {
    void (*search)(const wm_graph *graph, wm_node *stack, int budget, wm_findings *findings);
} wm_search_code;

WM_SIMD_DECLARE(wm_search_code, wm_search);

/* What workers lower atomically: the least such key names the best task. */
WM_SHARED uint64_t wm_incumbent_key(int64_t cost, int task)
{
    return (uint64_t)cost << WM_TASK_BITS | (uint64_t)task;
}

WM_SHARED int wm_incumbent_task(uint64_t key)
{
    return (int)(key & ((1U << WM_TASK_BITS) - 1));
}

/* Builds the graph and its root node, for tours shorter than `tour`, and returns that tour's cost. `scale` receives the
 * cost of a unit of distance. */
int64_t wm_graph_build(const wm_cities *cities, const wm_tour *tour, wm_graph *graph, wm_node *root,
                       long double *scale);

wm_tour wm_graph_tour(const wm_graph *graph, const wm_vertex_set *neighbours);
