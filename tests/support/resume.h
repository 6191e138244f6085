/* Solving a problem in several lives, each of which goes on from the checkpoint of the one before. */
#pragma once

#include "tests/support/solve.h"

/* Each life is stopped at the `every`th chance that it has to save, and its slices are as short as they can be. On the
 * CPU, the lives take the vector levels and thread counts of `devices()` in turn, beginning with `on`. Returns the
 * result, and how many lives were stopped. */
const wm_record *solve_in_lives(const device *on, const char *problem, const struct wm_entry *fields, int every,
                                int *stops);

/* Asserts that it is stopped at least `least_stops` times, and still gives the bytes of a solve that is left alone. */
void assert_resumes(const device *on, const char *problem, const struct wm_entry *fields, int every, int least_stops);
