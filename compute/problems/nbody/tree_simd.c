/* Barnes and Hut's method on the CPU: each group of neighbours walks the tree once. */
#include "compute/cpu/parallel.h"
#include "compute/cpu/subnormals.h"
#include "compute/problems/nbody/lists.h"

enum { STOP_EVERY = 1 << 12 };

typedef struct {
    wm_bodies b;
    const wm_run *run;
    wm_host_tree tree;
    size_t first_group;
} forest;

/* False if the run is stopping. */
static bool walk(const forest *f, const wm_tree_cell *group, lists *l)
{
    const wm_tree_cell *cells = f->tree.cells;
    const wm_tree_cell *stack[WM_MOST_DEPTH + 1];
    const double theta = wm_group_theta(group, f->b.theta);
    stack[0] = cells;
    for (unsigned size = 1, met = 1; size > 0; met++) {
        const wm_tree_cell *cell = stack[--size];
        if (met % STOP_EVERY == 0 && wm_run_stopping(f->run))
            return false;
        if (cell == group || cell->whole.mass == 0)
            continue;
        if (wm_cell_is_far(cell, group, theta)) {
            if (cell->radius == 0)
                list_point(l, &cell->whole);
            else
                list_cell(l, cell);
        } else if (cell->child) {
            __builtin_prefetch(&cells[cell->child + 1]);
            __builtin_prefetch(&cells[cell->child + 1].child);
            stack[size++] = &cells[cell->child + 1];
            stack[size++] = &cells[cell->child];
        } else {
            for (int j = cell->first; j < cell->first + cell->count; j++)
                list_point(l, &f->tree.bodies[j]);
        }
    }
    sum_points(l);
    sum_cells(l);
    return true;
}

static void take_group(void *context, size_t index, int thread)
{
    const forest *f = context;
    const wm_tree_cell *group = &f->tree.cells[f->tree.groups[f->first_group + index]];
    lists l;
    if (wm_run_stopping(f->run))
        return;
    const unsigned mode = wm_subnormals_flush();
    start_lists(&l, group, f->tree.bodies, f->b.softening_squared);
    for (int i = 0, count = walk(f, group, &l) ? group->count : 0; i < count; i++)
        for (size_t part = 0; part < WM_FIELD_PARTS; part++)
            f->b.field[part * f->b.pitch + (size_t)f->tree.numbers[group->first + i]] = l.field[i][part];
    wm_float_mode_set(mode);
}

static wm_status open_tree(wm_run *run, const wm_bodies *bodies, void **work, wm_error *err)
{
    forest *f = NULL;
    WM_TRY_ALLOC(&run->arena, f, 1, err);
    f->b = *bodies;
    f->run = run;
    *work = f;
    return wm_host_tree_open(run, &f->tree, bodies->count, err);
}

static wm_status evaluate(wm_run *run, void *work, double from, double to, wm_error *err)
{
    forest *f = work;
    WM_TRY(wm_host_tree_build(run, &f->tree, &f->b, (wm_progress){from}, err));
    const size_t groups = (size_t)f->tree.group_count;
    f->first_group = 0;
    for (wm_pacer pacer = wm_pacer_start(64 * (int64_t)run->max_threads); f->first_group < groups;
         wm_pacer_next(&pacer)) {
        const size_t count = WM_MIN((size_t)pacer.size, groups - f->first_group);
        wm_parallel_for(wm_run_threads(run, (double)count * 2e-5), count, take_group, f);
        f->first_group += count;
        WM_TRY(wm_run_report(run, (wm_progress){from + (to - from) * (double)f->first_group / (double)groups}, err));
    }
    return WM_OK;
}

const wm_gravity_ops WM_SIMD_NAME(wm_tree) = {open_tree, evaluate, wm_move_cpu};
