/* Follows one route from the day's own numbers: when it is where, with what aboard, and whether that breaks a rule. */
#pragma once

#include "compute/problems/vrp/day.h"

/* The rules that one route can break, in the order in which they are tested. A route that breaks only a later one has
 * come closer to serving its stops. */
typedef enum {
    WM_RULE_NONE,
    WM_RULE_SKILLS,
    WM_RULE_MAX_STOPS,
    WM_RULE_CAPACITY, /* and the next two: one for each kind of load */
    WM_RULE_CAPACITY_2,
    WM_RULE_CAPACITY_3,
    WM_RULE_FORBIDDEN_WAY,
    WM_RULE_MAX_DISTANCE,
    WM_RULE_WINDOW,
    WM_RULE_SHIFT,
    WM_RULE_MAX_DURATION,
    WM_RULE_BREAK,
} wm_route_rule;

typedef struct {
    wm_route_rule rule;
    double value, limit; /* for a rule that has figures */
    int32_t stop;        /* where a skill is lacking, a window is missed, or a forbidden way leads */
    int32_t from;        /* where that way begins */
} wm_breach;

typedef enum { WM_VISIT_START, WM_VISIT_STOP, WM_VISIT_BREAK, WM_VISIT_END } wm_visit_kind;

typedef struct {
    wm_visit_kind kind;
    int32_t stop; /* a row of the day; for a break, where it is taken */
    double arrival, begin, departure;
    double leg, travel;         /* the distance and the time from the visit before */
    double distance;            /* so far */
    double load[WM_LOAD_KINDS]; /* on leaving; at the end, what is brought back */
} wm_visit;

/* A route has a visit for each stop, and at most so many others. */
enum { WM_MOST_OTHER_VISITS = 3 };

typedef struct {
    wm_breach breach; /* the first rule that it breaks; the rest is then of no use */
    int32_t type, stop_count, visit_count;
    const wm_visit *visits;
    double distance, duration, cost;
} wm_timetable;

/* A day, and what following its routes needs beside it. */
typedef struct {
    const wm_day *day;
    double (*collected)[WM_LOAD_KINDS]; /* at each stop: its pickup, and the loads of the stops that come `after` it */
} wm_timetabler;

wm_status wm_timetabler_open(wm_timetabler *timetabler, const wm_day *day, wm_arena *arena, wm_error *err);

/* The route's stops are `route.count` of `stops`, from `route.first`. They must be whole shipments, with each stop
 * later than its `after`. The route ends as early as it can, and leaves as late as it can without ending later. */
wm_timetable wm_timetable_make(const wm_timetabler *timetabler, wm_vrp_route route, const int32_t *stops,
                               wm_visit *visits);

/* Between two different rows. INFINITY if that way is forbidden. */
double wm_vrp_way_length(const wm_day *day, int32_t from, int32_t to);

static inline bool wm_is_within_limit(double value, double limit)
{
    return value <= limit + limit * WM_LIMIT_TOLERANCE;
}

static inline bool wm_type_has_skills(const wm_day *day, int32_t type, int32_t stop)
{
    return day->has_skills[(size_t)day->stops[stop].skills * (size_t)day->type_count + (size_t)type];
}
