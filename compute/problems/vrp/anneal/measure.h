/* Works out a route's figures from its cells: its legs, loads, times, break and cost. */
#pragma once

#include "compute/problems/vrp/anneal/trial.h"

/* The ways to and from a stop, for `count` cells from `cell`. */
TEAM_FUNCTION ways ways_at(const trial *t, int row, int cell, int count)
{
    const wm_vrp_round *round = t->round;
    const wm_vrp_tables *tables = &round->tables;
    if (USES(t, WM_USES_MATRIX))
        return gather_ways(tables->matrix + (size_t)row * (size_t)round->model.rows, round->cell_rows + cell, count);
    const wm_site *site = site_of(t, row);
    const floats x = load_floats(round->columns[WM_X] + cell, count) - site->x;
    const floats y = load_floats(round->columns[WM_Y] + cell, count) - site->y;
    floats far;
    if (USES(t, WM_USES_GLOBE)) { /* from the chord, by the series for the arc sine, which errs on the short side */
        const floats z = load_floats(round->columns[WM_Z] + cell, count) - site->z, square = x * x + y * y + z * z;
        const floats s = square * (float)(0.25 / (WM_HAVERSINE_KM * WM_HAVERSINE_KM));
        far = lanes_sqrt(square) * (1 + s * (1.0F / 6 + s * (3.0F / 40 + s * (15.0F / 336))));
    } else {
        far = lanes_sqrt(x * x + y * y);
    }
    if (USES(t, WM_USES_ROUNDING))
        far = lanes_trunc(far * tables->units + tables->half_unit) * tables->unit;
    const ways both = {far, far, far * tables->pace, far * tables->pace};
    return both;
}

TEAM_FUNCTION bool is_open(const trial *t, const route *r)
{
    return USES(t, WM_USES_OPEN_ENDS) && vehicle_of(t, r)->end == WM_NO_STOP;
}

TEAM_FUNCTION float travel_at(const trial *t, const route *r, int gap)
{
    return USES(t, WM_USES_MATRIX) ? column_of(t, r, WM_TRAVEL)[gap]
                                   : column_of(t, r, WM_LEG)[gap] * t->round->tables.pace;
}

/* Each of the functions from here to `measure` is for one member of the team. */
TEAM_FUNCTION void set_leg(const trial *t, const route *r, int gap, float distance, float time)
{
    column_of(t, r, WM_LEG)[gap] = distance;
    if (wm_uses_column(USES(t, WM_USES_ANYTHING), WM_TRAVEL))
        column_of(t, r, WM_TRAVEL)[gap] = time;
}

TEAM_FUNCTION void set_cell(const trial *t, const route *r, int position, int row)
{
    rows_of(t, r)[position] = row;
    if (!USES(t, WM_USES_MATRIX)) {
        column_of(t, r, WM_X)[position] = site_of(t, row)->x;
        column_of(t, r, WM_Y)[position] = site_of(t, row)->y;
    }
    if (USES(t, WM_USES_GLOBE))
        column_of(t, r, WM_Z)[position] = site_of(t, row)->z;
}

/* Counts a stop's load against the room at the start, or with a `sign` of -1 takes it off. */
TEAM_FUNCTION void count_load(const trial *t, route *r, int row, float sign)
{
    const wm_site *site = site_of(t, row);
    for (int kind = 0; kind < LOAD_KINDS(t) && !(USES(t, WM_USES_SHIPMENTS) && site->after != WM_NO_STOP); kind++)
        r->room[kind] -= sign * site->load[kind];
}

TEAM_FUNCTION void add_up_legs(const trial *t, route *r)
{
    const float *legs = column_of(t, r, WM_LEG);
    float distance = 0;
    for (int gap = 0; gap <= r->count; gap++)
        distance += legs[gap];
    r->distance = distance;
}

