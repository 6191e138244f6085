/* Fixing the edges of a node, for a team: forcing those that every shorter tour in it must have, and dropping those
 * that none can have. `propagate` draws what follows from every vertex having two edges and from the tour being one
 * cycle. `eliminate` decides edges by their reduced costs, which are what the 1-tree would gain in weight with or
 * without them. */
#pragma once

#include "compute/problems/tsp/proof/tasks.h"

#define NO_TREE INT64_MAX /* the bound of a node that has no 1-tree */

/* Propagation uses the workspace's arrays as follows. Forced edges that are not at the hub form chains, and each chain
 * is one part for the 1-tree to span. For each vertex, `degree` counts the edges that are not dropped, and `forced`
 * those that are forced. `chain_edges` packs the forced edges into a sum: TO_HUB for one to the hub, and CHAIN_EDGE
 * plus the other end's number for each of the rest. For the end of a chain, `far` is the chain's other end. */
enum { CHAIN_EDGE = 1 << 16, TO_HUB = 1 << 28 };

TEAM_FUNCTION int chain_edges_at(const wm_workspace *w, int v)
{
    return w->chain_edges[v] % TO_HUB / CHAIN_EDGE;
}

TEAM_FUNCTION bool meets_hub(const wm_workspace *w, int v)
{
    return w->chain_edges[v] >= TO_HUB;
}

TEAM_FUNCTION void clear_counters(const wm_workspace *w)
{
    team_sync();
    FOR_SHARE (i, WM_COUNTERS)
        w->counters[i] = 0;
    team_sync();
}

TEAM_FUNCTION void list_alive(wm_workspace *w)
{
    clear_counters(w);
    FOR_SHARE (edge, w->round->edge_count) {
        if (w->node.states[edge] == WM_DROPPED)
            continue;
        w->alive[team_add(w->counters + WM_EDGES_FOUND, 1)] = edge;
        w->usage[edge] = 0;
    }
    team_sync();
    w->alive_count = w->counters[WM_EDGES_FOUND];
}

/* Returns false if some vertex cannot have two edges. */
TEAM_FUNCTION bool count_edges(const wm_workspace *w)
{
    const int hub = w->round->vertices - 1;
    FOR_SHARE (v, hub + 1)
        w->degree[v] = w->forced[v] = w->chain_edges[v] = 0;
    clear_counters(w);
    FOR_SHARE (i, w->alive_count) {
        const wm_edge e = w->round->edges[w->alive[i]];
        const int state = w->node.states[w->alive[i]], forced = state == WM_FORCED;
        team_count(w->degree + e.u, state != WM_DROPPED);
        team_count(w->degree + e.v, state != WM_DROPPED);
        team_count(w->forced + e.u, forced);
        team_count(w->forced + e.v, forced);
        team_count(w->chain_edges + e.u, -forced & (e.v == hub ? TO_HUB : CHAIN_EDGE + e.v));
        team_count(w->chain_edges + e.v, -forced & (CHAIN_EDGE + e.u));
    }
    team_sync();
    int64_t faults = 0;
    FOR_SHARE (v, hub + 1)
        faults += (w->forced[v] > 2) | (w->degree[v] < 2);
    return team_sum(faults) == 0;
}

/* Walks each chain from both ends, and numbers the parts. Returns false if forced edges close a cycle too soon. */
TEAM_FUNCTION bool follow_chains(wm_workspace *w)
{
    const int hub = w->round->vertices - 1;
    int64_t walked = 0, loops_through_hub = 0;
    FOR_SHARE (v, hub) {
        if (chain_edges_at(w, v) == 2)
            continue;
        int end = v, length = 1;
        for (int last = 0, more = chain_edges_at(w, v); more; more = chain_edges_at(w, end) - 1, length++) {
            const int next = w->chain_edges[end] % CHAIN_EDGE - last;
            last = end;
            end = next;
        }
        w->far[v] = end;
        walked += end == v ? 2 : length;
        loops_through_hub += end != v && length < hub && meets_hub(w, v) && meets_hub(w, end);
        if (v <= end)
            w->tree.part[v] = w->tree.part[end] = team_add(w->counters + WM_PARTS_FOUND, 1);
    }
    team_sync();
    w->tree.parts = w->counters[WM_PARTS_FOUND];
    return team_sum(walked + loops_through_hub * 4 * hub) == 2 * hub;
}

