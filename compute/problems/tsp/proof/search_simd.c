/* Rounds of the search on the CPU: threads pull its tasks. */
#include "compute/problems/tsp/bound/one_tree_cpu.h"

#include "compute/problems/tsp/proof/branch.h"

/* Most tasks take a thousandth of this, but a round must be sliced for the longest. */
static const double LONGEST_TASK_S = 0.1;

static void take_task(void *round, size_t task, int thread)
{
    const wm_search_round *r = round;
    const size_t vertices = (size_t)r->vertices;
    wm_workspace w = {r, .metric =
                             r->orders[task].lookahead > 0 ? r->metrics + (size_t)thread * vertices * vertices : NULL};
    char *memory = r->workspaces + (size_t)thread * wm_workspace_bytes(r, true);
    memory += wm_workspace_lay_vertices(&w, r->vertices, false, memory);
    wm_workspace_lay_rest(&w, r->vertices, r->edge_count, true, false, memory);
    run_task(&w, (int)task);
}

static wm_status run_tasks(wm_run *run, const wm_search_round *round, wm_error *err)
{
    const wm_loop tasks = {take_task, (void *)round, (size_t)round->tasks, round->tasks * LONGEST_TASK_S};
    return wm_run_loop(run, round->teams, tasks, err);
}

const wm_search_ops WM_SIMD_NAME(wm_search_cpu) = {run_tasks};
