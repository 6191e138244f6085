/* A plan as the search keeps it between rounds. */
#pragma once

#include "compute/problems/vrp/search/tables.h"
#include "compute/run/checkpoint.h"

typedef struct {
    int route_count, served;
    int missing; /* required stops that are not served */
    double cost;
    wm_slot *routes; /* none is empty */
    int32_t *stops;  /* all of them: each route's in turn, and then the unserved ones */
} wm_solution;

/* Makes one that serves no stop. */
wm_status wm_solution_open(const wm_vrp_instance *instance, wm_solution *solution, wm_arena *arena, wm_error *err);

/* Sets `missing` and `cost`. */
void wm_solution_score(const wm_vrp_instance *instance, wm_solution *solution);

bool wm_solution_is_better(const wm_solution *a, const wm_solution *than);
void wm_solution_copy(const wm_vrp_instance *instance, wm_solution *to, const wm_solution *from);

/* Leaves a route's stops unserved. */
void wm_solution_drop_route(const wm_vrp_instance *instance, wm_solution *solution, int route);

/* For a checkpoint. */
void wm_solution_list(const wm_vrp_instance *instance, wm_solution *solution, wm_state_pass *pass);
