/* The coarsest level, of which the host keeps a dense copy, to invert it. */
#pragma once

#include "compute/grid/network/levels.h"

typedef struct {
    const wm_node_level *level;
    float *links; /* `count` squared */
    float *tie, *capacity;
    double *factor, *inverse; /* each `count` squared */
} wm_bottom_level;

/* The most nodes that it may have, padding included, in a network of so many cells; and what it then takes. */
int wm_bottom_most_nodes(size_t cells);
double wm_bottom_bytes(size_t cells);

/* Gives the level its `dense`. `entries` is the length of its lists together. */
wm_status wm_bottom_open(wm_bottom_level *bottom, wm_run *run, wm_node_level *level, size_t entries, wm_error *err);

/* `largest` gets the largest entry of the inverse. */
wm_status wm_bottom_invert(const wm_bottom_level *bottom, wm_run *run, float shift, double *largest, wm_error *err);

/* Gives each node the marks of all those that it is connected to. They are in the level's residual. */
wm_status wm_bottom_spread_marks(const wm_bottom_level *bottom, wm_run *run, wm_error *err);
