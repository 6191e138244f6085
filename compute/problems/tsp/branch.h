/* One task of the search, for a team: see one_tree.h for what the including file must define. */
#pragma once

#include "compute/problems/tsp/ascent.h"

/* The far end of the chain of forced edges that starts at `v`, if that edge would close a cycle too soon. */
TEAM_FUNCTION wm_vertex_set premature_end(const wm_graph *g, const wm_node *node, int v)
{
    if (count_of(node->forced[v]) != 1)
        return 0;
    wm_vertex_set chain = VERTEX(v);
    while (node->forced[v] & ~chain) {
        v = first_of(node->forced[v] & ~chain);
        chain |= VERTEX(v);
    }
    return count_of(chain) > 2 && count_of(chain) < g->vertices ? VERTEX(v) : 0;
}

/* Draws what follows from every vertex having two edges. Returns false if the node holds no tour. */
TEAM_FUNCTION bool propagate(const wm_graph *g, workspace *w)
{
    wm_node *node = &w->node;
    wm_vertex_set *allowed = w->spare[0], *forced = w->spare[1];
    for (;;) {
        int64_t impossible = 0, changed = 0;
        FOR_OWN_NODES (v, g->vertices) {
            impossible += count_of(node->forced[v]) > 2 || count_of(node->allowed[v]) < 2 ||
                          (node->forced[v] & ~node->allowed[v]);
            allowed[v] =
                count_of(node->forced[v]) == 2 ? node->forced[v] : node->allowed[v] & ~premature_end(g, node, v);
            forced[v] = count_of(node->allowed[v]) == 2 ? node->allowed[v] : node->forced[v];
        }
        team_sync();
        if (team_sum(impossible))
            return false;
        FOR_OWN_NODES (v, g->vertices) {
            wm_vertex_set now_allowed = allowed[v], now_forced = forced[v];
            for (wm_vertex_set rest = node->allowed[v]; rest; rest &= rest - 1) {
                const int u = first_of(rest);
                now_allowed &= ~((~allowed[u] >> v & 1) << u);
                now_forced |= (forced[u] >> v & 1) << u;
            }
            changed += now_allowed != node->allowed[v] || now_forced != node->forced[v];
            node->allowed[v] = now_allowed;
            node->forced[v] = now_forced;
        }
        team_sync();
        if (!team_sum(changed))
            return true;
    }
}

/* The weight of the heaviest free edge that edge (u, v) could replace in the 1-tree, or -NO_EDGE. */
TEAM_FUNCTION int64_t heaviest_rival(const wm_graph *g, const workspace *w, int u, int v)
{
    int64_t heaviest = -NO_EDGE;
    if (u == 0 || v == 0) {
        for (wm_vertex_set rest = w->tree[0] & ~w->node.forced[0]; rest; rest &= rest - 1)
            heaviest = WM_MAX(heaviest, weight_of(g, w, 0, first_of(rest)));
        return heaviest;
    }
    while (u != v) {
        const int deeper = w->rank[u] > w->rank[v] ? u : v;
        v = u + v - deeper;
        u = (uint8_t)w->parent[deeper];
        if (!(w->node.forced[deeper] >> u & 1))
            heaviest = WM_MAX(heaviest, weight_of(g, w, deeper, u));
    }
    return heaviest;
}

/* Drops the edges that would raise the 1-tree by `slack` or more. */
TEAM_FUNCTION void drop_costly_edges(const wm_graph *g, workspace *w, int64_t slack)
{
    FOR_OWN_NODES (v, g->vertices) {
        for (wm_vertex_set rest = w->node.allowed[v] & ~w->tree[v]; rest; rest &= rest - 1) {
            const int u = first_of(rest);
            if (weight_of(g, w, u, v) - slack >= heaviest_rival(g, w, u, v))
                w->node.allowed[v] &= ~VERTEX(u);
        }
    }
    team_sync();
}

/* Among the free tree edges at vertices of too high a degree: the heaviest, as its two ends. */
TEAM_FUNCTION int choose_edge(const wm_graph *g, const workspace *w)
{
    int64_t best = NO_EDGE;
    FOR_OWN_NODES (v, g->vertices) {
        for (wm_vertex_set rest = count_of(w->tree[v]) > 2 ? w->tree[v] & ~w->node.forced[v] : 0; rest;
             rest &= rest - 1) {
            const int u = first_of(rest);
            best = WM_MIN(best, -weight_of(g, w, u, v) * EDGE_SCALE + (u << 6 | v));
        }
    }
    return (int)(team_min(best) & (EDGE_SCALE - 1));
}

TEAM_FUNCTION wm_vertex_set exchanged(wm_vertex_set set, int a, int b)
{
    const wm_vertex_set differ = (set >> a ^ set >> b) & 1;
    return set ^ differ << a ^ differ << b;
}

