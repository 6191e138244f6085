/* Finding rows. A job that has expired is not found, even before it has been removed. */
#include "server/store/postgres/database.h"

#define EXPIRED "(expires_us BETWEEN 1 AND $1)"
#define SELECT_WHERE "SELECT " WM_ROW_READ " FROM jobs WHERE NOT " EXPIRED " AND "
#define LISTED                                                                                                 \
    "id < $2 AND ($3 IS NULL OR problem = $3) AND ($4 IS NULL OR status = $4) AND ($5 IS NULL OR owner = $5) " \
    "AND ($7 IS NULL OR label = $7) AND ($8 IS NULL OR idempotency_key = $8) "                                 \
    "ORDER BY id DESC LIMIT nullif($6, -1)"

wm_status wm_postgres_find(wm_store *base, const char *id, bool even_expired, wm_row_visitor *visit, void *context,
                           wm_error *err)
{
    wm_statement q = {SELECT_WHERE "id = $2"};
    wm_put_integer(&q, even_expired ? 0 : wm_store_expired_until_us(base));
    wm_put_text(&q, id);
    return wm_postgres_rows(base, &q, visit, context, err);
}

/* An expired job gives up its key here, or the index would keep it from the new job that follows. */
wm_status wm_postgres_find_key(wm_store *base, const char *owner, const char *key, wm_row_visitor *visit, void *context,
                               wm_error *err)
{
    wm_statement q = {"WITH keyed AS MATERIALIZED (SELECT * FROM jobs WHERE owner = $2 AND idempotency_key = $3),"
                      "freed AS (UPDATE jobs SET idempotency_key = NULL"
                      "  WHERE id = (SELECT id FROM keyed WHERE " EXPIRED "))"
                      "SELECT " WM_ROW_READ " FROM keyed WHERE NOT " EXPIRED};
    wm_put_integer(&q, wm_store_expired_until_us(base));
    wm_put_raw_text(&q, owner);
    wm_put_raw_text(&q, key);
    return wm_postgres_rows(base, &q, visit, context, err);
}

wm_status wm_postgres_list(wm_store *base, wm_filter filter, wm_row_visitor *visit, void *context, wm_error *err)
{
    const char *status = filter.status >= 0 ? wm_job_status_names[filter.status] : NULL;
    wm_statement q = {SELECT_WHERE LISTED};
    /* These say the same again, in the words that let a partial index apply. */
    if (filter.key && filter.owner)
        q.sql = SELECT_WHERE "owner = $5 AND idempotency_key = $8 AND " LISTED;
    else if (filter.label)
        q.sql = SELECT_WHERE "label = $7 AND " LISTED;
    else if (status && filter.status != WM_JOB_SUCCEEDED)
        q.sql = SELECT_WHERE "status <> 'succeeded' AND status = $4 AND " LISTED;
    else if (filter.owner && *filter.owner)
        q.sql = SELECT_WHERE "owner <> '' AND owner = $5 AND " LISTED;
    wm_put_integer(&q, wm_store_expired_until_us(base));
    wm_put_text(&q, filter.before ? filter.before : "~");
    wm_put_text(&q, filter.problem);
    wm_put_text(&q, status);
    wm_put_raw_text(&q, filter.owner);
    wm_put_integer(&q, filter.limit);
    wm_put_raw_text(&q, filter.label);
    wm_put_raw_text(&q, filter.key);
    return wm_postgres_rows(base, &q, visit, context, err);
}

