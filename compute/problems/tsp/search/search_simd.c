/* Rounds of the search on the CPU: threads pull its tasks. */
#include "compute/problems/tsp/bound/span_cpu.h"

#include "compute/cpu/parallel.h"
#include "compute/problems/tsp/search/branch.h"

static const double TASK_S = 1e-4;

static void take_task(void *context, size_t task, int thread)
{
    const wm_search_round *r = context;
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
    wm_parallel_for(threads, (size_t)round->tasks, take_task, (void *)round);
    return WM_OK;
}

const wm_search_ops WM_SIMD_NAME(wm_search_cpu) = {run_tasks};
