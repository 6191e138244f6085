#include "compute/problems/vrp/output/orders.h"

#include "compute/problems/vrp/output/timetable.h"

/* A greedy order takes time in the square of its stops. */
enum { MOST_PERMUTED_STOPS = 8, MOST_GREEDY_STOPS = 1000 };

typedef enum { LOWEST_ROW, NEAREST, SOONEST_CLOSING } preference;

wm_status wm_orders_open(wm_orders *orders, const wm_day *day, wm_arena *arena, wm_error *err)
{
    *orders = (wm_orders){day, .is_placed = wm_arena_zeros(arena, (size_t)day->rows, sizeof(bool), err)};
    if (!orders->is_placed)
        return WM_UNAVAILABLE;
    WM_TRY_ALLOC(arena, orders->stops, day->rows, err);
    return WM_OK;
}

bool wm_orders_are_all(const wm_orders *orders)
{
    return orders->count <= MOST_PERMUTED_STOPS;
}

static void swap(int32_t *a, int32_t *b)
{
    const int32_t was = *a;
    *a = *b;
    *b = was;
}

static void mark(wm_orders *o, int count, bool is_placed)
{
    for (int i = 0; i < count; i++)
        o->is_placed[o->stops[i]] = is_placed;
}

static bool may_come_next(const wm_orders *o, int32_t stop)
{
    return o->is_placed[o->day->stops[stop].after];
}

static double rank_of(const wm_orders *o, preference by, int32_t from, int32_t stop)
{
    return by == LOWEST_ROW ? stop : by == NEAREST ? wm_vrp_way_length(o->day, from, stop) : o->day->stops[stop].latest;
}

/* Keeps the first `kept` stops, and gives each later place to the preferred stop that may come next. */
static void fill_greedily(wm_orders *o, int kept, preference by)
{
    mark(o, kept, true);
    for (int place = kept; place < o->count; place++) {
        int best = -1;
        double least = INFINITY;
        for (int i = place; i < o->count; i++) {
            if (!may_come_next(o, o->stops[i]))
                continue;
            const double rank = rank_of(o, by, o->stops[place - 1], o->stops[i]);
            if (best < 0 || rank < least) {
                best = i;
                least = rank;
            }
        }
        swap(&o->stops[place], &o->stops[best]);
        o->is_placed[o->stops[place]] = true;
    }
    mark(o, o->count, false);
}

void wm_orders_begin(wm_orders *orders, int32_t root)
{
    orders->count = 0;
    orders->given = 1;
    for (int32_t stop = root; stop != WM_NO_STOP; stop = orders->day->stops[stop].next_in_shipment)
        orders->stops[orders->count++] = stop;
    if (orders->count <= MOST_GREEDY_STOPS)
        fill_greedily(orders, 1, wm_orders_are_all(orders) ? LOWEST_ROW : NEAREST);
}

/* The next in dictionary order: the last place that can take a higher row takes the lowest such. */
static bool permute(wm_orders *o)
{
    mark(o, o->count, true);
    for (int place = o->count - 1; place > 0; place--) {
        o->is_placed[o->stops[place]] = false;
        int best = -1;
        for (int i = place + 1; i < o->count; i++)
            if (o->stops[i] > o->stops[place] && may_come_next(o, o->stops[i]) &&
                (best < 0 || o->stops[i] < o->stops[best]))
                best = i;
        if (best >= 0) {
            swap(&o->stops[place], &o->stops[best]);
            fill_greedily(o, place + 1, LOWEST_ROW);
            return true;
        }
    }
    mark(o, 1, false);
    return false;
}

bool wm_orders_next(wm_orders *orders)
{
    if (wm_orders_are_all(orders))
        return permute(orders);
    if (orders->given++ > 1 || orders->count > MOST_GREEDY_STOPS)
        return false;
    fill_greedily(orders, 1, SOONEST_CLOSING); /* stops that close together stay much as they were, nearest first */
    return true;
}
