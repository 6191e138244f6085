/* The workers' devices, by which an API node tells whether a job can run. */
#include "server/store/postgres/database.h"

#define COLUMNS                                                                     \
    "id, node, name, ordinal, streams, busy, total_bytes, used_bytes, host_bytes, " \
    "multiprocessors, float64_lanes, bytes_per_s"

/* Others are told only of a change in who is present. */
static const char ENROL[] =
    "WITH entered AS (INSERT INTO devices (holder, lease_until, " COLUMNS ")"
    "  SELECT $1, now() + $2 * interval '1 second', * FROM unnest($3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)"
    "  WHERE" WM_UNSYNCED "ON CONFLICT (holder, id) DO UPDATE SET lease_until = excluded.lease_until,"
    "  name = excluded.name, streams = excluded.streams, busy = excluded.busy, total_bytes = excluded.total_bytes,"
    "  used_bytes = excluded.used_bytes, host_bytes = excluded.host_bytes,"
    "  multiprocessors = excluded.multiprocessors, float64_lanes = excluded.float64_lanes, bytes_per_s = "
    "excluded.bytes_per_s)"
    "SELECT pg_notify('warpmill_members', '') IS NULL"
    "  WHERE ($2 > 0) <> EXISTS (SELECT FROM devices WHERE holder = $1 AND lease_until > now())";

wm_status wm_store_enrol(wm_store *store, const wm_holder *holder, const wm_member *members, size_t count,
                         wm_error *err)
{
    wm_statement q = {ENROL};
    wm_put_text(&q, holder->name);
    wm_put_real(&q, holder->lease_s);
    for (const wm_member *m = members; m < members + count; m++) {
        wm_put_item(&q);
        wm_put_text(&q, m->id);
        wm_put_raw_text(&q, m->node);
        wm_put_raw_text(&q, m->name);
        wm_put_integer(&q, m->ordinal);
        wm_put_integer(&q, m->streams);
        wm_put_integer(&q, m->busy);
        wm_put_real(&q, m->total_bytes);
        wm_put_real(&q, m->used_bytes);
        wm_put_real(&q, m->host_bytes);
        wm_put_integer(&q, m->speed.multiprocessors);
        wm_put_real(&q, m->speed.float64_lanes);
        wm_put_real(&q, m->speed.bytes_per_s);
    }
    return count > 0 ? wm_postgres_ask(store, &q, NULL, err) : WM_OK;
}

static wm_member take_member(wm_cursor *c)
{
    wm_member m = {0};
    wm_text_copy(m.holder, sizeof m.holder, wm_take_text(c));
    m.present = wm_take_boolean(c);
    wm_text_copy(m.id, sizeof m.id, wm_take_text(c));
    wm_text_copy(m.node, sizeof m.node, wm_take_text(c));
    wm_text_copy(m.name, sizeof m.name, wm_take_text(c));
    m.ordinal = (int)wm_take_integer(c);
    m.streams = (int)wm_take_integer(c);
    m.busy = (int)wm_take_integer(c);
    m.total_bytes = wm_take_real(c);
    m.used_bytes = wm_take_real(c);
    m.host_bytes = wm_take_real(c);
    m.speed.multiprocessors = (int)wm_take_integer(c);
    m.speed.float64_lanes = wm_take_real(c);
    m.speed.bytes_per_s = wm_take_real(c);
    return m;
}

wm_status wm_store_members(wm_store *store, wm_buffer *members, wm_error *err)
{
    PGresult *result = NULL;
    wm_statement q = {"SELECT holder, lease_until > now(), " COLUMNS
                      " FROM devices ORDER BY ordinal < 0, node, ordinal"};
    WM_TRY(wm_postgres_ask(store, &q, &result, err));
    for (int i = 0; i < PQntuples(result); i++) {
        const wm_member member = take_member(&(wm_cursor){result, i});
        wm_buffer_append(members, &member, sizeof member);
    }
    PQclear(result);
    return members->failed ? wm_fail_memory(err) : WM_OK;
}
