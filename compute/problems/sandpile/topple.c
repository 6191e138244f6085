#include "compute/problems/sandpile/topple.h"

#include <string.h>

/* Sweeps end at `few` unstable cells, and start again at several times that, so that the two do not take quick turns.
 */
enum { LEAST_FEW = 8, MANY_TO_FEW = 4, LEAST_MARGIN = 32 };

const wm_sweep_ops *wm_sweep_ops_for(const wm_run *run)
{
    return WM_OPS(run, *WM_SIMD_PICK(run->simd, wm_sand_sweep), wm_sand_sweep_cuda);
}

wm_status wm_toppler_open(wm_pile_job *job, wm_toppler *t, const wm_pile *largest)
{
    wm_run *run = job->run;
    const size_t cells = (size_t)largest->y.kept * (size_t)largest->x.kept;
    *t = (wm_toppler){.list.room = cells + 1, .ops = wm_sweep_ops_for(run)};
    WM_TRY_ALLOC(&run->arena, t->list.places, t->list.room, job->err);
    WM_TRY_ALLOC(&run->arena, t->cells, cells, job->err);
    WM_TRY_ALLOC(&run->arena, t->rows, 3 * largest->pitch, job->err);
    return t->ops->open(run, largest->y.kept, largest->x.kept, &t->work, job->err);
}

wm_status wm_untopple(wm_pile_job *job, wm_toppler *t, const wm_pile *pile)
{
    WM_TRY(wm_unstable_find(job, &t->list, pile, wm_pile_whole(pile), true));
    return wm_unstable_topple(job, &t->list, pile, SIZE_MAX);
}

typedef struct {
    const wm_toppler *toppler;
    const wm_pile *pile;
    wm_pile_box box;
    wm_pile_patch patch;
} window;

static void copy_band(void *context, int top, int bottom, int thread)
{
    const window *w = context;
    for (int y = top, columns = w->patch.columns; y < bottom; y++) {
        const double *heights = w->pile->heights + y * w->pile->pitch + w->box.left;
        uint8_t *restrict cells = w->patch.cells + (ptrdiff_t)(y - w->box.top) * columns;
        for (int x = 0; x < columns; x++)
            cells[x] = (uint8_t)(int)heights[x];
    }
}

/* Turns a row of what the sweeps left into plain heights. */
static uint8_t *finish_row(const wm_pile_patch *patch, int y)
{
    uint8_t *cells = patch->cells + (ptrdiff_t)y * patch->columns;
    const int own_grains = y == 0 && patch->top == WM_EDGE_BESIDE;
    const int at_mirror = y % 2 == 0 && patch->left == WM_EDGE_BESIDE && cells[0] >> 2;
    for (int x = y % 2, columns = patch->columns; x < columns; x += 2)
        cells[x] = (uint8_t)((cells[x] & 3) + (cells[x] >> 2) * own_grains);
    cells[0] = (uint8_t)(cells[0] + at_mirror);
    return cells;
}

static void add_row(double *to, const uint32_t *counts, int columns)
{
    for (int x = 0; x < columns; x++)
        to[x] += (int32_t)counts[x];
}

/* Takes row `y` of the patch into the pile. The change in its heights, with the topplings in it and in the row above,
 * gives those of the row below. */
static void take_row(const window *w, int y, const uint32_t *above, uint32_t *here, uint32_t *restrict below)
{
    const wm_pile_patch *patch = &w->patch;
    const int columns = patch->columns;
    const ptrdiff_t at = (w->box.top + y) * w->pile->pitch + w->box.left;
    const uint8_t *cells = finish_row(patch, y);
    double *restrict heights = w->pile->heights + at;
    here[-1] = patch->left == WM_EDGE_SINK ? 0 : here[patch->left == WM_EDGE_THROUGH];
    for (int x = 0; x < columns; x++) {
        below[x] = cells[x] - (uint32_t)(int)heights[x] + 4 * here[x] - here[x - 1] - here[x + 1] - above[x];
        heights[x] = cells[x];
    }
    add_row(w->pile->odometer + at, here, columns);
    heights[-1] += here[0];
    heights[columns] += here[columns - 1];
}

/* The sweeps count only the first row's topplings. That the row after the last comes out as none checks them. */
static wm_status take_patch(wm_pile_job *job, const window *w)
{
    const wm_pile_patch *patch = &w->patch;
    const ptrdiff_t pitch = w->pile->pitch;
    double *heights = w->pile->heights + w->box.top * pitch + w->box.left;
    uint32_t *here = patch->first_row, *above = here + pitch, *below = above + pitch;
    add_row(heights - pitch, here, patch->columns);
    for (int y = 0; y < patch->rows; y++) {
        take_row(w, y, y == 0 && patch->top == WM_EDGE_BESIDE ? here : above, here, below);
        for (int x = 0; y == 0 && patch->top == WM_EDGE_THROUGH && x < patch->columns; x++)
            below[x] /= 2;
        uint32_t *spare = above;
        above = here;
        here = below;
        below = spare;
        if (y % 256 == 255)
            WM_TRY(wm_run_yield(job->run, job->err));
    }
    add_row(heights + patch->rows * pitch, above, patch->columns);
    for (int x = 0; x < patch->columns; x++)
        if (here[x] != 0)
            return wm_fail(job->err, WM_INTERNAL, NULL, "the sweeps did not conserve grains");
    return WM_OK;
}

