/* Each type of vehicle drives every order of every set of stops, and dynamic programming then shares the sets out among
 * the vehicles. With a `balance` that is repeated, each time with every route shorter than the last plan's longest. */
#include "compute/problems/vrp/search/tiny.h"

#include <string.h>

enum { SETS = 1 << WM_TINY_STOPS, KEPT = 6 };

/* One way for one vehicle to serve a set. */
typedef struct {
    double cost, duration;
    uint32_t order; /* four bits for each stop, the first lowest */
    int32_t break_after;
} option;

/* A set's cheapest options, each dearer and shorter than the one before. */
typedef struct {
    option options[KEPT];
    int count;
    double complete_below; /* the cost of the cheapest that had to be left out */
} front;

typedef struct {
    const wm_vrp_model *model;
    int count, rows[WM_TINY_STOPS];
    unsigned after[WM_TINY_STOPS], shipment[WM_TINY_STOPS]; /* as sets */
    double limit;                                           /* that durations must be below */
    front *fronts;                                          /* SETS for each type */
    uint8_t *taken; /* for each vehicle and set: its own part, when it and those before it serve that set */
} tiny_day;

/* A route and its reverse may differ in their last bits. */
static bool is_cheaper(double a, double b)
{
    return a < b * (1 - 1e-12);
}

static void consider(front *f, option new)
{
    if (new.cost >= f->complete_below)
        return;
    int at = 0;
    for (int i = 0; i < f->count && !is_cheaper(new.cost, f->options[i].cost); i++) {
        if (!is_cheaper(new.duration, f->options[i].duration))
            return;
        at += is_cheaper(f->options[i].cost, new.cost);
    }
    option kept[KEPT + 1];
    memcpy(kept, f->options, (size_t)at * sizeof *kept);
    int count = at + 1;
    kept[at] = new;
    for (int i = at; i < f->count; i++)
        if (f->options[i].duration < new.duration)
            kept[count++] = f->options[i];
    f->complete_below = count > KEPT ? kept[KEPT].cost : f->complete_below;
    f->count = WM_MIN(count, KEPT);
    memcpy(f->options, kept, (size_t)f->count * sizeof *kept);
}

/* `owed` is the set of all stops of the shipments that it has begun. */
// NOLINTNEXTLINE(misc-no-recursion): a level for each stop, and one for the break
static void extend(const tiny_day *day, const wm_drive *so_far, option route, unsigned served, unsigned owed)
{
    const wm_vrp_model *model = day->model;
    const wm_vehicle_type *type = model->types + so_far->type;
    const unsigned uses = model->uses | WM_USES_TIMES;
    if (!so_far->is_legal || so_far->distance == INFINITY || so_far->busy >= day->limit)
        return;
    if (!so_far->has_rested && type->break_latest < INFINITY) {
        if (!wm_is_within(so_far->now, type->break_latest))
            return;
        wm_drive rested = *so_far;
        wm_drive_rest(model, &rested);
        extend(day, &rested, (option){.order = route.order, .break_after = so_far->stops}, served, owed);
    }
    if (served && served == owed) {
        wm_drive ended = *so_far;
        wm_drive_home(model, uses, &ended);
        if (ended.is_legal && ended.duration < day->limit)
            consider(day->fronts + (size_t)so_far->type * SETS + served,
                     (option){ended.cost, ended.duration, route.order, route.break_after});
    }
    for (int next = 0; next < day->count; next++) {
        if (served >> next & 1 || day->after[next] & ~served)
            continue;
        wm_drive longer = *so_far;
        wm_drive_to(model, uses, &longer, day->rows[next]);
        const option more = {.order = route.order | (uint32_t)next << 4 * so_far->stops,
                             .break_after = route.break_after};
        extend(day, &longer, more, served | 1U << next, owed | day->shipment[next]);
    }
}

/* NULL if none of those that were kept is short enough. */
static const option *cheapest(const tiny_day *day, int type, unsigned set)
{
    const front *f = day->fronts + (size_t)type * SETS + set;
    for (int i = 0; i < f->count; i++)
        if (f->options[i].duration < day->limit)
            return f->options + i;
    return NULL;
}

/* Sets the cost at which one vehicle of the type serves each set. */
static void price_sets(const tiny_day *day, int type, double *costs)
{
    front *fronts = day->fronts + (size_t)type * SETS;
    bool is_known = day->limit < INFINITY;
    for (unsigned set = 0; set < SETS && is_known; set++)
        is_known = cheapest(day, type, set) || fronts[set].complete_below == INFINITY;
    if (!is_known) {
        for (unsigned set = 0; set < SETS; set++)
            fronts[set] = (front){.complete_below = INFINITY};
        const wm_drive start = wm_drive_begin(day->model, type);
        extend(day, &start, (option){.break_after = WM_NO_BREAK}, 0, 0);
    }
    for (unsigned set = 0; set < SETS; set++) {
        const option *best = cheapest(day, type, set);
        costs[set] = best ? best->cost : INFINITY;
    }
}

static int vehicles_of(const tiny_day *day, int type)
{
    return WM_MIN(day->model->types[type].count, day->count);
}

