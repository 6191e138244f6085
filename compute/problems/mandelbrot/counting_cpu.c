/* Counting on the CPU. A task takes a run of pixels, or subdivides a block of rectangles level by level; either way its
 * pixels form flat lists.
 *
 * One task can take minutes, so it keeps all its variables in a worker, and may be broken off at the end of any slice.
 * No count depends on which pixels share a list. */
#include "compute/core/clock.h"
#include "compute/problems/mandelbrot/counting.h"
#include "compute/problems/mandelbrot/orbits.h"

#include <stdatomic.h>

typedef enum { EVERY_PIXEL, LATTICE, BLOCKS } phase;

typedef struct {
    wm_run *run;
    wm_view view;
    const wm_orbit_code *code;
    phase phase;
    size_t tasks; /* of that phase */
    double until_s;
    int busy;                                             /* between slices, the busy workers come first */
    wm_counting_worker *workers[WM_MOST_SCRATCH_THREADS]; /* each is made when it is first needed */
    atomic_size_t next_task;
} counting;

static inline void add_pixel(const wm_view *view, wm_orbit_list *l, int row, int column)
{
    const double a = l->a[l->count] = wm_view_re(view, column), b = l->b[l->count] = wm_view_im(view, row);
    view->counts[l->pixels[l->count] = wm_view_pixel(view, row, column)] = 0;
    l->count += !wm_surely_inside(a, b);
}

static void list_run(const wm_view *view, wm_orbit_list *l, size_t task)
{
    const size_t first = task * WM_LIST_PIXELS, columns = (size_t)view->columns;
    int row = (int)(first / columns), column = (int)(first % columns);
    for (int i = 0; i < WM_LIST_PIXELS && row < view->rows; i++) {
        add_pixel(view, l, row, column++);
        row += column == view->columns;
        column *= column != view->columns;
    }
}

static void list_lattice(const wm_view *view, wm_orbit_list *l, size_t task)
{
    const size_t first = task * WM_LIST_PIXELS;
    for (size_t i = first; i < WM_MIN(first + WM_LIST_PIXELS, wm_lattice_pixels(view)); i++) {
        int row = 0, column = 0;
        if (wm_lattice_pixel(view, i, &row, &column))
            add_pixel(view, l, row, column);
    }
}

static bool fill(const wm_view *view, wm_rectangle r)
{
    const uint32_t count = view->counts[wm_view_pixel(view, r.top, r.left)];
    if (!wm_may_fill(view, r, count) || !wm_border_is_uniform(view, r, 0, 1))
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
    return (size_t)wm_rectangles_along(pixels, WM_BLOCK_SIDE);
}

static void begin_block(const wm_view *view, wm_view_block *b, size_t task)
{
    const size_t across = blocks_along(view->columns);
    b->side = WM_ROOT_SIDE;
    b->lists[0][0] = (wm_rectangle){(int)(task / across) * WM_BLOCK_SIDE, (int)(task % across) * WM_BLOCK_SIDE};
    b->quarters = 4;
    b->turn = b->judged = b->open = 0;
}

/* Judges the level's next rectangles, for as long as the list has room for the pixels that they need. */
static void list_block(const wm_view *view, wm_orbit_list *l, wm_view_block *b)
{
    const int side = b->side, inner = wm_inner_pixels(side);
    for (; b->judged < b->quarters && l->count + inner <= WM_LIST_PIXELS; b->judged++) {
        const int q = b->judged;
        const wm_rectangle parent = b->lists[b->turn][q / 4];
        const wm_rectangle r = wm_rectangle_at(view, parent.top + q / 2 % 2 * side, parent.left + q % 2 * side, side);
        if (wm_rectangle_is_all_border(r) || fill(view, r))
            continue;
        b->lists[!b->turn][b->open++] = r;
        for (int i = 0, row = 0, column = 0; i < inner; i++)
            if (wm_inner_pixel(r, side, i, &row, &column))
                add_pixel(view, l, row, column);
    }
    if (b->judged < b->quarters)
        return;
    b->side /= 2;
    b->quarters = b->side >= WM_LEAF_SIDE ? 4 * b->open : 0;
    b->turn = !b->turn;
    b->judged = b->open = 0;
}

static bool is_busy(const wm_counting_worker *w)
{
    return w->orbits.live.count > 0 || w->block.quarters > 0;
}

