#include "compute/problems/vrp/search/guidance.h"

/* A number that falls by equal ratios from the start of the search to its end. */
typedef struct {
    double first, last;
} decline;

static const decline TEMPERATURE = {1.2, 0.025}; /* times the usual cost of a leg */
static const decline SURCHARGE = {1, 0.06};      /* times what the distance is worth */
static const decline EXCESS = {0.04, 0.003};     /* of the mean route over the threshold, as a part of the longest */

static double at(decline d, double fraction)
{
    return d.first * pow(d.last / d.first, fraction);
}

wm_annealing wm_annealing_for(const wm_vrp_instance *instance)
{
    const wm_day *day = instance->day;
    wm_annealing a = {.mean_stops = 1};
    double windows = 0, squares = 0;
    for (int i = 0; i < instance->count; i++) {
        const wm_vrp_stop *stop = day->stops + instance->stops[i];
        a.has_prizes |= stop->prize < INFINITY;
        windows += stop->latest < INFINITY;
        squares += stop->after == WM_NO_STOP ? pow(wm_shipment_size(day->stops, instance->stops[i]), 2) : 0;
    }
    a.drops_routes = a.has_prizes || day->type_count > 1 || day->types[0].fixed_cost > 0;
    a.reverses = windows <= instance->count / 2.0;
    a.mean_shipment = (float)(squares / instance->count);
    return a;
}

/* A short route may be worth more than it saves: it leaves time for more prizes when every vehicle is out, or can
 * relieve the longest. Trials see that only where a limit is reached, so early on distance is priced at what it is
 * worth. */
static double surcharge_of(const wm_vrp_instance *instance, const wm_solution *plan, double fraction)
{
    const wm_day *day = instance->day;
    double distance = 0, duration = 0, fixed = 0, running = 0, won = 0;
    for (const wm_slot *route = plan->routes; route < plan->routes + plan->route_count; route++) {
        distance += route->distance;
        duration += route->duration;
        fixed += day->types[route->type].fixed_cost;
        running += route->cost - day->types[route->type].fixed_cost;
    }
    const bool lacks_vehicles = plan->route_count == wm_vrp_count_vehicles(day) && plan->served < instance->count;
    for (int i = 0; i < plan->served && lacks_vehicles; i++)
        won += day->stops[plan->stops[i]].prize < INFINITY ? day->stops[plan->stops[i]].prize : 0;
    const double worth = won + day->balance * duration / plan->route_count;
    if (distance == 0)
        return 0;
    if (running + worth == 0) /* nothing else would keep the routes tidy */
        return fixed > 0 ? 0.1 * fixed / distance : 1;
    return fmax(worth * at(SURCHARGE, fraction) - running, 0) / distance;
}

/* Between what a leg from one stop to the next costs and what a stop does, with its share of the way from the depot. */
static double usual_leg_cost(const wm_vrp_instance *instance, const wm_solution *plan, double surcharge)
{
    const int32_t *stops = plan->stops;
    double inner = 0, all = 0;
    for (const wm_slot *route = plan->routes; route < plan->routes + plan->route_count; stops += route++->count) {
        const wm_vehicle_type *type = instance->day->types + route->type;
        const double time_cost = type->time_cost + instance->day->balance / plan->route_count;
        for (int i = 0; i <= route->count; i++) {
            const wm_way way = wm_way_between(&instance->model, i > 0 ? stops[i - 1] : type->start,
                                              i < route->count ? stops[i] : type->end);
            const double cost = (type->distance_cost + surcharge) * way.distance + time_cost * way.time;
            inner += i > 0 && i < route->count ? cost : 0;
            all += cost;
        }
    }
    const double each = all / plan->served, leg = inner > 0 ? inner / (plan->served - plan->route_count) : each / 10;
    return leg > 0 ? leg * pow(each / leg, 0.3) : 0;
}

/* Only the longest route pays `balance`, which would give the others no reason to shorten. So for a round every route
 * pays for the square of its excess over a threshold, which is set so that a unit more on all of them costs `balance`.
 * The threshold closes in on the longest as the search goes on. */
static void spread_balance(double balance, const wm_solution *plan, double fraction, wm_annealing *a)
{
    double longest = 0;
    for (int i = 0; i < plan->route_count; i++)
        longest = fmax(longest, plan->routes[i].duration);
    if (balance == 0 || longest == 0)
        return;
    const double all_excess = longest * plan->route_count * at(EXCESS, fraction);
    double low = longest - all_excess, high = longest;
    for (int step = 0; step < 30; step++) {
        double excess = 0;
        for (int i = 0; i < plan->route_count; i++)
            excess += fmax(plan->routes[i].duration - (low + high) / 2, 0);
        *(excess > all_excess ? &low : &high) = (low + high) / 2;
    }
    a->long_from = (float)fmax(low, 0);
    a->long_weight = (float)(balance / (2 * all_excess));
}

void wm_guide_round(const wm_vrp_instance *instance, const wm_solution *plan, double fraction, wm_annealing *a)
{
    if (plan->served == 0)
        return;
    a->mean_stops = (float)plan->served / (float)plan->route_count;
    a->surcharge = (float)surcharge_of(instance, plan, fraction);
    a->temperature = (float)(usual_leg_cost(instance, plan, a->surcharge) * at(TEMPERATURE, fraction));
    spread_balance(instance->day->balance, plan, fraction, a);
}
