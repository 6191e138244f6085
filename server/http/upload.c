#include "server/http/upload.h"

#include "compute/core/common.h"

#include <gnutls/crypto.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A body that does not tell its length is weighed against --max-disk whenever it has grown by this much. */
static const double WEIGH_EVERY_BYTES = 32 << 20;

struct wm_upload {
    wm_http *http;
    double claimed_bytes;
    bool has_begun, may_be_stripped; /* these are the event loop's */

    /* While the loop fills the next batch, one thread writes this one and another digests it. */
    wm_buffer batch;
    wm_pool_task writing, digesting;
    wm_data_writer writer;
    double allowed_bytes;
    gnutls_hash_hd_t digest; /* NULL if the file needs no name */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t done;
    wm_request *waiting; /* is suspended until the batch is done with */
    int busy_tasks;
    bool is_closed;
    wm_error failure;
};

wm_status wm_upload_open(wm_request *r, bool names)
{
    wm_upload *u = r->upload = malloc(sizeof *u);
    if (!u)
        return wm_fail_memory(&r->error);
    *u = (wm_upload){r->http, r->claimed_bytes, .lock = PTHREAD_MUTEX_INITIALIZER, .done = PTHREAD_COND_INITIALIZER};
    wm_text_copy(u->writer.datum.info.owner, WM_OWNER_BYTES, r->caller.owner);
    if (names && gnutls_hash_init(&u->digest, GNUTLS_DIG_SHA256) != 0) {
        u->digest = NULL;
        return wm_fail_memory(&r->error);
    }
    return WM_OK;
}

static wm_status weigh(wm_upload *u, double bytes, wm_error *err)
{
    const wm_data_info *info = &u->writer.datum.info;
    WM_TRY(wm_store_check_disk(u->http->store, bytes - (double)info->bytes, err));
    return wm_queue_check_upload(u->http->queue, info->owner, bytes, (double)info->bytes, err);
}

static wm_status write_batch(wm_upload *u, const wm_buffer *batch, bool is_last, wm_error *err)
{
    const double bytes = (double)u->writer.datum.info.bytes + (double)batch->size;
    if (bytes > u->allowed_bytes || is_last) {
        WM_TRY(weigh(u, fmax(bytes, u->claimed_bytes), err));
        u->allowed_bytes = fmax(bytes + WEIGH_EVERY_BYTES, u->claimed_bytes);
    }
    return wm_data_append(u->http->store, &u->writer, (wm_span){batch->data, batch->size}, err);
}

static wm_status digest_batch(wm_upload *u, const wm_buffer *batch, wm_error *err)
{
    if (gnutls_hash(u->digest, batch->data, batch->size) != 0)
        return wm_fail(err, WM_INTERNAL, NULL, "SHA-256 failed");
    return WM_OK;
}

static void free_upload(void *context)
{
    wm_upload *u = context;
    if (u->digest)
        gnutls_hash_deinit(u->digest, NULL);
    wm_data_close(u->http->store, &u->writer);
    wm_buffer_free(&u->batch);
    free(u);
}

/* `failure` is NULL if the task succeeded. */
static void end_task(wm_upload *u, const wm_error *failure)
{
    pthread_mutex_lock(&u->lock);
    const bool is_last = --u->busy_tasks == 0, frees = is_last && u->is_closed;
    wm_request *waiting = is_last ? u->waiting : NULL;
    if (failure)
        u->failure = *failure;
    if (is_last)
        u->waiting = NULL;
    pthread_cond_signal(&u->done);
    pthread_mutex_unlock(&u->lock);
    if (waiting)
        wm_request_resume(waiting);
    if (frees)
        free_upload(u);
}

static void write_in_pool(void *context)
{
    wm_upload *u = context;
    wm_error err;
    end_task(u, write_batch(u, &u->batch, false, &err) == WM_OK ? NULL : &err);
}

static void digest_in_pool(void *context)
{
    wm_upload *u = context;
    wm_error err;
    end_task(u, digest_batch(u, &u->batch, &err) == WM_OK ? NULL : &err);
}

