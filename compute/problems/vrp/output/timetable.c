#include "compute/problems/vrp/output/timetable.h"

#include "compute/core/sum.h"

#include <float.h>

/* A route as it is being followed. */
typedef struct {
    const wm_day *day;
    const wm_vehicle_type *vehicle;
    wm_visit *visits;
    int count;
    int start; /* which visit that is: the second if the break comes before leaving */
    bool has_break;
    wm_breach breach;
} journey;

/* When a visit may begin, and how long it takes. */
typedef struct {
    double earliest, latest, service;
} window;

wm_status wm_timetabler_open(wm_timetabler *timetabler, const wm_day *day, wm_arena *arena, wm_error *err)
{
    double(*collected)[WM_LOAD_KINDS] = wm_arena_zeros(arena, (size_t)day->rows, sizeof *collected, err);
    if (!collected)
        return WM_UNAVAILABLE;
    for (int row = 0; row < day->rows; row++) {
        const wm_vrp_stop *stop = &day->stops[row];
        for (int kind = 0; kind < WM_LOAD_KINDS && !stop->is_depot; kind++) {
            collected[row][kind] += stop->pickup[kind];
            if (stop->after != WM_NO_STOP)
                collected[stop->after][kind] += stop->load[kind];
        }
    }
    *timetabler = (wm_timetabler){day, collected};
    return WM_OK;
}

static size_t cell_of(const wm_day *day, int32_t from, int32_t to)
{
    return (size_t)from * (size_t)day->rows + (size_t)to;
}

double wm_vrp_way_length(const wm_day *day, int32_t from, int32_t to)
{
    if (!day->distances)
        return wm_metric_distance(day->metric, day->points[from], day->points[to]);
    const size_t cell = cell_of(day, from, to);
    const bool is_allowed =
        day->distances[cell] < WM_FORBIDDEN_FROM && (!day->durations || day->durations[cell] < WM_FORBIDDEN_FROM);
    return is_allowed ? day->distances[cell] : INFINITY;
}

/* Keeps the breach of the earliest rule, and of those the first along the route. */
static void note(journey *j, wm_breach breach)
{
    if (j->breach.rule == WM_RULE_NONE || breach.rule < j->breach.rule)
        j->breach = breach;
}

static void hold_to(journey *j, wm_route_rule rule, double value, double limit, int32_t stop)
{
    if (!wm_is_within_limit(value, limit))
        note(j, (wm_breach){rule, value, limit, stop});
}

static void list_visits(journey *j, wm_vrp_route route, const int32_t *stops)
{
    if (route.break_after == 0)
        j->visits[j->count++] = (wm_visit){WM_VISIT_BREAK, j->vehicle->start};
    j->start = j->count;
    j->visits[j->count++] = (wm_visit){WM_VISIT_START, j->vehicle->start};
    for (int i = 0; i < route.count; i++) {
        const int32_t stop = stops[route.first + i];
        if (!wm_type_has_skills(j->day, route.type, stop))
            note(j, (wm_breach){WM_RULE_SKILLS, .stop = stop});
        j->visits[j->count++] = (wm_visit){WM_VISIT_STOP, stop};
        if (route.break_after == i + 1)
            j->visits[j->count++] = (wm_visit){WM_VISIT_BREAK, stop};
    }
    if (j->vehicle->end != WM_NO_STOP)
        j->visits[j->count++] = (wm_visit){WM_VISIT_END, j->vehicle->end};
    hold_to(j, WM_RULE_MAX_STOPS, route.count, j->vehicle->max_stops, WM_NO_STOP);
}

/* The sum is compensated, so that a vehicle that has delivered everything shows a load of 0. */
static void weigh(journey *j, const wm_timetabler *timetabler, int kind)
{
    wm_sum aboard = {0};
    for (const wm_visit *v = j->visits; v < j->visits + j->count; v++)
        if (v->kind == WM_VISIT_STOP && j->day->stops[v->stop].after == WM_NO_STOP)
            wm_sum_add(&aboard, j->day->stops[v->stop].load[kind]);
    double most = 0;
    for (wm_visit *v = j->visits; v < j->visits + j->count; v++) {
        if (v->kind == WM_VISIT_STOP) {
            wm_sum_add(&aboard, -j->day->stops[v->stop].load[kind]);
            wm_sum_add(&aboard, timetabler->collected[v->stop][kind]);
        }
        const double load = wm_sum_value(aboard); /* `collected` was rounded, which may leave a trace */
        v->load[kind] = load > most * 4 * DBL_EPSILON ? load : 0;
        most = fmax(most, load);
    }
    hold_to(j, (wm_route_rule)(WM_RULE_CAPACITY + kind), most, j->vehicle->capacity[kind], WM_NO_STOP);
}

