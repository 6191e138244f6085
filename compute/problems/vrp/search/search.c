/* The course of a search: a first plan, and then rounds of annealing as the temperature falls. */
#include "compute/problems/vrp/search/search.h"

#include "compute/problems/vrp/search/guidance.h"
#include "compute/problems/vrp/search/rescue.h"
#include "compute/problems/vrp/search/rounds.h"
#include "compute/problems/vrp/search/savings.h"
#include "compute/problems/vrp/search/tiny.h"
#include "compute/routing/random.h"

#include <string.h>

/* As parts of the budget: how long the fleet may be cut down, and how long unserved stops grow more urgent. */
static const double CUTTING_UNTIL = 0.3, URGENCY_UNTIL = 0.4, URGENCY_FOR_ALL_UNTIL = 0.9;

enum { NO_MOST_VEHICLES = INT32_MAX, FEWEST_ROUNDS = 40, TRIALS_FOR_A_STOP = 2 /* in a round */ };

/* What a checkpoint holds, beside the solutions and the urgencies. */
typedef struct {
    uint64_t random;
    double trials, fraction; /* made so far, and of the budget */
    double began_s;          /* when the annealing did */
    int most_vehicles;
    bool is_built, was_raising_urgency, timed_out;
    bool padding; /* named, so that a checkpoint has no stray bytes */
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
    return effort * (3000 * pow(stops, 0.85) + 20000);
}

/* Whether the loads of the required stops are more than so many of the largest vehicles, or the whole fleet, can hold.
 */
static bool is_overloaded(const wm_day *day, int vehicles)
{
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++) {
        const wm_resource loads = {WM_ROOM_FOR_LOADS, kind}, pickups = {WM_ROOM_FOR_PICKUPS, kind};
        const double needed = fmax(wm_vrp_total_need(day, loads), wm_vrp_total_need(day, pickups));
        if (needed > wm_vrp_total_supply(day, loads, vehicles) * (1 + WM_LIMIT_TOLERANCE))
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
    if (fixed <= plan->cost / 3 || is_overloaded(s->instance.day, plan->route_count - 1))
        return;
    wm_solution_drop_route(&s->instance, plan, shortest);
    s->at.most_vehicles = plan->route_count;
}

/* Decides whether this round raises the urgency of unserved stops. If that ends with more of them than the best plan
 * has, the search goes back to that plan. */
static bool choose_urgency(search *s)
{
    if (s->at.fraction < CUTTING_UNTIL) {
        cut_fleet(s);
    } else if (s->at.most_vehicles != NO_MOST_VEHICLES) {
        s->at.most_vehicles = NO_MOST_VEHICLES;
        wm_solution_copy(&s->instance, &s->current, &s->best);
    }
    const bool is_nearly_all = s->best.missing <= 10 + s->instance.count / 50;
    const double until = s->budget.must_serve_all ? URGENCY_FOR_ALL_UNTIL : URGENCY_UNTIL;
    const bool raises_urgency = s->current.missing > 0 && is_nearly_all && s->at.fraction < until;
    if (s->at.was_raising_urgency && !raises_urgency) {
        memset(s->rounds.urgency, 0, (size_t)s->instance.day->rows * sizeof *s->rounds.urgency);
        if (s->current.missing > s->best.missing)
            wm_solution_copy(&s->instance, &s->current, &s->best);
    }
    return s->at.was_raising_urgency = raises_urgency;
}

static double trials_in_next_round(const search *s)
{
    const double most = s->rounds.ops->most_trials * wm_trial_s(0) / wm_trial_s(s->instance.model.uses);
    const double each = TRIALS_FOR_A_STOP * fmax(s->instance.count / 5000.0, 1); /* a GPU would wait for the host */
    double trials = fmin(fmax(each * s->instance.count, 1000), fmin(most, s->all_trials / FEWEST_ROUNDS));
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
    a.raises_urgency = choose_urgency(s);
    wm_guide_round(&s->instance, &s->current, s->at.fraction, &a);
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
        WM_TRY(wm_rescue_unserved(s->run, &s->instance, &s->current, true, err));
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

static wm_progress progress_of(const search *s)
{
    return (wm_progress){
        fmin(s->at.fraction, 1),
        {{s->at.is_built ? "cost" : NULL, s->best.cost}, {s->best.missing > 0 ? "unserved" : NULL, s->best.missing}}};
}

static wm_status run_search(search *s, wm_error *err)
{
    wm_run *run = s->run;
    WM_TRY(wm_solution_open(&s->instance, &s->current, &run->arena, err));
    WM_TRY(wm_solution_open(&s->instance, &s->best, &run->arena, err));
    WM_TRY(wm_rounds_open(run, &s->instance, &s->rounds, err));
    s->annealing = wm_annealing_for(&s->instance);
    s->at = (progress){s->budget.seed, .most_vehicles = NO_MOST_VEHICLES, .timed_out = s->all_trials == INFINITY};
    if (!wm_run_is_resuming(run) && wm_savings_suit(s->instance.day))
        WM_TRY(wm_build_by_savings(run, &s->instance, &s->current, err));
    const wm_state state = {list_state, s};
    WM_TRY(wm_run_restore(run, &state, err));
    while (!s->at.is_built || s->at.fraction < 1) {
        WM_TRY(s->at.is_built ? anneal(s, err) : build(s, err));
        if (wm_solution_is_better(&s->current, &s->best))
            wm_solution_copy(&s->instance, &s->best, &s->current);
        WM_TRY(wm_run_checkpoint(run, &state, progress_of(s), err));
    }
    /* A rescued stop may since have given way to a more urgent one. */
    return wm_rescue_unserved(run, &s->instance, &s->best, false, err);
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
    if (budget.must_serve_all && is_overloaded(day, NO_MOST_VEHICLES)) /* the job will fail, so it should do so soon */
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

static void estimate_time(const wm_day *day, wm_vrp_budget budget, wm_cost *cost)
{
    const double groups = wm_likely_groups(day), trial_s = wm_trial_s(wm_vrp_uses(day));
    const double work_s = trials_for(day->rows, budget.effort) * trial_s;
    cost->cpu_speedup = groups;

    /* With a time limit both devices take that long, and the one that makes more trials should have the job. */
    cost->cpu_s = fmin(work_s, budget.time_limit_s * fmin(groups, 16));

    /* A block anneals a group, at a fourteenth of a CPU thread's pace. Blocks slow each other once they share
     * multiprocessors. */
    cost->gpu.span_s = 14 * cost->cpu_s / groups;
    cost->gpu.work_s = cost->cpu_s / 55;
    cost->gpu.fixed_s = 2e-3 + 0.01 * cost->cpu_s;
    cost->gpu.float64_share = 0.03;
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
    estimate_time(day, budget, cost);
}
