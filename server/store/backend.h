/* What each kind of store fills in. store.h says what the operations must do; what is the same for all is done there.
 */
#pragma once

#include "server/store/data.h"
#include "server/store/expiry_clock.h"
#include "server/store/fetched.h"
#include "server/store/file_layout.h"
#include "server/store/sources.h"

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

    /* A file that is written as it arrives. The first names it and writes its outline, and the second adds to the one
     * array that follows. */
    wm_status (*begin_file)(wm_store *store, const char *name, wm_span outline, wm_blob *blob, wm_error *err);
    wm_status (*extend_file)(wm_store *store, const wm_blob *blob, wm_span piece, wm_error *err);

    /* Of a row's small blob. */
    wm_status (*read_contents)(wm_store *store, const wm_row *row, wm_arena *arena, wm_span *contents, wm_error *err);

    /* Each of the first two visits one row, or none. */
    wm_status (*find)(wm_store *store, const char *id, bool even_expired, wm_row_visitor *visit, void *context,
                      wm_error *err);
    wm_status (*find_key)(wm_store *store, const char *owner, const char *key, wm_row_visitor *visit, void *context,
                          wm_error *err);
    wm_status (*list)(wm_store *store, wm_filter filter, wm_row_visitor *visit, void *context, wm_error *err);
    wm_status (*usage)(wm_store *store, const char *owner, wm_buffer *usages, wm_error *err);

    wm_status (*commit)(wm_store *store, wm_change *changes, size_t count, bool sync, wm_error *err);
    void (*clean_up)(wm_store *store, const wm_change *change, bool committed);
    wm_status (*remove)(wm_store *store, const wm_row *row, wm_error *err);
    wm_status (*expire)(wm_store *store, bool *more, wm_error *err);
    wm_status (*probe)(wm_store *store, wm_error *err);

    /* Data. Putting pins it for the job too, unless that is NULL. */
    wm_status (*put_data)(wm_store *store, const wm_datum *datum, const char *job_id, bool *is_new, wm_error *err);
    wm_status (*list_data)(wm_store *store, wm_data_filter filter, wm_buffer *data, wm_error *err);
    wm_status (*remove_data)(wm_store *store, const wm_datum *datum, wm_error *err);

    wm_status (*pin)(wm_store *store, const char *job_id, const char *owner, const wm_href *href, bool *found,
                     wm_error *err);
    wm_status (*unpin)(wm_store *store, const char *job_id, wm_error *err);
    wm_status (*sync_sources)(wm_store *store, const char *job_id, wm_error *err); /* may be NULL */
    wm_status (*take_due)(wm_store *store, double overdue_s, wm_due *due, wm_error *err);
    wm_status (*settle_due)(wm_store *store, int64_t number, wm_error *err);
} wm_store_ops;

/* The expiry of what has been deleted while a job needs it. It has always passed. SQL writes it as 1. */
enum { WM_HIDDEN_US = 1 };

/* What precedes the bytes of stored data in its file. It keeps the cells of an NPY file aligned. */
enum { WM_DATA_HEADING_BYTES = 64 };
extern const char wm_data_heading[WM_DATA_HEADING_BYTES];

/* How the role of a checkpoint's file begins. */
#define WM_CHECKPOINT_ROLE "checkpoint-"

enum { WM_REMEMBERED_ARRAYS = 4096 };

/* The first member of each kind's own struct. */
struct wm_store {
    const wm_store_ops *ops;
    int64_t keep_us;
    wm_expiry_clock expiry_clock;
    wm_fetched_list fetched;
    _Atomic int64_t last_number;
    _Atomic uint64_t checked_arrays[WM_REMEMBERED_ARRAYS];
};

/* Of one that is zeroed. */
void wm_store_init(wm_store *store, const wm_store_ops *ops, double keep_s);

/* Jobs and data whose expiry is at or before this date have expired. */
int64_t wm_store_expired_until_us(const wm_store *store);

/* Why a job's blob cannot be read: WM_NOT_FOUND if the job has been removed meanwhile, and else damage. */
wm_status wm_blob_missing(wm_store *store, const char *job_id, wm_error *err);

/* data.c. The filter's `first` is the id to find. */
wm_status wm_data_find_as(wm_store *store, wm_data_filter filter, wm_datum *datum, wm_error *err);
wm_status wm_data_not_found(const char *id, wm_error *err);

/* WM_JOB_FAILED for a name that is none. */
wm_job_status wm_job_status_named(const char *name);
