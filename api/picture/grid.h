/* Pictures of the kind WM_PICTURE_GRID: a line, a map, or three slices. A still picture is an animation of one frame.
 * All frames have the same size, axes and colour scale. */
#pragma once

#include "api/picture/frame.h"
#include "compute/core/interrupt.h"

/* Of more frames than this, so many are shown, evenly from the first to the last. */
enum { WM_MOST_SHOWN_FRAMES = 1000 };

typedef struct {
    char text[WM_FONT_LABEL_BYTES + 80];
} wm_grid_caption;

typedef struct {
    size_t frames;    /* that are shown */
    wm_canvas canvas; /* has the one that was drawn last */

    const wm_picture *picture;
    size_t stored_frames, cells; /* in the array, and in each of its frames */
    int view_count;
    wm_plot_frame whole, views[WM_MOST_VIEWS];
    wm_font_label name; /* of the field */
    wm_grid_caption widest_title, captions[WM_MOST_VIEWS];
    wm_pixel *background; /* the pixels that all frames share */
} wm_grid_plot;

/* The picture must have cells, and outlast the plot. The more frames there are, the smaller the canvas is, so that the
 * pixels of all of them together are bounded. */
wm_status wm_grid_plot_open(wm_grid_plot *plot, const wm_picture *picture, wm_poller *poller, wm_arena *arena,
                            wm_error *err);

/* It allocates nothing. */
void wm_grid_plot_draw(wm_grid_plot *plot, size_t frame, wm_poller *poller);

/* Colours among which each pixel of every frame has a close match. */
enum { WM_GRID_PLOT_COLOURS = 256 };
void wm_grid_plot_colours(const wm_grid_plot *plot, wm_colour colours[WM_GRID_PLOT_COLOURS]);
