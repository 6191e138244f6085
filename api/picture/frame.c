#include "api/picture/frame.h"

#include "compute/core/common.h"

#include <math.h>

enum { EDGE = 20, TOP = 56, TICK = 6, GAP = 6, LABEL_ROOM = 36, BAR_GAP = 24, BAR_WIDTH = 20, ARROW = 16 };
enum { LABEL_SIZE = 17, TICK_SIZE = 15, PIXELS_PER_TICK = 80, PANEL_GAP = 22 };
enum { SMALL_PLOTS_WIDTH = 1200, NARROWEST_SMALL_PLOT = 76, SMALL_PLOT_GAP = 10, NAME_SIZE = 13 };
enum { X_ROOM = TICK + GAP + TICK_SIZE + LABEL_ROOM, CAPTION_ROOM = 26, SHORTEST_BAR = 260, NOTE_ROW = 21 };

static const wm_colour GRID = {230, 230, 230};

wm_plot_frame_axis wm_plot_frame_log_axis(const char *label, double least, double most, double margin)
{
    const wm_scale powers = wm_scale_over(log10(least), log10(most), margin);
    return (wm_plot_frame_axis){label, powers, .logarithmic = true, .least_power = powers.from,
                                .zero_power = -INFINITY};
}

double wm_plot_frame_share(const wm_plot_frame_axis *axis, double value)
{
    return wm_scale_share(axis->scale, !axis->logarithmic ? value : value > 0 ? log10(value) : axis->zero_power);
}

static double widest(const wm_ticks *ticks)
{
    double width = 0;
    for (int i = 0; i < ticks->count; i++)
        width = fmax(width, wm_font_width(ticks->labels[i], TICK_SIZE));
    return width;
}

/* Every name if there is room, and else every second, third and so on. */
static wm_ticks ticks_of_names(wm_texts names, double wanted)
{
    const size_t most = (size_t)fmin(fmax(wanted, 1), WM_MOST_TICKS);
    wm_ticks ticks = {0};
    for (size_t i = 0; i < names.count; i += WM_CEIL_DIV(names.count, most), ticks.count++) {
        ticks.values[ticks.count] = (double)i;
        wm_text_copy(ticks.labels[ticks.count], sizeof *ticks.labels,
                     wm_font_shorten(names.items[i], 2 * PIXELS_PER_TICK, TICK_SIZE).text);
    }
    return ticks;
}

static wm_ticks ticks_of(const wm_plot_frame_axis *axis, double wanted)
{
    if (axis->names.count > 0)
        return ticks_of_names(axis->names, 1.5 * wanted);
    if (axis->is_clock)
        return wm_scale_clock_ticks(axis->scale, wanted);
    if (axis->label && axis->logarithmic)
        return wm_scale_decades((wm_scale){axis->least_power, axis->scale.to}, wanted, isfinite(axis->zero_power));
    return axis->label ? wm_scale_ticks(axis->scale, wanted, axis->whole) : (wm_ticks){0};
}

/* The room that a vertical axis takes beside its box. */
static int room_for(const wm_plot_frame_axis *axis, const wm_ticks *ticks)
{
    return axis->label ? TICK + GAP + (int)widest(ticks) + LABEL_ROOM : 0;
}

void wm_plot_frame_outline(wm_canvas *canvas, wm_canvas_box plot)
{
    const wm_canvas_box b = plot;
    wm_canvas_fill(canvas, (wm_canvas_box){b.left - 1, b.top - 1, b.right + 1, b.top}, WM_INK);
    wm_canvas_fill(canvas, (wm_canvas_box){b.left - 1, b.bottom, b.right + 1, b.bottom + 1}, WM_INK);
    wm_canvas_fill(canvas, (wm_canvas_box){b.left - 1, b.top, b.left, b.bottom}, WM_INK);
    wm_canvas_fill(canvas, (wm_canvas_box){b.right, b.top, b.right + 1, b.bottom}, WM_INK);
}

