/* Solving users' models. */
#pragma once

#include "tests/support/solve.h"

#define MODEL(text)            \
    {                          \
        "model", wm_text(text) \
    }
#define T_END(time)            \
    {                          \
        "t_end", wm_real(time) \
    }
#define OUTPUTS(names)            \
    {                             \
        "outputs", wm_text(names) \
    }
#define TIMES(...)                                                                                \
    {                                                                                             \
        "times", vector((const double[]){__VA_ARGS__}, WM_COUNT(((const double[]){__VA_ARGS__}))) \
    }

/* A table of one column. */
wm_value column_of(const char *name, const double *values, size_t count);

/* Text that lasts until the test ends. */
const char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `line` for each i from 0 to count - 1, with # standing for i and @ for i + 1. */
const char *repeated(const char *line, int count);

/* The same device, told when to compile. */
const device *compiling(const device *on, wm_compiling when);

/* The value of an output at time 1, on the CPU. */
double value_at_one(const char *model, const char *name);

/* Asserts the promise for the one set's outputs, of which `exact` fills in one time's: each is within 100 tolerances of
 * the largest that it is at any of the times. */
void assert_accurate(const wm_record *result, void (*exact)(double time, double *outputs), double tolerance,
                     const char *context);

void assert_same_bits(const wm_record *a, const wm_record *b, const char *name, const char *context);

/* Asserts that the model is refused as invalid, with these words. */
void assert_bad_model(const char *model, const char *words);
