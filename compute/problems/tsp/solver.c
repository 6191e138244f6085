#include "compute/problems/tsp/solver.h"

#include "compute/problems/tsp/cost_scale.h"
#include "compute/problems/tsp/heuristic/crossover.h"
#include "compute/problems/tsp/heuristic/greedy.h"
#include "compute/problems/tsp/heuristic/improve.h"
#include "compute/problems/tsp/proof/search.h"

#include <string.h>

/* Budgets at an effort of 1. The search's is in edges and vertices read. */
static const double KICKS_FOR_A_CITY = 1, SEARCH_WORK = 1e8, FIRST_TURN = 2e6, WORK_FOR_A_KICK = 1e5;

/* An instance counts as clustered if long edges make up this share of its tour. A descent then settles on an order of
 * the clusters that kicks seldom change, so some of the budget for kicks goes to further descents instead. */
static const double CLUSTERED_SHARE = 0.02, DESCENTS_IF_CLUSTERED = 4, MOST_DESCENTS = 32;

/* A descent that ends within this share of the best length has confirmed that order, and is the last. */
static const double AGREEMENT = 0.001;

/* Costs in which a tour comes to less than this are too coarse to improve it by. */
static const int64_t LEAST_USEFUL_COST = (int64_t)1 << 30;

/* Each phase ends by starting the next, and can go on from any checkpoint that it has offered. */
typedef enum { BOUNDING, DESCENDING, DESCENDING_AGAIN, POLISHING, FIRST_KICKS, SEARCHING, FURTHER_KICKS, ENDED } phase;

typedef struct {
    wm_tsp_progress *progress;
    wm_plan plan;
    wm_tsp_route *route;
    struct {
        phase phase;
        bool from_route;   /* the descent is to start from the caller's route */
        int descents_left; /* from greedy tours, in a clustered instance */
        double turn;       /* the work that the search and the kicks each have before the other goes on */
        double until;      /* the search's work at the end of its turn */
        double started_at; /* the route's length when the search was last started */
    } at;
    wm_graph graph;
    wm_nearest nearest;
    wm_bound_finder bound;
    wm_improver improver;
    wm_search search;
    wm_crossover crossover;
    int32_t *cycle, *other_cycle, *order;
} solver;

static bool is_finished(const solver *s)
{
    return s->route->proven || s->progress->timed_out;
}

/* Checks whether the bound now proves the route optimal. With no route, a bound above the longest possible route proves
 * that there is none. */
static void check_for_proof(solver *s)
{
    wm_tsp_route *route = s->route;
    s->progress->length = route->length;
    route->proven |= route->length < INFINITY ? wm_bound_proves(s->progress->bound, route->length)
                                              : s->progress->bound > s->graph.space.scale.reference * (1 + 1e-9);
}

/* Takes `cycle` as the route if it is shorter. */
static void offer_cycle(solver *s, const int32_t *cycle)
{
    wm_graph_order_of(&s->graph, cycle, s->order);
    const double length = wm_cities_length(s->graph.cities, s->order);
    if (length < s->route->length) {
        memcpy(s->route->order, s->order, (size_t)s->graph.cities->count * sizeof *s->order);
        s->route->length = length;
    }
    check_for_proof(s);
}

static wm_status kick(solver *s, wm_error *err)
{
    WM_TRY(wm_improver_kick(&s->improver, s->progress, err));
    WM_TRY(wm_improver_fetch(&s->improver, s->progress->run, s->cycle, err));
    offer_cycle(s, s->cycle);
    return WM_OK;
}

/* Scales the costs to the best route's length. The input's largest distance would not do, since users may write a huge
 * number to discourage an edge. */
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

static double finite_effort(const solver *s)
{
    return s->plan.effort < INFINITY ? s->plan.effort : 1;
}

static wm_status start_bound(solver *s, wm_error *err)
{
    s->at.phase = BOUNDING;
    choose_cost_scale(s);
    return wm_bound_start(&s->bound, s->progress, finite_effort(s), err);
}

static wm_status raise_bound(solver *s, wm_error *err)
{
    WM_TRY(wm_bound_raise(&s->bound, s->progress, err));
    if (s->at.from_route)
        wm_graph_cycle_of(&s->graph, s->route->order, s->cycle);
    else
        WM_TRY(wm_greedy_cycle(s->progress->run, &s->bound, NULL, s->cycle, err));
    s->at.from_route = false;
    s->at.phase = DESCENDING;
    return wm_improver_start(&s->improver, s->progress, &s->bound, s->cycle, err);
}

