/* The course of a search: a first plan, and then rounds of annealing as the temperature falls. */
#include "compute/problems/vrp/search/search.h"

#include "compute/problems/vrp/search/rescue.h"
#include "compute/problems/vrp/search/rounds.h"
#include "compute/problems/vrp/search/savings.h"
#include "compute/problems/vrp/search/tiny.h"
#include "compute/routing/random.h"

#include <stdlib.h>
#include <stdio.h>
#include <string.h>

double wm_par(int i);
double wm_par(int i)
{
    static double P[32] = {10, 10, 0.5, 0.2, 4, 60, 3, 0.15, 30, 0.05, 0.25, 64, 250, 5, /*14 T0*/ 1.5, /*T1*/ 0.035, /*g*/ 0.3, /*17 per stop*/ 2, 1, 0, 0, 0.1, 0.03, 1.5};
    static bool done;
    if (!done) {
        done = true;
        for (char *p = getenv("P"); p && *p;) {
            long k = strtol(p, &p, 10);
            P[k] = strtod(p + 1, &p);
            p += *p == ',';
        }
    }
    return P[i];
}

/* As parts of the budget: how long the fleet may be cut down, and how long unserved stops grow more urgent. */
static const double CUTTING_UNTIL = 0.3, PRESSING_UNTIL = 0.4, PRESSING_FOR_ALL_UNTIL = 0.9;

enum { NO_MOST_VEHICLES = INT32_MAX, FEWEST_ROUNDS = 40 };

/* What a checkpoint holds, beside the solutions and the urgencies. */
typedef struct {
    uint64_t random;
    double trials, fraction; /* made so far, and of the budget */
    double began_s;          /* when the annealing did */
    double leg_cost;         /* what temperatures are measured in */
    int most_vehicles;
    bool is_built, was_pressing, timed_out, unused;
} progress;

typedef struct {
    wm_run *run;
    wm_vrp_budget budget;
    double all_trials; /* may be INFINITY */
    wm_vrp_instance instance;
    wm_rounds rounds;
    wm_annealing annealing; /* what is the same in every round */
    wm_solution current, best;
    progress at;
} search;

bool wm_vrp_is_tiny(const wm_day *day)
{
    const int stops = wm_vrp_count_stops(day);
    return stops == 0 || (stops <= WM_TINY_STOPS && day->type_count <= WM_TINY_TYPES);
}

static double trials_for(int stops, double effort)
{
    return effort * 3000 * pow(stops, 0.85);
}

static wm_annealing annealing_for(const wm_vrp_instance *instance)
{
    const wm_day *day = instance->day;
    wm_annealing a = {.drops_routes = day->type_count > 1 || day->types[0].fixed_cost > 0};
    int windows = 0;
    for (int i = 0; i < instance->count; i++) {
        a.has_prizes |= day->stops[instance->stops[i]].prize < INFINITY;
        windows += day->stops[instance->stops[i]].latest < INFINITY;
    }
    for (int i = 0; i < instance->count; i++) {
        int size = 0;
        for (int row = instance->stops[i]; day->stops[instance->stops[i]].after == WM_NO_STOP && row != WM_NO_STOP; row = day->stops[row].next_in_shipment)
            size++;
        a.mean_shipment += (float)size * (float)size / (float)instance->count;
    }
    a.P[12] = (float)wm_par(23);
    a.drops_routes |= a.has_prizes;
    a.reverses = windows <= instance->count / 2;
    for (int i = 0; i < 12; i++)
        a.P[i] = (float)wm_par(i);
    return a;
}

/* Between what a leg from one stop to the next costs and what a stop does, with its share of the way from the depot. */
static double usual_leg_cost(const search *s)
{
    const wm_solution *plan = &s->current;
    const int32_t *stops = plan->stops;
    double inner = 0, all = 0;
    for (const wm_slot *route = plan->routes; route < plan->routes + plan->route_count; stops += route++->count) {
        const wm_vehicle_type *type = s->instance.day->types + route->type;
        const double time_cost = type->time_cost + s->instance.day->balance / plan->route_count;
        for (int i = 0; i <= route->count; i++) {
            const wm_way way = wm_way_between(&s->instance.model, i > 0 ? stops[i - 1] : type->start,
                                              i < route->count ? stops[i] : type->end);
            const double cost = type->distance_cost * way.distance + time_cost * way.time;
            inner += i > 0 && i < route->count ? cost : 0;
            all += cost;
        }
    }
    const double each = all / plan->served, leg = inner > 0 ? inner / (plan->served - plan->route_count) : each / 10;
    return leg > 0 ? leg * pow(each / leg, wm_par(16)) : 0;
}

