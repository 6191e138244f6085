#include "api/picture/marks.h"

#include "api/picture/line.h"

#include <stdio.h>

static const wm_colour START = {214, 39, 40};

void wm_marks_draw_depot(wm_canvas *canvas, wm_canvas_point at, double radius, wm_colour colour)
{
    const int x = (int)lrint(at.x), y = (int)lrint(at.y), r = (int)radius;
    wm_canvas_fill(canvas, (wm_canvas_box){x - r - 1, y - r - 1, x + r + 1, y + r + 1}, WM_WHITE);
    wm_canvas_fill(canvas, (wm_canvas_box){x - r, y - r, x + r, y + r}, colour);
}

void wm_marks_stroke_cross(wm_canvas *canvas, wm_canvas_point at, double radius)
{
    const double r = 0.8 * radius;
    for (int slope = -1; slope <= 1; slope += 2)
        wm_canvas_stroke(canvas, (wm_canvas_point){at.x - r, at.y - slope * r},
                         (wm_canvas_point){at.x + r, at.y + slope * r}, fmax(0.45 * radius, 0.9));
}

/* A depot that has a number is a tour's first city. */
static wm_colour depot_colour(wm_picture_mark depot)
{
    return depot.number > 0 ? START : WM_INK;
}

/* For stops that are too many to number. */
static void draw_plain_marks(const wm_route_points *p, double dot_width, wm_canvas *canvas, wm_poller *poller)
{
    const wm_picture_routes *routes = p->routes;
    for (size_t colour = 0; colour < WM_ROUTE_COLOURS && dot_width > 0; colour++) {
        for (size_t r = colour; r < routes->count; r += WM_ROUTE_COLOURS) {
            const wm_picture_route route = routes->routes[r];
            for (size_t i = route.first; i < route.first + route.count && !wm_poll(poller, WM_STROKE_WORK); i++)
                if (routes->marks[i].kind == WM_MARK_STOP)
                    wm_canvas_dot(canvas, p->at[i], dot_width);
        }
        wm_canvas_paint(canvas, wm_route_colour(colour));
    }
    size_t depots = 0;
    for (size_t i = 0; i < p->count; i++) {
        depots += routes->marks[i].kind == WM_MARK_DEPOT;
        if (routes->marks[i].kind == WM_MARK_UNSERVED && !wm_poll(poller, WM_STROKE_WORK))
            wm_marks_stroke_cross(canvas, p->at[i], fmax(0.8 * dot_width, 2));
    }
    wm_canvas_paint(canvas, WM_UNSERVED_GREY);
    for (size_t i = 0; i < p->count; i++)
        if (routes->marks[i].kind == WM_MARK_DEPOT)
            wm_marks_draw_depot(canvas, p->at[i], depots > WM_MOST_NAMED_MARKS ? 3 : 7, depot_colour(routes->marks[i]));
}

static wm_colour colour_at(const wm_picture_routes *routes, size_t point)
{
    size_t route = 0;
    while (route + 1 < routes->count && routes->routes[route + 1].first <= point)
        route++;
    return wm_route_colour(route);
}

static void draw_symbol(const wm_route_points *p, const wm_placed_mark *m, wm_canvas *canvas)
{
    const wm_picture_mark mark = p->routes->marks[m->point];
    const wm_canvas_point at = p->at[m->point];
    if (mark.kind == WM_MARK_DEPOT) {
        wm_marks_draw_depot(canvas, at, m->radius, depot_colour(mark));
    } else if (mark.kind == WM_MARK_UNSERVED) {
        wm_marks_stroke_cross(canvas, at, m->radius);
        wm_canvas_paint(canvas, WM_UNSERVED_GREY);
    } else {
        wm_canvas_dot(canvas, at, 2 * m->radius);
        wm_canvas_paint(canvas, colour_at(p->routes, m->point));
    }
    if (!m->has_number_inside)
        return;
    char number[16];
    snprintf(number, sizeof number, "%d", mark.number);
    wm_font_draw(canvas, at, number, (wm_font_style){WM_MARK_NUMBER_SIZE, 0.5, .bold = true});
    wm_canvas_paint(canvas, WM_WHITE);
}

/* The legs beneath it are faded, so that it can be read. */
static void draw_label(const wm_route_points *p, const wm_placed_mark *m, wm_canvas *canvas)
{
    const wm_canvas_box box = m->label_box;
    wm_canvas_tint(canvas, box, WM_WHITE, 0.7);
    wm_font_draw(canvas, (wm_canvas_point){(box.left + box.right) / 2.0, (box.top + box.bottom) / 2.0 - 0.5},
                 m->label.text, (wm_font_style){WM_MARK_LABEL_SIZE, 0.5});
    wm_canvas_paint(canvas, p->routes->marks[m->point].kind == WM_MARK_UNSERVED ? WM_UNSERVED_GREY : WM_INK);
}

wm_status wm_marks_draw(const wm_route_points *points, double dot_width, wm_canvas *canvas, wm_poller *poller,
                        wm_arena *arena, wm_error *err)
{
    const size_t count = wm_marks_count(points->routes, points->count);
    if (count > WM_MOST_NUMBERED_MARKS) {
        draw_plain_marks(points, dot_width, canvas, poller);
        return WM_OK;
    }
    wm_placed_mark *placed;
    WM_TRY_ALLOC(arena, placed, count, err);
    wm_marks_lay_out(points, placed);
    for (size_t i = 0; i < count; i++)
        if (*placed[i].label.text)
            draw_label(points, &placed[i], canvas);
    for (size_t i = 0; i < count; i++) /* first, so that a stop next door still shows */
        if (points->routes->marks[placed[i].point].kind == WM_MARK_DEPOT)
            draw_symbol(points, &placed[i], canvas);
    for (size_t i = 0; i < count; i++)
        if (points->routes->marks[placed[i].point].kind != WM_MARK_DEPOT)
            draw_symbol(points, &placed[i], canvas);
    return WM_OK;
}
