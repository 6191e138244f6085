/* Temporal blocking on the CPU: a wavefront of up to 20 steps moves down a tile, four rows at a time.
 *
 * Each step keeps two rows. It joins them to the four that the step before has just made, and writes its own four over
 * the oldest of those six, so nearly every access hits the first-level cache and memory is touched once per pass. The
 * tile is read with a halo as deep as the pass; what is computed outside the shrinking valid part is unused.
 *
 * It is built for one stencil; see stencil.h. `loaded` is a constant wherever it is passed. */
#pragma once

#include "compute/grid/row_steps.h"
#include "compute/grid/wavefront.h"

#include <string.h>

enum { LOADS = WM_WAVEFRONT_LOADS, STOP_ROWS = 128 /* between checks for a stop */ };

/* A tile being swept. Columns count from `first_column`, the start of its halo; rows are the grid's own. */
typedef struct {
    const wm_wavefront_pass *sweep;
    ptrdiff_t rows, row_begin, row_end;
    size_t columns, first_column;
    ptrdiff_t width, own_begin, own_end;
    ptrdiff_t length, second, last_but_one, last; /* of a folded row, and the places in it of those cells */
    bool left_wall, right_wall;
    size_t stride;
    double *kept[WM_WAVEFRONT_DEPTH][2], *batch[BATCH], *copy[BATCH], *loads;
    double *straight; /* a row on its way in or out */
} front;

WM_INLINE void open_front(front *f, const wm_wavefront_pass *sweep, const wm_wavefront_tile *tile)
{
    const size_t depth = (size_t)sweep->pass.steps, columns = sweep->problem->columns;
    const size_t first = tile->column_begin - WM_MIN(tile->column_begin, depth);
    const size_t last = WM_MIN(tile->column_end + depth, columns);
    *f = (front){.sweep = sweep,
                 .rows = (ptrdiff_t)sweep->problem->rows,
                 .row_begin = (ptrdiff_t)tile->row_begin,
                 .row_end = (ptrdiff_t)tile->row_end,
                 .columns = columns,
                 .first_column = first,
                 .width = (ptrdiff_t)(last - first),
                 .own_begin = (ptrdiff_t)(tile->column_begin - first),
                 .own_end = (ptrdiff_t)(tile->column_end - first),
                 .left_wall = first == 0,
                 .right_wall = last == columns,
                 .stride = wm_wavefront_stride(tile->column_end - tile->column_begin)};
    const size_t slot = f->stride * FIELDS;
    f->length = WM_ROUND_UP(f->width, WM_LANES);
    f->second = folded_place(1, f->length);
    f->last_but_one = folded_place(f->width - 2, f->length);
    f->last = folded_place(f->width - 1, f->length);
    f->straight = tile->scratch;
    double *next = f->straight + f->stride;
    for (int i = 0; i < BATCH; i++, next += 2 * slot) {
        f->batch[i] = next;
        f->copy[i] = next + slot;
    }
    for (int level = 0; level < WM_WAVEFRONT_DEPTH; level++, next += 2 * slot) {
        f->kept[level][0] = next;
        f->kept[level][1] = next + slot;
    }
    f->loads = next;
}

WM_INLINE size_t grid_offset(const front *f, ptrdiff_t row)
{
    return (size_t)row * f->columns + f->first_column;
}

WM_INLINE double *load_row(const front *f, ptrdiff_t row)
{
    return f->loads + (size_t)(row + 2 * (ptrdiff_t)LOADS) % LOADS * f->stride;
}

static void fold_straight_row(const front *f, double *to)
{
    WM_VEC_AT(f->straight + f->width) = (wm_vec){0};
    fold(to, f->straight, f->length);
}

static void read_load(const front *f, ptrdiff_t row)
{
    const wm_relax_problem *problem = f->sweep->problem;
    double *restrict load = f->straight;
    const ptrdiff_t width = f->width;
    if (problem->source) {
        const double *source = problem->source + grid_offset(f, row), factor = problem->source_factor;
        for (ptrdiff_t x = 0; x < width; x++)
            load[x] = factor * source[x];
    } else {
        memset(load, 0, (size_t)width * sizeof *load);
    }
    if (problem->fixed) {
        const uint8_t *fixed = problem->fixed + grid_offset(f, row);
        for (ptrdiff_t x = 0; x < width; x++)
            load[x] = fixed[x] ? NAN : load[x];
    }
    fold_straight_row(f, load_row(f, row));
}

