/* Making, ending and removing jobs. Each commit is synced: the database's crash is not this node's, which goes on. */
#include "compute/core/common.h"
#include "server/store/postgres/database.h"

enum { EXPIRE_AT_ONCE = 256 };

/* The whole group, as arrays; it gives the places of the changes that were not made. New jobs go in the order of their
 * keys, so that two nodes cannot each wait for the other's. A job that ends keeps its lease's token, so that the same
 * commit can be made again. One that comes back after it was told to stop is left for the reaper to end. */
static const char COMMIT[] =
    "WITH given AS MATERIALIZED (SELECT * FROM unnest(" WM_ROW_PARAMETERS ", $43, $44, $45, $46)"
    "  WITH ORDINALITY AS g(" WM_ROW_COLUMNS ", record, lease, is_new, gives_up_lease, place)),"
    "whole AS (SELECT * FROM given WHERE file = 0 OR"
    "  (SELECT expires IS NULL OR expires > now() + interval '5 minutes' FROM files WHERE key = file)),"
    "made AS (INSERT INTO jobs (" WM_ROW_COLUMNS ", record) SELECT " WM_ROW_COLUMNS ", record"
    "  FROM whole WHERE is_new ORDER BY owner, idempotency_key ON CONFLICT DO NOTHING RETURNING id),"
    "changed AS (UPDATE jobs j SET"
    "  status = CASE WHEN j.stopping AND g.finished_us = 0 THEN j.status ELSE g.status END,"
    "  lease = CASE WHEN g.gives_up_lease THEN 0 ELSE j.lease END,"
    "  live = CASE WHEN g.gives_up_lease OR g.finished_us > 0 THEN NULL ELSE j.live END,"
    "  record = CASE WHEN g.finished_us > 0 THEN g.record ELSE j.record END,"
    "  idempotency_key = g.idempotency_key, demand = g.demand, attempts = g.attempts, device = g.device,"
    "  started_us = g.started_us, finished_us = g.finished_us, run_s = g.run_s, progress = g.progress,"
    "  error_code = g.error_code, error_field = g.error_field, error_detail = g.error_detail,"
    "  payload_bytes = g.payload_bytes, file = g.file, host_bytes = g.host_bytes, device_bytes = g.device_bytes,"
    "  payload_hash = g.payload_hash, expires_us = g.expires_us, runs_alone = g.runs_alone, retry_us = g.retry_us,"
    "  checkpoint_file = g.checkpoint_file, checkpoint_bytes = g.checkpoint_bytes, checkpoint_hash = g.checkpoint_hash,"
    "  checkpoint_progress = g.checkpoint_progress, checkpoint_run_s = g.checkpoint_run_s,"
    "  checkpoint_attempts = g.checkpoint_attempts"
    "  FROM whole g WHERE NOT g.is_new AND j.id = g.id AND j.lease = g.lease RETURNING j.id)"
    "SELECT place FROM given WHERE id NOT IN (SELECT id FROM made UNION ALL SELECT id FROM changed)";

wm_status wm_postgres_commit(wm_store *base, wm_change *changes, size_t count, bool sync, wm_error *err)
{
    if (count == 0)
        return WM_OK;
    wm_statement q = {COMMIT};
    for (const wm_change *change = changes; change < changes + count; change++) {
        wm_put_item(&q);
        wm_put_row(&q, &change->row);
        wm_put_bytes(&q, change->contents, change->row.payload.bytes);
        wm_put_integer(&q, change->row.lease);
        wm_put_boolean(&q, change->is_new);
        wm_put_boolean(&q, change->gives_up_lease);
    }
    PGresult *result = NULL;
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    for (int i = 0; i < PQntuples(result); i++)
        changes[wm_take_integer(&(wm_cursor){result, i}) - 1].refused = true;
    PQclear(result);
    return WM_OK;
}

/* The trigger lets go of the files that a row has named. A commit that failed may yet happen, so its files are left to
 * the sweep. */
void wm_postgres_clean_up(wm_store *base, const wm_change *change, bool committed)
{
    const bool ended = wm_job_ended(change->row.info.status);
    if (change->refused && change->is_new && change->row.input_form != WM_INPUT_WHOLE)
        wm_sources_unpin(base, change->row.info.id);
    if (change->refused && (change->is_new || ended))
        wm_store_discard(base, &change->row.payload);
    if (change->refused || (committed && ended))
        wm_store_discard(base, &change->row.checkpoint.blob);
}

wm_status wm_postgres_remove(wm_store *base, const wm_row *row, wm_error *err)
{
    static const char *const steps[] = {"DELETE FROM jobs WHERE id = $1 AND NOT was_pinned RETURNING true",
                                        "UPDATE jobs SET expires_us = 1, idempotency_key = NULL WHERE id = $1",
                                        "DELETE FROM jobs WHERE id = $1 AND " WM_JOB_UNPINNED};
    bool is_gone = false;
    for (size_t i = 0; i < WM_COUNT(steps) && !is_gone; i++) {
        PGresult *result = NULL;
        wm_statement q = {steps[i]};
        wm_put_text(&q, row->info.id);
        WM_TRY(wm_postgres_ask(base, &q, &result, err));
        is_gone = PQntuples(result) > 0;
        PQclear(result);
    }
    return WM_OK;
}

/* Every node does this, and none waits for another. It also forgets nodes that are long gone, and takes over the rows
 * of `usage` whose sessions have ended. */
static const char EXPIRE[] =
    "WITH expired AS (DELETE FROM jobs WHERE id = ANY (ARRAY(SELECT id FROM jobs"
    "  WHERE expires_us > 0 AND expires_us <= $1 AND NOT was_pinned ORDER BY expires_us"
    "  LIMIT $2 FOR UPDATE SKIP LOCKED)) RETURNING 1),"
    "forgotten AS (DELETE FROM devices WHERE (holder, id) IN (SELECT holder, id FROM devices"
    "  WHERE lease_until < now() - interval '1 hour' FOR UPDATE SKIP LOCKED)),"
    "unheard AS (DELETE FROM notices WHERE holder IN (SELECT holder FROM notices"
    "  WHERE lease_until < (SELECT max(lease_until) FROM notices n WHERE n.serves = notices.serves) - interval '1 hour'"
    "  FOR UPDATE SKIP LOCKED)),"
    "left_over AS (DELETE FROM usage WHERE (session, owner) IN (SELECT session, owner FROM usage"
    "  WHERE session NOT IN (SELECT pid FROM pg_stat_get_activity(NULL)) FOR UPDATE SKIP LOCKED) RETURNING *),"
    "summed AS (SELECT owner, sum(queued)::bigint AS queued, sum(bytes)::bigint AS bytes FROM left_over GROUP BY owner)"
    "SELECT (SELECT count(*) FROM expired),"
    "  (SELECT count(add_usage(owner, queued, bytes)::text) FROM summed WHERE queued <> 0 OR bytes <> 0)"
    "  WHERE" WM_UNSYNCED;

wm_status wm_postgres_expire(wm_store *base, bool *more, wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {EXPIRE};
    wm_put_integer(&q, wm_store_expired_until_us(base));
    wm_put_integer(&q, EXPIRE_AT_ONCE);
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    *more = wm_take_integer(&(wm_cursor){result}) == EXPIRE_AT_ONCE;
    PQclear(result);
    WM_TRY(wm_postgres_expire_sources(base, EXPIRE_AT_ONCE, more, err));
    return wm_chunks_sweep(base, more, err);
}
