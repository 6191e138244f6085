/* A sweep on the CPU. Each thread has a slot, and draws sets until a slice is over. Sets that are too few or too large
 * for that go one at a time, and share the threads. */
#include "compute/problems/aggregation/integrate_cpu.h"

#include "compute/core/clock.h"

#include <pthread.h>
#include <stdatomic.h>

static const wm_tiling TILING = {WM_CPU_PITCH, 128, 1 << 20};

typedef struct {
    wm_team team;
    wm_control control;
} __attribute__((aligned(WM_ALIGNMENT))) slot;

typedef struct {
    const wm_sweep *job;
    wm_slot_layout space;
    const wm_team_code *code;
    int count;
    slot *slots;
    double until_s;   /* the end of the slice */
    atomic_int turns; /* how many more slots are to work in it, however late that is */
    pthread_mutex_t lock;
    wm_sweep_tally *tally;
} integrator;

/* Makes at least `count` slots. They are all idle, or about to be restored. */
static wm_status open_slots(integrator *it, wm_run *run, int count, wm_error *err)
{
    if (count <= it->count)
        return WM_OK;
    slot *slots = wm_arena_zeros(&run->arena, (size_t)count, sizeof *slots, err);
    if (!slots)
        return WM_UNAVAILABLE;
    for (int i = 0; i < count; i++) {
        double *memory =
            i < it->count ? it->slots[i].team.memory : wm_arena_alloc(&run->arena, it->space.size, sizeof *memory, err);
        if (!memory)
            return WM_UNAVAILABLE;
        slots[i].team = (wm_team){it->job, &it->space, memory, &slots[i].control, run, count == 1};
    }
    it->slots = slots;
    it->count = count;
    return WM_OK;
}

static wm_status open_integrator(wm_run *run, const wm_sweep *job, void **work, wm_error *err)
{
    integrator *it = *work = wm_arena_alloc(&run->arena, 1, sizeof *it, err);
    if (!it)
        return WM_UNAVAILABLE;
    const bool in_turn = job->slots < run->max_threads && job->lengths >= WM_ALL_THREADS_FROM_LENGTHS * job->slots;
    *it = (integrator){job, wm_slot_layout_of(TILING, job->lengths, job->roots), WM_SIMD_PICK(run->simd, wm_team_cpu),
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    return open_slots(it, run, in_turn ? 1 : WM_MIN(job->slots, run->max_threads), err);
}

/* A checkpoint from a run with more threads has more slots, but never more than the job's memory allows for. */
static wm_status list_slots(void *work, wm_state_pass *pass, wm_error *err)
{
    integrator *it = work;
    int count = it->count;
    WM_STATE_VALUE(pass, count);
    WM_TRY(open_slots(it, pass->run, count, err));
    for (slot *s = it->slots; s < it->slots + count; s++) {
        WM_STATE_VALUE(pass, s->control);
        wm_integrator_list_set(pass, &it->space, s->team.memory, &s->control);
    }
    return WM_OK;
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
    if (wm_run_stopping(s->team.run) || (it->turns <= 0 && wm_clock_s() >= it->until_s))
        return;
    while (!it->code->work(&s->team, it->until_s) && draw_set(it, s) && wm_clock_s() < it->until_s)
        continue;
    it->turns -= s->control.phase != WM_IDLE;
}

/* With fewer threads than slots, the later slots wait until the earlier ones have run out of sets. */
static wm_status advance(wm_run *run, void *work, wm_sweep_tally *tally, wm_control *shown, wm_error *err)
{
    integrator *it = work;
    const int threads = wm_run_threads(run, INFINITY);
    it->tally = tally;
    it->turns = threads;
    it->until_s = wm_clock_s() + wm_run_slice_s(run);
    wm_parallel_for(WM_MIN(threads, it->count), (size_t)it->count, work_in_slot, it);
    *shown = it->slots[0].control;
    return WM_OK;
}

const wm_integrator wm_integrator_cpu = {open_integrator, advance, list_slots};
