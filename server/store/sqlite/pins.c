/* The tables `pins` and `due`. Neither is synced by itself: the commit of the job that they are for sees to that. */
#include "compute/core/clock.h"
#include "server/store/sqlite/database.h"

static wm_status run(wm_sqlite *store, wm_bound_statement bound, wm_error *err)
{
    return wm_connection_ask(&store->writer, bound, NULL, NULL, err);
}

static wm_status run_alone(wm_sqlite *store, wm_bound_statement bound, wm_step_visitor *visit, void *context,
                           wm_error *err)
{
    const wm_status status = wm_sqlite_begin(store, false, err);
    return wm_sqlite_conclude(
        store, status == WM_OK ? wm_connection_ask(&store->writer, bound, visit, context, err) : status, err);
}

wm_status wm_pins_add(wm_sqlite *store, const char *job_id, const char *owner, const char *source, wm_error *err)
{
    return run(store, (wm_bound_statement){"INSERT OR IGNORE INTO pins VALUES (?, ?, ?)", {job_id, source, owner}},
               err);
}

static wm_status pin(wm_sqlite *store, const char *job_id, const char *owner, const wm_href *href, bool *found,
                     wm_error *err)
{
    const int64_t until_us = wm_store_expired_until_us(&store->base);
    const wm_bound_statement
        job = {"SELECT 1 FROM jobs WHERE owner = ? AND id = ? AND number = ? AND expires_us NOT BETWEEN 1 AND ?",
               {owner, href->source},
               {wm_store_number(href->source), until_us}},
        data = {"UPDATE data SET expires_us = max(expires_us, ?3) WHERE owner = ?1 AND id = ?2 AND expires_us > ?4 "
                "RETURNING 1",
                {owner, href->source},
                {wm_date_us() + store->base.keep_us, until_us}};
    WM_TRY(wm_connection_finds(&store->writer, href->is_result ? job : data, found, err));
    return *found ? wm_pins_add(store, job_id, owner, href->source, err) : WM_OK;
}

wm_status wm_sqlite_pin(wm_store *base, const char *job_id, const char *owner, const wm_href *href, bool *found,
                        wm_error *err)
{
    wm_sqlite *store = wm_sqlite_of(base);
    const wm_status status = wm_sqlite_begin(store, false, err);
    return wm_sqlite_conclude(store, status == WM_OK ? pin(store, job_id, owner, href, found, err) : status, err);
}

static const char UNPIN[] = "DELETE FROM pins WHERE job = ?";

wm_status wm_sqlite_unpin(wm_store *base, const char *job_id, wm_error *err)
{
    return run_alone(wm_sqlite_of(base), (wm_bound_statement){UNPIN, {job_id}}, NULL, NULL, err);
}

/* Data's last use is the end of the last job that had it. */
static wm_status release(wm_sqlite *store, const wm_job_info *job, wm_error *err)
{
    const wm_bound_statement renew = {
        "UPDATE data SET expires_us = max(expires_us, ?3) WHERE owner = ?1"
        "  AND id IN (SELECT source FROM pins WHERE job = ?2) AND +expires_us > ?4",
        {job->owner, job->id},
        {job->finished_us + store->base.keep_us, wm_store_expired_until_us(&store->base)}};
    WM_TRY(run(store, renew, err));
    return run(store, (wm_bound_statement){UNPIN, {job->id}}, err);
}

/* Nobody can have pinned a job that is new. One that is new and awaits another may have missed that one's end. */
wm_status wm_pins_follow(wm_sqlite *store, wm_change *change, wm_error *err)
{
    const wm_row *row = &change->row;
    const bool ended = wm_job_ended(row->info.status);
    if (ended && row->input_form != WM_INPUT_WHOLE)
        WM_TRY(release(store, &row->info, err));
    if (ended ? change->is_new : !change->is_new || row->input_form != WM_INPUT_AWAITED)
        return WM_OK;
    const char *sql =
        ended ? "INSERT INTO due (job) SELECT job FROM pins WHERE source = ?" : "INSERT INTO due (job) VALUES (?)";
    WM_TRY(run(store, (wm_bound_statement){sql, {row->info.id}}, err));
    change->made_due = sqlite3_changes(store->writer.db) > 0;
    return WM_OK;
}