static float temperature_of(const search *s)
{
    const double first = wm_par(14), last = wm_par(15);
    return (float)(s->at.leg_cost * first * pow(last / first, pow(s->at.fraction, wm_par(18))));
}

/* Only the longest route pays `balance`, which would give the others no reason to shorten. So for a round every route
 * pays for the square of its excess over a threshold, which is set so that a unit more on all of them costs `balance`.
 * The threshold closes in on the longest as the search goes on. */
static void spread_balance(const search *s, wm_annealing *a)
{
    const wm_solution *plan = &s->current;
    double longest = 0;
    for (int i = 0; i < plan->route_count; i++)
        longest = fmax(longest, plan->routes[i].duration);
    if (s->instance.day->balance == 0 || longest == 0)
        return;
    const double all_excess = longest * plan->route_count * wm_par(21) * pow(wm_par(22), s->at.fraction);
    double low = longest - all_excess, high = longest;
    for (int step = 0; step < 30; step++) {
        double excess = 0;
        for (int i = 0; i < plan->route_count; i++)
            excess += fmax(plan->routes[i].duration - (low + high) / 2, 0);
        *(excess > all_excess ? &low : &high) = (low + high) / 2;
    }
    a->long_from = (float)fmax(low, 0);
    a->long_weight = (float)(s->instance.day->balance / (2 * all_excess));
}

/* Whether the loads of the required stops are more than so many of the largest vehicles, or the whole fleet, can hold.
 */
static bool is_overloaded(const wm_vrp_instance *instance, int vehicles)
{
    const wm_day *day = instance->day;
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++) {
        double load = 0, pickup = 0, largest = 0, fleet = 0;
        for (int i = 0; i < instance->count; i++) {
            const wm_vrp_stop *stop = day->stops + instance->stops[i];
            load += stop->prize == INFINITY && stop->after == WM_NO_STOP ? stop->load[kind] : 0;
            pickup += stop->prize == INFINITY ? stop->pickup[kind] : 0;
        }
        for (const wm_vehicle_type *type = day->types; type < day->types + day->type_count; type++) {
            largest = type->count > 0 ? fmax(largest, type->capacity[kind]) : largest;
            fleet += type->count > 0 ? type->count * type->capacity[kind] : 0;
        }
        if (fmax(load, pickup) > fmin(fleet, largest * vehicles) * (1 + WM_LIMIT_TOLERANCE))
            return true;
    }
    return false;
}

/* Saving a vehicle takes many trials that each gain nothing. Where that is worth much, the shortest route is dropped,
 * and no vehicle is lent in its place, whenever the stops of the last such have all found places. */
static void cut_fleet(search *s)
{
    wm_solution *plan = &s->current;
    if (s->annealing.has_prizes || plan->missing > s->best.missing || plan->route_count < 2)
        return;
    int shortest = 0;
    double fixed = 0;
    for (int i = 0; i < plan->route_count; i++) {
        fixed += s->instance.day->types[plan->routes[i].type].fixed_cost;
        shortest = plan->routes[i].count < plan->routes[shortest].count ? i : shortest;
    }
    if (fixed <= plan->cost / 3 || is_overloaded(&s->instance, plan->route_count - 1))
        return;
    wm_solution_drop_route(&s->instance, plan, shortest);
    s->at.most_vehicles = plan->route_count;
}

