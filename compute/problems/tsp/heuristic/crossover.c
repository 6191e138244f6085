#include "compute/problems/tsp/heuristic/crossover.h"

wm_status wm_crossover_open(wm_crossover *c, const wm_graph *graph, wm_arena *arena, wm_error *err)
{
    c->graph = graph;
    WM_TRY_ALLOC(arena, c->own, graph->space.vertices, err);
    WM_TRY_ALLOC(arena, c->other, graph->space.vertices, err);
    WM_TRY_ALLOC(arena, c->members, graph->space.vertices, err);
    WM_TRY_ALLOC(arena, c->seen, graph->space.vertices, err);
    return WM_OK;
}

static void list_neighbours(const int32_t *cycle, int vertices, int32_t (*neighbours)[2])
{
    for (int i = 0, last = cycle[vertices - 1]; i < vertices; last = cycle[i++]) {
        neighbours[cycle[i]][0] = last;
        neighbours[last][1] = cycle[i];
    }
}

/* Lists the component of `first` in `members`, and returns its size. `gain` receives what the donor's edges save. */
static int find_component(const wm_crossover *c, int first, int64_t *gain)
{
    int count = 0;
    *gain = 0;
    c->members[count++] = first;
    c->seen[first] = true;
    for (int i = 0; i < count; i++) {
        const int v = c->members[i];
        for (int edge = 0; edge < 4; edge++) {
            const bool is_own = edge < 2;
            const int to = (is_own ? c->own : c->other)[v][edge % 2];
            const int32_t *in_other_tour = (is_own ? c->other : c->own)[v];
            if (in_other_tour[0] == to || in_other_tour[1] == to)
                continue;
            *gain += v < to ? (is_own ? 1 : -1) * wm_graph_cost(c->graph, v, to) : 0;
            if (!c->seen[to])
                c->members[count++] = to;
            c->seen[to] = true;
        }
    }
    return count;
}

static void swap_edges(const wm_crossover *c, int count)
{
    for (const int32_t *v = c->members; v < c->members + count; v++) {
        for (int side = 0; side < 2; side++) {
            const int32_t own = c->own[*v][side];
            c->own[*v][side] = c->other[*v][side];
            c->other[*v][side] = own;
        }
    }
}

/* Writes the cycle through vertex 0, and returns its count of vertices. */
static int trace(const wm_crossover *c, int32_t *cycle)
{
    int count = 0, at = 0, last = c->own[0][0];
    do {
        const int next = c->own[at][0] + c->own[at][1] - last;
        cycle[count++] = last = at;
        at = next;
    } while (at != 0);
    return count;
}

void wm_crossover_improve(const wm_crossover *c, wm_run *run, int32_t *cycle, const int32_t *donor)
{
    const int vertices = c->graph->space.vertices;
    list_neighbours(cycle, vertices, c->own);
    list_neighbours(donor, vertices, c->other);
    for (int v = 0; v < vertices; v++)
        c->seen[v] = false;
    for (int v = 0; v < vertices && wm_loop_goes_on(run, (size_t)v); v++) {
        int64_t gain = 0;
        const int count = c->seen[v] ? 0 : find_component(c, v, &gain);
        if (gain <= 0)
            continue;
        swap_edges(c, count);
        if (trace(c, cycle) < vertices)
            swap_edges(c, count);
    }
    trace(c, cycle);
}
