/* One task of the search, for a team. The including file has defined the team, and its build_one_tree(). */
#pragma once

#include "compute/problems/tsp/proof/ascent.h"

enum { WITHOUT, WITH };
enum { TRIED_EDGES = 4, TRIAL_STEPS = 20 };
enum { WORTH_ANOTHER_ASCENT = 3 }; /* another ascent needs 1 link in 3 to have been decided */

/* An edge to branch on, and the bounds without and with it. */
typedef struct {
    int edge;
    int64_t bounds[2];
} branching;

/* Ascends and eliminates by turns, while that decides many edges. Returns the bound; if it is below the cutoff, the
 * node is propagated, and `trees` of its 1-trees count in `usage`. */
TEAM_FUNCTION int64_t tighten(wm_workspace *w, wm_task_order order, int *trees)
{
    int64_t best = INT64_MIN;
    for (int decided = w->alive_count;;) {
        if (!propagate(w))
            return NO_TREE;
        if (w->tree.active_count > 0 &&
            (decided * WORTH_ANOTHER_ASCENT < w->tree.link_count || w->work > MOST_TASK_WORK / 2))
            return best;
        const schedule s = {WM_MIN(order.steps, MOST_TASK_WORK / 4 / (w->tree.link_count + 1)), 2, 0.975F, true};
        int64_t bound = ascend(w, s);
        *trees += s.steps;
        if (bound < cutoff(w) && w->metric)
            bound = ascend_by_dilation(w, order.lookahead);
        bound = bound < cutoff(w) ? evaluate(w) : bound;
        if (bound >= cutoff(w))
            return bound;
        best = WM_MAX(best, bound);
        decided = eliminate(w, cutoff(w) - bound);
    }
}

/* The key of the next edge to try after the one with key `after`. First come the edges that were in nearest half of the
 * ascent's trees, and among those the long ones. */
TEAM_FUNCTION int64_t next_fractional(const wm_workspace *w, int trees, int64_t after)
{
    const wm_one_tree *t = &w->tree;
    int64_t next = WM_NO_KEY;
    FOR_SHARE (i, t->link_count + t->spoke_count) {
        const wm_tree_link link = i < t->link_count ? t->links[i] : t->spokes[i - t->link_count];
        const int edge = wm_key_edge(link.key), used = w->usage[edge];
        const float doubt = (float)WM_MIN(used, trees - used) / (float)trees;
        const int64_t key = wm_key_of(-(int64_t)(doubt * sqrtf((float)(wm_key_weight(link.key) + 1)) * 0x1p20F), edge);
        next = key > after ? WM_MIN(next, key) : next;
    }
    return team_min(next);
}

/* A short ascent without the edge, or with it. It leaves its best penalties. */
TEAM_FUNCTION int64_t try_side(wm_workspace *w, int edge, int side)
{
    const schedule s = {TRIAL_STEPS, 1.7F, 0.94F, false};
    w->tree.pinned = edge;
    w->tree.pinned_key = wm_key_of(side == WITH ? -2 * WM_TOP_COST : 2 * WM_TOP_COST - 1, edge);
    copy_penalties(w, w->tree.penalty, w->before);
    return ascend(w, s);
}

/* Strong branching: bounds both sides of the most fractional edges briefly, and picks the edge whose sides rise most.
 * Each side's penalties go to its child. It stops early at an edge that has a side which can be pruned. */
TEAM_FUNCTION branching choose_branching(wm_workspace *w, int64_t bound, int trees, const wm_node *children)
{
    branching best = {WM_NO_EDGE, {bound, bound}};
    float best_score = -1;
    int64_t key = INT64_MIN;
    copy_penalties(w, w->before, w->tree.penalty);
    for (int tried = 0; tried < TRIED_EDGES && (tried == 0 || w->work < MOST_TASK_WORK); tried++) {
        key = next_fractional(w, trees, key);
        if (key == WM_NO_KEY)
            break;
        branching branch = {wm_key_edge(key)};
        float score = 1;
        for (int side = WITHOUT; side <= WITH; side++) {
            if (side == WITH)
                copy_penalties(w, w->other_side, w->tree.penalty);
            const int64_t raised = try_side(w, branch.edge, side);
            branch.bounds[side] = WM_MAX(raised, bound);
            score *=
                0.1F + (float)(WM_MIN(branch.bounds[side], w->incumbent) - bound) / (float)(w->incumbent - bound + 1);
        }
        const bool decides = WM_MAX(branch.bounds[WITHOUT], branch.bounds[WITH]) >= cutoff(w);
        if (score <= best_score && !decides)
            continue;
        best = branch;
        best_score = score;
        copy_penalties(w, children[WITHOUT].penalty, w->other_side);
        copy_penalties(w, children[WITH].penalty, w->tree.penalty);
        if (decides)
            break;
    }
    return best;
}

TEAM_FUNCTION bool are_twins(const wm_node *node, int v, int other)
{
    return v == other || (node->twin_class[v] != WM_NO_TWIN && node->twin_class[v] == node->twin_class[other]);
}

/* The child without the edge also lacks every edge that differs from it only by which of some identical cities it
 * joins; else repeated cities would be searched in every order. In the child with it, its two cities are like no
 * others. */
TEAM_FUNCTION void write_children(const wm_workspace *w, int edge, const wm_node *children)
{
    const wm_search_round *r = w->round;
    const wm_node *node = &w->node, *with = children + WITH;
    const wm_edge e = r->edges[edge];
    const int stops = r->vertices - r->way_out;
    FOR_SHARE (i, r->edge_count)
        with->states[i] = i == edge ? (uint8_t)WM_FORCED : node->states[i];
    FOR_SHARE (v, r->vertices)
        with->twin_class[v] =
            v % stops == e.u % stops || v % stops == e.v % stops ? (int16_t)WM_NO_TWIN : node->twin_class[v];
    team_sync();
    FOR_SHARE (i, w->alive_count) {
        const wm_edge other = r->edges[w->alive[i]];
        if (node->states[w->alive[i]] == WM_FREE && ((are_twins(node, other.u, e.u) && are_twins(node, other.v, e.v)) ||
                                                     (are_twins(node, other.u, e.v) && are_twins(node, other.v, e.u))))
            node->states[w->alive[i]] = WM_DROPPED;
    }
}

/* The workspace has its round, its memory and, if the task uses the r-algorithm, a metric. */
TEAM_FUNCTION void run_task(wm_workspace *w, int task)
{
    const wm_search_round *r = w->round;
    const wm_task_order order = r->orders[task];
    const wm_node children[2] = {wm_node_at(r, order.slots[WITHOUT]), wm_node_at(r, order.slots[WITH])};
    w->node = children[WITHOUT];
    w->incumbent = r->incumbent;
    w->work = r->edge_count;
    w->tour = r->tours + (size_t)task * (size_t)r->vertices;
    w->tree.edges = r->edges;
    w->tree.vertices = r->vertices;
    w->tree.pinned = WM_NO_EDGE;
    copy_penalties(w, w->tree.penalty, w->node.penalty);
    list_alive(w);

    int trees = 0;
    const int64_t bound = tighten(w, order, &trees);
    branching branch = {WM_NO_EDGE, {bound, bound}};
    if (bound < cutoff(w)) {
        branch = choose_branching(w, bound, trees, children);
        write_children(w, branch.edge, children);
    }
    const wm_outcome outcome = {{branch.bounds[WITHOUT], branch.bounds[WITH]}, w->incumbent, w->work};
    if (team_leads())
        r->outcomes[task] = outcome;
}
