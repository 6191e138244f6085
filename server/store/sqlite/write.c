/* Changing rows. Each function is one transaction on the one writing connection. */
#include "api/status.h"
#include "server/store/sqlite/columns.h"
#include "server/store/sqlite/database.h"

enum { EXPIRE_AT_ONCE = 256 };

static void bind_text(sqlite3_stmt *s, int column, const char *text)
{
    sqlite3_bind_text(s, column + 1, text, -1, SQLITE_STATIC);
}

static void bind_integer(sqlite3_stmt *s, int column, int64_t integer)
{
    sqlite3_bind_int64(s, column + 1, integer);
}

static void bind_real(sqlite3_stmt *s, int column, double real)
{
    sqlite3_bind_double(s, column + 1, real);
}

static void bind_checkpoint(sqlite3_stmt *s, const wm_row *row)
{
    const wm_last_checkpoint last = wm_row_checkpoint_to_store(row);
    bind_text(s, COLUMN_CHECKPOINT_FILE, wm_blob_is_file(&last.blob) ? row->checkpoint.blob.file : NULL);
    bind_integer(s, COLUMN_CHECKPOINT_BYTES, (int64_t)last.blob.bytes);
    bind_integer(s, COLUMN_CHECKPOINT_HASH, (int64_t)last.blob.hash);
    bind_real(s, COLUMN_CHECKPOINT_PROGRESS, last.progress);
    bind_real(s, COLUMN_CHECKPOINT_RUN_S, last.run_s);
    bind_integer(s, COLUMN_CHECKPOINT_ATTEMPTS, last.attempts);
}

static void bind_row(sqlite3_stmt *s, const wm_row *row)
{
    const wm_job_info *info = &row->info;
    const bool has_error =
        (wm_job_ended(info->status) || row->input_form == WM_INPUT_AWAITED) && info->error.status != WM_OK;
    bind_integer(s, COLUMN_NUMBER, row->number);
    bind_text(s, COLUMN_ID, info->id);
    bind_text(s, COLUMN_OWNER, row->info.owner);
    bind_text(s, COLUMN_PROBLEM, info->problem);
    bind_text(s, COLUMN_INPUT, info->input_json);
    bind_integer(s, COLUMN_PRIORITY, info->priority);
    bind_text(s, COLUMN_WANTED_DEVICE, row->wanted_device);
    bind_real(s, COLUMN_TIMEOUT, row->timeout_s);
    bind_integer(s, COLUMN_CREATED, info->created_us);
    bind_real(s, COLUMN_HOST_BYTES, row->cost.host_bytes);
    bind_real(s, COLUMN_DEVICE_BYTES, row->cost.device_bytes);
    bind_real(s, COLUMN_STORED_BYTES, row->cost.stored_bytes);
    bind_real(s, COLUMN_CPU_S, row->cost.cpu_s);
    bind_integer(s, COLUMN_CPU_PREFERRED, row->cpu_preferred);
    bind_text(s, COLUMN_KEY, row->key);
    sqlite3_bind_blob(s, COLUMN_FINGERPRINT + 1, row->key ? &row->fingerprint : NULL, sizeof row->fingerprint,
                      SQLITE_STATIC);
    bind_text(s, COLUMN_STATUS, wm_job_status_names[info->status]);
    bind_integer(s, COLUMN_ATTEMPTS, info->attempts);
    bind_text(s, COLUMN_DEVICE, info->device);
    bind_integer(s, COLUMN_STARTED, info->started_us);
    bind_integer(s, COLUMN_FINISHED, info->finished_us);
    bind_real(s, COLUMN_RUN_S, info->run_s);
    bind_real(s, COLUMN_PROGRESS, info->progress.fraction);
    bind_integer(s, COLUMN_DURABLE, row->durable);
    bind_text(s, COLUMN_ERROR_CODE, has_error ? wm_status_code(info->error.status) : NULL);
    bind_text(s, COLUMN_ERROR_FIELD, has_error ? info->error.field : NULL);
    bind_text(s, COLUMN_ERROR_DETAIL, has_error ? info->error.detail : NULL);
    bind_integer(s, COLUMN_PAYLOAD_BYTES, (int64_t)row->payload.bytes);
    bind_integer(s, COLUMN_PAYLOAD_HASH, (int64_t)row->payload.hash);
    bind_text(s, COLUMN_PAYLOAD_FILE, wm_blob_is_file(&row->payload) ? row->payload.file : NULL);
    bind_integer(s, COLUMN_EXPIRES, info->expires_us);
    bind_integer(s, COLUMN_RUNS_ALONE, row->runs_alone);
    bind_checkpoint(s, row);
    bind_text(s, COLUMN_LABEL, *info->label ? info->label : NULL);
    bind_real(s, COLUMN_KEEP_S, row->keep_s);
    bind_integer(s, COLUMN_INPUT_FORM, row->input_form);
}

