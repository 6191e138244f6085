/* Strips joined by MPI: a strip to each rank, in the ranks' order. */
#pragma once

#include "compute/grid/strip.h"
#include "mpi/team.h"

enum { WM_DEEPEST_HALO = 100 }; /* a pass never crosses a test of the residual */

typedef struct {
    int64_t exchanges;
    double exchange_s; /* from when every rank is ready, to when this one's halo has come */
    double wait_s;     /* for the other ranks to be ready, and for sums */
} wm_traffic;

/* Set the first two members, and zero the rest. */
typedef struct {
    wm_ranks *team;
    wm_strip_plan plan;
    wm_traffic traffic;
} wm_links;

/* This rank's strip. `links` must outlive it. */
wm_strip wm_links_strip(wm_links *links, int depth);
