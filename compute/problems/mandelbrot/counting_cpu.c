/* Counting on the CPU. A task takes a run of pixels, or subdivides a block of rectangles level by level; either way its
 * pixels form flat lists. */
#include "compute/cpu/parallel.h"
#include "compute/problems/mandelbrot/counting.h"
#include "compute/problems/mandelbrot/orbits.h"

enum { BLOCK_SIDE = 2 * WM_ROOT_SIDE, BLOCK_LEAVES = BLOCK_SIDE / WM_LEAF_SIDE * (BLOCK_SIDE / WM_LEAF_SIDE) };

typedef struct {
    wm_run *run;
    wm_view view;
    const wm_orbit_code *code;
    wm_orbits **orbits; /* for each thread, made when it is first needed */
    size_t first_task;
} counting;

static inline void add_pixel(const counting *c, wm_orbits *o, int row, int column)
{
    wm_orbit_list *l = &o->live;
    const double a = l->a[l->count] = wm_view_re(&c->view, column), b = l->b[l->count] = wm_view_im(&c->view, row);
    c->view.counts[l->pixels[l->count] = wm_view_pixel(&c->view, row, column)] = 0;
    l->count += !wm_surely_inside(a, b);
    if (l->count == WM_LIST_PIXELS)
        c->code->finish(c->run, &c->view, o);
}

static void count_run(void *context, size_t index, int thread)
{
    const counting *c = context;
    const size_t first = (c->first_task + index) * WM_LIST_PIXELS, columns = (size_t)c->view.columns;
    if (wm_run_stopping(c->run))
        return;
    int row = (int)(first / columns), column = (int)(first % columns);
    for (int i = 0; i < WM_LIST_PIXELS && row < c->view.rows; i++) {
        add_pixel(c, c->orbits[thread], row, column++);
        row += column == c->view.columns;
        column *= column != c->view.columns;
    }
    c->code->finish(c->run, &c->view, c->orbits[thread]);
}

static void count_lattice(void *context, size_t index, int thread)
{
    const counting *c = context;
    const size_t first = (c->first_task + index) * WM_LIST_PIXELS;
    if (wm_run_stopping(c->run))
        return;
    for (size_t i = first; i < WM_MIN(first + WM_LIST_PIXELS, wm_lattice_pixels(&c->view)); i++) {
        int row = 0, column = 0;
        if (wm_lattice_pixel(&c->view, i, &row, &column))
            add_pixel(c, c->orbits[thread], row, column);
    }
    c->code->finish(c->run, &c->view, c->orbits[thread]);
}

static bool fill(const wm_view *view, wm_rectangle r)
{
    const uint32_t count = view->counts[wm_view_pixel(view, r.top, r.left)];
    if (!wm_may_fill(view, r, count) || !wm_border_is_level(view, r, 0, 1))
        return false;
    for (int y = r.top + 1; y < r.bottom; y++) {
        uint32_t *row = view->counts + wm_view_pixel(view, y, 0);
        for (int x = r.left + 1; x < r.right; x++)
            row[x] = count;
    }
    return true;
}

static size_t blocks_along(int pixels)
{
    return (size_t)wm_rectangles_along(pixels, BLOCK_SIDE);
}

static void subdivide_block(void *context, size_t index, int thread)
{
    const counting *c = context;
    const size_t block = c->first_task + index, across = blocks_along(c->view.columns);
    wm_rectangle lists[2][BLOCK_LEAVES], *parents = lists[0], *open = lists[1];
    parents[0] = (wm_rectangle){(int)(block / across) * BLOCK_SIDE, (int)(block % across) * BLOCK_SIDE};
    for (int side = WM_ROOT_SIDE, count = 1; side >= WM_LEAF_SIDE && !wm_run_stopping(c->run); side /= 2) {
        const int quarters = 4 * count;
        count = 0;
        for (int q = 0; q < quarters; q++) {
            const wm_rectangle r = wm_rectangle_at(&c->view, parents[q / 4].top + q / 2 % 2 * side,
                                                   parents[q / 4].left + q % 2 * side, side);
            if (wm_rectangle_is_hollow(r) || fill(&c->view, r))
                continue;
            open[count++] = r;
            for (int i = 0, row = 0, column = 0; i < wm_inner_pixels(side); i++)
                if (wm_inner_pixel(r, side, i, &row, &column))
                    add_pixel(c, c->orbits[thread], row, column);
        }
        c->code->finish(c->run, &c->view, c->orbits[thread]);
        wm_rectangle *spare = parents;
        parents = open;
        open = spare;
    }
}

static wm_status run_tasks(counting *c, wm_task *task, size_t count, double from, double to, wm_error *err)
{
    wm_run *run = c->run;
    c->first_task = 0;
    for (wm_pacer pacer = wm_pacer_start(32 * (int64_t)run->max_threads); c->first_task < count;
         wm_pacer_next(&pacer)) {
        const size_t tasks = WM_MIN((size_t)pacer.size, count - c->first_task);
        const int threads = wm_run_scratch_threads(run, (double)tasks * (1e-5 + 1e-7 * c->view.limit), tasks);
        for (int thread = 0; thread < threads; thread++)
            if (!c->orbits[thread] && !(c->orbits[thread] = wm_arena_zeros(&run->arena, 1, sizeof(wm_orbits), err)))
                return WM_UNAVAILABLE;
        wm_parallel_for(threads, tasks, task, c);
        c->first_task += tasks;
        WM_TRY(wm_run_report(run, (wm_progress){from + (to - from) * (double)c->first_task / (double)count}, err));
    }
    return WM_OK;
}

static wm_status count(wm_run *run, const wm_view *view, bool subdivides, wm_error *err)
{
    counting c = {run, *view, WM_SIMD_PICK(run->simd, wm_orbit_vectors),
                  wm_arena_zeros(&run->arena, (size_t)run->max_threads, sizeof(wm_orbits *), err)};
    if (!c.orbits)
        return WM_UNAVAILABLE;
    if (!subdivides)
        return run_tasks(&c, count_run, WM_CEIL_DIV((size_t)view->rows * (size_t)view->columns, WM_LIST_PIXELS), 0, 1,
                         err);
    WM_TRY(run_tasks(&c, count_lattice, WM_CEIL_DIV(wm_lattice_pixels(view), WM_LIST_PIXELS), 0, 0.1, err));
    return run_tasks(&c, subdivide_block, blocks_along(view->rows) * blocks_along(view->columns), 0.1, 1, err);
}

const wm_counting_ops wm_counting_cpu = {count};
