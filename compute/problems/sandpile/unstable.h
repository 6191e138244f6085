/* A list of the cells that are out of range, toppled one at a time. Its cost follows the topplings and not the grid. */
#pragma once

#include "compute/problems/sandpile/pile.h"

/* The range that a list brings heights into. */
typedef enum {
    WM_NOT_NEGATIVE, /* by taking topplings back */
    WM_SWEEPABLE,    /* up to 3 if red and 7 if black */
    WM_STABLE,
} wm_height_range;

typedef struct {
    uint16_t y, x;
} wm_pile_cell;

/* First in, first out. A cell is in it at most once, so it needs room for one more than the pile's cells. */
typedef struct {
    wm_pile_cell *places;
    size_t room, head, tail;
    wm_height_range range;
    wm_pile_box reached; /* grows to hold every cell that topples */
} wm_unstable;

size_t wm_unstable_count(const wm_unstable *list);

/* Makes the list hold the cells of `box` that are negative, or else those above 3. There must be none outside it. */
wm_status wm_unstable_find(wm_pile_job *job, wm_unstable *list, const wm_pile *pile, wm_pile_box box, bool negative);

/* Changes the range from WM_STABLE to WM_SWEEPABLE. */
wm_status wm_unstable_narrow(wm_pile_job *job, wm_unstable *list, const wm_pile *pile);

/* Topples until the list is empty, or longer than `most`. It offers checkpoints, which need not hold the list. */
wm_status wm_unstable_topple(wm_pile_job *job, wm_unstable *list, const wm_pile *pile, size_t most);

/* The box round the cells in the list. */
wm_status wm_unstable_box(wm_pile_job *job, const wm_unstable *list, wm_pile_box *around);
