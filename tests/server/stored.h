/* Files and hrefs, for the tests of stored data and chains. */
#pragma once

#include "tests/support/server.h"

/* An NPY file whose float64 cells count up from `first`. With 0 columns it is a list. */
wm_span counting_npy(size_t rows, size_t columns, double first);

/* What the cells of such a file add up to. */
double counting_sum(size_t cells, double first);

reply post_data(wm_span file);
const char *upload(wm_span file); /* returns its href */
reply delete_path(const char *path);

/* The href of the job's main output. */
const char *result_of(const char *id);

/* Submits a job whose result equals its grid, and which is too long to pass the queue as a tiny one. */
const char *submit_copy(const char *href, const char *query);

/* Submits a scan that adds up a list, or a grid of one row, and returns the job's id. */
const char *submit_sum(const char *href, const char *query);

/* Waits for such a job, which must succeed. */
double sum_of(const char *id);
