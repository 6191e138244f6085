/* What surrounds a plot: its title, axes and colour scale. */
#pragma once

#include "api/picture/scale.h"

typedef struct {
    const char *label; /* NULL leaves the axis out */
    wm_scale scale;    /* from the left, or from the bottom */
    bool whole;        /* its ticks must be whole numbers */

    /* Only for x. The scale is then of powers of ten. Values begin at `least_power`, but for 0, which has a place to
     * the left of them at `zero_power`; that is minus infinity if there is no 0. */
    bool logarithmic;
    double least_power, zero_power;
} wm_plot_frame_axis;

enum { WM_MOST_PANELS = 6 };

typedef struct {
    const char *title;
    int width, height; /* of the plot itself */
    wm_plot_frame_axis x, y, colour;
    wm_palette palette;
    bool clipped; /* some values lie beyond the colour scale's ends */
    bool gridded;

    /* Plots one above another that share the x axis. If there are any, they stand for `height` and the scale of `y`. */
    int panel_count;
    struct {
        wm_scale scale;
        int height;
    } panels[WM_MOST_PANELS];
    int legend_width, footer_height; /* left blank, to the right of the plot and below its axis */

    wm_canvas_box plot; /* set by wm_plot_frame_draw */
} wm_plot_frame;

/* Opens a canvas of the size needed, and draws all but the plot. */
wm_status wm_plot_frame_draw(wm_plot_frame *frame, wm_canvas *canvas, wm_arena *arena, wm_error *err);

/* One panel of a frame that has been drawn, as a frame in which to place points. */
wm_plot_frame wm_plot_frame_panel(const wm_plot_frame *frame, int index);

wm_canvas_point wm_plot_frame_place(const wm_plot_frame *frame, double x, double y);
