/* The lightest edges at a vertex, out of all pairs: by a k-d tree for coordinates, and by reading a row of a matrix.
 * An edge weighs its cost and its ends' penalties. Edges at the hub are left to the caller. */
#pragma once

#include "compute/problems/tsp/graph.h"
#include "compute/routing/kd_tree.h"

enum { WM_MOST_DIRECTIONS = 8 };

typedef struct {
    const wm_graph *graph;
    int64_t *penalty;                     /* the caller fills these two, and then calls wm_nearest_refresh */
    int32_t *label;                       /* only edges between different labels are found */
    wm_kd_node *nodes;                    /* NULL for a matrix */
    struct wm_nearest_summary *summaries; /* one for each node */
    int directions;                       /* at most WM_MOST_DIRECTIONS */
} wm_nearest;

/* Coordinates must be in the order of wm_kd_order. */
wm_status wm_nearest_open(wm_nearest *nearest, const wm_graph *graph, wm_arena *arena, wm_error *err);

void wm_nearest_refresh(wm_nearest *nearest);

/* Finds up to `most` edges at `vertex` that weigh less than `below`, lightest first, and returns their count. Many
 * threads may call it at once. */
int wm_nearest_find(const wm_nearest *nearest, int vertex, int64_t below, int most, wm_near *found);

/* The same for the lightest edge in each quadrant (octant, in space), in no order. Penalties must be 0 or WM_UNWANTED.
 */
int wm_nearest_around(const wm_nearest *nearest, int vertex, wm_near *found);

/* About what one such call takes. */
double wm_nearest_s(const wm_nearest *nearest);

enum { WM_VERTEX_BATCH = 64 };

/* A parallel loop with a task for each batch of the graph's vertices, each of which usually takes `vertex_s`. */
wm_status wm_nearest_loop(const wm_nearest *nearest, wm_run *run, double vertex_s, wm_task *task, void *context,
                          wm_error *err);
