#include "compute/integrator/ensemble_cpu.h"

#include "compute/core/clock.h"

static size_t frame_doubles(const wm_ode_plan *plan)
{
    return (size_t)plan->code->slots * WM_FRAME_LANES;
}

static wm_status open_cpu(wm_run *run, wm_ensemble *ensemble, size_t most_sets, wm_error *err)
{
    const wm_ode_plan *plan = ensemble->plan;
    wm_ensemble_slice *s;
    WM_TRY_ALLOC(&run->arena, s, 1, err);
    ensemble->device = s;

    /* A few sets leave most of a wide vector empty. That costs a small model nothing, and it gains from the registers.
     */
    wm_simd_level simd = run->simd;
    while (plan->is_large && most_sets <= 4 && simd > 0 && WM_SIMD_PICK(simd, wm_interpreter_ops)->lanes > 4)
        simd--;
    *s =
        (wm_ensemble_slice){run,
                            ensemble,
                            wm_ensemble_size_of(plan, most_sets),
                            {plan->code, ensemble->pool, simd, WM_SIMD_PICK(simd, wm_lane_runner_ops)->routines, plan}};
    const size_t frames = s->size.cpu_threads * s->size.cpu_frames_each,
                 parked = frames * WM_FRAME_LANES * (size_t)plan->layout.scratch;
    s->size.cpu_threads = WM_MIN(s->size.cpu_threads, (size_t)run->max_threads);
    WM_TRY_ALLOC(&run->arena, s->waiting.slots, parked, err);
    WM_TRY_ALLOC(&run->arena, s->left.slots, parked, err);
    if (!(s->frames = wm_run_zeros(run, s->size.cpu_threads * s->size.cpu_frames_each * frame_doubles(plan),
                                   sizeof(double), err)))
        return err->status;
    if (run->compiling == WM_COMPILE_NEVER)
        return WM_OK;
    s->uncompiled = 1U << WM_ODE_EXPLICIT | 1U << WM_ODE_IMPLICIT;
    return wm_cpu_code_compile(&s->code, ~s->uncompiled, &run->arena, err);
}

static wm_status advance_cpu(wm_run *run, wm_ensemble *ensemble, wm_error *err)
{
    wm_ensemble_slice *s = ensemble->device;
    const size_t kept = (size_t)ensemble->plan->layout.scratch, lanes = s->size.cpu_frames_each * WM_FRAME_LANES;
    const size_t wanted = WM_CEIL_DIV(ensemble->job.end_set - ensemble->counters.finished, lanes);
    const int threads = wm_run_scratch_threads(run, (double)wanted, WM_MIN(wanted, s->size.cpu_threads));
    if (s->awaited & s->uncompiled)
        WM_TRY(wm_cpu_code_compile(&s->code, s->awaited & s->uncompiled, &run->arena, err));
    s->uncompiled &= ~s->awaited;
    s->resumed = s->left.count = 0;
    s->until_s = wm_clock_s() + wm_run_slice_s(run);
    wm_parallel_for(threads, (size_t)threads, WM_SIMD_PICK(s->code.simd, wm_lane_runner_ops)->work, s);

    /* There may be fewer threads than there were. */
    const size_t resumed = WM_MIN(s->resumed, s->waiting.count), untouched = s->waiting.count - resumed;
    memcpy(s->left.slots + s->left.count * kept, s->waiting.slots + resumed * kept, untouched * kept * sizeof(double));
    const wm_parked_sets emptied = s->waiting;
    s->waiting = (wm_parked_sets){s->left.slots, s->left.count + untouched};
    s->left = emptied;
    for (const double *set = s->waiting.slots; set < s->waiting.slots + s->waiting.count * kept; set += kept)
        wm_ensemble_note_set(ensemble, set[WM_AT_SET], set[WM_AT_TIME]);
    return WM_OK;
}

static void list_state(wm_ensemble *ensemble, wm_state_pass *pass)
{
    wm_ensemble_slice *s = ensemble->device;
    WM_STATE_VALUE(pass, s->waiting.count);
    wm_state_host(pass, s->waiting.slots, s->waiting.count * (size_t)ensemble->plan->layout.scratch * sizeof(double));
}

const wm_ensemble_ops wm_ensemble_cpu = {open_cpu, advance_cpu, list_state};
