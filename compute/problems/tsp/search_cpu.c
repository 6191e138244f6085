/* Rounds of the search on the CPU: threads pull its tasks. */
#include "compute/cpu/parallel.h"
#include "compute/problems/tsp/search.h"

#include <stdatomic.h>
#include <string.h>

enum { TASKS_PER_ROUND = 64 };

static const double TASK_S = 1e-3;

typedef struct {
    const wm_run *run;
    const wm_search_code *code;
    const wm_round *round;
    _Atomic uint64_t best;
} crew;

static wm_status open_crew(wm_run *run, const wm_round *round, const wm_node *nodes, int count, void **work,
                           wm_error *err)
{
    crew *c = wm_arena_zeros(&run->arena, 1, sizeof *c, err);
    if (!c)
        return WM_UNAVAILABLE;
    c->run = run;
    c->code = WM_SIMD_PICK(run->simd, wm_search);
    memcpy(round->frontier, nodes, (size_t)count * sizeof *nodes);
    *work = c;
    return WM_OK;
}

static void run_task(void *context, size_t task, int thread)
{
    crew *c = context;
    const wm_round *round = c->round;
    wm_node *stack = round->stacks + task * WM_TASK_STACK;
    wm_findings *findings = round->findings + task;
    if (wm_run_stopping(c->run))
        return;
    stack[0] = round->frontier[(size_t)round->first + task];
    findings->incumbent = round->incumbent;
    c->code->search(round->graph, stack, WM_TASK_NODES, findings);

    const uint64_t key = wm_incumbent_key(findings->incumbent, (int)task);
    for (uint64_t best = c->best; key < best && !atomic_compare_exchange_weak(&c->best, &best, key);)
        continue;
}

static wm_status run_round(wm_run *run, void *work, const wm_round *round, wm_findings *total, wm_error *err)
{
    crew *c = work;
    c->round = round;
    c->best = UINT64_MAX;
    wm_parallel_for(wm_parallel_threads(run, round->tasks * TASK_S), (size_t)round->tasks, run_task, c);
    if (wm_run_stopping(run))
        return wm_run_report(run, (wm_progress){0}, err);

    *total = round->findings[wm_incumbent_task(c->best)];
    total->nodes = 0;
    total->closed = 0;
    total->waiting = round->first;
    for (size_t task = 0; task < (size_t)round->tasks; task++) {
        const wm_findings *found = round->findings + task;
        memcpy(round->frontier + total->waiting, round->stacks + task * WM_TASK_STACK,
               (size_t)found->waiting * sizeof(wm_node));
        total->nodes += found->nodes;
        total->closed += found->closed;
        total->waiting += found->waiting;
    }
    return WM_OK;
}

const wm_search_ops wm_search_cpu = {open_crew, run_round, TASKS_PER_ROUND};
