/* Iterated Lin-Kernighan: a descent to a local optimum, and then kicks, both in rounds of trials (round.h). The tour
 * stays on the run's device. */
#pragma once

#include "compute/problems/tsp/bound/bound.h"
#include "compute/problems/tsp/heuristic/splice.h"

typedef struct {
    int64_t cost;      /* of the tour */
    double long_share; /* of that cost which was in long edges, when the neighbour lists were last made */

    const wm_graph *graph;
    const wm_round_ops *ops;
    wm_round round;
    wm_cycle spare;
    wm_stretch *stretches;
    int32_t *starts;
    int width, kicks_each; /* the trials in a round; and the kicks that are made for each one in a budget */
    uint64_t random;
    int64_t cost_before; /* when the neighbour lists were last made; INT64_MAX at first */
    struct wm_kicks {
        double all, first_fraction, last_fraction;
        int64_t made;
    } kicks;

    /* On the host. */
    wm_splicer splicer;
    wm_improvement *improvements;
    wm_added_edge *added_edges;
    int32_t *queue; /* of vertices to descend from */
    bool *queued;
    int32_t *drawn; /* the round's starts */
    int waiting;
    wm_near *neighbours;
    int64_t *legs;
} wm_improver;

/* Adds to `cost` the memory of its rounds, beside its arrays of a few words for each vertex. */
void wm_improver_add_bytes(int vertices, wm_cost *cost);

wm_status wm_improver_open(wm_improver *improver, wm_run *run, const wm_graph *graph, uint64_t seed, wm_error *err);

/* Starts afresh from `cycle`, in the graph's present costs. */
wm_status wm_improver_start(wm_improver *improver, wm_tsp_progress *progress, const wm_bound_finder *bound,
                            const int32_t *cycle, wm_error *err);

/* Descends, from the start or from a checkpoint, until no chain from any vertex gains. `cycle` receives the result. */
wm_status wm_improver_descend(wm_improver *improver, wm_tsp_progress *progress, const wm_bound_finder *bound,
                              int32_t *cycle, wm_error *err);

/* Follows a descent, whose result is `cycle`. Makes about two kicks for each long edge, which cut only such edges and
 * so change the order of clusters. `cycle` receives the result. It offers no checkpoint. */
wm_status wm_improver_kick_long_edges(wm_improver *improver, wm_tsp_progress *progress, const wm_bound_finder *bound,
                                      int32_t *cycle, wm_error *err);

/* Plans about that many kicks, or several times as many on a GPU, during which the progress's fraction is to rise to
 * `fraction`. */
void wm_improver_plan_kicks(wm_improver *improver, const wm_tsp_progress *progress, double kicks, double fraction);

/* Makes the planned kicks that remain. It ends sooner if the progress's bound proves the tour. */
wm_status wm_improver_kick(wm_improver *improver, wm_tsp_progress *progress, wm_error *err);

/* Lists a started improver for a checkpoint, but for `random`, which outlives a start. Descending and kicking offer
 * one after each round. */
void wm_improver_list(wm_improver *improver, wm_state_pass *pass);

wm_status wm_improver_fetch(const wm_improver *improver, wm_run *run, int32_t *cycle, wm_error *err);
