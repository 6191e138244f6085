/* One row of a picture's values, as a line in a frame. */
#pragma once

#include "api/picture/frame.h"
#include "compute/core/interrupt.h"

enum { WM_STROKE_WORK = 32, WM_PAINT_WORK = WM_POLL_INTERVAL }; /* in the units of a wm_poller */
enum { WM_PLOT_WIDTH = 840, WM_PLOT_HEIGHT = 520, WM_DASH_PATTERNS = 4 };

#define WM_LINE_WIDTH 2.2                          /* in pixels */
#define WM_LINE_COLOUR ((wm_colour){33, 102, 172}) /* of a line that is alone in its plot */

static inline double wm_picture_cell(const wm_array *values, size_t index)
{
    return values->dtype == WM_FLOAT64 ? ((const double *)values->data)[index] : wm_array_get(values, index);
}

/* The distance from one of an axis's cells to the next. */
double wm_picture_step(const wm_picture_axis *axis, size_t cells);

/* Where a column of a picture of lines lies. */
double wm_line_x(const wm_picture *picture, size_t column);

/* An even axis that holds every column. */
wm_plot_frame_axis wm_line_x_axis(const wm_picture *picture);

/* Makes the axis logarithmic, and says so, if the places span a wide range and their widest gap is then a smaller
 * share of the axis. They must never fall. Times need three decades, and the values of a swept constant one. */
bool wm_line_log_axis(const double *x, size_t count, bool is_swept, wm_plot_frame_axis *axis, wm_poller *poller);

typedef struct {
    double width;
    int dashes;       /* which pattern; 0 is a solid line */
    double travelled; /* in pixels, so that the pattern runs on from one stroke to the next */
} wm_line_pen;

void wm_line_pen_stroke(wm_line_pen *pen, wm_canvas *canvas, wm_canvas_point from, wm_canvas_point to);

/* A line that is being stroked from left to right. It starts zeroed, but for its pen. Points within a quarter of a
 * pixel across become one upright stroke, so no peak is lost however many there are. */
typedef struct {
    wm_line_pen pen;
    bool begun;
    wm_canvas_point last, high, low;
} wm_line_trace;

void wm_line_trace_to(wm_line_trace *trace, wm_canvas_point to, wm_canvas *canvas, wm_poller *poller);
void wm_line_trace_end(wm_line_trace *trace, wm_canvas *canvas);

/* Strokes the row's values times `factor`, with a dot at each if they are few. The caller paints. */
void wm_line_stroke(const wm_picture *picture, size_t row, double factor, wm_line_pen pen, const wm_plot_frame *frame,
                    wm_canvas *canvas, wm_poller *poller);
