/* Decides how large each point of a picture of routes is marked, and where its number and name go. It draws nothing. */
#pragma once

#include "api/picture/font.h"
#include "compute/core/picture_routes.h"

/* With more marks than these, numbers and then names would hide the routes. */
enum { WM_MOST_NUMBERED_MARKS = 200, WM_MOST_NAMED_MARKS = 60 };
enum { WM_MARK_LABEL_SIZE = 12, WM_MARK_NUMBER_SIZE = 10 };

/* A picture's points, in pixels. */
typedef struct {
    const wm_picture_routes *routes;
    const wm_canvas_point *at;
    size_t count;
    wm_canvas_box plot;
} wm_route_points;

typedef struct {
    size_t point;
    double radius; /* or half the side of a square or a cross */
    bool has_number_inside;
    wm_font_label label; /* beside it; empty if it has none, or there is no room */
    wm_canvas_box label_box;
} wm_placed_mark;

/* Of so many points, those that have a number, a name or a symbol. */
size_t wm_marks_count(const wm_picture_routes *routes, size_t points);

/* Whether they will be labelled with names, for which a plot needs a wider margin. */
bool wm_marks_have_names(const wm_picture_routes *routes, size_t points);

/* Fills `placed` for each of those, which must be at most WM_MOST_NUMBERED_MARKS. A stop has its number inside it if
 * there is room, and else in its label. No label overlaps another, a mark or the plot's edge. */
void wm_marks_lay_out(const wm_route_points *points, wm_placed_mark *placed);
