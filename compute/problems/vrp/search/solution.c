#include "compute/problems/vrp/search/solution.h"

#include <string.h>

wm_status wm_solution_open(const wm_vrp_instance *instance, wm_solution *solution, wm_arena *arena, wm_error *err)
{
    *solution = (wm_solution){0};
    WM_TRY_ALLOC(arena, solution->routes, instance->count, err);
    WM_TRY_ALLOC(arena, solution->stops, instance->count, err);
    memcpy(solution->stops, instance->stops, (size_t)instance->count * sizeof *solution->stops);
    wm_solution_score(instance, solution);
    return WM_OK;
}

void wm_solution_score(const wm_vrp_instance *instance, wm_solution *solution)
{
    double cost = 0, longest = 0;
    for (int i = 0; i < solution->route_count; i++) {
        cost += solution->routes[i].cost;
        longest = fmax(longest, solution->routes[i].duration);
    }
    solution->missing = 0;
    for (int i = solution->served; i < instance->count; i++) {
        const double prize = instance->day->stops[solution->stops[i]].prize;
        solution->missing += prize == INFINITY;
        cost += prize == INFINITY ? 0 : prize;
    }
    solution->cost = cost + instance->day->balance * longest;
}

bool wm_solution_is_better(const wm_solution *a, const wm_solution *than)
{
    return a->missing != than->missing ? a->missing < than->missing : a->cost < than->cost;
}

void wm_solution_copy(const wm_vrp_instance *instance, wm_solution *to, const wm_solution *from)
{
    const wm_solution arrays = *to;
    *to = *from;
    to->routes = memcpy(arrays.routes, from->routes, (size_t)from->route_count * sizeof *from->routes);
    to->stops = memcpy(arrays.stops, from->stops, (size_t)instance->count * sizeof *from->stops);
}

static void reverse(int32_t *stops, int count)
{
    for (int low = 0, high = count - 1; low < high; low++, high--) {
        const int32_t row = stops[low];
        stops[low] = stops[high];
        stops[high] = row;
    }
}

void wm_solution_drop_route(const wm_vrp_instance *instance, wm_solution *solution, int route)
{
    int first = 0;
    for (int i = 0; i < route; i++)
        first += solution->routes[i].count;
    const int count = solution->routes[route].count, later = solution->served - first - count;
    reverse(solution->stops + first, count + later); /* the later routes' stops move to the front */
    reverse(solution->stops + first, later);
    solution->served -= count;
    solution->route_count--;
    memmove(solution->routes + route, solution->routes + route + 1,
            (size_t)(solution->route_count - route) * sizeof *solution->routes);
    wm_solution_score(instance, solution);
}

void wm_solution_list(const wm_vrp_instance *instance, wm_solution *solution, wm_state_pass *pass)
{
    WM_STATE_VALUE(pass, solution->route_count);
    WM_STATE_VALUE(pass, solution->served);
    WM_STATE_VALUE(pass, solution->missing);
    WM_STATE_VALUE(pass, solution->cost);
    solution->route_count = WM_MIN(WM_MAX(solution->route_count, 0), instance->count);
    wm_state_host(pass, solution->routes, (size_t)solution->route_count * sizeof *solution->routes);
    wm_state_host(pass, solution->stops, (size_t)instance->count * sizeof *solution->stops);
}
