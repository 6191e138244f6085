/* Keeping the jobs that claims.c has claimed, and taking them back. Renewals are not synced. */
#include "compute/core/clock.h"
#include "server/store/postgres/database.h"

/* A row that is locked is being committed or cancelled; waiting for it could deadlock. */
static const char RENEW[] =
    "WITH given AS (SELECT * FROM unnest($2, $3, $4, $5, $6)"
    "  WITH ORDINALITY AS g(id, lease, run_s, progress, live, place)),"
    "unlocked AS (SELECT g.* FROM given g JOIN jobs j USING (id, lease) WHERE j.finished_us = 0 AND NOT j.stopping"
    "  FOR UPDATE OF j SKIP LOCKED),"
    "renewed AS (UPDATE jobs j SET lease_until = now() + $1 * interval '1 second', run_s = g.run_s,"
    "  progress = g.progress, live = g.live FROM unlocked g WHERE j.id = g.id)"
    "SELECT place, stopping FROM given JOIN jobs USING (id, lease) WHERE" WM_UNSYNCED;

wm_status wm_store_renew(wm_store *store, const wm_holder *holder, wm_renewal *renewals, size_t count, wm_error *err)
{
    if (count == 0)
        return WM_OK;
    wm_statement q = {RENEW};
    wm_put_real(&q, holder->lease_s);
    for (size_t i = 0; i < count; i++) {
        wm_put_item(&q);
        wm_put_text(&q, renewals[i].id);
        wm_put_integer(&q, renewals[i].lease);
        wm_put_real(&q, renewals[i].run_s);
        wm_put_progress(&q, &renewals[i].progress);
        renewals[i].held = false;
    }
    PGresult *result = NULL;
    WM_TRY(wm_postgres_ask(store, &q, &result, err));
    for (int i = 0; i < PQntuples(result); i++) {
        wm_cursor c = {result, i};
        wm_renewal *renewal = &renewals[wm_take_integer(&c) - 1];
        renewal->held = true;
        renewal->stopping = wm_take_boolean(&c);
    }
    PQclear(result);
    return WM_OK;
}

/* Each of these ends jobs with no result, at the time $1, to be kept for $2 at most. */
#define END(status, code, detail)                                                                           \
    "UPDATE jobs SET status = " status ", error_code = " code ", error_field = '', lease = 0, live = NULL," \
    "  error_detail = convert_to(" detail ", 'UTF8'), finished_us = greatest($1, created_us, started_us),"  \
    "  expires_us = greatest($1, created_us, started_us) + least($2, nullif(keep_s * 1e6, 0)::bigint),"     \
    "  idempotency_key = NULL,"                                                                             \
    "  payload_bytes = 0, file = 0, record = NULL, checkpoint_file = 0, checkpoint_bytes = 0 "
#define END_CANCELLED END("'cancelled'", "'cancelled'", "'the job was cancelled'")
#define END_FAILED                \
    END("'failed'", "'internal'", \
        "'a worker was lost ' || attempts || ' times while running this job, so it is not tried again'")
#define OF_LAPSED(condition) "WHERE id = ANY (ARRAY(SELECT id FROM lapsed WHERE " condition ")) RETURNING " WM_ROW_READ

#define CANCEL_LAPSED END_CANCELLED OF_LAPSED("stopping")
#define FAIL_LAPSED END_FAILED OF_LAPSED("NOT stopping AND spent")
#define REQUEUE_LAPSED                                                                                           \
    "UPDATE jobs SET status = 'queued', lease = 0, device = '', started_us = 0, progress = checkpoint_progress," \
    "  run_s = checkpoint_run_s, live = NULL " OF_LAPSED("NOT stopping AND NOT spent")

static const char REAP[] =
    "WITH lapsed AS MATERIALIZED (SELECT id, stopping, attempts - checkpoint_attempts >= $5 AS spent FROM jobs"
    "  WHERE status = 'running' AND (lease <> 0 OR stopping)"
    "  AND (holder = $4 OR lease_until < now() AND ($3 OR stopping)) FOR UPDATE SKIP LOCKED),"
    "cancelled AS (" CANCEL_LAPSED "), failed AS (" FAIL_LAPSED "), queued AS (" REQUEUE_LAPSED ")"
    "TABLE cancelled UNION ALL TABLE failed UNION ALL TABLE queued";

wm_status wm_store_reap(wm_store *store, wm_reaping reaping, wm_row_visitor *visit, void *context, wm_error *err)
{
    wm_statement q = {REAP};
    wm_put_integer(&q, wm_date_us());
    wm_put_integer(&q, store->keep_us);
    wm_put_boolean(&q, reaping.lapsed);
    wm_put_text(&q, reaping.holder);
    wm_put_integer(&q, reaping.most_attempts);
    return wm_postgres_rows(store, &q, visit, context, err);
}

/* The lock comes first, so that the job cannot be claimed or put back between the two cases. */
static const char CANCEL[] =
    "WITH job AS MATERIALIZED (SELECT id, status, " WM_UNCLAIMED " AS unclaimed FROM jobs WHERE id = $3 FOR UPDATE),"
    "told AS (UPDATE jobs SET stopping = true, lease_until = least(lease_until, now() + interval '0.5 seconds')"
    "  WHERE id = (SELECT id FROM job WHERE status = 'running' AND NOT unclaimed))" END_CANCELLED
    "WHERE id = (SELECT id FROM job WHERE unclaimed) RETURNING " WM_ROW_READ;

wm_status wm_store_cancel(wm_store *store, const char *id, wm_row_visitor *visit, void *context, wm_error *err)
{
    wm_statement q = {CANCEL};
    wm_put_integer(&q, wm_date_us());
    wm_put_integer(&q, store->keep_us);
    wm_put_text(&q, id);
    return wm_postgres_rows(store, &q, visit, context, err);
}
