/* Raising a node's bound by its penalties, for a team: see one_tree.h for what the including file must define.
 *
 * The bound is concave in the penalties, and its slope is each vertex's degree less 2. Plain subgradient steps stall on
 * its ridges: when cities lie in tight clusters, a whole cluster must move far while its members stay level. Shor's
 * r-algorithm learns such directions, by shrinking space across every kink that it steps over. */
#pragma once

#include "compute/problems/tsp/one_tree.h"

/* Tuned on uniform, clustered, collinear and tied instances. Strides that shrink faster give up on the clusters. */
#define SHRINK 0.9 /* of the metric, across a kink */
#define GROW 1.5   /* a stride, while the bound keeps rising */
#define EASE 0.98  /* a stride that passed the top at once */

enum { DIRECTION, TURN };
enum { MOST_STEPS = 3000, PATIENCE = 5 };

/* How many of its present strides the ascent may hope to add up. A deep node is a sign of bounds given up too soon. */
TEAM_FUNCTION double hope_of(const wm_node *node)
{
    return node->share == 1 ? 100 : fmin(10 / node->share, 1e4);
}

TEAM_FUNCTION int excess_of(const workspace *w, int v)
{
    return count_of(w->tree[v]) - 2;
}

/* Sets the direction to the slope, in a metric that is the identity. Returns their product. */
TEAM_FUNCTION double start_metric(const wm_graph *g, workspace *w, one_tree tree)
{
    for (int u = 0; u < g->vertices; u++)
        FOR_OWN_NODES (v, g->vertices)
            w->metric[u][v] = u == v;
    FOR_OWN_NODES (v, g->vertices) {
        w->slope[v] = (int8_t)excess_of(w, v);
        w->vectors[DIRECTION][v] = w->slope[v];
    }
    team_sync();
    return (double)tree.defects;
}

/* Shrinks the metric along the change of slope, and turns the direction to the new slope. Returns their product. */
TEAM_FUNCTION double dilate(const wm_graph *g, workspace *w)
{
    const int vertices = g->vertices;
    FOR_OWN_NODES (v, vertices)
        w->vectors[TURN][v] = 0;
    for (int u = 0; u < vertices; u++) {
        const double change = excess_of(w, u) - w->slope[u], *row = w->metric[u];
        if (change != 0)
            FOR_OWN_NODES (v, vertices)
                w->vectors[TURN][v] += change * row[v];
    }
    team_sync();
    double across = 0, along = 0, ahead = 0;
    FOR_OWN_NODES (v, vertices) {
        across += w->vectors[TURN][v] * (excess_of(w, v) - w->slope[v]);
        along += w->vectors[TURN][v] * excess_of(w, v);
        w->slope[v] = (int8_t)excess_of(w, v);
    }
    across = team_sum(across);
    if (!(across > 0))
        return 0;
    const double shrink = SHRINK / across, kept = 1 - shrink * team_sum(along);
    for (int u = 0; u < vertices; u++) {
        const double factor = shrink * w->vectors[TURN][u];
        double *row = w->metric[u];
        FOR_OWN_NODES (v, vertices)
            row[v] -= factor * w->vectors[TURN][v];
    }
    FOR_OWN_NODES (v, vertices) {
        w->vectors[DIRECTION][v] += kept * w->vectors[TURN][v];
        ahead += w->vectors[DIRECTION][v] * w->slope[v];
    }
    team_sync();
    return team_sum(ahead);
}

TEAM_FUNCTION void push_penalties(const wm_graph *g, workspace *w, double step)
{
    const double limit = (double)((int64_t)4 << WM_COST_BITS);
    FOR_OWN_NODES (v, g->vertices) {
        const double moved = (double)w->node.penalty[v] + step * w->vectors[DIRECTION][v];
        w->node.penalty[v] = (int64_t)(moved < -limit ? -limit : moved > limit ? limit : moved);
    }
    team_sync();
}

TEAM_FUNCTION bool still_rising(const wm_graph *g, const workspace *w)
{
    double rise = 0;
    FOR_OWN_NODES (v, g->vertices)
        rise += w->vectors[DIRECTION][v] * excess_of(w, v);
    return team_sum(rise) > 0;
}

TEAM_FUNCTION void copy_penalties(const wm_graph *g, int64_t *to, const int64_t *from)
{
    FOR_OWN_NODES (v, g->vertices)
        to[v] = from[v];
    team_sync();
}

/* Returns the best 1-tree met, which is then in the workspace with its penalties. It stops at a tour, at the cutoff, or
 * once its strides have become so short that they cannot hope to get there. */
TEAM_FUNCTION one_tree ascend(const wm_graph *g, workspace *w, int64_t incumbent)
{
    const int64_t enough = cutoff(g, incumbent);
    one_tree tree = build_one_tree(g, w);
    if (tree.weight >= enough || tree.defects == 0)
        return tree;
    int64_t best = tree.weight;
    copy_penalties(g, w->best_penalty, w->node.penalty);
    double square = start_metric(g, w, tree), stride = 1.5 * (double)(incumbent - best) / sqrt(square);

    for (int step = 0, straight = 0, hopeless = 0; step < MOST_STEPS && hopeless < PATIENCE && square > 0; step++) {
        push_penalties(g, w, stride / sqrt(square));
        tree = build_one_tree(g, w);
        if (tree.weight >= enough || tree.defects == 0)
            return tree;
        if (tree.weight > best) {
            best = tree.weight;
            copy_penalties(g, w->best_penalty, w->node.penalty);
        }
        if (still_rising(g, w)) {
            stride *= ++straight > 1 ? GROW : 1;
            continue;
        }
        stride *= straight == 0 ? EASE : 1;
        straight = 0;
        square = dilate(g, w);
        const double promise = stride * sqrt(square) * hope_of(&w->node);
        hopeless = promise < (double)(enough - best) ? hopeless + 1 : 0;
    }
    copy_penalties(g, w->node.penalty, w->best_penalty);
    return build_one_tree(g, w);
}
