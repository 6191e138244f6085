/* Rounds of trials on the CPU. Threads pull the trials; each searches its partial moves depth first, and takes the
 * first that shortens the tour. */
#include "compute/routing/team_cpu.h"
#include "compute/run/run.h"

#include <string.h>

#define MOST_PIECES WM_MOST_PIECES
#define team_fill(bytes, value, count) memset(bytes, value, (size_t)(count))
#define claim(counter, count) __atomic_fetch_add(counter, count, __ATOMIC_RELAXED)

#include "compute/problems/tsp/heuristic/trial.h"

/* Threads must pay for the usual trial, and slices suit the longest, which large random matrices bring. */
static const double TRIAL_S = 20e-6, LONGEST_TRIAL_S = 0.01;

typedef bool deepen(const trial *t, const origin *o, const partial_move *p, step *best);

/* Tries each way to add a cut to a partial move that has `cuts`. Returns true once one closes with a gain. */
WM_INLINE bool add_cut(const trial *t, const origin *o, const partial_move *p, int cuts, deepen *deeper, step *best)
{
    const wm_near *neighbours = neighbours_of(t, p->free_end);
    for (int choice = 0; choice < WM_MOST_NEIGHBOURS && neighbours[choice].weight < p->gain; choice++) {
        const place to = locate(t, neighbours[choice].vertex);
        if (!is_new_edge(t, p, from_origin(t, o, to)))
            continue;
        WM_UNROLL
        for (int ahead = 0; ahead < 2; ahead++) {
            partial_move next;
            if (!extend(t, o, p, cuts, choice, to, ahead, &next))
                continue;
            consider_move(t, o, &next, cuts + 1, best);
            if (best->closed || (deeper && deeper(t, o, &next, best)))
                return true;
        }
    }
    return false;
}

WM_INLINE bool add_fifth_cut(const trial *t, const origin *o, const partial_move *p, step *best)
{
    return add_cut(t, o, p, 4, NULL, best);
}

WM_INLINE bool add_fourth_cut(const trial *t, const origin *o, const partial_move *p, step *best)
{
    return add_cut(t, o, p, 3, add_fifth_cut, best);
}

static bool add_third_cut(const trial *t, const origin *o, const partial_move *p, step *best)
{
    return add_cut(t, o, p, 2, add_fourth_cut, best);
}

TEAM_FUNCTION step best_step(const trial *t, const origin *o, const partial_move *p)
{
    step best = {WM_FIXED_LEG / 2};
    add_cut(t, o, p, 1, add_third_cut, &best);
    return best;
}

static void run_task(void *round, size_t number, int thread)
{
    piece_memory memory;
    run_trial(round, (int)number, thread, &memory);
}

static wm_status run_trials(wm_run *run, const wm_round *round, wm_error *err)
{
    const int threads = wm_run_threads(run, round->trials * TRIAL_S);
    const wm_loop trials = {run_task, (void *)round, (size_t)round->trials, round->trials * LONGEST_TRIAL_S};
    return wm_run_loop(run, WM_MIN(threads, round->teams), trials, err);
}

static wm_status rewrite(wm_run *run, const wm_rewrite *asked, wm_error *err)
{
    const wm_rewrite r = *asked;
    for (int s = 0; s < r.count; s++) {
        const wm_stretch stretch = r.stretches[s];
        for (int i = 0; i < stretch.length; i++)
            wm_rewrite_vertex(&r, &stretch, i);
    }
    return WM_OK;
}

const wm_round_ops WM_SIMD_NAME(wm_round_cpu) = {run_trials, rewrite};
