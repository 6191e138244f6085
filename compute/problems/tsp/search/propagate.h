/* What follows from every vertex having two edges and the tour being one cycle, for a team.
 *
 * Forced edges off the hub form chains, which are the parts that a 1-tree spans. For a vertex, `degree` counts its
 * edges that are not dropped and `forced` those that are forced. `ties` is TO_HUB if one of those goes to the hub, plus
 * TIE and the far vertex for each of the others. At a chain's end, `far` is its other end. */
#pragma once

#include "compute/problems/tsp/search/tasks.h"

enum { TIE = 1 << 16, TO_HUB = 1 << 28 };

TEAM_FUNCTION int ties_at(const wm_workspace *w, int v)
{
    return w->ties[v] % TO_HUB / TIE;
}

TEAM_FUNCTION bool meets_hub(const wm_workspace *w, int v)
{
    return w->ties[v] >= TO_HUB;
}

TEAM_FUNCTION void clear_counters(const wm_workspace *w)
{
    team_sync();
    FOR_SHARE(i, WM_COUNTERS)
    w->counters[i] = 0;
    team_sync();
}

TEAM_FUNCTION void list_alive(wm_workspace *w)
{
    clear_counters(w);
    FOR_SHARE(edge, w->round->edge_count)
    {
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
    FOR_SHARE(v, hub + 1)
    w->degree[v] = w->forced[v] = w->ties[v] = 0;
    clear_counters(w);
    FOR_SHARE(i, w->alive_count)
    {
        const wm_edge e = w->round->edges[w->alive[i]];
        const int state = w->node.states[w->alive[i]], forced = state == WM_FORCED;
        team_count(w->degree + e.u, state != WM_DROPPED);
        team_count(w->degree + e.v, state != WM_DROPPED);
        team_count(w->forced + e.u, forced);
        team_count(w->forced + e.v, forced);
        team_count(w->ties + e.u, -forced & (e.v == hub ? TO_HUB : TIE + e.v));
        team_count(w->ties + e.v, -forced & (TIE + e.u));
    }
    team_sync();
    int64_t faults = 0;
    FOR_SHARE(v, hub + 1)
    faults += (w->forced[v] > 2) | (w->degree[v] < 2);
    return team_sum(faults) == 0;
}

/* Walks each chain from both ends, and numbers the parts. Returns false if forced edges close a cycle too soon. */
TEAM_FUNCTION bool follow_chains(wm_workspace *w)
{
    const int hub = w->round->vertices - 1;
    int64_t walked = 0, loops_through_hub = 0;
    FOR_SHARE(v, hub)
    {
        if (ties_at(w, v) == 2)
            continue;
        int end = v, length = 1;
        for (int last = 0, more = ties_at(w, v); more; more = ties_at(w, end) - 1, length++) {
            const int next = w->ties[end] % TIE - last;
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
    FOR_SHARE(i, w->alive_count)
    {
        const int edge = w->alive[i], state = w->node.states[edge];
        const wm_edge e = w->round->edges[edge];
        const wm_tree_link link = {wm_key_of(e.cost, edge), e.u, e.v};
        const bool spoke = e.v == t->vertices - 1;
        fixed_cost += state == WM_FORCED ? e.cost : 0;
        if (state == WM_FREE)
            (spoke ? t->spokes : t->links)[team_add(w->counters + (spoke ? WM_SPOKES_FOUND : WM_LINKS_FOUND), 1)] =
                link;
    }
    FOR_SHARE(v, t->vertices)
    {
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
        FOR_SHARE(i, w->alive_count)
        {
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
