/* An ensemble on a GPU. It begins in the interpreter, and goes over to a generated kernel if what is left would repay
 * compiling one. Both give the same bits, and keep a lane's slots in the same place between launches. */
#include "compute/formula/code/interpreter.cuh"
#include "compute/integrator/kernel.cuh"

extern "C" {
#include "compute/integrator/ensemble.h"
#include "compute/integrator/kernel_source.h"
#include "compute/integrator/sparse_lu.h"
#include "compute/run/kernel.h"
}

namespace
{

/* Operations in a lane's first launch, and the most that a kernel is generated for. */
constexpr double FIRST_OPERATIONS = 2e4, MOST_GENERATED_INSTRUCTIONS = 25000;

/* A job is compiled once it has this share of the time that compiling takes still to run. The next one like it gains
 * too. */
constexpr double WORTH_COMPILING = 0.5;

struct interpreted_launch {
    wm_ode_launch launch;
    wm_ode_layout layout;
    wm_gpu_code code;
    wm_lu_pattern lu;
    double *frames; /* slots by threads */
    unsigned threads;
};

/* Not inlined, since a lane comes here from ten places. */
__device__ __attribute__((noinline)) void interpret(const interpreted_launch &in, int number, double *frame)
{
    const size_t stride = in.threads;
    wm_interpret(in.code, number, frame, stride, [&](uint32_t routine) {
#define ENTRY(e) frame[(in.layout.matrix + (e)) * stride]
#define ITEM(row) frame[(in.layout.vector + (row)) * stride]
        WM_LU_ROUTINE(routine, &in.lu, ENTRY, ITEM, 0)
    });
}

/* A thread takes several lanes in turn if there is not memory for a whole frame for each. */
__global__ void __launch_bounds__(WM_ENSEMBLE_BLOCK) interpret_lanes(const __grid_constant__ interpreted_launch in)
{
    const unsigned thread = wm_thread_index();
    const wm_ode_lane lane = {in.frames + thread, in.threads, &in.layout, &in.launch.job};
    for (unsigned first = 0; first < in.launch.lanes; first += in.threads)
        wm_advance_lane(in.launch, thread < in.threads ? first + thread : in.launch.lanes, lane,
                        [&](int number) { interpret(in, number, lane.frame); });
}

struct device_state {
    interpreted_launch interpreted; /* its tables and frames are made when first needed */
    size_t frame_slots;
    const void *generated; /* or null */
    bool may_compile;
    wm_pacer pacer;
    double *heads;                          /* on the host: the first slots of every lane */
    double began_s, began_sets, last_share; /* for the pace */
};

constexpr int HEAD_SLOTS = WM_AT_TIME + 1;

wm_status open_interpreter(wm_run *run, const wm_ensemble *ensemble, interpreted_launch *in, wm_error *err)
{
    const wm_code *code = ensemble->plan->code;
    in->layout = ensemble->plan->layout;
    in->lu = ensemble->plan->lu;
    in->code = {WM_ITEMS(wm_instruction, code->instructions), ensemble->pool, {}};
    memcpy(in->code.starts, code->starts, sizeof code->starts);
    const bool has_tables =
        wm_put_table(run, &in->code.instructions, WM_ITEM_COUNT(wm_instruction, code->instructions), err) &&
        wm_put_table(run, &in->code.pool, WM_ITEM_COUNT(double, code->pool), err) &&
        wm_put_table(run, &in->lu.row_starts, in->lu.size ? in->lu.size + 1 : 0, err) &&
        wm_put_table(run, &in->lu.diagonals, in->lu.size, err) &&
        wm_put_table(run, &in->lu.columns, in->lu.entries, err);
    return has_tables ? WM_OK : err->status;
}

wm_status find_kernel(wm_run *run, const wm_ensemble *ensemble, bool compiles, wm_error *err)
{
    auto *d = static_cast<device_state *>(ensemble->device);
    wm_buffer source = {};
    wm_ode_write_kernel(&source, ensemble->plan);
    const wm_status status = wm_run_find_kernel(run, &source, compiles, &d->generated, err);
    d->may_compile = !compiles && !d->generated;
    wm_pacer_skip(&d->pacer);
    return status;
}

wm_status open(wm_run *run, wm_ensemble *ensemble, size_t most_sets, wm_error *err)
{
    const wm_ode_plan *plan = ensemble->plan;
    const wm_ensemble_size size = wm_ensemble_size_of(plan, most_sets);
    auto *d = static_cast<device_state *>(wm_arena_zeros(&run->arena, 1, sizeof(device_state), err));
    if (!d)
        return WM_UNAVAILABLE;
    ensemble->device = d;
    wm_ode_launch &launch = d->interpreted.launch;
    launch.lanes = static_cast<unsigned>(size.gpu_lanes);
    launch.kept = static_cast<double *>(wm_run_zeros(run, size.gpu_lanes * plan->layout.scratch, sizeof(double), err));
    d->heads = static_cast<double *>(wm_arena_alloc(&run->arena, size.gpu_lanes * HEAD_SLOTS, sizeof(double), err));
    if (!launch.kept || !d->heads)
        return err->status;
    d->interpreted.threads = static_cast<unsigned>(size.gpu_frames);
    d->frame_slots = size.gpu_frame_slots;
    d->pacer = wm_run_pacer(run, 1);
    d->pacer.size = 1 + static_cast<int64_t>(FIRST_OPERATIONS / plan->step_operations);
    d->began_s = -1;
    const bool is_small =
        !plan->is_large && WM_ITEM_COUNT(wm_instruction, plan->code->instructions) <= MOST_GENERATED_INSTRUCTIONS;
    if (!is_small || run->compiling == WM_COMPILE_NEVER || !wm_generated_is_possible())
        return WM_OK;
    return find_kernel(run, ensemble, run->compiling == WM_COMPILE_ALWAYS, err);
}

/* By the pace so far. */
bool is_worth_compiling(const wm_run *run, const wm_ensemble *ensemble)
{
    auto *d = static_cast<device_state *>(ensemble->device);
    const double now_s = wm_run_elapsed_s(run),
                 sets = ensemble->finished_before + static_cast<double>(ensemble->counters.finished) + d->last_share;
    if (d->began_s < 0) {
        d->began_s = now_s;
        d->began_sets = sets;
    }
    const double spent_s = now_s - d->began_s, left = ensemble->expected_sets - sets;
    return spent_s > wm_run_slice_s(run) &&
           spent_s * left > WORTH_COMPILING * wm_ensemble_compiling_s(ensemble->plan) * (sets - d->began_sets);
}

wm_status launch_lanes(wm_run *run, const wm_ensemble *ensemble, wm_error *err)
{
    auto *d = static_cast<device_state *>(ensemble->device);
    interpreted_launch &in = d->interpreted;
    in.launch.job = ensemble->job;
    in.launch.steps = static_cast<int>(WM_MIN(d->pacer.size, INT32_MAX / 2));
    if (!in.frames && (!d->generated || wm_ensemble_spills(ensemble->plan))) {
        in.frames = static_cast<double *>(wm_run_zeros(run, d->frame_slots, sizeof(double), err));
        if (!in.frames)
            return err->status;
    }
    if (!d->generated) {
        if (!in.code.instructions)
            WM_TRY(open_interpreter(run, ensemble, &in, err));
        return wm_launch(run->stream, interpret_lanes, {WM_CEIL_DIV(in.threads, WM_ENSEMBLE_BLOCK), WM_ENSEMBLE_BLOCK},
                         in, err);
    }
    wm_generated_launch<WM_KERNEL_POOL> arguments = {in.launch, in.frames, {}};
    static_assert(sizeof arguments <= 4096);
    memcpy(arguments.pool, ensemble->pool, WM_MIN(ensemble->plan->code->pool.size, sizeof arguments.pool));
    const unsigned threads = wm_ode_kernel_threads(ensemble->plan);
    return wm_generated_start(run->stream, d->generated, WM_CEIL_DIV(in.launch.lanes, threads), threads, &arguments,
                              err);
}

wm_status advance(wm_run *run, wm_ensemble *ensemble, wm_error *err)
{
    auto *d = static_cast<device_state *>(ensemble->device);
    if (d->may_compile && is_worth_compiling(run, ensemble))
        WM_TRY(find_kernel(run, ensemble, true, err));
    wm_pacer_skip(&d->pacer);
    WM_TRY(launch_lanes(run, ensemble, err));
    const size_t lanes = d->interpreted.launch.lanes;
    WM_TRY(wm_run_copy_out(run, d->heads, d->interpreted.launch.kept, lanes * HEAD_SLOTS * sizeof(double), err));
    bool is_busy = false;
    for (size_t lane = 0; lane < lanes; lane++) {
        if (d->heads[WM_AT_WANT * lanes + lane] == WM_ODE_IDLE)
            continue;
        wm_ensemble_note_set(ensemble, d->heads[WM_AT_SET * lanes + lane], d->heads[WM_AT_TIME * lanes + lane]);
        is_busy = true;
    }
    d->last_share = ensemble->begun_share;
    if (is_busy) /* else the launch ran out of sets, which says nothing of the pace */
        wm_pacer_next(&d->pacer);
    return WM_OK;
}

void list_state(wm_ensemble *ensemble, wm_state_pass *pass)
{
    const wm_ode_launch &launch = static_cast<device_state *>(ensemble->device)->interpreted.launch;
    wm_state_memory(pass, launch.kept, size_t{launch.lanes} * ensemble->plan->layout.scratch * sizeof(double));
}

} // namespace

const wm_ensemble_ops wm_ensemble_cuda = {open, advance, list_state};