/* Decides whether this round presses for the unserved stops. When that ends in vain, the best plan is taken up again. */
static bool choose_to_press(search *s)
{
    if (s->at.fraction < CUTTING_UNTIL) {
        cut_fleet(s);
    } else if (s->at.most_vehicles != NO_MOST_VEHICLES) {
        s->at.most_vehicles = NO_MOST_VEHICLES;
        wm_solution_copy(&s->instance, &s->current, &s->best);
    }
    const bool is_nearly_all = s->best.missing <= 10 + s->instance.count / 50;
    const double until = s->budget.must_serve_all ? PRESSING_FOR_ALL_UNTIL : PRESSING_UNTIL;
    const bool presses = s->current.missing > 0 && is_nearly_all && s->at.fraction < until;
    if (s->at.was_pressing && !presses) {
        memset(s->rounds.urgency, 0, (size_t)s->instance.day->rows * sizeof *s->rounds.urgency);
        if (s->current.missing > s->best.missing)
            wm_solution_copy(&s->instance, &s->current, &s->best);
    }
    return s->at.was_pressing = presses;
}

static double trials_in_next_round(const search *s)
{
    const double most = s->rounds.ops->most_trials * wm_trial_s(0) / wm_trial_s(s->instance.model.uses);
    double trials = fmin(fmax(wm_par(17) * s->instance.count, 1000), fmin(most, s->all_trials / FEWEST_ROUNDS));
    if (s->at.timed_out) { /* by the pace so far */
        const double now_s = wm_run_elapsed_s(s->run), all_s = s->budget.time_limit_s - s->at.began_s;
        const double round_s = fmin(all_s / FEWEST_ROUNDS, s->budget.time_limit_s - now_s);
        trials = fmin(trials, s->at.trials > 0 ? round_s * s->at.trials / (now_s - s->at.began_s) : 1000);
    }
    return fmax(trials, 16);
}

/* The trials set the pace of the cooling, unless it is clear that the time will run out first. */
static void count_progress(search *s, double trials)
{
    s->at.trials += trials;
    const double all_s = s->budget.time_limit_s - s->at.began_s, by_trials = s->at.trials / s->all_trials;
    const double by_time = all_s > 0 ? (wm_run_elapsed_s(s->run) - s->at.began_s) / all_s : 1;
    s->at.timed_out |= by_time > by_trials + 0.25 * (1 - by_trials) && by_trials < 1;
    s->at.fraction = fmax(by_trials, s->at.timed_out ? by_time : 0);
}

static wm_status anneal(search *s, wm_error *err)
{
    wm_annealing a = s->annealing;
    a.seed = wm_random_next(&s->at.random);
    a.presses = choose_to_press(s);
    if (s->current.served > 0)
        s->at.leg_cost = usual_leg_cost(s);
    a.temperature = temperature_of(s);
    a.mean_stops = s->current.served > 0 ? (float)s->current.served / (float)s->current.route_count : 1;
    spread_balance(s, &a);
    const double trials = trials_in_next_round(s);
    WM_TRY(wm_rounds_anneal(s->run, &s->rounds, a, trials, s->at.most_vehicles, &s->current, err));
    count_progress(s, trials);
    return WM_OK;
}

/* Inserts unserved stops, each where it costs least. The plan is built once a round has found a place for none. */
static wm_status build(search *s, wm_error *err)
{
    wm_annealing a = s->annealing;
    a.seed = wm_random_next(&s->at.random);
    a.is_building = true;
    const int served = s->current.served;
    if (served < s->instance.count)
        WM_TRY(wm_rounds_anneal(s->run, &s->rounds, a, 0, NO_MOST_VEHICLES, &s->current, err));
    s->at.is_built = s->current.served == served;
    if (s->at.is_built)
        WM_TRY(wm_rescue_unserved(s->run, &s->instance, &s->current, err));
    s->at.began_s = wm_run_elapsed_s(s->run);
    if (s->at.is_built)
        count_progress(s, 0);
    return WM_OK;
}

static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    search *s = context;
    WM_STATE_VALUE(pass, s->at);
    wm_solution_list(&s->instance, &s->current, pass);
    wm_solution_list(&s->instance, &s->best, pass);
    wm_state_host(pass, s->rounds.urgency, (size_t)s->instance.day->rows * sizeof *s->rounds.urgency);
    return WM_OK;
}

/* A cost is shown only for a plan that serves all that it must, or as many as it seems to be able to. */
static wm_progress progress_of(const search *s)
{
    return (wm_progress){fmin(s->at.fraction, 1),
                         {{s->at.is_built ? "cost" : NULL, s->best.cost},
                          {s->best.missing > 0 ? "unserved" : NULL, s->best.missing}}};
}