TEAM_FUNCTION int implied_state(const wm_workspace *w, wm_edge e)
{
    if ((w->forced[e.u] == 2) | (w->forced[e.v] == 2))
        return WM_DROPPED;
    const bool from_hub = meets_hub(w, w->far[e.u]);
    const bool closes = e.v == w->round->vertices - 1
                            ? from_hub && w->tree.parts > 1
                            : w->far[e.u] == e.v || (from_hub && meets_hub(w, w->far[e.v]) && w->tree.parts > 2);
    return closes ? WM_DROPPED : ((w->degree[e.u] == 2) | (w->degree[e.v] == 2)) ? WM_FORCED : WM_FREE;
}

TEAM_FUNCTION void list_links(wm_workspace *w)
{
    wm_one_tree *t = &w->tree;
    int64_t fixed_cost = 0;
    FOR_SHARE (i, w->alive_count) {
        const int edge = w->alive[i], state = w->node.states[edge];
        const wm_edge e = w->round->edges[edge];
        const wm_tree_link link = {wm_key_of(e.cost, edge), e.u, e.v};
        const bool spoke = e.v == t->vertices - 1;
        fixed_cost += state == WM_FORCED ? e.cost : 0;
        if (state == WM_FREE)
            (spoke ? t->spokes : t->links)[team_add(w->counters + (spoke ? WM_SPOKES_FOUND : WM_LINKS_FOUND), 1)] =
                link;
    }
    FOR_SHARE (v, t->vertices) {
        t->need[v] = (int8_t)(2 - w->forced[v]);
        t->excess[v] = 0;
        if (t->need[v])
            t->active[team_add(w->counters + WM_ACTIVE_FOUND, 1)] = v;
    }
    team_sync();
    t->link_count = w->counters[WM_LINKS_FOUND];
    t->spoke_count = w->counters[WM_SPOKES_FOUND];
    t->active_count = w->counters[WM_ACTIVE_FOUND];
    w->fixed_cost = team_sum(fixed_cost);
}

/* Readies the workspace's tree for the node. Returns false if the node holds no tour. */
TEAM_FUNCTION bool propagate(wm_workspace *w)
{
    for (int64_t changes = 1; changes;) {
        w->work += w->alive_count;
        if (!count_edges(w) || !follow_chains(w))
            return false;
        changes = 0;
        FOR_SHARE (i, w->alive_count) {
            uint8_t *state = w->node.states + w->alive[i];
            if (*state != WM_FREE)
                continue;
            *state = (uint8_t)implied_state(w, w->round->edges[w->alive[i]]);
            changes += *state != WM_FREE;
        }
        team_sync();
        changes = team_sum(changes);
    }
    list_links(w);
    return true;
}

/* Elimination by reduced costs reuses those arrays. The tree is rooted at part 0. For each other part, `degree` holds
 * its parent, `far` the edge to the parent, `forced` its depth, and the tree's `least` the weight of the lightest link
 * that could replace that edge. */

TEAM_FUNCTION int64_t weight_of(const wm_one_tree *t, int edge)
{
    const wm_edge e = t->edges[edge];
    return e.cost + t->penalty[e.u] + t->penalty[e.v];
}

/* Roots the tree by removing leaves one by one. Each part holds the sums of its neighbours' and its edges' numbers, so
 * once it is a leaf, they are its parent and the edge to it. */
