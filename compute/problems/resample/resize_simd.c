/* Resizing on the CPU, a patch of the output at a time. Mixing rows vectorises and mixing columns hardly does, so rows
 * go first unless there are to be more of them, or a cell is so wide that it vectorises by itself. */
#include "compute/cpu/simd.h"
#include "compute/problems/resample/resampling.h"

#include <string.h>

enum { STRIP_CELLS = 4096, WIDE_CELLS = 512, PATCH_CELLS = 1 << 18, LEAST_ROWS = 8 };

/* A footprint of up to NARROW_CELLS is summed one cell at a time, so several rows share the cost of its loop. */
enum { NARROW_CELLS = 9, ROWS_AT_ONCE = 4 };

typedef struct {
    const wm_run *run;
    const wm_resampling *job;
    bool rows_first;
    int rows, columns; /* of a patch */
    size_t strips;
} resizing;

WM_INLINE const void *row_of(const wm_resampling *job, ptrdiff_t y, int x, bool single)
{
    return (const char *)job->source + (y * job->from[1] + x) * (single ? 4 : 8);
}

/* Each cell is weighted before it is added, so that no sum exceeds the largest of them. A footprint may be as large as
 * the grid, so this and the loops below check for a stop after about PATCH_CELLS cells. */
WM_INLINE double mix_cells(const wm_run *run, const wm_footprint *f, const void *row, int at, bool single)
{
    const int last = at + f->count - 1;
    double sum = f->head * wm_cell_get(row, at++, single);
    if (f->count > NARROW_CELLS) {
        wm_quad sums = {0};
        do {
            for (const int end = WM_MIN(at + PATCH_CELLS, last); at + 4 <= end; at += 4)
                sums += f->middle * (wm_quad){wm_cell_get(row, at, single), wm_cell_get(row, at + 1, single),
                                              wm_cell_get(row, at + 2, single), wm_cell_get(row, at + 3, single)};
        } while (at + 4 <= last && !wm_run_stopping(run));
        if (at + 4 <= last)
            return 0;
        sum += WM_QUAD_SUM(sums);
    }
    for (; at < last; at++)
        sum += f->middle * wm_cell_get(row, at, single);
    return at == last ? sum + f->tail * wm_cell_get(row, last, single) : sum;
}

/* Several rows at once, so that several streams come from memory and the sums are stored seldom. */
WM_INLINE void add_rows(double *restrict sums, const wm_resampling *job, const wm_footprint *f, int done, int count,
                        int left, int width, bool first, bool single)
{
    const void *rows[4];
    double weights[4];
    for (int i = 0; i < count; i++) {
        rows[i] = row_of(job, f->first + done + i, left, single);
        weights[i] = wm_footprint_weight(f, done + i);
    }
    for (int x = 0; x < width; x++) {
        double sum = weights[0] * wm_cell_get(rows[0], x, single);
        for (int i = 1; i < count; i++)
            sum += weights[i] * wm_cell_get(rows[i], x, single);
        sum = first ? sum : sums[x] + sum;
        sums[x] = single ? sum : wm_within_range(sum);
    }
}

WM_INLINE void mix_rows(const wm_run *run, double *sums, const wm_resampling *job, const wm_footprint *f, int left,
                        int width, bool single)
{
    int done = (f->count - 1) % 4 + 1;
    if (done == 1)
        add_rows(sums, job, f, 0, 1, left, width, true, single);
    else if (done == 2)
        add_rows(sums, job, f, 0, 2, left, width, true, single);
    else if (done == 3)
        add_rows(sums, job, f, 0, 3, left, width, true, single);
    else
        add_rows(sums, job, f, 0, 4, left, width, true, single);
    for (int fours = 1; done < f->count; done += 4, fours++) {
        if (fours % (PATCH_CELLS / STRIP_CELLS / 4) == 0 && wm_run_stopping(run))
            return;
        add_rows(sums, job, f, done, 4, left, width, false, single);
    }
}

typedef struct {
    int top, bottom, left, right;
} patch;

WM_INLINE void put_row(const wm_resampling *job, ptrdiff_t y, int left, const double *means, int count, bool single)
{
    void *restrict target = (char *)job->target + (y * job->to[1] + left) * (single ? 4 : 8);
    for (int x = 0; x < count; x++)
        wm_cell_set(target, x, means[x], single);
}

typedef double strip[STRIP_CELLS + 8];

/* As mix_cells, for the same footprint in each of the rows. The sums go to the rows that follow those. */
WM_INLINE void mix_narrow_cells(const wm_footprint *f, strip *rows, int at, int to)
{
    double sums[ROWS_AT_ONCE];
    WM_UNROLL
    for (int y = 0; y < ROWS_AT_ONCE; y++)
        sums[y] = f->head * rows[y][at];
    for (int i = 1; i < f->count; i++) {
        const double weight = i + 1 < f->count ? f->middle : f->tail;
        WM_UNROLL
        for (int y = 0; y < ROWS_AT_ONCE; y++)
            sums[y] += weight * rows[y][at + i];
    }
    WM_UNROLL
    for (int y = 0; y < ROWS_AT_ONCE; y++)
        rows[ROWS_AT_ONCE + y][to] = sums[y];
}

