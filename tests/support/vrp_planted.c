#include "tests/support/vrp_planted.h"

void expect_vrp_cost(const vrp_day *day, int missing, double least, double room)
{
    const vrp_score got = solve_and_check(day);
    cr_expect_eq(got.missing, missing, "%s: %d are unserved, not %d", day->label, got.missing, missing);
    cr_expect(got.missing != missing || (got.cost >= least * (1 - 1e-7) && got.cost <= least * (1 + 1e-7 + room)),
              "%s: the cost is %.9g, and the least %.9g", day->label, got.cost, least);
}

vrp_day *quick_vrp_day(int stops, int types)
{
    vrp_day *day = blank_vrp_day(stops, types);
    day->effort = 0.02;
    return day;
}

void place_at(vrp_row *row, double radius, double turns)
{
    row->x = radius * cos(2 * M_PI * turns);
    row->y = radius * sin(2 * M_PI * turns);
}

vrp_day *day_of_full_sites(int sites, double *least)
{
    vrp_day *day = quick_vrp_day(4 * sites, 1);
    const double *random = noise(3 * (size_t)sites, 1);
    day->fleet->capacity[0] = 20;
    *least = 0;
    for (int i = 0; i < 4 * sites; i++) {
        const double *of_site = random + 3 * (i % sites), radius = 20 + 80 * of_site[0], odd = floor(5 * of_site[2]);
        place_at(day->stops + 1 + i, radius, of_site[1]);
        day->stops[1 + i].load[0] = (const double[]){5 + odd, 5 - odd, 7, 3}[i / sites];
        *least += radius / 2;
    }
    return day;
}
