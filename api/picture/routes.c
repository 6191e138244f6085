#include "api/picture/routes.h"

#include "api/picture/marks.h"
#include "api/picture/panels.h"
#include "api/picture/to_scale.h"
#include "compute/core/common.h"

/* With many routes, their legs to and from the depots would hide the rest. Those are drawn faint, and then grey. */
enum { MOST_ROUTES_IN_FULL = 8, MOST_TINTED_ROUTES = 60, MOST_MARKS_ON_SMALL_MAP = 400 };
enum { MARGIN = 30, MARGIN_FOR_NAMES = 64, SAMPLE_WIDTH = 26, WIDEST_LEGEND_NAME = 220 };
enum { SHORTEST_LEG_WITH_ARROW = 38, MOST_POINTS_WITH_ARROWS = 3000 };

static const wm_colour FAINT_GREY = {228, 228, 228};

typedef struct {
    wm_route_points points;
    double line_width;
    bool is_numbered;
    wm_canvas *canvas;
    wm_poller *poller;
} map;

typedef struct {
    wm_mark_kind kind; /* a stop stands for a route */
    wm_font_label name;
} legend_entry;

typedef struct {
    legend_entry entries[WM_ROUTE_COLOURS + 2];
    int count, width;
} legend;

static void add_entry(legend *l, wm_mark_kind kind, const char *name)
{
    legend_entry *entry = &l->entries[l->count++];
    *entry = (legend_entry){kind, wm_font_shorten(name, WIDEST_LEGEND_NAME, WM_LEGEND_SIZE)};
    l->width =
        WM_MAX(l->width, SAMPLE_WIDTH + 2 * WM_LEGEND_GAP + (int)wm_font_width(entry->name.text, WM_LEGEND_SIZE));
}

/* Vehicles are listed only while each has a colour of its own. */
static legend legend_of(const wm_picture_routes *routes, size_t points)
{
    legend l = {0};
    if (routes->count > 0 && !routes->routes[0].name)
        return l;
    for (size_t i = 0; i < routes->count && routes->count <= WM_ROUTE_COLOURS; i++)
        add_entry(&l, WM_MARK_STOP, routes->routes[i].name);
    add_entry(&l, WM_MARK_DEPOT, "depot");
    bool has_unserved = false;
    for (size_t i = 0; i < points; i++)
        has_unserved |= routes->marks[i].kind == WM_MARK_UNSERVED;
    if (has_unserved)
        add_entry(&l, WM_MARK_UNSERVED, "unserved");
    return l;
}

static void draw_legend(const legend *l, wm_canvas_box plot, wm_canvas *canvas)
{
    const double left = plot.right + WM_LEGEND_GAP, right = left + SAMPLE_WIDTH;
    for (int i = 0; i < l->count; i++) {
        const wm_canvas_point middle = {(left + right) / 2, plot.top + (i + 0.5) * WM_LEGEND_ROW};
        const wm_mark_kind kind = l->entries[i].kind;
        if (kind == WM_MARK_DEPOT)
            wm_marks_draw_depot(canvas, middle, 6, WM_INK);
        else if (kind == WM_MARK_UNSERVED)
            wm_marks_stroke_cross(canvas, middle, 5);
        else
            wm_canvas_stroke(canvas, (wm_canvas_point){left, middle.y}, (wm_canvas_point){right, middle.y}, 5);
        wm_canvas_paint(canvas, kind == WM_MARK_STOP ? wm_route_colour((size_t)i) : WM_UNSERVED_GREY);
        wm_font_draw(canvas, (wm_canvas_point){right + WM_LEGEND_GAP / 2.0, middle.y}, l->entries[i].name.text,
                     (wm_font_style){WM_LEGEND_SIZE});
        wm_canvas_paint(canvas, WM_INK);
    }
}

/* A leg is known by the point that it leads to. */
static bool is_faint(const map *m, size_t leg)
{
    const wm_picture_routes *routes = m->points.routes;
    return routes->count > MOST_ROUTES_IN_FULL &&
           (routes->marks[leg - 1].kind == WM_MARK_NONE || routes->marks[leg].kind == WM_MARK_NONE);
}

static double length_of(const map *m, size_t leg)
{
    const wm_canvas_point from = m->points.at[leg - 1], to = m->points.at[leg];
    return hypot(to.x - from.x, to.y - from.y);
}

