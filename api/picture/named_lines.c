#include "api/picture/named_lines.h"

#include "api/picture/panels.h"
#include "compute/core/common.h"

#include <math.h>
#include <stdio.h>

enum { LONE_BAND_REACH = 12 };
enum { PANEL_RATIO = 20 }; /* the most that a panel's largest line may exceed its smallest */

static const double BAND_OPACITY = 0.17;

/* Bands 0 to 3 are the 2.5, 25, 75 and 97.5% points. */
static const double *band_of(const wm_picture *picture, size_t band, size_t row)
{
    return picture->bands + (band * picture->values.shape[0] + row) * picture->values.shape[1];
}

/* Its range includes its bands. */
static void add_line(wm_panels *p, const wm_picture *picture, size_t row, wm_poller *poller)
{
    const size_t columns = picture->values.shape[1];
    const double first = wm_picture_cell(&picture->values, row * columns);
    wm_scale range = {first, first};
    for (size_t column = 0; column < columns && !wm_poll(poller, 4); column++) {
        range = wm_scale_widen(range, wm_picture_cell(&picture->values, row * columns + column));
        for (size_t band = 0; picture->bands && band < 4; band++)
            range = wm_scale_widen(range, band_of(picture, band, row)[column]);
    }
    char number[24];
    snprintf(number, sizeof number, "%zu", row);
    const char *name = row < picture->line_labels.count ? picture->line_labels.items[row] : NULL;
    wm_panels_add(p, name ? name : number, range);
}

/* Finds how far the band reaches in each column of pixels, so that each pixel is tinted once. */
static void tint_band(const wm_picture *picture, const wm_panels *p, size_t row, size_t lower,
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
            const wm_canvas_point to =
                wm_plot_frame_place(panel, wm_line_x(picture, column), p->lines[row].factor * values[column]);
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
        wm_canvas_tint(canvas,
                       (wm_canvas_box){panel->plot.left + x, (int)lrint(covered[x].from), panel->plot.left + x + 1,
                                       (int)lrint(covered[x].to)},
                       wm_panels_colour(row), BAND_OPACITY);
}

/* In a row under the x axis. */
static void draw_band_key(const wm_panels *p, wm_canvas *canvas)
{
    static const char *const labels[] = {"median", "50% of sets", "95% of sets"};
    const int y = canvas->height - p->frame.footer_height / 2 - WM_LEGEND_SIZE / 2;
    int left = p->frame.plot.left;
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

wm_status wm_named_lines_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                              wm_error *err)
{
    const size_t rows = picture->values.shape[0];
    char title[200];
    snprintf(title, sizeof title, rows > WM_MOST_NAMED_LINES ? "%.120s (the first %d of %zu lines)" : "%.120s",
             picture->title, WM_MOST_NAMED_LINES, rows);
    wm_panels p = {.frame = {title, WM_PLOT_WIDTH, .x = wm_line_x_axis(picture),
                             .y = {picture->y.label ? picture->y.label : ""}, .gridded = true,
                             .footer_height = picture->bands ? 2 * WM_LEGEND_ROW : 0}};
    if (picture->x_values)
        wm_line_log_axis(picture->x_values, picture->values.shape[1], &p.frame.x, poller);
    for (size_t row = 0; row < WM_MIN(rows, WM_MOST_NAMED_LINES); row++)
        add_line(&p, picture, row, poller);
    wm_panels_arrange(&p, WM_MOST_PANELS, PANEL_RATIO);
    WM_TRY(wm_plot_frame_draw(&p.frame, canvas, arena, err));
    for (size_t row = 0; picture->bands && row < p.count && !wm_poll(poller, WM_PAINT_WORK); row++) {
        const wm_plot_frame panel = wm_plot_frame_panel(&p.frame, p.lines[row].panel);
        tint_band(picture, &p, row, 0, &panel, canvas, poller);
        tint_band(picture, &p, row, 1, &panel, canvas, poller);
    }
    for (size_t row = 0; row < p.count && !wm_poll(poller, WM_PAINT_WORK); row++) {
        const wm_plot_frame panel = wm_plot_frame_panel(&p.frame, p.lines[row].panel);
        wm_line_stroke(picture, row, p.lines[row].factor, wm_panels_pen(row), &panel, canvas, poller);
        wm_canvas_paint(canvas, wm_panels_colour(row));
        wm_panels_draw_entry(&p, row, canvas);
    }
    if (picture->bands)
        draw_band_key(&p, canvas);
    return WM_OK;
}
