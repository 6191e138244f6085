/* Putting a round's winners together. Each was made against the frozen tour alone, so it is taken only if no winner
 * taken before it has cut one of its legs, and if one cycle remains. This needs their positions, and never the tour. */
#pragma once

#include "compute/problems/tsp/local/round.h"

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

/* Tries 1 to WM_MOST_SPLICED winners in order, and returns what those taken gain. The first is always taken. */
int64_t wm_splice(wm_splicer *splicer, const wm_winner *winners, int count, const wm_join *joins);
