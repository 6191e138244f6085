/* Many descents that take their steps together. In a round each has one trial, and those are integrated in batches.
 *
 * A candidate is one start, or one copy of the best so far. It has a descent for each group of curves: either one for
 * all the curves, or one for each curve alone. Descent number `candidate * groups + group` is its own for that group.
 */
#pragma once

#include "compute/problems/fit/descent.h"

typedef struct {
    const wm_fit_problem *problem;
    size_t candidates, groups, count; /* the last is of descents */
    size_t curves_each, vector_size;
    wm_descent_rules rules; /* its owner's to set */
    wm_descent_state *states;

    double *vectors, *triangles;
    uint64_t cursor; /* the descents before this have had their trial of the round */
    wm_fit_batch *batch;
    uint32_t *batched; /* the descents that are in it */
    double *scratch;
    int threads;
} wm_fit_rounds;

/* With room for so many candidates. */
wm_status wm_fit_rounds_open(wm_run *run, wm_fit_rounds *rounds, const wm_fit_problem *problem, size_t candidates,
                             wm_error *err);
void wm_fit_rounds_add_cost(const wm_fit_problem *problem, size_t candidates, wm_cost *cost);

/* Divides its memory among new descents, which the caller must then begin. */
void wm_fit_rounds_arrange(wm_fit_rounds *rounds, size_t candidates, bool curves_are_apart);

wm_descent wm_fit_descent_at(const wm_fit_rounds *rounds, size_t index);

/* The group's descent with the least sum of squares. */
size_t wm_fit_leader_of(const wm_fit_rounds *rounds, size_t group);

/* Takes rounds until every descent has ended, while the job's progress goes from one fraction to the other. `state`
 * must list these descents, once they are arranged. */
wm_status wm_fit_rounds_run(wm_run *run, wm_fit_rounds *rounds, const wm_state *state, double from, double to,
                            wm_error *err);
void wm_fit_rounds_list_state(wm_fit_rounds *rounds, wm_state_pass *pass);