static wm_status run_with_number(wm_connection *writer, const char *sql, int64_t number, wm_error *err)
{
    sqlite3_stmt *statement = wm_connection_statement(writer, sql, err);
    if (!statement)
        return WM_UNAVAILABLE;
    bind_integer(statement, 0, number);
    return wm_connection_finish(writer, statement, err);
}

static wm_status delete_contents(wm_connection *writer, int64_t number, wm_error *err)
{
    return run_with_number(writer, "DELETE FROM payloads WHERE number = ?", number, err);
}

/* A new row cannot conflict. With FAIL, SQLite does not copy the pages that the statement changes so as to undo it
 * alone; after any failure the whole transaction is rolled back. */
#define WRITE(is_new, what) ((is_new) ? "INSERT OR FAIL INTO " what : "REPLACE INTO " what)

static wm_status apply(wm_connection *writer, const wm_change *change, wm_error *err)
{
    const wm_row *row = &change->row;
    sqlite3_stmt *statement = wm_connection_statement(
        writer, WRITE(change->is_new, "jobs (" WM_COLUMNS ") VALUES (" WM_COLUMN_VALUES ")"), err);
    if (!statement)
        return WM_UNAVAILABLE;
    bind_row(statement, row);
    WM_TRY(wm_connection_finish(writer, statement, err));
    if (!change->contents)
        return wm_job_ended(row->info.status) && !change->is_new ? delete_contents(writer, row->number, err) : WM_OK;

    statement = wm_connection_statement(writer, WRITE(change->is_new, "payloads (number, record) VALUES (?, ?)"), err);
    if (!statement)
        return WM_UNAVAILABLE;
    bind_integer(statement, 0, row->number);
    sqlite3_bind_blob64(statement, 2, change->contents, row->payload.bytes, SQLITE_STATIC);
    return wm_connection_finish(writer, statement, err);
}

