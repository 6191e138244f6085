#include "compute/problems/nbody/build.h"

/* The top of the tree is cut a level at a time, down to about this many cells or levels; tasks finish the rest. */
enum { TOP_CELLS = 64, TOP_LEVELS = 40, STOP_BODIES = 1 << 16 };

typedef struct {
    int index, depth;
} task;

typedef struct {
    const wm_run *run;
    wm_host_tree *tree;
    const wm_bodies *bodies;
    const task *tasks;
} builder;

wm_status wm_host_tree_open(wm_run *run, wm_host_tree *tree, int count, wm_error *err)
{
    WM_TRY_ALLOC(&run->arena, tree->bodies, count, err);
    WM_TRY_ALLOC(&run->arena, tree->numbers, count, err);
    WM_TRY_ALLOC(&run->arena, tree->cells, 2 * count, err);
    WM_TRY_ALLOC(&run->arena, tree->groups, count, err);
    for (int i = 0; i < count; i++)
        tree->numbers[i] = i;
    return WM_OK;
}

static wm_bounds bounds_of(const wm_point_mass *bodies, int count)
{
    double low[WM_AXES + 1], high[WM_AXES + 1]; /* with the mass, so that a body is whole vectors */
    for (int k = 0; k <= WM_AXES; k++)
        low[k] = high[k] = ((const double *)bodies)[k];
    for (const double *at = (const double *)bodies; at < (const double *)(bodies + count); at += WM_AXES + 1) {
        for (int k = 0; k <= WM_AXES; k++) {
            low[k] = WM_MIN(low[k], at[k]);
            high[k] = WM_MAX(high[k], at[k]);
        }
    }
    return (wm_bounds){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

static void exchange(wm_host_tree *t, int i, int j)
{
    const wm_point_mass body = t->bodies[i];
    const int number = t->numbers[i];
    t->bodies[i] = t->bodies[j];
    t->numbers[i] = t->numbers[j];
    t->bodies[j] = body;
    t->numbers[j] = number;
}

/* Puts first the bodies that are not past `plane`, and returns how many they are. Which side a body is on is as good as
 * random, so this has no branch on it. */
static int partition(const builder *b, const wm_tree_cell *cell, int axis, double plane)
{
    int before = cell->first;
    for (int i = cell->first, end = i + cell->count; i < end; i++) {
        const bool stays = b->tree->bodies[i].x[axis] <= plane;
        exchange(b->tree, i, before);
        before += stays;
        if (i % STOP_BODIES == 0 && wm_run_stopping(b->run))
            break;
    }
    return before - cell->first;
}

static void split(const builder *b, int index, int depth)
{
    wm_host_tree *t = b->tree;
    wm_tree_cell *cell = &t->cells[index];
    const wm_bounds box = bounds_of(t->bodies + cell->first, cell->count);
    int axis = 0;
    for (int other = 1; other < WM_AXES; other++)
        axis = box.high[other] - box.low[other] > box.high[axis] - box.low[axis] ? other : axis;
    const double middle = box.low[axis] / 2 + box.high[axis] / 2;
    int before =
        depth < WM_HOST_FREE_DEPTH ? partition(b, cell, axis, middle < box.high[axis] ? middle : box.low[axis]) : 0;
    before = before > 0 && before < cell->count ? before : cell->count / 2;

    cell->child = atomic_fetch_add(&t->cell_count, 2);
    for (int i = 0; i < 2; i++) {
        wm_tree_cell *child = &t->cells[cell->child + i];
        child->first = cell->first + (i ? before : 0);
        child->count = i ? cell->count - before : before;
        child->child = 0;
        if (cell->count > WM_GROUP_BODIES && child->count <= WM_GROUP_BODIES)
            t->groups[atomic_fetch_add(&t->group_count, 1)] = cell->child + i;
    }
}

/* Depth first. A cell is met twice: to be split, and after its children to be summed up. */
static void finish_task(void *context, size_t root, int thread)
{
    const builder *b = context;
    wm_tree_cell *cells = b->tree->cells;
    task stack[2 * WM_HOST_MOST_DEPTH + 1];
    stack[0] = b->tasks[root];
    for (int size = 1; size > 0;) {
        const int index = stack[size - 1].index, depth = stack[size - 1].depth;
        if (cells[index].child || cells[index].count <= WM_LEAF_BODIES) {
            wm_cell_summarise(cells, index, b->tree->bodies);
            size--;
            continue;
        }
        if (cells[index].count > STOP_BODIES && wm_run_stopping(b->run))
            return;
        split(b, index, depth);
        for (int i = 1; i >= 0; i--)
            stack[size++] = (task){cells[index].child + i, depth + 1};
    }
}

static void split_task(void *context, size_t i, int thread)
{
    const builder *b = context;
    split(b, b->tasks[i].index, b->tasks[i].depth);
}

static void gather(void *context, size_t part, int thread)
{
    const builder *b = context;
    for (size_t i = part * STOP_BODIES; i < WM_MIN((part + 1) * STOP_BODIES, (size_t)b->bodies->count); i++) {
        if (i % STOP_BODIES == 0 && wm_run_stopping(b->run))
            return;
        b->tree->bodies[i] = wm_body_at(b->bodies, (size_t)b->tree->numbers[i]);
    }
}

wm_status wm_host_tree_build(wm_run *run, wm_host_tree *tree, const wm_bodies *bodies, wm_error *err)
{
    const double pass_s = bodies->count * 1e-8; /* over all the bodies */
    const int threads = run->max_threads, small = WM_MAX(bodies->count / TOP_CELLS, WM_LEAF_BODIES);
    const bool in_tasks = bodies->count > STOP_BODIES || wm_run_threads(run, pass_s) > 1;
    task large[TOP_CELLS], rest[2 * TOP_CELLS * TOP_LEVELS + 1];
    builder b = {run, tree, bodies, large};
    WM_TRY(
        wm_run_loop(run, threads, (wm_loop){gather, &b, (size_t)WM_CEIL_DIV(bodies->count, STOP_BODIES), pass_s}, err));
    tree->cells[0] = (wm_tree_cell){.count = bodies->count};
    tree->cell_count = 1;
    tree->groups[0] = 0;
    tree->group_count = bodies->count <= WM_GROUP_BODIES;

    size_t rest_count = 0;
    for (int first = 0, depth = 0; first < tree->cell_count; depth++) {
        size_t count = 0;
        for (const int end = tree->cell_count; first < end; first++) {
            const bool is_large = tree->cells[first].count > small && depth < TOP_LEVELS && in_tasks;
            *(is_large ? &large[count++] : &rest[rest_count++]) = (task){first, depth};
        }
        WM_TRY(wm_run_loop(run, threads, (wm_loop){split_task, &b, count, pass_s}, err));
    }
    const int top_count = tree->cell_count;
    b.tasks = rest;
    WM_TRY(wm_run_loop(run, threads, (wm_loop){finish_task, &b, rest_count, 10 * pass_s}, err));
    for (int index = top_count - 1; index >= 0; index--)
        wm_cell_summarise(tree->cells, index, tree->bodies);
    return WM_OK;
}
