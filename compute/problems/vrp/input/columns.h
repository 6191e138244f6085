/* The columns of `stops` and `fleet`. The constants are their places in the two lists. */
#pragma once

#include "compute/core/field.h"
#include "compute/problems/vrp/day.h"

enum {
    WM_STOP_NAME,
    WM_STOP_LAT,
    WM_STOP_LON,
    WM_STOP_X,
    WM_STOP_Y,
    WM_STOP_LOAD,
    WM_STOP_PICKUP = WM_STOP_LOAD + WM_LOAD_KINDS,
    WM_STOP_AFTER = WM_STOP_PICKUP + WM_LOAD_KINDS,
    WM_STOP_SERVICE,
    WM_STOP_EARLIEST,
    WM_STOP_LATEST,
    WM_STOP_PRIZE,
    WM_STOP_SKILLS,
    WM_STOP_COLUMNS
};

enum {
    WM_FLEET_NAME,
    WM_FLEET_COUNT,
    WM_FLEET_START,
    WM_FLEET_END,
    WM_FLEET_CAPACITY,
    WM_FLEET_SKILLS = WM_FLEET_CAPACITY + WM_LOAD_KINDS,
    WM_FLEET_EARLIEST,
    WM_FLEET_LATEST,
    WM_FLEET_MAX_DURATION,
    WM_FLEET_MAX_DISTANCE,
    WM_FLEET_MAX_STOPS,
    WM_FLEET_BREAK_DURATION,
    WM_FLEET_BREAK_EARLIEST,
    WM_FLEET_BREAK_LATEST,
    WM_FLEET_FIXED_COST,
    WM_FLEET_DISTANCE_COST,
    WM_FLEET_TIME_COST,
    WM_FLEET_COLUMNS
};

extern const wm_field wm_vrp_stop_columns[WM_STOP_COLUMNS + 1], wm_vrp_fleet_columns[WM_FLEET_COLUMNS + 1];
