/* Gives the jobs of format 1 their expiry, and their payloads their hashes.
 *
 * A file gets its trailer outside the transaction. That can be done again, so the process may die at any point. A
 * payload that is already damaged or missing is left with a hash that it does not match. */
#include "server/store/hash.h"
#include "server/store/sqlite/database.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static wm_status append(const wm_sqlite *store, const wm_blob *blob, const wm_buffer *trailer, wm_error *err)
{
    const int descriptor = openat(store->payloads, blob->file, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return wm_files_fail("migrate", errno, err);
    errno = ENOSPC; /* the cause of a short write */
    const bool written = pwrite(descriptor, trailer->data, trailer->size, (off_t)blob->bytes) == (ssize_t)trailer->size;
    const int code = written && fdatasync(descriptor) == 0 ? 0 : errno;
    close(descriptor);
    return code ? wm_files_fail("migrate", code, err) : WM_OK;
}

/* On entry the blob's hash is format 1's checksum of the whole file. */
static wm_status migrate_file(const wm_sqlite *store, wm_blob *blob, wm_error *err)
{
    wm_span record;
    wm_status status = wm_files_map(store, blob->file, blob->bytes, &record, err);
    if (status != WM_OK)
        return status == WM_NOT_FOUND ? WM_OK : status;
    wm_buffer trailer = {0};
    const bool is_intact = XXH3_64bits(record.data, record.size) == blob->hash;
    status = is_intact ? wm_file_make_trailer(record, &trailer, &blob->hash, err) : WM_INTERNAL;
    munmap((void *)record.data, record.size);
    if (status == WM_OK)
        status = append(store, blob, &trailer, err);
    blob->bytes += trailer.size;
    wm_buffer_free(&trailer);
    return status == WM_INTERNAL ? WM_OK : status;
}

static wm_status migrate_job(wm_sqlite *store, sqlite3_stmt *job, wm_error *err)
{
    wm_blob blob = {(size_t)sqlite3_column_int64(job, 1), (uint64_t)sqlite3_column_int64(job, 2)};
    const char *file = (const char *)sqlite3_column_text(job, 3);
    const void *contents = sqlite3_column_blob(job, 4);
    if (sqlite3_errcode(store->writer.db) == SQLITE_NOMEM)
        return wm_fail_memory(err);
    wm_text_copy(blob.file, sizeof blob.file, file ? file : "");
    if (file)
        WM_TRY(migrate_file(store, &blob, err));
    else if (contents)
        blob.hash = XXH3_64bits(contents, (size_t)sqlite3_column_bytes(job, 4));

    sqlite3_stmt *update = wm_connection_statement(
        &store->writer,
        "UPDATE jobs SET payload_bytes = ?2, payload_hash = ?3,"
        "  expires_us = CASE WHEN finished_us > 0 THEN finished_us + ?4 ELSE 0 END WHERE number = ?1",
        err);
    if (!update)
        return WM_UNAVAILABLE;
    sqlite3_bind_int64(update, 1, sqlite3_column_int64(job, 0));
    sqlite3_bind_int64(update, 2, (int64_t)blob.bytes);
    sqlite3_bind_int64(update, 3, (int64_t)blob.hash);
    sqlite3_bind_int64(update, 4, store->base.keep_us);
    return wm_connection_finish(&store->writer, update, err);
}

wm_status wm_sqlite_finish_format_2(wm_sqlite *store, wm_error *err)
{
    sqlite3_stmt *jobs = wm_connection_statement(&store->writer,
                                                 "SELECT number, payload_bytes, payload_hash, payload_file, record "
                                                 "FROM jobs LEFT JOIN payloads USING (number) ORDER BY number",
                                                 err);
    if (!jobs)
        return WM_UNAVAILABLE;
    wm_status status = WM_OK;
    int code = SQLITE_DONE;
    while (status == WM_OK && (code = sqlite3_step(jobs)) == SQLITE_ROW)
        status = migrate_job(store, jobs, err);
    if (status == WM_OK && code != SQLITE_DONE)
        status = wm_connection_fail(&store->writer, err);
    sqlite3_reset(jobs);
    return status;
}
