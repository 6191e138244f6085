#include "compute/problems/tsp/route.h"

#include "compute/problems/tsp/cost_scale.h"
#include "compute/problems/tsp/heuristic/improve.h"
#include "compute/problems/tsp/proof/search.h"
#include "compute/problems/tsp/subsets.h"
#include "compute/problems/tsp/twins.h"

/* Below this, the heuristic has too few edges to kick. */
enum { LEAST_HEURISTIC_STOPS = 8 };

/* Of the many small arrays of the graph, the bound and the tour, as runs have been metered. */
enum { HOST_BYTES_FOR_A_VERTEX = 2000, DEVICE_BYTES_FOR_A_VERTEX = 600 };

/* Of the progress of a job that is solved twice, what the brief solve stands for. */
static const double BRIEF_SHARE = 0.1;

static bool is_by_table(const wm_cities *cities, wm_plan plan)
{
    return wm_cities_stops(cities) <= (plan.method == WM_HEURISTIC ? LEAST_HEURISTIC_STOPS - 1 : WM_MOST_TABLE_STOPS);
}

/* The host may copy the matrix twice: without its repeated cities, and then transposed. */
void wm_route_add_bytes(const wm_cities *cities, wm_plan plan, wm_cost *cost)
{
    if (is_by_table(cities, plan)) {
        cost->device_bytes += wm_subsets_bytes(wm_cities_stops(cities));
        return;
    }
    const int vertices = wm_cities_stops(cities) * (cities->symmetric ? 1 : 2);
    cost->host_bytes += (double)vertices * HOST_BYTES_FOR_A_VERTEX +
                        (cities->matrix ? 2.0 * sizeof(double) * pow(cities->count, 2) : 0);
    cost->device_bytes += (double)vertices * DEVICE_BYTES_FOR_A_VERTEX;
    wm_improver_add_bytes(vertices, cost);
    if (wm_plan_searches(plan, cities))
        wm_search_add_bytes(cities, wm_plan_most_edges(plan, cities), cost);
    if (plan.method != WM_HEURISTIC) /* without their repeats, the cities may be few enough for the table */
        cost->device_bytes = fmax(cost->device_bytes, wm_subsets_bytes(WM_MOST_TABLE_STOPS));
}

/* Part of making a tour is the host's, on one thread, whichever the device. A proof's nodes spread well on both. */
void wm_route_estimate(const wm_cities *cities, wm_plan plan, double most_s, wm_cost *cost)
{
    if (is_by_table(cities, plan)) {
        cost->cpu_s = cost->gpu.fixed_s = ldexp(50e-9, wm_cities_stops(cities) - 1);
        return;
    }
    const double n = cities->count;
    double tour_s = 1e-3 + 1e-4 * n * fmin(plan.effort, 1e6) + (cities->matrix ? 2e-8 * n * n : 0);
    double proof_s = wm_plan_searches(plan, cities) ? fmin(1e-3 * exp2(n / 15), plan.method == WM_EXACT ? 1e3 : 1) : 0;
    const double share_done = fmin(most_s / (tour_s + proof_s), 1);
    tour_s *= share_done;
    proof_s *= share_done;
    cost->cpu_s = tour_s + proof_s;
    cost->cpu_speedup = cost->cpu_s / (tour_s / 2 + proof_s / 8);
    cost->gpu = (wm_gpu_cost){.fixed_s = 0.06 + 0.2 * tour_s,
                              .span_s = 0.1 * tour_s + 0.2 * proof_s,
                              .work_s = 0.12 * tour_s + 0.15 * proof_s,
                              .float64_share = 0.03};
}

static wm_status solve_by_table(wm_run *run, const wm_cities *cities, wm_tsp_route *route, wm_error *err)
{
    WM_TRY(wm_subsets_solve(run, cities, route->order, &route->nodes, err));
    route->length = route->bound = wm_cities_length(cities, route->order);
    route->proven = true;
    return WM_OK;
}

