#include "server/http/referring.h"

#include "server/http/upload.h"

#include <string.h>

/* The records that the submission points to. */
typedef struct {
    wm_row name;
    wm_record request, outline, input;
    wm_error awaited;
} parts;

static wm_status appraise(wm_decoding *d, parts *p, wm_error *err)
{
    wm_references *refs = &d->references;
    wm_appraisal *appraisal = &d->submission.appraisal;
    const double request_bytes = (double)wm_record_bytes(&p->request);
    const wm_status status = wm_references_find(refs, err);
    if (status == WM_NOT_READY) {
        p->awaited = *err;
        d->submission.referring.awaited = &p->awaited;
        appraisal->cost.stored_bytes = request_bytes;
        return WM_OK;
    }
    WM_TRY(status);
    d->is_heavy |= refs->pinned_bytes > (double)d->request->most_work_bytes;
    if (d->is_heavy)
        return WM_TOO_LARGE;
    WM_TRY(wm_references_accept(refs, false, &p->input, &appraisal->cost, err));
    wm_references_adjust_cost(refs, d->request->http->queue, &p->input, request_bytes, (double)d->taken_bytes,
                              &appraisal->cost);
    appraisal->input = &p->input;
    appraisal->pinned_bytes = refs->pinned_bytes;
    return WM_OK;
}

/* The key comes before the sources, so that a retry finds its job though they have gone. Without hrefs it stands for
 * the whole input, as it does for a body that was held. `stored` is the body as the job is to read it again. */
static wm_status submit(wm_decoding *d, parts *p, wm_input_body stored)
{
    wm_request *r = d->request;
    wm_error *err = &r->error;
    wm_submission *submission = &d->submission;
    WM_TRY(wm_input_to_record(r->query, stored, &p->request, &d->arena, err));
    submission->referring.name = &p->name;
    submission->referring.request = &p->request;
    if (d->references.request.references) {
        WM_TRY(wm_input_outline(&d->references.request, &p->outline, err));
        submission->referring.identity = submission->appraisal.input = &p->outline;
        const wm_status status =
            submission->key ? wm_queue_recall(r->http->queue, submission, &r->job, &r->arena, err) : WM_NOT_FOUND;
        if (status != WM_NOT_FOUND)
            return status;
    }
    WM_TRY(wm_references_pin(&d->references, p->name.info.id, err));
    WM_TRY(appraise(d, p, err));
    return wm_queue_submit(r->http->queue, submission, &r->job, &r->arena, err);
}

static wm_status unpin_unless_made(const wm_decoding *d, const parts *p, wm_status status)
{
    const wm_request *r = d->request;
    if (status != WM_OK || strcmp(r->job.row.info.id, p->name.info.id) != 0)
        wm_sources_unpin(r->http->store, p->name.info.id);
    return status;
}

wm_status wm_submit_referring(wm_decoding *d)
{
    parts p = {0};
    WM_TRY(wm_store_name(d->request->http->store, &p.name, &d->request->error));
    return unpin_unless_made(d, &p, submit(d, &p, d->body));
}

/* The body is read from the store, and the job stores an href to it in its place. */
static wm_status submit_lent(wm_decoding *d, parts *p, const wm_datum *datum)
{
    wm_request *r = d->request;
    wm_source source = {.status = WM_JOB_SUCCEEDED, .blob = datum->blob};
    wm_target target;
    wm_text_copy(source.href.source, sizeof source.href.source, datum->info.id);
    WM_TRY(wm_source_load(r->http->store, r->caller.owner, &source, NULL, &target, &d->arena, &r->error));
    d->references.pinned_bytes = (double)datum->blob.bytes;
    d->body.bytes = target.file;
    WM_TRY(wm_input_read(&d->references.request, r->problem, r->query, d->body, &d->arena, &r->error));
    const wm_href_path href = wm_href_path_of(&source.href);
    return submit(d, p, (wm_input_body){wm_span_of(href.text)});
}

wm_status wm_submit_uploaded(wm_decoding *d)
{
    wm_request *r = d->request;
    wm_data_writer *writer = NULL;
    parts p = {0};
    WM_TRY(wm_upload_finish(r, &writer));
    WM_TRY(wm_store_name(r->http->store, &p.name, &r->error));
    WM_TRY(wm_data_lend(r->http->store, writer, p.name.info.id, &r->error));
    return unpin_unless_made(d, &p, submit_lent(d, &p, &writer->datum));
}