/* With the lock held. Empties the body, or else suspends the request. */
static wm_status pass_on(wm_upload *u, wm_request *r)
{
    if (u->failure.status != WM_OK) {
        r->error = u->failure;
        return u->failure.status;
    }
    if (u->busy_tasks > 0) {
        WM_TRY(wm_request_suspend(r));
        u->waiting = r;
        return WM_OK;
    }
    const wm_buffer full = r->body;
    r->body = u->batch;
    r->body.size = 0;
    u->batch = full;
    u->has_begun = true;
    u->busy_tasks = u->digest ? 2 : 1;
    u->writing = (wm_pool_task){.run = write_in_pool, .context = u};
    u->digesting = (wm_pool_task){.run = digest_in_pool, .context = u};
    wm_pool_add(r->http->heavy, &u->writing);
    if (u->digest)
        wm_pool_add(r->http->heavy, &u->digesting);
    return WM_OK;
}

wm_status wm_upload_take(wm_request *r, wm_span *piece)
{
    wm_upload *u = r->upload;
    if (r->body_bytes == 0) {
        const wm_span text = wm_span_trim(*piece);
        u->may_be_stripped = !wm_span_starts(text, "[") && !wm_span_starts(text, "{");
    }
    u->may_be_stripped = u->may_be_stripped && !memchr(piece->data, '\n', piece->size) &&
                         !memchr(piece->data, '\r', piece->size) && !memchr(piece->data, '\0', piece->size);
    while (piece->size > 0) {
        if (r->body.size == WM_UPLOAD_BATCH_BYTES) {
            pthread_mutex_lock(&u->lock);
            const wm_status status = pass_on(u, r);
            pthread_mutex_unlock(&u->lock);
            if (status != WM_OK || r->is_suspended)
                return status;
        }
        const size_t size = WM_MIN(piece->size, WM_UPLOAD_BATCH_BYTES - r->body.size);
        if (r->budget.held_bytes < WM_UPLOAD_MEMORY_BYTES && !wm_memory_budget_take(&r->budget, (double)size))
            return wm_fail_memory(&r->error);
        wm_buffer_append(&r->body, piece->data, size);
        if (r->body.failed)
            return wm_fail_memory(&r->error);
        *piece = wm_span_from(*piece, size);
    }
    return WM_OK;
}

bool wm_upload_has_begun(const wm_request *r)
{
    return r->upload && r->upload->has_begun;
}

bool wm_upload_lacks_line_ends(const wm_request *r)
{
    return r->upload->may_be_stripped;
}

static wm_status name_by_digest(wm_upload *u, const wm_buffer *last, wm_error *err)
{
    unsigned char digest[WM_DIGEST_DIGITS / 2];
    WM_TRY(digest_batch(u, last, err));
    gnutls_hash_output(u->digest, digest);
    wm_data_info *info = &u->writer.datum.info;
    gnutls_hex_encode(&(gnutls_datum_t){digest, sizeof digest}, info->id, &(size_t){sizeof info->id});
    return WM_OK;
}

/* The tasks of an earlier batch went to the same pool before this step did, so threads have them. */
wm_status wm_upload_finish(wm_request *r, wm_data_writer **writer)
{
    wm_upload *u = r->upload;
    pthread_mutex_lock(&u->lock);
    while (u->busy_tasks > 0)
        pthread_cond_wait(&u->done, &u->lock);
    pthread_mutex_unlock(&u->lock);
    if (u->failure.status != WM_OK) {
        r->error = u->failure;
        return u->failure.status;
    }
    WM_TRY(write_batch(u, &r->body, true, &r->error));
    wm_buffer_free(&u->batch);
    if (u->digest)
        WM_TRY(name_by_digest(u, &r->body, &r->error));
    *writer = &u->writer;
    return WM_OK;
}

/* Removing a file may wait for the store, so the event loop leaves that to the pool. */
void wm_upload_close(wm_request *r)
{
    wm_upload *u = r->upload;
    if (!u)
        return;
    r->upload = NULL;
    pthread_mutex_lock(&u->lock);
    const bool is_busy = u->busy_tasks > 0;
    u->is_closed = true;
    pthread_mutex_unlock(&u->lock);
    if (!is_busy) {
        u->writing = (wm_pool_task){.run = free_upload, .context = u};
        wm_pool_add(r->http->heavy, &u->writing);
    }
}
