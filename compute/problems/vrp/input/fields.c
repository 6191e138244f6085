/* The request's fields. */
#include "compute/problems/vrp/input/columns.h"
#include "compute/problems/vrp/input/input.h"
#include "compute/problems/vrp/input/solomon.h"
#include "compute/problems/vrp/input/vrplib.h"
#include "compute/routing/places.h"

/* One list may have both a distance and a duration for each pair, and be sent as both fields. */
static const wm_field distance_pairs[] = {
    WM_PAIR_COLUMNS(0),
    {"distance", .kind = WM_REAL, .flags = WM_REQUIRED | WM_SOLE_VALUE | WM_MISSING,
     .spellings = WM_CHOICES("dist", "length", "km", "miles", "metres", "meters"), WM_AT_LEAST(0),
     .help = "its length, which serves both ways unless the way back is listed too"},
    {0},
};

static const wm_field duration_pairs[] = {
    WM_PAIR_COLUMNS(0),
    {"duration", .kind = WM_REAL, .flags = WM_REQUIRED | WM_SOLE_VALUE | WM_MISSING | WM_CLOCK_TIMES,
     .spellings = WM_CHOICES("time", "minutes", "seconds"), WM_AT_LEAST(0),
     .help = "the time that it takes, which serves both ways unless the way back is listed too"},
    {0},
};

enum { MATRIX_FLAGS = WM_MISSING | WM_MATRIX | WM_ROUTER_FILLS_BOTH };

const wm_field wm_vrp_inputs[] = {
    {WM_FIELD(wm_vrp_input, stops, WM_TABLE), .flags = WM_MAIN | WM_REQUIRED, .columns = wm_vrp_stop_columns,
     WM_READERS(&wm_vrplib_reader, &wm_solomon_reader),
     .help = "a row for each depot and stop, in which a blank cell is the default, and which needs no "
             "coordinates beside a matrix; or a VRPLIB or Solomon file"},
    {WM_FIELD(wm_vrp_input, vehicles, WM_INTEGER), WM_AT_LEAST(1),
     .help = "how many alike vehicles start and end at the first row of stops; by default as many as are useful"},
    {WM_FIELD(wm_vrp_input, capacity, WM_REAL), WM_AT_LEAST(0),
     .help = "the most load that each of those carries; by default there is no limit"},
    {WM_FIELD(wm_vrp_input, fleet, WM_TABLE), .columns = wm_vrp_fleet_columns,
     .help = "in place of vehicles and capacity, a row for each kind of vehicle"},
    {WM_FIELD(wm_vrp_input, distances, WM_ARRAY), .flags = MATRIX_FLAGS, .ranks = WM_RANK(2), .columns = distance_pairs,
     .help = "a matrix in the order of stops, with rows as origins; a missing cell, or 1e15 or more, forbids that way; "
             "a router's reply fills durations too; by default from the coordinates"},
    {WM_FIELD(wm_vrp_input, durations, WM_ARRAY), .flags = MATRIX_FLAGS, .ranks = WM_RANK(2), .columns = duration_pairs,
     .help = "likewise, the travel times, which serve as the distances too if there are none; by default from the "
             "distances and speed"},
    {WM_FIELD(wm_vrp_input, speed, WM_REAL), WM_RANGE(1e-6, 1e12),
     .help =
         "the distance for each unit of time, by default 1; with latitudes it is in km/h, times are minutes, and it "
         "is required if there are times and no durations"},
    {WM_FIELD(wm_vrp_input, rounding, WM_TEXT), WM_PRESET(0), .choices = WM_CHOICES("none", "nearest", "tenths"),
     .help = "of each distance from x and y; tenths cuts it down to one decimal; for a VRPLIB or Solomon file the "
             "default is tenths with time windows, and otherwise nearest"},
    {WM_FIELD(wm_vrp_input, balance, WM_REAL), WM_PRESET(0), WM_RANGE(0, 1e12),
     .help = "adds this much cost for each unit of the longest route's duration"},
    {WM_FIELD(wm_vrp_input, unserved, WM_TEXT), WM_PRESET(WM_UNSERVED_FAILS), .choices = WM_CHOICES("fail", "allow"),
     .help = "if a required stop is left out, the job fails; with allow it serves as many as it can, and warns"},
    {WM_FIELD(wm_vrp_input, effort, WM_REAL), WM_ABOVE(0), WM_AT_MOST(1e6),
     .help = "multiplies the budget of work; by default 1, or unlimited with a time_limit"},
    {WM_FIELD(wm_vrp_input, time_limit, WM_REAL), WM_ABOVE(0), .unit = "s",
     .help = "stop then, with the best plan so far"},
    {WM_FIELD(wm_vrp_input, seed, WM_INTEGER), WM_PRESET(0), WM_AT_LEAST(0), .help = "for the search's random changes"},
    {WM_FIELD(wm_vrp_input, stop_lines, WM_ARRAY), .flags = WM_HIDDEN, .ranks = WM_RANK(1), .dtype = WM_INT64},
    {WM_FIELD(wm_vrp_input, fleet_lines, WM_ARRAY), .flags = WM_HIDDEN, .ranks = WM_RANK(1), .dtype = WM_INT64},
    {WM_FIELD(wm_vrp_input, has_clock_times, WM_BOOLEAN), .flags = WM_HIDDEN},
    {WM_FIELD(wm_vrp_input, unused_columns, WM_TEXTS), .flags = WM_HIDDEN},
    {WM_FIELD(wm_vrp_input, file_fleet, WM_TABLE), .flags = WM_HIDDEN},
    {WM_FIELD(wm_vrp_input, file_depots, WM_ARRAY), .flags = WM_HIDDEN, .ranks = WM_RANK(1), .dtype = WM_INT64},
    {0},
};
