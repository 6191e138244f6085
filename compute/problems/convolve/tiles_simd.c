/* Convolution on the CPU. A thread copies a tile and its halo into one of two buffers, which stay in cache, and takes a
 * pass of several steps between them, over a rectangle that shrinks to the tile. Where the rectangle meets the grid's
 * edge, the cells beyond are filled anew before every stage. */
#include "compute/core/clock.h"
#include "compute/cpu/simd.h"
#include "compute/cpu/subnormals.h"
#include "compute/problems/convolve/filter.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

enum { VECTOR_BYTES = 8 * WM_LANES, BLOCK_ROWS = 4, BLOCK_VECTORS = 2, BLOCK_BYTES = BLOCK_VECTORS * VECTOR_BYTES };

/* A buffer's row has slack at both ends for blocks that start early or end late. It is an odd number of cache lines. */
enum { SLACK_BYTES = 128, PITCH_BYTES = WM_TILE_PITCH_BYTES, ROW_BYTES = PITCH_BYTES - 2 * SLACK_BYTES };
enum {
    MOST_ROWS = WM_MOST_TILE_ROWS,
    LEAST_ROWS = 48,
    HALO = 20,
    MOST_DEPTH = 1024,
    MOST_TILE_PRODUCTS = 1 << 24,
    BAND_PRODUCTS = 1 << 21
};

typedef struct {
    int offset, length, group;
    double weights_double[WM_LONGEST_RUN];
    float weights_float[WM_LONGEST_RUN];
} placed_run;

#define CELL double
#define NAMED(name) name##_double
#include "compute/problems/convolve/blocks.h"

#define CELL float
#define NAMED(name) name##_float
#include "compute/problems/convolve/blocks.h" // NOLINT(readability-duplicate-include)

typedef struct {
    int side, tiles;
    int reach;                            /* of a whole step */
    bool endless;                         /* it wraps, and has several tiles: so a halo just goes on round it */
    int beyond[2][WM_LONGEST_KERNEL / 2]; /* the cells that stand for those before the first, and after the last */
} axis;

typedef struct {
    const wm_run *run;
    const wm_convolution *filter;
    axis axes[2];
    placed_run *runs[2];
    int band_rows[2]; /* between checks for a stop */
    void (*filters[2])(void *to, const void *from, int rows, int columns, const placed_run *runs, int count);
    size_t buffer_bytes, most_threads;
    char **buffers; /* a pair for each thread, made when it is first needed */
    const char *from;
    char *to;
    int steps;
    atomic_bool overflowed;
} tiling;

typedef struct {
    int begin, end;
} span;

static size_t cell_bytes(const wm_convolution *filter)
{
    return filter->single ? sizeof(float) : sizeof(double);
}

static wm_status place_runs(wm_run *run, tiling *t, int index, wm_error *err)
{
    const wm_stage *stage = &t->filter->stages[index];
    if (stage->weights == 9 && stage->reach[0] == 1 && stage->reach[1] == 1)
        t->filters[index] = t->filter->single ? filter_nine_float : filter_nine_double;
    else
        t->filters[index] = t->filter->single ? filter_blocks_float : filter_blocks_double;
    const int row_cells = (int)(ROW_BYTES / cell_bytes(t->filter));
    t->band_rows[index] = BLOCK_ROWS * WM_MAX(BAND_PRODUCTS / (BLOCK_ROWS * row_cells * (stage->weights + 1)), 1);
    WM_TRY_ALLOC(&run->arena, t->runs[index], stage->count, err);
    for (int i = 0; i < stage->count; i++) {
        const wm_run_of_weights *r = &stage->runs[i];
        placed_run *placed = &t->runs[index][i];
        *placed = (placed_run){r->down * (int)(PITCH_BYTES / cell_bytes(t->filter)) + r->across, r->length, r->group};
        for (int k = 0; k < r->length; k++)
            placed->weights_float[k] = (float)(placed->weights_double[k] = r->weights[k]);
    }
    return WM_OK;
}

static void cut_axis(axis *a, wm_border border, int alone, int among_others)
{
    a->tiles = a->side <= alone ? 1 : WM_CEIL_DIV(a->side, among_others);
    a->endless = a->tiles > 1 && border == WM_WRAP;
    for (int i = 0; i < a->reach; i++) {
        a->beyond[0][i] = wm_border_cell(border, a->side, -1 - i);
        a->beyond[1][i] = wm_border_cell(border, a->side, a->side + i);
    }
}

static double products_of(const wm_convolution *filter)
{
    const int weights = filter->stages[0].weights + (filter->stage_count > 1 ? filter->stages[1].weights : 0);
    const int rows = WM_ROUND_UP(filter->sides[0], BLOCK_ROWS), columns = WM_ROUND_UP(filter->sides[1], 8);
    return (weights + 2.0) * rows * columns;
}

