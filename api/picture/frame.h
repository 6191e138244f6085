/* What surrounds a plot: its title, axes and colour scale. */
#pragma once

#include "api/picture/scale.h"

typedef struct {
    const char *label; /* NULL leaves the axis out */
    wm_scale scale;    /* from the left, or from the bottom */
    bool whole;        /* its ticks must be whole numbers */
} wm_plot_frame_axis;

typedef struct {
    const char *title;
    int width, height; /* of the plot itself */
    wm_plot_frame_axis x, y, colour;
    wm_palette palette;
    bool clipped; /* some values lie beyond the colour scale's ends */
    bool gridded;

    wm_canvas_box plot; /* set by wm_plot_frame_draw */
} wm_plot_frame;

/* Opens a canvas of the size needed, and draws all but the plot. */
wm_status wm_plot_frame_draw(wm_plot_frame *frame, wm_canvas *canvas, wm_arena *arena, wm_error *err);

wm_canvas_point wm_plot_frame_place(const wm_plot_frame *frame, double x, double y);