/* False if none is left. */
static bool begin_task(counting *c, wm_counting_worker *w)
{
    const size_t task = c->next_task++;
    if (task >= c->tasks)
        return false;
    if (c->phase == BLOCKS)
        begin_block(&c->view, &w->block, task);
    else
        (c->phase == LATTICE ? list_lattice : list_run)(&c->view, &w->orbits.live, task);
    return true;
}

static void work(void *context, size_t index, int thread)
{
    counting *c = context;
    wm_counting_worker *w = c->workers[index];
    while (is_busy(w) || begin_task(c, w)) {
        if (w->orbits.live.count == 0 && w->block.quarters > 0)
            list_block(&c->view, &w->orbits.live, &w->block);
        c->code->follow(c->run, &c->view, &w->orbits, c->until_s);
        if (wm_clock_s() > c->until_s || wm_run_stopping(c->run))
            return;
    }
}

static wm_status make_workers(counting *c, int count, wm_error *err)
{
    for (int i = 0; i < count; i++)
        if (!c->workers[i] && !(c->workers[i] = wm_arena_zeros(&c->run->arena, 1, sizeof(wm_counting_worker), err)))
            return WM_UNAVAILABLE;
    return WM_OK;
}

static void put_busy_first(counting *c)
{
    c->busy = 0;
    for (int i = 0; i < WM_MOST_SCRATCH_THREADS && c->workers[i]; i++) {
        wm_counting_worker *w = c->workers[i];
        if (is_busy(w)) {
            c->workers[i] = c->workers[c->busy];
            c->workers[c->busy++] = w;
        }
    }
}

static wm_status list_state(void *context, wm_state_pass *pass, wm_error *err)
{
    counting *c = context;
    WM_STATE_VALUE(pass, c->phase);
    WM_STATE_VALUE(pass, c->next_task);
    WM_STATE_VALUE(pass, c->busy);
    WM_TRY(make_workers(c, c->busy, err));
    for (int i = 0; i < c->busy; i++)
        WM_STATE_VALUE(pass, *c->workers[i]);
    const size_t pixels = (size_t)c->view.rows * (size_t)c->view.columns, begun = c->next_task * WM_LIST_PIXELS;
    wm_state_host(pass, c->view.counts, (c->phase == EVERY_PIXEL ? WM_MIN(begun, pixels) : pixels) * sizeof(uint32_t));
    return WM_OK;
}

/* Progress goes from `from` to `to`. */
static wm_status run_tasks(counting *c, size_t tasks, double from, double to, wm_error *err)
{
    wm_run *run = c->run;
    c->tasks = tasks;
    for (size_t left = 0; (left = tasks - c->next_task + (size_t)c->busy) > 0;) {
        const int threads = wm_run_scratch_threads(run, (double)left * (1e-5 + 1e-7 * c->view.limit), left);
        WM_TRY(make_workers(c, threads, err));
        c->until_s = wm_clock_s() + wm_run_slice_s(run);
        wm_parallel_for(threads, (size_t)threads, work, c);
        const size_t claimed = c->next_task, begun = WM_MIN(claimed, tasks);
        c->next_task = begun;
        put_busy_first(c);
        const wm_progress progress = {from + (to - from) * (double)(begun - (size_t)c->busy) / (double)tasks};
        WM_TRY(wm_run_checkpoint(run, &(wm_state){list_state, c}, progress, err));
    }
    c->next_task = 0;
    return WM_OK;
}

static wm_status count(wm_run *run, const wm_view *view, bool subdivides, wm_error *err)
{
    counting c = {run, *view, WM_SIMD_PICK(run->simd, wm_orbit_vectors), subdivides ? LATTICE : EVERY_PIXEL};
    WM_TRY(wm_run_restore(run, &(wm_state){list_state, &c}, err));
    if (c.phase == EVERY_PIXEL)
        return run_tasks(&c, WM_CEIL_DIV((size_t)view->rows * (size_t)view->columns, WM_LIST_PIXELS), 0, 1, err);
    if (c.phase == LATTICE)
        WM_TRY(run_tasks(&c, WM_CEIL_DIV(wm_lattice_pixels(view), WM_LIST_PIXELS), 0, 0.1, err));
    c.phase = BLOCKS;
    return run_tasks(&c, blocks_along(view->rows) * blocks_along(view->columns), 0.1, 1, err);
}

const wm_counting_ops wm_counting_cpu = {count};
