/* The workers' devices, as of the last beat: whether any could run a job, which kind is faster, and what /v1/devices
 * shows. */
#include "server/queue/cluster/cluster.h"

#include <math.h>

static size_t count_members(const wm_cluster *cluster)
{
    return cluster->members.size / sizeof(wm_member);
}

static const wm_member *member_at(const wm_cluster *cluster, size_t i)
{
    return (const wm_member *)cluster->members.data + i;
}

/* A worker's GPU is of use only as far as its host can hold the input and the result. */
double wm_fleet_gpu_bytes(const wm_cluster *cluster)
{
    double largest = -1;
    for (size_t i = 0; i < count_members(cluster); i++) {
        const wm_member *m = member_at(cluster, i);
        if (m->present && m->ordinal >= 0)
            largest = fmax(largest, fmin(m->total_bytes, m->host_bytes));
    }
    return largest;
}

static bool is_of_kind(const wm_member *m, bool gpu, int ordinal)
{
    return gpu ? m->ordinal >= 0 && (ordinal == WM_ANY_GPU || ordinal == m->ordinal) : m->ordinal < 0;
}

/* Devices that have gone count only when none of their kind is present: a job may as well wait while its only worker
 * restarts. */
static bool is_any_present(const wm_cluster *cluster, bool gpu, int ordinal)
{
    for (size_t i = 0; i < count_members(cluster); i++)
        if (member_at(cluster, i)->present && is_of_kind(member_at(cluster, i), gpu, ordinal))
            return true;
    return false;
}

/* The fastest GPU is set against the worker with the most threads. Before any GPU is known, an H100 stands in. */
bool wm_fleet_favours_cpu(wm_queue *queue, const wm_cost *cost)
{
    const wm_cluster *cluster = wm_cluster_of(queue);
    int threads = 1;
    bool any_gpu = false, faster = false;
    pthread_mutex_lock(&queue->lock);
    const bool cpu_present = is_any_present(cluster, false, WM_ANY_GPU),
               gpu_present = is_any_present(cluster, true, WM_ANY_GPU);
    for (size_t i = 0; i < count_members(cluster); i++) {
        const wm_member *m = member_at(cluster, i);
        if (m->ordinal < 0 && m->present == cpu_present && m->streams > threads)
            threads = m->streams;
    }
    for (size_t i = 0; i < count_members(cluster); i++) {
        const wm_member *m = member_at(cluster, i);
        if (m->ordinal >= 0 && m->present == gpu_present) {
            any_gpu = true;
            faster |= wm_cost_favours_gpu(cost, m->speed, threads);
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return !(any_gpu ? faster : wm_cost_favours_gpu(cost, wm_reference_gpu, threads));
}

bool wm_fleet_has_room_elsewhere(wm_queue *queue, const wm_device *device, const wm_job *job)
{
    const wm_cluster *cluster = wm_cluster_of(queue);
    for (size_t i = 0; i < count_members(cluster); i++) {
        const wm_member *m = member_at(cluster, i);
        const bool is_same = strcmp(m->holder, cluster->holder.name) == 0 && strcmp(m->id, device->id) == 0;
        if (m->present && !is_same && is_of_kind(m, job->lane == WM_LANE_CUDA, job->row.demand.gpu) &&
            m->busy < m->streams && wm_job_bytes(job) <= m->total_bytes - m->used_bytes)
            return true;
    }
    return false;
}

/* WM_NO_DEVICE if none of that kind is known. */
static wm_status check_kind(const wm_cluster *cluster, const wm_row *row, bool gpu, wm_error *err)
{
    const bool any_present = is_any_present(cluster, gpu, row->demand.gpu);
    const wm_member *largest = NULL;
    for (size_t i = 0; i < count_members(cluster); i++) {
        const wm_member *m = member_at(cluster, i);
        if (!is_of_kind(m, gpu, row->demand.gpu) || m->present != any_present)
            continue;
        if (wm_placement_check_fit(&row->cost, gpu, m->total_bytes, m->host_bytes, err) == WM_OK)
            return WM_OK;
        largest = largest && largest->total_bytes >= m->total_bytes ? largest : m;
    }
    if (largest)
        return wm_placement_check_fit(&row->cost, gpu, largest->total_bytes, largest->host_bytes, err);
    return wm_fail(err, WM_NO_DEVICE, "device", "no worker has %s; /v1/devices lists what they have",
                   row->wanted_device);
}

typedef wm_status kind_check(const wm_cluster *cluster, const wm_row *row, bool gpu, wm_error *err);

/* Passes if either kind of device that the job may use does. */
static wm_status check_demand(wm_queue *queue, const wm_row *row, kind_check *check, wm_error *err)
{
    const bool needs_gpu = row->demand.kind == WM_NEEDS_GPU;
    pthread_mutex_lock(&queue->lock);
    wm_status status = WM_NO_DEVICE;
    if (needs_gpu || row->demand.kind == WM_PREFERS_GPU)
        status = check(wm_cluster_of(queue), row, true, err);
    if (!needs_gpu && status != WM_OK)
        status = check(wm_cluster_of(queue), row, false, err);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

/* Every worker has a CPU, so a job that can do with one may wait for the first to come. */
wm_status wm_fleet_check(wm_queue *queue, const wm_row *row, wm_error *err)
{
    const wm_status status = check_demand(queue, row, check_kind, err);
    return status == WM_NO_DEVICE && row->demand.kind != WM_NEEDS_GPU ? WM_OK : status;
}

static wm_status check_present(const wm_cluster *cluster, const wm_row *row, bool gpu, wm_error *err)
{
    if (is_any_present(cluster, gpu, row->demand.gpu))
        return check_kind(cluster, row, gpu, err);
    return wm_fail(err, WM_NO_DEVICE, NULL, "none %sis running", gpu ? "that has the GPU " : "");
}

void wm_fleet_explain_wait(wm_queue *queue, wm_row *row)
{
    wm_error why;
    if (row->info.status != WM_JOB_QUEUED)
        return;
    pthread_mutex_lock(&queue->lock);
    const bool is_barred = wm_owners_is_barred(queue, row->info.owner);
    pthread_mutex_unlock(&queue->lock);
    if (is_barred)
        row->info.error = wm_owner_barred;
    else if (row->input_form != WM_INPUT_AWAITED && check_demand(queue, row, check_present, &why) != WM_OK)
        wm_error_set(&row->info.error, why.status, NULL, "a worker: %s", why.detail);
}

wm_device_info *wm_fleet_describe(wm_queue *queue, size_t *count, wm_arena *arena, wm_error *err)
{
    const wm_cluster *cluster = wm_cluster_of(queue);
    struct texts {
        char id[WM_NAME_BYTES], name[sizeof((wm_member){0}.name) + WM_NODE_BYTES + 8];
    } *texts = wm_arena_alloc(arena, count_members(cluster), sizeof *texts, err);
    wm_device_info *infos = texts ? wm_arena_alloc(arena, count_members(cluster), sizeof *infos, err) : NULL;
    *count = 0;
    for (size_t i = 0; infos && i < count_members(cluster); i++) {
        const wm_member *m = member_at(cluster, i);
        if (!m->present)
            continue;
        wm_text_copy(texts[i].id, sizeof texts[i].id, m->id);
        snprintf(texts[i].name, sizeof texts[i].name, "%s on %s", m->name, m->node);
        wm_text_clean(texts[i].name);
        infos[(*count)++] = (wm_device_info){texts[i].id, texts[i].name,         m->streams,
                                             m->busy,     floor(m->total_bytes), floor(fmax(m->used_bytes, 0))};
    }
    return infos;
}
