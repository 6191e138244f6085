/* What each kind of store fills in. store.h says what the operations must do; what is the same for all is done there.
 */
#pragma once

#include "server/store/expiry_clock.h"
#include "server/store/file_layout.h"
#include "server/store/store.h"

#include <stdatomic.h>

typedef struct {
    void (*close)(wm_store *store);
    double (*used_bytes)(const wm_store *store);
    wm_status (*check_disk)(wm_store *store, double bytes, wm_error *err); /* may be NULL */

    /* Files. `open_file` sets the mapping, with the outline in it. `fetch` is NULL if the arrays are there too. */
    wm_status (*write_file)(wm_store *store, const wm_blob_source *source, wm_file_writer *writer, wm_blob *blob,
                            wm_error *err);
    wm_status (*sync)(wm_store *store, const char *file, wm_error *err); /* may be NULL */
    void (*discard)(wm_store *store, const char *file);
    wm_status (*open_file)(wm_store *store, wm_loaded *loaded, wm_error *err);
    wm_status (*fetch)(wm_store *store, wm_loaded *loaded, const wm_large_array *array, wm_error *err);

    /* Of a row's small blob. */
    wm_status (*read_contents)(wm_store *store, const wm_row *row, wm_arena *arena, wm_span *contents, wm_error *err);

    /* Each of the first two visits one row, or none. */
    wm_status (*find)(wm_store *store, const char *id, wm_row_visitor *visit, void *context, wm_error *err);
    wm_status (*find_key)(wm_store *store, const char *owner, const char *key, wm_row_visitor *visit, void *context,
                          wm_error *err);
    wm_status (*list)(wm_store *store, wm_filter filter, wm_row_visitor *visit, void *context, wm_error *err);
    wm_status (*usage)(wm_store *store, const char *owner, wm_buffer *usages, wm_error *err);

    wm_status (*commit)(wm_store *store, wm_change *changes, size_t count, bool sync, wm_error *err);
    void (*clean_up)(wm_store *store, const wm_change *change, bool committed);
    wm_status (*remove)(wm_store *store, const wm_row *row, wm_error *err);
    wm_status (*expire)(wm_store *store, bool *more, wm_error *err);
    wm_status (*probe)(wm_store *store, wm_error *err);
} wm_store_ops;

/* How the role of a checkpoint's file begins. */
#define WM_CHECKPOINT_ROLE "checkpoint-"

enum { WM_REMEMBERED_ARRAYS = 4096 };

/* The first member of each kind's own struct. */
struct wm_store {
    const wm_store_ops *ops;
    int64_t keep_us;
    wm_expiry_clock expiry_clock;
    _Atomic int64_t last_number;
    _Atomic uint64_t checked_arrays[WM_REMEMBERED_ARRAYS];
};

/* Of one that is zeroed. */
void wm_store_init(wm_store *store, const wm_store_ops *ops, double keep_s);

/* Jobs whose expiry is at or before this date have expired. */
int64_t wm_store_expired_until_us(const wm_store *store);

/* Why a job's blob cannot be read: WM_NOT_FOUND if the job has been removed meanwhile, and else damage. */
wm_status wm_blob_missing(wm_store *store, const char *job_id, wm_error *err);

/* WM_JOB_FAILED for a name that is none. */
wm_job_status wm_job_status_named(const char *name);