TEAM_FUNCTION void root_tree(const wm_workspace *w)
{
    const wm_one_tree *t = &w->tree;
    int32_t *parent = w->degree, *upwards = w->far, *depth = w->forced, *left = t->leader, *order = t->label;
    FOR_SHARE (p, t->parts) {
        parent[p] = upwards[p] = depth[p] = left[p] = 0;
        t->least[p] = NO_TREE;
    }
    team_sync();
    FOR_SHARE (i, 2 * (t->parts - 1)) {
        const int edge = t->chosen[i / 2], a = t->part[t->edges[edge].u], b = t->part[t->edges[edge].v];
        const int own = i % 2 ? a : b;
        team_count(left + own, 1);
        team_count(parent + own, a + b - own);
        team_count(upwards + own, edge);
    }
    team_sync();
    int taken = 0;
    for (int p = 1; team_leads() && p < t->parts; p++) {
        for (int leaf = p; leaf != 0 && left[leaf] == 1; leaf = parent[leaf]) {
            order[taken++] = leaf;
            left[leaf] = 0;
            left[parent[leaf]]--;
            parent[parent[leaf]] -= leaf;
            upwards[parent[leaf]] -= upwards[leaf];
        }
    }
    while (taken-- > 0)
        depth[order[taken]] = depth[parent[order[taken]]] + 1;
    team_sync();
    FOR_SHARE (p, t->parts)
        w->before[p] = p ? weight_of(t, upwards[p]) : 0;
    team_sync();
}

/* Returns this member's count of the edges that it decided. */
TEAM_FUNCTION int eliminate_links(const wm_workspace *w, int64_t slack)
{
    const wm_one_tree *t = &w->tree;
    const int32_t *parent = w->degree, *upwards = w->far, *depth = w->forced;
    int decided = 0;
    root_tree(w);
    FOR_SHARE (i, t->link_count) {
        const int edge = wm_key_edge(t->links[i].key);
        const int64_t weight = wm_key_weight(wm_link_key(t, t->links[i]));
        int a = t->part[t->links[i].u], b = t->part[t->links[i].v];
        if ((a && upwards[a] == edge) | (b && upwards[b] == edge))
            continue;
        int64_t heaviest = INT64_MIN;
        while (a != b) {
            const int deeper = depth[a] > depth[b] ? a : b;
            b ^= a ^ deeper;
            a = parent[deeper];
            heaviest = WM_MAX(heaviest, w->before[deeper]);
            team_lower(t->least + deeper, weight);
        }
        if (weight - heaviest >= slack)
            w->node.states[edge] = WM_DROPPED;
        decided += weight - heaviest >= slack;
    }
    team_sync();
    FOR_SHARE (p, t->parts) {
        const bool needed = p && t->least[p] - slack >= w->before[p];
        if (needed)
            w->node.states[upwards[p]] = WM_FORCED;
        decided += needed;
    }
    return decided;
}

TEAM_FUNCTION void eliminate_spokes(const wm_workspace *w, int64_t slack)
{
    const wm_one_tree *t = &w->tree;
    if (t->spoke_count == 0)
        return;
    const int last = t->chosen[wm_one_tree_size(t) - 1];
    const int64_t heaviest = wm_key_of(weight_of(t, last), last);
    int64_t next = WM_NO_KEY;
    FOR_SHARE (i, t->spoke_count) {
        const int64_t key = wm_link_key(t, t->spokes[i]);
        next = key > heaviest ? WM_MIN(next, key) : next;
    }
    next = team_min(next);
    FOR_SHARE (i, t->spoke_count) {
        const int64_t key = wm_link_key(t, t->spokes[i]);
        if (key > heaviest ? wm_key_weight(key) - wm_key_weight(heaviest) >= slack
                           : wm_key_weight(next) - wm_key_weight(key) >= slack)
            w->node.states[wm_key_edge(key)] = key > heaviest ? WM_DROPPED : WM_FORCED;
    }
}

/* For the tree just evaluated, whose bound is `slack` short of the cutoff. Returns how many links it decided. */
TEAM_FUNCTION int eliminate(wm_workspace *w, int64_t slack)
{
    w->work += 2 * w->tree.link_count;
    const int64_t decided = eliminate_links(w, slack);
    eliminate_spokes(w, slack);
    team_sync();
    return (int)team_sum(decided);
}
