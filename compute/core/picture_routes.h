/* What a picture of the kind WM_PICTURE_ROUTE shows at each of its points, and which of them are joined. */
#pragma once

#include "compute/core/picture.h"

typedef enum {
    WM_MARK_NONE, /* a route's start or end, at a depot that is marked by another point */
    WM_MARK_STOP,
    WM_MARK_DEPOT,
    WM_MARK_UNSERVED,
    WM_MARK_BREAK, /* only in a timeline */
} wm_mark_kind;

typedef struct {
    wm_mark_kind kind;
    int number;       /* its place in its route, from 1; or 0 */
    const char *name; /* may be NULL or empty */
} wm_picture_mark;

typedef struct {
    const char *name;    /* of its vehicle; NULL if there is one route, which needs no legend */
    size_t first, count; /* rows of the picture's `values`, which are joined in order */
} wm_picture_route;

/* The columns of a timeline's `values`. */
enum { WM_TIMELINE_ARRIVAL, WM_TIMELINE_BEGIN, WM_TIMELINE_DEPARTURE, WM_TIMELINE_COLUMNS };

typedef struct wm_picture_routes {
    wm_picture_mark *marks;   /* one for each row of `values` */
    wm_picture_route *routes; /* in the order of their rows. Points on no route come after them all */
    size_t count;
    bool is_timeline; /* `values` holds times and not places, and each route is a bar along the x axis */
} wm_picture_routes;

enum { WM_ROUTE_COLOURS = 20 };

/* A route has the same colour in a picture and in GeoJSON. All are dark enough for white figures, and none is grey,
 * which is for unserved stops. */
static inline wm_colour wm_route_colour(size_t route)
{
    static const wm_colour colours[WM_ROUTE_COLOURS] = {
        {33, 102, 172}, {230, 110, 0},   {40, 145, 50},  {208, 35, 45}, {135, 80, 185}, {0, 155, 170},  {215, 70, 160},
        {135, 80, 45},  {150, 145, 0},   {25, 35, 115},  {0, 90, 70},   {125, 15, 60},  {70, 145, 240}, {240, 105, 100},
        {110, 170, 30}, {185, 115, 235}, {205, 145, 25}, {85, 20, 135}, {20, 175, 125}, {85, 90, 15}};
    return colours[route % WM_ROUTE_COLOURS];
}
