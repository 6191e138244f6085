/* What one set's lane holds, and what all lanes share. NVRTC compiles this header too. */
#pragma once

/* The programs that a model is compiled into. A lane's WANT slot says which it is to run next. */
enum {
    WM_ODE_IDLE,        /* no program: the lane has no set */
    WM_ODE_REVIEW,      /* no program: the step just taken needs more than another step */
    WM_ODE_FIND_EVENT,  /* asks whether a trigger changes within part of that step */
    WM_ODE_MOVE,        /* goes back to a time within it */
    WM_ODE_START,       /* computes the starting values */
    WM_ODE_SAMPLE,      /* computes the outputs */
    WM_ODE_EVENTS,      /* looks at the triggers, and executes one event */
    WM_ODE_RESTART,     /* computes the slopes, at the start or after a jump */
    WM_ODE_FIND_SWITCH, /* asks whether a condition on time alone changes within an interval */
    WM_ODE_EXPLICIT,    /* tries a step */
    WM_ODE_IMPLICIT,
    WM_ODE_SLOPES, /* only for the steps of a large model to call */
};

/* The slots that every model has. Whole numbers and truths are held as doubles too. */
enum {
    WM_AT_WANT,
    WM_AT_SET,
    WM_AT_TIME,
    WM_AT_STEP,       /* the length to try next */
    WM_AT_STOP,       /* the next time at which a condition on time changes, or the end */
    WM_AT_LATEST,     /* the last time before that change */
    WM_AT_SAMPLE,     /* how many samples have been written */
    WM_AT_DUE,        /* the time of the next */
    WM_AT_STEPS,      /* accepted */
    WM_AT_LAST_ERROR, /* its logarithm */
    WM_AT_GROWTH,     /* the logarithm of the most that the step may grow by */
    WM_AT_STALLS,     /* attempts in a row that were too short to move the time */
    WM_AT_PASS,       /* how many times the set has been begun again */
    WM_AT_VOTES,      /* recent steps that the other method would have taken more cheaply */
    WM_AT_PATIENCE,   /* the votes that it takes to leave the implicit method */
    WM_AT_CROSSING,   /* attempts that were rejected for crossing a condition on the states */
    WM_AT_LAST_EVENT, /* its time */
    WM_AT_QUICK_EVENTS,
    WM_KEPT_SLOTS,
};

/* Those that mean nothing between steps. They count from the layout's `scratch`. */
enum {
    WM_AT_METHOD,
    WM_AT_BEFORE,       /* the time at which the last step began */
    WM_AT_SPAN,         /* how far it moved the time */
    WM_AT_IS_UNSETTLED, /* the triggers have yet to be looked at */
    WM_AT_IS_STALE,     /* the slopes have yet to be computed */
    WM_AT_ROUNDS,       /* of events at this time */
    WM_AT_FIRED,

    /* A search for the first time at which something changes. A probe looks at the interval from CLEAR to TO. */
    WM_AT_CLEAR,
    WM_AT_TO,
    WM_AT_IS_STEADY, /* certainly nothing changes within it */
    WM_AT_DIFFERS,   /* something is not the same at its two ends */
    WM_AT_AHEAD,     /* Newton's estimate of how far the next change is from TO */
    WM_AT_BEHIND,    /* and the last */
    WM_AT_LIMIT,
    WM_AT_IS_BRACKETED, /* something differs at LIMIT */
    WM_AT_REACH,
    WM_AT_CREEP,
    WM_AT_PROBES,
    WM_SCRATCH_SLOTS,
};

/* The numbers of a job that are the same in every lane. */
enum { WM_ODE_T_START, WM_ODE_T_END, WM_ODE_TOLERANCE, WM_ODE_TYPICAL_STEP, WM_ODE_STEP_LIMIT, WM_ODE_UNIFORMS };

enum { WM_ODE_AUTO, WM_ODE_ONLY_EXPLICIT, WM_ODE_ONLY_IMPLICIT };

/* A model's sizes, and where its runs of slots begin. It is all ints, so generated source can give it as a list. */
typedef struct {
    int method;
    int states;       /* the variables that are integrated, which come first */
    int model_states; /* the first of those; the rest are their sensitivities */
    int unscaled;     /* the first of the states, which may start at 0 and so have no size to judge their errors by */
    int variables;    /* the rest are constant between events */
    int events, outputs, columns, draws, drawn_values;
    int has_time_switches, has_state_triggers;

    int value, slope, peak, guess, excused, trigger;
    int scratch; /* the slots below this are all that a set needs between steps */
    int origin, change, bend, pending, captured, column, random, output, drawn;
    int argument, result, matrix, vector; /* for a large model's calls */
    int named;
} wm_ode_layout;

/* This share of the largest size that a state has had is small enough to start a guess from, or to round to nothing. */
#define WM_ODE_LEAST_SHARE 1e-6

enum { WM_ODE_REVIEWED_STALLS = 100, WM_ODE_MOST_STALLS = 5000, WM_ODE_VOTES_FOR_IMPLICIT = 6 };
enum { WM_ODE_MOST_PASSES = 4 }; /* that excuse errors; one more follows that excuses none */

typedef enum {
    WM_ODE_SUCCEEDED,
    WM_ODE_BAD_VALUE, /* a state is not finite at the start, or after an event */
    WM_ODE_BAD_SLOPE,
    WM_ODE_BAD_OUTPUT,
    WM_ODE_BLOWS_UP,
    WM_ODE_STUCK,
    WM_ODE_UNSETTLED,
    WM_ODE_OUT_OF_STEPS,
} wm_ode_cause;

typedef struct {
    double time;
    int cause, culprit; /* the variable or the output */
} wm_ode_failure;

/* Lanes change these atomically. */
typedef struct {
    unsigned long long next_set; /* may pass the end */
    unsigned long long finished, failed, first_failed, steps;
} wm_ode_counters;

/* A set's own run of the job's times, and the row of `values` that its first sample goes to. */
typedef struct {
    unsigned long long first_row;
    int first_time, samples;
} wm_ode_schedule;

/* Its pointers are where the run computes. */
typedef struct {
    double t_start, t_end, tolerance;
    double step_limit; /* a set that takes more fails; may be infinite */
    const double *times;
    const wm_ode_schedule *schedules; /* for each set; with NULL, each has the first `samples` times */
    int samples;                      /* with schedules, about how many each has */
    int stops_at_failure;
    int keeps_bad_outputs; /* one that is not finite does not fail its set */
    unsigned long long sets;
    unsigned long long first_set, end_set; /* those that are being integrated */
    const double *const *columns;
    const unsigned long long *draw_keys;

    double *values;           /* sets from `first_set` by samples by outputs; may be NULL */
    double *final;            /* sets by outputs; may be NULL */
    double *drawn;            /* drawn values by sets */
    wm_ode_failure *failures; /* for each set, and zeroed */
    wm_ode_counters *counters;
} wm_ode_job;
