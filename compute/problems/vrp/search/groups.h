/* Splits a solution into groups of nearby routes for a round, in a new way each time, and gathers it again afterwards.
 */
#pragma once

#include "compute/problems/vrp/search/solution.h"

/* The host's side of a round's arrays of the same names. */
typedef struct {
    int count, slot_count;
    wm_vrp_group *groups;
    wm_slot *slots;
    int32_t *order, *rank;

    struct wm_group_item *items; /* working memory, as is the next */
    int32_t *idle;
} wm_groups;

/* However a day of so many stops is split, there are no more groups than this. */
int wm_most_groups(int stops);

/* About how many there will be, judging by the loads and the fleet. */
double wm_likely_groups(const wm_day *day);

wm_status wm_groups_open(const wm_vrp_instance *instance, wm_groups *groups, wm_arena *arena, wm_error *err);
double wm_groups_bytes(int rows, int types);

typedef struct {
    uint64_t seed;
    bool is_building;  /* the routes are yet to be made, so each group gets all the vehicles that it can */
    int most_vehicles; /* in use at once */
} wm_splitting;

/* Sets all but the groups' `first_cell` and `trials`. */
void wm_groups_split(const wm_vrp_instance *instance, const wm_solution *solution, wm_splitting how, wm_groups *groups);

/* Makes the solution what `order` and `slots` now hold, and scores it. */
void wm_groups_gather(const wm_vrp_instance *instance, const wm_groups *groups, wm_solution *solution);
