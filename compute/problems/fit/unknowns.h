/* The unknowns, their bounds, and the coordinates that the search moves them in.
 *
 * One whose bounds are above 0 moves by factors, and any other by sums. A step of 1 is a factor of e, or the whole way
 * between the bounds if that is less. Every derivative in `fit` is by these steps. */
#pragma once

#include "compute/problems/fit/fields.h"
#include "compute/problems/fit/reduce.h"

typedef struct {
    const char *name;
    uint32_t row; /* of the table, and so its column in the plan */
    bool is_logarithmic;
    double low, high, first;
    double span;  /* from `low` to `high`, or from the logarithm of one to that of the other */
    double width; /* of a step of 1, likewise */
} wm_fit_unknown;

/* Those that each curve has its own of come first. A vector of values for some curves has each curve's own in turn, and
 * then the shared ones. */
typedef struct {
    wm_fit_unknown items[WM_FIT_MOST_UNKNOWNS];
    int count, each;
} wm_fit_unknowns;

wm_status wm_fit_unknowns_of(wm_fit_unknowns *unknowns, const wm_fit_input *in, wm_error *err);

static inline size_t wm_fit_vector_size(const wm_fit_unknowns *unknowns, size_t curves)
{
    return (curves - 1) * (size_t)unknowns->each + (size_t)unknowns->count;
}

/* Where a vector for so many curves has the value of unknown j in one of them. */
static inline size_t wm_fit_place(const wm_fit_unknowns *unknowns, size_t curves, size_t curve, int j)
{
    return (j < unknowns->each ? curve : curves - 1) * (size_t)unknowns->each + (size_t)j;
}

/* Which unknown is at that place. */
static inline int wm_fit_unknown_at(const wm_fit_unknowns *unknowns, size_t curves, size_t place)
{
    const size_t each = (size_t)unknowns->each;
    return (int)(place < curves * each ? place % each : place - (curves - 1) * each);
}

/* How fast the value changes with the step. */
static inline double wm_fit_unit(const wm_fit_unknown *unknown, double value)
{
    return unknown->is_logarithmic ? value * unknown->width : unknown->width;
}

/* The value after a step, which may be out of bounds; and the step from one value to another. */
double wm_fit_stepped(const wm_fit_unknown *unknown, double value, double step);
double wm_fit_step_between(const wm_fit_unknown *unknown, double from, double to);

/* Fills `values`, starts by unknowns. After the first start they are a Latin hypercube: each unknown has one start in
 * each of equal parts of its span. Where `low` is 0, every second start is spread by logarithm instead, over six
 * decades. */
void wm_fit_spread_starts(const wm_fit_unknowns *unknowns, size_t starts, uint64_t seed, double *values);
