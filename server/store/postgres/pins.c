/* Pinning sources, and checking the jobs that awaited them. The trigger on `jobs` takes a job's pins out at its end,
 * and makes those that await it due. Neither table is synced by itself: the commit of the job that they are for sees to
 * that. */
#include "compute/core/clock.h"
#include "server/store/postgres/database.h"

/* Each changes the source's row, so it comes wholly before or wholly after that source's end or deletion. */
#define PIN(update)                                                                                              \
    "WITH found AS (" update " WHERE owner = $2 AND id = $3 AND expires_us NOT BETWEEN 1 AND $4 RETURNING id),"  \
    "pinned AS (INSERT INTO pins (job, source, owner, keep_us) SELECT $1, id, $2, $5 FROM found ON CONFLICT DO " \
    "NOTHING)"                                                                                                   \
    "SELECT id FROM found WHERE" WM_UNSYNCED

wm_status wm_postgres_pin(wm_store *base, const char *job_id, const char *owner, const wm_href *href, bool *found,
                          wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {href->is_result ? PIN("UPDATE jobs SET was_pinned = true")
                                      : PIN("UPDATE data SET expires_us = greatest(expires_us, $6 + $5)")};
    wm_put_text(&q, job_id);
    wm_put_raw_text(&q, owner);
    wm_put_text(&q, href->source);
    wm_put_integer(&q, wm_store_expired_until_us(base));
    wm_put_integer(&q, base->keep_us);
    wm_put_integer(&q, wm_date_us());
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    *found = PQntuples(result) > 0;
    PQclear(result);
    return WM_OK;
}

/* A commit that failed may yet have happened, and then the pins have no expiry. */
wm_status wm_postgres_unpin(wm_store *base, const char *job_id, wm_error *err)
{
    wm_statement q = {"DELETE FROM pins WHERE job = $1 AND expires IS NOT NULL AND" WM_UNSYNCED};
    wm_put_text(&q, job_id);
    return wm_postgres_ask(base, &q, NULL, err);
}

wm_status wm_postgres_take_due(wm_store *base, double overdue_s, wm_due *due, wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {
        "UPDATE due SET since = now() + $2 * interval '1 second' WHERE number = (SELECT number FROM due"
        "  WHERE since <= now() - $1 * interval '1 second' ORDER BY number LIMIT 1 FOR UPDATE SKIP LOCKED)"
        "  AND" WM_UNSYNCED "RETURNING number, job"};
    wm_put_real(&q, overdue_s);
    wm_put_real(&q, WM_DUE_AGAIN_S);
    WM_TRY(wm_postgres_ask(base, &q, &result, err));
    if (PQntuples(result) > 0) {
        wm_cursor c = {result};
        due->number = wm_take_integer(&c);
        wm_text_copy(due->job_id, sizeof due->job_id, wm_take_text(&c));
    }
    PQclear(result);
    return WM_OK;
}

wm_status wm_postgres_settle_due(wm_store *base, int64_t number, wm_error *err)
{
    wm_statement q = {"DELETE FROM due WHERE number = $1 AND" WM_UNSYNCED};
    wm_put_integer(&q, number);
    return wm_postgres_ask(base, &q, NULL, err);
}

static const char RESOLVE[] =
    "UPDATE jobs j SET status = g.status, input = g.input, input_form = g.input_form, demand = g.demand,"
    "  host_bytes = g.host_bytes, device_bytes = g.device_bytes, stored_bytes = g.stored_bytes, cpu_s = g.cpu_s,"
    "  cpu_preferred = g.cpu_preferred, error_code = g.error_code, error_field = g.error_field,"
    "  error_detail = g.error_detail, finished_us = g.finished_us, expires_us = g.expires_us,"
    "  idempotency_key = g.idempotency_key, payload_bytes = g.payload_bytes, file = g.file,"
    "  record = CASE WHEN g.finished_us = 0 THEN j.record END"
    "  FROM unnest(" WM_ROW_PARAMETERS ") AS g(" WM_ROW_COLUMNS ")"
    "  WHERE j.id = g.id AND j.demand = 'input' AND j.finished_us = 0 RETURNING true";

wm_status wm_store_resolve(wm_store *store, const wm_row *row, bool *changed, wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {RESOLVE};
    wm_put_item(&q);
    wm_put_row(&q, row);
    WM_TRY(wm_postgres_ask(store, &q, &result, err));
    *changed = PQntuples(result) > 0;
    PQclear(result);
    return WM_OK;
}
