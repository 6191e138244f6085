#include "api/picture/mark_layout.h"

#include "compute/core/common.h"

#include <math.h>
#include <stdio.h>

enum { LABEL_HEIGHT = WM_MARK_LABEL_SIZE + 4, LABEL_PADDING = 2, WIDEST_NAME = 170 };
static const double DOT_RADIUS = 3.5, CROSS_RADIUS = 5, DEPOT_RADIUS = 8, DISC_RADIUS = 9;

typedef struct {
    const wm_route_points *points;
    wm_placed_mark *marks;
    size_t count;
    bool names_stops;
} layout;

static bool is_marked(wm_picture_mark mark)
{
    return mark.kind != WM_MARK_NONE && mark.kind != WM_MARK_BREAK;
}

static bool is_named(wm_picture_mark mark)
{
    return mark.name && *mark.name;
}

size_t wm_marks_count(const wm_picture_routes *routes, size_t points)
{
    size_t count = 0;
    for (size_t i = 0; i < points; i++)
        count += is_marked(routes->marks[i]);
    return count;
}

/* A fleet's depots, which have no numbers, do not count. */
static bool has_few_stops(const wm_picture_routes *routes, size_t points)
{
    size_t count = 0;
    for (const wm_picture_mark *mark = routes->marks; mark < routes->marks + points; mark++)
        count += is_marked(*mark) && (mark->kind != WM_MARK_DEPOT || mark->number > 0);
    return count <= WM_MOST_NAMED_MARKS;
}

bool wm_marks_have_names(const wm_picture_routes *routes, size_t points)
{
    if (!has_few_stops(routes, points))
        return false;
    for (size_t i = 0; i < points; i++)
        if (is_named(routes->marks[i]))
            return true;
    return false;
}

static wm_picture_mark mark_of(const layout *l, const wm_placed_mark *m)
{
    return l->points->routes->marks[m->point];
}

static bool has_room(const layout *l, const wm_placed_mark *m, double radius)
{
    const wm_canvas_point at = l->points->at[m->point];
    for (const wm_placed_mark *other = l->marks; other < l->marks + l->count; other++) {
        const wm_canvas_point there = l->points->at[other->point];
        if (other != m && hypot(there.x - at.x, there.y - at.y) < radius + other->radius + 1)
            return false;
    }
    return true;
}

static void put_number_inside(const layout *l, wm_placed_mark *m)
{
    const wm_picture_mark mark = mark_of(l, m);
    const double radius = DISC_RADIUS + (mark.number >= 100 ? 5 : mark.number >= 10);
    m->has_number_inside = mark.number > 0 && (mark.kind == WM_MARK_DEPOT || has_room(l, m, radius));
    if (m->has_number_inside)
        m->radius = radius;
}

