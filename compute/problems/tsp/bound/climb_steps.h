/* Those steps, for a team. The including file has defined the team, and its span(). */
#pragma once

#include "compute/problems/tsp/bound/climb.h"
#include "compute/problems/tsp/bound/degrees.h"

enum { MOST_SLOPE = 2 }; /* a cluster that has moved too far meets a slope as steep as it is large */

#define MOMENTUM 0.7F

TEAM_FUNCTION void move_penalties(const wm_climb *c, float rate)
{
    const wm_one_tree *t = &c->tree;
    int32_t *inside = t->leader; /* for each cluster: the excess of the vertices that no lesser one holds */
    FOR_SHARE(m, c->mover_count - t->vertices + 1)
    inside[m] = 0;
    team_sync();
    FOR_SHARE(v, t->vertices - 1)
    team_count(inside + WM_MAX(c->movers[v].cluster - t->vertices + 1, 0), t->excess[v]);
    team_sync();
    FOR_SHARE(m, c->mover_count - t->vertices)
    for (int above = t->vertices + m; above != WM_NO_CLUSTER; above = c->movers[above].cluster)
        team_count(t->excess + above, inside[m + 1]);
    team_sync();
    FOR_SHARE(m, c->mover_count)
    {
        wm_mover *mover = c->movers + m;
        const float slope = (float)WM_MAX(WM_MIN(t->excess[m], MOST_SLOPE), -MOST_SLOPE);
        mover->momentum = MOMENTUM * mover->momentum + (1 - MOMENTUM) * slope;
        mover->offset += (int64_t)(rate * mover->stride * mover->momentum);
        t->excess[m] = 0;
    }
    team_sync();
    FOR_SHARE(m, c->mover_count - t->vertices)
    {
        int64_t sum = 0;
        for (int above = t->vertices + m; above != WM_NO_CLUSTER; above = c->movers[above].cluster)
            sum += c->movers[above].offset;
        t->least[m] = sum;
    }
    team_sync();
    FOR_SHARE(v, t->vertices)
    {
        const wm_mover *mover = c->movers + v;
        const int64_t inherited =
            t->least[WM_MAX(mover->cluster - t->vertices, 0)] & -(mover->cluster != WM_NO_CLUSTER);
        t->penalty[v] = wm_penalty_within_range(mover->offset + inherited);
    }
    team_sync();
}

/* The graph holds a 1-tree, so spanning it cannot fail. */
TEAM_FUNCTION void climb_steps(const wm_climb *c)
{
    float rate = c->rate;
    for (int step = 0; step < c->steps; step++) {
        span(&c->tree);
        count_degrees(&c->tree);
        move_penalties(c, rate);
        rate *= c->decay;
    }
}
