/* Subgradient steps with momentum, for a team. The including file has defined the team, and its build_one_tree(). */
#pragma once

#include "compute/problems/tsp/bound/degrees.h"
#include "compute/problems/tsp/bound/subgradient.h"

enum { MOST_SLOPE = 2 }; /* a cluster's subgradient can be as large as its count of vertices, so it is clipped */

#define MOMENTUM 0.7F

TEAM_FUNCTION void move_penalties(const wm_subgradient *c, float rate)
{
    const wm_one_tree *t = &c->tree;
    int32_t *inside = t->leader; /* for each cluster: the excess of the vertices that no lesser one holds */
    FOR_SHARE (m, c->dual_count - t->vertices + 1)
        inside[m] = 0;
    team_sync();
    FOR_SHARE (v, t->vertices - 1)
        team_count(inside + WM_MAX(c->duals[v].cluster - t->vertices + 1, 0), t->excess[v]);
    team_sync();
    FOR_SHARE (m, c->dual_count - t->vertices)
        for (int above = t->vertices + m; above != WM_NO_CLUSTER; above = c->duals[above].cluster)
            team_count(t->excess + above, inside[m + 1]);
    team_sync();
    FOR_SHARE (m, c->dual_count) {
        wm_dual *dual = c->duals + m;
        const float slope = (float)WM_MAX(WM_MIN(t->excess[m], MOST_SLOPE), -MOST_SLOPE);
        dual->momentum = MOMENTUM * dual->momentum + (1 - MOMENTUM) * slope;
        dual->offset += (int64_t)(rate * dual->step_size * dual->momentum);
        t->excess[m] = 0;
    }
    team_sync();
    FOR_SHARE (m, c->dual_count - t->vertices) {
        int64_t sum = 0;
        for (int above = t->vertices + m; above != WM_NO_CLUSTER; above = c->duals[above].cluster)
            sum += c->duals[above].offset;
        t->least[m] = sum;
    }
    team_sync();
    FOR_SHARE (v, t->vertices) {
        const wm_dual *dual = c->duals + v;
        const int64_t inherited = t->least[WM_MAX(dual->cluster - t->vertices, 0)] & -(dual->cluster != WM_NO_CLUSTER);
        t->penalty[v] = wm_penalty_within_range(dual->offset + inherited);
    }
    team_sync();
}

/* The graph holds a 1-tree, so spanning it cannot fail. */
TEAM_FUNCTION void take_steps(const wm_subgradient *c)
{
    float rate = c->rate;
    for (int step = 0; step < c->steps; step++) {
        build_one_tree(&c->tree);
        count_degrees(&c->tree);
        move_penalties(c, rate);
        rate *= c->decay;
    }
}
