/* The explicit integrator on the GPU: one cooperative kernel takes a whole slice of steps, step control included. There
 * is one grid sync per stage, after which each block adds up all chunks' sums for itself. So every block makes the same
 * decisions from the same bits, in a copy of the control that it keeps in shared memory. */
#include "compute/problems/aggregation/chain.cuh"

extern "C" {
#include "compute/problems/aggregation/control.h"
}

namespace
{

struct slice {
    wm_integration job;
    chain_chunks chunks;
    wm_chain_sums *sums; /* two sets, for odd and even stages */
    wm_step_measures *measures;
    wm_control control, *control_after;
    int64_t attempts;
};

/* A weighted sum of slopes, with the addresses and weights in registers. */
class slope_sum
{
  public:
    __device__ __forceinline__ slope_sum(const wm_integration &job, const wm_control &c, const wm_weights &given)
    {
        WM_UNROLL
        for (int i = 0; i < WM_STAGES; i++) {
            weights[i] = i < given.count ? given.of[i] : 0;
            slopes[i] = wm_slope_of(&job, &c, i);
        }
    }

    __device__ __forceinline__ double at(int index) const
    {
        double sum = 0;
        WM_UNROLL
        for (int i = 0; i < WM_STAGES; i++)
            sum += weights[i] != 0 ? weights[i] * slopes[i][index] : 0;
        return sum;
    }

  private:
    double weights[WM_STAGES];
    const double *slopes[WM_STAGES];
};

template <typename Visit>
__device__ __forceinline__ void for_own_chunks(const slice &s, Visit visit)
{
    for (int chunk = static_cast<int>(blockIdx.x); chunk < s.chunks.count; chunk += static_cast<int>(gridDim.x))
        visit(chunk);
}

__device__ __forceinline__ void take_stage(const slice &s, wm_control &c, int stage)
{
    const slope_sum change(s.job, c, wm_stage_weights(stage, c.h));
    const double *base = wm_state_of(&s.job, &c);
    double *state = wm_stage_state_of(&s.job, &c, stage);
    wm_chain_sums *sums = s.sums + static_cast<size_t>(stage % 2) * s.chunks.count;
    for_own_chunks(s, [&](int chunk) {
        s.chunks.sum(chunk, sums, [&](int index) { return state[index] = base[index] + change.at(index); });
    });
    wm_grid_sync();
    for_own_chunks(s, [&](int chunk) {
        const wm_flux flux = s.chunks.rates(chunk, s.job.kinetics, state, sums, wm_slope_of(&s.job, &c, stage));
        if (threadIdx.x == 0)
            wm_control_note(&c, stage, &flux);
    });
}

__device__ __forceinline__ wm_step_measures measure_step(const slice &s, const wm_control &c)
{
    const slope_sum error(s.job, c, wm_error_weights(c.h));
    const double *next = wm_stage_state_of(&s.job, &c, 0);
    const int edge = wm_edge_index(&s.job.kinetics);
    for_own_chunks(s, [&](int chunk) {
        double own[3] = {0, 0, 0};
        s.chunks.for_elements(chunk, [&](int index) {
            const double size = index > 0 ? fabs(error.at(index)) : 0;
            own[0] += size;
            own[1] += (index + 1) * size;
            own[2] += index >= edge ? (index + 1) * next[index] : 0;
        });
        wm_block_sum<CHAIN_THREADS>(own);
        if (threadIdx.x == 0)
            s.measures[chunk] = {{own[0], own[1]}, own[2]};
    });
    wm_grid_sync();

    double all[3] = {0, 0, 0};
    for (int chunk = static_cast<int>(threadIdx.x); chunk < s.chunks.count; chunk += CHAIN_THREADS) {
        all[0] += s.measures[chunk].error.growing;
        all[1] += s.measures[chunk].error.mass;
        all[2] += s.measures[chunk].edge_mass;
    }
    wm_block_sum<CHAIN_THREADS>(all);
    return {{all[0], all[1]}, all[2]};
}

__device__ __forceinline__ void write_samples(const slice &s, const wm_control &c)
{
    const int thread = static_cast<int>(blockIdx.x * CHAIN_THREADS + threadIdx.x);
    for (int sample = c.sampled + thread; sample < c.reached; sample += static_cast<int>(gridDim.x) * CHAIN_THREADS)
        wm_control_write_sample(&s.job, &c, sample);

    const double *base = wm_state_of(&s.job, &c);
    for (int sample = WM_MAX(c.sampled, s.job.first_kept); sample < c.reached; sample++) {
        const slope_sum change(s.job, c, wm_control_sample_weights(&s.job, &c, sample));
        double *row = s.job.distributions + static_cast<size_t>(sample - s.job.first_kept) * s.chunks.lengths;
        for_own_chunks(s, [&](int chunk) {
            s.chunks.for_elements(chunk, [&](int index) {
                const double value = base[index] + change.at(index);
                row[index] = value < 0 ? 0 : value;
            });
        });
    }
}

__global__ void __launch_bounds__(CHAIN_THREADS, 2) integrate(const __grid_constant__ slice s)
{
    __shared__ wm_control c;
    __shared__ bool stands;
    if (threadIdx.x == 0)
        c = s.control;
    __syncthreads();

    for (int64_t attempt = 0; attempt < s.attempts && !c.done; attempt++) {
        for (int stage = wm_control_first_stage(&c); stage <= wm_control_last_stage(&c); stage++)
            take_stage(s, c, stage);
        const wm_step_measures measures = measure_step(s, c);
        if (threadIdx.x == 0)
            stands = wm_control_judge(&s.job, &c, measures);
        __syncthreads();
        if (!stands)
            continue;
        write_samples(s, c);
        __syncthreads();
        if (threadIdx.x == 0)
            wm_control_commit(&s.job, &c);
        __syncthreads();
    }
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *s.control_after = c;
}

wm_status open_integrator(wm_run *run, const wm_integration *job, void **work, wm_error *err)
{
    const chain_chunks chunks(job->kinetics.lengths);
    const slice args = {*job,
                        chunks,
                        static_cast<wm_chain_sums *>(wm_run_alloc(run, chunks.count, 2 * sizeof(wm_chain_sums), err)),
                        static_cast<wm_step_measures *>(wm_run_alloc(run, chunks.count, sizeof(wm_step_measures), err)),
                        {},
                        static_cast<wm_control *>(wm_run_alloc(run, 1, sizeof(wm_control), err)),
                        0};
    *work = wm_arena_alloc(&run->arena, 1, sizeof args, err);
    if (!*work || !args.sums || !args.measures || !args.control_after)
        return err->status;
    *static_cast<slice *>(*work) = args;
    return WM_OK;
}

wm_status advance(wm_run *run, void *work, wm_control *control, int64_t attempts, wm_error *err)
{
    slice &args = *static_cast<slice *>(work);
    args.control = *control;
    args.attempts = attempts;
    WM_TRY(wm_launch_cooperative(run, integrate, {static_cast<size_t>(args.chunks.count), CHAIN_THREADS}, args, err));
    return wm_run_fetch(run, control, args.control_after, sizeof *control, err);
}

} // namespace

const wm_integrator wm_integrator_cuda = {open_integrator, advance, 32};
