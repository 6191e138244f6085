/* A blob is a record or a checkpoint as the store keeps it, with the hashes that tell whether it is intact. A small one
 * is committed with the row that refers to it. A large one is a file, written before that row. See
 * docs/server/storage.md. */
#pragma once

#include "compute/core/record.h"
#include "compute/run/checkpoint.h"

typedef struct wm_store wm_store;

enum { WM_LARGEST_SMALL_BLOB_BYTES = 64 << 10, WM_FILE_NAME_BYTES = 64 };

/* How a row refers to a blob. */
typedef struct {
    size_t bytes; /* 0 if there is none */
    uint64_t hash;
    char file[WM_FILE_NAME_BYTES]; /* the store's name for it; empty for a small blob */
} wm_blob;

static inline bool wm_blob_is_file(const wm_blob *blob)
{
    return *blob->file != '\0';
}

typedef struct {
    const char *job_id, *role; /* a file may be named after them. A record's role is "input" or "result" */
    const wm_record *record;
    const _Atomic int *stop;         /* may be NULL; once it is not WM_OK, a long transfer fails with it */
    const wm_checkpoint *checkpoint; /* in place of the record; for wm_store_write_checkpoint to set */
} wm_blob_source;

/* Encodes a record: into a file, or into `*contents`, which the caller commits with the row and then frees. */
wm_status wm_store_write(wm_store *store, wm_blob_source source, wm_blob *blob, char **contents, wm_error *err);

/* The first makes a file survive power loss. The second removes one that no row refers to. Both do nothing for a small
 * blob, or for a file that is gone. */
wm_status wm_store_sync(wm_store *store, const wm_blob *blob, wm_error *err);
void wm_store_discard(wm_store *store, const wm_blob *blob);

/* A blob in memory. It starts zeroed but for `stop`, `most_bytes` and the arena's meter, which are optional. Release it
 * even after a failed load. */
typedef struct {
    wm_record record;
    wm_arena arena;
    const _Atomic int *stop; /* as in wm_blob_source */
    size_t most_bytes;       /* if not 0, a fetch that would bring the sum of all past this fails with WM_TOO_LARGE */

    /* The rest is the store's. */
    const char *job_id;
    wm_blob blob;
    wm_span mapping;
    struct wm_large_array *arrays;
    size_t array_count, fetched_bytes;
} wm_loaded;

/* Loading (wm_store_load) gives the scalars and the shapes. An array's cells may be read only once it has been fetched,
 * which also checks them. So a poll need not read a gigabyte. */
wm_status wm_store_fetch(wm_store *store, wm_loaded *loaded, const wm_array *array, wm_error *err);
wm_status wm_store_fetch_table(wm_store *store, wm_loaded *loaded, const wm_table *table, wm_error *err);

/* Fetches each array and table that has no more than `most_cells`. */
wm_status wm_store_fetch_up_to(wm_store *store, wm_loaded *loaded, size_t most_cells, wm_error *err);

void wm_loaded_release(wm_loaded *loaded);
