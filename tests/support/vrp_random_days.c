/* Random days: a function for each rule, which adds it to a day. */
#include "compute/routing/random.h"
#include "tests/support/models.h"
#include "tests/support/vrp_days.h"

typedef struct {
    vrp_day *day;
    unsigned rules;
    uint64_t random;
    int stops;             /* they are in rows 1 to this */
    int route_stops;       /* about how many the limits leave room for */
    double length, period; /* about how far such a route goes, and how long it takes */
} maker;

#define EACH_MADE_STOP(stop, m) \
    for (vrp_row *stop = (m)->day->stops + 1; (stop) <= (m)->day->stops + (m)->stops; (stop)++)

static double between(maker *m, double low, double high)
{
    return low + (high - low) * (double)(wm_random_next(&m->random) >> 11) * 0x1p-53;
}

static int below(maker *m, int count)
{
    return wm_random_below(&m->random, count);
}

static bool one_in(maker *m, int count)
{
    return below(m, count) == 0;
}

/* Loads are whole numbers of `unit`, so that a vehicle is often exactly full. */
static void add_loads_of_kind(maker *m, int kind, double unit)
{
    EACH_MADE_STOP (stop, m)
        stop->load[kind] = unit * (kind > 0 && one_in(m, 4) ? 0 : 1 + below(m, 9));
    EACH_VAN (van, m->day)
        van->capacity[kind] = unit * (5 * m->route_stops + below(m, 4) - kind);
}

static void add_load(maker *m)
{
    add_loads_of_kind(m, 0, 1);
}

static void add_load_2(maker *m)
{
    add_loads_of_kind(m, 1, 0.1);
}

static void add_load_3(maker *m)
{
    add_loads_of_kind(m, 2, 125);
}

static void add_pickups(maker *m)
{
    if (!(m->rules & WITH_LOAD))
        add_load(m);
    EACH_MADE_STOP (stop, m) {
        stop->pickup[0] = one_in(m, 3) ? 0 : 1 + below(m, 9);
        stop->load[0] = one_in(m, 3) ? 0 : stop->load[0];
        stop->pickup[1] = m->rules & WITH_LOAD_2 ? 0.1 * below(m, 8) : 0;
        stop->pickup[2] = m->rules & WITH_LOAD_3 ? 125 * below(m, 8) : 0;
    }
}

static bool is_joined(const maker *m, int row)
{
    EACH_MADE_STOP (stop, m)
        if (stop->after == row)
            return true;
    return m->day->stops[row].after != NO_ROW;
}

/* Joins about half of the stops that are still on their own. A stop that another names has no load itself. */
static void add_shipments(maker *m, int least, int most, bool is_chain)
{
    if (m->day->fleet->capacity[0] == INFINITY)
        add_load(m);
    for (int made = 0; made < WM_MAX(m->stops / (least + most), 1); made++) {
        int rows[8], count = 0;
        const int wanted = least + below(m, most - least + 1);
        for (int tries = 0; tries < 30 && count < wanted; tries++) {
            const int row = 1 + below(m, m->stops);
            if (is_joined(m, row) || (count > 0 && row == rows[0]))
                continue;
            if (count > 0) {
                const int source = m->day->stops[row].after = rows[is_chain ? count - 1 : below(m, count)];
                for (int kind = 0; kind < KINDS_OF_LOAD; kind++)
                    m->day->stops[source].load[kind] = 0;
            }
            rows[count++] = row;
        }
    }
}

static void add_pairs(maker *m)
{
    add_shipments(m, 2, 2, true);
}

static void add_trees(maker *m)
{
    add_shipments(m, 3, WM_MIN(m->route_stops, 5), false);
}

static void add_chains(maker *m)
{
    add_shipments(m, 3, WM_MIN(m->route_stops, 4), true);
}

/* The later a stop comes in its shipment, the later its window tends to be. */
static void add_windows(maker *m)
{
    EACH_MADE_STOP (stop, m) {
        double opens = between(m, 0.15, 0.7) * m->period;
        for (int row = stop->after; row != NO_ROW; row = m->day->stops[row].after)
            opens += 0.3 * m->period;
        const double width = between(m, 0.05, 0.4) * m->period;
        stop->earliest = one_in(m, 6) ? 0 : round(opens);
        stop->latest = one_in(m, 6) ? INFINITY : round(opens + width);
    }
}

