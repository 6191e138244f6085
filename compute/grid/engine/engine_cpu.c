/* The engine on the CPU: a pass is a parallel loop over tiles. */
#include "compute/grid/engine/tile.h"

static const double CYCLE_S = 3e-10;

/* A thread takes short tiles in runs of about this long, so that it can fetch each one's cells during the one before.
 */
static const double TASK_S = 300e-6;

typedef struct {
    wm_tile_pass pass;
    size_t tiles, together; /* how many there are, and how many make a task */
    int threads;
    char *scratch;
    size_t scratch_bytes; /* of each thread */
} cpu_engine;

/* The threads that are worth using depend on a pass's work, and the tiles on the threads. */
static wm_tiling choose_tiling(const wm_engine *engine)
{
    wm_tiling_need need = {engine->program, &engine->pass.domain, wm_row_trip_bytes(engine->run, engine->program),
                           engine->most_depth, 1};
    const wm_tiling alone = wm_tiling_choose(need);
    const int worthwhile = wm_run_threads(engine->run, alone.cycles * alone.depth * CYCLE_S);
    need.threads = WM_MIN(worthwhile, wm_tiling_most_threads(need.domain));
    return need.threads > 1 ? wm_tiling_choose(need) : alone;
}

static wm_status open_pools(wm_engine *engine, wm_tile_pass *pass, wm_error *err)
{
    const size_t bytes = wm_row_pool_bytes(engine->program);
    const size_t count = engine->program->code->uniforms > 0 ? (size_t)engine->most_depth : 1;
    WM_TRY_ALLOC(&engine->run->arena, pass->pools, count * bytes, err);
    for (size_t i = 0; i < count; i++)
        wm_row_pool_fill(engine->program, pass->pools + i * bytes);
    pass->pool_stride = count > 1 ? bytes : 0;
    return WM_OK;
}

static wm_status open_engine(wm_engine *engine, wm_error *err)
{
    wm_run *run = engine->run;
    const wm_tiling tiling = choose_tiling(engine);
    cpu_engine *cpu;
    WM_TRY_ALLOC(&run->arena, cpu, 1, err);
    *cpu = (cpu_engine){{engine,
                         tiling,
                         {engine->program, tiling.pitch_bytes, tiling.plane_bytes, tiling.fetched_lines},
                         WM_SIMD_PICK(run->simd, wm_row_levels)},
                        (size_t)tiling.counts[WM_Z] * (size_t)tiling.counts[WM_Y] * (size_t)tiling.counts[WM_X]};
    engine->device = cpu;
    engine->most_depth = tiling.depth;
    cpu->threads = WM_MIN(run->max_threads, wm_tiling_most_threads(&engine->pass.domain));
    cpu->threads = (int)WM_MIN((size_t)cpu->threads, cpu->tiles);
    const double tile_s = tiling.cycles * tiling.depth * CYCLE_S / (double)cpu->tiles;
    cpu->together = (size_t)fmax(fmin(TASK_S / tile_s, (double)cpu->tiles / (4 * cpu->threads)), 1);
    cpu->scratch_bytes = wm_tiling_scratch_bytes(&tiling) + wm_row_frame_bytes(engine->program);
    if (!(cpu->scratch = wm_arena_zeros(&run->arena, (size_t)cpu->threads, cpu->scratch_bytes, err)))
        return WM_UNAVAILABLE;
    WM_TRY(open_pools(engine, &cpu->pass, err));
    return wm_row_code_open(&cpu->pass.rows, run, err);
}

static void take_tiles(void *context, size_t task, int thread)
{
    const cpu_engine *cpu = context;
    wm_tiles_take(&cpu->pass, task * cpu->together, WM_MIN((task + 1) * cpu->together, cpu->tiles),
                  cpu->scratch + (size_t)thread * cpu->scratch_bytes);
}

static wm_status take(wm_engine *engine, const double *uniforms, wm_error *err)
{
    cpu_engine *cpu = engine->device;
    const size_t count = engine->program->code->uniforms, depth = (size_t)engine->pass.depth;
    for (size_t step = 0; count > 0 && step < depth; step++)
        wm_row_pool_set(engine->program, cpu->pass.pools + step * cpu->pass.pool_stride, uniforms + step * count,
                        count);
    const double work_s = cpu->pass.tiling.cycles * (double)depth * CYCLE_S;
    return wm_run_loop(engine->run, cpu->threads,
                       (wm_loop){take_tiles, cpu, WM_CEIL_DIV(cpu->tiles, cpu->together), work_s}, err);
}

const wm_engine_ops wm_engine_cpu = {open_engine, take};
