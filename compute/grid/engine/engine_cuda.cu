/* The engine on a GPU. A program gets a generated kernel if one is in the cache, or if its work would repay compiling
 * one. Otherwise it is interpreted, a step to a launch. Both give the same bits. */
#include "compute/formula/code/interpreter.cuh"
#include "compute/grid/engine/wavefront.cuh"

extern "C" {
#include "compute/grid/engine/engine.h"
#include "compute/grid/engine/kernel_source.h"
#include "compute/run/kernel.h"
}

namespace
{

/* On an H100, for each instruction and tap: the interpreter's time for a cell, and the least that it takes. */
constexpr double INTERPRETED_CELL_S = 3e-12, INTERPRETED_PASS_S = 1e-6, GENERATED_SPEEDUP = 10;

/* A program is compiled if interpreting would take this long, which is about half of what compiling does. The next job
 * like it gains too. */
constexpr double WORTH_COMPILING_S = 0.15;

struct interpreted_launch {
    wm_direct_launch direct;
    wm_result_counts counts;
    const wm_instruction *instructions;
    const wm_tap *taps;
    const wm_cell_source *sources;
    double *pool;
    double *frames; /* slots by threads */
    uint32_t named_slots;
};

template <typename Real>
__device__ __forceinline__ double read_tap(const interpreted_launch &in, wm_tap tap, int z, int y, int x)
{
    const wm_axis *axes = in.direct.pass.domain.axes;
    return wm_read_tap<Real>(
        in.direct.pass, in.sources[tap.source], wm_tap{}, wm_axis_view<0>(axes[WM_Z], z + tap.offset[WM_Z], -1),
        wm_axis_view<0>(axes[WM_Y], y + tap.offset[WM_Y], -1), wm_axis_view<0>(axes[WM_X], x + tap.offset[WM_X], -1));
}

/* A value is a double that has been rounded to the program's type. */
template <typename Real, typename Give>
__device__ __forceinline__ void interpret_cell(const interpreted_launch &in, int z, int y, int x, Give give)
{
    double *frame = in.frames + wm_thread_index();
    const size_t stride = wm_thread_count();
    const auto results = static_cast<uint32_t>(in.counts.stored + in.counts.totals);
    for (const wm_instruction *at = in.instructions; at->op != WM_OP_RETURN; at++) {
        double a = 0, b = 0, c = 0;
        for (int k = wm_op_operands(static_cast<int>(at->op)); k-- > 0;) {
            const uint32_t place = at->operands[k];
            c = b;
            b = a;
            a = place & WM_POOLED         ? in.pool[place - WM_POOLED]
                : place >= in.named_slots ? frame[(place - in.named_slots) * stride]
                                          : read_tap<Real>(in, in.taps[place - results], z, y, x);
        }
        const auto value = static_cast<Real>(wm_interpret_op(at->op, a, b, c));
        if (at->result < results)
            give(static_cast<int>(at->result), value);
        else
            frame[(at->result - in.named_slots) * stride] = value;
    }
}

/* The latency of the frames bounds it. */
template <typename Real>
__global__ void __launch_bounds__(WM_DIRECT_THREADS) interpret_cells(const __grid_constant__ interpreted_launch in)
{
    wm_take_pieces<Real, WM_MOST_GRIDS>(in.direct, in.counts, [&in](int z, int y) {
        return [&in, z, y](int x, auto give) { interpret_cell<Real>(in, z, y, x, give); };
    });
}

struct gpu_engine {
    wm_gpu_plan plan;
    const void *generated; /* or null */
    bool may_compile;
    double pass_s, spent_s;         /* of interpreting, by the estimate */
    interpreted_launch interpreted; /* its tables are made when first needed */
};

wm_status find_kernel(wm_engine *engine, bool compiles, wm_error *err)
{
    auto *gpu = static_cast<gpu_engine *>(engine->device);
    wm_buffer source = {};
    wm_engine_write_kernel(&source, engine->program, gpu->plan);
    const wm_status status = wm_run_find_kernel(engine->run, &source, compiles, &gpu->generated, err);
    gpu->may_compile = !compiles && !gpu->generated;
    return status;
}

wm_status open_engine(wm_engine *engine, wm_error *err)
{
    wm_run *run = engine->run;
    const wm_cell_program *program = engine->program;
    auto *gpu = static_cast<gpu_engine *>(wm_arena_zeros(&run->arena, 1, sizeof(gpu_engine), err));
    if (!gpu)
        return WM_UNAVAILABLE;
    engine->device = gpu;
    const auto cells = static_cast<double>(wm_domain_cells(&engine->pass.domain));
    gpu->pass_s =
        (wm_code_length(program->code, 0) + program->tap_count) * (cells * INTERPRETED_CELL_S + INTERPRETED_PASS_S);
    if (run->compiling != WM_COMPILE_NEVER && wm_gpu_can_generate(program) && wm_generated_is_possible()) {
        gpu->plan = wm_gpu_plan_of(program, &engine->pass.domain, engine->most_depth);
        WM_TRY(find_kernel(
            engine, run->compiling == WM_COMPILE_ALWAYS || gpu->pass_s * engine->steps > WORTH_COMPILING_S, err));
    }
    if (!gpu->generated)
        gpu->plan = {1};
    engine->most_depth = gpu->plan.depth;
    return WM_OK;
}

wm_status open_interpreter(const wm_engine *engine, interpreted_launch *in, wm_error *err)
{
    wm_run *run = engine->run;
    const wm_cell_program *program = engine->program;
    const wm_code *code = program->code;
    const size_t threads = wm_gpu_interpreting_threads(program, &engine->pass.domain);
    in->counts = {program->stored, program->totals, program->are_greatest};
    in->named_slots = code->named_slots;
    const bool has_tables =
        wm_put_table(run, &(in->instructions = wm_code_program(code, 0)), wm_code_length(code, 0), err) &&
        wm_put_table(run, &(in->taps = program->taps), program->tap_count, err) &&
        wm_put_table(run, &(in->sources = program->sources), program->source_count, err);
    if (!has_tables)
        return err->status;
    WM_TRY_RUN_ALLOC(run, in->pool, WM_ITEM_COUNT(double, code->pool) + 1, err);
    WM_TRY_RUN_ALLOC(run, in->frames, threads * (code->slots - code->named_slots + 1), err);
    return code->pool.size > 0 ? wm_run_copy_in(run, in->pool, code->pool.data, code->pool.size, err) : WM_OK;
}

wm_status interpret(const wm_engine *engine, const wm_direct_launch &direct, const double *uniforms, wm_error *err)
{
    const wm_cell_program *program = engine->program;
    interpreted_launch &in = static_cast<gpu_engine *>(engine->device)->interpreted;
    if (!in.frames)
        WM_TRY(open_interpreter(engine, &in, err));
    if (program->code->uniforms > 0 && direct.first_piece == 0)
        WM_TRY(wm_run_copy_in(engine->run, in.pool, uniforms, program->code->uniforms * sizeof(double), err));
    in.direct = direct;
    const size_t blocks = wm_gpu_interpreting_threads(program, &direct.pass.domain) / WM_DIRECT_THREADS;
    return wm_launch(engine->run->stream, program->is_single ? interpret_cells<float> : interpret_cells<double>,
                     {blocks, WM_DIRECT_THREADS}, in, err);
}

template <typename Real, typename Launch>
wm_status start_with_pool(const wm_engine *engine, const Launch &launch, size_t blocks, int threads,
                          const double *uniforms, wm_error *err)
{
    const wm_code *code = engine->program->code;
    wm_with_pool<Launch, Real> arguments = {launch, {}};
    static_assert(sizeof arguments <= 4096);
    const size_t count = WM_MIN(WM_ITEM_COUNT(double, code->pool), WM_COUNT(arguments.pool));
    for (size_t step = 0; step < static_cast<size_t>(code->uniforms > 0 ? launch.pass.depth : 1); step++)
        for (size_t i = 0; i < count; i++)
            arguments.pool[step * count + i] = static_cast<Real>(
                i < code->uniforms ? uniforms[step * code->uniforms + i] : WM_ITEMS(double, code->pool)[i]);
    return wm_generated_start(engine->run->stream, static_cast<gpu_engine *>(engine->device)->generated,
                              static_cast<unsigned>(WM_MIN(blocks, size_t{1} << 20)), threads, &arguments, err);
}

template <typename Launch>
wm_status start_generated(const wm_engine *engine, const Launch &launch, size_t blocks, int threads,
                          const double *uniforms, wm_error *err)
{
    return (engine->program->is_single
                ? start_with_pool<float, Launch>
                : start_with_pool<double, Launch>)(engine, launch, blocks, threads, uniforms, err);
}

/* A long pass is cut into launches of about a slice each. */
wm_status take_direct(wm_engine *engine, const double *uniforms, wm_error *err)
{
    wm_run *run = engine->run;
    const auto *gpu = static_cast<gpu_engine *>(engine->device);
    const wm_domain *domain = &engine->pass.domain;
    wm_direct_launch launch = {engine->pass, 0, 0,
                               engine->program->totals > 0 ? int{WM_SEGMENT_CELLS} : int{WM_PIECE_CELLS}};
    const long long pieces =
        wm_domain_rows(domain) * WM_CEIL_DIV(wm_axis_cells(&domain->axes[WM_X]), launch.piece_cells);
    const double slices = ceil(gpu->pass_s / (gpu->generated ? GENERATED_SPEEDUP : 1) / wm_run_slice_s(run));
    const auto together = static_cast<long long>(fmax(ceil(static_cast<double>(pieces) / slices), 1024));
    for (; launch.first_piece < pieces; launch.first_piece = launch.end_piece) {
        if (launch.first_piece > 0) {
            WM_TRY(wm_stream_wait(run->stream, err));
            WM_TRY(wm_run_yield(run, err));
        }
        launch.end_piece = WM_MIN(launch.first_piece + together, pieces);
        const auto threads = static_cast<size_t>(launch.end_piece - launch.first_piece) * WM_WARP;
        WM_TRY(gpu->generated ? start_generated(engine, launch, WM_CEIL_DIV(threads, WM_DIRECT_THREADS),
                                                WM_DIRECT_THREADS, uniforms, err)
                              : interpret(engine, launch, uniforms, err));
    }
    return WM_OK;
}

/* The length of tile that ends soonest. A short one spends more of its rounds filling and emptying its windows, and
 * long ones may leave multiprocessors idle. */
int choose_length(int length, long long tiles_across, int idle_rounds, long long resident)
{
    constexpr int MOST_WAVES = 6;
    int best = length;
    long long least = INT64_MAX;
    for (long long waves = 1; waves <= MOST_WAVES; waves++) {
        const long long cuts = WM_MAX(waves * resident / tiles_across, 1), side = WM_CEIL_DIV(length, cuts);
        const long long rounds = WM_CEIL_DIV(tiles_across * WM_CEIL_DIV(length, side), resident) * (side + idle_rounds);
        best = rounds < least ? static_cast<int>(side) : best;
        least = WM_MIN(least, rounds);
    }
    return best;
}

wm_status take_wavefront(wm_engine *engine, const double *uniforms, wm_error *err)
{
    const wm_gpu_plan plan = static_cast<gpu_engine *>(engine->device)->plan;
    const int *reach = engine->program->reach, depth = engine->pass.depth;
    const wm_axis *axes = engine->pass.domain.axes;
    wm_wavefront_launch launch = {
        engine->pass, {0, plan.height - 2 * depth * reach[WM_Y], plan.width - 2 * depth * reach[WM_X]}, {}};
    for (int axis = WM_Y; axis <= WM_X; axis++)
        launch.counts[axis] = WM_CEIL_DIV(wm_axis_cells(&axes[axis]), launch.sides[axis]);
    const long long across = static_cast<long long>(launch.counts[WM_Y]) * launch.counts[WM_X];
    launch.sides[WM_Z] = choose_length(wm_axis_cells(&axes[WM_Z]), across, depth * (2 * reach[WM_Z] + 1),
                                       wm_stream_share(engine->run->stream, plan.resident));
    launch.counts[WM_Z] = WM_CEIL_DIV(wm_axis_cells(&axes[WM_Z]), launch.sides[WM_Z]);
    return start_generated(engine, launch, static_cast<size_t>(across * launch.counts[WM_Z]), plan.height * plan.width,
                           uniforms, err);
}

wm_status take(wm_engine *engine, const double *uniforms, wm_error *err)
{
    auto *gpu = static_cast<gpu_engine *>(engine->device);
    gpu->spent_s += gpu->pass_s;
    if (gpu->may_compile && gpu->spent_s > 2 * WORTH_COMPILING_S) /* it has taken more steps than was expected */
        WM_TRY(find_kernel(engine, true, err));
    return gpu->plan.depth > 1 ? take_wavefront(engine, uniforms, err) : take_direct(engine, uniforms, err);
}

} // namespace

const wm_engine_ops wm_engine_cuda = {open_engine, take};
