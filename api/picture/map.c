#include "api/picture/map.h"

#include "api/picture/line.h"
#include "compute/core/common.h"

#include <string.h>

wm_scale wm_map_range(const wm_array *values, size_t first, size_t count, wm_poller *poller)
{
    wm_scale range = {wm_picture_cell(values, first), wm_picture_cell(values, first)};
    for (size_t i = first; i < first + count && !wm_poll(poller, 1); i++) {
        const double value = wm_picture_cell(values, i);
        range = (wm_scale){WM_MIN(range.from, value), WM_MAX(range.to, value)};
    }
    return range;
}

/* The cells along one axis that a pixel covers. */
typedef struct {
    size_t first, end;
} cell_range;

static cell_range cells_under(size_t pixel, size_t pixels, size_t cells)
{
    const size_t first = pixel * cells / pixels;
    return (cell_range){first, WM_MAX((pixel + 1) * cells / pixels, first + 1)};
}

static double mean_of(const wm_map_plane *plane, cell_range rows, cell_range columns)
{
    const double weight = 1 / (double)((rows.end - rows.first) * (columns.end - columns.first));
    double mean = 0;
    for (size_t row = rows.first; row < rows.end; row++)
        for (size_t column = columns.first; column < columns.end; column++)
            mean += weight * wm_picture_cell(plane->values,
                                             plane->first + row * plane->row_stride + column * plane->column_stride);
    return mean;
}

static void fill_row(const wm_map_plane *plane, cell_range rows, const wm_plot_frame *frame, wm_pixel *pixels,
                     wm_poller *poller)
{
    cell_range before = {SIZE_MAX};
    for (size_t x = 0; x < (size_t)frame->width; x++) {
        const cell_range columns = cells_under(x, (size_t)frame->width, plane->columns);
        if (columns.first == before.first)
            pixels[x] = pixels[x - 1];
        else if (!wm_poll(poller, (rows.end - rows.first) * (columns.end - columns.first)))
            pixels[x] = wm_pixel_of(
                wm_palette_colour(frame->palette, wm_scale_share(frame->colour.scale, mean_of(plane, rows, columns))));
        before = columns;
    }
}

/* A pixel that covers the same cells as its neighbour is copied. */
void wm_map_fill(const wm_map_plane *plane, const wm_plot_frame *frame, wm_canvas *canvas, wm_poller *poller)
{
    const ptrdiff_t step = plane->y_upwards ? -canvas->width : canvas->width;
    const ptrdiff_t first_line = plane->y_upwards ? frame->plot.bottom - 1 : frame->plot.top;
    cell_range before = {SIZE_MAX};
    for (ptrdiff_t y = 0; y < frame->height; y++) {
        const cell_range rows = cells_under((size_t)y, (size_t)frame->height, plane->rows);
        wm_pixel *pixels = canvas->pixels + first_line * canvas->width + frame->plot.left + y * step;
        if (rows.first == before.first)
            memcpy(pixels, pixels - step, (size_t)frame->width * sizeof *pixels);
        else
            fill_row(plane, rows, frame, pixels, poller);
        before = rows;
    }
}
