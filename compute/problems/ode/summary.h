/* The mean and quantiles of each column of very many rows, in memory that grows only with the logarithm of their
 * number.
 *
 * Rows are taken 4,096 at a time. Each column of such a chunk is sorted, and every eighth value goes up to the next
 * level, where it stands for eight. That moves any rank by at most a thousandth of the rows at each level, and there
 * are at most five such moves. What is left in the levels is merged at the end. Up to 4,095 rows, the answer is exact.
 */
#pragma once

#include "compute/core/common.h"
#include "compute/integrator/frame.h"
#include "compute/run/checkpoint.h"

enum { WM_CHUNK_ROWS = 4096, WM_THINNING = 8, WM_MOST_SUMMARISED_ROWS = 100000000, WM_QUANTILES = 5 };

/* 2.5, 25, 50, 75 and 97.5%, as shares. */
extern const double wm_quantile_shares[WM_QUANTILES];

typedef struct wm_summary wm_summary;

/* How many rows are to be added at a time, but for the last time. */
size_t wm_summary_batch(size_t rows, size_t columns);
void wm_summary_add_cost(size_t rows, size_t columns, wm_cost *cost);

wm_status wm_summary_open(wm_run *run, wm_summary **summary, size_t rows, size_t columns, wm_error *err);

/* Where the next batch is to be written, on the run's device. */
double *wm_summary_next_rows(const wm_summary *summary);

/* Takes in that batch, but for the rows that failed. `failures` is on the host, and may be NULL. */
wm_status wm_summary_add(wm_run *run, wm_summary *summary, size_t rows, const wm_ode_failure *failures, wm_error *err);

/* The columns are taken to be `samples` by some number of outputs. At least one row must have been added. */
wm_status wm_summary_finish(wm_run *run, wm_summary *summary, size_t samples, wm_value *mean, wm_value *quantiles,
                            wm_error *err);

/* It leaves out the next batch. */
void wm_summary_list_state(wm_summary *summary, wm_state_pass *pass);

/* Sorts each column of each chunk of `count` rows, of which only a lone one may be short. Value `first` and every
 * `every`th after it go to the rows of `sorted`, which may be the first rows of `rows` if there is one chunk. */
typedef struct {
    const double *rows;
    const uint32_t *order; /* which rows; or NULL, for those from `first_row` on */
    uint32_t first_row, count, columns, first, every;
    double *sorted;
    double *sums; /* chunks by columns; may be NULL */
} wm_chunk_sort;

typedef struct {
    wm_status (*sort)(wm_run *run, const wm_chunk_sort *sort, wm_error *err);
} wm_summary_ops;

WM_SIMD_DECLARE(wm_summary_ops, wm_summary_cpu);
extern const wm_summary_ops wm_summary_cuda;

/* A CPU's thread sorts so many columns at once. */
enum { WM_SORTED_COLUMNS = 8 };

WM_SHARED uint32_t wm_chunk_row(const wm_chunk_sort *sort, uint32_t index)
{
    return sort->order ? sort->order[index] : sort->first_row + index;
}

/* A bitonic network on a power of two of values has a pass for each `gap` within each `size`. This gives the lower
 * place of a pass's comparison number `pair`, and `*upper` the place that gets the greater value. */
WM_SHARED uint32_t wm_bitonic_pair(uint32_t size, uint32_t gap, uint32_t pair, uint32_t *upper)
{
    const uint32_t lower = 2 * pair - (pair & (gap - 1));
    *upper = 2 * gap == size ? lower ^ (size - 1) : lower + gap;
    return lower;
}
