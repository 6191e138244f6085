/* The shapes of sequential moves.
 *
 * A move of k cuts removes the edges (t0, t1), (t2, t3) and so on, and adds (t1, t2), (t3, t4) and at last one back to
 * t0. Going round the tour from t1 and away from t0, each new cut falls among the earlier ones, and faces one way or
 * the other. That alone decides whether the move leaves one cycle, so it is looked up. */
#pragma once

#include "compute/core/common.h"

#include <stdbool.h>
#include <stdint.h>

enum { WM_MOST_CUTS = 5, WM_SHAPES = 1 + 2 + 8 + 48 + 384 };

typedef struct {
    uint8_t cuts, cycles;
    uint16_t first_child; /* the shapes with one more cut follow it, by wm_shape_child */
    struct {
        uint8_t from, to; /* as indices of t */
        bool forwards;
    } segments[WM_MOST_CUTS]; /* of the new tour, in order, if it is one cycle */
} wm_shape;

/* Shape 0 is that of the first cut alone. `rank` counts the cuts, other than the first, that come before the new one.
 * It is `ahead` if its second vertex follows its first. */
WM_SHARED int wm_shape_child(const wm_shape *shape, int rank, int ahead)
{
    return shape->first_child + 2 * rank + ahead;
}

void wm_shapes_list(wm_shape shapes[WM_SHAPES]);
