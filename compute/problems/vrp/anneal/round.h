/* A round of annealing: what its driver and the two devices share.
 *
 * The plan is split into groups of nearby routes, which are annealed apart for a set number of trials. A trial's random
 * numbers come from its group and its own number, so the result does not depend on how the work is shared out. */
#pragma once

#include "compute/problems/vrp/anneal/model.h"
#include "compute/run/run.h"

/* Trials work in single precision, eight or 32 places at a time, on the tables below. Every limit there is a little
 * wider than the real one, and a trial that would be accepted is first driven exactly. Times count from an origin of
 * their own, to keep their digits. */
#define WM_NO_LIMIT 1e25F
#define WM_NO_WAY 1e30F

/* A row of the day. */
typedef struct {
    float x, y, z;
    float load[WM_LOAD_KINDS];
    float earliest, latest, service;
    float remoteness; /* from the nearest depot */
    float prize;      /* of a root: the sum over its shipment's optional stops */
    int32_t required; /* of a root: how many of its shipment's stops are */
    int32_t skills, after, root, next_in_shipment;
    float pickup[WM_LOAD_KINDS];
    int32_t followers; /* the stops whose `after` it is */
} wm_site;

/* A type of vehicle. */
typedef struct {
    float distance_cost, fixed_cost, time_cost;
    float capacity[WM_LOAD_KINDS];
    float earliest, latest, max_duration, max_distance;
    float break_duration, break_earliest, break_latest;
    int32_t start, end, max_stops;
} wm_vehicle;

/* A cell of a matrix, with both directions together: between its row's stop and its column's. */
typedef struct __attribute__((aligned(16))) {
    float to_row, from_row, time_to_row, time_from_row;
} wm_two_ways;

typedef struct {
    const wm_site *sites;
    const wm_vehicle *vehicles;
    const wm_two_ways *matrix; /* or NULL */
    const int32_t *neighbours; /* so many for each row, nearest first */
    int neighbours_each;
    bool has_forbidden_ways; /* the matrix makes them only very long, so a trial may use one and then replace it */
    float pace;
    float units, half_unit, unit; /* to round: multiply by the first, add the second, cut, and multiply by the third */
} wm_vrp_tables;

/* A route is a run of cells in these columns: one for its start, one for each stop, and one for its end. The figures
 * for the way from one cell to the next are in the first of them. */
enum wm_cell_column {
    WM_LEG,
    WM_X,
    WM_Y,
    WM_Z,
    WM_TRAVEL,    /* the leg's time, where it comes from a matrix */
    WM_DEPARTURE, /* the earliest, with no break */
    WM_DEADLINE,  /* the latest arrival at the next cell that keeps all later windows */
    WM_BUSY,      /* the time from the start to the departure, less any waiting */
    WM_ABOARD,    /* on leaving, in a column for each kind of load */
    WM_CELL_COLUMNS = WM_ABOARD + WM_LOAD_KINDS
};

WM_SHARED bool wm_uses_column(unsigned uses, int column)
{
    switch (column) {
    case WM_LEG:
        return true;
    case WM_X:
    case WM_Y:
        return !(uses & WM_USES_MATRIX);
    case WM_Z:
        return uses & WM_USES_GLOBE;
    case WM_TRAVEL:
        return (uses & WM_USES_MATRIX) && (uses & WM_USES_TIMES);
    case WM_DEPARTURE:
    case WM_DEADLINE:
    case WM_BUSY:
        return uses & WM_USES_TIMES;
    default:
        return (uses & WM_USES_PICKUPS) && (column == WM_ABOARD || (uses & WM_USES_MORE_LOADS));
    }
}

enum {
    WM_GROUP_SLOTS = 64, /* so that a set of a group's vehicles is one word */
    WM_SPARE_CELLS = 8,  /* after a route, for the CPU's vectors to run over */
    WM_PAIR_NOTES = 4,   /* floats for each cell of a pool, while places are sought for two joined stops */
    WM_GPU_TEAMS = 8,
};

/* A vehicle that a group may use. */
typedef struct {
    int32_t type, count, break_after;
    float distance;
    double cost, duration; /* exact; both 0 if it has no stops */
} wm_slot;

typedef struct {
    int32_t first, count;      /* of the round's `order`: its slots' stops in turn, and then its unserved ones */
    int32_t first_slot, slots; /* of the round's */
    int32_t first_cell;        /* two pools for its routes, and then one for each team's drafts */
    int32_t trials;
} wm_vrp_group;

/* The cells of each pool of a group of so many stops. */
WM_SHARED int wm_pool_cells(int stops)
{
    return 2 * stops + 10 * WM_GROUP_SLOTS;
}

/* How the trials of one round are made and judged. */
typedef struct {
    uint64_t seed;
    float temperature;
    bool is_building;    /* each trial then only finds a place for one unserved stop */
    bool raises_urgency; /* the longer that a required stop is unserved, the more it counts */
    bool has_prizes;
    bool drops_routes;   /* a trial may take a whole route apart */
    bool reverses;       /* or turn part of one round */
    float mean_stops;    /* of a route */
    float mean_shipment; /* the stops in a random stop's shipment */

    /* These guide the search, and are no part of a plan's cost. See search/guidance.h. */
    float surcharge;              /* on each unit of distance */
    float long_from, long_weight; /* a route pays this weight times the square of its duration beyond that */
} wm_annealing;

/* Its pointers are on the device. */
typedef struct {
    wm_vrp_model model;
    wm_vrp_tables tables;
    wm_annealing annealing;

    int group_count;
    const wm_vrp_group *groups;
    wm_slot *slots;      /* in and out */
    int32_t *order;      /* in and out */
    const int32_t *rank; /* of each row in `order` as it came, or -1 for a depot */
    int32_t *urgency;    /* of each row; in and out */

    /* Working memory. The first two are laid out as `order` is. */
    int32_t *whereabouts, *unserved;
    int32_t *cell_rows;
    float *columns[WM_CELL_COLUMNS]; /* those that the model uses */
    float *pair_notes;
} wm_vrp_round;

typedef struct {
    wm_status (*anneal)(wm_run *run, const wm_vrp_round *round, double work_s, wm_error *err);
    int teams;       /* that work on one group at once */
    int most_trials; /* in a round, so that it ends in a fraction of a second */
} wm_vrp_ops;

WM_SIMD_DECLARE(wm_vrp_ops, wm_vrp_loads_cpu);
WM_SIMD_DECLARE(wm_vrp_ops, wm_vrp_windows_cpu);
WM_SIMD_DECLARE(wm_vrp_ops, wm_vrp_anything_cpu);
extern const wm_vrp_ops wm_vrp_loads_cuda, wm_vrp_anything_cuda;

/* The most that the builds for loads and for windows can cope with. */
enum { WM_LOADS_ONLY = WM_USES_ROUNDING, WM_WINDOWS_ONLY = WM_USES_ROUNDING | WM_USES_TIMES };
