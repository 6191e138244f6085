/* Workers: a thread for each CUDA stream, one for each CPU compute thread, and one for the tiny lane. */
#include "compute/core/clock.h"
#include "compute/core/common.h"
#include "server/jobs/state.h"
#include "server/log.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const double RETRY_S = 0.5;

static wm_status stopping(void *owner)
{
    return (wm_status)atomic_load_explicit(&((wm_worker *)owner)->job->stop, memory_order_relaxed);
}

static void report(void *owner, const wm_progress *progress)
{
    wm_worker *worker = owner;
    if (worker->job->lane == WM_LANE_TINY)
        return;
    pthread_mutex_lock(&worker->jobs->lock);
    wm_progress *known = &worker->job->row.info.progress;
    const double fraction = fmin(fmax(progress->fraction, known->fraction), 1);
    *known = *progress;
    known->fraction = fraction;
    pthread_mutex_unlock(&worker->jobs->lock);
}

/* The CPU's jobs share its threads equally, and a GPU's job may use a share for its work on the host. */
static int thread_share(void *owner)
{
    const wm_worker *worker = owner;
    const wm_lane_kind lane = worker->job->lane;
    const int sharers = worker->jobs->cpu_jobs + (lane == WM_LANE_CUDA);
    return lane == WM_LANE_TINY ? 1 : WM_MAX(worker->jobs->settings->threads / WM_MAX(sharers, 1), 1);
}

/* One run of a job, made with no lock held. */
typedef struct {
    wm_row row;
    const char *input_contents;
    wm_loaded input;
    wm_run run;
    double run_s;
    wm_blob result;
    char *result_contents;
    bool crowded_out; /* another program took the GPU's memory after the job was given it */
    wm_error error;
} attempt;

static bool is_durable(wm_jobs *jobs, const wm_job *job)
{
    pthread_mutex_lock(&jobs->lock);
    const bool durable = job->row.durable;
    pthread_mutex_unlock(&jobs->lock);
    return durable;
}

/* Gives a passing shortage time to pass. False if the job was told to stop meanwhile. */
static bool pause_for(const wm_job *job)
{
    for (const double until_s = wm_clock_s() + RETRY_S; job->stop == WM_OK && wm_clock_s() < until_s;)
        usleep(10000);
    return job->stop == WM_OK;
}

/* Once a client has been promised the job, its result is held until the disk has room. */
static wm_status stage_result(wm_worker *worker, attempt *a, const wm_record *result)
{
    wm_jobs *jobs = worker->jobs;
    const wm_blob_source source = {a->row.info.id, "result", result, &worker->job->stop};
    for (int tries = 0;; tries++) {
        const wm_status status = wm_store_write(jobs->store, source, &a->result, &a->result_contents, &a->error);
        if (status == WM_OK || worker->job->stop != WM_OK || !is_durable(jobs, worker->job))
            return status;
        if (tries == 0)
            wm_log("job %s waits to store its result: %s", a->row.info.id, a->error.detail);
        if (!pause_for(worker->job))
            return status;
    }
}

/* A shared store that is away is no fault of the job's, so it is waited for and costs no attempt. */
static wm_status load_input(wm_worker *worker, attempt *a)
{
    wm_store *store = worker->jobs->store;
    for (;;) {
        a->input.stop = &worker->job->stop;
        wm_status status = wm_store_load(store, &a->row, a->input_contents, &a->input, &a->error);
        if (status == WM_OK)
            status = wm_store_fetch_up_to(store, &a->input, SIZE_MAX, &a->error);
        if (status != WM_UNAVAILABLE || !a->row.lease || !pause_for(worker->job))
            return status;
        wm_loaded_release(&a->input);
    }
}

static wm_status compute(wm_worker *worker, attempt *a)
{
    const wm_jobs *jobs = worker->jobs;
    a->run = (wm_run){.stream = worker->stream,
                      .simd = (wm_simd_level)jobs->settings->simd,
                      .max_threads = jobs->settings->threads,
                      .hooks = {stopping, report, thread_share, wm_growth_reserve},
                      .owner = worker};
    WM_TRY(load_input(worker, a));

    wm_record result;
    const double began_s = wm_clock_s();
    const wm_status status = wm_problem_solve(worker->job->problem, &a->run, &a->input.record, &result, &a->error);
    a->run_s = wm_clock_s() - began_s;
    WM_TRY(status);
    WM_TRY(wm_growth_claim_disk(worker, &result, &a->error));
    return stage_result(worker, a, &result);
}

