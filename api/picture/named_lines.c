#include "api/picture/named_lines.h"

#include "api/picture/font.h"
#include "api/picture/line.h"
#include "compute/core/common.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { COLOURS = 10, MOST_LINES = COLOURS * WM_DASH_PATTERNS, LEAST_PANEL_HEIGHT = 150, LONE_BAND_REACH = 12 };
enum { LEGEND_GAP = 18, LEGEND_ROW = 21, LEGEND_SIZE = 12, SAMPLE_WIDTH = 44, MOST_LEGEND_ROWS = 24, NAME_END = 16 };
enum { PANEL_RATIO = 20 }; /* the most that a panel's largest line may exceed its smallest */

/* The ten of Tableau, which matplotlib uses too. */
static const wm_colour colours[COLOURS] = {{31, 119, 180},  {255, 127, 14}, {44, 160, 44},   {214, 39, 40},
                                           {148, 103, 189}, {140, 86, 75},  {227, 119, 194}, {127, 127, 127},
                                           {188, 189, 34},  {23, 190, 207}};
static const wm_colour INK = {34, 34, 34};
static const double LINE_WIDTH = 2.2, BAND_OPACITY = 0.17;

typedef struct {
    wm_scale range; /* with its bands */
    double size;    /* its largest magnitude */
    int panel;
    double factor; /* by which it is drawn larger */
    char label[2 * NAME_END + 24];
} line;

typedef struct {
    const wm_picture *picture;
    line lines[MOST_LINES];
    size_t count;
    int legend_column_width;
    wm_plot_frame frame;
} plot;

/* Bands 0 to 3 are the 2.5, 25, 75 and 97.5% points. */
static const double *band_of(const wm_picture *picture, size_t band, size_t row)
{
    return picture->bands + (band * picture->values.shape[0] + row) * picture->values.shape[1];
}

static wm_scale widen(wm_scale range, double value)
{
    return (wm_scale){fmin(range.from, value), fmax(range.to, value)};
}

/* A long name loses its middle, since names that begin alike mostly differ at the end. */
static line measure_line(const wm_picture *picture, size_t row, wm_poller *poller)
{
    const size_t columns = picture->values.shape[1];
    const double first = wm_picture_cell(&picture->values, row * columns);
    line l = {{first, first}, .factor = 1};
    for (size_t column = 0; column < columns && !wm_poll(poller, 4); column++) {
        l.range = widen(l.range, wm_picture_cell(&picture->values, row * columns + column));
        for (size_t band = 0; picture->bands && band < 4; band++)
            l.range = widen(l.range, band_of(picture, band, row)[column]);
    }
    l.size = fmax(-l.range.from, l.range.to);
    const char *name = row < picture->line_labels.count ? picture->line_labels.items[row] : NULL;
    if (!name)
        snprintf(l.label, sizeof l.label, "%zu", row);
    else if (strlen(name) <= 2 * NAME_END + 3)
        wm_text_copy(l.label, sizeof l.label, name);
    else
        snprintf(l.label, sizeof l.label, "%.*s...%.*s", NAME_END, name, NAME_END, name + strlen(name) - NAME_END);
    return l;
}

/* Each panel takes the largest line that is left, and those within PANEL_RATIO of it. The last takes all the rest, and
 * magnifies the small ones by powers of ten that their labels give. Lines of zeros stay in the first. */
static void assign_panels(plot *p)
{
    double limit = INFINITY;
    for (int panel = 0; panel < WM_MOST_PANELS; panel++) {
        double top = 0;
        for (const line *l = p->lines; l < p->lines + p->count; l++)
            top = l->size < limit ? fmax(top, l->size) : top;
        if (top == 0 && panel > 0)
            return;
        p->frame.panel_count = panel + 1;
        limit = top / PANEL_RATIO;
        for (line *l = p->lines; l < p->lines + p->count; l++) {
            l->panel = l->size > 0 && l->size <= top ? panel : l->panel;
            if (panel + 1 < WM_MOST_PANELS || l->size == 0 || l->size >= limit)
                continue;
            const int power = (int)fmin(floor(log10(top) - log10(l->size)), 308);
            const size_t used = strlen(l->label);
            l->factor = pow(10, power);
            snprintf(l->label + used, sizeof l->label - used, " (x 1e%d)", power);
        }
    }
}

