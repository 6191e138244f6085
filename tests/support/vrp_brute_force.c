/* Tries every route for every type of vehicle, and then every way to give each vehicle a set of the stops. */
#include "tests/support/vrp_rules.h"

#include <stdlib.h>

enum { MOST_STOPS = 10, MOST_CHOICES = 40 };

typedef struct {
    double cost, for_balance; /* the second is `balance` times the longest duration */
} choice;

/* The ways to serve one set that could be part of a best plan. */
typedef struct {
    choice all[MOST_CHOICES];
    int count;
} choices;

typedef struct {
    const vrp_day *day;
    int count, rows[MOST_STOPS];
    unsigned shipment[MOST_STOPS]; /* each stop's, as a set */
    const vrp_van *van;
    int order[MOST_STOPS];
    choices *of_set;
} enumeration;

static bool is_never_worse(choice a, choice than)
{
    return a.cost + fmax(a.for_balance - than.for_balance, 0) <= than.cost;
}

static void offer(choices *c, choice new)
{
    for (int i = 0; i < c->count; i++)
        if (is_never_worse(c->all[i], new))
            return;
    int kept = 0;
    for (int i = 0; i < c->count; i++)
        if (!is_never_worse(new, c->all[i]))
            c->all[kept++] = c->all[i];
    if (kept == MOST_CHOICES)
        cr_assert_fail("the brute force needs room for more choices");
    c->all[kept] = new;
    c->count = kept + 1;
}

/* With no break, and with one in each place. */
static void try_order(const enumeration *e, int count, unsigned set)
{
    for (int place = -1; place <= (e->van->break_latest < INFINITY ? count : -1); place++) {
        int visits[MOST_STOPS + 1], listed = 0;
        for (int i = 0; i <= count; i++) {
            if (i == place)
                visits[listed++] = THE_BREAK;
            if (i < count)
                visits[listed++] = e->order[i];
        }
        const vrp_drive d = drive_tour(e->day, (vrp_tour){e->van, visits, listed}, true);
        if (!d.broken)
            offer(e->of_set + set, (choice){d.cost, e->day->balance * (d.end - d.leave)});
    }
}

/* `begun` has all the stops of the shipments that those of `set` belong to. */
// NOLINTNEXTLINE(misc-no-recursion): a level for each stop
static void try_longer_orders(enumeration *e, int count, unsigned set, unsigned begun)
{
    for (int next = 0; next < e->count; next++) {
        e->order[count] = e->rows[next];
        if (set >> next & 1 || drive_tour(e->day, (vrp_tour){e->van, e->order, count + 1}, false).broken)
            continue;
        const unsigned longer = set | 1U << next, owed = begun | e->shipment[next];
        if (longer == owed)
            try_order(e, count + 1, longer);
        if (count + 1 < e->count)
            try_longer_orders(e, count + 1, longer, owed);
    }
}

/* Of the shipment that begins at `root`, or of all stops if that is NO_ROW. The caller frees `of_set`. */
static enumeration begin_enumeration(const vrp_day *day, int root)
{
    enumeration e = {day};
    for (int row = 0; row < day->rows; row++) {
        if (root == NO_ROW ? is_depot_row(day, row) : root_row(day, row) != root)
            continue;
        if (e.count == MOST_STOPS)
            cr_assert_fail("%s: too many stops for brute force", day->label);
        e.rows[e.count++] = row;
    }
    for (int i = 0; i < e.count; i++)
        for (int j = 0; j < e.count; j++)
            e.shipment[i] |= (unsigned)(root_row(day, e.rows[i]) == root_row(day, e.rows[j])) << j;
    e.of_set = calloc((size_t)1 << e.count, sizeof *e.of_set);
    return e;
}

static void try_van(enumeration *e, const vrp_van *van)
{
    e->van = van;
    for (unsigned set = 0; set < 1U << e->count; set++)
        e->of_set[set].count = 0;
    if (van->count > 0)
        try_longer_orders(e, 0, 0, 0);
}

bool can_serve_alone(const vrp_day *day, int row)
{
    enumeration e = begin_enumeration(day, root_row(day, row));
    bool can = false;
    for (int type = 0; type < day->types && !can; type++) {
        try_van(&e, day->fleet + type);
        can = e.of_set[(1U << e.count) - 1].count > 0;
    }
    free(e.of_set);
    return can;
}

/* Larger sets go first, so that the new vehicle is used only once in each. */
static void add_vehicle(const enumeration *e, choices *by_fleet)
{
    for (unsigned set = (1U << e->count) - 1; set > 0; set--) {
        for (unsigned own = set; own > 0; own = (own - 1) & set) {
            const choices *route = e->of_set + own, *others = by_fleet + (set ^ own);
            for (const choice *a = route->all; a < route->all + route->count; a++)
                for (const choice *b = others->all; b < others->all + others->count; b++)
                    offer(by_fleet + set, (choice){a->cost + b->cost, fmax(a->for_balance, b->for_balance)});
        }
    }
}

static vrp_score score_of(const enumeration *e, unsigned served, choice routes)
{
    vrp_score score = {0, routes.cost + routes.for_balance};
    for (int i = 0; i < e->count; i++) {
        const double prize = served >> i & 1 ? 0 : e->day->stops[e->rows[i]].prize;
        score.missing += prize == INFINITY;
        score.cost += prize == INFINITY ? 0 : prize;
    }
    return score;
}

vrp_score best_vrp_score(const vrp_day *day)
{
    enumeration e = begin_enumeration(day, NO_ROW);
    choices *by_fleet = calloc((size_t)1 << e.count, sizeof *by_fleet);
    offer(by_fleet, (choice){0, 0});
    EACH_VAN (van, day) {
        try_van(&e, van);
        for (int vehicle = 0; vehicle < WM_MIN(van->count, e.count); vehicle++)
            add_vehicle(&e, by_fleet);
    }
    vrp_score best = {INT32_MAX, INFINITY};
    for (unsigned set = 0; set < 1U << e.count; set++) {
        for (int i = 0; i < by_fleet[set].count; i++) {
            const vrp_score score = score_of(&e, set, by_fleet[set].all[i]);
            if (score.missing < best.missing || (score.missing == best.missing && score.cost < best.cost))
                best = score;
        }
    }
    free(by_fleet);
    free(e.of_set);
    return best;
}
