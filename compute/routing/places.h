/* The tables that describe where a route may go: a list of places, or a list of pairs with the distance between them.
 */
#pragma once

#include "compute/core/field.h"

/* The first two forms of a table of places. */
enum { WM_ON_GLOBE = 1 << 0, WM_ON_PLANE = 1 << 1 };

// clang-format off
/* Declares the columns lat, lon, x and y. */
#define WM_COORDINATE_COLUMNS(more_flags, x_help, y_help) \
    {"lat", .kind = WM_REAL, .flags = WM_REQUIRED | (more_flags), .forms = WM_ON_GLOBE, \
     .spellings = WM_CHOICES("latitude"), WM_RANGE(-90, 90), .hemispheres = "NS", .unit = "degrees", \
     .help = "north of the equator"}, \
    {"lon", .kind = WM_REAL, .flags = WM_REQUIRED | (more_flags), .forms = WM_ON_GLOBE, \
     .spellings = WM_CHOICES("longitude", "lng", "long"), WM_RANGE(-360, 360), .hemispheres = "EW", \
     .unit = "degrees", .help = "east of Greenwich"}, \
    {"x", .kind = WM_REAL, .flags = WM_REQUIRED | (more_flags), .forms = WM_ON_PLANE, \
     .spellings = WM_CHOICES("easting", "xcoord"), WM_RANGE(-1e12, 1e12), .help = (x_help)}, \
    {"y", .kind = WM_REAL, .flags = WM_REQUIRED | WM_SAME_UNIT | (more_flags), .forms = WM_ON_PLANE, \
     .spellings = WM_CHOICES("northing", "ycoord"), WM_RANGE(-1e12, 1e12), .help = (y_help)}

/* Declares the columns from and to of a list of pairs. */
#define WM_PAIR_COLUMNS(form) \
    {"from", .kind = WM_TEXT, .flags = WM_REQUIRED, .forms = (form), \
     .spellings = WM_CHOICES("origin", "source", "src", "start", "inputid"), .help = "where a way begins"}, \
    {"to", .kind = WM_TEXT, .flags = WM_REQUIRED, .forms = (form), \
     .spellings = WM_CHOICES("destination", "dest", "dst", "target", "end"), .help = "where it ends"}
// clang-format on

extern const wm_field wm_place_columns[], wm_place_or_pair_columns[];

/* A table's column `name`; or no texts if it has none, or they are all blank. */
wm_texts wm_places_names(const wm_table *table);

/* Turns a reading's table of places into an array with a row for each, labelled with their names. With latitudes it has
 * the latitude first, and `on_globe` is set. If that was set already, `x` is taken for the longitude. */
wm_status wm_places_to_array(wm_reading *reading, bool *on_globe, wm_arena *arena, wm_error *err);

/* Names `count` places by numbers that count up from `first`. */
wm_status wm_places_number(size_t first, size_t count, wm_texts *names, wm_arena *arena, wm_error *err);

/* If a CSV file's three columns begin with one that numbers the rows, makes that the labels. */
wm_status wm_places_take_numbering(wm_reading *reading, wm_arena *arena, wm_error *err);

/* Turns a reading that picks a place by its name into the place's index. A number is an index already, unless it could
 * only be a name. `names` may be empty. */
wm_status wm_places_look_up(wm_reading *pick, wm_texts names, wm_error *err);