static void add_shifts(maker *m)
{
    EACH_VAN (van, m->day) {
        van->earliest = van == m->day->fleet ? 0 : round(between(m, 0.1, 0.5) * m->period);
        van->latest = van->earliest + round(between(m, 0.9, 1.2) * m->period);
    }
}

static void add_depot_hours(maker *m)
{
    EACH_ROW (row, m->day) {
        if (is_depot_row(m->day, (int)(row - m->day->stops))) {
            row->earliest = round(between(m, 0.02, 0.15) * m->period);
            row->latest = round(between(m, 1.05, 1.3) * m->period);
        }
    }
}

static void add_max_duration(maker *m)
{
    EACH_VAN (van, m->day)
        van->max_duration = round(between(m, 0.85, 1.1) * m->period);
}

static void add_max_distance(maker *m)
{
    EACH_VAN (van, m->day)
        van->max_distance = round(between(m, 0.85, 1.1) * m->length);
}

static void add_max_stops(maker *m)
{
    EACH_VAN (van, m->day)
        van->max_stops = m->route_stops + below(m, 2);
}

/* A break before leaving costs nothing unless the shift must end, so most do. Some windows are a single moment. */
static void add_breaks(maker *m)
{
    EACH_VAN (van, m->day) {
        if (van != m->day->fleet && one_in(m, 4))
            continue;
        van->break_duration = 10 + below(m, 25);
        van->break_earliest = one_in(m, 4) ? 0 : round(between(m, 0.2, 0.6) * m->period);
        van->break_latest = van->break_earliest + (one_in(m, 6) ? 0 : round(between(m, 0.1, 0.4) * m->period));
        if (van->latest == INFINITY && !one_in(m, 4))
            van->latest = round(between(m, 1.1, 1.3) * m->period);
    }
}

/* No type has all three. */
static void add_skills(maker *m)
{
    EACH_MADE_STOP (stop, m)
        stop->skills = one_in(m, 2) ? 0 : one_in(m, 5) ? (unsigned)below(m, 8) : 1U << below(m, 3);
    for (int type = 0; type < m->day->types; type++)
        m->day->fleet[type].skills = type == 0 ? 1 : type == 1 ? 6 : 5;
}

/* The last two rows: one type is based at the first, and another goes from row 0 to the second. */
static void add_depots(maker *m)
{
    m->day->fleet[1].start = m->day->fleet[1].end = m->stops + 1;
    m->day->fleet[2].end = m->stops + 2;
}

static void add_open_ends(maker *m)
{
    m->day->fleet[0].end = one_in(m, 2) ? NO_ROW : 0;
    m->day->fleet[1].end = NO_ROW;
    m->day->fleet[1].distance_cost = 1.25;
}

static void add_prizes(maker *m)
{
    EACH_MADE_STOP (stop, m)
        stop->prize = one_in(m, 3) ? INFINITY : round(between(m, 0, 1.5) * m->length / m->route_stops);
}

static void mix_fleet(maker *m)
{
    EACH_VAN (van, m->day) {
        const double size = between(m, 0.7, 1.4);
        for (int kind = 0; kind < KINDS_OF_LOAD; kind++)
            van->capacity[kind] *= size;
        van->fixed_cost = one_in(m, 4) ? 0 : round(size * between(m, 10, 150));
        van->distance_cost = size * between(m, 0.7, 1.3);
    }
}

static void add_time_cost(maker *m)
{
    EACH_VAN (van, m->day)
        van->time_cost = between(m, 0.2, 2);
}

static void add_balance(maker *m)
{
    m->day->balance = between(m, 0.5, 4);
}

static void cut_vehicles(maker *m)
{
    EACH_VAN (van, m->day)
        van->count = 0;
    const int vehicles = WM_MAX((int)(between(m, 0.6, 1.1) * m->stops / m->route_stops), 1);
    for (int i = 0; i < vehicles; i++)
        m->day->fleet[below(m, m->day->types)].count++;
}

/* Straight lines, each stretched by up to `most`, so that a detour is sometimes a shortcut. */
static double *stretched_matrix(maker *m, double most)
{
    const int n = m->day->rows;
    const vrp_row *stops = m->day->stops;
    double *cells = zeros((size_t)n * (size_t)n);
    for (int from = 0; from < n; from++)
        for (int to = 0; to < n; to++)
            cells[from * n + to] =
                hypot(stops[from].x - stops[to].x, stops[from].y - stops[to].y) * between(m, 0.8, most);
    return cells;
}

static void add_one_way(maker *m)
{
    m->day->distances = stretched_matrix(m, 1.5);
    m->day->lacks_coordinates = !(m->rules & WITH_LATITUDES) && one_in(m, 2);
}

