#include "api/picture/panels.h"

#include "compute/core/common.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_PANEL_HEIGHT = 150, MOST_LEGEND_ROWS = 24, WIDEST_NAME = 420 };

/* The ten of Tableau, which matplotlib uses too. */
static const wm_colour colours[WM_LINE_COLOURS] = {{31, 119, 180},  {255, 127, 14}, {44, 160, 44},   {214, 39, 40},
                                                   {148, 103, 189}, {140, 86, 75},  {227, 119, 194}, {127, 127, 127},
                                                   {188, 189, 34},  {23, 190, 207}};

void wm_panels_add(wm_panels *p, const char *name, wm_scale range)
{
    p->lines[p->count++] = (wm_named_line){range, fmax(-range.from, range.to), .factor = 1,
                                           .label = wm_font_shorten(name, WIDEST_NAME, WM_LEGEND_SIZE)};
}

static void magnify(wm_named_line *line, double size)
{
    const int power = (int)fmin(floor(log10(size) - log10(line->size)), 308);
    const size_t used = strlen(line->label.text);
    line->factor = pow(10, power);
    if (power > 0)
        snprintf(line->label.text + used, sizeof line->label.text - used, " (× 1e%d)", power);
}

/* Each panel takes the largest line that is left, and those within `ratio` of it. Lines of zeros stay in the first. */
static void assign_panels(wm_panels *p, int most_panels, double ratio)
{
    double limit = INFINITY;
    for (int panel = 0; panel < most_panels; panel++) {
        double top = 0;
        for (const wm_named_line *l = p->lines; l < p->lines + p->count; l++)
            top = l->size < limit ? fmax(top, l->size) : top;
        if (top == 0 && panel > 0)
            return;
        p->frame.panel_count = panel + 1;
        limit = top / ratio;
        for (wm_named_line *l = p->lines; l < p->lines + p->count; l++) {
            l->panel = l->size > 0 && l->size <= top ? panel : l->panel;
            if (panel + 1 == most_panels && l->size > 0 && l->size < limit)
                magnify(l, top);
        }
    }
}

/* Of each of so many panels, unless its legend needs more. */
static int panel_height(int count)
{
    return WM_MAX(WM_PLOT_HEIGHT / count, LEAST_PANEL_HEIGHT);
}

void wm_panels_arrange_legend(wm_panels *p)
{
    int counts[WM_MOST_PANELS] = {0}, columns = 0;
    for (const wm_named_line *l = p->lines; l < p->lines + p->count; l++) {
        const int width =
            WM_LEGEND_SAMPLE_WIDTH + 2 * WM_LEGEND_GAP + (int)wm_font_width(l->label.text, WM_LEGEND_SIZE);
        p->legend_column_width = WM_MAX(p->legend_column_width, width);
        counts[l->panel]++;
        columns = WM_MAX(columns, WM_CEIL_DIV(counts[l->panel], MOST_LEGEND_ROWS));
    }
    p->frame.legend_width = columns * p->legend_column_width;
}

void wm_panels_arrange(wm_panels *p, int most_panels, double ratio)
{
    wm_plot_frame *frame = &p->frame;
    assign_panels(p, most_panels, ratio);
    wm_panels_arrange_legend(p);
    for (int panel = 0; panel < frame->panel_count; panel++) {
        wm_scale range = WM_NO_RANGE;
        int count = 0;
        for (const wm_named_line *l = p->lines; l < p->lines + p->count; l++) {
            if (l->panel != panel)
                continue;
            frame->panels[panel].label = count == 0 ? l->label.text : NULL;
            range = wm_scale_widen(wm_scale_widen(range, l->factor * l->range.from), l->factor * l->range.to);
            count++;
        }
        frame->panels[panel].scale = wm_scale_over(range.from, range.to, 0.04);
        frame->panels[panel].height =
            WM_MAX(panel_height(frame->panel_count), WM_MIN(count, MOST_LEGEND_ROWS) * WM_LEGEND_ROW);
    }
}

void wm_panels_arrange_by_curve(wm_panels *p, const wm_picture *picture, const wm_scale *ranges)
{
    for (size_t i = 0; i < picture->curve_labels.count; i++)
        wm_panels_add(p, picture->curve_labels.items[i], (wm_scale){0, 0});
    wm_panels_arrange_legend(p);
    const int count = p->frame.panel_count = (int)picture->line_labels.count;
    for (int i = 0; i < count; i++)
        p->frame.panels[i] = (wm_plot_panel){wm_scale_over(ranges[i].from, ranges[i].to, 0.04), panel_height(count),
                                             picture->line_labels.items[i]};
}

wm_colour wm_panels_colour(size_t line)
{
    return colours[line % WM_LINE_COLOURS];
}

wm_line_pen wm_panels_pen(size_t line)
{
    return (wm_line_pen){WM_LINE_WIDTH, (int)(line / WM_LINE_COLOURS)};
}

wm_canvas_point wm_panels_sample_place(const wm_panels *p, size_t line)
{
    int place = 0;
    for (size_t i = 0; i < line; i++)
        place += p->lines[i].panel == p->lines[line].panel;
    const int left = p->frame.plot.right + WM_LEGEND_GAP + place / MOST_LEGEND_ROWS * p->legend_column_width;
    const int top = wm_plot_frame_panel(&p->frame, p->lines[line].panel).plot.top;
    return (wm_canvas_point){left + WM_LEGEND_SAMPLE_WIDTH / 2.0,
                             top + (place % MOST_LEGEND_ROWS + 0.5) * WM_LEGEND_ROW};
}

void wm_panels_draw_entry(const wm_panels *p, size_t line, wm_canvas *canvas)
{
    const wm_canvas_point middle = wm_panels_sample_place(p, line);
    const double left = middle.x - WM_LEGEND_SAMPLE_WIDTH / 2.0, right = left + WM_LEGEND_SAMPLE_WIDTH;
    wm_line_pen pen = wm_panels_pen(line);
    wm_line_pen_stroke(&pen, canvas, (wm_canvas_point){left, middle.y}, (wm_canvas_point){right, middle.y});
    wm_canvas_paint(canvas, wm_panels_colour(line));
    wm_font_draw(canvas, (wm_canvas_point){right + WM_LEGEND_GAP / 2.0, middle.y}, p->lines[line].label.text,
                 (wm_font_style){WM_LEGEND_SIZE});
    wm_canvas_paint(canvas, WM_INK);
}
