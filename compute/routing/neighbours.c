#include "compute/routing/neighbours.h"

#include "compute/routing/kd_tree.h"

#include <string.h>

enum { BATCH = 64, MOST_LEVELS = 32, MOST_NEIGHBOURS = 64 };

typedef struct {
    const wm_places *places;
    int count, each;
    int32_t *rows; /* the chosen ones; with coordinates, in the tree's order */
    wm_point *points;
    wm_kd_node *nodes;
    int32_t *neighbours;
} finder;

/* The nearest so far, in order. Once it is full, only what is nearer than `below` gets in. */
typedef struct {
    int count, most;
    double below;
    double distances[MOST_NEIGHBOURS];
    int32_t *rows;
} shortlist;

static inline void offer(shortlist *list, int32_t row, double distance)
{
    if (distance >= list->below)
        return;
    int at = list->count < list->most ? list->count++ : list->most - 1;
    for (; at > 0 && list->distances[at - 1] > distance; at--) {
        list->distances[at] = list->distances[at - 1];
        list->rows[at] = list->rows[at - 1];
    }
    list->distances[at] = distance;
    list->rows[at] = row;
    if (list->count == list->most)
        list->below = list->distances[list->most - 1];
}

/* It starts after the place itself and goes round, so that among ties each place finds different ones. */
static void read_matrix(const finder *f, int own, shortlist *list)
{
    const size_t n = (size_t)f->places->rows, from = (size_t)f->rows[own];
    for (int i = own + 1; i < own + f->count; i++) {
        const size_t to = (size_t)f->rows[i < f->count ? i : i - f->count];
        const double there = f->places->matrix[from * n + to], back = f->places->matrix[to * n + from];
        const double allowed = there < WM_FORBIDDEN_FROM ? there : WM_FORBIDDEN_FROM;
        offer(list, (int32_t)to, back < allowed ? back : allowed);
    }
}

static double square_to_box(wm_point p, const wm_kd_box *box)
{
    const double at[3] = {p.x, p.y, p.z};
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double gap = WM_MAX(WM_MAX(box->low[axis] - at[axis], at[axis] - box->high[axis]), 0);
        sum += gap * gap;
    }
    return sum;
}

/* By the squares of straight lines, which on the globe rank places as arcs do. The half that holds the place comes
 * first, and otherwise the nearer half. */
static void search_tree(const finder *f, int own, shortlist *list)
{
    const wm_point p = f->points[own];
    size_t stack[2 * MOST_LEVELS] = {1};
    for (int depth = 1; depth > 0;) {
        const size_t index = stack[--depth];
        const wm_kd_node *node = f->nodes + index;
        if (square_to_box(p, &node->box) >= list->below)
            continue;
        if (!wm_kd_is_leaf(node)) {
            const wm_kd_node *low = f->nodes + 2 * index;
            const bool high_first = own >= node->begin && own < node->end
                                        ? own >= low->end
                                        : square_to_box(p, &low[1].box) < square_to_box(p, &low->box);
            stack[depth++] = 2 * index + !high_first;
            stack[depth++] = 2 * index + high_first;
            continue;
        }
        for (int i = node->begin; i < node->end; i++) {
            const double x = f->points[i].x - p.x, y = f->points[i].y - p.y, z = f->points[i].z - p.z;
            if (i != own)
                offer(list, f->rows[i], x * x + y * y + z * z);
        }
    }
}

static void find_batch(void *context, size_t batch, int thread)
{
    const finder *f = context;
    for (int own = (int)batch * BATCH; own < WM_MIN(((int)batch + 1) * BATCH, f->count); own++) {
        shortlist list = {0, f->each, INFINITY, .rows = f->neighbours + (size_t)f->rows[own] * (size_t)f->each};
        (f->nodes ? search_tree : read_matrix)(f, own, &list);
    }
}

static wm_status find(wm_run *run, finder *f, const int32_t *chosen, wm_error *err)
{
    const wm_places *places = f->places;
    WM_TRY_ALLOC(&run->arena, f->rows, f->count, err);
    memcpy(f->rows, chosen, (size_t)f->count * sizeof *chosen);
    if (!places->matrix) {
        WM_TRY(wm_kd_order(places->metric, places->written, f->rows, f->count, &run->arena, err));
        WM_TRY_ALLOC(&run->arena, f->points, f->count, err);
        for (int i = 0; i < f->count; i++)
            f->points[i] = wm_metric_place(places->metric, places->written[f->rows[i]]);
        WM_TRY(wm_kd_build(f->points, f->count, &f->nodes, &run->arena, err));
    }
    const double work_s = f->count * (f->each * 1e-7 + (places->matrix ? f->count * 5e-9 : 0));
    const wm_loop batches = {find_batch, f, (size_t)WM_CEIL_DIV(f->count, BATCH), work_s};
    return wm_run_loop(run, run->max_threads, batches, err);
}

wm_status wm_find_neighbours(wm_run *run, const wm_places *places, const int32_t *chosen, int count, int each,
                             int32_t *neighbours, wm_error *err)
{
    if (each == 0)
        return WM_OK;
    finder f = {places, count, each, .neighbours = neighbours};
    const wm_run_mark mark = wm_run_take_mark(run);
    return wm_run_release(run, mark, find(run, &f, chosen, err), err);
}

double wm_neighbours_bytes(int count)
{
    return (double)count * (2 * sizeof(wm_point) + 3 * sizeof(int32_t)) +
           (double)wm_kd_node_count(count) * sizeof(wm_kd_node);
}
