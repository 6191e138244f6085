/* Makes the single-precision tables that trials work on, and puts them and the model where the run computes. */
#pragma once

#include "compute/problems/vrp/anneal/round.h"

typedef struct {
    const wm_day *day;
    wm_vrp_model model;
    int count;            /* of stops */
    const int32_t *stops; /* their rows */
    const int32_t *neighbours;
    int neighbours_each;
} wm_vrp_instance;

/* On the host. */
wm_status wm_vrp_make_instance(wm_run *run, const wm_day *day, wm_vrp_instance *instance, wm_error *err);

/* Fills the round's `model` and `tables`. */
wm_status wm_vrp_put_tables(wm_run *run, const wm_vrp_instance *instance, wm_vrp_round *round, wm_error *err);

/* The most that those two allocate on the host. A GPU has copies. */
double wm_vrp_tables_bytes(const wm_day *day);