wm_status wm_sqlite_begin(wm_sqlite *store, bool sync, wm_error *err)
{
    wm_connection *writer = &store->writer;
    pthread_mutex_lock(&writer->lock);
    if (sync != store->syncing)
        WM_TRY(wm_connection_script(writer, sync ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL", err));
    store->syncing = sync;
    return wm_connection_run(writer, "BEGIN IMMEDIATE", err);
}

wm_status wm_sqlite_conclude(wm_sqlite *store, wm_status status, wm_error *err)
{
    wm_connection *writer = &store->writer;
    if (status == WM_OK)
        status = wm_connection_run(writer, "COMMIT", err);
    if (!sqlite3_get_autocommit(writer->db))
        sqlite3_exec(writer->db, "ROLLBACK", NULL, NULL, NULL);
    pthread_mutex_unlock(&writer->lock);
    return status;
}

wm_status wm_sqlite_commit(wm_store *base, wm_change *changes, size_t count, bool sync, wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    wm_status status = wm_sqlite_begin(store, sync, err);
    for (size_t i = 0; i < count && status == WM_OK; i++) {
        status = apply(&store->writer, &changes[i], err);
        if (status == WM_OK)
            status = wm_pins_follow(store, &changes[i], err);
    }
    if (status == WM_OK)
        wm_space_measure_rows(store);
    WM_TRY(wm_sqlite_conclude(store, status, err));
    for (size_t i = 0; i < count; i++) {
        const wm_row *row = &changes[i].row;
        if (row->info.status == WM_JOB_SUCCEEDED && wm_blob_is_file(&row->payload) && !row->durable)
            wm_syncer_note(store, row->payload.file);
    }
    if (!sync)
        wm_syncer_note(store, NULL);
    return WM_OK;
}

/* A new job whose commit failed never was one. Any other will be committed again. */
void wm_sqlite_clean_up(wm_store *base, const wm_change *change, bool committed)
{
    const bool abandoned = !committed && change->is_new, ended = wm_job_ended(change->row.info.status);
    if (abandoned || (committed && ended)) {
        wm_store_discard(base, &change->input);
        wm_store_discard(base, &change->row.checkpoint.blob);
    }
    if (committed)
        wm_store_discard(base, &change->former_checkpoint);
    if (abandoned && change->row.input_form != WM_INPUT_WHOLE)
        wm_sources_unpin(base, change->row.info.id);
    if (abandoned && ended)
        wm_store_discard(base, &change->row.payload);
}

static wm_status delete_job(wm_connection *writer, int64_t number, wm_error *err)
{
    WM_TRY(run_with_number(writer, "DELETE FROM jobs WHERE number = ?", number, err));
    return delete_contents(writer, number, err);
}

static wm_status try_removal(wm_sqlite *store, wm_removal *change, const void *what, bool sync, wm_error *err)
{
    wm_status status = wm_sqlite_begin(store, sync, err);
    if (status == WM_OK)
        status = change(store, what, err);
    if (status == WM_OK)
        wm_space_measure_rows(store);
    return wm_sqlite_conclude(store, status, err);
}

/* Once it has been emptied, the log is written from its start again, and so need not grow. */
static void make_room(wm_sqlite *store)
{
    pthread_mutex_lock(&store->writer.lock);
    wm_space_drop_ballast(store);
    sqlite3_wal_checkpoint_v2(store->writer.db, NULL, SQLITE_CHECKPOINT_RESTART, NULL, NULL);
    pthread_mutex_unlock(&store->writer.lock);
}

wm_status wm_sqlite_remove_by(wm_sqlite *store, wm_removal *change, const void *what, bool sync, wm_error *err)
{
    wm_status status = try_removal(store, change, what, sync, err);
    if (status != WM_OK) {
        make_room(store);
        status = try_removal(store, change, what, sync, err);
    }
    wm_syncer_note(store, NULL);
    return status;
}

typedef struct {
    const wm_row *row;
    bool *is_pinned;
} job_removal;

static wm_status remove_or_hide(wm_sqlite *store, const void *what, wm_error *err)
{
    const job_removal *removal = what;
    const wm_row *row = removal->row;
    WM_TRY(wm_connection_finds(&store->writer,
                               (wm_bound_statement){"SELECT 1 FROM pins WHERE source = ?", {row->info.id}},
                               removal->is_pinned, err));
    if (!*removal->is_pinned)
        return delete_job(&store->writer, row->number, err);
    return run_with_number(&store->writer, "UPDATE jobs SET expires_us = 1, idempotency_key = NULL WHERE number = ?",
                           row->number, err);
}

/* The file goes even if the row would not: on a full disk that makes room for the client's next try. */
wm_status wm_sqlite_remove(wm_store *base, const wm_row *row, wm_error *err)
{
    bool is_pinned = true;
    const wm_status status =
        wm_sqlite_remove_by(wm_sqlite_of(base), remove_or_hide, &(job_removal){row, &is_pinned}, row->durable, err);
    if (!is_pinned)
        wm_store_discard(base, &row->payload);
    return status;
}

/* Files go first: nobody can read an expired job, and on a full disk this is what makes room for the commit. */
static wm_status delete_expired(wm_sqlite *store, bool *more, wm_error *err)
{
    wm_connection *writer = &store->writer;
    sqlite3_stmt *query = wm_connection_statement(
        writer, "SELECT number, payload_file FROM jobs WHERE expires_us > 0 AND expires_us <= ? AND " WM_JOB_UNPINNED,
        err);
    if (!query)
        return WM_UNAVAILABLE;
    bind_integer(query, 0, wm_store_expired_until_us(&store->base));
    int64_t numbers[EXPIRE_AT_ONCE];
    int count = 0;
    while (count < EXPIRE_AT_ONCE && sqlite3_step(query) == SQLITE_ROW) {
        numbers[count++] = sqlite3_column_int64(query, 0);
        const char *file = (const char *)sqlite3_column_text(query, 1);
        if (file)
            wm_sqlite_discard(&store->base, file);
    }
    sqlite3_reset(query);
    for (int i = 0; i < count; i++)
        WM_TRY(delete_job(writer, numbers[i], err));
    *more = count == EXPIRE_AT_ONCE;
    return wm_sqlite_expire_data(store, EXPIRE_AT_ONCE, more, err);
}

wm_status wm_sqlite_expire(wm_store *base, bool *more, wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    wm_status status = wm_sqlite_begin(store, false, err);
    if (status == WM_OK)
        status = delete_expired(store, more, err);
    if (status == WM_OK)
        *more |= wm_space_tidy(store);
    return wm_sqlite_conclude(store, status, err);
}

/* No job has the number 0. The blob is as large as any that a job would bring. */
wm_status wm_sqlite_probe(wm_store *base, wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    wm_status status = wm_sqlite_begin(store, false, err);
    if (status == WM_OK)
        status = wm_connection_run(&store->writer, "REPLACE INTO payloads VALUES (0, randomblob(65536))", err);
    WM_TRY(wm_sqlite_conclude(store, status, err));
    status = wm_sqlite_begin(store, false, err);
    return wm_sqlite_conclude(store, status == WM_OK ? delete_contents(&store->writer, 0, err) : status, err);
}
