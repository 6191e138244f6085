/* A slower and surer ascent, for a team, on few vertices.
 *
 * Subgradient steps stall on the bound's ridges: when cities lie in tight clusters, a whole cluster must move far while
 * its members stay level. Shor's r-algorithm learns such directions, by shrinking space across every kink that it steps
 * over. Its sums are rounded, so they go over all vertices in order. */
#pragma once

#include "compute/problems/tsp/search/ascent.h"

/* Tuned on uniform, clustered, collinear and tied instances. Strides that shrink faster give up on the clusters. */
#define SHRINK 0.9 /* of the metric, across a kink */
#define GROW 1.5   /* a stride, while the bound keeps rising */
#define EASE 0.98  /* a stride that passed the top at once */

enum { DILATED_STEPS_EACH = 50, PATIENCE = 5 };

/* Heads along the slope, in a metric that is the identity. Returns their product. `direction` holds the last slope. */
TEAM_FUNCTION double start_metric(const wm_workspace *w)
{
    const int vertices = w->round->vertices;
    double square = 0;
    for (int u = 0; u < vertices; u++)
        FOR_SHARE(v, vertices)
    w->metric[u * vertices + v] = u == v;
    FOR_SHARE(v, vertices)
    {
        w->heading[v] = w->direction[v] = w->tree.excess[v];
        square += w->heading[v] * w->heading[v];
    }
    team_sync();
    return team_sum(square);
}

/* Shrinks the metric along the change of slope, and turns the heading to the new slope. Returns their product. */
TEAM_FUNCTION double dilate(const wm_workspace *w)
{
    const int vertices = w->round->vertices;
    const int32_t *slope = w->tree.excess;
    double *turn = w->turn;
    FOR_SHARE(v, vertices)
    turn[v] = 0;
    for (int u = 0; u < vertices; u++) {
        const double change = slope[u] - w->direction[u], *row = w->metric + u * vertices;
        FOR_SHARE(v, change != 0 ? vertices : 0)
        turn[v] += change * row[v];
    }
    team_sync();
    double across = 0, along = 0, ahead = 0;
    FOR_SHARE(v, vertices)
    {
        across += turn[v] * (slope[v] - w->direction[v]);
        along += turn[v] * slope[v];
        w->direction[v] = slope[v];
    }
    across = team_sum(across);
    if (!(across > 0))
        return 0;
    const double shrink = SHRINK / across, kept = 1 - shrink * team_sum(along);
    for (int u = 0; u < vertices; u++) {
        const double factor = shrink * turn[u];
        double *row = w->metric + u * vertices;
        FOR_SHARE(v, factor != 0 ? vertices : 0)
        row[v] -= factor * turn[v];
    }
    FOR_SHARE(v, vertices)
    {
        w->heading[v] += kept * turn[v];
        ahead += w->heading[v] * slope[v];
    }
    team_sync();
    return team_sum(ahead);
}

TEAM_FUNCTION void push_penalties(const wm_workspace *w, double length)
{
    FOR_SHARE(v, w->round->vertices)
    {
        const double move = length * w->heading[v], most = 2 * (double)WM_TOP_COST;
        w->tree.penalty[v] = wm_penalty_within_range(w->tree.penalty[v] + (int64_t)WM_MAX(WM_MIN(move, most), -most));
    }
    team_sync();
}

TEAM_FUNCTION bool still_rising(const wm_workspace *w)
{
    double rise = 0;
    FOR_SHARE(v, w->round->vertices)
    rise += w->heading[v] * w->tree.excess[v];
    return team_sum(rise) > 0;
}

/* Returns the best bound met, and leaves its penalties. It stops at the cutoff, or once `hope` of its present strides
 * would not get there. */
TEAM_FUNCTION int64_t ascend_by_dilation(wm_workspace *w, double hope)
{
    const int vertices = w->round->vertices;
    int64_t best = evaluate(w);
    if (best >= cutoff(w))
        return best;
    copy_penalties(w, w->best, w->tree.penalty);
    double square = start_metric(w), stride = 1.5 * (double)(w->incumbent - best) / sqrt(square);
    for (int step = 0, straight = 0, hopeless = 0;
         step < DILATED_STEPS_EACH * vertices && hopeless < PATIENCE && square > 0 && w->work < 2 * MOST_TASK_WORK;
         step++) {
        push_penalties(w, stride / sqrt(square));
        const int64_t bound = evaluate(w);
        if (bound >= cutoff(w))
            return bound;
        if (bound > best)
            copy_penalties(w, w->best, w->tree.penalty);
        best = WM_MAX(best, bound);
        if (still_rising(w)) {
            stride *= ++straight > 1 ? GROW : 1;
            continue;
        }
        stride *= straight == 0 ? EASE : 1;
        straight = 0;
        square = dilate(w);
        w->work += vertices * vertices / 16;
        hopeless = stride * sqrt(square) * hope < (double)(cutoff(w) - best) ? hopeless + 1 : 0;
    }
    copy_penalties(w, w->tree.penalty, w->best);
    return best;
}