/* Sets each panel's range, and makes room for its legend. */
static void size_panels(plot *p)
{
    wm_plot_frame *frame = &p->frame;
    for (const line *l = p->lines; l < p->lines + p->count; l++)
        p->legend_column_width =
            WM_MAX(p->legend_column_width, SAMPLE_WIDTH + 2 * LEGEND_GAP + (int)wm_font_width(l->label, LEGEND_SIZE));
    for (int panel = 0; panel < frame->panel_count; panel++) {
        wm_scale range = {INFINITY, -INFINITY};
        int count = 0;
        for (const line *l = p->lines; l < p->lines + p->count; l++) {
            if (l->panel != panel)
                continue;
            range = widen(widen(range, l->factor * l->range.from), l->factor * l->range.to);
            count++;
        }
        const int least = WM_MAX(WM_PLOT_HEIGHT / frame->panel_count, LEAST_PANEL_HEIGHT);
        frame->panels[panel].scale = wm_scale_over(range.from, range.to, 0.04);
        frame->panels[panel].height = WM_MAX(least, WM_MIN(count, MOST_LEGEND_ROWS) * LEGEND_ROW);
        frame->legend_width =
            WM_MAX(frame->legend_width, WM_CEIL_DIV(count, MOST_LEGEND_ROWS) * p->legend_column_width);
    }
}

/* Logarithmic if the places span three decades, and their widest gap is then a smaller share of the axis. */
static wm_plot_frame_axis choose_x_axis(const wm_picture *picture, wm_poller *poller)
{
    const size_t columns = picture->values.shape[1];
    const double *x = picture->x_values;
    size_t first = 0;
    while (x && first < columns && x[first] == 0)
        first++;
    if (!x || first + 3 > columns || x[first] < 0 || x[columns - 1] < 999 * x[first])
        return wm_line_x_axis(picture);
    double gap = 0, ratio = 1;
    for (size_t i = first + 1; i < columns && !wm_poll(poller, 1); i++) {
        gap = fmax(gap, x[i] - x[i - 1]);
        ratio = fmax(ratio, x[i] / x[i - 1]);
    }
    const double least = log10(x[first]), most = log10(x[columns - 1]);
    if (log10(ratio) / (most - least) >= gap / (x[columns - 1] - x[0]))
        return wm_line_x_axis(picture);
    const double start = first > 0 ? least - (most - least) / 12 : least;
    return (wm_plot_frame_axis){picture->x.label, wm_scale_over(start, most, 0.02), .logarithmic = true,
                                .least_power = least, .zero_power = first > 0 ? start : -INFINITY};
}

/* Finds how far the band reaches in each column of pixels, so that each pixel is tinted once. */
static void tint_band(const plot *p, size_t row, size_t lower, const wm_plot_frame *panel, wm_canvas *canvas,
                      wm_poller *poller)
{
    const wm_picture *picture = p->picture;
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
                covered[x] = widen(covered[x], from.y + share * (to.y - from.y));
            }
            from = to;
        }
    }
    for (int x = 0; x < WM_PLOT_WIDTH; x++)
        wm_canvas_tint(canvas,
                       (wm_canvas_box){panel->plot.left + x, (int)lrint(covered[x].from), panel->plot.left + x + 1,
                                       (int)lrint(covered[x].to)},
                       colours[row % COLOURS], BAND_OPACITY);
}

