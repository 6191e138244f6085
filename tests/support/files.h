/* Sending files to a real problem in this process, as a request would. */
#pragma once

#include "tests/support/solve.h"

typedef struct {
    const char *body;     /* the whole body; or NULL, for a form of these fields and files in turn */
    const char *expected; /* see expect_files */
    const char *query;    /* name=value&name=value, not escaped; may be NULL */
    const char *parts[7];
} file_case;

wm_status try_read_files(const char *name, const file_case *sent, wm_record *input, wm_error *err);

/* Each case's `expected` is the arrays and names that the problem gets, and any start, end and metric, as in
 * "coordinates 0,0;3,4 labels A,B". Or it is "refused: " and words from the refusal. */
void expect_files(const char *problem, const file_case *cases, size_t count);

#define EXPECT_FILES(problem, ...)                       \
    do {                                                 \
        static const file_case cases_[] = {__VA_ARGS__}; \
        expect_files(problem, cases_, WM_COUNT(cases_)); \
    } while (0)