/* Only the lowest panel has the labels. */
static void draw_x_axis(wm_canvas *canvas, const wm_plot_frame *frame, const wm_ticks *ticks, bool is_lowest)
{
    const wm_canvas_box b = frame->plot;
    for (int i = 0; i < ticks->count; i++) {
        const int x = (int)fmin(wm_plot_frame_place(frame, ticks->values[i], 0).x, b.right - 1);
        if (frame->gridded)
            wm_canvas_fill(canvas, (wm_canvas_box){x, b.top, x + 1, b.bottom}, GRID);
        wm_canvas_fill(canvas, (wm_canvas_box){x, b.bottom, x + 1, b.bottom + TICK}, WM_INK);
        if (is_lowest && frame->x.names.count > 0)
            wm_font_draw(canvas, (wm_canvas_point){x + 0.5, b.bottom + TICK + GAP}, ticks->labels[i],
                         (wm_font_style){TICK_SIZE, 1, true});
        else if (is_lowest)
            wm_font_draw(canvas, (wm_canvas_point){x + 0.5, b.bottom + TICK + GAP + TICK_SIZE / 2.0 + 2},
                         ticks->labels[i], (wm_font_style){TICK_SIZE, 0.5});
    }
}

static void draw_x_label(wm_canvas *canvas, const wm_plot_frame *frame)
{
    wm_font_draw(
        canvas,
        (wm_canvas_point){(frame->plot.left + frame->plot.right) / 2.0, frame->plot.bottom + X_ROOM - LABEL_SIZE / 2.0},
        wm_font_shorten(frame->x.label, WM_MAX(frame->width, SHORTEST_BAR), LABEL_SIZE).text,
        (wm_font_style){LABEL_SIZE, 0.5});
}

/* `side` is -1 for the left of the box and 1 for its right. */
static void draw_y_axis(wm_canvas *canvas, const wm_plot_frame_axis *axis, const wm_ticks *ticks, wm_canvas_box b,
                        int side, bool gridded)
{
    const int edge = side < 0 ? b.left : b.right, tip = edge + side * TICK;
    for (int i = 0; i < ticks->count; i++) {
        const int y =
            (int)fmin(b.bottom - wm_plot_frame_share(axis, ticks->values[i]) * (b.bottom - b.top), b.bottom - 1);
        if (gridded)
            wm_canvas_fill(canvas, (wm_canvas_box){b.left, y, b.right, y + 1}, GRID);
        wm_canvas_fill(canvas, (wm_canvas_box){WM_MIN(edge, tip), y, WM_MAX(edge, tip), y + 1}, WM_INK);
        wm_font_draw(canvas, (wm_canvas_point){tip + side * GAP, y + 1}, ticks->labels[i],
                     (wm_font_style){TICK_SIZE, side < 0});
    }
}

/* At the far side of `room`. */
static void draw_y_label(wm_canvas *canvas, const char *label, wm_canvas_box b, int side, int room)
{
    const double x = (side < 0 ? b.left : b.right) + side * (room - LABEL_SIZE / 2.0);
    wm_font_draw(canvas, (wm_canvas_point){x, (b.top + b.bottom) / 2.0},
                 wm_font_shorten(label, b.bottom - b.top + PANEL_GAP - GAP, LABEL_SIZE).text,
                 (wm_font_style){LABEL_SIZE, 0.5, true});
}

/* The bar has pointed ends if some values lie beyond its range. */
static void draw_colour_bar(wm_canvas *canvas, const wm_plot_frame *frame, const wm_ticks *ticks)
{
    const int arrow = frame->clipped ? ARROW : 0, left = frame->plot.right + BAR_GAP;
    const wm_canvas_box bar = {left, frame->plot.top + arrow, left + BAR_WIDTH, frame->plot.bottom - arrow};
    for (int y = frame->plot.top; y < frame->plot.bottom; y++) {
        const int beyond = WM_MAX(WM_MAX(bar.top - y, y + 1 - bar.bottom), 0), inset = beyond * BAR_WIDTH / 2 / ARROW;
        wm_canvas_fill(canvas, (wm_canvas_box){bar.left + inset, y, bar.right - inset, y + 1},
                       wm_palette_colour(frame->palette, (bar.bottom - y - 0.5) / (bar.bottom - bar.top)));
    }
    wm_plot_frame_outline(canvas, bar);
    draw_y_axis(canvas, &frame->colour, ticks, bar, 1, false);
    draw_y_label(canvas, frame->colour.label, bar, 1, room_for(&frame->colour, ticks));
}

wm_plot_frame wm_plot_frame_panel(const wm_plot_frame *frame, int index)
{
    wm_plot_frame panel = *frame;
    if (frame->panel_count == 0)
        return panel;
    for (int i = 0; i < index; i++)
        panel.plot.top += frame->panels[i].height + PANEL_GAP;
    panel.height = frame->panels[index].height;
    panel.plot.bottom = panel.plot.top + panel.height;
    panel.y.scale = frame->panels[index].scale;
    return panel;
}