static void start_first_kicks(solver *s, double kicks_for_a_city)
{
    const bool searches = wm_plan_searches(s->plan, s->graph.cities);
    const double kicks = kicks_for_a_city * s->graph.cities->count * (searches ? finite_effort(s) : s->plan.effort);
    wm_improver_plan_kicks(&s->improver, s->progress, kicks, searches ? 0.3 : 1);
    s->at.phase = is_finished(s) ? ENDED : FIRST_KICKS;
}

/* Crosses the tour in `cycle` with the best route, each way, since a part may fit into only one of them. */
static void cross_with_route(solver *s)
{
    wm_graph_cycle_of(&s->graph, s->route->order, s->other_cycle);
    wm_crossover_improve(&s->crossover, s->progress->run, s->other_cycle, s->cycle);
    wm_crossover_improve(&s->crossover, s->progress->run, s->cycle, s->other_cycle);
    offer_cycle(s, s->other_cycle);
    offer_cycle(s, s->cycle);
}

/* Ends one of a clustered instance's descents, and starts the next from a randomised greedy tour. After the last, one
 * more starts from the best route. */
static wm_status restart(solver *s, wm_error *err)
{
    WM_TRY(wm_improver_kick_long_edges(&s->improver, s->progress, &s->bound, s->cycle, err));
    wm_graph_order_of(&s->graph, s->cycle, s->order);
    const double apart = fabs(wm_cities_length(s->graph.cities, s->order) - s->route->length);
    if (s->at.phase == DESCENDING_AGAIN && apart < AGREEMENT / finite_effort(s) * s->route->length)
        s->at.descents_left = 1;
    cross_with_route(s);
    s->at.phase = is_finished(s) ? ENDED : --s->at.descents_left > 0 ? DESCENDING_AGAIN : POLISHING;
    if (s->at.phase == ENDED)
        return WM_OK;
    if (s->at.phase == POLISHING)
        wm_graph_cycle_of(&s->graph, s->route->order, s->cycle);
    else
        WM_TRY(wm_greedy_cycle(s->progress->run, &s->bound, &s->improver.random, s->cycle, err));
    return wm_improver_start(&s->improver, s->progress, &s->bound, s->cycle, err);
}

/* If the route turns out far shorter than the one before it, the bound and the descent begin again in finer costs. */
static wm_status descend(solver *s, wm_error *err)
{
    WM_TRY(wm_improver_descend(&s->improver, s->progress, &s->bound, s->cycle, err));
    offer_cycle(s, s->cycle);
    if (is_too_coarse(s) && !is_finished(s))
        return start_bound(s, err);
    s->at.descents_left = (int)fmin(DESCENTS_IF_CLUSTERED * finite_effort(s), MOST_DESCENTS);
    const bool is_clustered = s->graph.cities->symmetric && s->improver.long_share >= CLUSTERED_SHARE;
    if (is_clustered && s->at.descents_left > 1 && s->route->length < INFINITY && !is_finished(s))
        return restart(s, err);
    start_first_kicks(s, KICKS_FOR_A_CITY);
    return WM_OK;
}

static wm_status descend_again(solver *s, wm_error *err)
{
    WM_TRY(wm_improver_descend(&s->improver, s->progress, &s->bound, s->cycle, err));
    return restart(s, err);
}

static wm_status polish(solver *s, wm_error *err)
{
    WM_TRY(wm_improver_descend(&s->improver, s->progress, &s->bound, s->cycle, err));
    offer_cycle(s, s->cycle);
    /* The more of the tour lies between clusters, the less there is for kicks within them to gain. */
    start_first_kicks(s, KICKS_FOR_A_CITY * fmax(1 - 4 * s->improver.long_share, 0.25));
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
    WM_TRY(wm_full_tree_build(&s->bound.tree, s->progress->run, s->bound.penalty, err));
    return wm_search_start(&s->search, s->progress, &s->bound.tree, incumbent_of(s), err);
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
        if (search->state != WM_SEARCH_UNDER_WAY || search->work >= work || is_finished(s))
            return WM_OK;
        bool found = false;
        WM_TRY(wm_search_step(search, s->progress, s->cycle, &found, err));
        if (found)
            offer_cycle(s, s->cycle);
        check_for_proof(s);
        s->progress->fraction = fmax(s->progress->fraction, 0.3 + 0.7 * search->closed);
        WM_TRY(wm_tsp_checkpoint(s->progress, err));
    }
}

/* The most work that the search may do. */
static double search_budget(const solver *s)
{
    const bool to_proof = s->plan.method == WM_EXACT || s->graph.cities->count <= WM_ALWAYS_PROVEN_CITIES;
    return to_proof ? INFINITY : SEARCH_WORK * s->plan.effort;
}

static wm_status open_search(solver *s, wm_error *err)
{
    return wm_search_open(&s->search, s->progress->run, &s->graph, wm_plan_most_edges(s->plan, s->graph.cities), err);
}

