#include "compute/core/cost.h"

#include <math.h>

const wm_gpu_speed wm_reference_gpu = {.multiprocessors = 132, .float64_lanes = 64, .bytes_per_s = 3.35e12};

/* What any job pays on a GPU, for its allocations, its first launch and its last wait. */
static const double GPU_JOB_S = 1e-3;

/* Copies pass through pinned memory, so they go at the pace of the host's threads until those fill the bus. */
static const double BUS_BYTES_PER_S = 11e9, THREAD_BYTES_PER_S = 3e9;

/* Amdahl's law. */
static double time_on_cpu_s(const wm_cost *cost, int threads)
{
    const double serial = 1 / fmax(cost->cpu_speedup, 1);
    return cost->cpu_s * (serial + (1 - serial) / threads);
}

/* A kernel slows only once a unit that it uses is the bottleneck. One that keeps a tenth of the H100's float64 units
 * busy needs 6.4 lanes, so where a multiprocessor has 2 it takes 3.2 times as long. */
static double time_on_gpu_s(const wm_cost *cost, wm_gpu_speed gpu, int threads)
{
    const wm_gpu_cost *c = &cost->gpu;
    const wm_gpu_speed *h100 = &wm_reference_gpu;
    const double slower_each = fmax(c->float64_share * h100->float64_lanes / gpu.float64_lanes, 1);
    const double slower_all = fmax(slower_each * h100->multiprocessors / gpu.multiprocessors,
                                   c->memory_share * h100->bytes_per_s / gpu.bytes_per_s);
    const double copy_s =
        (cost->stored_bytes + cost->referred_bytes) / fmin(threads * THREAD_BYTES_PER_S, BUS_BYTES_PER_S);
    return GPU_JOB_S + copy_s + c->fixed_s + c->span_s * slower_each + c->work_s * slower_all;
}

double wm_cost_scratch_bytes(double thread_bytes, double tasks)
{
    return thread_bytes * fmin(ceil(tasks), WM_MOST_SCRATCH_THREADS);
}

double wm_cost_copy_s(double bytes)
{
    return bytes / BUS_BYTES_PER_S;
}

bool wm_cost_favours_gpu(const wm_cost *cost, wm_gpu_speed gpu, int threads)
{
    return time_on_gpu_s(cost, gpu, threads) < time_on_cpu_s(cost, threads);
}
