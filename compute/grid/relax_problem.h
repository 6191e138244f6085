/* What a solver of a grid is given, and what it gives back. */
#pragma once

#include "compute/grid/stencil.h"
#include "compute/grid/strip.h"
#include "compute/run/run.h"

/* Arrays are dense, on the host, and only read. */
typedef struct {
    const wm_relax_stencil *stencil; /* multigrid does not read it */
    size_t rows, columns;            /* at least 3 each */
    const double *start[WM_MAX_GRID_FIELDS];
    const double *source; /* for a loaded stencil; may be NULL */
    double source_factor;
    const uint8_t *fixed; /* for a loaded stencil; may be NULL */
    double parameter;     /* the stencil's own */
    bool may_flush;       /* subnormal numbers may become zero, which is faster on a CPU */

    /* May be NULL. If not, `rows` and every array, the outcome's too, are those that this strip holds. */
    const wm_strip *strip;

    const struct wm_state *outer; /* for multigrid; may be NULL: the stage of a longer solve that this is part of */
} wm_relax_problem;

/* The residual is the 2-norm of a step over a reference. It is tested every 100 iterations and at the last. */
typedef struct {
    int64_t max_iterations;
    double tolerance; /* 0 never stops early */

    /* A small residual is not enough to stop: no cell's error may exceed this share of the answer's range either. With
     * 0, the residual alone decides. */
    double accuracy;

    /* Above 0: an iterate is judged by the step that led to it, over this. 0: by the step from it, over the step from a
     * start whose free cells are zero. Iterate 0 is tested too. */
    double reference;
} wm_relax_goal;

typedef enum {
    WM_ENDED_CONVERGED,   /* it met the tolerance and the accuracy */
    WM_ENDED_AT_ROUNDING, /* it did not, but the answer is as good as the method can make it in float64 */
    WM_ENDED_AT_CAP,      /* max_iterations came first */
    WM_ENDED_STALLED,     /* it made no more progress, and has no answer */
} wm_relax_ending;

typedef struct {
    const double
        *fields[WM_MAX_GRID_FIELDS]; /* the run's, or the problem's own start; a second field is stale on the walls */
    int64_t iterations;
    double residual; /* not finite if the iteration blew up */
    wm_relax_ending ending;
    bool zero_solves; /* with a goal's `reference` of 0: zeros in the free cells are the exact answer */
} wm_relax_outcome;
