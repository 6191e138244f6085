/* For days whose best plan is known by construction. */
#pragma once

#include "tests/support/vrp_rules.h"

/* Of a day whose only depot is in row 0. */
#define EACH_STOP(stop, day) for (vrp_row *stop = (day)->stops + 1; (stop) < (day)->stops + (day)->rows; (stop)++)

/* Solves and checks the day. `room` is how far above the least cost its own may be, as a part of that. */
void expect_vrp_cost(const vrp_day *day, int missing, double least, double room);

/* A blank day, with a small effort. */
vrp_day *quick_vrp_day(int stops, int types);

/* By its distance and direction from the origin. */
void place_at(vrp_row *row, double radius, double turns);

/* Each site has four stops that fill a vehicle. No plan costs less than each load's share of the way there and back,
 * which is what a route for each site costs. */
vrp_day *day_of_full_sites(int sites, double *least);