static wm_status run_search(search *s, wm_error *err)
{
    wm_run *run = s->run;
    WM_TRY(wm_solution_open(&s->instance, &s->current, &run->arena, err));
    WM_TRY(wm_solution_open(&s->instance, &s->best, &run->arena, err));
    WM_TRY(wm_rounds_open(run, &s->instance, &s->rounds, err));
    s->annealing = annealing_for(&s->instance);
    s->at = (progress){s->budget.seed, .most_vehicles = NO_MOST_VEHICLES, .timed_out = s->all_trials == INFINITY};
    if (!wm_run_is_resuming(run) && wm_savings_suit(s->instance.day) && wm_par(19) == 0)
        WM_TRY(wm_build_by_savings(run, &s->instance, &s->current, err));
    const wm_state state = {list_state, s};
    WM_TRY(wm_run_restore(run, &state, err));
    while (!s->at.is_built || s->at.fraction < 1) {
        WM_TRY(s->at.is_built ? anneal(s, err) : build(s, err));
        if (wm_solution_is_better(&s->current, &s->best))
            wm_solution_copy(&s->instance, &s->best, &s->current);
        if (wm_par(20))
            fprintf(stderr, "%.3f %.3fs cost %.1f best %.1f missing %d routes %d groups %d leg %.2f\n", s->at.fraction, wm_run_elapsed_s(run), s->current.cost, s->best.cost, s->current.missing, s->current.route_count, s->rounds.groups.count, s->at.leg_cost);
        WM_TRY(wm_run_checkpoint(run, &state, progress_of(s), err));
    }
    if (getenv("P"))
        fprintf(stderr, "%.0f %f %d %d\n", s->at.trials, s->best.cost, s->best.missing, s->best.route_count);
    return WM_OK;
}

wm_status wm_vrp_search(wm_run *run, const wm_day *day, wm_vrp_budget budget, wm_vrp_found *found, wm_error *err)
{
    const int stops = wm_vrp_count_stops(day);
    *found = (wm_vrp_found){.is_proven = wm_vrp_is_tiny(day)};
    wm_vrp_plan *plan = &found->plan;
    WM_TRY_ALLOC(&run->arena, plan->routes, stops + 1, err);
    WM_TRY_ALLOC(&run->arena, plan->stops, stops + 1, err);
    if (found->is_proven) {
        wm_vrp_model model;
        WM_TRY(wm_vrp_make_model(day, &model, &run->arena, err));
        return stops > 0 ? wm_solve_tiny_day(run, &model, day->balance, plan, err) : WM_OK;
    }
    search s = {run, budget, trials_for(stops, budget.effort)};
    WM_TRY(wm_vrp_make_instance(run, day, &s.instance, err));
    if (budget.must_serve_all && is_overloaded(&s.instance, INT32_MAX)) /* the job will fail, so it should do so soon */
        s.all_trials = fmin(s.all_trials, trials_for(stops, 0.02));
    WM_TRY(run_search(&s, err));
    found->timed_out = s.at.timed_out;
    memcpy(plan->stops, s.best.stops, (size_t)stops * sizeof *plan->stops);
    for (int first = 0; plan->route_count < s.best.route_count; first += plan->routes[plan->route_count++].count) {
        const wm_slot *route = s.best.routes + plan->route_count;
        plan->routes[plan->route_count] = (wm_vrp_route){route->type, first, route->count, route->break_after};
    }
    return WM_OK;
}

void wm_vrp_estimate(const wm_day *day, wm_vrp_budget budget, wm_cost *cost)
{
    const double rows = day->rows;
    cost->host_bytes += (rows + 1) * (sizeof(wm_vrp_route) + sizeof(int32_t));
    if (wm_vrp_is_tiny(day)) {
        cost->host_bytes += wm_tiny_day_bytes(day->type_count) + rows * (sizeof(wm_cargo) + sizeof(wm_point));
        cost->gpu.fixed_s = cost->cpu_s = wm_tiny_day_s(day);
        return;
    }
    cost->host_bytes += 2 * rows * (sizeof(wm_slot) + sizeof(int32_t)) + wm_savings_bytes(day) + wm_rescue_bytes(day);
    wm_rounds_add_bytes(day, cost);
}
