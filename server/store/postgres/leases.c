/* Claiming jobs, keeping them, and taking them back. Claims and renewals are not synced: if a crash of the database
 * undoes a claim, its token is gone, so its holder is fenced like any other. */
#include "compute/core/clock.h"
#include "server/store/postgres/database.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

#define BYTES "host_bytes + device_bytes"

/* Locks the most urgent jobs that suit the device, and takes them in order for as long as they fit together. */
#define CLAIM(suits)                                                                                        \
    "WITH urgent AS (SELECT id, priority, host_bytes, device_bytes, attempts >= $8 AS is_last FROM jobs"    \
    "  WHERE status = 'queued' AND " suits " AND problem = ANY ($16) AND retry_us <= $5"                    \
    "  AND (attempts < $8 OR $7 > 0)"                                                                       \
    "  AND " BYTES " <= $9 AND host_bytes <= $11 AND (" BYTES                                               \
    " <= $10 AND host_bytes <= $12 OR created_us < $5 - $14)"                                               \
    "  ORDER BY priority DESC, id LIMIT $6 FOR UPDATE SKIP LOCKED),"                                        \
    "summed AS (SELECT id, sum(" BYTES ") OVER so_far <= $10 AND sum(host_bytes) OVER so_far <= $12"        \
    "  AND count(*) FILTER (WHERE is_last) OVER so_far <= $7 AS fits"                                       \
    "  FROM urgent WINDOW so_far AS (ORDER BY priority DESC, id))"                                          \
    "UPDATE jobs SET status = 'running', attempts = attempts + 1, lease = $1, holder = $2,"                 \
    "  lease_until = now() + $3 * interval '1 second', device = $4, started_us = greatest($5, created_us)," \
    "  retry_us = 0, error_code = NULL"                                                                     \
    "  WHERE id = ANY (ARRAY(SELECT id FROM summed WHERE fits)) AND" WM_UNSYNCED "RETURNING " WM_ROW_READ   \
    ", " WM_SLIGHT_RECORD

static const char *const claims[] = {
    [WM_NEEDS_LITTLE] = CLAIM("demand = 'little'"),
    [WM_NEEDS_CPU] = CLAIM("demand IN ('cpu', 'either') AND (demand = 'cpu' OR " BYTES " > $13)"),
    [WM_NEEDS_GPU] = CLAIM("demand IN ('gpu', 'either') AND gpu IN (-1, $15)"),
};

wm_status wm_store_claim(wm_store *store, const wm_holder *holder, const wm_room *room, wm_job_visitor *visit,
                         void *context, wm_error *err)
{
    int64_t lease = 0;
    if (getrandom(&lease, sizeof lease, 0) != sizeof lease)
        return wm_fail(err, WM_INTERNAL, NULL, "getrandom failed: %s", strerror(errno));
    lease |= 1;
    wm_statement q = {claims[room->offer.kind]};
    wm_put_integer(&q, lease);
    wm_put_text(&q, holder->name);
    wm_put_real(&q, holder->lease_s);
    wm_put_text(&q, room->device);
    wm_put_integer(&q, wm_date_us()); /* $5 */
    wm_put_integer(&q, room->most);
    wm_put_integer(&q, room->most_on_last_attempt);
    wm_put_integer(&q, room->last_attempt_after);
    wm_put_real(&q, room->total_bytes);
    wm_put_real(&q, room->free_bytes); /* $10 */
    wm_put_real(&q, room->host_total_bytes);
    wm_put_real(&q, room->host_free_bytes);
    wm_put_real(&q, room->gpu_bytes);
    wm_put_integer(&q, (int64_t)(room->patience_s * 1e6));
    wm_put_integer(&q, room->offer.gpu); /* $15 */
    for (const wm_problem *const *problem = wm_problems; *problem; problem++) {
        wm_put_item(&q);
        wm_put_text(&q, (*problem)->name);
    }
    return wm_postgres_jobs(store, &q, lease, visit, context, err);
}

/* A row that is locked is being committed or cancelled; waiting for it could deadlock. */
static const char RENEW[] =
    "WITH given AS (SELECT * FROM unnest($2, $3, $4, $5) WITH ORDINALITY AS g(id, lease, progress, live, place)),"
    "unlocked AS (SELECT g.* FROM given g JOIN jobs j USING (id, lease) WHERE j.finished_us = 0 AND NOT j.stopping"
    "  FOR UPDATE OF j SKIP LOCKED),"
    "renewed AS (UPDATE jobs j SET lease_until = now() + $1 * interval '1 second', progress = g.progress, live = g.live"
    "  FROM unlocked g WHERE j.id = g.id)"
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

/* Each of these ends jobs with no result, at the time $1, to be kept for $2. */
#define END(status, code, detail)                                                                           \
    "UPDATE jobs SET status = " status ", error_code = " code ", error_field = '', lease = 0, live = NULL," \
    "  error_detail = convert_to(" detail ", 'UTF8'), finished_us = greatest($1, created_us, started_us),"  \
    "  expires_us = greatest($1, created_us, started_us) + $2, idempotency_key = NULL,"                     \
    "  payload_bytes = 0, file = 0, record = NULL "
#define END_CANCELLED END("'cancelled'", "'cancelled'", "'the job was cancelled'")
#define END_FAILED                \
    END("'failed'", "'internal'", \
        "'a worker was lost ' || attempts || ' times while running this job, so it is not tried again'")
#define OF_LAPSED(condition) "WHERE id = ANY (ARRAY(SELECT id FROM lapsed WHERE " condition ")) RETURNING " WM_ROW_READ

#define CANCEL_LAPSED END_CANCELLED OF_LAPSED("stopping")
#define FAIL_LAPSED END_FAILED OF_LAPSED("NOT stopping AND spent")
#define REQUEUE_LAPSED                                                                                                 \
    "UPDATE jobs SET status = 'queued', lease = 0, device = '', started_us = 0, progress = 0, live = NULL " OF_LAPSED( \
        "NOT stopping AND NOT spent")

static const char REAP[] =
    "WITH lapsed AS MATERIALIZED (SELECT id, stopping, attempts >= $5 AS spent FROM jobs"
    "  WHERE status = 'running' AND (holder = $4 OR lease_until < now() AND ($3 OR stopping)) FOR UPDATE SKIP LOCKED),"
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
    "WITH job AS MATERIALIZED (SELECT id, status FROM jobs WHERE id = $3 FOR UPDATE),"
    "told AS (UPDATE jobs SET stopping = true, lease_until = least(lease_until, now() + interval '0.5 seconds')"
    "  WHERE id = (SELECT id FROM job WHERE status = 'running'))" END_CANCELLED
    "WHERE id = (SELECT id FROM job WHERE status = 'queued') RETURNING " WM_ROW_READ;

wm_status wm_store_cancel(wm_store *store, const char *id, wm_row_visitor *visit, void *context, wm_error *err)
{
    wm_statement q = {CANCEL};
    wm_put_integer(&q, wm_date_us());
    wm_put_integer(&q, store->keep_us);
    wm_put_text(&q, id);
    return wm_postgres_rows(store, &q, visit, context, err);
}
