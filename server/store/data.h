/* Stored data: the files that owners upload once, to name in many jobs. See docs/server/storage.md. */
#pragma once

#include "server/store/store.h"

typedef struct {
    wm_data_info info;
    wm_blob blob; /* always a file */
} wm_datum;

/* A file on its way into the store. It starts zeroed. Its calls may come from different threads, one at a time. */
typedef struct {
    wm_datum datum; /* its owner and id are the caller's to set, before it is kept */
    struct wm_data_hash *hash;
} wm_data_writer;

/* Every piece but the last must be a multiple of this. */
enum { WM_DATA_PIECE_BYTES = 1 << 20 };

wm_status wm_data_append(wm_store *store, wm_data_writer *writer, wm_span piece, wm_error *err);

/* Makes the file its owner's data, which survives power loss at once. It takes the place of any copy that they have,
 * which may be damaged. */
wm_status wm_data_keep(wm_store *store, wm_data_writer *writer, bool *is_new, wm_error *err);

/* Makes the file a source of one job alone, under an id that this sets, and that no href can name. */
wm_status wm_data_lend(wm_store *store, wm_data_writer *writer, const char *job_id, wm_error *err);

/* Removes the file, unless it has been kept or lent. */
void wm_data_close(wm_store *store, wm_data_writer *writer);

typedef struct {
    const char *owner;
    const char *first; /* in order of id; with `exactly`, no other */
    bool exactly, even_expired;
    int limit;
} wm_data_filter;

/* Appends a wm_datum for each. */
wm_status wm_data_list(wm_store *store, wm_data_filter filter, wm_buffer *data, wm_error *err);

/* Both fail with WM_NOT_FOUND if the owner has none, or it has expired. Data that an unfinished job needs is only
 * hidden until then. */
wm_status wm_data_find(wm_store *store, const char *owner, const char *id, wm_datum *datum, wm_error *err);
wm_status wm_data_remove(wm_store *store, const char *owner, const char *id, wm_error *err);