/* What is hidden and pinned counts only by its bytes. */
#define USAGE_WHERE(condition)                                                                                      \
    "SELECT owner, count(*) FILTER (WHERE status = 'queued'), count(*) FILTER (WHERE status = 'running'),"          \
    "  count(status) FILTER (WHERE NOT " EXPIRED "), sum(run_s) FILTER (WHERE status <> 'running' AND NOT " EXPIRED \
    "),"                                                                                                            \
    "  sum(bytes)::float8 FROM (SELECT owner, status, run_s, expires_us, charge(jobs) AS bytes"                     \
    "  FROM jobs WHERE NOT (" EXPIRED " AND " WM_JOB_UNPINNED ") AND " condition                                    \
    "  UNION ALL SELECT owner, NULL, 0, expires_us, 512 + bytes"                                                    \
    "  FROM data WHERE NOT (" EXPIRED " AND " WM_DATA_UNPINNED ") AND " condition                                   \
    ") held GROUP BY owner ORDER BY owner"

wm_status wm_postgres_usage(wm_store *base, const char *owner, wm_buffer *usages, wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {owner && *owner ? USAGE_WHERE("owner <> '' AND owner = $2")
                                      : USAGE_WHERE("($2 IS NULL OR owner = $2)")};
    wm_put_integer(&q, wm_store_expired_until_us(base));
    wm_put_raw_text(&q, owner);
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    for (int i = 0; i < PQntuples(result); i++) {
        wm_cursor c = {result, i};
        wm_usage usage = {0};
        wm_text_copy(usage.owner, sizeof usage.owner, wm_take_text(&c));
        usage.queued = wm_take_integer(&c);
        usage.running = wm_take_integer(&c);
        usage.jobs = wm_take_integer(&c);
        usage.run_s = wm_take_real(&c);
        usage.stored_bytes = wm_take_real(&c);
        wm_buffer_append(usages, &usage, sizeof usage);
    }
    PQclear(result);
    return WM_OK;
}

wm_status wm_store_read(wm_store *store, const char *const *ids, size_t count, wm_job_visitor *visit, void *context,
                        wm_error *err)
{
    wm_statement q = {"SELECT " WM_ROW_READ ", CASE WHEN finished_us > 0 THEN " WM_RECORD_IF_SMALL " END"
                      " FROM jobs WHERE id = ANY ($1)"};
    for (size_t i = 0; i < count; i++) {
        wm_put_item(&q);
        wm_put_text(&q, ids[i]);
    }
    return count > 0 ? wm_postgres_jobs(store, &q, 0, visit, context, err) : WM_OK;
}

/* A job that has ended meanwhile no longer has its input there. */
wm_status wm_postgres_read_contents(wm_store *base, const wm_row *row, wm_arena *arena, wm_span *contents,
                                    wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {"SELECT record FROM jobs WHERE id = $1 AND (finished_us > 0) = $2"};
    wm_put_text(&q, row->info.id);
    wm_put_boolean(&q, wm_job_ended(row->info.status));
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    const wm_span stored = PQntuples(result) > 0 ? wm_take_bytes(&(wm_cursor){result}) : (wm_span){0};
    *contents = (wm_span){stored.data ? wm_arena_text(arena, stored, err) : NULL, stored.size};
    PQclear(result);
    if (!stored.data)
        return wm_blob_missing(base, row->info.id, err);
    return contents->data ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_store_census(wm_store *store, wm_buffer *usages, wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {
        "SELECT owner, sum(queued)::bigint, sum(bytes)::float8 FROM usage GROUP BY owner HAVING sum(bytes) > 0"};
    WM_TRY(wm_postgres_ask(store, &q, &result, err));
    double used_bytes = 0;
    for (int i = 0; i < PQntuples(result); i++) {
        wm_cursor c = {result, i};
        wm_usage usage = {0};
        wm_text_copy(usage.owner, sizeof usage.owner, wm_take_text(&c));
        usage.queued = wm_take_integer(&c);
        usage.stored_bytes = wm_take_real(&c);
        used_bytes += usage.stored_bytes;
        wm_buffer_append(usages, &usage, sizeof usage);
    }
    PQclear(result);
    wm_postgres_of(store)->used_bytes = used_bytes;
    return usages->failed ? wm_fail_memory(err) : WM_OK;
}
