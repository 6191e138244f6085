/* Solving a problem in this process, on each device in turn. Memory from here lasts until the test ends. */
#pragma once

#include "compute/core/common.h"
#include "compute/run/problem.h"

#include <criterion/criterion.h>

typedef struct {
    const char *name; /* NULL ends the list */
    wm_simd_level simd;
    int threads;
    wm_stream *stream;
    int cancels_after; /* if not 0, the run is cancelled once it has asked this many times whether to stop */
    wm_compiling compiling;
} device;

/* Each vector level that the processor has, on different numbers of threads; then the GPU, real or emulated. With
 * WARPMILL_TEST_GPU=required in the environment, a missing GPU fails the test. */
const device *devices(void);
const device *cpu(void);

#define FOR_EACH_DEVICE(d) for (const device *d = devices(); (d)->name; (d)++)

/* Fields are written as {"name", value}, or {"group.member", value}. A value that is absent is a field left out. */
#define FIELDS(...) ((const struct wm_entry[]){__VA_ARGS__, {0}})

wm_status try_solve(const device *on, const char *name, const struct wm_entry *fields, wm_record *result,
                    wm_error *err);
const wm_record *solve(const device *on, const char *problem, const struct wm_entry *fields);

/* Checks a request, which is not solved. */
wm_record input_of(const char *problem, const struct wm_entry *fields);

/* What the problem estimates for a request, which is not solved. */
wm_cost cost_of(const char *problem, const struct wm_entry *fields);

/* What a solve took, beside what it estimated at the start or reserved later. */
typedef struct {
    double host_bytes, device_bytes; /* at their peaks; the first includes the input */
    double stored_bytes;             /* the input and the result, encoded */
    double granted_host_bytes, granted_total_bytes,
        granted_stored_bytes; /* the most of each; the total is host and device */
} memory_use;

memory_use memory_of(const device *on, const char *problem, const struct wm_entry *fields);

/* Asserts that the request or its run fails so, blaming `field` ("" for none), with `words` in the detail. */
void assert_fails(const device *on, const char *problem, const struct wm_entry *fields, wm_status status,
                  const char *field, const char *words);

/* The result's warnings in order, each as its code and field, such as "not_converged tolerance, no_effect grid". */
const char *warnings_of(const wm_record *result);

/* Solves a request as if an earlier release had stored it, with that release's `defaults` filled in. */
const wm_record *solve_stored(const char *name, const struct wm_entry *fields, const struct wm_entry *defaults);

const wm_value *output(const wm_record *result, const char *name);
const double *reals(const wm_record *result, const char *name);

wm_value vector(const double *data, size_t count);
wm_value matrix(const double *data, size_t rows, size_t columns);

wm_value with_dtype(wm_value array, wm_dtype dtype);

/* The largest difference between a cell and its expected value. */
double worst_error(const wm_array *array, const double *expected);

/* A literal, with any zero bytes in it. */
#define BYTES(literal) ((wm_span){literal, sizeof(literal) - 1})

wm_arena *test_arena(void);
double *zeros(size_t count);
double *copy_of(const double *data, size_t count);

/* The same for the same seed; each from 0 to 1. */
double *noise(size_t count, uint64_t seed);
