/* Sources: the stored data and the jobs that other jobs' hrefs name.
 *
 * A job that has hrefs stores its request, and no copy of what they name. It pins each source before its own row is
 * stored, and the pin lasts until the job ends. A pinned source that is deleted or expires is hidden from clients, and
 * stays in the store. When a source ends, the jobs that await it become due to be checked. */
#pragma once

#include "server/store/store.h"

typedef struct {
    wm_href href;
    wm_job_status status;        /* data has always succeeded */
    char problem[WM_NAME_BYTES]; /* of a job */
    wm_blob blob;
} wm_source;

/* Fails with WM_NOT_FOUND if the owner has nothing there. It renews data. */
wm_status wm_source_pin(wm_store *store, const char *job_id, const char *owner, const wm_href *href, wm_error *err);

/* For a job that will never be stored. */
void wm_sources_unpin(wm_store *store, const char *job_id);

/* Makes all that the job has pinned survive power loss. */
wm_status wm_sources_sync(wm_store *store, const char *job_id, wm_error *err);

/* Of one that is pinned. */
wm_status wm_source_find(wm_store *store, const char *owner, const wm_href *href, wm_source *source, wm_error *err);

/* What an href names, in memory that is only to be read: a file, or else an output. */
typedef struct {
    wm_span file;
    const struct wm_entry *output;
} wm_target;

/* Loads and checks the target of a source that has succeeded. It lasts as long as the arena, whose meter is asked for
 * whatever must be fetched. `stop` is as in wm_blob_source. A result that lacks the output gives WM_NOT_FOUND. */
wm_status wm_source_load(wm_store *store, const char *owner, const wm_source *source, const _Atomic int *stop,
                         wm_target *target, wm_arena *arena, wm_error *err);

/* Whether loading a file only maps it. If not, the store keeps what it has fetched for the next job. */
bool wm_store_maps_files(const wm_store *store);

/* Lets go of what it keeps and no job is using, beyond so many bytes. */
void wm_store_trim_fetched(wm_store *store, double most_bytes);

typedef struct {
    int64_t number; /* 0 if none is due */
    char job_id[WM_ID_BYTES];
} wm_due;

/* How long after it was taken one that has not been settled is due again. */
enum { WM_DUE_AGAIN_S = 10 };

/* Takes a job that became due at least `overdue_s` ago. By now it may be checked already, or gone. */
wm_status wm_store_take_due(wm_store *store, double overdue_s, wm_due *due, wm_error *err);
wm_status wm_store_settle_due(wm_store *store, const wm_due *due, wm_error *err);
