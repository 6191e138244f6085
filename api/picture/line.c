#include "api/picture/line.h"

#include "compute/core/common.h"

#include <math.h>

enum { MOST_MARKED_POINTS = 40 };

double wm_picture_step(const wm_picture_axis *axis, size_t cells)
{
    return axis->first == axis->last || cells < 2 ? 1 : (axis->last - axis->first) / (double)(cells - 1);
}

double wm_line_x(const wm_picture *picture, size_t column)
{
    return picture->x_values
               ? picture->x_values[column]
               : picture->x.first + wm_picture_step(&picture->x, picture->values.shape[1]) * (double)column;
}

wm_plot_frame_axis wm_line_x_axis(const wm_picture *picture)
{
    return (wm_plot_frame_axis){
        picture->x.label, wm_scale_over(wm_line_x(picture, 0), wm_line_x(picture, picture->values.shape[1] - 1), 0.02),
        !picture->x_values && picture->x.first == picture->x.last};
}

bool wm_line_log_axis(const double *x, size_t count, bool is_swept, wm_plot_frame_axis *axis, wm_poller *poller)
{
    size_t first = 0;
    while (first < count && x[first] == 0)
        first++;
    if (first + 3 > count || x[first] < 0 || x[count - 1] < (is_swept ? 9.99 : 999) * x[first])
        return false;
    double gap = 0, ratio = 1;
    for (size_t i = first + 1; i < count && !wm_poll(poller, 1); i++) {
        gap = fmax(gap, x[i] - x[i - 1]);
        ratio = fmax(ratio, x[i] / x[i - 1]);
    }
    const double least = log10(x[first]), most = log10(x[count - 1]);
    if (log10(ratio) / (most - least) >= gap / (x[count - 1] - x[0]))
        return false;
    const double start = first > 0 ? least - (most - least) / 12 : least;
    *axis = (wm_plot_frame_axis){axis->label, wm_scale_over(start, most, 0.02), .logarithmic = true,
                                 .least_power = least, .zero_power = first > 0 ? start : -INFINITY};
    return true;
}

void wm_line_pen_stroke(wm_line_pen *pen, wm_canvas *canvas, wm_canvas_point from, wm_canvas_point to)
{
    /* In pixels: a dash and a gap. */
    static const double patterns[WM_DASH_PATTERNS][2] = {{0, 0}, {7, 6}, {0.5, 5}, {18, 8}};
    const double length = hypot(to.x - from.x, to.y - from.y);
    if (!(length > 0 && length < canvas->width + canvas->height))
        return;
    if (pen->dashes == 0)
        wm_canvas_stroke(canvas, from, to, pen->width);
    else
        wm_canvas_stroke_dashed(canvas, from, to, pen->width, patterns[pen->dashes], pen->travelled);
    pen->travelled += length;
}

void wm_line_trace_to(wm_line_trace *trace, wm_canvas_point to, wm_canvas *canvas, wm_poller *poller)
{
    if (!trace->begun) {
        *trace = (wm_line_trace){trace->pen, true, to, to, to};
    } else if (to.x - trace->high.x < 0.25) {
        trace->high.y = WM_MIN(trace->high.y, to.y);
        trace->low.y = WM_MAX(trace->low.y, to.y);
    } else {
        wm_line_pen_stroke(&trace->pen, canvas, trace->high, trace->low);
        wm_line_pen_stroke(&trace->pen, canvas, trace->last, to);
        wm_poll(poller, WM_STROKE_WORK);
        trace->high = trace->low = to;
    }
    trace->last = to;
}

void wm_line_trace_end(wm_line_trace *trace, wm_canvas *canvas)
{
    if (trace->begun)
        wm_line_pen_stroke(&trace->pen, canvas, trace->high, trace->low);
    if (trace->begun && trace->pen.travelled == 0)
        wm_canvas_dot(canvas, trace->last, trace->pen.width);
}

void wm_line_stroke(const wm_picture *picture, size_t row, double factor, wm_line_pen pen, const wm_plot_frame *frame,
                    wm_canvas *canvas, wm_poller *poller)
{
    const wm_array *values = &picture->values;
    const size_t columns = values->shape[1];
    wm_line_trace trace = {pen};
    for (size_t column = 0; column < columns && !wm_poll(poller, 1); column++) {
        const wm_canvas_point p = wm_plot_frame_place(frame, wm_line_x(picture, column),
                                                      factor * wm_picture_cell(values, row * columns + column));
        if (columns <= MOST_MARKED_POINTS && (!picture->curve_values || columns == 1))
            wm_canvas_dot(canvas, p, 2 * pen.width + 3);
        wm_line_trace_to(&trace, p, canvas, poller);
    }
    wm_line_trace_end(&trace, canvas);
}
