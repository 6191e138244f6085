/* Marching squares, between the centres of cells. A grid finer than the pixels is sampled. */
#include "api/picture/contours.h"

#include "compute/core/common.h"

static const double WIDTH = 1.2;

/* The corners go round the square. Where a level crosses all four sides, either pairing will do at this size. */
static void stroke_square(const double values[4], const wm_canvas_point corners[4], double level, wm_canvas *canvas)
{
    wm_canvas_point crossings[4];
    int count = 0;
    for (int from = 0; from < 4; from++) {
        const int to = (from + 1) % 4;
        if ((values[from] < level) == (values[to] < level))
            continue;
        const double share = (level / 2 - values[from] / 2) / (values[to] / 2 - values[from] / 2);
        crossings[count++] = (wm_canvas_point){corners[from].x + share * (corners[to].x - corners[from].x),
                                               corners[from].y + share * (corners[to].y - corners[from].y)};
    }
    for (int i = 0; i + 1 < count; i += 2)
        wm_canvas_stroke(canvas, crossings[i], crossings[i + 1], WIDTH);
}

void wm_contours_stroke(const wm_picture *picture, wm_canvas_box plot, wm_canvas *canvas, wm_poller *poller)
{
    const wm_picture_contours *contours = &picture->contours;
    const size_t rows = picture->values.shape[0], columns = picture->values.shape[1];
    const double width = plot.right - plot.left, height = plot.bottom - plot.top;
    const size_t row_step = 1 + 2 * rows / (size_t)height, column_step = 1 + 2 * columns / (size_t)width;
    for (size_t top = 0; top + 1 < rows; top += row_step) {
        for (size_t left = 0; left + 1 < columns && !wm_poll(poller, contours->count); left += column_step) {
            double values[4];
            wm_canvas_point corners[4];
            for (int i = 0; i < 4; i++) {
                const size_t row = i < 2 ? top : WM_MIN(top + row_step, rows - 1);
                const size_t column = i == 0 || i == 3 ? left : WM_MIN(left + column_step, columns - 1);
                const double down = ((double)row + 0.5) / (double)rows * height;
                values[i] = contours->field[row * columns + column];
                corners[i] = (wm_canvas_point){plot.left + ((double)column + 0.5) / (double)columns * width,
                                               picture->y_upwards ? plot.bottom - down : plot.top + down};
            }
            for (size_t i = 0; i < contours->count; i++)
                stroke_square(values, corners, contours->levels[i], canvas);
        }
    }
}
