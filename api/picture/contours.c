/* Marching squares, between the centres of cells. A grid finer than the pixels is sampled. */
#include "api/picture/contours.h"

#include "compute/core/common.h"

#include <math.h>

static const double WIDTH = 1.2;
static const double MOST_CROSSINGS_PER_PIXEL = 0.08;
enum { SAMPLED_ROWS = 32 };

wm_ticks wm_contours_round_levels(wm_scale range, int wanted)
{
    const wm_ticks ticks = wm_scale_ticks(range, wanted, false);
    wm_ticks levels = {.step = ticks.step};
    for (int i = 0; i < ticks.count; i++)
        if (fabs(wm_scale_share(range, ticks.values[i]) - 0.5) < 0.49)
            levels.values[levels.count++] = ticks.values[i];
    return levels;
}

bool wm_contours_are_dense(const wm_picture *picture, const wm_picture_contours *contours, int width)
{
    const size_t rows = picture->values.shape[0], columns = picture->values.shape[1];
    const size_t step = 1 + 2 * columns / (size_t)width;
    size_t crossings = 0;
    for (size_t sample = 0; sample < SAMPLED_ROWS; sample++) {
        const double *row = contours->field + sample * rows / SAMPLED_ROWS * columns;
        for (size_t column = 0; column + step < columns; column += step)
            for (size_t i = 0; i < contours->count; i++)
                crossings += (row[column] < contours->levels[i]) != (row[column + step] < contours->levels[i]);
    }
    return (double)crossings > MOST_CROSSINGS_PER_PIXEL * SAMPLED_ROWS * width;
}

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
    for (int i = 0; i + 1 < count; i += 2) /* a corner that only touches the level would get a dot */
        if (fabs(crossings[i].x - crossings[i + 1].x) + fabs(crossings[i].y - crossings[i + 1].y) > 1e-6)
            wm_canvas_stroke(canvas, crossings[i], crossings[i + 1], WIDTH);
}

/* An edge of the map that is held at the level, as a grounded one is at 0, would have a contour all along it. So a
 * square's side on such an edge takes the values of the side opposite, and contours run straight out to the edge.
 * Side i goes from corner i to the next. */
static void stroke_map_square(const double values[4], const wm_canvas_point corners[4], const bool is_on_edge[4],
                              double level, wm_canvas *canvas)
{
    double inner[4] = {values[0], values[1], values[2], values[3]};
    for (int i = 0; i < 4; i++) {
        if (is_on_edge[i] && values[i] == level && values[(i + 1) % 4] == level) {
            inner[i] = inner[(i + 3) % 4];
            inner[(i + 1) % 4] = inner[(i + 2) % 4];
        }
    }
    stroke_square(inner, corners, level, canvas);
}

void wm_contours_stroke(const wm_picture *picture, const wm_picture_contours *contours, wm_canvas_box plot,
                        wm_canvas *canvas, wm_poller *poller)
{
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
            const bool is_on_edge[4] = {top == 0, left + column_step + 1 >= columns, top + row_step + 1 >= rows,
                                        left == 0};
            for (size_t i = 0; i < contours->count; i++)
                stroke_map_square(values, corners, is_on_edge, contours->levels[i], canvas);
        }
    }
}

static wm_canvas_point halfway(wm_canvas_point a, wm_canvas_point b)
{
    return (wm_canvas_point){(a.x + b.x) / 2, (a.y + b.y) / 2};
}

/* For a square with gaps at some corners. Each other corner has the quarter that lies in its own cell, where the field
 * is taken to be level towards a gap. The four quarters meet at the mean of the cells that are joined by faces. */
static void stroke_quarters(const double values[4], const wm_canvas_point corners[4], double level, wm_canvas *canvas)
{
    int count = 0;
    double mean = 0;
    for (int i = 0; i < 4; i++)
        count += !isnan(values[i]);
    for (int i = 0; i < 4; i++)
        mean += isnan(values[i]) ? 0 : values[i] / count;
    for (int i = 0; i < 4; i++) {
        const double own = values[i], next = values[(i + 1) % 4], before = values[(i + 3) % 4];
        if (isnan(own) || (isnan(next) && isnan(before)))
            continue;
        const double quarter[4] = {own, isnan(next) ? own : own / 2 + next / 2, mean,
                                   isnan(before) ? own : own / 2 + before / 2};
        const wm_canvas_point places[4] = {corners[i], halfway(corners[i], corners[(i + 1) % 4]),
                                           halfway(corners[0], corners[2]), halfway(corners[i], corners[(i + 3) % 4])};
        stroke_square(quarter, places, level, canvas);
    }
}

/* The grid is ringed with gaps, so here its rows and columns count from 1. */
void wm_contours_stroke_with_gaps(const wm_picture_contours *contours, size_t rows, size_t columns, wm_canvas_box plot,
                                  wm_canvas *canvas, wm_poller *poller)
{
    const double width = (plot.right - plot.left) / (double)columns, height = (plot.bottom - plot.top) / (double)rows;
    for (size_t top = 0; top <= rows; top++) {
        for (size_t left = 0; left <= columns && !wm_poll(poller, 1 + contours->count); left++) {
            double values[4];
            wm_canvas_point corners[4];
            bool has_gap = false;
            for (int i = 0; i < 4; i++) {
                const size_t row = top + (i >= 2), column = left + (i == 1 || i == 2);
                const bool is_inside = row >= 1 && row <= rows && column >= 1 && column <= columns;
                values[i] = is_inside ? contours->field[(row - 1) * columns + column - 1] : NAN;
                corners[i] = (wm_canvas_point){plot.left + ((double)column - 0.5) * width,
                                               plot.top + ((double)row - 0.5) * height};
                has_gap |= isnan(values[i]);
            }
            for (size_t i = 0; i < contours->count; i++)
                (has_gap ? stroke_quarters : stroke_square)(values, corners, contours->levels[i], canvas);
        }
    }
}
