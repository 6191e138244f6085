/* The limits on the queue and the disk. Once one is reached, it refuses only an owner who would then hold more than an
 * equal share, among that owner and those who hold any. */
#include "server/queue/state.h"
#include "server/sizes.h"

bool wm_holding_allows(wm_holding held, double more, double limit)
{
    return held.total + more <= limit || held.own + more <= limit / (held.others + 1);
}

static wm_holding sum_up(const wm_buffer *usages, const char *owner, bool of_disk)
{
    wm_holding held = {0};
    for (size_t i = 0; i < usages->size / sizeof(wm_usage); i++) {
        const wm_usage *usage = (const wm_usage *)usages->data + i;
        const double amount = of_disk ? usage->stored_bytes : (double)usage->queued;
        held.total += amount;
        if (strcmp(usage->owner, owner) == 0)
            held.own = amount;
        else
            held.others += amount > 0;
    }
    return held;
}

wm_holding wm_holding_of_queue(const wm_buffer *usages, const char *owner)
{
    return sum_up(usages, owner, false);
}

wm_holding wm_holding_of_disk(const wm_buffer *usages, const char *owner)
{
    return sum_up(usages, owner, true);
}

void wm_limits_charge(wm_buffer *usages, const wm_job *job)
{
    for (size_t i = 0; i < usages->size / sizeof(wm_usage); i++) {
        wm_usage *usage = (wm_usage *)usages->data + i;
        if (strcmp(usage->owner, job->row.info.owner) == 0) {
            usage->queued++;
            usage->stored_bytes += job->row.cost.stored_bytes;
            return;
        }
    }
    wm_usage first = {.queued = 1, .stored_bytes = job->row.cost.stored_bytes};
    wm_text_copy(first.owner, sizeof first.owner, job->row.info.owner);
    wm_buffer_append(usages, &first, sizeof first);
}

static wm_status check_disk(const wm_queue *queue, const char *what, double more, double in_all, wm_holding held,
                            wm_error *err)
{
    const double limit = queue->settings->max_disk_bytes;
    if (in_all > limit)
        return wm_fail(err, WM_EXCEEDS_LIMIT, NULL, "the %s needs %s of disk, and there is %s (--max-disk)", what,
                       wm_size_of(in_all).text, wm_size_of(limit).text);
    if (wm_holding_allows(held, more, limit))
        return WM_OK;
    if (held.others == 0)
        return wm_fail(
            err, WM_UNAVAILABLE, NULL,
            "the %s needs %s of disk, and jobs and data hold %s of %s (--max-disk); delete some, or let them expire",
            what, wm_size_of(more).text, wm_size_of(held.total).text, wm_size_of(limit).text);
    return wm_fail(
        err, WM_UNAVAILABLE, NULL,
        "the %s needs %s of disk. The store is full (--max-disk), and your jobs and data hold %s, where your share "
        "is %s; delete some, or let them expire",
        what, wm_size_of(more).text, wm_size_of(held.own).text, wm_size_of(limit / (held.others + 1)).text);
}

wm_status wm_limits_check(const wm_queue *queue, const wm_job *job, wm_holding queued, wm_holding bytes, wm_error *err)
{
    const double needed = job->row.cost.stored_bytes;
    const int most = queue->settings->max_queue;
    if (!wm_holding_allows(queued, 1, most) && queued.others == 0)
        return wm_fail(err, WM_QUEUE_FULL, NULL, "%.0f jobs are waiting, which is the limit (--max-queue)",
                       queued.total);
    if (!wm_holding_allows(queued, 1, most))
        return wm_fail(err, WM_QUEUE_FULL, NULL,
                       "the queue is full (--max-queue), and you have %.0f jobs waiting, where your share is %d",
                       queued.own, most / (queued.others + 1));
    return check_disk(queue, "job", needed, needed + job->pinned_bytes, bytes, err);
}

wm_status wm_limits_check_room(wm_queue *queue, const char *owner, wm_disk_need need, wm_error *err)
{
    wm_holding held;
    pthread_mutex_lock(&queue->lock);
    const wm_status status = queue->kind->weigh_disk(queue, owner, need.more_bytes, need.written_bytes, &held, err);
    pthread_mutex_unlock(&queue->lock);
    WM_TRY(status);
    return check_disk(queue, need.what, need.more_bytes, need.all_bytes, held, err);
}

wm_status wm_queue_check_upload(wm_queue *queue, const char *owner, double bytes, double written_bytes, wm_error *err)
{
    return wm_limits_check_room(queue, owner, (wm_disk_need){"file", bytes, bytes, written_bytes}, err);
}
