#include "compute/problems/tsp/solver.h"

#include "compute/problems/tsp/cost_scale.h"
#include "compute/problems/tsp/local/greedy.h"
#include "compute/problems/tsp/local/improve.h"
#include "compute/problems/tsp/search/search.h"

#include <string.h>

/* Budgets at an effort of 1. The search's is in edges and vertices read. */
static const double KICKS_FOR_A_CITY = 1, SEARCH_WORK = 1e8, FIRST_TURN = 2e6, WORK_FOR_A_KICK = 1e5;

/* Costs in which a tour comes to less than this are too coarse to improve it by. */
static const int64_t LEAST_USEFUL_COST = (int64_t)1 << 30;

typedef struct {
    wm_watch *watch;
    wm_plan plan;
    wm_tsp_route *route;
    wm_graph graph;
    wm_nearest nearest;
    wm_bound_finder bound;
    wm_improver improver;
    wm_search search;
    int32_t *cycle, *order;
} solver;

static bool is_settled(const solver *s)
{
    return s->route->proven || s->watch->timed_out;
}

/* With no route yet, the costs are scaled to the longest that there could be. */
static void review(solver *s)
{
    wm_tsp_route *route = s->route;
    s->watch->length = route->length;
    route->proven |= route->length < INFINITY ? wm_bound_proves(s->watch->bound, route->length)
                                              : s->watch->bound > s->graph.space.scale.reference * (1 + 1e-9);
}

/* Takes `cycle` as the route if it is shorter. */
static void offer_cycle(solver *s)
{
    wm_graph_order_of(&s->graph, s->cycle, s->order);
    const double length = wm_cities_length(s->graph.cities, s->order);
    if (length < s->route->length) {
        memcpy(s->route->order, s->order, (size_t)s->graph.cities->count * sizeof *s->order);
        s->route->length = length;
    }
    review(s);
}

static wm_status kick(solver *s, double kicks, double fraction, wm_error *err)
{
    WM_TRY(wm_improver_kick(&s->improver, s->watch, kicks, fraction, err));
    WM_TRY(wm_improver_fetch(&s->improver, s->watch->run, s->cycle, err));
    offer_cycle(s);
    return WM_OK;
}

/* A route's own legs give the scale. Its input's largest entry would not do, since that may be a penalty. */
static void choose_cost_scale(solver *s)
{
    const wm_cities *cities = s->graph.cities;
    const double reference = s->route->length < INFINITY ? s->route->length : wm_cities_longest_route(cities);
    s->graph.space.scale = wm_cost_scale_for(cities, reference);
}

static bool is_too_coarse(const solver *s)
{
    const wm_cost_scale *scale = &s->graph.space.scale;
    return s->route->length < wm_cost_scale_length(scale, LEAST_USEFUL_COST) ||
           (s->route->length < WM_EXACT_BELOW && scale->reference >= WM_EXACT_BELOW);
}

/* The bound and the first descent; again, in finer costs, if the route turns out far shorter than the one before it. */
static wm_status descend(solver *s, double effort, bool from_route, wm_error *err)
{
    do {
        choose_cost_scale(s);
        WM_TRY(wm_bound_raise(&s->bound, s->watch, effort, err));
        if (from_route)
            wm_graph_cycle_of(&s->graph, s->route->order, s->cycle);
        else
            WM_TRY(wm_greedy_cycle(s->watch->run, &s->bound, s->cycle, err));
        WM_TRY(wm_improver_descend(&s->improver, s->watch, &s->bound, s->cycle, err));
        offer_cycle(s);
        from_route = false;
    } while (is_too_coarse(s) && !is_settled(s));
    return WM_OK;
}

static int64_t incumbent_of(solver *s)
{
    const int vertices = s->graph.space.vertices;
    if (s->route->length == INFINITY)
        return wm_cost_scale_ceiling(&s->graph.space.scale);
    int64_t cost = 0;
    wm_graph_cycle_of(&s->graph, s->route->order, s->cycle);
    for (int i = 0; i < vertices; i++) {
        const int u = s->cycle[i], v = s->cycle[(i + 1) % vertices];
        cost += wm_graph_is_fixed(&s->graph, u, v) ? 0 : wm_graph_cost(&s->graph, u, v);
    }
    return cost;
}

/* A proof needs the finest costs, so the penalties move to a scale made for the best route. The improver keeps its own.
 */
static wm_status start_search(solver *s, wm_error *err)
{
    const wm_cost_scale old = s->graph.space.scale;
    choose_cost_scale(s);
    const double ratio = wm_cost_scale_length(&old, 1 << 30) / wm_cost_scale_length(&s->graph.space.scale, 1 << 30);
    for (int v = 0; v <= s->graph.hub; v++)
        s->bound.penalty[v] =
            wm_penalty_within_range((int64_t)fmax(fmin((double)s->bound.penalty[v] * ratio, 1e18), -1e18));
    WM_TRY(wm_full_tree_build(&s->bound.tree, s->watch->run, s->bound.penalty, err));
    return wm_search_start(&s->search, s->watch, &s->bound.tree, incumbent_of(s), err);
}

