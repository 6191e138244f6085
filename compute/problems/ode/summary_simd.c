/* A sorting network has no branches, so one pass of it sorts several columns side by side. */
#include "compute/cpu/simd.h"
#include "compute/problems/ode/summary.h"

#include <math.h>

typedef double wide_row[WM_SORTED_COLUMNS];

typedef struct {
    const wm_chunk_sort *sort;
    wide_row *scratch; /* a chunk for each thread */
} sorter;

WM_INLINE void compare(wide_row lower, wide_row upper)
{
    for (int i = 0; i < WM_SORTED_COLUMNS; i += WM_LANES) {
        const wm_vec a = WM_VEC_AT(lower + i), b = WM_VEC_AT(upper + i);
        WM_VEC_AT(lower + i) = wm_vec_min(a, b);
        WM_VEC_AT(upper + i) = -wm_vec_min(-b, -a);
    }
}

static void pass(wide_row *rows, uint32_t count, uint32_t size, uint32_t gap)
{
    for (uint32_t pair = 0, upper = 0; pair < count / 2; pair++) {
        const uint32_t lower = wm_bitonic_pair(size, gap, pair, &upper);
        compare(rows[lower], rows[upper]);
    }
}

/* The passes whose pairs are close are done a piece at a time, while that piece is in the nearest cache. */
static void sort_rows(wide_row *rows, uint32_t count)
{
    const uint32_t piece = WM_MIN(count, 256);
    for (uint32_t size = 2; size <= count; size *= 2) {
        uint32_t gap = size / 2;
        for (; gap >= piece; gap /= 2)
            pass(rows, count, size, gap);
        for (uint32_t first = 0; first < count; first += piece)
            for (uint32_t small = gap; small > 0; small /= 2)
                pass(rows + first, piece, size, small);
    }
}

static void sort_columns(void *context, size_t index, int thread)
{
    const sorter *s = context;
    const wm_chunk_sort *sort = s->sort;
    const size_t groups = WM_CEIL_DIV(sort->columns, WM_SORTED_COLUMNS), chunk = index / groups,
                 column = index % groups * WM_SORTED_COLUMNS;
    const size_t width = WM_MIN(sort->columns - column, WM_SORTED_COLUMNS);
    const uint32_t count = WM_MIN(sort->count, WM_CHUNK_ROWS);
    wide_row *rows = s->scratch + (size_t)thread * WM_CHUNK_ROWS, sums = {0};
    uint32_t padded = 1;
    while (padded < count)
        padded *= 2;
    for (uint32_t row = 0; row < padded; row++) {
        const double *from =
            row < count ? sort->rows +
                              (size_t)wm_chunk_row(sort, (uint32_t)chunk * WM_CHUNK_ROWS + row) * sort->columns + column
                        : NULL;
        for (size_t i = 0; i < WM_SORTED_COLUMNS; i++)
            rows[row][i] = from && i < width ? from[i] : INFINITY;
    }
    sort_rows(rows, padded);
    for (uint32_t row = 0; row < count; row++)
        for (size_t i = 0; i < WM_SORTED_COLUMNS; i++)
            sums[i] += rows[row][i];
    for (size_t i = 0; sort->sums && i < width; i++)
        sort->sums[chunk * sort->columns + column + i] = sums[i];
    for (uint32_t row = sort->first; row < count; row += sort->every)
        for (size_t i = 0; i < width; i++)
            sort->sorted[(chunk * WM_CHUNK_ROWS + row) / sort->every * sort->columns + column + i] = rows[row][i];
}

static wm_status sort_chunks(wm_run *run, const wm_chunk_sort *sort, wm_error *err)
{
    const size_t tasks = WM_CEIL_DIV(sort->count, WM_CHUNK_ROWS) * WM_CEIL_DIV(sort->columns, WM_SORTED_COLUMNS);
    const double work_s = 3e-9 * sort->count * sort->columns;
    const int threads = wm_run_scratch_threads(run, work_s, tasks);
    const wm_run_mark mark = wm_run_take_mark(run);
    sorter s = {sort};
    WM_TRY_ALLOC(&run->arena, s.scratch, (size_t)threads * WM_CHUNK_ROWS, err);
    return wm_run_release(run, mark, wm_run_loop(run, threads, (wm_loop){sort_columns, &s, tasks, work_s}, err), err);
}

const wm_summary_ops WM_SIMD_NAME(wm_summary_cpu) = {sort_chunks};