static void blank_free_cells(const front *f, double *values, ptrdiff_t row)
{
    const uint8_t *fixed = f->sweep->problem->fixed;
    for (ptrdiff_t x = f->left_wall; x < f->width - f->right_wall; x++)
        values[x] = fixed && fixed[grid_offset(f, row) + (size_t)x] ? values[x] : 0;
}

static void read_field(const front *f, int field, double *to, ptrdiff_t row)
{
    const double *from = f->sweep->from[field] + grid_offset(f, row);
    const bool blank = f->sweep->rule->blank && row > 0 && row < f->rows - 1;
    if (!blank && row < f->rows - 1 && f->columns >= WM_LANES) { /* cells past the width are there, and do no harm */
        fold(to, from, f->length);
        return;
    }
    memcpy(f->straight, from, (size_t)f->width * sizeof *from);
    if (blank)
        blank_free_cells(f, f->straight, row);
    fold_straight_row(f, to);
}

WM_INLINE void read_row(const front *f, bool loaded, double *slot, ptrdiff_t row)
{
    for (int field = 0; field < FIELDS; field++)
        read_field(f, field, slot + field * f->stride, row);
    if (loaded)
        read_load(f, row);
}

WM_INLINE void write_row(const front *f, const double *slot, ptrdiff_t row)
{
    for (int field = 0; field < FIELDS; field++) {
        unfold(f->straight, slot + field * f->stride, f->length);
        memcpy(f->sweep->to[field] + grid_offset(f, row) + f->own_begin, f->straight + f->own_begin,
               (size_t)(f->own_end - f->own_begin) * sizeof *slot);
    }
}

#if STENCIL(FIELDS) == 2
/* Sets the second field on the walls, from the window's own first. `top` is the grid row of the window's first row. */
WM_INLINE void renew_walls(const front *f, const window *w, ptrdiff_t top)
{
    for (int i = 1; i <= BATCH; i++) {
        const double *first = w->rows[i];
        double *second = w->rows[i] + f->stride;
        if (f->left_wall)
            second[0] = STENCIL(WALL)(first[f->second], first[0]);
        if (f->right_wall)
            second[f->last] = STENCIL(WALL)(first[f->last_but_one], first[f->last]);
        for (int side = -1; side <= 1; side += 2) {
            double *wall = w->rows[i + side];
            if (top + i + side == (side < 0 ? 0 : f->rows - 1))
                for (ptrdiff_t x = 0; x < f->length; x++)
                    wall[f->stride + (size_t)x] = STENCIL(WALL)(first[x], wall[x]);
        }
    }
}
#endif

/* The inner loops do not know about walls, so their values are put back afterwards. */
WM_INLINE void step_within_walls(const front *f, bool loaded, const window *w, ptrdiff_t top)
{
    double left[BATCH], right[BATCH];
    for (int i = 0; i < BATCH; i++) {
        left[i] = w->rows[i + 1][0];
        right[i] = w->rows[i + 1][f->last];
    }
    step(loaded, w);
    for (int i = 0; i < BATCH; i++) {
        const ptrdiff_t row = top + 1 + i;
        if (f->left_wall)
            w->rows[i][0] = left[i];
        if (f->right_wall)
            w->rows[i][f->last] = right[i];
        if (row == 0 || row == f->rows - 1)
            read_field(f, 0, w->rows[i], row);
    }
}

static double squared_change(const front *f, const double *old, const double *now)
{
    const double scale = f->sweep->rule->scale;
    const ptrdiff_t end = WM_MIN(f->own_end, f->width - f->right_wall);
    ptrdiff_t x = WM_MAX(f->own_begin, f->left_wall);
    wm_quad sums[2] = {{0}, {0}};
    for (; x + 8 <= end; x += 8) {
        for (ptrdiff_t half = 0; half < 2; half++) {
            const wm_quad change = (WM_QUAD_AT(now + x + 4 * half) - WM_QUAD_AT(old + x + 4 * half)) * scale;
            sums[half] += change * change;
        }
    }
    double sum = WM_QUAD_SUM(sums[0] + sums[1]);
    for (; x < end; x++) {
        const double change = (now[x] - old[x]) * scale;
        sum += change * change;
    }
    return sum;
}