/* An attempt is on record before it begins, so that one which kills the process still counts. A new tiny job is spared
 * that wait; should it kill the process, it is inherited, and counted from then on. A claim is on record too. */
static void begin(wm_worker *worker, wm_job *job)
{
    wm_jobs *jobs = worker->jobs;
    wm_job_info *info = &job->row.info;
    const int64_t now_us = wm_date_us();
    job->holders++;
    info->status = WM_JOB_RUNNING;
    info->attempts++;
    info->started_us = WM_MAX(now_us, info->created_us);
    wm_text_copy(info->device, sizeof info->device, worker->device->id);
    worker->job = job;
    worker->began_s = wm_clock_s();
    worker->growth = (wm_growth){0};
    if (job->row.lease || (job->lane == WM_LANE_TINY && !job->inherited))
        return;
    wm_recorder_note(jobs, job);
    while (job->shown.info.started_us != info->started_us && !job->lost && !jobs->draining)
        pthread_cond_wait(&jobs->recorded, &jobs->lock);
}

/* The GPUs are lost to this process. The job that saw it need not be the guilty one, so it gets its other attempts. */
static void survive_fault(wm_jobs *jobs, wm_job *job, const wm_error *fault)
{
    wm_log("job %s, attempt %d: %s", job->row.info.id, job->row.info.attempts, fault->detail);
    if (job->stop == WM_CANCELLED || job->row.info.attempts >= WM_MOST_ATTEMPTS)
        wm_job_end(jobs, job, job->stop == WM_CANCELLED ? &wm_cancelled : fault);
    else
        wm_job_put_back(jobs, job);
    if (!jobs->poisoned)
        jobs->ask_for_restart();
    jobs->poisoned = true;
}

static void conclude(wm_jobs *jobs, wm_job *job, wm_status status, attempt *a)
{
    job->row.info.run_s = a->run_s;
    if (status == WM_OK) {
        job->row.payload = a->result;
        job->result_contents = a->result_contents;
        a->result_contents = NULL;
        wm_job_end(jobs, job, NULL);
    } else if (status == WM_DEVICE_FAULT) {
        survive_fault(jobs, job, &a->error);
    } else if (job->stop == WM_UNAVAILABLE) { /* the server is stopping, or the job was not so tiny after all */
        job->row.info.attempts--;
        if (job->lane == WM_LANE_TINY && !jobs->draining) {
            job->lane = WM_LANE_CPU;
            job->row.demand.kind = WM_NEEDS_CPU;
        }
        wm_job_put_back(jobs, job);
    } else if (a->crowded_out && job->stop == WM_OK) {
        job->row.info.attempts--;
        wm_job_put_back(jobs, job);
    } else if (status == WM_UNAVAILABLE && job->stop == WM_OK && job->row.durable &&
               job->row.info.attempts < WM_MOST_ATTEMPTS) {
        wm_log("job %s, attempt %d: %s", job->row.info.id, job->row.info.attempts, a->error.detail);
        wm_job_put_back(jobs, job);
    } else {
        if (job->stop == WM_TIMEOUT)
            wm_error_set(&a->error, WM_TIMEOUT, NULL, "the job was still running after %g s, its timeout",
                         job->row.timeout_s);
        wm_job_end(jobs, job, job->stop == WM_CANCELLED ? &wm_cancelled : &a->error);
    }
}

/* Whether the GPU's running jobs need more than other programs now leave. */
static bool is_crowded_out(wm_worker *worker)
{
    if (worker->lane != WM_LANE_CUDA)
        return false;
    pthread_mutex_lock(&worker->jobs->lock);
    const double needed_bytes = worker->device->used_bytes;
    wm_gpu_monitor_measure(worker->jobs, worker->device);
    const bool crowded = needed_bytes > worker->device->room_bytes;
    pthread_mutex_unlock(&worker->jobs->lock);
    return crowded;
}

