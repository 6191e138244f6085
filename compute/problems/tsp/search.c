/* The driver of the search. The root is serial work, so the CPU does it on either device; often it is the proof. */
#include "compute/problems/tsp/search.h"

/* Depth first, one task adds at most a node for each edge to the frontier. */
enum { DEEPEST = WM_MOST_CITIES * WM_MOST_CITIES + WM_TASK_STACK };

typedef struct {
    wm_run *run;
    const wm_cities *cities;
    const wm_search_ops *ops;
    wm_graph graph;
    wm_node root[2];
    wm_round round;
    void *work;
} search;

double wm_tour_search_bytes(void)
{
    return (double)(sizeof(search) + WM_FRONTIER_NODES * sizeof(wm_node) +
                    WM_MOST_TASKS * (WM_TASK_STACK * sizeof(wm_node) + sizeof(wm_findings) +
                                     WM_MOST_VERTICES * sizeof(wm_metric_row)));
}

static wm_status open_rounds(search *s, int waiting, wm_error *err)
{
    wm_round *round = &s->round;
    const size_t tasks = (size_t)s->ops->tasks_per_round;
    if (!round->frontier) {
        round->frontier = wm_run_alloc(s->run, WM_FRONTIER_NODES, sizeof(wm_node), err);
        round->stacks = wm_run_alloc(s->run, tasks * WM_TASK_STACK, sizeof(wm_node), err);
        round->findings = wm_run_alloc(s->run, tasks, sizeof(wm_findings), err);
    }
    round->graph = wm_run_put(s->run, &s->graph, sizeof s->graph, err);
    if (!round->graph || !round->frontier || !round->stacks || !round->findings)
        return err->status;
    return s->ops->open(s->run, round, s->root, waiting, &s->work, err);
}

/* As the frontier fills, rounds narrow towards a plain depth-first search, which always has room. */
static int tasks_for(const search *s, int waiting)
{
    const int room = (WM_FRONTIER_NODES - DEEPEST - waiting) / WM_TASK_NODES;
    return WM_MIN(WM_MIN(waiting, s->ops->tasks_per_round), WM_MAX(room, 1));
}

/* Costs are scaled to the first tour. They are too coarse for one far shorter, as when the first paid a penalty; and a
 * tour under 1e12 may be owed an exact proof that the first was too long for. */
static bool needs_new_scale(double first_length, double length)
{
    return length < first_length / 64 || (length < 1e12 && first_length >= 1e12);
}

/* Searches for tours shorter than `tour` until none is left (`proven`), or the costs need a new scale. */
static wm_status search_at_one_scale(search *s, wm_tour *tour, int64_t *nodes, bool *proven, wm_error *err)
{
    long double scale = 1;
    const double first_length = wm_tour_length(s->cities, tour);
    wm_round *round = &s->round;
    round->incumbent = wm_graph_build(s->cities, tour, &s->graph, s->root, &scale);
    wm_findings found = {.incumbent = round->incumbent};
    WM_SIMD_PICK(s->run->simd, wm_search)->search(&s->graph, s->root, 1, &found);
    const double lower_bound = (double)(s->root[0].bound / scale);

    bool opened = false;
    for (double closed = 0;;) {
        *nodes += found.nodes;
        closed += found.closed;
        if (found.incumbent < round->incumbent)
            *tour = wm_graph_tour(&s->graph, found.tour);
        round->incumbent = found.incumbent;
        const double length = wm_tour_length(s->cities, tour);
        *proven = found.waiting == 0 && !needs_new_scale(first_length, length);
        if (*proven || needs_new_scale(first_length, length))
            return WM_OK;

        const wm_progress progress = {closed, {{"length", length}, {"lower_bound", WM_MAX(lower_bound, 0)}}};
        WM_TRY(wm_run_report(s->run, progress, err));
        if (!opened)
            WM_TRY(open_rounds(s, found.waiting, err));
        opened = true;
        round->tasks = tasks_for(s, found.waiting);
        round->first = found.waiting - round->tasks;
        WM_TRY(s->ops->run_round(s->run, s->work, round, &found, err));
    }
}

wm_status wm_tour_by_search(wm_run *run, const wm_cities *cities, wm_tour *tour, int64_t *nodes, wm_error *err)
{
    search *s = wm_arena_zeros(&run->arena, 1, sizeof *s, err);
    if (!s)
        return WM_UNAVAILABLE;
    s->run = run;
    s->cities = cities;
    s->ops = WM_OPS(run, wm_search_cpu, wm_search_cuda);
    *nodes = 0;
    for (bool proven = false; !proven && wm_tour_length(cities, tour) > 0;)
        WM_TRY(search_at_one_scale(s, tour, nodes, &proven, err));
    return WM_OK;
}