static void record_changes(const front *f, const wm_wavefront_tile *tile, const window *w, ptrdiff_t top)
{
    for (int i = 0; i < BATCH; i++) {
        const ptrdiff_t row = top + 1 + i;
        if (row < WM_MAX(f->row_begin, 1) || row >= WM_MIN(f->row_end, f->rows - 1))
            continue;
        tile->row_sums[row] = 0;
        for (int field = 0; field < FIELDS; field++) {
            unfold(f->straight, w->rows[i] + field * f->stride, f->length);
            tile->row_sums[row] += squared_change(f, f->copy[i] + field * f->stride, f->straight);
        }
    }
}

/* Over a pass's first 16 steps, half a row at each: the next four rows to read, and the next four to write. */
WM_INLINE void aim_prefetch(const front *f, bool loaded, window *w, int level, ptrdiff_t newest)
{
    const wm_wavefront_pass *sweep = f->sweep;
    const bool reading = level / 2 % 2 == 0;
    const ptrdiff_t row = newest + level / 4 + (reading ? BATCH : -sweep->pass.steps);
    w->ahead[0] = w->ahead[1] = (const char *)w->rows[1];
    if (level >= 4 * BATCH || row < 0 || row >= f->rows)
        return;
    const size_t at = grid_offset(f, row) + (size_t)(level % 2 * f->width / 2);
    for (int field = 0; field < FIELDS; field++)
        w->ahead[field] = (const char *)((reading ? sweep->from[field] : sweep->to[field]) + at);
    if (loaded && reading && sweep->problem->source)
        w->ahead[1] = (const char *)(sweep->problem->source + at);
}

/* Takes the batch, whose first row was `newest` when it was read, through step `level`. */
WM_INLINE void advance(front *f, bool loaded, const wm_wavefront_tile *tile, int level, ptrdiff_t newest)
{
    window w = {.rows = {f->kept[level][0], f->kept[level][1]},
                .stride = f->stride,
                .length = f->length,
                .parameter = f->sweep->problem->parameter};
    for (int i = 0; i < BATCH; i++)
        w.rows[i + 2] = f->batch[i];
    for (int i = 0; i < BATCH; i++)
        f->batch[i] = w.rows[i];
    f->kept[level][0] = w.rows[BATCH];
    f->kept[level][1] = w.rows[BATCH + 1];

    const ptrdiff_t top = newest - level - 2, halo = f->sweep->pass.steps - 1 - level;
    if (top + BATCH < WM_MAX(f->row_begin - halo, 0) || top + 1 >= WM_MIN(f->row_end + halo, f->rows))
        return;
    aim_prefetch(f, loaded, &w, level, newest);
    for (int i = 0; loaded && i < BATCH; i++)
        w.loads[i] = load_row(f, top + 1 + i);
#if STENCIL(FIELDS) == 2
    renew_walls(f, &w, top);
#endif

    const bool measured = level == f->sweep->pass.measured;
    for (int i = 0; measured && i < BATCH; i++)
        for (int field = 0; field < FIELDS; field++)
            unfold(f->copy[i] + field * f->stride, w.rows[i + 1] + field * f->stride, f->length);
    step_within_walls(f, loaded, &w, top);
    if (measured)
        record_changes(f, tile, &w, top);
}

WM_INLINE void sweep_with(bool loaded, const wm_wavefront_pass *sweep, const wm_wavefront_tile *tile)
{
    front f;
    open_front(&f, sweep, tile);
    const int depth = sweep->pass.steps;
    const ptrdiff_t read_end = WM_MIN(f.row_end + depth, f.rows);
    for (ptrdiff_t newest = WM_MAX(f.row_begin - depth, 0); newest - depth < f.row_end; newest += BATCH) {
        if (newest % STOP_ROWS >= STOP_ROWS - BATCH && wm_run_stopping(sweep->run))
            return;
        for (int i = 0; i < BATCH && newest + i < read_end; i++)
            read_row(&f, loaded, f.batch[i], newest + i);
        for (int level = 0; level < depth; level++)
            advance(&f, loaded, tile, level, newest);
        for (int i = 0; i < BATCH && sweep->pass.stores; i++) {
            const ptrdiff_t row = newest - depth + i;
            if (row >= f.row_begin && row < f.row_end)
                write_row(&f, f.batch[i], row);
        }
    }
}

static void sweep_tile(const wm_wavefront_pass *sweep, const wm_wavefront_tile *tile)
{
    if (STENCIL(TAKES_LOAD) && sweep->problem->stencil->loaded)
        sweep_with(true, sweep, tile);
    else
        sweep_with(false, sweep, tile);
}