/* Called, and returns, with the lock held. */
static void run_job(wm_worker *worker, wm_job *job)
{
    wm_jobs *jobs = worker->jobs;
    begin(worker, job);
    attempt a = {.row = job->row, .input_contents = job->input_contents};
    pthread_mutex_unlock(&jobs->lock);
    wm_status status = job->stop == WM_OK ? compute(worker, &a) : (wm_status)job->stop;
    wm_arena_free(&a.run.arena);
    wm_loaded_release(&a.input);
    const bool ran_short = status == WM_UNAVAILABLE && worker->growth.answer != WM_UNAVAILABLE;
    a.crowded_out = ran_short && is_crowded_out(worker);
    if (ran_short && !a.crowded_out && is_durable(jobs, job)) /* it is about to be tried again */
        pause_for(job);

    pthread_mutex_lock(&jobs->lock);
    const bool filed = status == WM_OK && wm_blob_is_file(&a.result);
    if (filed && job->row.durable) {
        pthread_mutex_unlock(&jobs->lock);
        status = wm_store_sync(jobs->store, &a.result, &a.error);
        pthread_mutex_lock(&jobs->lock);
    }
    if (filed && (status != WM_OK || job->lost)) {
        pthread_mutex_unlock(&jobs->lock);
        wm_store_discard(jobs->store, &a.result);
        pthread_mutex_lock(&jobs->lock);
    }
    worker->job = NULL;
    wm_queue_give_back(jobs, worker, job);
    if (!job->lost && !wm_growth_requeue(worker, job, status))
        conclude(jobs, job, status, &a);
    free(a.result_contents);
    wm_job_drop(job);
}

static void *work(void *argument)
{
    wm_worker *worker = argument;
    wm_jobs *jobs = worker->jobs;
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->draining) {
        wm_job *job = wm_queue_pull(jobs, worker);
        if (job)
            run_job(worker, job);
        else
            pthread_cond_wait(&jobs->lanes[worker->lane].ready, &jobs->lock);
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}

static wm_status start(wm_jobs *jobs, wm_lane_kind lane, wm_device *device, wm_stream *stream, wm_error *err)
{
    static const char *const names[] = {"wm-tiny", "wm-cpu", "wm-stream"};
    wm_worker *worker = &jobs->workers[jobs->worker_count++];
    *worker = (wm_worker){.jobs = jobs, .lane = lane, .device = device, .stream = stream};
    WM_TRY(wm_thread_start(&worker->thread, names[lane], work, worker, err));
    worker->started = true;
    return WM_OK;
}

wm_status wm_workers_start(wm_jobs *jobs, wm_error *err)
{
    const int count = 1 + jobs->settings->threads + jobs->gpus * jobs->settings->streams;
    pthread_mutex_lock(&jobs->lock);
    jobs->workers = calloc((size_t)count, sizeof *jobs->workers);
    wm_status status = jobs->workers ? start(jobs, WM_LANE_TINY, wm_jobs_cpu(jobs), NULL, err) : wm_fail_memory(err);
    for (wm_device *gpu = jobs->devices; gpu < wm_jobs_cpu(jobs); gpu++)
        for (int i = 0; i < gpu->streams && status == WM_OK; i++)
            status = start(jobs, WM_LANE_CUDA, gpu, gpu->stream[i], err);
    for (int i = 0; i < jobs->settings->threads && status == WM_OK; i++)
        status = start(jobs, WM_LANE_CPU, wm_jobs_cpu(jobs), NULL, err);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

void wm_workers_stop(wm_jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    jobs->draining = true;
    for (int i = 0; i < jobs->worker_count; i++)
        if (jobs->workers[i].job && jobs->workers[i].job->stop == WM_OK)
            jobs->workers[i].job->stop = WM_UNAVAILABLE;
    for (int lane = 0; lane < WM_LANES; lane++)
        pthread_cond_broadcast(&jobs->lanes[lane].ready);
    pthread_cond_broadcast(&jobs->recorded);
    pthread_cond_signal(&jobs->to_tick);
    pthread_mutex_unlock(&jobs->lock);

    for (int i = 0; i < jobs->worker_count; i++)
        if (jobs->workers[i].started)
            pthread_join(jobs->workers[i].thread, NULL);
}
