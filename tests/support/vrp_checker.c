/* Holds a result's tables and totals to the day. Each function returns what is wrong, or NULL. */
#include "tests/support/models.h"
#include "tests/support/vrp_rules.h"

#include <stdlib.h>
#include <string.h>

#define NEED(condition, ...)               \
    do {                                   \
        if (!(condition))                  \
            return formatted(__VA_ARGS__); \
    } while (0)

#define PASS_UP(call)               \
    do {                            \
        const char *fault = (call); \
        if (fault)                  \
            return fault;           \
    } while (0)

enum { UNSEEN = 0, UNSERVED = -1, MOST_TRIED_ALONE = 6 };

typedef struct {
    const vrp_day *day;
    const wm_record *result;
    int *route_of; /* each row's, from 1; or UNSEEN or UNSERVED */
    int *used;     /* vehicles of each type */
    int routes;
    double cost, distance, longest, last_end;
} checker;

const wm_column *vrp_column(const wm_record *result, const char *table, const char *column)
{
    return wm_table_column(&wm_record_find(result, table)->table, column);
}

static int rows_in(const checker *c, const char *table)
{
    return (int)wm_record_find(c->result, table)->table.rows;
}

static double number(const checker *c, const char *table, const char *column, int row)
{
    const wm_array *cells = &vrp_column(c->result, table, column)->numbers;
    return cells->dtype == WM_INT32 ? ((const int32_t *)cells->data)[row] : ((const double *)cells->data)[row];
}

static const char *text(const checker *c, const char *table, const char *column, int row)
{
    return vrp_column(c->result, table, column)->texts.items[row];
}

static bool is_kind(const checker *c, int row, const char *kind)
{
    return strcmp(text(c, "plan", "kind", row), kind) == 0;
}

/* `scale` is the size of the numbers of which the expected one is a difference. */
static const char *differs(const char *what, double got, double expected, double scale)
{
    NEED(fabs(got - expected) <= 1e-10 * fabs(expected) + 1e-13 * scale, "%s is %.15g, not %.15g", what, got, expected);
    return NULL;
}

static const char *wrong_cell(const checker *c, const char *table, const char *column, int row, double expected,
                              double scale)
{
    const char *fault = differs(column, number(c, table, column, row), expected, scale);
    return fault ? formatted("%s, row %d: %s", table, row, fault) : NULL;
}

static const char *wrong_time(const checker *c, const char *column, int row, double expected)
{
    const double got = number(c, "plan", column, row);
    NEED(fabs(got - expected) <= 1e-12 * c->last_end, "plan, row %d: %s is %.15g, not %.15g", row, column, got,
         expected);
    return NULL;
}

static const char *wrong_place(const checker *c, const char *table, int row, int expected)
{
    PASS_UP(wrong_cell(c, table, "stop", row, expected, 0));
    const char *name = text(c, table, "name", row);
    NEED(name[0] == 's' && strtol(name + 1, NULL, 10) == expected, "%s, row %d: the name is %s", table, row, name);
    return NULL;
}

/* A stop or a break may begin at any time in its window once the vehicle is `ready`. */
static const char *fault_in_service(const checker *c, int row, vrp_row terms, double ready)
{
    const double begin = number(c, "plan", "begin", row);
    NEED(begin >= fmax(ready, terms.earliest) - 1e-12 * c->last_end && keeps_limit(begin, terms.latest),
         "plan, row %d: it cannot begin at %.15g", row, begin);
    return wrong_time(c, "departure", row, begin + terms.service);
}

/* The rows of the plan from `first` have been read as `tour`. */
static const char *fault_in_times(const checker *c, int first, vrp_tour tour, vrp_drive drive)
{
    const vrp_van *van = tour.van;
    const int rests_first = tour.visits[0] == THE_BREAK;
    if (rests_first) {
        PASS_UP(wrong_place(c, "plan", first, van->start));
        PASS_UP(fault_in_service(c, first, terms_of_visit(c->day, van, THE_BREAK), shift_opens(c->day, van)));
        NEED(keeps_limit(number(c, "plan", "departure", first), drive.leave), "it leaves during its break");
    }
    int row = first + rests_first, place = van->start;
    PASS_UP(wrong_place(c, "plan", row, place));
    PASS_UP(wrong_time(c, "departure", row, drive.leave));
    PASS_UP(wrong_time(c, "begin", row, drive.leave));
    PASS_UP(wrong_time(c, "arrival", row, drive.leave));
    PASS_UP(wrong_cell(c, "plan", "distance", row, 0, 0));
    double distance = 0;
    for (int i = rests_first; i < tour.count + (van->end != NO_ROW); i++) {
        const int next = i < tour.count ? tour.visits[i] : van->end;
        const vrp_leg leg = next == THE_BREAK ? (vrp_leg){0, 0} : leg_between(c->day, place, next);
        const double arrival = number(c, "plan", "departure", row++) + leg.time;
        place = next == THE_BREAK ? place : next;
        distance += leg.distance;
        PASS_UP(wrong_place(c, "plan", row, place));
        PASS_UP(wrong_time(c, "arrival", row, arrival));
        PASS_UP(wrong_cell(c, "plan", "distance", row, distance, 0));
        if (i < tour.count)
            PASS_UP(fault_in_service(c, row, terms_of_visit(c->day, van, next), arrival));
    }
    if (van->end != NO_ROW) {
        PASS_UP(wrong_time(c, "arrival", row, drive.end));
        PASS_UP(wrong_time(c, "begin", row, drive.end));
    }
    return wrong_time(c, "departure", row, drive.end);
}

