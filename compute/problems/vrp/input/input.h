/* The request's fields, and the day that they describe. */
#pragma once

#include "compute/problems/vrp/day.h"
#include "compute/run/problem.h"

enum { WM_VRP_MOST_STOPS = 100000, WM_VRP_MOST_MATRIX_ROWS = 10000, WM_VRP_MOST_TYPES = 10000 };

enum { WM_UNSERVED_FAILS, WM_UNSERVED_ALLOWED };

typedef struct {
    wm_value stops, vehicles, capacity, fleet, distances, durations, speed, rounding, balance, unserved, effort,
        time_limit, seed;

    /* Hidden. `adopt` keeps here what the readers found that a table cannot hold. */
    wm_value stop_lines, fleet_lines; /* for each row, its number in messages */
    wm_value has_clock_times;
    wm_value unused_columns; /* a field's name and a list of its headers, for each field that has some */
    wm_value file_fleet;     /* a VRPLIB file's own table like `fleet`, which `vehicles` and `capacity` override */
    wm_value file_depots; /* the rows that such a file makes depots, with any fleet; the first is the default start */
} wm_vrp_input;

extern const wm_field wm_vrp_inputs[];

wm_status wm_vrp_adopt(wm_readings *readings, wm_arena *arena, wm_error *err);

/* Checks all that the field table cannot, and makes the day, which points into the input. It does not change the input.
 */
wm_status wm_vrp_read_day(const wm_vrp_input *in, wm_day *day, wm_arena *arena, wm_error *err);

/* The most that the input and wm_vrp_read_day's allocations take, each. */
double wm_vrp_input_bytes(const wm_vrp_input *in);
double wm_vrp_day_bytes(const wm_day *day);

/* Gives the warnings about the input, such as `unused_column`. */
wm_status wm_vrp_warn_of_input(wm_run *run, const wm_vrp_input *in, const wm_day *day, wm_error *err);
