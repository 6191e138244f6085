/* The request's fields, and the day that they describe. */
#pragma once

#include "compute/problems/vrp/day.h"
#include "compute/run/problem.h"

enum { WM_VRP_MOST_STOPS = 100000, WM_VRP_MOST_MATRIX_ROWS = 10000, WM_VRP_MOST_TYPES = 10000 };

enum { WM_UNSERVED_FAILS, WM_UNSERVED_ALLOWED };

typedef struct {
    wm_value stops, vehicles, capacity, fleet, distances, durations, speed, rounding, balance, unserved, effort,
        time_limit, seed;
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
