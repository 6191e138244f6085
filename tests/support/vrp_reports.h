/* Runs vrp's output code on a given plan, with no request and no search. Its days are in the solver's own types, unlike
 * those of vrp_days.h. */
#pragma once

#include "compute/problems/vrp/output/output.h"
#include "tests/support/solve.h"

typedef struct {
    wm_day day;
    wm_vrp_stop *stops;
    wm_vehicle_type *types;
    wm_point *points;
    const char **names;
    uint8_t *has_skills; /* a second row follows that for no skills; no type has those at first */
} hand_day;

/* A depot at x = 0, and stops "a", "b" and so on at x = 10, 20 and so on. Each type is one vehicle without limits. */
hand_day *road_day(int stops, int types);

/* Gives the day a matrix with the same distances, and takes its coordinates away. */
double *use_matrix(hand_day *d);

/* Makes `stop` come after `source`, and puts it at the end of their shipment. */
void join_stops(hand_day *d, int source, int stop);

/* A plan is written as its routes with `|` between, each a type and then rows: "0: 1 2 | 1: 3 B 4". B is the break. */
wm_vrp_plan plan_from(const char *text);

typedef struct {
    wm_status status;
    wm_error err;
    wm_vrp_output out; /* as it is after being stored and read back */
    const char *warning;
} plan_report;

plan_report report_on(const hand_day *d, wm_vrp_plan plan, bool allow_unserved);

/* Its status and `err` are those of wm_vrp_refuse_hopeless. */
plan_report hopelessness_of(const hand_day *d);

const char *csv_of(const wm_value *table);
