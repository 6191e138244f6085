/* A flat section through a part, reduced to no more samples than it has pixels. A sample is a block of cells. */
#pragma once

#include "api/picture/scale.h"
#include "compute/core/interrupt.h"

/* A part's axes. One in 2-D is a single layer of cells along z. */
typedef enum { WM_AXIS_Z, WM_AXIS_Y, WM_AXIS_X, WM_AXES } wm_axis;
extern const char *const wm_axis_names[WM_AXES];

/* In pixels. A side that would be shorter than the first is stretched to the second. */
enum { WM_THINNEST_SIDE = 40, WM_STRETCHED_SIDE = 140 };

typedef struct {
    size_t cells[WM_AXES];
    double spacing[WM_AXES];
    bool is_flat;      /* it is in 2-D */
    size_t components; /* of the vector in each cell, or 0 for plain numbers */
} wm_part_grid;

wm_part_grid wm_part_grid_of(const wm_picture *picture);

enum { WM_OUTLINE_RIGHT = 1, WM_OUTLINE_BELOW = 2 };

typedef struct {
    wm_axis cut, down, across; /* it is the middle slice across `cut`, and is drawn with the other two as named */
    int width, height;         /* in pixels */

    /* Set by wm_section_sample. */
    size_t rows, columns; /* of samples */
    double *values;       /* the mean of each sample's solved cells; NaN if its middle cell is not solved */
    uint8_t *outlines;    /* for each sample, the sides on which any of its cells meets another material */
    wm_scale range;       /* of the solved cells, or WM_NO_RANGE */
} wm_section;

/* The three slices of a picture, in the order of its views. Only their axes are set. */
extern const wm_section wm_section_cuts[WM_AXES];

/* Reads only the cells of the slice. An outline also runs between a cell that is solved and one that is not. */
wm_status wm_section_sample(wm_section *section, const wm_picture *picture, wm_poller *poller, wm_arena *arena,
                            wm_error *err);

/* Where piece `index` begins, when so many things are cut into `pieces` that are as equal as can be. */
static inline size_t wm_piece_start(size_t index, size_t pieces, size_t things)
{
    return index * things / pieces;
}