/* Sets the least cost at which the whole fleet serves each set. */
static wm_status share_out(wm_run *run, const tiny_day *day, double *least, wm_error *err)
{
    const unsigned all = (1U << day->count) - 1;
    for (unsigned set = 0; set <= all; set++)
        least[set] = set ? INFINITY : 0;
    for (int type = 0; type < day->model->type_count; type++) {
        double costs[SETS];
        if (vehicles_of(day, type) > 0)
            price_sets(day, type, costs);
        for (int vehicle = 0; vehicle < vehicles_of(day, type); vehicle++) {
            uint8_t *taken = day->taken + ((size_t)type * WM_TINY_STOPS + (size_t)vehicle) * SETS;
            memset(taken, 0, SETS);
            for (unsigned set = all; set > 0; set--) {
                for (unsigned part = set; part > 0; part = (part - 1) & set) {
                    if (is_cheaper(least[set ^ part] + costs[part], least[set])) {
                        least[set] = least[set ^ part] + costs[part];
                        taken[set] = (uint8_t)part;
                    }
                }
            }
        }
        WM_TRY(wm_run_yield(run, err));
    }
    return WM_OK;
}

typedef struct {
    unsigned set;
    int missing;
    double cost;
} choice;

static choice choose_set(const tiny_day *day, const double *least)
{
    choice best = {0, INT32_MAX, INFINITY};
    for (unsigned set = 0; set < 1U << day->count; set++) {
        choice c = {set, 0, least[set]};
        for (int i = 0; i < day->count; i++) {
            const double prize = set >> i & 1 ? 0 : day->model->stops[day->rows[i]].prize;
            c.missing += prize == INFINITY;
            c.cost += prize == INFINITY ? 0 : prize;
        }
        if (c.cost < INFINITY && (c.missing < best.missing || (c.missing == best.missing && c.cost <= best.cost)))
            best = c;
    }
    return best;
}

/* Returns the longest route's duration. */
static double list_routes(const tiny_day *day, unsigned set, wm_vrp_plan *plan)
{
    double longest = 0;
    int listed = plan->route_count = 0;
    for (int type = day->model->type_count - 1; type >= 0; type--) {
        for (int vehicle = vehicles_of(day, type) - 1; vehicle >= 0; vehicle--) {
            const unsigned part = day->taken[((size_t)type * WM_TINY_STOPS + (size_t)vehicle) * SETS + set];
            if (!part)
                continue;
            const option *route = cheapest(day, type, part);
            const int count = __builtin_popcount(part);
            plan->routes[plan->route_count++] = (wm_vrp_route){type, listed, count, route->break_after};
            for (int i = 0; i < count; i++)
                plan->stops[listed++] = day->rows[route->order >> 4 * i & 15];
            longest = WM_MAX(longest, route->duration);
            set ^= part;
        }
    }
    return longest;
}

static void list_stops(tiny_day *day)
{
    const wm_vrp_stop *stops = day->model->stops;
    for (int row = 0; row < day->model->rows; row++)
        if (!stops[row].is_depot)
            day->rows[day->count++] = row;
    for (int i = 0; i < day->count; i++) {
        for (int other = 0; other < day->count; other++) {
            day->after[i] |= (unsigned)(stops[day->rows[i]].after == day->rows[other]) << other;
            day->shipment[i] |= (unsigned)(stops[day->rows[i]].root == stops[day->rows[other]].root) << other;
        }
    }
}

wm_status wm_solve_tiny_day(wm_run *run, const wm_vrp_model *model, double balance, wm_vrp_plan *plan, wm_error *err)
{
    tiny_day day = {model, .limit = INFINITY};
    list_stops(&day);
    WM_TRY_ALLOC(&run->arena, day.fronts, model->type_count * SETS, err);
    WM_TRY_ALLOC(&run->arena, day.taken, model->type_count * WM_TINY_STOPS * SETS, err);
    choice best = {0, INT32_MAX, INFINITY};
    do {
        double least[SETS];
        WM_TRY(share_out(run, &day, least, err));
        choice next = choose_set(&day, least);
        if (next.missing > best.missing || next.cost >= best.cost)
            break;
        wm_vrp_plan unused = {0, (wm_vrp_route[WM_TINY_STOPS]){0}, (int32_t[WM_TINY_STOPS]){0}};
        const double longest = list_routes(&day, next.set, &unused);
        next.cost += balance * longest;
        if (next.cost < best.cost) {
            best = next;
            list_routes(&day, next.set, plan);
        }
        day.limit = longest * (1 - 1e-9);
    } while (balance > 0 && day.limit > 0);
    return WM_OK;
}

double wm_tiny_day_bytes(int types)
{
    return (double)types * SETS * (sizeof(front) + WM_TINY_STOPS);
}

double wm_tiny_day_s(const wm_day *day)
{
    const double orders = M_E * tgamma(wm_vrp_count_stops(day) + 1);
    return day->type_count * orders * (wm_vrp_uses(day) & WM_USES_BREAKS ? 2e-7 : 4e-8) * (day->balance > 0 ? 2 : 1);
}
