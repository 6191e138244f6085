/* Describes a picture of the sets of a sweep, in which every set counts and the swept values are named. */
#pragma once

#include "compute/core/picture.h"

/* A legend has so many colours, and a colour bar tells so many lines apart. */
enum { WM_MOST_LISTED_SETS = 10, WM_MOST_COLOURED_SETS = 100 };

typedef struct {
    const char *name, *unit; /* the second may be NULL */
    const double *values;    /* one for each set */
} wm_swept_constant;

typedef struct {
    size_t count, places; /* a place is a column of the picture, such as a time */
    wm_texts quantities;
    const double *values; /* sets by places by quantities */

    const wm_swept_constant *constants; /* those that are the same in every set are ignored */
    size_t constant_count;
    const char *noun;       /* what a set is called, such as "set" */
    wm_texts names;         /* none, or one for each set, which may be empty */
    const int64_t *numbers; /* the number of each set, or NULL if they count from 0 */
} wm_picture_sets;

/* As in "dose (mg)"; or only the name, if `unit` is NULL. NULL if there is no memory for it. */
const char *wm_picture_label(const char *name, const char *unit, wm_arena *arena, wm_error *err);

/* For a few sets, whose values it does not read: each one's name, and the constants that tell it from the others. */
wm_status wm_picture_sets_legend(const wm_picture_sets *sets, wm_texts *legend, wm_arena *arena, wm_error *err);

/* Makes the picture one of lines, and keeps its title and axes. The first of these that applies is drawn:
 *
 * - a few sets: a line for each, with its constants in the legend;
 * - a constant that takes a few values: for each of them, the median of its sets in bands;
 * - one constant, and not too many sets: a line for each, on a colour bar of that constant;
 * - the median of all the sets, in bands. Only this has room for more quantities than a picture has panels. */
wm_status wm_picture_sets_as_lines(wm_picture *picture, const wm_picture_sets *sets, wm_arena *arena, wm_error *err);

/* The same for sets of one place each. The x axis is the swept constant, if there is only one. Of several it is one
 * that takes a few values, with bands at each, or else the number of the set. */
wm_status wm_picture_sets_against_constant(wm_picture *picture, const wm_picture_sets *sets, wm_arena *arena,
                                           wm_error *err);