/* The search and further kicks take turns that double, since a better tour cuts the search short. */
static wm_status start_turn(solver *s, double turn, wm_error *err)
{
    s->at.phase = is_finished(s) || s->search.work >= search_budget(s) ? ENDED : SEARCHING;
    s->at.turn = turn;
    s->at.until = fmin(s->search.work + turn, search_budget(s));
    if (s->at.phase == ENDED || s->search.state != WM_SEARCH_TOO_LARGE || s->route->length == s->at.started_at)
        return WM_OK;
    s->at.started_at = s->route->length;
    return start_search(s, err);
}

static wm_status make_first_kicks(solver *s, wm_error *err)
{
    WM_TRY(kick(s, err));
    s->at.phase = ENDED;
    if (is_finished(s) || !wm_plan_searches(s->plan, s->graph.cities))
        return WM_OK;
    WM_TRY(open_search(s, err));
    return start_turn(s, FIRST_TURN, err);
}

static wm_status search_for_a_turn(solver *s, wm_error *err)
{
    WM_TRY(search_until(s, s->at.until, err));
    const bool gives_up = s->search.state == WM_SEARCH_TOO_LARGE && search_budget(s) < INFINITY;
    s->at.phase = is_finished(s) || gives_up ? ENDED : FURTHER_KICKS;
    wm_improver_plan_kicks(&s->improver, s->progress, s->at.turn / WORK_FOR_A_KICK, s->progress->fraction);
    return WM_OK;
}

static wm_status kick_for_a_turn(solver *s, wm_error *err)
{
    WM_TRY(kick(s, err));
    s->search.round.incumbent = WM_MIN(s->search.round.incumbent, incumbent_of(s));
    return start_turn(s, 2 * s->at.turn, err);
}

static wm_status list_solver(void *context, wm_state_pass *pass, wm_error *err)
{
    solver *s = context;
    WM_STATE_VALUE(pass, s->at);
    WM_STATE_VALUE(pass, s->graph.space.scale);
    WM_STATE_VALUE(pass, s->improver.random);
    wm_tsp_route_list(s->route, s->graph.cities, pass);
    wm_bound_list_findings(&s->bound, pass);
    if (s->at.phase == BOUNDING)
        wm_bound_list_ascent(&s->bound, pass);
    else
        wm_improver_list(&s->improver, pass);
    if (s->at.phase < SEARCHING)
        return WM_OK;
    if (pass->purpose == WM_STATE_RESTORE)
        WM_TRY(open_search(s, err));
    return wm_search_list(&s->search, pass, err);
}

static wm_status open_solver(solver *s, const wm_cities *cities, wm_error *err)
{
    wm_run *run = s->progress->run;
    WM_TRY(wm_graph_open(&s->graph, cities, &run->arena, err));
    WM_TRY_ALLOC(&run->arena, s->cycle, s->graph.space.vertices, err);
    WM_TRY_ALLOC(&run->arena, s->other_cycle, s->graph.space.vertices, err);
    WM_TRY(wm_crossover_open(&s->crossover, &s->graph, &run->arena, err));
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

static wm_status run_phases(solver *s, wm_error *err)
{
    static wm_status (*const phases[ENDED])(solver *, wm_error *) = {
        [BOUNDING] = raise_bound,           [DESCENDING] = descend,
        [DESCENDING_AGAIN] = descend_again, [POLISHING] = polish,
        [FIRST_KICKS] = make_first_kicks,   [SEARCHING] = search_for_a_turn,
        [FURTHER_KICKS] = kick_for_a_turn,
    };
    wm_tsp_progress *progress = s->progress;
    if (wm_run_is_resuming(progress->run)) {
        WM_TRY(wm_run_restore(progress->run, progress->stage, err));
    } else {
        progress->length = s->route->length;
        WM_TRY(start_bound(s, err));
    }
    while (s->at.phase != ENDED)
        WM_TRY(phases[s->at.phase](s, err));
    s->route->nodes = s->search.nodes;
    s->route->bound = s->route->proven ? s->route->length : fmin(progress->bound, s->route->length);
    return WM_OK;
}

wm_status wm_solver_run(wm_tsp_progress *progress, const wm_cities *cities, wm_plan plan, wm_tsp_route *route,
                        wm_error *err)
{
    solver s = {progress, plan, route, {.from_route = route->length < INFINITY, .started_at = -1}};
    if (!s.at.from_route)
        take_plain_route(cities, route);
    WM_TRY(open_solver(&s, cities, err));
    const wm_state stage = {list_solver, &s, progress->stage};
    progress->stage = &stage;
    const wm_status status = run_phases(&s, err);
    progress->stage = stage.outer;
    return status;
}