static wm_status open_tiling(wm_run *run, const wm_convolution *filter, wm_pass_plan *plan, void **work, wm_error *err)
{
    tiling *t = *work = wm_arena_zeros(&run->arena, 1, sizeof *t, err);
    if (!t || !(t->buffers = wm_arena_zeros(&run->arena, (size_t)run->max_threads, sizeof *t->buffers, err)))
        return WM_UNAVAILABLE;
    t->run = run;
    t->filter = filter;
    axis *y = &t->axes[0], *x = &t->axes[1];
    for (int index = 0; index < filter->stage_count; index++) {
        WM_TRY(place_runs(run, t, index, err));
        y->reach += filter->stages[index].reach[0];
        x->reach += filter->stages[index].reach[1];
    }
    y->side = filter->sides[0];
    x->side = filter->sides[1];

    /* The larger a kernel, the less its copies cost beside its sums. No result depends on how the tiles are cut. */
    const int reach = WM_MAX(WM_MAX(y->reach, x->reach), 1), columns = (int)(ROW_BYTES / cell_bytes(filter));
    plan->depth = WM_MAX(HALO / (reach * reach), 1);
    cut_axis(x, filter->border, columns - 2 * x->reach, columns - 2 * x->reach * plan->depth);
    const int share = WM_CEIL_DIV(y->side, WM_CEIL_DIV(run->max_threads, x->tiles));
    cut_axis(y, filter->border, 2 * LEAST_ROWS, WM_MIN(WM_MAX(share, LEAST_ROWS), MOST_ROWS));
    const int halo = y->reach * (y->tiles > 1 ? plan->depth : 1);
    t->buffer_bytes = (size_t)(WM_CEIL_DIV(y->side, y->tiles) + 2 * halo + BLOCK_ROWS) * PITCH_BYTES;
    const double grid_bytes = (double)y->side * x->side * (double)cell_bytes(filter);
    t->most_threads = (size_t)wm_filter_scratch_bytes((size_t)y->side, grid_bytes) / (2 * t->buffer_bytes);
    assert(t->most_threads > 0);
    plan->parts = (int64_t)y->tiles * x->tiles;
    if (y->side <= 2 * LEAST_ROWS && x->tiles == 1)
        plan->depth = (int)WM_MIN(1 + MOST_TILE_PRODUCTS / products_of(filter), MOST_DEPTH);
    return WM_OK;
}

/* A tile's buffer, as if it were a window on the grid. */
typedef struct {
    char *data;
    int top, left;
    bool single;
} window;

WM_INLINE char *cell_of(window w, int y, int x)
{
    return w.data + (ptrdiff_t)(y - w.top) * PITCH_BYTES + SLACK_BYTES + (ptrdiff_t)(x - w.left) * (w.single ? 4 : 8);
}

WM_INLINE void copy_cells(window w, char *to, const char *from, int count)
{
    memcpy(to, from, (size_t)count * (w.single ? 4 : 8));
}

WM_INLINE void fill_cells(window w, char *to, double value, int count)
{
    for (int i = 0; i < count; i++) {
        if (w.single)
            ((float *)to)[i] = (float)value;
        else
            ((double *)to)[i] = value;
    }
}

WM_INLINE span widened(span s, int by)
{
    return (span){s.begin - by, s.end + by};
}

WM_INLINE span clipped(const axis *a, span s)
{
    return a->endless ? s : (span){WM_MAX(s.begin, 0), WM_MIN(s.end, a->side)};
}

WM_INLINE void load(const tiling *t, window w, span rows, span columns)
{
    const int side = t->axes[1].side;
    for (int y = rows.begin; y < rows.end; y++) {
        const ptrdiff_t row = (ptrdiff_t)wm_border_cell(WM_WRAP, t->axes[0].side, y) * side;
        for (int x = columns.begin, count = 0; x < columns.end; x += count) {
            const int column = wm_border_cell(WM_WRAP, side, x);
            count = WM_MIN(columns.end - x, side - column);
            copy_cells(w, cell_of(w, y, x), t->from + (row + column) * (w.single ? 4 : 8), count);
        }
    }
}

WM_INLINE void store(tiling *t, window w, span rows, span columns)
{
    int64_t any = 0;
    for (int y = rows.begin; y < rows.end; y++) {
        const char *from = cell_of(w, y, columns.begin);
        char *to = t->to + ((ptrdiff_t)y * t->axes[1].side + columns.begin) * (w.single ? 4 : 8);
        for (int x = 0; x < columns.end - columns.begin; x++) {
            if (w.single)
                any |= (((float *)to)[x] = ((const float *)from)[x]) * 0 != 0;
            else
                any |= (((double *)to)[x] = ((const double *)from)[x]) * 0 != 0;
        }
    }
    if (any)
        t->overflowed = true;
}

