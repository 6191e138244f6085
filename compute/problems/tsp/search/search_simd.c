/* Rounds of the search on the CPU: threads pull its tasks. */
#include "compute/problems/tsp/bound/span_cpu.h"

#include "compute/cpu/parallel.h"
#include "compute/problems/tsp/search/branch.h"

static const double TASK_S = 1e-4;

typedef struct {
    const wm_run *run;
    const wm_search_round *round;
} task_list;

static void take_task(void *context, size_t task, int thread)
{
    const task_list *list = context;
    const wm_search_round *r = list->round;
    if (wm_run_stopping(list->run))
        return;
    const size_t vertices = (size_t)r->vertices;
    wm_workspace w = {r, .metric = r->orders[task].hope > 0 ? r->metrics + (size_t)thread * vertices * vertices : NULL};
    char *memory = r->workspaces + (size_t)thread * wm_workspace_bytes(r, true);
    memory += wm_workspace_lay_vertices(&w, r->vertices, false, memory);
    wm_workspace_lay_rest(&w, r->vertices, r->edge_count, true, false, memory);
    run_task(&w, (int)task);
}

static wm_status run_tasks(wm_run *run, const wm_search_round *round, wm_error *err)
{
    const int threads = WM_MIN(wm_run_threads(run, round->tasks * TASK_S), round->teams);
    wm_parallel_for(threads, (size_t)round->tasks, take_task, &(task_list){run, round});
    return wm_run_check_stop(run, err);
}

const wm_search_ops WM_SIMD_NAME(wm_search_cpu) = {run_tasks};