/* Solves the places, and makes what comes of it the whole instance's route and bound where it is better. */
static wm_status solve_places(wm_tsp_progress *progress, const wm_cities *whole, const wm_distinct *places,
                              wm_plan plan, wm_tsp_route *route, wm_error *err)
{
    wm_arena *arena = &progress->run->arena;
    const wm_cities *cities = &places->cities;
    wm_tsp_route part = {.length = route->length};
    WM_TRY_ALLOC(arena, part.order, cities->count, err);
    if (route->length < INFINITY)
        WM_TRY(wm_distinct_renumber(places, route->order, part.order, arena, err));
    if (!wm_run_is_resuming(progress->run))
        progress->bound = route->bound;
    progress->shortcuts = places->shortcuts;
    if (wm_run_stopping(progress->run))
        return wm_tsp_report(progress, err);
    const wm_run_mark mark = wm_run_take_mark(progress->run);
    const wm_status status = is_by_table(cities, plan) ? solve_by_table(progress->run, cities, &part, err)
                                                       : wm_solver_run(progress, cities, plan, &part, err);
    WM_TRY(wm_run_release(progress->run, mark, status, err));
    route->nodes += plan.method == WM_HEURISTIC ? 0 : part.nodes;
    if (part.length < INFINITY) {
        wm_distinct_expand(places, part.order, route->order);
        route->length = wm_cities_length(whole, route->order);
    }
    if (places->shortcuts < INFINITY)
        route->bound = fmax(route->bound, part.bound - places->shortcuts);
    route->proven = (part.proven && cities->count == whole->count) || route->bound == INFINITY ||
                    wm_bound_proves(route->bound, route->length);
    return WM_OK;
}

typedef struct {
    wm_tsp_progress *progress;
    const wm_cities *cities;
    wm_tsp_route *route;
    bool merged_are_solved;
} whole_instance;

static wm_status list_whole(void *context, wm_state_pass *pass, wm_error *err)
{
    whole_instance *whole = context;
    wm_tsp_progress *progress = whole->progress;
    WM_STATE_VALUE(pass, progress->length);
    WM_STATE_VALUE(pass, progress->bound);
    WM_STATE_VALUE(pass, progress->fraction);
    WM_STATE_VALUE(pass, progress->from);
    WM_STATE_VALUE(pass, progress->timed_out);
    WM_STATE_VALUE(pass, whole->merged_are_solved);
    wm_tsp_route_list(whole->route, whole->cities, pass);
    return WM_OK;
}

/* Solves the instance with its repeated cities merged. That is enough if the triangle inequality holds. Otherwise a
 * route might gain by visiting the copies of a city at different times, so the whole instance is solved next, starting
 * from the merged one's route, and gets most of the effort.
 *
 * The exception is coordinates for which no proof is sought. Only rounding breaks the inequality there, so the merged
 * instance gets the effort, and the whole is solved, briefly, only if the bound would otherwise be much weaker. */
static wm_status solve_whole(whole_instance *whole, wm_plan plan, wm_error *err)
{
    wm_tsp_progress *progress = whole->progress;
    const wm_cities *cities = whole->cities;
    wm_tsp_route *route = whole->route;
    const bool favours_merged = !cities->matrix && !wm_plan_searches(plan, cities);
    const wm_plan brief = {WM_HEURISTIC, fmin(plan.effort, favours_merged ? 0.01 : 1), plan.seed};
    wm_distinct places;
    WM_TRY(wm_run_restore(progress->run, progress->stage, err));
    if (!whole->merged_are_solved) {
        WM_TRY(wm_distinct_of(progress->run, cities, !is_by_table(cities, plan), &places, err));
        const bool keeps_length =
            cities->matrix || cities->metric.norm != WM_GEO || places.cities.count == cities->count;
        if (places.shortcuts == 0 && keeps_length)
            return solve_places(progress, cities, &places, plan, route, err);

        progress->to = favours_merged ? 1 - BRIEF_SHARE : BRIEF_SHARE;
        WM_TRY(solve_places(progress, cities, &places,
                            favours_merged || is_by_table(&places.cities, plan) ? plan : brief, route, err));
        if (route->proven || (favours_merged && places.shortcuts <= 1e-3 * route->length))
            return WM_OK;
        whole->merged_are_solved = true;
        progress->fraction = 0;
        progress->from = progress->to;
        progress->to = 1;
    }
    WM_TRY(wm_distinct_of(progress->run, cities, false, &places, err));
    return solve_places(progress, cities, &places, favours_merged ? brief : plan, route, err);
}

wm_status wm_route_solve(wm_tsp_progress *progress, const wm_cities *cities, wm_plan plan, wm_tsp_route *route,
                         wm_error *err)
{
    *route = (wm_tsp_route){route->order, INFINITY};
    whole_instance whole = {progress, cities, route};
    const wm_state stage = {list_whole, &whole};
    progress->stage = &stage;
    const wm_status status = solve_whole(&whole, plan, err);
    progress->stage = NULL;
    return status;
}
