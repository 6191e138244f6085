#include "server/queue/state.h"

wm_status wm_queue_allow_owners(wm_queue *queue, const char *const *owners, size_t count, wm_error *err)
{
    wm_buffer names = {0};
    for (size_t i = 0; i < count; i++)
        wm_buffer_append(&names, owners[i], wm_span_of(owners[i]).size + 1);
    const wm_status status = names.failed ? wm_fail_memory(err) : WM_OK;
    if (status == WM_OK) {
        pthread_mutex_lock(&queue->lock);
        const wm_buffer former = queue->allowed_owners;
        queue->allowed_owners = names;
        names = former;
        pthread_mutex_unlock(&queue->lock);
    }
    wm_buffer_free(&names);
    return status;
}
