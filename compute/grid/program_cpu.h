/* Runs a problem's steps on the CPU. Its *_simd.c includes this after a header that defines:
 *
 *     WM_GRID_OPS(each)                         each(op) for every operation
 *     wm_grid_traits(op)
 *     wm_grid_apply(op, context, position)          returns the quad's part of the sum
 *     wm_grid_whole(context, level)             for an operation that is WM_WHOLE
 *
 * Consecutive steps on one level go down it together as a wavefront, each a row behind the last, so the level crosses
 * the memory bus once for them all. Threads take strips that narrow by a row with each step, and then fill the wedges
 * between. Sums are taken by rows in a fixed order. So neither threads nor the vector width change any bits. */
#pragma once

#include "compute/cpu/parallel.h"
#include "compute/cpu/simd.h"
#include "compute/cpu/subnormals.h"
#include "compute/grid/levels.h"

enum { CHUNK = 256, POLL_QUADS = 1 << 20 };

WM_INLINE double apply_at(int op, const wm_hierarchy *context, wm_grid_position s, int x, bool may_be_at_edge)
{
    s.at += s.x = x;
    s.may_be_at_edge = may_be_at_edge;
    return wm_grid_apply(op, context, &s);
}

WM_INLINE double sweep_range(int op, const wm_hierarchy *context, wm_grid_position start, int begin, int end)
{
    const bool sums = wm_grid_traits(op) & WM_SUMMING;
    double parts[CHUNK + 8], sum = 0;
    for (int first = begin; first < end; first += sums ? CHUNK : end) {
        const int count = sums ? WM_MIN(end - first, CHUNK) : end - first;
#pragma omp simd
        for (int i = 0; i < count; i++) {
            const double part = apply_at(op, context, start, first + i, false);
            if (sums)
                parts[i] = part;
        }
        if (!sums)
            break;
        wm_quad lanes[2] = {{0}, {0}};
        WM_QUAD_AT(parts + count) = WM_QUAD_AT(parts + count + 4) = lanes[0];
        for (int i = 0; i < count; i += 8) {
            lanes[0] += WM_QUAD_AT(parts + i);
            lanes[1] += WM_QUAD_AT(parts + i + 4);
        }
        sum += WM_QUAD_SUM(lanes[0] + lanes[1]);
    }
    return sum;
}

WM_INLINE double sweep_row_as(int op, const wm_hierarchy *context, wm_grid_position start)
{
    const int count = wm_quads(start.columns);
    if (!(wm_grid_traits(op) & WM_EDGED))
        return sweep_range(op, context, start, 0, WM_ROUND_UP(count, WM_GRID_PAD));
    const bool on_rim = start.y == 0 || start.y == wm_quads(start.rows) - 1 || count < 3;
    double sum = on_rim ? 0 : sweep_range(op, context, start, 1, count - 1);
    for (int x = 0; x < count; x += on_rim ? 1 : count - 1)
        sum += apply_at(op, context, start, x, true);
    return sum;
}

#define WM_DEFINE_SWEEP(op)                                                                       \
    static double sweep_##op(const wm_hierarchy *restrict context, const wm_grid_position *start) \
    {                                                                                             \
        return sweep_row_as(op, context, *start);                                                 \
    }
WM_GRID_OPS(WM_DEFINE_SWEEP)

#define WM_LIST_SWEEP(op) [op] = sweep_##op,
static double (*const sweeps[])(const wm_hierarchy *, const wm_grid_position *) = {WM_GRID_OPS(WM_LIST_SWEEP)};

typedef struct {
    const wm_run *run;
    const wm_hierarchy *context;
    const wm_grid_step *steps;
    int count, rows, strips;
} wavefront;

static void sweep_row(const wavefront *w, const wm_grid_step *step, int y)
{
    wm_grid_position start = wm_grid_position_at(w->context, step->level, y, 0);
    for (int copy = 0; copy < step->copies; copy++) {
        start.index = step->index + copy;
        start.factor = wm_step_factor(step, w->context->sums, copy);
        const double sum = sweeps[step->op](w->context, &start);
        if (step->sum != WM_NO_SUM)
            w->context->partials[(ptrdiff_t)(step->sum + copy) * w->rows + y] = sum;
    }
}

static int strip_start(const wavefront *w, size_t strip)
{
    return (int)((size_t)w->rows * strip / (size_t)w->strips);
}

static void sweep_strip(void *context, size_t strip, int thread)
{
    const wavefront *w = context;
    const int begin = strip_start(w, strip), end = strip_start(w, strip + 1);
    const int poll_rows = 1 + POLL_QUADS / w->context->levels[w->steps->level].pitch;
    const unsigned mode = wm_subnormals_flush();
    for (int front = begin; front < end + w->count; front++) {
        if ((front - begin) % poll_rows == poll_rows - 1 && wm_run_stopping(w->run))
            break;
        for (int lag = 0, y = front; lag < w->count; lag++, y--)
            if (y >= (begin > 0 ? begin + lag : 0) && y < (end < w->rows ? end - lag : end))
                sweep_row(w, &w->steps[lag], y);
    }
    wm_float_mode_set(mode);
}

static void fill_wedge(void *context, size_t wedge, int thread)
{
    const wavefront *w = context;
    const int middle = strip_start(w, wedge + 1);
    const unsigned mode = wm_subnormals_flush();
    for (int lag = 1; lag < w->count; lag++)
        for (int y = middle - lag; y < middle + lag; y++)
            sweep_row(w, &w->steps[lag], y);
    wm_float_mode_set(mode);
}

static void sweep_together(wm_run *run, const wm_hierarchy *context, const wm_grid_step *steps, int count)
{
    const wm_level *level = &context->levels[steps->level];
    const int rows = wm_quads(level->rows);
    const int threads = wm_run_threads(run, 0.5e-9 * rows * wm_quads(level->columns) * count);
    wavefront w = {run, context, steps, count, rows, WM_MAX(WM_MIN(threads, rows / (2 * count)), 1)};
    wm_parallel_for(w.strips, (size_t)w.strips, sweep_strip, &w);
    wm_parallel_for(w.strips - 1, (size_t)w.strips - 1, fill_wedge, &w);
    for (const wm_grid_step *step = steps; step < steps + count; step++) {
        for (ptrdiff_t sum = step->sum; step->sum != WM_NO_SUM && sum < step->sum + step->copies; sum++) {
            double total = 0;
            for (int y = 0; y < rows; y++)
                total += context->partials[sum * rows + y];
            context->sums[sum] = total;
        }
    }
}

static wm_status perform(wm_run *run, const wm_hierarchy *context, const wm_grid_step *steps, int count, wm_error *err)
{
    enum { DEEPEST = 24 };
    for (int first = 0, end; first < count; first = end) {
        const wm_grid_step *step = &steps[first];
        if (context->levels[step->level].pitch * (double)context->levels[step->level].rows > POLL_QUADS)
            WM_TRY(wm_run_yield(run, err));
        for (end = first + 1; end < WM_MIN(count, first + DEEPEST); end++)
            if (steps[end].level != step->level || steps[end].over != WM_NO_SUM || steps[end].under != WM_NO_SUM ||
                (wm_grid_traits(steps[end].op) | wm_grid_traits(step->op)) & WM_WHOLE)
                break;
        if (wm_grid_traits(step->op) & WM_WHOLE)
            wm_grid_whole(context, step->level);
        else
            sweep_together(run, context, step, end - first);
    }
    return WM_OK;
}