/* Wide labels need their ticks further apart. Names stand upright, and take the place of the axis's own label. */
static wm_ticks x_ticks_of(const wm_plot_frame *frame)
{
    if (frame->x.names.count > 0)
        return ticks_of(&frame->x, frame->width / (2.0 * PANEL_GAP));
    const wm_ticks close = ticks_of(&frame->x, (double)frame->width / PIXELS_PER_TICK);
    return ticks_of(&frame->x, frame->width / fmax(PIXELS_PER_TICK, 1.6 * (widest(&close) + 2 * GAP)));
}

/* A low panel has its ticks closer together, or it might have only one. */
static wm_ticks y_ticks_of(const wm_plot_frame *panel)
{
    const double least = panel->y.names.count ? panel->height / (2.0 * PANEL_GAP) : panel->panel_count ? 3.5 : 0;
    return ticks_of(&panel->y, fmax((double)panel->height / PIXELS_PER_TICK, least));
}

static void draw_panel_label(wm_canvas *canvas, const wm_plot_frame *frame, int index, wm_canvas_box b, int room)
{
    const char *own = frame->panels[index].label;
    draw_y_label(canvas, own ? own : frame->y.label, b, -1, room);
}

static void draw_title(wm_canvas *canvas, const wm_plot_frame *frame, const char *title)
{
    wm_font_draw(canvas, (wm_canvas_point){frame->plot.left, TOP / 2.0}, title, (wm_font_style){WM_TITLE_SIZE});
}

/* The strip that is cleared ends above the label of a tick at the very top of an axis. */
void wm_plot_frame_replace_title(const wm_plot_frame *frame, const char *title, wm_canvas *canvas)
{
    wm_canvas_fill(canvas, (wm_canvas_box){0, 0, canvas->width, TOP - TICK_SIZE / 2 - 2}, WM_WHITE);
    draw_title(canvas, frame, title);
    wm_canvas_paint(canvas, WM_INK);
}

/* Places the plot with so much room to its left and right, and draws the title and the label of the x axis. */
static wm_status open_canvas(wm_plot_frame *frame, int height, int left_room, int right_room, wm_canvas *canvas,
                             wm_arena *arena, wm_error *err)
{
    const int left = EDGE + left_room;
    const int bottom = EDGE + frame->footer_height + (frame->x.label ? X_ROOM : 0);
    frame->plot = (wm_canvas_box){left, TOP, left + frame->width, TOP + height};
    const int right = WM_MAX(frame->plot.right + right_room, left + (int)wm_font_width(frame->title, WM_TITLE_SIZE));
    WM_TRY(wm_canvas_open(canvas, right + EDGE, frame->plot.bottom + bottom, arena, err));
    draw_title(canvas, frame, frame->title);
    if (frame->x.label && frame->x.names.count == 0)
        draw_x_label(canvas, frame);
    return WM_OK;
}

wm_status wm_plot_frame_draw(wm_plot_frame *frame, wm_canvas *canvas, wm_arena *arena, wm_error *err)
{
    const int panels = WM_MAX(frame->panel_count, 1);
    int y_room = 0, height = -PANEL_GAP;
    for (int i = 0; i < panels; i++) {
        const wm_plot_frame panel = wm_plot_frame_panel(frame, i);
        const wm_ticks y = y_ticks_of(&panel);
        y_room = WM_MAX(y_room, room_for(&panel.y, &y));
        height += panel.height + PANEL_GAP;
    }
    const wm_ticks colour = ticks_of(&frame->colour, (double)height / PIXELS_PER_TICK);
    const wm_ticks x = x_ticks_of(frame);

    const int overhang = frame->x.names.count > 0 ? 0 : (int)widest(&x) / 2;
    if (frame->x.names.count > 0)
        frame->footer_height += TICK + GAP + (int)widest(&x) - X_ROOM;
    const int right_room = frame->colour.label ? BAR_GAP + BAR_WIDTH + room_for(&frame->colour, &colour)
                                               : WM_MAX(overhang, frame->legend_width);
    WM_TRY(open_canvas(frame, height, WM_MAX(y_room, overhang), right_room, canvas, arena, err));
    for (int i = 0; i < panels; i++) {
        const wm_plot_frame panel = wm_plot_frame_panel(frame, i);
        const wm_ticks y = y_ticks_of(&panel);
        if (frame->x.label)
            draw_x_axis(canvas, &panel, &x, i + 1 == panels);
        if (frame->y.label) {
            draw_y_axis(canvas, &panel.y, &y, panel.plot, -1, frame->gridded);
            draw_panel_label(canvas, frame, i, panel.plot, y_room);
        }
        wm_plot_frame_outline(canvas, panel.plot);
    }
    if (frame->colour.label)
        draw_colour_bar(canvas, frame, &colour);
    wm_canvas_paint(canvas, WM_INK);
    return WM_OK;
}