static void forbid_ways(maker *m)
{
    const int n = m->day->rows;
    if (!m->day->distances)
        m->day->distances = stretched_matrix(m, 1);
    for (int cell = 0; cell < n * n; cell++)
        if (cell % (n + 1) != 0 && one_in(m, 6))
            m->day->distances[cell] = INFINITY;
}

/* If they are the only matrix, they are the distances too. */
static void add_durations(maker *m)
{
    m->day->durations = stretched_matrix(m, 1.4);
    m->day->speed = 0;
    if (!m->day->distances && !one_in(m, 3))
        m->day->distances = stretched_matrix(m, 1.2);
}

/* Distances stay about as many kilometres, and take about as many minutes. The square straddles the date line. */
static void move_to_globe(maker *m)
{
    EACH_ROW (row, m->day) {
        row->x = remainder(180 + row->x / 84, 360);
        row->y = -41 + row->y / 111;
    }
    m->day->on_globe = true;
    m->day->speed = m->day->durations ? 0 : 57;
}

static void add_rounding(maker *m)
{
    if (!(m->rules & (WITH_MATRICES | WITH_LATITUDES)))
        m->day->rounding = one_in(m, 2) ? "nearest" : "tenths";
}

/* In the order of their bits, which is one in which each can build on those before it. */
static const struct {
    const char *name;
    void (*add)(maker *m);
} rules_in_order[RULE_COUNT] = {
    {"load", add_load},
    {"load_2", add_load_2},
    {"load_3", add_load_3},
    {"pickups", add_pickups},
    {"pairs", add_pairs},
    {"trees", add_trees},
    {"chains", add_chains},
    {"windows", add_windows},
    {"shifts", add_shifts},
    {"depot_hours", add_depot_hours},
    {"max_duration", add_max_duration},
    {"max_distance", add_max_distance},
    {"max_stops", add_max_stops},
    {"breaks", add_breaks},
    {"skills", add_skills},
    {"depots", add_depots},
    {"open_ends", add_open_ends},
    {"prizes", add_prizes},
    {"mixed_fleet", mix_fleet},
    {"time_cost", add_time_cost},
    {"balance", add_balance},
    {"few_vehicles", cut_vehicles},
    {"one_way", add_one_way},
    {"forbidden_ways", forbid_ways},
    {"durations", add_durations},
    {"latitudes", move_to_globe},
    {"rounding", add_rounding},
};

static void scatter(maker *m)
{
    vrp_day *day = m->day;
    day->speed = one_in(m, 2) ? 1.05 : 0;
    for (int row = 0; row < day->rows; row++) {
        const double reach = row == 0 ? 10 : 50;
        day->stops[row].x = between(m, -reach, reach);
        day->stops[row].y = between(m, -reach, reach);
        day->stops[row].service = row == 0 || row > m->stops || one_in(m, 4) ? 0 : 2 + below(m, 16);
    }
}

vrp_day *random_vrp_day(int stops, unsigned rules, int seed)
{
    const bool has_types = rules & (WITH_SHIFTS | WITH_SKILLS | WITH_OPEN_ENDS);
    const int types = rules & (WITH_DEPOTS | WITH_MIXED_FLEET) ? 3 : has_types ? 2 : 1;
    vrp_day *day = blank_vrp_day(stops + (rules & WITH_DEPOTS ? 2 : 0), types);
    maker m = {day, rules, (uint64_t)seed << 32, stops, .route_stops = stops < 15 ? 3 : stops < 50 ? 6 : 10};
    m.length = 110 + m.route_stops * 70 / sqrt(stops);
    m.period = m.length + 8 * m.route_stops;
    scatter(&m);
    day->label = formatted("%d stops, seed %d, rules", stops, seed);
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        if (!(rules >> rule & 1))
            continue;
        m.random = (uint64_t)seed << 32 | (uint64_t)(rule + 1);
        rules_in_order[rule].add(&m);
        day->label = formatted("%s %s", day->label, rules_in_order[rule].name);
    }
    return day;
}

unsigned random_vrp_rules(int seed)
{
    uint64_t random = ~(uint64_t)seed;
    const int odds = 2 + wm_random_below(&random, 6);
    unsigned rules = 0;
    for (int rule = 0; rule < RULE_COUNT; rule++)
        rules |= (unsigned)(wm_random_below(&random, odds) == 0) << rule;
    return rules;
}
