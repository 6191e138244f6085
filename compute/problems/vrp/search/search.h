/* Finds a plan for a day. */
#pragma once

#include "compute/problems/vrp/day.h"
#include "compute/run/run.h"

typedef struct {
    double effort, time_limit_s; /* either may be INFINITY */
    uint64_t seed;
    bool must_serve_all; /* a plan that leaves a required stop out is of no use, however cheap */
} wm_vrp_budget;

typedef struct {
    wm_vrp_plan plan;
    bool is_proven, timed_out;
} wm_vrp_found;

/* Whether the day is so small that every plan is tried. */
bool wm_vrp_is_tiny(const wm_day *day);

/* Adds the search's bytes to `cost`, and sets its times. */
void wm_vrp_estimate(const wm_day *day, wm_vrp_budget budget, wm_cost *cost);

wm_status wm_vrp_search(wm_run *run, const wm_day *day, wm_vrp_budget budget, wm_vrp_found *found, wm_error *err);