static int columns_of(int small_plots)
{
    return (int)lrint(sqrt(1.5 * small_plots));
}

/* Each has its name in the gap above it. */
wm_plot_frame wm_plot_frame_small_plot(const wm_plot_frame *frame, int count, int index)
{
    const int columns = columns_of(count),
              pitch = WM_MAX(SMALL_PLOTS_WIDTH / columns, NARROWEST_SMALL_PLOT + SMALL_PLOT_GAP);
    wm_plot_frame small = wm_plot_frame_panel(frame, 0);
    small.width = pitch - SMALL_PLOT_GAP;
    small.height = small.width * 3 / 4;
    small.gridded = false;
    const int left = frame->plot.left + index % columns * pitch;
    const int top = frame->plot.top + PANEL_GAP + index / columns * (small.height + PANEL_GAP + TICK);
    small.plot = (wm_canvas_box){left, top, left + small.width, top + small.height};
    return small;
}

/* Leaves out the ticks whose labels would touch another, of this plot or of a copy of it `pitch` pixels to the left. It
 * goes from the right, since a lone 0 would give no scale. */
static wm_ticks spaced_x_ticks(const wm_plot_frame *frame, wm_ticks all, double pitch)
{
    wm_ticks kept = {0};
    double free_from = -INFINITY, free_to = INFINITY;
    for (int i = all.count - 1; i >= 0; i--) {
        const double x = wm_plot_frame_place(frame, all.values[i], 0).x;
        const double reach = wm_font_width(all.labels[i], TICK_SIZE) / 2 + GAP;
        if (x - reach < free_from || x + reach > free_to)
            continue;
        free_to = x - reach;
        free_from = fmax(free_from, x + reach - pitch);
        kept.values[kept.count] = all.values[i];
        wm_text_copy(kept.labels[kept.count++], sizeof *kept.labels, all.labels[i]);
    }
    return kept;
}

wm_status wm_plot_frame_draw_small_plots(wm_plot_frame *frame, wm_texts names, wm_canvas *canvas, wm_arena *arena,
                                         wm_error *err)
{
    const int count = (int)names.count, columns = columns_of(count);
    const wm_plot_frame row_end = wm_plot_frame_small_plot(frame, count, columns - 1);
    const wm_ticks close = ticks_of(&row_end.x, fmax((double)row_end.width / PIXELS_PER_TICK, 3));
    const wm_ticks x = spaced_x_ticks(&row_end, close, row_end.width + SMALL_PLOT_GAP),
                   y = ticks_of(&row_end.y, row_end.height / 40.0);
    const int height = WM_MAX(wm_plot_frame_small_plot(frame, count, count - 1).plot.bottom - frame->plot.top,
                              frame->panels[0].height);
    const int y_room = room_for(&frame->y, &y);
    frame->width = row_end.plot.right - frame->plot.left;
    WM_TRY(open_canvas(frame, height, y_room, frame->legend_width, canvas, arena, err));
    draw_panel_label(canvas, frame, 0, frame->plot, y_room);
    for (int i = 0; i < count; i++) {
        const wm_plot_frame small = wm_plot_frame_small_plot(frame, count, i);
        draw_x_axis(canvas, &small, &x, i + columns >= count);
        if (i % columns == 0)
            draw_y_axis(canvas, &small.y, &y, small.plot, -1, false);
        wm_font_draw(canvas, (wm_canvas_point){small.plot.left, small.plot.top - GAP - NAME_SIZE / 2.0 + 1},
                     wm_font_shorten(names.items[i], small.width, NAME_SIZE).text, (wm_font_style){NAME_SIZE});
        wm_plot_frame_outline(canvas, small.plot);
    }
    wm_canvas_paint(canvas, WM_INK);
    return WM_OK;
}

