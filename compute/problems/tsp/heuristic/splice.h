/* Applying a round's improvements together. Each was found on the frozen tour alone, so it is taken only if no earlier
 * one has removed one of its legs, and if one cycle remains. This reads only their positions, and never the tour. */
#pragma once

#include "compute/problems/tsp/heuristic/round.h"

enum { WM_MOST_SPLICED = 256 }; /* the work grows as their square */

typedef struct {
    int vertices;
    bool taken[WM_MOST_SPLICED];
    wm_stretch *stretches; /* of the new tour */
    int stretch_count;

    int cut_count; /* working memory */
    int32_t *cuts, *cut_at, *partner;
    int64_t *weight;
} wm_splicer;

wm_status wm_splicer_open(wm_splicer *splicer, int vertices, wm_arena *arena, wm_error *err);

/* Tries 1 to WM_MOST_SPLICED improvements in order, and returns what those taken gain. The first is always taken. */
int64_t wm_splice(wm_splicer *splicer, const wm_improvement *improvements, int count, const wm_added_edge *added_edges);
