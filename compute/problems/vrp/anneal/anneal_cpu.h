/* Rounds on the CPU, where a thread anneals a whole group. The including file defines COMPILED_USES. */
#pragma once

#include "compute/problems/vrp/anneal/lanes_cpu.h"

#define TEAMS 1
#define first_to_accept(accepts) ((accepts) ? 0 : TEAMS)
#define group_sync() ((void)0)
#define is_abandoned(run) wm_run_stopping(run)

#include "compute/problems/vrp/anneal/anneal.h"

enum { MOST_TRIALS = 60000 };

typedef struct {
    const wm_run *run;
    const wm_vrp_round *round;
} round_in_run;

static void anneal_task(void *context, size_t index, int thread)
{
    const round_in_run *r = context;
    group_memory shared;
    team_memory own = {0};
    anneal_group(r->round, (int)index, 0, &shared, &own, r->run);
}

static wm_status anneal(wm_run *run, const wm_vrp_round *round, double work_s, wm_error *err)
{
    round_in_run context = {run, round};
    return wm_run_loop(run, run->max_threads, (wm_loop){anneal_task, &context, (size_t)round->group_count, work_s},
                       err);
}
