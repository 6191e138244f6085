#include "compute/problems/convolve/filter.h"

#include <math.h>
#include <stdlib.h>

/* A sum rounds once for each weight of its group and once for each group: at most 150 times for any kernel. */
enum { GROUP_WEIGHTS = 64 };

/* A second stage costs about as much as this many weights. */
enum { STAGE_WEIGHTS = 6 };

static int compare_runs(const void *a, const void *b)
{
    const wm_run_of_weights *p = a, *q = b;
    return p->length != q->length ? q->length - p->length
           : p->down != q->down   ? p->down - q->down
                                  : p->across - q->across;
}

void wm_runs_group(wm_run_of_weights *runs, int count)
{
    qsort(runs, (size_t)count, sizeof *runs, compare_runs);
    for (int i = 0, first = 0, weights = 0; i < count; weights += runs[i++].length) {
        if (weights >= GROUP_WEIGHTS) {
            first = i;
            weights = 0;
        }
        runs[first].group++;
    }
}

/* The kernel is flipped on the way. One of all zeros gets a single run of one zero. */
static wm_status make_stage(wm_stage *stage, const double *kernel, int rows, int columns, double outside,
                            wm_arena *arena, wm_error *err)
{
    wm_run_of_weights *runs = wm_arena_zeros(arena, (size_t)rows * (size_t)columns, sizeof *runs, err);
    if (!runs)
        return WM_UNAVAILABLE;
    *stage = (wm_stage){runs, .outside = outside};
    for (int q = columns - 1; q >= 0; q--) {
        wm_run_of_weights *open = NULL;
        for (int p = rows - 1; p >= 0; p--) {
            const double weight = kernel[p * columns + q];
            if (weight == 0 || (open && open->length == WM_LONGEST_RUN))
                open = NULL;
            if (weight == 0)
                continue;
            if (!open)
                *(open = &runs[stage->count++]) = (wm_run_of_weights){rows / 2 - p, columns / 2 - q};
            open->weights[open->length++] = weight;
            stage->weights++;
            stage->reach[0] = WM_MAX(stage->reach[0], abs(rows / 2 - p));
            stage->reach[1] = WM_MAX(stage->reach[1], abs(columns / 2 - q));
        }
    }
    if (stage->count == 0)
        runs[stage->count++].length = 1;
    wm_runs_group(runs, stage->count);
    return WM_OK;
}

/* Whether the kernel is a column times a row, to well within the promised error. The row's sizes add up to 1, so the
 * stage between the two cannot overflow. */
static bool factorise(const double *kernel, int rows, int columns, double tolerance, double *column, double *row)
{
    int pivot = 0;
    for (int i = 0; i < rows * columns; i++)
        pivot = fabs(kernel[i]) > fabs(kernel[pivot]) ? i : pivot;
    const double *pivot_row = kernel + pivot - pivot % columns;
    double row_size = 0, size = 0, error = 0;
    for (int q = 0; q < columns; q++)
        row_size += fabs(pivot_row[q]);
    for (int q = 0; q < columns; q++)
        row[q] = pivot_row[q] / row_size;
    for (int p = 0; p < rows; p++)
        column[p] = kernel[p * columns + pivot % columns] / row[pivot % columns];
    for (int i = 0; i < rows * columns; i++) {
        size += fabs(kernel[i]);
        error += fabs(kernel[i] - column[i / columns] * row[i % columns]);
    }
    return isfinite(size) && error <= tolerance * size;
}

wm_status wm_filter_plan(wm_convolution *filter, const wm_array *kernel, double outside, wm_arena *arena, wm_error *err)
{
    const int rows = (int)kernel->shape[0], columns = (int)kernel->shape[1];
    WM_TRY(make_stage(&filter->whole, kernel->data, rows, columns, outside, arena, err));
    double column[WM_LONGEST_KERNEL] = {0}, row[WM_LONGEST_KERNEL] = {0}, row_sum = 0;
    if (factorise(kernel->data, rows, columns, filter->single ? 5e-7 : 2e-14, column, row)) {
        for (int q = 0; q < columns; q++)
            row_sum += row[q];
        WM_TRY(make_stage(&filter->stages[0], row, 1, columns, outside, arena, err));
        WM_TRY(make_stage(&filter->stages[1], column, rows, 1, outside * row_sum, arena, err));
        filter->stage_count = 2;
        if (filter->stages[0].weights + filter->stages[1].weights + STAGE_WEIGHTS < filter->whole.weights)
            return WM_OK;
    }
    filter->stages[0] = filter->whole;
    filter->stage_count = 1;
    return WM_OK;
}
