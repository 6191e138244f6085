/* Plain references for the aggregation problems, and a check by the bounds that `aggregation` promises. */
#pragma once

#include "tests/support/solve.h"

typedef struct {
    double k_n, k_2, k_plus, k_off, k_minus, saturation;
    size_t n_c, n_2;
    double k_join;
} constants;

#define CONSTANT_FIELDS(k)                                                                                    \
    {"k_n", wm_real((k)->k_n)}, {"k_2", wm_real((k)->k_2)}, {"k_plus", wm_real((k)->k_plus)},                 \
        {"k_off", wm_real((k)->k_off)}, {"k_minus", wm_real((k)->k_minus)}, {"k_join", wm_real((k)->k_join)}, \
        {"saturation", wm_real((k)->saturation)}, {"n_c", wm_integer((int64_t)(k)->n_c)},                     \
    {                                                                                                         \
        "n_2", wm_integer((int64_t)(k)->n_2)                                                                  \
    }

/* The rates, and the summed sizes of the terms in each. */
typedef struct {
    const constants *k;
    double *rates, *sizes;
} ledger;

ledger count_reactions(const constants *k, const double *c, size_t n);

/* The concentration of a length at a time. */
typedef double solution(double t, size_t length, const void *context);

double poisson_share(double count, double mean);
wm_value start_of(solution *exact, const void *context, size_t n);

/* Checks every output of one set, at every time. The job must have kept all its distributions. */
void assert_follows(const device *on, const wm_record *got, size_t set, solution *exact, const void *context,
                    double tolerance);

typedef struct {
    double monomer, amount, length, k_plus;
} seeds;

/* Elongation alone adds a Poisson number of monomers to each seed. */
solution grown;

/* Smoluchowski's constant kernel, from a monomer of 1, with `k_n`, `k_plus` and `k_join` all 1. */
solution coagulated;

extern const char *const METHODS[2];
