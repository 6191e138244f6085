/* Shortest augmenting paths. The duals are feasible after every path, so the work can be cut short on a large matrix.
 */
#include "compute/problems/tsp/bound/assignment.h"

enum { NONE = WM_ANY_CITY };

static const double MOST_ENTRIES = 2e8; /* read while augmenting */

typedef struct {
    const wm_graph *graph;
    int stops;
    size_t rows_read;         /* while augmenting */
    int64_t *leave, *enter;   /* the duals */
    int32_t *next, *previous; /* the assignment so far */
    int64_t *row, *distance;
    int32_t *through, *columns;
} assignment;

static void read_row(assignment *a, int from)
{
    const wm_cost_scale scale = a->graph->space.scale;
    const wm_cities cities = *a->graph->cities;
    for (int to = 0; to < a->stops; to++)
        a->row[to] = to == from ? WM_TOP_COST : wm_scaled_cost(&scale, wm_cities_leg(&cities, from, to));
}

static void reduce(assignment *a, wm_run *run)
{
    for (int stop = 0; stop < a->stops; stop++) {
        a->enter[stop] = WM_TOP_COST;
        a->next[stop] = a->previous[stop] = NONE;
    }
    for (int from = 0; from < a->stops && wm_loop_goes_on(run, (size_t)from); from++) {
        read_row(a, from);
        int64_t least = WM_TOP_COST;
        for (int to = 0; to < a->stops; to++)
            least = WM_MIN(least, a->row[to]);
        for (int to = 0; to < a->stops; to++)
            a->enter[to] = WM_MIN(a->enter[to], a->row[to] - least);
        a->leave[from] = least;
    }
}

/* Dijkstra's algorithm from a stop that has no next one, to the nearest that has no previous one. `columns` holds those
 * settled, and then the rest. */
static void augment(assignment *a, wm_run *run, int start)
{
    for (int to = 0; to < a->stops; to++) {
        a->distance[to] = INT64_MAX;
        a->columns[to] = to;
    }
    int settled = 0, last = NONE;
    int64_t reached = 0;
    for (int from = start; from != NONE; from = a->previous[last]) {
        wm_loop_goes_on(run, a->rows_read++); /* a path is finished even if the run is stopping */
        read_row(a, from);
        int nearest = settled;
        int64_t least = INT64_MAX;
        for (int i = settled; i < a->stops; i++) {
            const int to = a->columns[i];
            const int64_t distance = reached + a->row[to] - a->leave[from] - a->enter[to];
            a->through[to] = distance < a->distance[to] ? from : a->through[to];
            a->distance[to] = WM_MIN(a->distance[to], distance);
            const int64_t rank = 2 * a->distance[to] + (a->previous[to] != NONE);
            nearest = rank < least ? i : nearest;
            least = WM_MIN(least, rank);
        }
        last = a->columns[nearest];
        a->columns[nearest] = a->columns[settled];
        a->columns[settled++] = last;
        reached = a->distance[last];
    }
    a->leave[start] += reached;
    for (int i = 0; i < settled - 1; i++) {
        const int to = a->columns[i];
        a->enter[to] -= reached - a->distance[to];
        a->leave[a->previous[to]] += reached - a->distance[to];
    }
    while (last != NONE) {
        const int from = a->previous[last] = a->through[last], freed = a->next[from];
        a->next[from] = last;
        last = freed;
    }
}

wm_status wm_assignment_penalties(wm_run *run, const wm_graph *graph, int64_t *penalty, int32_t *next, wm_error *err)
{
    const int stops = wm_cities_stops(graph->cities), way_out = graph->space.way_out;
    assignment a = {graph, stops, .next = next};
    int64_t **wide[] = {&a.leave, &a.enter, &a.row, &a.distance};
    int32_t **narrow[] = {&a.previous, &a.through, &a.columns};
    for (size_t i = 0; i < WM_COUNT(wide); i++)
        WM_TRY_ALLOC(&run->arena, *wide[i], stops, err);
    for (size_t i = 0; i < WM_COUNT(narrow); i++)
        WM_TRY_ALLOC(&run->arena, *narrow[i], stops, err);
    reduce(&a, run);
    for (int start = 0; start < stops && (double)a.rows_read * stops < MOST_ENTRIES && !wm_run_stopping(run); start++)
        augment(&a, run, start);
    if (wm_run_stopping(run))
        return wm_run_check_stop(run, err);

    for (int stop = 0; stop < stops; stop++) {
        const int64_t in = way_out ? a.enter[stop] : (a.enter[stop] + a.leave[stop]) / 2;
        penalty[stop + way_out] = wm_penalty_within_range(-a.leave[stop]);
        penalty[stop] = wm_penalty_within_range(-in);
    }
    return WM_OK;
}
