/* The result: a plan that has been checked against every rule, as tables and a map. Nothing here includes `search/`, so
 * that a fault there cannot hide itself. */
#pragma once

#include "compute/problems/vrp/day.h"
#include "compute/run/problem.h"

typedef struct {
    wm_value plan, routes, unserved, cost, distance, vehicles_used, timed_out;

    /* Hidden, for the map, and absent without coordinates: those of the depots and then of the unserved stops. */
    wm_value off_route_places, depot_names;
} wm_vrp_output;

extern const wm_field wm_vrp_outputs[];

/* Fails with WM_NO_PLAN, naming them, if some required stops are sure to be left out of every plan. It is quick, and
 * saves a search that could only fail. */
wm_status wm_vrp_refuse_hopeless(wm_run *run, const wm_day *day, wm_error *err);

/* Fills all of `out` but `timed_out`. Fails with WM_INTERNAL if the plan breaks a rule. If it leaves out a required
 * stop, this fails with WM_NO_PLAN, or with `allow_unserved` gives the warning `unserved`. `is_proven` says that no
 * plan serves more. */
wm_status wm_vrp_report(wm_run *run, const wm_day *day, const wm_vrp_plan *plan, bool allow_unserved, bool is_proven,
                        wm_vrp_output *out, wm_error *err);

/* The most that either of those allocates, the result included. */
double wm_vrp_output_bytes(const wm_day *day);

wm_status wm_vrp_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena, wm_error *err);
