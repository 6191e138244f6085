/* The table of stored data. */
#include "server/store/sqlite/database.h"

static void keep_file_name(void *blob, sqlite3_stmt *row)
{
    wm_text_copy(((wm_blob *)blob)->file, WM_FILE_NAME_BYTES, wm_column_text(row, 0));
}

static wm_status replace(wm_sqlite *store, const wm_datum *datum, wm_blob *former, bool *is_new, wm_error *err)
{
    const wm_data_info *info = &datum->info;
    bool was_shown = false;
    const wm_bound_statement
        file = {"SELECT file FROM data WHERE owner = ? AND id = ?", {info->owner, info->id}},
        shown = {"SELECT 1 FROM data WHERE owner = ? AND id = ? AND expires_us > ?",
                 {info->owner, info->id},
                 {wm_store_expired_until_us(&store->base)}},
        row = {"REPLACE INTO data (owner, id, file, expires_us, bytes, hash) VALUES (?, ?, ?, ?, ?, ?)",
               {info->owner, info->id, datum->blob.file},
               {info->expires_us, info->bytes, (int64_t)datum->blob.hash}};
    WM_TRY(wm_connection_ask(&store->writer, file, keep_file_name, former, err));
    WM_TRY(wm_connection_finds(&store->writer, shown, &was_shown, err));
    *is_new = !was_shown;
    return wm_connection_ask(&store->writer, row, NULL, NULL, err);
}

wm_status wm_sqlite_put_data(wm_store *base, const wm_datum *datum, const char *job_id, bool *is_new, wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    wm_blob former = {0};
    wm_status status = wm_sqlite_begin(store, !job_id, err);
    if (status == WM_OK)
        status = replace(store, datum, &former, is_new, err);
    if (status == WM_OK && job_id)
        status = wm_pins_add(store, job_id, datum->info.owner, datum->info.id, err);
    WM_TRY(wm_sqlite_conclude(store, status, err));
    wm_store_discard(base, &former);
    return WM_OK;
}

static void append_datum(void *data, sqlite3_stmt *row)
{
    const int64_t bytes = sqlite3_column_int64(row, 3);
    wm_datum datum = {{.bytes = bytes, .expires_us = sqlite3_column_int64(row, 4)},
                      {(size_t)bytes + WM_DATA_HEADING_BYTES, (uint64_t)sqlite3_column_int64(row, 5)}};
    wm_text_copy(datum.info.owner, sizeof datum.info.owner, wm_column_text(row, 0));
    wm_text_copy(datum.info.id, sizeof datum.info.id, wm_column_text(row, 1));
    wm_text_copy(datum.blob.file, sizeof datum.blob.file, wm_column_text(row, 2));
    wm_buffer_append(data, &datum, sizeof datum);
}

wm_status wm_sqlite_list_data(wm_store *base, wm_data_filter filter, wm_buffer *data, wm_error *err)
{
    const wm_bound_statement list = {"SELECT owner, id, file, bytes, expires_us, hash FROM data"
                                     "  WHERE owner = ? AND id BETWEEN ? AND ? AND +expires_us > ? ORDER BY id LIMIT ?",
                                     {filter.owner, filter.first, filter.exactly ? filter.first : "~"},
                                     {filter.even_expired ? 0 : wm_store_expired_until_us(base), filter.limit}};
    wm_connection *reader = wm_sqlite_reader(wm_sqlite_of(base));
    const wm_status status = wm_connection_ask(reader, list, append_datum, data, err);
    pthread_mutex_unlock(&reader->lock);
    return status;
}

typedef struct {
    const wm_data_info *info;
    wm_blob *freed;
} data_removal;

static wm_status remove_or_hide(wm_sqlite *store, const void *what, wm_error *err)
{
    const data_removal *removal = what;
    const char *owner = removal->info->owner, *id = removal->info->id;
    const wm_bound_statement hide = {"UPDATE data SET expires_us = 1 WHERE owner = ? AND id = ?", {owner, id}},
                             remove = {"DELETE FROM data WHERE owner = ? AND id = ? AND " WM_DATA_UNPINNED
                                       " RETURNING file",
                                       {owner, id}};
    WM_TRY(wm_connection_ask(&store->writer, remove, keep_file_name, removal->freed, err));
    return wm_connection_ask(&store->writer, hide, NULL, NULL, err);
}

wm_status wm_sqlite_remove_data(wm_store *base, const wm_datum *datum, wm_error *err)
{
    wm_blob freed = {0};
    WM_TRY(wm_sqlite_remove_by(wm_sqlite_of(base), remove_or_hide, &(data_removal){&datum->info, &freed}, true, err));
    wm_store_discard(base, &freed);
    return WM_OK;
}

static void discard_file(void *store, sqlite3_stmt *row)
{
    wm_sqlite_discard(store, wm_column_text(row, 0));
}

wm_status wm_sqlite_expire_data(wm_sqlite *store, int most, bool *more, wm_error *err)
{
    const wm_bound_statement expire = {
        "DELETE FROM data WHERE file IN (SELECT file FROM data WHERE expires_us <= ? AND " WM_DATA_UNPINNED " LIMIT ?)"
        "  RETURNING file",
        .integers = {wm_store_expired_until_us(&store->base), most}};
    WM_TRY(wm_connection_ask(&store->writer, expire, discard_file, store, err));
    *more |= sqlite3_changes(store->writer.db) == most;
    return WM_OK;
}
