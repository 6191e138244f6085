/* The degrees of a 1-tree, for a team. The including file has defined the team, and its build_one_tree(). */
#pragma once

/* Sets `excess`, and returns this member's share of the chosen edges' cost. */
TEAM_FUNCTION int64_t count_degrees(const wm_one_tree *t)
{
    FOR_SHARE (i, t->active_count)
        t->excess[t->active[i]] = -t->need[t->active[i]];
    team_sync();
    int64_t cost = 0;
    FOR_SHARE (i, wm_one_tree_size(t)) {
        const wm_edge edge = t->edges[t->chosen[i]];
        team_count(t->excess + edge.u, 1);
        team_count(t->excess + edge.v, 1);
        cost += edge.cost;
    }
    team_sync();
    return cost;
}
