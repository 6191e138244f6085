#include "compute/integrator/ensemble.h"

#include "compute/formula/code/cpu_code.h"
#include "compute/integrator/lane.h"

#include <stdio.h>

/* What the lanes' frames may take together, unless one block of them takes more. */
static const size_t FRAMES_BYTES = 64 << 20;

/* A short step is a chain of operations that wait for each other. Two frames in turn give the processor a second chain.
 */
static const double SHORT_STEP_OPERATIONS = 2000;

/* An H100 holds one or two times this many threads of a generated kernel at once. Every lane takes as many steps in a
 * launch, so a wave that is partly empty takes as long as a full one. */
static const size_t WAVE_LANES = 132 * 128, MOST_WAVES = 4;

enum { MOST_STATES_IN_REGISTERS = 6 };

/* Nothing says how many steps a set will take, so the estimates assume a middling number. The times are from
 * bench/models.py and bench/ensembles.py. */
static const double TYPICAL_STEPS = 200, CPU_OPERATION_S = 0.15e-9, GPU_OPERATION_S = 1.3e-13,
                    GPU_THREAD_OPERATION_S = 3.3e-9;
static const double GPU_SPILLING_FACTOR = 2.5, GPU_INTERPRETING_FACTOR = 230, GPU_THREAD_INTERPRETING_FACTOR = 100;

/* A model is compiled once, and its kernel then serves every job with other numbers. So a job is charged this share. */
static const double COMPILING_SHARE = 1.0 / 8;

static size_t clamp(size_t wanted, size_t least, size_t most)
{
    return WM_MAX(WM_MIN(wanted, most), least);
}

bool wm_ensemble_spills(const wm_ode_plan *plan)
{
    return !plan->is_large && plan->layout.states > MOST_STATES_IN_REGISTERS;
}

wm_ensemble_size wm_ensemble_size_of(const wm_ode_plan *plan, size_t most_sets)
{
    const size_t slots = plan->code->slots, frame_bytes = slots * sizeof(double);
    const size_t each = plan->step_operations < SHORT_STEP_OPERATIONS && most_sets >= 1024 ? 2 : 1;
    const size_t threads = WM_MIN(WM_CEIL_DIV(most_sets, each * WM_FRAME_LANES), WM_MOST_SCRATCH_THREADS);

    const size_t lane_slots = (size_t)(wm_ensemble_spills(plan) ? plan->layout.named : plan->layout.scratch);
    const size_t fitting = FRAMES_BYTES / sizeof(double) / lane_slots;
    const size_t most_lanes = fitting < WAVE_LANES ? fitting : WM_MIN(fitting / WAVE_LANES, MOST_WAVES) * WAVE_LANES;
    const size_t blocks = clamp(WM_CEIL_DIV(most_sets, WM_ENSEMBLE_BLOCK), 1, most_lanes / WM_ENSEMBLE_BLOCK);
    const size_t frames = clamp(WM_MIN(most_sets, blocks * WM_ENSEMBLE_BLOCK), 1, FRAMES_BYTES / frame_bytes);
    wm_ensemble_size size = {.cpu_frames_each = each,
                             .cpu_threads = clamp(threads, 1, 4 * FRAMES_BYTES / (each * WM_FRAME_LANES * frame_bytes)),
                             .gpu_lanes = frames < WM_ENSEMBLE_BLOCK ? frames : blocks * WM_ENSEMBLE_BLOCK,
                             .gpu_frames =
                                 frames < WM_ENSEMBLE_BLOCK ? frames : frames / WM_ENSEMBLE_BLOCK * WM_ENSEMBLE_BLOCK};
    const size_t generated_slots = wm_ensemble_spills(plan) ? WM_ROUND_UP(size.gpu_lanes, 32) * lane_slots : 0;
    size.gpu_frame_slots = WM_MAX(size.gpu_frames * slots, generated_slots);
    return size;
}

