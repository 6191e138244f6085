#include "api/picture/bands.h"

#include "api/picture/panels.h"

#include <math.h>

enum { LONE_BAND_REACH = 12 };

static const double BAND_OPACITY = 0.17;

/* Bands 0 to 3 are the 2.5, 25, 75 and 97.5% points. */
static const double *band_of(const wm_picture *picture, size_t band, size_t row)
{
    return picture->bands + (band * picture->values.shape[0] + row) * picture->values.shape[1];
}

wm_scale wm_bands_range(const wm_picture *picture, size_t row, wm_scale range, wm_poller *poller)
{
    const size_t columns = picture->values.shape[1];
    for (size_t column = 0; column < columns && (column == 0 || !wm_poll(poller, picture->bands ? 4 : 1)); column++) {
        range = wm_scale_widen(range, wm_picture_cell(&picture->values, row * columns + column));
        for (size_t band = 0; picture->bands && band < 4; band++)
            range = wm_scale_widen(range, band_of(picture, band, row)[column]);
    }
    return range;
}

/* The pixel at each end is tinted by the share of it that lies inside. */
static void tint_column(wm_canvas *canvas, int x, wm_scale span, wm_colour colour)
{
    for (int y = (int)span.from; y < span.to && span.from < span.to; y++)
        wm_canvas_tint(canvas, (wm_canvas_box){x, y, x + 1, y + 1}, colour,
                       BAND_OPACITY * (fmin(span.to, y + 1) - fmax(span.from, y)));
}

/* Finds how far the band reaches in each column of pixels, so that each pixel is tinted once. */
static void tint_band(const wm_picture *picture, size_t row, size_t lower, double factor, wm_colour colour,
                      const wm_plot_frame *panel, wm_canvas *canvas, wm_poller *poller)
{
    const size_t columns = picture->values.shape[1];
    const double reach = wm_line_x(picture, 0) == wm_line_x(picture, columns - 1) ? LONE_BAND_REACH : 0;
    wm_scale covered[WM_PLOT_WIDTH];
    for (int x = 0; x < WM_PLOT_WIDTH; x++)
        covered[x] = (wm_scale){panel->plot.bottom, panel->plot.top};
    for (int side = 0; side < 2; side++) {
        const double *values = band_of(picture, side ? 3 - lower : lower, row);
        wm_canvas_point from = {0};
        for (size_t column = 0; column < columns && !wm_poll(poller, 4); column++) {
            const wm_canvas_point to = wm_plot_frame_place(panel, wm_line_x(picture, column), factor * values[column]);
            from = column ? from : to;
            const int end = (int)fmin(to.x + reach - panel->plot.left, WM_PLOT_WIDTH - 1);
            for (int x = (int)fmax(from.x - reach - panel->plot.left, 0); x <= end; x++) {
                const double share =
                    to.x > from.x ? fmin(fmax((panel->plot.left + x + 0.5 - from.x) / (to.x - from.x), 0), 1) : 1;
                covered[x] = wm_scale_widen(covered[x], from.y + share * (to.y - from.y));
            }
            from = to;
        }
    }
    for (int x = 0; x < WM_PLOT_WIDTH; x++)
        tint_column(canvas, panel->plot.left + x, covered[x], colour);
}

void wm_bands_tint(const wm_picture *picture, size_t row, double factor, wm_colour colour, const wm_plot_frame *panel,
                   wm_canvas *canvas, wm_poller *poller)
{
    for (size_t lower = 0; lower < 2; lower++)
        tint_band(picture, row, lower, factor, colour, panel, canvas, poller);
}

void wm_bands_draw_key(const wm_plot_frame *frame, wm_canvas *canvas)
{
    static const char *const labels[] = {"median", "middle 50%", "middle 95%"};
    const int y = canvas->height - frame->footer_height / 2 - WM_LEGEND_SIZE / 2;
    int left = frame->plot.left;
    wm_canvas_stroke(canvas, (wm_canvas_point){left, y}, (wm_canvas_point){left + WM_LEGEND_SAMPLE_WIDTH, y},
                     wm_panels_pen(0).width);
    for (int i = 0; i < 3; i++) {
        for (int layer = i; i > 0 && layer < 3; layer++)
            wm_canvas_tint(canvas, (wm_canvas_box){left, y - 7, left + WM_LEGEND_SAMPLE_WIDTH, y + 7}, WM_INK,
                           BAND_OPACITY);
        left += WM_LEGEND_SAMPLE_WIDTH + WM_LEGEND_GAP / 2;
        wm_font_draw(canvas, (wm_canvas_point){left, y}, labels[i], (wm_font_style){WM_LEGEND_SIZE});
        left += (int)wm_font_width(labels[i], WM_LEGEND_SIZE) + 2 * WM_LEGEND_GAP;
    }
    wm_canvas_paint(canvas, WM_INK);
}
