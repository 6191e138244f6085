/* A schedule: quantities that the user gives as formulas of `time`, such as a heater's power. It runs on the host. A
 * time stepper asks it for their values, and for how far a step may go without passing over anything. */
#pragma once

#include "compute/core/interrupt.h"
#include "compute/formula/dag.h"

typedef struct {
    const char *text;
    const char *field, *place; /* for messages: the input that it came in, and where, such as "held of left" */
} wm_timed_formula;

typedef struct wm_schedule wm_schedule;

/* The schedule lives in `arena`, keeps no pointer into `formulas`, and may be read by many threads at once. */
wm_status wm_schedule_compile(const wm_schedule **schedule, const wm_timed_formula *formulas, size_t count,
                              wm_poller *poller, wm_arena *scratch, wm_arena *arena, wm_error *err);

/* The same for expressions that are in a graph already, and have the time as their only input. Messages give `field`
 * and `place` for all of them. */
wm_status wm_schedule_from_graph(const wm_schedule **schedule, const wm_dag *dag, const wm_expr *values, size_t count,
                                 const char *field, const char *place, wm_poller *poller, wm_arena *scratch,
                                 wm_arena *arena, wm_error *err);

/* One thread's means of reading a schedule from time 0 to `end`. Its answers depend on nothing that was asked before.
 */
typedef struct wm_schedule_reader wm_schedule_reader;

wm_status wm_schedule_open(wm_schedule_reader **reader, const wm_schedule *schedule, double end, wm_arena *arena,
                           wm_error *err);

/* The most that wm_schedule_open allocates. */
size_t wm_schedule_reader_bytes(const wm_schedule *schedule);

/* A value for each formula. Fails with WM_INVALID_INPUT, naming the formula and the time, if one is not finite. */
wm_status wm_schedule_values(wm_schedule_reader *reader, double time, double *values, wm_error *err);

/* For each formula, the least and the greatest of the finite values that a search of the whole span has met. The search
 * finds brief pulses too, so these tell the size of each, though they are no bounds. */
void wm_schedule_extremes(const wm_schedule_reader *reader, const double **least, const double **greatest);

typedef struct {
    double time;
    bool jumps; /* some formula jumps, or changes branch, between `time` and the next double after it */
} wm_schedule_stop;

/* How far a step from `from` towards `to` may go. Up to there every formula is continuous, and the step's two ends
 * hide no peak or trough that is larger than `tolerance` times the formula's range. The time is after `from`, unless a
 * jump follows that at once; the stepper then goes on from the next double. */
wm_schedule_stop wm_schedule_reach(wm_schedule_reader *reader, double from, double to, double tolerance);