/* It lies a little past the middle, so that the arrows of a way out and the same way back are apart. */
static void stroke_arrow(const map *m, size_t leg)
{
    const double length = length_of(m, leg), size = 2 + 2.2 * m->line_width;
    if (!(length > 2 * size))
        return;
    const wm_canvas_point from = m->points.at[leg - 1], to = m->points.at[leg];
    const double dx = (to.x - from.x) / length, dy = (to.y - from.y) / length, along = 0.56 * length + size / 2;
    const wm_canvas_point tip = {from.x + along * dx, from.y + along * dy};
    for (int side = -1; side <= 1; side += 2)
        wm_canvas_stroke(
            m->canvas, tip,
            (wm_canvas_point){tip.x - size * (dx + 0.6 * side * dy), tip.y - size * (dy - 0.6 * side * dx)},
            m->line_width);
}

/* On a sparse map each long leg shows the direction of travel, and on a fuller one only a route's longest. */
static void stroke_route(const map *m, wm_picture_route route, bool faint)
{
    size_t longest = 0;
    for (size_t leg = route.first + 1; leg < route.first + route.count && !wm_poll(m->poller, 1); leg++) {
        if (is_faint(m, leg) != faint || wm_poll(m->poller, WM_STROKE_WORK))
            continue;
        wm_canvas_stroke(m->canvas, m->points.at[leg - 1], m->points.at[leg],
                         faint ? fmin(m->line_width, 1.1) : m->line_width);
        if (faint || m->points.count > MOST_POINTS_WITH_ARROWS)
            continue;
        if (m->is_numbered && length_of(m, leg) >= SHORTEST_LEG_WITH_ARROW)
            stroke_arrow(m, leg);
        if (longest == 0 || length_of(m, leg) > length_of(m, longest))
            longest = leg;
    }
    if (longest > 0 && !m->is_numbered)
        stroke_arrow(m, longest);
}

/* All routes of one colour are painted together, since painting takes time in the area that they span. */
static void draw_legs(const map *m, bool faint)
{
    const wm_picture_routes *routes = m->points.routes;
    for (size_t colour = 0; colour < WM_ROUTE_COLOURS; colour++) {
        for (size_t i = colour; i < routes->count; i += WM_ROUTE_COLOURS)
            stroke_route(m, routes->routes[i], faint);
        const wm_colour own = wm_route_colour(colour);
        wm_canvas_paint(m->canvas, !faint                               ? own
                                   : routes->count > MOST_TINTED_ROUTES ? FAINT_GREY
                                                                        : wm_colour_mix(own, WM_WHITE, 0.7));
    }
}

wm_status wm_routes_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                         wm_error *err)
{
    const size_t count = picture->values.shape[0], marks = wm_marks_count(picture->routes, count);
    const legend key = legend_of(picture->routes, count);
    const wm_to_scale_size size = {marks > MOST_MARKS_ON_SMALL_MAP ? WM_LARGEST_MAP_SIDE : WM_MAP_SIDE,
                                   wm_marks_have_names(picture->routes, count) ? MARGIN_FOR_NAMES : MARGIN,
                                   key.count * WM_LEGEND_ROW};
    wm_plot_frame frame = wm_to_scale_frame(picture, size, poller);
    frame.legend_width = key.width;
    WM_TRY(wm_plot_frame_draw(&frame, canvas, arena, err));
    draw_legend(&key, frame.plot, canvas);

    wm_canvas_point *at;
    WM_TRY_ALLOC(arena, at, count, err);
    for (size_t i = 0; i < count; i++)
        at[i] = wm_to_scale_place(picture, &frame, i);
    const double spacing = size.side / sqrt((double)marks); /* between stops, were they spread evenly */
    const map m = {{picture->routes, at, count, frame.plot},
                   fmin(fmax(spacing / 22, 0.7), 2.2),
                   marks <= WM_MOST_NUMBERED_MARKS,
                   canvas,
                   poller};
    draw_legs(&m, true);
    draw_legs(&m, false);
    /* A long tour is clearer without dots, but a route of one stop has nothing else. */
    const bool has_dots = picture->routes->count != 1 || spacing > 14;
    return wm_marks_draw(&m.points, has_dots ? fmin(fmax(spacing / 7, 2), 6) : 0, canvas, poller, arena, err);
}