#define UNFINISHED "SELECT id FROM jobs WHERE status <> 'succeeded' AND status IN ('queued', 'running')"

/* A check is settled before its job's row is committed, so every job that awaits another is due again. Nothing is
 * written unless some job has pins, so that the server starts on a full disk. */
wm_status wm_pins_recover(wm_sqlite *store, const void *what, wm_error *err)
{
    bool any = false;
    WM_TRY(wm_connection_finds(&store->writer, (wm_bound_statement){"SELECT 1 FROM pins LIMIT 1"}, &any, err));
    if (!any)
        return WM_OK;
    WM_TRY(wm_connection_run(&store->writer, "DELETE FROM pins WHERE job NOT IN (" UNFINISHED ")", err));
    WM_TRY(wm_connection_run(&store->writer, "DELETE FROM due", err));
    return wm_connection_run(&store->writer, "INSERT INTO due (job) " UNFINISHED " AND input_form = 2", err);
}

static void list_source(void *sources, sqlite3_stmt *row)
{
    wm_source source = {.href.is_result = sqlite3_column_type(row, 1) == SQLITE_NULL};
    wm_text_copy(source.href.source, sizeof source.href.source, wm_column_text(row, 0));
    wm_text_copy(source.blob.file, sizeof source.blob.file, wm_column_text(row, 1));
    wm_buffer_append(sources, &source, sizeof source);
}

static wm_status sync_source(wm_store *store, wm_source source, wm_error *err)
{
    const wm_href href = source.href;
    if (href.is_result)
        WM_TRY(wm_source_find(store, NULL, &href, &source, err));
    return wm_store_sync(store, &source.blob, err);
}

wm_status wm_sqlite_sync_sources(wm_store *base, const char *job_id, wm_error *err)
{
    const wm_bound_statement pinned = {
        "SELECT source, file FROM pins LEFT JOIN data ON id = source AND data.owner = pins.owner WHERE job = ?",
        {job_id}};
    wm_buffer sources = {0};
    wm_connection *reader = wm_sqlite_reader(wm_sqlite_of(base));
    wm_status status = wm_connection_ask(reader, pinned, list_source, &sources, err);
    pthread_mutex_unlock(&reader->lock);
    if (status == WM_OK && sources.failed)
        status = wm_fail_memory(err);
    for (size_t i = 0; i < sources.size / sizeof(wm_source) && (status == WM_OK || status == WM_NOT_FOUND); i++)
        status = sync_source(base, ((const wm_source *)sources.data)[i], err);
    wm_buffer_free(&sources);
    return status == WM_NOT_FOUND ? WM_OK : status; /* the job has ended meanwhile */
}

static void read_due(void *context, sqlite3_stmt *row)
{
    wm_due *due = context;
    due->number = sqlite3_column_int64(row, 0);
    wm_text_copy(due->job_id, sizeof due->job_id, wm_column_text(row, 1));
}

/* No other server could do better by a job, so none need be overdue. The times are this process's own. */
wm_status wm_sqlite_take_due(wm_store *base, double overdue_s, wm_due *due, wm_error *err)
{
    const int64_t now_s = (int64_t)wm_clock_s();
    const wm_bound_statement take = {"UPDATE due SET again_s = ? WHERE number ="
                                     "  (SELECT number FROM due WHERE again_s <= ? LIMIT 1) RETURNING number, job",
                                     .integers = {now_s + WM_DUE_AGAIN_S, now_s}};
    return run_alone(wm_sqlite_of(base), take, read_due, due, err);
}

wm_status wm_sqlite_settle_due(wm_store *base, int64_t number, wm_error *err)
{
    const wm_bound_statement settle = {"DELETE FROM due WHERE number = ?", .integers = {number}};
    return run_alone(wm_sqlite_of(base), settle, NULL, NULL, err);
}
