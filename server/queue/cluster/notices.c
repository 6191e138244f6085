/* At each beat a node tells the others who has a token, and how much time it has given each owner. So a worker needs no
 * token file, and an owner's share is of all the workers together. */
#include "compute/core/clock.h"
#include "server/queue/cluster/cluster.h"

static void list_rates(wm_queue *queue, wm_buffer *rates)
{
    const double now_s = wm_clock_s(), passed_s = now_s - wm_cluster_of(queue)->reported_s;
    wm_cluster_of(queue)->reported_s = now_s;
    wm_shares_charge(queue, now_s);
    for (wm_owner *owner = LIST_FIRST(&queue->owners); owner; owner = LIST_NEXT(owner, in_owners)) {
        wm_account *cpu = &owner->accounts[WM_LANE_CPU], *gpu = &owner->accounts[WM_LANE_CUDA];
        wm_rate rate = {.cpus = cpu->unreported_s / passed_s, gpu->unreported_s / passed_s};
        wm_text_copy(rate.owner, sizeof rate.owner, owner->name);
        if (rate.cpus + rate.gpus > 0)
            wm_buffer_append(rates, &rate, sizeof rate);
        cpu->unreported_s = gpu->unreported_s = 0;
    }
}

static void take_rates(wm_queue *queue, const wm_buffer *rates)
{
    wm_shares_charge(queue, wm_clock_s());
    for (wm_owner *owner = LIST_FIRST(&queue->owners); owner; owner = LIST_NEXT(owner, in_owners))
        owner->accounts[WM_LANE_CPU].remote_rate = owner->accounts[WM_LANE_CUDA].remote_rate = 0;
    for (size_t i = 0; wm_cluster_of(queue)->works && i < rates->size / sizeof(wm_rate); i++) {
        wm_rate rate = ((const wm_rate *)rates->data)[i];
        rate.owner[sizeof rate.owner - 1] = '\0';
        wm_owner *owner = wm_owners_find(queue, rate.owner);
        if (owner) {
            owner->accounts[WM_LANE_CPU].remote_rate += rate.cpus;
            owner->accounts[WM_LANE_CUDA].remote_rate += rate.gpus;
        }
    }
}

static wm_status post(wm_queue *queue, const wm_holder *holder, wm_error *err)
{
    const wm_cluster *cluster = wm_cluster_of(queue);
    wm_buffer names = {0}, rates = {0};
    pthread_mutex_lock(&queue->lock);
    wm_buffer_append(&names, cluster->own_owners.data, cluster->own_owners.size);
    if (holder->lease_s > 0)
        list_rates(queue, &rates);
    pthread_mutex_unlock(&queue->lock);
    const wm_notice notice = {cluster->serves, {names.data, names.size}, {rates.data, rates.size}};
    const wm_status status =
        names.failed || rates.failed ? wm_fail_memory(err) : wm_store_post_notice(queue->store, holder, &notice, err);
    wm_buffer_free(&names);
    wm_buffer_free(&rates);
    return status;
}

wm_status wm_notices_exchange(wm_queue *queue, const wm_holder *holder, wm_error *err)
{
    wm_cluster *cluster = wm_cluster_of(queue);
    pthread_mutex_lock(&queue->lock);
    const bool knows_owners = cluster->owners_state != WM_OWNERS_UNKNOWN;
    pthread_mutex_unlock(&queue->lock);
    if (!knows_owners)
        return WM_OK;
    WM_TRY(post(queue, holder, err));
    if (holder->lease_s == 0)
        return WM_OK;

    wm_buffer names = {0}, rates = {0};
    const wm_status status = wm_store_read_notices(queue->store, holder, &names, &rates, err);
    if (status == WM_OK) {
        pthread_mutex_lock(&queue->lock);
        take_rates(queue, &rates);
        wm_owners_allow(queue, &names);
        cluster->owners_state = WM_OWNERS_AGREED;
        pthread_mutex_unlock(&queue->lock);
    }
    wm_buffer_free(&names);
    wm_buffer_free(&rates);
    return status;
}
