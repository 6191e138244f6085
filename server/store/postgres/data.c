/* The table of stored data. Its trigger keeps the files and the owners' usage in step with it. */
#include "server/store/postgres/database.h"

/* A crash of the database may have undone some of the file's chunks, so they are counted. It gives no row unless the
 * file is whole, and else whether the owner had the data already. */
static const char PUT[] =
    "WITH had AS (SELECT FROM data WHERE owner = $1 AND id = $2 AND expires_us > $7),"
    "put AS (INSERT INTO data SELECT $1, $2, $3, key, $5, $6 FROM files WHERE key = $4 AND expires > now()"
    "  AND (SELECT sum(octet_length(c.bytes)) FROM chunks c WHERE file = key) = $5 + $8"
    "  ON CONFLICT (owner, id) DO UPDATE SET expires_us = $3, file = $4, hash = $6 RETURNING id),"
    "pinned AS (INSERT INTO pins (job, source, owner) SELECT $9, id, $1 FROM put WHERE $9 IS NOT NULL)"
    "SELECT EXISTS (TABLE had) FROM put";

wm_status wm_postgres_put_data(wm_store *base, const wm_datum *datum, const char *job_id, bool *is_new, wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {PUT};
    wm_put_raw_text(&q, datum->info.owner);
    wm_put_text(&q, datum->info.id);
    wm_put_integer(&q, datum->info.expires_us);
    wm_put_integer(&q, wm_chunks_key(datum->blob.file));
    wm_put_integer(&q, datum->info.bytes); /* $5 */
    wm_put_integer(&q, (int64_t)datum->blob.hash);
    wm_put_integer(&q, wm_store_expired_until_us(base));
    wm_put_integer(&q, WM_DATA_HEADING_BYTES);
    wm_put_text(&q, job_id);
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    const bool is_whole = PQntuples(result) > 0;
    *is_new = is_whole && !wm_take_boolean(&(wm_cursor){result});
    PQclear(result);
    return is_whole ? WM_OK : wm_fail(err, WM_UNAVAILABLE, NULL, "the store lost a part of the file; send it again");
}

wm_status wm_postgres_list_data(wm_store *base, wm_data_filter filter, wm_buffer *data, wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {"SELECT id, bytes, expires_us, file, hash FROM data"
                      "  WHERE owner = $1 AND id BETWEEN $2 AND $3 AND expires_us > $4 ORDER BY id LIMIT $5"};
    wm_put_raw_text(&q, filter.owner);
    wm_put_text(&q, filter.first);
    wm_put_text(&q, filter.exactly ? filter.first : "~");
    wm_put_integer(&q, filter.even_expired ? 0 : wm_store_expired_until_us(base));
    wm_put_integer(&q, filter.limit);
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    for (int i = 0; i < PQntuples(result); i++) {
        wm_cursor c = {result, i};
        wm_datum datum = {0};
        wm_text_copy(datum.info.owner, sizeof datum.info.owner, filter.owner);
        wm_text_copy(datum.info.id, sizeof datum.info.id, wm_take_text(&c));
        datum.info.bytes = wm_take_integer(&c);
        datum.info.expires_us = wm_take_integer(&c);
        wm_chunks_name(&datum.blob, wm_take_integer(&c));
        datum.blob.bytes = (size_t)datum.info.bytes + WM_DATA_HEADING_BYTES;
        datum.blob.hash = (uint64_t)wm_take_integer(&c);
        wm_buffer_append(data, &datum, sizeof datum);
    }
    PQclear(result);
    return WM_OK;
}

static wm_status change_datum(wm_store *base, const char *sql, const wm_data_info *info, wm_error *err)
{
    wm_statement q = {sql};
    wm_put_raw_text(&q, info->owner);
    wm_put_text(&q, info->id);
    return wm_postgres_ask(base, &q, NULL, err);
}

wm_status wm_postgres_remove_data(wm_store *base, const wm_datum *datum, wm_error *err)
{
    WM_TRY(change_datum(base, "UPDATE data SET expires_us = 1 WHERE owner = $1 AND id = $2", &datum->info, err));
    return change_datum(base, "DELETE FROM data WHERE owner = $1 AND id = $2 AND expires_us = 1 AND " WM_DATA_UNPINNED,
                        &datum->info, err);
}

#define SOME(table, condition)                                                \
    " WHERE (owner, id) IN (SELECT owner, id FROM " table " WHERE " condition \
    " LIMIT $2 FOR UPDATE SKIP LOCKED) RETURNING 1"
#define EXPIRED_DATA SOME("data", "expires_us BETWEEN 2 AND $1")
#define EXPIRED_JOBS SOME("jobs", "was_pinned AND expires_us > 1 AND expires_us <= $1")
#define UNUSED_DATA SOME("data", "expires_us = 1 AND " WM_DATA_UNPINNED)
#define UNUSED_JOBS SOME("jobs", "was_pinned AND expires_us = 1 AND " WM_JOB_UNPINNED)

/* One call hides a source, and a later one removes it. */
static const char EXPIRE[] =
    "WITH hidden_data AS (UPDATE data SET expires_us = 1" EXPIRED_DATA "),"
    "hidden_jobs AS (UPDATE jobs SET expires_us = 1, idempotency_key = NULL" EXPIRED_JOBS "),"
    "gone_data AS (DELETE FROM data" UNUSED_DATA "),"
    "gone_jobs AS (DELETE FROM jobs" UNUSED_JOBS "),"
    "orphans AS (DELETE FROM pins WHERE (job, source) IN"
    "  (SELECT job, source FROM pins WHERE expires <= now() FOR UPDATE SKIP LOCKED))"
    "SELECT count(*) FROM (TABLE hidden_data UNION ALL TABLE hidden_jobs UNION ALL TABLE gone_data"
    "  UNION ALL TABLE gone_jobs) changed WHERE" WM_UNSYNCED;

wm_status wm_postgres_expire_sources(wm_store *base, int most, bool *more, wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {EXPIRE};
    wm_put_integer(&q, wm_store_expired_until_us(base));
    wm_put_integer(&q, most);
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    *more |= wm_take_integer(&(wm_cursor){result}) > 0;
    PQclear(result);
    return WM_OK;
}
