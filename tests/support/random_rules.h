/* Seeded random rules for `stencil`. A rule is a tree, which is printed for the problem, and which a plain loop over
 * the cells evaluates without any of the problem's code. */
#pragma once

#include "tests/support/rules.h"

// clang-format off
typedef enum {
    NUMBER, GRID, COORDINATE, STEP, TIME, TOTAL, NAMED, NEIGHBOUR, DIFFERENCE,
    NEGATE, ABS, SQRT, FLOOR, CEIL, SQUARE, NOT,
    ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, MIN_OF, MAX_OF,
    LESS, AT_MOST, MORE, AT_LEAST, EQUAL, UNEQUAL, AND, OR, PIECEWISE,
} term_kind;
// clang-format on

typedef struct term {
    term_kind kind;
    const struct term *of[3];
    double number;
    int index;     /* which grid or total; or which of the array's axes */
    int offset[3]; /* along each of those */
    int reach;     /* no neighbour in it is farther */
    const char *text;
} term;

typedef struct {
    int rank;
    int reach;      /* the farthest that a neighbour may be */
    int depth;      /* how deep its formulas nest */
    int fields;     /* 0 for a rule in which nothing evolves */
    int held;       /* coefficients and masks */
    int names;      /* := formulas that the fields use twice, so that all their values are live at once */
    bool is_single; /* float32 */
    bool is_euler;  /* by ' and dt */
    bool is_plain;  /* every grid is sent, and only the fields are reported, so that it is one program */
    bool is_doomed; /* the last held grid gives the step at which each cell divides 0 by 0 */
} rule_style;

enum { MOST_GRIDS = 24, MOST_OUTPUTS = MOST_GRIDS + 2 };
enum { SUM, MEAN, LEAST, GREATEST, TOTALS };

typedef struct {
    rule_style style;
    double spacing, dt;
    const char *text;
    const term *starts[MOST_GRIDS]; /* of g0, g1 and so on, with the fields first; NULL for one that is sent */
    const term *updates[MOST_GRIDS];
    const term *totals[TOTALS]; /* the terms of t0 to t3, or NULL */
    const term *outputs[MOST_OUTPUTS];
    int output_count;
} random_rule;

/* From 0 to below `count`. */
int draw_below(uint64_t *state, int count);

const random_rule *draw_rule(rule_style style, uint64_t seed);

typedef struct {
    const random_rule *rule;
    int shape[3]; /* 1 for the axes past its rank */
    int steps, frames;
    const char *modes[3];
    double cval;
    const double *sent[MOST_GRIDS];
} rule_job;

/* Draws the modes and the sent grids. */
rule_job draw_job(const random_rule *rule, const int shape[3], int steps, int frames, uint64_t seed);
const struct wm_entry *fields_of_job(const rule_job *job);

static inline size_t cells_of_job(const rule_job *job)
{
    return (size_t)job->shape[0] * (size_t)job->shape[1] * (size_t)job->shape[2];
}

/* rule_reference.c. A moment is a frame, or else the end. */
typedef struct {
    int step;
    const double *outputs[MOST_OUTPUTS];
    double totals[TOTALS], sizes[TOTALS]; /* a size is what rounding a total is relative to */
} rule_moment;

typedef struct {
    rule_moment *moments;
    const char *failure; /* NULL, or words that the job must fail with */
} rule_answer;

rule_answer answer_by_plain_loop(const rule_job *job);
