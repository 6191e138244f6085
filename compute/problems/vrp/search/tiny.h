/* The best of all plans for a day of a few stops. */
#pragma once

#include "compute/problems/vrp/anneal/model.h"
#include "compute/run/run.h"

enum { WM_TINY_STOPS = 8, WM_TINY_TYPES = 500 };

/* The plan's arrays must have room for a route for each stop. */
wm_status wm_solve_tiny_day(wm_run *run, const wm_vrp_model *model, double balance, wm_vrp_plan *plan, wm_error *err);

double wm_tiny_day_bytes(int types);
double wm_tiny_day_s(const wm_day *day);
