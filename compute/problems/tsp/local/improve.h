/* Shortening a tour by rounds of trials. The tour stays on the run's device. */
#pragma once

#include "compute/problems/tsp/bound/bound.h"
#include "compute/problems/tsp/local/splice.h"

typedef struct {
    int64_t cost; /* of the tour */

    const wm_graph *graph;
    const wm_round_ops *ops;
    wm_round round;
    wm_cycle spare;
    wm_stretch *stretches;
    int32_t *starts;
    int width, kicks_each; /* trials in a round, and for each that a budget counts */
    uint64_t random;

    /* On the host. */
    wm_splicer splicer;
    wm_winner *winners;
    wm_join *joins;
    int32_t *queue; /* of vertices to descend from */
    bool *queued;
    int32_t *drawn; /* the round's starts */
    int waiting;
    wm_near *choices;
    int64_t *legs;
} wm_improver;

/* Adds to `cost` the memory of its rounds, beside its arrays of a few words for each vertex. */
void wm_improver_add_bytes(int vertices, wm_cost *cost);

wm_status wm_improver_open(wm_improver *improver, wm_run *run, const wm_graph *graph, uint64_t seed, wm_error *err);

/* Starts afresh from `cycle`, in the graph's present costs, and descends until no chain from any vertex gains.
 * `cycle` receives the result. */
wm_status wm_improver_descend(wm_improver *improver, wm_watch *watch, const wm_bound_finder *bound, int32_t *cycle,
                              wm_error *err);

/* Makes about that many kicks, or several times as many on a GPU. It ends sooner if the watch's bound proves the tour.
 * Meanwhile the watch's fraction rises to `fraction`. */
wm_status wm_improver_kick(wm_improver *improver, wm_watch *watch, double kicks, double fraction, wm_error *err);

wm_status wm_improver_fetch(const wm_improver *improver, wm_run *run, int32_t *cycle, wm_error *err);
