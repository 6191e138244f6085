/* Sweeps on the CPU. A pass takes several half-sweeps down the folded patch together, as a wavefront that stays in
 * cache. Threads take bands, each of which loses a row at both ends with every half-sweep, and then the wedges between
 * them. */
#include "compute/problems/sandpile/folded.h"

#include <stdlib.h>
#include <string.h>

enum { PASS_STEPS = 8, ROUND_PASSES = 8, TALLY_ROUNDS = 64, CHUNK = 512 };

static const double VECTOR_S = 2e-9;

typedef struct {
    folded f;
    const wm_pile_patch *patch;
    bits *top_memory;
    int bands, *band_rows; /* where each begins, and the last ends */
} sweeper;

/* With room for the ring. It is odd, so that rows fall in different cache sets. */
static ptrdiff_t half_for(int columns)
{
    return (last_place(columns) / 2 + 3) | 1;
}

static wm_status open_sweeper(wm_run *run, int rows, int columns, void **work, wm_error *err)
{
    const size_t places = (size_t)(last_place(rows) + 3) * 2 * (size_t)half_for(columns);
    sweeper *s = NULL;
    WM_TRY_ALLOC(&run->arena, s, 1, err);
    WM_TRY_ALLOC(&run->arena, s->top_memory, places, err);
    WM_TRY_ALLOC(&run->arena, s->f.lows, places, err);
    WM_TRY_ALLOC(&run->arena, s->f.tally, last_place(columns) + 1, err);
    WM_TRY_ALLOC(&run->arena, s->band_rows, run->max_threads + 1, err);
    *work = s;
    return WM_OK;
}

static void fold_axis(folded_axis *axis, int cells, wm_pile_edge edge, bool across)
{
    *axis = (folded_axis){.last = last_place(cells), .padding = -1};
    uint16_t real = UINT16_MAX;
    for (int tile = 0; tile < FOLDS; tile++) {
        const int place = (cells - cell_at(axis, tile, 0)) * (tile % 2 ? -1 : 1);
        if (place >= 0 && place <= axis->last) {
            axis->padding = place;
            real &= (uint16_t) ~(1 << tile);
        }
    }
    const uint16_t masks[] = {real, edge == WM_EDGE_THROUGH, edge == WM_EDGE_BESIDE};
    bits *vectors[] = {&axis->real, &axis->through, &axis->beside};
    for (size_t i = 0; i < WM_COUNT(masks); i++)
        *vectors[i] = across ? (bits)((EACH_BIT & masks[i]) != 0) : (bits){0} + masks[i];
}

/* A run of one tile's columns, in the sixteen rows that share a row of vectors: a word of each plane for each. */
typedef struct {
    int tile, left, count;
    uint16_t planes[3][CHUNK];
} chunk;

/* Steps through the columns that row `y` of vectors holds. Start from `tile` 0 and `count` 0. */
static bool next_chunk(const sweeper *s, int y, chunk *c)
{
    const folded *f = &s->f;
    for (c->left += c->count; c->tile < FOLDS; c->tile++, c->left = 0) {
        const int a = cell_at(&f->x, c->tile, 0), b = cell_at(&f->x, c->tile, row_end(f, y) - 1);
        c->left = WM_MAX(c->left, WM_MIN(a, b));
        c->count = WM_MIN(WM_MIN(WM_MAX(a, b) + 1, s->patch->columns) - c->left, CHUNK);
        if (c->count > 0)
            return true;
    }
    return false;
}

static ptrdiff_t vector_of(const folded *f, int y, const chunk *c, int i)
{
    return vector_at(f, y, abs(c->left + i - cell_at(&f->x, c->tile, 0)));
}

static uint8_t *cells_of(const sweeper *s, int tile, int y, const chunk *c)
{
    const int row = cell_at(&s->f.y, tile, y);
    return row < s->patch->rows ? s->patch->cells + (ptrdiff_t)row * s->patch->columns + c->left : NULL;
}

