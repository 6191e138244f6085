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

void wm_line_pen_stroke(wm_line_pen *pen, wm_canvas *canvas, wm_canvas_point from, wm_canvas_point to)
{
    /* In pixels: each period begins with a dash. */
    static const struct {
        double dash, period;
    } patterns[WM_DASH_PATTERNS] = {{0, 0}, {7, 13}, {0.5, 5.5}, {18, 26}};
    if (pen->dashes == 0) {
        wm_canvas_stroke(canvas, from, to, pen->width);
        return;
    }
    const double dx = to.x - from.x, dy = to.y - from.y, length = hypot(dx, dy);
    const double dash = patterns[pen->dashes].dash, period = patterns[pen->dashes].period;
    if (!(length > 0 && length < canvas->width + canvas->height))
        return;
    const double first = -fmod(pen->travelled, period);
    for (int i = 0; first + i * period < length; i++) {
        const double start = fmax(first + i * period, 0) / length,
                     end = fmin(first + i * period + dash, length) / length;
        if (end > start)
            wm_canvas_stroke(canvas, (wm_canvas_point){from.x + start * dx, from.y + start * dy},
                             (wm_canvas_point){from.x + end * dx, from.y + end * dy}, pen->width);
    }
    pen->travelled += length;
}

/* Points within a quarter of a pixel across become one upright stroke, so no peak is lost however many there are. */
void wm_line_stroke(const wm_picture *picture, size_t row, double factor, wm_line_pen pen, const wm_plot_frame *frame,
                    wm_canvas *canvas, wm_poller *poller)
{
    const wm_array *values = &picture->values;
    const size_t columns = values->shape[1];
    wm_canvas_point last =
        wm_plot_frame_place(frame, wm_line_x(picture, 0), factor * wm_picture_cell(values, row * columns));
    wm_canvas_point high = last, low = last;
    if (pen.dashes) /* a line of no length has no dashes */
        wm_canvas_stroke(canvas, last, last, pen.width);
    for (size_t column = 0; column < columns && !wm_poll(poller, 1); column++) {
        const wm_canvas_point p = wm_plot_frame_place(frame, wm_line_x(picture, column),
                                                      factor * wm_picture_cell(values, row * columns + column));
        if (columns <= MOST_MARKED_POINTS)
            wm_canvas_stroke(canvas, p, p, 2 * pen.width + 3);
        if (p.x - high.x < 0.25) {
            high.y = WM_MIN(high.y, p.y);
            low.y = WM_MAX(low.y, p.y);
        } else {
            wm_line_pen_stroke(&pen, canvas, high, low);
            wm_line_pen_stroke(&pen, canvas, last, p);
            wm_poll(poller, WM_STROKE_WORK);
            high = low = p;
        }
        last = p;
    }
    wm_line_pen_stroke(&pen, canvas, high, low);
}
