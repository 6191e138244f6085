/* What nodes tell each other about owners. */
#include "server/store/postgres/database.h"

/* A new list of owners is announced, so that it takes effect at once. */
static const char POST[] =
    "WITH posted AS (INSERT INTO notices SELECT $1, $2, $3, $4, now(), now() + $5 * interval '1 second' "
    "WHERE" WM_UNSYNCED "  ON CONFLICT (holder) DO UPDATE SET serves = $2, allowed_owners = $3, rates = $4,"
    "  posted = now(), lease_until = excluded.lease_until)"
    "SELECT pg_notify('warpmill_members', '') IS NULL"
    "  WHERE $2 AND NOT EXISTS (SELECT FROM notices WHERE holder = $1 AND allowed_owners = $3)";

wm_status wm_store_post_notice(wm_store *store, const wm_holder *holder, const wm_notice *notice, wm_error *err)
{
    wm_statement q = {POST};
    wm_put_text(&q, holder->name);
    wm_put_boolean(&q, notice->serves);
    wm_put_bytes(&q, notice->allowed_owners.size ? notice->allowed_owners.data : "", notice->allowed_owners.size);
    wm_put_bytes(&q, notice->rates.size ? notice->rates.data : "", notice->rates.size);
    wm_put_real(&q, holder->lease_s);
    return wm_postgres_ask(store, &q, NULL, err);
}

static const char READ[] =
    "WITH lists AS (SELECT allowed_owners FROM notices WHERE serves"
    "  AND (lease_until > now() OR lease_until = (SELECT max(lease_until) FROM notices WHERE serves)))"
    "SELECT (SELECT string_agg(DISTINCT allowed_owners, '') FROM lists HAVING bool_and(allowed_owners <> '')),"
    "  (SELECT string_agg(rates, '') FROM notices WHERE holder <> $1 AND posted > now() - interval '2 seconds')";

wm_status wm_store_read_notices(wm_store *store, const wm_holder *holder, wm_buffer *allowed_owners, wm_buffer *rates,
                                wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {READ};
    wm_put_text(&q, holder->name);
    WM_TRY(wm_postgres_ask(store, &q, &result, err));
    wm_cursor c = {result};
    const wm_span names = wm_take_bytes(&c), figures = wm_take_bytes(&c);
    wm_buffer_append(allowed_owners, names.data, names.size);
    wm_buffer_append(rates, figures.data, figures.size);
    PQclear(result);
    return allowed_owners->failed || rates->failed ? wm_fail_memory(err) : WM_OK;
}