TEAM_FUNCTION void add_up_loads(const trial *t, route *r)
{
    const int32_t *rows = rows_of(t, r);
    for (int kind = 0; kind < LOAD_KINDS(t); kind++) {
        float load = 0;
        for (int position = 1; position <= r->count; position++) {
            const wm_site *site = site_of(t, rows[position]);
            load += USES(t, WM_USES_SHIPMENTS) && site->after != WM_NO_STOP ? 0 : site->load[kind];
        }
        r->room[kind] = vehicle_of(t, r)->capacity[kind] - load;
    }
}

/* The position of a stop that is on the route, at `last` or before it. */
TEAM_FUNCTION int find_back(const trial *t, const route *r, int row, int last)
{
    const int32_t *rows = rows_of(t, r);
    while (rows[last] != row)
        last--;
    return last;
}

/* A load is collected for a stop only once that stop is on the route, so a shipment can be placed a stop at a time. */
TEAM_FUNCTION void follow_loads(const trial *t, route *r, int kind)
{
    const int32_t *rows = rows_of(t, r);
    const int count = r->count;
    float *aboard = column_of(t, r, WM_ABOARD + kind), load = 0;
    for (int position = 1; position <= count; position++) { /* first each stop's change */
        const wm_site *site = site_of(t, rows[position]);
        aboard[position] = site->pickup[kind] - site->load[kind];
        if (USES(t, WM_USES_SHIPMENTS) && site->after != WM_NO_STOP)
            aboard[find_back(t, r, site->after, position)] += site->load[kind];
        else
            load += site->load[kind];
    }
    float peak = aboard[0] = load;
    for (int position = 1; position <= count; position++) {
        aboard[position] = load += aboard[position];
        peak = WM_MAX(peak, load);
    }
    r->least_room[kind] = vehicle_of(t, r)->capacity[kind] - peak;
}

/* One loop goes forwards and backwards, since each pass alone would wait on its own sums. */
TEAM_FUNCTION bool follow_times(const trial *t, route *r)
{
    const wm_vehicle *vehicle = vehicle_of(t, r);
    const int32_t *rows = rows_of(t, r);
    const int count = r->count;
    float *departures = column_of(t, r, WM_DEPARTURE), *deadlines = column_of(t, r, WM_DEADLINE);
    float now = departures[0] = vehicle->earliest, deadline = deadlines[count] = vehicle->latest, busy = 0;
    bool is_on_time = true;
    column_of(t, r, WM_BUSY)[0] = 0;
    for (int position = 1, back = count; position <= count; position++, back--) {
        const wm_site *site = site_of(t, rows[position]), *later = site_of(t, rows[back]);
        const float travel = travel_at(t, r, position - 1), arrival = now + travel;
        const float begin = WM_MAX(arrival, site->earliest),
                    start_by = deadline - (travel_at(t, r, back) + later->service);
        is_on_time &= begin <= site->latest;
        departures[position] = now = begin + site->service;
        deadlines[back - 1] = deadline = WM_MIN(start_by, later->latest);
        if (USES(t, WM_USES_DURATIONS | WM_USES_SHIPMENTS))
            column_of(t, r, WM_BUSY)[position] = busy += travel + site->service;
    }
    r->busy = busy + travel_at(t, r, count);
    r->end = now + travel_at(t, r, count);
    r->leave_by = deadline - travel_at(t, r, 0);
    return is_on_time && r->end <= vehicle->latest;
}

/* Gives the route the break with which it lasts least, and a duration of WM_NO_WAY if there is none. */
TEAM_FUNCTION void place_break(const trial *t, route *r)
{
    const wm_vehicle *v = vehicle_of(t, r);
    const float *departures = column_of(t, r, WM_DEPARTURE), *busy = column_of(t, r, WM_BUSY);
    r->duration = WM_NO_WAY;
    for (int after = 0; after <= r->count && departures[after] <= v->break_latest; after++) {
        const float over = WM_MAX(departures[after], v->break_earliest) + v->break_duration;
        const float over_by = column_of(t, r, WM_DEADLINE)[after] - travel_at(t, r, after);
        const float end = WM_MAX(r->end, over + (r->busy - busy[after]));
        const float leave_by =
            after == 0 ? r->leave_by : WM_MIN(v->break_latest, over_by - v->break_duration) - busy[after];
        const float rest = after == 0 ? 0 : v->break_duration;
        const float duration = WM_MAX(r->busy + rest, end - WM_MIN(leave_by, r->leave_by));
        if (over <= over_by && duration < r->duration) {
            r->duration = duration;
            r->rest = rest;
            r->break_after = after;
        }
    }
}

