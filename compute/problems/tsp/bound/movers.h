/* Choosing what the ascent moves, and how far at a time. */
#pragma once

#include "compute/problems/tsp/bound/climb.h"
#include "compute/problems/tsp/bound/full_tree.h"

/* Fills `movers`, which has room for two for each vertex, from a tree at the first penalties. `islands` receives for
 * each vertex the least cluster that holds it and lies far from the rest. */
wm_status wm_movers_choose(const wm_full_tree *tree, wm_mover *movers, int *count, int32_t *islands, wm_arena *arena,
                           wm_error *err);
