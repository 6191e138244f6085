#include "api/picture/timeline.h"

#include "api/picture/marks.h"
#include "api/picture/panels.h"
#include "api/picture/to_scale.h"
#include "compute/core/common.h"

enum { TALLEST_ROW = 64, THICKEST_BAR = 14, WIDEST_NAME = 220, KEY_HEIGHT = 30, SAMPLE_WIDTH = 30 };

typedef enum { DRIVING, WAITING, SERVICE, RESTING, ACTIVITY_COUNT } activity;

static const char *const activity_names[ACTIVITY_COUNT] = {"driving", "waiting", "service", "break"};

typedef struct {
    const wm_picture *picture;
    wm_plot_frame frame;
    double row_height;
    wm_canvas *canvas;
} timeline;

static double time_at(const wm_picture *picture, size_t point, int column)
{
    return wm_picture_cell(&picture->values, point * WM_TIMELINE_COLUMNS + (size_t)column);
}

static double x_of(const timeline *t, size_t point, int column)
{
    return wm_plot_frame_place(&t->frame, time_at(t->picture, point, column), 0).x;
}

static double y_of(const timeline *t, size_t route)
{
    return t->frame.plot.top + ((double)route + 0.5) * t->row_height;
}

/* Driving is a line, and the rest are bars. */
static void draw_span(wm_canvas *canvas, activity what, wm_canvas_point from, double to_x, double bar, wm_colour colour)
{
    const int height = (int)fmax(what == DRIVING ? bar / 5 : bar, 1), top = (int)lrint(from.y - height / 2.0);
    wm_canvas_fill(canvas, (wm_canvas_box){(int)lrint(from.x), top, (int)lrint(to_x), top + height},
                   what == WAITING   ? wm_colour_mix(colour, WM_WHITE, 0.8)
                   : what == RESTING ? WM_INK
                                     : colour);
}

/* Sets where each point's mark goes, too. */
static void draw_row(const timeline *t, size_t index, wm_canvas_point *at, wm_poller *poller)
{
    const wm_picture_route route = t->picture->routes->routes[index];
    const double y = y_of(t, index), bar = fmin(0.7 * t->row_height, THICKEST_BAR);
    const wm_colour colour = wm_route_colour(index);
    for (size_t i = route.first; i < route.first + route.count; i++) {
        const double arrival = x_of(t, i, WM_TIMELINE_ARRIVAL), begin = x_of(t, i, WM_TIMELINE_BEGIN),
                     departure = x_of(t, i, WM_TIMELINE_DEPARTURE);
        at[i] = (wm_canvas_point){(begin + departure) / 2, y};
        if (wm_poll(poller, WM_STROKE_WORK))
            continue;
        /* Between a break before leaving and the start, the vehicle stands at its depot. */
        const wm_picture_mark *marks = t->picture->routes->marks;
        if (i > route.first + (marks[route.first].kind == WM_MARK_BREAK))
            draw_span(t->canvas, DRIVING, (wm_canvas_point){x_of(t, i - 1, WM_TIMELINE_DEPARTURE), y}, arrival, bar,
                      colour);
        draw_span(t->canvas, WAITING, (wm_canvas_point){arrival, y}, begin, bar, colour);
        draw_span(t->canvas, marks[i].kind == WM_MARK_BREAK ? RESTING : SERVICE, (wm_canvas_point){begin, y},
                  fmax(departure, begin + 1), bar, colour);
    }
}

static wm_font_label name_of(const wm_picture_route *route)
{
    return wm_font_shorten(route->name, WIDEST_NAME, WM_LEGEND_SIZE);
}

/* Where rows are too low for text, only one in so many is named. */
static size_t naming_step(const timeline *t)
{
    return (size_t)ceil((WM_LEGEND_SIZE + 4) / t->row_height);
}

static void draw_names_and_key(const timeline *t)
{
    const wm_picture_routes *routes = t->picture->routes;
    for (size_t i = 0; i < routes->count; i += naming_step(t))
        wm_font_draw(t->canvas, (wm_canvas_point){t->frame.plot.right + WM_LEGEND_GAP / 2.0, y_of(t, i)},
                     name_of(&routes->routes[i]).text, (wm_font_style){WM_LEGEND_SIZE});
    wm_canvas_point at = {t->frame.plot.left, t->canvas->height - KEY_HEIGHT + 4};
    for (activity what = DRIVING; what < ACTIVITY_COUNT; what++) {
        draw_span(t->canvas, what, at, at.x + SAMPLE_WIDTH, THICKEST_BAR, wm_route_colour(0));
        at.x += SAMPLE_WIDTH + WM_LEGEND_GAP / 2.0;
        wm_font_draw(t->canvas, at, activity_names[what], (wm_font_style){WM_LEGEND_SIZE});
        at.x += wm_font_width(activity_names[what], WM_LEGEND_SIZE) + 2 * WM_LEGEND_GAP;
    }
    wm_canvas_paint(t->canvas, WM_INK);
}

static void size_frame(timeline *t)
{
    const wm_picture *picture = t->picture;
    const wm_picture_routes *routes = picture->routes;
    const double rows = (double)WM_MAX(routes->count, 1);
    wm_scale times = routes->count > 0 ? WM_NO_RANGE : (wm_scale){0, 1};
    for (const wm_picture_route *r = routes->routes; r < routes->routes + routes->count; r++) {
        times = wm_scale_widen(times, time_at(picture, r->first, WM_TIMELINE_ARRIVAL));
        times = wm_scale_widen(times, time_at(picture, r->first + r->count - 1, WM_TIMELINE_DEPARTURE));
    }
    const bool has_names = wm_marks_have_names(routes, picture->values.shape[0]);
    t->row_height = fmin(WM_LARGEST_MAP_SIDE / rows, has_names ? TALLEST_ROW : TALLEST_ROW / 2);
    t->frame = (wm_plot_frame){
        .title = picture->title,
        .width = WM_LARGEST_MAP_SIDE - 2 * TALLEST_ROW,
        .height = (int)lrint(rows * t->row_height),
        .x = {picture->x.label, wm_scale_over(times.from, times.to, 0.02), .is_clock = picture->x.is_clock},
        .y.scale = {0, 1},
        .gridded = true,
        .footer_height = KEY_HEIGHT};
    for (size_t i = 0; i < routes->count; i += naming_step(t))
        t->frame.legend_width =
            WM_MAX(t->frame.legend_width,
                   WM_LEGEND_GAP + (int)wm_font_width(name_of(&routes->routes[i]).text, WM_LEGEND_SIZE));
}

wm_status wm_timeline_draw(const wm_picture *picture, wm_canvas *canvas, wm_poller *poller, wm_arena *arena,
                           wm_error *err)
{
    timeline t = {picture, .canvas = canvas};
    size_frame(&t);
    WM_TRY(wm_plot_frame_draw(&t.frame, canvas, arena, err));
    draw_names_and_key(&t);
    wm_canvas_point *at;
    WM_TRY_ALLOC(arena, at, picture->values.shape[0], err);
    for (size_t i = 0; i < picture->routes->count; i++)
        draw_row(&t, i, at, poller);
    const wm_route_points points = {picture->routes, at, picture->values.shape[0], t.frame.plot};
    return wm_marks_draw(&points, 0, canvas, poller, arena, err);
}
