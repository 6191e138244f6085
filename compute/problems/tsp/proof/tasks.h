/* A round of branch and bound: what its driver and the two devices share.
 *
 * A task bounds one node, and leaves two in its place, without and with some edge. It reads only its own node and the
 * round's incumbent, so the tree does not depend on timing, or on how many teams there are. */
#pragma once

#include "compute/problems/tsp/bound/one_tree.h"

enum { WM_FREE, WM_FORCED, WM_DROPPED }; /* an edge's state */
enum { WM_NO_TWIN = -1 };

/* A node of the search tree: the tours that have all its forced edges and none of its dropped ones. */
typedef struct {
    int64_t *penalty;
    int16_t *twin_class; /* equal for twins that no branching has yet told apart; or WM_NO_TWIN */
    uint8_t *states;
} wm_node;

typedef struct {
    int32_t slots[2]; /* the node's, and a spare one; the children take them in that order */
    int32_t steps;    /* of its first ascent */
    float lookahead;  /* 0, or the r-algorithm also runs, and gives up once this many of its steps could not reach the
                         cutoff */
} wm_task_order;

typedef struct {
    int64_t bounds[2]; /* of the children; one that reaches the cutoff may not have been written */
    int64_t incumbent; /* as given, unless a shorter tour was found */
    int64_t work;      /* in edges and vertices read */
} wm_outcome;

/* On the device. */
typedef struct {
    const wm_edge *edges;
    int edge_count, vertices, way_out;
    int64_t unit, incumbent;
    char *pool; /* of slots */
    char *workspaces;
    int teams;
    double *metrics; /* a vertices by vertices matrix for each team that runs the r-algorithm */

    int tasks;
    const wm_task_order *orders;
    wm_outcome *outcomes;
    int32_t *tours; /* a place for each vertex, for each task: the edges of the tour that it found */
} wm_search_round;

typedef struct {
    wm_status (*run_tasks)(wm_run *run, const wm_search_round *round, wm_error *err); /* a GPU only queues them */
} wm_search_ops;

WM_SIMD_DECLARE(wm_search_ops, wm_search_cpu);
extern const wm_search_ops wm_search_cuda;

WM_SHARED size_t wm_node_bytes(const wm_search_round *r)
{
    return WM_ROUND_UP((size_t)r->vertices * (sizeof(int64_t) + sizeof(int16_t)) + (size_t)r->edge_count, 64);
}

WM_SHARED wm_node wm_node_in(const wm_search_round *r, char *slot)
{
    int16_t *twin_class = (int16_t *)((int64_t *)slot + r->vertices);
    const wm_node node = {(int64_t *)slot, twin_class, (uint8_t *)(twin_class + r->vertices)};
    return node;
}

WM_SHARED wm_node wm_node_at(const wm_search_round *r, int slot)
{
    return wm_node_in(r, r->pool + (size_t)slot * wm_node_bytes(r));
}

enum { WM_PARTS_FOUND, WM_LINKS_FOUND, WM_SPOKES_FOUND, WM_ACTIVE_FOUND, WM_EDGES_FOUND, WM_COUNTERS };

/* A team's state while it works on a task. Each member has its own copy; what it points to is the team's. */
typedef struct {
    const wm_search_round *round;
    wm_node node;
    wm_one_tree tree;
    int64_t fixed_cost, incumbent, work;
    int32_t *tour;
    double *metric;

    int32_t *counters;
    int32_t *alive; /* the edges not dropped when the task began, in any order */
    int alive_count;
    int32_t *usage;                      /* for each edge: the trees that had it */
    int64_t *best, *before, *other_side; /* penalties */
    int32_t *direction;                  /* of the ascent */
    int32_t *degree, *forced;            /* these four: see fix_edges.h */
    int32_t *chain_edges, *far;
    double *heading, *turn; /* of the ascent by dilation */
} wm_workspace;

#define WM_CARVE(pointer, count)                                        \
    ((pointer) = (__typeof__(pointer))(sizing ? NULL : memory + bytes), \
     bytes += WM_ROUND_UP((size_t)(count) * sizeof *(pointer), 16))

/* These two point a workspace at `memory`, unless only `sizing`, and return the bytes that they take. The first lays
 * out what every tree reads for each vertex, which a GPU keeps in shared memory if it can. */
WM_SHARED size_t wm_workspace_lay_vertices(wm_workspace *w, int vertices, bool sizing, char *memory)
{
    size_t bytes = 0;
    wm_one_tree *t = &w->tree;
    WM_CARVE(t->penalty, vertices);
    WM_CARVE(t->least, vertices + 2);
    WM_CARVE(t->active, vertices);
    WM_CARVE(t->part, vertices);
    WM_CARVE(t->need, vertices);
    WM_CARVE(t->chosen, vertices + 1);
    WM_CARVE(t->excess, vertices);
    WM_CARVE(t->leader, vertices);
    WM_CARVE(t->label, vertices);
    WM_CARVE(t->found, 1);
    WM_CARVE(w->direction, vertices);
    WM_CARVE(w->counters, WM_COUNTERS);
    return bytes;
}

WM_SHARED size_t wm_workspace_lay_rest(wm_workspace *w, int vertices, int edges, bool on_cpu, bool sizing, char *memory)
{
    size_t bytes = 0;
    WM_CARVE(w->tree.links, edges);
    WM_CARVE(w->tree.spokes, vertices);
    WM_CARVE(w->tree.rest, on_cpu ? edges : 0);
    WM_CARVE(w->tree.across, on_cpu ? edges : 0);
    WM_CARVE(w->alive, edges);
    WM_CARVE(w->usage, edges);
    WM_CARVE(w->best, vertices);
    WM_CARVE(w->before, vertices);
    WM_CARVE(w->other_side, vertices);
    WM_CARVE(w->degree, vertices);
    WM_CARVE(w->forced, vertices);
    WM_CARVE(w->chain_edges, vertices);
    WM_CARVE(w->far, vertices);
    WM_CARVE(w->heading, vertices);
    WM_CARVE(w->turn, vertices);
    return bytes;
}

WM_SHARED size_t wm_workspace_bytes(const wm_search_round *r, bool on_cpu)
{
    wm_workspace w;
    const size_t bytes = wm_workspace_lay_vertices(&w, r->vertices, true, NULL) +
                         wm_workspace_lay_rest(&w, r->vertices, r->edge_count, on_cpu, true, NULL);
    return WM_ROUND_UP(bytes, 128);
}
