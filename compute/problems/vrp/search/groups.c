/* Recursive bisection: routes are split by which of two distant stops they are nearer to. That needs no coordinates. */
#include "compute/problems/vrp/search/groups.h"

#include "compute/routing/random.h"

#include <string.h>

enum {
    GROUP_STOPS = 150,      /* aimed at */
    LEAST_GROUP_ROUTES = 5, /* on average, or stops would have few routes to choose from */
    GROUP_ROUTES = 44,      /* aimed at, at most */
    MOST_GROUP_ROUTES = 56, /* which leaves slots for empty vehicles */
    EMPTY_OF_A_TYPE = 2,
    SAMPLED_STOPS = 4,
};

/* A route, or an unserved shipment. */
typedef struct wm_group_item {
    int32_t route;        /* or -1 */
    int32_t first, count; /* a route's stops in the solution; or the shipment's root, and its size */
    float weight, side;
} item;

typedef struct {
    const wm_vrp_instance *instance;
    const wm_solution *solution;
    wm_groups *groups;
    uint64_t random;
    int listed; /* stops in `order` */
} splitter;

/* The parts that are asked for weigh at least GROUP_ROUTES stops each, and one that is halved again has more routes
 * than that. */
int wm_most_groups(int stops)
{
    return stops / (GROUP_ROUTES / 3) + 4;
}

double wm_likely_groups(const wm_day *day)
{
    const double vehicles = wm_vrp_count_vehicles(day);
    double load = 0, largest = 0;
    for (int row = 0; row < day->rows; row++)
        load += day->stops[row].load[0];
    for (int type = 0; type < day->type_count; type++)
        largest = fmax(largest, day->types[type].capacity[0]);
    const bool only_loads_limit = !(wm_vrp_uses(day) & (WM_USES_TIMES | WM_USES_LIMITS));
    const double routes = only_loads_limit && largest > 0 ? fmin(load / largest, vehicles) : vehicles;
    return fmax(fmin((double)day->rows / GROUP_STOPS, routes / LEAST_GROUP_ROUTES), 1);
}

wm_status wm_groups_open(const wm_vrp_instance *instance, wm_groups *groups, wm_arena *arena, wm_error *err)
{
    const int most = wm_most_groups(instance->count);
    WM_TRY_ALLOC(arena, groups->groups, most, err);
    WM_TRY_ALLOC(arena, groups->slots, most * WM_GROUP_SLOTS, err);
    WM_TRY_ALLOC(arena, groups->order, instance->count, err);
    WM_TRY_ALLOC(arena, groups->rank, instance->day->rows, err);
    WM_TRY_ALLOC(arena, groups->items, instance->count, err);
    WM_TRY_ALLOC(arena, groups->idle, instance->day->type_count, err);
    memset(groups->rank, -1, (size_t)instance->day->rows * sizeof *groups->rank);
    return WM_OK;
}

double wm_groups_bytes(int rows, int types)
{
    return wm_most_groups(rows) * (double)(sizeof(wm_vrp_group) + WM_GROUP_SLOTS * sizeof(wm_slot)) +
           rows * (double)(2 * sizeof(int32_t) + sizeof(item)) + types * (double)sizeof(int32_t);
}

static int random_stop_of(splitter *s, const item *it)
{
    return it->route < 0 ? it->first : s->solution->stops[it->first + wm_random_below(&s->random, it->count)];
}

static double apart(const splitter *s, int a, int b)
{
    return fmin(wm_way_between(&s->instance->model, a, b).distance, WM_FORBIDDEN_FROM);
}

static void take_sides(splitter *s, item *items, int count)
{
    const int one = random_stop_of(s, items + wm_random_below(&s->random, count));
    int other = one;
    for (int i = 0; i < 3; i++) {
        const int row = random_stop_of(s, items + wm_random_below(&s->random, count));
        other = apart(s, one, row) > apart(s, one, other) ? row : other;
    }
    for (item *it = items; it < items + count; it++) {
        const int samples = it->route < 0 ? 1 : SAMPLED_STOPS;
        double sum = 0;
        for (int i = 0; i < samples; i++) {
            const int row = random_stop_of(s, it);
            sum += apart(s, one, row) - apart(s, other, row);
        }
        it->side = (float)(sum / samples);
    }
}