static void measure(journey *j)
{
    const wm_day *day = j->day;
    for (wm_visit *v = j->visits + j->start + 1; v < j->visits + j->count; v++) {
        const int32_t from = v[-1].stop;
        if (v->kind != WM_VISIT_BREAK) {
            v->leg = wm_vrp_way_length(day, from, v->stop);
            v->travel = day->durations ? day->durations[cell_of(day, from, v->stop)] : day->pace * v->leg;
        }
        if (v->leg == INFINITY)
            note(j, (wm_breach){WM_RULE_FORBIDDEN_WAY, .stop = v->stop, .from = from});
        v->distance = v[-1].distance + v->leg;
    }
    hold_to(j, WM_RULE_MAX_DISTANCE, j->visits[j->count - 1].distance, j->vehicle->max_distance, WM_NO_STOP);
}

static window window_of(const journey *j, const wm_visit *v)
{
    const wm_vrp_stop *stop = &j->day->stops[v->stop];
    if (v->kind == WM_VISIT_STOP)
        return (window){stop->earliest, stop->latest, stop->service};
    if (v->kind == WM_VISIT_BREAK)
        return (window){j->vehicle->break_earliest, j->vehicle->break_latest, j->vehicle->break_duration};
    return (window){0, INFINITY, 0};
}

/* For a vehicle that could leave at `ready`: how much later it does leave, and how long it is then away. Leaving later
 * uses up the time that it would have spent waiting, until that is gone or a window would be missed. */
static double delay_start(const journey *j, double ready, double *duration)
{
    double busy = 0, waiting = 0, most_delay = INFINITY;
    for (const wm_visit *v = j->visits + j->start + 1; v < j->visits + j->count; v++) {
        const window w = window_of(j, v);
        busy += v->travel;
        waiting = fmax(waiting, (w.earliest - ready) - busy);
        most_delay = fmin(most_delay, (w.latest - ready) - busy);
        busy += w.service;
    }
    const double delay = fmax(fmin(waiting, most_delay), 0);
    *duration = busy + (waiting - delay);
    return delay;
}

static void set_times(wm_visit *v, double arrival, double begin, double service)
{
    v->arrival = arrival;
    v->begin = begin;
    v->departure = begin + service;
}

/* Returns the route's duration. */
static double schedule(journey *j)
{
    const wm_vehicle_type *vehicle = j->vehicle;
    const double first_break = fmax(vehicle->earliest, vehicle->break_earliest);
    const double ready = j->start > 0 ? first_break + vehicle->break_duration : vehicle->earliest;
    double duration;
    const double leave = ready + delay_start(j, ready, &duration);
    if (j->start > 0) { /* the break is taken as near to leaving as its window allows */
        const double begin = fmax(first_break, fmin(leave - vehicle->break_duration, vehicle->break_latest));
        set_times(j->visits, begin, begin, vehicle->break_duration);
    }
    set_times(&j->visits[j->start], leave, leave, 0);
    for (wm_visit *v = j->visits + j->start + 1; v < j->visits + j->count; v++) {
        const window w = window_of(j, v);
        const double arrival = v[-1].departure + v->travel;
        set_times(v, arrival, fmax(arrival, w.earliest), w.service);
    }
    return duration;
}

static void check_times(journey *j, double duration)
{
    const wm_vehicle_type *vehicle = j->vehicle;
    for (const wm_visit *v = j->visits; v < j->visits + j->count; v++)
        hold_to(j, v->kind == WM_VISIT_BREAK ? WM_RULE_BREAK : WM_RULE_WINDOW, v->begin, window_of(j, v).latest,
                v->stop);
    const double end = j->visits[j->count - 1].departure;
    hold_to(j, WM_RULE_SHIFT, end, vehicle->latest, WM_NO_STOP);
    hold_to(j, WM_RULE_MAX_DURATION, duration, vehicle->max_duration, WM_NO_STOP);
    /* A route that ends just as the break's window closes may have one or not. */
    if (j->has_break ? end < vehicle->break_latest * (1 - WM_LIMIT_TOLERANCE)
                     : !wm_is_within_limit(end, vehicle->break_latest))
        note(j, (wm_breach){WM_RULE_BREAK, end, vehicle->break_latest, WM_NO_STOP});
}

wm_timetable wm_timetable_make(const wm_timetabler *timetabler, wm_vrp_route route, const int32_t *stops,
                               wm_visit *visits)
{
    const wm_vehicle_type *vehicle = &timetabler->day->types[route.type];
    journey j = {timetabler->day, vehicle, visits, .has_break = route.break_after != WM_NO_BREAK};
    list_visits(&j, route, stops);
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++)
        weigh(&j, timetabler, kind);
    measure(&j);
    wm_timetable made = {j.breach, route.type, route.count, j.count, visits, visits[j.count - 1].distance};
    if (j.breach.rule != WM_RULE_NONE)
        return made;
    made.duration = schedule(&j);
    check_times(&j, made.duration);
    made.breach = j.breach;
    made.cost = vehicle->fixed_cost + vehicle->distance_cost * made.distance + vehicle->time_cost * made.duration;
    return made;
}
