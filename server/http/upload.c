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
    gnutls_hash_hd_t digest; /* these are the event loop's */
    bool has_begun, may_be_stripped;

    wm_pool_task task; /* these belong to whoever is writing */
    wm_data_writer writer;
    wm_buffer batch;
    double allowed_bytes;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t written;
    wm_request *waiting; /* is suspended until the batch is written */
    bool is_writing, is_closed;
    wm_error failure;
};

wm_status wm_upload_open(wm_request *r, bool names)
{
    wm_upload *u = r->upload = malloc(sizeof *u);
    if (!u)
        return wm_fail_memory(&r->error);
    *u = (wm_upload){r->http, r->claimed_bytes, .lock = PTHREAD_MUTEX_INITIALIZER, .written = PTHREAD_COND_INITIALIZER};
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

static void free_upload(void *context)
{
    wm_upload *u = context;
    wm_data_close(u->http->store, &u->writer);
    wm_buffer_free(&u->batch);
    free(u);
}

static void write_in_pool(void *context)
{
    wm_upload *u = context;
    wm_error err;
    const wm_status status = write_batch(u, &u->batch, false, &err);
    pthread_mutex_lock(&u->lock);
    wm_request *waiting = u->waiting;
    const bool is_closed = u->is_closed;
    if (status != WM_OK)
        u->failure = err;
    u->waiting = NULL;
    u->is_writing = false;
    pthread_cond_signal(&u->written);
    pthread_mutex_unlock(&u->lock);
    if (waiting)
        wm_request_resume(waiting);
    if (is_closed)
        free_upload(u);
}

/* With the lock held. Empties the body, or else suspends the request. */
static wm_status pass_on(wm_upload *u, wm_request *r)
{
    if (u->failure.status != WM_OK) {
        r->error = u->failure;
        return u->failure.status;
    }
    if (u->is_writing) {
        WM_TRY(wm_request_suspend(r));
        u->waiting = r;
        return WM_OK;
    }
    const wm_buffer full = r->body;
    r->body = u->batch;
    r->body.size = 0;
    u->batch = full;
    u->is_writing = u->has_begun = true;
    u->task = (wm_pool_task){.run = write_in_pool, .context = u};
    wm_pool_add(r->http->heavy, &u->task);
    return WM_OK;
}

/* The digest is taken here, while the piece is in cache, and while the other thread writes. */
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
        if (u->digest && gnutls_hash(u->digest, piece->data, size) != 0)
            return wm_fail(&r->error, WM_INTERNAL, NULL, "SHA-256 failed");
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

static void name_by_digest(wm_upload *u)
{
    unsigned char digest[WM_DIGEST_DIGITS / 2];
    gnutls_hash_output(u->digest, digest);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(u->writer.datum.info.id + 2 * i, 3, "%02x", digest[i]);
}

/* A batch that is still to be written went to the same pool before this step did, so a thread has it. */
wm_status wm_upload_finish(wm_request *r, wm_data_writer **writer)
{
    wm_upload *u = r->upload;
    pthread_mutex_lock(&u->lock);
    while (u->is_writing)
        pthread_cond_wait(&u->written, &u->lock);
    pthread_mutex_unlock(&u->lock);
    if (u->failure.status != WM_OK) {
        r->error = u->failure;
        return u->failure.status;
    }
    WM_TRY(write_batch(u, &r->body, true, &r->error));
    wm_buffer_free(&u->batch);
    if (u->digest)
        name_by_digest(u);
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
    if (u->digest)
        gnutls_hash_deinit(u->digest, NULL);
    pthread_mutex_lock(&u->lock);
    const bool is_writing = u->is_writing;
    u->is_closed = true;
    pthread_mutex_unlock(&u->lock);
    if (!is_writing) {
        u->task = (wm_pool_task){.run = free_upload, .context = u};
        wm_pool_add(r->http->heavy, &u->task);
    }
}
