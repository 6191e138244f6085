#include "compute/problems/sandpile/pile.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

wm_status wm_pile_checkpoint(const wm_pile_job *job)
{
    const double share = 1 - exp((double)(job->level.began - job->sweeps) / (double)(job->level.usual + 1));
    const wm_progress progress = {job->level.from + share * (job->level.to - job->level.from),
                                  {{"sweeps", (double)job->sweeps}}};
    return wm_run_checkpoint(job->run, job->stage, progress, job->err);
}

wm_pile_axis wm_pile_axis_of(int full, bool mirrored)
{
    if (!mirrored)
        return (wm_pile_axis){full, full, WM_EDGE_SINK};
    return (wm_pile_axis){full, (full + 1) / 2, full % 2 ? WM_EDGE_THROUGH : WM_EDGE_BESIDE};
}

wm_pile_box wm_pile_around(const wm_pile *pile, wm_pile_box box, int margin)
{
    return (wm_pile_box){WM_MAX(box.top - margin, 0) & ~1, WM_MAX(box.left - margin, 0) & ~1,
                         WM_MIN(box.bottom + margin, pile->y.kept), WM_MIN(box.right + margin, pile->x.kept)};
}

/* Work on a band takes from 1 to 30 ns for a cell. Threads must pay for the quickest, and slices suit the slowest. */
enum { LEAST_CELLS_FOR_A_THREAD = 15000 };
static const double SLOWEST_CELL_S = 30e-9;

typedef struct {
    const wm_run *run;
    wm_pile_box box;
    wm_band_work *work;
    void *context;
} bands;

static void run_band(void *context, size_t index, int thread)
{
    const bands *b = context;
    const int top = b->box.top + (int)index * WM_BAND_ROWS;
    if (!wm_run_stopping(b->run))
        b->work(b->context, top, WM_MIN(top + WM_BAND_ROWS, b->box.bottom), thread);
}

wm_status wm_pile_each_band(wm_pile_job *job, wm_pile_box box, wm_band_work *work, void *context)
{
    const int rows = box.bottom - box.top, cells = rows * (box.right - box.left);
    const wm_loop loop = {run_band, &(bands){job->run, box, work, context}, (size_t)WM_CEIL_DIV(rows, WM_BAND_ROWS),
                          SLOWEST_CELL_S * cells};
    return wm_run_loop(job->run, WM_MAX(cells / LEAST_CELLS_FOR_A_THREAD, 1), loop, job->err);
}

typedef struct {
    const wm_pile *pile;
    double *array, factor;
} array_work;

static void clear_band(void *context, int top, int bottom, int thread)
{
    const array_work *w = context;
    memset(w->array + top * w->pile->pitch - 1, 0, (size_t)((bottom - top) * w->pile->pitch) * sizeof(double));
}

wm_status wm_pile_new_array(wm_pile_job *job, const wm_pile *pile, double **array)
{
    WM_TRY_ALLOC(&job->run->arena, *array, (pile->y.kept + 2) * pile->pitch, job->err);
    *array += pile->pitch + 1;
    return wm_pile_each_band(job, (wm_pile_box){-1, 0, pile->y.kept + 1, pile->x.kept}, clear_band,
                             &(array_work){pile, *array});
}

void wm_pile_list_array(wm_state_pass *pass, const wm_pile *pile, double *array)
{
    wm_state_host(pass, array - pile->pitch - 1, (size_t)((pile->y.kept + 2) * pile->pitch) * sizeof *array);
}

wm_status wm_pile_open(wm_pile_job *job, wm_pile *pile, wm_pile_axis y, wm_pile_axis x)
{
    *pile = (wm_pile){y, x, x.kept + 2};
    WM_TRY(wm_pile_new_array(job, pile, &pile->heights));
    WM_TRY(wm_pile_new_array(job, pile, &pile->odometer));
    for (int row = 0; row < y.kept; row++)
        pile->heights[row * pile->pitch - 1] = pile->heights[row * pile->pitch + x.kept] = -INFINITY;
    for (int column = -1; column <= x.kept; column++)
        pile->heights[column - pile->pitch] = pile->heights[y.kept * pile->pitch + column] = -INFINITY;
    return WM_OK;
}

void wm_pile_reflect(const wm_pile *pile)
{
    double *u = pile->odometer;
    if (pile->y.edge != WM_EDGE_SINK)
        memcpy(u - pile->pitch, u + wm_pile_fold(pile->y, -1) * pile->pitch, (size_t)pile->x.kept * sizeof *u);
    for (int row = 0; pile->x.edge != WM_EDGE_SINK && row < pile->y.kept; row++, u += pile->pitch)
        u[-1] = u[wm_pile_fold(pile->x, -1)];
}

static void apply_band(void *context, int top, int bottom, int thread)
{
    const array_work *w = context;
    const ptrdiff_t pitch = w->pile->pitch;
    for (int y = top; y < bottom; y++)
        for (ptrdiff_t at = y * pitch, end = at + w->pile->x.kept; at < end; at++)
            w->array[at] += w->factor * wm_pile_gain(w->pile->odometer + at, pitch);
}

wm_status wm_pile_apply(wm_pile_job *job, const wm_pile *pile, double sign)
{
    wm_pile_reflect(pile);
    return wm_pile_each_band(job, wm_pile_whole(pile), apply_band, &(array_work){pile, pile->heights, sign});
}

typedef struct {
    const wm_pile *pile;
    int left;
    atomic_bool same;
} comparison;

static void compare_band(void *context, int top, int bottom, int thread)
{
    comparison *c = context;
    const double *heights = c->pile->heights;
    const ptrdiff_t pitch = c->pile->pitch;
    bool same = c->same;
    for (int x = c->left; same && x < bottom; x++)
        for (int y = top; y < bottom; y++)
            same &= heights[y * pitch + x] == heights[x * pitch + y];
    if (!same)
        c->same = false;
}

wm_status wm_pile_is_diagonal(wm_pile_job *job, const wm_pile *pile, wm_pile_box box, bool *is_diagonal)
{
    comparison c = {pile, box.left, box.top == box.left && box.bottom == box.right && pile->y.edge == pile->x.edge};
    if (c.same)
        WM_TRY(wm_pile_each_band(job, box, compare_band, &c));
    *is_diagonal = c.same;
    return WM_OK;
}
