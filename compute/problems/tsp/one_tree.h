/* The Held-Karp bound of one node, written once for a team: a CPU thread, or a warp whose lanes share the vertices.
 *
 * The file that includes this first defines TEAM_FUNCTION, FOR_OWN_NODES(v, count), team_leads(), team_sync(),
 * team_sum(x), team_min(x), count_of(set), first_of(set), and for Prim's algorithm a type `reach` with reach_start,
 * reach_extend and reach_least.
 *
 * Every member calls every function, and takes the same branches. Each function returns with the team in step. */
#pragma once

#include <math.h>

#define VERTEX(v) ((wm_vertex_set)1 << (v))
#define EDGE_SCALE ((int64_t)1 << WM_EDGE_BITS)

/* A team's working memory. */
typedef struct {
    wm_node node;
    wm_vertex_set tree[WM_VERTEX_SLOTS]; /* each vertex's neighbours in the 1-tree */
    int64_t best_penalty[WM_VERTEX_SLOTS];
    union {
        wm_vertex_set spare[2][WM_VERTEX_SLOTS]; /* while propagating */
        double vectors[2][WM_VERTEX_SLOTS];      /* while ascending: the direction, and its turn */
    };
    int8_t slope[WM_VERTEX_SLOTS];
    wm_metric_row *metric; /* one for each vertex */
    int8_t parent[WM_VERTEX_SLOTS], rank[WM_VERTEX_SLOTS];
} workspace;

typedef struct {
    int64_t weight;  /* the bound; NO_EDGE if the allowed edges do not connect the graph */
    int64_t defects; /* the sum of (degree - 2) squared: 0 for a tour */
} one_tree;

/* The least that a bound must be for its node to hold no tour worth having. */
TEAM_FUNCTION int64_t cutoff(const wm_graph *g, int64_t incumbent)
{
    return g->unit ? incumbent - g->unit + 1 : incumbent - (incumbent >> 31);
}

TEAM_FUNCTION int64_t weight_of(const wm_graph *g, const workspace *w, int u, int v)
{
    return (g->edges[u][v] >> WM_EDGE_BITS) + w->node.penalty[u] + w->node.penalty[v];
}

TEAM_FUNCTION void join(workspace *w, int v, int parent, int rank)
{
    if (!team_leads())
        return;
    w->tree[v] |= VERTEX(parent);
    w->tree[parent] |= VERTEX(v);
    w->parent[v] = (int8_t)parent;
    w->rank[v] = (int8_t)rank;
}

/* Prim's algorithm on all vertices but 0. A forced edge is taken as soon as it is met, with no search. */
TEAM_FUNCTION bool span(const wm_graph *g, workspace *w)
{
    const wm_node *node = &w->node;
    wm_vertex_set outside = VERTEX(g->vertices) - 4, tied = 0;
    reach keys;
    reach_start(&keys, node->penalty, g->vertices);
    for (int u = 1, rank = 1; outside; rank++) {
        reach_extend(&keys, g->edges[u], node->penalty[u], node->allowed[u] & outside);
        tied = (tied | node->forced[u]) & outside;
        int parent = 0;
        if (tied) {
            u = first_of(tied);
            parent = first_of(node->forced[u] & ~outside & ~VERTEX(0));
        } else {
            const int64_t edge = reach_least(&keys, outside);
            if (edge == NO_EDGE)
                return false;
            u = (int)(edge >> 6 & 63);
            parent = (int)(edge & 63);
        }
        join(w, u, parent, rank);
        outside ^= VERTEX(u);
    }
    return true;
}

/* Vertex 0's forced edges, and then its lightest, until it has two. */
TEAM_FUNCTION wm_vertex_set choose_ends(const wm_graph *g, const workspace *w)
{
    wm_vertex_set ends = w->node.forced[0];
    while (count_of(ends) < 2) {
        int64_t least = NO_EDGE;
        FOR_OWN_NODES (v, g->vertices)
            if ((w->node.allowed[0] & ~ends) >> v & 1)
                least = WM_MIN(least, g->edges[0][v] + w->node.penalty[v] * EDGE_SCALE);
        ends |= VERTEX(team_min(least) >> 6 & 63);
    }
    return ends;
}

TEAM_FUNCTION one_tree build_one_tree(const wm_graph *g, workspace *w)
{
    one_tree result = {NO_EDGE, 1};
    const wm_vertex_set ends = choose_ends(g, w);
    FOR_OWN_NODES (v, g->vertices) {
        w->tree[v] = v == 0 ? ends : ends >> v & 1;
        w->rank[v] = 0;
    }
    team_sync();
    const bool connected = span(g, w);
    team_sync();
    if (!connected)
        return result;

    int64_t weight = 0, defects = 0;
    FOR_OWN_NODES (v, g->vertices) {
        const int64_t excess = count_of(w->tree[v]) - 2;
        weight += excess * w->node.penalty[v] + (v > 1 ? g->edges[w->parent[v]][v] >> WM_EDGE_BITS : 0) +
                  (ends >> v & 1 ? g->edges[0][v] >> WM_EDGE_BITS : 0);
        defects += excess * excess;
    }
    result.weight = team_sum(weight);
    result.defects = team_sum(defects);
    team_sync();
    return result;
}
