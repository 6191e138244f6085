/* A k-d tree. The points are first numbered so that every halving of their range is one of its boxes. Near points then
 * lie near in memory. */
#pragma once

#include "compute/routing/metric.h"

enum { WM_KD_LEAF = 8 }; /* a range is halved while it has more points */

/* Reorders `chosen`, which are the numbers of `count` of the points that are `written`. */
wm_status wm_kd_order(wm_metric metric, const wm_point *written, int32_t *chosen, int count, wm_arena *arena,
                      wm_error *err);

typedef struct {
    double low[3], high[3];
} wm_kd_box;

static inline wm_kd_box wm_box_at(wm_point p)
{
    return (wm_kd_box){{p.x, p.y, p.z}, {p.x, p.y, p.z}};
}

static inline wm_kd_box wm_box_round(wm_kd_box a, wm_kd_box b)
{
    for (int axis = 0; axis < 3; axis++) {
        a.low[axis] = WM_MIN(a.low[axis], b.low[axis]);
        a.high[axis] = WM_MAX(a.high[axis], b.high[axis]);
    }
    return a;
}

/* The root is node 1, and the halves of node i are 2i and 2i + 1. */
typedef struct {
    wm_kd_box box;
    int32_t begin, end; /* its points */
} wm_kd_node;

static inline bool wm_kd_is_leaf(const wm_kd_node *node)
{
    return node->end - node->begin <= WM_KD_LEAF;
}

static inline size_t wm_kd_node_count(int points)
{
    return 4 * (size_t)points / WM_KD_LEAF + 2;
}

/* Makes the tree of `count` places, at least one, which are in the order that wm_kd_order gave. */
wm_status wm_kd_build(const wm_point *places, int count, wm_kd_node **nodes, wm_arena *arena, wm_error *err);
