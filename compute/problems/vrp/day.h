/* A fleet's day as the request describes it, checked, in the request's own numbers. `input/` makes it, `search/` plans
 * it with the simulated annealing of `anneal/`, and `output/` checks the plan against it. */
#pragma once

#include "compute/routing/metric.h"

enum {
    WM_LOAD_KINDS = 3, /* load, load_2 and load_3 */
    WM_NO_STOP = -1,
    WM_NO_BREAK = -1,
};

/* A limit may be passed by this part of itself, so that loads of 0.1 and 0.2 fit in 0.3. */
#define WM_LIMIT_TOLERANCE 1e-9

/* A row of `stops`. No number is negative, and none is 1e15 or more but for INFINITY, which means no limit. */
typedef struct {
    double load[WM_LOAD_KINDS]; /* unloaded here; it came from the vehicle's start, or from `after` */
    double pickup[WM_LOAD_KINDS];
    double service, earliest, latest;
    double prize;   /* INFINITY if the stop is required */
    int32_t skills; /* a row of the day's `has_skills` */
    bool is_depot;  /* then only the coordinates matter: its hours are in its vehicles' shifts */

    /* Stops that `after` joins make a shipment, which is a tree. Its `root` has no `after`, and begins a list of all
     * its stops in which each comes later than its `after`. A stop on its own is its own root. */
    int32_t after, root, next_in_shipment; /* rows, or WM_NO_STOP */
} wm_vrp_stop;

static inline int wm_shipment_size(const wm_vrp_stop *stops, int root)
{
    int size = 0;
    for (int row = root; row != WM_NO_STOP; row = stops[row].next_in_shipment)
        size++;
    return size;
}

/* A row of `fleet`: vehicles that are alike. */
typedef struct {
    const char *name; /* several are called NAME-1, NAME-2 and so on */
    bool is_numbered; /* whether they are: false only if the request gave a count of 1 */
    int32_t count;    /* from 0 to the number of rows of `stops`, since no more could be used */
    int32_t start;    /* a row of `stops` */
    int32_t end;      /* likewise, or WM_NO_STOP for anywhere */
    int32_t max_stops;
    double capacity[WM_LOAD_KINDS];
    double earliest; /* the later of the shift's and the start's */
    double latest;   /* the earlier of the shift's and the end's */
    double max_duration, max_distance;
    double break_duration, break_earliest, break_latest; /* 0, 0 and INFINITY if there is no break */
    double fixed_cost, distance_cost, time_cost;
} wm_vehicle_type;

typedef struct {
    int rows; /* of `stops`, depots included */
    const wm_vrp_stop *stops;
    wm_texts names; /* one for each row, of which some may be empty; or none */

    int type_count; /* at least 1 */
    const wm_vehicle_type *types;

    /* has_skills[stop.skills * type_count + type] is whether that type has all the stop's skills. Row 0 is for stops
     * that need none. */
    int skill_sets;
    const uint8_t *has_skills;

    /* The coordinates as wm_metric_distance takes them, with the latitude first on the globe. NULL if there are none.
     */
    const wm_point *points;
    wm_metric metric; /* WM_STRAIGHT with any rounding, or WM_HAVERSINE */

    /* Matrices with a row for each origin. Their diagonals are unused. A way is forbidden unless its cell in each is
     * below WM_FORBIDDEN_FROM, which NaN is not. */
    const double *distances; /* NULL if they come from `points` */
    const double *durations; /* NULL if they are `pace` times the distances; otherwise there are `distances` too */
    double pace;

    /* For each row of `has_skills`: the first of its skills that no vehicle has, or an empty span. */
    const wm_span *missing_skills;

    double balance;
    bool has_clock_times; /* some time was written as one, so times are minutes from midnight */
} wm_day;

/* How many of its rows are not depots. */
int wm_vrp_count_stops(const wm_day *day);

int wm_vrp_count_vehicles(const wm_day *day);

/* Empty if the row has no name. */
const char *wm_vrp_name_of(const wm_day *day, int32_t row);

/* Whether any stop has a load or a pickup of this kind. */
bool wm_vrp_carries(const wm_day *day, int kind);

/* Something that the required stops use up, and that each vehicle has only so much of. */
typedef struct {
    enum { WM_ROOM_FOR_LOADS, WM_ROOM_FOR_PICKUPS, WM_ROOM_FOR_STOPS } of;
    int kind; /* of load */
} wm_resource;

/* What one row needs of it, and all rows together. Depots and optional stops need none. Nor does a load that is
 * collected on the way, since its room can be used again. */
double wm_vrp_need_of(const wm_day *day, int32_t row, wm_resource resource);
double wm_vrp_total_need(const wm_day *day, wm_resource resource);

/* An upper bound on what the fleet has of it, if no more than `most_vehicles` are used. */
double wm_vrp_total_supply(const wm_day *day, wm_resource resource, int most_vehicles);

/* One vehicle's stops, which are `count` of the plan's, from `first`. */
typedef struct {
    int32_t type, first, count;
    int32_t break_after; /* so many of its stops; 0 is before leaving. Or WM_NO_BREAK */
} wm_vrp_route;

/* Who serves which stops, in what order. The times follow from that. */
typedef struct {
    int route_count;
    wm_vrp_route *routes; /* none is empty */
    int32_t *stops;       /* rows of the day */
} wm_vrp_plan;
