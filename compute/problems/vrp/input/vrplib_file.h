/* A VRPLIB file as it is read: its keywords, and its sections as numbered rows. */
#pragma once

#include "compute/problems/vrp/input/instance.h"
#include "compute/routing/tsplib_file.h"

enum wm_vrplib_setting {
    WM_VRPLIB_TYPE,
    WM_VRPLIB_DIMENSION,
    WM_VRPLIB_WEIGHT_TYPE,
    WM_VRPLIB_WEIGHT_FORMAT,
    WM_VRPLIB_SERVICE_TIME,
    WM_VRPLIB_VEHICLES,
    WM_VRPLIB_CAPACITY,
    WM_VRPLIB_DISTANCE,
    WM_VRPLIB_MAX_DISTANCE,
    WM_VRPLIB_MAX_DURATION,
    WM_VRPLIB_FIXED_COST,
    WM_VRPLIB_DISTANCE_COST,
};

enum wm_vrplib_section {
    /* These have a row for each node. */
    WM_VRPLIB_COORDINATES,
    WM_VRPLIB_DISPLAY,
    WM_VRPLIB_DEMANDS,
    WM_VRPLIB_LINEHAULS,
    WM_VRPLIB_BACKHAULS,
    WM_VRPLIB_WINDOWS,
    WM_VRPLIB_SERVICE_TIMES,
    WM_VRPLIB_PRIZES,
    WM_VRPLIB_RELEASE_TIMES,
    WM_VRPLIB_PAIRS,

    WM_VRPLIB_WEIGHTS,
    WM_VRPLIB_DEPOTS,

    /* These have one for each vehicle. */
    WM_VRPLIB_CAPACITIES,
    WM_VRPLIB_VEHICLE_DEPOTS,
    WM_VRPLIB_MAX_DISTANCES,
    WM_VRPLIB_MAX_DURATIONS,
    WM_VRPLIB_FIXED_COSTS,
    WM_VRPLIB_DISTANCE_COSTS,
    WM_VRPLIB_ALLOWED_CLIENTS,
    WM_VRPLIB_SECTION_COUNT
};

extern const wm_tsplib_keywords wm_vrplib_keywords;

typedef struct {
    wm_tsplib_file *file;
    wm_reading *reading;
    wm_arena *arena;
    wm_instance_table stops;
    size_t first_node; /* the number of the first: 1, or in some files 0 */
    wm_array depots;   /* int64 rows of `stops` */
} wm_vrplib;

#define wm_vrplib_refuse(err, ...) wm_fail(err, WM_INVALID_INPUT, "stops", __VA_ARGS__)

static inline bool wm_vrplib_has(const wm_vrplib *v, int section)
{
    return v->file->sections[section].data != NULL;
}

/* Reads a setting that is a number from 0. It is NaN if the file lacks it. */
wm_status wm_vrplib_number(const wm_vrplib *v, int setting, double *number, wm_error *err);

/* The row of `stops` that has this number in the section. */
wm_status wm_vrplib_node(const wm_vrplib *v, int section, double number, size_t *row, wm_error *err);

/* A section's values, as a matrix with a row for each of `count` nodes or vehicles, in the order of their numbers. Each
 * has from `least` to `most` values after its number. */
wm_status wm_vrplib_rows(const wm_vrplib *v, int section, size_t count, size_t least, size_t most, wm_array *rows,
                         wm_error *err);

/* Puts the first `width` values of those rows in the table's columns, from `column` on. */
wm_status wm_vrplib_fill(const wm_vrplib *v, const wm_array *rows, size_t width, wm_instance_table *table, int column,
                         wm_error *err);
