/* Dropping and forcing edges by what the 1-tree would lose with or without them, for a team.
 *
 * The tree is hung from one part. For each other part, `degree` becomes its parent, `far` the edge to that, `forced`
 * its depth, and the tree's `least` the lightest link that could take that edge's place. */
#pragma once

#include "compute/problems/tsp/search/ascent.h"

TEAM_FUNCTION int64_t weight_of(const wm_one_tree *t, int edge)
{
    const wm_edge e = t->edges[edge];
    return e.cost + t->penalty[e.u] + t->penalty[e.v];
}

/* Leaves are taken off one by one. What is then left of a leaf's sums of neighbours and of edges is its parent's. */
TEAM_FUNCTION void hang_tree(const wm_workspace *w)
{
    const wm_one_tree *t = &w->tree;
    int32_t *parent = w->degree, *upwards = w->far, *depth = w->forced, *left = t->leader, *order = t->label;
    FOR_SHARE(p, t->parts)
    {
        parent[p] = upwards[p] = depth[p] = left[p] = 0;
        t->least[p] = NO_TREE;
    }
    team_sync();
    FOR_SHARE(i, 2 * (t->parts - 1))
    {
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
    FOR_SHARE(p, t->parts)
    w->before[p] = p ? weight_of(t, upwards[p]) : 0;
    team_sync();
}

/* Returns this member's count of the edges that it decided. */
TEAM_FUNCTION int eliminate_links(const wm_workspace *w, int64_t slack)
{
    const wm_one_tree *t = &w->tree;
    const int32_t *parent = w->degree, *upwards = w->far, *depth = w->forced;
    int decided = 0;
    hang_tree(w);
    FOR_SHARE(i, t->link_count)
    {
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
    FOR_SHARE(p, t->parts)
    {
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
    FOR_SHARE(i, t->spoke_count)
    {
        const int64_t key = wm_link_key(t, t->spokes[i]);
        next = key > heaviest ? WM_MIN(next, key) : next;
    }
    next = team_min(next);
    FOR_SHARE(i, t->spoke_count)
    {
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