/* Draws the line, and its entry at this place of its panel's legend. */
static void draw_line(const plot *p, size_t row, int place, const wm_plot_frame *panel, wm_canvas *canvas,
                      wm_poller *poller)
{
    const int left = panel->plot.right + LEGEND_GAP + place / MOST_LEGEND_ROWS * p->legend_column_width;
    const double y = panel->plot.top + (place % MOST_LEGEND_ROWS + 0.5) * LEGEND_ROW;
    wm_line_pen pen = {LINE_WIDTH, (int)(row / COLOURS)};
    wm_line_stroke(p->picture, row, p->lines[row].factor, pen, panel, canvas, poller);
    wm_canvas_paint(canvas, colours[row % COLOURS]);
    wm_line_pen_stroke(&pen, canvas, (wm_canvas_point){left, y}, (wm_canvas_point){left + SAMPLE_WIDTH, y});
    wm_canvas_paint(canvas, colours[row % COLOURS]);
    wm_font_stroke(canvas, (wm_canvas_point){left + SAMPLE_WIDTH + LEGEND_GAP / 2.0, y}, p->lines[row].label,
                   (wm_font_style){LEGEND_SIZE});
    wm_canvas_paint(canvas, INK);
}

/* In a row under the x axis. */
static void draw_band_key(const plot *p, wm_canvas *canvas)
{
    static const char *const labels[] = {"median", "50% of sets", "95% of sets"};
    const int y = canvas->height - p->frame.footer_height / 2 - LEGEND_SIZE / 2;
    int left = p->frame.plot.left;
    wm_canvas_stroke(canvas, (wm_canvas_point){left, y}, (wm_canvas_point){left + SAMPLE_WIDTH, y}, LINE_WIDTH);
    for (int i = 0; i < 3; i++) {
        for (int layer = i; i > 0 && layer < 3; layer++)
            wm_canvas_tint(canvas, (wm_canvas_box){left, y - 7, left + SAMPLE_WIDTH, y + 7}, INK, BAND_OPACITY);
        left += SAMPLE_WIDTH + LEGEND_GAP / 2;
        wm_font_stroke(canvas, (wm_canvas_point){left, y}, labels[i], (wm_font_style){LEGEND_SIZE});
        left += (int)wm_font_width(labels[i], LEGEND_SIZE) + 2 * LEGEND_GAP;
    }
    wm_canvas_paint(canvas, INK);
}

wm_status wm_named_lines_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                              wm_error *err)
{
    const size_t rows = picture->values.shape[0];
    char title[200];
    snprintf(title, sizeof title, rows > MOST_LINES ? "%.120s (the first %d of %zu lines)" : "%.120s", picture->title,
             MOST_LINES, rows);
    plot p = {picture, .count = WM_MIN(rows, MOST_LINES),
              .frame = {title, WM_PLOT_WIDTH, .x = choose_x_axis(picture, poller),
                        .y = {picture->y.label ? picture->y.label : ""}, .gridded = true,
                        .footer_height = picture->bands ? 2 * LEGEND_ROW : 0}};
    for (size_t row = 0; row < p.count; row++)
        p.lines[row] = measure_line(picture, row, poller);
    assign_panels(&p);
    size_panels(&p);
    WM_TRY(wm_plot_frame_draw(&p.frame, canvas, arena, err));
    for (size_t row = 0; picture->bands && row < p.count && !wm_poll(poller, WM_PAINT_WORK); row++) {
        const wm_plot_frame panel = wm_plot_frame_panel(&p.frame, p.lines[row].panel);
        tint_band(&p, row, 0, &panel, canvas, poller);
        tint_band(&p, row, 1, &panel, canvas, poller);
    }
    int places[WM_MOST_PANELS] = {0};
    for (size_t row = 0; row < p.count && !wm_poll(poller, WM_PAINT_WORK); row++) {
        const wm_plot_frame panel = wm_plot_frame_panel(&p.frame, p.lines[row].panel);
        draw_line(&p, row, places[p.lines[row].panel]++, &panel, canvas, poller);
    }
    if (picture->bands)
        draw_band_key(&p, canvas);
    return WM_OK;
}
