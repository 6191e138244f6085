/* A sweep on the CPU. Each thread has a slot, and draws sets until a slice is over. Sets that are too few or too large
 * for that go one at a time, and share the threads. */
#include "compute/problems/aggregation/integrate_cpu.h"

#include "compute/core/clock.h"
#include "compute/cpu/parallel.h"

#include <pthread.h>

static const wm_tiling TILING = {WM_CPU_PITCH, 128, 1 << 20};
static const double SLICE_S = 0.03;

typedef struct {
    wm_team team;
    wm_control control;
} __attribute__((aligned(WM_ALIGNMENT))) slot;

typedef struct {
    wm_slot_layout space;
    const wm_team_code *code;
    int count;
    slot *slots;
    pthread_mutex_t lock;
    wm_sweep_tally *tally;
} integrator;

static wm_status open_integrator(wm_run *run, const wm_sweep *job, void **work, wm_error *err)
{
    integrator *it = *work = wm_arena_alloc(&run->arena, 1, sizeof *it, err);
    if (!it)
        return WM_UNAVAILABLE;
    const bool in_turn = job->slots < run->max_threads && job->lengths >= WM_ALL_THREADS_FROM_LENGTHS * job->slots;
    *it = (integrator){wm_slot_layout_of(TILING, job->lengths, job->roots), WM_SIMD_PICK(run->simd, wm_team_cpu),
                       in_turn ? 1 : WM_MIN(job->slots, run->max_threads), .lock = PTHREAD_MUTEX_INITIALIZER};
    it->slots = wm_arena_zeros(&run->arena, (size_t)it->count, sizeof(slot), err);
    for (int i = 0; it->slots && i < it->count; i++) {
        double *memory = wm_arena_alloc(&run->arena, it->space.size, sizeof *memory, err);
        if (!memory)
            return WM_UNAVAILABLE;
        it->slots[i].team = (wm_team){job, &it->space, memory, &it->slots[i].control, run, it->count == 1};
    }
    return it->slots ? WM_OK : WM_UNAVAILABLE;
}

/* Hands in the slot's set, if it has one, and returns whether there was another to begin. */
static bool draw_set(integrator *it, slot *s)
{
    const wm_sweep *job = s->team.job;
    wm_control *c = &s->control;
    pthread_mutex_lock(&it->lock);
    if (c->phase == WM_OVERFLOWED)
        it->tally->diverged = WM_MIN(it->tally->diverged, (unsigned long long)c->set.index);
    it->tally->finished += c->phase == WM_FINISHED;
    it->tally->parked += c->phase == WM_PARKED;
    it->tally->steps += c->phase == WM_FINISHED ? (unsigned long long)c->steps : 0;
    const unsigned long long drawn = it->tally->drawn++;
    pthread_mutex_unlock(&it->lock);
    if (c->phase == WM_FINISHED)
        wm_control_write_summary(job, c);
    if (job->controls && c->phase != WM_IDLE)
        job->controls[c->place] = *c;
    *c = (wm_control){0};
    if (drawn < (unsigned long long)job->count && job->controls)
        *c = job->controls[drawn];
    else if (drawn < (unsigned long long)job->count)
        wm_control_begin(job, c, &job->sets[drawn]);
    return c->phase != WM_IDLE;
}

static void work_in_slot(void *context, size_t index, int thread)
{
    integrator *it = context;
    slot *s = &it->slots[index];
    const double until_s = wm_clock_s() + SLICE_S;
    if (wm_run_stopping(s->team.run))
        return;
    while (!it->code->work(&s->team, until_s) && draw_set(it, s) && wm_clock_s() < until_s)
        continue;
}

static wm_status advance(wm_run *run, void *work, wm_sweep_tally *tally, wm_control *shown, wm_error *err)
{
    integrator *it = work;
    const int threads = wm_run_threads(run, SLICE_S);
    it->tally = tally;
    wm_parallel_for(WM_MIN(threads, it->count), (size_t)it->count, work_in_slot, it);
    *shown = it->slots[0].control;
    return WM_OK;
}

const wm_integrator wm_integrator_cpu = {open_integrator, advance};