/* Searches until its work comes to `work`, starting again whenever a better route calls for finer costs. */
static wm_status search_until(solver *s, double work, wm_error *err)
{
    wm_search *search = &s->search;
    for (;;) {
        const double length = s->route->length;
        if (length < INFINITY && !wm_cost_scale_can_prove(&s->graph.space.scale, s->graph.cities, length))
            WM_TRY(start_search(s, err));
        s->route->proven |= search->state == WM_SEARCH_ENDED;
        if (search->state != WM_SEARCH_UNDER_WAY || search->work >= work || is_settled(s))
            return WM_OK;
        bool found = false;
        WM_TRY(wm_search_step(search, s->watch, s->cycle, &found, err));
        if (found)
            offer_cycle(s);
        review(s);
        s->watch->fraction = fmax(s->watch->fraction, 0.3 + 0.7 * search->closed);
    }
}

/* The search and further kicks take turns that double, since a better tour cuts the search short. */
static wm_status search_and_kick(solver *s, wm_error *err)
{
    const wm_cities *cities = s->graph.cities;
    const bool to_proof = s->plan.method == WM_EXACT || cities->count <= WM_ALWAYS_PROVEN_CITIES;
    const bool endless = to_proof || s->plan.effort == INFINITY;
    const double budget = endless ? INFINITY : SEARCH_WORK * s->plan.effort;
    WM_TRY(wm_search_open(&s->search, s->watch->run, &s->graph, wm_plan_most_edges(s->plan, cities), err));
    double turn = FIRST_TURN, started_at = -1;
    while (!is_settled(s) && s->search.work < budget) {
        if (s->search.state == WM_SEARCH_TOO_LARGE && s->route->length != started_at) {
            started_at = s->route->length;
            WM_TRY(start_search(s, err));
        }
        WM_TRY(search_until(s, fmin(s->search.work + turn, budget), err));
        if (is_settled(s) || (s->search.state == WM_SEARCH_TOO_LARGE && !endless))
            break;
        WM_TRY(kick(s, turn / WORK_FOR_A_KICK, s->watch->fraction, err));
        s->search.round.incumbent = WM_MIN(s->search.round.incumbent, incumbent_of(s));
        turn *= 2;
    }
    s->route->nodes = s->search.nodes;
    return WM_OK;
}

static wm_status open_solver(solver *s, const wm_cities *cities, wm_error *err)
{
    wm_run *run = s->watch->run;
    WM_TRY(wm_graph_open(&s->graph, cities, &run->arena, err));
    WM_TRY_ALLOC(&run->arena, s->cycle, s->graph.space.vertices, err);
    WM_TRY_ALLOC(&run->arena, s->order, cities->count, err);
    WM_TRY(wm_nearest_open(&s->nearest, &s->graph, &run->arena, err));
    WM_TRY(wm_bound_open(&s->bound, run, &s->nearest, err));
    return wm_improver_open(&s->improver, run, &s->graph, s->plan.seed, err);
}

/* The cities as they are numbered, but for a path's ends. */
static void take_plain_route(const wm_cities *cities, wm_tsp_route *route)
{
    int count = 0;
    if (cities->start != WM_ANY_CITY)
        route->order[count++] = cities->start;
    for (int city = 0; city < cities->count; city++)
        if (city != cities->start && city != cities->end)
            route->order[count++] = city;
    if (cities->end != WM_ANY_CITY)
        route->order[count] = cities->end;
    route->length = wm_cities_length(cities, route->order);
}

wm_status wm_solver_run(wm_watch *watch, const wm_cities *cities, wm_plan plan, wm_tsp_route *route, wm_error *err)
{
    solver s = {watch, plan, route};
    const bool has_route = route->length < INFINITY;
    const bool searches = wm_plan_searches(plan, cities);
    const double effort = plan.effort < INFINITY ? plan.effort : 1;
    if (!has_route)
        take_plain_route(cities, route);
    WM_TRY(open_solver(&s, cities, err));
    watch->length = route->length;
    WM_TRY(descend(&s, effort, has_route, err));
    const double kicks = KICKS_FOR_A_CITY * cities->count * (searches ? effort : plan.effort);
    if (!is_settled(&s))
        WM_TRY(kick(&s, kicks, searches ? 0.3 : 1, err));
    if (!is_settled(&s) && searches)
        WM_TRY(search_and_kick(&s, err));
    route->bound = route->proven ? route->length : fmin(watch->bound, route->length);
    return WM_OK;
}
