/* A sweep on the GPU. One kernel takes a whole slice, step control included. Each block integrates a set, and draws
 * another when that ends; sets that are too long and too few for that take the whole cooperative grid in turn. Memory
 * bounds a long set, and the latency of the scans a short one. */
#include "compute/problems/aggregation/team.cuh"

extern "C" {
#include "compute/problems/aggregation/integrator.h"
#include "compute/problems/aggregation/stepper.h"
}

#include <cstdlib>

namespace
{

/* A slice is measured in rows. Each piece of work also counts as this many, for its scans. */
constexpr int64_t OVERHEAD_ROWS = 32, LEAST_SLICE = 64 * OVERHEAD_ROWS;

/* The host reads the tally and the first control together. */
struct sweep_status {
    wm_sweep_tally tally;
    wm_control controls[1]; /* one for each slot */
};

struct slice {
    wm_sweep job;
    wm_slot_layout space;
    bool whole_grid;
    double *memory, *of_tiles;
    wm_sweep_tally *tally;
    wm_control *controls;
    int64_t rows;
};

struct integrator {
    slice args;
    wm_pacer pacer;
    int slots, tiles;
};

__device__ __forceinline__ void copy_control(wm_control *to, const wm_control *from)
{
    static_assert(sizeof(wm_control) % sizeof(uint64_t) == 0);
    for (unsigned word = threadIdx.x; word < sizeof(wm_control) / sizeof(uint64_t); word += blockDim.x)
        reinterpret_cast<uint64_t *>(to)[word] = from ? reinterpret_cast<const uint64_t *>(from)[word] : 0;
}

/* By one of the set's blocks. */
__device__ __forceinline__ void hand_in(const slice &s, const wm_control &c)
{
    if (threadIdx.x == 0 && c.phase == WM_OVERFLOWED)
        atomicMin(&s.tally->diverged, static_cast<unsigned long long>(c.set.index));
    if (threadIdx.x == 0 && c.phase == WM_PARKED)
        atomicAdd(&s.tally->parked, 1ULL);
    if (threadIdx.x == 0 && c.phase == WM_FINISHED) {
        wm_control_write_summary(&s.job, &c);
        atomicAdd(&s.tally->finished, 1ULL);
        atomicAdd(&s.tally->steps, static_cast<unsigned long long>(c.steps));
    }
    if (s.job.controls && (c.phase == WM_PARKED || c.phase == WM_FINISHED))
        copy_control(s.job.controls + c.place, &c);
}

/* Hands in the set, if there is one, and begins the next, if there is one. */
__device__ __forceinline__ void draw_set(const slice &s, const wm_team &team, wm_control &c)
{
    __shared__ unsigned long long drawn;
    __syncthreads();
    if (team.blocks.own == 0)
        hand_in(s, c);
    const unsigned long long before = c.drawn;
    WM_TEAM_DECIDE(drawn = s.whole_grid ? before : atomicAdd(&s.tally->drawn, 1ULL));
    const bool any = drawn < static_cast<unsigned long long>(s.job.count);
    copy_control(&c, any && s.job.controls ? s.job.controls + drawn : nullptr);
    WM_TEAM_DECIDE(if (any && !s.job.controls) wm_control_begin(&s.job, &c, s.job.sets + drawn); c.drawn = before + 1);
}

__global__ void __launch_bounds__(WM_TEAM_THREADS, 2) integrate(const __grid_constant__ slice s)
{
    __shared__ wm_control c;
    const size_t slot = s.whole_grid ? 0 : blockIdx.x;
    wm_team team = {&s.job, &s.space, s.memory + slot * s.space.size, &c, wm_blocks::of(s.whole_grid), s.of_tiles, 0};
    copy_control(&c, s.controls + slot);
    __syncthreads();

    const int tiles_at_first = WM_MAX(c.window.tiles, 1);
    for (int64_t rows = 0; rows < s.rows && c.window.tiles <= 2 * tiles_at_first;) {
        if (!wm_step_is_busy(&c))
            draw_set(s, team, c);
        if (c.phase == WM_IDLE)
            break;
        if (!wm_step_is_busy(&c))
            continue;
        const int own_rows = c.window.rows * WM_CEIL_DIV(c.window.tiles, team.blocks.count);
        rows += (OVERHEAD_ROWS + own_rows) * (c.phase == WM_STEPPING && c.set.kinetics.k_join > 0 ? 4 : 1);
        wm_step(&team);
    }
    team.blocks.sync();
    if (team.blocks.own == 0)
        copy_control(s.controls + slot, &c);
}

size_t status_bytes(int slots)
{
    return offsetof(sweep_status, controls) + slots * sizeof(wm_control);
}

wm_status open_integrator(wm_run *run, const wm_sweep *job, void **work, wm_error *err)
{
    const bool whole_grid = job->lengths / WM_WHOLE_GRID_FROM_LENGTHS >= job->slots;
    const int slots = whole_grid ? 1 : job->slots;
    auto *it = static_cast<integrator *>(*work = wm_arena_alloc(&run->arena, 1, sizeof(integrator), err));
    if (!it)
        return WM_UNAVAILABLE;

    const wm_slot_layout space = wm_slot_layout_of(wm_gpu_tiling(job->lengths, whole_grid), job->lengths, job->roots);
    auto *memory = static_cast<double *>(wm_run_alloc(run, slots, space.size * sizeof(double), err));
    auto *of_tiles =
        static_cast<double *>(wm_run_alloc(run, 2 * WM_TEAM_THREADS, WM_LARGEST_MAP * sizeof(double), err));
    auto *on_device = static_cast<sweep_status *>(wm_run_zeros(run, 1, status_bytes(slots), err));
    if (!memory || !of_tiles || !on_device)
        return err->status;
    wm_sweep_tally tally = {};
    tally.diverged = ~0ULL;
    WM_TRY(wm_run_copy_in(run, &on_device->tally, &tally, sizeof tally, err));
    *it = {{*job, space, whole_grid, memory, of_tiles, &on_device->tally, on_device->controls, 0},
           wm_run_pacer(run, LEAST_SLICE),
           slots,
           1};
    return WM_OK;
}

/* The grid is as large as the window needs, and a slice ends early if the window outgrows it. */
wm_status advance(wm_run *run, void *work, wm_sweep_tally *tally, wm_control *shown, wm_error *err)
{
    integrator &it = *static_cast<integrator *>(work);
    const wm_launch_shape shape = {static_cast<size_t>(it.args.whole_grid ? it.tiles : it.slots),
                                   it.args.space.tiling.pitch};
    it.args.rows = it.pacer.size;
    WM_TRY(it.args.whole_grid ? wm_launch_cooperative(run->stream, integrate, shape, it.args, err)
                              : wm_launch(run->stream, integrate, shape, it.args, err));
    sweep_status seen;
    WM_TRY(wm_run_copy_out(run, &seen, it.args.tally, sizeof seen, err));
    *tally = seen.tally;
    *shown = seen.controls[0];
    if (shown->window.tiles <= 2 * it.tiles) /* the time of a slice that ended early says nothing */
        wm_pacer_next(&it.pacer);
    else
        wm_pacer_skip(&it.pacer);
    it.tiles = WM_MAX(shown->window.tiles, 1);
    return WM_OK;
}

/* What each slot holds depends on its control, so the host reads them all. */
wm_status list_slots(void *work, wm_state_pass *pass, wm_error *err)
{
    integrator &it = *static_cast<integrator *>(work);
    WM_STATE_VALUE(pass, it.tiles);
    wm_state_memory(pass, it.args.tally, status_bytes(it.slots));
    auto *controls = static_cast<wm_control *>(std::malloc(it.slots * sizeof(wm_control)));
    const wm_status status =
        controls ? wm_run_copy_out(pass->run, controls, it.args.controls, it.slots * sizeof(wm_control), err)
                 : wm_fail_memory(err);
    for (int slot = 0; controls && status == WM_OK && slot < it.slots; slot++)
        wm_integrator_list_set(pass, &it.args.space, it.args.memory + slot * it.args.space.size, controls + slot);
    std::free(controls);
    return status;
}

} // namespace

const wm_integrator wm_integrator_cuda = {open_integrator, advance, list_slots};
