/* Finding rows. A job that has expired is not found, even before it has been removed. */
#include "api/status.h"
#include "server/store/sqlite/columns.h"
#include "server/store/sqlite/database.h"

#include <string.h>

#define SELECT_WHERE "SELECT " WM_COLUMNS " FROM jobs WHERE expires_us NOT BETWEEN 1 AND ?1 AND "
#define LISTED                                                                                                     \
    "number < ?2 AND (?3 IS NULL OR problem = ?3) AND (?5 IS NULL OR status = ?5) AND (?6 IS NULL OR owner = ?6) " \
    "AND (?7 IS NULL OR label = ?7) AND (?8 IS NULL OR idempotency_key = ?8) "                                     \
    "ORDER BY number DESC LIMIT ?4"

static void read_info(sqlite3_stmt *s, wm_job_info *info)
{
    wm_text_copy(info->id, sizeof info->id, wm_column_text(s, COLUMN_ID));
    wm_text_copy(info->problem, sizeof info->problem, wm_column_text(s, COLUMN_PROBLEM));
    wm_text_copy(info->device, sizeof info->device, wm_column_text(s, COLUMN_DEVICE));
    wm_text_copy(info->label, sizeof info->label, wm_column_text(s, COLUMN_LABEL));
    info->status = wm_job_status_named(wm_column_text(s, COLUMN_STATUS));
    info->attempts = sqlite3_column_int(s, COLUMN_ATTEMPTS);
    info->priority = sqlite3_column_int(s, COLUMN_PRIORITY);
    info->created_us = sqlite3_column_int64(s, COLUMN_CREATED);
    info->started_us = sqlite3_column_int64(s, COLUMN_STARTED);
    info->finished_us = sqlite3_column_int64(s, COLUMN_FINISHED);
    info->expires_us = sqlite3_column_int64(s, COLUMN_EXPIRES);
    info->run_s = sqlite3_column_double(s, COLUMN_RUN_S);
    info->progress.fraction = sqlite3_column_double(s, COLUMN_PROGRESS);
    info->input_json = wm_column_text(s, COLUMN_INPUT);
    if (sqlite3_column_type(s, COLUMN_ERROR_CODE) != SQLITE_NULL) {
        info->error.status = wm_status_from_code(wm_column_text(s, COLUMN_ERROR_CODE));
        wm_text_copy(info->error.field, sizeof info->error.field, wm_column_text(s, COLUMN_ERROR_FIELD));
        wm_text_copy(info->error.detail, sizeof info->error.detail, wm_column_text(s, COLUMN_ERROR_DETAIL));
    }
}

/* The row's texts last until the statement moves on. */
static void read_row(sqlite3_stmt *s, wm_row *row)
{
    *row = (wm_row){
        .number = sqlite3_column_int64(s, COLUMN_NUMBER),
        .timeout_s = sqlite3_column_double(s, COLUMN_TIMEOUT),
        .keep_s = sqlite3_column_double(s, COLUMN_KEEP_S),
        .input_form = (wm_input_form)sqlite3_column_int(s, COLUMN_INPUT_FORM),
        .cost = {sqlite3_column_double(s, COLUMN_HOST_BYTES), sqlite3_column_double(s, COLUMN_DEVICE_BYTES),
                 sqlite3_column_double(s, COLUMN_STORED_BYTES), sqlite3_column_double(s, COLUMN_CPU_S)},
        .cpu_preferred = sqlite3_column_int(s, COLUMN_CPU_PREFERRED),
        .key = (const char *)sqlite3_column_text(s, COLUMN_KEY),
        .durable = sqlite3_column_int(s, COLUMN_DURABLE),
        .runs_alone = sqlite3_column_int(s, COLUMN_RUNS_ALONE),
        .payload = {.bytes = (size_t)sqlite3_column_int64(s, COLUMN_PAYLOAD_BYTES),
                    .hash = (uint64_t)sqlite3_column_int64(s, COLUMN_PAYLOAD_HASH)},
        .checkpoint = {.blob.bytes = (size_t)sqlite3_column_int64(s, COLUMN_CHECKPOINT_BYTES),
                       .blob.hash = (uint64_t)sqlite3_column_int64(s, COLUMN_CHECKPOINT_HASH),
                       .progress = sqlite3_column_double(s, COLUMN_CHECKPOINT_PROGRESS),
                       .run_s = sqlite3_column_double(s, COLUMN_CHECKPOINT_RUN_S),
                       .attempts = sqlite3_column_int(s, COLUMN_CHECKPOINT_ATTEMPTS)},
    };
    read_info(s, &row->info);
    wm_text_copy(row->payload.file, sizeof row->payload.file, wm_column_text(s, COLUMN_PAYLOAD_FILE));
    wm_text_copy(row->checkpoint.blob.file, sizeof row->checkpoint.blob.file,
                 wm_column_text(s, COLUMN_CHECKPOINT_FILE));
    wm_text_copy(row->info.owner, sizeof row->info.owner, wm_column_text(s, COLUMN_OWNER));
    wm_text_copy(row->wanted_device, sizeof row->wanted_device, wm_column_text(s, COLUMN_WANTED_DEVICE));
    if (sqlite3_column_bytes(s, COLUMN_FINGERPRINT) == sizeof row->fingerprint)
        memcpy(&row->fingerprint, sqlite3_column_blob(s, COLUMN_FINGERPRINT), sizeof row->fingerprint);
}

