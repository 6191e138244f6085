/* Numbering points so that every halving of their range is a box of a k-d tree. Near points then lie near in memory. */
#pragma once

#include "compute/problems/tsp/cities.h"

enum { WM_KD_LEAF = 8 }; /* a range is halved while it has more points */

/* Reorders `chosen`, which are `count` of the cities. The cities must have coordinates. */
wm_status wm_kd_order(const wm_cities *cities, int32_t *chosen, int count, wm_arena *arena, wm_error *err);

typedef struct {
    double low[3], high[3];
} wm_kd_box;

static inline wm_kd_box wm_box_at(wm_tsp_point p)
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
