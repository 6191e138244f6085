/* Shares named lines among the panels of a frame, and gives each its colour and its entry in a legend. Lines of like
 * size share a panel, the panels share the x axis, and each has its legend to the right of it. */
#pragma once

#include "api/picture/line.h"

enum { WM_LINE_COLOURS = 10, WM_MOST_NAMED_LINES = WM_LINE_COLOURS * WM_DASH_PATTERNS };
enum { WM_LEGEND_GAP = 18, WM_LEGEND_ROW = 21, WM_LEGEND_SIZE = 14, WM_LEGEND_SAMPLE_WIDTH = 44 };

typedef struct {
    wm_scale range;
    double size; /* its largest magnitude */
    int panel;
    double factor; /* by which it is drawn larger */
    wm_font_label label;
} wm_named_line;

typedef struct {
    wm_named_line lines[WM_MOST_NAMED_LINES];
    size_t count;
    int legend_column_width;
    wm_plot_frame frame;
} wm_panels;

/* The lines must not yet be WM_MOST_NAMED_LINES. */
void wm_panels_add(wm_panels *panels, const char *name, wm_scale range);

/* Sets the frame's panels and the room for their legends. `ratio` is the most that a panel's largest line may exceed
 * its smallest. The last panel takes all lines that are left, and magnifies the small ones by powers of ten that their
 * labels give. A panel of one line has that line's name on its axis. */
void wm_panels_arrange(wm_panels *panels, int most_panels, double ratio);

/* Sets only the room for the legends. */
void wm_panels_arrange_legend(wm_panels *panels);

/* In place of adding and arranging lines: each of the picture's quantities gets a panel over its range, and one legend
 * of the picture's curves serves them all. */
void wm_panels_arrange_by_curve(wm_panels *panels, const wm_picture *picture, const wm_scale *ranges);

wm_colour wm_panels_colour(size_t line);
wm_line_pen wm_panels_pen(size_t line);

/* The middle of the short sample of a line in its legend, once the frame has been drawn. */
wm_canvas_point wm_panels_sample_place(const wm_panels *panels, size_t line);

/* Draws that sample, and the line's name. */
void wm_panels_draw_entry(const wm_panels *panels, size_t line, wm_canvas *canvas);