static size_t few_in(const wm_toppler *t, wm_pile_box box)
{
    const double cells = (double)(box.bottom - box.top) * (box.right - box.left);
    return LEAST_FEW + (size_t)(cells / t->ops->cells_per_toppling / MANY_TO_FEW);
}

/* Lays the patch over the window's box. */
static void place_patch(window *w)
{
    const wm_pile_box box = w->box;
    uint32_t *rows = memset(w->toppler->rows, 0, 3 * (size_t)w->pile->pitch * sizeof *rows);
    w->patch = (wm_pile_patch){.rows = box.bottom - box.top,
                               .columns = box.right - box.left,
                               .top = box.top == 0 ? w->pile->y.edge : WM_EDGE_SINK,
                               .left = box.left == 0 ? w->pile->x.edge : WM_EDGE_SINK,
                               .few = few_in(w->toppler, box),
                               .cells = w->toppler->cells,
                               .first_row = rows + 1};
}

/* While a box is swept the pile stays as it was, and the patch holds what has happened since. */
static wm_status list_window(void *context, wm_state_pass *pass, wm_error *err)
{
    window *w = context;
    const wm_pile_patch *patch = &w->patch;
    WM_STATE_VALUE(pass, w->box);
    if (pass->purpose == WM_STATE_RESTORE)
        place_patch(w);
    if (pass->purpose == WM_STATE_SAVE)
        WM_TRY(w->toppler->ops->fetch(pass->run, w->toppler->work, patch, err));
    wm_state_host(pass, patch->cells, (size_t)patch->rows * (size_t)patch->columns);
    wm_state_host(pass, patch->first_row, (size_t)patch->columns * sizeof *patch->first_row);
    return WM_OK;
}

/* Grains that leave the box wait in the cells round it. */
static wm_status sweep_box(wm_pile_job *job, wm_toppler *t, const wm_pile *pile, wm_pile_box box)
{
    window w = {t, pile, box};
    place_patch(&w);
    WM_TRY(wm_pile_is_diagonal(job, pile, box, &w.patch.diagonal));
    WM_TRY(wm_pile_each_band(job, box, copy_band, &w));
    const wm_state stage = {list_window, &w, job->stage};
    job->stage = &stage;
    const wm_status status = t->ops->sweep(job, t->work, &w.patch);
    job->stage = stage.outer;
    WM_TRY(status);
    return take_patch(job, &w);
}

/* Sweeping may end after any sweep, so a checkpoint's patch is simply taken into the pile. */
static wm_status restore_sweeps(wm_pile_job *job, wm_toppler *t, const wm_pile *pile, wm_pile_box *box)
{
    window w = {t, pile};
    WM_TRY(wm_run_restore(job->run, &(wm_state){list_window, &w}, job->err));
    *box = w.box;
    return take_patch(job, &w);
}

/* The box only grows, and by a share of itself, so an avalanche costs a few times its own area. */
static wm_pile_box grown(const wm_pile *pile, wm_pile_box box, wm_pile_box needed)
{
    if (needed.top < box.top || needed.left < box.left || needed.bottom > box.bottom || needed.right > box.right) {
        wm_pile_box_add(&box, needed);
        box = wm_pile_around(pile, box, LEAST_MARGIN + WM_MAX(box.bottom - box.top, box.right - box.left) / 4);
    }
    return box;
}

wm_status wm_topple(wm_pile_job *job, wm_toppler *t, const wm_pile *pile)
{
    wm_unstable *list = &t->list;
    wm_pile_box box = wm_pile_no_box();
    if (wm_run_is_resuming(job->run))
        WM_TRY(restore_sweeps(job, t, pile, &box));
    WM_TRY(wm_unstable_find(job, list, pile, wm_pile_whole(pile), false));
    while (wm_unstable_count(list) > 0) {
        wm_pile_box unstable;
        WM_TRY(wm_unstable_box(job, list, &unstable));
        const size_t many = MANY_TO_FEW * few_in(t, grown(pile, box, unstable));
        if (wm_unstable_count(list) <= many) {
            WM_TRY(wm_unstable_topple(job, list, pile, many));
            continue;
        }
        list->reached = unstable;
        WM_TRY(wm_unstable_narrow(job, list, pile));
        WM_TRY(wm_unstable_topple(job, list, pile, SIZE_MAX));
        box = grown(pile, box, wm_pile_around(pile, list->reached, 1));
        WM_TRY(sweep_box(job, t, pile, box));
        WM_TRY(wm_unstable_find(job, list, pile, wm_pile_around(pile, box, 1), false));
    }
    return WM_OK;
}
