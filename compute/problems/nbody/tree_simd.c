/* Barnes and Hut's method on the CPU: each group of neighbours walks the tree once. */
#include "compute/cpu/subnormals.h"
#include "compute/problems/nbody/lists.h"

#include <string.h>

enum { BATCH = 32, STOP_EVERY = 1 << 8 /* batches */, STACK = 2 * WM_HOST_MOST_DEPTH };

typedef struct {
    wm_bodies b;
    const wm_run *run;
    wm_host_tree tree;
    bool is_built;      /* an evaluation is in progress */
    size_t groups_done; /* in that */
} forest;

/* What a batch of cells is to a group. */
typedef struct {
    int far[BATCH], near_leaves[BATCH], children[2 * BATCH];
    int far_count, leaf_count, child_count;
} sorted_batch;

/* Whether a cell is far is as good as random, so this has no branch on it. */
static void sort_batch(const wm_tree_cell *cells, const wm_tree_cell *group, double theta, const int *batch, int count,
                       sorted_batch *restrict to)
{
    int far = 0, leaves = 0, children = 0;
    for (int i = 0; i < count; i++) {
        const wm_tree_cell *cell = &cells[batch[i]];
        const int counts = (cell != group) & (cell->whole.mass != 0);
        const int is_far = counts & wm_cell_is_far(cell, group, theta), is_near = counts ^ is_far;
        const int is_leaf = cell->child == 0;
        to->far[far] = to->near_leaves[leaves] = batch[i];
        to->children[children] = cell->child;
        to->children[children + 1] = cell->child + 1;
        far += is_far;
        leaves += is_near & is_leaf;
        children += 2 * (is_near & !is_leaf);
    }
    to->far_count = far;
    to->leaf_count = leaves;
    to->child_count = children;
}

/* False if the run is stopping. When the stack is nearly full it takes one cell at a time, which needs no more room
 * than the tree is deep. */
static bool walk(const forest *f, const wm_tree_cell *group, lists *l)
{
    const wm_tree_cell *cells = f->tree.cells;
    const double theta = wm_group_theta(group, f->b.theta);
    int stack[STACK];
    sorted_batch batch = {0};
    stack[0] = 0;
    for (int size = 1, batches = 1; size > 0; batches++) {
        if (batches % STOP_EVERY == 0 && wm_run_stopping(f->run))
            return false;
        const int count = size + 3 * BATCH + WM_HOST_MOST_DEPTH < STACK ? WM_MIN(size, BATCH) : 1;
        size -= count;
        sort_batch(cells, group, theta, stack + size, count, &batch);
        memcpy(stack + size, batch.children, sizeof batch.children);
        size += batch.child_count;
        for (int i = 0; i < batch.far_count; i++) {
            const wm_tree_cell *cell = &cells[batch.far[i]];
            if (cell->radius == 0)
                list_point(l, &cell->whole);
            else
                list_cell(l, cell);
        }
        for (int i = 0; i < batch.leaf_count; i++) {
            const wm_tree_cell *leaf = &cells[batch.near_leaves[i]];
            for (int j = leaf->first; j < leaf->first + leaf->count; j++)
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
