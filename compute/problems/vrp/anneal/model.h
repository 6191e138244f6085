/* The day as the search sees it on either device, and the exact test of a route, in double precision. */
#pragma once

#include "compute/problems/vrp/day.h"

/* What a day makes use of. The search skips the code for the rest. */
enum {
    WM_USES_ROUNDING = 1 << 0,
    WM_USES_GLOBE = 1 << 1,
    WM_USES_MATRIX = 1 << 2,
    WM_USES_OPEN_ENDS = 1 << 3,
    WM_USES_MORE_LOADS = 1 << 4, /* than the first kind */
    WM_USES_LIMITS = 1 << 5,     /* skills, max_stops or max_distance */
    WM_USES_TIMES = 1 << 6,
    WM_USES_DURATIONS = 1 << 7, /* they have a limit or a cost, or there are breaks. It implies times */
    WM_USES_BREAKS = 1 << 8,
    WM_USES_PICKUPS = 1 << 9,    /* a load may grow along a route */
    WM_USES_SHIPMENTS = 1 << 10, /* of several stops. It implies pickups */
    WM_USES_ANYTHING = (1 << 11) - 1,
};

/* What a stop does to a vehicle's load, given that its whole shipment is on the route. */
typedef struct {
    double from_start[WM_LOAD_KINDS]; /* is unloaded */
    double collected[WM_LOAD_KINDS];  /* is loaded, less what is unloaded of that which was collected earlier */
} wm_cargo;

typedef struct {
    unsigned uses;
    int rows, type_count;
    const wm_vrp_stop *stops;
    const wm_cargo *cargo;
    const wm_vehicle_type *types;
    const uint8_t *has_skills;
    const wm_point *places; /* as wm_metric_place gives them; NULL with a matrix */
    wm_metric metric;
    const double *distances, *durations;
    double pace;
} wm_vrp_model;

typedef struct {
    double distance, time; /* both INFINITY if it is forbidden */
} wm_way;

/* `to` may be WM_NO_STOP, where an open route ends. */
WM_SHARED wm_way wm_way_between(const wm_vrp_model *model, int from, int to)
{
    wm_way way = {0, 0};
    if (to == WM_NO_STOP || to == from)
        return way;
    if (model->places) {
        const wm_point a = model->places[from], b = model->places[to];
        way.distance = wm_metric_round(model->metric, wm_metric_reach(model->metric, a.x - b.x, a.y - b.y, a.z - b.z));
        way.time = way.distance * model->pace;
        return way;
    }
    const size_t cell = (size_t)from * (size_t)model->rows + (size_t)to;
    const double distance = model->distances[cell], time = model->durations ? model->durations[cell] : 0;
    const bool allowed = distance < WM_FORBIDDEN_FROM && time < WM_FORBIDDEN_FROM;
    way.distance = allowed ? distance : INFINITY;
    way.time = !allowed ? INFINITY : model->durations ? time : distance * model->pace;
    return way;
}

WM_SHARED bool wm_has_skills(const wm_vrp_model *model, int type, int skills)
{
    return model->has_skills[(size_t)skills * (size_t)model->type_count + (size_t)type];
}

/* Half the tolerance, so that the audit, which adds in another order, always agrees. */
WM_SHARED bool wm_is_within(double value, double limit)
{
    return value <= limit * (1 + WM_LIMIT_TOLERANCE / 2);
}

/* A vehicle part of the way along a route. It leaves as early as it may, and notes how much later it could have. */
typedef struct {
    int type, place, stops;
    bool is_legal, has_rested;
    double distance;
    double now, busy, leave_by; /* `busy` is the time since it left, less any waiting */
    double collected[WM_LOAD_KINDS], peak[WM_LOAD_KINDS];
    double duration, cost; /* once it has ended */
} wm_drive;

WM_SHARED wm_drive wm_drive_begin(const wm_vrp_model *model, int type)
{
    const wm_drive drive = {type, model->types[type].start,    0, true,    false,
                            0,    model->types[type].earliest, 0, INFINITY};
    return drive;
}

WM_SHARED void wm_drive_spend(wm_drive *d, double travel, double earliest, double latest, double service)
{
    const double arrival = d->now + travel, begin = WM_MAX(arrival, earliest), leave_by = latest - d->busy - travel;
    d->is_legal &= wm_is_within(begin, latest);
    d->leave_by = leave_by < d->leave_by ? leave_by : d->leave_by;
    d->now = begin + service;
    d->busy += travel + service;
}

/* In these, `uses` is the model's. A caller that knows some of it at compile time gets faster code. */
WM_SHARED wm_way wm_drive_to(const wm_vrp_model *model, unsigned uses, wm_drive *d, int row)
{
    const wm_vrp_stop *stop = model->stops + row;
    const wm_vehicle_type *type = model->types + d->type;
    const wm_way way = wm_way_between(model, d->place, row);
    d->place = row;
    d->stops++;
    d->distance += way.distance;
    if (uses & WM_USES_TIMES)
        wm_drive_spend(d, way.time, stop->earliest, stop->latest, stop->service);
    if (uses & WM_USES_LIMITS)
        d->is_legal &= d->stops <= type->max_stops && wm_has_skills(model, d->type, stop->skills);
    WM_UNROLL
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++) {
        if (kind > 0 && !(uses & WM_USES_MORE_LOADS))
            break;
        d->peak[kind] += model->cargo[row].from_start[kind]; /* it has been aboard all the way */
        if (uses & WM_USES_PICKUPS) {
            d->collected[kind] += model->cargo[row].collected[kind];
            d->peak[kind] = WM_MAX(d->peak[kind], d->collected[kind]);
        }
        d->is_legal &= wm_is_within(d->peak[kind], type->capacity[kind]);
    }
    return way;
}

WM_SHARED void wm_drive_rest(const wm_vrp_model *model, wm_drive *d)
{
    const wm_vehicle_type *type = model->types + d->type;
    wm_drive_spend(d, 0, type->break_earliest, type->break_latest, type->break_duration);
    d->has_rested = true;
    if (d->stops == 0) { /* the route has yet to begin */
        d->busy = 0;
        d->leave_by = INFINITY;
    }
}

WM_SHARED wm_way wm_drive_home(const wm_vrp_model *model, unsigned uses, wm_drive *d)
{
    const wm_vehicle_type *type = model->types + d->type;
    const wm_way way = wm_way_between(model, d->place, type->end);
    d->distance += way.distance;
    if (uses & WM_USES_TIMES) {
        wm_drive_spend(d, way.time, 0, type->latest, 0);
        d->duration = WM_MAX(d->busy, d->now - d->leave_by);
        d->is_legal &=
            wm_is_within(d->duration, type->max_duration) && d->has_rested != wm_is_within(d->now, type->break_latest);
    }
    d->is_legal &= d->distance < INFINITY && wm_is_within(d->distance, type->max_distance);
    d->cost = type->fixed_cost + type->distance_cost * d->distance + type->time_cost * d->duration;
    return way;
}

/* For the host. The model points into the day. */
unsigned wm_vrp_uses(const wm_day *day);
wm_status wm_vrp_make_model(const wm_day *day, wm_vrp_model *model, wm_arena *arena, wm_error *err);