static bool overlap(wm_canvas_box a, wm_canvas_box b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static bool is_free(const layout *l, wm_canvas_box box)
{
    const wm_canvas_box plot = l->points->plot;
    if (box.left < plot.left || box.top < plot.top || box.right > plot.right || box.bottom > plot.bottom)
        return false;
    for (const wm_placed_mark *m = l->marks; m < l->marks + l->count; m++) {
        const wm_canvas_point at = l->points->at[m->point];
        const double dx = fmax(fmax(box.left - at.x, at.x - box.right), 0);
        const double dy = fmax(fmax(box.top - at.y, at.y - box.bottom), 0);
        const double gap = mark_of(l, m).kind == WM_MARK_STOP ? hypot(dx, dy) : fmax(dx, dy);
        if (gap < m->radius || (*m->label.text && overlap(box, m->label_box)))
            return false;
    }
    return true;
}

/* Whether the leg's own box overlaps this one, and its line passes between the corners. */
static bool crosses(wm_canvas_point a, wm_canvas_point b, wm_canvas_box box)
{
    if (fmax(a.x, b.x) < box.left || fmin(a.x, b.x) > box.right || fmax(a.y, b.y) < box.top ||
        fmin(a.y, b.y) > box.bottom)
        return false;
    const double dx = b.x - a.x, dy = b.y - a.y;
    const double off_centre = dx * ((box.top + box.bottom) / 2.0 - a.y) - dy * ((box.left + box.right) / 2.0 - a.x);
    return 2 * fabs(off_centre) < fabs(dx) * (box.bottom - box.top) + fabs(dy) * (box.right - box.left);
}

static int legs_under(const layout *l, wm_canvas_box box)
{
    const wm_picture_routes *routes = l->points->routes;
    int count = 0;
    for (const wm_picture_route *r = routes->routes; r < routes->routes + routes->count; r++)
        for (size_t i = r->first + 1; i < r->first + r->count; i++)
            count += crosses(l->points->at[i - 1], l->points->at[i], box);
    return count;
}

/* Of the free places round the mark, the label takes the first that hides the fewest legs. */
static bool place_label(const layout *l, wm_placed_mark *m, wm_font_label label)
{
    /* The way from the mark, and the share of the label's width that lies to the left of there. */
    static const struct {
        double x, y, align;
    } sides[] = {{1, 0, 0},       {-1, 0, 1},       {0, -1, 0.5}, {0, 1, 0.5},  {0.75, -0.75, 0}, {-0.75, -0.75, 1},
                 {0.75, 0.75, 0}, {-0.75, 0.75, 1}, {0, -1, 0.1}, {0, -1, 0.9}, {0, 1, 0.1},      {0, 1, 0.9}};
    const int width = (int)ceil(wm_font_width(label.text, WM_MARK_LABEL_SIZE)) + 2 * LABEL_PADDING;
    const wm_canvas_point at = l->points->at[m->point];
    const double reach = m->radius + 2;
    int fewest = INT32_MAX;
    for (size_t i = 0; i < WM_COUNT(sides) && fewest > 0; i++) {
        const int left = (int)lrint(at.x + sides[i].x * reach - sides[i].align * width);
        const int top = (int)lrint(at.y + sides[i].y * (reach + LABEL_HEIGHT / 2.0) - LABEL_HEIGHT / 2.0);
        const wm_canvas_box box = {left, top, left + width, top + LABEL_HEIGHT};
        const int hidden = is_free(l, box) ? legs_under(l, box) : INT32_MAX;
        if (hidden < fewest)
            m->label_box = box;
        fewest = WM_MIN(fewest, hidden);
    }
    if (fewest < INT32_MAX)
        m->label = label;
    return fewest < INT32_MAX;
}

/* Where there is no room for the name, the number may still fit. */
static void label_mark(const layout *l, wm_placed_mark *m)
{
    const wm_picture_mark mark = mark_of(l, m);
    wm_font_label number = {""}, both;
    if (mark.number > 0 && !m->has_number_inside)
        snprintf(number.text, sizeof number.text, "%d", mark.number);
    if (is_named(mark) && (l->names_stops || mark.kind == WM_MARK_DEPOT)) {
        snprintf(both.text, sizeof both.text, "%.10s%s%.200s", number.text, *number.text ? " " : "",
                 wm_font_shorten(mark.name, WIDEST_NAME, WM_MARK_LABEL_SIZE).text);
        if (place_label(l, m, both))
            return;
    }
    if (*number.text)
        place_label(l, m, number);
}

void wm_marks_lay_out(const wm_route_points *points, wm_placed_mark *placed)
{
    layout l = {points, placed, .names_stops = has_few_stops(points->routes, points->count)};
    for (size_t i = 0; i < points->count; i++) {
        const wm_picture_mark mark = points->routes->marks[i];
        if (is_marked(mark))
            placed[l.count++] = (wm_placed_mark){i, mark.kind == WM_MARK_DEPOT      ? DEPOT_RADIUS
                                                    : mark.kind == WM_MARK_UNSERVED ? CROSS_RADIUS
                                                                                    : DOT_RADIUS};
    }
    for (size_t i = 0; i < l.count; i++)
        put_number_inside(&l, &placed[i]);
    for (size_t i = 0; i < l.count; i++) /* depots have the first choice of places */
        if (mark_of(&l, &placed[i]).kind == WM_MARK_DEPOT)
            label_mark(&l, &placed[i]);
    for (size_t i = 0; i < l.count; i++)
        if (mark_of(&l, &placed[i]).kind != WM_MARK_DEPOT)
            label_mark(&l, &placed[i]);
}