void wm_ensemble_add_cost(const wm_ode_plan *plan, double sets, double most_sets, double samples, wm_cost *cost)
{
    const wm_code *code = plan->code;
    const wm_ensemble_size size = wm_ensemble_size_of(plan, (size_t)most_sets);
    const double cpu_lanes = (double)(size.cpu_threads * size.cpu_frames_each * WM_FRAME_LANES),
                 kept = plan->layout.scratch;
    const double cpu_bytes = 8 * cpu_lanes * (code->slots + 2 * kept) + (double)wm_cpu_code_bytes(code, 3);
    const double tables_bytes =
        (double)(code->instructions.size + code->pool.size) + 4 * (2.0 * plan->lu.size + 1 + plan->lu.entries);
    const double gpu_bytes = 8 * ((double)size.gpu_lanes * kept + (double)size.gpu_frame_slots) + tables_bytes;
    const double source_bytes = plan->is_large ? 0 : 8 * (double)code->instructions.size;
    cost->device_bytes += fmax(cpu_bytes, gpu_bytes) + sets * sizeof(wm_ode_failure) + 16.0 * plan->layout.draws;
    cost->host_bytes += (double)code->pool.size + 8.0 * plan->layout.draws + 24 * (double)size.gpu_lanes + source_bytes;

    const double operations =
        TYPICAL_STEPS * plan->step_operations + samples * (wm_code_length(code, WM_ODE_SAMPLE) + 200);
    cost->cpu_s = ceil(sets / WM_FRAME_LANES) * operations * CPU_OPERATION_S;
    cost->cpu_speedup = (double)size.cpu_threads;
    const double factor = plan->is_large ? GPU_INTERPRETING_FACTOR : wm_ensemble_spills(plan) ? GPU_SPILLING_FACTOR : 1;
    const double thread_factor = plan->is_large ? GPU_THREAD_INTERPRETING_FACTOR : 1;
    cost->gpu = (wm_gpu_cost){.fixed_s = COMPILING_SHARE * wm_ensemble_compiling_s(plan),
                              .span_s = thread_factor * operations * GPU_THREAD_OPERATION_S,
                              .work_s = factor * sets * operations * GPU_OPERATION_S,
                              .float64_share = 0.55 / factor,
                              .memory_share = plan->is_large ? 0.5 : 0.05};
}

double wm_ensemble_compiling_s(const wm_ode_plan *plan)
{
    return plan->is_large ? 0 : 0.3 + 6e-4 * WM_ITEM_COUNT(wm_instruction, plan->code->instructions);
}

wm_status wm_ensemble_open(wm_run *run, wm_ensemble *ensemble, size_t most_sets, wm_error *err)
{
    wm_ode_job *job = &ensemble->job;
    const wm_ode_plan *plan = ensemble->plan;
    double *pool;
    unsigned long long *keys;
    WM_TRY_ALLOC(&run->arena, pool, WM_ITEM_COUNT(double, plan->code->pool), err);
    WM_TRY_ALLOC(&run->arena, keys, plan->layout.draws, err);
    memcpy(pool, plan->code->pool.data, plan->code->pool.size);
    pool[WM_ODE_T_START] = job->t_start;
    pool[WM_ODE_T_END] = job->t_end;
    pool[WM_ODE_TOLERANCE] = job->tolerance;
    pool[WM_ODE_TYPICAL_STEP] = wm_op_value(WM_OP_POWER, job->tolerance, 0.2, 0);
    pool[WM_ODE_STEP_LIMIT] = job->step_limit;
    ensemble->pool = pool;
    ensemble->expected_sets = (double)job->sets;
    for (int i = 0; i < plan->layout.draws; i++)
        keys[i] = wm_split_mix(plan->draw_keys[i], ensemble->seed);
    job->draw_keys = plan->layout.draws ? wm_run_put(run, keys, (size_t)plan->layout.draws * sizeof *keys, err) : keys;
    job->failures = wm_run_zeros(run, job->sets, sizeof *job->failures, err);
    job->counters = wm_run_mirror(run, &ensemble->counters, sizeof ensemble->counters, err);
    if (!job->draw_keys || !job->failures || !job->counters)
        return err->status;
    ensemble->counters = (wm_ode_counters){.first_failed = job->sets};
    ensemble->ops = WM_OPS(run, wm_ensemble_cpu, wm_ensemble_cuda);
    return ensemble->ops->open(run, ensemble, most_sets, err);
}

