/* Changing rows. Each function is one transaction on the one writing connection. */
#include "api/status.h"
#include "compute/core/clock.h"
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

static void bind_row(sqlite3_stmt *s, const wm_row *row)
{
    const wm_job_info *info = &row->info;
    const bool has_error = info->error.status != WM_OK;
    bind_integer(s, COLUMN_NUMBER, row->number);
    bind_text(s, COLUMN_ID, info->id);
    bind_text(s, COLUMN_OWNER, row->owner);
    bind_text(s, COLUMN_PROBLEM, info->problem);
    bind_text(s, COLUMN_INPUT, info->input_json);
    bind_integer(s, COLUMN_PRIORITY, info->priority);
    bind_text(s, COLUMN_WANTED_DEVICE, row->wanted_device);
    bind_real(s, COLUMN_TIMEOUT, row->timeout_s);
    bind_integer(s, COLUMN_CREATED, info->created_us);
    bind_real(s, COLUMN_IO_BYTES, row->cost.io_bytes);
    bind_real(s, COLUMN_WORK_BYTES, row->cost.work_bytes);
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
    if (row->payload.filed)
        bind_integer(s, COLUMN_PAYLOAD_CHECKSUM, (int64_t)row->payload.checksum);
    else
        sqlite3_bind_null(s, COLUMN_PAYLOAD_CHECKSUM + 1);
}

static wm_status run_with_number(wm_connection *writer, const char *sql, int64_t number, wm_error *err)
{
    sqlite3_stmt *statement = wm_connection_statement(writer, sql, err);
    if (!statement)
        return WM_UNAVAILABLE;
    bind_integer(statement, 0, number);
    return wm_connection_finish(writer, statement, err);
}

static wm_status delete_blob(wm_connection *writer, int64_t number, wm_error *err)
{
    return run_with_number(writer, "DELETE FROM payloads WHERE number = ?", number, err);
}

static wm_status apply(wm_connection *writer, const wm_change *change, wm_error *err)
{
    const wm_row *row = &change->row;
    sqlite3_stmt *statement =
        wm_connection_statement(writer, "REPLACE INTO jobs (" WM_COLUMNS ") VALUES (" WM_COLUMN_VALUES ")", err);
    if (!statement)
        return WM_UNAVAILABLE;
    bind_row(statement, row);
    WM_TRY(wm_connection_finish(writer, statement, err));
    if (!change->blob)
        return wm_job_ended(row->info.status) && !change->is_new ? delete_blob(writer, row->number, err) : WM_OK;

    statement = wm_connection_statement(writer, "REPLACE INTO payloads (number, record) VALUES (?, ?)", err);
    if (!statement)
        return WM_UNAVAILABLE;
    bind_integer(statement, 0, row->number);
    sqlite3_bind_blob64(statement, 2, change->blob, row->payload.bytes, SQLITE_STATIC);
    return wm_connection_finish(writer, statement, err);
}

/* Takes the writer. `conclude` must follow, whatever this returns. */
static wm_status begin(wm_sqlite *store, bool sync, wm_error *err)
{
    wm_connection *writer = &store->writer;
    pthread_mutex_lock(&writer->lock);
    if (sync != store->syncing &&
        sqlite3_exec(writer->db, sync ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL", NULL, NULL,
                     NULL) != SQLITE_OK)
        return wm_connection_fail(writer, err);
    store->syncing = sync;
    return wm_connection_run(writer, "BEGIN IMMEDIATE", err);
}

static wm_status conclude(wm_sqlite *store, wm_status status, wm_error *err)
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
    wm_status status = begin(store, sync, err);
    for (size_t i = 0; i < count && status == WM_OK; i++)
        status = apply(&store->writer, &changes[i], err);
    if (status == WM_OK)
        wm_space_measure_rows(store);
    return conclude(store, status, err);
}

static wm_status delete_job(wm_connection *writer, int64_t number, wm_error *err)
{
    WM_TRY(run_with_number(writer, "DELETE FROM jobs WHERE number = ?", number, err));
    return delete_blob(writer, number, err);
}

static wm_status remove_row(wm_sqlite *store, const wm_row *row, wm_error *err)
{
    wm_status status = begin(store, row->durable, err);
    if (status == WM_OK)
        status = delete_job(&store->writer, row->number, err);
    if (status == WM_OK)
        wm_space_measure_rows(store);
    return conclude(store, status, err);
}

/* The file goes even if the row would not: on a full disk that is what makes room for a second try. */
wm_status wm_sqlite_remove(wm_store *base, const wm_row *row, wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    const wm_status status = remove_row(store, row, err);
    if (!row->payload.filed)
        return status;
    wm_payloads_unlink(store, row->info.id, WM_RESULT);
    return status == WM_OK ? WM_OK : remove_row(store, row, err);
}

/* A job's number is the time when it was made, so those that may have expired are the first in the table. Files go
 * first: nobody can read an expired job, and on a full disk this is what makes room for the commit. */
static wm_status delete_expired(wm_sqlite *store, bool *more, wm_error *err)
{
    wm_connection *writer = &store->writer;
    sqlite3_stmt *query = wm_connection_statement(writer,
                                                  "SELECT number, id, payload_checksum IS NOT NULL FROM jobs "
                                                  "WHERE number <= ?1 AND finished_us BETWEEN 1 AND ?1",
                                                  err);
    if (!query)
        return WM_UNAVAILABLE;
    bind_integer(query, 0, wm_date_us() - store->base.keep_us);
    int64_t numbers[EXPIRE_AT_ONCE];
    int count = 0;
    while (count < EXPIRE_AT_ONCE && sqlite3_step(query) == SQLITE_ROW) {
        numbers[count++] = sqlite3_column_int64(query, 0);
        const char *id = (const char *)sqlite3_column_text(query, 1);
        if (id && sqlite3_column_int(query, 2))
            wm_payloads_unlink(store, id, WM_RESULT);
    }
    sqlite3_reset(query);
    for (int i = 0; i < count; i++)
        WM_TRY(delete_job(writer, numbers[i], err));
    *more = count == EXPIRE_AT_ONCE;
    return WM_OK;
}

wm_status wm_sqlite_expire(wm_store *base, bool *more, wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    wm_status status = begin(store, false, err);
    if (status == WM_OK)
        status = delete_expired(store, more, err);
    if (status == WM_OK)
        *more |= wm_space_tidy(store);
    return conclude(store, status, err);
}

/* No job has the number 0. The blob is as large as any that a job would bring. */
wm_status wm_sqlite_probe(wm_store *base, wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    wm_status status = begin(store, false, err);
    if (status == WM_OK)
        status = wm_connection_run(&store->writer, "REPLACE INTO payloads VALUES (0, randomblob(65536))", err);
    WM_TRY(conclude(store, status, err));
    status = begin(store, false, err);
    return conclude(store, status == WM_OK ? delete_blob(&store->writer, 0, err) : status, err);
}
