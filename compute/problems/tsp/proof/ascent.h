/* Raising a node's bound by its penalties, for a team. The including file has defined the team, and its
 * build_one_tree().
 *
 * Sums are of whole numbers, so the order of the lists, which on a GPU varies, changes nothing. */
#pragma once

#include "compute/problems/tsp/bound/degrees.h"
#include "compute/problems/tsp/proof/fix_edges.h"

enum { DIRECTION_ONE = 256 };
enum { MOST_TASK_WORK = 16 << 20 }; /* a task on a vast graph does less, so that it ends soon */

/* Each step aims at a share of the way to the incumbent. The share changes by `decay` at every step, and by these when
 * the bound reaches a new height, or falls. They were tuned on proofs of 50 to 120 cities. */
#define ON_RISE 1.2F
#define ON_FALL 0.82F
#define MOMENTUM 0.6F

typedef struct {
    int steps;
    float share, decay;
    bool tallied; /* its trees count in `usage` */
} schedule;

TEAM_FUNCTION int64_t cutoff(const wm_workspace *w)
{
    return wm_cutoff(w->round->unit, w->incumbent);
}

TEAM_FUNCTION void keep_tour(wm_workspace *w, int64_t cost)
{
    const int size = wm_one_tree_size(&w->tree);
    w->incumbent = cost;
    clear_counters(w);
    FOR_SHARE (i, size)
        w->tour[i] = w->tree.chosen[i];
    FOR_SHARE (i, w->alive_count)
        if (w->node.states[w->alive[i]] == WM_FORCED)
            w->tour[size + team_add(w->counters + WM_EDGES_FOUND, 1)] = w->alive[i];
    team_sync();
}

/* Builds the 1-tree at the present penalties, and returns its bound. One that is a tour reaches the cutoff, since it is
 * kept if it is the best. No edge may have been forced since the node was propagated. */
TEAM_FUNCTION int64_t evaluate(wm_workspace *w)
{
    const wm_one_tree *t = &w->tree;
    w->work += t->link_count + t->active_count;
    if (!build_one_tree(t))
        return NO_TREE;
    int64_t weight = count_degrees(t), defects = 0;
    FOR_SHARE (i, t->active_count) {
        const int v = t->active[i];
        weight += t->excess[v] * t->penalty[v];
        defects += t->excess[v] != 0;
    }
    weight = w->fixed_cost + team_sum(weight);
    if (weight < w->incumbent && team_sum(defects) == 0)
        keep_tour(w, weight);
    return weight;
}

TEAM_FUNCTION void copy_penalties(const wm_workspace *w, int64_t *to, const int64_t *from)
{
    team_sync();
    FOR_SHARE (v, w->round->vertices)
        to[v] = from[v];
    team_sync();
}

/* Adds the tree's slope to what is kept of the direction, and returns the square of the result. */
TEAM_FUNCTION int64_t turn_direction(const wm_workspace *w, bool afresh)
{
    const wm_one_tree *t = &w->tree;
    int64_t square = 0;
    FOR_SHARE (i, t->active_count) {
        const int v = t->active[i], kept = afresh ? 0 : (int)(MOMENTUM * (float)w->direction[v]);
        const int direction = w->direction[v] = t->excess[v] * DIRECTION_ONE + kept;
        square += (int64_t)direction * direction;
    }
    return team_sum(square);
}

/* Subgradient steps with momentum, of Polyak's length. Returns the best bound met, and leaves its penalties. */
TEAM_FUNCTION int64_t ascend(wm_workspace *w, schedule s)
{
    const wm_one_tree *t = &w->tree;
    int64_t best = INT64_MIN, last = INT64_MIN;
    copy_penalties(w, w->best, t->penalty);
    for (int step = 0; step < s.steps; step++) {
        const int64_t bound = evaluate(w);
        if (bound >= cutoff(w))
            return bound;
        FOR_SHARE (i, s.tallied ? wm_one_tree_size(t) : 0)
            w->usage[t->chosen[i]]++;
        const bool is_best = bound > best;
        s.share *= step == 0 ? 1 : s.decay * (is_best ? ON_RISE : bound < last ? ON_FALL : 1);
        best = WM_MAX(best, bound);
        last = bound;

        /* A bound far below the best would call for a step that made it worse still. */
        const float gap = (float)(w->incumbent - best) + 0.8F * (float)(best - bound);
        const float wanted = s.share * gap * DIRECTION_ONE / (float)(turn_direction(w, step == 0) + 1);
        const float length = WM_MIN(wanted, (float)WM_TOP_COST / DIRECTION_ONE);
        FOR_SHARE (i, t->active_count) {
            const int v = t->active[i];
            w->best[v] = is_best ? t->penalty[v] : w->best[v];
            t->penalty[v] = wm_penalty_within_range(t->penalty[v] + (int64_t)(length * (float)w->direction[v]));
        }
        team_sync();
    }
    copy_penalties(w, t->penalty, w->best);
    return best;
}

/* The rest of this file is a slower and surer ascent, for few vertices: Shor's r-algorithm. Subgradient steps stall
 * when cities lie in tight clusters, since a whole cluster's penalties must then move far, and together. The
 * r-algorithm learns such directions by space dilation: it shrinks its metric along each change of the subgradient. Its
 * sums are rounded, so they go over all vertices in order. */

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
        FOR_SHARE (v, vertices)
            w->metric[u * vertices + v] = u == v;
    FOR_SHARE (v, vertices) {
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
    FOR_SHARE (v, vertices)
        turn[v] = 0;
    for (int u = 0; u < vertices; u++) {
        const double change = slope[u] - w->direction[u], *row = w->metric + u * vertices;
        FOR_SHARE (v, change != 0 ? vertices : 0)
            turn[v] += change * row[v];
    }
    team_sync();
    double across = 0, along = 0, ahead = 0;
    FOR_SHARE (v, vertices) {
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
        FOR_SHARE (v, factor != 0 ? vertices : 0)
            row[v] -= factor * turn[v];
    }
    FOR_SHARE (v, vertices) {
        w->heading[v] += kept * turn[v];
        ahead += w->heading[v] * slope[v];
    }
    team_sync();
    return team_sum(ahead);
}

TEAM_FUNCTION void push_penalties(const wm_workspace *w, double length)
{
    FOR_SHARE (v, w->round->vertices) {
        const double move = length * w->heading[v], most = 2 * (double)WM_TOP_COST;
        w->tree.penalty[v] = wm_penalty_within_range(w->tree.penalty[v] + (int64_t)WM_MAX(WM_MIN(move, most), -most));
    }
    team_sync();
}

TEAM_FUNCTION bool still_rising(const wm_workspace *w)
{
    double rise = 0;
    FOR_SHARE (v, w->round->vertices)
        rise += w->heading[v] * w->tree.excess[v];
    return team_sum(rise) > 0;
}

/* Returns the best bound met, and leaves its penalties. It stops at the cutoff, or once `lookahead` of its present
 * strides would not get there. */
TEAM_FUNCTION int64_t ascend_by_dilation(wm_workspace *w, double lookahead)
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
        hopeless = stride * sqrt(square) * lookahead < (double)(cutoff(w) - best) ? hopeless + 1 : 0;
    }
    copy_penalties(w, w->tree.penalty, w->best);
    return best;
}
