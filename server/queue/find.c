/* Finding, listing and cancelling jobs. */
#include "server/queue/state.h"

bool wm_queue_find(wm_queue *queue, const char *id, wm_job_ref *ref)
{
    return queue->kind->find && queue->kind->find(queue, id, ref);
}

wm_status wm_job_ref_adopt(wm_queue *queue, const wm_row *row, wm_job_ref *ref, wm_error *err)
{
    wm_job_ref adopted = {*row};
    if (!wm_job_ended(row->info.status)) {
        queue->kind->annotate(queue, &adopted.row);
        if (queue->kind->copy_to_watch)
            WM_TRY(queue->kind->copy_to_watch(&adopted, err));
    }
    wm_job_ref_release(ref);
    *ref = adopted;
    return WM_OK;
}

wm_status wm_queue_look_up(wm_queue *queue, const char *id, wm_job_ref *ref, wm_arena *arena, wm_error *err)
{
    wm_row row;
    WM_TRY(wm_store_find(queue->store, id, &row, arena, err));
    return wm_job_ref_adopt(queue, &row, ref, err);
}

typedef struct {
    wm_queue *queue;
    wm_row_visitor *visit;
    void *context;
} listing;

static void visit_annotated(void *context, const wm_row *stored)
{
    const listing *list = context;
    wm_row row = *stored;
    if (!wm_job_ended(row.info.status))
        list->queue->kind->annotate(list->queue, &row);
    list->visit(list->context, &row);
}

wm_status wm_queue_list(wm_queue *queue, wm_filter filter, wm_row_visitor *visit, void *context, wm_error *err)
{
    return wm_store_list(queue->store, filter, visit_annotated, &(listing){queue, visit, context}, err);
}

wm_status wm_queue_cancel(wm_queue *queue, const wm_job_ref *ref, wm_error *err)
{
    return ref->live ? queue->kind->cancel(queue, ref->live, err) : WM_OK;
}