static double weight_of(const item *items, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += items[i].weight;
    return sum;
}

/* Hoare's selection, by weight: moves those of the lowest sides to the front, until they weigh about `wanted`. Returns
 * how many they are, which is neither none nor all. */
static int select_lowest(splitter *s, item *items, int count, double wanted)
{
    int low = 0;
    for (int high = count - 1; low < high;) {
        const float pivot = items[low + wm_random_below(&s->random, high - low)].side;
        int i = low - 1, j = high + 1;
        while (i < j) {
            while (items[++i].side < pivot) {
            }
            while (items[--j].side > pivot) {
            }
            if (i < j) {
                const item moved = items[i];
                items[i] = items[j];
                items[j] = moved;
            }
        }
        const double below = weight_of(items + low, j + 1 - low);
        if (below >= wanted) {
            high = j;
        } else {
            wanted -= below;
            low = j + 1;
        }
    }
    const int taken = low + (wanted > items[low].weight / 2);
    return WM_MIN(WM_MAX(taken, 1), count - 1);
}

/* For now each group has all its WM_GROUP_SLOTS to itself. */
static void add_group(splitter *s, const item *items, int count)
{
    wm_groups *g = s->groups;
    wm_vrp_group *group = g->groups + g->count;
    *group = (wm_vrp_group){.first = s->listed, .first_slot = g->count++ * WM_GROUP_SLOTS};
    for (const item *it = items; it < items + count; it++) {
        if (it->route < 0)
            continue;
        g->slots[group->first_slot + group->slots++] = s->solution->routes[it->route];
        memcpy(g->order + s->listed, s->solution->stops + it->first, (size_t)it->count * sizeof *g->order);
        s->listed += it->count;
    }
    const int first_unserved = s->listed;
    for (const item *it = items; it < items + count; it++) {
        for (int row = it->first; it->route < 0 && row != WM_NO_STOP;
             row = s->instance->day->stops[row].next_in_shipment) {
            const int at = first_unserved + wm_random_below(&s->random, s->listed - first_unserved + 1); /* shuffled */
            g->order[s->listed] = at < s->listed ? g->order[at] : row;
            g->order[at] = row;
            s->listed++;
        }
    }
    group->count = s->listed - group->first;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the number of groups
static void halve(splitter *s, item *items, int count, int parts)
{
    int routes = 0;
    for (int i = 0; i < count; i++)
        routes += items[i].route >= 0;
    if (count == 1 || (parts == 1 && routes <= MOST_GROUP_ROUTES)) {
        add_group(s, items, count);
        return;
    }
    if (parts == 1) { /* too many routes, so only they count */
        for (int i = 0; i < count; i++)
            items[i].weight = items[i].route >= 0;
        parts = 2;
    }
    take_sides(s, items, count);
    const int first = select_lowest(s, items, count, weight_of(items, count) * (double)(parts >> 1) / parts);
    halve(s, items, first, parts / 2);
    halve(s, items + first, count - first, parts - parts / 2);
}

/* Returns their number. A very short route weighs more than its stops, since a group has only so many slots. */
static int list_items(const splitter *s)
{
    const wm_solution *solution = s->solution;
    item *items = s->groups->items;
    int count = 0;
    for (int first = 0; count < solution->route_count; first += solution->routes[count++].count) {
        const int stops = solution->routes[count].count;
        items[count] = (item){count, first, stops, fmaxf((float)stops, (float)GROUP_STOPS / GROUP_ROUTES)};
    }
    for (int i = solution->served; i < s->instance->count; i++) {
        const wm_vrp_stop *stops = s->instance->day->stops;
        if (stops[solution->stops[i]].after != WM_NO_STOP)
            continue;
        const int size = wm_shipment_size(stops, solution->stops[i]);
        items[count++] = (item){-1, solution->stops[i], size, (float)size};
    }
    return count;
}

/* Counts the idle vehicles of each type, and returns their sum, or `most` if that is less. */
static int count_idle(const splitter *s, int most)
{
    const wm_day *day = s->instance->day;
    int64_t sum = -s->solution->route_count;
    for (int type = 0; type < day->type_count; type++)
        sum += s->groups->idle[type] = day->types[type].count;
    for (int i = 0; i < s->solution->route_count; i++)
        s->groups->idle[s->solution->routes[i].type]--;
    return (int)WM_MIN(sum, most);
}

static bool lend(wm_groups *g, int index, int type)
{
    wm_vrp_group *group = g->groups + index;
    if (group->slots == WM_GROUP_SLOTS)
        return false;
    g->slots[group->first_slot + group->slots++] = (wm_slot){type, 0, WM_NO_BREAK};
    g->idle[type]--;
    return true;
}

/* The nearest to a type's start of a few groups. */
static int group_near(splitter *s, int type)
{
    const wm_groups *g = s->groups;
    int nearest = 0;
    double least = INFINITY;
    for (int i = 0; i < WM_MIN(g->count, 8); i++) {
        const int index = wm_random_below(&s->random, g->count);
        const int row = g->order[g->groups[index].first + wm_random_below(&s->random, g->groups[index].count)];
        const double distance = apart(s, s->instance->day->types[type].start, row);
        nearest = distance < least ? index : nearest;
        least = fmin(least, distance);
    }
    return nearest;
}

/* Deals up to `spare` idle vehicles out: one of each type to each group, and so on up to `each`. */
static void lend_idle(splitter *s, int spare, int each)
{
    wm_groups *g = s->groups;
    const int types = s->instance->day->type_count, first_type = wm_random_below(&s->random, types);
    int next = wm_random_below(&s->random, g->count), room = g->count * WM_GROUP_SLOTS - s->solution->route_count;
    for (int pass = 0; pass < each; pass++) {
        for (int i = 0; i < types && spare > 0 && room > 0; i++) {
            const int type = (first_type + i) % types;
            if (g->idle[type] > 0 && g->idle[type] < g->count && types > 1 && wm_random_below(&s->random, 2))
                next = group_near(s, type);
            for (int turn = 0; turn < g->count && g->idle[type] > 0 && spare > 0; turn++) {
                const bool is_lent = lend(g, next, type);
                spare -= is_lent;
                room -= is_lent;
                next = (next + 1) % g->count;
            }
        }
    }
}

void wm_groups_split(const wm_vrp_instance *instance, const wm_solution *solution, wm_splitting how, wm_groups *groups)
{
    splitter s = {instance, solution, groups, how.seed};
    const int count = list_items(&s), spare = count_idle(&s, WM_MAX(how.most_vehicles - solution->route_count, 0));
    const int64_t vehicles = (int64_t)solution->route_count + (how.is_building ? spare : 0);
    const int by_size = (int)ceil(weight_of(groups->items, count) / GROUP_STOPS);
    const int parts = (int)WM_MIN(by_size, vehicles / LEAST_GROUP_ROUTES);
    groups->count = 0;
    halve(&s, groups->items, count, parts > 1 ? parts + (parts < 16 ? parts % 2 : 0) : 1); /* even, for two threads */
    lend_idle(&s, spare, how.is_building ? WM_GROUP_SLOTS : EMPTY_OF_A_TYPE);
    groups->slot_count = 0;
    for (wm_vrp_group *group = groups->groups; group < groups->groups + groups->count; group++) {
        memmove(groups->slots + groups->slot_count, groups->slots + group->first_slot,
                (size_t)group->slots * sizeof *groups->slots);
        group->first_slot = groups->slot_count;
        groups->slot_count += group->slots;
    }
    for (int i = 0; i < instance->count; i++)
        groups->rank[groups->order[i]] = i;
}

void wm_groups_gather(const wm_vrp_instance *instance, const wm_groups *groups, wm_solution *solution)
{
    int unserved = instance->count;
    solution->route_count = solution->served = 0;
    for (const wm_vrp_group *group = groups->groups; group < groups->groups + groups->count; group++) {
        int served = 0;
        for (int i = group->first_slot; i < group->first_slot + group->slots; i++) {
            if (groups->slots[i].count > 0)
                solution->routes[solution->route_count++] = groups->slots[i];
            served += groups->slots[i].count;
        }
        const int32_t *stops = groups->order + group->first;
        memcpy(solution->stops + solution->served, stops, (size_t)served * sizeof *stops);
        solution->served += served;
        unserved -= group->count - served;
        memcpy(solution->stops + unserved, stops + served, (size_t)(group->count - served) * sizeof *stops);
    }
    wm_solution_score(instance, solution);
}
