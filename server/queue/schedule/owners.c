/* The owners who have jobs here, and which of them may run any. */
#include "server/queue/state.h"

#include <stdlib.h>

const wm_error wm_owner_barred = {WM_UNAVAILABLE, "", "its owner to have a token again"};

bool wm_owners_is_barred(const wm_queue *queue, const char *name)
{
    const wm_buffer *allowed = &queue->allowed_owners;
    for (size_t at = 0; at < allowed->size; at += strlen(allowed->data + at) + 1)
        if (strcmp(allowed->data + at, name) == 0)
            return false;
    return allowed->size > 0 && *name;
}

wm_owner *wm_owners_find(wm_queue *queue, const char *name)
{
    for (wm_owner *owner = LIST_FIRST(&queue->owners); owner; owner = LIST_NEXT(owner, in_owners))
        if (strcmp(owner->name, name) == 0)
            return owner;
    wm_owner *owner = calloc(1, sizeof *owner);
    if (!owner)
        return NULL;
    wm_text_copy(owner->name, sizeof owner->name, name);
    owner->is_barred = wm_owners_is_barred(queue, name);
    wm_shares_open(queue, owner);
    LIST_INSERT_HEAD(&queue->owners, owner, in_owners);
    return owner;
}

wm_status wm_owners_attach(wm_queue *queue, wm_job *job, wm_error *err)
{
    job->owner = wm_owners_find(queue, job->row.info.owner);
    if (!job->owner)
        return wm_fail_memory(err);
    job->owner->holders++;
    return WM_OK;
}

void wm_owners_forget_idle(wm_queue *queue)
{
    for (wm_owner *owner = LIST_FIRST(&queue->owners), *next = NULL; owner; owner = next) {
        next = LIST_NEXT(owner, in_owners);
        if (owner->holders == 0 && wm_shares_close(queue, owner)) {
            LIST_REMOVE(owner, in_owners);
            free(owner);
        }
    }
}

void wm_owners_free(wm_queue *queue)
{
    for (wm_owner *owner = LIST_FIRST(&queue->owners), *next = NULL; owner; owner = next) {
        next = LIST_NEXT(owner, in_owners);
        free(owner);
    }
    wm_buffer_free(&queue->allowed_owners);
}

void wm_owners_allow(wm_queue *queue, wm_buffer *names)
{
    const wm_buffer former = queue->allowed_owners;
    queue->allowed_owners = *names;
    *names = former;
    for (wm_owner *owner = LIST_FIRST(&queue->owners); owner; owner = LIST_NEXT(owner, in_owners))
        owner->is_barred = wm_owners_is_barred(queue, owner->name);
    wm_lanes_requeue_evicted(queue);
    if (queue->lanes[WM_LANE_TINY].jobs > 0)
        pthread_cond_signal(&queue->slots[0].wake);
    wm_deal(queue);
}

wm_status wm_queue_allow_owners(wm_queue *queue, const char *const *owners, size_t count, wm_error *err)
{
    wm_buffer names = {0};
    for (size_t i = 0; i < count; i++)
        wm_buffer_append(&names, owners[i], strlen(owners[i]) + 1);
    const wm_status status = names.failed ? wm_fail_memory(err) : WM_OK;
    if (status == WM_OK) {
        pthread_mutex_lock(&queue->lock);
        queue->kind->allow_owners(queue, &names);
        pthread_mutex_unlock(&queue->lock);
    }
    wm_buffer_free(&names);
    return status;
}
