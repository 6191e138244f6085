/* Which pass comes next and when to stop. The CPU's loop and the CUDA kernel both follow this.
 *
 * A pass takes several steps in one trip through memory, from one buffer to the other. A test of the step *from* an
 * iterate is the first step of the next pass; if it ends the run, that pass's output is simply not used. */
#pragma once

#include "compute/core/common.h"
#include "compute/grid/relax_problem.h"

#include <float.h>
#include <math.h>

enum { WM_TEST_EVERY = 100, WM_NO_STEP = -1 };

typedef struct {
    int64_t last;     /* the iteration at which the state halts regardless */
    bool looks_ahead; /* test the step from an iterate, not the step to it */
    bool blank;       /* read free cells as zero */
    double scale;     /* multiplies each change before it is squared, to keep the sum in range */
    double reference; /* times `scale` */
    double tolerance;
} wm_relax_rule;

typedef struct {
    int64_t iteration;
    int64_t passes; /* the iterate is in buffer (passes + 1) % 2, or is the start */
    int64_t tested; /* the iteration that `sum` belongs to, or -1 */
    double sum;     /* of scaled changes, squared */
    bool halted;
} wm_relax_state;

typedef struct {
    int steps;
    int measured; /* the step whose changes are summed, or WM_NO_STEP */
    bool stores;
} wm_relax_pass;

WM_SHARED wm_relax_pass wm_relax_plan(const wm_relax_rule *rule, const wm_relax_state *state, int depth)
{
    const int64_t at = state->iteration, past_test = at % WM_TEST_EVERY;
    const int64_t to_test = WM_MIN(WM_TEST_EVERY - past_test, rule->last - at);
    wm_relax_pass pass = {(int)WM_MIN(to_test, depth), WM_NO_STEP, true};
    if (to_test == 0) {
        pass.steps = 1;
        pass.measured = 0;
        pass.stores = false;
    } else if (rule->looks_ahead && past_test == 0 && state->tested != at) {
        pass.measured = 0;
    } else if (!rule->looks_ahead && pass.steps == to_test) {
        pass.measured = pass.steps - 1;
    }
    return pass;
}

WM_SHARED void wm_relax_record(const wm_relax_rule *rule, wm_relax_state *state, wm_relax_pass pass, double sum)
{
    if (pass.measured != WM_NO_STEP) {
        state->tested = state->iteration + (rule->looks_ahead ? 0 : pass.steps);
        state->sum = sum;
        state->halted = state->tested == rule->last || !(sum <= DBL_MAX) ||
                        (rule->tolerance > 0 && sqrt(sum) / rule->reference <= rule->tolerance);
    }
    if (!(state->halted && rule->looks_ahead)) {
        state->iteration += pass.steps;
        state->passes++;
    }
}

/* The rows whose changes are summed. */
static inline wm_rows wm_relax_counted(const wm_relax_problem *problem)
{
    const wm_rows all = {0, problem->rows};
    return problem->strip ? wm_strip_inner(problem->strip) : all;
}

/* Where the run computes. */
typedef struct {
    double *cells;
    size_t pitch; /* cells from one row to the next */
} wm_relax_buffer;

/* What each device supplies. `work` is its own, and lives in the run. */
typedef struct wm_relax_ops {
    wm_status (*open)(wm_run *run, const wm_relax_problem *problem, void **work, wm_error *err);

    /* One slice: passes until the state halts or reaches iteration `until`. */
    wm_status (*advance)(wm_run *run, void *work, const wm_relax_rule *rule, wm_relax_state *state, int64_t until,
                         wm_error *err);
    int64_t least_slice;

    /* One field of the state's iterate. Before the first pass it may be the problem's start, which must not be written.
     */
    wm_relax_buffer (*locate)(void *work, const wm_relax_state *state, int field);

    /* For strips, and may be NULL. It gives the terms of the last sum in their order, as sets by rows. */
    const double *(*row_sums)(void *work, size_t *sets);
} wm_relax_ops;

extern const wm_relax_ops wm_relax_cpu, wm_relax_strips;
