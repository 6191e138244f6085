/* Who holds how much memory. On the host, running jobs may take all of --max-memory and so may requests, but together
 * they get only a quarter more. So neither can shut the other out, and the sum has a bound. */
#include "server/jobs/state.h"
#include "server/sizes.h"

#include <math.h>

static const double TOGETHER = 1.25;

static bool host_has_room(const wm_jobs *jobs, double held_bytes, double more_bytes)
{
    const wm_device *cpu = wm_jobs_cpu(jobs);
    return held_bytes + more_bytes <= cpu->total_bytes &&
           cpu->used_bytes + jobs->lent_bytes + more_bytes <= TOGETHER * cpu->total_bytes;
}

/* A GPU's job needs some of the host too. */
bool wm_memory_fits(const wm_jobs *jobs, const wm_device *device, const wm_job *job)
{
    const wm_device *cpu = wm_jobs_cpu(jobs);
    return device->used_bytes + wm_job_bytes(job) <= device->room_bytes &&
           host_has_room(jobs, cpu->used_bytes, device == cpu ? wm_job_bytes(job) : job->row.cost.io_bytes);
}

static void account_bytes(wm_jobs *jobs, wm_device *device, const wm_job *job, int sign)
{
    wm_device *cpu = wm_jobs_cpu(jobs);
    device->used_bytes += sign * ceil(wm_job_bytes(job));
    device->peak_bytes = fmax(device->peak_bytes, device->used_bytes);
    if (device != cpu)
        cpu->used_bytes += sign * ceil(job->row.cost.io_bytes);
}

void wm_memory_account(wm_jobs *jobs, wm_device *device, const wm_job *job, int sign)
{
    account_bytes(jobs, device, job, sign);
    device->busy += sign;
    if (job->lane == WM_LANE_CPU)
        jobs->cpu_jobs += sign;
}

bool wm_memory_resize(wm_jobs *jobs, wm_device *device, wm_job *job, const wm_cost *wanted)
{
    const wm_cost held = job->row.cost;
    account_bytes(jobs, device, job, -1);
    wm_job_set_bytes(job, wanted);
    const bool fits = wm_memory_fits(jobs, device, job);
    if (!fits)
        wm_job_set_bytes(job, &held);
    account_bytes(jobs, device, job, 1);
    return fits;
}

wm_status wm_jobs_borrow(wm_jobs *jobs, double bytes, bool only_ask, wm_error *err)
{
    pthread_mutex_lock(&jobs->lock);
    const bool spared = host_has_room(jobs, jobs->lent_bytes, bytes);
    const double held_bytes = wm_jobs_cpu(jobs)->used_bytes + jobs->lent_bytes;
    jobs->lent_bytes += spared && !only_ask ? bytes : 0;
    pthread_mutex_unlock(&jobs->lock);
    if (spared)
        return WM_OK;
    return wm_fail(err, WM_UNAVAILABLE, NULL,
                   "jobs and requests hold %s of memory, so there is none to spare now (--max-memory)",
                   wm_size_of(held_bytes).text);
}

void wm_jobs_repay(wm_jobs *jobs, double bytes)
{
    pthread_mutex_lock(&jobs->lock);
    jobs->lent_bytes -= bytes;
    wm_queue_wake(jobs);
    pthread_mutex_unlock(&jobs->lock);
}