void wm_ensemble_begin_batch(wm_ensemble *ensemble, size_t end_set)
{
    ensemble->counters.next_set = ensemble->job.first_set = ensemble->job.end_set;
    ensemble->job.end_set = end_set;
    ensemble->earliest_set = ensemble->job.first_set;
}

wm_status wm_ensemble_rewind(wm_run *run, wm_ensemble *ensemble, size_t sets, double later_sets, wm_error *err)
{
    wm_ode_job *job = &ensemble->job;
    if (ensemble->counters.failed > 0)
        WM_TRY(wm_run_clear(run, job->failures, job->end_set * sizeof *job->failures, err));
    ensemble->finished_before += (double)ensemble->counters.finished;
    ensemble->expected_sets = ensemble->finished_before + (double)sets + later_sets;
    ensemble->counters = (wm_ode_counters){.first_failed = job->sets};
    job->end_set = 0;
    wm_ensemble_begin_batch(ensemble, sets);
    return WM_OK;
}

bool wm_ensemble_is_done(const wm_ensemble *ensemble)
{
    const wm_ode_counters *counters = &ensemble->counters;
    return counters->finished == ensemble->job.end_set ||
           (ensemble->job.stops_at_failure && counters->first_failed < ensemble->earliest_set);
}

wm_status wm_ensemble_advance(wm_run *run, wm_ensemble *ensemble, wm_error *err)
{
    wm_ode_counters *counters = &ensemble->counters;
    WM_TRY(wm_run_copy_in(run, ensemble->job.counters, counters, sizeof *counters, err));
    ensemble->begun_share = 0;
    ensemble->earliest_set = ensemble->job.end_set;
    WM_TRY(ensemble->ops->advance(run, ensemble, err));
    WM_TRY(wm_run_copy_out(run, counters, ensemble->job.counters, sizeof *counters, err));
    counters->next_set = WM_MIN(counters->next_set, ensemble->job.end_set);
    ensemble->earliest_set = WM_MIN(ensemble->earliest_set, counters->next_set);
    return WM_OK;
}

void wm_ensemble_note_set(wm_ensemble *ensemble, double set, double time)
{
    ensemble->begun_share += (time - ensemble->job.t_start) / (ensemble->job.t_end - ensemble->job.t_start);
    ensemble->earliest_set = WM_MIN(ensemble->earliest_set, (size_t)set);
}

void wm_ode_describe_failure(const wm_ode_plan *plan, wm_ode_failure failure, char *text, size_t room)
{
    static const char *const causes[][2] = {
        [WM_ODE_BAD_VALUE] = {"", " is infinite or not a number"},
        [WM_ODE_BAD_SLOPE] = {"the rate of change of ", " is infinite or not a number"},
        [WM_ODE_BAD_OUTPUT] = {"the output ", " is infinite or not a number"},
        [WM_ODE_BLOWS_UP] = {"", " grows without bound"},
        [WM_ODE_STUCK] = {"", " changes too abruptly for any step to follow"},
        [WM_ODE_UNSETTLED] = {"the events never settle", ""},
        [WM_ODE_OUT_OF_STEPS] = {"it has taken too many steps", ""},
    };
    const wm_texts names = failure.cause == WM_ODE_BAD_OUTPUT ? plan->output_names : plan->variable_names;
    const char *const *words = causes[failure.cause];
    snprintf(text, room, "cannot go on at time %.9g, where %s%.60s%s", failure.time, words[0],
             *words[1] ? names.items[failure.culprit] : "", words[1]);
}

void wm_ensemble_list_state(wm_ensemble *ensemble, wm_state_pass *pass)
{
    WM_STATE_VALUE(pass, ensemble->job.first_set);
    WM_STATE_VALUE(pass, ensemble->job.end_set);
    WM_STATE_VALUE(pass, ensemble->counters);
    WM_STATE_VALUE(pass, ensemble->earliest_set);
    if (ensemble->counters.failed > 0)
        wm_state_memory(pass, ensemble->job.failures, ensemble->counters.next_set * sizeof(wm_ode_failure));
    ensemble->ops->list_state(ensemble, pass);
}
