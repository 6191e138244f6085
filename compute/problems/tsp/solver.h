/* Solving an instance that is too large for dynamic programming: the lower bound, the heuristic and then the proof. */
#pragma once

#include "compute/problems/tsp/progress.h"

enum { WM_ALWAYS_PROVEN_CITIES = 30, WM_MOST_SEARCHED_CITIES = 2000 };

typedef struct {
    enum wm_method { WM_AUTO, WM_EXACT, WM_HEURISTIC } method;
    double effort; /* INFINITY leaves only the time limit */
    uint64_t seed;
} wm_plan;

typedef struct {
    int32_t *order; /* the caller's: a place for each city */
    double length;  /* INFINITY if no route was found */
    double bound;
    bool proven; /* that no route is shorter; or, if none was found, that there is none */
    int64_t nodes;
} wm_tsp_route;

/* Lists a route for a checkpoint. */
static inline void wm_tsp_route_list(wm_tsp_route *route, const wm_cities *cities, wm_state_pass *pass)
{
    WM_STATE_VALUE(pass, route->length);
    WM_STATE_VALUE(pass, route->bound);
    WM_STATE_VALUE(pass, route->proven);
    WM_STATE_VALUE(pass, route->nodes);
    if (route->length < INFINITY)
        wm_state_host(pass, route->order, (size_t)cities->count * sizeof *route->order);
}

static inline bool wm_plan_searches(wm_plan plan, const wm_cities *cities)
{
    return plan.method != WM_HEURISTIC && cities->count <= WM_MOST_SEARCHED_CITIES;
}

/* The most edges that may be left for a search to start. With more, `auto` could not hope for a proof within its
 * budget. */
static inline int wm_plan_most_edges(wm_plan plan, const wm_cities *cities)
{
    return plan.method == WM_EXACT ? WM_MOST_EDGES - 1 : 4000 + 8 * cities->count;
}

/* `route` holds a route to beat, or a length of INFINITY. Coordinates must be in the order of wm_kd_order. If the run
 * is resuming, this restores the innermost stage of its checkpoint. */
wm_status wm_solver_run(wm_tsp_progress *progress, const wm_cities *cities, wm_plan plan, wm_tsp_route *route,
                        wm_error *err);