static const char *fault_in_loads(const checker *c, int first, vrp_tour tour)
{
    double aboard[tour.count + 1];
    for (int kind = 0; kind < KINDS_OF_LOAD; kind++) {
        const char *column = (const char *const[]){"load", "load_2", "load_3"}[kind];
        weigh_tour(c->day, tour, kind, aboard);
        double most = 0;
        for (int k = 0; k <= tour.count; k++)
            most = fmax(most, aboard[k]);
        const bool is_listed = vrp_column(c->result, "plan", column);
        NEED(is_listed || most == 0, "the plan lacks %s", column);
        for (int k = 0; k <= tour.count + (tour.van->end != NO_ROW) && is_listed; k++)
            PASS_UP(wrong_cell(c, "plan", column, first + k, aboard[WM_MIN(k, tour.count)], most));
    }
    return NULL;
}

/* `rest` is what follows the type's own name. */
static const char *fault_in_vehicle(checker *c, const char *name, long type, const char *rest)
{
    const vrp_van *van = c->day->fleet + type;
    NEED(++c->used[type] <= van->count, "too many vehicles like %s", name);
    const long copy = *rest == '-' ? strtol(rest + 1, NULL, 10) : 0;
    NEED(van->count == 1 ? !*rest : copy >= 1 && copy <= van->count, "there is no vehicle %s", name);
    NEED(c->routes < rows_in(c, "routes") && strcmp(text(c, "routes", "vehicle", c->routes), name) == 0,
         "routes lacks %s", name);
    for (int earlier = 0; earlier < c->routes; earlier++)
        NEED(strcmp(text(c, "routes", "vehicle", earlier), name) != 0, "%s has two routes", name);
    return NULL;
}

static const char *note_stop(checker *c, int stop, int route)
{
    NEED(stop >= 0 && stop < c->day->rows && !is_depot_row(c->day, stop), "%d is no stop", stop);
    NEED(c->route_of[stop] == UNSEEN, "stop %d is listed twice", stop);
    c->route_of[stop] = route;
    return NULL;
}

/* One vehicle's rows of the plan. */
static const char *fault_in_route(checker *c, int first, int count)
{
    const char *name = text(c, "plan", "vehicle", first);
    int visits[count], stops = 0;
    char *rest;
    const long type = strtol(name + 1, &rest, 10);
    NEED(name[0] == 'v' && type >= 0 && type < c->day->types, "there is no vehicle %s", name);
    PASS_UP(fault_in_vehicle(c, name, type, rest));
    vrp_tour tour = {c->day->fleet + type, visits};
    const int route = c->routes++, start = first + is_kind(c, first, "break");
    const int end = first + count - (tour.van->end != NO_ROW);
    NEED(start < end && is_kind(c, start, "start"), "%s has no start", name);
    NEED(tour.van->end == NO_ROW || is_kind(c, end, "end"), "%s has no end", name);
    for (int row = first; row < end; row++) {
        if (is_kind(c, row, "break")) {
            visits[tour.count++] = THE_BREAK;
        } else if (row != start) {
            NEED(is_kind(c, row, "stop"), "plan, row %d: it should be a stop", row);
            PASS_UP(note_stop(c, visits[tour.count++] = (int)number(c, "plan", "stop", row), route + 1));
            stops++;
        }
    }
    NEED(stops > 0, "%s serves nothing", name);
    const vrp_drive drive = drive_tour(c->day, tour, true);
    NEED(!drive.broken, "%s breaks a rule: %s.", name, drive.broken);
    c->last_end = fmax(c->last_end, drive.end);
    PASS_UP(fault_in_times(c, first, tour, drive));
    PASS_UP(fault_in_loads(c, first, tour));
    PASS_UP(wrong_cell(c, "routes", "stops", route, stops, 0));
    PASS_UP(wrong_cell(c, "routes", "distance", route, drive.distance, 0));
    PASS_UP(wrong_cell(c, "routes", "duration", route, drive.end - drive.leave, drive.end));
    c->cost += drive.cost;
    c->distance += drive.distance;
    c->longest = fmax(c->longest, drive.end - drive.leave);
    return wrong_cell(c, "routes", "cost", route, drive.cost, tour.van->time_cost * drive.end);
}