/* A query, with its parameters from the second on; the first is the time up to which jobs have expired. */
typedef struct {
    const char *sql;
    int64_t number;
    const char *text;
    int limit;
    const char *status, *owner, *label, *key;
    bool even_expired;
} selection;

static wm_status select_rows(wm_sqlite *store, selection query, wm_row_visitor *visit, void *context, wm_error *err)
{
    wm_connection *reader = wm_sqlite_reader(store);
    sqlite3_stmt *s = wm_connection_statement(reader, query.sql, err);
    wm_status status = WM_UNAVAILABLE;
    if (s) {
        sqlite3_bind_int64(s, 1, query.even_expired ? 0 : wm_store_expired_until_us(&store->base));
        sqlite3_bind_int64(s, 2, query.number);
        sqlite3_bind_text(s, 3, query.text, -1, SQLITE_STATIC);
        sqlite3_bind_int(s, 4, query.limit);
        const char *const texts[] = {query.status, query.owner, query.label, query.key};
        for (int i = 5; i <= sqlite3_bind_parameter_count(s); i++)
            sqlite3_bind_text(s, i, texts[i - 5], -1, SQLITE_STATIC);
        int code = 0;
        while ((code = sqlite3_step(s)) == SQLITE_ROW) {
            wm_row row;
            read_row(s, &row);
            if (sqlite3_errcode(reader->db) == SQLITE_NOMEM) /* some of its texts are missing */
                break;
            visit(context, &row);
        }
        status = code == SQLITE_DONE ? WM_OK : wm_connection_fail(reader, err);
        sqlite3_reset(s);
    }
    pthread_mutex_unlock(&reader->lock);
    return status;
}

wm_status wm_sqlite_list(wm_store *base, wm_filter filter, wm_row_visitor *visit, void *context, wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    const char *status = filter.status >= 0 ? wm_job_status_names[filter.status] : NULL;
    const int64_t before = filter.before ? wm_store_number(filter.before) : INT64_MAX;
    selection query = {SELECT_WHERE LISTED, before,       filter.problem, filter.limit, status,
                       filter.owner,        filter.label, filter.key};
    /* These say the same again, in the words that let a partial index apply. */
    if (filter.key)
        query.sql = SELECT_WHERE "idempotency_key = ?8 AND " LISTED;
    else if (filter.label)
        query.sql = SELECT_WHERE "label = ?7 AND " LISTED;
    else if (status && filter.status != WM_JOB_SUCCEEDED)
        query.sql = SELECT_WHERE "status <> 'succeeded' AND status = ?5 AND " LISTED;
    else if (filter.owner && *filter.owner)
        query.sql = SELECT_WHERE "owner <> '' AND owner = ?6 AND " LISTED;
    return select_rows(store, query, visit, context, err);
}

wm_status wm_sqlite_find(wm_store *base, const char *id, bool even_expired, wm_row_visitor *visit, void *context,
                         wm_error *err)
{
    const selection query = {SELECT_WHERE "number = ?2 AND id = ?3 LIMIT ?4", wm_store_number(id), id, 1,
                             .even_expired = even_expired};
    return select_rows(wm_sqlite_of(base), query, visit, context, err);
}

wm_status wm_sqlite_find_key(wm_store *base, const char *owner, const char *key, wm_row_visitor *visit, void *context,
                             wm_error *err)
{
    const selection query = {
        SELECT_WHERE "idempotency_key = ?3 AND owner = ?6 ORDER BY number DESC LIMIT ?4", 0, key, 1, NULL, owner};
    return select_rows(wm_sqlite_of(base), query, visit, context, err);
}