static void pack_row(void *context, size_t index, int thread)
{
    const sweeper *s = context;
    const folded *f = &s->f;
    const int y = (int)index;
    for (int x = 0; x < row_end(f, y); x++) {
        *top_at(f, y, x) = (bits){0};
        f->lows[vector_at(f, y, x)] = (low_bits){0};
    }
    for (chunk c = {0}; next_chunk(s, y, &c);) {
        for (int plane = 0; plane < 3; plane++)
            memset(c.planes[plane], 0, (size_t)c.count * sizeof(uint16_t));
        for (int tile = 0; tile < FOLDS; tile++) {
            const uint8_t *restrict cells = cells_of(s, tile, y, &c);
            const uint16_t bit = (uint16_t)(1 << tile);
            for (int i = 0, count = cells ? c.count : 0; i < count; i++)
                for (int plane = 0; plane < 3; plane++)
                    c.planes[plane][i] |= (uint16_t)((cells[i] >> plane & 1) * bit);
        }
        for (int i = 0; i < c.count; i++) {
            const ptrdiff_t at = vector_of(f, y, &c, i);
            f->lows[at].ones[c.tile] = c.planes[0][i];
            f->lows[at].twos[c.tile] = c.planes[1][i];
            f->tops[at][c.tile] = c.planes[2][i];
        }
    }
}

static void unpack_row(void *context, size_t index, int thread)
{
    const sweeper *s = context;
    const folded *f = &s->f;
    const int y = (int)index;
    for (chunk c = {0}; next_chunk(s, y, &c);) {
        for (int i = 0; i < c.count; i++) {
            const ptrdiff_t at = vector_of(f, y, &c, i);
            c.planes[0][i] = f->lows[at].ones[c.tile];
            c.planes[1][i] = f->lows[at].twos[c.tile];
            c.planes[2][i] = f->tops[at][c.tile];
        }
        for (int tile = 0; tile < FOLDS; tile++) {
            uint8_t *restrict cells = cells_of(s, tile, y, &c);
            for (int i = 0, count = cells ? c.count : 0; i < count; i++)
                cells[i] = (uint8_t)((c.planes[0][i] >> tile & 1) | (c.planes[1][i] >> tile & 1) << 1 |
                                     (c.planes[2][i] >> tile & 1) << 2);
        }
    }
}

/* Gives the cells of the vectors that a diagonal patch leaves out the heights of their partners. */
static void unfold_diagonal(void *context, size_t index, int thread)
{
    const sweeper *s = context;
    const ptrdiff_t side = s->patch->rows;
    const int top = (int)index * FOLDS, bottom = WM_MIN(top + FOLDS, s->f.y.last + 1);
    for (int tile = 0; tile < FOLDS * FOLDS; tile++) {
        for (int x = top + 1; x <= s->f.x.last; x++) {
            const int column = cell_at(&s->f.x, tile % FOLDS, x);
            for (int y = top; column < side && y < WM_MIN(bottom, x); y++) {
                const int row = cell_at(&s->f.y, tile / FOLDS, y);
                if (row < side)
                    s->patch->cells[row * side + column] = s->patch->cells[column * side + row];
            }
        }
    }
}

/* A pass over the rows from `top` to `bottom`, each of which moves by its slope with every half-sweep. */
static void pull_wavefront(const folded *shared, int top, int top_slope, int bottom, int bottom_slope)
{
    const folded f = *shared;
    for (int front = top; front < bottom + (bottom_slope + 1) * PASS_STEPS; front++)
        for (int step = 0, y = front; step < PASS_STEPS; step++, y--)
            if (y >= top + step * top_slope && y < bottom + step * bottom_slope)
                pull_row(&f, y, step % 2);
}

static void pull_band(void *context, size_t band, int thread)
{
    const sweeper *s = context;
    pull_wavefront(&s->f, s->band_rows[band], band > 0, s->band_rows[band + 1], -((int)band + 1 < s->bands));
}

static void pull_wedge(void *context, size_t band, int thread)
{
    const sweeper *s = context;
    pull_wavefront(&s->f, s->band_rows[band + 1], -1, s->band_rows[band + 1], 1);
}

static double vectors_before(const folded *f, int y)
{
    return f->diagonal ? y * (y + 1.0) / 2 : y * (f->x.last + 1.0);
}