/* Whether exchanging the cities of vertices a and b leaves the node as it is. */
TEAM_FUNCTION bool interchangeable(const wm_graph *g, const wm_node *node, int a, int b)
{
    if (g->twin[a] != g->twin[b] || (a < g->cities) != (b < g->cities))
        return false;
    const int other_a = (a + g->cities) % g->vertices, other_b = (b + g->cities) % g->vertices;
    for (int i = 0; i < 4; i++) {
        const wm_vertex_set *rows = i % 2 ? node->forced : node->allowed;
        wm_vertex_set row = exchanged(rows[i < 2 ? a : other_a], a, b);
        row = other_a == a ? row : exchanged(row, other_a, other_b);
        if (row != rows[i < 2 ? b : other_b])
            return false;
    }
    return true;
}

TEAM_FUNCTION wm_vertex_set orbit_of(const wm_graph *g, const wm_node *node, int vertex)
{
    int64_t orbit = 0;
    FOR_OWN_NODES (v, g->vertices)
        orbit += interchangeable(g, node, vertex, v) ? (int64_t)VERTEX(v) : 0;
    return (wm_vertex_set)team_sum(orbit);
}

/* Writes two children: one with the edge, and one without it or any edge that differs from it only by which of some
 * identical cities it joins. Without that, repeated cities would be searched in every order. */
TEAM_FUNCTION void branch(const wm_graph *g, const workspace *w, int edge, int64_t bound, wm_node *children)
{
    const wm_node *node = &w->node;
    const int a = edge >> 6, b = edge & 63;
    const wm_vertex_set like_a = orbit_of(g, node, a), like_b = orbit_of(g, node, b);
    wm_node *without = children, *with = children + 1;
    FOR_OWN_NODES (v, g->vertices) {
        const wm_vertex_set barred = (like_a >> v & 1 ? like_b : 0) | (like_b >> v & 1 ? like_a : 0);
        without->allowed[v] = node->allowed[v] & ~(barred & ~node->forced[v]);
        without->forced[v] = node->forced[v];
        with->allowed[v] = node->allowed[v];
        with->forced[v] = node->forced[v] | (v == a ? VERTEX(b) : v == b ? VERTEX(a) : 0);
        without->penalty[v] = with->penalty[v] = node->penalty[v];
    }
    if (team_leads()) {
        without->bound = with->bound = bound;
        without->share = with->share = node->share / 2;
    }
    team_sync();
}

TEAM_FUNCTION void take_node(const wm_graph *g, workspace *w, const wm_node *node)
{
    team_sync();
    FOR_OWN_NODES (v, WM_VERTEX_SLOTS) {
        w->node.allowed[v] = v < g->vertices ? node->allowed[v] : 0;
        w->node.forced[v] = v < g->vertices ? node->forced[v] : 0;
        w->node.penalty[v] = v < g->vertices ? node->penalty[v] : 0;
    }
    if (team_leads()) {
        w->node.bound = node->bound;
        w->node.share = node->share;
    }
    team_sync();
}

/* Bounds the workspace's node. Returns false if that is the end of it; else writes its two children. */
TEAM_FUNCTION bool expand(const wm_graph *g, workspace *w, int64_t *incumbent, wm_vertex_set *tour, wm_node *children)
{
    if (w->node.bound >= cutoff(g, *incumbent) || !propagate(g, w))
        return false;
    const one_tree tree = ascend(g, w, *incumbent);
    if (tree.defects == 0 && tree.weight < *incumbent) {
        *incumbent = tree.weight;
        FOR_OWN_NODES (v, g->vertices)
            tour[v] = w->tree[v];
    }
    if (tree.defects == 0 || tree.weight >= cutoff(g, *incumbent))
        return false;
    drop_costly_edges(g, w, cutoff(g, *incumbent) - tree.weight);
    branch(g, w, choose_edge(g, w), WM_MAX(tree.weight, w->node.bound), children);
    return true;
}

/* Searches depth first from `start`, for at most `budget` nodes, and leaves what remains on `stack`. */
TEAM_FUNCTION int64_t search_task(const wm_graph *g, workspace *w, const wm_node *start, wm_node *stack, int budget,
                                  int64_t incumbent, wm_findings *findings)
{
    int depth = 1, nodes = 0;
    double closed = 0;
    for (; depth > 0 && nodes < budget; nodes++) {
        depth--;
        take_node(g, w, nodes == 0 ? start : stack + depth);
        if (expand(g, w, &incumbent, findings->tour, stack + depth))
            depth += 2;
        else
            closed += w->node.share;
    }
    if (team_leads()) {
        findings->incumbent = incumbent;
        findings->nodes = nodes;
        findings->closed = closed;
        findings->waiting = depth;
    }
    return incumbent;
}
