/* Jobs that learn their size as they run. Such a job asks before it takes more memory, and gets only what no other job
 * or request holds. If it must wait, it gives up all that it has and goes back to the queue at its new size, where the
 * usual rules see that its turn comes. So two growing jobs never wait for each other. */
#include "server/jobs/cluster/cluster.h"
#include "server/log.h"
#include "server/sizes.h"

#include <math.h>

static wm_status reserve(const wm_worker *worker, const wm_cost *wanted, wm_error *err)
{
    wm_jobs *jobs = worker->jobs;
    wm_job *job = worker->job;
    const bool on_gpu = worker->lane == WM_LANE_CUDA;
    const double bytes = wanted->io_bytes + wanted->work_bytes;
    if (bytes <= wm_job_bytes(job) && (!on_gpu || wanted->io_bytes <= job->row.cost.io_bytes))
        return WM_OK;
    WM_TRY(wm_devices_check_fit(wanted, on_gpu, worker->device->total_bytes, wm_jobs_cpu(jobs)->total_bytes, err));
    if (wm_memory_resize(jobs, worker->device, job, wanted))
        return WM_OK;
    return wm_fail(err, WM_UNAVAILABLE, NULL, "it has grown to need %s of memory, which is not free now",
                   wm_size_of(bytes).text);
}

wm_status wm_growth_reserve(void *worker, const wm_cost *wanted, wm_error *err)
{
    wm_worker *own = worker;
    pthread_mutex_lock(&own->jobs->lock);
    own->growth = (wm_growth){true, *wanted, reserve(own, wanted, err)};
    pthread_mutex_unlock(&own->jobs->lock);
    return own->growth.answer;
}

/* The job was admitted with the disk that its first size needs. A shared store keeps that account itself. */
wm_status wm_growth_claim_disk(wm_worker *worker, const wm_record *result, wm_error *err)
{
    wm_jobs *jobs = worker->jobs;
    const double limit = jobs->settings->max_disk_bytes;
    if (!worker->growth.asked || isinf(limit))
        return WM_OK;
    const double bytes = (double)wm_record_bytes(result), more = bytes - worker->job->promised_bytes;
    if (more <= 0)
        return WM_OK;
    wm_census census = {0};
    if (jobs->cluster)
        WM_TRY(wm_store_census(jobs->store, &census, err));
    pthread_mutex_lock(&jobs->lock);
    const double taken = jobs->cluster ? census.bytes : wm_store_used_bytes(jobs->store) + jobs->promised_bytes;
    const bool fits = taken + more <= limit;
    if (fits) {
        worker->job->promised_bytes += more;
        jobs->promised_bytes += more;
    }
    pthread_mutex_unlock(&jobs->lock);
    if (fits)
        return WM_OK;
    const wm_smaller_job *smaller = &worker->growth.wanted.smaller;
    return wm_fail(err, WM_EXCEEDS_LIMIT, smaller->field,
                   "the result has grown to %s, and stored jobs leave less than that of %s (--max-disk)%s%s",
                   wm_size_of(bytes).text, wm_size_of(limit).text, smaller->field ? "; " : "",
                   smaller->field ? smaller->advice : "");
}

/* With `device=auto`, what is too large for the GPU goes to the CPU, as it would have if its size had been known. */
static bool moves_to_cpu(const wm_worker *worker, const wm_job *job)
{
    const double host_bytes = wm_jobs_cpu(worker->jobs)->total_bytes;
    return job->lane == WM_LANE_CUDA && job->row.demand.kind == WM_PREFERS_GPU &&
           wm_devices_check_fit(&worker->growth.wanted, false, 0, host_bytes, &(wm_error){0}) == WM_OK;
}

bool wm_growth_requeue(wm_worker *worker, wm_job *job, wm_status status)
{
    const wm_growth *growth = &worker->growth;
    if (status == WM_OK || status != growth->answer || job->stop != WM_OK)
        return false;
    if (status == WM_EXCEEDS_LIMIT && !moves_to_cpu(worker, job))
        return false;
    if (status == WM_EXCEEDS_LIMIT || job->lane == WM_LANE_TINY) { /* the tiny lane does not wait for memory */
        job->lane = WM_LANE_CPU;
        job->row.demand.kind = WM_NEEDS_CPU;
    } else if (job->lane == WM_LANE_CUDA) { /* another GPU may be too small */
        job->gpu = worker->device->gpu.ordinal;
    }
    wm_job_set_bytes(job, &growth->wanted);
    wm_log("job %s has grown to need %s of memory, and starts again when that is free", job->row.info.id,
           wm_size_of(wm_job_bytes(job)).text);
    const double fraction = job->row.info.progress.fraction;
    job->row.info.attempts--;
    wm_job_put_back(worker->jobs, job);
    job->row.info.progress.fraction = fraction;
    return true;
}
