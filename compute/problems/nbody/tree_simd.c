/* Barnes and Hut's method on the CPU: each group of neighbours walks the tree once. */
#include "compute/cpu/subnormals.h"
#include "compute/problems/nbody/lists.h"

enum { STOP_EVERY = 1 << 12 };

typedef struct {
    wm_bodies b;
    const wm_run *run;
    wm_host_tree tree;
    bool is_built;      /* an evaluation is in progress */
    size_t groups_done; /* in that */
} forest;

/* False if the run is stopping. */
static bool walk(const forest *f, const wm_tree_cell *group, lists *l)
{
    const wm_tree_cell *cells = f->tree.cells;
    const wm_tree_cell *stack[WM_HOST_MOST_DEPTH + 1];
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
    finish_lists(l);
    return true;
}

static void take_group(void *context, size_t index, int thread)
{
    const forest *f = context;
    const wm_tree_cell *group = &f->tree.cells[f->tree.groups[index]];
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
    *f = (forest){*bodies, run};
    *work = f;
    return wm_host_tree_open(run, &f->tree, bodies->count, err);
}

static wm_status evaluate(wm_run *run, void *work, const wm_field_stage *stage, wm_error *err)
{
    forest *f = work;
    if (!f->is_built) {
        WM_TRY(wm_host_tree_build(run, &f->tree, &f->b, err));
        f->is_built = true;
        f->groups_done = 0;
    }
    const size_t count = (size_t)f->tree.group_count;
    const double group_s = 6e-5 / pow(2 * fmin(f->b.theta, 0.5), 3);
    for (wm_loop groups = {take_group, f, count, group_s * (double)count, f->groups_done}; groups.done < count;) {
        wm_run_slice(run, wm_run_threads(run, groups.work_s), &groups);
        f->groups_done = groups.done;
        WM_TRY(wm_field_checkpoint(run, stage, (double)groups.done / (double)count, err));
    }
    f->is_built = false;
    return WM_OK;
}

/* The bodies' order shapes the next tree, so it is kept even between evaluations. The tree that is being walked cannot
 * be built again, since the order that it came from is gone. */
static void list_state(void *work, wm_state_pass *pass)
{
    forest *f = work;
    wm_host_tree *tree = &f->tree;
    wm_state_host(pass, tree->numbers, (size_t)f->b.count * sizeof *tree->numbers);
    WM_STATE_VALUE(pass, f->is_built);
    if (!f->is_built)
        return;
    WM_STATE_VALUE(pass, f->groups_done);
    WM_STATE_VALUE(pass, tree->cell_count);
    WM_STATE_VALUE(pass, tree->group_count);
    wm_state_host(pass, tree->bodies, (size_t)f->b.count * sizeof *tree->bodies);
    wm_state_host(pass, tree->cells, (size_t)tree->cell_count * sizeof *tree->cells);
    wm_state_host(pass, tree->groups, (size_t)tree->group_count * sizeof *tree->groups);
}

const wm_gravity_ops WM_SIMD_NAME(wm_tree) = {open_tree, evaluate, list_state, wm_move_cpu};