WM_INLINE void resize_rows_first(const wm_run *run, const wm_resampling *job, patch p, bool single)
{
    const wm_footprint *across = job->footprints[1] + p.left;
    const int columns = p.right - p.left, left = across->first;
    const int width = across[columns - 1].first + across[columns - 1].count - left;
    _Alignas(64) strip rows[2 * ROWS_AT_ONCE]; /* mixed down, and then across too */
    for (int y = p.bottom - p.top; y < ROWS_AT_ONCE; y++)
        memset(rows[y], 0, (size_t)width * sizeof(double));
    for (int top = p.top; top < p.bottom; top += ROWS_AT_ONCE) {
        const int count = WM_MIN(p.bottom - top, ROWS_AT_ONCE);
        for (int y = 0; y < count; y++)
            mix_rows(run, rows[y], job, &job->footprints[0][top + y], left, width, single);
        for (int x = 0; x < columns; x++) {
            if (across[x].count <= NARROW_CELLS)
                mix_narrow_cells(&across[x], rows, across[x].first - left, x);
            for (int y = 0; across[x].count > NARROW_CELLS && y < count; y++)
                rows[ROWS_AT_ONCE + y][x] = mix_cells(run, &across[x], rows[y], across[x].first - left, false);
        }
        for (int y = 0; y < count; y++)
            put_row(job, top + y, p.left, rows[ROWS_AT_ONCE + y], columns, single);
    }
}

/* The last two source rows are kept, once resized, since the next output row may need them again. */
WM_INLINE void resize_columns_first(const wm_run *run, const wm_resampling *job, patch p, bool single)
{
    const wm_footprint *across = job->footprints[1] + p.left;
    const int width = p.right - p.left;
    _Alignas(64) double kept[2][STRIP_CELLS] = {0}, sums[STRIP_CELLS] = {0};
    int rows_kept[2] = {-1, -1};
    int64_t unchecked_cells = 0;
    for (ptrdiff_t y = p.top; y < p.bottom; y++) {
        const wm_footprint *down = &job->footprints[0][y];
        for (int i = 0, row = down->first; i < down->count; i++, row++) {
            unchecked_cells += (int64_t)width * (rows_kept[row % 2] == row ? 1 : across->count);
            if (unchecked_cells > PATCH_CELLS) {
                if (wm_run_stopping(run))
                    return;
                unchecked_cells = 0;
            }
            double *resized = kept[row % 2];
            const void *source = row_of(job, row, 0, single);
            for (int x = 0; rows_kept[row % 2] != row && x < width; x++)
                resized[x] = wm_within_range(mix_cells(run, &across[x], source, across[x].first, single));
            rows_kept[row % 2] = row;
            const double weight = wm_footprint_weight(down, i);
            for (int x = 0; x < width; x++)
                sums[x] = i == 0 ? weight * resized[x] : sums[x] + weight * resized[x];
        }
        put_row(job, y, p.left, sums, width, single);
    }
}

static void resize_patch(void *context, size_t index, int thread)
{
    const resizing *r = context;
    const wm_resampling *job = r->job;
    const int top = (int)(index / r->strips) * r->rows, left = (int)(index % r->strips) * r->columns;
    const patch p = {top, WM_MIN(top + r->rows, job->to[0]), left, WM_MIN(left + r->columns, job->to[1])};
    if (wm_run_stopping(r->run))
        return;
    if (r->rows_first && job->single)
        resize_rows_first(r->run, job, p, true);
    else if (r->rows_first)
        resize_rows_first(r->run, job, p, false);
    else if (job->single)
        resize_columns_first(r->run, job, p, true);
    else
        resize_columns_first(r->run, job, p, false);
}

static wm_status resize(wm_run *run, const wm_resampling *job, wm_error *err)
{
    const int wide = WM_CEIL_DIV(job->from[1], job->to[1]), tall = WM_CEIL_DIV(job->from[0], job->to[0]);
    resizing r = {run, job, .rows_first = job->to[0] <= job->from[0] && wide <= WIDE_CELLS};
    r.columns = WM_MIN(WM_MAX(STRIP_CELLS / wide, 1), job->to[1]);
    r.rows = WM_MAX(PATCH_CELLS / (r.columns * wide) / tall, r.rows_first ? 1 : LEAST_ROWS);

    /* Each patch resizes its source rows afresh, so it should have all the output rows that they make. */
    const int64_t stretched = (int64_t)r.rows * (job->to[0] / job->from[0]);
    r.rows = WM_MAX(r.rows, (int)WM_MIN(stretched, PATCH_CELLS / r.columns));
    r.strips = (size_t)WM_CEIL_DIV(job->to[1], r.columns);
    const double cells = (double)job->from[0] * job->from[1] + (double)job->to[0] * job->to[1];
    const size_t patches = r.strips * (size_t)WM_CEIL_DIV(job->to[0], r.rows);
    return wm_run_loop(run, run->max_threads, (wm_loop){resize_patch, &r, patches, cells * 0.5e-9}, err);
}

const wm_mapping_ops WM_SIMD_NAME(wm_resize) = {resize};
