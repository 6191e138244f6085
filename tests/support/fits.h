/* Making fits, and holding them to a plain reference. */
#pragma once

#include "tests/support/models.h"

#define STARTS(count)               \
    {                               \
        "starts", wm_integer(count) \
    }
#define OBSERVE(name)            \
    {                            \
        "observe", wm_text(name) \
    }

/* A table from its columns, each of which has `rows` cells. */
#define TABLE(rows, ...) table_of(rows, (const wm_column[]){__VA_ARGS__, {0}})
#define NUMBERS(header, cells)                     \
    {                                              \
        header,                                    \
        {                                          \
            WM_FLOAT64, 1, .data = (void *)(cells) \
        }                                          \
    }
#define WORDS(header, cells)       \
    {                              \
        header, .texts = { cells } \
    }
wm_value table_of(size_t rows, const wm_column *columns);

typedef struct {
    const char *name;
    double low, high;
    bool each;
} bounded;

#define UNKNOWNS(...)                                                \
    {                                                                \
        "unknowns", unknowns_of((const bounded[]){__VA_ARGS__, {0}}) \
    }
wm_value unknowns_of(const bounded *unknowns);

/* `count` even steps from `first` to `last`. */
double *even_times(double first, double last, size_t count);

/* The same for the same seed; each from the standard normal distribution. */
double *normal_noise(size_t count, uint64_t seed);

/* A closed form of what is observed at each point, for constants in the order of the estimates. */
typedef struct {
    double (*value)(const double *constants, double time, size_t point);
    size_t constants;
    const double *truth;
    size_t points;
    const double *times;
    const double *deviations; /* may be NULL */
} closed_form;

#define TRUTH(...)                                                                    \
    .constants = WM_COUNT(((const double[]){__VA_ARGS__})), .truth = (const double[]) \
    {                                                                                 \
        __VA_ARGS__                                                                   \
    }

/* Its values at the truth, with noise of this size, or of this many deviations. */
double *simulated(const closed_form *form, double size, uint64_t seed);

/* Asserts that the result has the optimum, errors and correlations that Gauss and Newton's method finds from the truth,
 * by differences and the normal equations. */
void assert_optimum(const wm_record *result, const closed_form *form, const double *observed, const char *context);

const double *column_in(const wm_record *result, const char *table, const char *name);
const char *const *texts_in(const wm_record *result, const char *table, const char *name);

/* Asserts that a warning has that code and those words. */
void assert_warns(const wm_record *result, const char *code, const char *words);