/* Fills the cells of a rectangle that lie beyond the grid, from those within it. */
WM_INLINE void fill_beyond(const tiling *t, window w, span rows, span columns, double outside)
{
    const axis *down = &t->axes[0], *across = &t->axes[1];
    const span inner_rows = clipped(down, rows), inner_columns = clipped(across, columns);
    for (int end = 0; end < 2; end++) {
        for (int i = 0; i < (end ? columns.end - inner_columns.end : inner_columns.begin - columns.begin); i++) {
            const int x = end ? across->side + i : -1 - i, source = across->beyond[end][i];
            for (int y = inner_rows.begin; y < inner_rows.end; y++) {
                if (source == WM_OUTSIDE)
                    fill_cells(w, cell_of(w, y, x), outside, 1);
                else
                    copy_cells(w, cell_of(w, y, x), cell_of(w, y, source), 1);
            }
        }
    }
    for (int end = 0, count = columns.end - columns.begin; end < 2; end++) {
        for (int i = 0; i < (end ? rows.end - inner_rows.end : inner_rows.begin - rows.begin); i++) {
            char *to = cell_of(w, end ? down->side + i : -1 - i, columns.begin);
            if (down->beyond[end][i] == WM_OUTSIDE)
                fill_cells(w, to, outside, count);
            else
                copy_cells(w, to, cell_of(w, down->beyond[end][i], columns.begin), count);
        }
    }
}

static span tile_of(const axis *a, size_t index)
{
    return (span){(int)(index * (size_t)a->side / (size_t)a->tiles),
                  (int)((index + 1) * (size_t)a->side / (size_t)a->tiles)};
}

/* One stage over a rectangle, a band of rows at a time, since a large kernel on subnormal numbers can take many seconds
 * over a tile. Returns false if the run is stopping. */
WM_INLINE bool filter_in_bands(const tiling *t, int k, window to, window from, span down, span across)
{
    const wm_stage *stage = &t->filter->stages[k];
    const int left = across.begin - (across.begin - from.left) % (VECTOR_BYTES / (from.single ? 4 : 8));
    for (int y = down.begin; y < down.end; y += t->band_rows[k]) {
        if (wm_run_stopping(t->run))
            return false;
        t->filters[k](cell_of(to, y, left), cell_of(from, y, left), WM_MIN(down.end - y, t->band_rows[k]),
                      across.end - left, t->runs[k], stage->count);
    }
    return true;
}

WM_INLINE void pass_over(tiling *t, size_t index, char *buffers, bool single)
{
    const axis *y = &t->axes[0], *x = &t->axes[1];
    const span own_rows = tile_of(y, index / (size_t)x->tiles), own_columns = tile_of(x, index % (size_t)x->tiles);
    span rows = widened(own_rows, t->steps * y->reach), columns = widened(own_columns, t->steps * x->reach);
    window from = {buffers, y->endless ? rows.begin : WM_MAX(rows.begin, -y->reach),
                   x->endless ? columns.begin : WM_MAX(columns.begin, -x->reach), single};
    window to = {buffers + t->buffer_bytes, from.top, from.left, single};
    load(t, from, clipped(y, rows), clipped(x, columns));

    for (int step = 0; step < t->steps; step++) {
        for (int k = 0; k < t->filter->stage_count; k++) {
            const wm_stage *stage = &t->filter->stages[k];
            rows = widened(rows, -stage->reach[0]);
            columns = widened(columns, -stage->reach[1]);
            const span down = clipped(y, rows), across = clipped(x, columns);
            fill_beyond(t, from, widened(down, stage->reach[0]), widened(across, stage->reach[1]), stage->outside);
            if (!filter_in_bands(t, k, to, from, down, across))
                return;
            const window written = to;
            to = from;
            from = written;
        }
    }
    store(t, from, own_rows, own_columns);
}

static void pass_tile(void *context, size_t index, int thread)
{
    tiling *t = context;
    if (wm_run_stopping(t->run))
        return;
    const unsigned mode = t->filter->may_flush ? wm_subnormals_flush() : 0;
    if (t->filter->single)
        pass_over(t, index, t->buffers[thread], true);
    else
        pass_over(t, index, t->buffers[thread], false);
    if (t->filter->may_flush)
        wm_float_mode_set(mode);
}

static wm_status advance(wm_run *run, void *work, wm_pass_plan *plan, wm_error *err)
{
    tiling *t = work;
    const double until_s = wm_clock_s() + wm_run_slice_s(run);
    do {
        t->from = wm_pass_source(plan, plan->passes_done);
        t->to = plan->grids[plan->passes_done % 2];
        t->steps = wm_pass_steps(plan, plan->passes_done);
        wm_loop tiles = {pass_tile, t, (size_t)plan->parts, products_of(t->filter) * t->steps * 6e-11,
                         (size_t)plan->parts_done};
        const int threads = wm_run_scratch_threads(run, tiles.work_s, WM_MIN(tiles.count, t->most_threads));
        for (int thread = 0; thread < threads; thread++)
            if (!t->buffers[thread] && !(t->buffers[thread] = wm_arena_zeros(&run->arena, 2, t->buffer_bytes, err)))
                return WM_UNAVAILABLE;
        wm_run_slice(run, threads, &tiles);
        wm_pass_record(plan, (int64_t)tiles.done - plan->parts_done);
        plan->overflowed = t->overflowed;
    } while (plan->passes_done < plan->passes && !plan->overflowed && wm_clock_s() < until_s && !wm_run_stopping(run));
    return WM_OK;
}

const wm_filter_ops WM_SIMD_NAME(wm_filter_tiles) = {open_tiling, advance};
