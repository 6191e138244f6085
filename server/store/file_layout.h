/* The bytes of a large blob, which are the same in every store: a record, then a trailer.
 *
 * The trailer has a hash for each of the record's large arrays, and then their count. All of the file but those arrays
 * is its outline, whose hash is in the row. So the outline is checked at every load, and each array by itself when it
 * is wanted. */
#pragma once

#include "server/store/blob.h"

enum { WM_LARGE_ARRAY_BYTES = 16 << 10, WM_FILE_PIECE_BYTES = 1 << 20 };

typedef struct wm_large_array {
    size_t start, bytes; /* in the file */
    uint64_t hash;
    bool fetched;
} wm_large_array;

/* Takes a file's bytes in order, at most WM_FILE_PIECE_BYTES at a time. An array is cut into pieces of that size. */
typedef wm_status wm_file_sink(void *context, bool is_outline, wm_span piece, wm_error *err);

/* Sends the source's file to the sink, and completes the blob's size and hash. */
typedef wm_status wm_file_writer(const wm_blob_source *source, wm_file_sink *sink, void *context, wm_blob *blob,
                                 wm_error *err);
wm_file_writer wm_file_write;

/* Checks the outline in `loaded->mapping`, and fills in the record and the list of large arrays. */
wm_status wm_file_parse(wm_loaded *loaded, wm_error *err);
wm_status wm_file_check_array(const wm_loaded *loaded, const wm_large_array *array, wm_error *err);

/* For migrating format 1, whose files end with the record: the trailer to append, and the hash for the row. A record
 * that cannot be read gives WM_INTERNAL. */
wm_status wm_file_make_trailer(wm_span record_bytes, wm_buffer *trailer, uint64_t *hash, wm_error *err);

wm_status wm_blob_damaged(wm_error *err);
wm_status wm_blob_check_stop(const _Atomic int *stop, wm_error *err);
