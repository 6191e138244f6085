#include "api/picture/named_lines.h"

#include "api/picture/bands.h"
#include "api/picture/panels.h"
#include "compute/core/common.h"

#include <math.h>
#include <stdio.h>

enum { PANEL_RATIO = 20 }; /* the most that a panel's largest line may exceed its smallest */

static const double COLOURED_LINE_WIDTH = 2;

typedef struct {
    wm_plot_frame panel;
    double factor;
    wm_colour colour;
    wm_line_pen pen;
} line_style;

static bool has_curves(const wm_picture *picture)
{
    return picture->curve_labels.count > 0 || picture->curve_values;
}

/* The name of a lone line is the title of its axis, and it needs no legend. */
static void arrange_one_line(wm_panels *p, const wm_picture *picture, wm_poller *poller)
{
    const wm_scale range = wm_bands_range(picture, 0, WM_NO_RANGE, poller);
    wm_panels_arrange_by_curve(p, picture, &range);
    if (picture->is_power_law && p->frame.x.logarithmic && range.from > 0) {
        p->frame.y = wm_plot_frame_log_axis(p->frame.y.label, range.from, range.to, 0.04);
        p->frame.panels[0].scale = p->frame.y.scale;
    }
}

static void arrange_by_size(wm_panels *p, const wm_picture *picture, size_t rows, wm_poller *poller)
{
    for (size_t row = 0; row < rows; row++)
        wm_panels_add(p, picture->line_labels.items[row], wm_bands_range(picture, row, WM_NO_RANGE, poller));
    wm_panels_arrange(p, WM_MOST_PANELS, PANEL_RATIO);
}

static void arrange_by_curve(wm_panels *p, const wm_picture *picture, wm_poller *poller)
{
    const size_t rows = picture->values.shape[0], quantities = picture->line_labels.count, curves = rows / quantities;
    wm_scale ranges[WM_MOST_PANELS];
    for (size_t row = 0; row < rows; row++)
        ranges[row % quantities] =
            wm_bands_range(picture, row, row < quantities ? WM_NO_RANGE : ranges[row % quantities], poller);
    wm_panels_arrange_by_curve(p, picture, ranges);
    const double *values = picture->curve_values;
    if (!values)
        return;
    p->frame.colour = (wm_plot_frame_axis){picture->colour_label, wm_scale_over(values[0], values[curves - 1], 0)};
    wm_line_log_axis(values, curves, true, &p->frame.colour, poller);
}

static line_style style_of(const wm_panels *p, const wm_picture *picture, size_t row)
{
    if (!has_curves(picture) && p->count > 0)
        return (line_style){wm_plot_frame_panel(&p->frame, p->lines[row].panel), p->lines[row].factor,
                            wm_panels_colour(row), wm_panels_pen(row)};
    const size_t curve = row / picture->line_labels.count;
    const wm_plot_frame panel = wm_plot_frame_panel(&p->frame, (int)(row % picture->line_labels.count));
    if (!picture->curve_values)
        return (line_style){panel, 1, wm_panels_colour(curve), wm_panels_pen(curve)};
    const double share = wm_plot_frame_share(&p->frame.colour, picture->curve_values[curve]);
    return (line_style){panel, 1, wm_palette_colour(p->frame.palette, share), {COLOURED_LINE_WIDTH}};
}

wm_status wm_named_lines_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                              wm_error *err)
{
    const size_t all = picture->values.shape[0], rows = has_curves(picture) ? all : WM_MIN(all, WM_MOST_NAMED_LINES);
    char title[200];
    snprintf(title, sizeof title, rows < all ? "%.120s (the first %zu of %zu lines)" : "%.120s", picture->title, rows,
             all);
    wm_panels p = {.frame = {title, WM_PLOT_WIDTH, .x = wm_line_x_axis(picture),
                             .y = {picture->y.label ? picture->y.label : ""}, .gridded = true,
                             .footer_height = picture->bands ? 2 * WM_LEGEND_ROW : 0}};
    if (picture->x_values)
        wm_line_log_axis(picture->x_values, picture->values.shape[1], picture->x.is_swept, &p.frame.x, poller);
    if (has_curves(picture))
        arrange_by_curve(&p, picture, poller);
    else if (rows == 1)
        arrange_one_line(&p, picture, poller);
    else
        arrange_by_size(&p, picture, rows, poller);
    WM_TRY(wm_poll_status(poller, 0, err));
    WM_TRY(wm_plot_frame_draw(&p.frame, canvas, arena, err));
    for (size_t row = 0; picture->bands && row < rows && !wm_poll(poller, WM_PAINT_WORK); row++) {
        const line_style style = style_of(&p, picture, row);
        wm_bands_tint(picture, row, style.factor, style.colour, &style.panel, canvas, poller);
    }
    for (size_t row = 0; row < rows && !wm_poll(poller, WM_PAINT_WORK); row++) {
        const line_style style = style_of(&p, picture, row);
        wm_line_stroke(picture, row, style.factor, style.pen, &style.panel, canvas, poller);
        wm_canvas_paint(canvas, style.colour);
    }
    for (size_t entry = 0; entry < p.count; entry++)
        wm_panels_draw_entry(&p, entry, canvas);
    if (picture->bands)
        wm_bands_draw_key(&p.frame, canvas);
    return WM_OK;
}
