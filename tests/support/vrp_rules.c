/* Judges one route. */
#include "tests/support/vrp_rules.h"

#include <string.h>

static double great_circle_km(const vrp_row *a, const vrp_row *b)
{
    const double degree = M_PI / 180;
    const double north = sin((b->y - a->y) * degree / 2), east = sin(remainder(b->x - a->x, 360) * degree / 2);
    const double haversine = north * north + cos(a->y * degree) * cos(b->y * degree) * east * east;
    return 2 * 6371.0088 * atan2(sqrt(haversine), sqrt(1 - haversine));
}

static double distance_between(const vrp_day *day, int from, int to)
{
    const vrp_row *a = day->stops + from, *b = day->stops + to;
    if (day->distances || day->durations)
        return (day->distances ? day->distances : day->durations)[from * day->rows + to];
    if (day->on_globe)
        return great_circle_km(a, b);
    const double straight = sqrt((a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y));
    return !day->rounding                          ? straight
           : strcmp(day->rounding, "nearest") == 0 ? round(straight)
                                                   : floor(10 * straight) / 10;
}

vrp_leg leg_between(const vrp_day *day, int from, int to)
{
    const double distance = distance_between(day, from, to);
    if (day->durations)
        return (vrp_leg){distance, day->durations[from * day->rows + to]};
    return (vrp_leg){distance, day->speed == 0 ? distance : distance / day->speed * (day->on_globe ? 60 : 1)};
}

double shift_opens(const vrp_day *day, const vrp_van *van)
{
    return fmax(van->earliest, day->stops[van->start].earliest);
}

vrp_row terms_of_visit(const vrp_day *day, const vrp_van *van, int visit)
{
    if (visit != THE_BREAK)
        return day->stops[visit];
    return (vrp_row){
        .service = van->break_duration, .earliest = van->break_earliest, .latest = van->break_latest, .after = NO_ROW};
}

bool keeps_limit(double value, double limit)
{
    return value <= limit * (1 + 1e-9);
}

int root_row(const vrp_day *day, int row)
{
    while (day->stops[row].after != NO_ROW)
        row = day->stops[row].after;
    return row;
}

/* Each parcel is counted for the stretch on which it rides. */
bool weigh_tour(const vrp_day *day, vrp_tour tour, int kind, double *aboard)
{
    for (int k = 0; k <= tour.count; k++)
        aboard[k] = 0;
    for (int i = 0; i < tour.count; i++) {
        if (tour.visits[i] == THE_BREAK)
            continue;
        const vrp_row *stop = day->stops + tour.visits[i];
        int loaded = i;
        while (loaded > 0 && tour.visits[loaded - 1] != stop->after)
            loaded--;
        if (loaded == 0 && stop->after != NO_ROW)
            return false;
        for (int k = loaded; k <= tour.count; k++)
            aboard[k] += k <= i ? stop->load[kind] : stop->pickup[kind];
    }
    return true;
}

static const char *broken_without_driving(const vrp_day *day, vrp_tour tour)
{
    int breaks = 0;
    for (int i = 0; i < tour.count; i++) {
        breaks += tour.visits[i] == THE_BREAK;
        if (tour.visits[i] != THE_BREAK && day->stops[tour.visits[i]].skills & ~tour.van->skills)
            return "skills";
    }
    if (breaks > 1)
        return "one break";
    if (tour.count - breaks > tour.van->max_stops)
        return "max_stops";
    double aboard[tour.count + 1];
    for (int kind = 0; kind < KINDS_OF_LOAD; kind++) {
        if (kind > 0 && tour.van->capacity[kind] == INFINITY)
            continue;
        if (!weigh_tour(day, tour, kind, aboard))
            return "after";
        for (int k = 0; k <= tour.count; k++)
            if (!keeps_limit(aboard[k], tour.van->capacity[kind]))
                return (const char *const[]){"capacity", "capacity_2", "capacity_3"}[kind];
    }
    return NULL;
}

/* Goes back from the end, to find the latest time of leaving that keeps it and every window. travel[k] is the time to
 * visit k, and after the last visit to the end. */
static double latest_leaving(const vrp_day *day, vrp_tour tour, const double *travel, double end)
{
    const int first = tour.visits[0] == THE_BREAK;
    double by = end - travel[tour.count];
    for (int i = tour.count - 1; i >= first; i--) {
        const vrp_row terms = terms_of_visit(day, tour.van, tour.visits[i]);
        by = fmin(by - terms.service, terms.latest) - travel[i];
    }
    return by;
}

vrp_drive drive_tour(const vrp_day *day, vrp_tour tour, bool finished)
{
    const vrp_van *van = tour.van;
    vrp_drive d = {broken_without_driving(day, tour)};
    if (d.broken)
        return d;
    double travel[tour.count + 1], now = shift_opens(day, van), ready = now;
    int place = van->start;
    bool has_rested = false;
    for (int i = 0; i <= tour.count; i++) {
        const int next = i < tour.count ? tour.visits[i] : finished ? van->end : NO_ROW;
        const bool moves = next != THE_BREAK && next != NO_ROW;
        const vrp_leg leg = moves ? leg_between(day, place, next) : (vrp_leg){0, 0};
        if (leg.distance == INFINITY || leg.time == INFINITY)
            return (vrp_drive){"forbidden way"};
        place = moves ? next : place;
        d.distance += leg.distance;
        now += travel[i] = leg.time;
        if (i == tour.count)
            break;
        const vrp_row terms = terms_of_visit(day, van, next);
        now = fmax(now, terms.earliest);
        if (!keeps_limit(now, terms.latest))
            return (vrp_drive){next == THE_BREAK ? "break_latest" : "latest"};
        now += terms.service;
        has_rested |= next == THE_BREAK;
        ready = next == THE_BREAK && i == 0 ? now : ready;
    }
    d.end = now;
    d.leave = fmax(ready, latest_leaving(day, tour, travel, now));
    d.cost = van->fixed_cost + van->distance_cost * d.distance + van->time_cost * (d.end - d.leave);
    const double closes = van->end == NO_ROW ? INFINITY : day->stops[van->end].latest;
    const bool is_break_wrong =
        has_rested ? !keeps_limit(van->break_latest, d.end) : !keeps_limit(d.end, van->break_latest);
    d.broken = !keeps_limit(d.distance, van->max_distance)        ? "max_distance"
               : !keeps_limit(d.end, van->latest)                 ? "shift"
               : !keeps_limit(d.end, closes)                      ? "depot hours"
               : !keeps_limit(d.end - d.leave, van->max_duration) ? "max_duration"
               : finished && is_break_wrong                       ? "a break if and only if it ends late"
                                                                  : NULL;
    return d;
}
