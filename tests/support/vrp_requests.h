/* Requests for `vrp`, read as far as their day, which is then put in words. */
#pragma once

#include "compute/problems/vrp/day.h"
#include "tests/support/solve.h"

typedef struct {
    const char *stops;

    /* "refused: " and words of the refusal; or parts of the day's description, with "|" between them. A part that
     * begins with "!" must not be there. The description has
     *
     *   "<a 3,4 load 5 after b>" for each stop, with what differs from the defaults,
     *   "[van x2 depot>depot capacity 9]" for each type of vehicle, likewise,
     *   "distances 0,1;1,0", "durations ...", "pace 2", "globe", "nearest", "tenths" and "clock" where they apply,
     *   and the code and detail of each warning. */
    const char *expected;

    const char *fleet, *distances, *durations;
    const char *options; /* such as "speed=30&rename=kg:load" */
} vrp_request;

/* The day lasts until the test ends. */
wm_status try_read_day(vrp_request request, wm_day *day, wm_error *err);

void expect_days(const vrp_request *requests, size_t count);

#define EXPECT_DAYS(...) \
    expect_days((const vrp_request[]){__VA_ARGS__}, sizeof((const vrp_request[]){__VA_ARGS__}) / sizeof(vrp_request))