/* The column has a second line only if it holds a kept request. */
#define KEPT_REQUEST_BYTES "(instr(input, char(10)) > 0) * length(input)"

/* A row and its index entries are taken to be 512 bytes. What is hidden and pinned counts only by its bytes. */
#define SHOWN "expires_us NOT BETWEEN 1 AND ?1"
#define USAGE_WHERE(condition)                                                                        \
    "SELECT owner, sum(status = 'queued'), sum(status = 'running'), sum(status <> '' AND " SHOWN ")," \
    "  total(run_s) FILTER (WHERE status <> 'running' AND " SHOWN "), total(512 + bytes) FROM ("      \
    "  SELECT owner, status, run_s, expires_us, checkpoint_bytes +"                                   \
    "    CASE WHEN finished_us > 0 THEN payload_bytes + " KEPT_REQUEST_BYTES                          \
    "    ELSE max(payload_bytes, stored_bytes) END AS bytes"                                          \
    "  FROM jobs WHERE (" SHOWN " OR NOT " WM_JOB_UNPINNED ") AND " condition                         \
    "  UNION ALL SELECT owner, '', 0, expires_us, bytes"                                              \
    "  FROM data WHERE (" SHOWN " OR NOT " WM_DATA_UNPINNED ") AND " condition ") GROUP BY owner ORDER BY owner"

wm_status wm_sqlite_usage(wm_store *base, const char *owner, wm_buffer *usages, wm_error *err)
{
    wm_connection *reader = wm_sqlite_reader(wm_sqlite_of(base));
    const char *sql =
        owner && *owner ? USAGE_WHERE("owner <> '' AND owner = ?2") : USAGE_WHERE("(?2 IS NULL OR +owner = ?2)");
    sqlite3_stmt *s = wm_connection_statement(reader, sql, err);
    wm_status status = WM_UNAVAILABLE;
    if (s) {
        sqlite3_bind_int64(s, 1, wm_store_expired_until_us(base));
        sqlite3_bind_text(s, 2, owner, -1, SQLITE_STATIC);
        int code = 0;
        while ((code = sqlite3_step(s)) == SQLITE_ROW) {
            wm_usage usage = {"",
                              sqlite3_column_int64(s, 1),
                              sqlite3_column_int64(s, 2),
                              sqlite3_column_int64(s, 3),
                              sqlite3_column_double(s, 4),
                              sqlite3_column_double(s, 5)};
            wm_text_copy(usage.owner, sizeof usage.owner, wm_column_text(s, 0));
            if (sqlite3_errcode(reader->db) == SQLITE_NOMEM)
                break;
            wm_buffer_append(usages, &usage, sizeof usage);
        }
        status = code == SQLITE_DONE ? WM_OK : wm_connection_fail(reader, err);
        sqlite3_reset(s);
    }
    pthread_mutex_unlock(&reader->lock);
    return status;
}

static wm_status copy_contents(wm_connection *reader, sqlite3_stmt *s, wm_arena *arena, wm_span *contents,
                               wm_error *err)
{
    const int code = sqlite3_step(s);
    if (code == SQLITE_DONE)
        return WM_NOT_FOUND;
    if (code != SQLITE_ROW)
        return wm_connection_fail(reader, err);
    const char *bytes = sqlite3_column_blob(s, 0);
    if (!bytes)
        return sqlite3_errcode(reader->db) == SQLITE_NOMEM ? wm_fail_memory(err) : wm_blob_damaged(err);
    contents->size = (size_t)sqlite3_column_bytes(s, 0);
    contents->data = wm_arena_text(arena, (wm_span){bytes, contents->size}, err);
    return contents->data ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_sqlite_read_contents(wm_store *base, const wm_row *row, wm_arena *arena, wm_span *contents, wm_error *err)
{
    wm_connection *reader = wm_sqlite_reader(wm_sqlite_of(base));
    sqlite3_stmt *s = wm_connection_statement(reader, "SELECT record FROM payloads WHERE number = ?", err);
    wm_status status = WM_UNAVAILABLE;
    if (s) {
        sqlite3_bind_int64(s, 1, row->number);
        status = copy_contents(reader, s, arena, contents, err);
        sqlite3_reset(s);
    }
    pthread_mutex_unlock(&reader->lock);
    return status == WM_NOT_FOUND ? wm_blob_missing(base, row->info.id, err) : status;
}