TEAM_FUNCTION float distance_cost_of(const trial *t, const route *r)
{
    return vehicle_of(t, r)->distance_cost + t->round->annealing.surcharge;
}

/* What a route pays towards `balance`. */
TEAM_FUNCTION double long_route_cost(const trial *t, double duration)
{
    const double excess = WM_MAX(duration - t->round->annealing.long_from, 0);
    return t->round->annealing.long_weight * excess * excess;
}

/* Brings all its figures up to date, given its legs, `distance` and `room`. Its cost is INFINITY if it breaks a rule.
 */
TEAM_FUNCTION void measure(const trial *t, route *r)
{
    const wm_vehicle *vehicle = vehicle_of(t, r);
    bool is_legal = true;
    if (USES(t, WM_USES_MATRIX)) /* a forbidden way may have swamped the sum */
        add_up_legs(t, r);
    if (USES(t, WM_USES_MATRIX | WM_USES_LIMITS))
        is_legal = r->distance <= vehicle->max_distance && r->count <= vehicle->max_stops;
    for (int kind = 0; kind < LOAD_KINDS(t); kind++) {
        if (USES(t, WM_USES_PICKUPS))
            follow_loads(t, r, kind);
        is_legal &= (USES(t, WM_USES_PICKUPS) ? r->least_room : r->room)[kind] >= 0;
    }
    if (USES(t, WM_USES_TIMES))
        is_legal &= follow_times(t, r);
    double cost = (double)vehicle->fixed_cost + (double)distance_cost_of(t, r) * r->distance;
    if (USES(t, WM_USES_DURATIONS)) {
        r->duration = r->count ? WM_MAX(r->busy, r->end - r->leave_by) : 0;
        r->rest = 0;
        r->break_after = WM_NO_BREAK;
        if (USES(t, WM_USES_BREAKS) && r->count && r->end > vehicle->break_latest)
            place_break(t, r);
        is_legal &= r->duration <= vehicle->max_duration;
        cost += (double)vehicle->time_cost * r->duration + long_route_cost(t, r->duration);
    }
    r->cost = r->count == 0 ? 0 : is_legal ? cost : INFINITY;
}

/* Drives a route exactly, and gives its cells the exact legs. The figures are those of a slot, whose cost is INFINITY
 * if the route breaks a rule. */
TEAM_SUBROUTINE wm_slot drive_exactly(const trial *t, const route *r)
{
    const wm_vrp_model *model = &t->round->model;
    const unsigned uses = USES(t, WM_USES_ANYTHING);
    const int32_t *rows = rows_of(t, r);
    wm_slot slot = {r->type, r->count, USES(t, WM_USES_BREAKS) ? r->break_after : WM_NO_BREAK};
    if (r->count == 0)
        return slot;
    wm_drive drive = wm_drive_begin(model, r->type);
    team_sync();
    for (int gap = 0; gap <= slot.count; gap++) {
        if (USES(t, WM_USES_BREAKS) && gap == slot.break_after)
            wm_drive_rest(model, &drive);
        const wm_way way =
            gap < slot.count ? wm_drive_to(model, uses, &drive, rows[gap + 1]) : wm_drive_home(model, uses, &drive);
        if (team_leads())
            set_leg(t, r, gap, (float)WM_MIN(way.distance, WM_NO_WAY), (float)WM_MIN(way.time, WM_NO_WAY));
    }
    team_sync();
    slot.cost = drive.is_legal ? drive.cost : INFINITY;
    slot.duration = drive.duration;
    slot.distance = (float)drive.distance;
    return slot;
}
