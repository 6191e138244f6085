/* What a picture of a result shows. Problems describe it, and `api` draws it. */
#pragma once

#include "compute/core/array.h"

typedef enum {
    WM_PICTURE_MAP,   /* `values` is a grid of cells, shown in colour */
    WM_PICTURE_LINES, /* each row of `values` is a line */
    WM_PICTURE_ROUTE, /* each row of `values` is a point, x then y; they are joined in order, and drawn to scale */
    WM_PICTURE_PATHS, /* `values` is frames by points by x, y and any more; each point's path ends in a dot, to scale */
    WM_PICTURE_CELLS, /* `values` is a grid of uint8 places in `palette`: a pixel for each cell, and nothing round them
                       */

    WM_PICTURE_SERIES, /* `series` are drawn, each as points under a line; there are no `values` */
    WM_PICTURE_GRID,   /* `values` is a field as `grid` describes it: a line, a map, or three middle slices */
} wm_picture_kind;

enum { WM_MOST_NAMED_PATHS = 10 }; /* a picture of so few has a legend, of its `line_labels` if there are any */
enum { WM_MOST_PANELS = 6 };       /* plots one above another, that share the x axis */

typedef struct {
    uint8_t red, green, blue;
} wm_colour;

typedef struct {
    const wm_colour *colours;
    size_t count;
} wm_picture_palette;

typedef struct {
    const char *label;  /* may be NULL */
    double first, last; /* where the first and last cells lie; if they are equal, cells count from `first` */
    wm_texts names;     /* for a map whose cells count from 0: what each is called, or none */
    bool is_clock;      /* for a timeline: the values are minutes from midnight */
    bool is_swept;      /* for `x_values`: they are a constant's, and a logarithmic axis suits a shorter range */
} wm_picture_axis;

typedef struct {
    const double *field;  /* shaped as the map */
    const double *levels; /* if NULL, the field is the map's own, and the levels are round values */
    size_t count;
} wm_picture_contours;

typedef struct {
    const double *x, *y; /* all finite, and `x` never falls */
    size_t count;        /* at least 1 */
} wm_picture_points;

/* One quantity in one experiment: what was measured, and a model's line through it. */
typedef struct {
    size_t curve, quantity; /* places in the picture's `curve_labels` and `line_labels` */
    wm_picture_points measured, line;
} wm_picture_series;

typedef struct wm_picture_part {
    double spacing[3];     /* the size of a cell, in the order of the array's axes; the third is 0 in 2-D */
    const uint8_t *solved; /* may be NULL; else shaped as the map, and 0 where a cell has no value of its own */

    /* May be NULL. Otherwise a number for each cell of the slice across each axis, in the order of the array's axes,
     * one slice after another; in 2-D, for each cell of the map. An outline runs between cells whose numbers differ. */
    const wm_array *regions;
} wm_picture_part;

/* A field at one moment. If the picture's `values` have one more axis than the grid, the first is of frames, and the
 * picture is an animation. `colour_label` names the field. */
typedef struct {
    int rank;            /* 1 to 3 */
    double spacing;      /* a cell lies at its index times this, along x for the last axis, then y and z */
    const char *clock;   /* what `times` measure, such as "step" */
    const double *times; /* one for each frame, or just one */
} wm_picture_grid;

typedef struct {
    wm_picture_kind kind;
    const char *title;
    wm_array values; /* 2-D, but for paths, parts and grids */
    wm_picture_axis x, y;
    const double *x_values;       /* for lines: each column's place, never falling, for uneven steps; may be NULL */
    const char *colour_label;     /* what the colours stand for */
    bool y_upwards;               /* for a map: row 0 is at the bottom */
    bool square_cells;            /* for a map: cells are square, even if the axes have unlike ranges */
    bool signed_colours;          /* for a map: white is 0, and the scale ends short of the few largest values */
    wm_picture_contours contours; /* for a map: lines drawn over it, where another field has these values */
    double x_stretch;             /* for a route or paths: how long a unit of x is beside one of y */
    wm_picture_palette palette;   /* for cells */

    /* For lines. With either, each line has a colour and an entry in a legend, lines of unlike sizes have panels of
     * their own, and `x_values` that rise by ratios have a logarithmic axis. */
    wm_texts line_labels; /* a name for each row of `values`, or none */
    const double
        *bands; /* may be NULL; else 4 planes shaped as `values`: the 2.5, 25, 75 and 97.5% points round each line */

    double colour_limit; /* with `signed_colours`: if not 0, the scale runs from minus this to this */

    /* For series, in which `line_labels` names the quantities. Each curve and each quantity has a series. */
    const wm_picture_series *series;
    size_t series_count;
    wm_texts curve_labels;

    /* Lines may come in curves too, as the sets of a sweep do. `line_labels` then names the quantities, which have a
     * panel each, and `values` has a row for each quantity of one curve after another. The curves have either
     * `curve_labels`, for a legend, or these rising values, for a colour bar. */
    const double *curve_values;
    bool is_power_law; /* for one line: if the x axis is logarithmic, so is the y axis */

    /* For a map of a part, drawn to scale with contours of its own values; in 3-D, the middle slice across each axis.
     * If `values` has one more axis than the part, the first is of a vector's components, whose magnitude is drawn. */
    const struct wm_picture_part *part;

    const struct wm_picture_routes *routes; /* for a route: see picture_routes.h */
    wm_picture_grid grid;
} wm_picture;

static inline bool wm_picture_is_animation(const wm_picture *picture)
{
    return picture->kind == WM_PICTURE_GRID && picture->values.rank > picture->grid.rank;
}