/* Bands of about equal work, each tall enough to keep its wedges apart. */
static void cut_bands(sweeper *s, int threads)
{
    const int rows = s->f.y.last + 1, least = 2 * PASS_STEPS;
    s->band_rows[0] = s->bands = 0;
    for (int y = least; y <= rows - least && s->bands + 1 < threads; y++)
        if (y - s->band_rows[s->bands] >= least &&
            vectors_before(&s->f, y) * threads >= vectors_before(&s->f, rows) * (s->bands + 1))
            s->band_rows[++s->bands] = y;
    s->band_rows[++s->bands] = rows;
}

static bool few_are_unstable(const sweeper *s)
{
    const folded *f = &s->f;
    size_t count = 0;
    for (int y = 0; y <= f->y.last && count <= s->patch->few; y++) {
        for (int x = 1 - y % 2; x < row_end(f, y); x += 2) {
            uint64_t words[4];
            memcpy(words, top_at(f, y, x), sizeof words);
            for (size_t i = 0; i < WM_COUNT(words); i++)
                count += (size_t)__builtin_popcountll(words[i]) << f->diagonal;
        }
    }
    return count <= s->patch->few;
}

static void empty_tally(const sweeper *s)
{
    const folded *f = &s->f;
    for (int x = 0; x <= f->x.last; x++) {
        for (int tile = 0; tile < FOLDS; tile++) {
            const int column = cell_at(&f->x, tile, x);
            const bool repeated = tile > 0 && column == tile * f->x.last;
            if (column < s->patch->columns && !repeated)
                s->patch->first_row[column] += f->tally[x][tile];
        }
        f->tally[x] = (bits){0};
    }
}

/* A loop that moves the patch between its bytes and its planes takes as long as some hundreds of sweeps. */
static wm_status convert(wm_run *run, sweeper *s, int tasks, wm_task *task, wm_error *err)
{
    const wm_loop loop = {task, s, (size_t)tasks, 300 * vectors_before(&s->f, s->f.y.last + 1) * VECTOR_S};
    if (!run->is_saving)
        return wm_run_loop(run, run->max_threads, loop, err);
    wm_parallel_for(wm_run_threads(run, loop.work_s), loop.count, task, s);
    return WM_OK;
}

/* Two tiles hold the cells on a fold, but in the same row of vectors, so no two threads write one cell. */
static wm_status fetch(wm_run *run, void *work, const wm_pile_patch *patch, wm_error *err)
{
    sweeper *s = work;
    const int rows = s->f.y.last + 1;
    empty_tally(s);
    WM_TRY(convert(run, s, rows, unpack_row, err));
    return convert(run, s, s->f.diagonal ? WM_CEIL_DIV(rows, FOLDS) : 0, unfold_diagonal, err);
}

static wm_status sweep(wm_pile_job *job, void *work, const wm_pile_patch *patch)
{
    sweeper *s = work;
    folded *f = &s->f;
    s->patch = patch;
    fold_axis(&f->y, patch->rows, patch->top, false);
    fold_axis(&f->x, patch->columns, patch->left, true);
    f->diagonal = patch->diagonal;
    f->half = half_for(patch->columns);
    f->tops = s->top_memory + 2 * f->half + 1;
    memset(f->tally, 0, (size_t)(f->x.last + 1) * sizeof *f->tally);
    memset(patch->first_row, 0, (size_t)patch->columns * sizeof *patch->first_row);

    const int rows = f->y.last + 1;
    const double sweep_s = vectors_before(f, rows) * VECTOR_S;
    WM_TRY(convert(job->run, s, rows, pack_row, job->err));
    for (int y = 1; f->diagonal && y < rows; y++)
        transpose_beside_diagonal(f, y);

    for (int round = 1; !few_are_unstable(s); round++) {
        cut_bands(s, wm_run_threads(job->run, sweep_s * PASS_STEPS / 2));
        for (int pass = 0; pass < ROUND_PASSES; pass++) {
            wm_parallel_for(s->bands, (size_t)s->bands, pull_band, s);
            wm_parallel_for(s->bands, (size_t)s->bands - 1, pull_wedge, s);
        }
        if (round % TALLY_ROUNDS == 0)
            empty_tally(s);
        job->sweeps += ROUND_PASSES * PASS_STEPS / 2;
        WM_TRY(wm_pile_checkpoint(job));
    }
    return fetch(job->run, s, patch, job->err);
}

const wm_sweep_ops WM_SIMD_NAME(wm_sand_sweep) = {open_sweeper, sweep, fetch, 2000};