/* A view's ticks, and the room that it takes to the left of its plot and from there to the right. */
typedef struct {
    wm_ticks x, y;
    int left_room, reach;
} view_axes;

static view_axes axes_of(const wm_plot_frame *view)
{
    view_axes axes = {spaced_x_ticks(view, x_ticks_of(view), INFINITY), y_ticks_of(view)};
    axes.left_room = room_for(&view->y, &axes.y);
    axes.reach =
        WM_MAX(view->width + (int)widest(&axes.x) / 2, view->title ? (int)wm_font_width(view->title, TICK_SIZE) : 0);
    return axes;
}

static void draw_view(wm_canvas *canvas, wm_plot_frame *view, const view_axes *axes, int left, int top)
{
    view->plot = (wm_canvas_box){left, top, left + view->width, top + view->height};
    if (view->title)
        wm_font_draw(canvas, (wm_canvas_point){left, top - CAPTION_ROOM / 2.0 - 2}, view->title,
                     (wm_font_style){TICK_SIZE});
    draw_x_axis(canvas, view, &axes->x, true);
    draw_x_label(canvas, view);
    draw_y_axis(canvas, &view->y, &axes->y, view->plot, -1, false);
    draw_y_label(canvas, view->y.label, view->plot, -1, axes->left_room);
    wm_plot_frame_outline(canvas, view->plot);
}

wm_status wm_plot_frame_draw_views(wm_plot_frame *frame, wm_plot_frame *views, int count, wm_texts notes,
                                   wm_canvas *canvas, wm_arena *arena, wm_error *err)
{
    const bool has_three = count == WM_MOST_VIEWS;
    view_axes axes[WM_MOST_VIEWS] = {0};
    for (int i = 0; i < count; i++)
        axes[i] = axes_of(&views[i]);
    axes[0].left_room = axes[2].left_room = WM_MAX(axes[0].left_room, axes[2].left_room);

    /* From the corner of the first view's plot. */
    const int second_left = WM_MAX(axes[0].reach, axes[2].reach) + PANEL_GAP + axes[1].left_room;
    const int third_top = views[0].height + X_ROOM + PANEL_GAP + CAPTION_ROOM;
    const int views_height = has_three ? third_top + views[2].height : views[0].height;
    frame->width = has_three ? second_left + axes[1].reach : axes[0].reach;

    const int caption = views[0].title ? CAPTION_ROOM : 0;
    const int height = WM_MAX(views_height, frame->colour.label ? SHORTEST_BAR : 0);
    const int inset = caption + (height - views_height) / 2;
    const int notes_top = WM_MAX(inset + views_height + X_ROOM, caption + height + GAP) + 2 * GAP;
    const wm_ticks colour = ticks_of(&frame->colour, fmax((double)height / PIXELS_PER_TICK, 5));
    int right_room = frame->colour.label ? BAR_GAP + BAR_WIDTH + room_for(&frame->colour, &colour) : 0;
    for (size_t i = 0; i < notes.count; i++)
        right_room = WM_MAX(right_room, (int)wm_font_width(notes.items[i], NAME_SIZE) - frame->width);
    frame->footer_height = notes_top + (int)notes.count * NOTE_ROW - caption - height;
    WM_TRY(open_canvas(frame, caption + height, axes[0].left_room, right_room, canvas, arena, err));

    const int left = frame->plot.left, top = frame->plot.top;
    for (int i = 0; i < count; i++)
        draw_view(canvas, &views[i], &axes[i], left + (i == 1 ? second_left : 0),
                  top + inset + (i == 2 ? third_top : 0));
    for (size_t i = 0; i < notes.count; i++)
        wm_font_draw(canvas, (wm_canvas_point){left, top + notes_top + ((double)i + 0.5) * NOTE_ROW}, notes.items[i],
                     (wm_font_style){NAME_SIZE});
    frame->plot.top += caption;
    if (frame->colour.label)
        draw_colour_bar(canvas, frame, &colour);
    wm_canvas_paint(canvas, WM_INK);
    return WM_OK;
}

wm_canvas_point wm_plot_frame_place(const wm_plot_frame *frame, double x, double y)
{
    return (wm_canvas_point){frame->plot.left + wm_plot_frame_share(&frame->x, x) * frame->width,
                             frame->plot.bottom - wm_plot_frame_share(&frame->y, y) * frame->height};
}
