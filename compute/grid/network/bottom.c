#include "compute/grid/network/bottom.h"

#include "compute/grid/network/coarsening.h"

#include <string.h>

enum { FEWEST_NODES = 56, MOST_NODES = 256 };

/* Inverting takes about the cube of this, so it costs less than a sweep over the cells. */
int wm_bottom_most_nodes(size_t cells)
{
    size_t nodes = FEWEST_NODES;
    while (nodes < MOST_NODES && nodes * nodes * nodes < cells)
        nodes += WM_SLICE;
    return (int)nodes;
}

double wm_bottom_bytes(size_t cells)
{
    const double nodes = wm_bottom_most_nodes(cells);
    return (sizeof(float) + 2 * sizeof(double) + 2 * sizeof(wm_link)) * nodes * nodes + 4096;
}

/* Replaces `*array`, which is where the run computes, with a copy on the host. */
static wm_status bring(wm_run *run, void *array, size_t bytes, wm_error *err)
{
    void *there, *here = wm_arena_alloc(&run->arena, bytes, 1, err);
    if (!here)
        return WM_UNAVAILABLE;
    memcpy(&there, array, sizeof there);
    memcpy(array, &here, sizeof here);
    return wm_run_copy_out(run, here, there, bytes, err);
}

wm_status wm_bottom_open(wm_bottom_level *bottom, wm_run *run, wm_node_level *level, size_t entries, wm_error *err)
{
    const size_t count = (size_t)level->count;
    *bottom = (wm_bottom_level){level, .tie = level->tie, .capacity = level->capacity};
    WM_TRY_ALLOC(&run->arena, bottom->links, count * count, err);
    WM_TRY_ALLOC(&run->arena, bottom->factor, count * count, err);
    WM_TRY_ALLOC(&run->arena, bottom->inverse, count * count, err);
    if (!(level->dense = wm_run_mirror(run, bottom->inverse, count * count * sizeof(double), err)))
        return err->status;
    WM_TRY(bring(run, &bottom->tie, count * sizeof(float), err));
    if (bottom->capacity)
        WM_TRY(bring(run, &bottom->capacity, count * sizeof(float), err));

    const wm_run_mark mark = wm_run_take_mark(run);
    wm_node_level copy = *level;
    WM_TRY(bring(run, &copy.starts, (2 * count / WM_SLICE + 1) * sizeof *copy.starts, err));
    WM_TRY(bring(run, &copy.to, entries * sizeof *copy.to, err));
    WM_TRY(bring(run, &copy.conductance, entries * sizeof *copy.conductance, err));
    memset(bottom->links, 0, count * count * sizeof *bottom->links);
    for (int node = 0; node < level->count; node++)
        WM_FOR_NODE_LINKS (at, &copy, node)
            bottom->links[(size_t)node * count + (size_t)copy.to[at]] += copy.conductance[at];
    return wm_run_release(run, mark, WM_OK, err);
}

/* Eliminates each node in turn, joining its neighbours to each other. Only positive numbers are added, so the weakest
 * tie keeps all its digits. Row k is left with the share of each later node in k's value, and with the inverse pivot on
 * the diagonal, which is 0 for the last node of a part that has no tie. */
static void factorise(const wm_bottom_level *bottom, int count, float shift)
{
    double ground[MOST_NODES];
    for (int i = 0; i < count; i++)
        ground[i] = bottom->tie[i] + (bottom->capacity ? (double)shift * bottom->capacity[i] : 0);
    for (int i = 0; i < count * count; i++)
        bottom->factor[i] = bottom->links[i];
    for (int k = 0; k < count; k++) {
        double *row = bottom->factor + k * count, pivot = ground[k];
        for (int j = k + 1; j < count; j++)
            pivot += row[j];
        row[k] = pivot > 0 ? 1 / pivot : 0;
        for (int i = k + 1; i < count; i++) {
            row[i] *= row[k];
            ground[i] += row[i] * ground[k];
            for (int j = i + 1; row[i] > 0 && j < count; j++)
                bottom->factor[i * count + j] += row[i] * row[j];
        }
    }
}

wm_status wm_bottom_invert(const wm_bottom_level *bottom, wm_run *run, float shift, double *largest, wm_error *err)
{
    const int count = bottom->level->count;
    factorise(bottom, count, shift);
    *largest = 0;
    for (int k = count - 1; k >= 0; k--) {
        const double *shares = bottom->factor + k * count;
        double *row = bottom->inverse + k * count;
        memset(row + k, 0, (size_t)(count - k) * sizeof *row);
        for (int i = k + 1; i < count; i++)
            for (int j = k + 1; shares[i] > 0 && j < count; j++)
                row[j] += shares[i] * bottom->inverse[i * count + j];
        row[k] = shares[k];
        for (int i = k + 1; i < count; i++) {
            row[k] += shares[i] * row[i];
            bottom->inverse[i * count + k] = row[i];
        }
        *largest = fmax(*largest, row[k]);
    }
    return wm_run_copy_in(run, bottom->level->dense, bottom->inverse, (size_t)(count * count) * sizeof(double), err);
}

wm_status wm_bottom_spread_marks(const wm_bottom_level *bottom, wm_run *run, wm_error *err)
{
    const int count = bottom->level->count;
    uint32_t marks[MOST_NODES];
    WM_TRY(wm_run_copy_out(run, marks, bottom->level->residual, (size_t)count * sizeof *marks, err));
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (int i = 0; i < count; i++) {
            for (int j = 0; j < i; j++) {
                if (bottom->links[i * count + j] > 0 && marks[i] != marks[j]) {
                    marks[i] = marks[j] |= marks[i];
                    has_spread = true;
                }
            }
        }
    }
    return wm_run_copy_in(run, bottom->level->residual, marks, (size_t)count * sizeof *marks, err);
}
