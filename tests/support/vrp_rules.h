/* The rules of `vrp`, written plainly from its manual and sharing no code with the solver. They judge a route, check a
 * result's tables, and find the best plan for a few stops by trying every route. */
#pragma once

#include "tests/support/vrp_days.h"

enum { THE_BREAK = -2 };

/* A vehicle's stops in order, as rows, with THE_BREAK among them if it takes one. */
typedef struct {
    const vrp_van *van;
    const int *visits;
    int count;
} vrp_tour;

typedef struct {
    const char *broken; /* the name of a rule, or NULL. If there is one the figures are of no use */
    double leave, end, distance, cost;
} vrp_drive;

typedef struct {
    double distance, time; /* INFINITY if the way is forbidden */
} vrp_leg;

vrp_leg leg_between(const vrp_day *day, int from, int to);

/* When the vehicle may first leave, or begin a break before leaving. */
double shift_opens(const vrp_day *day, const vrp_van *van);

/* The window and the service of a visit. A break has them as a stop does. */
vrp_row terms_of_visit(const vrp_day *day, const vrp_van *van, int visit);

bool keeps_limit(double value, double limit);

/* Sets aboard[k] to the load after k visits. False if a stop comes without its `after` earlier on the route. */
bool weigh_tour(const vrp_day *day, vrp_tour tour, int kind, double *aboard);

/* Judges a route by every rule but that a shipment must be served whole. If it is not `finished`, the way to its end
 * and the need for a break are left out, so that what it breaks then, every longer route does. */
vrp_drive drive_tour(const vrp_day *day, vrp_tour tour, bool finished);

/* The first row of the shipment that this one belongs to. */
int root_row(const vrp_day *day, int row);

/* In vrp_brute_force.c: */

typedef struct {
    int missing; /* required stops */
    double cost;
} vrp_score;

/* The best of all plans, for up to 10 stops. */
vrp_score best_vrp_score(const vrp_day *day);

/* Whether some vehicle could serve this row's shipment and nothing else. It may have up to 10 stops. */
bool can_serve_alone(const vrp_day *day, int row);

/* In vrp_checker.c: */

/* The first thing that is wrong with a result, or NULL. */
const char *fault_in_plan(const vrp_day *day, const wm_record *result);

/* Asserts that there is no fault. */
vrp_score checked_score(const vrp_day *day, const wm_record *result);

/* Solves the day on the CPU, and asserts that there is no fault. */
vrp_score solve_and_check(const vrp_day *day);

const wm_column *vrp_column(const wm_record *result, const char *table, const char *column);
