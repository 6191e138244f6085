/* What surrounds a plot: its title, axes and colour scale. */
#pragma once

#include "api/picture/font.h"
#include "api/picture/scale.h"

#define WM_INK ((wm_colour){34, 34, 34})

typedef struct {
    const char *label; /* NULL leaves the axis out */
    wm_scale scale;    /* from the left, or from the bottom */
    bool whole;        /* its ticks must be whole numbers */

    /* The scale is then of powers of ten. Values begin at `least_power`, but for 0, which has a place before
     * them at `zero_power`; that is minus infinity if there is no 0. */
    bool logarithmic;
    double least_power, zero_power;

    wm_texts names; /* if any, they label the ticks at 0, 1, 2 and so on */
    bool is_clock;  /* the values are minutes from midnight */
} wm_plot_frame_axis;

/* A logarithmic axis for values above 0, with `margin` as in wm_scale_over. */
wm_plot_frame_axis wm_plot_frame_log_axis(const char *label, double least, double most, double margin);

/* How far along the axis the value lies, from 0 to 1. */
double wm_plot_frame_share(const wm_plot_frame_axis *axis, double value);

enum { WM_MOST_VIEWS = 3, WM_TITLE_SIZE = 19 };

typedef struct {
    wm_scale scale;
    int height;
    const char *label; /* if not NULL, it stands for that of the y axis */
} wm_plot_panel;

typedef struct {
    const char *title;
    int width, height; /* of the plot itself */
    wm_plot_frame_axis x, y, colour;
    wm_palette palette;
    bool clipped; /* some values lie beyond the colour scale's ends */
    bool gridded;

    /* Plots one above another that share the x axis. If there are any, they stand for `height` and the scale of `y`. */
    int panel_count;
    wm_plot_panel panels[WM_MOST_PANELS];
    int legend_width, footer_height; /* left blank, to the right of the plot and below its axis */

    wm_canvas_box plot; /* set by wm_plot_frame_draw */
} wm_plot_frame;

/* Opens a canvas of the size needed, and draws all but the plot. */
wm_status wm_plot_frame_draw(wm_plot_frame *frame, wm_canvas *canvas, wm_arena *arena, wm_error *err);

/* One panel of a frame that has been drawn, as a frame in which to place points. */
wm_plot_frame wm_plot_frame_panel(const wm_plot_frame *frame, int index);

/* As wm_plot_frame_draw, for a frame of one panel, but with a small copy of that panel under each name. They lie in
 * rows as a plate's wells do, 12 to a row if there are 96, and the frame takes the size that they need. */
wm_status wm_plot_frame_draw_small_plots(wm_plot_frame *frame, wm_texts names, wm_canvas *canvas, wm_arena *arena,
                                         wm_error *err);

/* One of the `count` small plots of a frame that has been drawn, as a frame in which to place points. */
wm_plot_frame wm_plot_frame_small_plot(const wm_plot_frame *frame, int count, int index);

/* As wm_plot_frame_draw, for one view of a thing, or for three: the second lies to the right of the first and is as
 * high, and the third lies below it and is as wide. Each has its own size and axes, and perhaps a title, and gets its
 * `plot`. `frame` gives the title of the whole and the colour bar that they share. `notes` are lines to go below. */
wm_status wm_plot_frame_draw_views(wm_plot_frame *frame, wm_plot_frame *views, int count, wm_texts notes,
                                   wm_canvas *canvas, wm_arena *arena, wm_error *err);

/* For a frame that has been drawn with a title at least as wide. */
void wm_plot_frame_replace_title(const wm_plot_frame *frame, const char *title, wm_canvas *canvas);

/* Draws the line round a plot, just outside it. */
void wm_plot_frame_outline(wm_canvas *canvas, wm_canvas_box plot);

wm_canvas_point wm_plot_frame_place(const wm_plot_frame *frame, double x, double y);
