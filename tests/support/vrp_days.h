/* Days for `vrp` as a user would describe them, made by hand or at random under any mix of rules, and their requests.
 * Nothing here comes from the solver's own types. A day lasts until the test ends. */
#pragma once

#include "tests/support/solve.h"

#include <math.h>

enum { KINDS_OF_LOAD = 3, NO_ROW = -1 };

/* A row of `stops`. A limit that is not set is INFINITY, as is the prize of a required stop. */
typedef struct {
    double x, y; /* on the globe, the longitude and the latitude */
    double load[KINDS_OF_LOAD], pickup[KINDS_OF_LOAD];
    double service, earliest, latest, prize;
    int after;       /* a row, or NO_ROW */
    unsigned skills; /* a bit for each */
} vrp_row;

/* A row of `fleet`. It has no break if `break_latest` is INFINITY. */
typedef struct {
    int count;
    int start, end; /* rows; an `end` of NO_ROW is anywhere */
    unsigned skills;
    double capacity[KINDS_OF_LOAD];
    double earliest, latest, max_duration, max_distance, max_stops;
    double break_duration, break_earliest, break_latest;
    double fixed_cost, distance_cost, time_cost;
} vrp_van;

/* Row 7 is called "s7", and type 2 "v2". A field that is 0 or NULL is left out of the request. */
typedef struct {
    const char *label; /* for messages */
    int rows, types;
    vrp_row *stops;
    vrp_van *fleet;
    bool on_globe, lacks_coordinates, must_serve_all;
    double *distances, *durations; /* with INFINITY for a forbidden way */
    const char *rounding;
    double speed, balance, effort, time_limit;
    int seed;
} vrp_day;

#define EACH_ROW(row, day) for (vrp_row *row = (day)->stops; (row) < (day)->stops + (day)->rows; (row)++)
#define EACH_VAN(van, day) for (vrp_van *van = (day)->fleet; (van) < (day)->fleet + (day)->types; (van)++)

/* A depot in row 0 and so many stops, all at the origin. Each type has a vehicle for each stop, and no limits. */
vrp_day *blank_vrp_day(int stops, int types);

bool is_depot_row(const vrp_day *day, int row);

const struct wm_entry *vrp_fields(const vrp_day *day);

enum { RULE_COUNT = 27, ALL_RULES = (1 << RULE_COUNT) - 1 };

enum {
    WITH_LOAD = 1 << 0,
    WITH_LOAD_2 = 1 << 1,
    WITH_LOAD_3 = 1 << 2,
    WITH_PICKUPS = 1 << 3,
    WITH_PAIRS = 1 << 4,
    WITH_TREES = 1 << 5,
    WITH_CHAINS = 1 << 6,
    WITH_WINDOWS = 1 << 7,
    WITH_SHIFTS = 1 << 8,
    WITH_DEPOT_HOURS = 1 << 9,
    WITH_MAX_DURATION = 1 << 10,
    WITH_MAX_DISTANCE = 1 << 11,
    WITH_MAX_STOPS = 1 << 12,
    WITH_BREAKS = 1 << 13,
    WITH_SKILLS = 1 << 14,
    WITH_DEPOTS = 1 << 15,
    WITH_OPEN_ENDS = 1 << 16,
    WITH_PRIZES = 1 << 17,
    WITH_MIXED_FLEET = 1 << 18,
    WITH_TIME_COST = 1 << 19,
    WITH_BALANCE = 1 << 20,
    WITH_FEW_VEHICLES = 1 << 21,
    WITH_ONE_WAY = 1 << 22,
    WITH_FORBIDDEN_WAYS = 1 << 23,
    WITH_DURATIONS = 1 << 24,
    WITH_LATITUDES = 1 << 25,
    WITH_ROUNDING = 1 << 26,

    WITH_MATRICES = WITH_ONE_WAY | WITH_FORBIDDEN_WAYS | WITH_DURATIONS,
    WITH_SHIPMENTS = WITH_PAIRS | WITH_TREES | WITH_CHAINS,
};

/* Stops in a square of side 100, with limits that are tight enough to matter. Each rule draws its own random numbers,
 * so days of one seed differ only by their rules. Some stops may be beyond every vehicle. */
vrp_day *random_vrp_day(int stops, unsigned rules, int seed);

/* From a few of the rules to about half of them. */
unsigned random_vrp_rules(int seed);
