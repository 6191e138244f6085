/* Seeded instances of tsp, and plain ways to solve and check them. */
#pragma once

#include "tests/support/solve.h"

typedef enum {
    RANDOM,
    PLANE,
    LINE,
    CLUSTERS,
    REPEATS,   /* of a few places, with rounded distances */
    JUNCTIONS, /* repeats that are worth coming back to */
    TIES,
    CENTS,
    PENALTIES,
    TINY,
    NEARLY_EQUAL,
    TOLLS,
    ROADS, /* most ways are forbidden */
    FAMILIES
} family;

enum { ANY = -1 };

typedef struct {
    size_t n;
    const double *d; /* INFINITY where forbidden */
    bool closed;
    int start, end; /* of an open path, or ANY */
    char name[64];
} instance;

/* A closed tour. It is symmetric for even seeds. */
instance tour_of(family kind, size_t n, uint64_t seed);

/* The same distances; the seed also chooses between a closed tour and the four kinds of path. */
instance route_of(family kind, size_t n, uint64_t seed);

/* The least length, or INFINITY: by trying every order, and by Bellman's recurrence for up to 18 cities. */
double by_every_order(const instance *in);
double by_subsets(const instance *in);

/* Asserts that `order` has each city once and the ends asked for, and returns its length. */
double length_of(const instance *in, const int32_t *order);

/* How far above or below the optimum a proof or a bound is allowed to be. */
double allowance(const instance *in, double optimum);

/* Asserts all that must hold of a result, however short its search. `optimum` may be NAN. */
void assert_route(const device *on, const instance *in, const wm_record *got, double optimum);

wm_status try_route(const device *on, const instance *in, const char *method, double effort, wm_record *got);