/* Only a stop that nothing rules out alone may be put down to its prize or to the fleet. */
static const char *fault_in_reason(const checker *c, int stop, const char *reason)
{
    int shipment = 0;
    for (int row = 0; row < c->day->rows; row++)
        shipment += root_row(c->day, row) == root_row(c->day, stop);
    if (shipment > MOST_TRIED_ALONE)
        return NULL;
    const char *expected = !can_serve_alone(c->day, stop)         ? "capacity, time, skills or unreachable"
                           : c->day->stops[stop].prize < INFINITY ? "prize"
                                                                  : "fleet";
    NEED(*reason && strstr(expected, reason), "the reason for stop %d is %s, not %s", stop, reason, expected);
    return NULL;
}

static const char *fault_in_unserved(checker *c)
{
    bool is_short = false;
    for (int row = 0; row < rows_in(c, "unserved"); row++) {
        const int stop = (int)number(c, "unserved", "stop", row);
        PASS_UP(note_stop(c, stop, UNSERVED));
        PASS_UP(wrong_place(c, "unserved", row, stop));
        PASS_UP(fault_in_reason(c, stop, text(c, "unserved", "reason", row)));
        is_short |= c->day->stops[stop].prize == INFINITY;
        c->cost += c->day->stops[stop].prize < INFINITY ? c->day->stops[stop].prize : 0;
    }
    for (int row = 0; row < c->day->rows; row++) {
        NEED(c->route_of[row] != UNSEEN || is_depot_row(c->day, row), "stop %d is not listed", row);
        NEED(c->route_of[row] == c->route_of[root_row(c->day, row)], "stop %d is parted from its shipment", row);
    }
    NEED(!is_short || !c->day->must_serve_all, "a required stop is unserved");
    NEED(is_short == (strstr(warnings_of(c->result), "unserved") != NULL), "the warning does not match the plan");
    return NULL;
}

const char *fault_in_plan(const vrp_day *day, const wm_record *result)
{
    checker c = {day, result, wm_arena_zeros(test_arena(), (size_t)day->rows, sizeof(int), &(wm_error){0}),
                 wm_arena_zeros(test_arena(), (size_t)day->types, sizeof(int), &(wm_error){0})};
    for (int first = 0, row = 1; row <= rows_in(&c, "plan"); row++) {
        if (row < rows_in(&c, "plan") && !strcmp(text(&c, "plan", "vehicle", row), text(&c, "plan", "vehicle", first)))
            continue;
        PASS_UP(fault_in_route(&c, first, row - first));
        first = row;
    }
    NEED(rows_in(&c, "routes") == c.routes, "routes lists an unused vehicle");
    PASS_UP(fault_in_unserved(&c));
    PASS_UP(differs("vehicles_used", (double)output(result, "vehicles_used")->integer, c.routes, 0));
    PASS_UP(differs("distance", output(result, "distance")->real, c.distance, 0));
    double cost_of_time = day->balance;
    for (int type = 0; type < day->types; type++)
        cost_of_time += c.used[type] * day->fleet[type].time_cost;
    return differs("cost", output(result, "cost")->real, c.cost + day->balance * c.longest, cost_of_time * c.last_end);
}

vrp_score checked_score(const vrp_day *day, const wm_record *result)
{
    const char *fault = fault_in_plan(day, result);
    cr_assert_null(fault, "%s: %s", day->label, fault);
    const checker c = {day, result};
    vrp_score score = {0, output(result, "cost")->real};
    for (int row = 0; row < rows_in(&c, "unserved"); row++)
        score.missing += day->stops[(int)number(&c, "unserved", "stop", row)].prize == INFINITY;
    return score;
}

vrp_score solve_and_check(const vrp_day *day)
{
    wm_record result;
    wm_error err;
    cr_assert_eq(try_solve(cpu(), "vrp", vrp_fields(day), &result, &err), WM_OK, "%s: %s", day->label, err.detail);
    return checked_score(day, &result);
}
